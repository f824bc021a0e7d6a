//! Turning a live value into what a person would write for it, and the provider would take.
//!
//! A live `{ id = "r-1", port = 80, note = "", retry = { times = 3 } }` is the block
//! `{ port = 80, retry { times = 3 } }`: the provider sets `id`, and an empty `note` says nothing.

use crate::model::Value;
use crate::provider::schema::{Schema, Shape};
use crate::provider::{ASSIGNED_FIELDS, MIRRORS, TELLING_ZEROES};

/// A live object as the body of a block. Each of its nested blocks comes in a list, even a single
/// one.
pub fn as_block<'a>(object: &Value<'a>, schema: Schema) -> Value<'a> {
    let mut fields = Vec::new();

    for (name, field) in object.members() {
        let about = schema.get(name);
        if is_left_out(name, field, about) {
            continue;
        }

        let written = if about.is_block() && about.shape() == Some(Shape::Object) {
            Value::List(vec![as_block(field, about)])
        } else if holds_blocks(field) && (about.takes_blocks() || !about.is_known()) {
            let blocks = field.elements().iter();
            Value::List(blocks.map(|one| as_block(one, about.element())).collect())
        } else {
            as_argument(field, about)
        };
        fields.push((name.clone(), written));
    }
    Value::Map(fields)
}

/// Whether a block does without this field: the provider sets it, or it is empty or zero and not
/// required.
pub fn is_left_out(name: &str, field: &Value, about: Schema) -> bool {
    if is_providers_own(name, about) || field.is_null_or_absent() {
        return true;
    }
    if about.is_required() {
        return about.is_block() && field.is_empty();
    }
    field.is_empty() || (field.is_zero() && !TELLING_ZEROES.contains(&name))
}

/// Whether the code cannot set this field, or should leave it to the provider.
pub fn is_providers_own(name: &str, about: Schema) -> bool {
    if !about.is_known() {
        return ASSIGNED_FIELDS.contains(&name);
    }
    let is_mirror = || MIRRORS.iter().any(|(mirror, _)| *mirror == name);
    about.is_read_only() || (about.is_computed() && is_mirror())
}

/// A live value as an argument. An object type needs all its fields, and nested attributes only
/// those that are set.
pub fn as_argument<'a>(value: &Value<'a>, schema: Schema) -> Value<'a> {
    match value {
        Value::List(elements) => {
            let written = elements
                .iter()
                .map(|element| as_argument(element, schema.element()));
            Value::List(written.collect())
        }
        Value::Map(members) => {
            let mut kept = Vec::new();
            for (name, member) in members {
                let about = schema.get(name);
                let is_unset = about.is_optional() && member.is_null_or_absent();
                let is_attribute = schema.shape() == Some(Shape::Object);

                if !(is_attribute && (is_unset || about.is_read_only())) {
                    kept.push((name.clone(), as_argument(member, about)));
                }
            }
            Value::Map(kept)
        }
        other => other.clone(),
    }
}

/// A live object as an element of an argument that could have been blocks, as in `route = [{ … }]`.
///
/// It needs every field. The provider reads an unset one as `""`, and would refuse that as a value.
pub fn as_block_in_argument<'a>(object: &Value<'a>) -> Value<'a> {
    let fields = object.members().iter().map(|(name, field)| match field {
        Value::String(text) if text.is_empty() => (name.clone(), Value::Null),
        _ => (name.clone(), field.clone()),
    });
    Value::Map(fields.collect())
}

/// Whether a live value lacks a field that the code must give, because the provider never keeps it.
pub fn needs_write_only_field(value: &Value, schema: Schema) -> bool {
    let mut elements = value.elements().iter();
    let mut members = value.members().iter();

    elements.any(|element| needs_write_only_field(element, schema.element()))
        || members.any(|(name, member)| {
            let about = schema.get(name);
            (about.is_required() && about.is_write_only()) || needs_write_only_field(member, about)
        })
}

/// Whether `write::block` would write a field as nested blocks.
pub fn holds_blocks(value: &Value) -> bool {
    value.elements().first().is_some_and(Value::is_map)
}

/// Whether all that `write::block` would write as nested blocks in this body may be written so.
pub fn can_be_block(body: &Value, schema: Schema) -> bool {
    let mut nested = body
        .members()
        .iter()
        .filter(|(_, field)| holds_blocks(field));

    nested.all(|(name, field)| {
        let about = schema.get(name);
        let mut blocks = field.elements().iter();
        (about.takes_blocks() || !about.is_known())
            && blocks.all(|block| can_be_block(block, about.element()))
    })
}
