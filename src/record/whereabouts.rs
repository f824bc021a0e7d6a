//! Where the object of each line of the record now is: at which address, gone, or in another state.

use rustc_hash::{FxHashMap, FxHashSet};

use super::entry::Entry;
use crate::triage::subject::LiveObjects;
use crate::triage::{Reason, Row, Status};

/// What the plan says of the object that a line is about.
#[derive(Clone, Debug, PartialEq)]
pub enum Whereabouts {
    At(String),
    /// The plan is of the same state, and the object is no longer in it.
    Gone,
    /// The plan is of other objects, or cannot show that it is not.
    Elsewhere,
}

/// One answer for each of the `lines`. `fresh` are the lines that the `rows` would get.
pub fn locate(
    lines: &[Entry],
    fresh: &[Entry],
    rows: &[Row],
    objects: &LiveObjects,
) -> Vec<Whereabouts> {
    let moves = pending_moves(lines, fresh, rows);

    let locate_one = |line: &Entry| {
        let after_moves = moves.get(&*line.address).copied().unwrap_or(&line.address);
        let Some(binding) = &line.binding else {
            return Whereabouts::At(after_moves.to_owned());
        };

        let is_same_state = objects.holds(&binding.landmarks) > 0;
        let is_other_state = !is_same_state && !binding.landmarks.is_empty();
        if is_other_state && !binding.object.is_unique() {
            return Whereabouts::Elsewhere;
        }
        if binding.object.is_none() {
            return Whereabouts::At(after_moves.to_owned());
        }

        match objects.address_of(&binding.object, after_moves) {
            Some(address) => Whereabouts::At(address.to_owned()),
            None if is_same_state => Whereabouts::Gone,
            None => Whereabouts::Elsewhere,
        }
    };
    lines.iter().map(locate_one).collect()
}

/// The moves that the record has not followed yet. Following one twice would undo a swap.
fn pending_moves<'r>(
    lines: &[Entry],
    fresh: &[Entry],
    rows: &'r [Row],
) -> FxHashMap<&'r str, &'r str> {
    let is_move = |entry: &&Entry| {
        entry.cells.reason == Some(Reason::Move) && entry.status != Status::Resolved
    };
    let as_move = |entry: &Entry| (entry.address.clone(), entry.cells.fingerprint());
    let recorded: FxHashSet<_> = lines.iter().filter(is_move).map(as_move).collect();

    let mut followed = FxHashSet::default();
    for entry in fresh.iter().filter(is_move) {
        if recorded.contains(&as_move(entry)) {
            followed.insert(entry.address.as_str());
        }
    }

    let mut moves = FxHashMap::default();
    for row in rows {
        if row.reason == Reason::Move
            && !followed.contains(&*row.address)
            && let Some(from) = row.values.state.as_str()
        {
            moves.insert(from, &*row.address);
        }
    }
    moves
}
