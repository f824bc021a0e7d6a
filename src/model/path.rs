//! Where a value sits inside a resource.

use std::borrow::Cow;
use std::fmt::{self, Write};

use super::{Raw, Value, text};

/// Where one element sits in the live and planned lists, which are paired by content.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Slot {
    pub live: Option<u32>,
    pub planned: Option<u32>,
    /// Its rank among the elements that live lacks.
    pub added: u32,
    /// The planned position of the nearest earlier live element that has one.
    pub follows: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step<'a> {
    Key(Cow<'a, str>),
    Index(Slot),
}

impl Step<'_> {
    pub fn key(&self) -> Option<&str> {
        match self {
            Step::Key(key) => Some(key),
            Step::Index(_) => None,
        }
    }

    pub fn planned_in<'v, 'a>(&self, parent: &'v Value<'a>) -> &'v Value<'a> {
        match self {
            Step::Key(key) => parent.get(key),
            Step::Index(slot) => parent.at(slot.planned),
        }
    }

    /// Whether a step of a written path, which knows nothing of pairing, can mean this one.
    pub fn is(&self, segment: &Segment) -> bool {
        match (self, segment) {
            (Step::Key(key), Segment::Name(name)) => key == name,
            (Step::Key(key), Segment::Key(name)) => key == name,
            (Step::Index(slot), Segment::Index(index)) => {
                [slot.live, slot.planned].contains(&Some(*index))
            }
            (Step::Index(_), Segment::Key(digits)) => digits
                .parse()
                .is_ok_and(|index| self.is(&Segment::Index(index))),
            _ => false,
        }
    }
}

pub fn starts_with(steps: &[Step], segments: &[Segment]) -> bool {
    segments.len() <= steps.len()
        && steps
            .iter()
            .zip(segments)
            .all(|(step, segment)| step.is(segment))
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Path<'a>(pub Vec<Step<'a>>);

impl<'a> Path<'a> {
    /// The path that [`text`](Self::text) spelled, less the planned positions.
    pub fn parse(text: &'a str) -> Path<'a> {
        let step = |(segment, _)| match segment {
            Segment::Name(key) | Segment::Key(key) => Step::Key(key),
            Segment::Index(index) => Step::Index(Slot {
                live: Some(index),
                ..Slot::default()
            }),
            Segment::Added(added) => Step::Index(Slot {
                added,
                ..Slot::default()
            }),
        };
        Path(split(text).map(step).collect())
    }

    pub fn planned_in<'v, 'b>(steps: &[Step], root: &'v Value<'b>) -> &'v Value<'b> {
        steps
            .iter()
            .fold(root, |value, step| step.planned_in(value))
    }
    pub fn live_in<'v, 'b>(steps: &[Step], root: &'v Value<'b>) -> &'v Value<'b> {
        steps.iter().fold(root, |value, step| match step {
            Step::Key(key) => value.get(key),
            Step::Index(slot) => value.at(slot.live),
        })
    }

    /// The top-level attribute.
    pub fn root(&self) -> &str {
        self.0.first().and_then(Step::key).unwrap_or_default()
    }

    pub fn last_key(&self) -> &str {
        self.0.iter().rev().find_map(Step::key).unwrap_or_default()
    }

    pub fn text(&self) -> String {
        let mut out = String::with_capacity(
            self.0
                .iter()
                .map(|step| step.key().map_or(4, str::len) + 1)
                .sum(),
        );
        for step in &self.0 {
            match step {
                Step::Key(key) if text::is_bare_key(key) => {
                    out.push_str(if out.is_empty() { "" } else { "." });
                    out.push_str(key);
                }
                Step::Key(key) => {
                    out.push('[');
                    text::push_quoted(&mut out, key, '"');
                    out.push(']');
                }
                Step::Index(Slot { live: Some(0), .. }) => out.push_str("[0]"),
                Step::Index(Slot {
                    live: Some(index), ..
                }) => drop(write!(out, "[{index}]")),
                Step::Index(slot) => drop(write!(out, "[+{}]", slot.added)),
            }
        }
        out
    }
}

/// One step of a path, address or reference as it is written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Segment<'a> {
    /// `.name`
    Name(Cow<'a, str>),
    /// `["key"]`
    Key(Cow<'a, str>),
    /// `[0]`
    Index(u32),
    /// `[+0]`
    Added(u32),
}

impl Segment<'_> {
    /// The text of a name or key.
    pub fn word(&self) -> Option<&str> {
        match self {
            Segment::Name(word) | Segment::Key(word) => Some(word),
            _ => None,
        }
    }
}

/// As HCL spells it.
impl fmt::Display for Segment<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Segment::Name(name) => write!(formatter, ".{name}"),
            Segment::Key(key) => write!(formatter, "[{}]", text::hcl_string(key)),
            Segment::Index(index) => write!(formatter, "[{index}]"),
            Segment::Added(index) => write!(formatter, "[+{index}]"),
        }
    }
}

pub fn spell(segments: &[Segment]) -> String {
    segments
        .iter()
        .map(Segment::to_string)
        .collect::<String>()
        .trim_start_matches('.')
        .to_owned()
}

/// Splits a written path into its parts, each with the offset where it ends. Stops at anything else.
pub fn split(text: &str) -> impl Iterator<Item = (Segment<'_>, usize)> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let rest = &text[offset..];
        let (segment, length) = match rest.strip_prefix('[') {
            Some(inside) => bracketed(inside).map(|(segment, length)| (segment, length + 2))?,
            None => {
                let dot = usize::from(offset > 0);
                let name = if offset > 0 {
                    rest.strip_prefix('.')?
                } else {
                    rest
                };
                let length = name
                    .bytes()
                    .position(|byte| byte == b'.' || byte == b'[')
                    .unwrap_or(name.len());
                (length > 0).then(|| (Segment::Name(name[..length].into()), dot + length))?
            }
        };
        offset += length;
        Some((segment, offset))
    })
}

pub fn segments(text: &str) -> Vec<Segment<'_>> {
    split(text).map(|(segment, _)| segment).collect()
}

fn bracketed(inside: &str) -> Option<(Segment<'_>, usize)> {
    let Some(quoted) = inside.strip_prefix('"') else {
        let digits = &inside[..inside.find(']')?];
        let segment = if digits.starts_with('+') {
            Segment::Added
        } else {
            Segment::Index
        };
        return Some((segment(digits.parse().ok()?), digits.len()));
    };
    let mut escaped = false;
    let end = quoted.bytes().position(|byte| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    })?;
    inside[end + 2..].starts_with(']').then_some(())?;
    let key = match quoted[..end]
        .contains('\\')
        .then(|| Raw::parse(&inside[..end + 2]))
        .flatten()
        .map(Raw::value)
    {
        Some(Value::String(key)) => key,
        _ => quoted[..end].into(),
    };
    Some((Segment::Key(key), end + 2))
}

/// A written path with its list positions left out, which stays the same when elements shift.
pub fn without_positions(text: &str) -> String {
    let mut out = String::new();
    let mut start = 0;
    for (segment, end) in split(text) {
        out.push_str(if segment.word().is_some() {
            &text[start..end]
        } else {
            "[]"
        });
        start = end;
    }
    out + &text[start..]
}
