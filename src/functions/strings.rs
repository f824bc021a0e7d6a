//! Functions on strings. Terraform counts grapheme clusters, not bytes or code points.

use unicode_segmentation::UnicodeSegmentation;

use super::arguments::{count, text, texts, whole};
use super::outcome::{Failure, MOST_BYTES, MOST_VALUES, Outcome, known_if, string};
use crate::model::Value;

/// Makes a string from the only argument.
pub fn of_one<'a>(arguments: &[Value], make: fn(&str) -> String) -> Outcome<'a> {
    Ok(string(make(&text(&arguments[0])?)))
}

/// Keeps the part of the first argument that the second one selects.
pub fn part<'a>(
    arguments: &[Value],
    select: for<'t> fn(&'t str, &str) -> Option<&'t str>,
) -> Outcome<'a> {
    let subject = text(&arguments[0])?;
    let selected = select(&subject, &text(&arguments[1])?);
    Ok(string(selected.unwrap_or(&subject)))
}

/// Whether the first argument and the second pass a test.
pub fn test<'a>(arguments: &[Value], holds: fn(&str, &str) -> bool) -> Outcome<'a> {
    let subject = text(&arguments[0])?;
    let sought = text(&arguments[1])?;
    Ok(Value::Bool(holds(&subject, &sought)))
}

/// The one letter that a letter maps to. Go maps no letter to several, so it differs from Rust for
/// `ß`.
fn one_letter(mut mapped: impl ExactSizeIterator<Item = char>) -> Result<char, Failure> {
    known_if(mapped.len() == 1)?;
    mapped.next().ok_or(Failure::NotKnown)
}

pub fn lower<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let subject = text(&arguments[0])?;
    let letters = subject
        .chars()
        .map(|letter| one_letter(letter.to_lowercase()));
    Ok(string(letters.collect::<Result<String, _>>()?))
}

pub fn upper<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let subject = text(&arguments[0])?;
    let letters = subject
        .chars()
        .map(|letter| one_letter(letter.to_uppercase()));
    Ok(string(letters.collect::<Result<String, _>>()?))
}

/// Capitalises each word. An underscore or a digit does not end one: `title("a_b-c")` is `"A_b-C"`.
pub fn title<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let subject = text(&arguments[0])?;
    known_if(subject.is_ascii())?;

    let mut titled = String::new();
    let mut starts_word = true;
    for letter in subject.chars() {
        titled.push(if starts_word {
            letter.to_ascii_uppercase()
        } else {
            letter
        });
        starts_word = !letter.is_ascii_alphanumeric() && letter != '_';
    }
    Ok(string(titled))
}

pub fn strrev(subject: &str) -> String {
    subject.graphemes(true).rev().collect()
}

pub fn length(subject: &str) -> usize {
    subject.graphemes(true).count()
}

pub fn substr<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let subject = text(&arguments[0])?;
    let mut offset = whole(&arguments[1])?;
    let wanted = whole(&arguments[2])?;

    if offset < 0 {
        // Terraform has a quirk here: no letters from the end are all of them.
        known_if(wanted != 0)?;
        offset += length(&subject) as i64;
    }
    let rest = subject.graphemes(true).skip(offset.max(0) as usize);
    let wanted = usize::try_from(wanted).unwrap_or(usize::MAX);
    Ok(string(rest.take(wanted).collect::<String>()))
}

pub fn split<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let separator = text(&arguments[0])?;
    let subject = text(&arguments[1])?;

    let parts: Vec<Value> = if separator.is_empty() {
        subject.chars().take(MOST_VALUES).map(string).collect()
    } else {
        let parts = subject.split(&*separator);
        parts.take(MOST_VALUES).map(string).collect()
    };
    known_if(parts.len() < MOST_VALUES)?;
    Ok(Value::List(parts))
}

pub fn join<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let separator = text(&arguments[0])?;
    let mut parts = Vec::new();
    for list in &arguments[1..] {
        parts.extend(texts(list)?);
    }

    known_if(separator.len().saturating_mul(parts.len()) <= MOST_BYTES)?;
    Ok(string(parts.join(&separator)))
}

/// Replaces every `sought`, unless the result would be too large.
pub fn replace_text<'a>(subject: &str, sought: &str, replacement: &str) -> Outcome<'a> {
    let matches = subject.matches(sought).count();
    known_if(matches.saturating_mul(replacement.len()) <= MOST_BYTES)?;
    Ok(string(subject.replace(sought, replacement)))
}

pub fn indent<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let spaces = count(&arguments[0])?;
    known_if(spaces <= MOST_BYTES)?;

    let line_start = format!("\n{}", " ".repeat(spaces));
    replace_text(&text(&arguments[1])?, "\n", &line_start)
}

/// A path as Linux and macOS read it. On Windows the engine's answer is another.
fn unix_path(value: &Value) -> Result<String, Failure> {
    known_if(cfg!(unix))?;
    Ok(text(value)?.into_owned())
}

pub fn basename<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let path = unix_path(&arguments[0])?;
    let last = path.split('/').rfind(|name| !name.is_empty());
    Ok(string(match last {
        Some(name) => name,
        None if path.is_empty() => ".",
        None => "/",
    }))
}

pub fn dirname<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let path = unix_path(&arguments[0])?;
    let folder = path.rfind('/').map_or("", |slash| &path[..=slash]);
    Ok(string(path_clean::clean(folder).to_string_lossy()))
}
