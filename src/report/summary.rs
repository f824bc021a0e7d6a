//! The sentences that every format says about a stack: the headline, the counts and what to do next.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Report;
use super::section::{Question, Section};
use super::steps::{self, NextStep};
use crate::gate::{Exit, FailOn, Verdict};
use crate::model::text;
use crate::plan::Extent;
use crate::triage::{Impact, Reason, Row};

/// How many of the accepted values that apply would reset are named on standard error.
const RESETS: usize = 50;

#[derive(Clone, Debug, Default)]
pub struct Summary {
    pub headline: String,
    /// A whole plan with nothing in it but noise, or a gate that passed.
    pub is_calm: bool,
    /// How many resources have each impact as their worst.
    pub resources: BTreeMap<Impact, usize>,
    pub ages: Ages,
    /// What fails a gate other than rows.
    pub failures: Vec<String>,
    pub remarks: Vec<String>,
    /// The accepted values that apply would reset.
    resets: Vec<String>,
    pub steps: Vec<NextStep>,
}

/// How many differences are news to the record. All are zero for a stack that has none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ages {
    pub new: usize,
    pub changed: usize,
    pub known: usize,
}

impl Ages {
    fn of(report: &Report) -> Ages {
        let mut ages = Ages::default();
        if report.question() != Question::News {
            return ages;
        }

        let context = report.context();
        for row in report.rows.iter().filter(|row| is_difference(row)) {
            match context.section(row) {
                Section::New => ages.new += 1,
                Section::Changed => ages.changed += 1,
                _ => ages.known += 1,
            }
        }
        ages
    }

    pub fn has_news(self) -> bool {
        self.new + self.changed > 0
    }

    /// "2 new differences", "1 changed", "5 known"
    pub fn phrases(self) -> Vec<String> {
        let counts = [
            (self.new, "new"),
            (self.changed, "changed"),
            (self.known, "known"),
        ];

        let mut phrases = Vec::new();
        for (count, age) in counts.into_iter().filter(|(count, _)| *count > 0) {
            phrases.push(if phrases.is_empty() {
                text::count(count, &format!("{age} difference"))
            } else {
                format!("{count} {age}")
            });
        }
        phrases
    }
}

/// Whether a row is counted. Noise is not, nor is what only follows from a row that is.
fn is_difference(row: &Row) -> bool {
    row.reason != Reason::Noise && !row.is_mere_effect()
}

impl Summary {
    pub fn of(report: &Report) -> Summary {
        let mut summary = Summary {
            resources: resources_by_impact(report),
            ages: Ages::of(report),
            steps: steps::of(report),
            ..Summary::default()
        };

        match &report.verdict {
            Some(verdict) => summary.describe_verdict(report, verdict),
            None => summary.describe_triage(report),
        }
        summary
    }

    /// A line for each accepted value that apply would reset, for a format that cannot show its row.
    pub fn reset_lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for reset in self.resets.iter().take(RESETS) {
            lines.push(format!("apply would reset the accepted {reset}"));
        }
        if self.resets.len() > RESETS {
            let more = self.resets.len() - RESETS;
            lines.push(format!("and {more} more, which --format json names"));
        }
        lines
    }

    /// "replace 2", "update 6"
    pub fn actions(&self) -> Vec<String> {
        actions(&self.resources, Impact::changes_the_object)
    }

    fn describe_triage(&mut self, report: &Report) {
        let is_complete = report.coverage.unwrap_or_default().is_complete();
        self.is_calm = self.resources.is_empty() && is_complete && report.filtered_out.is_none();
        self.headline = self.headline_of_triage(report);

        let ages = text::and_list(&self.ages.phrases());
        if self.ages.has_news() {
            self.remarks.push(format!("Against the record: {ages}."));
        } else if !ages.is_empty() {
            self.remarks.push(format!("Nothing is new: {ages}."));
        }

        let ignores = report.audit.as_ref().map_or(0, |audit| audit.entries.len());
        if ignores > 0 && !self.is_calm {
            let entries = text::count(ignores, "entry");
            self.remarks.push(format!("ignore_changes: {entries}"));
        }
    }

    fn headline_of_triage(&self, report: &Report) -> String {
        let extent = report.coverage.unwrap_or_default().extent;
        let rows = report.rows.len();
        let resources = text::count(report.resources, "resource");

        if extent == Extent::Errored {
            return match rows {
                0 => "The plan errored.".to_owned(),
                _ => format!(
                    "The plan errored. It has {} so far.",
                    text::count(rows, "row")
                ),
            };
        }
        if let Some(others) = report.filtered_out {
            let all = text::count(rows + others, "row");
            return format!("The filter keeps {rows} of {all}.");
        }

        match self.resources.first_key_value() {
            None if self.is_calm => {
                let noise = if rows > 0 { ", only noise" } else { "" };
                format!(
                    "No changes in {resources}{noise}. Objects outside the state are in no plan."
                )
            }
            None => "No differences in what this plan covers.".to_owned(),
            Some((Impact::None, &count)) => {
                let drifted = text::count(count, "resource");
                if extent == Extent::RefreshOnly {
                    format!("{drifted} drifted.")
                } else {
                    format!("Apply would change nothing, but {drifted} drifted.")
                }
            }
            Some((Impact::State, _)) => "Apply would change only the state.".to_owned(),
            Some(_) => {
                let actions = text::and_list(&self.actions());
                format!("Apply would {actions} of {resources}.")
            }
        }
    }

    fn describe_verdict(&mut self, report: &Report, verdict: &Verdict) {
        let is_pull_request = report.question() == Question::PullRequest;
        self.is_calm = verdict.exit() == Exit::Done;
        self.resets = verdict.resets.clone();
        self.failures = other_failures(verdict);

        self.headline = match verdict.exit() {
            Exit::Failed => "Check cannot give a verdict.".to_owned(),
            Exit::Found => format!("Check failed: {}.", self.what_fails(report, verdict)),
            Exit::Done if is_pull_request => format!("Check passed. {}", self.what_apply_does()),
            Exit::Done => headline_of_pass(verdict),
        };

        // What is new leads the report, so an older destroy must be named above it.
        let losses = actions(&self.resources, Impact::destroys);
        if is_pull_request && !self.is_calm {
            self.remarks.push(self.what_apply_does());
        } else if !is_pull_request && !losses.is_empty() {
            self.remarks
                .push(apply_would(&losses, &self.resources, Impact::destroys));
        }

        // With no row to sort, nothing rests on the base, and a clean report stays one line.
        if !report.rows.is_empty()
            && let Some(basis) = &verdict.pull_request
        {
            self.remarks.push(basis.to_string());
        }
        if let Some(branch) = steps::branch_to_merge(report) {
            self.remarks.push(format!(
                "This branch is behind {branch}, which has changed this stack since. Merge or rebase, and check again."
            ));
        }
        self.remarks.extend(count_of_ignores(verdict));
        if steps::needs_a_rule(report) {
            let remark = "an unknown value that follows from no other row can pass only by an \
                          [[accept]] rule in tftriage.toml";
            self.remarks.push(remark.to_owned());
        }
    }

    fn what_apply_does(&self) -> String {
        let actions = self.actions();
        if !actions.is_empty() {
            apply_would(&actions, &self.resources, Impact::changes_the_object)
        } else if self.resources.contains_key(&Impact::State) {
            "Apply would change only the state.".to_owned()
        } else {
            "Apply would change nothing.".to_owned()
        }
    }

    /// Each thing is counted once, however many kinds of `--fail-on` it fails.
    fn what_fails(&self, report: &Report, verdict: &Verdict) -> String {
        let mut failing = Vec::new();
        for (row, fails) in report.judged_rows() {
            if !fails.is_empty() {
                failing.push(row);
            }
        }
        let differences = failing.iter().filter(|row| is_difference(row)).count();

        let mut phrases = match report.question() {
            _ if failing.is_empty() => Vec::new(),
            _ if differences == 0 => vec![text::count(failing.len(), "unknown value")],
            Question::Plan => vec![text::count(differences, "difference")],
            Question::News => self.ages.phrases(),
            Question::PullRequest => what_fails_a_pull_request(&failing),
        };

        let entries = verdict.failing_ignores.iter();
        let entries: FxHashSet<_> = entries
            .map(|entry| (&entry.file, &entry.address, &entry.attribute))
            .collect();
        if !entries.is_empty() {
            phrases.push(text::count(entries.len(), "ignore_changes entry"));
        }
        if !verdict.stale.is_empty() {
            phrases.push(text::count(verdict.stale.len(), "stale file"));
        }
        text::and_list(&phrases)
    }
}

/// Counts each resource under the worst impact of its rows.
///
/// Rows are sorted by impact and then by address, so only a resource with rows of several impacts
/// needs looking up. In a large plan one impact has most rows, and those are never put in the map.
fn resources_by_impact(report: &Report) -> BTreeMap<Impact, usize> {
    let mut runs = Vec::new();
    for rows in [&report.rows, &report.passed] {
        runs.extend(rows.chunk_by(|a, b| a.impact == b.impact));
    }
    runs.sort_by_key(|run| run.len());
    let longest = runs.pop().unwrap_or_default();

    let mut worst: FxHashMap<&str, Impact> = FxHashMap::default();
    for row in runs.into_iter().flat_map(one_row_per_resource) {
        let impact = worst.entry(&row.address).or_insert(row.impact);
        *impact = row.impact.min(*impact);
    }

    let mut only_in_longest = 0;
    for row in one_row_per_resource(longest) {
        match worst.get_mut(&*row.address) {
            Some(impact) => *impact = row.impact.min(*impact),
            None => only_in_longest += 1,
        }
    }

    let mut resources = BTreeMap::new();
    for impact in worst.into_values() {
        *resources.entry(counted_as(impact)).or_default() += 1;
    }
    if only_in_longest > 0 {
        *resources.entry(counted_as(longest[0].impact)).or_default() += only_in_longest;
    }
    resources
}

/// The first row of each resource that is no noise, among rows that are in address order.
fn one_row_per_resource(rows: &[Row]) -> impl Iterator<Item = &Row> {
    let by_resource = rows.chunk_by(|a, b| a.address == b.address);
    by_resource.filter_map(|rows| rows.iter().find(|row| row.reason != Reason::Noise))
}

/// An unknown value is still written by an update.
fn counted_as(impact: Impact) -> Impact {
    match impact {
        Impact::Effect => Impact::Update,
        impact => impact,
    }
}

fn actions(resources: &BTreeMap<Impact, usize>, counts: fn(Impact) -> bool) -> Vec<String> {
    let counted = resources.iter().filter(|(impact, _)| counts(**impact));
    counted
        .map(|(impact, count)| format!("{impact} {count}"))
        .collect()
}

/// "Apply would replace 2 and destroy 1 resource."
fn apply_would(
    actions: &[String],
    resources: &BTreeMap<Impact, usize>,
    counts: fn(Impact) -> bool,
) -> String {
    let last = resources.iter().rfind(|(impact, _)| counts(**impact));
    let noun = match last {
        Some((_, 1)) => "resource",
        _ => "resources",
    };
    format!("Apply would {} {noun}.", text::and_list(actions))
}

fn headline_of_pass(verdict: &Verdict) -> String {
    let found = verdict.kinds.iter().map(|kind| match kind {
        FailOn::Pending => "nothing to apply",
        FailOn::Drift => "no drift",
        FailOn::Undo => "nothing undone",
        FailOn::Ignores => "no new ignore_changes",
        FailOn::Unowned => "no ignore_changes without an owner",
        FailOn::Destroy => "nothing replaced or destroyed",
        FailOn::Undecided => "nothing undecided",
        FailOn::Stale => "no stale file",
    });
    let found = text::and_list(&Vec::from_iter(found));

    match verdict.accepted {
        0 => format!("Check passed: {found}."),
        count => {
            let accepted = text::count(count, "accepted row");
            format!("Check passed: {found}, apart from {accepted}.")
        }
    }
}

fn what_fails_a_pull_request(failing: &[&Row]) -> Vec<String> {
    let mut lost = FxHashSet::default();
    let mut undone = 0;
    for row in failing {
        if row.impact.destroys() {
            lost.insert(&*row.address);
        } else if is_difference(row) {
            undone += 1;
        }
    }

    let mut phrases = Vec::new();
    if !lost.is_empty() {
        let resources = text::count(lost.len(), "resource");
        phrases.push(format!("{resources} would be replaced or destroyed"));
    }
    if undone > 0 {
        let values = text::count(undone, "live value");
        phrases.push(format!("apply would also undo {values}"));
    }
    phrases
}

/// The failing `ignore_changes` entries in their order, and then the stale files.
fn other_failures(verdict: &Verdict) -> Vec<String> {
    let mut failures = Vec::new();

    for entry in &verdict.failing_ignores {
        let fault = match entry.kind {
            FailOn::Ignores => "is not in ignore-changes.tsv",
            _ => "has no owner",
        };
        failures.push(format!(
            "{}:{}: ignore_changes {} on {} {fault}",
            entry.file, entry.line, entry.attribute, entry.address
        ));
    }
    for file in &verdict.stale {
        failures.push(format!("{file} is stale: record would change it"));
    }
    failures
}

/// The number of `ignore_changes` entries, when it has moved.
fn count_of_ignores(verdict: &Verdict) -> Option<String> {
    let now = verdict.ignores_found?;
    let recorded = verdict
        .ignores_recorded
        .filter(|recorded| *recorded != now)?;

    let entries = text::count(now, "entry");
    let direction = if now < recorded { "down" } else { "up" };
    Some(format!(
        "ignore_changes: {entries}, {direction} from {recorded}"
    ))
}
