//! Two resources of one type that each write all of one setting, such as two policies of one bucket.

use rustc_hash::FxHashMap;

use super::objects::{Object, Objects};
use super::places::{Located, Places};
use super::{Context, Diagnosis, Finding};
use crate::model::{Address, Raw};
use crate::plan::Action;
use crate::provider::owners::{SOLE_OWNERS, fit};
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;
use crate::triage::{Impact, Reason};

/// The most twins that one resource is compared with.
const MOST_TWINS: usize = 8;

/// A type, and the values that say whose setting a resource of it writes.
type Setting<'a> = (&'a str, Vec<&'a str>);

pub fn is_candidate(resource_type: &str, row: &RawRow) -> bool {
    row.impact == Impact::Update
        && SOLE_OWNERS
            .iter()
            .any(|(pattern, _)| fit(pattern, resource_type).is_some())
}

pub fn diagnose<'a>(context: &Context<'_, 'a>, by_resource: &mut [&mut ResourceRows<'a>]) {
    let mut owners = None;
    let places = Places::of(context);

    for found in by_resource {
        let Some(resource) = found
            .resource
            .filter(|resource| resource.action == Action::Update)
        else {
            continue;
        };
        let change = resource.change;
        let Some(setting) = setting_of(Address::type_of(found.address), change.before.value) else {
            continue;
        };
        let owners = owners.get_or_insert_with(|| by_setting(&context.objects));
        let Some(twins) = owners.get(&setting).filter(|twins| twins.len() > 1) else {
            continue;
        };

        let name = setting.1[0].trim_matches('"');
        let own = Located {
            address: found.address,
            values: &change.before.value.value(),
        };
        let is_in_same_place = |twin: &&Object| {
            let located = Located {
                address: twin.address,
                values: &twin.live.value(),
            };
            places.agree_on(name, own, located)
        };
        let twins: Vec<&Object> = twins
            .iter()
            .take(MOST_TWINS)
            .filter(is_in_same_place)
            .collect();

        for row in &mut found.raw_rows {
            if row.impact != Impact::Update || row.reason == Reason::Empty {
                continue;
            }

            // Both read the same live value, and each would write another.
            let of = |object: Raw<'a>| object.get(row.path.root());
            let rivals = twins.iter().filter(|twin| {
                of(twin.live) == of(change.before.value)
                    && of(twin.planned) != of(change.after.value)
            });
            let rivals: Vec<&str> = rivals.map(|twin| twin.address).collect();

            if !rivals.is_empty() {
                let explanation = "the same setting of the same object is also written by {others}, and the last to be applied wins";
                let finding = Finding::new(
                    Diagnosis::TwoOwners,
                    explanation,
                    "merge them into one resource",
                );
                row.diagnose(finding.with_others(rivals));
            }
        }
    }
}

fn by_setting<'a>(objects: &Objects<'a>) -> FxHashMap<Setting<'a>, Vec<Object<'a>>> {
    let mut owners: FxHashMap<Setting, Vec<Object>> = FxHashMap::default();
    for (pattern, _) in SOLE_OWNERS {
        for object in objects.staying(pattern) {
            if let Some(setting) = setting_of(object.resource_type, object.live) {
                owners.entry(setting).or_default().push(object);
            }
        }
    }
    owners
}

fn setting_of<'a>(resource_type: &'a str, live: Raw<'a>) -> Option<Setting<'a>> {
    let (_, fields) = SOLE_OWNERS
        .iter()
        .find(|(pattern, _)| fit(pattern, resource_type).is_some())?;

    let values = fields.iter().map(|name| {
        let value = live.get(name);
        (!value.value().is_empty()).then(|| value.text())
    });
    Some((resource_type, values.collect::<Option<_>>()?))
}
