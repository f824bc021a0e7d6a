//! `tftriage check`

use anyhow::{Result, ensure};
use rustc_hash::FxHashSet;

use super::args::{CheckArgs, Places};
use super::job::Job;
use super::jobs::{Identity, Jobs};
use super::output::Output;
use super::reports::{self, ReportKind};
use super::{code_alone, join};
use crate::gate::{Exit, Gate};
use crate::model::text;
use crate::pull_request::PullRequest;
use crate::render::Format;
use crate::report::Report;

pub fn run(args: &CheckArgs, places: &Places, out: &mut Output) -> Result<Exit> {
    let gate = Gate {
        kinds: args.fail_on.clone(),
        strict: args.strict,
        pull_request: args.pull_request,
    };
    let plan = args.plan.plan.as_deref();

    if let Some(folder) = plan.filter(|plan| plan.is_dir()) {
        let results = join::results_in(folder)?;
        if !results.is_empty() {
            return join::run(&results, &gate, args.format, places, out);
        }
    }

    ensure_record_is_there(places)?;

    if gate.needs_no_plan() && plan.is_none() && !args.plan.more.names_a_plan() {
        return code_alone::run(&gate, args.format, places, out);
    }

    let jobs = Jobs::of(&args.plan, places, Identity::Needed)?;
    let mut pull_request = None;
    if args.pull_request {
        pull_request = Some(args.base.pull_request(places)?);
    }
    let pull_request = pull_request.as_ref();

    reports::print(&jobs, args.format, ReportKind::Check, out, |job| {
        let first = check_once(job, &gate, pull_request, args.format)?;
        if !args.twice {
            return Ok(first);
        }

        let second = check_once(job, &gate, pull_request, args.format)?;
        Ok(worse_of(first, second))
    })
}

fn check_once(
    job: &Job,
    gate: &Gate,
    pull_request: Option<&PullRequest>,
    format: Format,
) -> Result<Report> {
    let may_be_joined = format == Format::Json && !job.stack.name.is_empty();

    job.analyse(|analysis| {
        if may_be_joined {
            Report::check_for_joining(&job.stack, analysis, gate, pull_request)
        } else {
            Report::check(&job.stack, analysis, gate, pull_request)
        }
    })
}

/// Refuses a `--record-file` that names no record. With a mistyped one, no `revert` would outrank a
/// rule and no baseline would count.
fn ensure_record_is_there(places: &Places) -> Result<()> {
    let Some(file) = places.record_file.as_ref().filter(|file| !file.exists()) else {
        return Ok(());
    };

    let recorded = places.estate()?.recorded_stacks(places.dir(), &[])?;
    ensure!(
        !recorded.is_empty(),
        "--record-file {} names no record. Check the path, or write it with tftriage record.",
        file.display()
    );
    Ok(())
}

/// The worse of two reports in a row, with the failing rows that are not the same in both.
fn worse_of(first: Report, second: Report) -> Report {
    let failing = |report: &Report| -> FxHashSet<_> {
        report
            .rows
            .iter()
            .map(|row| (row.name(), row.values.clone()))
            .collect()
    };
    let mut oscillating = Vec::new();
    for (name, _) in failing(&first).symmetric_difference(&failing(&second)) {
        oscillating.push(name.clone());
    }
    oscillating.sort_by(|a, b| text::natural_order(a, b));
    oscillating.dedup();

    let mut worse = if first.exit() > second.exit() {
        first
    } else {
        second
    };
    for name in oscillating {
        worse.notes.push(format!(
            "{name} oscillates: two plans in a row disagree about it"
        ));
    }
    worse
}
