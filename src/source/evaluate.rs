//! Evaluating the code as far as it goes without providers, and keeping track of how.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Source;
use super::scope::{Env, Scope};
use super::syntax::{Access, Block, Expr, For, Kind, Piece, Span};
use super::traced::{Dynamic, How, Node, Reference, Shape, Traced};
use crate::model::path::Part;
use crate::model::{Address, Value};

/// Longer chains of definitions are not followed, which keeps the stack small.
const DEPTH: usize = 160;
/// The most expressions evaluated for one resource.
const STEPS: usize = 5_000_000;
/// Strings that grow longer than this are left opaque.
const TEXT_LENGTH: usize = 1 << 20;

/// Values that were used in a way that an edit to them could disturb.
#[derive(Default)]
pub struct Pins<'s> {
    pub whole: Vec<Traced<'s>>,
    /// Collections of which only the set of keys matters.
    pub keys: Vec<Traced<'s>>,
    /// Some uses were not followed.
    pub incomplete: bool,
}

pub struct Evaluator<'s> {
    pub source: &'s Source,
    /// The plan's `variables`.
    pub(super) variables: &'s Value<'s>,
    pub(super) scopes: RefCell<FxHashMap<String, Rc<Scope<'s>>>>,
    pins: Option<RefCell<Pins<'s>>>,
    depth: Cell<usize>,
    steps: Cell<usize>,
}

impl<'s> Evaluator<'s> {
    pub fn new(source: &'s Source, variables: &'s Value<'s>) -> Evaluator<'s> {
        Evaluator {
            source,
            variables,
            scopes: RefCell::default(),
            pins: None,
            depth: Cell::new(0),
            steps: Cell::new(0),
        }
    }

    pub fn with_pins(self) -> Evaluator<'s> {
        Evaluator { pins: Some(RefCell::default()), ..self }
    }

    /// The body of one resource instance, with only the arguments and blocks that `wanted` accepts.
    pub fn resource(&self, address: &Address, wanted: &dyn Fn(&str) -> bool) -> Option<Traced<'s>> {
        self.steps.set(0);
        let scope = self.scope_of(address)?;
        let block = scope.module.resource(address.resource.name)?;
        Some(self.body(block, &self.instance(&scope, block, address.resource.key.as_ref()), wanted, None))
    }

    pub fn root_output(&self, name: &str) -> Option<Traced<'s>> {
        self.output(&self.root_scope()?, name)
    }

    /// Pins what data sources, providers, imports and unread modules use, and returns every pin so far.
    pub fn finish_pins(&self) -> Pins<'s> {
        let scopes: Vec<_> = self.scopes.borrow().values().cloned().collect();
        for scope in &scopes {
            self.steps.set(0);
            let module = scope.module;
            let unread =
                module.calls.iter().filter(|(name, _)| !self.has_module(scope, name)).map(|(_, call)| call);
            let data = module.resources.iter().map(|(_, block)| block).filter(|block| block.kind == "data");
            for block in module.others.iter().chain(data).chain(unread) {
                self.pin(&self.body(block, &self.instance(scope, block, None), &|_| true, None));
            }
            // A block with no instance has no entry in the plan, yet an edit could give it some.
            module
                .managed()
                .map(|(_, block)| block)
                .chain(module.calls.values())
                .for_each(|block| drop(self.repetition(scope, block)));
        }
        self.pins.as_ref().map(RefCell::take).unwrap_or_default()
    }

    pub(super) fn pin(&self, value: &Traced<'s>) {
        self.pins.iter().for_each(|pins| pins.borrow_mut().whole.push(value.clone()));
    }

    pub(super) fn pin_keys(&self, collection: &Traced<'s>) {
        self.pins.iter().for_each(|pins| pins.borrow_mut().keys.push(collection.clone()));
    }

    fn give_up(&self, span: Span) -> Traced<'s> {
        self.pins.iter().for_each(|pins| pins.borrow_mut().incomplete = true);
        self.outside(span)
    }

    pub(super) fn node(&self, span: Span, shape: Shape<'s>, how: How<'s>) -> Traced<'s> {
        let mut node = Node { span, shape, how, depth: 0 };
        node.depth = match &node.how {
            How::Through(_, inner) => inner.depth + 1,
            how => node.children().chain(how.inputs()).map(|inner| inner.depth + 1).max().unwrap_or(0),
        };
        if node.depth > DEPTH { self.give_up(span) } else { Rc::new(node) }
    }

    pub(super) fn outside(&self, span: Span) -> Traced<'s> {
        self.node(span, Shape::Opaque, How::Outside)
    }

    pub(super) fn derived(&self, span: Span, inputs: Vec<Traced<'s>>) -> Traced<'s> {
        self.worked_out(span, Shape::Opaque, inputs)
    }

    pub(super) fn worked_out(&self, span: Span, shape: Shape<'s>, inputs: Vec<Traced<'s>>) -> Traced<'s> {
        inputs.iter().for_each(|input| self.pin(input));
        let invalid = inputs.iter().any(|input| matches!(input.shape, Shape::Invalid));
        self.node(
            span,
            if invalid && matches!(shape, Shape::Opaque) { Shape::Invalid } else { shape },
            How::Derived(inputs),
        )
    }

    pub(super) fn through(&self, span: Span, names: Vec<String>, inner: Traced<'s>) -> Traced<'s> {
        self.node(span, inner.shape.clone(), How::Through(names, inner))
    }

    pub(super) fn constant(&self, span: Span, value: &Value) -> Traced<'s> {
        let shape = match value {
            Value::List(elements) => {
                Shape::List(elements.iter().map(|element| self.constant(span, element)).collect())
            }
            Value::Map(members) => Shape::map(
                members
                    .iter()
                    .map(|(key, value)| (key.to_string().into(), self.constant(span, value)))
                    .collect(),
                false,
            ),
            scalar => Shape::Scalar(scalar.clone().into_owned()),
        };
        self.node(span, shape, How::Outside)
    }

    fn body(
        &self,
        block: &'s Block,
        env: &Env<'s>,
        wanted: &dyn Fn(&str) -> bool,
        yielded_for: Option<[Traced<'s>; 2]>,
    ) -> Traced<'s> {
        let is_top = matches!(&*block.kind, "resource" | "data" | "module");
        let is_meta = |name: &str| {
            name == "//"
                || (is_top && matches!(name, "count" | "for_each" | "depends_on" | "provider" | "lifecycle"))
        };
        let arguments = block
            .body
            .attributes
            .iter()
            .filter(|attribute| wanted(&attribute.name) && !is_meta(&attribute.name));
        let mut members: Vec<_> = arguments
            .map(|attribute| (Cow::Borrowed(&*attribute.name), self.eval(&attribute.value, env)))
            .collect();
        let mut kinds: BTreeMap<&str, (Vec<Traced>, Vec<Dynamic>)> = BTreeMap::new();
        for nested in
            block.body.blocks.iter().filter(|nested| wanted(nested.fills()) && !is_meta(nested.fills()))
        {
            let (elements, dynamics) = kinds.entry(nested.fills()).or_default();
            match (nested.body.get("for_each"), nested.body.blocks_named("content").next()) {
                (Some(for_each), Some(content)) if nested.kind == "dynamic" => {
                    let collection = self.eval(for_each, env);
                    let yielded = |key: Traced<'s>, value: Traced<'s>| {
                        let env = env
                            .with(nested.iterator(), self.record([("key", key), ("value", value.clone())]));
                        self.body(content, &env, &|_| true, Some([collection.clone(), value]))
                    };
                    let entries = self.entries(&collection);
                    let any = || self.derived(Span::NOWHERE, vec![collection.clone()]);
                    let pattern = entries.is_none().then(|| yielded(any(), any()));
                    elements.extend(entries.into_iter().flatten().map(|(key, value)| yielded(key, value)));
                    dynamics.push(Dynamic { block: nested, collection, pattern });
                }
                _ => elements.push(self.body(nested, env, &|_| true, None)),
            }
        }
        for (name, (elements, dynamics)) in kinds {
            members.push((
                name.into(),
                self.node(Span::NOWHERE, Shape::List(elements.into()), How::Blocks(dynamics)),
            ));
        }
        self.node(block.span, Shape::map(members, false), How::Body(block, yielded_for))
    }

    /// The keys and values of a collection, if all are known.
    pub(super) fn entries(&self, collection: &Traced<'s>) -> Option<Vec<(Traced<'s>, Traced<'s>)>> {
        let key = |value: Value| self.constant(Span::NOWHERE, &value);
        let child = |child: &Traced<'s>| self.inherit(collection, child);
        Some(match &collection.shape {
            Shape::Map(members) => {
                members.iter().map(|(name, value)| (key(Value::string(&**name)), child(value))).collect()
            }
            Shape::Set(elements) => elements.iter().map(|value| (child(value), child(value))).collect(),
            Shape::List(elements) => elements
                .iter()
                .enumerate()
                .map(|(index, value)| (key(Value::Number(index.to_string().into())), child(value)))
                .collect(),
            _ => return None,
        })
    }

    /// A member or element was reached by the same names as its parent.
    pub(super) fn inherit(&self, parent: &Traced<'s>, child: &Traced<'s>) -> Traced<'s> {
        let names: Vec<String> = parent.hops().cloned().collect();
        if names.is_empty() { child.clone() } else { self.through(Span::NOWHERE, names, child.clone()) }
    }

    pub(super) fn select(&self, parent: &Traced<'s>, part: &Part<'static>) -> Traced<'s> {
        let found = match part {
            Part::Index(index) if parent.members().is_some() => parent.member(&index.to_string()),
            Part::Index(index) => parent.elements().and_then(|elements| elements.get(*index as usize)),
            _ => part.word().and_then(|key| parent.member(key)),
        };
        match (found, &parent.shape, &parent.definition().how) {
            (Some(child), ..) => self.inherit(parent, child),
            (_, _, How::Refers(reference)) => {
                let rest = [&reference.rest[..], std::slice::from_ref(part)].concat();
                self.inherit(
                    parent,
                    &self.node(
                        parent.definition().span,
                        Shape::Opaque,
                        How::Refers(Reference { rest, ..reference.clone() }),
                    ),
                )
            }
            (_, Shape::Opaque | Shape::OpenMap(_), _) => self.derived(parent.span, vec![parent.clone()]),
            _ => {
                self.pin_keys(parent);
                self.node(Span::NOWHERE, Shape::Invalid, How::Outside)
            }
        }
    }

    pub(super) fn eval(&self, expr: &'s Expr, env: &Env<'s>) -> Traced<'s> {
        if self.depth.get() > DEPTH || self.steps.replace(self.steps.get() + 1) > STEPS {
            return self.give_up(expr.span);
        }
        self.depth.set(self.depth.get() + 1);
        let value = self.eval_kind(expr, env);
        self.depth.set(self.depth.get() - 1);
        value
    }

    fn eval_all(&self, exprs: impl IntoIterator<Item = &'s Expr>, env: &Env<'s>) -> Vec<Traced<'s>> {
        exprs.into_iter().map(|expr| self.eval(expr, env)).collect()
    }

    fn eval_kind(&self, expr: &'s Expr, env: &Env<'s>) -> Traced<'s> {
        let span = expr.span;
        match &expr.kind {
            Kind::Literal(value @ (Value::List(_) | Value::Map(_))) => self.constant(span, value),
            Kind::Literal(Value::String(text)) => {
                self.node(span, Shape::Scalar(Value::string(&**text)), How::Written(expr))
            }
            Kind::Literal(scalar) => self.node(span, Shape::Scalar(scalar.clone()), How::Written(expr)),
            Kind::List(items) => {
                self.node(span, Shape::List(self.eval_all(items, env).into()), How::Written(expr))
            }
            Kind::Object(items) => self.object(expr, items, env),
            Kind::Template(pieces) => self.template(expr, pieces, env),
            Kind::Variable(name) => self.traversal(span, name, &[], env),
            Kind::Traversal(base, accesses) => match &base.kind {
                Kind::Variable(name) => self.traversal(span, name, accesses, env),
                _ => self.through(span, Vec::new(), self.follow(self.eval(base, env), accesses, env)),
            },
            Kind::Call(name, arguments) => self.call(expr, name, self.eval_all(arguments, env)),
            Kind::Conditional(parts) => {
                let condition = self.eval(&parts[0], env);
                self.pin(&condition);
                match condition.text() {
                    Some(flag) => self.through(
                        span,
                        Vec::new(),
                        self.eval(&parts[if flag == "true" { 1 } else { 2 }], env),
                    ),
                    None => self.derived(span, [vec![condition], self.eval_all(&parts[1..], env)].concat()),
                }
            }
            Kind::Unary(operator, operand) => self.unary(span, *operator, self.eval(operand, env)),
            Kind::Binary(operator, operands) => {
                self.binary(span, *operator, operands.each_ref().map(|operand| self.eval(operand, env)))
            }
            Kind::For(parts) => self.comprehension(span, parts, env),
            Kind::Opaque(inputs) => self.derived(span, self.eval_all(inputs, env)),
            Kind::References(references) => match &self.eval_all(references, env)[..] {
                // Most likely the variable alone, and so as good as not set.
                [only] if only.is_null() => self.through(span, Vec::new(), only.clone()),
                inputs => self.node(span, Shape::Opaque, How::Derived(inputs.to_vec())),
            },
        }
    }

    fn object(&self, expr: &'s Expr, items: &'s [(Expr, Expr)], env: &Env<'s>) -> Traced<'s> {
        let (mut members, mut open) = (Vec::with_capacity(items.len()), false);
        for (key, value) in items {
            let value = self.eval(value, env);
            match key.as_str().map(Cow::Borrowed).or_else(|| self.key(key, env)) {
                // In JSON, a nested block's `dynamic` blocks hide under this key.
                Some(key) if key == "dynamic" => open = true,
                Some(key) => members.push((key, value.clone())),
                None => open = true,
            }
            if open {
                self.pin(&value);
            }
        }
        self.node(expr.span, Shape::map(members, open), How::Written(expr))
    }

    fn key(&self, expr: &'s Expr, env: &Env<'s>) -> Option<Cow<'s, str>> {
        let key = self.eval(expr, env);
        self.pin(&key);
        key.text().map(|text| text.to_owned().into())
    }

    fn template(&self, expr: &'s Expr, pieces: &'s [Piece], env: &Env<'s>) -> Traced<'s> {
        let holes = self.eval_all(expr.children(), env);
        if let ([_], [only]) = (pieces, &holes[..]) {
            return self.through(expr.span, Vec::new(), only.clone());
        }
        let mut values = holes.iter();
        let text: Option<String> = pieces
            .iter()
            .map(|piece| if let Piece::Text(text) = piece { Some(&**text) } else { values.next()?.text() })
            .collect();
        let text = text.filter(|text| text.len() <= TEXT_LENGTH);
        self.node(
            expr.span,
            text.map_or(Shape::Opaque, |text| Shape::Scalar(Value::string(text))),
            How::Template(pieces, holes),
        )
    }

    fn comprehension(&self, span: Span, parts: &'s For, env: &Env<'s>) -> Traced<'s> {
        let collection = self.eval(&parts.collection, env);
        self.pin_keys(&collection);
        let entries = self.entries(&collection);
        let mut known = entries.is_some() && !parts.groups;
        let any = || self.derived(Span::NOWHERE, vec![collection.clone()]);
        let mut members = Vec::new();
        for (key, value) in entries.unwrap_or_else(|| vec![(any(), any())]) {
            let mut env = env.with(&parts.value_name, value);
            env.bindings.extend(parts.key_name.as_deref().map(|name| (name, key)));
            let kept =
                parts.condition.as_ref().map_or(Some("true".into()), |condition| self.key(condition, &env));
            if kept.as_deref() != Some("false") {
                let key = parts.key.as_ref().map_or(Some("".into()), |key| self.key(key, &env));
                known &= kept.is_some() && key.is_some();
                members.push((key.unwrap_or_default(), self.eval(&parts.value, &env)));
            }
        }
        let values = members.iter().map(|(_, value)| value.clone());
        match (known, &parts.key) {
            (false, _) => self.derived(span, values.collect()),
            (true, None) => self.worked_out(span, Shape::List(values.collect()), Vec::new()),
            (true, Some(_)) => self.worked_out(span, Shape::map(members, false), Vec::new()),
        }
    }

    fn traversal(&self, span: Span, root: &str, accesses: &'s [Access], env: &Env<'s>) -> Traced<'s> {
        let name_at =
            |index: usize| if let Some(Access::Name(name)) = accesses.get(index) { &**name } else { "" };
        let (scope, name) = (&env.scope, name_at(0));
        let refers = |resource: String| {
            let reference = Reference { resource: format!("{}{resource}", scope.prefix), rest: Vec::new() };
            Some(self.node(span, Shape::Opaque, How::Refers(reference)))
        };
        let bound = env.bindings.iter().rev().find(|(bound, _)| *bound == root);
        let (value, used, hop) = match root {
            _ if bound.is_some() => {
                (bound.map(|(_, value)| value.clone()), 0, root == "each" && name == "value")
            }
            "var" => (self.variable(scope, name), 1, true),
            "local" => (self.local(scope, name), 1, true),
            "module" => {
                let (value, used) = self.module_output(name, accesses.get(1..).unwrap_or_default(), env);
                (value, used + 1, true)
            }
            "data" => (refers(format!("data.{name}.{}", name_at(1))), 2, false),
            "path" | "terraform" | "tofu" | "self" | "each" | "count" => (None, 0, false),
            _ => (refers(format!("{root}.{name}")), 1, false),
        };
        let value = value.unwrap_or_else(|| self.outside(Span::NOWHERE));
        let names = Vec::from_iter(hop.then(|| format!("{root}.{name}")));
        self.through(span, names, self.follow(value, accesses.get(used..).unwrap_or_default(), env))
    }

    /// The output that `accesses` name in a call, and how many of them that took.
    fn module_output(
        &self,
        call: &str,
        accesses: &'s [Access],
        env: &Env<'s>,
    ) -> (Option<Traced<'s>>, usize) {
        let (key, used) = match accesses.first() {
            Some(Access::Index(index)) => (self.part(index, env), 1),
            Some(Access::Splat) => (None, 1),
            _ => (None, 0),
        };
        let Some(scope) = self.child_scope(&env.scope, call, key.as_ref()) else { return (None, used) };
        let of_every_instance = |outputs: Vec<Traced<'s>>| Some(self.derived(Span::NOWHERE, outputs));
        match accesses.get(used) {
            Some(Access::Name(name)) if used == 0 || key.is_some() => (self.output(&scope, name), used + 1),
            Some(Access::Name(name)) => {
                (of_every_instance(Vec::from_iter(self.output(&scope, name))), used + 1)
            }
            _ => (
                of_every_instance(
                    scope.module.outputs.keys().filter_map(|name| self.output(&scope, name)).collect(),
                ),
                used,
            ),
        }
    }

    fn part(&self, index: &'s Expr, env: &Env<'s>) -> Option<Part<'static>> {
        let index = self.eval(index, env);
        self.pin(&index);
        match index.scalar()? {
            Value::Number(digits) => digits.parse().ok().map(Part::Index),
            other => Some(Part::Key(other.scalar()?.to_owned().into())),
        }
    }

    fn follow(&self, start: Traced<'s>, accesses: &'s [Access], env: &Env<'s>) -> Traced<'s> {
        accesses.iter().fold(start, |value, access| {
            let part = match access {
                Access::Name(name) => Some(Part::Name(name.clone().into())),
                Access::Index(index) => self.part(index, env),
                Access::Splat => None,
            };
            match part {
                Some(part) => self.select(&value, &part),
                None if matches!(value.definition().how, How::Refers(_)) => value,
                None => self.derived(value.span, vec![value]),
            }
        })
    }
}
