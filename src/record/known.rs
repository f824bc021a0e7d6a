//! The record as a pull request uses it: to say what was there before, and to take a few rows more.

use rustc_hash::FxHashSet;

use super::Record;
use super::entry::Entry;
use super::matching::{Matching, RowLine};
use super::reconcile::Reconciled;
use super::whereabouts::Whereabouts;
use crate::model::date::today;
use crate::triage::{Impact, Status, Triage};

impl Record {
    /// The positions of the rows that some line speaks of.
    pub fn rows_known(&self, triage: &Triage) -> Vec<usize> {
        let Matching {
            lines,
            whereabouts,
            rows,
        } = Matching::of(&self.entries, triage, today());

        let paired: FxHashSet<usize> = rows.iter().filter_map(|row| row.old).collect();
        let mut unpaired = KnownPaths::default();
        for (position, line) in lines.iter().enumerate() {
            if let Whereabouts::At(address) = &whereabouts[position]
                && line.status != Status::Resolved
                && !paired.contains(&position)
            {
                unpaired.add(address, &line.attribute);
            }
        }

        let mut known = Vec::new();
        for RowLine { row, old, entry } in &rows {
            let is_known = match old {
                Some(old) => still_stands(&lines[*old], entry),
                None => unpaired.overlap(&entry.address, &entry.attribute),
            };
            if is_known {
                known.push(*row);
            }
        }
        known
    }
}

/// Whether what the line says is more than history. `row` is the line that its row would get today.
fn still_stands(line: &Entry, row: &Entry) -> bool {
    let then = &line.cells.values;
    let now = &row.cells.values;

    if line.status == Status::Resolved {
        return then.live == now.live && then.planned == now.planned;
    }

    // The apply that the line foresaw has happened, and nobody has run `record` since.
    let was_applied = matches!(line.cells.impact, Some(Impact::Update | Impact::Replace))
        && then.planned == now.live
        && then.live != now.live
        && !row.cells.hides();
    !was_applied
}

/// The addresses and attributes of some lines.
#[derive(Default)]
struct KnownPaths<'l> {
    own: FxHashSet<(&'l str, &'l str)>,
    enclosing: FxHashSet<(&'l str, &'l str)>,
}

impl<'l> KnownPaths<'l> {
    fn add(&mut self, address: &'l str, attribute: &'l str) {
        self.own.insert((address, attribute));
        self.enclosing
            .extend(enclosing(attribute).map(|outer| (address, outer)));
    }

    /// Whether this attribute holds one of them or lies in one, as when a pull request takes out
    /// all of a map in which a recorded key was.
    fn overlap(&self, address: &str, attribute: &str) -> bool {
        self.enclosing.contains(&(address, attribute))
            || enclosing(attribute).any(|outer| self.own.contains(&(address, outer)))
    }
}

/// The attributes that hold this one. `a[0].b` is in `a` and in `a[0]`.
fn enclosing(attribute: &str) -> impl Iterator<Item = &str> {
    let ends = attribute
        .match_indices(['.', '['])
        .filter(|(end, _)| *end > 0);
    ends.map(|(end, _)| &attribute[..end])
}

impl Reconciled {
    /// Takes back all that has happened to the `old` record, but to the lines of the wanted rows.
    /// Those are noted as recorded for the pull request with this base, where one is known.
    pub fn keep_only(
        &mut self,
        old: &Record,
        base_commit: Option<&str>,
        is_wanted: impl Fn(usize) -> bool,
    ) {
        let mut entries = Vec::new();
        let mut replaced = FxHashSet::default();
        let mut names = FxHashSet::default();
        for line in self.continued.iter().filter(|line| is_wanted(line.row)) {
            replaced.extend(line.old);
            names.insert(line.entry.name());

            let mut entry = line.entry.clone();
            if !entry.destroys() {
                entry.occasion.base_commit = base_commit.unwrap_or_default().to_owned();
            }
            entries.push(entry);
        }

        let taken = FxHashSet::from_iter(entries.iter().map(Entry::key));
        for (position, line) in old.entries.iter().enumerate() {
            if replaced.contains(&position) {
                continue;
            }
            if !taken.contains(&line.key()) {
                entries.push(line.clone());
            } else if let Some(now) = self.continued.iter().find(|now| now.old == Some(position)) {
                // A file cannot hold one row twice, so a line whose place is taken follows its row.
                entries.push(now.entry.clone());
            } else if line.has_user_cells() {
                entries.push(Entry {
                    status: Status::Resolved,
                    ..line.clone()
                });
            }
        }

        self.record.entries = entries;
        self.record.sort();
        self.events.retain(|(_, name)| names.contains(name));
        self.elsewhere.clear();
        self.dropped_elsewhere = 0;
    }
}
