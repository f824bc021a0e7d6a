//! Following a name and the attributes, indexes and splats after it.

use std::rc::Rc;

use super::Evaluator;
use super::scenario::Scenario;
use super::scope::Repetition;
use crate::hcl::syntax::{Access, Block, Expr, ExprKind, Span};
use crate::model::Value;
use crate::trace::Key;
use crate::trace::node::{Env, Hop, Node, PartialValue, Provenance, Scope, Trace};

impl<'s> Evaluator<'s> {
    pub(super) fn traversal(
        &self,
        span: Span,
        base: &'s Expr,
        accesses: &'s [Access],
        env: &Env<'s>,
    ) -> Trace<'s> {
        let ExprKind::Variable(root) = &base.kind else {
            return self.through(span, None, self.follow(self.eval(base, env), accesses, env));
        };

        let name = name_in(accesses.first());
        let is_named = match env.bound(root) {
            Some(_) => root == "each" && name == "value",
            None => matches!(&**root, "var" | "local" | "module"),
        };
        let hop = is_named.then_some(Hop { span, root, name });

        let (value, used) = self.start(root, accesses, env);
        let value = value.unwrap_or_else(|| self.unknown(Span::NOWHERE));
        let rest = accesses.get(used..).unwrap_or_default();
        self.through(span, hop, self.follow(value, rest, env))
    }

    /// What a traversal starts from, and how many of its accesses name that.
    fn start(
        &self,
        root: &str,
        accesses: &'s [Access],
        env: &Env<'s>,
    ) -> (Option<Trace<'s>>, usize) {
        if let Some(value) = env.bound(root) {
            return (Some(value.clone()), 0);
        }

        let scope = &env.scope;
        let name = name_in(accesses.first());
        if let Some(context) = &scope.terragrunt
            && !matches!(root, "local" | "dependency")
        {
            return (self.terragrunt_name(context, root), 0);
        }

        match root {
            "var" => (self.variable(scope, name), 1),
            "local" => (self.local(scope, name), 1),
            "module" => {
                let (value, used) =
                    self.module_output(name, accesses.get(1..).unwrap_or_default(), env);
                (value, used + 1)
            }
            "terraform" | "tofu" if name == "workspace" => (self.workspace(), 1),
            "path" => (self.path(scope, name), 1),
            "terraform" | "tofu" | "self" | "each" | "count" => (None, 0),
            "data" | "ephemeral" => {
                let resource = format!("{root}.{name}.{}", name_in(accesses.get(1)));
                (Some(self.referred(scope, &resource)), 2)
            }
            _ => (Some(self.referred(scope, &format!("{root}.{name}"))), 1),
        }
    }

    fn workspace(&self) -> Option<Trace<'s>> {
        let name = match &self.scenario {
            Scenario::Planned(_) => self.config.workspace(),
            Scenario::Other { workspace, .. } => workspace.clone(),
        };
        Some(self.constant(&Value::string(name?)))
    }

    /// The output that `accesses` name in a call, and how many of them that took. One output is evaluated
    /// alone, because two modules may each use an output of the other.
    fn module_output(
        &self,
        name: &str,
        accesses: &'s [Access],
        env: &Env<'s>,
    ) -> (Option<Trace<'s>>, usize) {
        let scope = &env.scope;
        let Some(call) = scope.module.calls.get(name) else {
            return (None, 0);
        };
        let output = |key: Option<&Key>, output: &str| {
            self.output(&self.child_scope(scope, name, key)?, output)
        };

        if let [Access::Name(output_name), ..] = accesses {
            return (output(None, output_name), 1);
        }
        if let [Access::Index(index), Access::Name(output_name), ..] = accesses
            && let Some(key) = self.instance_key(scope, call, &self.eval(index, env))
        {
            return (output(Some(&key), output_name), 2);
        }
        (
            Some(self.remembered(scope, call, || self.whole_module(scope, name, call))),
            0,
        )
    }

    /// The key that `index` gives, unless it is known that there is no such instance.
    fn instance_key(&self, scope: &Rc<Scope<'s>>, call: &'s Block, index: &Node) -> Option<Key> {
        let text = index.text()?;

        match self.repetition(scope, call) {
            Repetition::ForEach(map) => {
                let is_missing =
                    matches!(map.shape, PartialValue::Map(_)) && map.member(text).is_none();
                (!is_missing).then(|| Key::name(text))
            }
            Repetition::Count(count) => {
                let position = text.parse().ok()?;
                let count = count.text().and_then(|count| count.parse::<usize>().ok());
                count
                    .is_none_or(|count| position < count)
                    .then_some(Key::Index(position))
            }
            Repetition::Single => None,
        }
    }

    fn whole_module(&self, scope: &Rc<Scope<'s>>, name: &str, call: &'s Block) -> Trace<'s> {
        let outputs = |key: Option<&Key>| {
            let Some(instance) = self.child_scope(scope, name, key) else {
                return self.unknown(Span::NOWHERE);
            };
            let names = instance.module.outputs.keys();
            let members =
                names.filter_map(|name| Some((name.into(), self.output(&instance, name)?)));
            self.assembled(PartialValue::map(members.collect()))
        };

        let repetition = self.repetition(scope, call);
        match &repetition {
            Repetition::Single => outputs(None),
            Repetition::Count(many) | Repetition::ForEach(many) => self
                .instances(&repetition, |key| outputs(Some(key)))
                .unwrap_or_else(|| self.derived(Span::NOWHERE, vec![many.clone(), outputs(None)])),
        }
    }

    fn follow(&self, mut value: Trace<'s>, accesses: &'s [Access], env: &Env<'s>) -> Trace<'s> {
        for (position, access) in accesses.iter().enumerate() {
            let rest = &accesses[position + 1..];
            value = match access {
                Access::Name(name) => self.select(&value, Key::name(name), None),
                Access::Index(index) => self.index(&value, self.eval(index, env)),
                Access::Splat => return self.splat(value, rest, env),
                Access::AttributeSplat(count) => {
                    let (for_each, for_all) = rest.split_at(rest.len().min(*count));
                    return self.follow(self.splat(value, for_each, env), for_all, env);
                }
            };
        }
        value
    }

    pub(super) fn index(&self, parent: &Trace<'s>, index: Trace<'s>) -> Trace<'s> {
        let Some(text) = index.text() else {
            let is_error = parent.is_invalid() || !matches!(index.shape, PartialValue::Opaque);
            let shape = if is_error {
                PartialValue::Invalid
            } else {
                PartialValue::Opaque
            };
            return Node::new(
                Span::NOWHERE,
                shape,
                Provenance::Derived(vec![parent.clone(), index]),
            );
        };

        let is_number = matches!(index.scalar(), Some(Value::Number(_)));
        let is_position = parent.elements().is_some() || (is_number && parent.members().is_none());
        let key = match text.parse() {
            Ok(position) if is_position => Key::Index(position),
            _ => Key::name(text),
        };

        let is_written = matches!(index.provenance, Provenance::Written(_));
        self.select(parent, key, (!is_written).then_some(index))
    }

    pub(super) fn select(
        &self,
        parent: &Trace<'s>,
        key: Key,
        computed_key: Option<Trace<'s>>,
    ) -> Trace<'s> {
        if let PartialValue::Opaque = parent.shape
            && let Provenance::Refers(reference) = &parent.definition().provenance
        {
            return self.inside(reference, &key);
        }
        Node::selected(parent, key, computed_key)
    }

    fn splat(&self, value: Trace<'s>, accesses: &'s [Access], env: &Env<'s>) -> Trace<'s> {
        let elements: Vec<Trace> = match &value.shape {
            PartialValue::List(_) | PartialValue::Set(_) => value
                .keys()
                .map(|key| Node::selected(&value, key, None))
                .collect(),
            PartialValue::Scalar(Value::Null) => Vec::new(),
            PartialValue::Scalar(_) | PartialValue::Map(_) | PartialValue::OpenMap(_) => {
                vec![value.clone()]
            }
            PartialValue::Invalid => return value,
            PartialValue::Opaque => {
                let any = match &value.definition().provenance {
                    Provenance::Refers(reference) => self.any_instance(reference),
                    _ => value.clone(),
                };
                let inputs = vec![self.follow(any, accesses, env)];
                return Node::new(
                    Span::NOWHERE,
                    PartialValue::Opaque,
                    Provenance::Call(SPLAT, inputs),
                );
            }
        };

        let elements: Rc<[Trace]> = elements
            .into_iter()
            .map(|element| self.follow(element, accesses, env))
            .collect();
        let has_failed = elements.iter().any(|element| element.is_invalid());
        let shape = if has_failed {
            PartialValue::Invalid
        } else {
            PartialValue::List(elements)
        };
        let inputs = if accesses.is_empty() {
            vec![value]
        } else {
            Vec::new()
        };
        Node::new(Span::NOWHERE, shape, Provenance::Call(SPLAT, inputs))
    }
}

/// A splat is traced as a call of this name.
pub const SPLAT: &str = "[*]";

fn name_in(access: Option<&Access>) -> &str {
    match access {
        Some(Access::Name(name)) => name,
        _ => "",
    }
}
