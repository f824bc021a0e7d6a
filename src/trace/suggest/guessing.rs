//! Goals for the result of any pure function, by guessing and checking.
//!
//! Each argument gets a few guesses that are made from the wanted result, and the function is
//! called to see which are right. To turn `upper(var.env)` from `DEV` into `PROD`, the guess `PROD`
//! is right, so it becomes the goal for `var.env`. For `format("%s-db", var.env)` and `prod-db`,
//! the guess `prod-db` is wrong, and `prod` is right.

use super::{Rank, Suggester, Suggestions, gives, no_better_than, typed_like};
use crate::functions;
use crate::model::Value;
use crate::trace::amendment::Site;
use crate::trace::goal::{Goal, ValueChange};
use crate::trace::node::{Node, Provenance, Trace};

/// Functions that undo each other, where the main argument comes last.
const INVERSES: [[&str; 2]; 3] = [
    ["split", "join"],
    ["base64encode", "base64decode"],
    ["jsondecode", "jsonencode"],
];

/// The most elements of a list argument that get guesses of their own.
pub(super) const MOST_GUESSED_ELEMENTS: usize = 64;

/// A call, as plain values, and the result that it is to have.
struct WantedCall<'c> {
    name: &'c str,
    arguments: Vec<Value<'static>>,
    result: Value<'static>,
    /// The text at the goal's path now, and the text that it is to be.
    old_text: Option<&'c str>,
    new_text: Option<&'c str>,
}

impl<'s> Suggester<'_, 's> {
    pub(super) fn guess_arguments(
        &mut self,
        node: &Node<'s>,
        name: &str,
        arguments: &[Trace<'s>],
        goal: &Goal,
    ) -> Suggestions<'s> {
        let call = WantedCall::of(node, name, arguments, goal);

        let mut suggestions = Vec::new();
        for (position, argument) in arguments.iter().enumerate().rev() {
            // A literal beside other arguments, such as a format, is the module's way and not a
            // setting.
            let is_fixed =
                arguments.len() > 1 && argument.is_written() && argument.scalar().is_some();

            for guess in call.right_guesses(position, argument) {
                let mut found = self.for_goal(argument, &guess);
                if is_fixed || adds_words_to_an_element(argument, &guess) {
                    found = no_better_than(found, Rank::Fallback);
                }
                suggestions.extend(found);
            }
        }

        // A call of literals alone can give way to its result.
        if suggestions.is_empty() && node.scalar().is_some() && arguments.iter().all(is_constant) {
            let site = Site::Expression(node.span);
            return self.amend(site, Goal::set(call.result), Rank::Fallback);
        }
        suggestions
    }
}

impl<'c> WantedCall<'c> {
    fn of(node: &'c Node, name: &'c str, arguments: &[Trace], goal: &'c Goal) -> WantedCall<'c> {
        let values = arguments
            .iter()
            .map(|argument| argument.value().unwrap_or(Value::Unknown));
        WantedCall {
            name,
            arguments: values.collect(),
            result: goal.applied_to(node.value().unwrap_or(Value::Null)),
            old_text: node.descendant(&goal.path).and_then(Node::text),
            new_text: match &goal.change {
                ValueChange::Set(new) => new.scalar(),
                _ => None,
            },
        }
    }

    /// The goals for the argument at `position` with which the call gives the wanted result.
    fn right_guesses(&self, position: usize, argument: &Node) -> Vec<Goal> {
        let mut guesses = vec![Goal::set(self.result.clone())];
        guesses.extend(self.inverted(position).map(Goal::set));
        guesses.extend(self.probed(position).map(Goal::set));
        if let (Some(old), Some(new)) = (self.old_text, self.new_text) {
            guesses.extend(text_guesses(argument, old, new));
        }

        guesses.dedup();
        guesses.retain(|guess| self.is_right(position, guess));
        guesses
    }

    fn is_right(&self, position: usize, guess: &Goal) -> bool {
        let mut arguments = self.arguments.clone();
        guess.apply(&mut arguments[position]);

        let outcome = functions::call(self.name, &arguments);
        outcome.is_ok_and(|result| gives(&Node::constant(&result), &self.result))
    }

    /// What the function's inverse, if it has one, makes of the wanted result.
    fn inverted(&self, position: usize) -> Option<Value<'static>> {
        let pair = INVERSES.iter().find(|pair| pair.contains(&self.name))?;
        let inverse = pair.iter().find(|other| **other != self.name)?;

        let mut arguments = self.arguments[..position].to_vec();
        arguments.push(self.result.clone());
        functions::call(inverse, &arguments).ok()
    }

    /// The argument that gives the wanted result, if the function only puts text around it, or
    /// around each of its elements.
    ///
    /// A call with a marker shows that text: `formatlist("id-%s", [MARKER])` gives
    /// `["id-" MARKER]`.
    fn probed(&self, position: usize) -> Option<Value<'static>> {
        const MARKER: &str = "\u{e000}";
        let mut marker = Value::string(MARKER);
        if self.result.is_list() {
            marker = Value::List(vec![marker]);
        }

        let mut arguments = self.arguments.clone();
        arguments[position] = marker;
        let marked = functions::call(self.name, &arguments).ok()?;
        let marked = marked.elements().first().unwrap_or(&marked);
        let (before, after) = marked.as_str()?.split_once(MARKER)?;

        let inside = |text: &Value| {
            let inside = text.as_str()?.strip_prefix(before)?.strip_suffix(after)?;
            Some(Value::string(inside.to_owned()))
        };
        match &self.result {
            Value::List(elements) => {
                let insides: Option<Vec<Value>> = elements.iter().map(inside).collect();
                insides.map(Value::List)
            }
            scalar => inside(scalar),
        }
    }
}

fn is_constant(argument: &Trace) -> bool {
    matches!(argument.provenance, Provenance::Written(expr) if expr.is_constant())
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

/// Changes to an argument, or to one of its elements, that may turn the result `old` into `new`.
fn text_guesses(argument: &Node, old: &str, new: &str) -> Vec<Goal> {
    let mut guesses = other_texts(argument, old, new);

    let children = argument.keys().zip(argument.children());
    for (key, child) in children.take(MOST_GUESSED_ELEMENTS) {
        for guess in other_texts(child, old, new) {
            guesses.push(guess.under(std::slice::from_ref(&key)));
        }
    }
    guesses
}

/// Texts for one scalar that may turn the result `old` into `new`.
fn other_texts(scalar: &Node, old: &str, new: &str) -> Vec<Goal> {
    let Some(text) = scalar.text() else {
        return Vec::new();
    };
    let mut texts = Vec::new();

    // The result holds the argument, as `format("%s-x", a)` does.
    if let Some((before, after)) = old.split_once(text)
        && let Some(rest) = new.strip_prefix(before)
        && let Some(inner) = rest.strip_suffix(after)
    {
        texts.push(inner.to_owned());
    }

    // The argument holds the words that differ, as the format itself does.
    let (old_words, new_words) = differing_words(old, new);
    if let Some((before, after)) = text.rsplit_once(old_words) {
        texts.push(format!("{before}{new_words}{after}"));
        texts.push(text.replacen(old_words, new_words, 1));
    }
    texts.push(new_words.to_owned());

    let values = texts.into_iter().map(Value::string);
    values
        .map(|value| Goal::set(typed_like(scalar, &value)))
        .collect()
}

/// What is left of each text without the whole words that both start and end with.
///
/// `main-db-1a` and `main-data-1a` give `db` and `data`.
fn differing_words<'t>(old: &'t str, new: &'t str) -> (&'t str, &'t str) {
    let same_start = &old[..shared_length(old.chars(), new.chars())];
    let start = same_start.trim_end_matches(char::is_alphanumeric).len();
    let old = &old[start..];
    let new = &new[start..];

    let same_end = &old[old.len() - shared_length(old.chars().rev(), new.chars().rev())..];
    let end = same_end.trim_start_matches(char::is_alphanumeric).len();
    (&old[..old.len() - end], &new[..new.len() - end])
}

/// How many bytes the two have in common before they first differ.
fn shared_length(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
    let shared = a.zip(b).take_while(|(a, b)| a == b);
    shared.map(|(letter, _)| letter.len_utf8()).sum()
}
