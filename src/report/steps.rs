//! What to do next, as commands that are ready to paste.

use super::Report;
use super::section::{Question, overwrites_a_value};
use crate::fix;
use crate::gate::{FailOn, Verdict};
use crate::model::text;
use crate::stack::{Commands, OTHER_CODE};
use crate::terraform;
use crate::triage::{Decision, Diagnosis, Reason, Row};

/// How many failing rows get a `decide` command of their own.
const DECIDE_COMMANDS: usize = 3;

#[derive(Clone, Debug)]
pub struct NextStep {
    pub kind: StepKind,
    pub purpose: &'static str,
    pub commands: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepKind {
    /// It can be pasted as it is.
    Ready,
    /// It goes through the rows in a terminal.
    Review,
    /// The reader has a blank to fill in, or a decision to weigh.
    Sample,
    /// It is git's or Terraform's, and depends on the folder that it is run in.
    OtherProgram,
}

#[derive(Default)]
struct Steps(Vec<NextStep>);

impl Steps {
    fn add(&mut self, purpose: &'static str, command: String) {
        self.add_as(StepKind::Ready, purpose, command);
    }

    fn add_as(&mut self, kind: StepKind, purpose: &'static str, command: String) {
        match self.0.iter_mut().find(|step| step.purpose == purpose) {
            Some(step) => step.commands.push(command),
            None => self.0.push(NextStep {
                kind,
                purpose,
                commands: vec![command],
            }),
        }
    }
}

pub fn of(report: &Report) -> Vec<NextStep> {
    let mut steps = Steps::default();

    match &report.verdict {
        Some(verdict) => after_check(report, verdict, &mut steps),
        None => after_triage(report, &mut steps),
    }
    steps.0
}

fn offer_moved_blocks<'r>(
    report: &Report,
    mut rows: impl Iterator<Item = &'r Row>,
    steps: &mut Steps,
) {
    if rows.any(gets_a_moved_block) {
        let command = report.stack.commands.on_plan("fix");
        steps.add(
            "see the moved blocks that keep the renamed objects",
            command,
        );
    }
}

fn gets_a_moved_block(row: &Row) -> bool {
    row.diagnosis() == Some(Diagnosis::Renamed)
        && match row.decision() {
            Some(decision) => decision == Decision::Code,
            None => row.has_a_certain_diagnosis(),
        }
}

/// Offers the mildest `fix` that has something to try on these rows, if any has.
fn offer_edits<'r>(
    report: &Report,
    rows: impl Iterator<Item = &'r Row> + Clone,
    steps: &mut Steps,
) {
    let commands = &report.stack.commands;
    let with_all = fix::Options {
        all: true,
        ..fix::Options::default()
    };
    let tries_any = |options: &fix::Options| rows.clone().any(|row| fix::would_try(row, options));

    if tries_any(&fix::Options::default()) {
        steps.add(
            "see the edits that make the code match live",
            commands.on_plan("fix"),
        );
    } else if tries_any(&with_all) {
        let purpose = "see the edits that put the live values over those in the code";
        steps.add(purpose, commands.on_plan("fix --all"));
    }
}

fn after_triage(report: &Report, steps: &mut Steps) {
    use Reason::*;

    let commands = &report.stack.commands;
    let rows = &report.rows;

    if report.has_config {
        offer_moved_blocks(report, rows.iter(), steps);
        offer_edits(report, rows.iter(), steps);
    } else if rows
        .iter()
        .any(|row| matches!(row.reason, Overwrites | Omitted | Respelled | Differs))
    {
        let purpose = "point each row at its line, given the stack's folder";
        steps.add_as(StepKind::Sample, purpose, commands.in_folder("DIR"));
    }

    let is_undecided = |row: &&Row| row.belongs_in_record() && row.decision().is_none();
    let mut undecided = rows.iter().filter(is_undecided).peekable();
    if undecided.peek().is_some() {
        let lacks_its_line = |row: &Row| row.history.is_none_or(|history| history.has_changed);
        if undecided.any(lacks_its_line) {
            steps.add("write the rows into triage.tsv", commands.on_plan("record"));
        }
        steps.add_as(
            StepKind::Review,
            "decide what to do about each",
            commands.without_plan("decide"),
        );
    }
}

fn after_check(report: &Report, verdict: &Verdict, steps: &mut Steps) {
    // To decide now would be to agree to undo a colleague's change.
    if let Some(branch) = branch_to_merge(report) {
        let purpose = "bring the branch up to date, then plan and check again";
        let command = format!("git merge {}", text::shell_word(branch));
        return steps.add_as(StepKind::OtherProgram, purpose, command);
    }

    let commands = &report.stack.commands;
    let mut failing: Vec<&Row> = failing_rows(report).collect();

    // Rows that give no verdict may be another stack's, or older than the code.
    if !verdict.blind_spots.is_empty() {
        failing.clear();
    }

    let may_be_meant =
        |row: &&Row| row.reason == Reason::StateStale && !row.is_to_be_reverted_by_hand();
    if failing.iter().any(may_be_meant) {
        steps.add_as(
            StepKind::OtherProgram,
            "if the edits that apply leaves alone were meant, refresh the state",
            terraform::refresh_command(&report.stack),
        );
    }

    if report.has_config && report.question() == Question::PullRequest {
        // There, `fix` may also offer to take back the change itself.
        if failing.iter().copied().any(gets_a_moved_block) {
            let purpose = "see the moved blocks that keep the renamed objects, and copy only those";
            steps.add(purpose, commands.on_plan("fix"));
        }
        failing.retain(|row| !gets_a_moved_block(row));
    } else if report.has_config {
        offer_moved_blocks(report, failing.iter().copied(), steps);
        offer_edits(report, failing.iter().copied(), steps);
    }

    if failing.iter().any(|row| row.belongs_in_record()) || has_outdated_files(verdict) {
        // Without the same base, `record` would take other rows for the pull request's own.
        let record = verdict.with_its_base("record");
        let purpose = "bring the record up to date, then commit it";
        steps.add(purpose, commands.on_plan(&record));
    }
    offer_decisions(report, &failing, steps);

    if has_failing_entry(verdict, FailOn::Unowned) {
        let purpose = "see the entries that need an `# owner:` comment";
        let command = match &*report.stack.name {
            OTHER_CODE => "ignores --recursive",
            _ => "ignores",
        };
        steps.add(purpose, commands.without_plan(command));
    }
    if needs_a_rule(report) {
        steps.add("see every row", commands.on_plan(""));
    }
}

/// Whether `record` would change a file, even if no row fails.
fn has_outdated_files(verdict: &Verdict) -> bool {
    let has_other_count = matches!(
        (verdict.ignores_found, verdict.ignores_recorded),
        (Some(now), Some(recorded)) if now != recorded
    );
    has_other_count || has_failing_entry(verdict, FailOn::Ignores) || !verdict.stale.is_empty()
}

fn has_failing_entry(verdict: &Verdict, kind: FailOn) -> bool {
    verdict
        .failing_ignores
        .iter()
        .any(|entry| entry.kind == kind)
}

/// Offers a `decide` command for each of the first failing rows, and a review of all if there are more.
fn offer_decisions(report: &Report, failing: &[&Row], steps: &mut Steps) {
    let commands = &report.stack.commands;
    let question = report.question();
    let recordable = failing.iter().filter(|row| row.belongs_in_record());

    let ways = recordable
        .clone()
        .filter_map(|row| Some((row, way_to_pass(row, question)?)));
    for (row, way) in ways.take(DECIDE_COMMANDS) {
        let command = decide_command(commands, row, way.decision);
        steps.add_as(StepKind::Sample, way.purpose, command);
    }

    if recordable.count() > DECIDE_COMMANDS {
        let decide = match question {
            Question::PullRequest => "decide --pull-request",
            Question::Plan | Question::News => "decide",
        };
        steps.add_as(
            StepKind::Review,
            "or go through them all",
            commands.without_plan(decide),
        );
    }
}

fn failing_rows(report: &Report) -> impl Iterator<Item = &Row> {
    let failing = report.judged_rows().filter(|(_, fails)| !fails.is_empty());
    failing.map(|(row, _)| row)
}

/// The branch that a pull request is behind, if that can be why it fails.
pub fn branch_to_merge(report: &Report) -> Option<&str> {
    let branch = report.verdict.as_ref()?.behind.as_deref()?;

    let context = report.context();
    let is_why = failing_rows(report).any(|row| context.awaits_a_merge(row));
    is_why.then_some(branch)
}

/// Whether rows fail, and the record has a line for none of them.
pub fn needs_a_rule(report: &Report) -> bool {
    failing_rows(report).next().is_some() && !failing_rows(report).any(Row::belongs_in_record)
}

/// A decision that would let a failing row pass, and what to know before making it.
struct WayToPass {
    decision: Decision,
    purpose: &'static str,
}

fn way_to_pass(row: &Row, question: Question) -> Option<WayToPass> {
    let (decision, purpose) = match question {
        Question::PullRequest if row.impact.destroys() => {
            (Decision::Accept, "confirm that a resource may be lost")
        }
        Question::PullRequest => (Decision::Revert, "confirm that apply may undo a live value"),
        _ if row.impact.destroys() || row.decision().is_some() => return None,
        _ if overwrites_a_value(row) => (
            Decision::Accept,
            "let a row pass the check; apply would still overwrite its live value",
        ),
        _ => (
            Decision::Accept,
            "let a row that is known and tolerated pass the check",
        ),
    };
    Some(WayToPass { decision, purpose })
}

/// The command that puts this decision on the row.
fn decide_command(commands: &Commands, row: &Row, decision: Decision) -> String {
    let mut command = commands.with_arguments("decide", &[&row.address, &row.attribute]);

    if row.attribute.is_whole_resource() {
        command += &format!(" --filter reason:{}", row.reason);
    }
    command += &format!(" --as {decision}");
    command += match decision {
        Decision::Accept if row.hides() => " --note WHY --until YYYY-MM-DD",
        Decision::Accept => " --note WHY",
        Decision::Ignore => " --owner WHO",
        Decision::Revert if row.hides() => " --until YYYY-MM-DD",
        Decision::Code | Decision::Revert => "",
    };
    command
}
