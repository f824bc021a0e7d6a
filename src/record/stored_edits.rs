//! Keeping a hand edit in sight after a refresh, while it is still to be reverted.
//!
//! Apply does not undo an edit to an argument that the code leaves to the platform, such as a rule
//! that someone adds to a security group with no `ingress` block. It only stores the edit, and then
//! no plan shows it again:
//!
//! ```text
//!                       state      live       the plan has   the row
//! the edit              (absent)   the rule   drift          is decided `revert`
//! any apply             the rule   the rule   nothing        comes from the record's line
//! the rule is removed   the rule   (absent)   drift          is gone
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::Record;
use super::cells::{HiddenText, could_hide, split_digest, token};
use super::entry::Entry;
use super::matching::Matching;
use super::whereabouts::Whereabouts;
use crate::model::date::today;
use crate::model::value::HIDDEN;
use crate::model::{Path, Sides, Slot, Step, Value, text};
use crate::plan::{Mode, apply_sensitive};
use crate::secrets::{Redacted, SafeText, value_of_cell};
use crate::triage::classify::RawRow;
use crate::triage::subject::Subject;
use crate::triage::{Analysis, Impact, Reason, Row, Triage};

const WHY: &str = "the state has stored the edit since, and nothing shows that it was undone";

/// The triage to which the `record` can be applied: the plan's rows, and those of its stored edits.
pub fn triage(analysis: &Analysis, record: Option<&Record>) -> Triage {
    let mut triage = analysis.triage_for_record();

    let rows = record.map(|record| stored_edits(record, analysis, &triage));
    if let Some(rows) = rows.filter(|rows| !rows.is_empty()) {
        triage.rows.extend(rows);

        let first = triage
            .rows
            .partition_point(|row| row.impact != Impact::None);
        triage.rows[first..].sort_by(|a, b| {
            text::natural_order(&a.address, &b.address)
                .then_with(|| text::natural_order(&a.attribute, &b.attribute))
        });
    }
    triage
}

fn stored_edits(record: &Record, analysis: &Analysis, triage: &Triage) -> Vec<Row> {
    if !record.entries.iter().any(is_to_be_reverted_by_hand) {
        return Vec::new();
    }

    let matching = Matching::of(&record.entries, triage, today());
    let continued = FxHashSet::from_iter(matching.rows.iter().filter_map(|row| row.old));

    let mut lines = Vec::new();
    for (position, line) in matching.lines.iter().enumerate() {
        if is_to_be_reverted_by_hand(line)
            && !continued.contains(&position)
            && let Whereabouts::At(address) = &matching.whereabouts[position]
        {
            lines.push((&**address, line));
        }
    }

    let objects = live_objects(analysis, &lines.iter().map(|(at, _)| *at).collect());
    let row_of_line = |(address, line): (&str, &Entry)| {
        let (address, object) = objects.get_key_value(address)?;
        let (path, live) = find_edit(line, object)?;
        Some(row_of(line, address, path, live, analysis))
    };
    lines.into_iter().filter_map(row_of_line).collect()
}

fn is_to_be_reverted_by_hand(line: &Entry) -> bool {
    line.is_open_revert()
        && line.cells.reason == Some(Reason::StateStale)
        && !line.attribute.is_whole_resource()
}

/// The objects at the `wanted` addresses, without their secrets.
fn live_objects(analysis: &Analysis, wanted: &FxHashSet<&str>) -> FxHashMap<SafeText, Redacted> {
    let plan = analysis.plans.main();
    let changed = plan.changes.iter().filter(|one| !one.is_deposed());
    let changed = changed.map(|one| (&*one.address, one.mode, one.before));
    let stored = plan.prior_state.iter();
    let stored = stored.map(|one| (&*one.address, one.mode, one.values));

    let mut objects = FxHashMap::default();
    for (address, mode, object) in changed.chain(stored) {
        let address = analysis.redactor.address(address);
        if mode == Mode::Managed && wanted.contains(&*address) && !objects.contains_key(&address) {
            let mut value = object.value.value();
            apply_sensitive(&mut value, &object.sensitive.value());
            objects.insert(address, analysis.redactor.show(&value));
        }
    }
    objects
}

/// Where the object still has the line's live value, and that value.
///
/// Only what the line already holds is ever found, so its row shows nothing new.
fn find_edit<'l, 'v>(
    line: &'l Entry,
    object: &'v Value<'static>,
) -> Option<(Path<'l>, &'v Value<'static>)> {
    let Sides { state, live, .. } = &line.cells.values;
    let path = Path::parse(&line.attribute);
    let (last, to_parent) = path.0.split_last()?;
    let parent = Path::live_in(to_parent, object);

    let found = match last {
        _ if live == HIDDEN => Some(&Value::Hidden),

        Step::Key(key) => Some(parent.get(key)).filter(|value| may_be_in_cell(value, live)),

        // An element that was taken out is missing for as long as the list has none like it.
        Step::Index(Slot { live: None, .. }) => {
            let mut elements = parent.elements().iter();
            (!elements.any(|element| is_in_cell(element, state))).then_some(&Value::Absent)
        }

        // One that was put in may have moved along since.
        Step::Index(_) => {
            let mut elements = parent.elements().iter();
            elements.find(|element| may_be_in_cell(element, live))
        }
    };
    Some((path, found?))
}

/// A hidden value may be any, and that is no evidence that the edit was undone.
fn may_be_in_cell(value: &Value, cell: &str) -> bool {
    is_in_cell(value, cell) || could_hide(&value.cell(), cell, HiddenText::Anything)
}

fn is_in_cell(value: &Value, cell: &str) -> bool {
    let whole = value.cell();
    match split_digest(cell) {
        Some((_, digest)) => text::digest(&whole) == digest,
        None => token(&whole) == token(cell),
    }
}

/// The row as it was before the refresh.
fn row_of(line: &Entry, address: &SafeText, path: Path, live: &Value, analysis: &Analysis) -> Row {
    let redactor = &analysis.redactor;
    let shown_again = |cell: &str| redactor.recorded(address, &line.attribute, cell);

    let state = &line.cells.values.state;
    let state = shown_again(split_digest(state).map_or(state, |(text, _)| text));

    // A `hide` pattern may be newer than the line.
    let whole = live.cell();
    let live = shown_again(&whole);

    let raw = RawRow {
        path,
        values: Sides {
            state: value_of_cell(&state),
            live: value_of_cell(&live),
            planned: value_of_cell(&live),
        },
        drifted: true,
        why: WHY.into(),
        ..RawRow::new(Impact::None, Reason::StateStale)
    };

    let binding = line.binding.clone().unwrap_or_default();
    let mut row = Row::new(address, address, &raw, redactor);
    row.subject = Some(Box::new(Subject {
        object: binding.object,
        element: binding.element,
        is_stored_edit: true,
        ..Subject::default()
    }));
    row
}
