//! `tftriage record`

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::args::{Places, RecordArgs};
use super::job::Job;
use super::jobs::{Identity, Jobs};
use super::output::{Output, warn};
use crate::files;
use crate::freshness;
use crate::gate::{Exit, stops_a_pull_request};
use crate::ignores::Audit;
use crate::ignores::baseline::Baseline;
use crate::model::date::today;
use crate::model::text;
use crate::plan::Extent;
use crate::pull_request::PullRequest;
use crate::record::{self, ANOTHER_STATE, Event, Reconciled, Record, store};
use crate::report::RecordFiles;
use crate::stack::Stack;
use crate::triage::{ConfigStatus, FOREIGN_PLAN, Triage};

/// How many rows of each event are named.
const NAMED: usize = 10;

pub fn run(args: &RecordArgs, places: &Places, out: &mut Output) -> Result<Exit> {
    let jobs = Jobs::with_plans(
        args.plan.plan.as_deref(),
        &args.plan.more,
        places,
        Identity::Needed,
    )?;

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
    jobs.each(work, |job, written| {
        let recorded = written.unwrap_or_else(|error| Recorded {
            account: String::new(),
            warnings: vec![format!("{error:#}")],
            exit: Exit::Failed,
        });

        out.print(&recorded.account);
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

        let mut triage = analysis.triage_for_record();
        if stack.is_declared && !analysis.is_fresh && !portion.prunes() {
            // A file in conflict is read, and reported on, further down.
            let record = store::load(&stack.location.record).unwrap_or_default();
            let is_another_stacks =
                record.is_some_and(|record| record.is_of_another_state(&triage.objects));
            ensure!(!is_another_stacks, "{ANOTHER_STATE}. Nothing was recorded.");
        }

        if let Portion::PullRequest(pull_request) = portion {
            let record = OnDisk::read(&stack.location.record, store::settle_conflict, store::load)?;
            notes =
                pull_request.sort_rows(stack, &analysis, record.content.as_ref(), &mut triage)?;
        }
        Ok(triage)
    })?;

    let mut recorded = write(stack, &mut triage, portion)?;
    recorded.warnings.extend(notes);
    Ok(recorded)
}

/// How much of a plan goes into the record.
#[derive(Clone, Copy)]
pub enum Portion<'p> {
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

pub struct Recorded {
    /// What was written, for standard output.
    pub account: String,
    warnings: Vec<String>,
    exit: Exit,
}

/// Brings both of a stack's files up to date. One that would say the same is not touched.
pub fn write(stack: &Stack, triage: &mut Triage, portion: Portion) -> Result<Recorded> {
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

    let old = record.content.clone().unwrap_or_default();
    let mut reconciled = record::apply(&old, &stack.settings.accept, triage, today());
    if let Portion::PullRequest(pull_request) = portion {
        let is_wanted = |row: usize| stops_a_pull_request(&triage.rows[row]);
        reconciled.keep_only(&old, pull_request.base_id(), is_wanted);
    }

    let prune = portion.prunes();
    if prune {
        if stack.is_declared && triage.coverage.is_complete() {
            reconciled.resolve_elsewhere();
        }
        reconciled.prune();
    }

    let is_written = record.needs_writing(&reconciled.record);
    if is_written {
        store::save(&reconciled.record, &location.record)?;
    }

    let mut recorded = Recorded {
        account: account(&location.record, &record, &reconciled, is_written),
        warnings: warnings(stack, triage, &reconciled),
        exit: if triage.coverage.extent == Extent::Errored {
            Exit::Failed
        } else {
            Exit::Done
        },
    };

    let files = RecordFiles::new(Some(reconciled.record), baseline.content.clone());
    match files.audit(&triage.config) {
        Ok(audit) => {
            recorded.account += &write_baseline(&location.baseline, &baseline, &audit, prune)?
        }
        Err(why) => {
            let file = name(&location.baseline);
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

/// Brings `ignore-changes.tsv` up to date, and gives a line that says how many entries it has.
fn write_baseline(
    path: &Path,
    before: &OnDisk<Baseline>,
    audit: &Audit,
    prune: bool,
) -> Result<String> {
    let old = before.content.clone().unwrap_or_default();
    let updated = old.updated(audit.lines(), prune);
    if before.needs_writing(&updated) {
        updated.save(path)?;
    }

    let mut line = format!(
        "{}: {}",
        name(path),
        text::count(audit.entries.len(), "entry")
    );
    if let Some(old) = &before.content {
        line += &format!(", was {}", old.entries().count());
    }
    Ok(line + "\n")
}

/// What a committed file says now.
struct OnDisk<T> {
    /// Nothing, where there is no file.
    content: Option<T>,
    had_conflict: bool,
}

type Load<T> = fn(&Path) -> Result<Option<T>>;

impl<T: PartialEq> OnDisk<T> {
    fn read(path: &Path, settle_conflict: Load<T>, load: Load<T>) -> Result<OnDisk<T>> {
        let settled = settle_conflict(path)?;
        Ok(OnDisk {
            had_conflict: settled.is_some(),
            content: if settled.is_some() {
                settled
            } else {
                load(path)?
            },
        })
    }

    fn needs_writing(&self, new: &T) -> bool {
        self.had_conflict || self.content.as_ref() != Some(new)
    }
}

fn name(path: &Path) -> String {
    text::one_line(&files::portable(path)).into_owned()
}

/// One line of counts, and then the rows that someone should look at.
fn account(
    path: &Path,
    before: &OnDisk<Record>,
    reconciled: &Reconciled,
    is_written: bool,
) -> String {
    let by_event: Vec<&[(Event, String)]> = reconciled.events.chunk_by(|a, b| a.0 == b.0).collect();

    let mut news = Vec::new();
    if before.had_conflict {
        news.push("conflict settled".to_owned());
    }
    for events in &by_event {
        news.push(format!("{} {}", events.len(), events[0].0));
    }
    if news.is_empty() {
        news.push(if is_written { "written" } else { "unchanged" }.to_owned());
    }

    let entries = &reconciled.record.entries;
    let undecided = entries
        .iter()
        .filter(|entry| entry.awaits_decision(today()))
        .count();
    let rows = text::count(entries.len(), "row");
    let mut account = format!(
        "{}: {}; {rows}, {undecided} undecided\n",
        name(path),
        news.join(", ")
    );

    for events in by_event {
        if before.content.is_none() || matches!(events[0].0, Event::Updated | Event::Gone) {
            continue;
        }
        for (event, row) in events.iter().take(NAMED) {
            account += &format!("  {event:<9} {row}\n");
        }
        if events.len() > NAMED {
            account += &format!("  {:<9} and {} more\n", "", events.len() - NAMED);
        }
    }
    account
}

fn warnings(stack: &Stack, triage: &Triage, reconciled: &Reconciled) -> Vec<String> {
    let mut warnings = Vec::new();

    if let Some(caveat) = triage.coverage.caveat() {
        warnings.push(format!("{caveat}; rows outside it were left as they were"));
    }

    let advice = if stack.is_declared {
        "If they are gone for good, --prune removes their lines"
    } else {
        "If they are another environment's, give each its own record with [[stack]] in tftriage.toml"
    };
    if !reconciled.elsewhere.is_empty() {
        let rows = text::count(reconciled.elsewhere.len(), "decided row");
        warnings.push(format!(
            "this plan does not hold the objects of {rows}, which stay as they are. {advice}"
        ));
    }
    if reconciled.dropped_elsewhere > 0 && !stack.is_declared {
        let rows = text::count(reconciled.dropped_elsewhere, "undecided row");
        warnings.push(format!("this plan does not hold the objects of {rows}, so decide now means this plan's rows. {advice}"));
    }
    if let Some(path) = stack.location.union_merge_setting() {
        warnings.push(format!(
            "take the line with merge=union out of {}: it brings withdrawn decisions back, and \
             record now settles conflicts itself",
            name(&path)
        ));
    }
    warnings
}
