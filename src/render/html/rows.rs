//! One row's data: its values, what is known of it, and what the reader can copy.

use std::borrow::Cow;

use super::data::{self, Decidable, FixData, PartData, RowData, SidesData};
use crate::hcl::write;
use crate::report::RowView;
use crate::report::stack::StackView;
use crate::report::values::{ShownChange, ShownValues, has_nested_values};
use crate::triage::{Decision, Impact, Part, Reason, Row, Void};

/// The width of a value on the page. The script cuts values itself, since it also opens them in full.
const UNCUT: usize = usize::MAX;

pub fn row<'r>(
    view: &RowView<'r>,
    stack: &'r StackView,
    consequences: Option<&'r str>,
) -> RowData<'r> {
    let row = view.row;

    let mut values = None;
    let mut parts = Vec::new();
    match view.values(UNCUT, UNCUT) {
        ShownValues::Nothing => {}
        ShownValues::Whole(change) => values = Some(sides(change)),
        ShownValues::Parts { parts: all, .. } => {
            parts.extend(all.into_iter().map(|part| PartData {
                place: part.place,
                sides: sides(part.change),
            }))
        }
    }

    // A view shortens lists and objects, and gives only the parts of a document.
    let is_shortened = values.is_some() && has_nested_values(row);

    let facts = [
        view.detail(),
        row.origin.as_ref().map(|origin| origin.to_string().into()),
        view.since().map(|day| format!("since {day}").into()),
        consequences.map(Cow::Borrowed),
    ];

    RowData {
        fields: data::fields(row, &stack.name),
        label: view.label(),
        whole: (is_shortened || !parts.is_empty()).then(|| whole_values(row)),
        values,
        parts,
        facts: facts.into_iter().flatten().collect(),
        decision: view.decision(),
        fix: fix(row),
        decide: decidable(view),
    }
}

fn sides(change: ShownChange) -> SidesData {
    if change.is_left_alone {
        return SidesData {
            state: Some(change.from),
            live: change.to,
            planned: None,
        };
    }

    SidesData {
        state: change.state,
        live: change.from,
        planned: Some(change.to),
    }
}

pub fn whole_values(row: &Row) -> SidesData {
    let cells = row.plain_values().map(|value| value.cell());
    sides(ShownChange::of_cells(cells, row.impact == Impact::None))
}

/// The live value as code, where putting it in the resource is a way to clear the row.
fn fix(row: &Row) -> Option<FixData> {
    let has_a_value =
        !row.attribute.is_whole_resource() && !row.hides() && !row.values.live.is_null_or_absent();
    // Where the cause is elsewhere, or the change is meant, a copy of the live value is no fix.
    let is_the_cause = row.reason != Reason::Upstream
        && row.diagnosis().is_none()
        && row.part_in_pull_request() != Some(Part::ThisChange);

    // CDKTF's code is not HCL.
    let origin = row.origin.as_deref();
    let is_generated = origin.is_some_and(|origin| origin.construct.is_some());

    if !(row.impact.changes_the_object() && has_a_value && is_the_cause) || is_generated {
        return None;
    }

    // An origin that is reached through variables is not where the attribute is written.
    let origin = origin.filter(|origin| origin.through.is_empty() && origin.module.is_none());
    Some(FixData {
        code: write::snippet(&row.nesting, &row.attribute.path(), &row.values.live),
        place: origin.map(|origin| format!("{}:{}", origin.file, origin.line)),
    })
}

fn decidable(view: &RowView) -> Option<Decidable> {
    let row = view.row;

    // `record --pull-request` writes only the rows that fail.
    let is_pull_request = row.part_in_pull_request().is_some();
    let stays_out = is_pull_request && view.fails.is_empty() && row.history.is_none();
    if !row.belongs_in_record() || stays_out {
        return None;
    }

    let is_whole_resource = row.attribute.is_whole_resource();
    let mut barred = Vec::new();
    if row.impact.destroys() && !is_pull_request {
        barred.push(Decision::Accept.into());
    }
    // These would be written down, and the pull request would fail as before.
    match row.part_in_pull_request() {
        Some(Part::AlsoUndone) => barred.push(Decision::Accept.into()),
        Some(Part::Destroys) => barred.push(Decision::Revert.into()),
        _ => {}
    }
    if is_whole_resource {
        barred.push(Decision::Ignore.into());
    }

    // An accepted loss counts only in a pull request, but `decide` keeps it like any decision.
    let said = row.recorded.as_ref();
    let standing = said.filter(|said| matches!(said.void_because, None | Some(Void::Destroys)));

    let has_its_line = row.history.is_some_and(|history| !history.has_changed);
    Some(Decidable {
        only: is_whole_resource.then(|| format!("reason:{}", row.reason)),
        recorded: has_its_line && !row.has_void_decision(),
        standing: standing.and_then(|said| said.decision).map(Into::into),
        hidden: row.hides(),
        gated: is_pull_request && !view.fails.is_empty(),
        barred,
    })
}
