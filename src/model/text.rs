//! Quoting, ordering and counting of text.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt::Write;

use sha2::{Digest, Sha256};

/// Characters that move a terminal's cursor, end a line or reorder what a reviewer reads.
fn is_disruptive(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

fn is_printable_ascii(text: &str, special: u8) -> bool {
    text.bytes().fold(true, |plain, byte| {
        plain & (b' '..=b'~').contains(&byte) & (byte != b'\\') & (byte != special)
    })
}

fn push_escaped(out: &mut String, letter: char) {
    match letter {
        '\n' => out.push_str("\\n"),
        '\r' => out.push_str("\\r"),
        '\t' => out.push_str("\\t"),
        _ if is_disruptive(letter) => drop(write!(out, "\\u{:04x}", letter as u32)),
        _ => out.push(letter),
    }
}

/// Appends `text` between quotes, with the escapes that JSON and HCL share.
pub fn push_quoted(out: &mut String, text: &str, quote: char) {
    out.push(quote);
    if is_printable_ascii(text, quote as u8) {
        out.push_str(text);
    } else {
        for letter in text.chars() {
            if letter == quote || letter == '\\' {
                out.push('\\');
            }
            push_escaped(out, letter);
        }
    }
    out.push(quote);
}

/// `text` with nothing that HCL would read as an interpolation or a directive.
pub fn hcl_template(text: &str) -> String {
    text.replace("${", "$${").replace("%{", "%%{")
}

pub fn hcl_string(text: &str) -> String {
    let mut out = String::new();
    push_quoted(&mut out, &hcl_template(text), '"');
    out
}

/// `text` as one line that is safe to send to a terminal.
pub fn one_line(text: &str) -> Cow<'_, str> {
    if is_printable_ascii(text, 0) || !text.contains(is_disruptive) {
        return text.into();
    }
    let mut out = String::new();
    text.chars()
        .for_each(|letter| push_escaped(&mut out, letter));
    out.into()
}

/// `text` as one cell that a spreadsheet will not read as a formula.
pub fn inert_cell(text: &str) -> Cow<'_, str> {
    let line = one_line(text);
    if line.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{line}").into()
    } else {
        line
    }
}

/// The text that [`inert_cell`] guarded.
pub fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'')
        .filter(|rest| rest.starts_with(['=', '+', '-', '@']))
        .unwrap_or(cell)
}

/// `text` as one word of a POSIX shell.
pub fn shell_word(text: &str) -> String {
    shlex::try_quote(&one_line(text))
        .map(Cow::into_owned)
        .unwrap_or_default()
}

pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') && is_bare_key(text)
}

pub fn is_bare_key(text: &str) -> bool {
    !text.is_empty()
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-')
}

/// Byte order, except that runs of digits compare as numbers.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    let common = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let start = common
        - a[..common]
            .iter()
            .rev()
            .take_while(|byte| byte.is_ascii_digit())
            .count();
    let digits = |text: &[u8]| {
        text[start..]
            .iter()
            .take_while(|byte| byte.is_ascii_digit())
            .count()
    };
    match (digits(a), digits(b)) {
        (0, _) | (_, 0) => Ordering::Equal,
        (a, b) => a.cmp(&b),
    }
    .then_with(|| a[common..].cmp(&b[common..]))
}

/// "1 row", "2 rows", "2 entries".
pub fn count(number: usize, noun: &str) -> String {
    match (number, noun.strip_suffix('y')) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{number} {stem}ies"),
        _ => format!("{number} {noun}s"),
    }
}

/// "a", "a and b", "a, b and c".
pub fn and_list(items: &[impl AsRef<str>]) -> String {
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// The first `most` items, and how many more there are.
pub fn some_of(items: &[impl AsRef<str>], most: usize) -> String {
    if items.len() <= most + 1 {
        return and_list(items);
    }
    let named: Vec<&str> = items[..most].iter().map(AsRef::as_ref).collect();
    format!("{} and {} more", named.join(", "), items.len() - most)
}

/// `text` in at most `most` characters.
pub fn truncate(text: &str, most: usize) -> Cow<'_, str> {
    let mut ends = text.char_indices().skip(most.saturating_sub(1));
    match (ends.next(), ends.next()) {
        (Some((end, _)), Some(_)) => format!("{}…", &text[..end]).into(),
        _ => text.into(),
    }
}

pub const DIGEST_LENGTH: usize = 12;

/// A short digest. It is all letters, so that no spreadsheet takes it for a number or a date.
pub fn digest(text: &str) -> String {
    Sha256::digest(text)
        .iter()
        .take(DIGEST_LENGTH)
        .map(|byte| char::from(b'a' + byte % 26))
        .collect()
}
