//! The headline and the remarks of a `check`.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::Summary;
use super::counts::{actions, is_difference};
use crate::gate::{Exit, FailOn, Verdict};
use crate::model::text;
use crate::report::{Question, Report, steps};
use crate::triage::{Impact, Part, Row};

impl Summary {
    pub(super) fn describe_verdict(&mut self, report: &Report, verdict: &Verdict) {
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

    /// What fails, in counts. Each thing is counted once, however many kinds of `--fail-on` it fails.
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
    let mut left_alone = 0;
    for row in failing {
        if row.impact.destroys() {
            lost.insert(&*row.address);
        } else if row.part_in_pull_request() == Some(Part::LeftAlone) {
            left_alone += usize::from(is_difference(row));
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
    if left_alone > 0 {
        let differences = text::count(left_alone, "older difference");
        phrases.push(format!("{differences} would stay"));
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
