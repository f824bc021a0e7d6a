//! Finding the copies of known secrets: whole, inside longer text, escaped, or as digests.

use std::ops::Range;
use std::sync::OnceLock;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rustc_hash::{FxHashMap, FxHashSet};
use sha2::Digest;

use super::search::TextSearch;
use super::spans::Spans;
use crate::document::{self, escapes};
use crate::model::text::common_prefix;
use crate::model::{Mark, Value};

/// Shorter values cannot be told from anything else.
pub const SHORTEST: usize = 3;
/// Shorter secrets count inside longer text only as a word of their own.
pub const UNMISTAKABLE: usize = 8;
/// A secret is searched for by this much of its start, which keeps the automaton small.
const PREFIX: usize = UNMISTAKABLE;
/// A secret of this length is likely a key or a file, so its spellings in a URL are not filed.
const LONG: usize = 96;
/// How many bytes a search by prefixes may compare for each byte of a text. Only a secret that repeats
/// itself takes more.
const COMPARED_PER_BYTE: usize = 256;
/// How many layers of escapes are looked under.
const LAYERS: usize = 6;
/// In bytes: MD5, SHA-1, SHA-256 and SHA-512.
const DIGEST_SIZES: [usize; 4] = [16, 20, 32, 64];
const URL_ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');

struct Spelling {
    text: String,
    mark: Mark,
}

struct SpellingIndex {
    prefixes: TextSearch,
    /// The length of the shortest of them.
    shortest: usize,
    /// For each prefix, the spellings that start with it, in the order of their texts.
    spellings: Vec<Vec<Spelling>>,
    /// A search for the whole of each spelling, and their marks. It is large, and hardly ever needed.
    whole: OnceLock<(TextSearch, Vec<Mark>)>,
}

impl SpellingIndex {
    /// Files every spelling of the secrets that are long enough to search for, if there are any.
    fn of(secrets: &FxHashMap<String, Mark>) -> Option<SpellingIndex> {
        let mut by_prefix: FxHashMap<Vec<u8>, Vec<Spelling>> = FxHashMap::default();
        for (secret, &mark) in secrets.iter().filter(|(secret, _)| secret.len() > SHORTEST) {
            for text in spellings(secret) {
                let prefix = text.bytes().take(PREFIX).collect();
                let alike = by_prefix.entry(prefix).or_default();
                alike.push(Spelling { text, mark });
            }
        }

        let (prefixes, mut spellings): (Vec<_>, Vec<Vec<Spelling>>) = by_prefix.into_iter().unzip();
        for alike in &mut spellings {
            // Of two secrets with one spelling, the stronger mark stays.
            alike.sort_by(|a, b| a.text.cmp(&b.text).then(b.mark.cmp(&a.mark)));
            alike.dedup_by(|later, earlier| later.text == earlier.text);
        }

        Some(SpellingIndex {
            shortest: prefixes.iter().map(Vec::len).min()?,
            prefixes: TextSearch::new(prefixes),
            spellings,
            whole: OnceLock::new(),
        })
    }

    /// Where spellings stand in `text`, unless that takes too long to tell from their prefixes.
    fn find_by_prefix(&self, text: &str, weakest: Mark) -> Option<Spans> {
        let mut spans = Spans::new();
        let mut compared = 0;

        for (prefix, found) in self.prefixes.find(text) {
            if compared > COMPARED_PER_BYTE * text.len() {
                return None;
            }

            let rest = &text.as_bytes()[found.start..];
            let alike = &self.spellings[prefix];
            if let Some(spelling) = longest_start(rest, alike, weakest, &mut compared) {
                spans.push(found.start..found.start + spelling.len());
            }
        }
        Some(spans)
    }

    fn find_whole(&self, text: &str, weakest: Mark) -> Spans {
        let (search, marks) = self.whole.get_or_init(|| {
            let all = || self.spellings.iter().flatten();
            let search = TextSearch::new(all().map(|spelling| &spelling.text));
            (search, all().map(|spelling| spelling.mark).collect())
        });

        let counting = search
            .find(text)
            .filter(|(spelling, _)| marks[*spelling] >= weakest);
        counting.map(|(_, span)| span).collect()
    }
}

/// The known secrets, ready to be searched for. A search leaves out those whose mark is weaker than
/// its `weakest`.
#[derive(Default)]
pub struct Copies {
    secrets: FxHashMap<String, Mark>,
    index: Option<SpellingIndex>,
    digests: OnceLock<FxHashSet<Vec<u8>>>,
}

impl Copies {
    pub fn new(secrets: FxHashMap<String, Mark>) -> Copies {
        Copies {
            index: SpellingIndex::of(&secrets),
            secrets,
            digests: OnceLock::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.secrets.is_empty()
    }

    pub fn secrets(&self) -> impl Iterator<Item = (&str, Mark)> {
        self.secrets.iter().map(|(secret, mark)| (&**secret, *mark))
    }

    /// Looks for these too. The search is built again only if one of them is new.
    pub fn add(&mut self, mut more: FxHashMap<String, Mark>) {
        more.retain(|secret, _| !self.secrets.contains_key(secret));
        if !more.is_empty() {
            more.extend(std::mem::take(&mut self.secrets));
            *self = Copies::new(more);
        }
    }

    /// Whether all of `text` is a secret.
    pub fn is_secret(&self, text: &str, weakest: Mark) -> bool {
        self.secrets.get(text) >= Some(&weakest)
    }

    /// Whether a copy of a secret stands anywhere in `text`.
    pub fn any_in(&self, text: &str, weakest: Mark) -> bool {
        let mut spans = Vec::new();
        self.find(text, weakest, &mut spans);
        !spans.is_empty()
    }

    /// Adds to `spans` each place where `text` has a copy of a secret.
    pub fn find(&self, text: &str, weakest: Mark, spans: &mut Spans) {
        let Some(index) = self
            .index
            .as_ref()
            .filter(|index| text.len() >= index.shortest)
        else {
            return;
        };

        let by_prefix = index.find_by_prefix(text, weakest);
        for span in by_prefix.unwrap_or_else(|| index.find_whole(text, weakest)) {
            if span.len() >= UNMISTAKABLE || is_whole_word(text, &span) {
                spans.push(span);
            }
        }
    }

    /// Whether a copy is there under several layers of escapes, as in JSON that is quoted in a script.
    pub fn is_escaped_in(&self, text: &str, weakest: Mark) -> bool {
        if self.index.is_none() {
            return false;
        }

        let peeled = |text: &str| text.contains('\\').then(|| escapes::unescaped(text));
        let mut spans = Vec::new();
        for layer in std::iter::successors(peeled(text), |layer| peeled(layer)).take(LAYERS) {
            self.find(&layer, weakest, &mut spans);
        }
        !spans.is_empty()
    }

    pub fn find_hex_digests(&self, text: &str, spans: &mut Spans) {
        if self.secrets.is_empty() || text.len() < 2 * DIGEST_SIZES[0] {
            return;
        }

        let mut start = 0;
        for run in text.as_bytes().split(|byte| !byte.is_ascii_hexdigit()) {
            if run.len() >= 2 * DIGEST_SIZES[0]
                && DIGEST_SIZES.contains(&(run.len() / 2))
                && hex::decode(run).is_ok_and(|bytes| self.is_digest(&bytes))
            {
                spans.push(start..start + run.len());
            }
            start += run.len() + 1;
        }
    }

    /// Whether these bytes are a digest of a secret. Providers keep such checksums, and a short
    /// secret can be guessed from one.
    pub fn is_digest(&self, bytes: &[u8]) -> bool {
        DIGEST_SIZES.contains(&bytes.len())
            && self
                .digests
                .get_or_init(|| self.all_digests())
                .contains(bytes)
    }

    fn all_digests(&self) -> FxHashSet<Vec<u8>> {
        let mut digests = FxHashSet::default();

        for secret in self.secrets.keys() {
            let decoded = document::decode_base64(secret);
            for content in decoded.as_deref().into_iter().chain([secret.as_bytes()]) {
                digests.extend([
                    md5::Md5::digest(content).to_vec(),
                    sha1::Sha1::digest(content).to_vec(),
                    sha2::Sha256::digest(content).to_vec(),
                    sha2::Sha512::digest(content).to_vec(),
                ]);
            }
        }
        digests
    }
}

/// The longest of the `sorted` spellings that `text` starts with, of those with at least the mark `weakest`.
///
/// Thousands of secrets can start alike, so they are not tried one by one. For the text `abd…` and
/// the spellings `ab`, `abc` and `ax`, the last that sorts before the text is `abc`. It is not there,
/// but any spelling that is must be a start of what the two share, `ab`, and the search goes on with that.
fn longest_start<'s>(
    mut text: &[u8],
    mut sorted: &'s [Spelling],
    weakest: Mark,
    compared: &mut usize,
) -> Option<&'s str> {
    loop {
        let end = sorted.partition_point(|spelling| spelling.text.as_bytes() <= text);

        // The search has also compared the spelling after it, which may share more.
        *compared += sorted
            .get(end)
            .map_or(0, |next| common_prefix(&next.text, text));
        let (nearest, earlier) = sorted[..end].split_last()?;
        let shared = common_prefix(&nearest.text, text);
        *compared += shared;

        if nearest.mark >= weakest && shared == nearest.text.len() {
            return Some(&nearest.text);
        }
        text = &text[..shared];
        sorted = earlier;
    }
}

/// The ways to write a secret: as it is, in a JSON string, and in a URL, where `urlencode` writes a
/// space as `+`.
fn spellings(secret: &str) -> Vec<String> {
    let json = Value::string(secret).json();
    let mut spellings = vec![secret.to_owned(), json[1..json.len() - 1].to_owned()];

    if secret.len() < LONG {
        let in_url = utf8_percent_encode(secret, URL_ESCAPED).to_string();
        spellings.extend([in_url.replace("%20", "+"), in_url]);
    }
    spellings.dedup();
    spellings
}

pub fn is_whole_word(text: &str, span: &Range<usize>) -> bool {
    let is_word_letter = |letter: char| letter.is_ascii_alphanumeric();
    !text[..span.start].ends_with(is_word_letter) && !text[span.end..].starts_with(is_word_letter)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::secrets::spans;

    #[test]
    fn of_secrets_that_start_alike_the_longest_that_is_there_is_found() {
        let start = "s".repeat(PREFIX);
        let secret = |end: &str, mark| (format!("{start}{end}"), mark);
        let copies = Copies::new(FxHashMap::from_iter([
            secret("a", Mark::Terraform),
            secret("abc", Mark::Terraform),
            secret("abd", Mark::Guess),
            secret("x", Mark::Terraform),
        ]));
        let found_end = |end: &str, weakest| {
            let text = format!("{start}{end}");
            let mut spans = Vec::new();
            copies.find(&text, weakest, &mut spans);
            spans.first().map(|span| text[PREFIX..span.end].to_owned())
        };

        assert_eq!(found_end("abc!", Mark::Guess).as_deref(), Some("abc"));
        assert_eq!(found_end("abd!", Mark::Guess).as_deref(), Some("abd"));
        assert_eq!(found_end("abd!", Mark::Terraform).as_deref(), Some("a"));
        assert_eq!(found_end("az", Mark::Guess).as_deref(), Some("a"));
        assert_eq!(found_end("b", Mark::Guess), None);
    }

    fn hidden(secrets: &[String], text: &str) -> String {
        let marked = secrets.iter().map(|text| (text.clone(), Mark::Terraform));
        let mut found = Vec::new();
        Copies::new(marked.collect()).find(text, Mark::Guess, &mut found);
        spans::replace(text, &spans::merged(found))
    }

    #[test]
    fn a_secret_that_starts_inside_another_is_hidden_to_its_end() {
        for words in [1, 2, 50] {
            let both: String = (0..words).map(|word| format!("lane{word}-")).collect();
            let secrets = [format!("plum-{both}"), format!("{both}west")];

            let text = format!("at plum-{both}west today");
            assert_eq!(hidden(&secrets, &text), "at (sensitive) today");
        }
    }

    #[test]
    fn a_secret_that_repeats_itself_is_hidden_where_all_of_it_stands_and_nowhere_else() {
        let repeat = "é".repeat(20_000);
        let secrets = [format!("{repeat}key"), "orchard-lane".to_owned()];

        let with_all = format!("at {repeat}{repeat}key and orchard-lane today");
        let expected = format!("at {repeat}(sensitive) and (sensitive) today");
        assert_eq!(hidden(&secrets, &with_all), expected);

        let with_a_part = format!("at {repeat}{repeat} today");
        assert_eq!(hidden(&secrets, &with_a_part), with_a_part);
    }
}
