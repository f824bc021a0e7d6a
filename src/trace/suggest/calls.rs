//! Goals for the results of functions that rearrange collections or choose among their arguments.
//!
//! Any other function, and any goal for which these rules find nothing, is left to `guessing`.

use super::guessing::MOST_GUESSED_ELEMENTS;
use super::overriding::MOST_COPIED_VALUES;
use super::{MOST_SUGGESTIONS, Rank, Suggester, Suggestions, no_better_than};
use crate::model::Value;
use crate::trace::Key;
use crate::trace::evaluate::traversal::SPLAT;
use crate::trace::goal::{Goal, Insertion, ValueChange};
use crate::trace::node::{Node, PartialValue, Provenance, Trace};

/// Functions whose result holds the elements of their list arguments.
const KEEPING_ELEMENTS: [&str; 8] = [
    "concat", "compact", "distinct", "toset", "tolist", "sort", "reverse", "setunion",
];

/// In how many of the last maps of a `merge` a key is tried. `merge(LIST...)` can have thousands.
const MOST_OVERRIDING_MAPS: usize = 128;

impl<'s> Suggester<'_, 's> {
    pub(super) fn call(
        &mut self,
        node: &Trace<'s>,
        name: &str,
        arguments: &[Trace<'s>],
        goal: &Goal,
    ) -> Suggestions<'s> {
        let is_for_whole = goal.path.is_empty();
        let is_for_new_key = goal
            .path
            .first()
            .is_some_and(|key| node.child(key).is_none());

        let mut suggestions = match (name, arguments) {
            ("merge", _) => self.merge(node, arguments, goal),
            // One that is still a call has chosen nothing, so any argument may be the one.
            ("try" | "coalesce" | "coalescelist" | "lookup" | "tomap", _) => {
                let options = arguments.iter();
                options
                    .flat_map(|option| self.for_goal(option, goal))
                    .collect()
            }
            ("flatten", [lists]) if is_for_whole => self.flatten(lists, goal),
            ("zipmap", [_, values]) if is_for_new_key => {
                let new = Insertion::at_end(goal.below(1).least_value());
                self.for_goal(values, &Goal::insert(new))
            }
            (SPLAT, [list]) if is_for_whole && list.elements().is_some() => {
                self.for_goal(list, goal)
            }
            (SPLAT, [_]) if is_for_whole => self.only_element(arguments, goal),
            _ if is_for_whole && KEEPING_ELEMENTS.contains(&name) => {
                self.joined_lists(node, arguments, goal)
            }
            _ => self.child_of_result(node, arguments, goal),
        };

        if suggestions.is_empty() {
            suggestions = self.guess_arguments(node, name, arguments, goal);
        }
        suggestions.extend(self.wrapped(node, goal));
        suggestions
    }

    /// Suggestions for the result of `merge`. A key is changed in the map that gives it, or in one
    /// that comes later. The last is the most specific.
    fn merge(&mut self, node: &Trace<'s>, maps: &[Trace<'s>], goal: &Goal) -> Suggestions<'s> {
        let Some(key) = goal.path.first() else {
            return match goal.replacement() {
                Some(value) => self.part_by_part(node, value),
                None => Vec::new(),
            };
        };

        let mut suggestions = Vec::new();
        let mut later = maps;
        let mut rank = Rank::InPlace;
        if let Some(giver) = maps.iter().rposition(|map| map.child(key).is_some()) {
            suggestions = self.for_goal(&maps[giver], goal);
            later = &maps[giver + 1..];
            rank = Rank::NewInput;
        }

        let overriding = match node.child(key) {
            // No later map can take a key away.
            _ if goal.change == ValueChange::Remove && goal.path.len() == 1 => None,
            Some(old) => self
                .overriding(&goal.below(1), old)
                .map(|whole| whole.under(&goal.path[..1])),
            None => Some(goal.clone()),
        };
        if let Some(goal) = overriding {
            // Guesses at how the old value was made must leave room for the plain override.
            suggestions.truncate(MOST_SUGGESTIONS / 3);
            for map in later.iter().rev().take(MOST_OVERRIDING_MAPS) {
                suggestions.extend(no_better_than(self.for_goal(map, &goal), rank));
            }
        }
        suggestions
    }

    /// Suggestions for all of `flatten(lists)`. Modules write `flatten([var.x])` for an input that
    /// is one object or a list of them.
    fn flatten(&mut self, lists: &Trace<'s>, goal: &Goal) -> Suggestions<'s> {
        let parts: Vec<Trace> = match &lists.provenance {
            Provenance::BrokenList(parts) => parts.clone(),
            _ => Node::selected_children(lists).collect(),
        };
        let is_one_part = parts.len() == 1;

        let mut suggestions = Vec::new();
        for part in parts.iter().rev().take(MOST_GUESSED_ELEMENTS) {
            match (&goal.change, &part.shape) {
                // The one object becomes a list of it and the new one.
                (ValueChange::Insert(_), PartialValue::Map(_)) if is_one_part => {
                    if let Some(only) = part.value_within(MOST_COPIED_VALUES) {
                        let list = goal.applied_to(Value::List(vec![only]));
                        suggestions.extend(self.for_goal(part, &Goal::set(list)));
                    }
                }
                // An input that is not set becomes the object, or a list of it.
                (ValueChange::Insert(new), _) if new.is_alone && part.elements().is_none() => {
                    suggestions.extend(self.only_element(std::slice::from_ref(part), goal));
                    suggestions.extend(self.for_goal(part, goal));
                }
                (_, PartialValue::Map(_)) => {}
                _ if is_one_part => suggestions.extend(self.for_goal(part, goal)),
                (ValueChange::Insert(new), _) => {
                    suggestions.extend(self.for_goal(part, &Goal::insert(new.moved(None))));
                }
                _ => {}
            }
        }

        if let ValueChange::Insert(new) = &goal.change {
            suggestions.extend(self.for_goal(lists, &Goal::insert(new.moved(None))));
        }
        suggestions
    }

    /// Suggestions for all of a list that holds the elements of `lists`.
    fn joined_lists(
        &mut self,
        node: &Node<'s>,
        lists: &[Trace<'s>],
        goal: &Goal,
    ) -> Suggestions<'s> {
        match (&goal.change, lists) {
            (ValueChange::Insert(new), _) => self.insert_in_one_of(node, lists, new),
            (_, [only]) if only.children().count() == node.children().count() => {
                self.for_goal(only, goal)
            }
            (ValueChange::Set(_), _) => {
                let last_first = lists.iter().rev();
                last_first
                    .flat_map(|list| self.for_goal(list, goal))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// Suggests a new element for each of `lists`, and first for the one that has the element which
    /// is to follow it in `joined`.
    fn insert_in_one_of(
        &mut self,
        joined: &Node<'s>,
        lists: &[Trace<'s>],
        new: &Insertion,
    ) -> Suggestions<'s> {
        // A set has an order of its own, which says nothing of where the author wants the element.
        let next = match new.before {
            Some(position) if !joined.is_set() => joined.child(&Key::Index(position)),
            _ => None,
        };

        let mut lists: Vec<&Trace> = lists.iter().rev().collect();
        lists.sort_by_key(|list| {
            next.and_then(|next| position_of_equal(list, next))
                .is_none()
        });

        let mut suggestions = Vec::new();
        for list in lists {
            let before = next.and_then(|next| position_of_equal(list, next));
            suggestions.extend(self.for_goal(list, &Goal::insert(new.moved(before))));
        }
        suggestions
    }

    /// Suggestions for one child of a function's result. If the function did not keep that child's
    /// history, an equal child of an argument has it.
    fn child_of_result(
        &mut self,
        node: &Node<'s>,
        arguments: &[Trace<'s>],
        goal: &Goal,
    ) -> Suggestions<'s> {
        let Some(child) = goal.path.first().and_then(|key| node.child(key)) else {
            return Vec::new();
        };
        if !matches!(child.provenance, Provenance::Derived(_)) {
            return self.descend(node, goal);
        }

        let mut suggestions = Vec::new();
        for argument in arguments {
            if let Some(position) = position_of_equal(argument, child)
                && let Some(key) = argument.keys().nth(position)
            {
                suggestions.extend(self.for_goal(argument, &goal.below(1).under(&[key])));
            }
        }
        suggestions
    }
}

fn position_of_equal(collection: &Node, sought: &Node) -> Option<usize> {
    let mut children = collection.children();
    children.position(|child| child.fingerprint() == sought.fingerprint())
}
