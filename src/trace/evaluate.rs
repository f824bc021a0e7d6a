//! Evaluating the code as far as it goes without providers, and keeping track of how.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::env::{Env, Scope};
use super::node::{Dynamic, Node, PartialValue, Provenance, Reference, Trace};
use crate::config::Config;
use crate::hcl::syntax::{Block, Body, Expr, Span};
use crate::model::path::Segment;
use crate::model::{Address, Value};

/// Longer chains of definitions are not followed, which keeps the stack small.
const DEPTH: usize = 160;
/// The most expressions evaluated for one resource.
const STEPS: usize = 5_000_000;

/// Values that were used in a way that an edit to them could disturb.
#[derive(Default)]
pub struct Pins<'s> {
    pub whole: Vec<Trace<'s>>,
    /// Collections of which only the set of keys matters.
    pub keys: Vec<Trace<'s>>,
    /// Some uses were not followed.
    pub incomplete: bool,
}

pub struct Evaluator<'s> {
    pub config: &'s Config,
    /// The plan's `variables`.
    pub(super) variables: &'s Value<'s>,
    pub(super) scopes: RefCell<FxHashMap<String, Rc<Scope<'s>>>>,
    pub(super) likely_tfvars: OnceCell<Vec<&'s Body>>,
    pins: Option<RefCell<Pins<'s>>>,
    depth: Cell<usize>,
    steps: Cell<usize>,
}

impl<'s> Evaluator<'s> {
    pub fn new(config: &'s Config, variables: &'s Value<'s>) -> Evaluator<'s> {
        Evaluator {
            config,
            variables,
            scopes: RefCell::default(),
            likely_tfvars: OnceCell::new(),
            pins: None,
            depth: Cell::new(0),
            steps: Cell::new(0),
        }
    }

    pub fn with_pins(self) -> Evaluator<'s> {
        Evaluator {
            pins: Some(RefCell::default()),
            ..self
        }
    }

    /// The body of one resource instance, with only the arguments and blocks that `wanted` accepts.
    pub fn resource(&self, address: &Address, wanted: &dyn Fn(&str) -> bool) -> Option<Trace<'s>> {
        self.steps.set(0);
        let scope = self.scope_of(address)?;
        let block = scope.module.resource(address.resource.name)?;
        Some(self.body(
            block,
            &self.instance(&scope, block, address.resource.key.as_ref()),
            wanted,
            None,
        ))
    }

    pub fn root_output(&self, name: &str) -> Option<Trace<'s>> {
        self.output(&self.root_scope()?, name)
    }

    /// Pins what data sources, providers, imports and unread modules use, and returns every pin so far.
    pub fn finish_pins(&self) -> Pins<'s> {
        let scopes: Vec<_> = self.scopes.borrow().values().cloned().collect();
        for scope in &scopes {
            self.steps.set(0);
            let module = scope.module;
            let unread = module
                .calls
                .iter()
                .filter(|(name, _)| !self.has_module(scope, name))
                .map(|(_, call)| call);
            let data = module
                .resources
                .iter()
                .map(|(_, block)| block)
                .filter(|block| block.kind == "data");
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

    pub(super) fn pin(&self, value: &Trace<'s>) {
        self.pins
            .iter()
            .for_each(|pins| pins.borrow_mut().whole.push(value.clone()));
    }

    pub(super) fn pin_keys(&self, collection: &Trace<'s>) {
        self.pins
            .iter()
            .for_each(|pins| pins.borrow_mut().keys.push(collection.clone()));
    }

    fn give_up(&self, span: Span) -> Trace<'s> {
        self.pins
            .iter()
            .for_each(|pins| pins.borrow_mut().incomplete = true);
        self.outside(span)
    }

    pub(super) fn node(
        &self,
        span: Span,
        shape: PartialValue<'s>,
        provenance: Provenance<'s>,
    ) -> Trace<'s> {
        let mut node = Node {
            span,
            shape,
            provenance,
            depth: 0,
        };
        node.depth = match &node.provenance {
            Provenance::Through(_, inner) => inner.depth + 1,
            provenance => node
                .children()
                .chain(provenance.inputs())
                .map(|inner| inner.depth + 1)
                .max()
                .unwrap_or(0),
        };
        if node.depth > DEPTH {
            self.give_up(span)
        } else {
            Rc::new(node)
        }
    }

    pub(super) fn outside(&self, span: Span) -> Trace<'s> {
        self.node(span, PartialValue::Opaque, Provenance::Outside)
    }

    pub(super) fn derived(&self, span: Span, inputs: Vec<Trace<'s>>) -> Trace<'s> {
        self.worked_out(span, PartialValue::Opaque, inputs)
    }

    pub(super) fn worked_out(
        &self,
        span: Span,
        shape: PartialValue<'s>,
        inputs: Vec<Trace<'s>>,
    ) -> Trace<'s> {
        inputs.iter().for_each(|input| self.pin(input));
        let invalid = inputs
            .iter()
            .any(|input| matches!(input.shape, PartialValue::Invalid));
        self.node(
            span,
            if invalid && matches!(shape, PartialValue::Opaque) {
                PartialValue::Invalid
            } else {
                shape
            },
            Provenance::Derived(inputs),
        )
    }

    pub(super) fn through(&self, span: Span, names: Vec<String>, inner: Trace<'s>) -> Trace<'s> {
        self.node(span, inner.shape.clone(), Provenance::Through(names, inner))
    }

    pub(super) fn constant(&self, span: Span, value: &Value) -> Trace<'s> {
        let shape = match value {
            Value::List(elements) => PartialValue::List(
                elements
                    .iter()
                    .map(|element| self.constant(span, element))
                    .collect(),
            ),
            Value::Map(members) => PartialValue::map(
                members
                    .iter()
                    .map(|(key, value)| (key.to_string().into(), self.constant(span, value)))
                    .collect(),
                false,
            ),
            scalar => PartialValue::Scalar(scalar.clone().into_owned()),
        };
        self.node(span, shape, Provenance::Outside)
    }

    fn body(
        &self,
        block: &'s Block,
        env: &Env<'s>,
        wanted: &dyn Fn(&str) -> bool,
        yielded_for: Option<[Trace<'s>; 2]>,
    ) -> Trace<'s> {
        let is_top = matches!(&*block.kind, "resource" | "data" | "module");
        let is_meta = |name: &str| {
            name == "//"
                || (is_top
                    && matches!(
                        name,
                        "count" | "for_each" | "depends_on" | "provider" | "lifecycle"
                    ))
        };
        let arguments = block
            .body
            .attributes
            .iter()
            .filter(|attribute| wanted(&attribute.name) && !is_meta(&attribute.name));
        let mut members: Vec<_> = arguments
            .map(|attribute| {
                (
                    Cow::Borrowed(&*attribute.name),
                    self.eval(&attribute.value, env),
                )
            })
            .collect();
        let mut kinds: BTreeMap<&str, (Vec<Trace>, Vec<Dynamic>)> = BTreeMap::new();
        for nested in block
            .body
            .blocks
            .iter()
            .filter(|nested| wanted(nested.fills()) && !is_meta(nested.fills()))
        {
            let (elements, dynamics) = kinds.entry(nested.fills()).or_default();
            match (
                nested.body.get("for_each"),
                nested.body.blocks_named("content").next(),
            ) {
                (Some(for_each), Some(content)) if nested.kind == "dynamic" => {
                    let collection = self.eval(for_each, env);
                    let yielded = |key: Trace<'s>, value: Trace<'s>| {
                        let env = env.with(
                            nested.iterator(),
                            self.record([("key", key), ("value", value.clone())]),
                        );
                        self.body(content, &env, &|_| true, Some([collection.clone(), value]))
                    };
                    let entries = self.entries(&collection);
                    let any = || self.derived(Span::NOWHERE, vec![collection.clone()]);
                    let pattern = entries.is_none().then(|| yielded(any(), any()));
                    elements.extend(
                        entries
                            .into_iter()
                            .flatten()
                            .map(|(key, value)| yielded(key, value)),
                    );
                    dynamics.push(Dynamic {
                        block: nested,
                        collection,
                        pattern,
                    });
                }
                _ => elements.push(self.body(nested, env, &|_| true, None)),
            }
        }
        for (name, (elements, dynamics)) in kinds {
            members.push((
                name.into(),
                self.node(
                    Span::NOWHERE,
                    PartialValue::List(elements.into()),
                    Provenance::Blocks(dynamics),
                ),
            ));
        }
        self.node(
            block.span,
            PartialValue::map(members, false),
            Provenance::Body(block, yielded_for),
        )
    }

    /// The keys and values of a collection, if all are known.
    pub(super) fn entries(&self, collection: &Trace<'s>) -> Option<Vec<(Trace<'s>, Trace<'s>)>> {
        let key = |value: Value| self.constant(Span::NOWHERE, &value);
        let child = |child: &Trace<'s>| self.inherit(collection, child);
        Some(match &collection.shape {
            PartialValue::Map(members) => members
                .iter()
                .map(|(name, value)| (key(Value::string(&**name)), child(value)))
                .collect(),
            PartialValue::Set(elements) => elements
                .iter()
                .map(|value| (child(value), child(value)))
                .collect(),
            PartialValue::List(elements) => elements
                .iter()
                .enumerate()
                .map(|(index, value)| (key(Value::Number(index.to_string().into())), child(value)))
                .collect(),
            _ => return None,
        })
    }

    /// A member or element was reached by the same names as its parent.
    pub(super) fn inherit(&self, parent: &Trace<'s>, child: &Trace<'s>) -> Trace<'s> {
        let names: Vec<String> = parent.hops().cloned().collect();
        if names.is_empty() {
            child.clone()
        } else {
            self.through(Span::NOWHERE, names, child.clone())
        }
    }

    pub(super) fn select(&self, parent: &Trace<'s>, part: &Segment<'static>) -> Trace<'s> {
        let found = match part {
            Segment::Index(index) if parent.members().is_some() => {
                parent.member(&index.to_string())
            }
            Segment::Index(index) => parent
                .elements()
                .and_then(|elements| elements.get(*index as usize)),
            _ => part.word().and_then(|key| parent.member(key)),
        };
        match (found, &parent.shape, &parent.definition().provenance) {
            (Some(child), ..) => self.inherit(parent, child),
            (_, _, Provenance::Refers(reference)) => {
                let rest = [&reference.rest[..], std::slice::from_ref(part)].concat();
                self.inherit(
                    parent,
                    &self.node(
                        parent.definition().span,
                        PartialValue::Opaque,
                        Provenance::Refers(Reference {
                            rest,
                            ..reference.clone()
                        }),
                    ),
                )
            }
            (_, PartialValue::Opaque | PartialValue::OpenMap(_), _) => {
                self.derived(parent.span, vec![parent.clone()])
            }
            _ => {
                self.pin_keys(parent);
                self.node(Span::NOWHERE, PartialValue::Invalid, Provenance::Outside)
            }
        }
    }

    pub(super) fn eval(&self, expr: &'s Expr, env: &Env<'s>) -> Trace<'s> {
        if self.depth.get() > DEPTH || self.steps.replace(self.steps.get() + 1) > STEPS {
            return self.give_up(expr.span);
        }
        self.depth.set(self.depth.get() + 1);
        let value = self.eval_kind(expr, env);
        self.depth.set(self.depth.get() - 1);
        value
    }
}
