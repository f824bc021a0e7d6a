//! Connection strings, such as `Server=db;User Id=app;Password='a;b'`.

use super::tree::{Document, DocumentFormat, DocumentNode};

const QUOTES: [(char, char); 3] = [('"', '"'), ('\'', '\''), ('{', '}')];

pub fn read(text: &str) -> Option<Document<'_>> {
    if !text.contains(';') {
        return None;
    }

    let mut members = Vec::new();
    let mut rest = text.trim();
    while !rest.is_empty() {
        let (name, after_name) = rest.split_once('=')?;
        let is_name = |byte: u8| byte.is_ascii_alphanumeric() || b" _".contains(&byte);
        if !name.bytes().all(is_name) || name.split_whitespace().count() > 3 {
            return None;
        }

        let (value, after_value) = value(after_name.trim_start())?;
        members.push((name.trim().into(), DocumentNode::verbatim(text, value)));
        rest = after_value.trim_start();
    }

    (members.len() > 1)
        .then(|| Document::new(DocumentFormat::ConnectionString, DocumentNode::map(members)))
}

/// The value that `text` starts with, and what follows its semicolon.
fn value(text: &str) -> Option<(&str, &str)> {
    for (open, close) in QUOTES {
        if let Some(quoted) = text.strip_prefix(open) {
            let (value, after) = quoted.split_once(close)?;
            let is_at_end = after.is_empty() || after.starts_with(';');
            return is_at_end.then(|| (value, after.trim_start_matches(';')));
        }
    }

    let (value, after) = text.split_once(';').unwrap_or((text, ""));
    Some((value.trim_end(), after))
}
