//! Whether a pair is certain to be one object, or only likely.
//!
//! Two volumes of one size in one zone are alike without being one, and a `moved` block would hand
//! the old one's contents to the new one's owner. So certainty takes evidence beyond likeness:
//!
//! ```text
//! aws_sqs_queue.old         aws_sqs_queue.new               certain: both are named "jobs"
//! aws_ebs_volume.data       module.db.aws_ebs_volume.data   certain: the same block, moved
//! module.a.random_id.x      module.b.random_id.x            certain if a name shows that the module moved
//! aws_ebs_volume.scratch    aws_ebs_volume.tenant           likely
//! aws_iam_access_key.old    aws_iam_access_key.new          never certain: it may be a rotation
//! ```

use rustc_hash::FxHashSet;

use super::arrival::Arrival;
use super::departure::Departure;
use super::naming::ends_the_id;
use super::pairing::{ROUNDS, Rename};
use crate::model::path::Segment;
use crate::model::{Address, Value};
use crate::provider::owners::fit;
use crate::provider::renames::{CREDENTIAL_TYPES, LINKING_TYPES, NAME_LIKE_ARGUMENTS};
use crate::triage::diagnose::objects::field;

#[derive(Clone, Copy, PartialEq)]
pub enum Certainty {
    Certain,
    /// Nothing but likeness says so.
    Likely,
    /// The object is a secret, so a new address may be meant to rotate it.
    Credential,
    /// The same, but its whole module seems to have moved, so a rotation is the less likely.
    CredentialOfMovedModule,
}

/// The certainty of each pair, in their order.
pub fn of_pairs(
    pairs: &[Rename],
    departures: &[Departure],
    arrivals: &[Arrival],
) -> Vec<Certainty> {
    let mut moved_modules = FxHashSet::default();
    for pair in pairs {
        let new = &arrivals[pair.arrival];
        if pair.likeness.is_exact && has_a_name(new) {
            let old = &departures[pair.departure];
            moved_modules.extend(old.address.modules_that_differ(&new.address));
        }
    }

    let mut certainties = Vec::new();
    for pair in pairs {
        let old = &departures[pair.departure];
        let new = &arrivals[pair.arrival];

        certainties.push(
            if is_one_of(CREDENTIAL_TYPES, new.address.resource_type()) {
                if is_in_moved_module(old, new, &moved_modules) {
                    Certainty::CredentialOfMovedModule
                } else {
                    Certainty::Credential
                }
            } else if pair.likeness.is_exact && has_evidence(old, new, &moved_modules) {
                Certainty::Certain
            } else {
                Certainty::Likely
            },
        );
    }

    // A subnet of a network that is only likely to be the old one is no more than likely itself.
    for _ in 0..ROUNDS {
        let doubted = pairs.iter().zip(&certainties);
        let doubted: FxHashSet<&str> = doubted
            .filter(|(_, certainty)| **certainty != Certainty::Certain)
            .map(|(pair, _)| arrivals[pair.arrival].address.resource.address)
            .collect();

        for (pair, certainty) in pairs.iter().zip(&mut certainties) {
            if *certainty == Certainty::Certain && rests_on(&arrivals[pair.arrival], &doubted) {
                *certainty = Certainty::Likely;
            }
        }
    }
    certainties
}

/// Whether more than their likeness says that the two are one. Each moved module is an old and a new address.
fn has_evidence(old: &Departure, new: &Arrival, moved_modules: &FxHashSet<(&str, &str)>) -> bool {
    has_a_name(new)
        || is_made_of_its_arguments(new, &old.live)
        || is_same_block(&old.address, &new.address)
        || is_in_moved_module(old, new, moved_modules)
}

fn is_in_moved_module(old: &Departure, new: &Arrival, moved: &FxHashSet<(&str, &str)>) -> bool {
    let modules = old.address.modules_that_differ(&new.address);
    modules.is_some_and(|modules| moved.contains(&modules))
}

fn is_one_of(types: &[&str], resource_type: &str) -> bool {
    types
        .iter()
        .any(|pattern| fit(pattern, resource_type).is_some())
}

fn has_a_name(new: &Arrival) -> bool {
    let is_set = |name: &&str| {
        field(&new.planned, name)
            .as_str()
            .is_some_and(|text| !text.is_empty())
    };
    new.is_named || NAME_LIKE_ARGUMENTS.iter().any(is_set)
}

/// Whether it only links other objects, or its id ends in one of its arguments, as a bucket
/// policy's is the name of its bucket.
fn is_made_of_its_arguments(new: &Arrival, live: &Value) -> bool {
    let fields = new.identifying_fields();
    let known = fields.iter().map(|(name, _)| *name);
    let mut arguments = known.chain(new.awaited.iter().map(|awaited| &*awaited.argument));

    is_one_of(LINKING_TYPES, new.address.resource_type())
        || arguments.any(|name| ends_the_id(live, name))
}

/// Whether the block only has a new key, or went into or out of a module.
fn is_same_block(old: &Address, new: &Address) -> bool {
    // `module.tenant["a"]` and `module.tenant["b"]` are two tenants, and so are `module.a` and `module.b`.
    let mut calls = old.modules.iter().zip(&new.modules);
    let has_same_calls = calls.all(|(old, new)| {
        let are_both_named = matches!(
            (&old.key, &new.key),
            (Some(Segment::Key(_)), Some(Segment::Key(_)))
        );
        old.name == new.name && (old.key == new.key || !are_both_named)
    });

    old.resource.name == new.resource.name && has_same_calls
}

/// Whether an argument refers to one of these. A named object stays itself under a new password.
fn rests_on(new: &Arrival, doubted: &FxHashSet<&str>) -> bool {
    let mut referents = new.awaited.iter().flat_map(|awaited| &awaited.referents);
    referents.any(|referent| {
        doubted.contains(&*referent.address)
            && !(new.is_named && is_one_of(CREDENTIAL_TYPES, Address::type_of(&referent.address)))
    })
}
