//! `check`: rows, record and coverage in, a verdict out. Missing evidence is never a pass.

mod verdict;

use serde::{Deserialize, Serialize};

pub use verdict::{Basis, Exit, FailingIgnore, Verdict};

use crate::ignores::baseline::Baseline;
use crate::ignores::{Audit, AuditedEntry, IgnoreFinding};
use crate::model::words;
use crate::plan::{Coverage, Extent};
use crate::triage::{CauseGraph, Decision, Impact, Part, Row};

words! {
    /// What `check` can fail on.
    #[derive(Serialize, Deserialize)]
    #[serde(rename_all = "kebab-case")]
    pub enum FailOn {
        Pending, Drift,
        /// Apply would undo what was there before a pull request. Only `--pull-request` asks for it.
        Undo,
        Ignores, Unowned, Destroy, Undecided, Stale,
    }
}

/// What `check` was asked to fail on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gate {
    /// Those of `--fail-on`. If there are none, the default ones count.
    pub kinds: Vec<FailOn>,
    /// Acceptances are disregarded.
    pub strict: bool,
    /// It is the gate of a pull request, to which `kinds` are added.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pull_request: bool,
}

/// What a verdict rests on.
pub struct Evidence<'e> {
    pub rows: &'e [Row],
    /// Nothing, when no plan was given.
    pub coverage: Option<Coverage>,
    /// Why the plan may not be one of this stack's code.
    pub doubt: Option<String>,
    /// The audit, or why there is none.
    pub audit: &'e Result<Audit, String>,
    pub baseline: Option<&'e Baseline>,
    /// The stack has a record and its code is at hand, so `record` has written a baseline too.
    pub expects_baseline: bool,
    /// The names of the files that `record` would change.
    pub stale: Vec<String>,
}

impl FailOn {
    pub fn needs_a_plan(self) -> bool {
        !matches!(self, FailOn::Ignores | FailOn::Unowned)
    }

    /// Why the evidence cannot settle this kind, if it cannot.
    fn blind_spot(self, evidence: &Evidence) -> Option<String> {
        let needs_code =
            !self.needs_a_plan() || (self == FailOn::Stale && evidence.baseline.is_some());
        if needs_code && let Err(why) = evidence.audit {
            return Some(why.clone());
        }
        if self == FailOn::Ignores && evidence.expects_baseline && evidence.baseline.is_none() {
            let why = "the stack has a record and no ignore-changes.tsv, so new ignore_changes \
                       entries cannot be told from old ones. Restore it from git, or write it with record";
            return Some(why.to_owned());
        }

        let coverage = evidence.coverage?;
        let is_blind = match self {
            _ if matches!(coverage.extent, Extent::Partial | Extent::Errored) => true,
            FailOn::Pending | FailOn::Destroy => coverage.extent == Extent::RefreshOnly,
            FailOn::Drift => !coverage.refreshed,
            FailOn::Undo | FailOn::Undecided => !coverage.is_complete(),
            FailOn::Ignores | FailOn::Unowned | FailOn::Stale => false,
        };
        if is_blind {
            return coverage.caveat().map(str::to_owned);
        }
        None
    }
}

impl Gate {
    /// Whether the code alone can settle it.
    pub fn needs_no_plan(&self) -> bool {
        !self.pull_request
            && !self.kinds.is_empty()
            && !self.kinds.iter().any(|kind| kind.needs_a_plan())
    }

    pub fn judge(&self, evidence: Evidence) -> Verdict {
        let kinds = self.kinds_for(&evidence);

        let mut blind_spots = Vec::from_iter(evidence.doubt.clone());
        blind_spots.extend(kinds.iter().filter_map(|kind| kind.blind_spot(&evidence)));
        blind_spots.sort();
        blind_spots.dedup();

        let accepted: Vec<&Row> = evidence
            .rows
            .iter()
            .filter(|row| self.accepts(row) && (!self.pull_request || row.impact.destroys()))
            .collect();
        let mut verdict = Verdict {
            gate: self.clone(),
            failures: self.failures(evidence.rows, &kinds),
            blind_spots,
            accepted: accepted.len(),
            resets: accepted.into_iter().filter_map(reset).collect(),
            ignores_recorded: evidence.baseline.map(|baseline| baseline.entries().count()),
            ..Verdict::default()
        };

        if let Ok(audit) = evidence.audit {
            verdict.ignores_found = Some(audit.entries.len());
            for &kind in &kinds {
                let failing = failing_ignores(kind, audit, evidence.baseline);
                verdict.failing_ignores.extend(failing);
            }
        }
        if kinds.contains(&FailOn::Stale) {
            verdict.stale = evidence.stale;
        }

        verdict.kinds = kinds;
        verdict
    }

    fn kinds_for(&self, evidence: &Evidence) -> Vec<FailOn> {
        let mut kinds = self.kinds.clone();

        if self.pull_request {
            kinds.extend([FailOn::Undo, FailOn::Destroy]);
        } else if self.kinds.is_empty() {
            kinds.extend([FailOn::Pending, FailOn::Drift]);
        }

        let has_the_defaults = self.pull_request || self.kinds.is_empty();
        if has_the_defaults && (evidence.baseline.is_some() || evidence.expects_baseline) {
            kinds.push(FailOn::Ignores);
        }

        kinds.sort();
        kinds.dedup();
        kinds
    }

    fn accepts(&self, row: &Row) -> bool {
        !self.strict && row.decision() == Some(Decision::Accept)
    }

    /// Whether the row is an accepted replacement or destroy that passes. Only a pull request's gate
    /// lets one pass, and not where `--fail-on destroy` was asked for too.
    fn lets_a_loss_pass(&self, row: &Row) -> bool {
        self.pull_request && !self.kinds.contains(&FailOn::Destroy) && self.accepts(row)
    }

    /// For each row, the kinds that it fails.
    fn failures(&self, rows: &[Row], kinds: &[FailOn]) -> Vec<Vec<FailOn>> {
        let mut follows = vec![false; rows.len()];
        if rows.iter().any(|row| self.accepts(row)) {
            follows = CauseGraph::of(rows).follows_from(|row| self.accepts(row));
        }

        let mut failures = Vec::with_capacity(rows.len());
        for (row, follows_from_accepted) in rows.iter().zip(follows) {
            let fails = |kind: &FailOn| match kind {
                FailOn::Pending => row.is_pending() && !self.accepts(row) && !follows_from_accepted,
                // A refresh takes the drift out of the plan, and leaves apply to undo it all the same.
                FailOn::Drift => {
                    (row.drifted && !self.accepts(row))
                        || row.is_swept_aside()
                        || row.would_be_undone()
                }
                FailOn::Undo => is_undone_unasked(row),
                FailOn::Destroy => row.impact.destroys() && !self.lets_a_loss_pass(row),
                FailOn::Undecided => row.belongs_in_record() && row.decision().is_none(),
                FailOn::Ignores | FailOn::Unowned | FailOn::Stale => false,
            };
            failures.push(kinds.iter().copied().filter(fails).collect());
        }
        failures
    }
}

/// Whether apply would undo an older difference that nobody decided to revert. An effect of such a
/// row has no precedent of its own, and is settled along with its cause.
fn is_undone_unasked(row: &Row) -> bool {
    row.part == Some(Part::AlsoUndone)
        && row.precedent.is_some()
        && row.decision() != Some(Decision::Revert)
}

/// Whether the gate of a pull request fails on this row.
pub fn stops_a_pull_request(row: &Row) -> bool {
    is_undone_unasked(row) || (row.impact.destroys() && row.decision() != Some(Decision::Accept))
}

/// `address attribute, 80 to 10`, if apply would change the row's live value.
fn reset(row: &Row) -> Option<String> {
    const VALUE_WIDTH: usize = 40;

    if row.impact != Impact::Update || row.attribute.is_whole_resource() {
        return None;
    }
    let cells = row.cells_within(VALUE_WIDTH);
    Some(format!(
        "{}, from {} to {}",
        row.name(),
        cells.live,
        cells.planned
    ))
}

fn failing_ignores(kind: FailOn, audit: &Audit, baseline: Option<&Baseline>) -> Vec<FailingIgnore> {
    let entries: Vec<&AuditedEntry> = match kind {
        FailOn::Ignores => audit.missing_from(baseline),
        FailOn::Unowned => audit
            .entries
            .iter()
            .filter(|entry| entry.has(IgnoreFinding::NoOwner))
            .collect(),
        _ => Vec::new(),
    };

    let failing = |entry: &AuditedEntry| FailingIgnore {
        kind,
        address: entry.address.to_string(),
        attribute: entry.attribute.to_string(),
        file: entry.file.clone(),
        line: entry.line,
    };
    entries.into_iter().map(failing).collect()
}
