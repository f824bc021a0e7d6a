//! `tftriage record`

use anyhow::{Result, ensure};

use super::args::{self, Places};
use super::{Output, stacks, warn};
use crate::files;
use crate::gate::Exit;
use crate::model::date::today;
use crate::model::text;
use crate::plan::Extent;
use crate::record::Event;
use crate::report::RecordFiles;
use crate::stack::Stack;
use crate::triage::{ConfigStatus, FOREIGN_PLAN, Triage};

/// How many rows of each event are named.
const NAMED: usize = 10;

pub fn run(args: &args::RecordArgs, places: &Places, out: &mut Output) -> Result<Exit> {
    let jobs = stacks::jobs(args.plan.plan.as_deref(), &args.plan.more, places)?;
    let mut worst = Exit::Done;
    let work = |job: &stacks::Job| {
        write(
            &job.stack,
            &job.analyse(|analysis, _| Ok(analysis.into_triage()))?,
            args.prune,
        )
    };
    stacks::each(&jobs, work, |job, written| {
        let stack = if job.stack.name.is_empty() {
            String::new()
        } else {
            format!("{}: ", job.stack.name)
        };
        let Recorded {
            account,
            warnings,
            exit,
        } = written.unwrap_or_else(|error| Recorded {
            account: String::new(),
            warnings: vec![format!("{error:#}")],
            exit: Exit::Failed,
        });
        out.print(&account);
        warnings
            .iter()
            .for_each(|warning| warn(&format!("{stack}{warning}")));
        worst = worst.max(exit);
    });
    Ok(worst)
}

pub struct Recorded {
    pub account: String,
    warnings: Vec<String>,
    exit: Exit,
}

pub fn write(stack: &Stack, triage: &Triage, prune: bool) -> Result<Recorded> {
    ensure!(
        !matches!(triage.config, ConfigStatus::Foreign),
        FOREIGN_PLAN
    );
    let (location, _lock) = (&stack.location, stack.location.lock()?);
    let mut stored = RecordFiles::load(location)?;
    let is_first = stored.record.is_none();
    let reconciled = stored
        .record
        .unwrap_or_default()
        .reconcile(triage, prune, today());
    let changed = reconciled.record.save(&location.record)?;
    let events: Vec<&[(Event, String)]> = reconciled.events.chunk_by(|a, b| a.0 == b.0).collect();
    let counts: Vec<String> = events
        .iter()
        .map(|events| format!("{} {}", events.len(), events[0].0))
        .collect();
    let undecided = reconciled
        .record
        .entries
        .iter()
        .filter(|entry| entry.awaits_decision(today()))
        .count();
    let news = if !counts.is_empty() {
        counts.join(", ")
    } else if changed {
        "written".to_owned()
    } else {
        "unchanged".to_owned()
    };
    let name = |path| text::one_line(&files::portable(path)).into_owned();
    let mut account = format!(
        "{}: {news}; {}, {undecided} undecided\n",
        name(&location.record),
        text::count(reconciled.record.entries.len(), "row")
    );
    for events in events
        .into_iter()
        .filter(|events| !is_first && !matches!(events[0].0, Event::Updated | Event::Gone))
    {
        account.extend(
            events
                .iter()
                .take(NAMED)
                .map(|(event, row)| format!("  {event:<9} {row}\n")),
        );
        account.extend(
            (events.len() > NAMED)
                .then(|| format!("  {:<9} and {} more\n", "", events.len() - NAMED)),
        );
    }
    stored.record = Some(reconciled.record);
    let mut warnings = Vec::from_iter(
        triage
            .coverage
            .caveat()
            .map(|caveat| format!("{caveat}; rows outside it were left as they were")),
    );
    let mut is_whole = triage.coverage.extent != Extent::Errored;
    match stored.audit(&triage.config) {
        Ok(audit) => {
            let before = stored
                .count
                .as_ref()
                .map(|count| count.entries().count())
                .map(|before| format!(", was {before}"))
                .unwrap_or_default();
            stored
                .count
                .unwrap_or_default()
                .updated(audit.lines(), prune)
                .save(&location.count)?;
            account += &format!(
                "{}: {}{before}\n",
                name(&location.count),
                text::count(audit.entries.len(), "entry")
            );
        }
        Err(why) => {
            is_whole &= matches!(triage.config, ConfigStatus::Missing);
            warnings.push(format!(
                "{why}, so {} was not written",
                name(&location.count)
            ));
        }
    }
    if let Some(path) = if is_first {
        location.allow_merges()?
    } else {
        None
    } {
        account += &format!(
            "{}: lets git merge decisions on neighbouring rows\n",
            name(&path)
        );
    }
    Ok(Recorded {
        account,
        warnings,
        exit: if is_whole { Exit::Done } else { Exit::Failed },
    })
}
