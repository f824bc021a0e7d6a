//! `tftriage` with no command: the triage.

use anyhow::Result;

use super::args::{Places, TriageArgs};
use super::jobs::{Identity, Jobs};
use super::output::Output;
use super::reports;
use crate::gate::Exit;
use crate::report::Report;

pub fn run(args: &TriageArgs, places: &Places, out: &mut Output) -> Result<Exit> {
    let jobs = Jobs::with_plans(
        args.plan.plan.as_deref(),
        &args.plan.more,
        places,
        Identity::Optional,
    )?;

    reports::print(&jobs, args.format, false, out, |job| {
        job.analyse(|analysis| Report::triage(&job.stack, analysis, &args.filter))
    })
}
