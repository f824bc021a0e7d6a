//! Comparing a resource's state, live and planned values. Nothing here knows why they differ.
//!
//! `walk` goes down the three values together and makes a [`Leaf`] of each place where they part.
//! It asks `alignment` which elements of three lists belong together, which asks `pairing` about
//! two lists at a time. `mirror` then drops the leaves that only repeat others.

pub mod alignment;
mod amount;
mod mirror;
pub mod names;
mod pairing;
pub mod respelling;
mod similarity;
#[cfg(test)]
mod tests;
mod walk;

pub use pairing::pairs;
pub use walk::leaves;

use crate::model::{Path, Sides, Value};

/// How far apart two values are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Difference {
    Same,
    /// One kind of empty for another.
    Empties,
    Real,
}

/// What it is that differs at a leaf.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeafKind {
    /// The values themselves.
    Value,
    /// An element that some side lacks.
    Element,
    /// A list whose elements are in another order.
    Order,
    /// Equal values, of which only one is marked sensitive.
    Mark,
}

/// A place where the three values are not all the same, and that cannot be narrowed further.
#[derive(Clone, Debug)]
pub struct Leaf<'a> {
    pub path: Path<'a>,
    pub values: Sides<Value<'a>>,
    pub kind: LeafKind,
    /// How far live is from the state.
    pub drift: Difference,
    /// How far planned is from live.
    pub change: Difference,
    /// Whether apply would put back what the state had.
    pub restores: bool,
    /// Whether it lies in an attribute such as `tags_all`, which repeats another.
    pub in_mirror: bool,
    /// The paths in mirrors that had the same difference.
    pub mirrored_at: Vec<Path<'a>>,
}

impl Leaf<'_> {
    /// Whether the drift or the change is more than one kind of empty for another.
    pub fn is_real(&self) -> bool {
        self.drift == Difference::Real || self.change == Difference::Real
    }
}
