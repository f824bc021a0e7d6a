//! Edits in YAML and JSON data files.
//!
//! The edits are made twice: to the value, and to the text. The new text must read as the new value.

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

use super::by_place::{Changes, EditsByPlace, NO_SUCH_PLACE};
use super::splicer::Splicer;
use super::yaml::LongText;
use super::{code, yaml};
use crate::hcl::edit::{Anchor, Container, Edit, Item};
use crate::hcl::syntax::{DataFormat, Expr, ExprKind, Span};
use crate::hcl::write::Layout;
use crate::hcl::{literal, parse_data};
use crate::model::Value;

const VALUES_ONLY: &str = "a data file holds values, and no code";

pub fn apply(text: &str, format: DataFormat, file: u32, edits: &[&Edit]) -> Result<String> {
    let root = parse_data(text, format, file)
        .ok()
        .context("the file does not parse")?;
    let places = places(&root, edits)?;
    let containers = places
        .iter()
        .filter_map(|(span, expr)| Some((*span, Container::of_expr(expr)?)))
        .collect();

    let edits = EditsByPlace::of(edits, &containers)?;
    ensure!(
        edits.merges.is_empty() && edits.rewrites.is_empty(),
        VALUES_ONLY
    );
    let intended = value_after(&root, &edits)?;
    let edits = narrowed(edits, &places)?;

    // A block scalar reads best, but it would swallow an indented comment below it.
    for long_text in [LongText::Block, LongText::Quoted] {
        let mut splicer = Splicer::new(text);
        match format {
            DataFormat::Yaml => yaml::edit(&mut splicer, &root, &edits, long_text)?,
            _ => code::edit_json(&mut splicer, &edits, Layout::JsonData)?,
        }

        let (new_text, _) = splicer.finish()?;
        if let Ok(new_root) = parse_data(&new_text, format, file)
            && value_after(&new_root, &EditsByPlace::default())? == intended
        {
            return Ok(new_text);
        }
    }
    bail!("the file would not then hold the intended value")
}

/// The node that each edit names. An anchor comes before its aliases, so it is the one found.
fn places<'e>(root: &'e Expr, edits: &[&Edit]) -> Result<FxHashMap<Span, &'e Expr>> {
    let mut wanted: FxHashSet<Span> = edits.iter().map(|edit| edit.span()).collect();
    let mut places = FxHashMap::default();

    let mut waiting = vec![root];
    while let Some(expr) = waiting.pop() {
        for span in [expr.span, expr.outer] {
            if wanted.remove(&span) {
                places.insert(span, expr);
            }
        }
        waiting.extend(expr.children().into_iter().rev());
    }

    ensure!(wanted.is_empty(), NO_SUCH_PLACE);
    Ok(places)
}

/// The value that `expr` is meant to have once the edits are made.
fn value_after(expr: &Expr, edits: &EditsByPlace) -> Result<Value<'static>> {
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
        for item in changes
            .iter()
            .flat_map(|changes| changes.inserted_at(position))
        {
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

    for item in changes
        .iter()
        .flat_map(|changes| changes.inserted.values().flatten())
    {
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
fn as_read(value: &Value) -> Value<'static> {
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

/// Turns each `Set` into edits of only the parts that differ, so that the rest keeps its comments.
fn narrowed(mut edits: EditsByPlace, places: &FxHashMap<Span, &Expr>) -> Result<EditsByPlace> {
    for (span, value) in std::mem::take(&mut edits.sets) {
        let expr = places[&span];
        if span == expr.span {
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

/// An alias is replaced, and what it names is left alone.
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

/// Equal elements at both ends stay. Those between are paired off, and the rest come or go.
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
