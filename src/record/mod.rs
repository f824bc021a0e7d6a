//! The committed record of decisions: `triage.tsv`.
//!
//! Nothing that a person wrote is dropped, and a file that cannot be read whole is not written.

mod carry;
mod cells;
mod columns;
mod decide;
mod duplicates;
mod effects;
mod entry;
mod known;
mod matching;
mod merge;
mod pairing;
mod reconcile;
mod reverts;
mod rules;
pub mod store;
mod stored_edits;
mod whereabouts;

use std::collections::hash_map;

use rustc_hash::FxHashMap;

pub use decide::{Choice, Selection};
pub use entry::{Entry, EntryKey};
pub use reconcile::{Event, Reconciled};
pub use reverts::Reverts;
pub use rules::{apply, used_rules};
pub use stored_edits::triage;

use crate::files::tsv::{Extras, Tsv, TsvError};
use crate::triage::Status;
use crate::triage::subject::LiveObjects;
use columns::{COLUMNS, FORMAT_1_COLUMNS, OPTIONAL_COLUMNS};

pub const ANOTHER_STATE: &str = "the plan holds none of the objects that the stack's record was made of, so it \
     is another stack's. Plan again. If the stack was rebuilt, run record --prune";

const REQUIRED_COLUMNS: [&str; 3] = ["address", "attribute", "decision"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// By address, then attribute.
    pub entries: Vec<Entry>,
    extras: Extras,
}

impl Record {
    /// Reads either format.
    pub fn parse(text: &str) -> Result<Record, TsvError> {
        let table = table_of(text)?;
        let mut record = Record {
            entries: Vec::with_capacity(table.rows.len()),
            extras: table.extras,
        };

        // For each key: the position of its entry, and the line that this was read from.
        let mut seen = FxHashMap::default();
        for row in &table.rows {
            let entry = columns::read(row).map_err(|cause| TsvError::at(row.line, cause))?;

            match seen.entry(entry.key()) {
                hash_map::Entry::Vacant(slot) => {
                    slot.insert((record.entries.len(), row.line));
                    record.entries.push(entry);
                }
                hash_map::Entry::Occupied(first) => {
                    let (position, first_line) = *first.get();
                    let Some(folded) = duplicates::fold(&record.entries[position], &entry) else {
                        let cause = format!(
                            "this is a duplicate of line {first_line}, with another decision or \
                             note; keep one of the two"
                        );
                        return Err(TsvError::at(row.line, cause));
                    };
                    record.entries[position] = folded;
                }
            }
        }

        record.sort();
        Ok(record)
    }

    /// Whether some row that is still open names its state, and no line names that of these objects.
    pub fn is_of_another_state(&self, objects: &LiveObjects) -> bool {
        let mut names_a_state = false;

        for entry in &self.entries {
            let Some(binding) = &entry.binding else {
                continue;
            };
            let holds_its_object = binding.object.is_unique()
                && objects
                    .address_of(&binding.object, &entry.address)
                    .is_some();
            if holds_its_object || objects.holds(&binding.landmarks) > 0 {
                return false;
            }
            names_a_state |= entry.status != Status::Resolved && !binding.landmarks.is_empty();
        }
        names_a_state
    }

    fn sort(&mut self) {
        self.entries.sort_by(Entry::order);
    }

    /// Always in format 2.
    pub fn text(&self) -> String {
        let lines = self.entries.iter().map(columns::write);
        self.extras.text(&COLUMNS, lines)
    }
}

/// The header says which format a file has.
fn table_of(text: &str) -> Result<Tsv, TsvError> {
    let table = Tsv::parse(text, &COLUMNS, &REQUIRED_COLUMNS)?;
    let (old_columns, new_columns) = COLUMNS.split_at(FORMAT_1_COLUMNS);
    let missing: Vec<&str> = new_columns
        .iter()
        .copied()
        .filter(|column| table.missing.contains(column) && !OPTIONAL_COLUMNS.contains(column))
        .collect();

    match missing.len() {
        0 if table.missing.contains(&"until") => {
            let cause = "the column `until` is missing, so no acceptance would end; restore it";
            Err(TsvError::at(table.header_line, cause))
        }
        0 => Ok(table),
        // It is of format 2. Without the column, a decision would count for more than it was made on.
        1 | 2 => {
            let cause = format!(
                "the column `{}` is missing; restore it from git",
                missing[0]
            );
            Err(TsvError::at(table.header_line, cause))
        }
        // A team may have added an `object` or a `first_seen` of its own to a file of format 1.
        _ => {
            let mut table = Tsv::parse(text, old_columns, &REQUIRED_COLUMNS)?;
            table.extras.rename_apart_from(new_columns);
            Ok(table)
        }
    }
}
