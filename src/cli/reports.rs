//! Printing the reports of one stack or of many, for the triage and `check`.

use anyhow::Result;

use super::stacks::{self, Job};
use super::{Output, warn};
use crate::gate::Exit;
use crate::render::{Format, Printer, Style};
use crate::report::{Failure, Purpose, Report};

pub fn report(job: &Job, purpose: &Purpose) -> Result<Report> {
    job.analyse(|analysis, settings| {
        Report::new(&job.stack, analysis.into_triage(), settings, purpose)
    })
}

pub fn print(
    jobs: &[Job],
    format: Format,
    is_check: bool,
    out: &mut Output,
    report: impl Fn(&Job) -> Result<Report> + Sync,
) -> Result<Exit> {
    let style = Style {
        format,
        terminal: out.terminal,
        several_stacks: jobs.len() > 1,
        is_check,
    };
    let render = |job: &Job| {
        report(job).map(|report| {
            let notes = if style.drops_notes() {
                crate::render::notes(&report)
            } else {
                Vec::new()
            };
            (report.exit(), notes, style.render(report))
        })
    };
    // One stack that cannot be read prints nothing at all, so that no reader takes a header for a clean plan.
    let only = if let [only] = jobs {
        Some(render(only)?)
    } else {
        None
    };
    let (mut print, mut worst) = (|text: &str| out.print(text), Exit::Done);
    let mut printer = Printer::new(style, &mut print);
    let mut take = |job: &Job, result: Result<(Exit, Vec<String>, _)>| {
        let stack = if style.several_stacks {
            format!("{}: ", job.stack.name)
        } else {
            String::new()
        };
        match result {
            Ok((exit, notes, render)) => {
                worst = worst.max(exit);
                notes
                    .iter()
                    .for_each(|note| warn(&format!("{stack}{note}")));
                printer.add(render);
            }
            Err(error) => {
                worst = Exit::Failed;
                warn(&format!("{stack}{error:#}"));
                printer.add_failure(Failure {
                    stack: job.stack.name.clone(),
                    message: format!("{error:#}"),
                });
            }
        }
    };
    match only {
        Some(only) => take(&jobs[0], Ok(only)),
        None => stacks::each(jobs, render, take),
    }
    printer.finish(worst);
    Ok(worst)
}
