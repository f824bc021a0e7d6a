//! `tftriage check`

use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::Output;
use super::args::{self, Places};
use super::stacks::{self, Job, PlanSource};
use crate::config::{Config, Flavour};
use crate::gate::{Exit, Gate};
use crate::model::text;
use crate::plan::PlanSet;
use crate::report::{Purpose, Report};
use crate::triage::{ConfigStatus, Row};

use super::reports::{print, report};

pub fn run(args: &args::CheckArgs, places: &Places, out: &mut Output) -> Result<Exit> {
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
            plans: PlanSource::Files(PlanSet::default()),
        }];
        return print(&jobs, args.format, true, out, |job| {
            let config = Config::load(&job.stack.dir, Flavour::Either);
            Report::without_plan(
                &job.stack,
                &if config.is_empty() {
                    ConfigStatus::Missing
                } else {
                    ConfigStatus::Found(Arc::new(config))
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
