//! Goals for values that are chosen among others: by a default, by `try` and its like, or by a
//! condition.
//!
//! To give `var.large ? var.size : 1` the value 4, while `large` is false and `size` is 2, there
//! are three ways: change the `1`, change `size` in the hope that the condition follows, or change
//! both `size` and `large`.

use super::{Rank, Suggester, Suggestions, meets, no_better_than, together};
use crate::hcl::syntax::Expr;
use crate::model::Value;
use crate::trace::Key;
use crate::trace::evaluate::expression::truth_of;
use crate::trace::goal::{Goal, ValueChange};
use crate::trace::node::{ChosenValue, Conditional, Node};

impl<'s> Suggester<'_, 's> {
    /// Suggests changing the value that was taken, or setting one of those that were passed over.
    pub(super) fn chosen(&mut self, choice: &ChosenValue<'s>, goal: &Goal) -> Suggestions<'s> {
        let mut suggestions = self.for_goal(&choice.taken, goal);
        if choice.is_fallback {
            suggestions = no_better_than(suggestions, Rank::Fallback);
        }

        let Some(whole) = self.overriding(goal, &choice.taken) else {
            return suggestions;
        };
        let copies_an_object = whole != *goal && choice.taken.members().is_some();
        let rank = if copies_an_object {
            Rank::Fallback
        } else {
            Rank::NewInput
        };
        for skipped in &choice.passed_over {
            suggestions.extend(no_better_than(self.for_goal(skipped, &whole), rank));
        }
        suggestions
    }

    /// Suggests changing the result that is taken, or having the condition pick the other.
    pub(super) fn conditional(
        &mut self,
        conditional: &Conditional<'s>,
        goal: &Goal,
    ) -> Suggestions<'s> {
        let now = truth_of(&conditional.condition).ok();

        let mut suggestions = Vec::new();
        if let ([taken], Some(_)) = (&conditional.results[..], now)
            && !(self.hints.wants_an_instance && means_off(taken))
        {
            suggestions = self.for_goal(taken, goal);
            if taken.unconverted().is_written() {
                suggestions = no_better_than(suggestions, Rank::Fallback);
            }
        }

        let [_, then, otherwise] = conditional.parts;
        for (truth, result) in [(true, then), (false, otherwise)] {
            if now != Some(truth) {
                let switch = Goal::set(Value::Bool(truth));
                suggestions.extend(self.other_result(conditional, &switch, result, goal));
            }
        }
        suggestions
    }

    /// Suggests picking the result `expr`, which the goal `switch` for the condition does. That
    /// result may have to change too.
    fn other_result(
        &mut self,
        conditional: &Conditional<'s>,
        switch: &Goal,
        expr: &'s Expr,
        goal: &Goal,
    ) -> Suggestions<'s> {
        let result = self.evaluator.eval(expr, &conditional.env);
        if meets(&result, goal) {
            return self.for_goal(&conditional.condition, switch);
        }

        // A position means nothing in another list, and a literal there is some other case's value.
        let is_decided = truth_of(&conditional.condition).is_ok();
        let is_positional = matches!(goal.path.first(), Some(Key::Index(_)));
        if is_positional || goal.change == ValueChange::Remove || (is_decided && expr.is_constant())
        {
            return Vec::new();
        }
        let changed = no_better_than(self.for_goal(&result, goal), Rank::NewInput);
        if changed.is_empty() {
            return Vec::new();
        }

        // Setting `var.x` switches `var.x != null ? var.x : 5` by itself.
        let switched = together(&changed, &self.for_goal(&conditional.condition, switch));
        if is_decided {
            [changed, switched].concat()
        } else {
            [switched, changed].concat()
        }
    }
}

/// Whether a result is the `0` of `count = var.on ? 1 : 0`, or the `{}` of a `for_each`. To change
/// that would leave a switch that cannot switch off.
fn means_off(result: &Node) -> bool {
    result.unconverted().is_written() && (result.is_empty() || result.text() == Some("0"))
}
