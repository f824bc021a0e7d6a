//! Hiding secrets so that it still shows where one takes the place of another.
//!
//! Redacted texts cannot tell a rotated password from one that stayed. Here each distinct secret of a
//! row gets a number, which says nothing but which of them are equal:
//!
//! ```text
//! live      user: app\npassword: old-one      user: app\npassword: (sensitive~0)
//! planned   user: app\npassword: new-one      user: app\npassword: (sensitive~1)
//! ```
//!
//! The texts are compared in this form, and the numbers are taken out before anything is shown.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::spans;
use crate::model::value::HIDDEN;

/// How a numbered placeholder starts. Like the plain one, it needs no quotes in YAML, XML or INI.
const OPENING: &str = "(sensitive~";

/// The numbers that the secrets of one row have been given.
#[derive(Default)]
pub(super) struct Numbers(FxHashMap<String, usize>);

impl Numbers {
    /// `text` with a numbered placeholder for each of `secrets`.
    pub fn hide(&mut self, text: &str, secrets: &[Range<usize>]) -> String {
        let hidden = spans::hide(text, secrets);
        let mut pieces = hidden.split(HIDDEN);
        let mut numbered = pieces.next().unwrap_or_default().to_owned();

        // A text may have the placeholder in it already, and then that is among `secrets` if any is.
        let mut secrets = secrets.iter().map(|span| &text[span.clone()]);
        for piece in pieces {
            let secret = secrets.next().unwrap_or(HIDDEN);
            let next = self.0.len();
            let number = self.0.entry(secret.to_owned()).or_insert(next);
            numbered += &format!("{OPENING}{number}){piece}");
        }
        numbered
    }
}

/// `text` with the plain placeholder for each numbered one.
pub fn without_numbers(text: &str) -> String {
    let mut pieces = text.split(OPENING);
    let mut plain = pieces.next().unwrap_or_default().to_owned();

    for piece in pieces {
        let after_number = piece.trim_start_matches(|letter: char| letter.is_ascii_digit());
        match after_number.strip_prefix(')') {
            Some(rest) => plain.extend([HIDDEN, rest]),
            None => plain.extend([OPENING, piece]),
        }
    }
    plain
}
