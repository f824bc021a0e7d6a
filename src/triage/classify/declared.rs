//! Whether the code declares a leaf.

use crate::diff::{Leaf, LeafKind};
use crate::model::{Path, Step, Value};
use crate::trace::node::{PartialValue, Provenance};
use crate::trace::{Located, Presence};

/// Where the knowledge of the code comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Witness {
    Config,
    /// The plan's `configuration`, which has no `dynamic` blocks and no locals.
    PlanConfig,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Declared {
    Yes,
    No,
    Guess(bool, &'static str),
}

impl Declared {
    pub fn likely(self) -> bool {
        matches!(self, Declared::Yes | Declared::Guess(true, _))
    }
}

pub fn declared(found: Option<(&Located, Witness)>, leaf: &Leaf, planned_root: &Value) -> Declared {
    let (live, planned, steps) = (&leaf.values.live, &leaf.values.planned, &leaf.path.0[..]);
    let known = |declared| {
        if declared {
            Declared::Yes
        } else {
            Declared::No
        }
    };
    // Leaving a scalar out of a list that is written is a way of declaring the list.
    let drops_a_scalar =
        leaf.kind == LeafKind::Element && *planned == Value::Absent && !live.is_map();
    let has_value = match drops_a_scalar {
        true => !Path::planned_in(&steps[..steps.len() - 1], planned_root).is_null_or_absent(),
        false => !planned.is_null_or_absent(),
    };
    let Some((located, evidence)) = found else {
        let filled_in = live.is_empty() && planned.is_zero();
        return Declared::Guess(
            has_value && !filled_in,
            "the plan has no configuration for it",
        );
    };
    let node = located.last();
    let next_is_block = matches!(steps.get(located.steps() + 1), Some(Step::Index(_)))
        || leaf.kind == LeafKind::Order;
    match (located.end, &node.shape) {
        (_, PartialValue::Scalar(Value::Null))
            if evidence == Witness::PlanConfig && !node.hops().is_empty() =>
        {
            Declared::Guess(false, "it is set from a variable that is null")
        }
        (_, PartialValue::Scalar(Value::Null)) => Declared::No,
        (Presence::Found, PartialValue::Opaque | PartialValue::Invalid)
        | (Presence::Unclear, _) => known(has_value),
        (Presence::Found, _) => Declared::Yes,
        (Presence::Missing, PartialValue::List(_) | PartialValue::Set(_)) => known(drops_a_scalar),
        (Presence::Missing, _)
            if evidence == Witness::PlanConfig
                && matches!(node.provenance, Provenance::Body(..))
                && next_is_block =>
        {
            let blocks = Path::planned_in(&steps[..=located.steps()], planned_root);
            match has_value && blocks.elements().iter().any(Value::is_map) {
                true => Declared::Guess(
                    true,
                    "the configuration lacks the block, so it is probably dynamic",
                ),
                false => Declared::No,
            }
        }
        (Presence::Missing, _) => Declared::No,
    }
}
