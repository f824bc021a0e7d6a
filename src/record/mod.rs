//! The committed record: `triage.tsv` and `ignore-changes.tsv`.
//!
//! Nothing that a person wrote is dropped, and a file that cannot be read whole is not written.

pub mod count;
pub mod decide;
mod entry;
mod reconcile;
mod sheet;

use std::collections::hash_map;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::FxHashMap;

pub use entry::Entry;
pub use reconcile::Event;

use crate::files;
use crate::known::GENERATED_FOLDERS;
use sheet::{Frame, Sheet};

pub const FILE_NAME: &str = "triage.tsv";

/// Where a stack's two files are.
#[derive(Clone, Debug)]
pub struct Location {
    pub record: PathBuf,
    pub count: PathBuf,
}

impl Location {
    pub fn at(record: PathBuf) -> Location {
        Location {
            count: record.with_file_name(count::FILE_NAME),
            record,
        }
    }

    /// Makes the folder ready to be written in, and keeps other runs out of it.
    pub fn lock(&self) -> Result<std::fs::File> {
        let folder = files::folder_of(&self.record);
        let resolved = folder
            .canonicalize()
            .or_else(|_| std::path::absolute(folder))?;
        let generated = GENERATED_FOLDERS
            .iter()
            .find(|name| resolved.components().any(|part| part.as_os_str() == **name));
        if let Some(name) = generated {
            bail!(
                "{name} is generated, so a record in it would be lost. Name another place with --record-file."
            );
        }
        std::fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        files::lock(folder)
    }

    /// Git calls edits on neighbouring lines a conflict. With `merge=union` it keeps both versions of
    /// each line, which [`Record::load`] then folds. Returns the file, if it had to be written.
    pub fn allow_merges(&self) -> Result<Option<PathBuf>> {
        let folder = files::folder_of(&self.record);
        let path = self.record.with_file_name(".gitattributes");
        let name = self
            .record
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .replace(' ', "[[:space:]]");
        let old = files::read_optional(&path)?.unwrap_or_default();
        if old.contains(&name)
            || !folder
                .canonicalize()?
                .ancestors()
                .any(|folder| folder.join(".git").exists())
        {
            return Ok(None);
        }
        let separator = if old.is_empty() || old.ends_with('\n') {
            ""
        } else {
            "\n"
        };
        files::replace(&path, &format!("{old}{separator}/{name} merge=union\n"))?;
        Ok(Some(path))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// By address, then attribute.
    pub entries: Vec<Entry>,
    frame: Frame,
}

impl Record {
    pub fn load(path: &Path) -> Result<Option<Record>> {
        let Some(text) = files::read_optional(path)? else {
            return Ok(None);
        };
        let record = Record::parse(&text).map_err(|fault| fault.in_file(path))?;
        Ok(Some(record))
    }

    pub fn parse(text: &str) -> Result<Record, sheet::Fault> {
        let sheet = Sheet::parse(text, &entry::COLUMNS, &["address", "attribute", "decision"])?;
        let mut record = Record {
            entries: Vec::with_capacity(sheet.rows.len()),
            frame: sheet.frame,
        };
        let mut seen = FxHashMap::default();
        for row in sheet.rows {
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
                .map_err(|cause| sheet::Fault::at(line, cause))?;
        }
        record.sort();
        Ok(record)
    }

    fn sort(&mut self) {
        self.entries.sort_by(Entry::order);
    }

    pub fn text(&self) -> String {
        self.frame
            .text(&entry::COLUMNS, self.entries.iter().map(Entry::to_cells))
    }

    /// Says whether the file changed.
    pub fn save(&self, path: &Path) -> Result<bool> {
        save_if_changed(path, &self.text())
    }
}

fn save_if_changed(path: &Path, text: &str) -> Result<bool> {
    let changed = !std::fs::read(path).is_ok_and(|old| old == text.as_bytes());
    if changed {
        files::replace(path, text)?;
    }
    Ok(changed)
}
