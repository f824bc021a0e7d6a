//! `tftriage unmanaged`: which of the listed objects are in no state.

use anyhow::{Result, anyhow, ensure};

use super::args::{Listings, MorePlans, Places, UnmanagedArgs};
use super::job::Job;
use super::jobs::{Identity, Jobs};
use super::output::{Output, warn};
use crate::files;
use crate::gate::Exit;
use crate::model::date::today;
use crate::model::text;
use crate::plan::Extent;
use crate::render::{Format, html, objects};
use crate::triage::Analysis;
use crate::unmanaged::{self, Inventory, Matcher, ObjectStatus};

pub fn run(args: &UnmanagedArgs, places: &Places, out: &mut Output) -> Result<Exit> {
    let running = MorePlans::running(&args.engine);
    let mut planned = Vec::new();
    if args.run {
        planned = Jobs::with_plans(None, &running, places, Identity::Optional)?.all;
    }
    let mut inventory = take_stock(&args.listings, &planned, places, |_, _| ())?;

    // A filter narrows what is shown, and never the verdict.
    let unmanaged = inventory.count(ObjectStatus::Unmanaged);
    inventory
        .objects
        .retain(|object| args.filter.keeps(object, ""));
    let hidden = unmanaged - inventory.count(ObjectStatus::Unmanaged);
    if hidden > 0 {
        inventory.notes.push(format!(
            "the filter hides {}",
            text::count(hidden, "unmanaged object")
        ));
    }

    let exit = if args.exit_code && unmanaged > 0 {
        Exit::Found
    } else {
        Exit::Done
    };

    out.print(&match args.format {
        _ if args.imports => objects::imports(&mut inventory),
        Format::Table => objects::table(&inventory, !args.filter.is_empty(), out.terminal),
        Format::Html => {
            let listing = objects::listing(&mut inventory);
            html::listings::objects(&listing, &inventory.objects, exit)
        }
        format => objects::listing(&mut inventory).render(format, String::new),
    });
    if args.imports || args.format == Format::Tsv {
        for note in &inventory.notes {
            warn(note);
        }
    }

    Ok(exit)
}

/// The listed objects, against the plans that `listings` names and those that `planned` make.
///
/// `visit` sees each stack too, while its plan is at hand.
pub fn take_stock(
    listings: &Listings,
    planned: &[Job],
    places: &Places,
    mut visit: impl FnMut(&Job, &Analysis),
) -> Result<Inventory> {
    ensure!(
        places.shard.is_none(),
        "an object is unmanaged only if no stack has it, so this command takes no --shard"
    );
    let settings = places.estate()?.lone_stack()?.settings;
    let mut matcher = Matcher::new(unmanaged::read(&listings.inventories, places.dir())?);

    let nothing_more = MorePlans::default();
    for plan in &listings.plan {
        for mut job in Jobs::with_plans(Some(plan), &nothing_more, places, Identity::Optional)?.all
        {
            if job.stack.name.is_empty() && listings.plan.len() > 1 {
                job.stack.name = files::portable(plan);
            }
            add_stack(&mut matcher, &job, &mut visit)?;
        }
    }
    for job in planned {
        add_stack(&mut matcher, job, &mut visit)?;
    }

    let (objects, addresses) = matcher.finish();
    Ok(Inventory::new(
        objects,
        addresses,
        &settings.unmanaged,
        today(),
    ))
}

fn add_stack(
    matcher: &mut Matcher,
    job: &Job,
    visit: &mut impl FnMut(&Job, &Analysis),
) -> Result<()> {
    let added = job.analyse(|analysis| {
        ensure!(
            analysis.coverage.extent != Extent::Errored,
            "the plan errored, so it may lack imports. Mend it, and plan again."
        );
        matcher.add_stack(&job.stack.name, &analysis);
        visit(job, &analysis);
        Ok(())
    });
    added.map_err(|error| anyhow!("{}", job.stack.named(&format!("{error:#}"))))
}
