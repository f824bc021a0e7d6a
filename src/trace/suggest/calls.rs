//! Goals for the results of functions.
//!
//! Few functions have a rule of their own. For any other, each argument gets a few guesses made from the wanted
//! result, and the function is called to see which are right.

use std::rc::Rc;

use super::{Rank, Suggester, Suggestions, gives, ranked, typed_like};
use crate::functions;
use crate::model::Value;
use crate::trace::Key;
use crate::trace::amendment::Site;
use crate::trace::evaluate::traversal::SPLAT;
use crate::trace::goal::{Goal, Insertion, ValueChange};
use crate::trace::node::{Node, PartialValue, Provenance, Trace};

/// Functions that undo each other, where the main argument comes last.
const INVERSES: [[&str; 2]; 3] = [
    ["split", "join"],
    ["base64encode", "base64decode"],
    ["jsondecode", "jsonencode"],
];

/// Functions whose result holds the elements of their list arguments.
const KEEPING_ELEMENTS: [&str; 8] = [
    "concat", "compact", "distinct", "toset", "tolist", "sort", "reverse", "setunion",
];

/// The most elements of a list argument that get guesses of their own.
const GUESSED_ELEMENTS: usize = 64;

impl<'s> Suggester<'_, 's> {
    pub(super) fn call(
        &mut self,
        node: &Trace<'s>,
        name: &str,
        arguments: &[Trace<'s>],
        goal: &Goal,
    ) -> Suggestions<'s> {
        let mut suggestions = match (name, arguments) {
            ("merge", _) => self.merge(node, arguments, goal),
            ("try" | "coalesce" | "coalescelist" | "lookup" | "tomap", _) => arguments
                .iter()
                .flat_map(|option| self.reach(option, goal))
                .collect(),
            ("flatten", [lists]) if goal.path.is_empty() => self.flatten(lists, goal),
            ("zipmap", [_, values])
                if goal
                    .path
                    .first()
                    .is_some_and(|key| node.child(key).is_none()) =>
            {
                let new = Insertion {
                    element: Rc::new(goal.below(1).applied_to(Value::Null)),
                    before: None,
                    is_alone: false,
                };
                self.reach(values, &Goal::here(ValueChange::Insert(new)))
            }
            (SPLAT, [value]) if goal.path.is_empty() && value.elements().is_none() => {
                self.only_element(arguments, goal)
            }
            (SPLAT, [list]) if goal.path.is_empty() => self.reach(list, goal),
            _ if goal.path.is_empty() && KEEPING_ELEMENTS.contains(&name) => {
                self.elements_of(node, arguments, goal)
            }
            _ => self.child_of_result(node, arguments, goal),
        };

        if suggestions.is_empty() {
            suggestions = self.guessed(node, name, arguments, goal);
        }
        suggestions.extend(self.wrapped(node, goal));
        suggestions
    }

    /// Suggestions for the result of `merge`. A key is changed in the map that gives it, or in one
    /// that comes later. The last is the most specific.
    fn merge(&mut self, node: &Trace<'s>, maps: &[Trace<'s>], goal: &Goal) -> Suggestions<'s> {
        let Some(key) = goal.path.first() else {
            return goal
                .replacement()
                .map(|value| self.part_by_part(node, value))
                .unwrap_or_default();
        };

        let giver = maps.iter().rposition(|map| map.child(key).is_some());
        let mut suggestions = giver
            .map(|giver| self.reach(&maps[giver], goal))
            .unwrap_or_default();

        let override_goal = match node.child(key) {
            _ if goal.change == ValueChange::Remove && goal.path.len() == 1 => None,
            Some(old) => self
                .overriding(&goal.below(1), old)
                .map(|whole| whole.under(&goal.path[..1])),
            None => Some(goal.clone()),
        };
        if let Some(goal) = override_goal {
            // Guesses at how the old value was made must leave room for the plain override.
            suggestions.truncate(super::SUGGESTIONS / 3);

            let rank = if giver.is_some() {
                Rank::NewInput
            } else {
                Rank::InPlace
            };
            for later in maps[giver.map_or(0, |giver| giver + 1)..].iter().rev() {
                suggestions.extend(ranked(self.reach(later, &goal), rank));
            }
        }
        suggestions
    }

    /// Modules write `flatten([var.x])` for an input that is one object or a list of them.
    fn flatten(&mut self, lists: &Trace<'s>, goal: &Goal) -> Suggestions<'s> {
        let parts: Vec<Trace> = match &lists.provenance {
            Provenance::BrokenList(parts) => parts.clone(),
            _ => lists
                .keys()
                .map(|key| Node::selected(lists, key, None))
                .collect(),
        };

        let mut suggestions = Vec::new();
        for part in parts.iter().rev().take(GUESSED_ELEMENTS) {
            match (&goal.change, &part.shape) {
                (ValueChange::Insert(_), PartialValue::Map(_)) if parts.len() == 1 => {
                    if let Some(only) = part.value_within(super::COPIED_VALUES) {
                        suggestions.extend(
                            self.reach(part, &Goal::set(goal.applied_to(Value::List(vec![only])))),
                        );
                    }
                }
                (ValueChange::Insert(new), _) if new.is_alone && part.elements().is_none() => {
                    suggestions.extend(self.only_element(std::slice::from_ref(part), goal));
                    suggestions.extend(self.reach(part, goal));
                }
                (_, PartialValue::Map(_)) => {}
                _ if parts.len() == 1 => suggestions.extend(self.reach(part, goal)),
                (ValueChange::Insert(new), _) => {
                    suggestions.extend(self.reach(part, &at_the_end(new)))
                }
                _ => {}
            }
        }

        if let ValueChange::Insert(new) = &goal.change {
            suggestions.extend(self.reach(lists, &at_the_end(new)));
        }
        suggestions
    }

    /// The goal is about all of a list that holds the elements of `lists`.
    fn elements_of(
        &mut self,
        node: &Node<'s>,
        lists: &[Trace<'s>],
        goal: &Goal,
    ) -> Suggestions<'s> {
        let ValueChange::Insert(new) = &goal.change else {
            return match lists {
                [only] if only.children().count() == node.children().count() => {
                    self.reach(only, goal)
                }
                _ if goal.replacement().is_some() => lists
                    .iter()
                    .rev()
                    .flat_map(|list| self.reach(list, goal))
                    .collect(),
                _ => Vec::new(),
            };
        };

        // A set has an order of its own, which says nothing of where the author wants the element.
        let is_set = matches!(node.shape, PartialValue::Set(_));
        let next = match new.before {
            Some(position) if !is_set => node.child(&Key::Index(position)),
            _ => None,
        };

        let position_in = |list: &Node| {
            list.children()
                .position(|old| next.is_some_and(|next| old.fingerprint() == next.fingerprint()))
        };
        let mut lists: Vec<&Trace> = lists.iter().rev().collect();
        lists.sort_by_key(|list| position_in(list).is_none());

        let mut suggestions = Vec::new();
        for list in lists {
            let before = position_in(list);
            suggestions.extend(self.reach(
                list,
                &Goal::here(ValueChange::Insert(Insertion {
                    before,
                    ..new.clone()
                })),
            ));
        }
        suggestions
    }

    /// The goal is about one child. If the function did not keep its history, an equal child of an argument has it.
    fn child_of_result(
        &mut self,
        node: &Node<'s>,
        arguments: &[Trace<'s>],
        goal: &Goal,
    ) -> Suggestions<'s> {
        let Some(child) = goal.path.first().and_then(|key| node.child(key)) else {
            return Vec::new();
        };
        if !matches!(child.provenance, Provenance::Derived(_)) {
            return self.descend(node, goal);
        }

        let mut suggestions = Vec::new();
        for argument in arguments {
            let mut children = argument.keys().zip(argument.children());
            if let Some((key, _)) =
                children.find(|(_, other)| other.fingerprint() == child.fingerprint())
            {
                suggestions.extend(self.reach(argument, &goal.below(1).under(&[key])));
            }
        }
        suggestions
    }

    fn guessed(
        &mut self,
        node: &Node<'s>,
        name: &str,
        arguments: &[Trace<'s>],
        goal: &Goal,
    ) -> Suggestions<'s> {
        let result = node.value().unwrap_or(Value::Null);
        let wanted = goal.applied_to(result.clone());
        let old_text = node.descendant(&goal.path).and_then(Node::text);
        let new_text = goal
            .below(goal.path.len())
            .replacement()
            .and_then(|new| Some(new.scalar()?.to_owned()));
        let values: Vec<Value> = arguments
            .iter()
            .map(|argument| argument.value().unwrap_or(Value::Unknown))
            .collect();

        let mut suggestions = Vec::new();
        for (position, argument) in arguments.iter().enumerate().rev() {
            let mut guesses = vec![Goal::set(wanted.clone())];
            guesses.extend(inverted(name, &values[..position], &wanted).map(Goal::set));
            guesses.extend(probed(name, &values, position, &wanted).map(Goal::set));
            if let (Some(old), Some(new)) = (old_text, &new_text) {
                guesses.extend(text_guesses(argument, old, new));
            }

            let is_right = |guess: &Goal| {
                let mut tried = values.clone();
                guess.apply(&mut tried[position]);
                let outcome = functions::call(name, &tried);
                outcome.is_ok_and(|outcome| gives(&self.evaluator.constant(&outcome), &wanted))
            };
            // A literal beside other arguments, such as a format, is the module's way and not a setting.
            let is_fixed = matches!(argument.provenance, Provenance::Written(_))
                && argument.scalar().is_some();
            let rank = if is_fixed && arguments.len() > 1 {
                Rank::Fallback
            } else {
                Rank::InPlace
            };
            guesses.dedup();
            let right: Vec<Goal> = guesses.into_iter().filter(is_right).collect();
            for guess in right {
                let rank = if adds_words_to_an_element(argument, &guess) {
                    Rank::Fallback
                } else {
                    rank
                };
                suggestions.extend(ranked(self.reach(argument, &guess), rank));
            }
        }

        let is_literal = |argument: &Trace| matches!(argument.provenance, Provenance::Written(expr) if expr.is_constant());
        if suggestions.is_empty() && node.scalar().is_some() && arguments.iter().all(is_literal) {
            suggestions = self.amend(
                Site::Expression(node.span),
                Goal::set(wanted),
                Rank::Fallback,
            );
        }
        suggestions
    }
}

/// Whether a guess puts more words into one element of a list, which is seldom meant.
///
/// `join("-", ["a", "c"])` gives `a-b-c` if `a` becomes `a-b`, but more likely the list lacks an
/// element.
fn adds_words_to_an_element(argument: &Node, guess: &Goal) -> bool {
    let words = |text: &str| text.split(|letter: char| !letter.is_alphanumeric()).count();
    let old = argument.descendant(&guess.path).and_then(Node::text);

    match (&guess.change, old) {
        (ValueChange::Set(new), Some(old)) if !guess.path.is_empty() => {
            new.scalar().map(words) > Some(words(old))
        }
        _ => false,
    }
}

fn at_the_end(new: &Insertion) -> Goal {
    Goal::here(ValueChange::Insert(Insertion {
        before: None,
        ..new.clone()
    }))
}

fn inverted(
    name: &str,
    leading: &[Value<'static>],
    wanted: &Value<'static>,
) -> Option<Value<'static>> {
    let pair = INVERSES.iter().find(|pair| pair.contains(&name))?;
    let inverse = pair.iter().find(|other| **other != name)?;
    functions::call(inverse, &[leading, std::slice::from_ref(wanted)].concat()).ok()
}

/// The argument that gives `wanted`, if the function only puts text around it, or around each of its elements.
///
/// A call with a marker shows that text: `formatlist("id-%s", [MARKER])` gives `["id-" MARKER]`.
fn probed(
    name: &str,
    arguments: &[Value<'static>],
    position: usize,
    wanted: &Value<'static>,
) -> Option<Value<'static>> {
    const MARKER: &str = "\u{e000}";
    let marker = Value::string(MARKER);

    let mut marked = arguments.to_vec();
    marked[position] = if wanted.is_list() {
        Value::List(vec![marker])
    } else {
        marker
    };
    let result = functions::call(name, &marked).ok()?;
    let (before, after) = result
        .elements()
        .first()
        .unwrap_or(&result)
        .as_str()?
        .split_once(MARKER)?;

    let inside = |text: &Value| {
        Some(Value::string(
            text.as_str()?
                .strip_prefix(before)?
                .strip_suffix(after)?
                .to_owned(),
        ))
    };
    match wanted {
        Value::List(elements) => elements
            .iter()
            .map(inside)
            .collect::<Option<_>>()
            .map(Value::List),
        scalar => inside(scalar),
    }
}

/// Changes to an argument, or to one of its elements, that may turn the result `old` into `new`.
fn text_guesses(argument: &Node, old: &str, new: &str) -> Vec<Goal> {
    let elements = argument
        .keys()
        .zip(argument.children())
        .take(GUESSED_ELEMENTS);
    let parts = std::iter::once((Vec::new(), argument))
        .chain(elements.map(|(key, child)| (vec![key], &**child)));
    let (old_words, new_words) = differing_words(old, new);

    let mut guesses = Vec::new();
    for (path, part) in parts {
        let Some(text) = part.text() else { continue };
        let mut guess = |text: &str| {
            guesses.push(Goal::set(typed_like(part, &Value::string(text))).under(&path))
        };

        // The result holds the argument, as `format("%s-x", a)` does.
        if let Some((before, after)) = old.split_once(text)
            && let Some(inner) = new
                .strip_prefix(before)
                .and_then(|rest| rest.strip_suffix(after))
        {
            guess(inner);
        }
        // The argument holds the words that differ, as the format itself does.
        if let Some((before, after)) = text.rsplit_once(old_words) {
            guess(&format!("{before}{new_words}{after}"));
            guess(&text.replacen(old_words, new_words, 1));
        }
        guess(new_words);
    }
    guesses
}

/// What is left of each text without the whole words that both start and end with.
///
/// `main-db-1a` and `main-data-1a` give `db` and `data`.
fn differing_words<'t>(old: &'t str, new: &'t str) -> (&'t str, &'t str) {
    let is_separator = |letter: char| !letter.is_alphanumeric();
    let same_length = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
        pairs
            .take_while(|(a, b)| a == b)
            .map(|(a, _)| a.len_utf8())
            .sum()
    };

    let start = same_length(&mut old.chars().zip(new.chars()));
    let start = old[..start]
        .trim_end_matches(|letter| !is_separator(letter))
        .len();
    let (old, new) = (&old[start..], &new[start..]);

    let end = same_length(&mut old.chars().rev().zip(new.chars().rev()));
    let end = old[old.len() - end..]
        .trim_start_matches(|letter| !is_separator(letter))
        .len();
    (&old[..old.len() - end], &new[..new.len() - end])
}
