//! What a real plan shows to be wrong with the edits that were made before it.

use rustc_hash::FxHashMap;

use super::proposal::RowFix;
use super::withheld::Withheld;
use crate::model::{Address, path, text};
use crate::terraform::Diagnostic;
use crate::triage::{Impact, Reason, Row, RowKey, Triage};

/// The most characters of an error that are quoted.
const ERROR_LENGTH: usize = 400;

pub enum Faults {
    /// The edits for these rows, each with what went wrong.
    Of(Vec<(RowKey, Withheld)>),
    /// Something went wrong, and it could be any of the edits.
    Unplaced(Withheld),
}

/// The errors that are not among the `known` ones. Lines move, so an error is known by what it says.
pub fn new_errors<'e>(errors: &'e [Diagnostic], known: &[Diagnostic]) -> Vec<&'e Diagnostic> {
    let is_known = |error: &Diagnostic| {
        known
            .iter()
            .any(|old| old.summary == error.summary && old.address == error.address)
    };
    errors.iter().filter(|error| !is_known(error)).collect()
}

/// Which fixes are to blame for a plan that failed with these errors.
pub fn in_errors(fixes: &[RowFix], errors: &[&Diagnostic]) -> Faults {
    let mut culprits = Vec::new();
    for error in errors {
        if let Some(row) = culprit_of(error, fixes) {
            culprits.push((row.key(), broke_the_plan(error)));
        }
    }
    if !culprits.is_empty() {
        return Faults::Of(culprits);
    }

    Faults::Unplaced(match errors.first() {
        Some(first) => broke_the_plan(first),
        None => Withheld::BrokeThePlan("no plan was saved".to_owned()),
    })
}

/// The only fixed row of the error's resource, or else of its module. Of several, the only one whose
/// argument the error names.
fn culprit_of<'f>(error: &Diagnostic, fixes: &'f [RowFix]) -> Option<&'f Row> {
    let mut suspects: Vec<&Row> = fixes.iter().map(|fix| &fix.row).collect();
    if suspects.iter().any(|row| row.address == error.address) {
        suspects.retain(|row| row.address == error.address);
    } else if !error.address.is_empty() {
        let module = Address::parse(&error.address).module();
        suspects.retain(|row| Address::parse(&row.address).module() == module);
    }

    if suspects.len() > 1 {
        let said = format!("{} {}", error.summary, error.detail);
        let words = said.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let words = Vec::from_iter(words);
        suspects.retain(|row| words.contains(&row.attribute.path().last_key()));
    }

    match suspects[..] {
        [only] => Some(only),
        _ => None,
    }
}

fn broke_the_plan(error: &Diagnostic) -> Withheld {
    Withheld::BrokeThePlan(text::truncate(&error.to_string(), ERROR_LENGTH).into_owned())
}

/// What is wrong with the plan `after` the fixes, if anything. Each must clear its row, and none may give any resource a new one.
pub fn in_rows(fixes: &[RowFix], before: &Triage, after: &Triage) -> Option<Faults> {
    let pending = after
        .rows
        .iter()
        .filter(|row| row.impact.changes_the_object());
    let left: FxHashMap<RowKey, &Row> = pending.map(|row| (row.key(), row)).collect();

    let mut culprits = Vec::new();
    for RowFix { row, .. } in fixes {
        if left
            .get(&row.key())
            .is_some_and(|again| is_unfixed(row, again))
        {
            culprits.push((row.key(), Withheld::DidNotClear));
        }
    }

    let new_rows = new_rows(before, after);
    for new in &new_rows {
        // The edits for other resources were shown to leave this one's arguments as they are.
        let mut suspects = fixes.iter().filter(|fix| fix.row.address == new.address);
        if let (Some(only), None) = (suspects.next(), suspects.next()) {
            culprits.push((only.row.key(), made_worse(new)));
        }
    }

    if culprits.is_empty() {
        new_rows
            .first()
            .map(|new| Faults::Unplaced(made_worse(new)))
    } else {
        Some(Faults::Of(culprits))
    }
}

/// Whether a row that has the same key in the next plan shows that its edit failed.
fn is_unfixed(row: &Row, again: &Row) -> bool {
    // `[+0]` is whichever element comes next.
    let is_another =
        row.attribute.is_in_added_element() && again.values.planned != row.values.planned;
    // Null to false goes with the resource's last other row.
    let is_harmless = again.values.live.is_null_or_absent()
        && again.values.planned.is_zero()
        && !row.values.planned.is_zero();
    let is_nearer = again.reason == Reason::Respelled && row.reason != Reason::Respelled;

    !is_another && !is_harmless && !is_nearer && again.reason != Reason::Upstream
}

/// The rows of resources that the plan did not have before.
fn new_rows<'t>(before: &Triage, after: &'t Triage) -> Vec<&'t Row> {
    let mut old: FxHashMap<&str, Vec<&Row>> = FxHashMap::default();
    for row in before.rows.iter().filter(|row| row.is_pending()) {
        old.entry(&row.address).or_default().push(row);
    }

    let mut new = Vec::new();
    for row in &after.rows {
        let earlier = old.get(&*row.address).map_or(&[][..], Vec::as_slice);
        if !row.address.starts_with("output.") && is_new(row, earlier) {
            new.push(row);
        }
    }
    new
}

/// Whether a row is new beside the `earlier` rows of its resource.
///
/// Positions shift, and an element that was added may still differ in a field. So a row is new only if
/// the resource had none for that attribute, for a part of it, or for what holds it.
fn is_new(row: &Row, earlier: &[&Row]) -> bool {
    if row.impact.creates_or_destroys() {
        return earlier.iter().all(|old| old.impact != row.impact);
    }

    // A provider shows one kind of empty for another only beside some other change.
    let is_incidental = row.reason == Reason::Empty && !earlier.is_empty();
    // An object that was to be destroyed or created had no rows for its attributes.
    let came_or_went = earlier
        .iter()
        .any(|old| matches!(old.impact, Impact::Destroy | Impact::Create));

    row.impact == Impact::Update
        && !is_incidental
        && !came_or_went
        && !earlier.iter().any(|old| overlap(old, row))
}

/// Whether one row's attribute is the other's or lies in it, whatever the positions in lists.
fn overlap(a: &Row, b: &Row) -> bool {
    if a.attribute.is_whole_resource() || b.attribute.is_whole_resource() {
        return a.reason == b.reason;
    }

    let a = path::segments(&a.attribute);
    let b = path::segments(&b.attribute);
    a.iter().zip(&b).all(|(a, b)| a.word() == b.word())
}

fn made_worse(new: &Row) -> Withheld {
    if new.impact.creates_or_destroys() {
        Withheld::MadeWorse {
            impact: new.impact,
            address: new.address.to_string(),
        }
    } else {
        Withheld::NewRow(new.name())
    }
}
