//! Replacing byte ranges of a text.

use std::ops::Range;

use anyhow::{Result, ensure};

/// `text` with the cuts made, and where their replacements ended up.
pub fn replaced(
    text: &str,
    mut cuts: Vec<(Range<usize>, String)>,
) -> Result<(String, Vec<Range<usize>>)> {
    cuts.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut out, mut touched, mut copied) = (String::with_capacity(text.len()), Vec::new(), 0);
    for (range, replacement) in cuts {
        ensure!(copied <= range.start, "it overlaps another edit");
        out.extend([&text[copied..range.start], &replacement]);
        touched.push(out.len() - replacement.len()..out.len());
        copied = range.end;
    }
    Ok((out + &text[copied..], touched))
}
