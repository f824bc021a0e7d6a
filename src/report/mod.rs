//! What is said of one stack: its rows, with the record and the rules applied, and any verdict.

mod code_digests;
pub mod elsewhere;
pub mod estate;
pub mod groups;
mod record_files;
mod row;
pub mod saved;
mod section;
pub mod sentences;
mod settings;
pub mod stack;
mod steps;
pub mod summary;
pub mod values;

use anyhow::Result;

pub use record_files::RecordFiles;
pub use row::{RowView, Severity};
pub use section::{Question, Section, ViewContext};
pub use settings::{SettingUse, unused};
pub use steps::StepKind;

use crate::filter::Filter;
use crate::freshness;
use crate::gate::{Basis, Evidence, Exit, FailOn, Gate, Verdict};
use crate::ignores::Audit;
use crate::model::date::today;
use crate::model::text;
use crate::plan::{Coverage, Extent};
use crate::pull_request::PullRequest;
use crate::record::{self, ANOTHER_STATE};
use crate::stack::Stack;
use crate::triage::{Analysis, ConfigStatus, Row};
use code_digests::CodeDigests;

/// A stack that has no report, because its plan is missing or could not be read.
#[derive(Clone, Debug)]
pub struct FailedStack {
    pub stack: String,
    pub message: String,
}

impl FailedStack {
    /// The message on one line.
    pub fn in_brief(&self) -> String {
        let words: Vec<&str> = self.message.split_whitespace().collect();
        text::truncate(&words.join(" "), 600).into_owned()
    }

    pub fn of(stack: &Stack, message: &str) -> FailedStack {
        FailedStack {
            stack: stack.name.clone(),
            message: match &stack.owner {
                Some(owner) => format!("{} (owner: {owner})", message.trim_end()),
                None => message.to_owned(),
            },
        }
    }
}

/// All that is known of one stack once its plan has been let go of.
pub struct Report {
    pub stack: Stack,
    /// Worst first. For `check`, only those that fail or have a part in a pull request.
    pub rows: Vec<Row>,
    /// Rows that pass `check` and that its reader should see all the same.
    pub passed: Vec<Row>,
    /// How many rows `--filter` took out, when there is one.
    pub filtered_out: Option<usize>,
    pub resources: usize,
    /// How much of the stack the plan speaks for. It is `None` when `check` needed no plan.
    pub coverage: Option<Coverage>,
    pub notes: Vec<String>,
    pub has_config: bool,
    pub has_record: bool,
    pub audit: Option<Audit>,
    pub verdict: Option<Verdict>,
    /// The rules and patterns that it shares with other stacks.
    pub shared_settings: Vec<SettingUse>,
    /// What a verdict that is saved for later rests on.
    pub code: CodeDigests,
}

impl Report {
    fn empty(stack: &Stack) -> Report {
        Report {
            stack: stack.clone(),
            rows: Vec::new(),
            passed: Vec::new(),
            filtered_out: None,
            resources: 0,
            coverage: None,
            notes: Vec::new(),
            has_config: false,
            has_record: false,
            audit: None,
            verdict: None,
            shared_settings: Vec::new(),
            code: CodeDigests::default(),
        }
    }

    /// The report of the triage.
    pub fn triage(stack: &Stack, analysis: Analysis, filter: &Filter) -> Result<Report> {
        let newer_blocks = analysis.blocks_not_in_the_plan();
        let mut files = RecordFiles::load(&stack.location)?;
        let (mut report, config) = Report::of_rows(stack, analysis, &mut files, None)?;
        report.audit = files.audit(&config).ok();

        if !newer_blocks.is_empty() {
            let blocks = text::some_of(&newer_blocks, 3);
            let note = format!("the plan is older than the code: it lacks {blocks}. Plan again");
            report.notes.push(note);
        }
        if !filter.is_empty() {
            let all = report.rows.len();
            report.rows.retain(|row| filter.keeps(row, &stack.name));
            report.filtered_out = Some(all - report.rows.len());
        }
        Ok(report)
    }

    /// The report of `check`.
    pub fn check(
        stack: &Stack,
        analysis: Analysis,
        gate: &Gate,
        pull_request: Option<&PullRequest>,
    ) -> Result<Report> {
        let mut doubt = freshness::doubt(&analysis, stack);
        let mut files = RecordFiles::load(&stack.location)?;

        let is_saved_plan = !analysis.is_fresh;
        let (mut report, config) = Report::of_rows(stack, analysis, &mut files, pull_request)?;
        if stack.is_declared && is_saved_plan && files.is_of_another_state {
            doubt.get_or_insert_with(|| ANOTHER_STATE.to_owned());
        }

        if let Some(pull_request) = pull_request {
            files.had_baseline =
                files.baseline.is_none() && pull_request.base_has_baseline(stack)?;
        }

        report.judge(gate, &config, &files, doubt);
        if let (Some(pull_request), Some(verdict)) = (pull_request, &mut report.verdict) {
            let base = pull_request.base_id().map(str::to_owned);
            verdict.pull_request = Some(base.map_or(Basis::Record, Basis::BaseCommit));

            let ahead = config
                .usable()
                .and_then(|code| pull_request.branch_ahead_of(code));
            verdict.behind = ahead.map(str::to_owned);
        }
        Ok(report)
    }

    /// The report of `check`, with what a later join of several jobs' results needs.
    pub fn check_for_joining(
        stack: &Stack,
        analysis: Analysis,
        gate: &Gate,
        pull_request: Option<&PullRequest>,
    ) -> Result<Report> {
        let code = CodeDigests::of(stack, &analysis);
        Ok(Report {
            code,
            ..Report::check(stack, analysis, gate, pull_request)?
        })
    }

    /// A `check` of the code alone.
    pub fn check_without_plan(stack: &Stack, config: &ConfigStatus, gate: &Gate) -> Result<Report> {
        let files = RecordFiles::load(&stack.location)?;

        let mut report = Report::empty(stack);
        report.has_config = config.usable().is_some();
        report.judge(gate, config, &files, None);
        Ok(report)
    }

    /// A `check` of code that is in no stack. It has no baseline, so only an owner vouches for an entry.
    pub fn check_outside_stacks(stack: &Stack, audit: Result<Audit, String>) -> Report {
        let gate = Gate {
            kinds: vec![FailOn::Unowned],
            ..Gate::default()
        };
        let verdict = gate.judge(Evidence {
            rows: &[],
            coverage: None,
            doubt: None,
            audit: &audit,
            baseline: None,
            expects_baseline: false,
            stale: Vec::new(),
        });

        Report {
            has_config: true,
            verdict: Some(verdict),
            audit: audit.ok(),
            ..Report::empty(stack)
        }
    }

    /// All the rows with what the team has said of them, and the code that they rest on.
    fn of_rows(
        stack: &Stack,
        analysis: Analysis,
        files: &mut RecordFiles,
        pull_request: Option<&PullRequest>,
    ) -> Result<(Report, ConfigStatus)> {
        let unused_hide_patterns = analysis.unused_hide_patterns.clone();
        let is_foreign = matches!(analysis.config, ConfigStatus::Foreign);
        let has_decisions = files.record.is_some() || !stack.settings.accept.is_empty();

        let mut notes_on_the_base = Vec::new();
        let triage = if (has_decisions || pull_request.is_some()) && !is_foreign {
            let mut triage = record::triage(&analysis, files.record.as_ref());
            if let Some(pull_request) = pull_request {
                notes_on_the_base =
                    pull_request.sort_rows(stack, &analysis, files.record.as_ref(), &mut triage)?;
            }
            files.apply(stack, &mut triage);
            triage
        } else {
            analysis.into_triage()
        };

        let mut report = Report {
            resources: triage.resources,
            coverage: Some(triage.coverage),
            notes: [triage.notes(), notes_on_the_base].concat(),
            has_config: triage.config.usable().is_some(),
            has_record: files.record.is_some() && !is_foreign,
            ..Report::empty(stack)
        };
        if !is_foreign {
            report.review_settings(&triage, &unused_hide_patterns);
        }
        report.rows = triage.rows;
        Ok((report, triage.config))
    }

    /// Gives the verdict, and keeps only the rows that fail or have a part in a pull request.
    fn judge(
        &mut self,
        gate: &Gate,
        config: &ConfigStatus,
        files: &RecordFiles,
        doubt: Option<String>,
    ) {
        let audit = files.audit(config);
        let mut verdict = gate.judge(Evidence {
            rows: &self.rows,
            coverage: self.coverage,
            doubt,
            audit: &audit,
            baseline: files.baseline.as_ref(),
            expects_baseline: (files.record.is_some() || files.had_baseline)
                && matches!(config, ConfigStatus::Found(_)),
            stale: files.stale(&self.stack.location, audit.as_ref().ok()),
        });

        let context = self.context();
        let failures = std::mem::take(&mut verdict.failures);
        for (row, kinds) in std::mem::take(&mut self.rows).into_iter().zip(failures) {
            if !kinds.is_empty() || row.part.is_some() {
                self.rows.push(row);
                verdict.failures.push(kinds);
            } else if context.deserves_mention(&row) {
                self.passed.push(row);
            }
        }

        self.notes
            .retain(|note| !verdict.blind_spots.contains(note));
        self.verdict = Some(verdict);
        self.audit = audit.ok();
    }

    pub fn exit(&self) -> Exit {
        let is_errored = self
            .coverage
            .is_some_and(|coverage| coverage.extent == Extent::Errored);
        match &self.verdict {
            Some(verdict) => verdict.exit(),
            None if is_errored => Exit::Failed,
            None => Exit::Done,
        }
    }

    /// What the views of its rows need to know of it. Make one for all of them.
    pub fn context(&self) -> ViewContext {
        let rows = self.rows.iter().chain(&self.passed);
        let mut context = ViewContext::new(self.question(), rows, today());
        context.is_behind = self
            .verdict
            .as_ref()
            .is_some_and(|verdict| verdict.behind.is_some());
        context
    }

    pub fn question(&self) -> Question {
        let verdict = self.verdict.as_ref();
        if verdict.is_some_and(|verdict| verdict.pull_request.is_some()) {
            Question::PullRequest
        } else if self.has_record {
            Question::News
        } else {
            Question::Plan
        }
    }

    /// The views of its rows, and then of those that passed.
    pub fn views<'r>(&'r self, context: &'r ViewContext) -> impl Iterator<Item = RowView<'r>> {
        let passed = self.passed.iter().map(|row| (row, &[][..]));
        let rows = self.judged_rows().chain(passed);
        rows.map(|(row, fails)| RowView::new(row, fails, context))
    }

    /// Each row, with the kinds of `check` that it fails.
    pub fn judged_rows(&self) -> impl Iterator<Item = (&Row, &[FailOn])> {
        let failures = self.verdict.iter().flat_map(|verdict| &verdict.failures);
        let none = std::iter::repeat(&[][..]);
        self.rows
            .iter()
            .zip(failures.map(Vec::as_slice).chain(none))
    }

    /// The notes, and why there is no verdict if there is none.
    pub fn warnings(&self) -> impl Iterator<Item = &String> {
        let blind_spots = self.verdict.iter().flat_map(|verdict| &verdict.blind_spots);
        blind_spots.chain(&self.notes)
    }
}
