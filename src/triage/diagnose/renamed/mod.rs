//! An object that the plan destroys at one address and creates again at another, because the code
//! renamed its block, changed its key, or moved it into or out of a module.
//!
//! `arrival` reads what is known of each object that is to be created, and `pairing` finds the
//! destroyed one that it is. `certainty` says whether `fix` may act on that.

mod arrival;
mod certainty;
mod departure;
mod index;
mod likeness;
mod naming;
mod pairing;

use rustc_hash::FxHashSet;

use self::arrival::Arrival;
use self::certainty::Certainty;
use self::departure::Departure;
use self::naming::IdArguments;
use self::pairing::Rename;
use super::{Diagnosis, DiagnosisContext, Finding};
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

pub fn diagnose<'a>(context: &DiagnosisContext<'_, 'a>, by_resource: &mut [&mut ResourceRows<'a>]) {
    let types = types_that_come_and_go(by_resource);
    if types.is_empty() {
        return;
    }

    let mut departures = Vec::new();
    for position in positions(by_resource, &types, is_destroy) {
        departures.extend(Departure::of(position, by_resource[position]));
    }

    let id_arguments = IdArguments::of(&departures);
    let code = context.best_code();
    let mut arrivals = Vec::new();
    for position in positions(by_resource, &types, is_create) {
        let found = &by_resource[position];
        arrivals.extend(Arrival::of(
            position,
            found,
            &code,
            context.plan_values,
            &id_arguments,
        ));
    }
    departures.extend(bystanders(context, &arrivals));

    let pairs = pairing::pairs(&departures, &arrivals, &id_arguments);
    let certainties = certainty::of_pairs(&pairs, &departures, &arrivals);

    for (pair, certainty) in pairs.iter().zip(certainties) {
        let Some(old) = departures[pair.departure].position else {
            continue;
        };
        let new = arrivals[pair.arrival].position;

        let of_old = finding(pair, certainty, "to").with_others([by_resource[new].address]);
        let of_new = finding(pair, certainty, "from").with_others([by_resource[old].address]);
        for (position, finding) in [(old, of_old), (new, of_new)] {
            if let Some(row) = by_resource[position].raw_rows.last_mut() {
                row.diagnose(finding);
            }
        }
    }
}

/// The types of which the plan both destroys an object and creates one.
fn types_that_come_and_go<'a>(by_resource: &[&mut ResourceRows<'a>]) -> FxHashSet<&'a str> {
    let destroyed = by_resource
        .iter()
        .filter(|found| ends_with(found, is_destroy));
    let destroyed: FxHashSet<&str> = destroyed
        .map(|found| Address::type_of(found.address))
        .collect();
    if destroyed.is_empty() {
        return destroyed;
    }

    let created = by_resource
        .iter()
        .filter(|found| ends_with(found, is_create));
    let created = created.map(|found| Address::type_of(found.address));
    created.filter(|name| destroyed.contains(name)).collect()
}

/// The objects that stay, of the types that arrive without a name.
fn bystanders<'a>(context: &DiagnosisContext<'_, 'a>, arrivals: &[Arrival]) -> Vec<Departure<'a>> {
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

/// The positions of the resources of these types whose last row is a wanted one.
fn positions(
    by_resource: &[&mut ResourceRows],
    types: &FxHashSet<&str>,
    is_wanted: fn(&RawRow) -> bool,
) -> Vec<usize> {
    let mut positions = Vec::new();
    for (position, found) in by_resource.iter().enumerate() {
        if ends_with(found, is_wanted) && types.contains(Address::type_of(found.address)) {
            positions.push(position);
        }
    }
    positions
}

/// Asks about a resource's last row, which is the one that says that it comes or goes.
fn ends_with(found: &ResourceRows, is_wanted: fn(&RawRow) -> bool) -> bool {
    found.raw_rows.last().is_some_and(is_wanted)
}

fn is_destroy(row: &RawRow) -> bool {
    row.reason == Reason::NotInCode && row.impact == Impact::Destroy && row.finding.is_none()
}

fn is_create(row: &RawRow) -> bool {
    row.reason == Reason::NotInState && row.finding.is_none()
}

/// `direction` is the word before the other address: "to" on the old row, and "from" on the new.
fn finding<'a>(pair: &Rename, certainty: Certainty, direction: &'static str) -> Finding<'a> {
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
        Certainty::CredentialOfMovedModule => (
            "it seems to have moved with its module, {0} {others}, but it is a credential, so a new one may be meant",
            "to keep the secret, add a moved block, or decide it code and let tftriage fix do that",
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
        .with_text(direction)
        .with_text(text::some_of(differing, NAMED));
    finding.is_certain = certainty == Certainty::Certain;
    finding
}
