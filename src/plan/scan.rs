//! One validating pass over a plan, which notes where things are and builds no tree.
//!
//! Four sections make up nearly all of a large plan, so they are scanned in parallel. But JSON does
//! not say where a section starts until all that comes before it has been read. So each thread
//! guesses: it searches the text for its section's key, and scans from the first hit.
//!
//! ```text
//! {"variables":{"x":{"value":{"prior_state":{}}}},"resource_changes":[...],"prior_state":{...}}
//!                                           ^ A                      ^ B                 ^ C
//! ```
//!
//! Here one thread starts at B, and another at A, which is the wrong place. Then the scan from the
//! top runs. It reaches B as the value of a top-level key, takes that thread's result and jumps
//! past the section. It never stops at A, so that result is dropped, and it reads C itself.
//! A wrong guess costs time, but cannot change the result.

use jiter::JiterResult;
use rayon::prelude::*;

use super::{Plan, entries};
use crate::model::json::Reader;

/// The top-level keys that this release reads, or knows to hold no work for apply.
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

/// The sections that make up nearly all of a large plan, the largest first.
const LARGE_SECTIONS: [&str; 4] = [
    "resource_changes",
    "prior_state",
    "planned_values",
    "resource_drift",
];

/// Below this size, starting threads costs more than it saves.
const PARALLEL_BYTES: usize = 4 << 20;

/// A low estimate of an entry's size, for reserving room. Reserving too much is cheap, because
/// memory that is not used is never touched.
const ENTRY_BYTES: usize = 1024;

/// A section that was scanned on another thread, from a guess at where it starts.
pub struct HeadStart<'a> {
    /// The text from the guessed start to the end of the input.
    from: &'a str,
    /// The section's length in bytes.
    length: usize,
    /// A plan in which only this section is filled.
    found: Plan<'a>,
}

/// Scans the large sections of a large plan in parallel. A small plan gets no head starts.
pub fn head_starts(text: &str) -> Vec<HeadStart<'_>> {
    if text.len() < PARALLEL_BYTES {
        return Vec::new();
    }

    LARGE_SECTIONS
        .par_iter()
        .with_max_len(1)
        .filter_map(|key| head_start(text, key))
        .collect()
}

/// Scans the section `key` from the first place where that key appears.
fn head_start<'a>(text: &'a str, key: &str) -> Option<HeadStart<'a>> {
    let quoted = format!("\"{key}\":");
    let key_start = memchr::memmem::find(text.as_bytes(), quoted.as_bytes())?;
    let from = &text[key_start + quoted.len()..];

    // An error may only mean a wrong guess. If it is real, the scan from the top reports it.
    let mut reader = Reader::new(from);
    let mut found = Plan::default();
    section(&mut reader, key, &mut found).ok()?;

    Some(HeadStart {
        from,
        length: reader.position(),
        found,
    })
}

/// Reads one JSON object into `plan`, using each head start that turns out to be right.
///
/// On an error, `plan` keeps what was read so far, so that the caller can say what the file was.
pub fn scan<'a>(
    reader: &mut Reader<'a>,
    plan: &mut Plan<'a>,
    head_starts: &mut Vec<HeadStart<'a>>,
) -> JiterResult<()> {
    reader.object(|reader, key| {
        // A head start replaces its section, so a repeated key, which adds to it, cannot use one.
        let may_have_head_start =
            !head_starts.is_empty() && LARGE_SECTIONS.contains(&&*key) && !plan.has_key(&key);
        plan.keys.push(key.clone());

        if may_have_head_start && let Some(start) = take_head_start(head_starts, reader) {
            reader.advance(start.length);
            match &*key {
                "resource_changes" => plan.changes = start.found.changes,
                "resource_drift" => plan.drift = start.found.drift,
                "prior_state" => plan.prior_state = start.found.prior_state,
                _ => plan.planned_values = start.found.planned_values,
            }
            return Ok(());
        }

        section(reader, &key, plan)
    })
}

/// Takes the head start that began at the very byte where `reader` stands, if there is one.
fn take_head_start<'a>(
    head_starts: &mut Vec<HeadStart<'a>>,
    reader: &Reader<'a>,
) -> Option<HeadStart<'a>> {
    let index = head_starts
        .iter()
        .position(|start| std::ptr::eq(start.from, reader.rest()))?;
    Some(head_starts.swap_remove(index))
}

/// Reads the value of one top-level key into `plan`.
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
            entries::resource_changes(reader, &mut plan.changes)?;
        }
        "resource_drift" => entries::resource_drift(reader, &mut plan.drift)?,
        "deferred_changes" => entries::deferred_changes(reader, &mut plan.deferred)?,
        "action_invocations" => entries::action_invocations(reader, &mut plan.invocations)?,
        "output_changes" => entries::output_changes(reader, &mut plan.outputs)?,
        "prior_state" => {
            // A resource of the state has one value where a change has two.
            plan.prior_state.reserve(2 * likely_entries);
            entries::prior_state(reader, &mut plan.prior_state)?;
        }
        _ => reader.skip()?,
    }
    Ok(())
}
