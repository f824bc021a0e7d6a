//! Reading the two sections of a plan that have the form of a state.

use std::borrow::Cow;

use jiter::JiterResult;

use super::change::{Masked, Mode};
use super::entries::{if_marking, mode, naming, only_member};
use super::read_ahead::ReadAhead;
use super::repeats::{Expected, Repeats};
use crate::model::json::{Raw, Reader};

/// Modules nested deeper than this go to the parser's own skipping, which has a limit too.
const MODULE_DEPTH: usize = 64;

/// A resource of `prior_state`, which is the state after the refresh.
#[derive(Clone, Debug, Default)]
pub struct StateResource<'a> {
    pub address: Cow<'a, str>,
    pub mode: Mode,
    pub values: Masked<'a>,
    pub identity: Raw<'a>,
}

pub fn prior_state<'a>(
    reader: &mut Reader<'a>,
    likely_text: &'a str,
    repeats: &Repeats<'a>,
    resources: &mut Vec<StateResource<'a>>,
) -> JiterResult<()> {
    let read_entry = |reader: &mut _| {
        let (resource, _) = resource(reader, repeats, |change| change.before)?;
        Ok(resource)
    };
    let mut ahead = ReadAhead::of(likely_text, &read_entry);

    resources.reserve(ahead.entries().count());
    only_member(reader, "values", |reader| {
        only_member(reader, "root_module", |reader| {
            each_resource(reader, 0, &mut |reader| {
                ahead.read(reader, &read_entry, resources)
            })
        })
    })
}

/// Validates the section, which repeats `resource_changes`. Only values with marks of their own are kept.
pub fn planned_values<'a>(
    reader: &mut Reader<'a>,
    likely_text: &'a str,
    repeats: &Repeats<'a>,
    marked: &mut Vec<Masked<'a>>,
) -> JiterResult<()> {
    let read_entry = |reader: &mut _| {
        let (resource, change) = resource(reader, repeats, |change| change.after)?;
        let mask = resource.values.sensitive;
        let has_own_marks = !mask.is_null() && mask != change.mask;
        Ok(has_own_marks.then(|| Box::new(resource.values)))
    };
    let mut ahead = ReadAhead::of(likely_text, &read_entry);

    let mut entries = Vec::new();
    only_member(reader, "root_module", |reader| {
        each_resource(reader, 0, &mut |reader| {
            ahead.read(reader, &read_entry, &mut entries)
        })
    })?;

    marked.extend(entries.into_iter().flatten().map(|values| *values));
    Ok(())
}

/// Calls `read` at each resource of a module, and of the modules below it.
fn each_resource<'a>(
    reader: &mut Reader<'a>,
    depth: usize,
    read: &mut impl FnMut(&mut Reader<'a>) -> JiterResult<()>,
) -> JiterResult<()> {
    reader.object(|reader, key| match &*key {
        "resources" => reader.array(&mut *read),
        "child_modules" if depth < MODULE_DEPTH => {
            reader.array(|reader| each_resource(reader, depth + 1, read))
        }
        _ => reader.skip(),
    })
}

/// Reads one resource, whose values likely repeat one `side` of its change, and gives both.
fn resource<'a>(
    reader: &mut Reader<'a>,
    repeats: &Repeats<'a>,
    side: impl Fn(&Expected<'a>) -> Raw<'a>,
) -> JiterResult<(StateResource<'a>, Expected<'a>)> {
    let mut resource = StateResource::default();
    let mut change = Expected::default();

    reader.object(|reader, key| {
        match &*key {
            "address" => {
                resource.address = reader.string()?;
                change = repeats.at(&resource.address, &side);
            }
            "mode" => {
                resource.mode = mode(reader)?;
                naming(reader, change.naming)?;
            }
            "values" => resource.values.value = reader.raw_or_repeat(side(&change))?,
            "sensitive_values" => {
                resource.values.sensitive = if_marking(reader.raw_or_repeat(change.mask)?);
            }
            "identity" => resource.identity = reader.raw()?,
            _ => reader.skip()?,
        }
        Ok(())
    })?;

    Ok((resource, change))
}
