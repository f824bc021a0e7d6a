//! Giving a module of the user's own an input, where one instance needs an argument that the module
//! leaves out.
//!
//! The resource gets `labels = var.topic_labels`, the module a variable that defaults to null, and
//! the call the value. A call with `for_each` gets
//! `topic_labels = try(each.value.topic_labels, null)`, and the entry the value.

use std::rc::Rc;

use super::{Rank, Suggester, Suggestion, Suggestions, no_better_than, together};
use crate::config::Module;
use crate::hcl::arguments::holds_blocks;
use crate::hcl::syntax::{Block, Span};
use crate::model::{Address, Value};
use crate::trace::Key;
use crate::trace::amendment::{Amendment, Holder, Parameter, Site};
use crate::trace::goal::{Goal, ValueChange};
use crate::trace::node::Node;

/// Labels that say nothing of a resource.
const PLAIN_LABELS: [&str; 3] = ["this", "main", "default"];

impl<'s> Suggester<'_, 's> {
    /// Suggests giving a module a new input, so that the body of the resource at `address` meets
    /// `goal`.
    pub(super) fn new_input(&mut self, address: &Address, goal: &Goal) -> Option<Suggestions<'s>> {
        let scope = self.evaluator.scope_of(address)?;
        let caller = scope.caller.as_ref()?;
        let resource = scope.module.resource(address.resource.name)?;
        let Key::Name(argument) = goal.path.first()? else {
            return None;
        };

        // The instances of a call with `count` have no entries of their own to take the value.
        if has_item(resource, argument)
            || !self.is_own_native(resource.span)
            || !self.is_own_native(caller.call.span)
            || caller.call.body.get("count").is_some()
        {
            return None;
        }

        let variable: Rc<str> = variable_name(scope.module, resource, argument)?.into();
        let (fields, value_goal) = self.fields_and_value(&goal.below(1))?;
        let site = Rc::new(Site::Parameter(Parameter {
            resource: Holder::Block(resource),
            argument: argument.clone(),
            variable: variable.clone(),
            declared_after: last_variable(scope.module).filter(|span| self.is_own_native(*span)),
        }));

        // These open the way for the value, from the call to the resource.
        let mut way = Suggestion::nothing();
        for goal in fields {
            let site = site.clone();
            way.amendments.push(Amendment { site, goal });
        }

        let call = Holder::Block(caller.call);
        let values = match caller.env.bound("each") {
            None => self.input(call, &variable, None, &value_goal),
            Some(each) => {
                let name = variable.clone();
                way.amendments.push(Amendment {
                    site: Rc::new(Site::Forwarded { holder: call, name }),
                    goal: Goal::set(Value::Null),
                });
                let entry = Node::selected(each, Key::name("value"));
                self.for_goal(&entry, &value_goal.under(&[Key::Name(variable)]))
            }
        };
        Some(no_better_than(together(&values, &[way]), Rank::NewVariable))
    }

    fn is_own_native(&self, span: Span) -> bool {
        self.is_own(span) && self.is_native(span)
    }

    /// The goals for the parameter, which list a block's fields, and the goal for the input's
    /// value.
    fn fields_and_value(&self, goal: &Goal) -> Option<(Vec<Goal>, Goal)> {
        match &goal.change {
            ValueChange::Insert(new) if self.hints.uses_blocks && new.element.is_map() => {
                let fields = new.element.members();
                let is_flat = fields.iter().all(|(_, field)| !holds_blocks(field));
                if !goal.path.is_empty() || !new.is_alone || !is_flat || fields.is_empty() {
                    return None;
                }

                let listed = fields
                    .iter()
                    .map(|(name, _)| Goal::set(Value::Null).under(&[Key::name(name)]));
                let value = Goal::here(ValueChange::Set(new.element.clone()));
                Some((listed.collect(), value))
            }
            ValueChange::Insert(_) | ValueChange::Set(_) => {
                Some((vec![Goal::set(Value::Null)], goal.clone()))
            }
            ValueChange::Remove | ValueChange::Reorder(_) => None,
        }
    }
}

/// Whether a block has an argument or a nested block of this name.
fn has_item(block: &Block, name: &str) -> bool {
    let mut nested = block.body.blocks.iter();
    block.body.get(name).is_some() || nested.any(|nested| nested.fills() == name)
}

/// A name for the new variable, unless it is taken: the argument's name, after a word for the
/// resource if the module has several.
fn variable_name(module: &Module, resource: &Block, argument: &str) -> Option<String> {
    let word = word_for(resource)?;
    let others: Vec<&Block> = module
        .managed()
        .map(|(_, block)| block)
        .filter(|block| block.span != resource.span)
        .collect();

    let name = if others.is_empty() {
        argument.to_owned()
    } else {
        format!("{word}_{argument}")
    };
    let is_reserved = ["source", "version", "providers", "locals"].contains(&&*name);
    let is_taken = module.variables.contains_key(&name)
        || others.iter().any(|other| word_for(other) == Some(word));
    (!is_taken && !is_reserved).then_some(name)
}

/// The resource's label, or the last word of its type if the label says nothing.
fn word_for(resource: &Block) -> Option<&str> {
    match &resource.labels[..] {
        [resource_type, label] if PLAIN_LABELS.contains(&&**label) => {
            resource_type.rsplit('_').next()
        }
        [_, label] => Some(label),
        _ => None,
    }
}

fn last_variable(module: &Module) -> Option<Span> {
    module
        .variables
        .values()
        .map(|variable| variable.span)
        .max()
}
