//! Instances of modules and resources, and the locals and outputs of each module instance.

use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;

use super::Evaluator;
use crate::hcl::syntax::{Block, Span};
use crate::model::Address;
use crate::trace::Key;
use crate::trace::node::Caller;
use crate::trace::node::{Env, MOST_VALUES, Node, PartialValue, Provenance, Scope, Trace};

/// What makes the instances of a block.
pub enum Repetition<'s> {
    Single,
    Count(Trace<'s>),
    ForEach(Trace<'s>),
}

impl Repetition<'_> {
    /// The keys of a repeated block's instances, if they are known.
    pub fn keys(&self) -> Option<Vec<Key>> {
        match self {
            Repetition::Single => None,
            Repetition::Count(count) => {
                let count: usize = count.text()?.parse().ok()?;
                (count <= MOST_VALUES).then(|| (0..count).map(Key::Index).collect())
            }
            Repetition::ForEach(collection) => match collection.elements() {
                Some(elements) => elements
                    .iter()
                    .map(|element| element.text().map(Key::name))
                    .collect(),
                None if collection.is_known() => {
                    collection.members().map(|_| collection.keys().collect())
                }
                None => None,
            },
        }
    }
}

impl<'s> Evaluator<'s> {
    pub(super) fn root_scope(&self) -> Option<Rc<Scope<'s>>> {
        self.scope(String::new(), || Some((String::new(), None)))
    }

    /// The scope of the module instance that holds this resource.
    pub(in crate::trace) fn scope_of(&self, address: &Address) -> Option<Rc<Scope<'s>>> {
        let mut scope = self.root_scope()?;
        for call in &address.modules {
            let key = call.key.as_ref().map(Key::of_instance);
            scope = self.child_scope(&scope, call.name, key.as_ref())?;
        }
        Some(scope)
    }

    /// One instance of the module that `parent` calls by `name`. Without a key, a repeated module
    /// stands for any of its instances.
    pub(super) fn child_scope(
        &self,
        parent: &Rc<Scope<'s>>,
        name: &str,
        key: Option<&Key>,
    ) -> Option<Rc<Scope<'s>>> {
        let prefix = format!("{}module.{name}{}.", parent.prefix, suffix(key));

        self.scope(prefix, || {
            let call = parent.module.calls.get(name)?;
            let env = self.instance(parent, call, key);
            let block_prefix = format!("{}module.{name}.", parent.block_prefix);
            Some((block_prefix, Some(Caller { call, env })))
        })
    }

    fn scope(
        &self,
        prefix: String,
        describe: impl FnOnce() -> Option<(String, Option<Caller<'s>>)>,
    ) -> Option<Rc<Scope<'s>>> {
        if let Some(scope) = self.scopes.borrow().get(&prefix) {
            return Some(scope.clone());
        }

        let (block_prefix, caller) = describe()?;
        let scope = Rc::new(Scope {
            module: self.config.module(&block_prefix)?,
            block_prefix,
            prefix: prefix.clone(),
            caller,
            terragrunt: None,
            known: RefCell::default(),
        });
        Some(
            self.scopes
                .borrow_mut()
                .entry(prefix)
                .or_insert(scope)
                .clone(),
        )
    }

    pub(in crate::trace) fn repetition(
        &self,
        scope: &Rc<Scope<'s>>,
        block: &'s Block,
    ) -> Repetition<'s> {
        let value = |expr| self.remembered(scope, expr, || self.eval(expr, &Env::of(scope)));

        match (block.body.get("for_each"), block.body.get("count")) {
            (Some(for_each), _) => Repetition::ForEach(value(for_each)),
            (None, Some(count)) => Repetition::Count(value(count)),
            (None, None) => Repetition::Single,
        }
    }

    /// The names that one instance of a resource or module call sees.
    pub(super) fn instance(
        &self,
        scope: &Rc<Scope<'s>>,
        block: &'s Block,
        key: Option<&Key>,
    ) -> Env<'s> {
        let env = Env::of(scope);
        let shape = key.map_or(PartialValue::Opaque, |key| {
            PartialValue::Scalar(key.value())
        });
        let own_key = Node::new(Span::NOWHERE, shape, Provenance::InstanceKey);
        if block.body.get("for_each").is_none() {
            return env.with("count", self.record([("index", own_key)]));
        }

        let value = match (self.repetition(scope, block), key) {
            (Repetition::ForEach(map), Some(key)) if map.elements().is_none() => {
                self.select(&map, key.clone(), None)
            }
            (Repetition::ForEach(collection), None) => {
                self.derived(Span::NOWHERE, vec![collection])
            }
            _ => own_key.clone(),
        };
        env.with("each", self.record([("key", own_key), ("value", value)]))
    }

    pub(super) fn record<const N: usize>(&self, members: [(&'s str, Trace<'s>); N]) -> Trace<'s> {
        let members = members.map(|(name, value)| (Cow::Borrowed(name), value));
        self.assembled(PartialValue::map(members.into()))
    }

    /// A repeated block as the list or map of its instances, if their keys are known.
    pub(super) fn instances(
        &self,
        repetition: &Repetition<'s>,
        instance: impl Fn(&Key) -> Trace<'s>,
    ) -> Option<Trace<'s>> {
        let keys = repetition.keys()?;

        let shape = if let Repetition::Count(_) = repetition {
            PartialValue::List(keys.iter().map(instance).collect())
        } else {
            let name = |key: &Key| key.value().scalar().unwrap_or_default().to_owned().into();
            PartialValue::map(keys.iter().map(|key| (name(key), instance(key))).collect())
        };
        Some(self.assembled(shape))
    }

    /// Evaluates a definition once for each scope. A definition that needs itself is not known.
    pub(super) fn remembered<T>(
        &self,
        scope: &Scope<'s>,
        definition: &T,
        evaluate: impl FnOnce() -> Trace<'s>,
    ) -> Trace<'s> {
        let key = std::ptr::from_ref(definition).cast();
        if let Some(known) = scope.known.borrow().get(&key) {
            return known.clone();
        }

        scope
            .known
            .borrow_mut()
            .insert(key, self.unknown(Span::NOWHERE));
        let value = evaluate();
        scope.known.borrow_mut().insert(key, value.clone());
        value
    }

    pub(super) fn local(&self, scope: &Rc<Scope<'s>>, name: &str) -> Option<Trace<'s>> {
        let expr = scope.module.locals.get(name)?;
        Some(self.remembered(scope, expr, || self.eval(expr, &Env::of(scope))))
    }

    pub(super) fn output(&self, scope: &Rc<Scope<'s>>, name: &str) -> Option<Trace<'s>> {
        let expr = scope.module.outputs.get(name)?.body.get("value")?;
        Some(self.remembered(scope, expr, || self.eval(expr, &Env::of(scope))))
    }
}

/// What an instance's key adds to its address.
pub fn suffix(key: Option<&Key>) -> String {
    key.map(|key| key.segment().to_string()).unwrap_or_default()
}
