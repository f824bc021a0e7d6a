//! Words that look like a password that a person made up, wherever they stand.
//!
//! No list can hold every program that takes one. So the word's own shape is weighed against its position, and the
//! less the one says, the more the other must:
//!
//! ```text
//! such as                          is hidden
//! Winter#24, tulip123, changeme    anywhere
//! Marigold2024, mar1g0ld           also as the whole value of a variable
//! marigold77                       as an argument, or in quotes
//! marigold7                        only after a user, or a word that speaks of credentials
//! ```
//!
//! What has a number for a plain reason is no password: `sha256`, `worker01`. `python311` needs a user before it.

use std::ops::Range;

use super::looks::{self, Oddness};
use super::names::{Role, is_name_byte, name_before, words};
use super::place::{Place, Suspicion};
use super::spans::{Spans, span_in};
use super::words::{
    BEFORE_A_NAME, INSTALLERS, LOGIN_WORDS, MACHINE_PARTS, PRODUCTS, USER_OPTIONS, WEAK_PASSWORDS,
};

const SHORTEST: usize = 7;
const LONGEST: usize = 32;
/// Shorter words with a number are abbreviations: `Tls12`, `nvme10`. With a year, one letter less will do.
const SHORTEST_STEM: usize = 5;
/// How many words after a word about credentials a password is expected.
const REACH: usize = 6;
const SYMBOLS: [char; 6] = ['!', '@', '#', '$', '&', '*'];

/// How much a word looks like a password, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likelihood {
    None,
    Possible,
    /// A word with a number, which on its own can be a name too.
    LikelyAsArgument,
    Likely,
    Certain,
}

/// Adds to `spans` the made-up passwords in one `region` of `text`.
pub fn find(text: &str, region: Range<usize>, place: Place, spans: &mut Spans) {
    if place.suspicion() < Suspicion::Long {
        return;
    }

    for line in text[region].lines() {
        if line
            .split(ends_a_word)
            .flat_map(fields)
            .any(|field| likelihood_of(field) > Likelihood::None)
        {
            find_in_line(text, line, place, spans);
        }
    }
}

fn find_in_line(text: &str, line: &str, place: Place, spans: &mut Spans) {
    let words: Vec<&str> = line
        .split(ends_a_word)
        .filter(|word| !word.is_empty())
        .collect();
    let is_sentence = is_sentence(line);
    let is_full_of_names = is_sentence || words.iter().any(|word| INSTALLERS.has(word));

    let mut since_cue = REACH;
    let mut previous = "";
    for (index, word) in words.iter().enumerate() {
        for (position, field) in fields(word).enumerate() {
            let span = span_in(text, field).expect("the field is in the text");
            let is_after_a_user = position > 0 && !word.contains(['/', '@']);

            // How much must it look like a password, to be hidden in this position?
            let needed = if position == 0 && takes_a_name(previous, &text[..span.start]) {
                None
            } else if since_cue < REACH || (is_after_a_user && has_a_chosen_stem(field)) {
                Some(Likelihood::Possible)
            } else if is_full_of_names || place.describes() {
                Some(Likelihood::Certain)
            } else if index > 0 || text[..span.start].ends_with(['"', '\'']) {
                Some(Likelihood::LikelyAsArgument)
            } else {
                Some(Likelihood::Likely)
            };

            let is_called = text[span.end..].starts_with('(');
            if !is_called && needed.is_some_and(|needed| likelihood_of(field) >= needed) {
                spans.push(span);
            }

            // A sentence speaks of users without logging in, and so does `sudo -u`.
            let may_log_in = !is_sentence && previous != "sudo";
            let is_cue = is_secret_name(field) || (may_log_in && speaks_of_a_user(field));
            since_cue = if is_cue { 0 } else { since_cue + 1 };
        }
        previous = word;
    }
}

fn ends_a_word(letter: char) -> bool {
    let is_quote = matches!(letter, '"' | '\'' | '`');
    let is_bracket = matches!(letter, '<' | '>' | '(' | ')' | '[' | ']' | '{' | '}');
    let is_separator = matches!(letter, ',' | ';' | '|' | '\\' | '=');
    !letter.is_ascii_graphic() || is_quote || is_bracket || is_separator
}

/// The parts of `user:password`. An ARN or a digest has none.
fn fields(word: &str) -> impl Iterator<Item = &str> {
    let is_identifier = word.contains(':') && looks::has_identifier_prefix(word);
    let word = if is_identifier { "" } else { word };
    word.split(':').filter(|field| !field.is_empty())
}

/// Whether what stands before a word says that it is a user, a host or the like.
fn takes_a_name(previous: &str, before: &str) -> bool {
    let is_announced = BEFORE_A_NAME.has(previous) || USER_OPTIONS.has(previous);
    is_announced || name_before(before).is_some_and(|name| Place::TEXT.child(name).describes())
}

fn is_secret_name(word: &str) -> bool {
    word.bytes().all(is_name_byte) && Role::of(word).is_secret()
}

fn speaks_of_a_user(word: &str) -> bool {
    // Windows has `/user:NAME`.
    let word = word.strip_prefix('/').unwrap_or(word);
    let is_name = word.len() <= LONGEST && word.bytes().all(is_name_byte);
    USER_OPTIONS.has(word) || (is_name && LOGIN_WORDS.ends(&word.to_ascii_lowercase()))
}

/// Whether it is several words that start with a capital, and has none of the signs of code.
fn is_sentence(line: &str) -> bool {
    let line = line.trim_start_matches(['#', ' ']);
    let first = line.split(' ').next().unwrap_or_default();
    let is_capitalised =
        first.starts_with(char::is_uppercase) && first.chars().skip(1).all(char::is_lowercase);
    let is_code = line.contains(['=', '$', '|', '"', '{']) || line.contains(" -");

    is_capitalised && !is_code && line.split_whitespace().count() >= 5
}

fn likelihood_of(word: &str) -> Likelihood {
    if !(SHORTEST..=LONGEST).contains(&word.len()) {
        return Likelihood::None;
    }
    if !word.contains(|letter: char| letter.is_ascii_digit()) {
        // In capitals it is a placeholder.
        let is_weak = WEAK_PASSWORDS.has_any_case(word.trim_end_matches(SYMBOLS))
            && word.contains(char::is_lowercase);
        return if is_weak {
            Likelihood::Certain
        } else {
            Likelihood::None
        };
    }
    if is_ornate(word) {
        return Likelihood::Certain;
    }

    match NumberedWord::parse(word) {
        Some(numbered) => numbered.likelihood(),
        None if has_digits_for_letters(word) => Likelihood::Likely,
        None if is_word_with_digits(word) => Likelihood::Possible,
        None => Likelihood::None,
    }
}

/// Letters, then a number, and perhaps symbols: `Marigold77!`.
struct NumberedWord<'w> {
    stem: &'w str,
    number: &'w str,
    has_symbols: bool,
}

impl<'w> NumberedWord<'w> {
    fn parse(word: &'w str) -> Option<NumberedWord<'w>> {
        let bare = word.trim_end_matches(['!', '#', '@']);
        let stem = bare.trim_end_matches(|letter: char| letter.is_ascii_digit());

        let is_word = stem.bytes().all(|byte| byte.is_ascii_alphabetic())
            && stem.contains(char::is_lowercase)
            && !stem.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_word.then(|| NumberedWord {
            stem,
            number: &bare[stem.len()..],
            has_symbols: bare.len() < word.len(),
        })
    }

    fn likelihood(&self) -> Likelihood {
        let is_counting = self.number.len() >= 3 && "123456789".starts_with(self.number);
        if self.has_symbols || is_counting || WEAK_PASSWORDS.has_any_case(self.stem) {
            return Likelihood::Certain;
        }

        let words = words(self.stem);
        let last = words.last().map_or("", String::as_str);
        let is_thing = MACHINE_PARTS.has(last) || Place::TEXT.child(last).describes();
        let is_size = self
            .number
            .parse()
            .is_ok_and(|bits: u32| bits >= 32 && bits.is_power_of_two());
        let is_serial = self.number.len() == 1 || self.number.starts_with('0');

        if (is_thing && is_serial) || looks::is_technical(self.stem, self.number) {
            Likelihood::None
        } else if is_thing || is_serial || is_size || !self.is_chosen() {
            Likelihood::Possible
        } else if self.is_year() && self.stem.contains(char::is_uppercase) {
            Likelihood::Likely
        } else {
            Likelihood::LikelyAsArgument
        }
    }

    fn is_year(&self) -> bool {
        self.number.len() == 4 && matches!(&self.number[..2], "19" | "20")
    }

    /// Whether its stem is a word of a person's own choosing, and no product's or setting's name.
    fn is_chosen(&self) -> bool {
        let words = words(self.stem);
        let is_technical = |word: &String| PRODUCTS.has(word) || MACHINE_PARTS.has(word);
        let is_version = words.last().is_some_and(|last| last.len() <= 2);

        self.stem.len() + usize::from(self.is_year()) >= SHORTEST_STEM
            && words.len() <= 3
            && !is_version
            && !PRODUCTS.has_any_case(self.stem)
            && !words.iter().any(is_technical)
            && Role::of(self.stem) == Role::Plain
    }
}

/// Whether it is a numbered word that a person chose, unlike those of `node:alpine3` and `host:marigold01`.
fn has_a_chosen_stem(word: &str) -> bool {
    NumberedWord::parse(word).is_some_and(|word| word.is_chosen() && !word.number.starts_with('0'))
}

/// Whether a word with a digit has all else that a password policy asks for: both cases and a symbol.
fn is_ornate(word: &str) -> bool {
    // Addresses, paths, variables and versions have such symbols too.
    let is_versioned = word
        .rsplit_once('@')
        .is_some_and(|(_, version)| version.len() == 1);
    let has_other_use = is_versioned
        || word.contains(['/', '.', '%'])
        || word.starts_with(['$', '#', '@', '&', '*', '^', '-']);

    word.contains(SYMBOLS)
        && word.contains(char::is_lowercase)
        && word.contains(char::is_uppercase)
        && !has_other_use
}

/// `mar1g0ld`: each digit inside it stands for a vowel, and then it reads as a word.
///
/// In `nvme1n1`, `utf8mb4` and `app1cache` a digit is next to a vowel, or too near an end, or ends a known word.
fn has_digits_for_letters(word: &str) -> bool {
    let stem = word.trim_end_matches(|last: char| last.is_ascii_digit() || last == '!');
    let mut spelled = String::new();

    for (at, letter) in stem.char_indices() {
        let vowel = match letter {
            '0' => 'o',
            '1' => 'i',
            '3' => 'e',
            '4' => 'a',
            _ if letter.is_ascii_alphabetic() => {
                spelled.push(letter);
                continue;
            }
            _ => return false,
        };

        let before = &stem[..at];
        let ends_a_name = MACHINE_PARTS.has_any_case(before) || PRODUCTS.has_any_case(before);
        let is_inside = !before.is_empty() && stem[at + 1..].starts_with(char::is_lowercase);
        if !is_inside || ends_a_name || looks::is_technical(before, &stem[at..=at]) {
            return false;
        }
        spelled.push(vowel);
    }

    let is_hex = stem.bytes().all(|byte| byte.is_ascii_hexdigit());
    let has_short_tail = stem
        .rsplit(|letter: char| letter.is_ascii_digit())
        .next()
        .is_some_and(|tail| tail.len() < 2);
    let is_quantity =
        has_short_tail && stem.matches(|letter: char| letter.is_ascii_digit()).count() == 1;
    spelled != stem && !is_hex && !is_quantity && Oddness::of(&spelled).percent() <= 25
}

/// `Oracle11g` or `Blue-Sky-42`, and not a path, a variable, a number or hexadecimal.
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

    word.contains(|letter: char| letter.is_ascii_lowercase())
        && !(is_hex
            || is_other
            || is_name
            || is_long_and_tame
            || looks::is_wordy(word)
            || is_secret_name(word))
}
