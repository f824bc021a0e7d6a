//! A list is edited whole or not at all: `["run", "--password"]` is neither the old command nor the live one.
//!
//! Each element that comes or goes is a row of its own, and so is the order. An object, such as one `env` block,
//! means the same without its neighbours, so one that is withheld holds nothing back.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::target::RowNumber;
use super::withheld::Withheld;
use crate::diff::LeafKind;
use crate::model::{Path, Step, Value};
use crate::triage::classify::RawRow;

/// One list of one resource instance. It is made from raw text, and never shown.
#[derive(PartialEq, Eq, Hash)]
struct ListId {
    address: String,
    path: String,
}

/// A row's part in a list.
pub struct ListPart {
    list: ListId,
    /// Whether the list's other rows need this one.
    is_essential: bool,
}

impl ListPart {
    pub fn of(address: &str, raw: &RawRow) -> Option<ListPart> {
        // What apply leaves alone is not a part of any edit to the list.
        if !raw.impact.changes_the_object() {
            return None;
        }

        let (steps, is_essential) = match &raw.path.0[..] {
            steps if raw.kind == LeafKind::Order => (steps, true),
            [steps @ .., Step::Index(_)] => {
                let sides = [&raw.values.live, &raw.values.planned];
                (steps, !sides.into_iter().any(stands_alone))
            }
            _ => return None,
        };

        let list = ListId {
            address: address.to_owned(),
            path: Path(steps.to_vec()).text().to_string(),
        };
        Some(ListPart { list, is_essential })
    }
}

/// Whether an element means the same without its neighbours. In Helm's `set`, the element named
/// `env[0].value` does not: it needs `env[0].name`, which is also what shows it to be a secret.
fn stands_alone(element: &Value) -> bool {
    let name = element.get("name").as_str().unwrap_or_default();
    element.is_map() && !name.contains("].")
}

#[derive(Default)]
pub struct WholeLists {
    /// Of the rows that are to be fixed.
    parts: BTreeMap<RowNumber, ListPart>,
    /// The lists with a row that was withheld from the start.
    incomplete: FxHashSet<ListId>,
}

impl WholeLists {
    pub fn add(&mut self, row: RowNumber, part: ListPart) {
        self.parts.insert(row, part);
    }

    pub fn add_withheld(&mut self, part: ListPart, why: &Withheld) {
        if holds_back(&part, why) {
            self.incomplete.insert(part.list);
        }
    }

    /// For each row in a list, the first row of that list.
    pub fn first_rows(&self) -> BTreeMap<RowNumber, RowNumber> {
        let mut firsts = FxHashMap::default();
        let mut by_row = BTreeMap::new();
        for (&row, part) in &self.parts {
            by_row.insert(row, *firsts.entry(&part.list).or_insert(row));
        }
        by_row
    }

    /// Withholds the other rows of each list that has a withheld one, and says whether there were any.
    pub fn withhold_the_rest(&self, withheld: &mut BTreeMap<RowNumber, Withheld>) -> bool {
        let mut incomplete: FxHashSet<&ListId> = self.incomplete.iter().collect();
        for (row, part) in &self.parts {
            if withheld.get(row).is_some_and(|why| holds_back(part, why)) {
                incomplete.insert(&part.list);
            }
        }

        let count = withheld.len();
        for (&row, part) in &self.parts {
            if incomplete.contains(&part.list) {
                withheld.entry(row).or_insert(Withheld::RestOfList);
            }
        }
        withheld.len() > count
    }
}

/// Whether withholding this row withholds the rest of its list. One that needs no edit, or that someone decided against, leaves the list as it is meant to be.
fn holds_back(part: &ListPart, why: &Withheld) -> bool {
    part.is_essential
        && !matches!(
            why,
            Withheld::Decided(_) | Withheld::Lapsed(_) | Withheld::AlreadyLive | Withheld::OneApply
        )
}
