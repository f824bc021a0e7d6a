//! Backslash escapes: taking them off, and finding a part of the result in the text as it is written.

use std::ops::Range;

/// `text` with one layer of backslash escapes taken off. It need not be a whole or a valid string.
pub fn unescaped(text: &str) -> String {
    let mut meant = String::with_capacity(text.len());
    let mut rest = text;

    while let Some(backslash) = rest.find('\\') {
        let (letter, length) = escape(&rest[backslash..]);
        meant.push_str(&rest[..backslash]);
        meant.push(letter);
        rest = &rest[backslash + length..];
    }
    meant + rest
}

/// The insides of the strings in double quotes that spell a line end or a quote with a backslash.
///
/// That is how an error message quotes a script, and how a script writes a file.
pub fn quoted_with_escapes(text: &str) -> Vec<Range<usize>> {
    let mut insides = Vec::new();
    let mut start = None;
    let mut has_escape = false;
    let mut bytes = text.bytes().enumerate();

    while let Some((at, byte)) = bytes.next() {
        match (byte, start) {
            (b'\\', _) => has_escape |= matches!(bytes.next(), Some((_, b'n' | b'"'))),
            (b'"', None) => {
                start = Some(at + 1);
                has_escape = false;
            }
            (b'"', Some(opened)) if has_escape => {
                insides.push(opened..at);
                start = None;
            }
            (b'"' | b'\n', _) => start = None,
            _ => {}
        }
    }
    insides
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
fn escape(text: &str) -> (char, usize) {
    let coded = || char::from_u32(u32::from_str_radix(text.get(2..6)?, 16).ok()?);

    match text[1..].chars().next() {
        Some('u') => coded().map_or(('u', 2), |letter| (letter, 6)),
        Some('n') => ('\n', 2),
        Some('r') => ('\r', 2),
        Some('t') => ('\t', 2),
        Some(other) => (other, 1 + other.len_utf8()),
        None => ('\\', 1),
    }
}

/// Where the `spans` of what is `meant` are in what is `written`. It is `None` if the two cannot be lined up.
///
/// The two are walked together, one visible character at a time. White space is skipped on both sides, since
/// blocks indent and fold it:
///
/// ```text
/// meant     pw="a b"      the span 4..7
/// written   pw=\"a b\"    is 5..8
/// ```
pub fn locate(meant: &str, written: &str, spans: &[Range<usize>]) -> Option<Vec<Range<usize>>> {
    // A block keeps its backslashes, and then both sides are the same but for white space.
    let has_escapes = !visible(meant).eq(visible(written));
    let mut places: Vec<(usize, Range<usize>)> = Vec::new();
    let mut wanted = meant
        .char_indices()
        .filter(|(_, letter)| !letter.is_whitespace());
    let mut at = 0;

    while let Some(first) = written[at..].chars().next() {
        let (letter, length) = match first {
            '\\' if has_escapes => escape(&written[at..]),
            _ => (first, first.len_utf8()),
        };
        if !letter.is_whitespace() {
            let (offset, _) = wanted.next().filter(|(_, expected)| *expected == letter)?;
            places.push((offset, at..at + length));
        }
        at += length;
    }
    if wanted.next().is_some() {
        return None;
    }

    let located = spans.iter().filter_map(|span| {
        let first = places.partition_point(|(offset, _)| *offset < span.start);
        let end = places.partition_point(|(offset, _)| *offset < span.end);
        (first < end).then(|| places[first].1.start..places[end - 1].1.end)
    });
    Some(located.collect())
}

fn visible(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|letter| !letter.is_whitespace())
}
