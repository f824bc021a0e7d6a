//! Two resources of one type that manage one object, on types that `provider::owners` does not list.
//!
//! ```text
//!                       id           live roles   planned roles
//! acme_grant.admins     "db|USAGE"   ["reader"]   ["admin"]       the state has ["admin"]
//! acme_grant.readers    "db|USAGE"   ["reader"]   ["reader"]
//! ```
//!
//! An id alone shows little, since some types give all their objects one. So the two must read the
//! very same values. Whichever was applied first has drifted, so only drift is looked at.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::objects::ManagedObject;
use super::places::{LocatedObject, PlaceComparer};
use super::twins;
use super::{Diagnosis, DiagnosisContext, Finding};
use crate::model::Address;
use crate::parallel;
use crate::triage::Reason;
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;

/// Objects by their type and the JSON text of their live values.
type Readers<'a> = FxHashMap<(&'a str, &'a str), Vec<ManagedObject<'a>>>;

pub fn is_candidate(_: &str, row: &RawRow) -> bool {
    is_set_back(row)
}

fn is_set_back(row: &RawRow) -> bool {
    row.reason == Reason::Edited && row.impact.changes_the_object()
}

pub fn diagnose<'a>(context: &DiagnosisContext<'_, 'a>, by_resource: &mut [&mut ResourceRows<'a>]) {
    let types = FxHashSet::from_iter(
        by_resource
            .iter()
            .map(|found| Address::type_of(found.address)),
    );
    let mut readers = Readers::default();
    for resource_type in types {
        for object in with_a_double(context.objects.staying(resource_type)) {
            let key = (resource_type, object.live.text());
            readers.entry(key).or_default().push(object);
        }
    }
    if readers.is_empty() {
        return;
    }

    let places = PlaceComparer::of(context);
    parallel::change_all(by_resource, |found| {
        diagnose_resource(found, &readers, &places)
    });
}

/// The objects whose live values another may have too. Few do, so all are first told apart by a hash.
fn with_a_double(objects: Vec<ManagedObject>) -> Vec<ManagedObject> {
    let hashes = parallel::map_all(&objects, |object| {
        FxBuildHasher.hash_one(object.live.text())
    });
    let mut seen = FxHashSet::default();
    let repeated = FxHashSet::from_iter(hashes.iter().filter(|hash| !seen.insert(**hash)));

    let hashed = objects.into_iter().zip(&hashes);
    hashed
        .filter_map(|(object, hash)| repeated.contains(hash).then_some(object))
        .collect()
}

fn diagnose_resource<'a>(
    found: &mut ResourceRows<'a>,
    readers: &Readers<'a>,
    places: &PlaceComparer,
) {
    let Some(change) = found.resource.map(|resource| resource.change) else {
        return;
    };
    let key = (Address::type_of(found.address), change.before.value.text());
    let Some(twins) = readers.get(&key) else {
        return;
    };

    let mut twins = twins::that_want_otherwise(twins, change);
    if twins.is_empty() {
        return;
    }

    let live = change.before.value.value();
    let Some(id) = live.get("id").as_str().filter(|id| !id.is_empty()) else {
        return;
    };
    let own = LocatedObject {
        address: found.address,
        values: &live,
    };
    twins.retain(|twin| places.agree_with(id, own, twin));

    for row in found.raw_rows.iter_mut().filter(|row| is_set_back(row)) {
        // The twin wants what is live, so it is likely the one that wrote it.
        let name = row.path.root();
        let wants_live = |twin: &&&ManagedObject| twin.planned.get(name) == twin.live.get(name);
        let rivals = Vec::from_iter(twins.iter().filter(wants_live).map(|twin| twin.address));

        if !rivals.is_empty() {
            let mut finding = Finding::new(
                Diagnosis::TwoOwners,
                "the same object seems to be managed by {others} too, and the last to be applied wins",
                "merge them into one resource",
            );
            finding.is_certain = false;
            row.diagnose(finding.with_others(rivals));
        }
    }
}
