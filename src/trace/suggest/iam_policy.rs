//! Goals for a policy's statements, as goals for the blocks of the data source that builds it.
//!
//! This undoes `evaluate::iam_policy`: a goal for a statement's `Action` is one for its block's
//! `actions`, and a new `Condition` is a new `condition` block.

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
    pub(super) fn policy_part(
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
            self.for_goal(body, &new_block("statement", statement_block(&new.element)));
        let at_the_end = Goal::insert(new.moved(None)).under(&[Key::name("Statement")]);

        let included = INCLUDES.iter().filter_map(|argument| body.member(argument));
        let texts = included.flat_map(|texts| texts.children());
        for document in texts.filter_map(|text| text.document()) {
            suggestions.extend(self.for_goal(document, &at_the_end));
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
            (None, ValueChange::Remove) => return self.for_goal(made_from, goal),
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
            return self.for_goal(made_from, &own_goal.under(&[Key::name(argument)]));
        }
        if node.descendant(&goal.path).is_some() {
            return self.descend(node, goal);
        }

        // A principal or condition that no block gives yet.
        let added = statement_block(&goal.least_value());
        let mut suggestions = Vec::new();
        for (kind, blocks) in added.members() {
            if let Some(block) = blocks.elements().first() {
                suggestions.extend(self.for_goal(made_from, &new_block(kind, block.clone())));
            }
        }
        suggestions
    }
}

fn new_block(kind: &str, block: Value<'static>) -> Goal {
    Goal::insert(Insertion::at_end(block)).under(&[Key::name(kind)])
}

/// A value of the JSON as its argument takes it. Those with plural names take a list, where JSON
/// may have one string.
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
        let blocks = match statement.get(key) {
            Value::Map(by_type) => by_type
                .iter()
                .map(|(kind, identifiers)| principals_block(kind, identifiers))
                .collect(),
            anyone @ Value::String(_) => vec![principals_block("*", anyone)],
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

fn principals_block(kind: &str, identifiers: &Value<'static>) -> Value<'static> {
    let identifiers = as_argument("identifiers", identifiers);
    Value::map(vec![
        ("type".into(), Value::string(kind.to_owned())),
        ("identifiers".into(), identifiers),
    ])
}
