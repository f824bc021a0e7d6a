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
use super::expression::flag;
use crate::functions::Failure;
use crate::hcl::syntax::{For, Span};
use crate::trace::Key;
use crate::trace::node::{Comprehension, Env, Node, PartialValue, Provenance, Trace, sorted};

impl<'s> Evaluator<'s> {
    pub(super) fn comprehension(&self, span: Span, parts: &'s For, env: &Env<'s>) -> Trace<'s> {
        let collection = self.eval(&parts.collection, env);
        let mut yielded = Yielded::default();

        if collection.is_invalid() || collection.scalar().is_some() {
            yielded.has_failed = true;
            yielded.undecided.push(collection.clone());
        } else if collection.is_known() {
            let kept = self.kept_keys(parts, &collection, env);
            for source in kept.unwrap_or_else(|| collection.keys().collect()) {
                let (key, value) = self.entry(&collection, source.clone());
                self.gather(parts, &bind(parts, env, key, value), source, &mut yielded);
            }
        } else {
            // The body is still evaluated once, to learn what the unknown result depends on.
            let any = self.derived(Span::NOWHERE, vec![collection.clone()]);
            yielded.undecided.push(any.clone());
            self.gather(
                parts,
                &bind(parts, env, any.clone(), any),
                Key::Index(0),
                &mut yielded,
            );
        }

        let (shape, sources) = self.assemble(parts, &mut yielded);
        let comprehension = Comprehension {
            parts,
            env: env.clone(),
            collection,
            sources,
            undecided: yielded.undecided,
        };
        Node::new(
            span,
            shape,
            Provenance::Comprehension(Box::new(comprehension)),
        )
    }

    /// Evaluates the body for the element at `source`, whose names `env` has, and adds what it yields.
    fn gather(&self, parts: &'s For, env: &Env<'s>, source: Key, yielded: &mut Yielded<'s>) {
        let mut is_surely_kept = true;
        if let Some(condition) = &parts.condition {
            let condition = self.eval(condition, env);
            match flag(&condition) {
                Ok(true) => {}
                Ok(false) => return,
                Err(failure) => {
                    is_surely_kept = false;
                    yielded.has_failed |= failure == Failure::Invalid;
                    yielded.undecided.push(condition);
                }
            }
        }

        let key = parts.key.as_ref().map(|key| self.eval(key, env));
        let value = self.eval(&parts.value, env);
        for part in key.iter().chain([&value]) {
            if part.is_invalid() {
                yielded.has_failed |= is_surely_kept;
                yielded.undecided.push(part.clone());
            }
        }

        if let Some(key) = &key
            && key.text().is_none()
        {
            yielded.undecided.push(key.clone());
        }
        yielded.items.push(LoopResult { source, key, value });
    }

    /// The result of a `for` expression, and the source of each of its children.
    fn assemble(&self, parts: &For, yielded: &mut Yielded<'s>) -> (PartialValue<'s>, Vec<Key>) {
        let items = std::mem::take(&mut yielded.items);

        if !yielded.undecided.is_empty() {
            for item in items {
                yielded.undecided.extend(item.key);
                yielded.undecided.push(item.value);
            }
            let shape = if yielded.has_failed {
                PartialValue::Invalid
            } else {
                PartialValue::Opaque
            };
            return (shape, Vec::new());
        }

        if parts.key.is_none() {
            let (sources, elements): (_, Vec<_>) = items
                .into_iter()
                .map(|item| (item.source, item.value))
                .unzip();
            return (PartialValue::List(elements.into()), sources);
        }

        if parts.groups {
            let mut groups: BTreeMap<Cow<str>, Vec<Trace>> = BTreeMap::new();
            for item in items {
                groups.entry(item.name()).or_default().push(item.value);
            }
            let members = groups
                .into_iter()
                .map(|(name, group)| (name, self.assembled(PartialValue::List(group.into()))));
            return (PartialValue::map(members.collect()), Vec::new());
        }

        // Without `...`, two results with one key are an error.
        let count = items.len();
        let named = sorted(items.into_iter().map(|item| (item.name(), item)).collect());
        if named.len() < count {
            return (PartialValue::Invalid, Vec::new());
        }
        let (sources, members) = named
            .into_iter()
            .map(|(name, item)| (item.source, (name, item.value)))
            .unzip();
        (PartialValue::map(members), sources)
    }
}

/// What a `for` expression has yielded so far.
#[derive(Default)]
struct Yielded<'s> {
    items: Vec<LoopResult<'s>>,
    /// The values that keep the result from being known.
    undecided: Vec<Trace<'s>>,
    has_failed: bool,
}

struct LoopResult<'s> {
    source: Key,
    key: Option<Trace<'s>>,
    value: Trace<'s>,
}

impl LoopResult<'_> {
    fn name(&self) -> Cow<'static, str> {
        let name = self.key.as_ref().and_then(|key| key.text());
        name.unwrap_or_default().to_owned().into()
    }
}

/// The names that a `for` expression sees for one element.
pub fn bind<'s>(parts: &'s For, env: &Env<'s>, key: Trace<'s>, value: Trace<'s>) -> Env<'s> {
    let env = env.with(&parts.value_name, value);
    match &parts.key_name {
        Some(name) => env.with(name, key),
        None => env,
    }
}
