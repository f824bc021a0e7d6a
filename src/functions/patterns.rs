//! Functions that take a regular expression, which Terraform reads in Go's dialect.

use std::cell::RefCell;
use std::rc::Rc;

use regex::{Captures, Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use super::arguments::text;
use super::outcome::{Failure, MOST_BYTES, Outcome, Size, known_if, require, string};
use super::strings::replace_text;
use crate::model::Value;

const MOST_COMPILED_BYTES: usize = 1 << 20;
const MOST_KEPT: usize = 64;

thread_local! {
    /// A module uses the same few patterns for each of its instances.
    static COMPILED: RefCell<FxHashMap<String, Rc<Regex>>> = RefCell::default();
}

fn compile(pattern: &str) -> Result<Rc<Regex>, Failure> {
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

/// A pattern whose groups are all named or all unnamed, as `regex` and `regexall` demand.
fn with_uniform_groups(pattern: &Value) -> Result<Rc<Regex>, Failure> {
    let regex = compile(&text(pattern)?)?;
    let named = regex.capture_names().flatten().count();
    require(named == 0 || named == regex.captures_len() - 1)?;
    Ok(regex)
}

/// The matched text, or else a list or a map of the groups.
fn matched(regex: &Regex, captures: &Captures) -> Value<'static> {
    if captures.len() == 1 {
        return string(&captures[0]);
    }

    let groups = captures.iter().skip(1);
    let groups = groups.map(|group| group.map_or(Value::Null, |group| string(group.as_str())));

    let names: Vec<&str> = regex.capture_names().flatten().collect();
    if names.is_empty() {
        return Value::List(groups.collect());
    }
    let keys = names.into_iter().map(|name| name.to_owned().into());
    Value::map(keys.zip(groups).collect())
}

pub fn regex<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let regex = with_uniform_groups(&arguments[0])?;
    let subject = text(&arguments[1])?;
    let captures = regex.captures(&subject).ok_or(Failure::Invalid)?;
    Ok(matched(&regex, &captures))
}

pub fn regexall<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let regex = with_uniform_groups(&arguments[0])?;
    let mut matches = Vec::new();
    let mut size = Size::default();

    for captures in regex.captures_iter(&text(&arguments[1])?) {
        let found = matched(&regex, &captures);
        size.add(&found)?;
        matches.push(found);
    }
    Ok(Value::List(matches))
}

/// What is sought is a pattern if it is between slashes.
pub fn replace<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let subject = text(&arguments[0])?;
    let sought = text(&arguments[1])?;
    let replacement = text(&arguments[2])?;

    let pattern = sought.strip_prefix('/');
    let Some(pattern) = pattern.and_then(|rest| rest.strip_suffix('/')) else {
        return replace_text(&subject, &sought, &replacement);
    };
    let regex = compile(pattern)?;

    // Go keeps `${a-b}` as it is, where the regex crate would look for such a group.
    for braced in replacement.split("${").skip(1) {
        let name = braced.split('}').next().unwrap_or_default();
        let is_word = name
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        known_if(is_word && !name.is_empty())?;
    }
    // Nor is `$01` the first group in Go.
    let mut after_zeros = replacement
        .split("$0")
        .skip(1)
        .chain(replacement.split("${0").skip(1));
    known_if(!after_zeros.any(|rest| rest.starts_with(|next: char| next.is_ascii_digit())))?;

    let references = replacement.matches('$').count();
    known_if(references.saturating_mul(subject.len()) <= MOST_BYTES)?;

    let matches = regex.find_iter(&subject).count();
    known_if(matches.saturating_mul(replacement.len()) <= MOST_BYTES)?;
    Ok(string(regex.replace_all(&subject, &*replacement)))
}
