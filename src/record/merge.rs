//! Settling a git conflict in the record, row by row.
//!
//! Git calls edits on neighbouring lines a conflict. With the base, it is plain which side touched
//! which row:
//!
//! | base | ours | theirs | settled |
//! |---|---|---|---|
//! | undecided | accept | undecided | accept |
//! | accept | undecided | accept | undecided: it was withdrawn |
//! | undecided | accept | revert | only a person can say |

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use super::Record;
use super::entry::{Entry, EntryKey};
use crate::model::text;
use crate::triage::Status;

/// One row's line on each side of a merge, where it has one.
#[derive(Default)]
struct Versions<'r> {
    base: Option<&'r Entry>,
    ours: Option<&'r Entry>,
    theirs: Option<&'r Entry>,
    /// One side has several lines where another, in format 1, could have only one.
    is_ambiguous: bool,
}

/// One record with what each side changed. Without a `base`, only the rows on which the sides
/// decided the same can be settled.
pub fn settle(base: Option<&Record>, ours: &Record, theirs: &Record) -> Result<Record> {
    ensure!(
        ours.extras == theirs.extras,
        "the two sides have different titles or added columns"
    );

    let mut settled = Record {
        extras: ours.extras.clone(),
        ..Record::default()
    };
    let mut contested = Vec::new();
    for versions in by_row(base, ours, theirs).into_values() {
        match versions.settle(base.is_some()) {
            Ok(entry) => settled.entries.extend(entry.cloned()),
            Err(entry) => contested.push(entry.name()),
        }
    }

    contested.sort();
    let cause = match base {
        Some(_) => "both sides changed",
        None => "git no longer has the base that would say which side changed",
    };
    ensure!(
        contested.is_empty(),
        "{cause} {}",
        text::some_of(&contested, 5)
    );

    settled.sort();
    Ok(settled)
}

fn by_row<'r>(
    base: Option<&'r Record>,
    ours: &'r Record,
    theirs: &'r Record,
) -> FxHashMap<EntryKey, Versions<'r>> {
    let base_entries = base.map_or(&[][..], |base| &base.entries);
    let mut all = base_entries
        .iter()
        .chain(&ours.entries)
        .chain(&theirs.entries);
    let has_format_1 = all.any(|entry| entry.binding.is_none());

    let key = |entry: &Entry| {
        let mut key = entry.key();
        if has_format_1 {
            key.object.clear();
            key.element.clear();
        }
        key
    };

    let mut rows: FxHashMap<EntryKey, Versions> = FxHashMap::default();
    for entry in base_entries {
        let row = rows.entry(key(entry)).or_default();
        row.is_ambiguous |= row.base.replace(entry).is_some();
    }
    for entry in &ours.entries {
        let row = rows.entry(key(entry)).or_default();
        row.is_ambiguous |= row.ours.replace(entry).is_some();
    }
    for entry in &theirs.entries {
        let row = rows.entry(key(entry)).or_default();
        row.is_ambiguous |= row.theirs.replace(entry).is_some();
    }
    rows
}

impl<'r> Versions<'r> {
    /// The line to keep, if any, or else the line that is contested.
    fn settle(&self, has_base: bool) -> Result<Option<&'r Entry>, &'r Entry> {
        let Some(either) = self.ours.or(self.theirs) else {
            return Ok(None);
        };
        if self.is_ambiguous {
            return Err(either);
        }

        if has_base && self.ours == self.base {
            return Ok(self.theirs);
        }
        if has_base && self.theirs == self.base {
            return Ok(self.ours);
        }

        // Both touched the line. What `record` wrote on it, `record` is about to write again, but
        // the side that saw the row leave the plan must not lose that to the other.
        if decide_the_same(self.ours, self.theirs) {
            let sides = self.ours.into_iter().chain(self.theirs);
            return Ok(sides.max_by_key(|entry| (entry.status, entry.binding.is_some())));
        }

        let (untouched, decided) = if !has_base {
            return Err(either);
        } else if decide_the_same(self.base, self.ours) {
            (self.ours, self.theirs)
        } else if decide_the_same(self.base, self.theirs) {
            (self.theirs, self.ours)
        } else {
            return Err(either);
        };

        // A line that one side saw resolved is not brought back by a note from the other.
        let is_resolved = |entry: &Entry| entry.status == Status::Resolved;
        if untouched.is_some_and(is_resolved) && !self.base.is_some_and(is_resolved) {
            return Err(either);
        }
        Ok(decided)
    }
}

/// Whether people wrote the same on two versions of a line, about the same values.
fn decide_the_same(first: Option<&Entry>, second: Option<&Entry>) -> bool {
    let (Some(first), Some(second)) = (first, second) else {
        return !first.or(second).is_some_and(Entry::has_user_cells);
    };
    if first.user != second.user {
        return false;
    }

    // Migration gives a decision a new fingerprint, and leaves its values.
    let is_migration = first.binding.is_some() != second.binding.is_some()
        && first.cells.looks_like(&second.cells);
    first.user.decision.is_none()
        || first.fingerprint.agrees_with(&second.fingerprint)
        || is_migration
}
