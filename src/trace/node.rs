//! Values as far as the code and the plan give them, each knowing how it came about.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

use super::amendment::{Holder, Site};
use super::env;
use super::goal::Key;
use crate::hcl::syntax::{BinaryOperator, Block, Expr, For, Span, UnaryOperator};
use crate::model::Value;
use crate::model::path::Segment;

/// The most values that one collection may hold. A larger one counts as not known.
pub const MOST_VALUES: usize = 200_000;

pub type Trace<'s> = Rc<Node<'s>>;
pub type Members<'s> = Vec<(Cow<'s, str>, Trace<'s>)>;
pub type Env<'s> = env::Env<'s, Trace<'s>>;
pub type Scope<'s> = env::Scope<'s, Trace<'s>>;

pub struct Node<'s> {
    /// The expression or block that gave it.
    pub span: Span,
    pub shape: PartialValue<'s>,
    pub provenance: Provenance<'s>,
    pub(super) depth: usize,
    pub(super) fingerprint: OnceCell<u64>,
}

#[derive(Clone)]
pub enum PartialValue<'s> {
    Scalar(Value<'s>),
    List(Rc<[Trace<'s>]>),
    /// A list whose elements are their own keys.
    Set(Rc<[Trace<'s>]>),
    /// Sorted by key.
    Map(Rc<Members<'s>>),
    /// A map that may have more members than these.
    OpenMap(Rc<Members<'s>>),
    /// Neither the code nor the plan says.
    Opaque,
    /// An error, which `try` and `can` catch.
    Invalid,
}

/// A value that is not wholly known must name here all that it depends on, or a change to it would go unseen.
pub enum Provenance<'s> {
    /// A literal, or a list or object that is written out.
    Written(&'s Expr),
    /// A list that is written out, and is an error because one of these elements is.
    BrokenList(Vec<Trace<'s>>),
    /// A block's body. One that a `dynamic` block yields has the element that it is for.
    Body(&'s Block, Option<Trace<'s>>),
    /// All the nested blocks of one kind.
    Blocks(Vec<Dynamic<'s>>),
    /// What a module call or a variable file gives for a variable. It is invalid if nothing.
    Input {
        holder: Holder<'s>,
        name: &'s str,
        given: Option<Trace<'s>>,
    },
    /// The part at this path of what an amendment writes.
    Amended(Rc<Site<'s>>, Vec<Key>),

    /// Another value, unchanged, that may have been reached by a name.
    Through(Option<Hop<'s>>, Trace<'s>),
    /// Another value in another type, with its optional attributes filled in.
    Converted(Trace<'s>),
    Selected(Selection<'s>),
    Chosen(Choice<'s>),
    Conditional(Box<Conditional<'s>>),

    /// Interpolations, and the texts before, between and after them.
    Template {
        texts: Vec<String>,
        holes: Vec<Trace<'s>>,
    },
    Unary(UnaryOperator, Trace<'s>),
    Binary(BinaryOperator, [Trace<'s>; 2]),
    Call(&'s str, Vec<Trace<'s>>),
    /// A document as JSON text: the call of `jsonencode`, or none where a data source builds it.
    Encoded(Option<&'s Expr>, Trace<'s>),
    /// A part of a policy document, and the block or blocks that it is made from.
    Policy(Trace<'s>),
    Comprehension(Box<Comprehension<'s>>),
    /// Made from these in some other way.
    Derived(Vec<Trace<'s>>),

    /// A resource or data source, or an attribute of one.
    Refers(Reference),
    /// `each.key` or `count.index`.
    InstanceKey,
    /// A root variable that no file sets.
    Outside,
    /// An element that does not exist yet.
    Placeholder(usize),
}

/// A name such as `var.size`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Hop<'s> {
    /// Where it is used.
    pub span: Span,
    pub root: &'s str,
    pub name: &'s str,
}

pub struct Selection<'s> {
    pub parent: Trace<'s>,
    pub key: Key,
    pub found: Option<Trace<'s>>,
    /// Where the key came from, unless it is written in place.
    pub computed_key: Option<Trace<'s>>,
}

/// The first of several values that is set, as by `try`, `coalesce` or a variable's default.
pub struct Choice<'s> {
    pub taken: Trace<'s>,
    /// Those that would have won, best first.
    pub passed_over: Vec<Trace<'s>>,
    /// Whether the taken value is there for every user that sets none of the others.
    pub is_fallback: bool,
}

pub struct Conditional<'s> {
    pub condition: Trace<'s>,
    /// The condition and the two results, as they are written.
    pub parts: &'s [Expr; 3],
    pub env: Env<'s>,
    /// The result that was taken, or both if the condition is not known.
    pub results: Vec<Trace<'s>>,
}

pub struct Comprehension<'s> {
    pub parts: &'s For,
    pub env: Env<'s>,
    pub collection: Trace<'s>,
    /// For each element or member of the result, the collection's key that gave it.
    pub sources: Vec<Key>,
    /// Where the result is not known, all that went into it.
    pub undecided: Vec<Trace<'s>>,
}

pub struct Dynamic<'s> {
    pub block: &'s Block,
    pub content: &'s Block,
    pub env: Env<'s>,
    pub collection: Trace<'s>,
    /// The content for any element, when the collection is not known.
    pub pattern: Option<Trace<'s>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reference {
    /// Without the resource's own key. Module keys are there when they are known.
    pub resource: String,
    pub rest: Vec<Segment<'static>>,
    /// Whether the block has `count` or `for_each`.
    pub is_repeated: bool,
}

impl<'s> PartialValue<'s> {
    pub fn map(members: Members<'s>) -> PartialValue<'s> {
        PartialValue::Map(Rc::new(sorted(members)))
    }

    pub fn open_map(members: Members<'s>) -> PartialValue<'s> {
        PartialValue::OpenMap(Rc::new(sorted(members)))
    }
}

/// Of duplicate keys the last one counts.
pub fn sorted<'s, T>(mut members: Vec<(Cow<'s, str>, T)>) -> Vec<(Cow<'s, str>, T)> {
    if !members.is_sorted_by(|a, b| a.0 < b.0) {
        members.reverse();
        members.sort_by(|a, b| a.0.cmp(&b.0));
        members.dedup_by(|later, first| later.0 == first.0);
    }
    members
}

impl<'s> Provenance<'s> {
    /// The value that this one only hands on.
    pub fn handed_on(&self) -> Option<&Trace<'s>> {
        match self {
            Provenance::Through(_, inner) | Provenance::Converted(inner) => Some(inner),
            Provenance::Input { given, .. } => given.as_ref(),
            Provenance::Selected(selection) => selection.found.as_ref(),
            Provenance::Chosen(choice) => Some(&choice.taken),
            Provenance::Conditional(conditional) => match &conditional.results[..] {
                [taken] => Some(taken),
                _ => None,
            },
            _ => None,
        }
    }

    /// Calls `each` with what the value is made from. A member that was found needs no more of its parent.
    pub fn each_input<'n>(&'n self, mut each: impl FnMut(&'n Trace<'s>)) {
        let mut all = |inputs: &'n [Trace<'s>]| {
            for input in inputs {
                each(input);
            }
        };
        let one = std::slice::from_ref;

        match self {
            Provenance::Written(_)
            | Provenance::Body(..)
            | Provenance::Amended(..)
            | Provenance::Refers(_)
            | Provenance::InstanceKey
            | Provenance::Outside
            | Provenance::Placeholder(_) => {}
            Provenance::Through(_, inner)
            | Provenance::Converted(inner)
            | Provenance::Unary(_, inner)
            | Provenance::Encoded(_, inner)
            | Provenance::Policy(inner) => all(one(inner)),
            Provenance::BrokenList(inputs)
            | Provenance::Template { holes: inputs, .. }
            | Provenance::Call(_, inputs)
            | Provenance::Derived(inputs) => all(inputs),
            Provenance::Binary(_, operands) => all(operands),
            Provenance::Input { given, .. } => all(given.as_slice()),
            Provenance::Chosen(choice) => all(one(&choice.taken)),
            Provenance::Comprehension(comprehension) => all(&comprehension.undecided),
            Provenance::Conditional(conditional) => {
                all(one(&conditional.condition));
                all(&conditional.results);
            }
            Provenance::Selected(selection) => {
                all(selection.computed_key.as_slice());
                all(selection.found.as_slice());
                if selection.found.is_none() && !selection.parent.is_known() {
                    all(one(&selection.parent));
                }
            }
            Provenance::Blocks(dynamics) => {
                for dynamic in dynamics {
                    if let Some(pattern) = &dynamic.pattern {
                        all(one(pattern));
                        all(one(&dynamic.collection));
                    }
                }
            }
        }
    }
}

impl<'s> Node<'s> {
    pub fn new(span: Span, shape: PartialValue<'s>, provenance: Provenance<'s>) -> Trace<'s> {
        let mut node = Node {
            span,
            shape,
            provenance,
            depth: 0,
            fingerprint: OnceCell::new(),
        };

        let mut deepest = 0;
        node.provenance
            .each_input(|input| deepest = deepest.max(input.depth));
        if node.provenance.handed_on().is_none() {
            deepest = node
                .children()
                .map(|child| child.depth)
                .fold(deepest, usize::max);
        }
        node.depth = deepest + 1;
        Rc::new(node)
    }

    /// A member or element, which remembers its parent.
    pub fn selected(parent: &Trace<'s>, key: Key, computed_key: Option<Trace<'s>>) -> Trace<'s> {
        let found = parent.child(&key).cloned();
        let shape = match (&found, &parent.shape) {
            (Some(child), _) => child.shape.clone(),
            (None, PartialValue::Opaque | PartialValue::OpenMap(_)) => PartialValue::Opaque,
            (None, _) => PartialValue::Invalid,
        };

        let parent = parent.clone();
        let selection = Selection {
            parent,
            key,
            found,
            computed_key,
        };
        Node::new(Span::NOWHERE, shape, Provenance::Selected(selection))
    }

    pub fn scalar(&self) -> Option<&Value<'s>> {
        match &self.shape {
            PartialValue::Scalar(value) => Some(value),
            _ => None,
        }
    }

    pub fn text(&self) -> Option<&str> {
        self.scalar()?.scalar()
    }

    /// Whether all of this level of it is known.
    pub fn is_known(&self) -> bool {
        !matches!(
            self.shape,
            PartialValue::Opaque | PartialValue::OpenMap(_) | PartialValue::Invalid
        )
    }

    pub fn is_invalid(&self) -> bool {
        matches!(self.shape, PartialValue::Invalid)
    }

    pub fn is_null(&self) -> bool {
        self.scalar() == Some(&Value::Null)
    }

    /// Null, `""`, `[]` or `{}`.
    pub fn is_empty(&self) -> bool {
        match self.scalar() {
            Some(scalar) => scalar.is_empty(),
            None => self.is_known() && self.children().next().is_none(),
        }
    }

    pub fn elements(&self) -> Option<&[Trace<'s>]> {
        match &self.shape {
            PartialValue::List(elements) | PartialValue::Set(elements) => Some(elements),
            _ => None,
        }
    }

    pub fn members(&self) -> Option<&Members<'s>> {
        match &self.shape {
            PartialValue::Map(members) | PartialValue::OpenMap(members) => Some(members),
            _ => None,
        }
    }

    pub fn position_of(&self, key: &Key) -> Option<usize> {
        match key {
            Key::Name(key) => self
                .members()?
                .binary_search_by(|(name, _)| (**name).cmp(key))
                .ok(),
            Key::Index(index) => (*index < self.elements()?.len()).then_some(*index),
        }
    }

    pub fn member(&self, key: &str) -> Option<&Trace<'s>> {
        let members = self.members()?;
        let position = members.binary_search_by(|(name, _)| (**name).cmp(key));
        Some(&members[position.ok()?].1)
    }

    pub fn child(&self, key: &Key) -> Option<&Trace<'s>> {
        match key {
            Key::Name(name) => self.member(name),
            Key::Index(index) => self.elements()?.get(*index),
        }
    }

    pub fn descendant(&self, path: &[Key]) -> Option<&Node<'s>> {
        path.iter()
            .try_fold(self, |node, key| Some(&**node.child(key)?))
    }

    pub fn children(&self) -> impl Iterator<Item = &Trace<'s>> {
        let members = self.members().into_iter().flatten();
        self.elements()
            .into_iter()
            .flatten()
            .chain(members.map(|(_, member)| member))
    }

    /// The keys of the children, in their order.
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        let positions = 0..self.elements().map_or(0, <[_]>::len);
        let members = self.members().into_iter().flatten();
        positions
            .map(Key::Index)
            .chain(members.map(|(name, _)| Key::name(name)))
    }

    /// The plain value, if all of it is known and it is made of no more than `most` values.
    pub fn value_within(&self, mut most: usize) -> Option<Value<'static>> {
        self.plain_value(&mut most)
    }

    pub fn value(&self) -> Option<Value<'static>> {
        self.value_within(MOST_VALUES)
    }

    fn plain_value(&self, allowed: &mut usize) -> Option<Value<'static>> {
        *allowed = allowed.checked_sub(1)?;

        match &self.shape {
            PartialValue::Scalar(value) => Some(value.clone().into_owned()),
            PartialValue::List(elements) | PartialValue::Set(elements) => {
                let values = elements.iter().map(|element| element.plain_value(allowed));
                values.collect::<Option<_>>().map(Value::List)
            }
            PartialValue::Map(members) => {
                let values = members.iter().map(|(name, member)| {
                    Some((name.to_string().into(), member.plain_value(allowed)?))
                });
                values.collect::<Option<_>>().map(Value::Map)
            }
            _ => None,
        }
    }
}
