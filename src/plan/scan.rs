//! One validating pass over a plan, which notes where things are and builds no tree.
//!
//! Four sections make up nearly all of a large plan. Their entries are read ahead on all threads,
//! and the pass from the top then jumps over them: see `read_ahead`.

use std::mem::take;

use jiter::JiterResult;

use super::entries::ChangesAhead;
use super::repeats::Repeats;
use super::sections::LikelySections;
use super::{Plan, entries, state};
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

/// Is given each large part of a plan's text of which little or nothing is read again.
pub type Release<'r> = &'r dyn Fn(&str);

/// What is done with a text before the pass from the top.
pub struct HeadStart<'a> {
    likely: LikelySections<'a>,
    changes: ChangesAhead<'a>,
    repeats: Repeats<'a>,
}

impl<'a> HeadStart<'a> {
    /// Reads the changes first, since the two other large sections repeat them.
    pub fn of(text: &'a str, release: Release) -> HeadStart<'a> {
        let likely = LikelySections::of(text);

        // The state is read last, and until then it makes room for the changes.
        release(likely.prior_state);
        let changes = ChangesAhead::of(likely.resource_drift, likely.resource_changes);

        HeadStart {
            likely,
            repeats: changes.repeats(),
            changes,
        }
    }
}

/// Reads one JSON object into `plan`.
///
/// On an error, `plan` keeps what was read so far, so that the caller can say what the file was.
pub fn scan<'a>(
    reader: &mut Reader<'a>,
    plan: &mut Plan<'a>,
    head_start: &mut HeadStart<'a>,
    release: Release,
) -> JiterResult<()> {
    reader.object(|reader, key| {
        plan.keys.push(key.clone());
        let from = reader.rest();
        section(reader, &key, plan, head_start)?;

        if key == "planned_values" || key == "prior_state" {
            release(reader.since(from));
        }
        Ok(())
    })
}

/// Reads the value of one top-level key into `plan`.
fn section<'a>(
    reader: &mut Reader<'a>,
    key: &str,
    plan: &mut Plan<'a>,
    head_start: &mut HeadStart<'a>,
) -> JiterResult<()> {
    let HeadStart {
        likely,
        changes,
        repeats,
    } = head_start;

    match key {
        "format_version" => plan.format_version = reader.string()?,
        "terraform_version" => plan.terraform_version = reader.string()?,
        "errored" => plan.errored |= reader.flag()?,
        "complete" => plan.complete = Some(reader.flag()?),
        "applyable" => plan.applyable = Some(reader.flag()?),
        "timestamp" => plan.timestamp = reader.string()?,
        "checks" => plan.checks = reader.raw()?,
        "variables" => plan.variables = reader.raw()?,
        "configuration" => plan.configuration = reader.raw()?,
        "relevant_attributes" => plan.relevant_attributes = reader.raw()?,
        "resource_changes" => entries::resource_changes(reader, changes, &mut plan.changes)?,
        "resource_drift" => entries::resource_drift(reader, changes, &mut plan.drift)?,
        "deferred_changes" => entries::deferred_changes(reader, &mut plan.deferred)?,
        "action_invocations" => entries::action_invocations(reader, &mut plan.invocations)?,
        "output_changes" => entries::output_changes(reader, &mut plan.outputs)?,
        "planned_values" => {
            let likely_text = take(&mut likely.planned_values);
            state::planned_values(reader, likely_text, repeats, &mut plan.marked_planned)?;
        }
        "prior_state" => {
            let likely_text = take(&mut likely.prior_state);
            state::prior_state(reader, likely_text, repeats, &mut plan.prior_state)?;
        }
        _ => reader.skip()?,
    }
    Ok(())
}
