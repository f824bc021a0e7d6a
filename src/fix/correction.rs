//! Which value a row asks the code to give, and the values that must not be written.

use super::Options;
use super::target::{Correction, RowNumber};
use super::withheld::Withheld;
use crate::hcl::arguments;
use crate::model::{Path, Step, Value};
use crate::provider::{HARMFUL_EDITS, MIRRORS, WAITING_FLAGS};
use crate::triage::classify::RawRow;
use crate::triage::{Impact, Reason, Row};

/// What is known of the resource that a row belongs to.
#[derive(Clone, Copy)]
pub struct ResourceValues<'r> {
    pub live: &'r Value<'r>,
    pub planned: &'r Value<'r>,
    /// Whether it has a row that is more than one kind of empty for another.
    pub has_real_rows: bool,
}

/// The live value that the code is to give for a row, with its path.
pub fn correction<'a>(
    number: RowNumber,
    raw: &RawRow<'a>,
    row: &Row,
    resource: ResourceValues,
    options: &Options,
) -> Result<Correction<'a>, Withheld> {
    let live = &raw.values.live;
    if row.reason == Reason::StateStale {
        check_declarable(raw, row, options)?;
    }

    let harm = HARMFUL_EDITS.iter().find(|harm| {
        row.resource_type().starts_with(harm.type_prefix)
            && row.attribute.ends_with(harm.path_suffix)
            && live.scalar() == Some(harm.live)
    });
    if let Some(harm) = harm {
        return Err(Withheld::Harmful(harm.why));
    }
    if may_be_unreported(raw) || empties_a_founding_list(raw, resource.live) {
        return Err(Withheld::Unreported);
    }
    if row.hides() || live.holds_secret() || *row.attribute != *raw.path.text() {
        return Err(Withheld::Secret);
    }

    let path = if raw.in_mirror {
        in_original(raw, resource.planned).ok_or(Withheld::DefaultTags)?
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

    let live = value_to_write(raw, resource).ok_or(Withheld::OneApply)?;
    Ok(Correction {
        row: number,
        path,
        kind: raw.kind,
        live,
    })
}

/// Checks that a value which apply leaves alone is one to write into the code.
fn check_declarable(raw: &RawRow, row: &Row, options: &Options) -> Result<(), Withheld> {
    if row.is_read_only() {
        return Err(Withheld::ReadOnlyDrift);
    }
    if raw.values.live.is_empty() || raw.in_mirror || row.hides() {
        return Err(Withheld::StateLags);
    }

    // The plan looks the same for an attribute that only the provider may set.
    let has_schema = row.nesting.schema.at(&raw.path.0).is_known();
    let is_left_out = row
        .origin
        .as_ref()
        .is_some_and(|origin| origin.missing_from.is_some());
    if is_left_out && !has_schema && !options.is_confirmed {
        return Err(Withheld::MayBeReadOnly);
    }
    Ok(())
}

/// Whether the code sets a scalar that neither the state nor live has. That is no proof that the
/// object lacks it, since an import leaves null whatever the API does not return.
pub fn may_be_unreported(raw: &RawRow) -> bool {
    raw.reason == Reason::Differs
        && *raw.values.live.plain() == Value::Null
        && raw.values.planned.plain().scalar().is_some()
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

/// The value that clears the row. Nothing, where only an apply does.
fn value_to_write<'a>(raw: &RawRow<'a>, resource: ResourceValues) -> Option<Value<'a>> {
    let live = &raw.values.live;
    let planned = &raw.values.planned;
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
        (Reason::Empty, _) if live.is_zero() && !resource.has_real_rows => Some(live.clone()),
        (Reason::Empty, _) | (Reason::Fills, Value::Null | Value::Absent) => None,
        _ => Some(live.clone()),
    }
}
