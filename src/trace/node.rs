//! Values as far as the code alone gives them, each knowing how it came about.

use std::borrow::Cow;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::hcl::syntax::{BinaryOperator, Block, Expr, Piece, Span};
use crate::model::Value;
use crate::model::path::Part;

pub type Traced<'s> = Rc<Node<'s>>;
pub type Members<'s> = Vec<(Cow<'s, str>, Traced<'s>)>;

#[derive(Debug)]
pub struct Node<'s> {
    /// The expression or block that gave it.
    pub span: Span,
    pub shape: Shape<'s>,
    pub how: How<'s>,
    pub(super) depth: usize,
}

#[derive(Clone, Debug)]
pub enum Shape<'s> {
    Scalar(Value<'s>),
    List(Rc<[Traced<'s>]>),
    /// A list whose elements are their own keys.
    Set(Rc<[Traced<'s>]>),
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
pub enum How<'s> {
    /// A literal, or a list or object that is written out.
    Written(&'s Expr),
    /// A block's body. One that a `dynamic` block yields has the collection and the element that it is for.
    Body(&'s Block, Option<[Traced<'s>; 2]>),
    /// All the nested blocks of one kind.
    Blocks(Vec<Dynamic<'s>>),
    /// Another value, unchanged, that was reached by these names, outermost first.
    Through(Vec<String>, Traced<'s>),
    /// A variable's default, because the call leaves the variable out.
    Defaulted {
        call: &'s Block,
        name: &'s str,
        default: Traced<'s>,
    },
    /// The pieces, and the values of the holes among them.
    Template(&'s [Piece], Vec<Traced<'s>>),
    Arithmetic(BinaryOperator, [Traced<'s>; 2]),
    /// `jsonencode`
    Encoded(&'s Expr, Traced<'s>),
    /// `merge` or `concat`
    Joined(Vec<Traced<'s>>),
    /// Worked out from these, in a way that cannot be undone.
    Derived(Vec<Traced<'s>>),
    /// An attribute of a resource or data source.
    Refers(Reference),
    /// Set outside the files, or not visible from here.
    Outside,
}

#[derive(Debug)]
pub struct Dynamic<'s> {
    pub block: &'s Block,
    pub collection: Traced<'s>,
    /// The content for any element, when the collection is not known.
    pub pattern: Option<Traced<'s>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reference {
    /// Without the resource's own key. Module keys are there when they are known.
    pub resource: String,
    pub rest: Vec<Part<'static>>,
}

impl<'s> Shape<'s> {
    /// Of duplicate keys the last one counts.
    pub fn map(mut members: Members<'s>, open: bool) -> Shape<'s> {
        members.reverse();
        members.sort_by(|a, b| a.0.cmp(&b.0));
        members.dedup_by(|later, first| later.0 == first.0);
        if open {
            Shape::OpenMap(Rc::new(members))
        } else {
            Shape::Map(Rc::new(members))
        }
    }
}

impl<'s> How<'s> {
    pub fn inputs(&self) -> Vec<&Traced<'s>> {
        match self {
            How::Written(_) | How::Refers(_) | How::Outside | How::Body(..) => Vec::new(),
            How::Through(_, inner)
            | How::Defaulted { default: inner, .. }
            | How::Encoded(_, inner) => {
                vec![inner]
            }
            How::Template(_, inputs) | How::Joined(inputs) | How::Derived(inputs) => {
                inputs.iter().collect()
            }
            How::Arithmetic(_, operands) => operands.iter().collect(),
            How::Blocks(dynamics) => dynamics
                .iter()
                .filter_map(|dynamic| dynamic.pattern.as_ref())
                .collect(),
        }
    }
}

impl<'s> Node<'s> {
    pub fn scalar(&self) -> Option<&Value<'s>> {
        if let Shape::Scalar(value) = &self.shape {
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
            Shape::Opaque | Shape::OpenMap(_) | Shape::Invalid
        )
    }

    pub fn is_null(&self) -> bool {
        self.scalar() == Some(&Value::Null)
    }

    pub fn elements(&self) -> Option<&[Traced<'s>]> {
        if let Shape::List(elements) | Shape::Set(elements) = &self.shape {
            Some(elements)
        } else {
            None
        }
    }

    pub fn members(&self) -> Option<&Members<'s>> {
        if let Shape::Map(members) | Shape::OpenMap(members) = &self.shape {
            Some(members)
        } else {
            None
        }
    }

    pub fn member(&self, key: &str) -> Option<&Traced<'s>> {
        let members = self.members()?;
        members
            .binary_search_by(|(name, _)| (**name).cmp(key))
            .ok()
            .map(|index| &members[index].1)
    }

    pub fn children(&self) -> impl Iterator<Item = &Traced<'s>> {
        self.elements().into_iter().flatten().chain(
            self.members()
                .into_iter()
                .flatten()
                .map(|(_, member)| member),
        )
    }

    /// This node and those that it only hands on, from the use to the definition.
    pub fn chain(&self) -> impl Iterator<Item = &Node<'s>> {
        std::iter::successors(Some(self), |node| match &node.how {
            How::Through(_, inner) | How::Defaulted { default: inner, .. } => Some(inner),
            _ => None,
        })
    }

    pub fn definition(&self) -> &Node<'s> {
        self.chain().last().unwrap_or(self)
    }

    pub fn hops(&self) -> impl Iterator<Item = &String> {
        self.chain().flat_map(|node| {
            if let How::Through(names, _) = &node.how {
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
                waiting.extend(node.children().chain(node.how.inputs()).map(|node| &**node));
            }
        }
    }
}
