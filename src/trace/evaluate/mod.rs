//! Evaluating the code as far as it goes without providers, and keeping track of how.

mod all_values;
mod block;
mod conversion;
mod data_files;
mod earlier_commit;
pub(super) mod expression;
pub(super) mod files_read;
pub(super) mod for_expression;
mod for_index;
mod functions;
pub(super) mod iam_policy;
mod instances;
pub(super) mod plan_values;
mod resource_attributes;
pub(super) mod scenario;
pub(super) mod scope;
pub(super) mod template;
pub(super) mod terragrunt;
pub(super) mod traversal;
mod variables;
mod with_amendments;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::config::Config;
use crate::hcl::syntax::{Expr, Span};
use crate::model::{Address, Value};
use crate::trace::Key;
use crate::trace::amendment::Amendments;
use crate::trace::node::{Env, Hop, Node, PartialValue, Provenance, Reference, Scope, Trace};
use files_read::{EditedFiles, FileRead};
use plan_values::PlanValues;
use scenario::{Layer, Scenario};

/// Expressions and definitions that nest deeper are not followed, which keeps the stack small.
const NESTING: usize = 200;
/// Nor is a value that has a longer history than this.
const HISTORY: usize = 800;
/// The most expressions evaluated for one resource.
const STEPS: usize = 5_000_000;

/// A collection's keys, by the string that a `for` expression's condition compares for each.
pub(super) type FilterIndex = FxHashMap<String, Vec<Key>>;
/// By what is compared and the collection's fingerprint. There is no index where some are no strings.
type Filters = FxHashMap<(Span, u64), Option<Rc<FilterIndex>>>;

pub struct Evaluator<'s> {
    pub config: &'s Config,
    pub(super) scenario: Scenario<'s>,
    pub(super) plan: Option<&'s PlanValues<'s>>,
    pub(super) amendments: Rc<Amendments<'s>>,
    /// The evaluator of the same code without the amendments.
    pub(super) unamended: Option<Rc<Evaluator<'s>>>,
    /// Whether a policy document is worked out from its code even where the plan puts off reading it.
    pub(super) reads_ahead: bool,

    pub(super) scopes: RefCell<FxHashMap<String, Rc<Scope<'s>>>>,
    pub(super) attributes: RefCell<FxHashMap<Reference, Trace<'s>>>,
    pub(super) filters: RefCell<Filters>,
    pub(super) layers: OnceCell<Vec<Layer<'s>>>,
    pub(super) likely_layers: OnceCell<Vec<Layer<'s>>>,
    pub(super) files_read: RefCell<FxHashSet<FileRead>>,
    pub(super) edited_files: OnceCell<EditedFiles>,
    nesting: Cell<usize>,
    pub(in crate::trace) steps: Cell<usize>,
    gave_up: Cell<bool>,
}

impl<'s> Evaluator<'s> {
    /// An evaluator of the code as it was planned, with the plan's `variables`.
    pub fn new(config: &'s Config, variables: &'s Value<'s>) -> Evaluator<'s> {
        Evaluator::in_scenario(config, Scenario::Planned(variables))
    }

    pub fn in_scenario(config: &'s Config, scenario: Scenario<'s>) -> Evaluator<'s> {
        Evaluator {
            config,
            scenario,
            plan: None,
            amendments: Rc::default(),
            unamended: None,
            reads_ahead: false,
            scopes: RefCell::default(),
            attributes: RefCell::default(),
            filters: RefCell::default(),
            layers: OnceCell::new(),
            likely_layers: OnceCell::new(),
            files_read: RefCell::default(),
            edited_files: OnceCell::new(),
            nesting: Cell::new(0),
            steps: Cell::new(0),
            gave_up: Cell::new(false),
        }
    }

    /// Takes the attributes of resources and data sources from the plan.
    pub fn with_plan(mut self, plan: &'s PlanValues<'s>) -> Evaluator<'s> {
        self.plan = Some(plan);
        self
    }

    pub fn reading_ahead(mut self) -> Evaluator<'s> {
        self.reads_ahead = true;
        self
    }

    /// An evaluator of the code as it would be with these amendments.
    pub fn amended(self: &Rc<Self>, amendments: Rc<Amendments<'s>>) -> Evaluator<'s> {
        let mut amended = Evaluator::in_scenario(self.config, self.scenario.clone());
        amended.plan = self.plan;
        amended.reads_ahead = self.reads_ahead;
        amended.amendments = amendments;
        amended.unamended = Some(self.clone());
        amended
    }

    /// The body of one resource instance, with only the arguments and blocks that `wanted` accepts.
    pub fn resource(&self, address: &Address, wanted: &dyn Fn(&str) -> bool) -> Option<Trace<'s>> {
        if self.nesting.get() == 0 {
            self.steps.set(0);
        }

        let scope = self.scope_of(address)?;
        let block = scope.module.resource(address.resource.name)?;
        let key = address.resource.key.as_ref().map(Key::of_instance);
        let env = self.instance(&scope, block, key.as_ref());
        Some(self.body(block, &env, wanted, None))
    }

    pub fn root_output(&self, name: &str) -> Option<Trace<'s>> {
        self.output(&self.root_scope()?, name)
    }

    /// Whether a limit has kept some value from being followed to all that it depends on.
    pub fn gave_up(&self) -> bool {
        self.gave_up.get()
    }

    pub(super) fn give_up(&self, span: Span) -> Trace<'s> {
        self.gave_up.set(true);
        self.unknown(span)
    }

    pub(in crate::trace) fn eval(&self, expr: &'s Expr, env: &Env<'s>) -> Trace<'s> {
        self.steps.set(self.steps.get() + 1);
        if self.nesting.get() > NESTING || self.steps.get() > STEPS {
            return self.give_up(expr.span);
        }

        self.nesting.set(self.nesting.get() + 1);
        let value = self.expression(expr, env);
        self.nesting.set(self.nesting.get() - 1);

        if value.depth > HISTORY {
            self.give_up(expr.span)
        } else if self.amendments.touches(expr.span) {
            self.amend_expression(expr, env, value)
        } else {
            value
        }
    }

    pub(super) fn unknown(&self, span: Span) -> Trace<'s> {
        self.derived(span, Vec::new())
    }

    /// A value that is not known, and depends on these.
    pub(super) fn derived(&self, span: Span, inputs: Vec<Trace<'s>>) -> Trace<'s> {
        Node::new(span, PartialValue::Opaque, Provenance::Derived(inputs))
    }

    pub(super) fn through(&self, span: Span, hop: Option<Hop<'s>>, inner: Trace<'s>) -> Trace<'s> {
        Node::new(span, inner.shape.clone(), Provenance::Through(hop, inner))
    }

    /// A value that has no place in the code.
    pub(in crate::trace) fn constant(&self, value: &Value) -> Trace<'s> {
        self.assembled(self.shape_of(value))
    }

    /// A collection that has no place in the code, though its children may.
    pub(super) fn assembled(&self, shape: PartialValue<'s>) -> Trace<'s> {
        Node::new(Span::NOWHERE, shape, Provenance::Derived(Vec::new()))
    }

    pub(super) fn shape_of(&self, value: &Value) -> PartialValue<'s> {
        match value.plain() {
            Value::List(elements) => PartialValue::List(
                elements
                    .iter()
                    .map(|element| self.constant(element))
                    .collect(),
            ),
            Value::Map(members) => {
                let members = members
                    .iter()
                    .map(|(key, member)| (key.to_string().into(), self.constant(member)));
                PartialValue::map(members.collect())
            }
            Value::Absent | Value::Unknown | Value::Hidden => PartialValue::Opaque,
            scalar => PartialValue::Scalar(scalar.clone().into_owned()),
        }
    }
}

/// Scopes hold values that hold their scope, so they would never be freed by themselves.
impl Drop for Evaluator<'_> {
    fn drop(&mut self) {
        for scope in self.scopes.get_mut().values() {
            scope.known.take();
        }
    }
}
