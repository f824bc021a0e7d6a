//! Reading the two sections of a plan that have the form of a state.
//!
//! `planned_values` is never used, but it must be valid JSON like the rest. For a resource that does
//! not change, its entry starts with the very bytes of the one in `prior_state`:
//!
//! ```text
//! prior_state     {"address":"a.b",…,"values":{…},"sensitive_values":{…},"depends_on":["c.d"]}
//! planned_values  {"address":"a.b",…,"values":{…},"sensitive_values":{…}}
//!                 └────────────────────── the head ────────────────────┘
//! ```
//!
//! So if `prior_state` has been read, each head is compared with its twin in place of being parsed.

use std::borrow::Cow;

use jiter::JiterResult;
use rustc_hash::FxHashMap;

use super::change::{Masked, Mode};
use super::entries::{if_marking, mode, only_member};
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
    /// The entry's text, up to the end of `sensitive_values`.
    head: &'a str,
}

pub fn prior_state<'a>(
    reader: &mut Reader<'a>,
    resources: &mut Vec<StateResource<'a>>,
) -> JiterResult<()> {
    only_member(reader, "values", |reader| {
        only_member(reader, "root_module", |reader| {
            each_resource(reader, 0, &mut |reader| {
                resources.push(resource(reader)?);
                Ok(())
            })
        })
    })
}

/// Validates the section and returns its text.
pub fn planned_values<'a>(
    reader: &mut Reader<'a>,
    prior_state: &[StateResource],
) -> JiterResult<&'a str> {
    let mut heads = FxHashMap::with_capacity_and_hasher(prior_state.len(), Default::default());
    for resource in prior_state {
        heads.extend(first_member(resource.head).map(|first| (first, resource.head)));
    }

    let from = reader.rest();
    only_member(reader, "root_module", |reader| {
        each_resource(reader, 0, &mut |reader| {
            let entry = reader.rest();
            match first_member(entry).and_then(|first| heads.get(first)) {
                Some(head) if entry.starts_with(head) => {
                    reader.advance(head.len());
                    reader.skip_other_members()
                }
                _ => reader.skip(),
            }
        })
    })?;
    Ok(reader.since(from))
}

/// An entry's text up to its first comma, which mostly holds its address. It only finds a likely twin.
fn first_member(entry: &str) -> Option<&str> {
    memchr::memchr(b',', entry.as_bytes()).map(|comma| &entry[..comma])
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

fn resource<'a>(reader: &mut Reader<'a>) -> JiterResult<StateResource<'a>> {
    let entry = reader.rest();
    let mut resource = StateResource::default();

    reader.object(|reader, key| {
        match &*key {
            "address" => resource.address = reader.string()?,
            "mode" => resource.mode = mode(reader)?,
            "values" => resource.values.value = reader.raw()?,
            "sensitive_values" => {
                resource.values.sensitive = if_marking(reader.raw()?);

                // A head must end where its last value surely does, as a number may not.
                let head = reader.since(entry);
                if head.ends_with('}') {
                    resource.head = head;
                }
            }
            "identity" => resource.identity = reader.raw()?,
            _ => reader.skip()?,
        }
        Ok(())
    })?;

    Ok(resource)
}
