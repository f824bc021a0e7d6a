//! Passwords in their usual places on a command line, in SQL, and in a directive such as `requirepass …`.
//!
//! Each word of a line is judged by the words around it:
//!
//! ```text
//! curl -u ci:plumtree                    it follows an option that takes a user and a password
//! mysql -pplumtree                       the program joins its password to `-p`
//! echo plumtree | passwd --stdin         it is piped to a program that reads one
//! ALTER USER app PASSWORD 'plumtree'     it follows the name of a secret
//! ```

mod input;
mod word;

use std::ops::Range;

pub use self::input::find_in_heredoc;
use self::word::{PasswordForm, QUOTES, WordInLine};
use super::assignments::{ValueEnd, value_at};
use super::looks::could_be_secret;
use crate::model::json::offset_in;

/// How many words back the program of an option is looked for.
const REACH: usize = 24;

/// Adds to `spans` the passwords on each line of a script.
pub fn find(text: &str, spans: &mut Vec<Range<usize>>) {
    let mut words: Vec<&str> = Vec::new();
    let mut covered = 0;

    for line in text.lines() {
        input::find_in_line(text, line, spans);

        let is_blank = |letter| matches!(letter, ' ' | '\t' | '(' | ',');
        words.extend(
            line.split(is_blank)
                .filter(|word| !matches!(*word, "" | "\\")),
        );
        if line.ends_with('\\') {
            continue;
        }

        for (index, form) in passwords(text, &words) {
            let start = offset_in(text, words[index]).expect("the word is in the text");
            if start < covered {
                continue;
            }

            let option = if matches!(form, PasswordForm::AfterOption) {
                "-p".len()
            } else {
                0
            };
            if let Some(value) = value_at(text, start + option, ValueEnd::Word) {
                covered = value.end;
                let password = password_in(&text[value.clone()], form);
                spans.extend(password.map(|span| value.start + span.start..value.start + span.end));
            }
        }
        words.clear();
    }
}

/// Which elements of a list of arguments hold a password.
pub fn secret_arguments(arguments: &[&str]) -> Vec<usize> {
    // Without an option it is a list of something else, such as the names of variables.
    if !arguments.iter().any(|argument| argument.starts_with('-')) {
        return Vec::new();
    }

    let mut found = passwords("", arguments);
    found.retain(|(index, form)| password_in(arguments[*index], *form).is_some());
    found.into_iter().map(|(index, _)| index).collect()
}

/// Where in its word a password of this form is, if that part could be a secret.
fn password_in(value: &str, form: PasswordForm) -> Option<Range<usize>> {
    let span = match form {
        PasswordForm::Whole | PasswordForm::AfterOption => 0..value.len(),
        PasswordForm::AfterUser(separator) => value.find(separator)? + 1..value.len(),
        PasswordForm::LastField => value.rfind(':')? + 1..value.len(),
        PasswordForm::BeforeHost(separator) => value.find(separator)? + 1..value.rfind('@')?,
    };
    could_be_secret(value.get(span.clone())?).then_some(span)
}

/// The position and the form of each word that stands where a password would.
fn passwords(text: &str, words: &[&str]) -> Vec<(usize, PasswordForm)> {
    let mut found = Vec::new();
    let mut nearest = [""; 3];

    for index in 0..words.len() {
        let word = WordInLine {
            text,
            earlier: &words[index.saturating_sub(REACH)..index],
            nearest,
            word: words[index],
            later: &words[index + 1..words.len().min(index + 1 + REACH)],
        };
        if let Some(form) = word.form() {
            found.push((index, form));
        }
        nearest = [words[index].trim_matches(QUOTES), nearest[0], nearest[1]];
    }
    found
}
