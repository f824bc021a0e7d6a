//! A file and its lines.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Native,
    Json,
    /// A file that the code reads, which holds one value.
    Data(DataFormat),
}

/// How a text of blocks and arguments is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Native,
    /// `.tf.json`, where keys name blocks and strings are templates.
    Json,
    /// `.tfvars.json`, where all is plain values.
    JsonVariables,
}

/// The format of a data file. It goes by how the code reads the file, whatever its name ends in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DataFormat {
    /// `jsondecode(file(…))`
    Json,
    /// `yamldecode(file(…))`
    Yaml,
    /// `templatefile(…)`
    Template,
    /// `file(…)`
    Text,
}

/// Whose file it is, which decides whether it may be edited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ownership {
    Own,
    /// A local module outside the stack's folder, which other stacks may use.
    Shared,
    Downloaded,
    Generated,
}

#[derive(Clone, Debug)]
pub struct File {
    pub path: PathBuf,
    /// What reports call it: its path from the stack's folder.
    pub name: String,
    pub text: String,
    pub has_bom: bool,
    pub is_tfvars: bool,
    pub dialect: Dialect,
    pub ownership: Ownership,
    /// The offset of each line end, found when a line's number is first asked for.
    pub line_ends: OnceLock<Vec<usize>>,
}

impl File {
    /// How to parse a file of code or variables.
    pub fn syntax(&self) -> Syntax {
        match self.dialect {
            Dialect::Json if self.is_tfvars => Syntax::JsonVariables,
            Dialect::Json => Syntax::Json,
            Dialect::Native | Dialect::Data(_) => Syntax::Native,
        }
    }

    /// The line that holds this byte, from 1.
    pub fn line(&self, offset: usize) -> usize {
        let ends = self
            .line_ends
            .get_or_init(|| memchr::memchr_iter(b'\n', self.text.as_bytes()).collect());
        ends.partition_point(|&end| end < offset) + 1
    }

    /// The file and the line of a byte, as in `main.tf:18`.
    pub fn place(&self, offset: usize) -> String {
        format!("{}:{}", self.name, self.line(offset))
    }
}

/// The line around a byte, without its line end.
pub fn line_around(text: &str, offset: usize) -> Range<usize> {
    let start = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
    let end = text[offset..]
        .find('\n')
        .map_or(text.len(), |newline| offset + newline);
    start..start + text[start..end].trim_end_matches('\r').len()
}

/// Where the line after the one with this byte starts.
pub fn next_line(text: &str, offset: usize) -> usize {
    let newline = text[offset..].find('\n');
    newline.map_or(text.len(), |newline| offset + newline + 1)
}

/// Whether only indentation comes before this byte on its line.
pub fn starts_line(text: &str, offset: usize) -> bool {
    let before = text[..offset].trim_end_matches([' ', '\t']);
    before.is_empty() || before.ends_with('\n')
}

/// Where the comment on a line of native HCL starts.
pub fn comment_start(line: &str) -> Option<usize> {
    let mut is_quoted = false;
    let mut is_escaped = false;

    for (offset, byte) in line.bytes().enumerate() {
        match &line.as_bytes()[offset..] {
            [b'"', ..] if !is_escaped => is_quoted = !is_quoted,
            [b'#', ..] | [b'/', b'/' | b'*', ..] if !is_quoted => return Some(offset),
            _ => {}
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    None
}
