//! One owner for each setting.
//!
//! A group's rules can be blocks of the group or resources of their own, and with both, each apply
//! undoes the other. Existing code keeps what it has. Among new resources, the part wins.

use rustc_hash::{FxHashMap, FxHashSet};

use super::candidate::{CandidateSource, Dropped, ImportCandidate};
use super::existing::ExistingResource;
use crate::model::Value;
use crate::provider::discovery::PARTS;
use crate::provider::objects::family;
use crate::provider::objects::holdings::{Hold, Holding, texts_at};
use crate::provider::objects::known::ID_ATTRIBUTES;
use crate::provider::owners::{Form, Link, SHARED_SETTINGS, SharedSetting, fit};
use crate::unmanaged::{Declaration, key, may_be_dynamic};

/// One setting of one object, such as the `ingress` of the group `sg-1`.
#[derive(PartialEq, Eq, Hash)]
struct ObjectSetting {
    /// The first of the types that can hold it.
    holder_type: &'static str,
    attribute: &'static str,
    /// What parts call the object.
    holder_name: String,
}

/// Drops the parts that have an owner already, and takes from each holder the settings that parts have.
pub fn settle(candidates: &mut [ImportCandidate], existing: &[ExistingResource]) {
    drop_duplicates(candidates, existing);
    yield_to_existing_code(candidates, existing);
    move_settings_to_parts(candidates, existing);
}

/// Drops each part that the code or the listing has already.
fn drop_duplicates(candidates: &mut [ImportCandidate], existing: &[ExistingResource]) {
    let mut known: FxHashSet<String> = existing
        .iter()
        .filter_map(|resource| part_key(&resource.kind, &resource.values))
        .collect();

    // The listed objects come before all parts. One that failed would fail as a part too.
    for candidate in candidates {
        if candidate.is_read()
            && candidate.dropped != Some(Dropped::Needless)
            && let Some(key) = part_key(&candidate.kind, &candidate.live)
        {
            let is_new = known.insert(key);
            if !is_new && candidate.parent().is_some() {
                candidate.dropped.get_or_insert(Dropped::Needless);
            }
        }
    }
}

/// A text that two resources share if they are the same part.
fn part_key(kind: &str, values: &Value) -> Option<String> {
    let part = PARTS.iter().find(|part| part.kind == kind)?;

    let mut cells = vec![kind];
    for name in part.key {
        cells.push(values.get(name).as_str().unwrap_or_default());
    }
    Some(cells.join("\n"))
}

/// Withholds each object that is inside another candidate, as a root volume is in its instance.
///
/// No listing says which volume that is. The reason names the holder, so this waits until new
/// objects have their addresses.
pub fn yield_to_holders(candidates: &mut [ImportCandidate]) {
    let mut reasons: FxHashMap<(&str, String), String> = FxHashMap::default();

    for holder in candidates.iter().filter(|holder| holder.is_alive()) {
        for holding in Holding::of(&holder.kind) {
            let name = &holder.address;
            let why = match holding.hold {
                Hold::Always => format!("it is a part of {name}, which manages it"),
                Hold::AsDefault => format!("the platform makes it for {name}"),
                Hold::IfDeclared | Hold::IfDeclaredOrLaunched => continue,
            };
            for id in texts_at(&holder.live, holding.path) {
                reasons.insert((holding.family, key::of_id(&id)), why.clone());
            }
        }
    }

    for candidate in candidates.iter_mut().filter(|one| one.has_code()) {
        let ids = ID_ATTRIBUTES.iter();
        let mut ids = ids.filter_map(|name| candidate.live.get(name).as_str());
        let why = ids.find_map(|id| reasons.get(&(family(&candidate.kind), key::of_id(id))));
        candidate.dropped = why.cloned().map(Dropped::Withheld);
    }
}

/// The settings that can have only one owner. Single tags can each have their own.
fn settings() -> impl Iterator<Item = &'static SharedSetting> {
    SHARED_SETTINGS
        .iter()
        .filter(|setting| !matches!(setting.form, Form::Entry))
}

fn slot(setting: &SharedSetting, name: &str) -> ObjectSetting {
    let name = match setting.link {
        Link::ParentId => name.to_lowercase(),
        _ => name.to_owned(),
    };
    ObjectSetting {
        holder_type: setting.holders[0],
        attribute: setting.attribute,
        holder_name: name,
    }
}

/// The settings that a resource can hold, each with the type of part that could take it.
fn held(kind: &str, values: &Value) -> Vec<(ObjectSetting, &'static str)> {
    let mut slots = Vec::new();

    for setting in settings() {
        let name = match setting.link {
            Link::Field((own, _)) => values.get(own),
            Link::ParentId => values.get("id"),
            Link::AllBut(_) => continue,
        };
        if setting
            .holders
            .iter()
            .any(|holder| fit(holder, kind).is_some())
            && let Some(name) = name.as_str()
        {
            slots.push((slot(setting, name), setting.part));
        }
    }
    slots
}

/// The settings that a resource is a part of.
fn taken(kind: &str, values: &Value) -> Vec<ObjectSetting> {
    let mut slots = Vec::new();

    for setting in settings().filter(|setting| is_part_of(setting, kind, values)) {
        let name = match setting.link {
            Link::Field((_, own)) => values.get(own).as_str(),
            Link::ParentId => values.get("id").as_str().and_then(key::azure_parent),
            Link::AllBut(_) => None,
        };
        if let Some(name) = name {
            slots.push(slot(setting, name));
        }
    }
    slots
}

fn is_part_of(setting: &SharedSetting, kind: &str, values: &Value) -> bool {
    if setting.part != kind {
        return false;
    }
    let Some((field, wanted)) = setting.only_with else {
        return true;
    };

    let value = values.get(field);
    if value.is_zero() {
        return wanted.is_empty();
    }
    value.scalar().unwrap_or_default() == wanted
}

/// An existing resource that manages some of a setting, or may.
struct SettingRival<'e> {
    resource: &'e ExistingResource,
    /// Its code is not at hand, so it only may.
    is_unseen: bool,
}

/// Withholds each new part whose setting the existing code manages in another way, or may.
fn yield_to_existing_code(candidates: &mut [ImportCandidate], existing: &[ExistingResource]) {
    let rivals = rivals_by_setting(existing);

    for candidate in candidates.iter_mut().filter(|one| one.has_code()) {
        for slot in taken(&candidate.kind, &candidate.live) {
            // Resources of one type share a setting in peace, each with its own rule.
            let mut present = rivals.get(&slot).into_iter().flatten();
            let Some(rival) = present.find(|rival| rival.resource.kind != candidate.kind) else {
                continue;
            };

            let address = &rival.resource.address;
            let why = if rival.is_unseen {
                may_be_dynamic(address, slot.attribute)
            } else {
                format!(
                    "{address} manages {} already, so add it in that way",
                    slot.attribute
                )
            };
            candidate.dropped = Some(Dropped::Withheld(why));
        }
    }
}

fn rivals_by_setting(
    existing: &[ExistingResource],
) -> FxHashMap<ObjectSetting, Vec<SettingRival<'_>>> {
    let mut rivals: FxHashMap<_, Vec<_>> = FxHashMap::default();

    for resource in existing {
        for (slot, _) in held(&resource.kind, &resource.values) {
            let declaration = resource.declaration(slot.attribute);
            if declaration != Declaration::Absent {
                let is_unseen = declaration == Declaration::Unseen;
                rivals.entry(slot).or_default().push(SettingRival {
                    resource,
                    is_unseen,
                });
            }
        }
        for slot in taken(&resource.kind, &resource.values) {
            rivals.entry(slot).or_default().push(SettingRival {
                resource,
                is_unseen: false,
            });
        }
    }
    rivals
}

/// Keeps each new holder from writing the settings that parts have, whether new or old.
fn move_settings_to_parts(candidates: &mut [ImportCandidate], existing: &[ExistingResource]) {
    let mut in_parts: FxHashSet<ObjectSetting> = FxHashSet::default();

    for resource in existing {
        in_parts.extend(taken(&resource.kind, &resource.values));
    }
    for candidate in candidates.iter().filter(|candidate| candidate.is_alive()) {
        in_parts.extend(taken(&candidate.kind, &candidate.live));

        // A part that is yet to be read is known by its parent alone.
        if let CandidateSource::Part(parent, part) = candidate.source {
            let held = held(part.parent, &candidates[parent].live).into_iter();
            in_parts.extend(
                held.filter(|(_, kind)| *kind == part.kind)
                    .map(|(slot, _)| slot),
            );
        }
    }

    for candidate in candidates {
        let held = held(&candidate.kind, &candidate.live).into_iter();
        let lost = held.filter(|(slot, _)| in_parts.contains(slot));
        candidate.choices.elsewhere = lost.map(|(slot, _)| slot.attribute.to_owned()).collect();
    }
}
