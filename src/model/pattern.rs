//! Patterns for addresses and attributes: `*` and `?` are wild, all else stands for itself.
//!
//! A pattern that starts with `=` names one text exactly: `=*.example.com` is the wildcard
//! certificate, and not every name in the zone. Why not `\*` or `[*]`? Stored rules have those
//! already, as in `CORP\*` and `aws_instance.web[*]`.

use std::fmt;

use memchr::memmem::Finder;
use serde::Deserialize;
use wildmatch::WildMatch;

const EXACTLY: char = '=';

/// A pattern, with what is needed to turn down most candidates without running the matcher.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "String")]
pub struct Pattern {
    text: String,
    /// The length of the text before the first wildcard. Every match starts with that text.
    literal_prefix: usize,
    /// The longest stretch that has no wildcard. Every match contains it.
    longest_run: Box<Finder<'static>>,
    matcher: WildMatch,
}

impl From<String> for Pattern {
    fn from(text: String) -> Pattern {
        let longest_run = text.split(['*', '?']).max_by_key(|run| run.len());

        Pattern {
            literal_prefix: text.find(['*', '?']).unwrap_or(text.len()),
            longest_run: Box::new(Finder::new(longest_run.unwrap_or_default()).into_owned()),
            matcher: WildMatch::new(&text),
            text,
        }
    }
}

impl Pattern {
    pub fn new(text: &str) -> Pattern {
        text.to_owned().into()
    }

    /// The pattern for this one text. It has the `=` only where it needs one.
    pub fn only(text: &str) -> Pattern {
        if text.contains(['*', '?']) || text.starts_with(EXACTLY) {
            format!("{EXACTLY}{text}").into()
        } else {
            Pattern::new(text)
        }
    }

    /// The one text that it names, if it starts with `=`.
    pub fn exact_text(&self) -> Option<&str> {
        self.text.strip_prefix(EXACTLY)
    }

    pub fn matches(&self, candidate: &str) -> bool {
        if self.exact_text() == Some(candidate) {
            return true;
        }

        // From here on a first `=` stands for itself, so a rule for names that start with one holds.
        let prefix = &self.text[..self.literal_prefix];
        (prefix.is_empty() || candidate.starts_with(prefix))
            && self.longest_run.find(candidate.as_bytes()).is_some()
            && self.matcher.matches(candidate)
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exact_pattern_has_no_wildcards() {
        let pattern = Pattern::only("*.example.com");
        assert_eq!(pattern.to_string(), "=*.example.com");
        assert!(pattern.matches("*.example.com"));
        assert!(!pattern.matches("www.example.com"));
    }

    #[test]
    fn backslashes_brackets_and_equals_signs_stand_for_themselves() {
        assert!(Pattern::new(r"CORP\*").matches(r"CORP\deploy"));
        assert!(Pattern::new("web[*]").matches("web[3]"));
        assert!(Pattern::new("=legacy-*").matches("=legacy-1"));
        assert!(!Pattern::new("=legacy-*").matches("legacy-1"));
    }
}
