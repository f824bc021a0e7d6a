//! Two resources of one type that each write all of one setting, such as two policies of one bucket.

use rustc_hash::FxHashMap;

use super::objects::{ManagedObject, ManagedObjects};
use super::places::{LocatedObject, PlaceComparer};
use super::{Diagnosis, DiagnosisContext, Finding};
use crate::model::{Address, Raw};
use crate::parallel;
use crate::plan::{Action, Change};
use crate::provider::owners::{SOLE_OWNERS, fit};
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;
use crate::triage::{Impact, Reason};

/// The most twins that one resource is compared with.
pub const MOST_TWINS: usize = 8;

/// Which setting of which object a resource writes.
#[derive(PartialEq, Eq, Hash)]
struct WrittenSetting<'a> {
    resource_type: &'a str,
    /// The JSON texts of the fields that name the object.
    object: Vec<&'a str>,
}

/// The resources that write each setting.
type Owners<'a> = FxHashMap<WrittenSetting<'a>, Vec<ManagedObject<'a>>>;

pub fn is_candidate(resource_type: &str, row: &RawRow) -> bool {
    row.impact == Impact::Update
        && SOLE_OWNERS
            .iter()
            .any(|(pattern, _)| fit(pattern, resource_type).is_some())
}

pub fn diagnose<'a>(context: &DiagnosisContext<'_, 'a>, by_resource: &mut [&mut ResourceRows<'a>]) {
    let owners = by_setting(&context.objects);

    parallel::change_all(by_resource, |found| {
        diagnose_resource(found, &owners, &context.places);
    });
}

fn diagnose_resource<'a>(
    found: &mut ResourceRows<'a>,
    owners: &Owners<'a>,
    places: &PlaceComparer,
) {
    let Some(resource) = found.resource else {
        return;
    };
    if resource.action != Action::Update {
        return;
    }

    let change = resource.change;
    let Some(setting) = setting_of(Address::type_of(found.address), change.before.value) else {
        return;
    };
    let mut twins = that_want_otherwise(owners.get(&setting).map_or(&[], Vec::as_slice), change);
    if twins.is_empty() {
        return;
    }

    let own = LocatedObject {
        address: found.address,
        values: &change.before.value.value(),
    };
    let name = setting.object[0].trim_matches('"');

    twins.retain(|twin| places.agree_with(name, own, twin));
    for row in &mut found.raw_rows {
        diagnose_row(row, change, &twins);
    }
}

/// The first few `twins`, less those with the very plan of `change`, which include its own resource.
pub fn that_want_otherwise<'t, 'a>(
    twins: &'t [ManagedObject<'a>],
    change: &Change,
) -> Vec<&'t ManagedObject<'a>> {
    let first_few = twins.iter().take(MOST_TWINS);
    first_few
        .filter(|twin| twin.planned != change.after.value)
        .collect()
}

/// Names the twins that read the same live value as this row, and would write another.
fn diagnose_row<'a>(row: &mut RawRow<'a>, change: &Change, twins: &[&ManagedObject<'a>]) {
    if row.impact != Impact::Update || row.reason == Reason::Empty {
        return;
    }

    let name = row.path.root();
    let mut rivals = Vec::new();
    for twin in twins {
        if twin.live.get(name) == change.before.value.get(name)
            && twin.planned.get(name) != change.after.value.get(name)
        {
            rivals.push(twin.address);
        }
    }

    if !rivals.is_empty() {
        let finding = Finding::new(
            Diagnosis::TwoOwners,
            "the same setting of the same object is also written by {others}, and the last to be applied wins",
            "merge them into one resource",
        );
        row.diagnose(finding.with_others(rivals));
    }
}

fn by_setting<'a>(objects: &ManagedObjects<'a>) -> Owners<'a> {
    let mut owners = Owners::default();
    for (pattern, _) in SOLE_OWNERS {
        for object in objects.staying(pattern) {
            if let Some(setting) = setting_of(object.resource_type, object.live) {
                owners.entry(setting).or_default().push(object);
            }
        }
    }
    owners
}

fn setting_of<'a>(resource_type: &'a str, live: Raw<'a>) -> Option<WrittenSetting<'a>> {
    let (_, fields) = SOLE_OWNERS
        .iter()
        .find(|(pattern, _)| fit(pattern, resource_type).is_some())?;

    let values = fields.iter().map(|name| {
        let value = live.get(name);
        (!value.value().is_empty()).then(|| value.text())
    });
    Some(WrittenSetting {
        resource_type,
        object: values.collect::<Option<_>>()?,
    })
}
