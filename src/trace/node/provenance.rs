//! How a value came about: one step of its history, with the values that went into that step.

use std::rc::Rc;

use super::{Env, Trace};
use crate::hcl::syntax::{BinaryOperator, Block, Expr, For, Span, UnaryOperator};
use crate::model::path::Segment;
use crate::trace::Key;
use crate::trace::amendment::{Holder, Site};

/// The last step in the making of a value.
///
/// A value that is not wholly known must name here all that it depends on. Otherwise an edit that
/// changes one of those would seem to leave it alone.
pub enum Provenance<'s> {
    /// A literal, or a list or object that is written out.
    Written(&'s Expr),
    /// A list that is written out, and is an error because one of these elements is.
    BrokenList(Vec<Trace<'s>>),
    /// A block's body. One that a `dynamic` block yields has the element that it is for.
    Body(&'s Block, Option<Trace<'s>>),
    /// All the nested blocks of one kind, and the `dynamic` blocks that give any of them.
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
    /// A member or an element of another value.
    Selected(SelectedChild<'s>),
    /// The first of several values that is set.
    Chosen(ChosenValue<'s>),
    Conditional(Box<Conditional<'s>>),

    /// Interpolations, and the texts before, between and after them.
    Template {
        texts: Vec<String>,
        holes: Vec<Trace<'s>>,
    },
    Unary(UnaryOperator, Trace<'s>),
    Binary(BinaryOperator, [Trace<'s>; 2]),
    Call(&'s str, Vec<Trace<'s>>),
    /// A document as JSON text. The expression is the call of `jsonencode`, if that is what made
    /// it.
    Encoded(Option<&'s Expr>, Trace<'s>),
    /// A part of an `aws_iam_policy_document`, and the block or blocks that it is made from.
    PolicyPart(Trace<'s>),
    /// The result of a `for` expression.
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

/// A name that carries a value, such as `var.size`, which has the root `var` and the name `size`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Hop<'s> {
    /// Where it is used.
    pub span: Span,
    pub root: &'s str,
    pub name: &'s str,
}

pub struct SelectedChild<'s> {
    pub parent: Trace<'s>,
    pub key: Key,
    pub found: Option<Trace<'s>>,
    /// Where the key came from, unless it is written in place.
    pub computed_key: Option<Trace<'s>>,
}

/// The first of several values that is set, as by `try`, `coalesce` or a variable's default.
pub struct ChosenValue<'s> {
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

/// A `for` expression, with all that it takes to evaluate its body for another element.
pub struct Comprehension<'s> {
    pub parts: &'s For,
    pub env: Env<'s>,
    pub collection: Trace<'s>,
    /// For each element or member of the result, the collection's key that gave it.
    pub sources: Vec<Key>,
    /// Where the result is not known, all that went into it.
    pub undecided: Vec<Trace<'s>>,
}

/// A `dynamic` block, with all that it takes to evaluate its content for another element.
pub struct Dynamic<'s> {
    pub block: &'s Block,
    pub content: &'s Block,
    pub env: Env<'s>,
    pub collection: Trace<'s>,
    /// The content for any element, when the collection is not known.
    pub pattern: Option<Trace<'s>>,
}

/// A resource or a part of one: `aws_vpc.main[0].id` is `aws_vpc.main`, with the rest `[0].id`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reference {
    /// Its address without its own key. Module keys are there when they are known.
    pub resource: String,
    pub rest: Vec<Segment<'static>>,
    /// Whether the block has `count` or `for_each`.
    pub is_repeated: bool,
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

    /// Calls `visit` with each value that this one is made from.
    pub fn each_input<'n>(&'n self, mut visit: impl FnMut(&'n Trace<'s>)) {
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
            | Provenance::PolicyPart(inner) => visit(inner),
            Provenance::BrokenList(inputs)
            | Provenance::Template { holes: inputs, .. }
            | Provenance::Call(_, inputs)
            | Provenance::Derived(inputs) => visit_all(inputs, visit),
            Provenance::Binary(_, operands) => visit_all(operands, visit),
            Provenance::Input { given, .. } => visit_all(given, visit),
            Provenance::Chosen(choice) => visit(&choice.taken),
            Provenance::Comprehension(comprehension) => visit_all(&comprehension.undecided, visit),
            Provenance::Conditional(conditional) => {
                visit(&conditional.condition);
                visit_all(&conditional.results, visit);
            }
            Provenance::Selected(selection) => {
                visit_all(&selection.computed_key, &mut visit);

                // A child that was found needs no more of its parent.
                match &selection.found {
                    Some(child) => visit(child),
                    None if !selection.parent.is_known() => visit(&selection.parent),
                    None => {}
                }
            }
            Provenance::Blocks(dynamics) => {
                for dynamic in dynamics {
                    if let Some(pattern) = &dynamic.pattern {
                        visit(pattern);
                        visit(&dynamic.collection);
                    }
                }
            }
        }
    }
}

fn visit_all<T>(inputs: impl IntoIterator<Item = T>, mut visit: impl FnMut(T)) {
    for input in inputs {
        visit(input);
    }
}
