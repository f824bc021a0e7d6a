//! Reading the sections of a plan that list changes. Each is read by the function of its name,
//! which appends the section's entries to a list.

use std::borrow::Cow;

use jiter::JiterResult;

use super::read_ahead::{ReadAhead, ReadEntry};
use super::repeats::{Expected, Repeats};
use super::{Action, Change, Mode};
use crate::model::json::{Raw, Reader};
use crate::model::{Value, text};

/// The keys that Terraform writes after `mode`, in their order, and that are of no use here.
const NAMING_KEYS: [&str; 4] = [
    r#","type":"#,
    r#","name":"#,
    r#","index":"#,
    r#","provider_name":"#,
];

/// The entries of `resource_drift` and `resource_changes`, as far as they were found before the scan.
pub struct ChangesAhead<'a> {
    drift: ReadAhead<'a, Change<'a>>,
    changes: ReadAhead<'a, Change<'a>>,
}

impl<'a> ChangesAhead<'a> {
    pub fn of(likely_drift: &'a str, likely_changes: &'a str) -> ChangesAhead<'a> {
        let drift = ReadAhead::of(likely_drift, &drift_entry);
        let drifted = Repeats::of(&Vec::from_iter(drift.entries()));
        let changes = ReadAhead::of(likely_changes, &|reader: &mut _| entry(reader, &drifted));

        ChangesAhead { drift, changes }
    }

    pub fn repeats(&self) -> Repeats<'a> {
        Repeats::of(&Vec::from_iter(self.changes.entries()))
    }
}

pub fn resource_changes<'a>(
    reader: &mut Reader<'a>,
    ahead: &mut ChangesAhead<'a>,
    changes: &mut Vec<Change<'a>>,
) -> JiterResult<()> {
    list_of_changes(reader, &mut ahead.changes, &resource_change, changes)
}

pub fn resource_drift<'a>(
    reader: &mut Reader<'a>,
    ahead: &mut ChangesAhead<'a>,
    drift: &mut Vec<Change<'a>>,
) -> JiterResult<()> {
    list_of_changes(reader, &mut ahead.drift, &drift_entry, drift)
}

fn list_of_changes<'a>(
    reader: &mut Reader<'a>,
    ahead: &mut ReadAhead<'a, Change<'a>>,
    read_entry: &impl ReadEntry<'a, Change<'a>>,
    changes: &mut Vec<Change<'a>>,
) -> JiterResult<()> {
    changes.reserve(ahead.entries().count());
    reader.array(|reader| ahead.read(reader, read_entry, changes))
}

pub fn deferred_changes<'a>(
    reader: &mut Reader<'a>,
    deferred: &mut Vec<Change<'a>>,
) -> JiterResult<()> {
    reader.array(|reader| {
        only_member(reader, "resource_change", |reader| {
            deferred.push(resource_change(reader)?);
            Ok(())
        })
    })
}

pub fn action_invocations(reader: &mut Reader, addresses: &mut Vec<Cow<str>>) -> JiterResult<()> {
    reader.array(|reader| {
        let address = reader.raw()?.get("address").value();
        addresses.push(address.as_str().unwrap_or("action").to_owned().into());
        Ok(())
    })
}

pub fn output_changes<'a>(
    reader: &mut Reader<'a>,
    outputs: &mut Vec<Change<'a>>,
) -> JiterResult<()> {
    reader.object(|reader, name| {
        let mut output = Change::default();
        output.address = format!("output.{name}").into();
        change_body(reader, &mut output, Expected::default())?;

        outputs.push(output);
        Ok(())
    })
}

fn resource_change<'a>(reader: &mut Reader<'a>) -> JiterResult<Change<'a>> {
    entry(reader, &Repeats::default())
}

/// Reads one resource's entry, which has the same form in every section.
fn entry<'a>(reader: &mut Reader<'a>, drifted: &Repeats<'a>) -> JiterResult<Change<'a>> {
    let mut entry = Change::default();
    let mut drift = Expected::default();

    reader.object(|reader, key| {
        match &*key {
            "address" => {
                // Many later steps go over all addresses, which is quicker if they lie close together.
                entry.address = reader.string()?.into_owned().into();
                drift = drifted.at(&entry.address, |drift| drift.after);
            }
            "mode" => {
                entry.mode = mode(reader)?;
                entry.written_naming = naming(reader, drift.naming)?;
            }
            "change" => change_body(reader, &mut entry, drift)?,
            "previous_address" => entry.uncommon_mut().previous_address = reader.string()?,
            "deposed" => entry.uncommon_mut().deposed = reader.string()?,
            "action_reason" => entry.uncommon_mut().action_reason = reader.string()?,
            _ => reader.skip()?,
        }
        Ok(())
    })?;

    Ok(entry)
}

fn drift_entry<'a>(reader: &mut Reader<'a>) -> JiterResult<Change<'a>> {
    let from_entry = reader.rest();
    let mut drift = resource_change(reader)?;

    // Terraform 1.0.0 wrote only the parts of the address here. Reading such an entry a second
    // time spares all others from keeping their parts.
    if drift.address.is_empty()
        && let Some(address) = address_from_parts(Reader::new(from_entry).raw()?)
    {
        drift.address = address.into();
    }
    Ok(drift)
}

/// Reads the actions, values and masks, which resources and outputs have alike.
fn change_body<'a>(
    reader: &mut Reader<'a>,
    change: &mut Change<'a>,
    drift: Expected<'a>,
) -> JiterResult<()> {
    reader.object(|reader, key| {
        match &*key {
            "actions" => change.action = action(reader)?,
            "before" => change.before.value = reader.raw_or_repeat(drift.after)?,
            "after" => change.after.value = reader.raw_or_repeat(change.before.value)?,
            "before_sensitive" => {
                change.written_mask = reader.raw_or_repeat(drift.mask)?;
                change.before.sensitive = if_marking(change.written_mask);
            }
            "after_sensitive" => {
                let mask = reader.raw_or_repeat(change.written_mask)?;
                change.after.sensitive = if mask == change.written_mask {
                    change.before.sensitive
                } else {
                    if_marking(mask)
                };
            }
            "after_unknown" => change.after_unknown = if_marking(reader.raw()?),
            "before_identity" => change.identity = reader.raw()?,
            "replace_paths" => change.uncommon_mut().replace_paths = Some(reader.raw()?),
            "importing" => {
                let importing = Some(reader.raw()?);
                change.uncommon_mut().importing = importing.filter(|raw| !raw.is_null());
            }
            _ => reader.skip()?,
        }
        Ok(())
    })
}

/// Spells an entry's address from its `module_address`, `mode`, `type`, `name` and `index`.
fn address_from_parts(entry: Raw) -> Option<String> {
    let entry = entry.value();
    let mut address = String::new();

    if let Some(module) = entry.get("module_address").as_str()
        && !module.is_empty()
    {
        address.push_str(module);
        address.push('.');
    }
    if entry.get("mode").as_str() == Some("data") {
        address.push_str("data.");
    }
    address.push_str(entry.get("type").as_str()?);
    address.push('.');
    address.push_str(entry.get("name").as_str()?);

    match entry.get("index") {
        Value::Absent | Value::Null => {}
        Value::Number(index) => address.push_str(&format!("[{index}]")),
        Value::String(key) => {
            address.push('[');
            text::push_quoted(&mut address, key, '"');
            address.push(']');
        }
        _ => return None,
    }
    Some(address)
}

fn action(reader: &mut Reader) -> JiterResult<Action> {
    if reader.skip_text(r#"["no-op"]"#) {
        return Ok(Action::NoOp);
    }

    let mut names = Vec::new();
    reader.array(|reader| {
        names.push(reader.string()?);
        Ok(())
    })?;

    Ok(Action::from_names(&names))
}

pub fn mode(reader: &mut Reader) -> JiterResult<Mode> {
    Ok(match &*reader.string()? {
        "data" | "ephemeral" => Mode::Data,
        _ => Mode::Managed,
    })
}

/// Passes the members after `mode` that name a resource again, and gives their text. They likely
/// repeat those of an `earlier` entry.
pub fn naming<'a>(reader: &mut Reader<'a>, earlier: &'a str) -> JiterResult<&'a str> {
    if reader.skip_repeat(earlier) {
        return Ok(earlier);
    }

    let from = reader.rest();
    for key in NAMING_KEYS {
        if reader.skip_text(key) {
            reader.skip()?;
        }
    }
    Ok(reader.since(from))
}

/// Most masks mark nothing, and turning those into null spares every later look at them.
pub fn if_marking(mask: Raw) -> Raw {
    if mask.may_mark() {
        mask
    } else {
        Raw::default()
    }
}

/// Reads the member `wanted` of an object, and skips the others.
pub fn only_member<'a>(
    reader: &mut Reader<'a>,
    wanted: &str,
    mut read: impl FnMut(&mut Reader<'a>) -> JiterResult<()>,
) -> JiterResult<()> {
    reader.object(|reader, key| {
        if key == wanted {
            read(reader)
        } else {
            reader.skip()
        }
    })
}
