//! Meeting a goal that replaces a whole collection by changing only the parts that differ.
//!
//! To set `{ name = var.name, port = 80 }` to `{ name = "web", port = 443 }`, where `var.name` is
//! `"web"` already, is to set `port`. So the reference stays.

use std::collections::BTreeSet;

use super::{Suggester, Suggestion, Suggestions, gives};
use crate::model::Value;
use crate::trace::amendment::Site;
use crate::trace::goal::{Goal, Insertion, ValueChange};
use crate::trace::node::{Node, Provenance, Trace};
use crate::trace::{Key, agrees};

impl<'s> Suggester<'_, 's> {
    pub(super) fn part_by_part(
        &mut self,
        node: &Trace<'s>,
        wanted: &Value<'static>,
    ) -> Suggestions<'s> {
        match self.all_parts(node, wanted) {
            Some(all) if !all.amendments.is_empty() => vec![all],
            _ => Vec::new(),
        }
    }

    /// The best suggestion for each part of `wanted`, all in one. A part that has none is left out,
    /// since it may follow from the others, unless it is a literal that says otherwise.
    pub(super) fn all_parts(
        &mut self,
        node: &Trace<'s>,
        wanted: &Value<'static>,
    ) -> Option<Suggestion<'s>> {
        let mut goals = Vec::new();
        add_goals(node, wanted, &mut Vec::new(), &mut goals);

        let mut all = Suggestion::nothing();
        for goal in goals {
            match self.best(node, &goal) {
                Some(best) => all = all.and(&best),
                None if literal_contradicts(node, &goal) => return None,
                None => {}
            }
        }
        Some(all)
    }

    /// The best suggestion for a goal. One that amends only placeholders comes first, as it can
    /// disturb nothing.
    pub(super) fn best(&mut self, node: &Trace<'s>, goal: &Goal) -> Option<Suggestion<'s>> {
        let suggestions = self.for_goal(node, goal).into_iter();
        suggestions.min_by_key(|suggestion| (amends_code(suggestion), suggestion.rank))
    }
}

fn amends_code(suggestion: &Suggestion) -> bool {
    let mut amendments = suggestion.amendments.iter();
    amendments.any(|amendment| !matches!(*amendment.site, Site::Placeholder(_)))
}

fn literal_contradicts(node: &Node, goal: &Goal) -> bool {
    match (node.descendant(&goal.path), &goal.change) {
        (Some(part), ValueChange::Set(value)) => part.is_written() && !agrees(part, value),
        _ => false,
    }
}

/// Adds one goal for each part of `wanted` that `node`, which is at `path`, does not give.
fn add_goals(node: &Node, wanted: &Value<'static>, path: &mut Vec<Key>, goals: &mut Vec<Goal>) {
    if gives(node, wanted) || has_in_another_order(node, wanted) {
        return;
    }

    let is_blocks = matches!(node.provenance, Provenance::Blocks(_));
    let written = node.elements().map_or(0, <[_]>::len);
    let has_members =
        node.members().is_some() || matches!(node.provenance, Provenance::Comprehension(_));

    match wanted {
        Value::Map(members) if has_members => {
            for (name, member) in members {
                add_child_goals(node, Key::name(name), member, path, goals);
            }
        }
        Value::List(elements) if is_blocks || (written > 0 && written == elements.len()) => {
            for (index, element) in elements.iter().enumerate().take(written) {
                add_child_goals(node, Key::Index(index), element, path, goals);
            }
            for element in elements.iter().skip(written) {
                let new = Insertion {
                    is_alone: elements.len() == 1,
                    ..Insertion::at_end(element.clone())
                };
                goals.push(Goal::insert(new).under(path));
            }
        }
        // A whole that cannot be taken apart was asked for already.
        _ if path.is_empty() && node.provenance.handed_on().is_none() => {}
        _ => goals.push(Goal::set(wanted.clone()).under(path)),
    }
}

fn add_child_goals(
    parent: &Node,
    key: Key,
    wanted: &Value<'static>,
    path: &mut Vec<Key>,
    goals: &mut Vec<Goal>,
) {
    let child = parent.child(&key);
    path.push(key);
    match child {
        Some(child) => add_goals(child, wanted, path, goals),
        None => goals.push(Goal::set(wanted.clone()).under(path)),
    }
    path.pop();
}

/// Whether a list has just the wanted scalars. It may be a set, which the plan has in an order of
/// its own.
fn has_in_another_order(list: &Node, wanted: &Value) -> bool {
    if list.elements().is_none_or(<[_]>::is_empty) {
        return false;
    }

    let written: Option<BTreeSet<&str>> = list.children().map(|element| element.text()).collect();
    let wanted: Option<BTreeSet<&str>> = wanted.elements().iter().map(Value::scalar).collect();
    written.is_some() && written == wanted
}
