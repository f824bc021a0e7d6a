//! What can be wrong with an `ignore_changes` entry, and which of that the code alone shows.

use rustc_hash::FxHashSet;

use crate::config::lifecycle::{IgnoreEntry, IgnoreTarget};
use crate::model::path::{self, Segment};
use crate::provider::SHARED_MAPS;
use crate::provider::schema::Schema;

crate::model::words! {
    /// What is wrong with an `ignore_changes` entry.
    pub enum IgnoreFinding { Rejected, IgnoresNothing, Duplicate, All, WholeMap, HidesNothing, NoOwner }
}

/// A finding, with what to do about it.
pub type Advised = (IgnoreFinding, String);

impl IgnoreFinding {
    /// Whether the entry has no effect of its own, whatever the plan.
    pub(super) fn makes_the_entry_useless(self) -> bool {
        matches!(
            self,
            IgnoreFinding::Rejected | IgnoreFinding::IgnoresNothing | IgnoreFinding::Duplicate
        )
    }

    pub(super) fn advising(self, advice: impl Into<String>) -> Advised {
        (self, advice.into())
    }
}

/// Judges the entries of one list, in their order.
pub struct ListJudge {
    resource: Schema,
    all: FxHashSet<String>,
    earlier: FxHashSet<String>,
}

impl ListJudge {
    pub fn new(resource: Schema, entries: &[IgnoreEntry]) -> ListJudge {
        let spellings = entries.iter().map(|entry| entry.target.spelling());
        ListJudge {
            resource,
            all: spellings
                .map(|spelling| without_quotes(&spelling))
                .collect(),
            earlier: FxHashSet::default(),
        }
    }

    pub fn judge(&mut self, target: &IgnoreTarget) -> Option<Advised> {
        let segments = match target {
            IgnoreTarget::Path(segments) => segments,
            IgnoreTarget::All => {
                let advice = "no change to this resource will ever show: list the attributes";
                return Some(IgnoreFinding::All.advising(advice));
            }
            IgnoreTarget::Rejected(_) => {
                let advice = "Terraform refuses this form: write a bare attribute, or `ignore_changes = all`";
                return Some(IgnoreFinding::Rejected.advising(advice));
            }
        };
        let spelling = target.spelling();
        let is_repeat = !self.earlier.insert(without_quotes(&spelling));

        if let Some(meant) = target.with_brackets(self.resource) {
            let advice = format!(
                "a dot does not reach into a map: write {}",
                meant.spelling()
            );
            return Some(IgnoreFinding::IgnoresNothing.advising(advice));
        }
        if is_repeat {
            return Some(
                IgnoreFinding::Duplicate.advising("the list already has it: take one out"),
            );
        }

        for length in 1..segments.len() {
            let wider = without_quotes(&path::spell(&segments[..length]));
            if self.all.contains(&wider) {
                let advice = format!("{wider} already covers it: take one out");
                return Some(IgnoreFinding::Duplicate.advising(advice));
            }
        }

        if let Some(Segment::Name(name)) = segments.last()
            && SHARED_MAPS.contains(&&**name)
        {
            let advice = format!(
                "it hides every key, the code's own too: name the keys, as {spelling}[\"Key\"]"
            );
            return Some(IgnoreFinding::WholeMap.advising(advice));
        }
        None
    }
}

/// Makes `b[0]` and `b["0"]` one, as they are to Terraform.
fn without_quotes(spelling: &str) -> String {
    spelling.replace('"', "")
}
