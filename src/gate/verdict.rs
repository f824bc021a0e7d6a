//! The answer of `check` for one stack, and the exit code that it comes to.

use serde::{Deserialize, Serialize};

use super::{FailOn, Gate};
use crate::model::text;
use crate::triage::Row;

/// How a command ends, from best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    #[default]
    Done,
    /// A gate found something.
    Found,
    /// The tool could not do its job.
    Failed,
}

impl Exit {
    /// As `terraform plan -detailed-exitcode` has them.
    pub fn code(self) -> u8 {
        match self {
            Exit::Done => 0,
            Exit::Failed => 1,
            Exit::Found => 2,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Verdict {
    /// The gate, as it was asked for.
    pub gate: Gate,
    /// The kinds that it was judged by, with the default filled in.
    pub kinds: Vec<FailOn>,
    /// For each row, the kinds that it fails.
    #[serde(skip)]
    pub failures: Vec<Vec<FailOn>>,
    pub failing_ignores: Vec<FailingIgnore>,
    pub stale: Vec<String>,
    /// The reasons why the stack cannot be judged. If there is any, there is no verdict.
    pub blind_spots: Vec<String>,
    pub accepted: usize,
    /// The accepted rows whose live value the next apply would reset, each with both values.
    pub resets: Vec<String>,
    /// How many `ignore_changes` entries the code has, and how many the baseline has.
    pub ignores_found: Option<usize>,
    pub ignores_recorded: Option<usize>,
    /// Nothing, unless the gate is that of a pull request. Its report then keeps every row that has
    /// a part, whether it fails or not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pull_request: Option<Basis>,
    /// The branch that the pull request goes into, if it has changed this stack's code since the base.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub behind: Option<String>,
}

/// What tells a pull request's own rows from those that were there before.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    Record,
    /// The record, and the code and the record of the commit with this id.
    BaseCommit(String),
}

/// One sentence, which every format of a pull request's report says.
impl std::fmt::Display for Basis {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Basis::Record => out.write_str(
                "No base commit is known, so this rests on the record alone; --base REF names one.",
            ),
            Basis::BaseCommit(id) => {
                write!(
                    out,
                    "This rests on the record and on the base commit {id:.10}."
                )
            }
        }
    }
}

/// An `ignore_changes` entry that is new, or has no owner.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FailingIgnore {
    pub kind: FailOn,
    pub address: String,
    pub attribute: String,
    pub file: String,
    pub line: usize,
}

impl Verdict {
    pub fn exit(&self) -> Exit {
        if !self.blind_spots.is_empty() {
            Exit::Failed
        } else if self.finds_something() {
            Exit::Found
        } else {
            Exit::Done
        }
    }

    /// `command`, with the options that make it sort a pull request's rows as this verdict did.
    pub fn with_its_base(&self, command: &str) -> String {
        match &self.pull_request {
            Some(Basis::BaseCommit(id)) => {
                format!("{command} --pull-request --base {}", text::shell_word(id))
            }
            Some(Basis::Record) => format!("{command} --pull-request"),
            None => command.to_owned(),
        }
    }

    /// The `check` that asks for this verdict again.
    pub fn command(&self) -> String {
        let mut command = self.with_its_base("check");

        if !self.gate.kinds.is_empty() {
            let kinds: Vec<&str> = self.gate.kinds.iter().map(Into::into).collect();
            command += &format!(" --fail-on {}", kinds.join(","));
        }
        if self.gate.strict {
            command += " --strict";
        }
        command
    }

    /// Whether it was judged by all that `wanted` asks for. A saved verdict has only the rows that
    /// failed its own gate, so it cannot be judged again.
    pub fn answers(&self, wanted: &Gate) -> bool {
        if wanted.pull_request != self.gate.pull_request || (wanted.strict && !self.gate.strict) {
            return false;
        }

        if wanted.pull_request {
            // A pull request's own `destroy` lets more pass than one that is asked for.
            wanted
                .kinds
                .iter()
                .all(|kind| self.gate.kinds.contains(kind))
        } else if wanted.kinds.is_empty() {
            self.gate.kinds.is_empty()
        } else {
            wanted.kinds.iter().all(|kind| self.kinds.contains(kind))
        }
    }

    /// Each kind that failed, and on how many things. `rows` are those that were judged.
    ///
    /// As in a report's headline, the effects of other rows are counted only where no other row fails.
    pub fn failed_kinds(&self, rows: &[Row]) -> Vec<(FailOn, usize)> {
        let mut failed = Vec::new();

        for &kind in &self.kinds {
            let mut differences = 0;
            let mut effects = 0;
            for (row, kinds) in rows.iter().zip(&self.failures) {
                if !kinds.contains(&kind) {
                    continue;
                }
                if row.is_mere_effect() {
                    effects += 1;
                } else {
                    differences += 1;
                }
            }

            let mut count = if differences > 0 {
                differences
            } else {
                effects
            };
            let entries = self.failing_ignores.iter();
            count += entries.filter(|entry| entry.kind == kind).count();
            if kind == FailOn::Stale {
                count += self.stale.len();
            }

            if count > 0 {
                failed.push((kind, count));
            }
        }
        failed
    }

    fn finds_something(&self) -> bool {
        self.failures.iter().any(|kinds| !kinds.is_empty())
            || !self.failing_ignores.is_empty()
            || !self.stale.is_empty()
    }
}
