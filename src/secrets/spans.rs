//! The stretches of a text that are to be hidden.

use std::borrow::Cow;
use std::ops::Range;

use crate::model::Raw;
use crate::model::json::offset_in;
use crate::model::value::HIDDEN;

pub type Spans = Vec<Range<usize>>;

/// Sorts the spans, joins those that touch, and drops empty ones.
pub fn merged(mut spans: Spans) -> Spans {
    spans.retain(|span| !span.is_empty());
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|later, earlier| {
        let overlaps = later.start <= earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(later.end);
        }
        overlaps
    });
    spans
}

/// The rest of a text of this length, apart from the merged `spans`.
pub fn between(spans: Spans, length: usize) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    spans
        .into_iter()
        .chain(std::iter::once(length..length))
        .map(move |next| {
            let gap = start..next.start;
            start = next.end;
            gap
        })
}

pub fn shifted(spans: Spans, by: usize) -> impl Iterator<Item = Range<usize>> {
    spans
        .into_iter()
        .map(move |span| by + span.start..by + span.end)
}

/// The same stretches without their line ends and indentation, so that hiding them keeps every line.
pub fn line_by_line(text: &str, spans: Spans) -> Spans {
    let lines = spans
        .into_iter()
        .flat_map(|span| text[span].lines().map(str::trim));
    merged(lines.filter_map(|line| span_in(text, line)).collect())
}

/// Where `part` is, if it is a slice of `text`.
pub fn span_in(text: &str, part: &str) -> Option<Range<usize>> {
    offset_in(text, part).map(|start| start..start + part.len())
}

/// `text` with the placeholder for each of the merged `spans`.
pub fn replace(text: &str, spans: &[Range<usize>]) -> String {
    replace_in(text, spans, false)
}

/// Like [`replace`], but JSON stays JSON: a hidden number becomes a string.
pub fn hide<'t>(text: &'t str, spans: &[Range<usize>]) -> Cow<'t, str> {
    if spans.is_empty() {
        return text.into();
    }

    let is_json = text.trim_start().starts_with(['{', '[']) && Raw::parse(text).is_some();
    replace_in(text, spans, is_json).into()
}

fn replace_in(text: &str, spans: &[Range<usize>], is_json: bool) -> String {
    let mut is_in_string = false;
    let mut shown = String::with_capacity(text.len());
    let mut start = 0;

    for span in spans {
        let kept = &text[start..span.start];
        is_in_string ^= is_json && has_odd_quotes(kept);

        let quote = if is_json && !is_in_string { "\"" } else { "" };
        shown.extend([kept, quote, HIDDEN, quote]);
        start = span.end;
    }
    shown + &text[start..]
}

fn has_odd_quotes(json: &str) -> bool {
    let mut is_odd = false;
    let mut is_escaped = false;

    for byte in json.bytes() {
        is_odd ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
    }
    is_odd
}
