//! `tftriage adopt`

use anyhow::Result;

use super::args::{AdoptArgs, MorePlans, Places};
use super::jobs::{Identity, Jobs};
use super::output::Output;
use super::unmanaged::take_stock;
use crate::adopt::{self, Adoptee, Adoption, Fate, Surroundings};
use crate::gate::Exit;
use crate::model::text;
use crate::render::adoption::AdoptionReport;
use crate::unmanaged::Inventory;

pub fn run(args: &AdoptArgs, places: &Places, out: &mut Output) -> Result<Exit> {
    let running = MorePlans::running(&args.engine);
    let mut target = None;
    let mut planned = Vec::new();

    if args.write || args.run || args.listings.plan.is_empty() {
        if args.write {
            target = Some(
                Jobs::with_plans(None, &running, places, Identity::Needed)?
                    .single("adopt --write")?,
            );
        }
        // `--stack` says where the code goes. What any other stack has must not be adopted again.
        planned =
            Jobs::with_plans(None, &running, &places.with_every_stack(), Identity::Needed)?.all;
    }

    let stack = target.as_ref().map(|job| &*job.stack.name);
    let mut surroundings = Surroundings::default();
    let mut inventory = take_stock(
        &args.listings,
        &planned,
        &places.with_every_stack(),
        |job, analysis| {
            if let Some(stack) = stack {
                surroundings.add_stack(analysis, analysis.is_fresh && job.stack.name == stack);
            }
        },
    )?;

    let mut adoptees = adopt::select(&mut inventory, &args.select, stack);
    let idle_because = why_idle(&adoptees, &inventory, args);

    let mut adoption = Adoption::default();
    if let (Some(job), None) = (target, &idle_because) {
        let engine = args.engine.find(&job.stack)?;
        adoption = adopt::adopt(
            &engine,
            &mut adoptees,
            surroundings,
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
