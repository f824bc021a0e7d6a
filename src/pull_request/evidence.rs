//! What the base commit's code shows of the rows that did not drift.
//!
//! ```text
//! base's code   live   planned
//! 10            10     20        the change's own
//! 10            80     10        older: the base asked for 10 too
//! 10            80     20        the change's own, with a note that live has a third value
//! not known     80     20        the change's own, unless the object has an older edit elsewhere
//! ```

use rustc_hash::FxHashSet;

use super::answers::Answers;
use super::base_code::NoBase;
use super::bodies::BaseAnswer;
use super::compare::AtBase;
use super::parts::OlderParts;
use super::sections::only_respells;
use super::stack_at_base::StackAtBase;
use crate::model::text;
use crate::secrets::{Redactor, SafeText};
use crate::triage::{Impact, Precedent, Row};

/// How many rows a note names.
pub const NAMED: usize = 3;

/// Whether apply writes the row, and the plan alone does not show that it was there before.
pub fn is_for_the_base(row: &Row) -> bool {
    !row.drifted && row.impact.writes_to_the_object()
}

/// Gives a precedent to the rows that the base's code shows to be older, and returns the notes on
/// what it could not settle.
pub fn weigh(base: &StackAtBase, rows: &mut [Row]) -> Vec<String> {
    let mut notes = Vec::new();

    let answers = match Answers::ask(base.stack, base.analysis, base.snapshot) {
        Ok(answers) => answers,
        Err(why @ (NoBase::NewStack | NoBase::NotAtHand)) => return vec![why.note()],
        Err(why @ (NoBase::NoCode | NoBase::Unreadable)) => {
            notes.push(why.note());
            Answers::default()
        }
    };
    let has_code = notes.is_empty();

    let redactor = &base.analysis.redactor;
    let mut third_values = Vec::new();
    let mut unsettled = Vec::new();
    for (position, row) in rows.iter_mut().enumerate() {
        if is_for_the_base(row) {
            match weigh_row(row, answers.of(row), redactor) {
                Weighed::Settled => {}
                Weighed::ThirdValue => third_values.push(row.name()),
                Weighed::Unknown => unsettled.push(position),
            }
        }
    }

    // The author chose the new value and sees the old one, but may not know that it was set by hand.
    if !third_values.is_empty() {
        notes.push(format!(
            "what is live for {} is not what the base commit's code gives, so this change may \
             overwrite a hand edit",
            text::some_of(&third_values, NAMED)
        ));
    }

    let passing = mark_on_edited_objects(&unsettled, rows);
    if has_code && !passing.is_empty() {
        notes.push(format!(
            "what the base commit's code gives cannot be worked out for {}, so there the check \
             rests on drift and the record alone",
            text::some_of(&passing, NAMED)
        ));
    }
    notes
}

/// How far the base's answers settle a row.
enum Weighed {
    Settled,
    /// The pull request changes a value that is live as the base does not have it.
    ThirdValue,
    Unknown,
}

/// Of several answers, the one that fails the gate counts.
fn weigh_row(row: &mut Row, answers: &[BaseAnswer], redactor: &Redactor) -> Weighed {
    let has_whole = |whole: AtBase| answers.iter().any(|answer| answer.whole == whole);

    // An unknown value may well come out as it is live, so only its parts tell.
    let is_effect = row.impact == Impact::Effect;
    if has_whole(AtBase::Same) && !is_effect {
        row.precedent.get_or_insert(Precedent::SameAtBase);
        return Weighed::Settled;
    }

    // It fails whoever asked for it.
    if row.impact.destroys() {
        return Weighed::Settled;
    }

    if parts_of(answers).any(|parts| !parts.undone.is_empty()) {
        row.precedent.get_or_insert(Precedent::PartlyAtBase);
        row.undone_parts = names_of(parts_of(answers).flat_map(|parts| &parts.undone), redactor);
        return Weighed::Settled;
    }

    // Any line in the record is history: the code has caught up with it since.
    if start_from_live(answers) {
        row.precedent = None;
        return Weighed::Settled;
    }

    let is_unknown = !is_effect && (answers.is_empty() || has_whole(AtBase::Unknown));
    if row.precedent.is_some() {
        Weighed::Settled
    } else if parts_of(answers).any(|parts| parts.overwrites_an_edit) {
        Weighed::ThirdValue
    } else if is_unknown || parts_of(answers).any(|parts| parts.has_third_value) {
        Weighed::Unknown
    } else {
        Weighed::Settled
    }
}

fn parts_of(answers: &[BaseAnswer]) -> impl Iterator<Item = &OlderParts> {
    answers.iter().filter_map(|answer| answer.parts.as_ref())
}

/// Whether all that apply changes in the row is live as the commit that was asked has it.
fn start_from_live(answers: &[BaseAnswer]) -> bool {
    let starts_from_live = |answer: &BaseAnswer| {
        let parts = answer.parts.as_ref();
        parts.is_some_and(OlderParts::are_all_the_changes_own)
    };
    !answers.is_empty() && answers.iter().all(starts_from_live)
}

/// The names of some parts of a value, where they have any.
fn names_of<'p>(
    parts: impl Iterator<Item = &'p Vec<String>>,
    redactor: &Redactor,
) -> Box<[SafeText]> {
    let mut names = Vec::new();
    for keys in parts.filter(|keys| !keys.is_empty()) {
        names.push(redactor.scrub_to_one_line(&keys.join(".")));
    }
    names.dedup();
    names.into()
}

/// Marks those of the `unsettled` rows that overwrite a value in an object that has an older edit,
/// since the same hand may have changed that value too. It returns the names of the others.
fn mark_on_edited_objects(unsettled: &[usize], rows: &mut [Row]) -> Vec<String> {
    let overwrites = |row: &Row| row.impact == Impact::Update && !only_respells(row);
    let older = rows
        .iter()
        .filter(|row| row.precedent.is_some() && overwrites(row));
    let edited = FxHashSet::from_iter(older.map(|row| row.address.clone()));

    let mut passing = Vec::new();
    for &position in unsettled {
        let row = &mut rows[position];
        if edited.contains(&row.address) && overwrites(row) && !row.values.live.is_empty() {
            row.precedent = Some(Precedent::UnknownAtBase);
        } else {
            passing.push(row.name());
        }
    }
    passing
}
