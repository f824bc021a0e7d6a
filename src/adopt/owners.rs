//! One owner for each setting.
//!
//! A group's rules can be blocks of the group or resources of their own, and with both, each apply
//! undoes the other. Existing code keeps what it has. Among new resources, the part wins.

use rustc_hash::{FxHashMap, FxHashSet};

use super::candidate::{Candidate, Dropped, Source};
use super::surroundings::Existing;
use crate::model::Value;
use crate::provider::discovery::PARTS;
use crate::provider::objects::family;
use crate::provider::objects::known::{HOLDINGS, Hold, ID_ATTRIBUTES, texts_at};
use crate::provider::owners::{Form, Link, SHARED_SETTINGS, SharedSetting, fit};
use crate::unmanaged::key;

/// One setting of one object: the holder's first type, its attribute, and the name that parts call it by.
type Slot = (&'static str, &'static str, String);

pub fn settle(candidates: &mut [Candidate], existing: &[Existing]) {
    drop_duplicates(candidates, existing);
    yield_to_existing_code(candidates, existing);
    move_settings_to_parts(candidates, existing);
}

/// A part that the code or the listing has already is not adopted again.
fn drop_duplicates(candidates: &mut [Candidate], existing: &[Existing]) {
    let key = |kind: &str, values: &Value| {
        let part = PARTS.iter().find(|part| part.kind == kind)?;
        let cells = part
            .key
            .iter()
            .map(|name| values.get(name).as_str().unwrap_or_default());
        Some((part.kind, cells.collect::<Vec<_>>().join("\n")))
    };

    let mut known: FxHashSet<_> = existing
        .iter()
        .filter_map(|resource| key(&resource.kind, &resource.values))
        .collect();

    // The listed objects come before all parts. One that failed would fail as a part too.
    for candidate in candidates
        .iter_mut()
        .filter(|candidate| candidate.is_read())
    {
        let is_new = key(&candidate.kind, &candidate.live).is_none_or(|key| known.insert(key));
        if !is_new && matches!(candidate.source, Source::Part(..)) {
            candidate.dropped.get_or_insert(Dropped::Needless);
        }
    }
}

/// An instance has its root volume, so that gets no resource of its own. No listing says which volume it is.
///
/// The reason names the holder, so this waits until new objects have their addresses.
pub fn yield_to_holders(candidates: &mut [Candidate]) {
    let mut reasons: FxHashMap<(&str, String), String> = FxHashMap::default();

    for holder in candidates.iter().filter(|holder| holder.is_alive()) {
        for &(_, path, held_family, hold) in HOLDINGS.iter().filter(|row| row.0 == holder.kind) {
            let name = &holder.address;
            let why = match hold {
                Hold::Always => format!("it is a part of {name}, which manages it"),
                Hold::AsDefault => format!("the platform makes it for {name}"),
                Hold::IfDeclared | Hold::IfDeclaredOrLaunched => continue,
            };
            for id in texts_at(&holder.live, path) {
                reasons.insert((held_family, key::of_id(&id)), why.clone());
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

/// Single tags can have different owners, so they are no concern here.
fn settings() -> impl Iterator<Item = &'static SharedSetting> {
    SHARED_SETTINGS
        .iter()
        .filter(|setting| !matches!(setting.form, Form::Entry))
}

fn slot(setting: &SharedSetting, name: &str) -> Slot {
    let name = match setting.link {
        Link::ParentId => name.to_lowercase(),
        _ => name.to_owned(),
    };
    (setting.holders[0], setting.attribute, name)
}

/// The settings that a resource can hold, each with the type of part that could take it.
fn held(kind: &str, values: &Value) -> Vec<(Slot, &'static str)> {
    let is_holder = |setting: &&SharedSetting| {
        setting
            .holders
            .iter()
            .any(|holder| fit(holder, kind).is_some())
    };

    let slots = settings().filter(is_holder).filter_map(|setting| {
        let name = match setting.link {
            Link::Field((own, _)) => values.get(own).as_str()?,
            Link::ParentId => values.get("id").as_str()?,
            Link::AllBut(_) => return None,
        };
        Some((slot(setting, name), setting.part))
    });
    slots.collect()
}

/// The settings that a resource is a part of.
fn taken(kind: &str, values: &Value) -> Vec<Slot> {
    let is_part = |setting: &&SharedSetting| {
        setting.part == kind
            && setting.only_with.is_none_or(|(field, wanted)| {
                let value = values.get(field);
                value
                    .scalar()
                    .filter(|_| !value.is_zero())
                    .unwrap_or_default()
                    == wanted
            })
    };

    let slots = settings().filter(is_part).filter_map(|setting| {
        let name = match setting.link {
            Link::Field((_, own)) => values.get(own).as_str()?,
            Link::ParentId => values.get("id").as_str()?.rsplitn(3, '/').nth(2)?,
            Link::AllBut(_) => return None,
        };
        Some(slot(setting, name))
    });
    slots.collect()
}

fn yield_to_existing_code(candidates: &mut [Candidate], existing: &[Existing]) {
    let mut owners: FxHashMap<Slot, Vec<&Existing>> = FxHashMap::default();

    for resource in existing {
        let held = held(&resource.kind, &resource.values)
            .into_iter()
            .map(|(slot, _)| slot);
        let inline = held.filter(|slot| resource.written.iter().any(|name| name == slot.1));

        for slot in inline.chain(taken(&resource.kind, &resource.values)) {
            owners.entry(slot).or_default().push(resource);
        }
    }

    for candidate in candidates
        .iter_mut()
        .filter(|candidate| candidate.has_code())
    {
        for slot in taken(&candidate.kind, &candidate.live) {
            // Resources of one type share a setting in peace, each with its own rule.
            let mut present = owners.get(&slot).into_iter().flatten();
            if let Some(rival) = present.find(|owner| owner.kind != candidate.kind) {
                let why = format!(
                    "{} manages {} already, so add it in that way",
                    rival.address, slot.1
                );
                candidate.dropped = Some(Dropped::Withheld(why));
            }
        }
    }
}

fn move_settings_to_parts(candidates: &mut [Candidate], existing: &[Existing]) {
    let mut in_parts: FxHashSet<Slot> = FxHashSet::default();

    for resource in existing {
        in_parts.extend(taken(&resource.kind, &resource.values));
    }
    for candidate in candidates.iter().filter(|candidate| candidate.is_alive()) {
        in_parts.extend(taken(&candidate.kind, &candidate.live));

        // A part that is yet to be read is known by its parent alone.
        if let Source::Part(parent, part) = candidate.source {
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
        candidate.choices.elsewhere = lost.map(|(slot, _)| slot.1.to_owned()).collect();
    }
}
