//! Which line of the record is which row of the plan.
//!
//! A line follows its object, and within that its element, wherever they now are. So a decision on
//! `container[1].image` of dev's deployment is found again at `container[0].image` once the list is
//! reordered, and at a new address after a `moved` block, but never on prod's deployment.

use jiff::civil::Date;
use rustc_hash::{FxHashMap, FxHashSet};

use super::entry::Entry;
use super::pairing::pair;
use super::whereabouts::{Whereabouts, locate};
use crate::model::{AttributePath, text};
use crate::parallel::map_all;
use crate::provider::counters::OBJECT_VERSIONS;
use crate::secrets::Redactor;
use crate::triage::{Reason, Row, Triage};

/// The lines of a record, matched with the rows of a plan.
pub struct Matching {
    /// The record's lines, under the names that their rows would have today.
    pub lines: Vec<Entry>,
    /// One for each of the `lines`.
    pub whereabouts: Vec<Whereabouts>,
    pub rows: Vec<RowLine>,
}

/// A row that has a line, or would get one.
#[derive(Clone)]
pub struct RowLine {
    /// Its position among the rows.
    pub row: usize,
    /// The position of the line that it continues.
    pub old: Option<usize>,
    pub entry: Entry,
}

impl Matching {
    pub fn of(entries: &[Entry], triage: &Triage, today: Date) -> Matching {
        let lines = map_all(entries, |line| with_hidden_names(line, &triage.redactor));
        let (positions, fresh) = fresh_entries(&triage.rows, today);
        let whereabouts = locate(&lines, &fresh, &triage.rows, &triage.objects);
        let partners = pair(&lines, &whereabouts, &fresh);

        let mut rows = Vec::with_capacity(fresh.len());
        for ((row, entry), old) in positions.into_iter().zip(fresh).zip(partners) {
            rows.push(RowLine { row, old, entry });
        }
        Matching {
            lines,
            whereabouts,
            rows,
        }
    }
}

/// The line under the address and attribute that a row would have today, if more of those is hidden.
fn with_hidden_names(line: &Entry, redactor: &Redactor) -> Entry {
    let mut line = line.clone();
    line.address = redactor.address(&line.address).to_string();

    let path = line.attribute.path();
    let hidden = redactor.attribute(&path);
    if *hidden != path.text() {
        line.attribute = AttributePath::new(hidden.to_string());
    }
    line
}

/// The lines that the rows would get, with the positions of those rows.
///
/// Effects that the code gives are among them, in case they turn out to need a line of their own.
fn fresh_entries(rows: &[Row], today: Date) -> (Vec<usize>, Vec<Entry>) {
    let versions = state_versions(rows);
    let entries = map_all(rows, |row| {
        if !row.belongs_in_record() && row.expression().is_none() {
            return None;
        }

        let mut entry = Entry::of(row);
        entry.first_seen = Some(today);
        if row.drifted
            && row.impact.writes_to_the_object()
            && let Some(version) = versions.get(&*row.address)
        {
            entry.occasion.state_version = version.clone();
        }
        Some(entry)
    });

    // Should two rows ever share a key, the second gets no line, and so no decision.
    let mut keys = FxHashSet::default();
    let mut positions = Vec::new();
    let mut fresh = Vec::new();
    for (position, entry) in entries.into_iter().enumerate() {
        if let Some(entry) = entry
            && keys.insert(entry.key())
        {
            positions.push(position);
            fresh.push(entry);
        }
    }
    (positions, fresh)
}

/// For each drifted resource whose provider reports a version, a digest of the one in the state.
fn state_versions(rows: &[Row]) -> FxHashMap<&str, String> {
    let mut versions = FxHashMap::default();

    for row in rows.iter().filter(|row| row.reason == Reason::Noise) {
        if OBJECT_VERSIONS.contains(&row.attribute.path().last_key())
            && let Some(version) = row.values.state.scalar()
        {
            versions.insert(&*row.address, text::digest(version));
        }
    }
    versions
}
