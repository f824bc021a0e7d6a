//! Whether the code declares a leaf.

use crate::diff::{Kind, Leaf};
use crate::model::{Path, Step, Value};
use crate::trace::node::{How, Shape};
use crate::trace::{End, Located};

/// Where the knowledge of the code comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    Source,
    /// The plan's `configuration`, which has no `dynamic` blocks and no locals.
    Outline,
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

pub fn declared(
    found: Option<(&Located, Evidence)>,
    leaf: &Leaf,
    planned_root: &Value,
) -> Declared {
    let (live, planned, steps) = (&leaf.values.live, &leaf.values.planned, &leaf.path.0[..]);
    let known = |declared| {
        if declared {
            Declared::Yes
        } else {
            Declared::No
        }
    };
    // Leaving a scalar out of a list that is written is a way of declaring the list.
    let drops_a_scalar = leaf.kind == Kind::Element && *planned == Value::Absent && !live.is_map();
    let has_value = match drops_a_scalar {
        true => !Path::planned_in(&steps[..steps.len() - 1], planned_root).is_void(),
        false => !planned.is_void(),
    };
    let Some((located, evidence)) = found else {
        let filled_in = live.is_empty() && planned.is_zero();
        return Declared::Guess(
            has_value && !filled_in,
            "the plan has no configuration for it",
        );
    };
    let node = located.last();
    let next_is_block =
        matches!(steps.get(located.steps() + 1), Some(Step::Index(_))) || leaf.kind == Kind::Order;
    match (located.end, &node.shape) {
        (_, Shape::Scalar(Value::Null))
            if evidence == Evidence::Outline && node.hops().next().is_some() =>
        {
            Declared::Guess(false, "it is set from a variable that is null")
        }
        (_, Shape::Scalar(Value::Null)) => Declared::No,
        (End::Found, Shape::Opaque | Shape::Invalid) | (End::Unclear, _) => known(has_value),
        (End::Found, _) => Declared::Yes,
        (End::Missing, Shape::List(_) | Shape::Set(_)) => known(drops_a_scalar),
        (End::Missing, _)
            if evidence == Evidence::Outline
                && matches!(node.how, How::Body(..))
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
        (End::Missing, _) => Declared::No,
    }
}
