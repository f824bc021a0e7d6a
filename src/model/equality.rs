//! Comparing values more loosely than `==` does.
//!
//! Providers are careless about how they say "nothing", so `{"a": 1, "b": null, "c": []}` and
//! `{"a": 1, "b": ""}` are usually one value. They are equal ignoring empties.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::Value;

impl<'a> Value<'a> {
    /// Whether two values are equal, whatever is marked as secret in either.
    pub(crate) fn eq_ignoring_marks(&self, other: &Value) -> bool {
        match (self.plain(), other.plain()) {
            (Value::List(a), Value::List(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.eq_ignoring_marks(b))
            }
            (Value::Map(a), Value::Map(b)) => {
                a.len() == b.len()
                    && a.iter()
                        .zip(b)
                        .all(|(a, b)| a.0 == b.0 && a.1.eq_ignoring_marks(&b.1))
            }
            (a, b) => a == b,
        }
    }

    /// Whether two values are equal when marks are ignored and all kinds of empty are the same.
    pub(crate) fn eq_ignoring_empties(&self, other: &Value) -> bool {
        if self.is_empty() || other.is_empty() {
            return self.is_empty() == other.is_empty();
        }

        match (self.plain(), other.plain()) {
            (Value::List(a), Value::List(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.eq_ignoring_empties(b))
            }
            (Value::Map(_), Value::Map(_)) => {
                let mut theirs = other.filled_members();
                for (key, value) in self.filled_members() {
                    let Some((their_key, their_value)) = theirs.next() else {
                        return false;
                    };
                    if key != their_key || !value.eq_ignoring_empties(their_value) {
                        return false;
                    }
                }
                theirs.next().is_none()
            }
            (a, b) => a == b,
        }
    }

    /// A hash that is the same for values that are [equal ignoring empties](Self::eq_ignoring_empties).
    pub(crate) fn hash_ignoring_empties(&self) -> u64 {
        let mut hasher = FxHasher::default();
        if self.is_empty() {
            return hasher.finish();
        }

        match self.plain() {
            Value::List(elements) => {
                for element in elements {
                    element.hash_ignoring_empties().hash(&mut hasher);
                }
            }
            Value::Map(_) => {
                for (key, value) in self.filled_members() {
                    key.hash(&mut hasher);
                    value.hash_ignoring_empties().hash(&mut hasher);
                }
            }
            scalar => scalar.hash(&mut hasher),
        }
        hasher.finish()
    }

    /// The same value without the empty members of its maps.
    pub(crate) fn without_empties(&self) -> Value<'a> {
        match self {
            Value::List(elements) => {
                Value::List(elements.iter().map(Value::without_empties).collect())
            }
            Value::Map(_) => Value::Map(
                self.filled_members()
                    .map(|(key, value)| (key.clone(), value.without_empties()))
                    .collect(),
            ),
            other => other.clone(),
        }
    }
}
