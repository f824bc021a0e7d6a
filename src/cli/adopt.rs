//! `tftriage adopt`

use anyhow::Result;

use super::Output;
use super::args::{self, Places};
use crate::gate::Exit;
use crate::model::text;
use crate::render::objects;
use crate::stack::settings::Settings;
use crate::unmanaged::adopt::{self, Fate};

use super::unmanaged::take_stock;

pub fn run(args: &args::AdoptArgs, places: &Places, out: &mut Output) -> Result<Exit> {
    let settings = Settings::load(places.dir()?)?;
    let engine = (args.write || args.run || args.listings.plan.is_empty())
        .then(|| args.engine.find(places.dir()?))
        .transpose()?;
    let mut inventory = take_stock(&args.listings, engine.as_ref(), places, &settings)?;
    let mut adoptees = adopt::select(&mut inventory, &args.select);
    let idle_because = adoptees
        .iter()
        .all(|adoptee| adoptee.fate == Fate::Withheld)
        .then(|| match adoptees.is_empty() {
            true if args.select.is_empty() => format!(
                "each of the {} is managed, importing or built in",
                text::count(inventory.objects.len(), "listed object")
            ),
            true => "--select matches no unmanaged object".to_owned(),
            false => "every object that is left is withheld".to_owned(),
        });
    let file = match engine.filter(|_| args.write && idle_because.is_none()) {
        Some(engine) => adopt::adopt(&engine, &mut adoptees, &settings.secrets)?,
        None => None,
    };
    let report = objects::AdoptionReport {
        adoptees: &adoptees,
        file: file.as_deref(),
        is_preview: !args.write,
        idle_because,
    };
    out.print(
        &report
            .listing()
            .render(args.format, || report.table(out.terminal)),
    );
    Ok(if report.has_failures() {
        Exit::Failed
    } else {
        Exit::Done
    })
}
