//! Which rows get an edit, and which value each asks for.

use super::Options;
use super::target::{Correction, RowNumber};
use super::withheld::Withheld;
use crate::hcl::{arguments, write};
use crate::model::value::HIDDEN;
use crate::model::{Path, Step, Value};
use crate::provider::{HARMFUL_EDITS, MIRRORS, WAITING_FLAGS};
use crate::triage::classify::RawRow;
use crate::triage::{Class, Decision, Diagnosis, Impact, Reason, Row};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    /// Make the code give the live value.
    Code,
    /// Add an `ignore_changes` entry.
    Ignore,
    /// Switch back on an instance that apply would destroy.
    Keep,
}

/// Effects follow from other rows, and bookkeeping and what apply leaves alone need no edit.
pub fn needs_attention(row: &Row) -> bool {
    row.impact.changes_the_object() && row.reason != Reason::Upstream
}

pub fn intent(row: &Row, options: &Options) -> Result<Intent, Withheld> {
    if let Some(why) = options.undone.get(&row.key()) {
        return Err(why.clone());
    }
    if let Some(why) = row.diagnosis().and_then(Withheld::for_diagnosis)
        && (row.decision() != Some(Decision::Ignore) || row.attribute.is_whole_resource())
    {
        return Err(why);
    }
    if row.attribute.is_whole_resource() {
        let is_asked_for = match row.recorded.as_ref().and_then(|recorded| recorded.decision) {
            Some(_) => row.decision() == Some(Decision::Code),
            None => options.all,
        };
        if row.reason == Reason::NotInCode && row.impact == Impact::Destroy && is_asked_for {
            return Ok(Intent::Keep);
        }
        return Err(Withheld::WholeResource(row.reason));
    }

    // A decision that no longer counts still says that someone did not want an edit.
    let ever_decided = row.recorded.as_ref().and_then(|recorded| recorded.decision);
    match (row.decision(), ever_decided, row.reason) {
        (Some(Decision::Code), ..) => Ok(Intent::Code),
        (Some(Decision::Ignore), ..) => Ok(Intent::Ignore),
        (_, Some(decision), _) if decision != Decision::Code => Err(Withheld::Decided(decision)),
        _ if row.diagnosis() == Some(Diagnosis::PlatformTag) => Err(Withheld::PlatformTag),
        // Where it did not drift, someone may have typed the older version just now.
        _ if row.diagnosis() == Some(Diagnosis::PlatformUpgrade) && row.drifted => Ok(Intent::Code),
        _ if row.diagnosis() == Some(Diagnosis::Autoscaled) && row.drifted => {
            Err(Withheld::Autoscaled)
        }
        (.., Reason::Edited | Reason::AlsoDrifted) => Err(Withheld::ChangedByHand),
        (.., Reason::Differs) if !options.all => Err(Withheld::Typed),
        _ => Ok(Intent::Code),
    }
}

/// What is known of the resource that a row belongs to.
#[derive(Clone, Copy)]
pub struct Surroundings<'r> {
    pub live: &'r Value<'r>,
    pub planned: &'r Value<'r>,
    /// Whether it has a row that is more than one kind of empty for another.
    pub has_real_rows: bool,
}

/// Where the code should give which value.
pub fn correction<'a>(
    number: RowNumber,
    raw: &RawRow<'a>,
    row: &Row,
    around: Surroundings,
) -> Result<Correction<'a>, Withheld> {
    let live = &raw.values.live;
    let harm = HARMFUL_EDITS.iter().find(|harm| {
        row.resource_type().starts_with(harm.type_prefix)
            && row.attribute.ends_with(harm.path_suffix)
            && live.scalar() == Some(harm.live)
    });
    if let Some(harm) = harm {
        return Err(Withheld::Harmful(harm.why));
    }
    if row.hides() || live.holds_secret() || *row.attribute != *raw.path.text() {
        return Err(Withheld::Secret);
    }

    if may_be_unreported(raw) || empties_a_founding_list(raw, around.live) {
        return Err(Withheld::Unreported);
    }

    let path = if raw.in_mirror {
        in_original(raw, around.planned).ok_or(Withheld::DefaultTags)?
    } else {
        raw.path.0.clone()
    };
    let about = row.nesting.schema.at(&path);
    if about.is_read_only() {
        return Err(Withheld::ReadOnly);
    }
    if arguments::needs_write_only_field(live, about) {
        return Err(Withheld::WriteOnly);
    }

    let live = value_to_write(raw, around).ok_or(Withheld::OneApply)?;
    Ok(Correction {
        row: number,
        path,
        kind: raw.kind,
        live,
    })
}

/// Whether the code sets a scalar that neither the state nor live has. That is no proof that the
/// object lacks it, since an import leaves null whatever the API does not return.
pub fn may_be_unreported(raw: &RawRow) -> bool {
    raw.reason == Reason::Differs
        && *raw.values.live.plain() == Value::Null
        && raw.values.planned.scalar().is_some()
}

/// Whether the edit would empty a list that only counts when the object is made. The provider may not
/// read it back, and the next plan cannot show what an empty one means: a Vault token without
/// `policies` gets all of its parent's.
fn empties_a_founding_list(raw: &RawRow, live: &Value) -> bool {
    let [list @ .., Step::Index(_)] = &raw.path.0[..] else {
        return false;
    };

    raw.impact == Impact::Replace
        && !raw.drifted
        && raw.values.planned.scalar().is_some()
        && Path::live_in(list, live).is_empty()
}

/// The path of a row in `tags_all` or the like, in the attribute that people write.
fn in_original<'a>(raw: &RawRow<'a>, planned: &Value) -> Option<Vec<Step<'a>>> {
    if raw.values.live.is_null_or_absent() {
        return None;
    }

    let mut path = raw.path.0.clone();
    let (position, originals) = path.iter().enumerate().find_map(|(position, step)| {
        let (_, originals) = MIRRORS
            .iter()
            .find(|(mirror, _)| step.key() == Some(mirror))?;
        Some((position, originals))
    })?;
    let parent = Path::planned_in(&path[..position], planned);
    let original = originals
        .iter()
        .find(|name| *parent.get(name) != Value::Absent)?;

    path[position] = Step::Key((*original).into());
    Some(path)
}

fn value_to_write<'a>(raw: &RawRow<'a>, around: Surroundings) -> Option<Value<'a>> {
    let (live, planned) = (&raw.values.live, &raw.values.planned);
    let is_waiting_flag = WAITING_FLAGS
        .iter()
        .any(|flag| raw.path.last_key().starts_with(flag));

    match (raw.reason, live) {
        (_, Value::Null) if is_waiting_flag => {
            (*planned == Value::Bool(true)).then_some(Value::Bool(false))
        }
        // An empty string under a key that the code's map lacks can be written.
        (Reason::Empty, Value::String(_)) if *planned == Value::Absent => Some(live.clone()),
        // A null for `false` mostly goes with the resource's other rows. Where it has none, writing `false` clears it.
        (Reason::Empty, _) if live.is_zero() && !around.has_real_rows => Some(live.clone()),
        (Reason::Empty, _) | (Reason::Fills, Value::Null | Value::Absent) => None,
        _ => Some(live.clone()),
    }
}

/// What a person could write for a row that gets no edit. It is made from redacted values.
pub fn by_hand(row: &Row) -> Option<String> {
    let path = row.attribute.path();
    if path.0.is_empty() || row.reason == Reason::DefaultTags || row.is_read_only() {
        return None;
    }
    if row.diagnosis() == Some(Diagnosis::PlatformTag) {
        return None;
    }

    if row.diagnosis() == Some(Diagnosis::WrongArgument) {
        return Some(row.next_move().to_owned());
    }

    // The code has a reference or a function there, which a literal should not replace.
    if row.diagnosis() == Some(Diagnosis::TwoNames) && row.reason == Reason::Respelled {
        return Some(row.next_move().to_owned());
    }

    match &*row.values.live {
        Value::Absent | Value::Null if row.class() == Class::ProviderDefault => None,
        // The provider may only not report it.
        Value::Null if !row.drifted && row.values.planned.scalar().is_some() => None,
        Value::Absent | Value::Null => Some(format!("take {} out", row.attribute)),
        live => {
            let snippet = write::snippet(&row.nesting, &path, live);
            Some(snippet.replace(&format!("\"{HIDDEN}\""), "<the live value>"))
        }
    }
}
