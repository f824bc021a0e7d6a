//! Searching a text for many of the user's own texts at once.

use std::ops::Range;

use daachorse::{DoubleArrayAhoCorasick, DoubleArrayAhoCorasickBuilder};

/// A search for many patterns at once.
///
/// The `aho-corasick` crate serves for our own short lists, but takes quadratic time to build an
/// automaton of many short patterns, such as 20,000 numbered names.
pub struct TextSearch(DoubleArrayAhoCorasick<u32>);

impl TextSearch {
    pub fn new(patterns: impl IntoIterator<Item = impl AsRef<[u8]>>) -> TextSearch {
        // Most texts are short, and a prefilter takes longer to build than it saves on them.
        let builder = DoubleArrayAhoCorasickBuilder::new().use_prefilter(false);
        let automaton = builder.build(patterns);
        TextSearch(automaton.expect("the patterns are parts of an input within the size limit"))
    }

    /// Each place where a pattern stands, with that pattern's position in the list. Places may overlap.
    pub fn find(&self, text: &str) -> impl Iterator<Item = (usize, Range<usize>)> {
        let hits = self.0.find_overlapping_iter(text);
        hits.map(|hit| (hit.value() as usize, hit.start()..hit.end()))
    }
}
