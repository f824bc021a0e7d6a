//! Making nodes.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

use super::{Hop, Node, PartialValue, Provenance, SelectedChild, Trace, Typing};
use crate::functions::{self, Failure, Outcome, Primitive};
use crate::hcl::syntax::Span;
use crate::model::Value;
use crate::trace::Key;

impl<'s> PartialValue<'s> {
    /// A plain value, whose parts have no place in the code.
    pub fn of(value: &Value) -> PartialValue<'s> {
        match value.plain() {
            Value::List(elements) => {
                PartialValue::List(elements.iter().map(Node::constant).collect())
            }
            Value::Map(members) => {
                let members = members
                    .iter()
                    .map(|(key, member)| (key.to_string().into(), Node::constant(member)));
                PartialValue::map(members.collect())
            }
            Value::Absent | Value::Unknown | Value::Hidden => PartialValue::Opaque,
            scalar => PartialValue::Scalar(scalar.clone().into_owned()),
        }
    }

    /// What a pure function or an operator gave.
    pub fn of_outcome(outcome: Outcome) -> PartialValue<'s> {
        match outcome {
            Ok(value) => PartialValue::of(&value),
            Err(Failure::Invalid) => PartialValue::Invalid,
            Err(Failure::NotKnown) => PartialValue::Opaque,
        }
    }
}

impl<'s> Node<'s> {
    pub fn new(span: Span, shape: PartialValue<'s>, provenance: Provenance<'s>) -> Trace<'s> {
        let typing = provenance.handed_on().map(|inner| inner.typing);
        Node::typed(span, shape, provenance, typing.unwrap_or(Typing::AsItLooks))
    }

    fn typed(
        span: Span,
        shape: PartialValue<'s>,
        provenance: Provenance<'s>,
        typing: Typing,
    ) -> Trace<'s> {
        let mut node = Node {
            span,
            shape,
            provenance,
            typing,
            depth: 0,
            fingerprint: OnceCell::new(),
        };

        let mut deepest = 0;
        node.provenance
            .each_input(|input| deepest = deepest.max(input.depth));
        // The children of a value that is handed on are counted in that value.
        if node.provenance.handed_on().is_none() {
            deepest = node
                .children()
                .map(|child| child.depth)
                .fold(deepest, usize::max);
        }
        node.depth = deepest + 1;
        Rc::new(node)
    }

    /// A value of which nothing is known, not even what it depends on.
    pub fn unknown(span: Span) -> Trace<'s> {
        Node::derived(span, Vec::new())
    }

    /// A value that is not known, and depends on `inputs`.
    pub fn derived(span: Span, inputs: Vec<Trace<'s>>) -> Trace<'s> {
        Node::new(span, PartialValue::Opaque, Provenance::Derived(inputs))
    }

    /// An error that comes of `inputs`.
    pub fn invalid(span: Span, inputs: Vec<Trace<'s>>) -> Trace<'s> {
        Node::new(span, PartialValue::Invalid, Provenance::Derived(inputs))
    }

    /// `inner`, as the expression at `span` hands it on.
    pub fn through(span: Span, hop: Option<Hop<'s>>, inner: Trace<'s>) -> Trace<'s> {
        Node::new(span, inner.shape.clone(), Provenance::Through(hop, inner))
    }

    /// A value that has no place in the code.
    pub fn constant(value: &Value) -> Trace<'s> {
        Node::assembled(PartialValue::of(value))
    }

    /// A collection that has no place in the code, though its children may.
    pub fn assembled(shape: PartialValue<'s>) -> Trace<'s> {
        Node::new(Span::NOWHERE, shape, Provenance::Derived(Vec::new()))
    }

    /// An object that Terraform supplies, such as `each`.
    pub fn record<const N: usize>(members: [(&'s str, Trace<'s>); N]) -> Trace<'s> {
        let members = members.map(|(name, value)| (Cow::Borrowed(name), value));
        Node::assembled(PartialValue::map(members.into()))
    }

    /// A value that is given where no edit reaches, as by `-var`.
    pub fn outside(value: &Value) -> Trace<'s> {
        Node::new(Span::NOWHERE, PartialValue::of(value), Provenance::Outside)
    }

    /// `value` in another shape. If that has the very same children, it is the same node.
    pub fn converted(value: &Trace<'s>, shape: PartialValue<'s>) -> Trace<'s> {
        let is_same = match (&value.shape, &shape) {
            (PartialValue::List(old), PartialValue::List(new)) => {
                old.iter().zip(&**new).all(|(a, b)| Rc::ptr_eq(a, b))
            }
            (PartialValue::Map(old), PartialValue::Map(new)) => {
                old.len() == new.len()
                    && old.iter().zip(&**new).all(|(a, b)| Rc::ptr_eq(&a.1, &b.1))
            }
            _ => false,
        };

        if is_same {
            return value.clone();
        }
        let provenance = Provenance::Converted(value.clone());
        Node::typed(Span::NOWHERE, shape, provenance, Typing::AsItLooks)
    }

    /// The same scalar, with this known of its type.
    pub fn retyped(value: &Trace<'s>, typing: Typing) -> Trace<'s> {
        if value.typing == typing {
            return value.clone();
        }
        let provenance = Provenance::Converted(value.clone());
        Node::typed(Span::NOWHERE, value.shape.clone(), provenance, typing)
    }

    /// `value` as a string, a number or a boolean.
    pub fn to_primitive(value: &Trace<'s>, primitive: Primitive) -> Trace<'s> {
        if value.is_opaque() || value.is_invalid() {
            return value.clone();
        }

        let shape = match (value.scalar(), primitive) {
            (Some(Value::Null), Primitive::String) => {
                return Node::retyped(value, Typing::NullString);
            }
            (Some(Value::Null), _)
            | (Some(Value::String(_)), Primitive::String)
            | (Some(Value::Number(_)), Primitive::Number)
            | (Some(Value::Bool(_)), Primitive::Bool) => {
                return Node::retyped(value, Typing::AsItLooks);
            }
            (Some(scalar), _) => PartialValue::of_outcome(functions::convert(scalar, primitive)),
            (None, _) => PartialValue::Invalid,
        };
        Node::converted(value, shape)
    }

    /// A member or element, which remembers its parent. It is invalid if there is surely none.
    pub fn selected(parent: &Trace<'s>, key: Key) -> Trace<'s> {
        Node::selected_by(parent, key, None)
    }

    /// The same, where the key may itself be the value of an expression.
    pub fn selected_by(parent: &Trace<'s>, key: Key, computed_key: Option<Trace<'s>>) -> Trace<'s> {
        let found = parent.child(&key).cloned();
        let shape = match (&found, &parent.shape) {
            (Some(child), _) => child.shape.clone(),
            (None, PartialValue::Opaque | PartialValue::OpenMap(_)) => PartialValue::Opaque,
            (None, _) => PartialValue::Invalid,
        };

        let selection = SelectedChild {
            parent: parent.clone(),
            key,
            found,
            computed_key,
        };
        Node::new(Span::NOWHERE, shape, Provenance::Selected(selection))
    }

    /// All members or elements, each remembering its parent.
    pub fn selected_children(parent: &Trace<'s>) -> impl Iterator<Item = Trace<'s>> {
        parent.keys().map(|key| Node::selected(parent, key))
    }
}
