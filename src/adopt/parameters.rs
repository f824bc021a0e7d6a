//! SSM parameters whose value may go into the code, although the provider marks every one as sensitive.
//!
//! People keep secrets in plain `String` parameters too, and a password can be any word. So it is
//! not enough that a value looks harmless. Its form or its name must show that it is a setting:
//!
//! ```text
//! type           name              value
//! String         /app/anything     vpc-0a1b2c3d   written: the form of an id
//! String         /billing/region   north          written: a usual word, under the name of a setting
//! String         /billing/region   sunshine       left out: any other word could be a password
//! String         /db/master        sunshine       left out: nothing shows what it is
//! SecureString   /billing/region   north          left out
//! ```
//!
//! What passes here is still hidden by every other rule, as an unmarked value would be.
//!
//! It is written as `value`. An import leaves `insecure_value` empty, so with that the first apply
//! would write the parameter again.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::Value;
use crate::provider::adoption::{
    PARAMETER, PLAIN_PARAMETER_TYPES, SETTING_FORMS, SETTING_VALUES, SETTING_WORDS,
};
use crate::secrets::guess;

static SETTING_FORM: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!("^(?:{})$", SETTING_FORMS.join("|"))).expect("a valid pattern")
});

/// The longest value that passes as a word. A generated secret is seldom this short.
const LONGEST_WORD: usize = 24;

/// The value of a resource, if that is a plain parameter and surely holds a setting. `live` has no marks.
pub fn plain_setting<'v>(kind: &str, live: &'v Value) -> Option<&'v str> {
    if kind != PARAMETER || !PLAIN_PARAMETER_TYPES.contains(&live.get("type").as_str()?) {
        return None;
    }

    let name = live.get("name").as_str()?;
    let value = live.get("value").as_str()?;
    let description = live.get("description").as_str().unwrap_or_default();
    if suggests_a_secret(name) || suggests_a_secret(description) {
        return None;
    }

    let is_named_as_setting = names_a_setting(name);
    let is_setting = |item: &str| {
        SETTING_FORM.is_match(item)
            || (is_named_as_setting && is_word(item) && !could_be_a_password(item))
    };
    value.split(',').all(is_setting).then_some(value)
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric())
}

/// Whether a text, or any one word of it, is a name for a secret.
fn suggests_a_secret(text: &str) -> bool {
    text.split('/')
        .chain(words(text))
        .any(guess::is_secret_name)
}

fn names_a_setting(name: &str) -> bool {
    let last = words(name).next_back().unwrap_or_default();
    SETTING_WORDS
        .iter()
        .any(|word| word.eq_ignore_ascii_case(last))
}

/// Whether a text is one word, too long for a code such as `EUR`, and none that settings usually hold.
fn could_be_a_password(text: &str) -> bool {
    let is_usual = |usual: &&str| usual.eq_ignore_ascii_case(text);
    text.len() > 3 && text.chars().all(char::is_alphabetic) && !SETTING_VALUES.iter().any(is_usual)
}

/// Whether a text is short, and made only of numbers and of words as people spell them: `Europe/Berlin`, `v2.1`.
fn is_word(text: &str) -> bool {
    static WORD_OR_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("^(?:[A-Z]?[a-z]+|[A-Z]+|v?[0-9]+)$").expect("a valid pattern")
    });

    let mut pieces = text.split(['-', '_', '.', '/']);
    text.len() <= LONGEST_WORD && pieces.all(|piece| WORD_OR_NUMBER.is_match(piece))
}
