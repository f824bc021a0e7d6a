//! Merging a triage into the record: which line is which row, and what has happened to it.

use jiff::civil::Date;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::entry::fingerprint;
use super::{Entry, Record};
use crate::model::path::without_positions;
use crate::model::{Sides, text};
use crate::plan::Extent;
use crate::triage::{Class, Decision, Impact, Reason, Row, RowDecision, Status, Triage};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumIter)]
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

pub struct Reconciled {
    /// The record as `record` would write it.
    pub record: Record,
    pub events: Vec<(Event, String)>,
    /// For each row of the triage, what the record says of it.
    decisions: Vec<Option<Box<RowDecision>>>,
}

impl Record {
    /// Tells each row what the record says of it, and returns the record as it would be written.
    pub fn annotate(&self, triage: &mut Triage) -> Record {
        let reconciled = self.reconcile(triage, false, crate::model::date::today());
        triage
            .rows
            .iter_mut()
            .zip(reconciled.decisions)
            .for_each(|(row, recorded)| row.recorded = recorded);
        reconciled.record
    }

    pub fn reconcile(&self, triage: &Triage, prune: bool, today: Date) -> Reconciled {
        let (fresh, line_of_row) = fresh_entries(&triage.rows);
        let partners = self.partners(&fresh, &triage.rows);
        let (mut entries, mut events) = (Vec::with_capacity(fresh.len()), Vec::new());
        let mut is_matched = vec![false; self.entries.len()];
        for (fresh, partner) in fresh.into_iter().zip(partners) {
            let (entry, event) = match partner {
                Some(index) => {
                    is_matched[index] = true;
                    carried_over(&self.entries[index], fresh, triage.coverage.extent)
                }
                None => (fresh, Some(Event::New)),
            };
            events.extend(event.map(|event| (event, entry.name())));
            entries.push(entry);
        }
        let recorded = |(row, line): (&Row, &Option<usize>)| {
            let entry: &Entry = &entries[(*line)?];
            let (owner, note) = (
                text::unguarded(&entry.user.owner).to_owned(),
                text::unguarded(&entry.user.note).to_owned(),
            );
            let (decision, until, void_because) = (
                entry.user.decision,
                entry.user.until,
                entry.void_because(row.hides(), today),
            );
            entry.has_user_cells().then(|| {
                Box::new(RowDecision {
                    status: entry.status,
                    decision,
                    owner,
                    note,
                    until,
                    void_because,
                })
            })
        };
        let decisions = triage.rows.iter().zip(&line_of_row).map(recorded).collect();
        for (old, _) in self
            .entries
            .iter()
            .zip(is_matched)
            .filter(|(_, matched)| !matched)
        {
            let event = match (old.status == Status::Resolved, speaks_for(triage, old)) {
                (true, _) => prune.then_some(Event::Pruned),
                (false, false) => None,
                (false, true) if !old.has_user_cells() => Some(Event::Gone),
                (false, true) => Some(if prune {
                    Event::Pruned
                } else {
                    Event::Resolved
                }),
            };
            let cells = old
                .cells
                .as_ref()
                .map(|cell| triage.redactor.recorded(&old.address, &old.attribute, cell));
            let event = event.or((cells != old.cells).then_some(Event::Updated));
            match event {
                None | Some(Event::Updated) => entries.push(Entry {
                    cells,
                    ..old.clone()
                }),
                Some(Event::Resolved) => entries.push(Entry {
                    status: Status::Resolved,
                    cells,
                    ..old.clone()
                }),
                Some(_) => {}
            }
            events.extend(event.map(|event| (event, old.name())));
        }
        events.sort_by_key(|(event, _)| *event);
        let mut record = Record {
            entries,
            extras: self.extras.clone(),
        };
        record.sort();
        Reconciled {
            record,
            events,
            decisions,
        }
    }

    /// For each fresh entry, the line that it continues.
    fn partners(&self, fresh: &[Entry], rows: &[Row]) -> Vec<Option<usize>> {
        let moved = self.pending_moves(fresh, rows);
        let address = |old: &'_ Entry| {
            moved
                .get(&*old.address)
                .map_or(old.address.clone(), |to| (*to).to_owned())
        };
        let mut matching = Matching {
            partners: vec![None; fresh.len()],
            taken: vec![false; self.entries.len()],
            fresh,
            old: &self.entries,
        };
        let at_new_address = |old: &Entry| old.key_at(&address(old), &old.attribute);
        let with_values = |key: String, entry: &Entry| key + &entry.fingerprint;
        matching.pair(
            |new| Some(with_values(new.key(), new)),
            |old| Some(with_values(at_new_address(old), old)),
        );
        // The same values at another position: an element before it came or went.
        let shifted = |entry: &Entry, address: &str| {
            let has_values =
                entry.status != Status::Resolved && entry.reason != Some(Reason::Ignored);
            (has_values && entry.attribute.has_position()).then(|| {
                with_values(
                    entry.key_at(address, &without_positions(&entry.attribute)),
                    entry,
                )
            })
        };
        matching.pair(
            |new| shifted(new, &new.address),
            |old| shifted(old, &address(old)),
        );
        matching.pair(|new| Some(new.key()), |old| Some(at_new_address(old)));
        // Whatever is left at the same key must be the same line, or the file would hold the row twice.
        matching.pair(|new| Some(new.key()), |old| Some(old.key()));
        matching.partners
    }

    /// The moves that the record has not followed yet. Following one twice would undo a swap.
    fn pending_moves<'t>(&self, fresh: &[Entry], rows: &'t [Row]) -> FxHashMap<&'t str, &'t str> {
        let is_move =
            |entry: &&Entry| entry.reason == Some(Reason::Move) && entry.status != Status::Resolved;
        let recorded: FxHashSet<_> = self
            .entries
            .iter()
            .filter(is_move)
            .map(|entry| (&entry.address, entry.fingerprint_of_cells()))
            .collect();
        let followed = fresh
            .iter()
            .filter(is_move)
            .filter(|entry| recorded.contains(&(&entry.address, entry.fingerprint.clone())));
        let followed: FxHashSet<&str> = followed.map(|entry| &*entry.address).collect();
        let moves = rows
            .iter()
            .filter(|row| row.reason == Reason::Move && !followed.contains(&*row.address));
        moves
            .filter_map(|row| Some((row.values.state.as_str()?, &*row.address)))
            .collect()
    }
}

/// The lines that the rows would get, and each row's line.
fn fresh_entries(rows: &[Row]) -> (Vec<Entry>, Vec<Option<usize>>) {
    let lines: Vec<_> = rows
        .par_iter()
        .with_min_len(1024)
        .map(|row| row.belongs_in_record().then(|| Entry::of(row)))
        .collect();
    let (mut entries, mut by_key) = (Vec::<Entry>::new(), FxHashMap::default());
    let line_of_row = lines.into_iter().map(|entry| {
        let entry = entry?;
        let index = *by_key.entry(entry.key()).or_insert(entries.len());
        let shares = entries
            .get(index)
            .is_none_or(|first| first.fingerprint == entry.fingerprint);
        entries.extend((index == entries.len()).then_some(entry));
        shares.then_some(index)
    });
    let line_of_row = line_of_row.collect();
    (entries, line_of_row)
}

struct Matching<'m> {
    fresh: &'m [Entry],
    old: &'m [Entry],
    partners: Vec<Option<usize>>,
    taken: Vec<bool>,
}

impl Matching<'_> {
    /// Pairs what is left by a key, where exactly one on each side has it. A doubtful match is no match.
    fn pair(
        &mut self,
        fresh_key: impl Fn(&Entry) -> Option<String>,
        old_key: impl Fn(&Entry) -> Option<String>,
    ) {
        fn unique(
            keys: impl Iterator<Item = (usize, Option<String>)>,
        ) -> FxHashMap<String, Option<usize>> {
            let mut found = FxHashMap::default();
            for (index, key) in keys.filter_map(|(index, key)| Some((index, key?))) {
                found
                    .entry(key)
                    .and_modify(|only| *only = None)
                    .or_insert(Some(index));
            }
            found
        }
        let old = unique(
            self.old
                .iter()
                .enumerate()
                .filter(|(index, _)| !self.taken[*index])
                .map(|(index, entry)| (index, old_key(entry))),
        );
        let free = self
            .fresh
            .iter()
            .enumerate()
            .filter(|(index, _)| !old.is_empty() && self.partners[*index].is_none());
        for (key, fresh) in unique(free.map(|(index, entry)| (index, fresh_key(entry)))) {
            if let (Some(fresh), Some(&Some(old))) = (fresh, old.get(&key)) {
                (self.partners[fresh], self.taken[old]) = (Some(old), true);
            }
        }
    }
}

fn carried_over(old: &Entry, fresh: Entry, extent: Extent) -> (Entry, Option<Event>) {
    // A refresh-only plan sees the same drift without its planned value, which is no news.
    let drift_alone = Sides {
        planned: &old.cells.planned,
        ..fresh.cells.as_ref()
    };
    if extent == Extent::RefreshOnly
        && old.status == Status::Open
        && fingerprint(old.impact, drift_alone) == old.fingerprint
    {
        return (
            Entry {
                address: fresh.address,
                attribute: fresh.attribute,
                ..old.clone()
            },
            None,
        );
    }
    let mut entry = Entry {
        user: old.user.clone(),
        ..fresh
    };
    let carried_out = match (old.user.decision, entry.reason) {
        (Some(Decision::Ignore), Some(Reason::Ignored)) => true,
        // The code now gives the live value that was decided on, and only the state lags.
        (Some(Decision::Code), Some(Reason::StateStale)) => {
            old.status == Status::Open
                && old.fingerprint == old.fingerprint_of_cells()
                && old.cells.live == entry.cells.live
        }
        _ => false,
    };
    if old.user.decision.is_some() && !carried_out {
        entry.status = match old.status {
            Status::Resolved | Status::Reopened => Status::Reopened,
            _ if old.fingerprint == entry.fingerprint => Status::Open,
            _ => Status::Changed,
        };
        entry.fingerprint = old.fingerprint.clone();
    }
    let event = match entry.status {
        Status::Reopened if old.status != Status::Reopened => Some(Event::Reopened),
        Status::Changed if old.status != Status::Changed => Some(Event::Changed),
        _ => (entry != *old).then_some(Event::Updated),
    };
    (entry, event)
}

/// Whether the plan would have shown this row, if it were still there.
fn speaks_for(triage: &Triage, entry: &Entry) -> bool {
    let is_drift = entry
        .reason
        .is_some_and(|reason| reason.class() == Class::OutOfBand || reason == Reason::AlsoDrifted);
    let is_covered = triage.covered.contains(&*entry.address);
    (triage.coverage.refreshed || !(is_drift || entry.impact == Some(Impact::Effect)))
        && match triage.coverage.extent {
            Extent::Whole => true,
            Extent::Partial | Extent::Errored => is_covered,
            Extent::RefreshOnly => is_covered && entry.impact == Some(Impact::None),
        }
}
