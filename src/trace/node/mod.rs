//! Values as far as the code and the plan give them, each knowing how it came about.
//!
//! A [`Node`] has a [`PartialValue`], whose children are nodes too, and a [`Provenance`], which
//! names the nodes that it was made from. With `size = 2` in the module's call,
//! `disk = var.size * 10` is these nodes, in outline:
//!
//! ```text
//! 20   Binary(*)
//! ├─ 2    Through(var.size)
//! │       └─ 2   Input(size)
//! │              └─ 2   Written, in the module's call
//! └─ 10   Written, in the resource
//! ```
//!
//! This file reads a node's value, `build` makes nodes, and `history` reads where they came from.

mod build;
mod entry;
mod env;
mod history;
mod provenance;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

pub use entry::KeyedChild;
pub use env::{Caller, Env, Scope};
pub use provenance::{
    ChosenValue, Comprehension, Conditional, Dynamic, Hop, Provenance, Reference, SelectedChild,
};

use super::Key;
use crate::hcl::syntax::Span;
use crate::model::Value;

/// The most values that one collection may hold. A larger one counts as not known.
pub const MOST_VALUES: usize = 200_000;

/// A node, as it is shared among the values that are made from it.
pub type Trace<'s> = Rc<Node<'s>>;
pub type Members<'s> = Vec<(Cow<'s, str>, Trace<'s>)>;

pub struct Node<'s> {
    /// The expression or block that gave it.
    pub span: Span,
    pub shape: PartialValue<'s>,
    pub provenance: Provenance<'s>,
    pub typing: Typing,
    /// The length of the longest chain of values behind it.
    pub(super) depth: usize,
    fingerprint: OnceCell<u64>,
}

/// What a scalar's value does not tell of its type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Typing {
    AsItLooks,
    /// A null of the type `string`. In `x != null ? x : 5`, it turns the 5 into `"5"`.
    NullString,
    /// A number or a boolean that shares its type with an unknown, as in `on ? 5 : aws_vpc.a.id`.
    /// Its spelling is known, but not whether it equals 5.
    MaybeString,
}

/// A value of which any part may be unknown.
#[derive(Clone)]
pub enum PartialValue<'s> {
    Scalar(Value<'s>),
    List(Rc<[Trace<'s>]>),
    /// A list whose elements are their own keys.
    Set(Rc<[Trace<'s>]>),
    /// A map or an object, sorted by key.
    Map(Rc<Members<'s>>),
    /// A map that may have more members than these.
    OpenMap(Rc<Members<'s>>),
    /// Neither the code nor the plan says.
    Opaque,
    /// An error, which `try` and `can` catch.
    Invalid,
}

impl<'s> PartialValue<'s> {
    pub fn map(members: Members<'s>) -> PartialValue<'s> {
        PartialValue::Map(Rc::new(sorted(members)))
    }

    pub fn open_map(members: Members<'s>) -> PartialValue<'s> {
        PartialValue::OpenMap(Rc::new(sorted(members)))
    }
}

/// The members in the order of their keys. Of two with one key, the later one stays.
pub fn sorted<'s, T>(mut members: Vec<(Cow<'s, str>, T)>) -> Vec<(Cow<'s, str>, T)> {
    if !members.is_sorted_by(|a, b| a.0 < b.0) {
        members.reverse();
        members.sort_by(|a, b| a.0.cmp(&b.0));
        members.dedup_by(|later, first| later.0 == first.0);
    }
    members
}

impl<'s> Node<'s> {
    pub fn scalar(&self) -> Option<&Value<'s>> {
        match &self.shape {
            PartialValue::Scalar(value) => Some(value),
            _ => None,
        }
    }

    /// A string, or the spelling of a number or a boolean.
    pub fn text(&self) -> Option<&str> {
        self.scalar()?.scalar()
    }

    /// Whether it is a scalar, or a collection whose keys are all known. Its children need not be.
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

    /// Whether it is a list, a set or a map, of which some children at least are known.
    pub fn is_collection(&self) -> bool {
        self.elements().is_some() || self.members().is_some()
    }

    pub fn is_set(&self) -> bool {
        matches!(self.shape, PartialValue::Set(_))
    }

    /// Whether nothing at all is known of it.
    pub fn is_opaque(&self) -> bool {
        matches!(self.shape, PartialValue::Opaque)
    }

    /// Whether it is written out right here, and not reached by a name or made by a function.
    pub fn is_written(&self) -> bool {
        matches!(self.provenance, Provenance::Written(_))
    }

    /// The value as it was before any conversions that were the last steps in its making.
    pub fn unconverted(&self) -> &Node<'s> {
        match &self.provenance {
            Provenance::Converted(inner) => inner.unconverted(),
            _ => self,
        }
    }

    /// Whether it is, or holds, a number or a boolean that may be a string.
    pub fn has_unsure_type(&self) -> bool {
        self.parts().any(|part| part.typing == Typing::MaybeString)
    }

    /// The value and all that it holds, up to [`MOST_VALUES`] of them.
    pub fn parts(&self) -> impl Iterator<Item = &Node<'s>> {
        let mut first = Some(self);
        let mut waiting = Vec::new();

        let all = std::iter::from_fn(move || {
            let part = first.take().or_else(|| waiting.pop())?;
            waiting.extend(part.children().map(|child| &**child));
            Some(part)
        });
        all.take(MOST_VALUES)
    }

    /// Whether it is null, `""`, `[]` or `{}`.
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

    /// Where the child with this key comes among the children.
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

    /// The plain value, if all of it is known.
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
