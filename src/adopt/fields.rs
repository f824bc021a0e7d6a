//! Fields: the attributes of a resource by their path without positions, such as `ttl.enabled`.
//!
//! A set's elements have no positions that last from one plan to the next, so whatever is learned
//! of an attribute holds for it in every block of its kind.

use std::collections::BTreeMap;

use crate::model::Value;
use crate::provider::schema::{Schema, Shape};

pub fn child(parent: &str, name: &str) -> String {
    if parent.is_empty() {
        return name.to_owned();
    }
    format!("{parent}.{name}")
}

/// The top-level attribute that a field is in.
pub fn root(field: &str) -> &str {
    field.split('.').next().unwrap_or(field)
}

pub fn schema_of(resource: Schema, field: &str) -> Schema {
    field.split('.').fold(resource, Schema::get)
}

/// The blocks that a value stands for: a list's elements, or the one block that it is.
pub fn blocks<'v, 'a>(value: &'v Value<'a>) -> &'v [Value<'a>] {
    if value.is_map() {
        return std::slice::from_ref(value);
    }
    value.elements()
}

/// The values that each field of a resource has, a block's own among them.
pub fn of<'v, 'a>(schema: Schema, resource: &'v Value<'a>) -> BTreeMap<String, Vec<&'v Value<'a>>> {
    let mut found = BTreeMap::new();
    collect(schema, resource, "", &mut found);
    found
}

fn collect<'v, 'a>(
    schema: Schema,
    object: &'v Value<'a>,
    parent: &str,
    found: &mut BTreeMap<String, Vec<&'v Value<'a>>>,
) {
    for (name, value) in object.members() {
        let field = child(parent, name);
        let about = schema.get(name);
        if about.takes_blocks() {
            for block in blocks(value) {
                collect(about, block, &field, found);
            }
        }
        found.entry(field).or_default().push(value);
    }
}

/// One spelling for values that differ only in their empties and in the order of their sets.
pub fn canonical(schema: Schema, value: &Value) -> String {
    match value.plain() {
        empty if empty.is_empty() => String::new(),
        Value::List(elements) => {
            let mut spelled: Vec<String> = elements
                .iter()
                .map(|element| canonical(schema.element(), element))
                .collect();
            if schema.shape() == Some(Shape::Set) {
                spelled.sort();
            }
            format!("[{}]", spelled.join(","))
        }
        Value::Map(members) => {
            // A tag whose value is empty is still a tag.
            let has_free_keys = schema.shape() != Some(Shape::Object);
            let spelled: Vec<String> = members
                .iter()
                .filter(|(_, member)| has_free_keys || !member.is_empty())
                .map(|(name, member)| format!("{name:?}:{}", canonical(schema.get(name), member)))
                .collect();
            format!("{{{}}}", spelled.join(","))
        }
        scalar => format!("{scalar:?}"),
    }
}
