//! Evaluating `for` expressions. Each part of the result remembers the element that gave it:
//!
//! ```text
//! [for name, queue in var.queues : queue.delay if queue.enabled]
//!
//! var.queues   { a = { enabled = false, … }, b = { enabled = true, delay = 5 } }
//! result       [5]
//! sources      ["b"]
//! ```
//!
//! So a goal for the result's first element becomes a goal for `var.queues["b"].delay`.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::Evaluator;
use super::expression::truth_of;
use crate::functions::Failure;
use crate::hcl::syntax::{For, Span};
use crate::trace::Key;
use crate::trace::node::{
    Comprehension, Env, KeyedChild, Node, PartialValue, Provenance, Trace, sorted,
};

/// What the rounds of a `for` expression have given so far.
#[derive(Default)]
struct ForResults<'s> {
    kept: Vec<Round<'s>>,
    /// The values that keep the result from being known.
    undecided: Vec<Trace<'s>>,
    has_failed: bool,
}

/// What one element gave.
struct Round<'s> {
    source: Key,
    key: Option<Trace<'s>>,
    value: Trace<'s>,
}

impl<'s> Evaluator<'s> {
    pub(super) fn for_expression(&self, span: Span, parts: &'s For, env: &Env<'s>) -> Trace<'s> {
        let collection = self.eval(&parts.collection, env);
        let mut rounds = ForResults::default();

        if collection.is_invalid() || collection.scalar().is_some() {
            rounds.has_failed = true;
            rounds.undecided.push(collection.clone());
        } else if collection.is_known() {
            let kept = self.keys_by_index(parts, &collection, env);
            for source in kept.unwrap_or_else(|| collection.keys().collect()) {
                let entry = KeyedChild::of(&collection, source.clone());
                self.run_round(parts, &bind(parts, env, entry), source, &mut rounds);
            }
        } else {
            let any = KeyedChild::any_of(&collection);
            rounds.undecided.push(any.value.clone());
            self.run_round(parts, &bind(parts, env, any), Key::Index(0), &mut rounds);
        }

        let (shape, sources) = rounds.take_result(parts);
        let comprehension = Box::new(Comprehension {
            parts,
            env: env.clone(),
            collection,
            sources,
            undecided: rounds.undecided,
        });
        Node::new(span, shape, Provenance::Comprehension(comprehension))
    }

    /// Evaluates the condition and the body for the element at `source`, whose names `env` has.
    fn run_round(&self, parts: &'s For, env: &Env<'s>, source: Key, rounds: &mut ForResults<'s>) {
        let mut is_surely_kept = true;
        if let Some(condition) = &parts.condition {
            let condition = self.eval(condition, env);
            match truth_of(&condition) {
                Ok(true) => {}
                Ok(false) => return,
                Err(failure) => {
                    is_surely_kept = false;
                    rounds.has_failed |= failure == Failure::Invalid;
                    rounds.undecided.push(condition);
                }
            }
        }

        let key = parts.key.as_ref().map(|key| self.eval(key, env));
        let value = self.eval(&parts.value, env);
        for part in key.iter().chain([&value]) {
            if part.is_invalid() {
                rounds.has_failed |= is_surely_kept;
                rounds.undecided.push(part.clone());
            }
        }

        if let Some(key) = &key
            && key.text().is_none()
        {
            rounds.undecided.push(key.clone());
        }
        rounds.kept.push(Round { source, key, value });
    }
}

impl<'s> ForResults<'s> {
    /// The result, and the source of each of its children. If it is not known, all that the rounds
    /// gave joins `undecided`.
    fn take_result(&mut self, parts: &For) -> (PartialValue<'s>, Vec<Key>) {
        let kept = std::mem::take(&mut self.kept);

        if !self.undecided.is_empty() {
            for round in kept {
                self.undecided.extend(round.key);
                self.undecided.push(round.value);
            }
            let shape = if self.has_failed {
                PartialValue::Invalid
            } else {
                PartialValue::Opaque
            };
            return (shape, Vec::new());
        }

        if parts.key.is_none() {
            as_list(kept)
        } else if parts.groups {
            (as_groups(kept), Vec::new())
        } else {
            as_map(kept)
        }
    }
}

impl Round<'_> {
    fn name(&self) -> Cow<'static, str> {
        let name = self.key.as_ref().and_then(|key| key.text());
        name.unwrap_or_default().to_owned().into()
    }
}

fn as_list(rounds: Vec<Round>) -> (PartialValue, Vec<Key>) {
    let (sources, elements): (_, Vec<_>) = rounds
        .into_iter()
        .map(|round| (round.source, round.value))
        .unzip();
    (PartialValue::List(elements.into()), sources)
}

fn as_groups(rounds: Vec<Round>) -> PartialValue {
    let mut groups: BTreeMap<Cow<str>, Vec<Trace>> = BTreeMap::new();
    for round in rounds {
        groups.entry(round.name()).or_default().push(round.value);
    }

    let members = groups
        .into_iter()
        .map(|(name, group)| (name, Node::assembled(PartialValue::List(group.into()))));
    PartialValue::map(members.collect())
}

fn as_map(rounds: Vec<Round>) -> (PartialValue, Vec<Key>) {
    let count = rounds.len();
    let named = sorted(
        rounds
            .into_iter()
            .map(|round| (round.name(), round))
            .collect(),
    );

    // Without `...`, two results with one key are an error.
    if named.len() < count {
        return (PartialValue::Invalid, Vec::new());
    }

    let (sources, members) = named
        .into_iter()
        .map(|(name, round)| (round.source, (name, round.value)))
        .unzip();
    (PartialValue::map(members), sources)
}

/// The names that a `for` expression sees for one entry.
pub fn bind<'s>(parts: &'s For, env: &Env<'s>, entry: KeyedChild<'s>) -> Env<'s> {
    entry.bind(env, parts.key_name.as_deref(), &parts.value_name)
}
