//! Credentials that announce themselves: well-known prefixes, and private keys.

use std::ops::Range;
use std::sync::LazyLock;

use super::words::TOKEN_PREFIXES;

const BEGIN: &str = "-----BEGIN ";
const END: &str = "-----END ";
const DASHES: &str = "-----";
const PUBLIC_LABELS: [&str; 3] = ["CERTIFICATE", "PUBLIC", "PARAMETERS"];
const LONGEST_LABEL: usize = 40;

/// For each byte, the entries of [`TOKEN_PREFIXES`] that start with it.
static BY_FIRST_BYTE: LazyLock<Vec<Vec<(&str, usize)>>> = LazyLock::new(|| {
    let mut index = vec![Vec::new(); 256];
    for entry @ (prefix, _) in TOKEN_PREFIXES {
        index[usize::from(prefix.as_bytes()[0])].push(*entry);
    }
    index
});

/// Adds to `spans` each token that starts with a well-known prefix, such as `ghp_`.
pub fn find(text: &str, spans: &mut Vec<Range<usize>>) {
    let mut covered = 0;
    let mut is_inside_a_word = false;

    for (start, byte) in text.bytes().enumerate() {
        if !is_inside_a_word
            && start >= covered
            && let Some(length) = token_length(&text.as_bytes()[start..])
        {
            covered = start + length;
            spans.push(start..covered);
        }
        is_inside_a_word = byte.is_ascii_alphanumeric();
    }
}

/// The length of the token that `text` starts with, if it starts with one.
fn token_length(text: &[u8]) -> Option<usize> {
    let is_token_byte = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-_./+=$".contains(byte);

    for (prefix, least) in &BY_FIRST_BYTE[usize::from(text[0])] {
        if let Some(rest) = text.strip_prefix(prefix.as_bytes()) {
            let length = rest.iter().take_while(is_token_byte).count();
            if length >= *least {
                return Some(prefix.len() + length);
            }
        }
    }
    None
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
