//! Names and values in text that is no document: `password=…` in a script, or a template that does not parse.

use std::ops::Range;

use super::looks;
use super::names::{is_name_byte, split_off_name};
use super::place::Place;
use super::words::{PAIR_NAMES, PAIR_VALUES, SECRET_OBJECT_FIELDS};

/// How far from a separator its name is looked for.
const REACH: usize = 256;

/// Longer ones first, since a shorter one starts each of them.
const QUOTES: [&str; 5] = ["\"\"\"", "'''", "\\\"", "\"", "'"];

/// Where a value without quotes ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ValueEnd {
    /// It has the line to itself, and a password can hold anything.
    Line,
    /// Among other settings, as in `a=1&b=2`.
    Setting,
    /// An argument of a command.
    Word,
}

pub fn find(text: &str, spans: &mut Vec<Range<usize>>) {
    let mut finder = Finder {
        text,
        pair_value: None,
        is_secret_manifest: is_secret_manifest(text),
    };
    let mut covered = 0;

    for at in memchr::memchr3_iter(b'=', b':', b'>', text.as_bytes()) {
        if at < covered {
            continue;
        }
        let Some((span, is_secret)) = finder.assigned(at) else {
            continue;
        };

        // Skipping a long value keeps the time linear.
        if is_secret || span.len() > REACH {
            covered = span.end;
        }
        if is_secret {
            spans.push(span);
        }
    }
}

fn is_secret_manifest(text: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), "Secret").any(|at| {
        let before = text[..at].trim_end_matches([' ', '"', '\'', ':']);
        before.ends_with("kind") && !text[at + "Secret".len()..].starts_with(char::is_alphanumeric)
    })
}

struct Finder<'t> {
    text: &'t str,
    /// The place that the last `name: …` gives to the next `value: …`.
    pair_value: Option<Place>,
    is_secret_manifest: bool,
}

impl Finder<'_> {
    /// The value that the separator at `at` gives to a name that may be a secret's, and whether it is one.
    fn assigned(&mut self, at: usize) -> Option<(Range<usize>, bool)> {
        let text = self.text;
        let separator = text.as_bytes()[at];
        let before = &text[text.floor_char_boundary(at.saturating_sub(REACH))..at];
        let after = &text[at + 1..];

        // What a secret's name is compared with is that secret: `if (token != "…")`.
        let is_comparison = separator == b'='
            && before.ends_with(['=', '!'])
            && after.trim_start_matches(' ').starts_with(['"', '\'']);
        let before = if is_comparison {
            before.trim_end_matches(['=', '!'])
        } else {
            before
        };

        let (lead, name) = split_off_name(before);
        let is_operator = after.starts_with(['=', ':']) || after.starts_with("//");
        if name.is_empty() || is_operator || (separator == b'>' && !lead.ends_with('<')) {
            return None;
        }

        let value = after
            .strip_prefix('>')
            .unwrap_or(after)
            .trim_start_matches([' ', '\t']);
        let start = text.len() - value.len();
        let indent = lead.rsplit('\n').next().unwrap_or_default();

        if self.is_secret_manifest && SECRET_OBJECT_FIELDS.contains(&name) {
            let block = &text[start..start + block_length(value, indent.len())];
            return Some((
                start + block.len() - block.trim_start().len()..start + block.len(),
                true,
            ));
        }

        let place = self.place_of(name, value);
        if !place.may_give_away() {
            return None;
        }

        // In PowerShell, PHP and JavaScript, what has no quotes is code.
        let declares = lead.ends_with('$') || matches!(indent.trim(), "var" | "let" | "const");
        if declares && !value.starts_with(['"', '\'', '\\']) {
            return None;
        }

        let span = if separator == b'>' {
            start..start + value.find('<').unwrap_or(value.len())
        } else if opens_a_block(value) {
            return Some((
                start..start + block_length(value, indent.len()),
                place.is_secret(),
            ));
        } else if place.is_secret() && matches!(indent.trim(), "" | "-" | "#" | "export") {
            value_at(text, start, ValueEnd::Line)?
        } else {
            value_at(text, start, ValueEnd::Setting)?
        };

        let value = &text[span.clone()];
        let is_bare_colon =
            separator == b':' && span.start == at + 1 && !before.ends_with(['"', '\'']);
        let is_other_use = if name == "--secret" && indent.contains(" secrets ") {
            // A command that manages secrets is told which one.
            looks::is_wordy(value)
        } else if is_bare_colon {
            // In `arn:aws:secretsmanager:…:secret:name` and in `token:read` a colon assigns nothing.
            lead.ends_with(':') || (looks::is_wordy(value) && name != "pass")
        } else {
            separator == b':' && span.start == start && is_prose(&text[start..])
        };
        Some((span, !is_other_use && place.gives_away(value)))
    }

    fn place_of(&mut self, name: &str, value: &str) -> Place {
        if PAIR_NAMES.contains(&name) {
            let given = value
                .trim_start_matches(['"', '\'', '\\'])
                .bytes()
                .take(REACH);
            let given: String = given
                .take_while(|byte| is_name_byte(*byte) || *byte == b'/')
                .map(char::from)
                .collect();
            self.pair_value = Some(Place::TEXT.child(&given));
        } else if PAIR_VALUES.contains(&name) {
            return self.pair_value.take().unwrap_or(Place::TEXT);
        }
        Place::TEXT.child(name)
    }
}

/// Whether it starts with three plain words, as in `Token: issued by the gateway`.
fn is_prose(text: &str) -> bool {
    let line = text[..text.floor_char_boundary(REACH)]
        .lines()
        .next()
        .unwrap_or_default();
    let words: Vec<&str> = line.split(' ').collect();
    let is_plain = |word: &&str| {
        word.bytes()
            .all(|byte| byte.is_ascii_alphabetic() || b".,".contains(&byte))
    };
    let is_small = |word: &&str| {
        matches!(
            &*word.to_ascii_lowercase(),
            "the" | "a" | "an" | "by" | "of" | "to" | "is" | "in" | "for" | "from"
        )
    };

    words.len() >= 3 && words[..3].iter().all(is_plain) && words.iter().any(is_small)
}

fn opens_a_block(value: &str) -> bool {
    ["<<", "|\n", "|-", "|\r", ">\n", ">-"]
        .iter()
        .any(|opener| value.starts_with(opener))
}

/// The length of a heredoc, or of a YAML block whose key has this indentation.
fn block_length(value: &str, indent: usize) -> usize {
    let mut lines = value.split_inclusive('\n');
    let opener = lines.next().unwrap_or_default();
    let belongs = |line: &&str| match opener.strip_prefix("<<") {
        Some(delimiter) => line.trim() != delimiter.trim_start_matches('-').trim(),
        None => {
            let is_directive = line.starts_with("{{") || line.starts_with("%{");
            is_directive || line.trim().is_empty() || line.len() - line.trim_start().len() > indent
        }
    };

    let length = opener.len() + lines.take_while(belongs).map(str::len).sum::<usize>();
    value[..length].trim_end().len()
}

/// The value that starts at `start`, without its quotes. A list or a map is none.
pub fn value_at(text: &str, start: usize, extent: ValueEnd) -> Option<Range<usize>> {
    // SQL has `N'…'`, and Python `b"…"`.
    let has_prefix = matches!(
        text.as_bytes()[start..],
        [b'N' | b'b' | b'r' | b'f', b'"' | b'\'', ..]
    );
    let start = start + usize::from(has_prefix);
    let rest = &text[start..];

    if let Some(quote) = QUOTES.into_iter().find(|quote| rest.starts_with(quote)) {
        let inside = &rest[quote.len()..];
        let mut closers = inside.match_indices(quote).map(|(at, _)| at);
        let length = closers
            .find(|at| !inside[..*at].ends_with('\\'))
            .unwrap_or(inside.len());
        return Some(start + quote.len()..start + quote.len() + length);
    }
    if rest.starts_with(['{', '[']) {
        return None;
    }

    let ends: &[char] = match extent {
        ValueEnd::Line => &['\r', '\n'],
        ValueEnd::Setting => &['\r', '\n', ' ', '\t', '&', ';', ',', '}', '"', '\''],
        ValueEnd::Word => &['\r', '\n', ' ', '\t', ';', '"', '\''],
    };
    // The word that says how to read a credential is not part of it.
    let scheme = ["Bearer ", "Basic ", "token ", "Token "]
        .into_iter()
        .find(|scheme| rest.starts_with(scheme));
    let start = start + scheme.map_or(0, str::len);

    let mut end = start;
    loop {
        end += text[end..].split(ends).next().unwrap_or_default().len();

        // A backslash at the end of a line carries the value on to the next.
        let after = &text[end..];
        let next_line = after.strip_prefix("\r\n").or(after.strip_prefix('\n'));
        match next_line {
            Some(next_line) if text[start..end].ends_with('\\') => {
                let goes_on = match extent {
                    ValueEnd::Line => next_line.trim_start_matches([' ', '\t']),
                    _ => next_line,
                };
                end = text.len() - goes_on.len();
            }
            _ => return Some(start..start + text[start..end].trim_end().len()),
        }
    }
}
