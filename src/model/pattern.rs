//! Patterns for addresses and attributes: `*` and `?` are wild, all else stands for itself.

use std::fmt;

use serde::Deserialize;
use wildmatch::WildMatch;

/// A pattern, with what is needed to turn down most candidates without running the matcher.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "String")]
pub struct Pattern {
    text: String,
    /// The length of the text before the first wildcard. Every match starts with that text.
    literal_prefix: usize,
    /// The longest stretch that has no wildcard. Every match contains it.
    longest_run: String,
    matcher: WildMatch,
}

impl From<String> for Pattern {
    fn from(text: String) -> Pattern {
        Pattern {
            literal_prefix: text.find(['*', '?']).unwrap_or(text.len()),
            longest_run: text
                .split(['*', '?'])
                .max_by_key(|run| run.len())
                .unwrap_or_default()
                .to_owned(),
            matcher: WildMatch::new(&text),
            text,
        }
    }
}

impl Pattern {
    pub fn new(text: &str) -> Pattern {
        text.to_owned().into()
    }

    pub fn matches(&self, candidate: &str) -> bool {
        candidate.starts_with(&self.text[..self.literal_prefix])
            && candidate.contains(&self.longest_run)
            && self.matcher.matches(candidate)
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}
