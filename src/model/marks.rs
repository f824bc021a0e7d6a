//! Passing the marks of secrets from one side of a change to another.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Mark, Value};

/// The members that say which element of a list this is.
const NAMES: [&str; 4] = ["name", "key", "Name", "Key"];

impl Value<'_> {
    /// Marks this value wherever `other` is marked.
    ///
    /// Terraform may mark only the old password or only the new one, and both must be hidden.
    pub(crate) fn mark_like(&mut self, other: &Value) {
        match (self, other) {
            (this, Value::Secret(mark, _)) => this.set_mark(*mark),
            (Value::Map(members), Value::Map(_)) => {
                for (key, member) in members {
                    member.mark_like(other.get(key));
                }
            }
            (Value::List(elements), Value::List(others)) => {
                let first_sensitive = others.iter().find(|other| other.is_sensitive());
                let guessed = GuessedElements::among(others);

                for (index, element) in elements.iter_mut().enumerate() {
                    guessed.mark(element);

                    // Elements shift, so Terraform's marks do not go by position alone.
                    let opposite = others.get(index).filter(|other| other.is_sensitive());
                    for other in opposite.into_iter().chain(first_sensitive) {
                        element.mark_like(other);
                    }
                }
            }
            // The shapes differ, so the secret could be any part of this value.
            (this, _) if other.holds_secret() && !this.is_empty() => this.set_mark(Mark::Terraform),
            _ => {}
        }
    }

    /// Whether Terraform marks any part of this value.
    pub(crate) fn is_sensitive(&self) -> bool {
        self.any(&|inner| inner.mark() == Some(Mark::Terraform))
    }
}

/// The elements of one side's list that hold a guessed secret.
///
/// A guess passes to an element of another side only if that may be the same element:
///
/// ```text
/// live      {name: DB_PASSWORD, value: plum}
/// planned   {name: DB_LOGIN, value: plum}       hidden: it was renamed
///           {name: PORT, value: 8080}           shown: another name, and another value
/// ```
#[derive(Default)]
pub struct GuessedElements<'v> {
    by_name: FxHashMap<&'v str, &'v Value<'v>>,
    by_secret: FxHashMap<&'v str, &'v Value<'v>>,
    /// One for each set of members that is marked. An element with no name could be any of these.
    nameless: FxHashMap<Vec<&'v str>, &'v Value<'v>>,
    /// Each of these is its own counterpart.
    elements: FxHashSet<&'v Value<'v>>,
}

impl<'v> GuessedElements<'v> {
    pub fn among(elements: impl IntoIterator<Item = &'v Value<'v>, IntoIter: Clone>) -> Self {
        /// Real lists have one or two kinds of element. The limit keeps the time linear.
        const MOST_KINDS: usize = 16;

        let elements = elements.into_iter();
        let mut guessed = GuessedElements::default();

        for element in elements.clone() {
            if !element.any(&|inner| inner.mark() == Some(Mark::Guess)) {
                continue;
            }

            let marked = parts(element).filter(|(_, part)| part.holds_secret());
            for text in marked.clone().filter_map(|(_, part)| part.scalar()) {
                guessed.by_secret.insert(text, element);
            }
            if let Some(name) = name_of(element) {
                guessed.by_name.insert(name, element);
            } else if guessed.nameless.len() < MOST_KINDS {
                let kind = marked.map(|(key, _)| key).collect();
                guessed.nameless.entry(kind).or_insert(element);
            }
        }

        if !guessed.nameless.is_empty() {
            guessed.elements = elements.collect();
        }
        guessed
    }

    /// Gives `element` the marks of those that it may be.
    pub fn mark(&self, element: &mut Value) {
        let texts = parts(element).filter_map(|(_, part)| part.scalar());
        let mut counterparts: Vec<&'v Value<'v>> = texts
            .filter_map(|text| self.by_secret.get(text).copied())
            .collect();

        match name_of(element) {
            Some(name) => counterparts.extend(self.by_name.get(name)),
            None if self.elements.contains(&*element) => {}
            None => counterparts.extend(self.nameless.values()),
        }
        for counterpart in counterparts {
            element.mark_like(counterpart);
        }
    }
}

/// An element itself, under no key, and then its members.
fn parts<'v>(element: &'v Value<'v>) -> impl Iterator<Item = (&'v str, &'v Value<'v>)> + Clone {
    let members = element.members().iter();
    std::iter::once(("", element)).chain(members.map(|(key, member)| (&**key, member)))
}

fn name_of<'v>(element: &'v Value) -> Option<&'v str> {
    let mut names = NAMES.iter().filter_map(|key| element.get(key).as_str());
    names.find(|name| !name.is_empty())
}
