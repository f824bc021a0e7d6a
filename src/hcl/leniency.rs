//! Three things that Terraform accepts and hcl-edit does not. For each, the parser gets a copy of the
//! same length with a few bytes changed, so that every span still fits the original.

use std::borrow::Cow;

use hcl_edit::structure::Body;

use super::syntax::{SyntaxError, comment_start, line_around};

/// The most such places in one file, since each costs a parse.
const ATTEMPTS: usize = 200;

/// The syntax tree, and the text that it is of.
pub fn parse(text: &str) -> Result<(Body, Cow<'_, str>), SyntaxError> {
    let mut copy = Cow::Borrowed(text);
    let mut attempt = 0;
    loop {
        let error = match hcl_edit::parser::parse_body(&copy) {
            Ok(body) => return Ok((body, copy)),
            Err(error) => error,
        };
        let at = text.floor_char_boundary(error.location().offset());
        let is_mended = attempt < ATTEMPTS
            && match error.message() {
                message if message.contains("redefined object key") => {
                    rename_key(copy.to_mut(), at, attempt)
                }
                message => {
                    mask_false_ends(copy.to_mut())
                        || message.contains(['}', ']', ':']) && join_lines(copy.to_mut(), at)
                }
            };
        if !is_mended {
            let (line, column) = (
                text[..at].matches('\n').count() + 1,
                at.saturating_sub(line_around(text, at).start) + 1,
            );
            return Err(SyntaxError {
                line,
                column,
                cause: error.message().replace('\n', "; "),
            });
        }
        attempt += 1;
    }
}

/// A duplicate key in an object. Keys are read from the original.
fn rename_key(text: &mut String, at: usize, attempt: usize) -> bool {
    let letter = text
        .bytes()
        .skip(at)
        .take(2)
        .position(|byte| byte.is_ascii_alphanumeric());
    let other = char::from(b'A' + (attempt % 26) as u8).to_string();
    letter
        .inspect(|letter| text.replace_range(at + letter..=at + letter, &other))
        .is_some()
}

/// A line of a heredoc that only starts with the delimiter, such as `EOF"`.
fn mask_false_ends(text: &mut String) -> bool {
    let (mut delimiter, mut start, mut found) = (None::<&str>, 0, Vec::new());
    for line in text.split_inclusive('\n') {
        match delimiter {
            None => {
                let opened = line
                    .trim_end()
                    .rsplit_once("<<")
                    .map(|(_, name)| name.trim_start_matches('-'));
                delimiter = opened.filter(|name| {
                    crate::model::text::is_identifier(name) && comment_start(line).is_none()
                });
            }
            Some(name) if line.trim() == name => delimiter = None,
            Some(name) if line.trim_start().starts_with(name) => {
                found.push(start + line.len() - line.trim_start().len())
            }
            Some(_) => {}
        }
        start += line.len();
    }
    found
        .iter()
        .for_each(|&at| text.replace_range(at..=at, "."));
    !found.is_empty()
}

/// An operator that starts a line inside a `for` expression.
fn join_lines(text: &mut String, at: usize) -> bool {
    let at = text.len() - text[at..].trim_start().len();
    let mut start = line_around(text, at).start;
    if start == 0
        || !text[at..].starts_with([
            '?', ':', '&', '|', '+', '-', '*', '/', '%', '<', '>', '=', '!', '.',
        ])
        || !text[start.min(at)..at].trim().is_empty()
    {
        return false;
    }
    loop {
        let above = line_around(text, start - 1);
        let code = &text[above.clone()];
        let code = code[..comment_start(code).unwrap_or(code.len())].trim_end();
        start = above.start + code.len();
        if !code.is_empty() || start == 0 {
            text.replace_range(start..at, &" ".repeat(at - start));
            return true;
        }
    }
}
