//! Turning "set this value" into edits of only the parts that differ, so that the rest of a data
//! file keeps its comments and layout.
//!
//! To set `{a: 1, b: [x, y], c: 3}` to `{a: 1, b: [x, z, y]}` is to insert `z` and remove `c`.

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::by_place::EditsByPlace;
use super::intended::as_read;
use crate::hcl::edit::{Anchor, Container, Item};
use crate::hcl::syntax::{Expr, ExprKind, Span};
use crate::model::Value;

/// The edits with each `Set` narrowed. `places` has the node that each one names.
pub fn narrowed(mut edits: EditsByPlace, places: &FxHashMap<Span, &Expr>) -> Result<EditsByPlace> {
    for (span, value) in std::mem::take(&mut edits.sets) {
        let expr = places[&span];
        let is_alias = span != expr.span;
        if !is_alias {
            narrow(expr, &as_read(&value), &mut edits)?;
        } else {
            edits.set(span, &value)?;
        }
    }
    Ok(edits)
}

fn narrow(expr: &Expr, value: &Value<'static>, edits: &mut EditsByPlace) -> Result<()> {
    match (&expr.kind, value, Container::of_expr(expr)) {
        (ExprKind::List(old), Value::List(new), Some(container)) => {
            narrow_list(old, new, &container, edits)
        }
        (ExprKind::Object(old), Value::Map(_), Some(container)) => {
            narrow_map(old, value, &container, edits)
        }
        _ if holds(expr, value) => Ok(()),
        _ => edits.set(expr.span, value),
    }
}

fn holds(expr: &Expr, value: &Value) -> bool {
    expr.constant().as_ref() == Some(value)
}

/// Narrows the edit of an element or a member. An alias is replaced, and what it names is left
/// alone.
fn narrow_part(part: &Expr, value: &Value<'static>, edits: &mut EditsByPlace) -> Result<()> {
    let is_alias = part.span.end < part.outer.start;
    if !is_alias {
        return narrow(part, value, edits);
    }
    if holds(part, value) {
        Ok(())
    } else {
        edits.set(part.outer, value)
    }
}

/// Narrows the edit of a list. Equal elements at both ends stay. Those between are paired off, and
/// the rest come or go.
fn narrow_list(
    old: &[Expr],
    new: &[Value<'static>],
    container: &Container,
    edits: &mut EditsByPlace,
) -> Result<()> {
    let is_same = |(old, new): &(&Expr, &Value)| holds(old, new);
    let head = old.iter().zip(new).take_while(is_same).count();
    let tail = old[head..]
        .iter()
        .rev()
        .zip(new[head..].iter().rev())
        .take_while(is_same)
        .count();

    let after = old
        .get(old.len() - tail)
        .map_or(Anchor::Usual, |next| Anchor::Before(next.outer));
    let old = &old[head..old.len() - tail];
    let new = &new[head..new.len() - tail];

    for (element, value) in old.iter().zip(new) {
        narrow_part(element, value, edits)?;
    }
    for element in old.iter().skip(new.len()) {
        edits.changes_in(container).remove(element.outer)?;
    }
    for value in new.iter().skip(old.len()) {
        edits
            .changes_in(container)
            .insert(after, &Item::Element(value.clone()))?;
    }
    Ok(())
}

fn narrow_map(
    old: &[(Expr, Expr)],
    new: &Value<'static>,
    container: &Container,
    edits: &mut EditsByPlace,
) -> Result<()> {
    let mut settled = FxHashSet::default();

    for (key, member) in old {
        let name = key.as_str().unwrap_or_default();
        let is_merged_in = container.position_of_key(key).is_none();
        match new.get(name) {
            Value::Absent => edits.changes_in(container).remove(key.outer)?,
            value if is_merged_in && !holds(member, value) => continue,
            value => narrow_part(member, value, edits)?,
        }
        settled.insert(name);
    }

    for (name, value) in new.members() {
        if !settled.contains(&**name) {
            let item = Item::Member(name.to_string(), value.clone());
            edits.changes_in(container).insert(Anchor::Usual, &item)?;
        }
    }
    Ok(())
}
