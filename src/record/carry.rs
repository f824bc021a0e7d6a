//! Carrying a line's decision over to the same row in a new plan, and saying if it still counts.

use jiff::civil::Date;

use super::cells::{self, HiddenText, LineCells, split_digest};
use super::entry::Entry;
use crate::plan::Extent;
use crate::secrets::Redactor;
use crate::triage::subject::{Fingerprint, ObjectDigest};
use crate::triage::{Decision, Reason, Row, Status, Triage};

/// `old` as it is after a plan in which its `row` would get the line `fresh`.
pub fn carry_over(old: &Entry, mut fresh: Entry, row: &Row, triage: &Triage, today: Date) -> Entry {
    if is_its_drift_alone(old, &fresh, triage) {
        return Entry {
            address: fresh.address,
            attribute: fresh.attribute,
            ..old.clone()
        };
    }

    let is_stored_edit = row.subject.as_ref().is_some_and(|its| its.is_stored_edit);
    if is_stored_edit {
        let mut line = old.clone();
        line.address = fresh.address;
        hide_values(&mut line, &triage.redactor);
        return line;
    }

    // A plan that came without its code says nothing against what the code was known to be.
    if let (Some(now), Some(before)) = (fresh.cells.expression.clone(), &old.cells.expression) {
        fresh.cells.expression = Some(now.completed_by(before));
        fresh.fingerprint = fresh.cells.fingerprint();
    }

    fresh.user = old.user.clone();
    fresh.first_seen = match old.status {
        Status::Resolved => Some(today),
        _ => old.first_seen.or(old.user.decided_on).or(Some(today)),
    };
    if old.user.decision.is_none() || is_carried_out(old, &fresh) {
        return fresh;
    }

    let same = fingerprint_if_decided_on(old, &fresh, row, &triage.redactor);
    fresh.status = match old.status {
        Status::Resolved | Status::Reopened => Status::Reopened,
        Status::Disputed => Status::Disputed,
        _ if same.is_some() && old.is_used_up_revert(&fresh, row) => Status::Reopened,
        _ if same.is_some() => Status::Open,
        _ => Status::Changed,
    };
    fresh.fingerprint = same.unwrap_or_else(|| old.fingerprint.clone());

    if fresh.status == Status::Open {
        fresh.occasion.base_commit = old.occasion.base_commit.clone();
        if fresh.occasion.state_version.is_empty() {
            fresh.occasion.state_version = old.occasion.state_version.clone();
        }
    }

    if is_undated_acceptance_of_format_1(old, &fresh) {
        fresh.fingerprint = fresh.cells.format_1_fingerprint();
    }
    fresh
}

/// Whether a refresh-only plan sees the line's drift without its planned value, which is no news.
fn is_its_drift_alone(old: &Entry, fresh: &Entry, triage: &Triage) -> bool {
    if triage.coverage.extent != Extent::RefreshOnly || old.status != Status::Open {
        return false;
    }

    let mut drift_alone = old.cells.clone();
    drift_alone.values.live = fresh.cells.values.live.clone();
    fingerprint_if_same(old, &drift_alone, &[]).is_some()
}

/// The fingerprint that the line should have, if the row has the values that `old` was decided on.
fn fingerprint_if_decided_on(
    old: &Entry,
    fresh: &Entry,
    row: &Row,
    redactor: &Redactor,
) -> Option<Fingerprint> {
    let same = fingerprint_if_same(old, &fresh.cells, &less_hidden(row, &fresh.cells));
    if same.is_some() || old.binding.is_some() {
        return same;
    }

    let views = hidden_as_in_format_1(row, fresh, redactor);
    let is_same = views.iter().any(|cells| was_decided_on(old, cells));
    is_same.then(|| fresh.cells.fingerprint())
}

/// Whether the line accepts a hidden value with no date, which format 1 allowed for a secret in a new
/// object or in the cut part of a value. Format 1's fingerprint keeps that counting while the values stay.
fn is_undated_acceptance_of_format_1(old: &Entry, fresh: &Entry) -> bool {
    if old.user.decision != Some(Decision::Accept) || old.user.until.is_some() || !fresh.is_blind()
    {
        return false;
    }

    !old.cells.hides()
        || (old.binding.is_some() && old.fingerprint == fresh.cells.format_1_fingerprint())
}

/// Whether the row is now what the decision asked for.
fn is_carried_out(old: &Entry, fresh: &Entry) -> bool {
    match (old.user.decision, fresh.cells.reason) {
        _ if old.status == Status::Disputed => false,
        (Some(Decision::Ignore), Some(Reason::Ignored)) => true,
        // The code now gives the live value that was decided on, and only the state lags.
        (Some(Decision::Code), Some(Reason::StateStale)) => {
            let live_stayed = old.cells.values.live == fresh.cells.values.live;
            old.status == Status::Open && old.is_intact() && live_stayed
        }
        _ => false,
    }
}

/// The row's cells as they would be if less of it were hidden.
fn less_hidden(row: &Row, shown: &LineCells) -> Vec<LineCells> {
    let mut views = Vec::new();
    for view in row.subject.iter().flat_map(|subject| &subject.less_hidden) {
        views.push(LineCells {
            values: cells::spell(view.values.as_ref(), view.contents.as_ref()),
            ..shown.clone()
        });
    }
    views
}

/// The row's cells as format 1 may have had them.
fn hidden_as_in_format_1(row: &Row, fresh: &Entry, redactor: &Redactor) -> Vec<LineCells> {
    let Some(subject) = &row.subject else {
        return Vec::new();
    };
    let unguessed = match subject.less_hidden.first() {
        Some(view) => view.values.as_ref(),
        None => row.plain_values(),
    };

    let mut views = Vec::new();
    for format_1 in redactor.as_format_1() {
        let values = format_1.values(&fresh.attribute.path(), unguessed);
        let object = subject.new_object.as_ref();
        let contents = object.map(|object| ObjectDigest::of(&format_1.object(&object.0), false));

        views.push(LineCells {
            values: cells::spell(values.as_ref(), contents.as_ref()),
            ..fresh.cells.clone()
        });
    }
    views
}

/// Whether these are the very cells that `old` was decided on.
fn was_decided_on(old: &Entry, cells: &LineCells) -> bool {
    let is_format_1 = old.binding.is_none();

    if is_format_1 && old.is_intact() {
        // Format 1's own fingerprint has the state in it, which a refresh changes.
        old.cells.as_in_format_1().fingerprint() == cells.as_in_format_1().fingerprint()
    } else {
        (!is_format_1 && old.fingerprint.agrees_with(&cells.fingerprint()))
            || old.fingerprint == cells.format_1_fingerprint()
    }
}

/// The fingerprint that the line should have, if these cells are what `old` was decided on.
///
/// What is hidden can change between two runs, through a new `hide` pattern or a new release. A
/// value that was in sight when it was decided on keeps the fingerprint of that, so that the
/// decision still notices a change. The file already held it, so its digest gives nothing away.
fn fingerprint_if_same(
    old: &Entry,
    shown: &LineCells,
    less_hidden: &[LineCells],
) -> Option<Fingerprint> {
    for cells in [shown].into_iter().chain(less_hidden) {
        if was_decided_on(old, cells) {
            return Some(cells.fingerprint());
        }
    }

    if !old.is_intact() || !old.cells.hides() {
        return None;
    }

    // Part of it was hidden then, and another part is now.
    let mut views = less_hidden.iter().chain([shown]);
    let is_same = if old.binding.is_none() {
        views.any(|cells| old.cells.could_hide(cells, HiddenText::OneValue))
    } else {
        let expression = |cells: &LineCells| cells.expression.clone().unwrap_or_default();
        views.any(|cells| old.cells.could_hide(cells, HiddenText::Anything))
            && shown.could_hide(&old.cells, HiddenText::Anything)
            && expression(&old.cells).agrees_with(&expression(shown))
    };
    is_same.then(|| shown.fingerprint())
}

/// Takes out of a line what has come to be hidden since it was written.
pub fn hide_values(line: &mut Entry, redactor: &Redactor) {
    for cell in line.cells.values.each_mut() {
        let (text, digest) = split_digest(cell).unwrap_or((cell, ""));
        let hidden = redactor.recorded(&line.address, &line.attribute, text);
        if hidden != text {
            *cell = match digest {
                "" => hidden,
                digest => format!("{hidden} #{digest}"),
            };
        }
    }

    if let Some(binding) = &mut line.binding {
        binding.object = binding.object.scrubbed(redactor);
        binding.element = binding.element.scrubbed(redactor);
    }
}
