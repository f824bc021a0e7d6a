//! How alike two objects are, field by field. `pairing` asks this of elements that are not equal.

use crate::model::Value;

/// An object's non-empty fields, each as its name and a hash of its value.
pub fn fields<'v>(object: &'v Value<'_>) -> impl Iterator<Item = (&'v str, u64)> {
    object
        .filled_members()
        .map(|(key, value)| (&**key, value.hash_ignoring_empties()))
}

/// The text of an object's `field`, if that is a scalar and not empty.
pub fn identity<'v>(object: &'v Value, field: &str) -> Option<&'v str> {
    object.get(field).scalar().filter(|text| !text.is_empty())
}

/// Whether two objects have different names, which makes them two things however alike they are.
pub fn names_conflict(a: &Value, b: &Value) -> bool {
    ["name", "Name"]
        .into_iter()
        .any(|field| match (identity(a, field), identity(b, field)) {
            (Some(a), Some(b)) => a != b,
            _ => false,
        })
}

/// The share of two objects' fields that agree, in thousandths, if it is at least half.
///
/// A field counts if it is filled on either side and unknown on neither.
pub fn similarity(a: &Value, b: &Value) -> Option<usize> {
    let mut counted = 0;
    let mut agreeing = 0;

    for (key, value) in a.filled_members() {
        let other = b.get(key);
        if *value == Value::Unknown || *other == Value::Unknown {
            continue;
        }

        counted += 1;
        if value.eq_ignoring_empties(other) {
            agreeing += 1;
        }
    }
    for (key, value) in b.filled_members() {
        if *value != Value::Unknown && a.get(key).is_empty() {
            counted += 1;
        }
    }

    if agreeing == 0 || agreeing * 2 < counted || names_conflict(a, b) {
        return None;
    }
    Some(agreeing * 1000 / counted)
}
