//! Evaluating the code as far as it goes without providers, and keeping track of how.
//!
//! Evaluation is on demand. Asked for the `delay` of `module.app["a"].aws_sqs_queue.jobs`, the
//! [`Evaluator`] makes that one module instance, evaluates that one argument, and follows only the
//! names that it meets. Each variable, local and output is evaluated once for each module instance.
//! It never fails: what cannot be told is unknown, and what Terraform would refuse is invalid.
//!
//! | to evaluate | see |
//! |---|---|
//! | a resource, with its nested and `dynamic` blocks | `block` |
//! | an expression | `expression`, then `template`, `for_expression`, `functions` or `traversal` |
//! | `local.x`, `module.x.y`, `each` and `count` | `scope` |
//! | `var.x` | `variables`, `root_variables`, `conversion` and `common_type` |
//! | `aws_vpc.main.id` | `resource_attributes`, which asks `plan_values`; `iam_policy` |
//! | `file(…)` and its like | `data_files` |
//! | `terragrunt.hcl` | `terragrunt` |
//!
//! An evaluator can also stand for a variant of the code: one with amendments (`with_amendments`),
//! or an earlier commit (`earlier_commit`). It then has the evaluator of the planned code as its
//! *baseline*, and takes a value from the plan only where the two agree on what goes into it.
//! `all_values` lists what there is to compare between the two.

mod all_values;
mod block;
mod common_type;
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
mod root_variables;
pub(super) mod scenario;
pub(super) mod scope;
mod shared_values;
pub(super) mod template;
pub(super) mod terragrunt;
#[cfg(test)]
mod tests;
pub(super) mod traversal;
mod variables;
mod with_amendments;
mod with_new_inputs;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::config::Config;
use crate::hcl::syntax::{Expr, Span};
use crate::model::{Address, Value};
use crate::trace::Key;
use crate::trace::amendment::Amendments;
use crate::trace::node::{Env, Node, Reference, Scope, Trace};
use files_read::{EditedFiles, FileRead};
use for_index::ForIndexes;
use plan_values::PlanValues;
use scenario::{Layer, Scenario};
use shared_values::SharedValues;

/// Expressions and definitions that nest deeper are not followed, which keeps the stack small.
const MOST_NESTING: usize = 200;
/// Nor is a value that has a longer history than this.
const LONGEST_HISTORY: usize = 800;
/// The most expressions evaluated for one resource.
const MOST_STEPS: usize = 5_000_000;

pub struct Evaluator<'s> {
    pub config: &'s Config,
    scenario: Scenario<'s>,
    plan: Option<&'s PlanValues<'s>>,
    amendments: Rc<Amendments<'s>>,
    /// The evaluator of the code that this one is a variant of.
    baseline: Option<Rc<Evaluator<'s>>>,
    /// Whether a policy document is worked out from its code even where the plan puts off reading
    /// it.
    reads_ahead: bool,
    /// Whether `merge({ a = 1 }, UNKNOWN).a` is taken for 1.
    assumes_no_overrides: bool,

    // What has been worked out so far.
    /// The module instances, by their addresses.
    scopes: RefCell<FxHashMap<String, Rc<Scope<'s>>>>,
    attributes: RefCell<FxHashMap<Reference, Trace<'s>>>,
    for_indexes: RefCell<ForIndexes>,
    shared_values: RefCell<SharedValues<'s>>,
    layers: OnceCell<Vec<Layer<'s>>>,
    likely_layers: OnceCell<Vec<Layer<'s>>>,
    files_read: RefCell<FxHashSet<FileRead>>,
    edited_files: OnceCell<EditedFiles>,

    // How much of the limits is used.
    nesting: Cell<usize>,
    steps: Cell<usize>,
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
            baseline: None,
            reads_ahead: false,
            assumes_no_overrides: false,
            scopes: RefCell::default(),
            attributes: RefCell::default(),
            for_indexes: RefCell::default(),
            shared_values: RefCell::default(),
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

    /// Works out policy documents from their code, even where the plan puts off reading them.
    pub fn reading_ahead(mut self) -> Evaluator<'s> {
        self.reads_ahead = true;
        self
    }

    /// Takes a map that is not known to override no key in a `merge`, for a caller to whom a likely
    /// value is safer than none.
    pub fn assuming_no_overrides(mut self) -> Evaluator<'s> {
        self.assumes_no_overrides = true;
        self
    }

    /// An evaluator of the code as it would be with these amendments.
    pub fn amended(self: &Rc<Self>, amendments: Rc<Amendments<'s>>) -> Evaluator<'s> {
        let mut amended = Evaluator::in_scenario(self.config, self.scenario.clone());
        amended.plan = self.plan;
        amended.reads_ahead = self.reads_ahead;
        amended.amendments = amendments;
        amended.baseline = Some(self.clone());
        amended
    }

    /// The body of one resource instance, with only the arguments and blocks that `wanted` accepts.
    pub fn resource(&self, address: &Address, wanted: &dyn Fn(&str) -> bool) -> Option<Trace<'s>> {
        // A resource that an expression refers to counts toward the steps of the one that has it.
        if self.nesting.get() == 0 {
            self.reset_steps();
        }

        let scope = self.scope_of(address)?;
        let block = scope.module.resource(address.resource.name)?;
        let key = address.resource.key.as_ref().map(Key::of_instance);
        let env = self.instance_env(&scope, block, key.as_ref());
        Some(self.body_where(block, &env, wanted))
    }

    pub fn root_output(&self, name: &str) -> Option<Trace<'s>> {
        self.output(&self.root_scope()?, name)
    }

    /// Whether a limit has kept some value from being followed to all that it depends on.
    pub fn gave_up(&self) -> bool {
        self.gave_up.get()
    }

    fn give_up(&self, span: Span) -> Trace<'s> {
        self.gave_up.set(true);
        Node::unknown(span)
    }

    /// Starts the count toward [`MOST_STEPS`] afresh.
    pub(super) fn reset_steps(&self) {
        self.steps.set(0);
    }

    /// The baseline, or this evaluator if it is no variant.
    fn baseline_or_self(&self) -> &Evaluator<'s> {
        self.baseline.as_deref().unwrap_or(self)
    }

    /// The value of an expression, with any amendments to it. Every expression goes through here.
    pub(in crate::trace) fn eval(&self, expr: &'s Expr, env: &Env<'s>) -> Trace<'s> {
        self.steps.set(self.steps.get() + 1);
        if self.nesting.get() > MOST_NESTING || self.steps.get() > MOST_STEPS {
            return self.give_up(expr.span);
        }

        self.nesting.set(self.nesting.get() + 1);
        let value = self.expression(expr, env);
        self.nesting.set(self.nesting.get() - 1);

        if value.depth > LONGEST_HISTORY {
            self.give_up(expr.span)
        } else if self.amendments.touches(expr.span) {
            self.amend_expression(expr, env, value)
        } else {
            value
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
