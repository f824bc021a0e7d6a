//! Listing every value that the code gives, so that two variants of the code can be compared.
//!
//! An edit is harmless if the list is the same with it, but for the values that it is meant to
//! change:
//!
//! ```text
//! module.app.aws_sqs_queue.jobs["a"]     the instance's body
//! provider at main.tf:1                  the block's body
//! the instances of aws_s3_bucket.logs    its `for_each`, where the keys are not known
//! the validity of module.app.var.size    an error, listed only while its validation fails
//! ```

use std::rc::Rc;

use super::Evaluator;
use super::iam_policy;
use super::scope::{Repetition, suffix};
use crate::hcl::syntax::{Block, Span};
use crate::trace::Key;
use crate::trace::node::{Env, Node, Scope, Trace};

/// Blocks that evaluate nothing which an edit could change.
const INERT_BLOCKS: [&str; 3] = ["terraform", "moved", "removed"];

/// The body of a resource instance, data source or provider, or another value that must not change
/// unseen.
pub struct NamedValue<'s> {
    /// An instance's address. For anything else, words for it.
    pub name: String,
    pub value: Trace<'s>,
}

impl<'s> Evaluator<'s> {
    /// Every value that an edit must not change unseen.
    ///
    /// Outputs are meant to follow an edit, so they count only where they fail. `is_plan_whole`
    /// says that the plan lists every instance.
    pub fn all_values(&self, is_plan_whole: bool) -> Vec<NamedValue<'s>> {
        self.all_values_except(is_plan_whole, &|_| false)
    }

    /// The same, but an instance whose address `is_compared` in another way is listed without its
    /// body.
    pub fn all_values_except(
        &self,
        is_plan_whole: bool,
        is_compared: &dyn Fn(&str) -> bool,
    ) -> Vec<NamedValue<'s>> {
        let mut collector = Collector {
            evaluator: self,
            is_plan_whole,
            is_compared,
            found: Vec::new(),
        };
        if let Some(root) = self.root_scope() {
            collector.module(&root);
        }
        for (name, value) in self.unit_settings().unwrap_or_default() {
            collector.add(name, value);
        }
        collector.found
    }
}

struct Collector<'e, 's> {
    evaluator: &'e Evaluator<'s>,
    is_plan_whole: bool,
    is_compared: &'e dyn Fn(&str) -> bool,
    found: Vec<NamedValue<'s>>,
}

impl<'s> Collector<'_, 's> {
    fn add(&mut self, name: String, value: Trace<'s>) {
        self.found.push(NamedValue { name, value });
    }

    fn module(&mut self, scope: &Rc<Scope<'s>>) {
        self.variables(scope);
        self.outputs(scope);
        self.resources(scope);
        self.calls(scope);
        self.other_blocks(scope);
    }

    fn resources(&mut self, scope: &Rc<Scope<'s>>) {
        for (name, block) in &scope.module.resources {
            // With a plan, a change to a policy document shows in the resources that use it.
            if iam_policy::is_document_block(name) && self.evaluator.plan.is_some() {
                continue;
            }

            let address = format!("{}{name}", scope.prefix);
            for key in self.keys(scope, block, &address) {
                self.instance(scope, block, &address, key.as_ref());
                self.postconditions(scope, name, block, key.as_ref());
            }
        }
    }

    fn calls(&mut self, scope: &Rc<Scope<'s>>) {
        for (name, call) in &scope.module.calls {
            let address = format!("{}module.{name}", scope.prefix);
            for key in self.keys(scope, call, &address) {
                match self.evaluator.child_scope(scope, name, key.as_ref()) {
                    Some(instance) => self.module(&instance),
                    // The arguments stand for a module that could not be read.
                    None => self.instance(scope, call, &address, key.as_ref()),
                }
            }
        }
    }

    fn other_blocks(&mut self, scope: &Rc<Scope<'s>>) {
        for block in &scope.module.others {
            if INERT_BLOCKS.contains(&&*block.kind) {
                continue;
            }

            let place = self.evaluator.config.place(block.span);
            let name = format!("{}{} at {place}", scope.prefix, block.kind);
            for key in self.keys(scope, block, &name) {
                self.instance(scope, block, &name, key.as_ref());
            }
        }
    }

    /// Adds one instance of the block at `address`, and its preconditions.
    fn instance(
        &mut self,
        scope: &Rc<Scope<'s>>,
        block: &'s Block,
        address: &str,
        key: Option<&Key>,
    ) {
        let name = format!("{address}{}", suffix(key));
        let evaluator = self.evaluator;
        evaluator.reset_steps();

        let env = evaluator.instance_env(scope, block, key);
        let is_value =
            |argument: &str| block.kind != "import" || !matches!(argument, "for_each" | "to");
        let body = if (self.is_compared)(&name) {
            Node::unknown(Span::NOWHERE)
        } else {
            evaluator.body_where(block, &env, &is_value)
        };
        self.add(name.clone(), body);

        let preconditions = lifecycle_blocks(block, "precondition");
        self.conditions(preconditions, &env, || format!("a precondition of {name}"));
        if let Some(enabled) = block.lifecycle("enabled") {
            let enabled = evaluator.eval(enabled, &env);
            self.add(format!("whether {name} is enabled"), enabled);
        }
    }

    /// The keys of a block's instances. No key stands for the only instance, or for any that is not
    /// listed.
    fn keys(&mut self, scope: &Rc<Scope<'s>>, block: &'s Block, address: &str) -> Vec<Option<Key>> {
        let repetition = self.evaluator.repetition(scope, block);
        if let Some(keys) = repetition.keys() {
            return keys.into_iter().map(Some).collect();
        }

        let planned = self.evaluator.plan.map(|plan| plan.instance_keys(address));
        let mut keys: Vec<Option<Key>> = planned.into_iter().flatten().map(Some).collect();
        if let Repetition::Count(many) | Repetition::ForEach(many) = repetition {
            self.add(format!("the instances of {address}"), many);
        }
        if keys.is_empty() || !self.is_plan_whole {
            keys.push(None);
        }
        keys
    }

    /// Adds the validity of a module's variables. One that has the wrong type or fails its
    /// validation breaks the plan, even if nothing uses it.
    fn variables(&mut self, scope: &Rc<Scope<'s>>) {
        let evaluator = self.evaluator;
        let env = Env::of(scope);

        for (name, declaration) in &scope.module.variables {
            // No edit can break a variable that its call leaves at the default.
            if let Some(caller) = &scope.caller
                && caller.call.body.get(name).is_none()
                && !evaluator.amendments.touches(caller.call.braces)
            {
                continue;
            }

            let describe = || format!("the validity of {}var.{name}", scope.prefix);
            match evaluator.variable(scope, name) {
                Some(value) if value.is_invalid() => self.add(describe(), value),
                _ => self.conditions(declaration.body.blocks_named("validation"), &env, describe),
            }
        }
    }

    /// Adds the validity of a module's outputs. One that cannot be worked out or fails its
    /// precondition breaks the plan, even if nothing uses it.
    fn outputs(&mut self, scope: &Rc<Scope<'s>>) {
        let evaluator = self.evaluator;
        let env = Env::of(scope);

        for (name, block) in &scope.module.outputs {
            evaluator.reset_steps();
            let describe = |what: &str| format!("{what} of {}output.{name}", scope.prefix);

            let value = evaluator.output(scope, name);
            if let Some(error) = value.as_ref().and_then(first_error) {
                self.add(describe("the validity"), error.clone());
            }
            let preconditions = block.body.blocks_named("precondition");
            self.conditions(preconditions, &env, || describe("a precondition"));
        }
    }

    fn postconditions(
        &mut self,
        scope: &Rc<Scope<'s>>,
        name: &str,
        block: &'s Block,
        key: Option<&Key>,
    ) {
        let mut postconditions = lifecycle_blocks(block, "postcondition").peekable();
        if postconditions.peek().is_none() {
            return;
        }

        let evaluator = self.evaluator;
        let mut instance = evaluator.referred(scope, name);
        if let Some(key) = key {
            instance = evaluator.select(&instance, key.clone());
        }
        let env = evaluator
            .instance_env(scope, block, key)
            .with("self", instance);
        self.conditions(postconditions, &env, || {
            format!("a postcondition of {}{name}{}", scope.prefix, suffix(key))
        });
    }

    /// Adds an error for conditions that fail, and nothing for those that hold or are not known.
    fn conditions(
        &mut self,
        blocks: impl Iterator<Item = &'s Block>,
        env: &Env<'s>,
        describe: impl Fn() -> String,
    ) {
        let evaluator = self.evaluator;
        let conditions =
            blocks.filter_map(|block| Some(evaluator.eval(block.body.get("condition")?, env)));

        for condition in conditions {
            if condition.text() == Some("false") || condition.is_invalid() {
                let error = Node::invalid(Span::NOWHERE, vec![condition]);
                return self.add(describe(), error);
            }
        }
    }
}

fn lifecycle_blocks<'s>(block: &'s Block, kind: &'static str) -> impl Iterator<Item = &'s Block> {
    let lifecycle = block.body.blocks_named("lifecycle");
    lifecycle.flat_map(move |lifecycle| lifecycle.body.blocks_named(kind))
}

/// The value, or the first part of it, that Terraform would refuse.
fn first_error<'v, 's>(value: &'v Trace<'s>) -> Option<&'v Trace<'s>> {
    if value.is_invalid() {
        return Some(value);
    }
    value.children().find_map(first_error)
}
