//! Merging a triage into the record: what has happened to each line, and which lines are new.
//!
//! ```text
//! line in the record      row in the plan    event
//! none                    2 -> 1             new
//! 2 -> 1, decided         2 -> 1             none
//! 2 -> 1, decided         3 -> 1             changed: the decision no longer counts
//! 2 -> 1, decided         none               resolved: the line stays, until --prune
//! 2 -> 1, undecided       none               gone: the line is dropped
//! resolved                2 -> 1             reopened
//! ```

use jiff::civil::Date;
use rustc_hash::FxHashSet;

use super::Record;
use super::carry::{carry_over, hide_values};
use super::effects::pin_effects;
use super::entry::{Entry, EntryKey};
use super::matching::{Matching, RowLine};
use super::reverts::has_merged_revert;
use super::whereabouts::Whereabouts;
use crate::plan::Extent;
use crate::triage::subject::LiveObjects;
use crate::triage::{Class, History, Impact, Part, Reason, Row, Status, Triage, Void};

/// What happened to a line, the most notable first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Event {
    Reopened,
    Changed,
    New,
    /// Other values, or another address, on a row that nobody has to look at again.
    Updated,
    Resolved,
    /// Left the plan with nothing that a person wrote.
    Gone,
    Pruned,
}

#[derive(Default)]
pub struct Reconciled {
    /// The record as `record` would write it.
    pub record: Record,
    /// Each with the name of its line.
    pub events: Vec<(Event, String)>,
    /// The lines about objects that the plan does not hold: those that people wrote on, which
    /// stay, and how many others were dropped.
    pub elsewhere: FxHashSet<EntryKey>,
    pub dropped_elsewhere: usize,
    /// The lines of the rows that have a part in a pull request.
    pub(super) continued: Vec<RowLine>,
}

impl Record {
    /// Tells each row what the record says of it, and gives the record as it would be written.
    ///
    /// `has_rule` says whether a standing rule accepts a row.
    pub(super) fn reconcile(
        &self,
        triage: &mut Triage,
        has_rule: &dyn Fn(&Row) -> bool,
        today: Date,
    ) -> Reconciled {
        // First, which line is which row, and what each row's line now says.
        let Matching {
            lines,
            whereabouts,
            rows,
        } = Matching::of(&self.entries, triage, today);

        let mut candidates = Vec::with_capacity(rows.len());
        for mut candidate in rows {
            let line = candidate.old.map(|old| &lines[old]);
            if let Some(line) = line {
                let row = &triage.rows[candidate.row];
                candidate.entry = carry_over(line, candidate.entry, row, triage, today);
            }
            set_landmarks(&mut candidate.entry, line, &triage.objects);
            candidates.push(candidate);
        }

        for position in pin_effects(&mut candidates, &lines, &triage.rows, has_rule) {
            triage.rows[position].set_standing_alone();
        }

        let mut reconciled = Reconciled::default();
        reconciled.record.extras = self.extras.clone();

        // Then the new record: the lines of the plan's rows, and after them those that no row continues.
        let mut is_continued = vec![false; lines.len()];
        for candidate in candidates {
            let row = &mut triage.rows[candidate.row];

            // What a person says of an effect goes before what follows from its cause.
            if candidate.entry.user.decision.is_some() && !row.belongs_in_record() {
                row.set_standing_alone();
            }
            if !row.belongs_in_record() && !candidate.entry.has_user_cells() {
                continue;
            }

            if let Some(old) = candidate.old {
                is_continued[old] = true;
            }
            let stored = candidate.old.map(|old| &self.entries[old]);
            reconciled.add(candidate, stored, row, today);
        }

        let in_plan: FxHashSet<_> = reconciled.record.entries.iter().map(Entry::key).collect();
        for (position, line) in lines.into_iter().enumerate() {
            if is_continued[position] {
                continue;
            }

            // A file cannot hold one row twice, so a line whose place is taken has left the plan.
            let whereabouts = if in_plan.contains(&line.key()) {
                &Whereabouts::Gone
            } else {
                &whereabouts[position]
            };
            reconciled.keep_or_drop(&self.entries[position], line, whereabouts, triage);
        }

        reconciled.events.sort_by_key(|(event, _)| *event);
        reconciled.record.sort();
        reconciled
    }
}

impl Reconciled {
    fn note(&mut self, event: Option<Event>, entry: &Entry) {
        if let Some(event) = event {
            self.events.push((event, entry.name()));
        }
    }

    /// Adds the line of a row that is in the plan, and tells the row what it says.
    fn add(&mut self, line: RowLine, stored: Option<&Entry>, row: &mut Row, today: Date) {
        row.recorded = line.entry.row_decision(today).map(Box::new);
        if let Some(stored) = stored {
            row.history = history(stored, &line.entry);
        }

        if row.part.is_some() {
            read_for_a_pull_request(row, &line.entry, today);
            self.continued.push(line.clone());
        }

        self.note(event_of(stored, &line.entry), &line.entry);
        self.record.entries.push(line.entry);
    }

    /// Settles a line that no row of the plan continues.
    fn keep_or_drop(
        &mut self,
        stored: &Entry,
        mut line: Entry,
        whereabouts: &Whereabouts,
        triage: &Triage,
    ) {
        let has_left_the_plan = match whereabouts {
            Whereabouts::At(address) => would_show(triage, &line, address),
            Whereabouts::Gone => would_show(triage, &line, &line.address),
            // Only the undecided rows of the last plan are kept, so that `decide` means those.
            Whereabouts::Elsewhere => !line.has_user_cells() && triage.coverage.is_complete(),
        };
        hide_values(&mut line, &triage.redactor);

        let event = if !has_left_the_plan || line.status == Status::Resolved {
            (line != *stored).then_some(Event::Updated)
        } else if line.has_user_cells() {
            line.status = Status::Resolved;
            Some(Event::Resolved)
        } else {
            if *whereabouts == Whereabouts::Elsewhere {
                self.dropped_elsewhere += 1;
            }
            return self.note(Some(Event::Gone), &line);
        };

        if *whereabouts == Whereabouts::Elsewhere
            && line.has_user_cells()
            && line.status != Status::Resolved
        {
            self.elsewhere.insert(line.key());
        }
        self.note(event, &line);
        self.record.entries.push(line);
    }

    /// Resolves the lines about objects that the plan does not hold, where the record is known to
    /// be of one stack alone.
    pub fn resolve_elsewhere(&mut self) {
        let elsewhere = std::mem::take(&mut self.elsewhere);
        for entry in &mut self.record.entries {
            if elsewhere.contains(&entry.key()) {
                entry.status = Status::Resolved;
            }
        }
    }

    /// Removes the resolved lines.
    pub fn prune(&mut self) {
        self.events.retain(|(event, _)| *event != Event::Resolved);

        let entries = &mut self.record.entries;
        for entry in entries.extract_if(.., |entry| entry.status == Status::Resolved) {
            self.events.push((Event::Pruned, entry.name()));
        }
    }
}

/// Adjusts what the record says of a row for the gate of a pull request.
///
/// A line on a row that the pull request itself makes is about an earlier difference, and is
/// dropped. And this gate, unlike the others, lets an accepted loss pass, and a `revert` only
/// for a time.
fn read_for_a_pull_request(row: &mut Row, line: &Entry, today: Date) {
    if row.part == Some(Part::ThisChange) {
        row.recorded = None;
    }

    let was_merged = has_merged_revert(row);
    if let Some(recorded) = &mut row.recorded {
        if was_merged && recorded.void_because == Some(Void::Reopened) {
            recorded.void_because = Some(Void::RevertWasMerged);
        }
        recorded.void_because.take_if(|why| *why == Void::Destroys);

        if row.part == Some(Part::AlsoUndone) && recorded.void_because.is_none() {
            recorded.void_because = line.revert_is_void(today);
        }
    }
}

/// Keeps a line's landmarks while enough of them stand, so that the file seldom changes for them.
fn set_landmarks(entry: &mut Entry, old: Option<&Entry>, objects: &LiveObjects) {
    const ENOUGH: usize = 2;

    let Some(binding) = &mut entry.binding else {
        return;
    };
    binding.landmarks = match old.and_then(|old| old.binding.as_ref()) {
        Some(old) if objects.holds(&old.landmarks) >= ENOUGH => old.landmarks.clone(),
        _ => objects.landmarks(),
    };
}

/// What is news about a line that is in the plan. Migrating it, and its landmarks, are none.
fn event_of(old: Option<&Entry>, entry: &Entry) -> Option<Event> {
    let Some(old) = old else {
        return Some(Event::New);
    };

    if entry.status != old.status {
        return Some(match entry.status {
            Status::Reopened => Event::Reopened,
            Status::Changed => Event::Changed,
            _ => Event::Updated,
        });
    }

    let is_same = has_same_cells(old, entry)
        && old.address == entry.address
        && old.attribute == entry.attribute;
    (!is_same).then_some(Event::Updated)
}

/// When a row was first seen, and whether it has changed since. One that had left the plan starts
/// afresh, and has no history.
fn history(old: &Entry, entry: &Entry) -> Option<History> {
    (old.status != Status::Resolved).then(|| History {
        first_seen: old.first_seen.or(old.user.decided_on),
        has_changed: !has_same_cells(old, entry),
    })
}

fn has_same_cells(old: &Entry, entry: &Entry) -> bool {
    match old.binding {
        Some(_) => old.cells == entry.cells,
        None => old.cells.format_1_fingerprint() == entry.cells.format_1_fingerprint(),
    }
}

/// Whether the plan would have shown this line's row at `address`, if it were still there.
fn would_show(triage: &Triage, line: &Entry, address: &str) -> bool {
    let is_drift =
        |reason: Reason| reason.class() == Class::OutOfBand || reason == Reason::AlsoDrifted;
    let needs_a_refresh =
        line.cells.reason.is_some_and(is_drift) || line.cells.impact == Some(Impact::Effect);
    if needs_a_refresh && !triage.coverage.refreshed {
        return false;
    }

    let is_covered = triage.covered.contains(address);
    match triage.coverage.extent {
        Extent::Whole => true,
        Extent::Partial | Extent::Errored => is_covered,
        Extent::RefreshOnly => is_covered && line.cells.impact == Some(Impact::None),
    }
}
