//! What `fix` is to do about a row, by its decision, its diagnosis and its reason.

use super::Options;
use super::withheld::Withheld;
use crate::model::Value;
use crate::triage::{Decision, Diagnosis, Impact, Reason, Row};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    /// Make the code give the live value.
    Code,
    /// Add an `ignore_changes` entry.
    Ignore,
    /// Switch back on an instance that apply would destroy.
    KeepInstance,
}

/// Whether the row is a reason of its own for apply to change an object.
pub fn needs_attention(row: &Row) -> bool {
    row.impact.changes_the_object() && row.reason != Reason::Upstream
}

/// Whether `fix` must edit the row or say why not.
pub fn concerns_fix(row: &Row) -> bool {
    match last_decision(row) {
        // A standing rule also accepts noise and effects, which nobody was asked about.
        Some(Decision::Accept) => needs_attention(row) || row.belongs_in_record(),
        Some(_) => true,
        None => needs_attention(row),
    }
}

/// The row's decision, even if it no longer counts.
pub fn last_decision(row: &Row) -> Option<Decision> {
    row.recorded.as_ref()?.decision
}

/// Whether `fix` would look for an edit to an attribute, as far as its row alone shows.
pub fn would_try(row: &Row, options: &Options) -> bool {
    // What live has as null mostly cannot be written, or may only be unreported.
    let is_unset = *row.values.live == Value::Null && !row.drifted;
    let has_a_value_to_write = !row.hides() && !is_unset && row.reason != Reason::Empty;

    concerns_fix(row)
        && match intent(row, options) {
            Ok(Intent::Code) => has_a_value_to_write,
            Ok(Intent::Ignore) => true,
            Ok(Intent::KeepInstance) | Err(_) => false,
        }
}

pub fn intent(row: &Row, options: &Options) -> Result<Intent, Withheld> {
    if !options.undone.is_empty()
        && let Some(why) = options.undone.get(&row.key())
    {
        return Err(why.clone());
    }

    let is_to_be_ignored =
        row.decision() == Some(Decision::Ignore) && !row.attribute.is_whole_resource();
    // Whoever decides `code` knows better than a diagnosis that is only likely.
    let is_overruled = row.decision() == Some(Decision::Code) && !row.has_a_certain_diagnosis();
    if !is_to_be_ignored
        && !is_overruled
        && let Some(why) = row.diagnosis().and_then(Withheld::for_diagnosis)
    {
        return Err(why);
    }

    if !needs_attention(row) {
        for_no_change_of_its_own(row)
    } else if row.attribute.is_whole_resource() {
        for_whole_resource(row, options)
    } else {
        for_attribute(row, options)
    }
}

fn for_attribute(row: &Row, options: &Options) -> Result<Intent, Withheld> {
    match (row.decision(), last_decision(row)) {
        (Some(Decision::Code), _) => return Ok(Intent::Code),
        (Some(Decision::Ignore), _) => return Ok(Intent::Ignore),
        (_, None | Some(Decision::Code)) => {}
        (Some(decision), _) => return Err(Withheld::Decided(decision)),
        // A decision that no longer counts still says that someone did not want an edit.
        (None, Some(Decision::Ignore)) => return Err(lapsed(row)),
        (None, Some(decision)) => return Err(Withheld::Decided(decision)),
    }

    match (row.diagnosis(), row.reason) {
        (Some(Diagnosis::PlatformTag), _) => Err(Withheld::PlatformTag),
        // Where it did not drift, someone may have typed the older version just now.
        (Some(Diagnosis::PlatformUpgrade), _) if row.drifted => Ok(Intent::Code),
        (Some(Diagnosis::Autoscaled), _) if row.drifted => Err(Withheld::Autoscaled),
        (Some(Diagnosis::KnownCause), _) if !row.has_a_certain_diagnosis() => {
            Err(Withheld::Misleading)
        }
        (_, Reason::Edited | Reason::AlsoDrifted) => Err(Withheld::ChangedByHand),
        (_, Reason::Differs) if !options.all => Err(Withheld::Typed),
        _ => Ok(Intent::Code),
    }
}

fn for_whole_resource(row: &Row, options: &Options) -> Result<Intent, Withheld> {
    let is_asked_for = match last_decision(row) {
        Some(_) => row.decision() == Some(Decision::Code),
        None => options.all,
    };

    if row.reason == Reason::NotInCode && row.impact == Impact::Destroy && is_asked_for {
        Ok(Intent::KeepInstance)
    } else {
        Err(Withheld::NotAnArgument(row.reason))
    }
}

/// For a decided row that is an effect, bookkeeping, or drift that apply leaves alone.
fn for_no_change_of_its_own(row: &Row) -> Result<Intent, Withheld> {
    if row.is_swept_aside() {
        return Err(Withheld::SweptAside);
    }
    let Some(decision) = row.decision() else {
        return Err(lapsed(row));
    };

    let entry_would_help = !row.attribute.is_whole_resource()
        && (matches!(row.reason, Reason::StateStale | Reason::Upstream)
            || row.diagnosis() == Some(Diagnosis::ChangesEveryRun));

    match (decision, row.reason) {
        (Decision::Code, Reason::StateStale) => Ok(Intent::Code),
        (Decision::Revert, Reason::StateStale) => Err(Withheld::NotReverted),
        (Decision::Ignore, Reason::Ignored) => Err(Withheld::IgnoredAsDecided),
        (Decision::Ignore, _) if entry_would_help => Ok(Intent::Ignore),
        (Decision::Accept | Decision::Revert, _) => Err(Withheld::Decided(decision)),
        (Decision::Code | Decision::Ignore, reason) => Err(Withheld::NotAnArgument(reason)),
    }
}

fn lapsed(row: &Row) -> Withheld {
    match row
        .recorded
        .as_ref()
        .and_then(|recorded| recorded.void_because)
    {
        Some(why) => Withheld::Lapsed(why),
        None => Withheld::NotAnArgument(row.reason),
    }
}
