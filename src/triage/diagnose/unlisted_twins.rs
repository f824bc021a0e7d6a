//! Two resources of one type that manage one object, on types that `provider::owners` does not list.
//!
//! ```text
//!                       id           live roles   planned roles
//! acme_grant.admins     "db|USAGE"   ["reader"]   ["admin"]       the state has ["admin"]
//! acme_grant.readers    "db|USAGE"   ["reader"]   ["reader"]
//! ```
//!
//! An id alone shows little, since some types give all their objects one. So the two must read the
//! very same values, which no crowd of others does. Whichever was applied first has drifted, so only drift is looked at.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::objects::ManagedObject;
use super::places::{LocatedObject, PlaceComparer};
use super::twins::{self, MOST_TWINS};
use super::{Diagnosis, DiagnosisContext, Finding};
use crate::model::{Address, Raw};
use crate::parallel;
use crate::triage::Reason;
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;

/// Objects by a hash of their type and the JSON text of their live values.
type Readers<'a> = FxHashMap<u64, Vec<ManagedObject<'a>>>;

pub fn is_candidate(_: &str, row: &RawRow) -> bool {
    is_set_back(row)
}

fn is_set_back(row: &RawRow) -> bool {
    row.reason == Reason::Edited && row.impact.changes_the_object()
}

pub fn diagnose<'a>(context: &DiagnosisContext<'_, 'a>, by_resource: &mut [&mut ResourceRows<'a>]) {
    let readers = readers_with_a_twin(context, by_resource);
    if readers.is_empty() {
        return;
    }

    parallel::change_all(by_resource, |found| {
        diagnose_resource(found, &readers, &context.places)
    });
}

/// The objects that read the same values as a few others, where one of them may be in `edited`.
fn readers_with_a_twin<'a>(
    context: &DiagnosisContext<'_, 'a>,
    edited: &[&mut ResourceRows<'a>],
) -> Readers<'a> {
    // Lengths rule out most objects without a look at their text.
    let mut lengths: FxHashMap<&str, FxHashSet<usize>> = FxHashMap::default();
    for resource in edited.iter().filter_map(|found| found.resource) {
        let of_its_type = lengths
            .entry(Address::type_of(&resource.change.address))
            .or_default();
        of_its_type.insert(resource.change.before.value.text().len());
    }

    let mut objects = Vec::new();
    for (resource_type, lengths) in lengths {
        let of_type = context.objects.staying(resource_type).into_iter();
        objects.extend(of_type.filter(|object| lengths.contains(&object.live.text().len())));
    }

    let keys = parallel::map_all(&objects, |object| key(object.resource_type, object.live));
    let mut readers = Readers::default();
    for (key, object) in keys.into_iter().zip(objects) {
        readers.entry(key).or_default().push(object);
    }
    readers.retain(|_, alike| (2..=MOST_TWINS).contains(&alike.len()));
    readers
}

fn key(resource_type: &str, live: Raw) -> u64 {
    FxBuildHasher.hash_one((resource_type, live.text()))
}

fn diagnose_resource<'a>(
    found: &mut ResourceRows<'a>,
    readers: &Readers<'a>,
    places: &PlaceComparer,
) {
    let Some(change) = found.resource.map(|resource| resource.change) else {
        return;
    };
    let key = key(Address::type_of(found.address), change.before.value);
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
    twins.retain(|twin| twin.live == change.before.value && places.agree_with(id, own, twin));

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
