//! Known secrets, and finding their copies: whole, inside longer text, escaped, in base64 or as digests.

use std::ops::Range;
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD as BASE64;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rustc_hash::{FxHashMap, FxHashSet};
use sha2::Digest;

use super::{guess, shapes};
use crate::model::{Mark, Value};

/// Shorter values cannot be told from anything else.
pub const SHORTEST: usize = 3;
/// Shorter secrets count inside longer text only as a word of their own.
const UNMISTAKABLE: usize = 8;
/// A long secret is searched for by this much of its start, which keeps the automaton small.
const PREFIX: usize = 96;
/// How many lines of a long secret are looked for on their own.
const LINES: usize = 200;
/// How many layers of escapes are looked under.
const LAYERS: usize = 6;
const URL_ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');

/// The secrets that have been met so far.
#[derive(Debug, Default)]
pub struct SecretSet(FxHashMap<String, Mark>);

impl SecretSet {
    pub fn merge(mut self, mut other: SecretSet) -> SecretSet {
        if other.0.len() > self.0.len() {
            std::mem::swap(&mut self, &mut other);
        }
        other
            .0
            .into_iter()
            .for_each(|(secret, mark)| self.insert(secret, mark));
        self
    }

    fn insert(&mut self, secret: String, mark: Mark) {
        let known = self.0.entry(secret).or_insert(mark);
        *known = mark.max(*known);
    }

    /// Takes whatever is marked in `value`.
    pub fn gather(&mut self, value: &Value) {
        self.gather_if(value, &|_| true);
    }

    /// The same, for guesses that no row rests on. Without a digit, such a value is more likely a name.
    pub fn gather_likely(&mut self, value: &Value) {
        let has_digit = |value: &Value| {
            value
                .scalar()
                .is_some_and(|text| text.contains(|letter: char| letter.is_ascii_digit()))
        };
        self.gather_if(value, &|secret| secret.any(&has_digit));
    }

    fn gather_if(&mut self, value: &Value, wanted: &dyn Fn(&Value) -> bool) {
        match value {
            Value::Secret(mark, inner) if wanted(inner) => self.add(inner, *mark),
            Value::List(elements) => elements
                .iter()
                .for_each(|element| self.gather_if(element, wanted)),
            Value::Map(members) => members
                .iter()
                .for_each(|(_, member)| self.gather_if(member, wanted)),
            _ => {}
        }
    }

    /// Takes all of `value`.
    pub fn add(&mut self, value: &Value, mark: Mark) {
        match value {
            Value::Secret(own, inner) => self.add(inner, mark.max(*own)),
            Value::List(elements) => elements.iter().for_each(|element| self.add(element, mark)),
            Value::Map(members) => members
                .iter()
                .for_each(|(_, member)| self.add(member, mark)),
            Value::String(text) | Value::Number(text) if self.0.get(&**text) < Some(&mark) => {
                let is_trivial = text.len() < SHORTEST
                    || (text.len() <= UNMISTAKABLE && !guess::could_be_secret(text));
                // A guess can be wrong, so it spreads only if it is no ordinary word.
                if !is_trivial && (mark == Mark::Terraform || looks_random(text)) {
                    self.insert(text.to_string(), mark);
                    self.add_parts(value, text, mark);
                }
            }
            _ => {}
        }
    }

    /// The password in a secret URL or document can turn up on its own.
    fn add_parts(&mut self, value: &Value, text: &str, mark: Mark) {
        if let Some(document) = value.document() {
            let mut parts = SecretSet::default();
            parts.add(&document, Mark::Guess);
            return parts.0.into_keys().for_each(|part| self.insert(part, mark));
        }
        let mut spans = Vec::new();
        shapes::find(text, &mut spans);
        // A heredoc indents the lines of a secret, so that the whole of it is no longer there to find.
        let lines = text
            .lines()
            .take(LINES)
            .map(str::trim)
            .filter(|line| line.len() >= 2 * UNMISTAKABLE && !line.starts_with("-----"));
        let parts = spans
            .into_iter()
            .map(|span| &text[span])
            .chain(lines)
            .chain([text.trim()])
            .map(str::to_owned);
        parts
            .chain(decoded_text(text))
            .filter(|part| looks_random(part))
            .for_each(|part| self.insert(part, mark));
    }
}

fn looks_random(text: &str) -> bool {
    text.len() >= UNMISTAKABLE && !text.bytes().all(|byte| byte.is_ascii_alphabetic())
}

fn decoded(text: &str) -> Option<Vec<u8>> {
    BASE64.decode(text.trim_end_matches('=')).ok()
}

fn decoded_text(text: &str) -> Option<String> {
    String::from_utf8(decoded(text)?).ok()
}

type Spellings = Vec<(String, Mark)>;

#[derive(Default)]
pub struct Copies {
    secrets: FxHashMap<String, Mark>,
    /// The automaton of the prefixes, and the spellings that each stands for.
    search: Option<(AhoCorasick, Vec<Spellings>)>,
    digests: OnceLock<FxHashSet<Vec<u8>>>,
}

impl Copies {
    pub fn new(SecretSet(secrets): SecretSet) -> Copies {
        let mut by_prefix: FxHashMap<Vec<u8>, Spellings> = FxHashMap::default();
        for (secret, mark) in secrets.iter().filter(|(secret, _)| secret.len() > SHORTEST) {
            let json = Value::string(secret).json();
            let mut spellings = vec![secret.clone(), json[1..json.len() - 1].to_owned()];
            spellings.extend(
                (secret.len() < PREFIX)
                    .then(|| utf8_percent_encode(secret, URL_ESCAPED).to_string()),
            );
            spellings.dedup();
            for spelling in spellings {
                by_prefix
                    .entry(spelling.bytes().take(PREFIX).collect())
                    .or_default()
                    .push((spelling, *mark));
            }
        }
        let (prefixes, spellings): (Vec<_>, Vec<_>) = by_prefix.into_iter().unzip();
        let automaton = || {
            AhoCorasick::builder()
                .kind(Some(AhoCorasickKind::ContiguousNFA))
                .build(&prefixes)
        };
        let search = (!prefixes.is_empty())
            .then(|| (automaton().expect("the prefixes are short"), spellings));
        Copies {
            secrets,
            search,
            digests: OnceLock::new(),
        }
    }

    /// Secrets with a weaker mark than `least` do not count.
    pub fn is_secret(&self, text: &str, least: Mark) -> bool {
        self.secrets.get(text) >= Some(&least)
    }

    pub fn find(&self, text: &str, least: Mark, spans: &mut Vec<Range<usize>>) {
        let Some((automaton, spellings)) = &self.search else {
            return;
        };
        let (bytes, mut covered) = (text.as_bytes(), 0);
        let is_word_byte = |at: Option<usize>| {
            at.and_then(|at| bytes.get(at))
                .is_some_and(u8::is_ascii_alphanumeric)
        };
        for found in automaton.find_overlapping_iter(text) {
            if found.end() <= covered && found.len() == PREFIX {
                continue;
            }
            for (spelling, _) in spellings[found.pattern()]
                .iter()
                .filter(|(spelling, mark)| {
                    *mark >= least && bytes[found.start()..].starts_with(spelling.as_bytes())
                })
            {
                let span = found.start()..found.start() + spelling.len();
                if spelling.len() >= UNMISTAKABLE
                    || !(is_word_byte(span.start.checked_sub(1)) || is_word_byte(Some(span.end)))
                {
                    covered = covered.max(span.end);
                    spans.push(span);
                }
            }
        }
    }

    /// Whether a copy is there under several layers of escapes, as in JSON that is quoted in a script.
    pub fn is_escaped_in(&self, text: &str, least: Mark) -> bool {
        let peeled =
            |text: &str| (self.search.is_some() && text.contains('\\')).then(|| unescaped(text));
        let mut spans = Vec::new();
        std::iter::successors(peeled(text), |text| peeled(text))
            .take(LAYERS)
            .for_each(|text| self.find(&text, least, &mut spans));
        !spans.is_empty()
    }

    /// Finds digests of secrets, and base64 whose text `holds_secret`.
    pub fn find_encoded(
        &self,
        text: &str,
        holds_secret: &dyn Fn(&str) -> bool,
        spans: &mut Vec<Range<usize>>,
    ) {
        let is_digest = |bytes: &[u8]| {
            matches!(bytes.len(), 16 | 20 | 32 | 64) && self.digests().contains(bytes)
        };
        for run in runs(text, UNMISTAKABLE - 2, |byte| {
            byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'/'
        }) {
            let word = &text[run.clone()];
            // Base64 of any text has capitals, and most words have none.
            let bytes = word
                .bytes()
                .any(|byte| byte.is_ascii_uppercase())
                .then(|| decoded(word))
                .flatten();
            if bytes.is_some_and(|bytes| {
                is_digest(&bytes) || str::from_utf8(&bytes).is_ok_and(holds_secret)
            }) {
                spans.push(
                    run.start
                        ..run.end
                            + text[run.end..]
                                .bytes()
                                .take_while(|byte| *byte == b'=')
                                .count(),
                );
            }
            let digests = runs(word, 32, |byte| byte.is_ascii_hexdigit())
                .filter(|hex| hex::decode(&word[hex.clone()]).is_ok_and(|bytes| is_digest(&bytes)));
            spans.extend(digests.map(|hex| run.start + hex.start..run.start + hex.end));
        }
    }

    /// A short secret can be guessed from the checksums that providers keep beside it.
    fn digests(&self) -> &FxHashSet<Vec<u8>> {
        self.digests.get_or_init(|| {
            let contents = self.secrets.keys().flat_map(|secret| {
                decoded(secret)
                    .into_iter()
                    .chain([secret.as_bytes().to_vec()])
            });
            let digests = contents.flat_map(|content| {
                [
                    md5::Md5::digest(&content).to_vec(),
                    sha1::Sha1::digest(&content).to_vec(),
                    sha2::Sha256::digest(&content).to_vec(),
                    sha2::Sha512::digest(&content).to_vec(),
                ]
            });
            digests.collect()
        })
    }
}

/// `text` with one layer of backslash escapes taken off. It need not be a whole or a valid string.
fn unescaped(text: &str) -> String {
    let (mut out, mut rest) = (String::with_capacity(text.len()), text);
    while let Some((before, after)) = rest.split_once('\\') {
        let coded = after
            .strip_prefix('u')
            .and_then(|digits| char::from_u32(u32::from_str_radix(digits.get(..4)?, 16).ok()?));
        let (letter, length) = match (coded, after.chars().next()) {
            (Some(coded), _) => (coded, 5),
            (_, Some('n')) => ('\n', 1),
            (_, Some('r')) => ('\r', 1),
            (_, Some('t')) => ('\t', 1),
            (_, other) => other.map_or(('\\', 0), |other| (other, other.len_utf8())),
        };
        out.push_str(before);
        out.push(letter);
        rest = &after[length..];
    }
    out + rest
}

/// The runs of at least `least` bytes that belong.
fn runs(
    text: &str,
    least: usize,
    belongs: impl Fn(u8) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    let bytes = if text.len() < least {
        &[]
    } else {
        text.as_bytes()
    };
    bytes
        .split(move |byte| !belongs(*byte))
        .filter_map(move |run| {
            let span = start..start + run.len();
            start = span.end + 1;
            (run.len() >= least).then_some(span)
        })
}
