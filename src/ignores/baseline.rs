//! `ignore-changes.tsv`: the `ignore_changes` entries that the team has seen.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::path::Path;

use anyhow::Result;
use rustc_hash::FxHashMap;

use crate::files::tsv;
use crate::files::tsv::{Extras, Tsv};
use crate::model::text;

const COLUMNS: [&str; 4] = ["address", "attribute", "owner", "file"];
const TOTAL: &str = "(total)";
/// The `file` of an entry that left the source, and is kept only for what people wrote beside it.
const REMOVED: &str = "(removed)";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct BaselineEntry {
    pub address: String,
    pub attribute: String,
    pub owner: String,
    pub file: String,
    added: Vec<String>,
}

impl BaselineEntry {
    pub fn new(address: &str, attribute: &str, owner: &str, file: &str) -> BaselineEntry {
        let [address, attribute, owner, file] =
            [address, attribute, owner, file].map(|cell| text::inert_cell(cell).into_owned());
        BaselineEntry {
            address,
            attribute,
            owner,
            file,
            added: Vec::new(),
        }
    }

    pub fn key(&self) -> (&str, &str) {
        (&self.address, &self.attribute)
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
        let table =
            Tsv::parse(&text, &COLUMNS, &COLUMNS[..2]).map_err(|fault| fault.in_file(path))?;
        let mut count = Baseline {
            extras: table.extras,
            ..Baseline::default()
        };
        for row in table.rows {
            let [address, attribute, owner, file] = row.cells;
            let added = if row.added.iter().all(String::is_empty) {
                Vec::new()
            } else {
                row.added
            };
            if address.eq_ignore_ascii_case(TOTAL) {
                count.beside_total = added;
            } else if attribute.is_empty() {
                return Err(tsv::TsvError::at(
                    row.line,
                    "the row has no attribute; put remarks above the header",
                )
                .in_file(path));
            } else {
                count.lines.push(BaselineEntry {
                    address,
                    attribute,
                    owner,
                    file,
                    added,
                });
            }
        }
        count.sort();
        Ok(Some(count))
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

    /// This file with `current` as its entries.
    pub fn updated(&self, current: impl Iterator<Item = BaselineEntry>, prune: bool) -> Baseline {
        let mut old: FxHashMap<(String, String), VecDeque<&BaselineEntry>> = FxHashMap::default();
        self.lines.iter().for_each(|line| {
            old.entry((line.address.clone(), line.attribute.clone()))
                .or_default()
                .push_back(line)
        });
        let mut lines = Vec::new();
        for mut line in current {
            if let Some(earlier) = old
                .get_mut(&(line.address.clone(), line.attribute.clone()))
                .and_then(VecDeque::pop_front)
            {
                line.added = earlier.added.clone();
                line.owner = if line.owner.is_empty() {
                    earlier.owner.clone()
                } else {
                    line.owner
                };
            }
            lines.push(line);
        }
        let annotated = old
            .into_values()
            .flatten()
            .filter(|line| !prune && !line.added.is_empty());
        lines.extend(annotated.map(|line| BaselineEntry {
            file: REMOVED.to_owned(),
            ..line.clone()
        }));
        let mut count = Baseline {
            lines,
            extras: self.extras.clone(),
            beside_total: self.beside_total.clone(),
        };
        count.sort();
        count
    }

    /// Says whether the file changed.
    pub fn save(&self, path: &Path) -> Result<bool> {
        let total = BaselineEntry {
            added: self.beside_total.clone(),
            ..BaselineEntry::new(TOTAL, &self.entries().count().to_string(), "", "")
        };
        let rows = [&total].into_iter().chain(&self.lines).map(|line| {
            [&line.address, &line.attribute, &line.owner, &line.file]
                .into_iter()
                .chain(&line.added)
                .map(Cow::from)
                .collect()
        });
        tsv::save_if_changed(path, &self.extras.text(&COLUMNS, rows))
    }
}
