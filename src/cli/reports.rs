//! Printing the reports of one stack or of many, for the triage and `check`.

use std::collections::BTreeMap;

use anyhow::Result;

use super::job::{Job, PlanSource};
use super::jobs::Jobs;
use super::output::{Output, warn};
use crate::gate::Exit;
use crate::parallel;
use crate::render::{self, Format, Printer, Rendered, Style};
use crate::report::{self, FailedStack, Report, SettingUse};

/// The command that the reports are for.
#[derive(Clone, Copy, PartialEq)]
pub enum ReportKind {
    Triage,
    Check,
}

/// What is kept of a report once the thread that made it is done.
struct Printable {
    exit: Exit,
    /// Those that the format has no place for.
    notes: Vec<String>,
    shared_settings: Vec<SettingUse>,
    rendered: Rendered,
}

impl Printable {
    fn of(mut report: Report, style: Style) -> Printable {
        Printable {
            exit: report.exit(),
            notes: if style.drops_notes() {
                render::notes(&report)
            } else {
                Vec::new()
            },
            shared_settings: std::mem::take(&mut report.shared_settings),
            rendered: style.render(report),
        }
    }
}

/// Prints what `report` makes of each job, and gives the worst of their exits.
pub fn print(
    jobs: &Jobs,
    format: Format,
    kind: ReportKind,
    out: &mut Output,
    report: impl Fn(&Job) -> Result<Report> + Sync,
) -> Result<Exit> {
    let lacks_a_plan = jobs
        .all
        .iter()
        .any(|job| matches!(job.plans, PlanSource::Missing(_)));
    let style = Style {
        format,
        terminal: out.terminal,
        several_stacks: jobs.is_estate || lacks_a_plan,
        is_check: kind == ReportKind::Check,
    };
    let printable = |job: &Job| Ok(Printable::of(report(job)?, style));

    // A lone stack that cannot be read prints nothing at all, so that no reader takes a header for
    // a clean plan.
    let mut lone = None;
    if !style.several_stacks
        && let [job] = &jobs.all[..]
    {
        parallel::start_the_only_job();
        let named = |error| anyhow::anyhow!("{}", job.stack.named(&format!("{error:#}")));
        lone = Some((job, printable(job).map_err(named)?));
    }

    let mut write = |text: &str| out.print(text);
    let mut printer = Printer::new(style, &mut write);
    let mut worst = Exit::Done;
    let mut is_needed: BTreeMap<String, bool> = BTreeMap::new();

    let mut take = |job: &Job, result: Result<Printable>| match result {
        Ok(printable) => {
            worst = worst.max(printable.exit);
            for note in &printable.notes {
                warn(&job.stack.named(note));
            }
            for setting in printable.shared_settings {
                *is_needed.entry(setting.label).or_default() |= setting.is_needed;
            }
            printer.add(printable.rendered);
        }
        Err(error) => {
            worst = Exit::Failed;
            let failure = FailedStack::of(&job.stack, &format!("{error:#}"));
            warn(&job.stack.named(&failure.message));
            printer.add_failure(failure);
        }
    };
    match lone {
        Some((job, printable)) => take(job, Ok(printable)),
        None => jobs.each(printable, take),
    }
    printer.finish(worst, jobs.shard.as_ref());

    // Only all the stacks together can say that a rule which they share is of no use.
    if jobs.is_everything && worst != Exit::Failed {
        for (label, _) in is_needed.iter().filter(|(_, is_needed)| !**is_needed) {
            warn(&report::unused(label));
        }
    }
    Ok(worst)
}
