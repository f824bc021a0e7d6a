//! A stack's two committed files, read together.

use std::path::Path;

use anyhow::Result;

use crate::ignores::Audit;
use crate::ignores::baseline::Baseline;
use crate::model::date::today;
use crate::record::{self, Record, store};
use crate::stack::{Location, Stack};
use crate::triage::{ConfigStatus, Triage};

/// `triage.tsv` and `ignore-changes.tsv`, each of which is `None` where its file does not exist.
pub struct RecordFiles {
    pub record: Option<Record>,
    pub baseline: Option<Baseline>,
    /// Whether `record` would change what the record says.
    has_news: bool,
    /// The plan holds none of the objects that the record was made of.
    pub is_of_another_state: bool,
    /// There is no baseline, and a pull request's base commit has one.
    pub had_baseline: bool,
}

impl RecordFiles {
    pub fn new(record: Option<Record>, baseline: Option<Baseline>) -> RecordFiles {
        RecordFiles {
            record,
            baseline,
            has_news: false,
            is_of_another_state: false,
            had_baseline: false,
        }
    }

    pub fn load(location: &Location) -> Result<RecordFiles> {
        let record = store::load(&location.record)?;
        Ok(RecordFiles::new(
            record,
            Baseline::load(&location.baseline)?,
        ))
    }

    /// Puts the record's decisions and the stack's rules on the rows.
    pub fn apply(&mut self, stack: &Stack, triage: &mut Triage) {
        let empty = Record::default();
        let record = self.record.as_ref().unwrap_or(&empty);
        let reconciled = record::apply(record, &stack.settings.accept, triage, today());

        self.is_of_another_state = record.is_of_another_state(&triage.objects);
        self.has_news = !reconciled.events.is_empty();
        if let Some(record) = &mut self.record {
            *record = reconciled.record;
        }
    }

    /// The audit of code that was read whole, or why there is none.
    pub fn audit(&self, config: &ConfigStatus) -> Result<Audit, String> {
        let config = match config {
            ConfigStatus::Found(config) => config,
            ConfigStatus::Missing => {
                return Err(
                    "there is no Terraform source in --dir to count ignore_changes in".into(),
                );
            }
            ConfigStatus::Foreign => {
                return Err("the source in --dir belongs to another stack than the plan".into());
            }
        };

        match config.problems.first() {
            Some(problem) => Err(format!(
                "ignore_changes cannot be counted: {}",
                problem.message
            )),
            None => Ok(self.with_owners(Audit::of_stack(config))),
        }
    }

    pub fn with_owners(&self, audit: Audit) -> Audit {
        audit.with_owners(self.record.as_ref(), self.baseline.as_ref())
    }

    /// The names of the files in which `record` would change what is said.
    pub fn stale(&self, location: &Location, audit: Option<&Audit>) -> Vec<String> {
        let mut stale = Vec::new();

        if self.has_news || self.record.is_none() {
            stale.push(file_name(&location.record));
        }
        if let Some(audit) = audit {
            let is_current = |baseline: &Baseline| baseline.updated(audit.lines()) == *baseline;
            if !self.baseline.as_ref().is_some_and(is_current) {
                stale.push(file_name(&location.baseline));
            }
        }
        stale
    }
}

fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}
