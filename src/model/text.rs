//! Quoting, ordering and counting of text.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt::Write;

use sha2::{Digest, Sha256};

/// A spreadsheet reads a cell that starts with one of these as a formula.
const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];

/// Whether a character moves a terminal's cursor, ends a line or reorders what a reviewer reads.
fn is_disruptive(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// Whether `text` is all printable ASCII, with neither a backslash nor `special`.
fn is_printable_ascii(text: &str, special: u8) -> bool {
    // Why no early exit? Without branches, the compiler tests many bytes at once.
    text.bytes().fold(true, |plain, byte| {
        plain & (b' '..=b'~').contains(&byte) & (byte != b'\\') & (byte != special)
    })
}

/// Appends `letter`, as an escape if it is disruptive.
fn push_escaped(out: &mut String, letter: char) {
    match letter {
        '\n' => out.push_str("\\n"),
        '\r' => out.push_str("\\r"),
        '\t' => out.push_str("\\t"),
        _ if is_disruptive(letter) => {
            let _ = write!(out, "\\u{:04x}", letter as u32);
        }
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

/// Escapes what HCL would read as an interpolation or a directive.
pub fn hcl_template(text: &str) -> String {
    text.replace("${", "$${").replace("%{", "%%{")
}

/// Spells `text` as a quoted HCL string that means exactly that text.
pub fn hcl_string(text: &str) -> String {
    let mut out = String::new();
    push_quoted(&mut out, &hcl_template(text), '"');
    out
}

/// Escapes `text` into one line that is safe to send to a terminal.
pub fn one_line(text: &str) -> Cow<'_, str> {
    if is_printable_ascii(text, 0) || !text.contains(is_disruptive) {
        return text.into();
    }

    let mut out = String::new();
    for letter in text.chars() {
        push_escaped(&mut out, letter);
    }
    out.into()
}

/// Makes `text` one line, with an apostrophe in front if a spreadsheet would take it for a formula.
pub fn inert_cell(text: &str) -> Cow<'_, str> {
    let line = one_line(text);
    if line.trim_start().starts_with(FORMULA_STARTS) {
        format!("'{line}").into()
    } else {
        line
    }
}

/// Takes off the apostrophe that [`inert_cell`] put in front of a cell, if it did.
pub fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'')
        .filter(|rest| rest.starts_with(FORMULA_STARTS))
        .unwrap_or(cell)
}

/// Quotes `text` as one word of a POSIX shell.
pub fn shell_word(text: &str) -> String {
    shlex::try_quote(&one_line(text))
        .map(Cow::into_owned)
        .unwrap_or_default()
}

/// Whether `text` is an HCL identifier in ASCII.
pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') && is_bare_key(text)
}

/// Whether a key needs no quotes in a printed path. Unlike an identifier, it may start with a digit.
pub fn is_bare_key(text: &str) -> bool {
    let is_bare = |byte: u8| byte.is_ascii_alphanumeric() | (byte == b'_') | (byte == b'-');
    text.bytes()
        .fold(!text.is_empty(), |bare, byte| bare & is_bare(byte))
}

/// Compares two keys in byte order. Most differ in their first byte, which spares a call.
#[inline]
pub fn key_order(a: &str, b: &str) -> Ordering {
    let by_first_byte = a.as_bytes().first().cmp(&b.as_bytes().first());
    by_first_byte.then_with(|| a.cmp(b))
}

/// How many bytes two texts start with that are the same.
pub fn common_prefix(a: impl AsRef<[u8]>, b: impl AsRef<[u8]>) -> usize {
    /// So many bytes are compared at once.
    const STRIDE: usize = 16;

    let (a, b) = (a.as_ref(), b.as_ref());
    let strides = a
        .as_chunks::<STRIDE>()
        .0
        .iter()
        .zip(b.as_chunks::<STRIDE>().0);
    let start = STRIDE * strides.take_while(|(a, b)| a == b).count();

    let bytes = a[start..].iter().zip(&b[start..]);
    start + bytes.take_while(|(a, b)| a == b).count()
}

/// Compares in byte order, except that runs of digits compare as numbers.
///
/// Only the place where the texts first differ matters. If that is in a number, step back to where
/// the number starts, and the one with more digits is greater:
///
/// ```text
/// web[19]     The common prefix is `web[1`, and by bytes `9` would come after `0`.
/// web[100]    But the numbers have two digits and three, so `web[19]` is first.
/// ```
///
/// Numbers with as many digits are in byte order already, so none is ever parsed.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    let common = common_prefix(a, b);
    let a = a.as_bytes();
    let b = b.as_bytes();

    let number_start = common - leading_digits(a[..common].iter().rev());
    let a_digits = leading_digits(a[number_start..].iter());
    let b_digits = leading_digits(b[number_start..].iter());

    if a_digits > 0 && b_digits > 0 && a_digits != b_digits {
        return a_digits.cmp(&b_digits);
    }
    a[common..].cmp(&b[common..])
}

fn leading_digits<'a>(bytes: impl Iterator<Item = &'a u8>) -> usize {
    bytes.take_while(|byte| byte.is_ascii_digit()).count()
}

/// Puts a number before a noun: "1 row", "2 rows", "2 entries".
pub fn count(number: usize, noun: &str) -> String {
    match (number, noun.strip_suffix('y')) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{number} {stem}ies"),
        _ => format!("{number} {noun}s"),
    }
}

/// Joins items as a sentence does: "a", "a and b", "a, b and c".
pub fn and_list(items: &[impl AsRef<str>]) -> String {
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// Lists the first `most` items and counts the rest: "a, b and 3 more".
pub fn some_of(items: &[impl AsRef<str>], most: usize) -> String {
    // Naming the last item takes no more room than "1 more".
    if items.len() <= most + 1 {
        return and_list(items);
    }

    let named: Vec<&str> = items[..most].iter().map(AsRef::as_ref).collect();
    format!("{} and {} more", named.join(", "), items.len() - most)
}

/// Cuts `text` to at most `most` characters, the last of which is then an ellipsis.
pub fn truncate(text: &str, most: usize) -> Cow<'_, str> {
    // The character that the ellipsis would replace stays if no other follows it.
    let mut ends = text.char_indices().skip(most.saturating_sub(1));
    match (ends.next(), ends.next()) {
        (Some((end, _)), Some(_)) => format!("{}…", &text[..end]).into(),
        _ => text.into(),
    }
}

/// The number of letters in a [`digest`].
pub const DIGEST_LENGTH: usize = 12;

/// Makes a short digest, all in letters so that no spreadsheet takes it for a number or a date.
///
/// Records store these, so a change here would void every decision.
pub fn digest(text: &str) -> String {
    Sha256::digest(text)
        .iter()
        .take(DIGEST_LENGTH)
        .map(|byte| char::from(b'a' + byte % 26))
        .collect()
}

/// What stands between `texts` in `subject`, which must start with the first and end with the last.
///
/// `["app:", "-", ""]` in `app:2.1-arm` gives `["2.1", "arm"]`.
pub fn between<'t>(texts: &[String], subject: &'t str) -> Option<Vec<&'t str>> {
    let (first, others) = texts.split_first()?;
    let mut rest = subject.strip_prefix(first.as_str())?;
    let Some((last, middle)) = others.split_last() else {
        return rest.is_empty().then(Vec::new);
    };
    rest = rest.strip_suffix(last.as_str())?;

    let mut parts = Vec::new();
    for text in middle {
        let (part, after) = rest.split_once(text.as_str())?;
        parts.push(part);
        rest = after;
    }
    parts.push(rest);
    Some(parts)
}
