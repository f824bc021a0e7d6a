//! Goals for values that only hand on another: names, members of collections, and conversions.

use std::rc::Rc;

use super::{Rank, Suggester, Suggestions, meets, no_better_than, typed_like};
use crate::model::Value;
use crate::trace::Key;
use crate::trace::amendment::Site;
use crate::trace::goal::{Goal, ValueChange};
use crate::trace::node::{Node, Provenance, SelectedChild, Trace};

/// The largest table in which another key is looked for.
const MOST_TABLE_ROWS: usize = 512;

impl<'s> Suggester<'_, 's> {
    /// Passes the goal on to the value that a name stands for.
    pub(super) fn through(
        &mut self,
        node: &Node<'s>,
        inner: &Trace<'s>,
        goal: &Goal,
    ) -> Suggestions<'s> {
        let question = (Rc::as_ptr(inner), goal.clone());
        let mut suggestions = match self.answered.get(&question) {
            Some((_, known)) => known.clone(),
            None => {
                let found = self.for_goal(inner, goal);
                self.answered
                    .insert(question, (inner.clone(), found.clone()));
                found
            }
        };

        if let Some(attribute) = self.new_type_attribute(node, goal) {
            suggestions = suggestions.iter().map(|one| one.and(&attribute)).collect();
        }
        suggestions.extend(self.wrapped(node, goal));
        suggestions
    }

    /// Suggests adding a map's entry through `merge`, which leaves a shared map as it is.
    pub(super) fn wrapped(&self, map: &Node<'s>, goal: &Goal) -> Suggestions<'s> {
        let is_the_entry =
            matches!(&goal.path[..], [Key::Name(key)] if Some(&**key) == self.hints.entry);
        let may_be_a_map = map.members().is_some() || map.is_null() || map.is_opaque();

        if is_the_entry
            && may_be_a_map
            && matches!(goal.change, ValueChange::Set(_))
            && self.is_native(map.span)
        {
            self.amend(Site::Merged(map.span), goal.clone(), Rank::Wrapped)
        } else {
            Vec::new()
        }
    }

    /// Passes the goal on to the value as it was before a type converted it.
    pub(super) fn converted(
        &mut self,
        node: &Node<'s>,
        inner: &Trace<'s>,
        goal: &Goal,
    ) -> Suggestions<'s> {
        // Where the type fills in a default, the input must give all of that attribute.
        for steps in 1..=goal.path.len() {
            let path = &goal.path[..steps];
            if inner.descendant(path).is_none_or(Node::is_null)
                && let Some(default) = node.descendant(path)
            {
                return match self.overriding(&goal.below(steps), default) {
                    Some(whole) => {
                        self.for_goal(inner, &without_filled_nulls(whole, default).under(path))
                    }
                    None => Vec::new(),
                };
            }
        }

        match (inner.descendant(&goal.path), &goal.change) {
            (Some(written), ValueChange::Set(value)) => {
                let as_written = Goal::set(typed_like(written, value));
                self.for_goal(inner, &as_written.under(&goal.path))
            }
            _ => self.for_goal(inner, goal),
        }
    }

    /// A goal for a member is one for its collection, a step further down.
    pub(super) fn selected(
        &mut self,
        selection: &SelectedChild<'s>,
        goal: &Goal,
    ) -> Suggestions<'s> {
        let in_parent = goal.under(std::slice::from_ref(&selection.key));
        let mut suggestions = self.for_goal(&selection.parent, &in_parent);

        // In `local.sizes[var.tier]`, another key may lead to the value.
        if let Some(computed_key) = &selection.computed_key
            && !matches!(
                computed_key.definition().provenance,
                Provenance::InstanceKey
            )
            && matches!(goal.change, ValueChange::Set(_))
            && let Some(other) = key_that_meets(&selection.parent, goal)
        {
            let changed = self.for_goal(computed_key, &Goal::set(other.value()));
            let changed = self.in_same_environment(computed_key, changed);
            suggestions.extend(no_better_than(changed, Rank::Fallback));
        }
        suggestions
    }
}

/// The goal for an object that overrides `default`, less the nulls that only its type put there.
fn without_filled_nulls(goal: Goal, default: &Node) -> Goal {
    let written = default.definition();
    let (Some(Value::Map(members)), Some(_)) = (goal.replacement(), written.members()) else {
        return goal;
    };

    let mut members = members.clone();
    members.retain(|(name, member)| *member != Value::Null || written.member(name).is_some());
    Goal::set(Value::Map(members))
}

fn key_that_meets(table: &Node, goal: &Goal) -> Option<Key> {
    let mut rows = table.keys().zip(table.children()).take(MOST_TABLE_ROWS);
    rows.find(|(_, row)| meets(row, goal)).map(|(key, _)| key)
}
