//! `tftriage adopt`: code and import blocks for the listed objects that are in no state.

use anyhow::Result;

use super::args::{AdoptArgs, MorePlans, Places};
use super::jobs::{Identity, Jobs};
use super::output::Output;
use super::unmanaged::take_stock;
use crate::adopt::{self, Adoptee, Adoption, ExistingCode, Fate};
use crate::gate::Exit;
use crate::model::text;
use crate::render::adoption::AdoptionReport;
use crate::unmanaged::Inventory;

pub fn run(args: &AdoptArgs, places: &Places, out: &mut Output) -> Result<Exit> {
    let running = MorePlans::running(&args.engine);
    let mut target = None;
    let mut planned = Vec::new();

    if args.write {
        let jobs = Jobs::with_plans(None, &running, places, Identity::Needed)?;
        target = Some(jobs.single("adopt --write")?);
    }

    // `--stack` says where the code goes. What any other stack has must not be adopted again.
    let everywhere = places.with_every_stack();
    if args.write || args.run || args.listings.plan.is_empty() {
        planned = Jobs::with_plans(None, &running, &everywhere, Identity::Needed)?.all;
    }

    let stack = target.as_ref().map(|job| &*job.stack.name);
    let mut existing = ExistingCode::default();
    let mut inventory = take_stock(&args.listings, &planned, &everywhere, |job, analysis| {
        if let Some(stack) = stack {
            existing.add_stack(analysis, analysis.is_fresh && job.stack.name == stack);
        }
    })?;

    let mut adoptees = adopt::select(&mut inventory, &args.select, stack);
    let idle_because = why_idle(&adoptees, &inventory, args);

    let mut adoption = Adoption::default();
    if idle_because.is_none()
        && let Some(job) = target
    {
        let engine = args.engine.find(&job.stack)?;
        adoption = adopt::adopt(
            &engine,
            &mut adoptees,
            existing,
            &job.stack.settings.secrets,
        )?;
        adoption.plans += planned.len();
    }

    let report = AdoptionReport {
        adoptees: &adoptees,
        adoption: &adoption,
        is_preview: !args.write,
        idle_because,
    };
    out.print(
        &report
            .listing()
            .render(args.format, || report.table(out.terminal)),
    );
    Ok(if report.falls_short() {
        Exit::Failed
    } else {
        Exit::Done
    })
}

/// Why there is nothing to adopt, if there is nothing.
fn why_idle(adoptees: &[Adoptee], inventory: &Inventory, args: &AdoptArgs) -> Option<String> {
    if adoptees
        .iter()
        .any(|adoptee| adoptee.fate != Fate::Withheld)
    {
        return None;
    }

    Some(if !adoptees.is_empty() {
        "every object that is left is withheld".to_owned()
    } else if !args.select.is_empty() {
        "--select matches no unmanaged object".to_owned()
    } else {
        let objects = text::count(inventory.objects.len(), "listed object");
        format!("each of the {objects} is managed, importing or built in")
    })
}
