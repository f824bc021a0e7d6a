//! Rows that look like changes of their own, and only follow from another.
//!
//! These rules set a row's impact, which is part of its fingerprint. So they ask the built-in
//! schemas, and never a stack's own.

use rustc_hash::FxHashMap;

use super::RawRow;
use crate::diff::LeafKind;
use crate::model::{Address, Path, Sides, Value};
use crate::plan::{Action, Change, Plan};
use crate::provider::schema::Schema;
use crate::triage::{Class, Impact, Reason};

/// How many other instances of a block are asked about one that is replaced.
const MOST_SURVIVORS: usize = 8;

/// How many declared rows are tried as the original of a copy.
const MOST_ORIGINALS: usize = 8;

/// A copy of a shorter text may be chance.
const SHORTEST_COPY: usize = 16;

const MAY_BE_OWN: &str = "under a replacement, a block that the provider fills in looks the same";

/// Makes effects of the read-only attributes that change along with an argument.
pub fn mark_read_only(resource_type: &str, rows: &mut [RawRow]) {
    // The code cannot declare what is read-only, so only these classes of row can be about it.
    let is_undeclared = |row: &RawRow| {
        row.impact == Impact::Update
            && (row.reason.class() == Class::ProviderDefault || row.reason == Reason::Omitted)
    };
    if rows.len() < 2 || !rows.iter().any(is_undeclared) {
        return;
    }

    let schema = Schema::of(resource_type);
    // Without a schema, a row that repeats a declared one is taken for read-only.
    let declared: Vec<&RawRow> = rows
        .iter()
        .filter(|row| !schema.is_known() && row.reason == Reason::Differs)
        .take(MOST_ORIGINALS)
        .collect();

    let is_read_only = |row: &RawRow| {
        // A key that only a mirror has is a default tag, which the provider block sets.
        let is_default_tag = row.in_mirror && row.path.0.len() > 1;
        let is_copy = declared.iter().any(|original| copies(row, original));
        is_undeclared(row) && !is_default_tag && (is_copy || schema.at(&row.path.0).is_read_only())
    };
    let follows: Vec<bool> = rows.iter().map(is_read_only).collect();

    let mut others = rows.iter().zip(&follows);
    if !others.any(|(row, follows)| !follows && row.impact.changes_the_object()) {
        return;
    }

    for (row, _) in rows.iter_mut().zip(follows).filter(|(_, follows)| *follows) {
        row.impact = Impact::Effect;
        row.reason = Reason::Recomputed;
        row.guess = false;
        row.why = "the provider works it out from the resource's other changes".into();
    }
}

/// Whether a row has the same live and planned text as `original`.
fn copies(row: &RawRow, original: &RawRow) -> bool {
    let Sides { live, planned, .. } = &row.values;

    planned.as_str().unwrap_or_default().len() >= SHORTEST_COPY
        && planned.eq_ignoring_marks(&original.values.planned)
        && live.eq_ignoring_marks(&original.values.live)
}

/// The instances that apply keeps, by the block that declares them.
pub struct Survivors<'a>(FxHashMap<String, Vec<&'a Change<'a>>>);

impl<'a> Survivors<'a> {
    pub fn of(plan: &'a Plan<'a>) -> Survivors<'a> {
        let mut by_block: FxHashMap<String, Vec<_>> = FxHashMap::default();

        for change in &plan.changes {
            let stays = matches!(change.action, Action::NoOp | Action::Update);
            if stays && change.address.contains('[') {
                let block = Address::block_of(&change.address);
                let instances = by_block.entry(block).or_default();
                if instances.len() < MOST_SURVIVORS {
                    instances.push(change);
                }
            }
        }
        Survivors(by_block)
    }
}

/// Looks again at the blocks that a replaced object has, and its successor is planned without.
///
/// A provider fills in some blocks by itself, and no schema says which. For a new object it plans
/// none, so that they look omitted. Another instance of the same code settles it: if that keeps
/// the very same block, the block is the provider's.
pub fn mark_own_blocks<'s, 'a: 's>(
    address: &Address,
    planned: &Value,
    rows: &mut [RawRow],
    survivors: impl Fn() -> &'s Survivors<'a>,
) {
    for row in rows {
        let is_lost_block = row.reason == Reason::Omitted
            && row.impact == Impact::Update
            && row.kind == LeafKind::Element
            && row.values.live.is_map();
        if !is_lost_block {
            continue;
        }
        let Some((_, list)) = row.path.0.split_last() else {
            continue;
        };

        let about = Schema::of(address.resource_type()).at(list);
        let has_none = *Path::planned_in(list, planned) == Value::List(Vec::new());
        if !has_none || (about.is_known() && !about.is_block()) {
            continue;
        }

        let keeps_it = |instance: &&Change| {
            let after = instance.after.value.value();
            let mut blocks = Path::planned_in(list, &after).elements().iter();
            blocks.any(|block| block.eq_ignoring_marks(&row.values.live))
        };
        let instances = survivors().0.get(&address.block());

        if instances.into_iter().flatten().any(keeps_it) {
            row.impact = Impact::Effect;
            row.reason = Reason::Replaced;
            row.guess = false;
            row.why =
                "the provider's own block, which it fills in once the new object exists".into();
        } else if !row.guess {
            row.guess = true;
            row.why = format!("{} (a guess: {MAY_BE_OWN})", row.why).into();
        }
    }
}
