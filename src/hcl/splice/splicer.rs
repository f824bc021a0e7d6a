//! A text, and the cuts that are to be made in it.

use std::ops::Range;

use anyhow::Result;

use crate::hcl::ranges::{Cut, replaced};
use crate::hcl::syntax::{self, line_around};
use crate::hcl::write;

pub struct Splicer<'t> {
    pub text: &'t str,
    pub is_crlf: bool,
    pub cuts: Vec<Cut>,
}

impl<'t> Splicer<'t> {
    pub fn new(text: &'t str) -> Splicer<'t> {
        Splicer {
            text,
            is_crlf: text.contains("\r\n"),
            cuts: Vec::new(),
        }
    }

    /// Replaces a range with text, which gets the file's own line ends.
    pub fn replace(&mut self, range: Range<usize>, new: &str) {
        let line_end = if self.is_crlf { "\r\n" } else { "\n" };
        self.cuts.push((range, new.replace('\n', line_end)));
    }

    /// Inserts text. Insertions at one offset keep their order.
    pub fn insert(&mut self, offset: usize, new: &str) {
        self.replace(offset..offset, new);
    }

    /// The new text, and where the replacements ended up in it.
    pub fn finish(self) -> Result<(String, Vec<Range<usize>>)> {
        replaced(self.text, self.cuts)
    }

    pub fn before_on_line(&self, offset: usize) -> &'t str {
        let before = &self.text[..offset];
        before.rsplit_once('\n').map_or(before, |(_, line)| line)
    }

    /// The rest of the line, without its line end.
    pub fn after_on_line(&self, offset: usize) -> &'t str {
        self.text[offset..].lines().next().unwrap_or_default()
    }

    pub fn starts_line(&self, offset: usize) -> bool {
        syntax::starts_line(self.text, offset)
    }

    pub fn indent_at(&self, offset: usize) -> &'t str {
        let line = &self.text[line_around(self.text, offset)];
        &line[..line.len() - line.trim_start().len()]
    }

    /// Spaces as far as this offset's column.
    pub fn margin(&self, offset: usize) -> String {
        " ".repeat(self.before_on_line(offset).len())
    }

    /// Where the line's own text ends.
    pub fn line_end(&self, offset: usize) -> usize {
        offset + self.after_on_line(offset).len()
    }

    pub fn next_line(&self, offset: usize) -> usize {
        syntax::next_line(self.text, offset)
    }
}

/// `text` with all lines but the first indented, for a place in a line that has this indentation.
pub fn continued(text: &str, indent: &str) -> String {
    match text.split_once('\n') {
        Some((first, rest)) => format!("{first}\n{}", write::indented(rest, indent)),
        None => text.to_owned(),
    }
}
