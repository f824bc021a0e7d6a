//! Cutting three values down to one short line each.
//!
//! Three long values cut at their ends would often look the same. So a value with [`Hunk`]s is shown
//! as a list of them, and any other from just before the difference:
//!
//! ```text
//! live      '…statement "Read" (Allow), Resource: "*"…'       '…role/service-role/deploy-blue'
//! planned   '…statement "Read" (Allow), Resource: "logs"…'    '…role/service-role/deploy-green'
//! ```
//!
//! Where room is short, names and lesser hunks give way, and the first hunk's difference stays.

use super::hunks::Hunk;
use super::runs::equal_run;
use super::strings::hunks;
use crate::model::{Sides, Value, text};

/// The most characters that a TSV cell holds. It is part of the record's format.
pub const CELL_WIDTH: usize = 200;

/// How many unchanged bytes stay in front of the first difference.
const LEAD: usize = 20;

/// What stands around one listed hunk: `'…` and `: ` and `…'`.
const PUNCTUATION: usize = 6;

/// A hunk after the first is listed only if this much room is left.
const LEAST_ROOM: usize = 12;

/// The length of `\u0001`, the longest escape of one character.
const LONGEST_ESCAPE: usize = 6;

/// Spells each value in at most `width` characters, cutting a long one to the part that differs.
pub fn cells(values: Sides<&Value>, width: usize) -> Sides<String> {
    cells_of_hunks(values, || hunks(values), width)
}

/// Spells the [`cells`] from hunks that the caller knows. They are asked for only if a value is long.
pub fn cells_of_hunks(
    values: Sides<&Value>,
    hunks: impl FnOnce() -> Vec<Hunk>,
    width: usize,
) -> Sides<String> {
    let mut cells = values.map(Value::cell);
    if cells.each().into_iter().all(|cell| fits(cell, width)) {
        return cells;
    }

    let hunks = hunks();
    let excerpts = if hunks.is_empty() {
        excerpts(values, width)
    } else {
        listings(&hunks, width)
    };

    for (side, cell) in cells.each_mut().into_iter().enumerate() {
        if fits(cell, width) {
            continue;
        }

        let excerpt = excerpts.each()[side];
        *cell = match values.each()[side] {
            Value::String(_) => quoted_within(excerpt, width),
            _ => excerpt.clone(),
        };
    }
    cells
}

/// How many bytes some texts all start with, and how many they all end with.
#[derive(Clone, Copy, Default)]
pub struct CommonEnds {
    pub head: usize,
    pub tail: usize,
}

impl CommonEnds {
    pub fn total(self) -> usize {
        self.head + self.tail
    }
}

/// Measures what all `texts` start with and what they end with.
///
/// The two never overlap or split a character. If all the texts are equal, both are zero.
pub fn common_ends(texts: &[&str]) -> CommonEnds {
    let Some((first, others)) = texts.split_first() else {
        return CommonEnds::default();
    };
    if others.iter().all(|other| other == first) {
        return CommonEnds::default();
    }

    let mut shortest = first.len();
    let mut head = first.len();
    let mut tail = first.len();
    for other in others {
        shortest = shortest.min(other.len());
        head = head.min(equal_run(first.bytes(), other.bytes()));
        tail = tail.min(equal_run(first.bytes().rev(), other.bytes().rev()));
    }

    let head = first.floor_char_boundary(head);
    let tail_start = first.ceil_char_boundary(first.len() - tail.min(shortest - head));
    CommonEnds {
        head,
        tail: first.len() - tail_start,
    }
}

fn fits(cell: &str, width: usize) -> bool {
    cell.len() <= width || cell.chars().nth(width).is_none()
}

/// Lists, for each side, what it has in the hunks that there is room for.
fn listings(hunks: &[Hunk], width: usize) -> Sides<String> {
    // Beside a real change, anything less would only distract.
    let worth_listing = match hunks.partition_point(|hunk| hunk.weight.is_real()) {
        0 => hunks,
        real => &hunks[..real],
    };

    let mut listed: Sides<Vec<String>> = Sides::default();
    let mut room = width.saturating_sub(PUNCTUATION);

    for (index, hunk) in worth_listing.iter().enumerate() {
        let values = hunk.values.as_ref().map(Value::json_or_absent);
        let wanted = widest(&values);

        // The values may take half of the room from the place, and more if the place is short.
        let place = end_of(&hunk.place, room.saturating_sub(wanted).max(room / 2));
        let left = room.saturating_sub(place.chars().count());
        let is_cramped = place != hunk.place || left < wanted.min(LEAST_ROOM);
        if index > 0 && is_cramped {
            break;
        }

        let has_more = index + 1 < worth_listing.len();
        let share = if has_more { left.min(width / 2) } else { left };
        let values = if wanted <= share {
            values
        } else {
            cut_values(hunk.values.as_ref(), share)
        };

        room = left.saturating_sub(widest(&values) + ", : ".len());
        for (list, value) in listed.each_mut().into_iter().zip(values.each()) {
            list.push(format!("{place}: {value}"));
        }
    }

    listed.map(|list| format!("…{}…", list.join(", ")))
}

fn widest(texts: &Sides<String>) -> usize {
    let widths = texts.each().map(|text| text.chars().count());
    widths.into_iter().max().unwrap_or_default()
}

/// A hunk's values as JSON, cut to about `width`.
fn cut_values(values: Sides<&Value>, width: usize) -> Sides<String> {
    let mut cut = excerpts(values, width.saturating_sub("\"\"".len()));

    for (excerpt, value) in cut.each_mut().into_iter().zip(values.each()) {
        if value.as_str().is_some() {
            *excerpt = Value::string(excerpt.as_str()).json();
        }
    }
    cut
}

/// Cuts a place at its start, since its last words say the most.
fn end_of(place: &str, most: usize) -> String {
    let length = place.chars().count();
    if length <= most {
        return place.to_owned();
    }

    let end: String = place.chars().skip(length - most).collect();
    match end.split_once(", ") {
        Some((_, whole_phrases)) => whole_phrases.to_owned(),
        None => end,
    }
}

/// Up to `width` characters of each value, from a little before it differs. Strings have no quotes yet.
fn excerpts(values: Sides<&Value>, width: usize) -> Sides<String> {
    let texts = values.map(compact_text);
    let state = comparable(values.state, texts.state.as_str());
    let live = comparable(values.live, texts.live.as_str());
    let planned = comparable(values.planned, texts.planned.as_str());

    // What apply would change comes first. The state is shown where it parts from live.
    let excerpt = |value: &Value, text: &str, rivals: [Option<&str>; 2]| {
        // A string may be too long by its quotes and escapes alone.
        if value.as_str().is_none() && fits(text, width) {
            return text.to_owned();
        }

        let rival = rivals.into_iter().flatten().find(|rival| *rival != text);
        let difference = rival.map_or(0, |rival| first_difference(text, rival));
        excerpt_from(text, difference, width)
    };
    Sides {
        state: excerpt(values.state, &texts.state, [live, planned]),
        live: excerpt(values.live, &texts.live, [planned, state]),
        planned: excerpt(values.planned, &texts.planned, [live, state]),
    }
}

/// The text of a value that is worth comparing with. One such as `null` differs from the first byte
/// on, and would hide where the others do.
fn comparable<'t>(value: &Value, text: &'t str) -> Option<&'t str> {
    let has_parts = value.as_str().is_some() || value.is_list() || value.is_map();
    (has_parts && !value.is_empty()).then_some(text)
}

/// The text to cut from: a string without its quotes, or any other value without its empty members.
fn compact_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.to_string(),
        other => other.without_empties().cell(),
    }
}

/// The offset in `text` at which it parts from `other`. Spacing counts only if nothing else differs.
fn first_difference(text: &str, other: &str) -> usize {
    let mut theirs = other.chars().filter(|letter| !letter.is_whitespace());

    for (offset, letter) in text.char_indices() {
        if !letter.is_whitespace() && theirs.next() != Some(letter) {
            return offset;
        }
    }
    match theirs.next() {
        Some(_) => text.len(),
        None => equal_run(text.bytes(), other.bytes()),
    }
}

/// Takes up to `width` characters of `text`, from a little before the offset `difference`.
fn excerpt_from(text: &str, difference: usize, width: usize) -> String {
    let lead = LEAD.min(width / 4);
    let start = text.floor_char_boundary(difference.saturating_sub(lead));

    if start == 0 {
        return text::truncate(text, width).into_owned();
    }
    format!(
        "…{}",
        text::truncate(&text[start..], width.saturating_sub(1))
    )
}

/// Puts `text` in single quotes, cut so that it fits in `width` with its escapes.
fn quoted_within(text: &str, width: usize) -> String {
    let mut room = width.saturating_sub("''".len());

    // How much do the escapes add? That depends on where the cut is, so cut and try again. Each try
    // drops only as many characters as must surely go.
    loop {
        let cell = Value::string(text::truncate(text, room)).cell();
        let excess = cell.chars().count().saturating_sub(width);
        if excess == 0 || room <= 1 {
            return cell;
        }
        room = room.saturating_sub(excess.div_ceil(LONGEST_ESCAPE));
    }
}
