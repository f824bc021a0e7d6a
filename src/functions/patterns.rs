//! Functions that take a regular expression, which Terraform reads in Go's dialect.

use std::rc::Rc;

use regex::{Captures, Regex};

use super::arguments::text;
use super::go_regex::compile;
use super::outcome::{Failure, MOST_BYTES, Outcome, ResultSize, known_if, require, string};
use super::strings::replace_text;
use crate::model::Value;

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
    let mut size = ResultSize::default();

    for captures in regex.captures_iter(&text(&arguments[1])?) {
        let found = matched(&regex, &captures);
        size.add(&found)?;
        matches.push(found);
    }
    Ok(Value::List(matches))
}

/// Replaces text, or the matches of a pattern if what is sought is between slashes.
pub fn replace<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let subject = text(&arguments[0])?;
    let sought = text(&arguments[1])?;
    let replacement = text(&arguments[2])?;

    let pattern = sought.strip_prefix('/');
    let Some(pattern) = pattern.and_then(|rest| rest.strip_suffix('/')) else {
        return replace_text(&subject, &sought, &replacement);
    };
    let regex = compile(pattern)?;
    known_if(names_groups_alike(&replacement))?;

    // The result must not grow past the limit, through groups or through many matches.
    let references = replacement.matches('$').count();
    known_if(references.saturating_mul(subject.len()) <= MOST_BYTES)?;
    let matches = regex.find_iter(&subject).count();
    known_if(matches.saturating_mul(replacement.len()) <= MOST_BYTES)?;

    Ok(string(regex.replace_all(&subject, &*replacement)))
}

/// Whether Go and the regex crate find the same groups in a replacement. Go keeps `${a-b}` as it
/// is, and does not take `$01` for the first group.
fn names_groups_alike(replacement: &str) -> bool {
    for braced in replacement.split("${").skip(1) {
        let name = braced.split('}').next().unwrap_or_default();
        let is_word = name
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        if !is_word || name.is_empty() {
            return false;
        }
    }

    let mut after_zeros = replacement
        .split("$0")
        .skip(1)
        .chain(replacement.split("${0").skip(1));
    !after_zeros.any(|rest| rest.starts_with(|next: char| next.is_ascii_digit()))
}
