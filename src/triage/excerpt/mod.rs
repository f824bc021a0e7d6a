//! Cutting long values down to the parts that differ. This sees only values that are already redacted.
//!
//! Three long values cut at their ends would often look the same. So a document or a text of several
//! lines is shown as a list of its [`Hunk`]s, and anything else from just before the first difference:
//!
//! ```text
//! live      '…Statement[0].Effect: "Allow"…'     '…role/service-role/deploy-blue'
//! planned   '…Statement[0].Effect: "Deny"…'      '…role/service-role/deploy-green'
//! ```
//!
//! These cells are stored in `triage.tsv`, so the cutting is part of the stored format and must not
//! change by a byte.

mod hunks;
mod lines;

pub use hunks::{Hunk, hunks};

use crate::model::{Sides, Value, text};

/// The most characters that a TSV cell holds.
pub const CELL_WIDTH: usize = 200;

/// How many unchanged bytes stay in front of the first difference.
const LEAD: usize = 20;

/// About the least room that a listed hunk takes, which bounds how many are worth spelling.
const HUNK_WIDTH: usize = 8;

/// The length of `\u0001`, the longest escape of one character.
const LONGEST_ESCAPE: usize = 6;

/// Spells each value in at most `width` characters, cutting a long one to the part that differs.
pub fn cells(values: Sides<&Value>, width: usize) -> Sides<String> {
    let mut cells = values.map(Value::cell);
    if cells.each().into_iter().all(|cell| fits(cell, width)) {
        return cells;
    }

    let hunks = hunks(values);
    let compact = values.map(compact_text);
    let first_difference = first_difference(values, &compact);

    for (side, cell) in cells.each_mut().into_iter().enumerate() {
        if fits(cell, width) {
            continue;
        }

        let text = compact.each()[side];
        *cell = match values.each()[side] {
            Value::String(_) if !hunks.is_empty() => {
                quoted_within(&list_hunks(&hunks, side, width), width)
            }
            Value::String(_) => quoted_within(&excerpt_from(text, first_difference, width), width),
            _ if fits(text, width) => text.clone(),
            _ => text::truncate(&excerpt_from(text, first_difference, width), width).into_owned(),
        };
    }
    cells
}

/// Measures, in bytes, what all `texts` start with and what they end with.
///
/// The two never overlap or split a character. If all the texts are equal, both are zero.
pub fn common_ends(texts: &[&str]) -> (usize, usize) {
    let Some((first, others)) = texts.split_first() else {
        return (0, 0);
    };
    if others.iter().all(|other| other == first) {
        return (0, 0);
    }

    let mut shortest = first.len();
    let mut head = first.len();
    let mut tail = first.len();
    for other in others {
        shortest = shortest.min(other.len());
        head = head.min(lines::equal_run(first.bytes(), other.bytes()));
        tail = tail.min(lines::equal_run(first.bytes().rev(), other.bytes().rev()));
    }

    let head = first.floor_char_boundary(head);
    let tail_start = first.ceil_char_boundary(first.len() - tail.min(shortest - head));
    (head, first.len() - tail_start)
}

fn fits(cell: &str, width: usize) -> bool {
    cell.len() <= width || cell.chars().nth(width).is_none()
}

/// The text to cut from: a string without its quotes, or any other value without its empty members.
fn compact_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.to_string(),
        other => other.without_empties().cell(),
    }
}

/// The offset at which the `compact` texts of the values first differ.
fn first_difference(values: Sides<&Value>, compact: &Sides<String>) -> usize {
    // A side such as `null` differs from the first byte on, and would hide where the others do.
    let mut comparable = Vec::new();
    for (value, text) in values.each().into_iter().zip(compact.each()) {
        if !value.is_empty() && (value.as_str().is_some() || value.is_list() || value.is_map()) {
            comparable.push(text.as_str());
        }
    }

    let (head, _) = common_ends(&comparable);
    head
}

/// Lists what one side has in each hunk. `side` counts in the order of [`Sides::each`].
fn list_hunks(hunks: &[Hunk], side: usize, width: usize) -> String {
    let listed: Vec<String> = hunks
        .iter()
        .take(width / HUNK_WIDTH)
        .map(|hunk| {
            format!(
                "{}: {}",
                hunk.place,
                hunk.values.each()[side].json_or_absent()
            )
        })
        .collect();

    format!("…{}…", listed.join(", "))
}

/// Takes up to `width` characters of `text`, from a little before the offset `difference`.
fn excerpt_from(text: &str, difference: usize, width: usize) -> String {
    let lead = LEAD.min(width / 4);
    let start = text.floor_char_boundary(difference.saturating_sub(lead));
    let excerpt = text::truncate(&text[start..], width);

    if start > 0 {
        format!("…{excerpt}")
    } else {
        excerpt.into_owned()
    }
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
