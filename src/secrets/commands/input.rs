//! Text that is a secret because of where a script sends it: to a program that reads a password, or to a file that is
//! named for one.
//!
//! ```text
//! echo "plum tree" > /etc/app/db_password
//! printf '%s\n' plumtree plumtree | smbpasswd -s ops
//! chpasswd <<< ops:plumtree
//! cat > .vault_pass <<EOF
//! ```

use super::password_in;
use super::word::PasswordForm;
use crate::secrets::place::Place;
use crate::secrets::spans::{Spans, span_in};
use crate::secrets::words::PASSWORD_READERS;

const QUOTES: [char; 2] = ['"', '\''];

/// Adds to `spans` what the commands on one `line` of `text` print or feed to such a place.
pub fn find_in_line(text: &str, line: &str, spans: &mut Spans) {
    let may_send = memchr::memchr3(b'|', b'>', b'<', line.as_bytes()).is_some()
        && (line.contains("echo ") || line.contains("printf ") || line.contains("<<<"));
    if !may_send {
        return;
    }

    for pipeline in shell_words(line).split(|word| matches!(*word, "&&" | "||" | ";")) {
        if let Some(form) = form_taken_by(pipeline) {
            for input in inputs(pipeline) {
                add_password(text, input.trim_matches(QUOTES), form, spans);
            }
        }
    }
}

/// Adds to `spans` each line of a heredoc's `body`, if the line that opens it sends it to such a place.
pub fn find_in_heredoc(text: &str, opener: &str, body: &str, spans: &mut Spans) {
    if let Some(form) = form_taken_by(&shell_words(opener)) {
        for line in body.lines() {
            add_password(text, line.trim(), form, spans);
        }
    }
}

fn add_password(text: &str, input: &str, form: PasswordForm, spans: &mut Spans) {
    // A setting, a heading or a comment in such a file is left to the rules for those.
    let is_structured = input.contains(": ")
        || input.trim_end_matches('=').contains('=')
        || input.ends_with([':', '{', '['])
        || input.starts_with(['#', '[', '{', '<', '-']);
    let has_variable = input.contains(" $") || input.contains(":$");
    if is_structured || has_variable {
        return;
    }

    if let Some(password) = password_in(input, form) {
        spans.extend(span_in(text, &input[password]));
    }
}

/// How the end of a pipeline takes passwords, if it does.
fn form_taken_by(pipeline: &[&str]) -> Option<PasswordForm> {
    let mut previous = "|";

    for word in pipeline {
        let is_run = matches!(previous, "|" | "sudo") || word.starts_with("--");
        let is_written = matches!(previous, ">" | ">>" | "tee") || word.starts_with('>');
        if !word.starts_with('-') {
            previous = word;
        }
        if !is_run && !is_written {
            continue;
        }

        let name = word.trim_matches(QUOTES).rsplit(['/', '>']).next()?;
        if is_run && name == "chpasswd" {
            return Some(PasswordForm::AfterUser(':'));
        }
        if (is_run && PASSWORD_READERS.has(name)) || (is_written && is_file_of_secrets(name)) {
            return Some(PasswordForm::Whole);
        }
    }
    None
}

/// `db_password`, `token.txt` or `chap-secrets`. `/etc/passwd` has none, and a script only speaks of them.
fn is_file_of_secrets(name: &str) -> bool {
    let stem = name.strip_suffix(".txt").unwrap_or(name);
    let has_extension = stem.trim_start_matches('.').contains('.');

    stem.ends_with("secrets")
        || (!has_extension
            && !matches!(stem, "passwd" | "auth" | "common-auth" | "common-password")
            && Place::TEXT.child(stem).is_secret())
}

/// The operands of `echo` or `printf`, without a format, and the word of a here-string.
fn inputs<'l>(pipeline: &[&'l str]) -> Vec<&'l str> {
    let mut inputs = Vec::new();
    let mut is_printing = false;
    let mut previous = "";

    for word in pipeline {
        if word.starts_with(['|', '>']) {
            is_printing = false;
        }
        let is_format = previous == "printf" && word.contains("%s");
        if (is_printing && !is_format) || previous == "<<<" {
            inputs.push(*word);
        }

        is_printing |= matches!(*word, "echo" | "printf");
        previous = word;
    }
    inputs
}

/// Splits a line at the spaces outside quotes and `$(…)`. A `|` or a `;` is a word of its own.
fn shell_words(line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut closer = None;
    let mut start = 0;

    for (at, letter) in line.char_indices() {
        match (closer, letter) {
            (Some(awaited), _) if letter == awaited => closer = None,
            (Some(_), _) => {}
            (None, '"' | '\'' | '`') => closer = Some(letter),
            (None, '(') if line[..at].ends_with('$') => closer = Some(')'),
            (None, '|') if line[..at].ends_with('|') || line[at..].starts_with("||") => {}
            (None, ' ' | '\t' | '|' | ';') => {
                words.extend([&line[start..at], line[at..=at].trim()]);
                start = at + 1;
            }
            _ => {}
        }
    }

    words.push(&line[start..]);
    words.retain(|word| !word.is_empty());
    words
}
