//! The triage and `check`, which both print reports.

use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::args::{self, Places};
use super::stacks::{self, Job, Plans};
use super::{Output, warn};
use crate::gate::{Exit, Gate};
use crate::model::text;
use crate::plan::PlanSet;
use crate::render::{Failure, Format, Printer, Style};
use crate::report::{Purpose, Report};
use crate::row::Row;
use crate::source::{Flavour, Source};
use crate::triage::Code;

pub fn triage(args: &args::Triage, places: &Places, out: &mut Output) -> Result<Exit> {
    let jobs = stacks::jobs(args.plan.plan.as_deref(), &args.plan.more, places)?;
    print(&jobs, args.view.format, false, out, |job| {
        report(job, &Purpose::Triage(&args.view.filter))
    })
}

pub fn check(args: &args::Check, places: &Places, out: &mut Output) -> Result<Exit> {
    let (gate, more) = (
        Gate {
            kinds: args.fail_on.clone(),
            strict: args.strict,
        },
        &args.plan.more,
    );
    let names_a_plan = args.plan.plan.is_some()
        || more.run
        || more.no_refresh_plan.is_some()
        || more.refresh_only_plan.is_some();
    if !names_a_plan && !gate.kinds.is_empty() && !gate.kinds.iter().any(|kind| kind.needs_a_plan())
    {
        let jobs = [Job {
            stack: places.stack(Vec::new())?,
            plans: Plans::Files(PlanSet::default()),
        }];
        return print(&jobs, args.format, true, out, |job| {
            let source = Source::load(&job.stack.dir, Flavour::Either);
            Report::without_plan(
                &job.stack,
                &if source.is_empty() {
                    Code::Missing
                } else {
                    Code::Found(Arc::new(source))
                },
                &gate,
            )
        });
    }
    let jobs = stacks::jobs(args.plan.plan.as_deref(), more, places)?;
    print(&jobs, args.format, true, out, |job| {
        if args.twice {
            twice(job, &gate)
        } else {
            report(job, &Purpose::Check(&gate))
        }
    })
}

fn report(job: &Job, purpose: &Purpose) -> Result<Report> {
    job.analyse(|analysis, settings| {
        Report::new(&job.stack, analysis.into_triage(), settings, purpose)
    })
}

/// The worse of two reports in a row, with the failing rows that are not the same in both.
fn twice(job: &Job, gate: &Gate) -> Result<Report> {
    let (first, second) = (
        report(job, &Purpose::Check(gate))?,
        report(job, &Purpose::Check(gate))?,
    );
    let seen = |report: &Report| {
        report
            .rows
            .iter()
            .map(|row: &Row| (row.name(), row.values.clone()))
            .collect::<FxHashSet<_>>()
    };
    let mut oscillating: Vec<String> = seen(&first)
        .symmetric_difference(&seen(&second))
        .map(|(name, _)| name.clone())
        .collect();
    oscillating.sort_by(|a, b| text::natural_order(a, b));
    oscillating.dedup();
    let mut worse = if first.exit() > second.exit() {
        first
    } else {
        second
    };
    worse.notes.extend(
        oscillating
            .iter()
            .map(|name| format!("{name} oscillates: two plans in a row disagree about it")),
    );
    Ok(worse)
}

fn print(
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
            (report.exit(), notes, style.piece(report))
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
            Ok((exit, notes, piece)) => {
                worst = worst.max(exit);
                notes
                    .iter()
                    .for_each(|note| warn(&format!("{stack}{note}")));
                printer.add(piece);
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
