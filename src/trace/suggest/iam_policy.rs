//! Goals for a policy's statements, as goals for the blocks of the data source that builds it.

use std::rc::Rc;

use super::{Suggester, Suggestions};
use crate::model::Value;
use crate::trace::Key;
use crate::trace::evaluate::iam_policy::{ARGUMENTS, DEFAULT_EFFECT, INCLUDES, PRINCIPALS};
use crate::trace::goal::{Goal, Insertion, ValueChange};
use crate::trace::node::{Node, Trace};

impl<'s> Suggester<'_, 's> {
    /// Suggestions for a part of a policy document. `node` is the list of statements, made from the
    /// data source's body, or one statement, made from its block.
    pub(super) fn policy(
        &mut self,
        node: &Node<'s>,
        made_from: &Trace<'s>,
        goal: &Goal,
    ) -> Suggestions<'s> {
        let uses_blocks = std::mem::replace(&mut self.hints.uses_blocks, true);
        let suggestions = self.in_policy(node, made_from, goal);
        self.hints.uses_blocks = uses_blocks;
        suggestions
    }

    /// Suggests where to add a statement: in the data source's own body, or in a document that it
    /// includes.
    fn new_statement(&mut self, body: &Trace<'s>, new: &Insertion) -> Suggestions<'s> {
        let mut suggestions =
            self.reach(body, &new_block("statement", statement_block(&new.element)));
        let at_the_end = Goal::here(ValueChange::Insert(Insertion {
            before: None,
            ..new.clone()
        }));

        let included = INCLUDES.iter().filter_map(|argument| body.member(argument));
        for document in included
            .flat_map(|texts| texts.children())
            .filter_map(|text| text.document())
        {
            suggestions.extend(self.reach(document, &at_the_end.under(&[Key::name("Statement")])));
        }
        suggestions
    }

    fn in_policy(
        &mut self,
        node: &Node<'s>,
        made_from: &Trace<'s>,
        goal: &Goal,
    ) -> Suggestions<'s> {
        let name = match (goal.path.first(), &goal.change) {
            (Some(Key::Name(name)), _) => name,
            (Some(Key::Index(_)), _) => return self.descend(node, goal),
            (None, ValueChange::Insert(new)) => return self.new_statement(made_from, new),
            (None, ValueChange::Remove) => return self.reach(made_from, goal),
            (None, _) => return Vec::new(),
        };

        if let Some((_, argument)) = ARGUMENTS.iter().find(|(key, _)| **key == **name) {
            let mut own_goal = goal.below(1);
            match &mut own_goal.change {
                ValueChange::Set(value) if own_goal.path.is_empty() => {
                    *value = Rc::new(as_argument(argument, value))
                }
                // The provider chooses the order.
                ValueChange::Insert(new) => new.before = None,
                _ => {}
            }
            return self.reach(made_from, &own_goal.under(&[Key::name(argument)]));
        }
        if node.descendant(&goal.path).is_some() {
            return self.descend(node, goal);
        }

        // A principal or condition that no block gives yet.
        let added = statement_block(&goal.applied_to(Value::Null));
        let blocks = added
            .members()
            .iter()
            .filter_map(|(kind, blocks)| Some((kind, blocks.elements().first()?)));
        let goals: Vec<Goal> = blocks
            .map(|(kind, block)| new_block(kind, block.clone()))
            .collect();
        goals
            .iter()
            .flat_map(|goal| self.reach(made_from, goal))
            .collect()
    }
}

fn new_block(kind: &str, block: Value<'static>) -> Goal {
    let new = Insertion {
        element: Rc::new(block),
        before: None,
        is_alone: false,
    };
    Goal::here(ValueChange::Insert(new)).under(&[Key::name(kind)])
}

/// JSON may have a string where the argument takes a list.
fn as_argument(argument: &str, value: &Value<'static>) -> Value<'static> {
    if argument.ends_with('s') && value.scalar().is_some() {
        Value::List(vec![value.clone()])
    } else {
        value.clone()
    }
}

/// The `statement` block that gives a statement.
fn statement_block(statement: &Value<'static>) -> Value<'static> {
    let mut members = Vec::new();
    for (key, argument) in ARGUMENTS {
        let is_default = key == "Effect" && statement.get(key).as_str() == Some(DEFAULT_EFFECT);
        if !statement.get(key).is_empty() && !is_default {
            members.push((argument.into(), as_argument(argument, statement.get(key))));
        }
    }

    for (key, kind) in PRINCIPALS {
        let principal = |kind: &str, identifiers| {
            Value::map(vec![
                ("type".into(), Value::string(kind.to_owned())),
                (
                    "identifiers".into(),
                    as_argument("identifiers", identifiers),
                ),
            ])
        };
        let blocks = match statement.get(key) {
            Value::Map(by_type) => by_type
                .iter()
                .map(|(kind, identifiers)| principal(kind, identifiers))
                .collect(),
            anyone @ Value::String(_) => vec![principal("*", anyone)],
            _ => continue,
        };
        members.push((kind.into(), Value::List(blocks)));
    }

    let mut conditions = Vec::new();
    for (test, variables) in statement.get("Condition").members() {
        for (variable, values) in variables.members() {
            conditions.push(Value::map(vec![
                ("test".into(), Value::String(test.clone())),
                ("variable".into(), Value::String(variable.clone())),
                ("values".into(), as_argument("values", values)),
            ]));
        }
    }
    if !conditions.is_empty() {
        members.push(("condition".into(), Value::List(conditions)));
    }
    Value::map(members)
}
