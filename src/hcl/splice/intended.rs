//! Making edits to the value of a data file, to know what its edited text must hold.

use anyhow::{Result, bail, ensure};
use rustc_hash::FxHashSet;

use super::by_place::{Changes, EditsByPlace};
use crate::hcl::edit::Item;
use crate::hcl::literal;
use crate::hcl::syntax::{Expr, ExprKind};
use crate::model::Value;

pub const VALUES_ONLY: &str = "a data file holds values, and no code";

/// The value that `expr` is meant to have once the edits are made.
pub fn value_after(expr: &Expr, edits: &EditsByPlace) -> Result<Value<'static>> {
    if let Some(value) = edits.sets.get(&expr.outer).or(edits.sets.get(&expr.span)) {
        return Ok(as_read(value));
    }

    let changes = edits.changes.get(&expr.span);
    match &expr.kind {
        ExprKind::List(elements) => list_after(elements, changes, edits),
        ExprKind::Object(members) => map_after(members, changes, edits),
        _ => Ok(expr.literal().cloned().unwrap_or(Value::Unknown)),
    }
}

fn list_after(
    elements: &[Expr],
    changes: Option<&Changes>,
    edits: &EditsByPlace,
) -> Result<Value<'static>> {
    let mut values = Vec::new();

    for position in 0..=elements.len() {
        let inserted = changes.map(|changes| changes.inserted_at(position));
        for item in inserted.unwrap_or_default() {
            let Item::Element(value) = item else {
                bail!(VALUES_ONLY);
            };
            values.push(as_read(value));
        }

        let is_removed = changes.is_some_and(|changes| changes.removed.contains(&position));
        if !is_removed && let Some(element) = elements.get(position) {
            values.push(value_after(element, edits)?);
        }
    }
    Ok(Value::List(values))
}

fn map_after(
    members: &[(Expr, Expr)],
    changes: Option<&Changes>,
    edits: &EditsByPlace,
) -> Result<Value<'static>> {
    let mut values = Vec::new();
    let mut written_names = FxHashSet::default();

    for (key, value) in members {
        let name = key.as_str().unwrap_or_default();
        if let Some(changes) = changes
            && let Some(position) = changes.container.position_of_key(key)
        {
            if changes.removed.contains(&position) {
                continue;
            }
            written_names.insert(name);
        }
        values.push((name.to_owned().into(), value_after(value, edits)?));
    }

    let inserted = changes.iter().flat_map(|changes| changes.inserted.values());
    for item in inserted.flatten() {
        let Item::Member(name, value) = item else {
            bail!(VALUES_ONLY);
        };
        ensure!(
            !written_names.contains(name.as_str()),
            "the key is already there"
        );
        values.push((name.clone().into(), as_read(value)));
    }
    Ok(Value::map(values))
}

/// The value as a parser gives it back: with no marks, and each number in its one spelling.
pub fn as_read(value: &Value) -> Value<'static> {
    match value.plain() {
        Value::Number(digits) => literal::number(digits).unwrap_or_default(),
        Value::List(elements) => Value::List(elements.iter().map(as_read).collect()),
        Value::Map(members) => {
            let members = members
                .iter()
                .map(|(name, member)| (name.to_string().into(), as_read(member)));
            Value::Map(members.collect())
        }
        scalar => scalar.clone().into_owned(),
    }
}
