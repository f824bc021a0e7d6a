//! `ignore-changes.tsv`: the `ignore_changes` entries that the team has seen.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::path::Path;

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use crate::files::conflict::Conflict;
use crate::files::tsv::{self, Extras, Tsv, TsvError};
use crate::model::text;

const COLUMNS: [&str; 4] = ["address", "attribute", "owner", "file"];
const TOTAL: &str = "(total)";

/// The `file` of an entry that left the code, and is kept only for what people wrote beside it.
const REMOVED: &str = "(removed)";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct BaselineEntry {
    pub address: String,
    pub attribute: String,
    pub owner: String,
    pub file: String,
    /// The cells of columns that people added. Nothing, where all are empty.
    added: Vec<String>,
}

impl BaselineEntry {
    pub fn new(address: &str, attribute: &str, owner: &str, file: &str) -> BaselineEntry {
        let cell = |text: &str| text::inert_cell(text).into_owned();
        BaselineEntry {
            address: cell(address),
            attribute: cell(attribute),
            owner: cell(owner),
            file: cell(file),
            added: Vec::new(),
        }
    }

    /// Its address and attribute. A list can hold one entry twice, so this need not be unique.
    pub fn key(&self) -> (&str, &str) {
        (&self.address, &self.attribute)
    }

    fn cells(&self) -> Vec<Cow<'_, str>> {
        let known = [&self.address, &self.attribute, &self.owner, &self.file];
        known
            .into_iter()
            .chain(&self.added)
            .map(Cow::from)
            .collect()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Baseline {
    lines: Vec<BaselineEntry>,
    extras: Extras,
    /// The added cells of the total's row.
    beside_total: Vec<String>,
}

impl Baseline {
    pub fn load(path: &Path) -> Result<Option<Baseline>> {
        let Some(text) = crate::files::read_optional(path)? else {
            return Ok(None);
        };
        Baseline::parse(&text, path).map(Some)
    }

    fn parse(text: &str, path: &Path) -> Result<Baseline> {
        let table =
            Tsv::parse(text, &COLUMNS, &COLUMNS[..2]).map_err(|error| error.in_file(path))?;
        let mut baseline = Baseline {
            extras: table.extras,
            ..Baseline::default()
        };

        for mut row in table.rows {
            if row.added.iter().all(String::is_empty) {
                row.added.clear();
            }
            let line = BaselineEntry {
                added: row.added,
                ..BaselineEntry::new(&row.cells[0], &row.cells[1], &row.cells[2], &row.cells[3])
            };

            if line.address.eq_ignore_ascii_case(TOTAL) {
                baseline.beside_total = line.added;
            } else if line.attribute.is_empty() {
                let cause = "the row has no attribute; put remarks above the header";
                return Err(TsvError::at(row.line, cause).in_file(path));
            } else {
                baseline.lines.push(line);
            }
        }

        baseline.sort();
        Ok(baseline)
    }

    /// A file that a merge left with conflict markers, with what people typed on either side.
    /// Nothing, where the file has no conflict. The code says which of the entries are still there.
    pub fn settle_conflict(path: &Path) -> Result<Option<Baseline>> {
        let Some(conflict) = Conflict::in_file(path)? else {
            return Ok(None);
        };
        let base = Baseline::parse(conflict.base.as_deref().unwrap_or_default(), path)?;
        let mut ours = Baseline::parse(&conflict.ours, path)?;
        let theirs = Baseline::parse(&conflict.theirs, path)?;

        let mut is_contested =
            ours.extras != theirs.extras || ours.beside_total != theirs.beside_total;
        for line in theirs.lines {
            match ours.lines.iter_mut().find(|own| own.key() == line.key()) {
                None => ours.lines.push(line),
                Some(own) if base.lines.contains(own) => *own = line,
                Some(own) => is_contested |= *own != line && !base.lines.contains(&line),
            }
        }
        ensure!(
            !is_contested,
            "{} has a git conflict in which both sides changed the same cells. Settle it by hand. \
             The file was left as it is.",
            path.display()
        );
        Ok(Some(ours))
    }

    fn sort(&mut self) {
        self.lines.sort_by(|a, b| {
            text::natural_order(&a.address, &b.address)
                .then_with(|| text::natural_order(&a.attribute, &b.attribute))
        });
    }

    /// The entries, which are what is counted. The total in the file is never read.
    pub fn entries(&self) -> impl Iterator<Item = &BaselineEntry> {
        self.lines.iter().filter(|line| line.file != REMOVED)
    }

    /// This file with `current` as its entries. One that has left the code stays, marked as removed,
    /// if people wrote something beside it.
    pub fn updated(&self, current: impl Iterator<Item = BaselineEntry>) -> Baseline {
        let mut old: FxHashMap<(String, String), VecDeque<&BaselineEntry>> = FxHashMap::default();
        let owned_key = |line: &BaselineEntry| (line.address.clone(), line.attribute.clone());
        for line in &self.lines {
            old.entry(owned_key(line)).or_default().push_back(line);
        }

        let mut lines = Vec::new();
        for mut line in current {
            if let Some(earlier) = old.get_mut(&owned_key(&line)).and_then(VecDeque::pop_front) {
                line.added = earlier.added.clone();
                if line.owner.is_empty() {
                    line.owner = earlier.owner.clone();
                }
            }
            lines.push(line);
        }

        for line in old.into_values().flatten() {
            if !line.added.is_empty() {
                lines.push(BaselineEntry {
                    file: REMOVED.to_owned(),
                    ..line.clone()
                });
            }
        }

        let mut baseline = Baseline {
            lines,
            extras: self.extras.clone(),
            beside_total: self.beside_total.clone(),
        };
        baseline.sort();
        baseline
    }

    /// Drops the entries that have left the code.
    pub fn prune(&mut self) {
        self.lines.retain(|line| line.file != REMOVED);
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let total = BaselineEntry {
            added: self.beside_total.clone(),
            ..BaselineEntry::new(TOTAL, &self.entries().count().to_string(), "", "")
        };

        let rows = [&total]
            .into_iter()
            .chain(&self.lines)
            .map(BaselineEntry::cells);
        tsv::save(path, &self.extras.text(&COLUMNS, rows))
    }
}
