//! Words that look like a password that a person made up, wherever they stand.
//!
//! `Winter#24` is one anywhere. `lighthouse1` could be a server, so it is one only on a line that speaks of credentials.

use std::ops::Range;

use super::looks::{self, Oddness};
use super::names::{is_name_byte, name_before};
use super::place::{Place, Suspicion};
use super::spans::{Spans, span_in};
use super::words::LOGIN_WORDS;

const SHORTEST: usize = 7;
const LONGEST: usize = 32;
/// How many words after a word about credentials a password is expected.
const REACH: usize = 6;

pub fn find(text: &str, region: Range<usize>, place: Place, spans: &mut Spans) {
    let has_digit = text[region.clone()].contains(|letter: char| letter.is_ascii_digit());
    if place.suspicion() < Suspicion::Long || !has_digit {
        return;
    }

    for line in text[region].lines() {
        let mut since_cue = REACH;
        for word in line.split(ends_a_word).filter(|word| !word.is_empty()) {
            // Both halves of `user:password` are looked at, unless the whole is an ARN or the like.
            let is_identifier =
                word.contains(':') && (word.matches(':').count() > 1 || looks::is_identifier(word));
            if is_identifier {
                continue;
            }

            for part in word.split(':') {
                let is_password = (SHORTEST..=LONGEST).contains(&part.len())
                    && (is_ornate(part) || (since_cue < REACH && is_word_with_digits(part)));

                if let (true, Some(span)) = (is_password, span_in(text, part)) {
                    // In `user:password` the first half names nothing.
                    let name = name_before(&text[..span.start])
                        .filter(|_| since_cue >= REACH || word.starts_with(part));
                    if !name.is_some_and(|name| Place::TEXT.child(name).describes()) {
                        spans.push(span);
                    }
                }
                since_cue = if is_cue(part) { 0 } else { since_cue + 1 };
            }
        }
    }
}

fn ends_a_word(letter: char) -> bool {
    !letter.is_ascii_graphic() || "\"'`,;<>()[]{}|\\=".contains(letter)
}

fn is_cue(word: &str) -> bool {
    word.bytes().all(is_name_byte)
        && (LOGIN_WORDS.has_any_case(word) || Place::TEXT.child(word).is_secret())
}

/// It has all that a password policy asks for: both cases, a digit and a symbol.
fn is_ornate(word: &str) -> bool {
    let has = |class: fn(&u8) -> bool| word.as_bytes().iter().any(class);
    // Addresses, paths, variables and versions have such symbols too.
    let is_versioned = word
        .rsplit_once('@')
        .is_some_and(|(_, version)| version.len() == 1);
    let has_other_use = is_versioned
        || word.contains(['/', '.', '%'])
        || word.starts_with(['$', '#', '@', '&', '*', '^', '-']);

    word.contains(['!', '@', '#', '$', '&', '*'])
        && has(u8::is_ascii_digit)
        && has(u8::is_ascii_lowercase)
        && has(u8::is_ascii_uppercase)
        && !has_other_use
}

/// `hunter22` or `s3cr3t!`, and not a path, a variable, a number or hexadecimal.
fn is_word_with_digits(word: &str) -> bool {
    let is_hex = word
        .bytes()
        .all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    let is_other = word.contains(['/', '.', '_'])
        || word.starts_with(['$', '-', '%'])
        || looks::is_resource_id(word);
    let is_name = word.contains('-') && !word.contains(|letter: char| letter.is_ascii_uppercase());
    let is_long_and_tame =
        word.len() > 16 && looks::segments(word).all(|segment| Oddness::of(segment).percent() < 25);

    word.contains(|letter: char| letter.is_ascii_digit())
        && word.contains(|letter: char| letter.is_ascii_lowercase())
        && !(is_hex
            || is_other
            || is_name
            || is_long_and_tame
            || looks::is_wordy(word)
            || is_cue(word))
}
