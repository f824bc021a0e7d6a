//! Where in a text the YAML parser's events are. Its own positions count characters, and can run on past a scalar.

use saphyr_parser::Marker;

pub struct Offsets {
    /// The byte at which each character starts. ASCII needs none.
    starts: Vec<usize>,
    length: usize,
}

impl Offsets {
    pub fn of(text: &str) -> Offsets {
        let mut starts = Vec::new();
        if !text.is_ascii() {
            starts.extend(text.char_indices().map(|(start, _)| start));
        }

        Offsets {
            starts,
            length: text.len(),
        }
    }

    pub fn byte(&self, marker: Marker) -> usize {
        if self.starts.is_empty() {
            return marker.index().min(self.length);
        }
        self.starts
            .get(marker.index())
            .copied()
            .unwrap_or(self.length)
    }
}

/// The length of the quoted scalar that `text` starts with.
pub fn quoted_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut length = 1;
    loop {
        length += match (bytes.first(), bytes.get(length..).unwrap_or_default()) {
            (_, []) => return text.len(),
            (Some(b'"'), [b'\\', ..]) | (Some(b'\''), [b'\'', b'\'', ..]) => 2,
            (Some(quote), [byte, ..]) if byte == quote => return length + 1,
            _ => 1,
        };
    }
}
