//! `check`: rows, record and coverage in, a verdict out. Missing evidence is never a pass.

use rustc_hash::FxHashMap;

use crate::ignores::baseline::Baseline;
use crate::ignores::{Audit, AuditedEntry, Finding};
use crate::plan::{Coverage, Extent};
use crate::triage::{Decision, Impact, Reason, Row};

crate::model::words! {
    /// What `check` can fail on.
    pub enum FailOn { Pending, Drift, Ignores, Unowned, Destroy, Undecided, Stale }
}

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

#[derive(Clone, Debug, Default)]
pub struct Gate {
    pub kinds: Vec<FailOn>,
    /// Acceptances are disregarded.
    pub strict: bool,
}

/// What a verdict rests on.
pub struct Evidence<'e> {
    pub rows: &'e [Row],
    /// Nothing, when no plan was given.
    pub coverage: Option<Coverage>,
    /// The audit, or why there is none.
    pub audit: Result<&'e Audit, String>,
    pub count: Option<&'e Baseline>,
    /// The files that `record` would change.
    pub stale: Vec<&'static str>,
}

#[derive(Clone, Debug, Default)]
pub struct Verdict {
    pub kinds: Vec<FailOn>,
    /// For each row, the kinds that it fails.
    pub failures: Vec<Vec<FailOn>>,
    pub failing_ignores: Vec<(FailOn, AuditedEntry)>,
    pub stale: Vec<&'static str>,
    /// Why it cannot be judged.
    pub blind_spots: Vec<String>,
    pub accepted: usize,
    /// The number of `ignore_changes` entries in the source, and in `ignore-changes.tsv`.
    pub ignores: (Option<usize>, Option<usize>),
}

impl Verdict {
    pub fn exit(&self) -> Exit {
        match () {
            _ if !self.blind_spots.is_empty() => Exit::Failed,
            _ if self.failed_kinds().is_empty() => Exit::Done,
            _ => Exit::Found,
        }
    }

    /// Each kind that failed, and on how many things.
    pub fn failed_kinds(&self) -> Vec<(FailOn, usize)> {
        let failed = self
            .failures
            .iter()
            .flatten()
            .chain(self.failing_ignores.iter().map(|(kind, _)| kind));
        let failed = failed.chain(self.stale.iter().map(|_| &FailOn::Stale));
        let counted = self
            .kinds
            .iter()
            .map(|kind| (*kind, failed.clone().filter(|other| *other == kind).count()));
        counted.filter(|(_, count)| *count > 0).collect()
    }
}

impl FailOn {
    pub fn needs_a_plan(self) -> bool {
        !matches!(self, FailOn::Ignores | FailOn::Unowned)
    }

    fn blind_spot(self, evidence: &Evidence) -> Option<String> {
        let needs_source =
            !self.needs_a_plan() || (self == FailOn::Stale && evidence.count.is_some());
        if let Some(why) = evidence.audit.as_ref().err().filter(|_| needs_source) {
            return Some(why.clone());
        }
        let coverage = evidence.coverage?;
        let is_blind = coverage.extent >= Extent::Partial
            || match self {
                FailOn::Pending | FailOn::Destroy => coverage.extent == Extent::RefreshOnly,
                FailOn::Drift => !coverage.refreshed,
                FailOn::Undecided => !coverage.is_complete(),
                FailOn::Ignores | FailOn::Unowned | FailOn::Stale => false,
            };
        coverage.caveat().filter(|_| is_blind).map(str::to_owned)
    }
}

impl Gate {
    pub fn judge(&self, evidence: Evidence) -> Verdict {
        let mut kinds = self.kinds.clone();
        if kinds.is_empty() {
            kinds = [FailOn::Pending, FailOn::Drift]
                .into_iter()
                .chain(evidence.count.map(|_| FailOn::Ignores))
                .collect();
        }
        kinds.sort();
        kinds.dedup();
        let is_accepted = |row: &Row| !self.strict && row.decision() == Some(Decision::Accept);
        let follows = follow_from(evidence.rows, &is_accepted);
        let fails = |row: &Row, follows: bool, kind: FailOn| match kind {
            FailOn::Pending => row.is_pending() && !is_accepted(row) && !follows,
            FailOn::Drift => (row.drifted && !is_accepted(row)) || row.is_swept_aside(),
            FailOn::Destroy => row.impact.destroys(),
            FailOn::Undecided => row.belongs_in_record() && row.decision().is_none(),
            FailOn::Ignores | FailOn::Unowned | FailOn::Stale => false,
        };
        let failures = evidence.rows.iter().zip(follows).map(|(row, follows)| {
            kinds
                .iter()
                .copied()
                .filter(|kind| fails(row, follows, *kind))
                .collect()
        });
        let mut failing_ignores = Vec::new();
        for (kind, audit) in kinds
            .iter()
            .flat_map(|kind| evidence.audit.iter().map(move |audit| (*kind, audit)))
        {
            let failing = match kind {
                FailOn::Ignores => audit.missing_from(evidence.count),
                FailOn::Unowned => audit
                    .entries
                    .iter()
                    .filter(|ignore| ignore.has(Finding::NoOwner))
                    .collect(),
                _ => Vec::new(),
            };
            failing_ignores.extend(failing.into_iter().map(|ignore| (kind, ignore.clone())));
        }
        let mut blind_spots: Vec<String> = kinds
            .iter()
            .filter_map(|kind| kind.blind_spot(&evidence))
            .collect();
        blind_spots.sort();
        blind_spots.dedup();
        Verdict {
            failures: failures.collect(),
            failing_ignores,
            blind_spots,
            accepted: evidence.rows.iter().filter(|row| is_accepted(row)).count(),
            ignores: (
                evidence.audit.ok().map(|audit| audit.entries.len()),
                evidence.count.map(|count| count.entries().count()),
            ),
            stale: if kinds.contains(&FailOn::Stale) {
                evidence.stale
            } else {
                Vec::new()
            },
            kinds,
        }
    }
}

/// For each row, whether it is an effect that follows from accepted rows alone.
fn follow_from(rows: &[Row], is_accepted: &dyn Fn(&Row) -> bool) -> Vec<bool> {
    if !rows.iter().any(is_accepted) {
        return vec![false; rows.len()];
    }
    let has_causes = |row: &Row| {
        !row.causes.is_empty() && !row.guess && !row.impact.destroys() && !is_accepted(row)
    };
    // For each resource that has a reason to change: how many of its reasons are not settled yet.
    let mut unsettled: FxHashMap<&str, usize> = FxHashMap::default();
    let mut waiting_for: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (index, row) in rows.iter().enumerate() {
        if row.impact.changes_the_object()
            || matches!(row.reason, Reason::Upstream | Reason::DeferredRead)
            || has_causes(row)
        {
            *unsettled.entry(&row.address).or_default() += usize::from(!is_accepted(row));
            row.causes
                .iter()
                .filter(|_| has_causes(row))
                .for_each(|cause| waiting_for.entry(cause).or_default().push(index));
        }
    }
    let mut open_causes: Vec<usize> = rows.iter().map(|row| row.causes.len()).collect();
    let mut settled: Vec<&str> = unsettled
        .iter()
        .filter(|(_, left)| **left == 0)
        .map(|(address, _)| *address)
        .collect();
    while let Some(address) = settled.pop() {
        for index in waiting_for.remove(address).unwrap_or_default() {
            open_causes[index] -= 1;
            if let Some(left) = unsettled
                .get_mut(&*rows[index].address)
                .filter(|_| open_causes[index] == 0)
            {
                *left -= 1;
                settled.extend((*left == 0).then_some(&*rows[index].address));
            }
        }
    }
    let follows = |(row, open): (&Row, usize)| match row.reason {
        Reason::Recomputed => {
            row.impact == Impact::Effect && unsettled.get(&*row.address) == Some(&0)
        }
        _ => has_causes(row) && open == 0,
    };
    rows.iter().zip(open_causes).map(follows).collect()
}
