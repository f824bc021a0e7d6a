//! What format 1 took for a secret inside a text: `password=…`, a URL's password, a token, a private key.

use std::ops::Range;

use super::names::{PAIR_NAMES, PAIR_VALUES, could_be_secret, is_secret_name};
use crate::secrets::names::is_name_byte;
use crate::secrets::spans::Spans;
use crate::secrets::words::Words;

const REACH: usize = 256;
/// Shorter texts were searched for assignments only.
const SHORTEST: usize = 12;

static REFERENCES: Words = Words::new("var. local. data. module. each. ${ $( {{");
static BLOCK_OPENERS: [&str; 6] = ["<<", "|\n", "|-", "|\r", ">\n", ">-"];
/// The least number of characters that follow, and the prefixes with `|` between them.
const TOKENS: [(usize, &str); 5] = [
    (8, "Bearer "),
    (12, "sk_live_|sk_test_|rk_live_|whsec_"),
    (
        16,
        "glpat-|xoxb-|xoxp-|xapp-|hooks.slack.com/services/|discord.com/api/webhooks/",
    ),
    (
        20,
        "ghp_|gho_|ghs_|ghu_|github_pat_|sk-ant-|sk-proj-|hvs.|eyJhbGci|H4sI",
    ),
    (30, "AIza|npm_"),
];

pub fn find(text: &str, spans: &mut Spans) {
    find_assignments(text, spans);
    if text.len() < SHORTEST {
        return;
    }

    let mut covered = 0;
    for (start, _) in text.char_indices() {
        if start >= covered
            && let Some(span) = announced_at(text, start)
        {
            covered = span.end;
            spans.push(span);
        }
    }
}

/// The secret that a sign at `start` announces.
fn announced_at(text: &str, start: usize) -> Option<Range<usize>> {
    let (before, rest) = text.split_at(start);
    let is_alphanumeric = |letter: char| letter.is_ascii_alphanumeric();

    if let Some(after) = rest.strip_prefix("kind: Secret") {
        return (!after.starts_with(is_alphanumeric)).then_some(0..text.len());
    }
    if rest.starts_with("PRIVATE KEY-") || rest.starts_with("PRIVATE KEY ") {
        return private_key(text, start);
    }
    if before.ends_with(is_alphanumeric) {
        return None;
    }

    if let Some(option) = rest.strip_prefix("--") {
        let name = run(&option[..option.floor_char_boundary(REACH)], is_name_byte);
        let value = option[name.len()..].strip_prefix(' ')?;
        if value.starts_with('-') || !is_secret_name(name) {
            return None;
        }
        return value_at(text, text.len() - value.len(), ENDS_OF_A_WORD);
    }

    TOKENS.iter().find_map(|(least, prefixes)| {
        let after = prefixes
            .split('|')
            .find_map(|prefix| rest.strip_prefix(prefix))?;
        let token = run(after, |byte| is_name_byte(byte) || b"/+=".contains(&byte));
        (token.len() >= *least).then(|| start..text.len() - after.len() + token.len())
    })
}

/// The start of `text` whose bytes all belong.
fn run(text: &str, belongs: impl Fn(u8) -> bool) -> &str {
    &text[..text.bytes().take_while(|byte| belongs(*byte)).count()]
}

fn private_key(text: &str, label: usize) -> Option<Range<usize>> {
    let near = text.floor_char_boundary(label.saturating_sub(32));
    let start = near + text[near..label].rfind("-----BEGIN")?;
    let after = text[label..]
        .split_once("-----END")
        .and_then(|(_, end)| end.split_once("-----"));
    Some(start..text.len() - after.map_or(0, |(_, after)| after.len()))
}

fn find_assignments(text: &str, spans: &mut Spans) {
    let mut covered = 0;
    let mut follows_a_secret_name = false;

    for at in memchr::memchr3_iter(b'=', b':', b'>', text.as_bytes()) {
        if at < covered {
            continue;
        }

        let span = if text[at..].starts_with("://") {
            url_password(text, at + "://".len())
        } else {
            assigned(text, at, &mut follows_a_secret_name)
        };
        if let Some(span) = span {
            covered = span.end;
            spans.push(span);
        }
    }
}

/// The secret that the separator at `at` assigns, if it does.
fn assigned(text: &str, at: usize, follows_a_secret_name: &mut bool) -> Option<Range<usize>> {
    let separator = text.as_bytes()[at];
    let before = &text[text.floor_char_boundary(at.saturating_sub(REACH))..at];
    let after = &text[at + 1..];
    if separator == b':' && !after.starts_with([' ', '\t']) && !before.ends_with(['"', '\'']) {
        return None;
    }

    let named = before.trim_end_matches([' ', '\t', '"', '\'', '\\']);
    let lead = named.trim_end_matches(|letter| u8::try_from(letter).is_ok_and(is_name_byte));
    let name = &named[lead.len()..];
    if name.is_empty() || (separator == b'>' && !lead.ends_with('<')) || after.starts_with('=') {
        return None;
    }

    let value = text[at..].strip_prefix("=>").unwrap_or(after);
    let value = value.trim_start_matches([' ', '\t']);
    if PAIR_NAMES.has(name) {
        let given = value.trim_start_matches(['"', '\'', '\\']);
        let given = &given[..given.floor_char_boundary(REACH)];
        *follows_a_secret_name =
            is_secret_name(run(given, |byte| is_name_byte(byte) || byte == b'/'));
        return None;
    }
    let is_pair_value = PAIR_VALUES.has(name) && std::mem::take(follows_a_secret_name);
    if !is_pair_value && !is_secret_name(name) {
        return None;
    }

    let start = text.len() - value.len();
    let indent = lead.rsplit('\n').next().unwrap_or_default();
    if separator == b'>' {
        let (inside, _) = value.split_once('<')?;
        could_be_secret(inside.trim()).then(|| start..start + inside.len())
    } else if BLOCK_OPENERS.iter().any(|opener| value.starts_with(opener)) {
        Some(start..start + block_length(value, indent.len()))
    } else if matches!(indent.trim(), "" | "-" | "export") {
        value_at(text, start, ENDS_OF_A_LINE)
    } else {
        value_at(text, start, ENDS_OF_A_WORD)
    }
}

fn block_length(value: &str, indent: usize) -> usize {
    let mut length = value.find('\n').map_or(value.len(), |end| end + 1);
    let delimiter = value[..length].strip_prefix("<<");

    for line in value[length..].split_inclusive('\n') {
        let is_past = match delimiter {
            Some(delimiter) => line.trim() == delimiter.trim_start_matches('-').trim(),
            None => !line.trim().is_empty() && run(line, |byte| byte == b' ').len() <= indent,
        };
        if is_past {
            break;
        }
        length += line.len();
    }
    value[..length].trim_end().len()
}

const ENDS_OF_A_LINE: &[u8] = b"\r\n";
const ENDS_OF_A_WORD: &[u8] = b"\r\n \t&;,}\"'";

fn value_at(text: &str, start: usize, ends: &[u8]) -> Option<Range<usize>> {
    let rest = &text[start..];
    let mut quotes = ["\\\"", "\"", "'"].into_iter();

    let (start, value) = match quotes.find(|quote| rest.starts_with(quote)) {
        Some(quote) => {
            let inside = &rest[quote.len()..];
            let mut closed = inside.match_indices(quote).map(|(at, _)| &inside[..at]);
            let value = closed.find(|value| !value.ends_with('\\'));
            (start + quote.len(), value.unwrap_or(inside))
        }
        None if rest.starts_with(['{', '[']) => return None,
        None => (start, run(rest, |byte| !ends.contains(&byte)).trim_end()),
    };
    (could_be_secret(value) && !REFERENCES.starts(value)).then(|| start..start + value.len())
}

fn url_password(text: &str, start: usize) -> Option<Range<usize>> {
    let rest = &text[start..text.floor_char_boundary(start + REACH)];
    let url = run(rest, |byte| !byte.is_ascii_whitespace() && byte != b'"');
    let first_at = url.find('@')?;
    let user_info = &url[..first_at + url[first_at..].split('/').next()?.rfind('@')?];
    let end = start + user_info.len();

    let Some((user, password)) = user_info.split_once(':') else {
        return (user_info.len() >= 20 && !user_info.contains('/')).then_some(start..end);
    };
    let is_port = password
        .split_once('/')
        .is_some_and(|(port, _)| port.parse::<u16>().is_ok());
    let is_other = user.contains('/') || is_port || REFERENCES.starts(password);
    (!is_other && !password.is_empty()).then(|| end - password.len()..end)
}
