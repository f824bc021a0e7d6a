//! Secrets that only their name or their place gives away.

use super::names::*;
use crate::model::{Mark, Value};

/// Splits `dbPassword`, `DB_PASSWORD` and `/db/password` alike.
fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|letter: char| !letter.is_ascii_alphabetic() && letter != '3')
        .flat_map(|run| {
            let mut rest = run;
            std::iter::from_fn(move || {
                let hump = rest
                    .as_bytes()
                    .windows(2)
                    .position(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
                let (word, after) = rest.split_at(hump.map_or(rest.len(), |hump| hump + 1));
                rest = after;
                (!word.is_empty()).then_some(word)
            })
        })
}

fn among(word: &str, list: &[&str]) -> bool {
    list.iter().any(|known| known.eq_ignore_ascii_case(word))
}

pub fn is_secret_name(name: &str) -> bool {
    let (mut before_last, mut last, mut has_secret_word) = ("", "", false);
    for word in words(name) {
        (before_last, last) = (last, word);
        let ends_in = |ending: &&str| {
            word.len() >= ending.len()
                && word[word.len() - ending.len()..].eq_ignore_ascii_case(ending)
        };
        has_secret_word |= among(word, SECRET_WORDS)
            || SECRET_ENDINGS.iter().any(ends_in)
            || SECRET_PAIRS.iter().any(|(first, second)| {
                second.eq_ignore_ascii_case(word) && first.eq_ignore_ascii_case(before_last)
            });
    }
    let is_key = last.eq_ignore_ascii_case("key")
        && (name == "KEY" || !(before_last.is_empty() || among(before_last, HARMLESS_KEYS)));
    ((has_secret_word && !among(last, ABOUT_A_SECRET)) || is_key || among(last, SECRET_LAST_WORDS))
        && !HARMLESS_NAMES.contains(&name)
}

/// Whether a value under a secret's name could be one. Flags, small numbers and pointers are not.
pub fn could_be_secret(text: &str) -> bool {
    let is_small_number = text.len() < 4 && text.bytes().all(|byte| byte.is_ascii_digit());
    !is_small_number
        && !among(text, FLAG_WORDS)
        && !POINTER_PREFIXES
            .iter()
            .any(|prefix| text.starts_with(prefix))
}

/// What a name says of the values under it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Named {
    /// Its scalars are secrets.
    secret: bool,
    /// It is a collection of secrets, such as `passwords`, whatever their own keys.
    holds_secrets: bool,
}

impl Named {
    pub fn of(name: &str, parent: Option<&str>) -> Named {
        Named {
            secret: false,
            holds_secrets: parent.is_some_and(|parent| among(parent, SECRET_COLLECTIONS)),
        }
        .member(name)
    }

    fn member(self, name: &str) -> Named {
        let inherited = self.holds_secrets
            && !words(name)
                .last()
                .is_some_and(|last| among(last, ABOUT_A_SECRET));
        Named {
            secret: inherited || is_secret_name(name),
            holds_secrets: among(name, SECRET_COLLECTIONS),
        }
    }
}

pub fn mark_by_name(value: &mut Value, named: Named) {
    match value {
        Value::Map(members) => {
            members
                .iter_mut()
                .filter(|(_, value)| !value.is_empty())
                .for_each(|(key, value)| mark_by_name(value, named.member(key)));
        }
        Value::List(elements) => elements
            .iter_mut()
            .for_each(|element| mark_by_name(element, named)),
        Value::String(text) | Value::Number(text) if named.secret && could_be_secret(text) => {
            value.set_mark(Mark::Guess)
        }
        _ => {}
    }
}

/// Marks what a neighbour gives away, which is out of sight once a value is cut into leaves.
pub fn mark_by_structure(value: &mut Value) {
    let is_secret_object = value.get("kind").as_str() == Some("Secret");
    match value {
        Value::Map(members) => {
            let has_value = members.iter().any(|(key, _)| PAIR_VALUES.contains(&&**key));
            let is_secret_pair = has_value
                && members.iter().any(|(key, name)| {
                    PAIR_NAMES.contains(&&**key) && name.as_str().is_some_and(is_secret_name)
                });
            for (key, member) in members.iter_mut().filter(|(_, member)| !member.is_empty()) {
                if is_secret_object && SECRET_OBJECT_FIELDS.contains(&&**key) {
                    member.set_mark(Mark::Guess);
                } else if is_secret_pair && PAIR_VALUES.contains(&&**key) {
                    mark_by_name(
                        member,
                        Named {
                            secret: true,
                            holds_secrets: true,
                        },
                    );
                }
                mark_by_structure(member);
            }
        }
        Value::List(elements) => {
            let mut follows_flag = false;
            for element in elements {
                let is_flag = element
                    .as_str()
                    .filter(|text| text.starts_with("--") && !text.contains([' ', '=']))
                    .map(is_secret_name);
                if follows_flag && is_flag.is_none() {
                    mark_by_name(
                        element,
                        Named {
                            secret: true,
                            holds_secrets: false,
                        },
                    );
                }
                follows_flag = is_flag == Some(true);
                mark_by_structure(element);
            }
        }
        _ => {}
    }
}

/// Takes off the marks that are only guesses.
pub fn lift(value: &mut Value) {
    if let Value::Secret(Mark::Guess, inner) = value {
        *value = std::mem::take(inner);
    }
    match value {
        Value::Map(members) => members.iter_mut().for_each(|(_, member)| lift(member)),
        Value::List(elements) => elements.iter_mut().for_each(lift),
        _ => {}
    }
}

/// Whether a `value` is secret depends on the `name` beside it.
pub fn companions(attribute: &str) -> &'static [&'static str] {
    if PAIR_VALUES.contains(&attribute) {
        PAIR_NAMES
    } else {
        &[]
    }
}
