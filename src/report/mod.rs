//! One stack's triage, with its record and rules applied: what the renderers print.

pub mod groups;
pub mod summary;

use anyhow::{Result, ensure};

use crate::filter::Filter;
use crate::gate::{Evidence, Exit, FailOn, Gate, Verdict};
use crate::ignores::Audit;
use crate::ignores::baseline::Baseline;
use crate::model::date::today;
use crate::plan::{Coverage, Extent};
use crate::record::Record;
use crate::stack::Location;
use crate::stack::Stack;
use crate::stack::settings::Settings;
use crate::triage::FOREIGN_PLAN;
use crate::triage::{ConfigStatus, Row, Triage};

/// The two files, where they exist.
#[derive(Default)]
pub struct RecordFiles {
    pub record: Option<Record>,
    pub count: Option<Baseline>,
}

impl RecordFiles {
    pub fn load(location: &Location) -> Result<RecordFiles> {
        Ok(RecordFiles {
            record: Record::load(&location.record)?,
            count: Baseline::load(&location.count)?,
        })
    }

    /// The audit of source that was read whole, or why there is none.
    pub fn audit(&self, code: &ConfigStatus) -> Result<Audit, String> {
        match code {
            ConfigStatus::Missing => {
                Err("there is no Terraform source in --dir to count ignore_changes in".to_owned())
            }
            ConfigStatus::Foreign => {
                Err("the source in --dir belongs to another stack than the plan".to_owned())
            }
            ConfigStatus::Found(config) => {
                match config.problems.first() {
                    Some(problem) => Err(format!(
                        "ignore_changes cannot be counted: {}",
                        problem.message
                    )),
                    None => Ok(Audit::of_stack(config)
                        .with_owners(self.record.as_ref(), self.count.as_ref())),
                }
            }
        }
    }
}

/// A stack that could not be read.
#[derive(Clone, Debug)]
pub struct Failure {
    pub stack: String,
    pub message: String,
}

pub struct Report {
    pub stack: Stack,
    pub rows: Vec<Row>,
    /// How many rows `--filter` took out, when there is one.
    pub filtered_out: Option<usize>,
    pub resources: usize,
    /// Nothing, when `check` needed no plan.
    pub coverage: Option<Coverage>,
    pub notes: Vec<String>,
    pub has_source: bool,
    pub audit: Option<Audit>,
    /// For `check`, whose `rows` are only those that fail.
    pub verdict: Option<Verdict>,
}

pub enum Purpose<'p> {
    Triage(&'p Filter),
    Check(&'p Gate),
}

impl Report {
    pub fn new(
        stack: &Stack,
        mut triage: Triage,
        settings: &Settings,
        purpose: &Purpose,
    ) -> Result<Report> {
        let mut stored = RecordFiles::load(&stack.location)?;
        let mut notes = triage.notes();
        let wants_stale =
            matches!(purpose, Purpose::Check(gate) if gate.kinds.contains(&FailOn::Stale));
        let mut stale = Vec::new();
        if matches!(triage.config, ConfigStatus::Foreign) {
            let has_say = stored.record.is_some() || !settings.accept.is_empty() || wants_stale;
            ensure!(
                !(has_say && matches!(purpose, Purpose::Check(_))),
                FOREIGN_PLAN
            );
        } else {
            let before = stored.record.take();
            stored.record = before.as_ref().map(|record| record.annotate(&mut triage));
            stale.extend(
                (wants_stale && (before.is_none() || before != stored.record))
                    .then_some(crate::stack::RECORD_NAME),
            );
            notes.extend(crate::record::apply_rules(
                &settings.accept,
                &mut triage.rows,
                triage.coverage.is_complete(),
                today(),
            ));
        }
        let audit = stored.audit(&triage.config);
        let mut report = Report {
            stack: stack.clone(),
            filtered_out: None,
            resources: triage.resources,
            coverage: Some(triage.coverage),
            notes,
            has_source: triage.config.usable().is_some(),
            audit: None,
            verdict: None,
            rows: triage.rows,
        };
        match purpose {
            Purpose::Triage(filter) if filter.is_empty() => {}
            Purpose::Triage(filter) => {
                let before = report.rows.len();
                report
                    .rows
                    .retain(|row| filter.keeps(|field| row.field(&stack.name, field)));
                report.filtered_out = Some(before - report.rows.len());
            }
            Purpose::Check(gate) => {
                let recounted = audit.as_ref().ok().map(|audit| {
                    stored
                        .count
                        .clone()
                        .unwrap_or_default()
                        .updated(audit.lines(), false)
                });
                stale.extend(
                    recounted
                        .filter(|count| stored.count.as_ref() != Some(count))
                        .map(|_| crate::stack::BASELINE_NAME),
                );
                report.judge(gate, &audit, &stored, stale);
            }
        }
        Ok(Report {
            audit: audit.ok(),
            ..report
        })
    }

    /// A `check` of the source alone.
    pub fn without_plan(stack: &Stack, code: &ConfigStatus, gate: &Gate) -> Result<Report> {
        let stored = RecordFiles::load(&stack.location)?;
        let audit = stored.audit(code);
        let mut report = Report {
            stack: stack.clone(),
            rows: Vec::new(),
            filtered_out: None,
            resources: 0,
            coverage: None,
            notes: Vec::new(),
            has_source: audit.is_ok(),
            audit: None,
            verdict: None,
        };
        report.judge(gate, &audit, &stored, Vec::new());
        Ok(Report {
            audit: audit.ok(),
            ..report
        })
    }

    fn judge(
        &mut self,
        gate: &Gate,
        audit: &Result<Audit, String>,
        stored: &RecordFiles,
        stale: Vec<&'static str>,
    ) {
        let audit = audit.as_ref().map_err(String::clone);
        let mut verdict = gate.judge(Evidence {
            rows: &self.rows,
            coverage: self.coverage,
            audit,
            count: stored.count.as_ref(),
            stale,
        });
        let mut failures = verdict.failures.iter();
        self.rows
            .retain(|_| failures.next().is_some_and(|kinds| !kinds.is_empty()));
        verdict.failures.retain(|kinds| !kinds.is_empty());
        self.notes
            .retain(|note| !verdict.blind_spots.contains(note));
        self.verdict = Some(verdict);
    }

    pub fn exit(&self) -> Exit {
        match (&self.verdict, self.coverage) {
            (Some(verdict), _) => verdict.exit(),
            (
                None,
                Some(Coverage {
                    extent: Extent::Errored,
                    ..
                }),
            ) => Exit::Failed,
            (None, _) => Exit::Done,
        }
    }

    /// Each row, with the kinds of `check` that it fails.
    pub fn judged_rows(&self) -> impl Iterator<Item = (&Row, &[FailOn])> {
        let failures = self
            .verdict
            .iter()
            .flat_map(|verdict| &verdict.failures)
            .map(Vec::as_slice);
        self.rows
            .iter()
            .zip(failures.chain(std::iter::repeat(&[][..])))
    }

    /// The notes, and why there is no verdict if there is none.
    pub fn warnings(&self) -> impl Iterator<Item = &String> {
        self.verdict
            .iter()
            .flat_map(|verdict| &verdict.blind_spots)
            .chain(&self.notes)
    }
}
