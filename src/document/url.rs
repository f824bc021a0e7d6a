//! URLs, as people write them: with `jdbc:` or `git::` in front, and with anything in a password.
//!
//! A URL is a map of `scheme`, `user`, `password`, `host`, `path`, `query` and `fragment`. A parser of the standard
//! would refuse many of these, and would respell the rest.

use std::ops::Range;

use percent_encoding::percent_decode_str;

use super::tree::{Document, DocumentFormat, DocumentNode, Member, span_in};

pub fn read(text: &str) -> Option<Document<'_>> {
    let url = text.trim();
    let (scheme, rest) = url.split_once("://")?;
    if !scheme.bytes().all(is_scheme_byte) || url.contains(char::is_whitespace) {
        return None;
    }
    // A list of URLs is no URL.
    if rest.split(['?', '#']).next()?.contains("://") {
        return None;
    }

    let part = |name: &'static str, written| (name.into(), decoded(text, written));
    let mut members: Vec<Member> = vec![part("scheme", scheme)];

    let user_info = user_info(rest);
    if let Some(info) = user_info {
        match info.split_once(':') {
            Some((user, password)) => {
                members.extend([part("user", user), part("password", password)])
            }
            None => members.push(part("user", info)),
        }
    }

    let rest = &rest[user_info.map_or(0, |info| info.len() + 1)..];
    let (host, rest) = split_before(rest, &['/', '?', ';', '#']);
    let (path, rest) = split_before(rest, &['?', ';', '#']);
    let (query, fragment) = split_before(rest, &['#']);

    members.push(part("host", host));
    members.push(("path".into(), DocumentNode::verbatim(text, path)));
    for (name, written) in [("query", query), ("fragment", fragment)] {
        if !written.is_empty() {
            members.push((name.into(), parameters(text, &written[1..])));
        }
    }
    Some(Document::new(
        DocumentFormat::Url,
        DocumentNode::map(members),
    ))
}

/// Where the URLs in a longer text are.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let mut urls: Vec<Range<usize>> = Vec::new();
    let scheme_start = |from: usize, colon: usize| {
        let before = bytes[from..colon].iter().rev();
        colon - before.take_while(|byte| is_scheme_byte(**byte)).count()
    };

    let mut separators = memchr::memmem::find_iter(bytes, "://").peekable();
    while let Some(colon) = separators.next() {
        let start = scheme_start(urls.last().map_or(0, |url| url.end), colon);
        let limit = match separators.peek() {
            Some(next) => scheme_start(colon + 3, *next),
            None => text.len(),
        };

        let (url, _) = split_before(
            &text[start..limit],
            &[' ', '\t', '\r', '\n', '"', '\'', '<', '>', '`', '\\'],
        );
        urls.push(start..start + url.trim_end_matches([',', ')', ';']).len());
    }
    urls
}

fn is_scheme_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+-.:".contains(&byte)
}

fn split_before<'a>(text: &'a str, ends: &[char]) -> (&'a str, &'a str) {
    text.split_at(text.find(ends).unwrap_or(text.len()))
}

/// What stands before the host's `@`. In `app:p@ss/1@db/x` it is `app:p@ss/1`; `db:8443/a@b` has none.
fn user_info(after_scheme: &str) -> Option<&str> {
    let (user, rest) = split_before(after_scheme, &[':', '/', '?', '#', ';']);
    let Some(after_colon) = rest.strip_prefix(':') else {
        return user.rsplit_once('@').map(|(user, _)| user);
    };

    let (port, _) = split_before(after_colon, &['/', '?', ';', ',']);
    if port.parse::<u16>().is_ok() {
        return user.rsplit_once('@').map(|(user, _)| user);
    }

    let first_at = after_colon.find('@')?;
    let (before_query, _) = split_before(&after_colon[first_at..], &['?']);
    let length = user.len() + 1 + first_at + before_query.rfind('@')?;
    Some(&after_scheme[..length])
}

fn parameters<'a>(text: &str, query: &'a str) -> DocumentNode<'a> {
    let members = query.split(['&', ';']).map(|parameter| {
        let (name, value) = match parameter.split_once('=') {
            // What ends in `=` and has no value may as well be base64.
            Some((name, value)) if !value.trim_matches('=').is_empty() => (name, value),
            _ => ("", parameter),
        };
        (name.into(), decoded(text, value))
    });
    DocumentNode::map(members.collect())
}

fn decoded<'a>(text: &str, written: &'a str) -> DocumentNode<'a> {
    DocumentNode::scalar(
        span_in(text, written),
        percent_decode_str(written).decode_utf8_lossy(),
    )
}
