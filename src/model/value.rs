//! A Terraform value with its masks folded in. Numbers stay text, so that none is rounded.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};

use super::{Raw, text};

/// A value from a plan.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Value<'a> {
    /// The key or element is not there at all.
    #[default]
    Absent,
    /// Terraform's `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A number, digit for digit.
    Number(Cow<'a, str>),
    /// A string.
    String(Cow<'a, str>),
    /// A list, set or tuple.
    List(Vec<Value<'a>>),
    /// A map or object, sorted by key.
    Map(Vec<(Cow<'a, str>, Value<'a>)>),
    /// Known only after apply.
    Unknown,
    /// A secret that is yet to be hidden. Rows never hold one.
    #[doc(hidden)]
    Secret(Mark, Box<Value<'a>>),
    /// What is left of a secret.
    Hidden,
}

/// Who says that a value is secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Mark {
    Guess,
    Terraform,
}

/// One thing for each of the three views of a resource.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sides<T> {
    /// What Terraform remembered.
    pub state: T,
    /// What the refresh found.
    pub live: T,
    /// What apply would write.
    pub planned: T,
}

impl<T> Sides<T> {
    pub(crate) fn map<U>(self, mut each: impl FnMut(T) -> U) -> Sides<U> {
        Sides {
            state: each(self.state),
            live: each(self.live),
            planned: each(self.planned),
        }
    }

    pub(crate) fn as_ref(&self) -> Sides<&T> {
        Sides {
            state: &self.state,
            live: &self.live,
            planned: &self.planned,
        }
    }

    pub(crate) fn each(&self) -> [&T; 3] {
        [&self.state, &self.live, &self.planned]
    }

    pub(crate) fn each_mut(&mut self) -> [&mut T; 3] {
        [&mut self.state, &mut self.live, &mut self.planned]
    }
}

pub const HIDDEN: &str = "(sensitive)";
pub const UNKNOWN: &str = "(known after apply)";
pub const ABSENT: &str = "(absent)";

impl<'a> Value<'a> {
    pub(crate) fn map(mut members: Vec<(Cow<'a, str>, Value<'a>)>) -> Value<'a> {
        if !members.is_sorted_by(|a, b| a.0 < b.0) {
            members.sort_by(|a, b| a.0.cmp(&b.0));
            // Of duplicate keys the last one counts.
            members.reverse();
            members.dedup_by(|a, b| a.0 == b.0);
            members.reverse();
        }
        Value::Map(members)
    }

    pub(crate) fn string(text: impl Into<Cow<'a, str>>) -> Value<'a> {
        Value::String(text.into())
    }

    /// The object or array that a string holds as JSON.
    pub(crate) fn document(&self) -> Option<Value<'_>> {
        let text = self
            .as_str()
            .filter(|text| text.trim_start().starts_with(['{', '[']))?;
        Raw::parse(text).map(Raw::value)
    }

    pub(crate) fn into_owned(self) -> Value<'static> {
        let own = |text: Cow<str>| Cow::Owned(text.into_owned());
        match self {
            Value::Absent => Value::Absent,
            Value::Null => Value::Null,
            Value::Unknown => Value::Unknown,
            Value::Hidden => Value::Hidden,
            Value::Bool(flag) => Value::Bool(flag),
            Value::Number(digits) => Value::Number(own(digits)),
            Value::String(text) => Value::String(own(text)),
            Value::List(elements) => {
                Value::List(elements.into_iter().map(Value::into_owned).collect())
            }
            Value::Map(members) => Value::Map(
                members
                    .into_iter()
                    .map(|(key, value)| (own(key), value.into_owned()))
                    .collect(),
            ),
            Value::Secret(mark, inner) => Value::Secret(mark, Box::new(inner.into_owned())),
        }
    }

    /// The value under its mark.
    pub(crate) fn plain(&self) -> &Value<'a> {
        match self {
            Value::Secret(_, inner) => inner,
            other => other,
        }
    }

    pub(crate) fn mark(&self) -> Option<Mark> {
        match self {
            Value::Secret(mark, _) => Some(*mark),
            _ => None,
        }
    }

    pub(crate) fn set_mark(&mut self, mark: Mark) {
        match self {
            Value::Secret(old, _) => *old = mark.max(*old),
            Value::Absent | Value::Unknown => {}
            _ => *self = Value::Secret(mark, Box::new(std::mem::take(self))),
        }
    }

    /// Marks this value wherever `other` is marked.
    pub(crate) fn mark_like(&mut self, other: &Value) {
        match (self, other) {
            (this, Value::Secret(mark, _)) => this.set_mark(*mark),
            (Value::Map(members), Value::Map(_)) => {
                members
                    .iter_mut()
                    .for_each(|(key, value)| value.mark_like(other.get(key)));
            }
            (Value::List(elements), Value::List(others)) => {
                let first_marked = others.iter().find(|other| other.holds_secret());
                for (index, element) in elements.iter_mut().enumerate() {
                    others
                        .get(index)
                        .into_iter()
                        .chain(first_marked)
                        .for_each(|other| element.mark_like(other));
                }
            }
            (this, _) if other.holds_secret() && !this.is_empty() => this.set_mark(Mark::Terraform),
            _ => {}
        }
    }

    /// Whether this value or any inside it passes `test`.
    pub(crate) fn any(&self, test: &impl Fn(&Value) -> bool) -> bool {
        test(self)
            || match self {
                Value::List(elements) => elements.iter().any(|element| element.any(test)),
                Value::Map(members) => members.iter().any(|(_, value)| value.any(test)),
                Value::Secret(_, inner) => inner.any(test),
                _ => false,
            }
    }

    pub(crate) fn holds_secret(&self) -> bool {
        self.any(&|value| matches!(value, Value::Secret(..)))
    }

    pub(crate) fn holds_unknown(&self) -> bool {
        self.any(&|value| matches!(value, Value::Unknown))
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        match self.plain() {
            Value::String(text) => Some(text),
            _ => None,
        }
    }

    /// A string, number or boolean as Terraform converts it to a string.
    pub(crate) fn scalar(&self) -> Option<&str> {
        match self.plain() {
            Value::String(text) | Value::Number(text) => Some(text),
            Value::Bool(flag) => Some(if *flag { "true" } else { "false" }),
            _ => None,
        }
    }

    pub(crate) fn elements(&self) -> &[Value<'a>] {
        match self.plain() {
            Value::List(elements) => elements,
            _ => &[],
        }
    }

    pub(crate) fn members(&self) -> &[(Cow<'a, str>, Value<'a>)] {
        match self.plain() {
            Value::Map(members) => members,
            _ => &[],
        }
    }

    pub(crate) fn get(&self, key: &str) -> &Value<'a> {
        let members = self.members();
        match members.binary_search_by(|(name, _)| (**name).cmp(key)) {
            Ok(index) => &members[index].1,
            Err(_) => &Value::Absent,
        }
    }

    pub(crate) fn at(&self, index: Option<u32>) -> &Value<'a> {
        index
            .and_then(|index| self.elements().get(index as usize))
            .unwrap_or(&Value::Absent)
    }

    pub(crate) fn is_map(&self) -> bool {
        matches!(self.plain(), Value::Map(_))
    }

    pub(crate) fn is_list(&self) -> bool {
        matches!(self.plain(), Value::List(_))
    }

    /// Null or absent.
    pub(crate) fn is_null_or_absent(&self) -> bool {
        matches!(self.plain(), Value::Absent | Value::Null)
    }

    /// Null, absent, `""`, `[]` or `{}`.
    pub(crate) fn is_empty(&self) -> bool {
        match self.plain() {
            Value::Absent | Value::Null => true,
            Value::String(text) => text.is_empty(),
            Value::List(elements) => elements.is_empty(),
            Value::Map(members) => members.is_empty(),
            _ => false,
        }
    }

    /// `false` or `0`, which the older provider SDK stores for "not set".
    pub(crate) fn is_zero(&self) -> bool {
        match self.plain() {
            Value::Bool(flag) => !flag,
            Value::Number(digits) => digits == "0",
            _ => false,
        }
    }

    pub(crate) fn filled_members(&self) -> impl Iterator<Item = &(Cow<'a, str>, Value<'a>)> {
        self.members().iter().filter(|(_, value)| !value.is_empty())
    }

    /// Equal but for marks.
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

    /// Equal when every kind of empty counts as the same.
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
                self.filled_members().all(|a| {
                    theirs
                        .next()
                        .is_some_and(|b| a.0 == b.0 && a.1.eq_ignoring_empties(&b.1))
                }) && theirs.next().is_none()
            }
            (a, b) => a == b,
        }
    }

    /// A hash that is equal for values that are [`eq_ignoring_empties`](Self::alike).
    pub(crate) fn hash_ignoring_empties(&self) -> u64 {
        let mut hasher = rustc_hash::FxHasher::default();
        match self.plain() {
            _ if self.is_empty() => {}
            Value::List(elements) => elements
                .iter()
                .for_each(|element| element.hash_ignoring_empties().hash(&mut hasher)),
            Value::Map(_) => self
                .filled_members()
                .for_each(|(key, value)| (key, value.hash_ignoring_empties()).hash(&mut hasher)),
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
                    out.push_str(if index == 0 { "" } else { "," });
                    element.write_json(out);
                }
                out.push(']');
            }
            Value::Map(members) => {
                out.push('{');
                for (index, (key, value)) in members.iter().enumerate() {
                    out.push_str(if index == 0 { "" } else { "," });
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
