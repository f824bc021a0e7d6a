//! The secrets that are known, whose copies are looked for everywhere.

use rustc_hash::FxHashMap;

use super::copies::{Copies, SHORTEST, UNMISTAKABLE};
use super::place::Place;
use super::scan::{self, Guessing};
use super::{Redactor, looks};
use crate::document;
use crate::model::{Mark, Value};

/// How many lines of a long secret are looked for on their own.
const LINES: usize = 200;

/// What is claimed of a text. Of two claims, the one that is listed later wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    Guessed,
    Marked,
    /// It is marked only because of where it is kept, and the plan shows that it is no secret.
    Ordinary,
    /// A person said so, with a sensitive variable or a `hide` pattern.
    Declared,
}

impl Claim {
    fn mark(self) -> Option<Mark> {
        match self {
            Claim::Guessed => Some(Mark::Guess),
            Claim::Marked | Claim::Declared => Some(Mark::Terraform),
            Claim::Ordinary => None,
        }
    }
}

impl From<Mark> for Claim {
    fn from(mark: Mark) -> Claim {
        match mark {
            Mark::Guess => Claim::Guessed,
            Mark::Terraform => Claim::Marked,
        }
    }
}

/// The secrets that have been met so far.
#[derive(Debug, Default)]
pub struct SecretSet(FxHashMap<String, Claim>);

impl SecretSet {
    pub fn merge(mut self, mut other: SecretSet) -> SecretSet {
        if other.0.len() > self.0.len() {
            std::mem::swap(&mut self, &mut other);
        }
        for (secret, claim) in other.0 {
            self.insert(secret, claim);
        }
        self
    }

    /// Takes all of these for declared by a person, so that they stay secrets whatever the plan shows.
    pub(super) fn declared(mut self) -> SecretSet {
        for claim in self.0.values_mut() {
            *claim = Claim::Declared;
        }
        self
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Who says that `text` is a secret, if it is one.
    pub(super) fn mark_of(&self, text: &str) -> Option<Mark> {
        self.0.get(text)?.mark()
    }

    /// Takes another spelling of a secret, which is no ordinary word even if it has only letters.
    pub(super) fn add_spelling(&mut self, spelling: &Value, mark: Mark) {
        if let Some(text) = spelling.scalar().filter(|text| text.len() >= SHORTEST) {
            self.insert(text.to_owned(), mark.into());
        }
    }

    /// Takes the secrets whose copies a redactor hides. What is ordinary to it may be secret elsewhere.
    pub fn add_known_to(&mut self, redactor: &Redactor) {
        for (secret, mark) in redactor.secrets() {
            self.insert(secret.to_owned(), mark.into());
        }
    }

    pub(super) fn add_ordinary(&mut self, text: String) {
        self.insert(text, Claim::Ordinary);
    }

    pub(super) fn ordinary(&self) -> Vec<String> {
        let ordinary = self
            .0
            .iter()
            .filter(|(_, claim)| **claim == Claim::Ordinary);
        ordinary.map(|(text, _)| text.clone()).collect()
    }

    pub(super) fn into_marks(self) -> FxHashMap<String, Mark> {
        self.0
            .into_iter()
            .filter_map(|(secret, claim)| Some((secret, claim.mark()?)))
            .collect()
    }

    fn insert(&mut self, secret: String, claim: Claim) {
        let known = self.0.entry(secret).or_insert(claim);
        *known = claim.max(*known);
    }

    /// Takes whatever is marked in `value`.
    pub fn gather(&mut self, value: &Value) {
        self.gather_if(value, &|_| true);
    }

    /// Takes only those marked values that have a digit. It is for guesses that no row rests on,
    /// where a value without one is more likely a name.
    pub(super) fn gather_likely(&mut self, value: &Value) {
        let has_digit = |value: &Value| {
            let text = value.scalar().unwrap_or_default();
            text.contains(|letter: char| letter.is_ascii_digit())
        };
        self.gather_if(value, &|secret| secret.any(&has_digit));
    }

    fn gather_if(&mut self, value: &Value, is_wanted: &dyn Fn(&Value) -> bool) {
        match value {
            Value::Secret(mark, inner) if is_wanted(inner) => self.add(inner, *mark),
            Value::List(_) | Value::Map(_) => {
                for child in children(value) {
                    self.gather_if(child, is_wanted);
                }
            }
            _ => {}
        }
    }

    /// Takes all of `value`.
    pub fn add(&mut self, value: &Value, mark: Mark) {
        match value {
            Value::Secret(own, inner) => self.add(inner, mark.max(*own)),
            Value::String(text) | Value::Number(text) => self.add_text(value, text, mark),
            _ => {
                for child in children(value) {
                    self.add(child, mark);
                }
            }
        }
    }

    fn add_text(&mut self, value: &Value, text: &str, mark: Mark) {
        let is_known = self.0.get(text) >= Some(&mark.into());
        let is_trivial = text.len() < SHORTEST || looks::is_trivial(text);
        // A guess can be wrong, so it spreads only if it is no ordinary word.
        if is_known || is_trivial || (mark == Mark::Guess && !is_distinctive(text)) {
            return;
        }

        self.insert(text.to_owned(), mark.into());
        for part in parts(value, text) {
            if is_distinctive(&part) {
                self.insert(part, mark.into());
            }
        }
    }
}

/// The elements of a list, or the members of a map.
pub(super) fn children<'v, 'a>(value: &'v Value<'a>) -> impl Iterator<Item = &'v Value<'a>> {
    let members = value.members().iter().map(|(_, member)| member);
    value.elements().iter().chain(members)
}

/// The parts of a secret that can turn up without the rest, such as the password in a URL.
fn parts(value: &Value, text: &str) -> Vec<String> {
    if let Some(document) = value.document() {
        let mut inner = SecretSet::default();
        inner.add(&document, Mark::Guess);
        return inner.0.into_keys().collect();
    }

    let guessed = scan::find(text, Place::IDENTIFIER, &Copies::default(), Guessing::On);
    let mut parts: Vec<String> = guessed
        .into_iter()
        .map(|span| text[span].to_owned())
        .collect();

    // A heredoc indents the lines of a secret, so that the whole of it is no longer there to find.
    for line in text.lines().take(LINES).map(str::trim) {
        if line.len() >= 2 * UNMISTAKABLE && !line.starts_with("-----") {
            parts.push(line.to_owned());
        }
    }

    parts.push(text.trim().to_owned());
    parts.extend(document::decode_base64(text).and_then(|bytes| String::from_utf8(bytes).ok()));
    parts
}

/// Whether a text is too long and too odd to turn up elsewhere by chance.
pub(super) fn is_distinctive(text: &str) -> bool {
    text.len() >= UNMISTAKABLE && !text.bytes().all(|byte| byte.is_ascii_alphabetic())
}
