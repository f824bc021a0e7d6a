//! What format 1 took for a secret because of its name, or of a neighbour's.

use crate::model::{Mark, Value};
use crate::secrets::words::Words;

static ANYWHERE: Words = Words::new(
    "passwords passphrase secrets credential credentials privatekey accesskey secretkey
     connectionstring kubeconfig",
);
static ENDINGS: Words = Words::new("password passwd secret token apikey");
static LAST_WORDS: Words =
    Words::new("pass pwd pw psk pat dsn sas sig salt authorization auth tokens pin");
static PAIRS: Words =
    Words::new("private_key api_key api_keys access_key connection_string webhook_url");
static ABOUT: Words = Words::new(
    "id ids arn arns name names ref from path file type kind version stages length policy ttl
     duration days hours minutes seconds validity expiry expiration age enabled required mode
     algorithm endpoint source count size prefix namespace description units region provider method
     prevention status",
);
static HARMLESS_KEYS: Words = Words::new(
    "hash range partition sort row foreign shard public pub encoded kms crypto tag label topology
     object s3 cache condition context route state parameter attribute dimension group bucket",
);
static HARMLESS_NAMES: Words =
    Words::new("http_tokens authorization proxy_pass max_tokens creation_token");
static COLLECTIONS: Words = Words::new("secrets passwords tokens api_keys credentials stringdata");
static FLAGS: Words = Words::new("true false null none yes no on off enabled disabled");
static POINTERS: Words = Words::new("arn: projects/ /subscriptions/ alias/");
static SECRET_OBJECT_FIELDS: Words = Words::new("binary_data data stringData");
pub static PAIR_NAMES: Words = Words::new("Key Name ParameterKey header_name key name");
pub static PAIR_VALUES: Words =
    Words::new("ParameterValue Value header_value insecure_value value values");

/// In lower case. The only digit that belongs to a word is that of `s3`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_a_small_letter = false;

    for letter in name.chars() {
        let belongs = letter.is_ascii_alphabetic() || letter == '3';
        if !belongs || (follows_a_small_letter && letter.is_ascii_uppercase()) {
            spaced.push(' ');
        }
        if belongs {
            spaced.push(letter.to_ascii_lowercase());
        }
        follows_a_small_letter = letter.is_ascii_lowercase();
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

pub fn is_secret_name(name: &str) -> bool {
    let words = words(name);
    let Some((last, earlier)) = words.split_last() else {
        return false;
    };

    let is_secret_word = |word: &String| ANYWHERE.has(word) || ENDINGS.ends(word);
    let has_secret_word =
        words.iter().any(is_secret_word) || words.windows(2).any(|pair| PAIRS.has(&pair.join("_")));
    let is_key = last == "key"
        && (name == "KEY" || earlier.last().is_some_and(|kind| !HARMLESS_KEYS.has(kind)));

    ((has_secret_word && !ABOUT.has(last)) || is_key || LAST_WORDS.has(last))
        && !HARMLESS_NAMES.has(name)
}

pub fn could_be_secret(text: &str) -> bool {
    let is_small_number = text.len() < 4 && text.bytes().all(|byte| byte.is_ascii_digit());
    !is_small_number && !FLAGS.has_any_case(text) && !POINTERS.starts(text)
}

/// What a name says of the values under it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Named {
    is_secret: bool,
    is_collection: bool,
}

impl Named {
    pub fn member(self, name: &str) -> Named {
        let describes = words(name).last().is_some_and(|last| ABOUT.has(last));
        Named {
            is_secret: (self.is_collection && !describes) || is_secret_name(name),
            is_collection: COLLECTIONS.has_any_case(name),
        }
    }
}

pub fn mark_by_name(value: &mut Value, named: Named) {
    if named.is_secret && value.scalar().is_some_and(could_be_secret) {
        value.set_mark(Mark::Guess);
    }

    match value {
        Value::Map(members) => {
            for (key, member) in members {
                mark_by_name(member, named.member(key));
            }
        }
        Value::List(elements) => {
            for element in elements {
                mark_by_name(element, named);
            }
        }
        _ => {}
    }
}

pub fn mark_by_neighbours(value: &mut Value) {
    let is_secret_object = value.get("kind").as_str() == Some("Secret");
    let mut pair_names = PAIR_NAMES.iter().filter_map(|key| value.get(key).as_str());
    let is_secret_pair = pair_names.any(is_secret_name);

    match value {
        Value::Map(members) => {
            for (key, member) in members.iter_mut().filter(|(_, member)| !member.is_empty()) {
                if is_secret_object && SECRET_OBJECT_FIELDS.has(key) {
                    member.set_mark(Mark::Guess);
                } else if is_secret_pair && PAIR_VALUES.has(key) {
                    mark_by_name(member, Named::default().member("secrets"));
                }
                mark_by_neighbours(member);
            }
        }
        Value::List(elements) => {
            let mut follows_a_secret_option = false;
            for element in elements {
                let text = element.as_str().unwrap_or_default();
                let is_option = text.starts_with("--") && !text.contains([' ', '=']);
                let is_secret_option = is_option && is_secret_name(text);

                if follows_a_secret_option && !is_option {
                    mark_by_name(element, Named::default().member("secret"));
                }
                follows_a_secret_option = is_secret_option;
                mark_by_neighbours(element);
            }
        }
        _ => {}
    }
}

/// Each element of a list took the marks of the one opposite, and of the first that had any.
pub fn spread_marks(from: &Value, to: &mut Value) {
    match (from, to) {
        (Value::Map(_), Value::Map(members)) => {
            for (key, member) in members {
                spread_marks(from.get(key), member);
            }
        }
        (Value::List(sources), Value::List(elements)) => {
            let first_marked = sources.iter().find(|source| source.holds_secret());
            for (index, element) in elements.iter_mut().enumerate() {
                for source in sources.get(index).into_iter().chain(first_marked) {
                    spread_marks(source, element);
                }
            }
        }
        (_, to) => to.mark_like(from),
    }
}
