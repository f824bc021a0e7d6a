//! When a `revert` has been used up.
//!
//! A `revert` lets apply undo one hand edit. If that happens, nobody runs `record`, and someone makes
//! the same edit again, the row has the very values that were decided on. These tell the two apart:
//!
//! ```text
//!                           when it was recorded    now
//! the value in the state    80, after a refresh     10      an apply wrote it
//! the state's version       resource_version 201    205     an apply wrote the object
//! the decision              in a pull request       merged  that merge's apply was to carry it out
//! ```
//!
//! The line is then reopened. Where none of them shows anything, only time ends the decision.

use jiff::ToSpan;
use jiff::civil::Date;
use rustc_hash::FxHashMap;

use super::Record;
use super::cells::token;
use super::entry::{Entry, EntryKey};
use super::matching::Matching;
use crate::model::date::today;
use crate::triage::{Decision, Row, Status, Triage, Void};

/// For how many days a `revert` with no date of its own lets a pull request pass.
const REVERT_DAYS: i64 = 7;

impl Entry {
    pub(super) fn is_open_revert(&self) -> bool {
        self.user.decision == Some(Decision::Revert) && self.status == Status::Open
    }

    /// Whether its `revert` was carried out, so that `row` is a later edit. `fresh` is the row's line.
    pub(super) fn is_used_up_revert(&self, fresh: &Entry, row: &Row) -> bool {
        if !self.is_open_revert() {
            return false;
        }

        let then = &self.cells.values;
        let has_planned_value = |state: &str| token(state) == token(&then.planned);
        let was_written =
            has_planned_value(&fresh.cells.values.state) && !has_planned_value(&then.state);
        if row.drifted && was_written {
            return true;
        }

        // The same version shows that no apply has come by, whatever has been merged.
        let version_then = &self.occasion.state_version;
        let version_now = &fresh.occasion.state_version;
        if !version_then.is_empty() && !version_now.is_empty() {
            return version_then != version_now;
        }

        // A date lets a difference that no apply ends, and that nobody made, pass many pull requests.
        has_merged_revert(row) && (row.drifted || self.user.until.is_none())
    }

    /// Why its `revert` does not let a pull request undo the row, although it is not known to be used up.
    pub fn revert_is_void(&self, today: Date) -> Option<Void> {
        if self.user.decision != Some(Decision::Revert) || self.user.until.is_some() {
            return None;
        }
        if self.is_blind() {
            return Some(Void::RevertNeedsUntil);
        }

        let decided_on = self.user.decided_on.or(self.first_seen);
        let is_recent =
            decided_on.is_some_and(|day| today <= day.saturating_add(REVERT_DAYS.days()));
        (!is_recent).then_some(Void::RevertIsOld)
    }
}

pub(super) fn has_merged_revert(row: &Row) -> bool {
    let subject = row.subject.as_ref();
    subject.is_some_and(|subject| subject.has_merged_revert)
}

/// The `revert` decisions of one version of the record.
#[derive(Default)]
pub struct Reverts(FxHashMap<EntryKey, Entry>);

impl Reverts {
    /// Whether they include the very decision that this line has. Another note or owner makes no new one.
    pub fn include(&self, line: &Entry) -> bool {
        self.0.get(&line.key()).is_some_and(|own| {
            own.user.decided_on == line.user.decided_on
                && own.user.until == line.user.until
                && own.fingerprint == line.fingerprint
                && own.occasion.base_commit == line.occasion.base_commit
        })
    }
}

impl Record {
    pub fn reverts(&self) -> Reverts {
        let lines = self.entries.iter().filter(|line| line.is_open_revert());
        Reverts(lines.map(|line| (line.key(), line.clone())).collect())
    }

    /// The positions of the rows that are decided `revert`, each with its line.
    pub fn reverted_rows(&self, triage: &Triage) -> Vec<(usize, &Entry)> {
        if !self.entries.iter().any(Entry::is_open_revert) {
            return Vec::new();
        }

        let mut reverted = Vec::new();
        for paired in Matching::of(&self.entries, triage, today()).rows {
            if let Some(old) = paired.old
                && self.entries[old].is_open_revert()
            {
                reverted.push((paired.row, &self.entries[old]));
            }
        }
        reverted
    }
}
