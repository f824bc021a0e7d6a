//! A value that takes the place of a secret, or whose place a secret takes, is a secret too.
//!
//! Only the new value of a rotated password is in a variable, and so only that is known:
//!
//! ```text
//! live      ["x", "old-password"]    hidden, because it goes where the copy comes
//! planned   ["x", "new-password"]    hidden, as a copy of var.db_password
//! ```

use rustc_hash::FxHashMap;

use super::copies::Copies;
use super::secret_set::{children, is_distinctive};
use super::{SecretRules, SecretSet};
use crate::model::{GuessedElements, Mark, Path, Sides, Step, Value};

/// How many texts of one list are compared with all its others. The limit keeps the time linear.
const MOST_TEXTS: usize = 16;

/// Marks the counterparts of copies, and gathers them so that their own copies can be hidden.
pub struct Counterparts<'r> {
    pub(super) copies: &'r Copies,
    pub(super) rules: &'r SecretRules,
    pub found: SecretSet,
}

/// The rows of the elements that come or go in one list.
struct ListRows<'v, 'a> {
    /// The weakest mark that hides in this list.
    weakest: Mark,
    elements: Vec<&'v mut Sides<Value<'a>>>,
}

impl Counterparts<'_> {
    /// Marks the counterparts in the rows of one resource.
    pub fn mark<'v, 'a: 'v>(
        &mut self,
        address: &str,
        rows: impl Iterator<Item = (&'v Path<'a>, &'v mut Sides<Value<'a>>)>,
    ) {
        if self.copies.is_empty() {
            return;
        }

        let mut lists: FxHashMap<&[Step], ListRows> = FxHashMap::default();
        for (path, values) in rows {
            let weakest = self.rules.guessing(address, path).weakest_mark();
            self.in_row(values, weakest);

            // An element that comes and one that goes are two rows.
            if let [list @ .., Step::Index(_)] = &path.0[..]
                && values.each().contains(&&Value::Absent)
            {
                let rows = lists.entry(list).or_insert(ListRows {
                    weakest,
                    elements: Vec::new(),
                });
                rows.elements.push(values);
            }
        }

        for mut list in lists.into_values() {
            if list.elements.len() > 1 {
                self.in_list(&mut list.elements, list.weakest);
            }
        }
    }

    /// Marks what stands opposite a copy on the other sides of one row.
    fn in_row(&mut self, values: &mut Sides<Value>, weakest: Mark) {
        // Two of the three sides are nearly always equal.
        let Sides {
            state,
            live,
            planned,
        } = &*values;
        let holds_own_copy = |side| side != live && self.holds_copy(side, weakest);
        if !self.holds_copy(live, weakest) && !holds_own_copy(state) && !holds_own_copy(planned) {
            return;
        }

        for side in 0..values.each().len() {
            let Some(holder) = self.holder(values.each()[side], weakest) else {
                continue;
            };

            for value in values.each_mut() {
                if !value.is_empty() && !value.eq_ignoring_marks(&holder) {
                    value.mark_like(&holder);
                    self.found.gather(value);
                    self.in_text(value, &holder, weakest);
                }
            }
        }
    }

    /// Marks the elements that one side lacks, where that side has an element with a copy instead.
    fn in_list(&mut self, elements: &mut [&mut Sides<Value>], weakest: Mark) {
        for side in 0..elements[0].each().len() {
            let holders: Vec<Value> = elements
                .iter()
                .filter_map(|values| self.holder(values.each()[side], weakest))
                .collect();
            if holders.is_empty() {
                continue;
            }

            let guessed = GuessedElements::among(&holders);
            for values in elements.iter_mut() {
                // Two elements of one list never replace each other.
                if *values.each()[side] != Value::Absent {
                    continue;
                }
                for value in values.each_mut() {
                    guessed.mark(value);
                    self.found.gather(value);
                    for holder in holders.iter().take(MOST_TEXTS) {
                        self.in_text(value, holder, weakest);
                    }
                }
            }
        }
    }

    /// Finds `old` in `run old -v`, where `holder` is `run new -v` and `new` is a secret.
    fn in_text(&mut self, value: &mut Value, holder: &Value, weakest: Mark) {
        let (Value::String(text), Value::String(other)) = (&*value, holder) else {
            return;
        };

        let mut spans = Vec::new();
        self.copies.find(other, weakest, &mut spans);
        let replaced = spans.iter().find_map(|span| {
            text.strip_prefix(&other[..span.start])?
                .strip_suffix(&other[span.end..])
        });

        match replaced {
            None | Some("") => {}
            Some(part) if self.copies.is_secret(part, weakest) => {}
            Some(part) if is_distinctive(part) && weakest == Mark::Guess => {
                self.found.add(&Value::string(part), Mark::Guess);
            }
            // Its copies would not be looked for, so it is hidden with all that is around it.
            Some(_) => value.set_mark(Mark::Guess),
        }
    }

    /// The value with its whole copies marked, if it has a copy that is not marked yet.
    fn holder<'a>(&self, value: &Value<'a>, weakest: Mark) -> Option<Value<'a>> {
        if !self.holds_copy(value, weakest) {
            return None;
        }

        let mut holder = value.clone();
        self.mark_copies(&mut holder, weakest);
        Some(holder)
    }

    fn holds_copy(&self, value: &Value, weakest: Mark) -> bool {
        match value {
            Value::String(text) | Value::Number(text) => {
                self.copies.any_in(text, weakest) || self.copies.is_secret(text, weakest)
            }
            Value::Secret(..) => false,
            _ => children(value).any(|child| self.holds_copy(child, weakest)),
        }
    }

    fn mark_copies(&self, value: &mut Value, weakest: Mark) {
        match value {
            Value::String(text) | Value::Number(text) if self.copies.is_secret(text, weakest) => {
                value.set_mark(Mark::Guess);
            }
            Value::List(elements) => {
                for element in elements {
                    self.mark_copies(element, weakest);
                }
            }
            Value::Map(members) => {
                for (_, member) in members {
                    self.mark_copies(member, weakest);
                }
            }
            _ => {}
        }
    }
}
