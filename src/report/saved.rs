//! A result that `check --format json` saved, read back so that shards can be joined.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::Report;
use super::code_digests::CodeDigests;
use crate::files::{self, Input};
use crate::gate::{FailOn, Verdict};
use crate::model::{Raw, text};
use crate::plan::Coverage;
use crate::secrets::{Redactor, SecretSet};
use crate::stack::Stack;
use crate::triage::Row;

/// What a stack's entry in the JSON has for the join alone.
#[derive(Serialize, Deserialize)]
pub struct ForJoining {
    dir: PathBuf,
    has_config: bool,
    has_record: bool,
    verdict: Verdict,
    notes: Vec<String>,
    code: CodeDigests,
}

impl ForJoining {
    /// It is `None` for a report that has no verdict, or whose stack has no name to be joined by.
    pub fn of(report: &Report) -> Option<ForJoining> {
        let verdict = report.verdict.as_ref()?;
        if report.stack.name.is_empty() {
            return None;
        }

        Some(ForJoining {
            dir: files::portable(&report.stack.dir).into(),
            has_config: report.has_config,
            has_record: report.has_record,
            verdict: verdict.clone(),
            notes: report.notes.clone(),
            code: report.code.clone(),
        })
    }
}

/// One job's file.
#[derive(Deserialize)]
struct SavedFile {
    rows: Vec<Box<RawValue>>,
    stacks: Vec<SavedStack>,
    shard: Option<SavedShard>,
}

#[derive(Serialize, Deserialize)]
pub struct SavedShard {
    /// `2/4`
    pub share: String,
    /// The stacks of all the shards, so that a join without the code can tell that one is missing.
    pub all_stacks: Vec<String>,
}

#[derive(Deserialize)]
struct SavedStack {
    name: String,
    owner: Option<String>,
    error: Option<String>,
    extent: Option<String>,
    refreshed: Option<bool>,
    resources: Option<usize>,
    #[serde(default)]
    passed: Vec<Box<RawValue>>,
    for_joining: Option<ForJoining>,
}

/// What one job found of one stack.
pub struct SavedResult {
    stack: SavedStack,
    rows: Vec<Box<RawValue>>,
    pub file: String,
}

/// All the results in a folder.
#[derive(Default)]
pub struct SavedResults {
    pub by_stack: FxHashMap<String, Vec<SavedResult>>,
    /// The names of the stacks that some job knew of.
    pub expected: Vec<String>,
}

impl SavedResults {
    pub fn add_file(&mut self, path: &Path) -> Result<()> {
        let input = Input::open(path)?;
        let saved: SavedFile = serde_json::from_str(&input.text()?).map_err(|_| {
            anyhow!(
                "{} is not a whole result of tftriage check --format json. Run its job again.",
                input.name
            )
        })?;

        let mut rows: FxHashMap<String, Vec<Box<RawValue>>> = FxHashMap::default();
        for row in saved.rows {
            let stack = Raw::parse(row.get())
                .unwrap_or_default()
                .get("stack")
                .value();
            let stack = stack.as_str().unwrap_or_default().to_owned();
            rows.entry(stack).or_default().push(row);
        }

        self.expected
            .extend(saved.shard.into_iter().flat_map(|shard| shard.all_stacks));
        for stack in saved.stacks {
            // The rows of a lone stack do not name it.
            let own_rows = rows.remove(&stack.name).or_else(|| rows.remove(""));
            self.expected.push(stack.name.clone());
            self.by_stack
                .entry(stack.name.clone())
                .or_default()
                .push(SavedResult {
                    rows: own_rows.unwrap_or_default(),
                    stack,
                    file: input.name.clone(),
                });
        }
        Ok(())
    }
}

impl SavedResult {
    /// The report as its job made it. `stack` is the same stack as it is at hand.
    pub fn report(&self, stack: &Stack) -> Result<Report> {
        let saved = &self.stack;
        if let Some(error) = &saved.error {
            return Err(anyhow!(
                "{}",
                error.split(" (owner: ").next().unwrap_or(error)
            ));
        }
        let joining = saved.for_joining.as_ref().with_context(|| {
            format!("{} holds no verdict of a named stack. Save it with: tftriage check --shard I/N --format json", self.file)
        })?;

        let mut report = Report {
            resources: saved.resources.unwrap_or_default(),
            notes: joining.notes.clone(),
            has_config: joining.has_config,
            has_record: joining.has_record,
            code: joining.code.clone(),
            ..Report::empty(stack)
        };
        report.stack.owner = stack.owner.clone().or(saved.owner.clone());
        if !stack.dir.is_dir() {
            report.stack.dir = joining.dir.clone();
        }
        if let (Some(extent), Some(refreshed)) = (&saved.extent, saved.refreshed) {
            let extent = extent.parse().with_context(|| self.damage_message())?;
            report.coverage = Some(Coverage { extent, refreshed });
        }

        let mut verdict = joining.verdict.clone();
        let redactor = Redactor::new(SecretSet::default(), &stack.settings.secrets);
        for row in &self.rows {
            let (row, fails) = read_row(row, &redactor).with_context(|| self.damage_message())?;
            report.rows.push(row);
            verdict.failures.push(fails);
        }

        for row in &saved.passed {
            let row = Raw::parse(row.get()).and_then(|row| Row::from_json(row, &redactor));
            report
                .passed
                .push(row.with_context(|| self.damage_message())?);
        }

        let changed = joining.code.changed_in(stack);
        if !changed.is_empty() {
            verdict.blind_spots.push(format!(
                "{} is older than the code: {} changed since. Run its job again",
                self.file,
                text::some_of(&changed, 3)
            ));
        }
        report.verdict = Some(verdict);
        Ok(report)
    }

    fn damage_message(&self) -> String {
        format!(
            "{} is damaged, or is from another release. Run its job again.",
            self.file
        )
    }
}

fn read_row(saved: &RawValue, redactor: &Redactor) -> Option<(Row, Vec<FailOn>)> {
    let saved = Raw::parse(saved.get())?;
    let row = Row::from_json(saved, redactor)?;

    // Only a pull request's result has rows that pass.
    let fails = match saved.get("fails") {
        fails if fails.is_null() && row.part.is_some() => Vec::new(),
        fails => serde_json::from_str(fails.text()).ok()?,
    };
    Some((row, fails))
}
