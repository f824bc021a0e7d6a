//! Tying a decision on a row to the code behind the values that it makes unknown.

use rustc_hash::FxHashMap;

use super::entry::{Binding, Entry};
use super::matching::RowLine;
use crate::triage::subject::Fingerprint;
use crate::triage::{CauseGraph, Row, Status};

/// Gives each cause's line the expressions of its effects, and returns the positions of the effects
/// that have another expression than when their cause was decided.
///
/// Say a queue is to be replaced, and a policy that names its ARN is therefore unknown. A decision
/// on the queue covers the policy. But if someone then edits the policy too, the plan looks just
/// the same, so only the pinned expression shows that the policy needs a decision of its own.
pub fn pin_effects(
    candidates: &mut [RowLine],
    lines: &[Entry],
    rows: &[Row],
    has_rule: &dyn Fn(&Row) -> bool,
) -> Vec<usize> {
    let graph = CauseGraph::of(rows);
    let mut downstream: FxHashMap<&str, Vec<(usize, &Fingerprint)>> = FxHashMap::default();
    let mut changed = Vec::new();

    for candidate in candidates {
        let row = &rows[candidate.row];
        if !row.is_cause() {
            continue;
        }

        let is_decided = candidate.entry.user.decision.is_some();
        let Some(binding) = &mut candidate.entry.binding else {
            continue;
        };

        let effects = downstream.entry(&row.address).or_insert_with(|| {
            let positions = graph.downstream(&row.address).into_iter();
            let written = positions.filter_map(|at| Some((at, rows[at].expression()?)));
            written.collect()
        });

        // A row that had left the plan is decided afresh, along with its effects.
        let old = candidate.old.map(|old| &lines[old]);
        let old = old.filter(|old| old.status != Status::Resolved);

        // Trying every rule is slow, and most rows have no effect to pin.
        let is_pinned = |old: &&Binding| {
            let has_effects = !effects.is_empty() || !old.effects.is_empty();
            has_effects && (is_decided || has_rule(row))
        };
        let Some(pinned) = old.and_then(|old| old.binding.as_ref()).filter(is_pinned) else {
            binding.effects = effects.iter().map(|(_, now)| (*now).clone()).collect();
            binding.effects.sort();
            binding.effects.dedup();
            continue;
        };

        binding.effects = pinned.effects.clone();
        for (position, now) in effects.iter() {
            if !pinned.effects.iter().any(|then| then.agrees_with(now)) {
                changed.push(*position);
            }
        }
    }
    changed
}
