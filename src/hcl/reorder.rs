//! Putting the items of a list, or some blocks, in another order. A comment must stay with the item
//! that it is about.
//!
//! The items swap places, and the commas and line ends stay where they are:
//!
//! ```text
//! cidrs = [                   cidrs = [
//!   "10.0.0.0/8", # office      "0.0.0.0/0",  # public
//!   "0.0.0.0/0",  # public      "10.0.0.0/8", # office
//! ]                           ]
//! ```

use std::ops::Range;

use super::edit::Edit;
use super::syntax::{Span, comment_start, line_around};

/// An item that moves, and the span of the one whose place it takes.
#[derive(Clone, Copy)]
struct MovedItem {
    item: Span,
    place: Span,
}

/// The edits that put `items` in this order, each with the comment at the end of its line.
///
/// There are none if any other comment is among those that move: a heading may be about one item or
/// about several.
pub fn edits(text: &str, items: &[Span]) -> Option<Vec<Edit>> {
    let places = places(items);
    let moves: Vec<MovedItem> = items
        .iter()
        .zip(&places)
        .filter(|(item, place)| item != place)
        .map(|(&item, &place)| MovedItem { item, place })
        .collect();

    let first = moves.first()?.place;
    let last = moves.last()?.place;
    let stretch = places.iter().filter(|place| (first..=last).contains(place));
    if has_loose_comment(text, &stretch.copied().collect::<Vec<_>>()) {
        return None;
    }

    let mut edits = Vec::new();
    for MovedItem { item, place } in moves {
        edits.push(rewrite(place, &text[item.range()]));

        let comment = line_ending(text, item).map_or("", |ending| &text[ending]);
        match line_ending(text, place) {
            Some(Range { start, end }) if text[start..end] != *comment => {
                let ending = Span {
                    start,
                    end,
                    ..place
                };
                edits.push(rewrite(ending, comment));
            }
            None if !comment.trim().is_empty() => return None,
            _ => {}
        }
    }
    Some(edits)
}

/// Where the item that holds `span` is once `items` are in this order.
pub fn new_place(items: &[Span], span: Span) -> Option<Span> {
    let position = items.iter().position(|item| item.holds(span))?;
    Some(places(items)[position])
}

/// The spans of the items in the order of the file.
fn places(items: &[Span]) -> Vec<Span> {
    let mut places = items.to_vec();
    places.sort();
    places
}

fn rewrite(span: Span, text: &str) -> Edit {
    Edit::Rewrite {
        span,
        text: text.to_owned(),
        verbatim: true,
    }
}

/// What follows an item and its comma, if the item has its lines to itself: a comment, or room for
/// one.
fn line_ending(text: &str, item: Span) -> Option<Range<usize>> {
    let before = &text[line_around(text, item.start).start..item.start];
    let end = line_around(text, item.end).end;
    let after = text.get(item.end..end)?;
    let ending = after.trim_start().strip_prefix(',').unwrap_or(after);

    let starts_line = before.trim().is_empty();
    let rest = ending.trim_start();
    let ends_line = rest.is_empty() || rest.starts_with('#') || rest.starts_with("//");
    let is_heredoc = text[item.range()].starts_with("<<");

    (starts_line && ends_line && !is_heredoc).then_some(end - ending.len()..end)
}

/// Whether a comment above, between or beside these items is no item's own. They are in the order
/// of the file.
fn has_loose_comment(text: &str, items: &[Span]) -> bool {
    let mut offset = line_around(text, items[0].start).start;
    let above = text[..offset].trim_end().lines().next_back();
    let above = above.unwrap_or_default().trim_start();

    // Above and after the line of `l = ["a", "b"]`, a comment is about the whole list.
    let opens_on_this_line = text[offset..items[0].start].contains('[');
    if !opens_on_this_line && (comment_start(above) == Some(0) || above.ends_with("*/")) {
        return true;
    }

    for &item in items {
        if text.get(offset..item.start).is_none_or(has_comment) {
            return true;
        }
        offset = line_ending(text, item).map_or(item.end, |ending| ending.end);
    }

    let rest = text[offset..].lines().next().unwrap_or_default();
    match comment_start(rest) {
        Some(start) => !(opens_on_this_line && rest[..start].contains(']')),
        None => false,
    }
}

fn has_comment(text: &str) -> bool {
    text.lines().any(|line| comment_start(line).is_some())
}
