//! The sentences that every format says about a stack: the headline, the counts and what to do next.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::Report;
use crate::gate::{Exit, FailOn, Verdict};
use crate::model::text;
use crate::plan::Extent;
use crate::triage::{Decision, Impact, Reason, Row};

/// How many failing rows get a `decide` command of their own.
const COMMANDS: usize = 3;
/// How many of the accepted values that apply would reset are named.
const RESETS: usize = 50;

#[derive(Clone, Debug)]
pub struct Summary {
    pub headline: String,
    /// A whole plan with nothing in it but noise, or a gate that passed.
    pub is_calm: bool,
    /// How many resources have each impact as their worst.
    pub resources: BTreeMap<Impact, usize>,
    pub reasons: BTreeMap<Reason, usize>,
    /// What fails a gate other than rows.
    pub failures: Vec<String>,
    pub remarks: Vec<String>,
    /// The accepted values that apply would reset.
    resets: Vec<String>,
    /// A purpose, and a command that is ready to paste.
    pub steps: Vec<(String, String)>,
}

impl Summary {
    pub fn of(report: &Report) -> Summary {
        let (mut resources, mut reasons, mut seen) =
            (BTreeMap::new(), BTreeMap::new(), FxHashSet::default());
        for row in &report.rows {
            *reasons.entry(row.reason).or_default() += 1;
            if row.reason != Reason::Noise && seen.insert(row.address.as_ptr()) {
                // An unknown value is still written by an update.
                *resources
                    .entry(if row.impact == Impact::Effect {
                        Impact::Update
                    } else {
                        row.impact
                    })
                    .or_default() += 1;
            }
        }
        let mut summary = Summary {
            headline: String::new(),
            is_calm: false,
            resources,
            reasons,
            failures: Vec::new(),
            remarks: Vec::new(),
            resets: Vec::new(),
            steps: Vec::new(),
        };
        match &report.verdict {
            Some(verdict) => summary.describe_verdict(report, verdict),
            None => summary.describe_triage(report),
        }
        if let (Some(owner), false) = (&report.stack.owner, summary.is_calm) {
            summary
                .remarks
                .insert(0, format!("Owner: {}", text::one_line(owner)));
        }
        summary
    }

    /// A line for each accepted value that apply would reset, since `accept` does not protect it.
    pub fn reset_lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for reset in self.resets.iter().take(RESETS) {
            lines.push(format!("apply would reset the accepted {reset}"));
        }
        if self.resets.len() > RESETS {
            lines.push(format!(
                "and {} more, which --format json names",
                self.resets.len() - RESETS
            ));
        }
        lines
    }

    /// "replace 2", "update 6"
    pub fn actions(&self) -> Vec<String> {
        self.resources
            .iter()
            .filter(|(impact, _)| impact.changes_the_object())
            .map(|(impact, count)| format!("{impact} {count}"))
            .collect()
    }

    fn describe_triage(&mut self, report: &Report) {
        let coverage = report.coverage.unwrap_or_default();
        let noise = self.reasons.get(&Reason::Noise).copied().unwrap_or(0);
        let (rows, resources) = (
            report.rows.len() - noise,
            text::count(report.resources, "resource"),
        );
        self.is_calm = rows == 0 && coverage.is_complete() && report.filtered_out.is_none();
        self.headline = match (report.filtered_out, self.resources.keys().next()) {
            _ if coverage.extent == Extent::Errored => {
                format!(
                    "The plan errored. It has {} so far.",
                    text::count(report.rows.len(), "row")
                )
            }
            (Some(others), _) => format!(
                "The filter keeps {} of {}.",
                report.rows.len(),
                text::count(report.rows.len() + others, "row")
            ),
            (_, None) if self.is_calm && noise > 0 => {
                format!(
                    "No changes in {resources}, only noise. Objects outside the state are in no plan."
                )
            }
            (_, None) if self.is_calm => {
                format!("No changes in {resources}. Objects outside the state are in no plan.")
            }
            (_, None) => "No differences in what this plan covers.".to_owned(),
            (_, Some(Impact::None)) if coverage.extent == Extent::RefreshOnly => {
                format!(
                    "{} drifted.",
                    text::count(self.resources[&Impact::None], "resource")
                )
            }
            (_, Some(Impact::None)) => format!(
                "Apply would change nothing, but {} drifted.",
                text::count(self.resources[&Impact::None], "resource")
            ),
            (_, Some(Impact::State)) => "Apply would change only the state.".to_owned(),
            _ => format!(
                "Apply would {} of {resources}.",
                text::and_list(&self.actions())
            ),
        };
        let ignores = report.audit.as_ref().map_or(0, |audit| audit.entries.len());
        self.remarks.extend(
            (ignores > 0 && !self.is_calm)
                .then(|| format!("ignore_changes: {}", text::count(ignores, "entry"))),
        );
        let commands = &report.stack.commands;
        let has = |test: &dyn Fn(&Row) -> bool| report.rows.iter().any(test);
        if has(&|row| {
            matches!(
                row.reason,
                Reason::Overwrites | Reason::Omitted | Reason::Respelled | Reason::Differs
            )
        }) {
            self.steps.push(match report.has_config {
                true => (
                    "see the edits that make the code match live".to_owned(),
                    commands.on_plan("fix"),
                ),
                false => (
                    "point each row at its line, given the stack's folder".to_owned(),
                    commands.in_folder("DIR"),
                ),
            });
        }
        if has(&|row| row.belongs_in_record() && row.decision().is_none()) {
            self.steps.push((
                "write the rows into triage.tsv".to_owned(),
                commands.on_plan("record"),
            ));
            self.steps.push((
                "decide what to do about each".to_owned(),
                commands.without_plan("decide"),
            ));
        }
    }

    fn describe_verdict(&mut self, report: &Report, verdict: &Verdict) {
        let kinds: Vec<&str> = verdict.kinds.iter().map(Into::into).collect();
        let failed: Vec<String> = verdict
            .failed_kinds()
            .iter()
            .map(|(kind, count)| format!("{kind} ({count})"))
            .collect();
        self.is_calm = verdict.exit() == Exit::Done;
        self.headline = match verdict.exit() {
            Exit::Done if verdict.accepted > 0 => format!(
                "Check passed: {}, with {}.",
                text::and_list(&kinds),
                text::count(verdict.accepted, "accepted row")
            ),
            Exit::Done => format!("Check passed: {}.", text::and_list(&kinds)),
            Exit::Found => format!("Check failed: {}.", text::and_list(&failed)),
            Exit::Failed => "Check cannot give a verdict.".to_owned(),
        };
        self.failures
            .extend(verdict.failing_ignores.iter().map(|ignore| {
                let fault = if ignore.kind == FailOn::Ignores {
                    "is not in ignore-changes.tsv"
                } else {
                    "has no owner"
                };
                format!(
                    "{}:{}: ignore_changes {} on {} {fault}",
                    ignore.file, ignore.line, ignore.attribute, ignore.address
                )
            }));
        self.failures.extend(
            verdict
                .stale
                .iter()
                .map(|file| format!("{file} is stale: record would change it")),
        );
        self.resets = verdict.resets.clone();
        self.remarks
            .extend(verdict.pull_request.as_ref().map(ToString::to_string));
        let commands = &report.stack.commands;
        let mut should_record = !verdict.stale.is_empty()
            || verdict
                .failing_ignores
                .iter()
                .any(|entry| entry.kind == FailOn::Ignores);
        match (verdict.ignores_found, verdict.ignores_recorded) {
            (Some(now), Some(recorded)) if now != recorded => {
                self.remarks.push(format!(
                    "ignore_changes: {}, {} from {recorded}",
                    text::count(now, "entry"),
                    if now < recorded { "down" } else { "up" }
                ));
                should_record = true;
            }
            (Some(now), _) => self
                .remarks
                .push(format!("ignore_changes: {}", text::count(now, "entry"))),
            (None, _) => {}
        }
        let decidable = report.rows.iter().filter(|row| {
            row.belongs_in_record() && !row.impact.destroys() && row.decision().is_none()
        });
        if report
            .rows
            .iter()
            .any(|row| row.reason == Reason::StateStale)
        {
            self.steps.push((
                "if the edits that apply leaves alone were meant, refresh the state".to_owned(),
                "terraform apply -refresh-only".to_owned(),
            ));
        }
        if report.has_config
            && report
                .rows
                .iter()
                .any(|row| row.impact.changes_the_object() && !row.attribute.is_whole_resource())
        {
            self.steps.push((
                "see the edits that make the code match live".to_owned(),
                commands.on_plan("fix"),
            ));
        }
        if should_record || report.rows.iter().any(Row::belongs_in_record) {
            self.steps.push((
                "bring the record up to date, then commit it".to_owned(),
                commands.on_plan("record"),
            ));
        }
        for (index, row) in decidable.take(COMMANDS).enumerate() {
            let purpose = if index == 0 {
                "accept a row that is known and tolerated"
            } else {
                ""
            };
            self.steps.push((
                purpose.to_owned(),
                decide_command(commands, row, Decision::Accept),
            ));
        }
        if report
            .rows
            .iter()
            .filter(|row| row.belongs_in_record())
            .count()
            > COMMANDS
        {
            self.steps.push((
                "or go through them all".to_owned(),
                commands.without_plan("decide"),
            ));
        }
        if verdict
            .failing_ignores
            .iter()
            .any(|entry| entry.kind == FailOn::Unowned)
        {
            self.steps.push((
                "see the entries that need an `# owner:` comment".to_owned(),
                commands.without_plan("ignores"),
            ));
        }
        if !report.rows.is_empty() && !report.rows.iter().any(Row::belongs_in_record) {
            self.remarks.push("an unknown value that follows from no other row can pass only by an [[accept]] rule in tftriage.toml".to_owned());
            self.steps
                .push(("see every row".to_owned(), commands.on_plan("")));
        }
    }
}

/// The decision on a row and what became of it, in a few words.
pub fn decision_note(row: &Row) -> Option<String> {
    let recorded = row.recorded.as_deref()?;
    let mut words = match (recorded.decision, recorded.void_because) {
        (Some(decision), Some(void_because)) => {
            format!(
                "{}: was decided {decision}, but {void_because}",
                recorded.status
            )
        }
        (Some(decision), None) => format!("decided {decision}"),
        (None, _) => "undecided".to_owned(),
    };
    words.extend(recorded.until.map(|until| format!(", until {until}")));
    words.extend((!recorded.owner.is_empty()).then(|| format!(", owner {}", recorded.owner)));
    words.extend((!recorded.note.is_empty()).then(|| format!(": {}", recorded.note)));
    words.extend(
        (row.next_move() != row.reason.next_move()).then(|| format!("; {}", row.next_move())),
    );
    if recorded.decision == Some(Decision::Ignore)
        && row.reason != Reason::Ignored
        && !row.attribute.is_whole_resource()
    {
        words += &format!("; add ignore_changes = [{}]", row.ignore_entry());
    }
    Some(words)
}

/// The command that puts this decision on the row.
pub fn decide_command(commands: &crate::stack::Commands, row: &Row, decision: Decision) -> String {
    let extra = match decision {
        Decision::Accept if row.hides() => " --note WHY --until YYYY-MM-DD",
        Decision::Accept => " --note WHY",
        Decision::Ignore => " --owner WHO",
        Decision::Code | Decision::Revert => "",
    };
    let only = if row.attribute.is_whole_resource() {
        format!(" --filter reason:{}", row.reason)
    } else {
        String::new()
    };
    let named = commands.with_arguments("decide", &[&row.address, &row.attribute]);
    format!("{named}{only} --as {decision}{extra}")
}
