//! Folding Terraform's masks into the values that they describe.
//!
//! JSON cannot say "unknown" or "sensitive", so a plan has a mask beside each value. A mask has the
//! value's shape, with `true` at each place that it marks:
//!
//! ```text
//! after            {"ips": ["10.0.0.1", null], "password": "hunter2"}
//! after_unknown    {"ips": [false, true], "id": true}
//! after_sensitive  {"password": true}
//!
//! folded           {"id": Unknown, "ips": ["10.0.0.1", Unknown], "password": Secret("hunter2")}
//! ```
//!
//! An unknown member, such as `id`, is missing from the value, and an unknown element is null.
//! So the unknown mask can add to a value, where the sensitive mask only marks what is there.

use std::borrow::Cow;

use super::Masked;
use crate::model::{Mark, Raw, Value};

/// Puts [`Value::Unknown`] at each place that `mask` marks.
pub fn apply_unknown<'a>(value: &mut Value<'a>, mask: &Value<'a>) {
    if !marks_anything(mask) {
        return;
    }

    match mask {
        Value::Bool(true) => *value = Value::Unknown,
        Value::Map(masks) if value.is_map() || value.is_null_or_absent() => {
            let members = match std::mem::take(value) {
                Value::Map(members) => members,
                _ => Vec::new(),
            };
            *value = with_unknown_members(members, masks);
        }
        Value::List(masks) if value.is_list() || value.is_null_or_absent() => {
            let mut elements = match std::mem::take(value) {
                Value::List(elements) => elements,
                _ => Vec::new(),
            };
            elements.resize(elements.len().max(masks.len()), Value::Null);

            for (element, mask) in elements.iter_mut().zip(masks) {
                apply_unknown(element, mask);
            }
            *value = Value::List(elements);
        }
        _ => {}
    }
}

/// Applies each member's mask, adding the members that only the masks have.
fn with_unknown_members<'a>(
    mut members: Vec<(Cow<'a, str>, Value<'a>)>,
    masks: &[(Cow<'a, str>, Value<'a>)],
) -> Value<'a> {
    // Members are added at the end, so only the original ones stay sorted.
    let sorted = members.len();

    for (key, mask) in masks {
        if !marks_anything(mask) {
            continue;
        }

        match members[..sorted].binary_search_by(|(name, _)| name.cmp(key)) {
            Ok(index) => apply_unknown(&mut members[index].1, mask),
            Err(_) => {
                let mut added = Value::Absent;
                apply_unknown(&mut added, mask);
                members.push((key.clone(), added));
            }
        }
    }
    Value::map(members)
}

/// Marks `value` as secret at each place that `mask` marks.
pub fn apply_sensitive(value: &mut Value, mask: &Value) {
    match (value, mask) {
        (_, Value::Absent | Value::Null) => {}
        (Value::Map(members), Value::Map(_)) => {
            for (key, member) in members {
                apply_sensitive(member, mask.get(key));
            }
        }
        (Value::List(elements), Value::List(masks)) => {
            for (element, mask) in elements.iter_mut().zip(masks) {
                apply_sensitive(element, mask);
            }
        }
        (value, Value::Bool(true)) => value.set_mark(Mark::Terraform),
        // What if the mask has another shape than the value? It still says that something in there
        // is secret, so all of it is marked.
        (value, _) if marks_anything(mask) && !value.is_empty() => value.set_mark(Mark::Terraform),
        _ => {}
    }
}

/// Parses a mask, without the top-level members that mark nothing or are not wanted.
pub fn marking_members(mask: Raw<'_>, is_wanted: impl Fn(&str) -> bool) -> Value<'_> {
    if !mask.may_mark() {
        return Value::Null;
    }
    if !mask.text().starts_with('{') {
        return mask.value();
    }

    let members = mask.each_member();
    let marking = members.filter(|(name, mask)| mask.may_mark() && is_wanted(name));
    Value::map(marking.map(|(name, mask)| (name, mask.value())).collect())
}

fn marks_anything(mask: &Value) -> bool {
    mask.any(&|node| *node == Value::Bool(true))
}

impl<'a> Masked<'a> {
    /// Parses and marks only the top-level attributes in which the mask marks something.
    ///
    /// If the mask is not an object, the one part is the whole value.
    pub fn marked_parts(self) -> Vec<Value<'a>> {
        if !self.sensitive.may_mark() {
            return Vec::new();
        }

        let mut masks = self.sensitive.members();
        masks.retain(|(_, mask)| mask.may_mark());
        if masks.is_empty() {
            return vec![parse_marked(self.value, self.sensitive)];
        }
        masks.sort_by(|a, b| a.0.cmp(&b.0));

        let mut parts = Vec::new();
        for (name, attribute) in self.value.members() {
            if let Ok(index) = masks.binary_search_by(|(key, _)| key.cmp(&name)) {
                parts.push(parse_marked(attribute, masks[index].1));
            }
        }
        parts
    }
}

fn parse_marked<'a>(raw: Raw<'a>, sensitive: Raw) -> Value<'a> {
    let mut value = raw.value();
    apply_sensitive(&mut value, &sensitive.value());
    value
}
