//! Runs of characters that a machine drew at random, and that are no known kind of identifier.

use std::ops::Range;

use super::looks::{self, Oddness};
use super::names::{is_name_byte, name_before};
use super::place::{Place, Suspicion};
use super::words::{DIGEST_CUES, IDENTIFIER_PREFIXES, KEY_LABELS};
use crate::model::json::offset_in;

const SHORTEST: usize = 7;
/// How far around a run a sign that it is a digest is looked for.
const REACH: usize = 200;
/// The lengths of a commit and of a SHA-256 digest.
const DIGEST_LENGTHS: [usize; 2] = [40, 64];
/// What password generators use, and names do not.
const SYMBOLS: &[u8] = b"!@#$%^&*";

/// Adds to `spans` the random runs in one `region` of `text`. The rest of the text is context.
pub fn find(text: &str, region: Range<usize>, place: Place, spans: &mut Vec<Range<usize>>) {
    let ends_a_word = |letter: char| {
        !letter.is_ascii_graphic()
            || matches!(
                letter,
                '"' | '\'' | '`' | ',' | ';' | '<' | '>' | '[' | ']' | '{' | '}' | '|' | '\\'
            )
    };

    for word in text[region].split(ends_a_word) {
        if word.len() < SHORTEST {
            continue;
        }
        match word.split_once('=') {
            Some((name, value))
                if name.bytes().all(is_name_byte) && !value.trim_matches('=').is_empty() =>
            {
                find_in_word(text, name, place, spans);
                find_in_word(text, value, place, spans);
            }
            _ => find_in_word(text, word, place, spans),
        }
    }
}

/// Whether most of `text` is one random run.
pub fn is_random(text: &str, place: Place) -> bool {
    let mut spans = Vec::new();
    find(text, 0..text.len(), place, &mut spans);
    spans.iter().any(|span| span.len() * 10 >= text.len() * 9)
}

fn find_in_word(text: &str, word: &str, place: Place, spans: &mut Vec<Range<usize>>) {
    let runs = runs(word);
    if runs.is_empty() || looks::is_identifier(word) {
        return;
    }

    let start = offset_in(text, word).expect("the word is in the text");
    let named = name_before(&text[..start]).map(|name| place.child(name));
    let suspicion = named.unwrap_or(place).suspicion();

    let mut covered = 0;
    for run in runs {
        if run.span.end <= covered {
            continue;
        }

        let span = start + run.span.start..start + padded(word, run.span.end);
        if run
            .least_suspicion(text, &span)
            .is_some_and(|least| suspicion >= least)
        {
            let token = whole_token(word, run.span);
            covered = padded(word, token.end);
            spans.push(start + token.start..start + covered);
        }
    }
}

/// Where the `=` signs end that follow `end`.
fn padded(word: &str, end: usize) -> usize {
    word.len() - word[end..].trim_start_matches('=').len()
}

/// Widens a run of both cases over the rest of its token, since a piece of base64 can read as a word by chance.
///
/// A rest in one case stays, such as the `live_` of `live_x7KqZp2mW9`. The `_Jamo-n8u` of `x7KqZp2mW9_Jamo-n8u` does not.
fn whole_token(word: &str, run: Range<usize>) -> Range<usize> {
    if !is_mixed_case(&word[run.clone()]) {
        return run;
    }

    let is_in_token = |letter: char| letter.is_ascii_alphanumeric() || "-_+".contains(letter);
    let mut start = word[..run.start].trim_end_matches(is_in_token).len();
    let mut end = word.len() - word[run.end..].trim_start_matches(is_in_token).len();

    if !is_mixed_case(&word[start..run.start]) {
        start = run.start;
    }
    if !is_mixed_case(&word[run.end..end]) {
        end = run.end;
    }
    start..end
}

/// Neighbouring segments of a word, none of which reads as a word itself.
#[derive(Default)]
struct OddRun {
    span: Range<usize>,
    oddness: Oddness,
    /// How many letters and digits it has, leaving out whole numbers.
    length: usize,
    longest_segment: Range<usize>,
}

/// Splits a word into its odd runs. In `deploy/x7Kq-Zp2mW9/latest` the only one is `x7Kq-Zp2mW9`.
fn runs(word: &str) -> Vec<OddRun> {
    let mut runs = Vec::new();
    let mut open = OddRun::default();

    for segment in looks::segments(word) {
        let start = offset_in(word, segment).expect("the segment is in the word");
        let oddness = Oddness::of(without_cdk_hash(segment));
        let is_number = segment.bytes().all(|byte| byte.is_ascii_digit());
        let is_word =
            segment.len() >= 4 && !is_number && oddness.percent() <= 25 && !is_hex(segment);

        if is_word || (open.length > 0 && word[open.span.end..start].contains(':')) {
            open.close(word, &mut runs);
        }
        // What leads up to a run, such as `v1/` or `sk-`, stays readable.
        let is_prefix = segment.len() <= 3
            && !segment.contains(|letter: char| letter.is_ascii_uppercase())
            && word[start + segment.len()..].starts_with(['/', '-', '_', '.']);
        if is_word || (open.length == 0 && (is_number || is_prefix)) {
            continue;
        }

        if open.length == 0 {
            open.span.start = start;
        }
        open.span.end = start + segment.len();
        open.oddness.add(oddness);
        open.length += if is_number { 0 } else { segment.len() };
        if segment.len() > open.longest_segment.len() {
            open.longest_segment = start..open.span.end;
        }
    }
    open.close(word, &mut runs);
    runs
}

/// The CDK ends its logical ids in eight hexadecimal capitals: `OrdersTable1F3A09BC`.
fn without_cdk_hash(segment: &str) -> &str {
    let (name, hash) = segment.split_at(segment.len().saturating_sub(8));
    let is_hash = hash
        .bytes()
        .all(|byte| matches!(byte, b'0'..=b'9' | b'A'..=b'F'));
    if is_hash && name.ends_with(|last: char| last.is_ascii_lowercase()) {
        name
    } else {
        segment
    }
}

/// Whether it is hexadecimal with a digit and three letters. A timestamp with a counter has fewer.
fn is_hex(segment: &str) -> bool {
    let letters = segment.bytes().filter(u8::is_ascii_alphabetic).count();
    letters >= 3 && letters < segment.len() && segment.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether it is as regular as `xxxxxxxx` or an alphabet, which nobody drew at random.
fn is_filler(run: &str) -> bool {
    let seen = run
        .bytes()
        .fold(0_u128, |seen, byte| seen | 1 << (byte & 0x7f));
    seen.count_ones() < 6
        || run.contains("abcdefghijklmnopqrstuvwxyz")
        || run.contains("ABCDEFGHIJKLMNOPQRSTUVWXYZ")
}

impl OddRun {
    /// Moves this run of `word` to `runs` unless it is short or tame, and starts an empty one.
    fn close(&mut self, word: &str, runs: &mut Vec<OddRun>) {
        let run = std::mem::take(self);
        if run.length >= SHORTEST
            && (run.oddness.percent() >= 45 || is_hex(&word[run.longest_segment.clone()]))
        {
            runs.push(run);
        }
    }

    /// How suspect its place must be for the run, at `span` of `text`, to be hidden.
    fn least_suspicion(&self, text: &str, span: &Range<usize>) -> Option<Suspicion> {
        let run = &text[span.clone()];
        let longest =
            &run[self.longest_segment.start - self.span.start..][..self.longest_segment.len()];
        if is_filler(run) || IDENTIFIER_PREFIXES.starts(longest) || IDENTIFIER_PREFIXES.starts(run)
        {
            return None;
        }

        if is_labelled_uuid(&text[..span.end]) {
            return Some(Suspicion::Long);
        }
        if self.looks_generated(run, longest, &text[..span.start]) {
            return Some(Suspicion::MixedCase);
        }

        if is_hex(longest) {
            if longest.len() >= 24 && !is_digest(text, span, longest.len()) {
                return Some(Suspicion::Long);
            }
            return (longest.len() >= 12 || looks::is_uuid(run)).then_some(Suspicion::Any);
        }

        if longest.len() >= 20 {
            return Some(Suspicion::Long);
        }
        let is_short_key = longest.len() >= SHORTEST && has(run, u8::is_ascii_digit);
        (is_short_key || looks::is_uuid(run)).then_some(Suspicion::Any)
    }

    /// Whether it has the mix of characters and the length that a generator of passwords gives.
    ///
    /// `run` is its text, `longest` that of its longest segment, and `before` all that precedes it.
    fn looks_generated(&self, run: &str, longest: &str, before: &str) -> bool {
        let has_digit = has(run, u8::is_ascii_digit);
        let symbols = run.bytes().filter(|byte| SYMBOLS.contains(byte)).count();
        let is_very_odd = has_digit && self.oddness.percent() >= 60;

        let mixes_cases = is_mixed_case(longest)
            && (longest.len() > SHORTEST || (self.length >= 20 && is_very_odd));
        let has_symbols = symbols >= 2 && has(run, u8::is_ascii_lowercase) && !run.contains('%');
        let mixes_symbols = if has_digit {
            has_symbols || (symbols >= 1 && is_mixed_case(run))
        } else {
            has_symbols && is_mixed_case(run)
        };

        // CloudFormation ends the names that it makes in a hyphen and a dozen random characters.
        let is_short_password =
            self.length + symbols >= 12 && is_very_odd && !before.ends_with('-');
        (mixes_cases || mixes_symbols) && (self.length >= 16 || is_short_password)
    }
}

/// Whether it ends in a UUID whose own prefix calls it a key: `sdk-…`, `pat-eu1-…`.
fn is_labelled_uuid(text: &str) -> bool {
    let (before, last) = text.split_at(text.floor_char_boundary(text.len().saturating_sub(36)));
    let labels = before.bytes().rev().take(16);
    let length = labels.take_while(|byte| is_name_byte(*byte)).count();

    looks::is_uuid(last) && KEY_LABELS.starts(&before[before.len() - length..])
}

fn has(text: &str, class: fn(&u8) -> bool) -> bool {
    text.as_bytes().iter().any(class)
}

fn is_mixed_case(text: &str) -> bool {
    has(text, u8::is_ascii_lowercase) && has(text, u8::is_ascii_uppercase)
}

/// Hexadecimal is a digest if its line speaks of one, or if it has a digest's length and is part of a longer name.
fn is_digest(text: &str, span: &Range<usize>, length: usize) -> bool {
    let before = &text[text.floor_char_boundary(span.start.saturating_sub(REACH))..span.start];
    let after = &text[span.end..text.floor_char_boundary(span.end + REACH)];

    let is_joined = before.ends_with(['/', ':', '@', '-', '.']) || after.starts_with(['/', '.']);
    if DIGEST_LENGTHS.contains(&length) && is_joined {
        return true;
    }

    // A DNS record such as DS or TLSA is a few numbers and a digest.
    let is_numbers = |text: &str| text.split(' ').all(|word| word.parse::<u16>().is_ok());
    if before.strip_suffix(' ').is_some_and(is_numbers) {
        return true;
    }

    let line = [before.rsplit('\n').next(), after.split('\n').next()];
    let line = line
        .map(Option::unwrap_or_default)
        .join(" ")
        .to_ascii_lowercase();
    DIGEST_CUES.iter().any(|cue| line.contains(cue))
}
