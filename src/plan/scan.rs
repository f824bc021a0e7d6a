//! One validating pass over a plan, which notes where things are and builds no tree.

use jiter::JiterResult;
use rayon::prelude::*;

use super::{Action, Change, Mode, Plan, StateResource, UncommonFields};
use crate::model::json::{Raw, Reader};
use crate::model::{Value, text};

pub const KNOWN_KEYS: &[&str] = &[
    "format_version",
    "terraform_version",
    "variables",
    "planned_values",
    "resource_drift",
    "resource_changes",
    "deferred_changes",
    "deferred_action_invocations",
    "output_changes",
    "action_invocations",
    "prior_state",
    "configuration",
    "relevant_attributes",
    "checks",
    "condition_results",
    "timestamp",
    "applyable",
    "complete",
    "errored",
];

/// Modules nested deeper than this go to the parser's own skipping, which has a limit too.
const MODULE_DEPTH: usize = 64;

/// The sections that make up nearly all of a large plan, the largest first.
const BULK: [&str; 4] = [
    "resource_changes",
    "prior_state",
    "planned_values",
    "resource_drift",
];
/// Below this size, starting threads costs more than it saves.
const PARALLEL_BYTES: usize = 4 << 20;
/// Few entries are shorter, so this much room is seldom outgrown, and what is not used is never touched.
const ENTRY_BYTES: usize = 1024;

/// A section that was scanned on another thread, from a place where its key appears.
///
/// The key could be anywhere, even in a value, so the result counts only if the scan from the top
/// arrives at that very place.
pub struct HeadStart<'a> {
    from: &'a str,
    length: usize,
    found: Plan<'a>,
}

pub fn head_starts(text: &str) -> Vec<HeadStart<'_>> {
    if text.len() < PARALLEL_BYTES {
        return Vec::new();
    }
    let started = BULK.par_iter().with_max_len(1).filter_map(|key| {
        let quoted = format!("\"{key}\":");
        let from =
            &text[memchr::memmem::find(text.as_bytes(), quoted.as_bytes())? + quoted.len()..];
        let (mut reader, mut found) = (Reader::new(from), Plan::default());
        section(&mut reader, key, &mut found).ok()?;
        Some(HeadStart {
            from,
            length: reader.position(),
            found,
        })
    });
    started.collect()
}

/// Fills `plan` as far as the text can be read, so that an error can say what the file was.
pub fn scan<'a>(
    reader: &mut Reader<'a>,
    plan: &mut Plan<'a>,
    ahead: &mut Vec<HeadStart<'a>>,
) -> JiterResult<()> {
    reader.object(|reader, key| {
        let is_first = !ahead.is_empty() && BULK.contains(&&*key) && !plan.has_key(&key);
        plan.keys.push(key.clone());
        let here = ahead
            .iter()
            .position(|start| is_first && std::ptr::eq(start.from, reader.rest()));
        let Some(HeadStart { length, found, .. }) = here.map(|index| ahead.swap_remove(index))
        else {
            return section(reader, &key, plan);
        };
        reader.advance(length);
        match &*key {
            "resource_changes" => plan.changes = found.changes,
            "resource_drift" => plan.drift = found.drift,
            "prior_state" => plan.prior_state = found.prior_state,
            _ => plan.planned_values = found.planned_values,
        }
        Ok(())
    })
}

fn section<'a>(reader: &mut Reader<'a>, key: &str, plan: &mut Plan<'a>) -> JiterResult<()> {
    let likely_entries = reader.rest().len() / ENTRY_BYTES;
    match key {
        "format_version" => plan.format_version = reader.string()?,
        "terraform_version" => plan.terraform_version = reader.string()?,
        "errored" => plan.errored |= reader.flag()?,
        "complete" => plan.complete = Some(reader.flag()?),
        "applyable" => plan.applyable = Some(reader.flag()?),
        "timestamp" => plan.timestamp = reader.string()?,
        "checks" => plan.checks = reader.raw()?,
        "variables" => plan.variables = reader.raw()?,
        "planned_values" => plan.planned_values = reader.raw()?,
        "configuration" => plan.configuration = reader.raw()?,
        "relevant_attributes" => plan.relevant_attributes = reader.raw()?,
        "resource_changes" => {
            plan.changes.reserve(likely_entries);
            reader.array(|reader| entry(reader, &mut plan.changes))?;
        }
        "resource_drift" => reader.array(|reader| drift_entry(reader, &mut plan.drift))?,
        "deferred_changes" => reader.array(|reader| {
            member(reader, "resource_change", |reader| {
                entry(reader, &mut plan.deferred)
            })
        })?,
        "action_invocations" => reader.array(|reader| {
            let address = reader.raw()?.get("address").value();
            plan.invocations
                .push(address.as_str().unwrap_or("action").to_owned().into());
            Ok(())
        })?,
        "output_changes" => reader.object(|reader, name| {
            let mut output = Change {
                address: format!("output.{name}").into(),
                ..Change::default()
            };
            change(reader, &mut output)?;
            plan.outputs.push(output);
            Ok(())
        })?,
        "prior_state" => {
            plan.prior_state.reserve(2 * likely_entries);
            member(reader, "values", |reader| {
                member(reader, "root_module", |reader| {
                    state_module(reader, &mut plan.prior_state, 0)
                })
            })?;
        }
        _ => reader.skip()?,
    }
    Ok(())
}

fn member<'a>(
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

fn mode(reader: &mut Reader) -> JiterResult<Mode> {
    Ok(if matches!(&*reader.string()?, "data" | "ephemeral") {
        Mode::Data
    } else {
        Mode::Managed
    })
}

/// Most masks mark nothing, and dropping those here spares every later look at them.
fn mask<'a>(reader: &mut Reader<'a>) -> JiterResult<Raw<'a>> {
    Ok(Some(reader.raw()?)
        .filter(|mask| mask.may_mark())
        .unwrap_or_default())
}

fn uncommon<'c, 'a>(change: &'c mut Change<'a>) -> &'c mut UncommonFields<'a> {
    change.uncommon.get_or_insert_default()
}

fn entry<'a>(reader: &mut Reader<'a>, entries: &mut Vec<Change<'a>>) -> JiterResult<()> {
    let mut entry = Change::default();
    reader.object(|reader, key| {
        match &*key {
            "address" => entry.address = reader.string()?,
            "mode" => entry.mode = mode(reader)?,
            "change" => change(reader, &mut entry)?,
            "previous_address" => uncommon(&mut entry).previous_address = reader.string()?,
            "deposed" => uncommon(&mut entry).deposed = reader.string()?,
            "action_reason" => uncommon(&mut entry).action_reason = reader.string()?,
            _ => reader.skip()?,
        }
        Ok(())
    })?;
    entries.push(entry);
    Ok(())
}

/// Reads an entry of `resource_drift`, where Terraform 1.0.0 wrote no address.
fn drift_entry<'a>(reader: &mut Reader<'a>, entries: &mut Vec<Change<'a>>) -> JiterResult<()> {
    let from_entry = reader.rest();
    entry(reader, entries)?;

    if let Some(drift) = entries.last_mut()
        && drift.address.is_empty()
        && let Some(address) = address_from_parts(Reader::new(from_entry).raw()?)
    {
        drift.address = address.into();
    }
    Ok(())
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

fn change<'a>(reader: &mut Reader<'a>, change: &mut Change<'a>) -> JiterResult<()> {
    reader.object(|reader, key| {
        match &*key {
            "actions" => {
                let mut names = Vec::new();
                reader.array(|reader| reader.string().map(|name| names.push(name)))?;
                change.action = Action::from_names(&names);
            }
            "before" => change.before.value = reader.raw()?,
            "after" => change.after.value = reader.raw()?,
            "before_sensitive" => change.before.sensitive = mask(reader)?,
            "after_sensitive" => change.after.sensitive = mask(reader)?,
            "after_unknown" => change.after_unknown = mask(reader)?,
            "before_identity" => change.identity = reader.raw()?,
            "replace_paths" => uncommon(change).replace_paths = Some(reader.raw()?),
            "importing" => {
                uncommon(change).importing = Some(reader.raw()?).filter(|raw| !raw.is_null())
            }
            _ => reader.skip()?,
        }
        Ok(())
    })
}

fn state_module<'a>(
    reader: &mut Reader<'a>,
    prior_state: &mut Vec<StateResource<'a>>,
    depth: usize,
) -> JiterResult<()> {
    reader.object(|reader, key| match &*key {
        "resources" => {
            reader.array(|reader| state_resource(reader).map(|resource| prior_state.push(resource)))
        }
        "child_modules" if depth < MODULE_DEPTH => {
            reader.array(|reader| state_module(reader, prior_state, depth + 1))
        }
        _ => reader.skip(),
    })
}

fn state_resource<'a>(reader: &mut Reader<'a>) -> JiterResult<StateResource<'a>> {
    let mut resource = StateResource::default();
    reader.object(|reader, key| {
        match &*key {
            "address" => resource.address = reader.string()?,
            "mode" => resource.mode = mode(reader)?,
            "values" => resource.values.value = reader.raw()?,
            "sensitive_values" => resource.values.sensitive = mask(reader)?,
            "identity" => resource.identity = reader.raw()?,
            _ => reader.skip()?,
        }
        Ok(())
    })?;
    Ok(resource)
}
