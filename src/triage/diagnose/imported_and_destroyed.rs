//! One live object that the plan imports at one address and destroys at another.

use rustc_hash::FxHashMap;

use super::objects::field;
use super::{Diagnosis, DiagnosisContext, Finding};
use crate::model::{Address, Value};
use crate::plan::{Action, Mode};
use crate::provider::identity::UNIQUE_ID_PREFIXES;
use crate::provider::renames::{SCOPING_ATTRIBUTES, TYPE_VERSIONS};
use crate::secrets::Redactor;
use crate::triage::Reason;
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;

/// The most imports with one id that an object is compared with.
const CANDIDATES: usize = 32;

const NEXT_MOVE: &str = "do not apply: replace the import block with a moved block from {0} to {1}";
const NEXT_MOVE_ACROSS_TYPES: &str =
    "do not apply: add a removed block for {0}, with destroy = false";

pub fn is_candidate(_: &str, row: &RawRow) -> bool {
    row.impact.destroys() || row.reason == Reason::Import
}

pub fn diagnose<'a>(_: &DiagnosisContext<'_, 'a>, by_resource: &mut [&mut ResourceRows<'a>]) {
    if !by_resource.iter().any(|found| is_destroyed(found)) {
        return;
    }

    let mut imports: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (position, found) in by_resource.iter().enumerate() {
        if is_imported(found)
            && let Some(id) = id_of(found)
        {
            imports.entry(id).or_default().push(position);
        }
    }
    if imports.is_empty() {
        return;
    }

    for old in 0..by_resource.len() {
        let destroyed = &by_resource[old];
        if !is_destroyed(destroyed) || is_imported(destroyed) {
            continue;
        }
        let same_id = id_of(destroyed).and_then(|id| imports.get(id));
        let mut candidates = same_id.into_iter().flatten().take(CANDIDATES);

        if let Some(&new) = candidates.find(|&&new| is_one_object(destroyed, by_resource[new])) {
            diagnose_both(by_resource, old, new);
        }
    }
}

/// A warning for each such object. Apply would lose its data, and no filter takes a note away.
pub fn notes(by_resource: &[ResourceRows], redactor: &Redactor) -> Vec<String> {
    let mut notes = Vec::new();
    for found in by_resource {
        if let Some(row) = found.raw_rows.first()
            && let Some(finding) = &row.finding
            && finding.diagnosis == Diagnosis::ImportedAndDestroyed
            && row.reason == Reason::Import
        {
            let new = redactor.address(found.address);
            let old = redactor.address(&finding.others[0]);
            notes.push(format!(
                "DO NOT APPLY: the object that is imported as {new} is destroyed as {old}"
            ));
        }
    }
    notes
}

fn is_destroyed(found: &ResourceRows) -> bool {
    found.resource.is_some_and(|resource| {
        matches!(resource.action, Action::Delete | Action::Replace)
            && resource.change.mode == Mode::Managed
    })
}

fn is_imported(found: &ResourceRows) -> bool {
    found
        .resource
        .is_some_and(|resource| resource.change.uncommon().importing.is_some())
}

/// The id of the live object, as JSON text.
fn id_of<'a>(found: &ResourceRows<'a>) -> Option<&'a str> {
    let id = found.resource?.change.before.value.get("id");
    (!id.value().is_empty()).then(|| id.text())
}

/// Whether two resources with one id hold one live object.
fn is_one_object(old: &ResourceRows, new: &ResourceRows) -> bool {
    let (Some(old_resource), Some(new_resource)) = (old.resource, new.resource) else {
        return false;
    };
    let old_object = old_resource.change.before.value.value();
    let new_object = new_resource.change.before.value.value();
    let both = |name: &str| [field(&old_object, name), field(&new_object, name)].map(Value::as_str);

    let is_elsewhere = SCOPING_ATTRIBUTES.iter().any(|name| match both(name) {
        [Some(old), Some(new)] => !old.is_empty() && !new.is_empty() && old != new,
        _ => false,
    });

    // A bucket's policy has the bucket's id, so two types are one object only if more than the id says so.
    let id = old_object.get("id").as_str().unwrap_or_default();
    let is_named_alike = UNIQUE_ID_PREFIXES
        .iter()
        .any(|prefix| id.starts_with(prefix))
        && matches!(both("name"), [Some(old), Some(new)] if old == new);

    !is_elsewhere && (unversioned(old.address) == unversioned(new.address) || is_named_alike)
}

/// The type at an address, without an ending such as `_v1`.
fn unversioned(address: &str) -> &str {
    let name = Address::type_of(address);
    let mut versions = TYPE_VERSIONS.iter();
    versions
        .find_map(|version| name.strip_suffix(version))
        .unwrap_or(name)
}

/// Diagnoses the rows of both resources, each with the address of the other.
fn diagnose_both<'a>(by_resource: &mut [&mut ResourceRows<'a>], old: usize, new: usize) {
    let from = by_resource[old].address;
    let to = by_resource[new].address;
    let next_move = if Address::type_of(from) == Address::type_of(to) {
        NEXT_MOVE
    } else {
        NEXT_MOVE_ACROSS_TYPES
    };
    let finding = |explanation, other: &'a str| {
        Finding::new(Diagnosis::ImportedAndDestroyed, explanation, next_move)
            .with_others([other])
            .with_address(from)
            .with_address(to)
    };

    for row in &mut by_resource[old].raw_rows {
        if row.impact.destroys() {
            row.diagnose(finding(
                "apply would DESTROY the very object that it imports as {others}",
                to,
            ));
        }
    }
    for row in &mut by_resource[new].raw_rows {
        if row.reason == Reason::Import {
            row.diagnose(finding(
                "apply would import this object, and DESTROY it as {others}",
                from,
            ));
        }
    }
}
