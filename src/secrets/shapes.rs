//! Secrets that their shape gives away inside free text: `password=…`, a URL's password, a private key.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::guess::{could_be_secret, is_secret_name};
use super::names::{PAIR_NAMES, PAIR_VALUES, REFERENCE_PREFIXES, TOKEN_PREFIXES};

/// How far from a separator a name or a URL's authority is looked for.
const REACH: usize = 256;
const PRIVATE_KEY: &str = "PRIVATE KEY";
const SECRET_MANIFEST: &str = "kind: Secret";
const FLAG: &str = "--";

static SIGNS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let signs = TOKEN_PREFIXES.iter().map(|(prefix, _)| *prefix).chain([
        PRIVATE_KEY,
        SECRET_MANIFEST,
        FLAG,
    ]);
    AhoCorasick::builder()
        .kind(Some(AhoCorasickKind::ContiguousNFA))
        .build(signs)
        .expect("a few short patterns")
});

pub fn find(text: &str, spans: &mut Vec<Range<usize>>) {
    find_assignments(text, spans);
    if text.len() < 12 {
        return;
    }
    let mut covered = 0;
    for sign in SIGNS.find_iter(text) {
        let (before, after) = (&text[..sign.start()], &text[sign.end()..]);
        let starts_a_word = !before.ends_with(|last: char| last.is_ascii_alphanumeric());
        let span = match (
            &text[sign.range()],
            TOKEN_PREFIXES.get(sign.pattern().as_usize()),
        ) {
            _ if sign.start() < covered => None,
            (_, Some((_, least))) if starts_a_word => {
                let length = run(after, |byte| {
                    byte.is_ascii_alphanumeric() || b"-_./+=".contains(&byte)
                });
                (length >= *least).then(|| sign.start()..sign.end() + length)
            }
            (PRIVATE_KEY, _) if after.starts_with(['-', ' ']) && before.len() >= 11 => {
                private_key(text, sign.start())
            }
            (SECRET_MANIFEST, _)
                if !after.starts_with(|next: char| next.is_ascii_alphanumeric()) =>
            {
                Some(0..text.len())
            }
            (FLAG, _) if starts_a_word => {
                let name = &after[..run(&after[..after.floor_char_boundary(REACH)], is_name_byte)];
                let has_value = after[name.len()..]
                    .strip_prefix(' ')
                    .is_some_and(|value| !value.starts_with('-'));
                (has_value && is_secret_name(name))
                    .then(|| value_at(text, sign.end() + name.len() + 1, false))
                    .flatten()
            }
            _ => None,
        };
        covered = span.as_ref().map_or(covered, |span| span.end);
        spans.extend(span);
    }
}

fn run(text: &str, belongs: impl Fn(u8) -> bool) -> usize {
    text.bytes()
        .position(|byte| !belongs(byte))
        .unwrap_or(text.len())
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)
}

fn private_key(text: &str, at: usize) -> Option<Range<usize>> {
    let near = text.floor_char_boundary(at.saturating_sub(32));
    let start = near + text[near..at].rfind("-----BEGIN")?;
    let end = text[at..]
        .find("-----END")
        .map(|end| at + end + "-----END".len());
    Some(
        start
            ..end
                .and_then(|end| Some(end + text[end..].find("-----")? + 5))
                .unwrap_or(text.len()),
    )
}

fn find_assignments(text: &str, spans: &mut Vec<Range<usize>>) {
    let (mut covered, mut pair_is_secret) = (0, false);
    for at in memchr::memchr3_iter(b'=', b':', b'>', text.as_bytes()) {
        if at < covered {
            continue;
        }
        let span = if text[at..].starts_with("://") {
            url_password(text, at + 3)
        } else {
            assigned(text, at, &mut pair_is_secret)
        };
        covered = span.as_ref().map_or(covered, |span| span.end);
        spans.extend(span);
    }
}

/// The secret that the separator at `at` assigns, if it does.
fn assigned(text: &str, at: usize, pair_is_secret: &mut bool) -> Option<Range<usize>> {
    let (separator, after) = (text.as_bytes()[at], &text[at + 1..]);
    let before = &text[text.floor_char_boundary(at.saturating_sub(REACH))..at];
    // In `arn:aws:secretsmanager:…:secret:name` a colon assigns nothing.
    if separator == b':' && !after.starts_with([' ', '\t']) && !before.ends_with(['"', '\'']) {
        return None;
    }
    let named = before.trim_end_matches([' ', '\t', '"', '\'', '\\']);
    let (lead, name) = named.split_at(
        named.len()
            - named
                .bytes()
                .rev()
                .take_while(|byte| is_name_byte(*byte))
                .count(),
    );
    if name.is_empty() || (separator == b'>' && !lead.ends_with('<')) || after.starts_with('=') {
        return None;
    }
    let value = after
        .strip_prefix('>')
        .filter(|_| separator == b'=')
        .unwrap_or(after)
        .trim_start_matches([' ', '\t']);
    let start = text.len() - value.len();
    if PAIR_NAMES.contains(&name) {
        let given = value.trim_start_matches(['"', '\'', '\\']);
        let given = &given[..given.floor_char_boundary(REACH)];
        *pair_is_secret =
            is_secret_name(&given[..run(given, |byte| is_name_byte(byte) || byte == b'/')]);
        return None;
    }
    let is_secret =
        (PAIR_VALUES.contains(&name) && std::mem::take(pair_is_secret)) || is_secret_name(name);
    if !is_secret {
        return None;
    }
    let indent = lead.rsplit('\n').next().unwrap_or_default();
    match separator {
        b'>' => Some(start..start + value.find('<')?)
            .filter(|span| could_be_secret(text[span.clone()].trim())),
        _ if value.starts_with("<<")
            || ["|\n", "|-", "|\r", ">\n", ">-"]
                .iter()
                .any(|opener| value.starts_with(opener)) =>
        {
            Some(start..start + block_length(value, indent.len()))
        }
        _ => value_at(text, start, matches!(indent.trim(), "" | "-" | "export")),
    }
}

/// The length of a heredoc, or of a YAML block whose key has this indentation.
fn block_length(value: &str, indent: usize) -> usize {
    let mut lines = value.split_inclusive('\n');
    let opener = lines.next().unwrap_or_default();
    let belongs = |line: &&str| match opener.strip_prefix("<<") {
        Some(delimiter) => line.trim() != delimiter.trim_start_matches('-').trim(),
        None => line.trim().is_empty() || run(line, |byte| byte == b' ') > indent,
    };
    value[..opener.len() + lines.take_while(belongs).map(str::len).sum::<usize>()]
        .trim_end()
        .len()
}

/// A value that has its line to itself runs to the end of it, since a password can hold anything.
fn value_at(text: &str, start: usize, fills_the_line: bool) -> Option<Range<usize>> {
    let rest = &text[start..];
    let span = match ["\\\"", "\"", "'"]
        .into_iter()
        .find(|quote| rest.starts_with(quote))
    {
        Some(quote) => {
            let inside = &rest[quote.len()..];
            let close = inside
                .match_indices(quote)
                .find(|(at, _)| !inside[..*at].ends_with('\\'));
            start + quote.len()..start + quote.len() + close.map_or(inside.len(), |(at, _)| at)
        }
        None if rest.starts_with(['{', '[']) => return None,
        None => {
            let ends: &[u8] = if fills_the_line {
                b"\r\n"
            } else {
                b"\r\n \t&;,}\"'"
            };
            start
                ..start
                    + rest[..run(rest, |byte| !ends.contains(&byte))]
                        .trim_end()
                        .len()
        }
    };
    let value = &text[span.clone()];
    (could_be_secret(value)
        && !REFERENCE_PREFIXES
            .iter()
            .any(|prefix| value.starts_with(prefix)))
    .then_some(span)
}

fn url_password(text: &str, start: usize) -> Option<Range<usize>> {
    let rest = &text[start..text.floor_char_boundary(start + REACH)];
    let url = &rest[..run(rest, |byte| !byte.is_ascii_whitespace() && byte != b'"')];
    let first_at = url.find('@')?;
    let user_info = &url[..first_at + url[first_at..].split('/').next()?.rfind('@')?];
    match user_info.split_once(':') {
        Some((user, password)) => {
            let is_port = password
                .split_once('/')
                .is_some_and(|(port, _)| port.parse::<u16>().is_ok());
            let is_reference = REFERENCE_PREFIXES
                .iter()
                .any(|prefix| password.starts_with(prefix));
            (!user.contains('/') && !is_port && !is_reference && !password.is_empty())
                .then(|| start + user.len() + 1..start + user_info.len())
        }
        // A long user name with no password is a token.
        None => (user_info.len() >= 20 && !user_info.contains('/'))
            .then(|| start..start + user_info.len()),
    }
}
