//! Overriding a default. An input replaces all of it, so it must repeat the parts that are to stay.
//!
//! To set `b` to 3 where the default is `{ a = 1, b = 2 }`, the input must be `{ a = 1, b = 3 }`.

use super::Suggester;
use crate::model::Value;
use crate::trace::goal::{Goal, ValueChange};
use crate::trace::node::{Node, Provenance};

/// The most values in a default that is copied, to change a part of it.
pub(super) const MOST_COPIED_VALUES: usize = 32;

impl<'s> Suggester<'_, 's> {
    /// The goal for an input that is to take the place of `default`, and must repeat the rest of
    /// it.
    pub(super) fn overriding(&self, goal: &Goal, default: &Node<'s>) -> Option<Goal> {
        if goal.clears() {
            return (!default.is_null()).then(|| Goal::set(Value::Null));
        }
        if goal.replacement().is_some() || default.is_empty() || !default.is_known() {
            return Some(goal.clone());
        }
        if matches!(&goal.change, ValueChange::Insert(new) if new.takes_any_element()) {
            return None;
        }

        // Where the only element is replaced, nothing of the default is left to repeat.
        let replaces_all = goal.path.len() == 1
            && matches!(goal.change, ValueChange::Set(_))
            && default.keys().eq(goal.path.iter().cloned());
        let rest = if replaces_all {
            Value::Null
        } else {
            self.copy_of(default)?
        };
        Some(Goal::set(goal.applied_to(rest)))
    }

    /// A value to write in another place, if the code alone gives it. One from the plan, a variable
    /// file or a data file may be a secret that no row shows.
    pub(super) fn copy_of(&self, node: &Node<'s>) -> Option<Value<'static>> {
        let value = node.value_within(MOST_COPIED_VALUES)?;
        let is_from_elsewhere = |part: &Node| {
            let file = self.evaluator.config.file(part.span);
            matches!(
                part.source().provenance,
                Provenance::Refers(_) | Provenance::Outside
            ) || file.is_some_and(|file| file.is_tfvars)
        };

        let may_be_secret =
            self.evaluator.is_kept_out_of_code(node) || node.history().any(is_from_elsewhere);
        (!may_be_secret).then_some(value)
    }
}
