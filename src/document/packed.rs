//! Text under base64, or under gzip and base64.

use std::io::Read;
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD as BASE64;
use flate2::read::MultiGzDecoder;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const LARGEST_UNPACKED: usize = 16 << 20;
const GREATEST_RATIO: usize = 100;
/// The base64 of four bytes.
const SHORTEST_RUN: usize = 6;
/// Encoders wrap their lines at 60, 64 or 76 characters.
const SHORTEST_WRAPPED_LINE: usize = 60;

#[derive(Debug, PartialEq, Eq)]
pub enum Unpacked {
    Text(String),
    /// Gzip that is broken, too large, or not of a text.
    Unreadable,
    Bytes(Vec<u8>),
}

/// How many bytes all the gzip in one string may unpack to, at whatever depth.
pub fn unpacking_budget(text: &str) -> usize {
    LARGEST_UNPACKED.min(text.len().saturating_mul(GREATEST_RATIO))
}

/// Decodes base64, whose padding is optional and whose lines may be wrapped.
pub fn decode_base64(text: &str) -> Option<Vec<u8>> {
    if text.contains('\n') {
        return decode_base64(&text.split_whitespace().collect::<String>());
    }
    BASE64.decode(text.trim_end_matches('=')).ok()
}

pub fn encode_base64(text: &str) -> String {
    BASE64.encode(text)
}

/// The script or document that all of `text` is the base64 of, gzipped or not.
///
/// It opens only what [`base64_runs`] finds, since that is what the search for secrets has opened.
pub fn body(text: &str, budget: &mut usize) -> Option<String> {
    let text = text.trim();
    let may_be_in_base64 =
        |byte: u8| is_base64_digit(&byte) || byte == b'=' || byte.is_ascii_whitespace();
    if !text.bytes().all(may_be_in_base64) {
        return None;
    }

    let first_word = text.bytes().take(SHORTEST_RUN);
    if first_word.filter(is_base64_digit).count() < SHORTEST_RUN {
        return None;
    }
    if base64_runs(text).first() != Some(&(0..text.len())) {
        return None;
    }

    match unpack(text, budget)? {
        Unpacked::Text(inner) if is_body(&inner) => Some(inner),
        _ => None,
    }
}

/// Whether a decoded text is one for people to read. A lone word is seldom encoded unless it is a secret.
pub fn is_body(decoded: &str) -> bool {
    let is_printable = |letter: char| !letter.is_control() || letter.is_whitespace();
    decoded.trim().contains([' ', '\n', '{']) && decoded.chars().all(is_printable)
}

/// Decodes `text` if it is base64, and unzips it if it is gzip, at the cost of `budget`.
pub fn unpack(text: &str, budget: &mut usize) -> Option<Unpacked> {
    let bytes = decode_base64(text)?;
    if !bytes.starts_with(&GZIP_MAGIC) {
        return Some(match String::from_utf8(bytes) {
            Ok(text) => Unpacked::Text(text),
            Err(error) => Unpacked::Bytes(error.into_bytes()),
        });
    }

    let mut unpacked = Vec::new();
    let mut decoder = MultiGzDecoder::new(&*bytes).take(*budget as u64 + 1);
    let is_whole = decoder.read_to_end(&mut unpacked).is_ok() && unpacked.len() <= *budget;
    *budget = budget.saturating_sub(unpacked.len());

    Some(match String::from_utf8(unpacked) {
        Ok(text) if is_whole => Unpacked::Text(text),
        _ => Unpacked::Unreadable,
    })
}

/// The stretches of a text that could be base64, with their padding.
pub fn base64_runs(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let mut runs = Vec::new();
    let mut start = 0;

    while start < bytes.len() {
        let mut line = line_length(&bytes[start..]);
        let mut end = start + line;

        while line >= SHORTEST_WRAPPED_LINE && bytes[end - 1] != b'=' {
            let Some(next) = wrapped_line(bytes, end) else {
                break;
            };
            line = next.len();
            end = next.end;
        }

        // The base64 of any text has capitals, and most words have none after their first letter.
        if end - start >= SHORTEST_RUN && bytes[start + 1..end].iter().any(u8::is_ascii_uppercase) {
            runs.push(start..end);
        }
        start = end.max(start + 1);
    }
    runs
}

fn is_base64_digit(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/')
}

/// How many bytes of base64, with their padding, `bytes` starts with.
fn line_length(bytes: &[u8]) -> usize {
    let digits = bytes.iter().copied().take_while(is_base64_digit).count();
    let padding = bytes[digits..].iter().take(2);
    digits + padding.take_while(|byte| **byte == b'=').count()
}

/// The line after `end`, if it holds whole groups of base64 and nothing else.
fn wrapped_line(bytes: &[u8], end: usize) -> Option<Range<usize>> {
    let ends_line = |at: usize| matches!(bytes.get(at), None | Some(b'\r' | b'\n'));

    let start = bytes.len() - bytes[end..].trim_ascii_start().len();
    let length = line_length(&bytes[start..]);
    let is_whole = length > 0 && length.is_multiple_of(4) && ends_line(start + length);
    (ends_line(end) && is_whole).then_some(start..start + length)
}
