//! Compiling a pattern in Go's dialect, which Terraform has, with the regex crate.

use std::cell::RefCell;
use std::rc::Rc;

use regex::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use super::outcome::{Failure, known_if};

const MOST_COMPILED_BYTES: usize = 1 << 20;

const MOST_KEPT: usize = 64;

thread_local! {
    /// A module uses the same few patterns for each of its instances.
    static COMPILED: RefCell<FxHashMap<String, Rc<Regex>>> = RefCell::default();
}

pub fn compile(pattern: &str) -> Result<Rc<Regex>, Failure> {
    COMPILED.with_borrow_mut(|compiled| {
        if let Some(regex) = compiled.get(pattern) {
            return Ok(regex.clone());
        }

        let regex = RegexBuilder::new(&from_go(pattern)?)
            .size_limit(MOST_COMPILED_BYTES)
            .build()
            .map_err(|_| Failure::NotKnown)?;
        let regex = Rc::new(regex);

        if compiled.len() == MOST_KEPT {
            compiled.clear();
        }
        compiled.insert(pattern.to_owned(), regex.clone());
        Ok(regex)
    })
}

/// A Go pattern in the dialect of the regex crate.
///
/// Go's `\d`, `\w`, `\s` and `\b` are ASCII only, and its classes do not nest or intersect.
/// So `[\w[&]+` becomes `[[0-9A-Za-z_]\[\&]+`.
fn from_go(pattern: &str) -> Result<String, Failure> {
    let mut translated = String::new();
    let mut in_class = false;
    let mut rest = pattern;

    while let Some(letter) = rest.chars().next() {
        let mut taken = letter.len_utf8();
        match letter {
            '\\' if !in_class && rest.starts_with("\\Q") => {
                let quoted = rest[2..].split("\\E").next().unwrap_or_default();
                translated.push_str(&regex::escape(quoted));
                taken = rest.len().min(quoted.len() + 4);
            }
            '\\' => {
                let escaped = rest[1..].chars().next().ok_or(Failure::Invalid)?;
                translated.push_str(&escape_from_go(escaped)?);
                taken += escaped.len_utf8();
            }
            '[' if !in_class => {
                // A bracket that comes first in a class does not close it.
                let openers = ["[^]", "[^", "[]", "["];
                let opener = openers.iter().find(|opener| rest.starts_with(**opener));
                taken = opener.map_or(1, |opener| opener.len());
                translated.push_str(&rest[..taken]);
                in_class = true;
            }
            '[' if rest.starts_with("[:") => {
                taken = rest.find(":]").ok_or(Failure::NotKnown)? + 2;
                translated.push_str(&rest[..taken]);
            }
            '[' | '&' | '~' if in_class => translated.extend(['\\', letter]),
            _ => {
                known_if(!(in_class && rest.starts_with("--")))?;
                known_if(in_class || reads_alike(rest))?;
                in_class &= letter != ']';
                translated.push(letter);
            }
        }
        rest = &rest[taken..];
    }
    Ok(translated)
}

/// Whether both dialects agree on the flags or the repetition that `rest` starts with.
fn reads_alike(rest: &str) -> bool {
    if let Some(group) = rest.strip_prefix("(?") {
        let after_flags = group.trim_start_matches(['i', 'm', 's', 'U', '-']);
        return after_flags.starts_with([':', ')', 'P', '<']);
    }
    if let Some(repetition) = rest.strip_prefix('{') {
        let bounds = repetition.split('}').next().unwrap_or_default();
        return bounds.split(',').enumerate().all(|(index, bound)| {
            (index == 1 && bound.is_empty()) || bound.parse().is_ok_and(|times: u16| times <= 1000)
        });
    }
    !(rest.starts_with(['*', '+', '?']) && rest[1..].starts_with(['*', '+', '{']))
}

fn escape_from_go(escaped: char) -> Result<String, Failure> {
    let translated = match escaped {
        'd' => "[0-9]",
        'D' => "[^0-9]",
        'w' => "[0-9A-Za-z_]",
        'W' => "[^0-9A-Za-z_]",
        's' => r"[\t\n\f\r ]",
        'S' => r"[^\t\n\f\r ]",
        'b' => r"(?-u:\b)",
        'A' | 'z' | 'a' | 'f' | 'n' | 'r' | 't' | 'v' | 'x' => return Ok(format!("\\{escaped}")),
        _ if escaped.is_ascii_punctuation() || escaped == ' ' => {
            return Ok(format!("\\x{:02x}", escaped as u8));
        }
        _ => return Err(Failure::NotKnown),
    };
    Ok(translated.to_owned())
}
