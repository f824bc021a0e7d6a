//! Printing a value, as JSON or as a cell of the TSV. Neither ever shows what is marked as secret.
//!
//! ```text
//! value        JSON                      cell
//! a string     "web"                     'web'
//! a list       ["web",80]                ["web",80]
//! unknown      "(known after apply)"     (known after apply)
//! absent       null                      (absent)
//! ```

use std::fmt;

use super::value::{ABSENT, HIDDEN, UNKNOWN};
use super::{Value, text};

impl Value<'_> {
    /// Appends compact JSON. Placeholders are strings, so that the result always parses.
    pub(crate) fn write_json(&self, out: &mut String) {
        match self {
            Value::Absent | Value::Null => out.push_str("null"),
            Value::Bool(_) | Value::Number(_) => out.push_str(self.scalar().unwrap_or_default()),
            Value::String(string) => text::push_quoted(out, string, '"'),
            Value::Unknown => text::push_quoted(out, UNKNOWN, '"'),
            Value::Secret(..) | Value::Hidden => text::push_quoted(out, HIDDEN, '"'),

            Value::List(elements) => {
                out.push('[');
                for (index, element) in elements.iter().enumerate() {
                    if index > 0 {
                        out.push(',');
                    }
                    element.write_json(out);
                }
                out.push(']');
            }

            Value::Map(members) => {
                out.push('{');
                for (index, (key, value)) in members.iter().enumerate() {
                    if index > 0 {
                        out.push(',');
                    }
                    text::push_quoted(out, key, '"');
                    out.push(':');
                    value.write_json(out);
                }
                out.push('}');
            }
        }
    }

    pub(crate) fn json(&self) -> String {
        let mut out = String::new();
        self.write_json(&mut out);
        out
    }

    /// The value as JSON, except that an absent one is told apart from null.
    pub(crate) fn json_or_absent(&self) -> String {
        if *self == Value::Absent {
            ABSENT.to_owned()
        } else {
            self.json()
        }
    }

    /// Appends the value as the TSV spells it: one line, with strings in single quotes.
    pub(crate) fn write_cell(&self, out: &mut String) {
        match self {
            Value::Absent => out.push_str(ABSENT),
            Value::Unknown => out.push_str(UNKNOWN),
            Value::Secret(..) | Value::Hidden => out.push_str(HIDDEN),
            Value::String(string) => text::push_quoted(out, string, '\''),
            other => other.write_json(out),
        }
    }

    pub(crate) fn cell(&self) -> String {
        let mut out = String::new();
        self.write_cell(&mut out);
        out
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.cell())
    }
}
