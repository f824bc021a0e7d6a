//! The edits that `fix` would make, and the rows that it leaves.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::by_hand::{self, ByHand};
use super::target::RowNumber;
use super::withheld::Withheld;
use super::written::Rewrite;
use crate::config::Config;
use crate::hcl::edit::{Container, Edit};
use crate::hcl::splice;
use crate::hcl::syntax::{File, Span};
use crate::triage::Row;

/// A row, and the edits that clear it.
#[derive(Clone, Debug)]
pub struct RowFix {
    pub row: Row,
    pub(super) kind: FixKind,
    /// Positions among the proposal's edits. There are none if another row's edit clears this one too.
    pub(super) edits: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(super) enum FixKind {
    /// The code comes to give the live value.
    Value {
        number: RowNumber,
        /// The first row of the list that this row is about, if it is about one.
        list: Option<RowNumber>,
    },
    /// An `ignore_changes` entry, with a remark if that covers more than its rows.
    Ignore { remark: Option<String> },
    /// A `moved` block.
    Move,
}

/// Fixes that are made together or not at all.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum FixGroup {
    List { first_row: RowNumber },
    MovedBlock { edit: usize },
}

impl RowFix {
    /// What its edit does besides clearing the row, as a sentence.
    pub fn remark(&self) -> Option<&str> {
        match &self.kind {
            FixKind::Ignore { remark } => remark.as_deref(),
            FixKind::Value { .. } | FixKind::Move => None,
        }
    }

    /// Whether it makes the code give the live value.
    pub fn sets_a_value(&self) -> bool {
        matches!(self.kind, FixKind::Value { .. })
    }

    fn group(&self) -> Option<FixGroup> {
        match self.kind {
            FixKind::Value { list, .. } => list.map(|first_row| FixGroup::List { first_row }),
            FixKind::Ignore { .. } => None,
            FixKind::Move => self
                .edits
                .first()
                .map(|&edit| FixGroup::MovedBlock { edit }),
        }
    }

    fn goes_with(&self, other: &RowFix) -> bool {
        self.group().is_some() && self.group() == other.group()
    }
}

/// A row that gets no edit.
#[derive(Clone, Debug)]
pub struct WithheldRow {
    pub row: Row,
    pub why: Withheld,
    /// What to write, made from redacted values.
    pub by_hand: Option<ByHand>,
}

impl WithheldRow {
    /// The row with the usual hint: how to give it its live value by hand.
    pub(super) fn new(config: &Config, row: Row, why: Withheld) -> WithheldRow {
        let by_hand = by_hand::hint(config, &row, &why);
        WithheldRow { row, why, by_hand }
    }
}

/// All that `fix` would do about one plan.
#[derive(Default)]
pub struct Proposal {
    pub fixes: Vec<RowFix>,
    pub remaining: Vec<WithheldRow>,
    edits: Vec<Edit>,
    /// The files as they were read, by their number in the configuration.
    files: BTreeMap<u32, File>,
    containers: FxHashMap<Span, Container>,
}

/// A fix whose edits cannot be written.
pub(super) struct Misfit {
    pub fix: RowFix,
    pub why: Withheld,
}

impl Proposal {
    /// Adds edits, and gives their positions.
    pub(super) fn add_edits(&mut self, edits: Vec<Edit>) -> Vec<usize> {
        let first = self.edits.len();
        self.edits.extend(edits);
        (first..self.edits.len()).collect()
    }

    /// Keeps what the edits need of the configuration, which does not outlive its plan.
    pub(super) fn read_files(&mut self, config: &Config, containers: FxHashMap<Span, Container>) {
        self.containers = containers;
        for span in self.edits.iter().map(Edit::span) {
            if let Some(file) = config.file(span) {
                self.files.entry(span.file).or_insert_with(|| file.clone());
            }
        }
    }

    /// Takes out the fixes whose edits overlap others or would not parse. They are found by halving.
    pub(super) fn take_out_misfits(&mut self) -> Vec<Misfit> {
        let all = std::mem::take(&mut self.fixes);
        let mut misfits = Vec::new();
        self.take_what_fits(&all, &mut misfits);
        misfits
    }

    fn take_what_fits(&mut self, fixes: &[RowFix], misfits: &mut Vec<Misfit>) {
        let fitting = self.fixes.len();
        self.fixes.extend_from_slice(fixes);
        let Err(error) = self.rewrites() else { return };
        self.fixes.truncate(fitting);

        if let [only] = fixes {
            misfits.push(Misfit {
                fix: only.clone(),
                why: Withheld::DoesNotFit(error.to_string()),
            });
        } else {
            let (earlier, later) = fixes.split_at(fixes.len() / 2);
            self.take_what_fits(earlier, misfits);
            self.take_what_fits(later, misfits);
        }
    }

    /// Whether there is one fix, or only those of one group.
    pub(super) fn is_indivisible(&self) -> bool {
        self.fixes
            .windows(2)
            .all(|pair| pair[0].goes_with(&pair[1]))
    }

    /// Keeps the first half of the fixes, and those that need no other edits than theirs. It splits no group.
    pub(super) fn halve(&mut self) {
        self.fixes.sort_by_key(RowFix::group);
        let groups: Vec<&[RowFix]> = self.fixes.chunk_by(RowFix::goes_with).collect();
        let half = groups[..groups.len().div_ceil(2)]
            .iter()
            .map(|group| group.len())
            .sum();

        let later = self.fixes.split_off(half);
        let made = self.edit_positions();
        let is_served = |fix: &RowFix| {
            !fix.edits.is_empty() && fix.edits.iter().all(|edit| made.contains(edit))
        };

        if !later.iter().all(is_served) {
            for group in later.chunk_by(RowFix::goes_with) {
                if group.iter().all(is_served) {
                    self.fixes.extend_from_slice(group);
                }
            }
        }
    }

    fn edit_positions(&self) -> BTreeSet<usize> {
        self.fixes
            .iter()
            .flat_map(|fix| &fix.edits)
            .copied()
            .collect()
    }

    /// Each edited file, before and after.
    pub fn rewrites(&self) -> Result<Vec<Rewrite>> {
        let positions = self.edit_positions();
        let mut by_file: BTreeMap<u32, Vec<&Edit>> = BTreeMap::new();
        for edit in positions.into_iter().map(|position| &self.edits[position]) {
            by_file.entry(edit.span().file).or_default().push(edit);
        }

        let mut rewrites = Vec::new();
        for (number, edits) in by_file {
            let file = &self.files[&number];
            let bom = if file.has_bom { "\u{feff}" } else { "" };
            rewrites.push(Rewrite {
                path: file.path.clone(),
                old: format!("{bom}{}", file.text),
                new: format!("{bom}{}", splice::apply(file, &edits, &self.containers)?),
            });
        }
        Ok(rewrites)
    }
}
