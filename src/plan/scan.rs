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

use super::{Plan, StateResource, entries, state};
use crate::model::json::Reader;
use crate::parallel;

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

/// About what one resource adds to a plan, over all sections.
const RESOURCE_BYTES: usize = 4096;

/// A low estimate of an entry's size, for reserving room. Reserving too much is cheap, because
/// memory that is not used is never touched.
const ENTRY_BYTES: usize = 1024;

/// A section that was scanned ahead, from a guess at where it starts.
pub struct HeadStart<'a> {
    key: &'static str,
    /// The text from the guessed start to the end of the input.
    from: &'a str,
    /// The section's length in bytes.
    length: usize,
    /// A plan in which only this section is filled.
    found: Plan<'a>,
}

/// Scans the large sections of a plan ahead, on two threads unless it is small.
pub fn head_starts(text: &str) -> Vec<HeadStart<'_>> {
    let likely_resources = text.len() / RESOURCE_BYTES;
    let (mut found, states) = parallel::both(likely_resources, || changes(text), || states(text));
    found.extend(states);
    found
}

fn changes(text: &str) -> Vec<HeadStart<'_>> {
    let Some(changes_start) = after_key(text, "resource_changes") else {
        return Vec::new();
    };

    // Terraform writes the drift first, so a plan without any need not be searched to its end.
    let drift_start = after_key(&text[..changes_start], "resource_drift");
    let drift = drift_start.and_then(|start| head_start("resource_drift", &text[start..], &[]));
    let changes = head_start("resource_changes", &text[changes_start..], &[]);
    changes.into_iter().chain(drift).collect()
}

/// Scans `prior_state` and then `planned_values`, which mostly repeats it.
fn states(text: &str) -> Vec<HeadStart<'_>> {
    // Terraform writes the state late, after two sections that are each at least as long.
    let middle = text.floor_char_boundary(text.len() / 2);
    let late_start = after_key(&text[middle..], "prior_state").map(|start| middle + start);
    let prior_start = late_start.or_else(|| after_key(&text[..middle], "prior_state"));
    let Some(prior) = prior_start.and_then(|start| head_start("prior_state", &text[start..], &[]))
    else {
        return Vec::new();
    };

    let planned = after_key(text, "planned_values")
        .and_then(|start| head_start("planned_values", &text[start..], &prior.found.prior_state));
    planned.into_iter().chain([prior]).collect()
}

/// Where the value starts that follows the first `"key":` in the text.
fn after_key(text: &str, key: &str) -> Option<usize> {
    let quoted = format!("\"{key}\":");
    memchr::memmem::find(text.as_bytes(), quoted.as_bytes()).map(|start| start + quoted.len())
}

/// Scans the section `key`, supposing that `from` starts with it.
fn head_start<'a>(
    key: &'static str,
    from: &'a str,
    prior_state: &[StateResource],
) -> Option<HeadStart<'a>> {
    // An error may only mean a wrong guess. If it is real, the scan from the top reports it.
    let mut reader = Reader::new(from);
    let mut found = Plan::default();
    section(&mut reader, key, &mut found, prior_state).ok()?;

    Some(HeadStart {
        key,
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
        let may_have_head_start = !head_starts.is_empty() && !plan.has_key(&key);
        plan.keys.push(key.clone());

        if may_have_head_start && let Some(start) = take_head_start(head_starts, &key, reader) {
            reader.advance(start.length);
            match &*key {
                "resource_changes" => plan.changes = start.found.changes,
                "resource_drift" => plan.drift = start.found.drift,
                "prior_state" => {
                    plan.prior_state = start.found.prior_state;
                    plan.prior_state_text = start.found.prior_state_text;
                }
                _ => plan.planned_values = start.found.planned_values,
            }
            return Ok(());
        }

        section(reader, &key, plan, &[])
    })
}

/// Takes the head start that began at the very byte where `reader` stands, if there is one.
fn take_head_start<'a>(
    head_starts: &mut Vec<HeadStart<'a>>,
    key: &str,
    reader: &Reader<'a>,
) -> Option<HeadStart<'a>> {
    let index = head_starts
        .iter()
        .position(|start| start.key == key && std::ptr::eq(start.from, reader.rest()))?;
    Some(head_starts.swap_remove(index))
}

/// Reads the value of one top-level key into `plan`. Giving the `prior_state` only saves time.
fn section<'a>(
    reader: &mut Reader<'a>,
    key: &str,
    plan: &mut Plan<'a>,
    prior_state: &[StateResource],
) -> JiterResult<()> {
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
        "planned_values" => plan.planned_values = state::planned_values(reader, prior_state)?,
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
            let from = reader.rest();
            state::prior_state(reader, &mut plan.prior_state)?;
            plan.prior_state_text = reader.since(from);
        }
        _ => reader.skip()?,
    }
    Ok(())
}
