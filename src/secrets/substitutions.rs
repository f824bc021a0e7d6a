//! The `s/old/new/` of `sed`, with which scripts fill in their programs' files.

use std::ops::Range;

use super::names::is_name_byte;
use super::place::Place;
use super::spans::span_in;

const DELIMITERS: [char; 6] = ['/', '|', '#', '@', '~', ','];

/// What a substitution writes, and the place that the text which it replaces gives to that.
///
/// ```text
/// s/__DB_PASSWORD__/plumtree/           `plumtree`, under the name DB_PASSWORD
/// s/^# requirepass .*/requirepass x/    `requirepass x`, which speaks for itself
/// ```
pub struct Replacement {
    pub span: Range<usize>,
    pub place: Place,
}

pub fn find(text: &str) -> Vec<Replacement> {
    if !text.contains("sed ") {
        return Vec::new();
    }

    let mut replacements = Vec::new();
    for line in text.lines() {
        let mut rest = line.split_once("sed ").map_or("", |(_, after)| after);
        while let Some((old, new, after)) = next_substitution(rest) {
            replacements.push(Replacement {
                span: span_in(text, new).expect("the line is in the text"),
                place: place_of_placeholder(old),
            });
            rest = after;
        }
    }
    replacements
}

/// The two halves of the first substitution in `arguments`, and what follows it.
fn next_substitution(arguments: &str) -> Option<(&str, &str, &str)> {
    let (at, _) = arguments.match_indices('s').find(|(at, _)| {
        arguments[..*at].ends_with([' ', '\'', '"', ';'])
            && arguments[at + 1..].starts_with(DELIMITERS)
    })?;

    let delimiter = char::from(arguments.as_bytes()[at + 1]);
    let (old, rest) = split_at_unescaped(&arguments[at + 2..], delimiter)?;
    let (new, after) = split_at_unescaped(rest, delimiter)?;
    Some((old, new, after))
}

fn split_at_unescaped(text: &str, delimiter: char) -> Option<(&str, &str)> {
    let mut delimiters = text.match_indices(delimiter);
    let (at, _) = delimiters.find(|(at, _)| !text[..*at].ends_with('\\'))?;
    Some((&text[..at], &text[at + 1..]))
}

fn place_of_placeholder(old: &str) -> Place {
    let name = old.trim_matches(|letter| "{}<>%@$\\ ".contains(letter));
    if name.bytes().all(is_name_byte) {
        Place::TEXT.child(name)
    } else {
        Place::TEXT
    }
}
