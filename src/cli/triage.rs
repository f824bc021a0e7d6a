//! `tftriage` with no command: the triage.

use anyhow::Result;

use super::args::{Places, TriageArgs};
use super::jobs::{Identity, Jobs};
use super::output::Output;
use super::reports::{self, ReportKind};
use crate::gate::Exit;
use crate::report::Report;
use crate::unmanaged;

pub fn run(args: &TriageArgs, places: &Places, out: &mut Output) -> Result<Exit> {
    let jobs = Jobs::of(&args.plan, places, Identity::Optional)?;

    let listed = unmanaged::read(&args.listing, places.dir())?;

    reports::print(&jobs, args.format, ReportKind::Triage, out, |job| {
        job.analyse(|mut analysis| {
            unmanaged::diagnose(&mut analysis, &listed);
            Report::triage(&job.stack, analysis, &args.filter)
        })
    })
}
