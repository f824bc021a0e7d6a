//! Which values only repeat a default.
//!
//! A provider's defaults are learned from `twins`. What the API chooses by itself is
//! unknown in any plan, and comes from a table.

use rustc_hash::FxHashMap;

use super::fields;
use crate::model::Value;
use crate::provider::adoption::{API_DEFAULTS, CHOSEN_ZEROES, SWITCHED_BLOCKS, lists};
use crate::provider::schema::Schema;

#[derive(Default)]
pub struct Defaults {
    /// By type and field.
    learned: FxHashMap<(String, String), Value<'static>>,
}

impl Defaults {
    /// Whether `value` is the default of a field of `object`, if a default is known.
    fn matches(&self, kind: &str, object: &Value, field: &str, value: &Value) -> Option<bool> {
        let key = (kind.to_owned(), field.to_owned());
        if let Some(default) = self.learned.get(&key) {
            return Some(default == value);
        }

        // The older SDK stores 0 for a number that the API does not have.
        if value.scalar() == Some("0") {
            return None;
        }

        let (_, defaults) = API_DEFAULTS.iter().find(|(listed, _)| *listed == kind)?;
        let (_, default) = defaults.iter().find(|(listed, _)| *listed == field)?;
        let spelled = match (value.document(), value.scalar()) {
            (Some(document), _) => document.json(),
            (None, Some(text)) => text.to_owned(),
            (None, None) => value.json(),
        };
        Some(filled(default, object) == spelled)
    }

    /// Whether leaving a field of `object` out of the code would give it this very value.
    pub fn says_nothing(
        &self,
        kind: &str,
        object: &Value,
        field: &str,
        schema: Schema,
        value: &Value,
    ) -> bool {
        if value.is_empty() || schema.is_read_only() {
            return true;
        }
        let is_chosen = |&(listed, name, rival): &(&str, &str, &str)| {
            listed == kind && name == field && object.get(rival).is_empty()
        };
        if CHOSEN_ZEROES.iter().any(is_chosen) {
            return false;
        }
        if lists(SWITCHED_BLOCKS, kind, field) {
            let mut blocks = fields::blocks(value).iter();
            return blocks.all(|block| *block.get("enabled") == Value::Bool(false));
        }

        if !schema.takes_blocks() || *value == Value::Hidden {
            let is_default = self.matches(kind, object, field, value);
            return is_default.unwrap_or(value.is_zero());
        }

        // A block without attributes, such as `allow {}`, speaks by being there.
        fields::blocks(value).iter().all(|block| {
            !block.members().is_empty()
                && block.members().iter().all(|(name, member)| {
                    let field = fields::child(field, name);
                    self.says_nothing(kind, object, &field, schema.get(name), member)
                })
        })
    }

    pub fn learn(&mut self, kind: &str, field: &str, default: &Value) {
        let key = (kind.to_owned(), field.to_owned());
        self.learned
            .insert(key, default.plain().clone().into_owned());
    }
}

/// A default from the table, with the object's account and attributes in its holes.
fn filled(template: &str, object: &Value) -> String {
    let arn = object.get("arn").as_str().unwrap_or_default();
    let mut text = template.replace("{account}", arn.split(':').nth(4).unwrap_or_default());

    if text.contains('{') {
        for (name, value) in object.members() {
            if let Some(value) = value.as_str() {
                text = text.replace(&format!("{{{name}}}"), value);
            }
        }
    }
    text
}
