//! One stack as the base branch has it: its record there, and the last change of its code.

use std::cell::OnceCell;
use std::path::Path;

use anyhow::Result;

use super::base::BaseCommit;
use super::snapshot::Snapshot;
use crate::files::{self, git};
use crate::hcl::syntax::Ownership;
use crate::record::{Entry, Record, Reverts, store};
use crate::stack::Stack;
use crate::triage::{Analysis, Row};

pub struct StackAtBase<'b> {
    pub stack: &'b Stack,
    pub analysis: &'b Analysis<'b>,
    pub commit: &'b BaseCommit,
    pub snapshot: &'b Snapshot,
}

impl StackAtBase<'_> {
    /// The base commit's record of the stack, if it has one.
    pub fn record(&self) -> Result<Option<Record>> {
        match self.snapshot.counterpart(&self.stack.location.record) {
            Some(path) => store::load(&path),
            None => Ok(None),
        }
    }

    /// Marks the `reverted` rows whose decision an earlier merge was to carry out.
    ///
    /// That is so of one that was made for a pull request and is in the base commit's `record`. Any
    /// other may have been committed by itself, to wait for the next apply. It counts until the
    /// stack's code changes.
    pub fn mark_merged_reverts(
        &self,
        record: &Record,
        reverted: &[(usize, &Entry)],
        rows: &mut [Row],
    ) {
        let at_base = record.reverts();
        let at_last_change = OnceCell::new();

        for &(position, line) in reverted.iter().filter(|(_, line)| at_base.include(line)) {
            let was_for_a_pull_request = !line.occasion.base_commit.is_empty();
            let was_merged = was_for_a_pull_request
                || at_last_change
                    .get_or_init(|| self.reverts_at_last_change().unwrap_or_default())
                    .include(line);

            rows[position]
                .subject
                .get_or_insert_default()
                .has_merged_revert = was_merged;
        }
    }

    fn reverts_at_last_change(&self) -> Option<Reverts> {
        let path = self.path_from_top(&self.stack.location.record)?;
        let text = git::file_at(&self.commit.top, &self.last_change()?, &path)?;
        Some(Record::parse(&text).ok()?.reverts())
    }

    /// The last commit up to the base that changed a file of the stack's code.
    fn last_change(&self) -> Option<String> {
        let files = self.analysis.config.usable()?.files.iter();
        let own = files.filter(|file| file.ownership != Ownership::Downloaded);
        let paths = own.filter_map(|file| self.path_from_top(&file.path));
        self.commit.last_change_of(paths.collect())
    }

    /// What git calls a file of the work tree.
    fn path_from_top(&self, path: &Path) -> Option<String> {
        let real = path.canonicalize().ok()?;
        Some(files::portable(real.strip_prefix(&self.commit.top).ok()?))
    }
}
