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

use super::evaluate::Evaluator;
use super::expression::flag;
use super::goal::Key;
use super::node::{Comprehension, Env, Node, PartialValue, Provenance, Trace, sorted};
use crate::functions::Failure;
use crate::hcl::syntax::{For, Span};

impl<'s> Evaluator<'s> {
    pub(super) fn comprehension(&self, span: Span, parts: &'s For, env: &Env<'s>) -> Trace<'s> {
        let collection = self.eval(&parts.collection, env);
        let mut gathered = Gathered::default();

        if collection.is_invalid() || collection.scalar().is_some() {
            gathered.has_failed = true;
            gathered.undecided.push(collection.clone());
        } else if collection.is_known() {
            let kept = self.kept_keys(parts, &collection, env);
            for source in kept.unwrap_or_else(|| collection.keys().collect()) {
                let (key, value) = self.entry(&collection, source.clone());
                self.gather(parts, &bind(parts, env, key, value), source, &mut gathered);
            }
        } else {
            // The body is still evaluated once, to learn what the unknown result depends on.
            let any = self.derived(Span::NOWHERE, vec![collection.clone()]);
            gathered.undecided.push(any.clone());
            self.gather(
                parts,
                &bind(parts, env, any.clone(), any),
                Key::Index(0),
                &mut gathered,
            );
        }

        let (shape, sources) = self.assemble(parts, &mut gathered);
        let comprehension = Comprehension {
            parts,
            env: env.clone(),
            collection,
            sources,
            undecided: gathered.undecided,
        };
        Node::new(
            span,
            shape,
            Provenance::Comprehension(Box::new(comprehension)),
        )
    }

    /// Evaluates the body for the element at `source`, whose names `env` has, and adds what it yields.
    fn gather(&self, parts: &'s For, env: &Env<'s>, source: Key, gathered: &mut Gathered<'s>) {
        let mut is_surely_kept = true;
        if let Some(condition) = &parts.condition {
            let condition = self.eval(condition, env);
            match flag(&condition) {
                Ok(true) => {}
                Ok(false) => return,
                Err(failure) => {
                    is_surely_kept = false;
                    gathered.has_failed |= failure == Failure::Invalid;
                    gathered.undecided.push(condition);
                }
            }
        }

        let key = parts.key.as_ref().map(|key| self.eval(key, env));
        let value = self.eval(&parts.value, env);
        for part in key.iter().chain([&value]) {
            if part.is_invalid() {
                gathered.has_failed |= is_surely_kept;
                gathered.undecided.push(part.clone());
            }
        }

        if let Some(key) = &key
            && key.text().is_none()
        {
            gathered.undecided.push(key.clone());
        }
        gathered.items.push(LoopResult { source, key, value });
    }

    /// The result of a `for` expression, and the source of each of its children.
    fn assemble(&self, parts: &For, gathered: &mut Gathered<'s>) -> (PartialValue<'s>, Vec<Key>) {
        let items = std::mem::take(&mut gathered.items);

        if !gathered.undecided.is_empty() {
            for item in items {
                gathered.undecided.extend(item.key);
                gathered.undecided.push(item.value);
            }
            let shape = if gathered.has_failed {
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
struct Gathered<'s> {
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
