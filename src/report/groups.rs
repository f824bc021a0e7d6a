//! Rows folded for reading: effects under their cause, noise into a count, and like rows into one entry.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Report;
use super::summary::Summary;
use crate::gate::{Exit, FailOn};
use crate::model::text;
use crate::secrets::SafeText;
use crate::triage::{CauseGraph, Decision, Impact, Reason, Row};

/// The same row on this many resources becomes one entry.
const SHARED: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::Display)]
pub enum Section {
    #[strum(to_string = "Apply would replace or destroy")]
    Danger,
    #[strum(to_string = "Decisions that no longer count")]
    Void,
    #[strum(to_string = "Apply would reset live settings")]
    Reset,
    #[strum(to_string = "The code disagrees with live")]
    Disagree,
    #[strum(to_string = "Apply would create")]
    Create,
    #[strum(to_string = "The provider would fill in")]
    Defaults,
    #[strum(to_string = "Known only after apply")]
    Unknown,
    #[strum(to_string = "Changed outside Terraform, and left alone")]
    LeftAlone,
    #[strum(to_string = "Bookkeeping")]
    Bookkeeping,
    #[strum(to_string = "Accepted")]
    Accepted,
}

impl Section {
    fn of(row: &Row, is_check: bool) -> Section {
        match (row.impact, row.reason) {
            (Impact::Replace | Impact::Destroy, _) => Section::Danger,
            _ if row.has_void_decision() => Section::Void,
            _ if row.decision() == Some(Decision::Accept) && !is_check => Section::Accepted,
            (Impact::Create, _) => Section::Create,
            (Impact::State, _) => Section::Bookkeeping,
            (Impact::None, _) => Section::LeftAlone,
            (_, Reason::Overwrites | Reason::Omitted | Reason::Edited) => Section::Reset,
            (_, Reason::Fills | Reason::Empty | Reason::DefaultTags) => Section::Defaults,
            (_, Reason::Upstream | Reason::Replaced | Reason::Recomputed) => Section::Unknown,
            _ => Section::Disagree,
        }
    }
}

/// Some rows of one resource, or one row of many.
pub struct RowGroup {
    pub section: Section,
    pub addresses: Vec<SafeText>,
    /// Each with the kinds of `check` that it fails.
    pub rows: Vec<(Row, Vec<FailOn>)>,
    pub is_imported: bool,
    /// How many of their own values become unknown or empty.
    pub effects: usize,
    /// The values of other resources that become unknown.
    pub downstream: Vec<String>,
}

impl RowGroup {
    /// What happens to the resource, where that is the news.
    pub fn fate(&self) -> &'static str {
        match (self.section, self.is_imported, self.rows[0].0.impact) {
            (Section::Danger, true, _) => "this import would be destroyed",
            (Section::Danger, _, Impact::Replace) => "replaced",
            (Section::Danger, ..) => "destroyed",
            _ => "",
        }
    }

    pub fn consequences(&self) -> Option<String> {
        let own = (self.effects > 0).then(|| {
            format!(
                "{} unknown or empty",
                text::count(self.effects, "more value")
            )
        });
        let others = (!self.downstream.is_empty())
            .then(|| format!("also unknown: {}", text::some_of(&self.downstream, 3)));
        own.into_iter()
            .chain(others)
            .reduce(|own, others| format!("{own}; {others}"))
    }
}

pub struct StackView {
    pub name: String,
    pub exit: Exit,
    pub summary: Summary,
    pub warnings: Vec<String>,
    pub groups: Vec<RowGroup>,
    /// The command that prints this stack alone.
    pub command: String,
    pub is_check: bool,
    /// All but what is replaced or destroyed was left out.
    pub is_trimmed: bool,
}

impl StackView {
    pub fn of(report: &Report) -> StackView {
        let is_check = report.verdict.is_some();
        let summary = Summary::of(report);
        StackView {
            name: report.stack.name.clone(),
            exit: report.exit(),
            warnings: report
                .warnings()
                .cloned()
                .chain(summary.reset_lines())
                .collect(),
            command: report
                .stack
                .commands
                .on_plan(if is_check { "check" } else { "" }),
            is_check,
            is_trimmed: false,
            groups: fold(report),
            summary,
        }
    }

    /// Sorts worst first.
    pub(super) fn rank(&self) -> impl Ord + use<> {
        let worst = self
            .summary
            .resources
            .iter()
            .next()
            .map(|(impact, count)| (*impact, Reverse(*count)));
        (
            Reverse(self.exit),
            worst.is_none(),
            worst,
            self.summary.is_calm,
        )
    }
}

/// What makes rows of different resources the same row.
pub(super) fn likeness(row: &Row) -> u64 {
    // A whole resource's values only name it.
    let values = (!row.attribute.is_whole_resource()
        || matches!(row.reason, Reason::Move | Reason::Output))
    .then_some(&row.values);
    FxBuildHasher.hash_one((
        row.impact,
        row.reason,
        &row.attribute,
        values,
        row.hunks_among_secrets(),
        &row.recorded,
    ))
}

fn fold(report: &Report) -> Vec<RowGroup> {
    let (rows, is_check) = (&report.rows, report.verdict.is_some());
    let is_noise = |row: &Row| row.reason == Reason::Noise && report.filtered_out.is_none();
    let is_quiet = |row: &Row| {
        row.impact == Impact::Effect && !row.belongs_in_record() && !row.has_void_decision()
    };
    let imported: FxHashSet<&str> = rows
        .iter()
        .filter(|row| row.reason == Reason::Import)
        .map(|row| &*row.address)
        .collect();
    let causes = CauseGraph::of(rows).root_causes();
    let (folded, shown): (Vec<_>, Vec<_>) = report
        .judged_rows()
        .filter(|(row, _)| !is_noise(row))
        .partition(|(row, _)| is_quiet(row) && causes.contains_key(&*row.address));

    let mut keyed = crate::parallel::map_all(&shown, |&(row, fails)| {
        let section = Section::of(row, is_check);
        let is_imported = section == Section::Danger && imported.contains(&*row.address);
        (
            row,
            fails,
            section,
            is_imported,
            FxBuildHasher.hash_one((likeness(row), fails, is_imported)),
        )
    });

    keyed.sort_by_key(|(_, _, section, is_imported, _)| (*section, !is_imported));
    let mut sharing: FxHashMap<u64, usize> = FxHashMap::default();
    keyed
        .iter()
        .for_each(|(.., key)| *sharing.entry(*key).or_default() += 1);

    let mut groups: Vec<RowGroup> = Vec::new();
    let (mut by_key, mut first_of) = (FxHashMap::default(), FxHashMap::default());
    for (row, fails, section, is_imported, key) in keyed {
        let is_shared = sharing[&key] >= SHARED;
        let index = *by_key
            .entry(if is_shared {
                (section, key, "")
            } else {
                (section, 0, &*row.address)
            })
            .or_insert(groups.len());
        if index == groups.len() {
            groups.push(RowGroup {
                section,
                addresses: Vec::new(),
                rows: Vec::new(),
                is_imported,
                effects: 0,
                downstream: Vec::new(),
            });
        }
        let group = &mut groups[index];
        group
            .addresses
            .extend((is_shared || group.rows.is_empty()).then(|| row.address.clone()));
        group
            .rows
            .extend((!is_shared || group.rows.is_empty()).then(|| (row.clone(), fails.to_vec())));
        if row.is_cause() {
            first_of.entry(&*row.address).or_insert(index);
        }
    }
    for (row, _) in folded {
        let own = first_of
            .get(&*row.address)
            .filter(|_| row.reason != Reason::Upstream);
        let cause = row
            .causes
            .iter()
            .find_map(|cause| causes.get(&**cause))
            .unwrap_or(&causes[&*row.address]);
        let group = &mut groups[*own.unwrap_or(&first_of[cause])];
        if row.reason == Reason::Upstream {
            group.downstream.push(row.name())
        } else {
            group.effects += 1
        }
    }
    groups
}
