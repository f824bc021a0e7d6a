//! A difference inside a string, and how much it matters.

use super::trail::Trail;
use crate::model::{Sides, Value};

/// One difference inside a document or a text of several lines.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Hunk {
    /// Where it is, as a person would say: `container "api", env LOG_LEVEL`, or `line 7`.
    pub place: String,
    /// The same for programs: `[0].environment[1].value`, or `line 7`.
    pub path: String,
    pub values: Sides<Value<'static>>,
    pub weight: Weight,
}

/// How much a hunk matters, from the most to the least.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::IntoStaticStr,
    strum::EnumString,
)]
#[strum(serialize_all = "lowercase")]
pub enum Weight {
    /// Apply would change it.
    Change,
    /// It drifted, and apply leaves it alone.
    Drift,
    /// The same elements stand in another order.
    Order,
    /// Another spelling of the same value, such as `"x"` for `["x"]`.
    Spelling,
    Comment,
    /// One kind of empty for another.
    Empty,
    Spacing,
}

impl Weight {
    /// Weighs three values, of which `between` weighs two that differ.
    pub(super) fn of(values: Sides<&Value>, between: impl Fn(&Value, &Value) -> Weight) -> Weight {
        let against_live =
            |other: &Value| (other != values.live).then(|| between(values.live, other));

        let change = against_live(values.planned);
        let drift = against_live(values.state).map(|weight| weight.max(Weight::Drift));
        change
            .into_iter()
            .chain(drift)
            .min()
            .unwrap_or(Weight::Spacing)
    }

    /// Whether it is only one kind of empty for another, or spacing.
    pub(super) fn is_trivial(self) -> bool {
        matches!(self, Weight::Empty | Weight::Spacing)
    }

    /// Whether a value is really another.
    pub fn is_real(self) -> bool {
        matches!(self, Weight::Change | Weight::Drift)
    }
}

/// The hunks so far, and where the next one would be.
pub(super) struct HunkSearch {
    pub trail: Trail,
    pub found: Vec<Hunk>,
    /// How many strings have been opened on the way.
    pub depth: u8,
    /// How many more bytes may be unpacked.
    pub budget: usize,
}

impl HunkSearch {
    /// Adds a hunk at the end of the trail.
    pub fn add(&mut self, values: Sides<Value<'static>>, weight: Weight) {
        self.found.push(Hunk {
            place: self.trail.place(),
            path: self.trail.path(),
            values,
            weight,
        });
    }
}
