//! Instances of modules and resources, and the locals and outputs of each module instance.

use std::cell::RefCell;
use std::rc::Rc;

use super::Evaluator;
use crate::hcl::syntax::{Block, Expr, Span};
use crate::model::Address;
use crate::trace::Key;
use crate::trace::node::{Caller, Env, MOST_VALUES, Node, PartialValue, Provenance, Scope, Trace};

/// What makes the instances of a block.
pub enum Repetition<'s> {
    Single,
    Count(Trace<'s>),
    ForEach(Trace<'s>),
}

impl<'s> Repetition<'s> {
    /// The keys of a repeated block's instances, if they are known.
    pub fn keys(&self) -> Option<Vec<Key>> {
        match self {
            Repetition::Single => None,
            Repetition::Count(count) => {
                let count: usize = count.text()?.parse().ok()?;
                (count <= MOST_VALUES).then(|| (0..count).map(Key::Index).collect())
            }
            Repetition::ForEach(collection) => match &collection.shape {
                PartialValue::List(elements) | PartialValue::Set(elements) => {
                    let names = elements.iter().map(|element| element.text().map(Key::name));
                    names.collect()
                }
                PartialValue::Map(_) => Some(collection.keys().collect()),
                _ => None,
            },
        }
    }

    /// The repeated block as the list or map of its instances, if their keys are known.
    pub fn instances(&self, instance: impl Fn(&Key) -> Trace<'s>) -> Option<Trace<'s>> {
        let keys = self.keys()?;

        let shape = if let Repetition::Count(_) = self {
            PartialValue::List(keys.iter().map(instance).collect())
        } else {
            let name = |key: &Key| key.value().scalar().unwrap_or_default().to_owned().into();
            PartialValue::map(keys.iter().map(|key| (name(key), instance(key))).collect())
        };
        Some(Node::assembled(shape))
    }
}

impl<'s> Evaluator<'s> {
    pub(super) fn root_scope(&self) -> Option<Rc<Scope<'s>>> {
        self.known_scope("")
            .or_else(|| self.add_scope(String::new(), String::new(), None))
    }

    /// The scope of the module instance that holds this resource.
    pub(in crate::trace) fn scope_of(&self, address: &Address) -> Option<Rc<Scope<'s>>> {
        if let Some(scope) = self.known_scope(address.module_prefix()) {
            return Some(scope);
        }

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
        let prefix = [&parent.prefix, "module.", name, &suffix(key), "."].concat();

        if let Some(scope) = self.known_scope(&prefix) {
            return Some(scope);
        }

        let call = parent.module.calls.get(name)?;
        let env = self.instance_env(parent, call, key);
        let block_prefix = [&parent.block_prefix, "module.", name, "."].concat();
        self.add_scope(prefix, block_prefix, Some(Caller { call, env }))
    }

    fn known_scope(&self, prefix: &str) -> Option<Rc<Scope<'s>>> {
        self.scopes.borrow().get(prefix).cloned()
    }

    fn add_scope(
        &self,
        prefix: String,
        block_prefix: String,
        caller: Option<Caller<'s>>,
    ) -> Option<Rc<Scope<'s>>> {
        let scope = Rc::new(Scope {
            module: self.config.module(&block_prefix)?,
            block_prefix,
            prefix: prefix.clone(),
            caller,
            terragrunt: None,
            known: RefCell::default(),
        });

        // Evaluating the call's `for_each` may have made this scope already.
        let mut scopes = self.scopes.borrow_mut();
        Some(scopes.entry(prefix).or_insert(scope).clone())
    }

    pub(in crate::trace) fn repetition(
        &self,
        scope: &Rc<Scope<'s>>,
        block: &'s Block,
    ) -> Repetition<'s> {
        let value = |expr| self.eval_once(expr, &Env::of(scope));

        match (block.body.get("for_each"), block.body.get("count")) {
            (Some(for_each), _) => Repetition::ForEach(value(for_each)),
            (None, Some(count)) => Repetition::Count(value(count)),
            (None, None) => Repetition::Single,
        }
    }

    /// The names that one instance of a resource or module call sees, with `each` or `count`.
    /// Without a key, it is any instance.
    pub(super) fn instance_env(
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
            return env.with("count", Node::record([("index", own_key)]));
        }

        let value = match (self.repetition(scope, block), key) {
            (Repetition::ForEach(map), Some(key)) if map.elements().is_none() => {
                self.select(&map, key.clone())
            }
            (Repetition::ForEach(collection), None) => {
                Node::derived(Span::NOWHERE, vec![collection])
            }
            // The elements of a set are their own keys.
            _ => own_key.clone(),
        };
        env.with("each", Node::record([("key", own_key), ("value", value)]))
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
            .insert(key, Node::unknown(Span::NOWHERE));
        let value = evaluate();
        scope.known.borrow_mut().insert(key, value.clone());
        value
    }

    /// The value of an expression that sees no names but its scope's, and so has only one there.
    pub(super) fn eval_once(&self, expr: &'s Expr, env: &Env<'s>) -> Trace<'s> {
        self.remembered(&env.scope, expr, || self.eval(expr, env))
    }

    pub(super) fn local(&self, scope: &Rc<Scope<'s>>, name: &str) -> Option<Trace<'s>> {
        let expr = scope.module.locals.get(name)?;
        Some(self.eval_once(expr, &Env::of(scope)))
    }

    /// The scope's locals, as a map.
    pub(super) fn all_locals(&self, scope: &Rc<Scope<'s>>) -> Trace<'s> {
        let names = scope.module.locals.keys();
        let locals = names.filter_map(|name| Some((name.into(), self.local(scope, name)?)));
        Node::assembled(PartialValue::map(locals.collect()))
    }

    pub(super) fn output(&self, scope: &Rc<Scope<'s>>, name: &str) -> Option<Trace<'s>> {
        let expr = scope.module.outputs.get(name)?.body.get("value")?;
        Some(self.eval_once(expr, &Env::of(scope)))
    }
}

/// What an instance's key adds to its address.
pub fn suffix(key: Option<&Key>) -> String {
    key.map(|key| key.segment().to_string()).unwrap_or_default()
}
