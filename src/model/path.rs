//! Where a value sits inside a resource.
//!
//! A path has two forms. The diff makes a [`Path`] of [`Step`]s, in which a list element has both
//! its live and its planned position, since the two can differ. A written path, such as
//! `ingress[0].tags["a.b"]`, is a series of [`Segment`]s, with one position for each element.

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

impl Slot {
    fn write(self, out: &mut String) {
        match self.live {
            // Most lists are single nested blocks, so this case is worth sparing the formatter.
            Some(0) => out.push_str("[0]"),
            Some(index) => {
                let _ = write!(out, "[{index}]");
            }
            None => {
                let _ = write!(out, "[+{}]", self.added);
            }
        }
    }
}

/// One step of a [`Path`]: into a map's member or a list's element.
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

    /// Takes this step from a planned value.
    pub fn planned_in<'v, 'a>(&self, parent: &'v Value<'a>) -> &'v Value<'a> {
        match self {
            Step::Key(key) => parent.get(key),
            Step::Index(slot) => parent.at(slot.planned),
        }
    }

    /// Whether a written segment can mean this step. A written position may be live or planned.
    pub fn is(&self, segment: &Segment) -> bool {
        match (self, segment) {
            (Step::Key(key), Segment::Name(name)) => key == name,
            (Step::Key(key), Segment::Key(name)) => key == name,
            (Step::Index(slot), Segment::Index(index)) => {
                [slot.live, slot.planned].contains(&Some(*index))
            }
            // Terraform takes `list["0"]` for `list[0]`.
            (Step::Index(_), Segment::Key(digits)) => digits
                .parse()
                .is_ok_and(|index| self.is(&Segment::Index(index))),
            _ => false,
        }
    }
}

/// Whether `steps` lead to the place that `segments` name, or to something inside it.
pub fn starts_with(steps: &[Step], segments: &[Segment]) -> bool {
    segments.len() <= steps.len()
        && steps
            .iter()
            .zip(segments)
            .all(|(step, segment)| step.is(segment))
}

/// The steps from a resource to one of its values. With none, it means the whole resource.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Path<'a>(pub Vec<Step<'a>>);

impl<'a> Path<'a> {
    /// Reads what [`text`](Self::text) spelled. Planned positions are not spelled, so they are lost.
    pub fn parse(text: &'a str) -> Path<'a> {
        let steps = split(text).map(|(segment, _)| match segment {
            Segment::Name(key) | Segment::Key(key) => Step::Key(key),
            Segment::Index(index) => Step::Index(Slot {
                live: Some(index),
                ..Slot::default()
            }),
            Segment::Added(added) => Step::Index(Slot {
                added,
                ..Slot::default()
            }),
        });
        Path(steps.collect())
    }

    /// Follows `steps` from a planned value, by the planned positions.
    pub fn planned_in<'v, 'b>(steps: &[Step], root: &'v Value<'b>) -> &'v Value<'b> {
        steps
            .iter()
            .fold(root, |value, step| step.planned_in(value))
    }

    /// Follows `steps` from a live value, by the live positions.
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

    /// The innermost key, passing over any positions after it.
    pub fn last_key(&self) -> &str {
        self.0.iter().rev().find_map(Step::key).unwrap_or_default()
    }

    /// Spells the path as rows show it, such as `ingress[0].tags["a.b"]`.
    ///
    /// An element goes by its live position. The first one that live lacks is `[+0]`.
    pub fn text(&self) -> String {
        Path::text_of(&self.0)
    }

    pub fn text_of(steps: &[Step]) -> String {
        let likely_length = steps
            .iter()
            .map(|step| step.key().map_or("[10]".len(), str::len) + 1)
            .sum();
        let mut out = String::with_capacity(likely_length);

        for step in steps {
            match step {
                Step::Key(key) if text::is_bare_key(key) => {
                    if !out.is_empty() {
                        out.push('.');
                    }
                    out.push_str(key);
                }
                Step::Key(key) => {
                    out.push('[');
                    text::push_quoted(&mut out, key, '"');
                    out.push(']');
                }
                Step::Index(slot) => slot.write(&mut out),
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

/// Spells segments as an HCL reference.
pub fn spell(segments: &[Segment]) -> String {
    segments
        .iter()
        .map(Segment::to_string)
        .collect::<String>()
        .trim_start_matches('.')
        .to_owned()
}

/// Splits a written path into segments, each with the offset where it ends.
///
/// It stops at the first thing that is no segment.
pub fn split(text: &str) -> impl Iterator<Item = (Segment<'_>, usize)> {
    let mut offset = 0;

    std::iter::from_fn(move || {
        let rest = &text[offset..];
        let (segment, after) = if let Some(inside) = rest.strip_prefix('[') {
            take_bracketed(inside)?
        } else if offset == 0 {
            take_name(rest)?
        } else {
            take_name(rest.strip_prefix('.')?)?
        };

        offset = text.len() - after.len();
        Some((segment, offset))
    })
}

/// The segments of a written path, without their offsets.
pub fn segments(text: &str) -> Vec<Segment<'_>> {
    split(text).map(|(segment, _)| segment).collect()
}

/// Reads the name at the start of `text`, and returns it with what follows.
fn take_name(text: &str) -> Option<(Segment<'_>, &str)> {
    let length = memchr::memchr2(b'.', b'[', text.as_bytes()).unwrap_or(text.len());
    if length == 0 {
        return None;
    }

    let (name, after) = text.split_at(length);
    Some((Segment::Name(name.into()), after))
}

/// Reads the key or position that follows a `[`, and returns it with what follows the `]`.
pub(super) fn take_bracketed(inside: &str) -> Option<(Segment<'_>, &str)> {
    if inside.starts_with('"') {
        let (quoted, after) = inside.split_at(quoted_length(inside)?);
        let after = after.strip_prefix(']')?;
        return Some((Segment::Key(unquote(quoted)), after));
    }

    let (digits, rest) = inside.split_at(inside.bytes().position(|byte| byte == b']')?);
    let after = &rest[1..];
    let position = digits.parse().ok()?;
    if digits.starts_with('+') {
        Some((Segment::Added(position), after))
    } else {
        Some((Segment::Index(position), after))
    }
}

/// The length of the quoted string that `text` starts with, both quotes included.
fn quoted_length(text: &str) -> Option<usize> {
    let mut is_escaped = false;

    for (index, byte) in text.bytes().enumerate().skip(1) {
        if byte == b'"' && !is_escaped {
            return Some(index + 1);
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    None
}

/// The text of a quoted key. If it has an escape that JSON lacks, it stays as it was written.
fn unquote(quoted: &str) -> Cow<'_, str> {
    if quoted.contains('\\')
        && let Some(Value::String(key)) = Raw::parse(quoted).map(Raw::value)
    {
        return key;
    }
    quoted[1..quoted.len() - 1].into()
}

/// Blanks the list positions of a written path, so that it stays the same when elements shift.
///
/// `ingress[2].port` becomes `ingress[].port`.
pub fn without_positions(text: &str) -> String {
    let mut out = String::new();
    let mut start = 0;

    for (segment, end) in split(text) {
        if segment.word().is_some() {
            out.push_str(&text[start..end]);
        } else {
            out.push_str("[]");
        }
        start = end;
    }

    out + &text[start..]
}
