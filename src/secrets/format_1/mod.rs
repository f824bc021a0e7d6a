//! Values as a record of format 1 hid them.
//!
//! A value that was cut, or a new object, is in such a record as a digest of what was left after hiding. Is today's
//! value the one that was decided on? Only hiding it in the same way again can tell. So these rules are part of the
//! stored format: they are never improved, and what they give is compared and never printed.

mod names;
mod shapes;

use std::borrow::Cow;

use super::copies::{Copies, SHORTEST};
use super::names::is_plain_key;
use super::spans::{self, Spans};
use crate::document;
use crate::model::json::offset_in;
use crate::model::value::HIDDEN;
use crate::model::{Mark, Path, Sides, Step, Value};
use names::Named;

/// Strings inside strings were opened this deep.
const NESTING: u8 = 4;
const SHORTEST_BASE64: usize = 6;

pub struct Format1<'r> {
    /// Of the secrets, and of the marked values that are now known to be ordinary.
    pub(super) copies: [&'r Copies; 2],
    /// The weakest mark whose copies are hidden.
    pub(super) weakest: Mark,
}

impl Format1<'_> {
    /// Hides the values of a row, in which only what Terraform marks is hidden so far.
    pub fn values(&self, path: &Path, values: Sides<&Value>) -> Sides<Value<'static>> {
        let by_neighbours = values.map(|value| {
            let mut value = value.clone();
            names::mark_by_neighbours(&mut value);
            value
        });

        let keys = path.0.iter().filter_map(Step::key);
        let named = keys.fold(Named::default(), Named::member);

        by_neighbours.as_ref().map(|value| {
            let mut value = value.clone();
            for other in by_neighbours.each() {
                names::spread_marks(other, &mut value);
            }
            names::mark_by_name(&mut value, named);
            self.value(&value, 0)
        })
    }

    /// Hides an object that is to be created.
    pub fn object(&self, object: &Value) -> Value<'static> {
        self.guessed(object.clone(), 0)
    }

    fn guessed(&self, mut value: Value, depth: u8) -> Value<'static> {
        names::mark_by_neighbours(&mut value);
        names::mark_by_name(&mut value, Named::default());
        self.value(&value, depth)
    }

    fn value(&self, value: &Value, depth: u8) -> Value<'static> {
        match value {
            Value::Secret(_, inner) if inner.is_null_or_absent() => (**inner).clone().into_owned(),
            Value::Secret(..) => Value::Hidden,
            Value::Number(text) | Value::String(text) if self.is_secret(text) => Value::Hidden,
            Value::String(text) if text.len() > SHORTEST => {
                let rewritten = self.json_with_a_hidden_part(value, depth);
                self.text(rewritten.as_deref().unwrap_or(text))
            }
            Value::List(elements) => {
                let shown = elements.iter().map(|element| self.value(element, depth));
                Value::List(shown.collect())
            }
            Value::Map(members) => {
                let mut shown: Vec<(Cow<str>, Value)> = Vec::new();
                for (key, member) in members {
                    shown.push((self.key(key).into(), self.value(member, depth)));
                }
                shown.sort_by(|a, b| a.0.cmp(&b.0));
                Value::Map(shown)
            }
            other => other.clone().into_owned(),
        }
    }

    /// A JSON string that holds a secret, written again without it: compact, and with its keys sorted.
    fn json_with_a_hidden_part(&self, value: &Value, depth: u8) -> Option<String> {
        if depth == NESTING {
            return None;
        }

        let document = value.document()?;
        let shown = self.guessed(document.clone(), depth + 1);
        (shown != document).then(|| shown.json())
    }

    fn text(&self, text: &str) -> Value<'static> {
        let shown = spans::replace(text, &self.secrets_in(text, 0));
        let is_escaped = |copies: &&Copies| copies.is_escaped_in(&shown, self.weakest);

        if shown == HIDDEN || self.copies.iter().any(is_escaped) {
            Value::Hidden
        } else {
            Value::string(shown)
        }
    }

    fn key(&self, key: &str) -> String {
        let mut spans = self.secrets_in(key, 0);
        spans.retain(|span| !is_plain_key(&key[span.clone()]));
        spans::replace(key, &spans)
    }

    fn is_secret(&self, text: &str) -> bool {
        let mut copies = self.copies.iter();
        copies.any(|copies| copies.is_secret(text, self.weakest))
    }

    fn secrets_in(&self, text: &str, depth: u8) -> Spans {
        let mut spans = Vec::new();
        shapes::find(text, &mut spans);
        for copies in self.copies {
            copies.find(text, self.weakest, &mut spans);
            copies.find_hex_digests(text, &mut spans);
        }

        let ends_a_run = |letter: char| !letter.is_ascii_alphanumeric() && !"+/".contains(letter);
        for run in text.split(ends_a_run) {
            if depth < NESTING && self.is_encoded_secret(run, depth) {
                let start = offset_in(text, run).expect("the run is in the text");
                let after_padding = text[start + run.len()..].trim_start_matches('=');
                spans.push(start..text.len() - after_padding.len());
            }
        }
        spans::merged(spans)
    }

    fn is_encoded_secret(&self, run: &str, depth: u8) -> bool {
        if run.len() < SHORTEST_BASE64 || !run.contains(char::is_uppercase) {
            return false;
        }
        let Some(bytes) = document::decode_base64(run) else {
            return false;
        };

        self.copies.iter().any(|copies| copies.is_digest(&bytes))
            || str::from_utf8(&bytes).is_ok_and(|decoded| {
                self.is_secret(decoded) || !self.secrets_in(decoded, depth + 1).is_empty()
            })
    }
}
