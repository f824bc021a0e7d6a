//! An attribute that is known to differ for a reason of the platform's. `provider::known_causes` lists them.
//!
//! A person can cause the same row, so it fails the gate as before. Only the advice differs.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::objects::{field, scalars};
use super::{Diagnosis, Finding};
use crate::model::{Address, Sides, Step, Value, path};
use crate::provider::known_causes::{Condition, KNOWN_CAUSES, KnownCause, LiveValue};
use crate::provider::owners::fit;
use crate::triage::Reason;
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;

pub fn is_candidate(resource_type: &str, row: &RawRow) -> bool {
    row.impact.changes_the_object()
        && !matches!(
            row.reason,
            Reason::Upstream | Reason::Respelled | Reason::Empty
        )
        && causes_at(resource_type, row).next().is_some()
}

pub fn diagnose(found: &mut ResourceRows) {
    let Some(resource) = found.resource else {
        return;
    };
    let resource_type = Address::type_of(found.address);
    let object = resource.whole();
    let rows_by_block = rows_by_block(&found.raw_rows);

    for row in &mut found.raw_rows {
        if !is_candidate(resource_type, row) {
            continue;
        }
        let is_shown = |cause: &&KnownCause| {
            let mut conditions = cause.when.iter();
            conditions.all(|condition| holds(condition, row, &object, &rows_by_block))
        };
        let Some(cause) = causes_at(resource_type, row).find(is_shown) else {
            continue;
        };

        let mut finding = Finding::new(Diagnosis::KnownCause, cause.explanation, cause.next_move);
        finding.is_certain = cause.live_value == LiveValue::Settles;
        row.diagnose(finding);
    }
}

/// The causes that are listed for the row's attribute.
fn causes_at(resource_type: &str, row: &RawRow) -> impl Iterator<Item = &'static KnownCause> {
    /// The first name in each cause's attribute. Spelling the whole path of every row would be slow.
    static ROOTS: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let roots = KNOWN_CAUSES
            .iter()
            .filter_map(|cause| cause.attribute.split(['.', '[']).next());
        roots.collect()
    });

    let own_root = row.path.root();
    let causes = KNOWN_CAUSES.iter().zip(&*ROOTS);
    let fitting = causes.filter(move |(cause, root)| {
        fit(root, own_root).is_some()
            && fit(cause.resource_type, resource_type).is_some()
            && fit(cause.attribute, &path::without_positions(&row.path.text())).is_some()
    });
    fitting.map(|(cause, _)| cause)
}

/// How many rows each block has, by the block's path.
type RowsByBlock<'a> = FxHashMap<Vec<Step<'a>>, usize>;

fn rows_by_block<'a>(rows: &[RawRow<'a>]) -> RowsByBlock<'a> {
    let mut counts = RowsByBlock::default();
    for row in rows {
        *counts.entry(block_of(row).to_vec()).or_default() += 1;
    }
    counts
}

fn block_of<'r, 'a>(row: &'r RawRow<'a>) -> &'r [Step<'a>] {
    row.path.0.split_last().map_or(&[], |(_, block)| block)
}

fn holds<'a>(
    condition: &Condition,
    row: &RawRow<'a>,
    object: &Sides<Value>,
    rows_by_block: &RowsByBlock<'a>,
) -> bool {
    let is_removed = row.values.planned.is_empty();
    let only_live =
        |test: &dyn Fn(&Value) -> bool| test(&row.values.live) && !test(&row.values.planned);

    match condition {
        Condition::AloneInBlock => rows_by_block[block_of(row)] == 1,
        Condition::Removed => is_removed,
        Condition::AllRemoved => object.planned.get(row.path.root()).is_empty(),
        Condition::RemovedFrom(length) => {
            let lengths = object
                .as_ref()
                .map(|side| side.get(row.path.root()).elements().len());
            is_removed && lengths.live == *length && lengths.planned < *length
        }
        Condition::Stored => !row.drifted,
        Condition::LiveIs(value) => row.values.live.scalar() == Some(value),
        Condition::LiveField(name, value) => field(&object.live, name).scalar() == Some(value),
        Condition::LiveHas(text) => {
            only_live(&|value| value.scalar().is_some_and(|all| all.contains(text)))
        }
        Condition::LivePrincipal(starts) => only_live(&|policy| has_principal(policy, starts)),
        Condition::Field(name, value) => {
            let planned = field(&object.planned, name).scalar();
            field(&object.live, name).scalar() == Some(value)
                && planned.is_none_or(|planned| planned == *value)
        }
    }
}

fn has_principal(policy: &Value, starts: &[&str]) -> bool {
    let is_one = |name: &&str| starts.iter().any(|start| name.starts_with(start));
    let names_one = |statement: &Value| scalars(statement.get("Principal")).iter().any(is_one);
    policy
        .document()
        .is_some_and(|document| document.any(&names_one))
}
