//! `tftriage` with no command: the triage.

use anyhow::Result;

use super::Output;
use super::args::{self, Places};
use super::stacks::{self};
use crate::gate::Exit;
use crate::report::Purpose;

use super::reports::{print, report};

pub fn run(args: &args::TriageArgs, places: &Places, out: &mut Output) -> Result<Exit> {
    let jobs = stacks::jobs(args.plan.plan.as_deref(), &args.plan.more, places)?;
    print(&jobs, args.view.format, false, out, |job| {
        report(job, &Purpose::Triage(&args.view.filter))
    })
}
