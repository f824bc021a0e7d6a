//! `tftriage record`

mod account;
mod baselines;
mod on_disk;

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::args::{Places, RecordArgs};
use super::job::Job;
use super::jobs::{Identity, Jobs};
use super::output::{Output, warn};
use crate::freshness;
use crate::gate::{Exit, stops_a_pull_request};
use crate::ignores::Audit;
use crate::ignores::baseline::Baseline;
use crate::model::date::today;
use crate::plan::Extent;
use crate::pull_request::PullRequest;
use crate::record::{self, ANOTHER_STATE, Reconciled, Record, store};
use crate::report::RecordFiles;
use crate::stack::Stack;
use crate::triage::{ConfigStatus, FOREIGN_PLAN, Triage};
use baselines::{Baselines, IgnoreCounts};
use on_disk::OnDisk;

pub fn run(args: &RecordArgs, places: &Places, out: &mut Output) -> Result<Exit> {
    let jobs = Jobs::of(&args.plan, places, Identity::Needed)?;

    let mut pull_request = None;
    if args.pull_request {
        pull_request = Some(args.base.pull_request(places)?);
    }
    let portion = match &pull_request {
        Some(pull_request) => Portion::PullRequest(pull_request),
        None if args.prune => Portion::Pruning,
        None => Portion::Everything,
    };

    let work = |job: &Job| record_stack(job, portion);
    let mut worst = Exit::Done;
    let mut baselines = Baselines::of(jobs.all.iter().map(|job| &job.stack));
    jobs.each(work, |job, written| {
        let recorded = written.unwrap_or_else(|error| Recorded {
            account: String::new(),
            ignores: None,
            warnings: vec![format!("{error:#}")],
            exit: Exit::Failed,
        });

        out.print(&recorded.account);
        if let Some(line) = baselines.line_after(&job.stack, recorded.ignores) {
            out.print(&line);
        }
        for warning in &recorded.warnings {
            warn(&job.stack.named(warning));
        }
        worst = worst.max(recorded.exit);
    });
    Ok(worst)
}

fn record_stack(job: &Job, portion: Portion) -> Result<Recorded> {
    let stack = &job.stack;
    let mut notes = Vec::new();

    let mut triage = job.analyse(|analysis| {
        // An old plan would resolve rows that are still there, and tie decisions to the wrong code.
        if analysis.config.usable().is_some()
            && let Some(doubt) = freshness::doubt(&analysis, stack)
        {
            bail!("{doubt}. Nothing was recorded.");
        }

        let record = OnDisk::read(&stack.location.record, store::settle_conflict, store::load)?;
        let record = record.content.as_ref();
        let mut triage = record::triage(&analysis, record);

        if stack.is_declared && !analysis.is_fresh && !portion.prunes() {
            let is_another_stacks =
                record.is_some_and(|record| record.is_of_another_state(&triage.objects));
            ensure!(!is_another_stacks, "{ANOTHER_STATE}. Nothing was recorded.");
        }

        if let Portion::PullRequest(pull_request) = portion {
            notes = pull_request.sort_rows(stack, &analysis, record, &mut triage)?;
        }
        Ok(triage)
    })?;

    let mut recorded = write(stack, &mut triage, portion)?;
    recorded.warnings.extend(notes);
    Ok(recorded)
}

/// How much of a plan goes into the record.
#[derive(Clone, Copy)]
enum Portion<'p> {
    Everything,
    /// Everything, and resolved lines are removed.
    Pruning,
    /// Only the rows that stop a pull request. No other line changes.
    PullRequest(&'p PullRequest),
}

impl Portion<'_> {
    fn prunes(self) -> bool {
        matches!(self, Portion::Pruning)
    }
}

struct Recorded {
    /// What was written to the record, for standard output.
    account: String,
    /// Nothing, where the baseline was not written.
    ignores: Option<IgnoreCounts>,
    warnings: Vec<String>,
    exit: Exit,
}

/// Brings both of a stack's files up to date. One that would say the same is not touched.
fn write(stack: &Stack, triage: &mut Triage, portion: Portion) -> Result<Recorded> {
    ensure!(
        !matches!(triage.config, ConfigStatus::Foreign),
        FOREIGN_PLAN
    );
    let location = &stack.location;
    let _lock = location.lock()?;

    // Both are read before either is written.
    let record = OnDisk::read(&location.record, store::settle_conflict, store::load)?;
    let baseline = OnDisk::read(
        &location.baseline,
        Baseline::settle_conflict,
        Baseline::load,
    )?;

    let empty = Record::default();
    let old = record.content.as_ref().unwrap_or(&empty);
    let reconciled = reconcile(old, stack, triage, portion);
    if record.needs_writing(&reconciled.record) {
        store::save(&reconciled.record, &location.record)?;
    }

    let mut recorded = Recorded {
        account: account::of(&location.record, &record, &reconciled),
        ignores: None,
        warnings: account::warnings(stack, triage, &reconciled),
        exit: if triage.coverage.extent == Extent::Errored {
            Exit::Failed
        } else {
            Exit::Done
        },
    };

    let files = RecordFiles::new(Some(reconciled.record), baseline.content.clone());
    match files.audit(&triage.config) {
        Ok(audit) => {
            recorded.ignores = Some(write_baseline(
                &location.baseline,
                &baseline,
                &audit,
                portion,
            )?);
        }
        Err(why) => {
            let file = account::name(&location.baseline);
            recorded
                .warnings
                .push(format!("{why}, so {file} was not written"));
            if !matches!(triage.config, ConfigStatus::Missing) {
                recorded.exit = Exit::Failed;
            }
        }
    }
    Ok(recorded)
}

/// The `old` record with this portion of the plan in it.
fn reconcile(old: &Record, stack: &Stack, triage: &mut Triage, portion: Portion) -> Reconciled {
    let mut reconciled = record::apply(old, &stack.settings.accept, triage, today());

    match portion {
        Portion::Everything => {}
        Portion::Pruning => {
            if stack.is_declared && triage.coverage.is_complete() {
                reconciled.resolve_elsewhere();
            }
            reconciled.prune();
        }
        Portion::PullRequest(pull_request) => {
            let is_wanted = |row: usize| stops_a_pull_request(&triage.rows[row]);
            reconciled.keep_only(old, pull_request.base_id(), is_wanted);
        }
    }
    reconciled
}

/// Brings `ignore-changes.tsv` up to date.
fn write_baseline(
    path: &Path,
    before: &OnDisk<Baseline>,
    audit: &Audit,
    portion: Portion,
) -> Result<IgnoreCounts> {
    let old = before.content.clone().unwrap_or_default();
    let mut updated = old.updated(audit.lines());
    if portion.prunes() {
        updated.prune();
    }
    if before.needs_writing(&updated) {
        updated.save(path)?;
    }

    Ok(IgnoreCounts {
        now: audit.entries.len(),
        before: before.content.as_ref().map(|old| old.entries().count()),
    })
}
