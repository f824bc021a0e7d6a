//! A Terraform value with its masks folded in. Numbers stay text, so that none is rounded.
//!
//! The accessors here look through a secret's mark, and give something empty for a value of the
//! wrong type, so that lookups can be chained. `equality` compares values and `spelling` prints them.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::{Raw, text};

/// A value from a plan.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
// With a one-byte tag, each move of a value is an unaligned copy, which stalls the processor.
#[repr(u64)]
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

/// Who says that a value is secret. Marks compare by strength, and where both apply the stronger stays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mark {
    /// Its name or its shape suggests so.
    Guess,
    /// Terraform treats it as sensitive.
    Terraform,
}

impl Ord for Mark {
    fn cmp(&self, other: &Mark) -> Ordering {
        // A `show` pattern can lift a guess, so a guess must never replace Terraform's own mark.
        match (self, other) {
            (Mark::Guess, Mark::Terraform) => Ordering::Less,
            (Mark::Terraform, Mark::Guess) => Ordering::Greater,
            (Mark::Guess, Mark::Guess) | (Mark::Terraform, Mark::Terraform) => Ordering::Equal,
        }
    }
}

impl PartialOrd for Mark {
    fn partial_cmp(&self, other: &Mark) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// What is printed in place of a secret.
pub const HIDDEN: &str = "(sensitive)";
/// What is printed in place of an unknown value.
pub const UNKNOWN: &str = "(known after apply)";
/// What is printed where a key or element is not there.
pub const ABSENT: &str = "(absent)";

impl<'a> Value<'a> {
    /// Makes a map of members in any order. Of duplicate keys, the last one counts.
    pub(crate) fn map(mut members: Vec<(Cow<'a, str>, Value<'a>)>) -> Value<'a> {
        if !members.is_sorted_by(|a, b| text::key_order(&a.0, &b.0).is_lt()) {
            members.sort_by(|a, b| a.0.cmp(&b.0));

            // `dedup_by` keeps the first of each run, and the last is wanted.
            members.reverse();
            members.dedup_by(|a, b| a.0 == b.0);
            members.reverse();
        }
        Value::Map(members)
    }

    pub(crate) fn string(text: impl Into<Cow<'a, str>>) -> Value<'a> {
        Value::String(text.into())
    }

    /// Parses the JSON object or array that a string holds, such as a policy.
    pub(crate) fn document(&self) -> Option<Value<'_>> {
        let text = self.as_str()?;
        if !text.trim_start().starts_with(['{', '[']) {
            return None;
        }
        Raw::parse(text).map(Raw::value)
    }

    /// Copies whatever text the value borrows, so that it can outlive the plan.
    pub(crate) fn into_owned(self) -> Value<'static> {
        match self {
            Value::Absent => Value::Absent,
            Value::Null => Value::Null,
            Value::Unknown => Value::Unknown,
            Value::Hidden => Value::Hidden,
            Value::Bool(flag) => Value::Bool(flag),
            Value::Number(digits) => Value::Number(digits.into_owned().into()),
            Value::String(text) => Value::String(text.into_owned().into()),
            Value::List(elements) => {
                Value::List(elements.into_iter().map(Value::into_owned).collect())
            }
            Value::Map(members) => Value::Map(
                members
                    .into_iter()
                    .map(|(key, value)| (key.into_owned().into(), value.into_owned()))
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

    /// The mark on this value itself. Values inside it may have their own.
    pub(crate) fn mark(&self) -> Option<Mark> {
        match self {
            Value::Secret(mark, _) => Some(*mark),
            _ => None,
        }
    }

    /// Marks this value as secret. An absent or unknown one has nothing to hide, and stays as it is.
    pub(crate) fn set_mark(&mut self, mark: Mark) {
        match self {
            Value::Secret(old, _) => *old = mark.max(*old),
            Value::Absent | Value::Unknown => {}
            _ => *self = Value::Secret(mark, Box::new(std::mem::take(self))),
        }
    }

    /// Whether this value or any inside it passes `test`.
    pub(crate) fn any(&self, test: &impl Fn(&Value) -> bool) -> bool {
        if test(self) {
            return true;
        }

        match self {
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

    /// A map's member, or [`Value::Absent`].
    pub(crate) fn get(&self, key: &str) -> &Value<'a> {
        let members = self.members();
        match members.binary_search_by(|(name, _)| text::key_order(name, key)) {
            Ok(index) => &members[index].1,
            Err(_) => &Value::Absent,
        }
    }

    /// A list's element, or [`Value::Absent`] if there is no position or nothing at it.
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

    pub(crate) fn is_null_or_absent(&self) -> bool {
        matches!(self.plain(), Value::Absent | Value::Null)
    }

    /// Whether this is null, absent, `""`, `[]` or `{}`.
    pub(crate) fn is_empty(&self) -> bool {
        match self.plain() {
            Value::Absent | Value::Null => true,
            Value::String(text) => text.is_empty(),
            Value::List(elements) => elements.is_empty(),
            Value::Map(members) => members.is_empty(),
            _ => false,
        }
    }

    /// Whether this is `false` or `0`, which the older provider SDK stores for "not set".
    pub(crate) fn is_zero(&self) -> bool {
        match self.plain() {
            Value::Bool(flag) => !flag,
            Value::Number(digits) => digits == "0",
            _ => false,
        }
    }

    /// A map's members that are not [empty](Self::is_empty).
    pub(crate) fn filled_members(&self) -> impl Iterator<Item = &(Cow<'a, str>, Value<'a>)> {
        self.members().iter().filter(|(_, value)| !value.is_empty())
    }
}
