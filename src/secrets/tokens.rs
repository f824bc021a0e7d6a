//! Credentials that announce themselves: well-known prefixes, and private keys.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::words::TOKEN_PREFIXES;

const BEGIN: &str = "-----BEGIN ";
const END: &str = "-----END ";
const DASHES: &str = "-----";
const PUBLIC_LABELS: [&str; 3] = ["CERTIFICATE", "PUBLIC", "PARAMETERS"];
const LONGEST_LABEL: usize = 40;

static PREFIXES: LazyLock<AhoCorasick> = LazyLock::new(|| {
    AhoCorasick::builder()
        .kind(Some(AhoCorasickKind::ContiguousNFA))
        .build(TOKEN_PREFIXES.iter().map(|(prefix, _)| prefix))
        .expect("a few short patterns")
});

/// Adds to `spans` each token that starts with a well-known prefix, such as `ghp_`.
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

/// From `-----BEGIN` to the end of `-----END …-----`, or else to the next block.
pub struct PemBlock {
    pub span: Range<usize>,
    /// It is a certificate or a public key.
    pub is_public: bool,
}

pub fn pem_blocks(text: &str) -> Vec<PemBlock> {
    let mut blocks = Vec::new();
    let mut starts = text.match_indices(BEGIN).map(|(start, _)| start).peekable();

    while let Some(start) = starts.next() {
        let block = &text[start..starts.peek().copied().unwrap_or(text.len())];
        let label = block[BEGIN.len()..]
            .split(DASHES)
            .next()
            .unwrap_or_default();
        let is_public =
            label.len() <= LONGEST_LABEL && PUBLIC_LABELS.iter().any(|word| label.contains(word));
        let after_end = block
            .split_once(END)
            .and_then(|(_, end)| end.split_once(DASHES));

        // A certificate that is left open vouches for nothing.
        if after_end.is_some() || !is_public {
            let length = block.len() - after_end.map_or(0, |(_, after)| after.len());
            blocks.push(PemBlock {
                span: start..start + length,
                is_public,
            });
        }
    }
    blocks
}
