//! `tftriage unmanaged`

use anyhow::{Result, ensure};

use super::args::{self, Listings, MorePlans, Places};
use super::{Output, stacks, warn};
use crate::gate::Exit;
use crate::model::date::today;
use crate::model::text;
use crate::plan::Extent;
use crate::render::{Format, objects};
use crate::stack::settings::Settings;
use crate::terraform::Engine;
use crate::triage::{Analysis, analyse};
use crate::unmanaged::{self, Inventory, Matcher, ObjectStatus};

/// The listed objects, against the given plans and the one that `engine` makes.
pub fn take_stock(
    listings: &Listings,
    engine: Option<&Engine>,
    places: &Places,
    settings: &Settings,
) -> Result<Inventory> {
    let mut matcher = Matcher::new(unmanaged::read(&listings.inventories, places.dir()?)?);
    let mut add = |name: &str, analysis: Analysis| {
        ensure!(
            analysis.coverage.extent != Extent::Errored,
            "{name}{}the plan errored, so it may lack imports. Mend it, and plan again.",
            if name.is_empty() { "" } else { ": " }
        );
        matcher.add_stack(name, &analysis);
        Ok(())
    };
    let nothing_more = MorePlans::default();
    for plan in &listings.plan {
        for job in stacks::jobs(Some(plan), &nothing_more, places)? {
            let name = if job.stack.name.is_empty() && listings.plan.len() > 1 {
                crate::files::portable(plan)
            } else {
                job.stack.name.clone()
            };
            job.analyse(|analysis, _| add(&name, analysis))?;
        }
    }
    if let Some(engine) = engine {
        analyse(
            &engine.plan_or_fail(&[])?.0,
            Some(&engine.dir),
            &settings.secrets,
            |analysis| add("", analysis),
        )?;
    }
    let (objects, names) = matcher.finish();
    Ok(Inventory::new(objects, names, &settings.unmanaged, today()))
}

pub fn run(args: &args::UnmanagedArgs, places: &Places, out: &mut Output) -> Result<Exit> {
    let (settings, filter) = (Settings::load(places.dir()?)?, &args.view.filter);
    let engine = args
        .run
        .then(|| args.engine.find(places.dir()?))
        .transpose()?;
    let mut inventory = take_stock(&args.listings, engine.as_ref(), places, &settings)?;
    // A filter narrows what is shown, and never the verdict.
    let unmanaged = inventory.count(ObjectStatus::Unmanaged);
    inventory
        .objects
        .retain(|object| filter.keeps(|field| object.field(field)));
    let hidden = unmanaged - inventory.count(ObjectStatus::Unmanaged);
    inventory.notes.extend((hidden > 0).then(|| {
        format!(
            "the filter hides {}",
            text::count(hidden, "unmanaged object")
        )
    }));
    out.print(&match args.view.format {
        _ if args.imports => objects::imports(&mut inventory),
        Format::Table => objects::table(&inventory, !filter.is_empty(), out.terminal),
        format => objects::listing(&mut inventory).render(format, String::new),
    });
    objects::notes(&inventory)
        .iter()
        .filter(|_| args.imports || args.view.format == Format::Tsv)
        .for_each(|note| warn(note));
    Ok(if args.exit_code && unmanaged > 0 {
        Exit::Found
    } else {
        Exit::Done
    })
}
