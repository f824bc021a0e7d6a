//! A value that the code has and the state lacks, only because an import cannot read it.
//!
//! The object must have been imported, and one of these must hold of the argument:
//!
//! ```text
//! vault_kv_secret_v2    data_json          it is null, and the provider calls it sensitive
//! aws_key_pair          public_key         it is null, and no object can lack it
//! ad_user               initial_password   its name says that it is a credential
//! aws_lambda_function   filename           `provider::imports` lists it
//! ```

use std::cell::LazyCell;

use super::objects::field;
use super::{Diagnosis, Finding};
use crate::model::{Address, Path, Value};
use crate::plan::Resource;
use crate::provider::imports::{
    GUESSING_TYPES, HELM_RELEASE, HELM_VALUES, PARTLY_READ_MAPS, READ_ELSEWHERE, UNREAD_ARGUMENTS,
    UNREAD_ENDINGS, is_allowed_by,
};
use crate::provider::schema::Schema;
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;
use crate::triage::{Impact, Reason};

pub fn is_candidate(_: &str, row: &RawRow) -> bool {
    is_only_in_code(row) || forces_a_replacement(row)
}

pub fn diagnose(found: &mut ResourceRows) {
    let Some(resource) = found.resource else {
        return;
    };
    let resource_type = Address::type_of(found.address);

    if GUESSING_TYPES.contains(&resource_type) {
        diagnose_guesses(resource, &mut found.raw_rows);
    }
    if !found.raw_rows.iter().any(is_only_in_code) {
        return;
    }

    // After `terraform import`, the plan does not say so, but the state shows traces of it.
    let live = LazyCell::new(|| resource.live());
    let was_imported = is_importing(resource)
        || found.raw_rows.iter().any(lacks_its_default)
        || (resource_type == HELM_RELEASE && has_values_from_elsewhere(&live));

    for row in found.raw_rows.iter_mut().filter(|row| is_only_in_code(row)) {
        let is_written = row.reason == Reason::Differs || row.guess;

        if was_imported && let Some(holder) = read_elsewhere(resource_type, row) {
            row.diagnose(held_elsewhere(row, holder, &live));
        } else if was_imported && is_written && is_unreadable(resource, resource_type, row) {
            row.diagnose(unread(row));
        } else if resource_type.starts_with("google_")
            && let Some(finding) = unread_label(row, &live)
        {
            row.diagnose(finding);
        }
    }
}

fn is_importing(resource: &Resource) -> bool {
    resource.change.uncommon().importing.is_some()
}

/// Whether the state lacks a default that the provider would have stored had it made the object.
fn lacks_its_default(row: &RawRow) -> bool {
    row.reason == Reason::Fills && !row.guess && row.values.live == Value::Null
}

/// Whether anything shows that an import cannot read the argument that a row is about.
fn is_unreadable(resource: &Resource, resource_type: &str, row: &RawRow) -> bool {
    if is_listed(resource_type, row) || (is_importing(resource) && is_credential(row)) {
        return true;
    }

    // An argument that was read and is not set is mostly an empty string. Null was never written.
    let is_never_read =
        *row.values.live.plain() == Value::Null && row.values.planned.scalar().is_some();
    is_never_read
        && (is_sensitive_to_the_provider(resource, &row.path)
            || Schema::of(resource_type).at(&row.path.0).is_required())
}

/// Whether the plan marks an imported value, or something that holds it, as sensitive.
///
/// No code has had a part in that value, so the mark is from the provider's schema. A mark on the
/// planned value alone may be from a sensitive variable, and says nothing of the argument.
fn is_sensitive_to_the_provider(resource: &Resource, path: &Path) -> bool {
    let mask = resource.change.before.sensitive.value();
    (1..=path.0.len()).any(|length| *Path::live_in(&path.0[..length], &mask) == Value::Bool(true))
}

/// Diagnoses the arguments that an import of a random string has guessed.
///
/// After `terraform import` the plan does not say that there was one, but the state allows a kind
/// of character that the string has none of.
fn diagnose_guesses(resource: &Resource, rows: &mut [RawRow]) {
    for row in rows.iter_mut().filter(|row| forces_a_replacement(row)) {
        let name = row.path.root();
        let result = resource.change.before.value.get("result").value();
        let is_unused = |result: &str| {
            result
                .chars()
                .all(|character| is_allowed_by(name, character) == Some(false))
        };

        let fits_the_code = row.values.planned.is_zero() && result.as_str().is_some_and(is_unused);
        if (is_importing(resource) && name != "length") || fits_the_code {
            row.diagnose(Finding::new(
                Diagnosis::NotImported,
                "an import only guesses this argument, and correcting it would make a new value",
                "to keep the value, leave the argument in the code and add it to ignore_changes",
            ));
        }
    }
}

fn forces_a_replacement(row: &RawRow) -> bool {
    row.impact == Impact::Replace && row.reason == Reason::Differs
}

fn is_only_in_code(row: &RawRow) -> bool {
    let values = &row.values;
    matches!(row.impact, Impact::Update | Impact::Replace)
        && values.live.is_empty()
        && !row.drifted
        && !values.planned.is_empty()
        && *values.planned.plain() != Value::Unknown
}

fn is_listed(resource_type: &str, row: &RawRow) -> bool {
    let mut listed = UNREAD_ARGUMENTS.iter();
    listed.any(|(name, arguments)| *name == resource_type && arguments.contains(&row.path.root()))
}

/// Whether the row is about an argument with the name of a credential. A key of a map, such as a
/// variable, is no argument: it is absent where an unset argument is null.
fn is_credential(row: &RawRow) -> bool {
    let name = row.path.last_key();
    *row.values.live.plain() != Value::Absent
        && row.values.planned.as_str().is_some()
        && UNREAD_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Whether a release has values, though the state has none of the arguments that give them.
fn has_values_from_elsewhere(release: &Value) -> bool {
    let installed = field(release, "metadata.values").document();
    installed.is_some_and(|values| !values.is_empty())
        && HELM_VALUES.iter().all(|name| release.get(name).is_empty())
}

fn unread<'a>(row: &RawRow) -> Finding<'a> {
    let (explanation, next_move) = if row.impact == Impact::Replace {
        (
            "an import cannot read it, and writing it again would replace the object",
            "leave it in the code, and add it to ignore_changes",
        )
    } else {
        (
            "an import cannot read it, so apply would write the code's value over whatever is live",
            "check that the code has the live value and apply once, or add it to ignore_changes",
        )
    };
    Finding::new(Diagnosis::NotImported, explanation, next_move)
}

/// The attribute into which an import reads the row's argument, if that is another.
fn read_elsewhere(resource_type: &str, row: &RawRow) -> Option<&'static str> {
    let mut listed = READ_ELSEWHERE.iter();
    let (.., holder) = listed
        .find(|(name, argument, _)| *name == resource_type && *argument == row.path.root())?;
    Some(holder)
}

/// The finding for an argument whose live value is in the attribute `holder`.
fn held_elsewhere<'a>(row: &RawRow, holder: &'static str, live: &Value) -> Finding<'a> {
    let (explanation, next_move) = if live.get(holder).eq_ignoring_marks(&row.values.planned) {
        (
            "an import reads this into `{0}`, where live has just what the code has",
            "apply once, which writes the same value again",
        )
    } else {
        (
            "an import reads this into `{0}`, where live has another value, which apply would overwrite",
            "look the live value up and put it in the code, then apply once",
        )
    };
    Finding::new(Diagnosis::NotImported, explanation, next_move).with_text(holder)
}

/// The finding for a label that the resource's `labels` lack, and its `effective_labels` have.
fn unread_label<'a>(row: &RawRow, live: &Value) -> Option<Finding<'a>> {
    let steps = &row.path.0;
    let (position, all_name) = steps.iter().enumerate().find_map(|(position, step)| {
        let (_, all_name) = PARTLY_READ_MAPS
            .iter()
            .find(|(name, _)| step.key() == Some(name))?;
        Some((position, *all_name))
    })?;
    let all = Path::live_in(&steps[..position], live).get(all_name);

    let planned = &row.values.planned;
    let labels: Vec<(&Value, &Value)> = match steps.get(position + 1) {
        Some(key) => vec![(all.get(key.key()?), planned)],
        None => planned
            .members()
            .iter()
            .map(|(key, value)| (all.get(key), value))
            .collect(),
    };
    if labels.iter().all(|(live, _)| live.is_null_or_absent()) {
        return None;
    }

    let (explanation, next_move) = if labels
        .iter()
        .all(|(live, planned)| live.eq_ignoring_marks(planned))
    {
        (
            "live has this very value, as {0} shows, but an import does not copy it here",
            "apply once, which changes only the state",
        )
    } else {
        (
            "an import does not fill this in, and {0} shows that live has another value",
            "compare the code with {0}, then apply once",
        )
    };
    Some(Finding::new(Diagnosis::NotImported, explanation, next_move).with_text(all_name))
}
