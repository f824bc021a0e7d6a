//! Why a text cannot be read.

/// The most levels of blocks, brackets and operators. It is also the limit of the JSON reader.
pub const NESTING_LIMIT: usize = 200;
pub const TOO_DEEP: &str = "this nests more than 200 levels deep";

/// A mistake in a text. The line and the column, in characters, count from 1. The cause quotes no
/// value, which might be a secret.
#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub line: usize,
    pub column: usize,
    pub cause: String,
}

impl SyntaxError {
    pub fn at(text: &str, offset: usize, cause: impl Into<String>) -> SyntaxError {
        let before = &text[..text.floor_char_boundary(offset)];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        SyntaxError {
            line: before.matches('\n').count() + 1,
            column: before[line_start..].chars().count() + 1,
            cause: cause.into(),
        }
    }
}
