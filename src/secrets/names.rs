//! What a name says of its value.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::words::*;

/// Longer texts are not names.
const LONGEST: usize = 128;
/// How many verdicts a thread remembers before it starts afresh.
const REMEMBERED: usize = 1 << 14;

/// What a name says of the value under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// All of it is secret, whatever the names inside: a Kubernetes Secret's `data`.
    Content,
    /// It is secret, and so is whatever it holds that does not describe it: `credentials`.
    Collection,
    /// `secrets`, which is a collection if it has keys, and otherwise a list of names.
    Store,
    /// `password`
    Secret,
    /// It is secret unless it reads as words: `routing_key`.
    Suspect,
    /// `key` or `code`, which is suspect in a URL or among secrets.
    Vague,
    /// `login` or `users`, which holds a password if it holds `user:password`.
    Logins,
    Plain,
    /// A map whose keys the user chooses: `environment_variables`.
    FreeForm,
    /// `token_url`
    About,
    /// What it holds only names a secret: `secretKeyRef`.
    Reference,
    /// It may look random, and is no secret: `commit`.
    Identifier,
}

/// What a name says by itself, whatever stands around it.
#[derive(Clone, Copy)]
pub struct Name {
    pub role: Role,
    /// It is a word such as `value`, which may have the real name beside it.
    pub is_bare_value: bool,
    pub has_capital: bool,
    pub has_small_letter: bool,
}

impl Name {
    /// Judges a name, and remembers the answer, since a plan has few names and many values.
    pub fn of(name: &str) -> Name {
        thread_local! {
            static VERDICTS: RefCell<FxHashMap<Box<str>, Name>> = RefCell::default();
        }
        if name.len() > LONGEST {
            return Name::with_role(name, Role::Plain);
        }

        VERDICTS.with_borrow_mut(|verdicts| {
            if let Some(verdict) = verdicts.get(name) {
                return *verdict;
            }
            if verdicts.len() == REMEMBERED {
                verdicts.clear();
            }

            let verdict = Name::with_role(name, judge(name));
            verdicts.insert(name.into(), verdict);
            verdict
        })
    }

    fn with_role(name: &str, role: Role) -> Name {
        Name {
            role,
            is_bare_value: PAIR_VALUES.contains(&name),
            has_capital: name.bytes().any(|byte| byte.is_ascii_uppercase()),
            has_small_letter: name.bytes().any(|byte| byte.is_ascii_lowercase()),
        }
    }
}

impl Role {
    pub fn of(name: &str) -> Role {
        Name::of(name).role
    }

    /// Whether the name alone makes a scalar a secret.
    pub fn is_secret(self) -> bool {
        matches!(self, Role::Content | Role::Collection | Role::Secret)
    }
}

/// Works out the role of a name.
///
/// As in English, the last word says what a thing is: `token_policies` are policies, and `policy_token` is a token.
fn judge(name: &str) -> Role {
    match name {
        "stringData" => return Role::Content,
        "KEY" => return Role::Suspect,
        _ if REFERENCE_NAMES.has(name) => return Role::Reference,
        _ if HARMLESS_NAMES.has_any_case(name) => return Role::About,
        _ if name.starts_with("checksum/") => return Role::Identifier,
        _ if CREDENTIAL_FILES.has(name) => return Role::Secret,
        _ => {}
    }

    let all_words = words(name);
    let mut words: Vec<&str> = all_words.iter().map(|word| stem(word)).collect();
    while words.len() > 1 && words.last().is_some_and(|last| QUALIFIERS.has(last)) {
        words.pop();
    }
    // A `header` may be the name of one, but a `header_value` is not.
    let is_value = all_words.last().is_some_and(|last| stem(last) == "value");
    if is_value && words.len() > 1 && words.last() == Some(&"header") {
        words.pop();
    }
    let Some((&last, earlier)) = words.split_last() else {
        return Role::Plain;
    };

    let role = by_last_word(last, earlier).unwrap_or_else(|| by_any_word(name, &words));
    // An annotation such as `nginx.ingress.kubernetes.io/auth-secret` has the name of one.
    let names_a_secret = last == "secret" && name.contains(".io/");
    let is_switch = earlier.iter().any(|word| SWITCHES.has(word));
    // A header of one's own has a key only to prove who is calling.
    let is_header = earlier.contains(&"x");
    let is_proof = (is_header && last == "key" && role == Role::Suspect)
        || (PROOFS.has(last) && (is_header || earlier.contains(&"webhook")));

    if role.is_secret() && (names_a_secret || is_switch) {
        Role::Suspect
    } else if is_proof {
        Role::Secret
    } else {
        role
    }
}

fn by_last_word(last: &str, earlier: &[&str]) -> Option<Role> {
    let before = earlier.last().copied().unwrap_or_default();

    Some(match (before, last) {
        ("", "key" | "code" | "k") => Role::Vague,
        ("", "keys") => Role::Suspect,
        ("secret" | "session" | "activation", "id") => Role::Suspect,
        ("webhook" | "hook", "url" | "uri") => Role::Suspect,
        ("secret" | "seed" | "recovery" | "pass", "phrase")
        | ("access" | "invite" | "recovery", "code") => Role::Secret,
        ("auth", "users") | ("", "secure") => Role::Collection,
        // `tokenSecretKey` says under which key of a Secret the token is.
        ("secret", "key")
            if earlier
                .iter()
                .rev()
                .nth(1)
                .is_some_and(|word| PASSWORDS.ends(word) || *word == "token") =>
        {
            Role::Suspect
        }
        ("existing", "secret") => Role::About,
        ("snmp", "community") => Role::Secret,
        (_, "login" | "logins" | "users" | "accounts") => Role::Logins,
        ("canonical", "user") => Role::Identifier,
        (_, "hash") if is_secret_word(before) => Role::Secret,
        (_, "sha" | "md" | "digest") if PASSWORDS.ends(before) => Role::Secret,
        (_, "secret" | "secrets") if NAMED_SECRETS.has(before) => Role::Suspect,
        (_, "secrets") => Role::Store,
        (_, "keys") if SECRET_KEYS.has(before) => Role::Collection,
        (_, "key" | "keys") => key_role(before),
        _ if last.ends_with("key") && !IDENTIFIERS.has(last) => {
            key_role(last.trim_end_matches("key"))
        }
        _ if COLLECTIONS.has(last) => Role::Collection,
        _ if is_secret_word(last) => Role::Secret,
        _ if REFERENCES.has(last) => Role::Reference,
        _ if OWNERS.has(last) && (is_secret_word(before) || before == "key") => Role::About,
        _ if IDENTIFIERS.has(last) || last.ends_with("hash") || last.ends_with("sum") => {
            Role::Identifier
        }
        _ if FREE_FORM.has(last) => Role::FreeForm,
        _ if ABOUT.has(last) => Role::About,
        _ => return None,
    })
}

/// The role of a name that ends in `key`, by the word before that.
fn key_role(kind: &str) -> Role {
    if SECRET_KEYS.has(kind) {
        Role::Secret
    } else if PUBLIC_KEYS.has(kind) {
        Role::Identifier
    } else if FIELD_KEYS.has(kind) {
        Role::About
    } else {
        Role::Suspect
    }
}

/// The role of a name whose last word says nothing, such as `PASSWORD_ADMIN` or `TOKEN_GITHUB`.
fn by_any_word(name: &str, words: &[&str]) -> Role {
    let is_suspect = |word: &&str| {
        is_secret_word(word)
            || SUSPECTS.has(word)
            || COLLECTIONS.has(word)
            || matches!(*word, "key" | "secrets")
    };

    // A variable such as `SECRET_PARTNER` holds one, and an attribute such as `secret_scanning` does not.
    let is_variable = !name.contains(char::is_lowercase);
    let is_password = |word: &&str| {
        PASSWORDS.ends(word) || (is_variable && matches!(*word, "secret" | "pass" | "pwd"))
    };

    if words.iter().any(is_password) {
        Role::Secret
    } else if words.iter().any(is_suspect) {
        Role::Suspect
    } else if words.iter().any(|word| IDENTIFIER_KINDS.has(word)) && words[0] != "id" {
        Role::Identifier
    } else {
        Role::Plain
    }
}

fn is_secret_word(word: &str) -> bool {
    let sounds_like_one = SECRETS.has(word) || PASSWORDS.ends(word) || SECRET_ENDINGS.ends(word);
    sounds_like_one && !HARMLESS_NAMES.has(word)
}

/// A word without its number: `password2` is a password, and `sha256` a sha.
fn stem(word: &str) -> &str {
    match word.trim_end_matches(|last: char| last.is_ascii_digit()) {
        "" => "v",
        "s" => word,
        stem => stem,
    }
}

/// Splits `dbPassword`, `DBPassword`, `DB_PASSWORD` and `/db/password` alike.
pub fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();

    for run in name.split(|letter: char| !letter.is_ascii_alphanumeric()) {
        let bytes = run.as_bytes();
        let mut start = 0;
        for at in 1..=bytes.len() {
            let starts_a_word = bytes.get(at).is_none_or(|byte| {
                let is_capitalised = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
                let is_plural = &bytes[at + 1..] == b"s";
                byte.is_ascii_uppercase()
                    && (!bytes[at - 1].is_ascii_uppercase() || (is_capitalised && !is_plural))
            });
            if starts_a_word {
                words.push(run[start..at].to_ascii_lowercase());
                start = at;
            }
        }
    }
    words
}

/// The last word of a provider's attribute.
pub fn last_word(attribute: &str) -> &str {
    attribute.rsplit('_').next().unwrap_or_default()
}

/// Whether a key is too short or too plain to hide, even when some secret equals it.
pub fn is_plain_key(text: &str) -> bool {
    text.len() < 6
        || text
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte == b'_')
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

/// Splits the name off the end of `text`, past any quotes and spaces that follow it.
pub fn split_off_name(text: &str) -> (&str, &str) {
    let text = text.trim_end_matches([' ', '\t', '"', '\'', '\\', ']']);
    let length = text
        .bytes()
        .rev()
        .take(LONGEST)
        .take_while(|byte| is_name_byte(*byte))
        .count();
    text.split_at(text.len() - length)
}

/// The name at the end of a text, as in `NAME=`, `"name": "` or `--name `.
pub fn name_before(before: &str) -> Option<&str> {
    let before = &before[before.floor_char_boundary(before.len().saturating_sub(2 * LONGEST))..];
    let before = before.trim_end_matches([' ', '"', '\'', '\\', '[']);
    let assigned = before.strip_suffix(['=', ':']);

    let (_, name) = split_off_name(assigned.unwrap_or(before));
    (assigned.is_some() || name.starts_with("--")).then_some(name)
}
