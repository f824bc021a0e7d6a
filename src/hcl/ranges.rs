//! Replacing byte ranges of a text.

use std::ops::Range;

use anyhow::{Result, ensure};

/// A range of a text, and what takes its place.
pub type Cut = (Range<usize>, String);

/// `text` with the cuts made, and where their replacements ended up. Cuts at one offset keep their
/// order.
pub fn replaced(text: &str, mut cuts: Vec<Cut>) -> Result<(String, Vec<Range<usize>>)> {
    cuts.sort_by_key(|(range, _)| (range.start, range.end));

    let mut out = String::with_capacity(text.len());
    let mut touched = Vec::new();
    let mut copied = 0;
    for (range, replacement) in cuts {
        ensure!(copied <= range.start, "it overlaps another edit");
        out.push_str(&text[copied..range.start]);
        touched.push(out.len()..out.len() + replacement.len());
        out.push_str(&replacement);
        copied = range.end;
    }

    out.push_str(&text[copied..]);
    Ok((out, touched))
}
