//! Making a live value fit to be written: without what the code cannot set, and without its secrets.

use crate::model::Value;
use crate::model::value::HIDDEN;
use crate::provider::schema::Schema;

/// What is written where the provider wants a value and the real one cannot be.
pub const STAND_IN: &str = "SET-OUTSIDE-TERRAFORM";

/// A value without the nested attributes that are unset, or that only the provider sets.
pub fn settable(schema: Schema, value: &Value<'static>) -> Value<'static> {
    match value {
        Value::List(elements) => {
            let kept = elements.iter().map(|one| settable(schema.element(), one));
            Value::List(kept.collect())
        }
        Value::Map(members) => {
            let mut kept = Vec::new();
            for (name, member) in members {
                let about = schema.get(name);
                let is_unset = about.is_optional() && member.is_null_or_absent();
                if !is_unset && !about.is_read_only() {
                    kept.push((name.clone(), settable(about, member)));
                }
            }
            Value::Map(kept)
        }
        other => other.clone(),
    }
}

/// Puts [`STAND_IN`] in place of whatever is hidden in a value. Returns whether anything was.
pub fn put_stand_ins(value: &mut Value<'static>) -> bool {
    let mut has_any = false;
    match value {
        Value::Hidden => {
            *value = Value::string(STAND_IN);
            has_any = true;
        }
        Value::String(text) if text.contains(HIDDEN) => {
            *text = text.replace(HIDDEN, STAND_IN).into();
            has_any = true;
        }
        Value::List(elements) => {
            for element in elements {
                has_any |= put_stand_ins(element);
            }
        }
        Value::Map(members) => {
            for (key, member) in members {
                has_any |= put_stand_ins(member) || key.contains(HIDDEN);
            }
        }
        _ => {}
    }
    has_any
}
