//! The committed record: `triage.tsv` and `ignore-changes.tsv`.
//!
//! Nothing that a person wrote is dropped, and a file that cannot be read whole is not written.

pub mod decide;
mod entry;
mod reconcile;
mod rules;
pub mod store;

use crate::files::tsv;

use std::collections::hash_map;
use std::path::Path;

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

pub use entry::Entry;
pub use reconcile::Event;
pub use rules::apply_rules;

use crate::files::tsv::{Extras, Tsv};
use crate::files::{self};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// By address, then attribute.
    pub entries: Vec<Entry>,
    extras: Extras,
}

impl Record {
    pub fn load(path: &Path) -> Result<Option<Record>> {
        let Some(text) = files::read_optional(path)? else {
            return Ok(None);
        };
        let record = Record::parse(&text).map_err(|fault| fault.in_file(path))?;
        Ok(Some(record))
    }

    pub fn parse(text: &str) -> Result<Record, tsv::TsvError> {
        let table = Tsv::parse(text, &entry::COLUMNS, &["address", "attribute", "decision"])?;
        let mut record = Record {
            entries: Vec::with_capacity(table.rows.len()),
            extras: table.extras,
        };
        let mut seen = FxHashMap::default();
        for row in table.rows {
            let line = row.line;
            let mut add = |entry: Entry| match seen.entry(entry.key()) {
                hash_map::Entry::Vacant(slot) => {
                    slot.insert((record.entries.len(), line));
                    record.entries.push(entry);
                    Ok(())
                }
                hash_map::Entry::Occupied(first) => {
                    let (index, first_line) = *first.get();
                    ensure!(
                        record.entries[index].absorb(entry),
                        "this is a duplicate of line {first_line}, with another decision or note; keep one of the two"
                    );
                    Ok(())
                }
            };
            Entry::from_cells(row.cells, row.added)
                .and_then(&mut add)
                .map_err(|cause| tsv::TsvError::at(line, cause))?;
        }
        record.sort();
        Ok(record)
    }

    fn sort(&mut self) {
        self.entries.sort_by(Entry::order);
    }

    pub fn text(&self) -> String {
        self.extras
            .text(&entry::COLUMNS, self.entries.iter().map(Entry::to_cells))
    }

    /// Says whether the file changed.
    pub fn save(&self, path: &Path) -> Result<bool> {
        tsv::save_if_changed(path, &self.text())
    }
}
