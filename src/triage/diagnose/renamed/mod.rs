//! An object that the plan destroys at one address and creates again at another, because the code
//! renamed its block, changed its key, or moved it into or out of a module.
//!
//! `arrival` reads what is known of each object that is to be created, and `pairing` finds the
//! destroyed one that it is. `certainty` says whether `fix` may act on that.

mod arrival;
mod certainty;
mod departure;
mod likeness;
mod naming;
mod pairing;

use rustc_hash::FxHashSet;

use self::arrival::Arrival;
use self::certainty::Certainty;
use self::departure::Departure;
use self::naming::IdArguments;
use self::pairing::Pair;
use super::{Context, Diagnosis, Finding};
use crate::model::Address;
use crate::model::text;
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;
use crate::triage::{Impact, Reason};

/// How many differing arguments an explanation names.
const NAMED: usize = 3;

pub fn is_candidate(_: &str, row: &RawRow) -> bool {
    is_destroy(row) || is_create(row)
}

pub fn diagnose<'a>(context: &Context<'_, 'a>, by_resource: &mut [&mut ResourceRows<'a>]) {
    let destroyed = having(by_resource, is_destroy);
    if destroyed.is_empty() {
        return;
    }
    let types_of = |positions: &[usize]| -> FxHashSet<&str> {
        positions
            .iter()
            .map(|&position| Address::type_of(by_resource[position].address))
            .collect()
    };
    let created = having(by_resource, is_create);
    let types = &types_of(&destroyed) & &types_of(&created);
    let of_shared_type =
        |position: &usize| types.contains(Address::type_of(by_resource[*position].address));

    let mut departures: Vec<Departure> = destroyed
        .into_iter()
        .filter(of_shared_type)
        .filter_map(|position| Departure::of(position, by_resource[position]))
        .collect();
    let id_arguments = IdArguments::of(&departures);
    let code = context.best_code();
    let arrivals: Vec<Arrival> = created
        .into_iter()
        .filter(of_shared_type)
        .filter_map(|position| {
            Arrival::of(
                position,
                by_resource[position],
                &code,
                context.plan_values,
                &id_arguments,
            )
        })
        .collect();

    departures.extend(bystanders(context, &arrivals));

    let pairs = pairing::pairs(&departures, &arrivals, &id_arguments);
    let certainties = certainty::of_pairs(&pairs, &departures, &arrivals);

    for (pair, certainty) in pairs.iter().zip(certainties) {
        let Some(old) = departures[pair.departure].position else {
            continue;
        };
        let new = arrivals[pair.arrival].position;
        let (from, to) = (by_resource[old].address, by_resource[new].address);

        for (position, other) in [(old, to), (new, from)] {
            let rows = by_resource[position].raw_rows.iter_mut();
            for row in rows.filter(|row| is_destroy(row) || is_create(row)) {
                row.diagnose(finding(pair, certainty, is_destroy(row)).with_others([other]));
            }
        }
    }
}

/// The objects that stay, of the types that arrive without a name.
fn bystanders<'a>(context: &Context<'_, 'a>, arrivals: &[Arrival]) -> Vec<Departure<'a>> {
    let unnamed = arrivals.iter().filter(|arrival| !arrival.is_named);
    let types: FxHashSet<&str> = unnamed
        .map(|arrival| arrival.address.resource_type())
        .collect();
    if types.is_empty() {
        return Vec::new();
    }

    let staying = types.iter().flat_map(|name| context.objects.staying(name));
    staying
        .map(|object| Departure::bystander(&object))
        .collect()
}

fn having(by_resource: &[&mut ResourceRows], is_wanted: fn(&RawRow) -> bool) -> Vec<usize> {
    // The row of a resource that comes or goes is its last.
    let has_it = |position: &usize| {
        by_resource[*position]
            .raw_rows
            .last()
            .is_some_and(is_wanted)
    };
    (0..by_resource.len()).filter(has_it).collect()
}

fn is_destroy(row: &RawRow) -> bool {
    row.reason == Reason::NotInCode && row.impact == Impact::Destroy && row.finding.is_none()
}

fn is_create(row: &RawRow) -> bool {
    row.reason == Reason::NotInState && row.finding.is_none()
}

fn finding<'a>(pair: &Pair, certainty: Certainty, is_old: bool) -> Finding<'a> {
    const IF_ONE: &str = "if the two are one object, add a moved block";
    const WRITE_IT: &str = "add a moved block, which tftriage fix writes";

    let differing = &pair.likeness.differing;
    let (explanation, next_move) = match certainty {
        Certainty::Certain if differing.is_empty() => {
            ("only its address changed, {0} {others}", WRITE_IT)
        }
        Certainty::Certain => (
            "its address changed, {0} {others}, and the code also changes its {1}",
            WRITE_IT,
        ),
        Certainty::Credential => (
            "rotated, or else renamed {0} {others}: it is a credential, so a new one may be meant",
            "apply to rotate it; add a moved block only to keep the old secret",
        ),
        Certainty::Likely if differing.is_empty() => (
            "likely renamed {0} {others}, which is alike, but nothing shows that the two are one object",
            IF_ONE,
        ),
        Certainty::Likely => (
            "likely renamed {0} {others}, which has its name but differs in {1}",
            IF_ONE,
        ),
    };

    let mut finding = Finding::new(Diagnosis::Renamed, explanation, next_move)
        .with_text(if is_old { "to" } else { "from" })
        .with_text(text::some_of(differing, NAMED));
    finding.is_certain = certainty == Certainty::Certain;
    finding
}
