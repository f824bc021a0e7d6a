//! Whether the code declares a leaf.

use crate::diff::{Leaf, LeafKind};
use crate::model::{Path, Sides, Step, Value};
use crate::trace::node::{PartialValue, Provenance};
use crate::trace::{Located, Presence};

/// Where the knowledge of the code comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConfigSource {
    /// The source files.
    Files,
    /// The plan's `configuration`, which has no `dynamic` blocks and no locals.
    Plan,
}

/// Where a leaf's path leads in the code.
pub struct CodeAtLeaf<'s> {
    pub located: Located<'s>,
    pub source: ConfigSource,
}

/// Whether the code sets the value at a leaf.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Declared {
    Yes,
    No,
    /// The evidence is missing, for the reason that `doubt` gives.
    Guess {
        is_likely: bool,
        doubt: &'static str,
    },
}

impl Declared {
    pub fn is_likely(self) -> bool {
        matches!(
            self,
            Declared::Yes
                | Declared::Guess {
                    is_likely: true,
                    ..
                }
        )
    }

    fn surely(is_declared: bool) -> Declared {
        if is_declared {
            Declared::Yes
        } else {
            Declared::No
        }
    }
}

/// Says whether the code sets the value at `leaf`. `planned_root` is all of the planned object.
pub fn declared(code: Option<&CodeAtLeaf>, leaf: &Leaf, planned_root: &Value) -> Declared {
    let Sides { live, planned, .. } = &leaf.values;
    let steps = &leaf.path.0[..];

    // Leaving a scalar out of a list that is written is a way of declaring the list.
    let drops_a_scalar =
        leaf.kind == LeafKind::Element && *planned == Value::Absent && !live.is_map();
    let has_value = if drops_a_scalar {
        !Path::planned_in(&steps[..steps.len() - 1], planned_root).is_null_or_absent()
    } else {
        !planned.is_null_or_absent()
    };

    let Some(CodeAtLeaf { located, source }) = code else {
        let is_filled_in = live.is_empty() && planned.is_zero();
        return Declared::Guess {
            is_likely: has_value && !is_filled_in,
            doubt: "the plan has no configuration for it",
        };
    };

    let node = located.last();
    let is_from_plan = *source == ConfigSource::Plan;
    match (located.end, &node.shape) {
        _ if node.is_null() && is_from_plan && !node.hops().is_empty() => Declared::Guess {
            is_likely: false,
            doubt: "it is set from a variable that is null",
        },
        _ if node.is_null() => Declared::No,
        (Presence::Found, PartialValue::Opaque | PartialValue::Invalid)
        | (Presence::Unclear, _) => Declared::surely(has_value),
        (Presence::Found, _) => Declared::Yes,
        (Presence::Missing, PartialValue::List(_) | PartialValue::Set(_)) => {
            Declared::surely(drops_a_scalar)
        }
        (Presence::Missing, _)
            if is_from_plan && has_value && lacks_planned_blocks(located, leaf, planned_root) =>
        {
            Declared::Guess {
                is_likely: true,
                doubt: "the configuration lacks the block, so it is probably dynamic",
            }
        }
        (Presence::Missing, _) => Declared::No,
    }
}

/// Whether the step that a block leaves out leads to nested blocks in the plan.
fn lacks_planned_blocks(located: &Located, leaf: &Leaf, planned_root: &Value) -> bool {
    let steps = &leaf.path.0;
    let is_in_block = matches!(located.last().provenance, Provenance::Body(..));
    let leads_to_list = matches!(steps.get(located.steps() + 1), Some(Step::Index(_)))
        || leaf.kind == LeafKind::Order;

    let planned = Path::planned_in(&steps[..=located.steps()], planned_root);
    is_in_block && leads_to_list && planned.elements().iter().any(Value::is_map)
}
