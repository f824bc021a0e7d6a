//! Values as far as the code alone gives them, each knowing how it came about.

use std::borrow::Cow;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::hcl::syntax::{BinaryOperator, Block, Expr, Piece, Span};
use crate::model::Value;
use crate::model::path::Segment;

pub type Trace<'s> = Rc<Node<'s>>;
pub type Members<'s> = Vec<(Cow<'s, str>, Trace<'s>)>;

#[derive(Debug)]
pub struct Node<'s> {
    /// The expression or block that gave it.
    pub span: Span,
    pub shape: PartialValue<'s>,
    pub provenance: Provenance<'s>,
    pub(super) depth: usize,
}

#[derive(Clone, Debug)]
pub enum PartialValue<'s> {
    Scalar(Value<'s>),
    List(Rc<[Trace<'s>]>),
    /// A list whose elements are their own keys.
    Set(Rc<[Trace<'s>]>),
    /// Sorted by key.
    Map(Rc<Members<'s>>),
    /// A map that may have more members than these.
    OpenMap(Rc<Members<'s>>),
    /// The code alone does not say.
    Opaque,
    /// An error, which `try` and `can` catch.
    Invalid,
}

#[derive(Debug)]
pub enum Provenance<'s> {
    /// A literal, or a list or object that is written out.
    Written(&'s Expr),
    /// A block's body. One that a `dynamic` block yields has the collection and the element that it is for.
    Body(&'s Block, Option<[Trace<'s>; 2]>),
    /// All the nested blocks of one kind.
    Blocks(Vec<Dynamic<'s>>),
    /// Another value, unchanged, that was reached by these names, outermost first.
    Through(Vec<String>, Trace<'s>),
    /// A variable's default, because the call leaves the variable out.
    Defaulted {
        call: &'s Block,
        name: &'s str,
        default: Trace<'s>,
    },
    /// The pieces, and the values of the holes among them.
    Template(&'s [Piece], Vec<Trace<'s>>),
    Arithmetic(BinaryOperator, [Trace<'s>; 2]),
    /// `jsonencode`
    Encoded(&'s Expr, Trace<'s>),
    /// `merge` or `concat`
    Joined(Vec<Trace<'s>>),
    /// Worked out from these, in a way that cannot be undone.
    Derived(Vec<Trace<'s>>),
    /// An attribute of a resource or data source.
    Refers(Reference),
    /// Set outside the files, or not visible from here.
    Outside,
}

#[derive(Debug)]
pub struct Dynamic<'s> {
    pub block: &'s Block,
    pub collection: Trace<'s>,
    /// The content for any element, when the collection is not known.
    pub pattern: Option<Trace<'s>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reference {
    /// Without the resource's own key. Module keys are there when they are known.
    pub resource: String,
    pub rest: Vec<Segment<'static>>,
}

impl<'s> PartialValue<'s> {
    /// Of duplicate keys the last one counts.
    pub fn map(mut members: Members<'s>, open: bool) -> PartialValue<'s> {
        members.reverse();
        members.sort_by(|a, b| a.0.cmp(&b.0));
        members.dedup_by(|later, first| later.0 == first.0);
        if open {
            PartialValue::OpenMap(Rc::new(members))
        } else {
            PartialValue::Map(Rc::new(members))
        }
    }
}

impl<'s> Provenance<'s> {
    pub fn inputs(&self) -> Vec<&Trace<'s>> {
        match self {
            Provenance::Written(_)
            | Provenance::Refers(_)
            | Provenance::Outside
            | Provenance::Body(..) => Vec::new(),
            Provenance::Through(_, inner)
            | Provenance::Defaulted { default: inner, .. }
            | Provenance::Encoded(_, inner) => {
                vec![inner]
            }
            Provenance::Template(_, inputs)
            | Provenance::Joined(inputs)
            | Provenance::Derived(inputs) => inputs.iter().collect(),
            Provenance::Arithmetic(_, operands) => operands.iter().collect(),
            Provenance::Blocks(dynamics) => dynamics
                .iter()
                .filter_map(|dynamic| dynamic.pattern.as_ref())
                .collect(),
        }
    }
}

impl<'s> Node<'s> {
    pub fn scalar(&self) -> Option<&Value<'s>> {
        if let PartialValue::Scalar(value) = &self.shape {
            Some(value)
        } else {
            None
        }
    }

    pub fn text(&self) -> Option<&str> {
        self.scalar()?.scalar()
    }

    /// Whether the code gives all of this level of it.
    pub fn is_known(&self) -> bool {
        !matches!(
            self.shape,
            PartialValue::Opaque | PartialValue::OpenMap(_) | PartialValue::Invalid
        )
    }

    pub fn is_null(&self) -> bool {
        self.scalar() == Some(&Value::Null)
    }

    pub fn elements(&self) -> Option<&[Trace<'s>]> {
        if let PartialValue::List(elements) | PartialValue::Set(elements) = &self.shape {
            Some(elements)
        } else {
            None
        }
    }

    pub fn members(&self) -> Option<&Members<'s>> {
        if let PartialValue::Map(members) | PartialValue::OpenMap(members) = &self.shape {
            Some(members)
        } else {
            None
        }
    }

    pub fn member(&self, key: &str) -> Option<&Trace<'s>> {
        let members = self.members()?;
        members
            .binary_search_by(|(name, _)| (**name).cmp(key))
            .ok()
            .map(|index| &members[index].1)
    }

    pub fn children(&self) -> impl Iterator<Item = &Trace<'s>> {
        self.elements().into_iter().flatten().chain(
            self.members()
                .into_iter()
                .flatten()
                .map(|(_, member)| member),
        )
    }

    /// This node and those that it only hands on, from the use to the definition.
    pub fn chain(&self) -> impl Iterator<Item = &Node<'s>> {
        std::iter::successors(Some(self), |node| match &node.provenance {
            Provenance::Through(_, inner) | Provenance::Defaulted { default: inner, .. } => {
                Some(inner)
            }
            _ => None,
        })
    }

    pub fn definition(&self) -> &Node<'s> {
        self.chain().last().unwrap_or(self)
    }

    pub fn hops(&self) -> impl Iterator<Item = &String> {
        self.chain().flat_map(|node| {
            if let Provenance::Through(names, _) = &node.provenance {
                &names[..]
            } else {
                &[]
            }
        })
    }

    /// Visits this node and everything that it is made from, each once.
    pub fn visit(&self, each: &mut impl FnMut(&Node<'s>)) {
        let (mut waiting, mut seen) = (vec![self], FxHashSet::default());
        while let Some(node) = waiting.pop() {
            if seen.insert(std::ptr::from_ref(node)) {
                each(node);
                waiting.extend(
                    node.children()
                        .chain(node.provenance.inputs())
                        .map(|node| &**node),
                );
            }
        }
    }
}

/// A collection and, after it, those that it is joined from, last first.
pub fn parts_of<'n, 's>(collection: &'n Node<'s>) -> Vec<&'n Node<'s>> {
    let (mut parts, mut waiting, mut seen) = (Vec::new(), vec![collection], FxHashSet::default());
    while let Some(part) = waiting.pop() {
        parts.push(part);
        if let Provenance::Joined(inputs) = &part.definition().provenance {
            waiting.extend(
                inputs
                    .iter()
                    .map(|input| &**input)
                    .filter(|input| seen.insert(std::ptr::from_ref(*input))),
            );
        }
    }
    parts
}
