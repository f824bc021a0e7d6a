//! Credentials that announce themselves: well-known prefixes, and private keys.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::words::TOKEN_PREFIXES;

const BEGIN: &str = "-----BEGIN ";
const END: &str = "-----END ";
const DASHES: &str = "-----";
const LONGEST_LABEL: usize = 40;

static PREFIXES: LazyLock<AhoCorasick> = LazyLock::new(|| {
    AhoCorasick::builder()
        .kind(Some(AhoCorasickKind::ContiguousNFA))
        .build(TOKEN_PREFIXES.iter().map(|(prefix, _)| prefix))
        .expect("a few short patterns")
});

pub fn find(text: &str, spans: &mut Vec<Range<usize>>) {
    let mut covered = 0;

    for prefix in PREFIXES.find_iter(text) {
        let is_inside_a_word =
            text[..prefix.start()].ends_with(|last: char| last.is_ascii_alphanumeric());
        if prefix.start() < covered || is_inside_a_word {
            continue;
        }

        let rest = text[prefix.end()..].bytes();
        let length = rest
            .take_while(|byte| byte.is_ascii_alphanumeric() || b"-_./+=$".contains(byte))
            .count();
        let (_, least) = TOKEN_PREFIXES[prefix.pattern().as_usize()];
        if length >= least {
            covered = prefix.end() + length;
            spans.push(prefix.start()..covered);
        }
    }
}

/// From `-----BEGIN` to the end of `-----END …-----`, or of the text.
pub struct PemBlock {
    pub span: Range<usize>,
    /// It is a certificate or a public key.
    pub is_public: bool,
}

pub fn pem_blocks(text: &str) -> Vec<PemBlock> {
    let mut blocks = Vec::new();
    let mut from = 0;

    while let Some(offset) = text[from..].find(BEGIN) {
        let start = from + offset;
        let rest = &text[start + BEGIN.len()..];
        let label = rest[..rest.floor_char_boundary(LONGEST_LABEL)]
            .split(DASHES)
            .next()
            .unwrap_or_default();
        let is_public = label.contains("CERTIFICATE")
            || label.contains("PUBLIC")
            || label.contains("PARAMETERS");

        let after_end = rest
            .split_once(END)
            .and_then(|(_, end)| end.split_once(DASHES));
        from = text.len() - after_end.map_or(0, |(_, after)| after.len());
        blocks.push(PemBlock {
            span: start..from,
            // A block that is left open, or has another inside, vouches for nothing.
            is_public: is_public && after_end.is_some() && !text[start + 1..from].contains(BEGIN),
        });
    }
    blocks
}
