//! An argument is not added while the code keeps another that it may have taken the place of.
//!
//! Live has a route's `gateway_id`, and the code has its `nat_gateway_id`. Adding the one and keeping
//! the other would give the route two targets. No schema says which arguments exclude each other, so
//! *rivals* are strings of one block whose names end in the same word.

use rustc_hash::FxHashSet;

use crate::model::{Path, Step, Value};
use crate::triage::classify::RawRow;

/// What rivals have in common.
#[derive(PartialEq, Eq, Hash)]
struct ArgumentKind {
    block: String,
    last_word: String,
}

/// The arguments of one resource that stay in the code, though live lacks them.
pub struct Rivals(FxHashSet<ArgumentKind>);

impl Rivals {
    /// Those among the `kept` rows, which get no edit.
    pub fn among<'r>(kept: impl Iterator<Item = &'r RawRow<'r>>) -> Rivals {
        let only_in_code =
            kept.filter_map(|raw| kind_of(raw, &raw.values.planned, &raw.values.live));
        Rivals(only_in_code.collect())
    }

    /// Whether the row would add an argument beside one of its rivals.
    pub fn exclude(&self, raw: &RawRow) -> bool {
        !self.0.is_empty()
            && kind_of(raw, &raw.values.live, &raw.values.planned)
                .is_some_and(|kind| self.0.contains(&kind))
    }
}

/// The kind of a row's argument, if one side has a string for it and the other leaves it unset.
fn kind_of(raw: &RawRow, set: &Value, unset: &Value) -> Option<ArgumentKind> {
    let [block @ .., Step::Key(name)] = &raw.path.0[..] else {
        return None;
    };
    let is_key_of_map = *unset.plain() == Value::Absent;
    if set.as_str()?.is_empty() || !unset.is_empty() || is_key_of_map {
        return None;
    }

    let (_, last_word) = name.rsplit_once('_')?;
    Some(ArgumentKind {
        block: Path(block.to_vec()).text(),
        last_word: last_word.to_owned(),
    })
}
