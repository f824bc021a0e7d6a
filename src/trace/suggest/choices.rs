//! Goals for values that are chosen: defaults, conditionals, and the operators that decide them.

use super::{Rank, Suggester, Suggestions, meets, ranked, together, typed_like};
use crate::functions;
use crate::hcl::syntax::{BinaryOperator, UnaryOperator};
use crate::model::Value;
use crate::trace::Key;
use crate::trace::amendment::Site;
use crate::trace::evaluate::expression::flag;
use crate::trace::goal::{Goal, ValueChange};
use crate::trace::node::{ChosenValue, Conditional, Node, Provenance, Trace};

impl<'s> Suggester<'_, 's> {
    pub(super) fn chosen(&mut self, choice: &ChosenValue<'s>, goal: &Goal) -> Suggestions<'s> {
        let mut suggestions = self.reach(&choice.taken, goal);
        if choice.is_fallback {
            suggestions = ranked(suggestions, Rank::Fallback);
        }

        if let Some(whole) = self.overriding(goal, &choice.taken) {
            let copies_an_object = whole != *goal && choice.taken.members().is_some();
            for skipped in &choice.passed_over {
                let rank = if copies_an_object {
                    Rank::Fallback
                } else {
                    Rank::NewInput
                };
                suggestions.extend(ranked(self.reach(skipped, &whole), rank));
            }
        }
        suggestions
    }

    /// The result that is taken can change, or the condition can pick the other, which may have to change too.
    pub(super) fn conditional(
        &mut self,
        conditional: &Conditional<'s>,
        goal: &Goal,
    ) -> Suggestions<'s> {
        let now = flag(&conditional.condition).ok();
        let mut suggestions = Vec::new();
        if let ([taken], Some(_)) = (&conditional.results[..], now) {
            suggestions = self.reach(taken, goal);
            if matches!(taken.provenance, Provenance::Written(_)) {
                suggestions = ranked(suggestions, Rank::Fallback);
            }
        }

        for (needed, expr) in [
            (true, &conditional.parts[1]),
            (false, &conditional.parts[2]),
        ] {
            if now == Some(needed) {
                continue;
            }
            let result = self.evaluator.eval(expr, &conditional.env);
            let switch = Goal::set(Value::Bool(needed));

            if meets(&result, goal) {
                suggestions.extend(self.reach(&conditional.condition, &switch));
                continue;
            }

            // A position means nothing in another list, and a literal there is some other case's value.
            let is_positional = matches!(goal.path.first(), Some(Key::Index(_)));
            if is_positional
                || goal.change == ValueChange::Remove
                || (expr.is_constant() && now.is_some())
            {
                continue;
            }
            let changed = ranked(self.reach(&result, goal), Rank::NewInput);
            if changed.is_empty() {
                continue;
            }

            // Scenario `var.x` switches `var.x != null ? var.x : 5` by itself.
            let switched = together(&changed, &self.reach(&conditional.condition, &switch));
            if now.is_some() {
                suggestions.extend(changed.into_iter().chain(switched));
            } else {
                suggestions.extend(switched.into_iter().chain(changed));
            }
        }
        suggestions
    }

    pub(super) fn unary(
        &mut self,
        node: &Node<'s>,
        operator: UnaryOperator,
        operand: &Trace<'s>,
        goal: &Goal,
    ) -> Suggestions<'s> {
        let Some(wanted) = goal.replacement() else {
            return Vec::new();
        };
        if matches!(operand.provenance, Provenance::Written(_)) {
            return self.amend(Site::Expression(node.span), goal.clone(), Rank::InPlace);
        }

        // Both operators undo themselves.
        match functions::unary(operator, wanted) {
            Ok(needed) => self.reach(operand, &Goal::set(needed)),
            Err(_) => Vec::new(),
        }
    }

    pub(super) fn binary(
        &mut self,
        operator: BinaryOperator,
        operands: &[Trace<'s>; 2],
        goal: &Goal,
    ) -> Suggestions<'s> {
        let Some(wanted) = goal.replacement() else {
            return Vec::new();
        };

        match (operator, wanted.scalar()) {
            (BinaryOperator::And, Some("true")) | (BinaryOperator::Or, Some("false")) => {
                self.both(operands, goal)
            }
            (BinaryOperator::And | BinaryOperator::Or, _) => {
                // The flag for one feature usually comes after the one for the whole module.
                [
                    self.reach(&operands[1], goal),
                    self.reach(&operands[0], goal),
                ]
                .concat()
            }
            (BinaryOperator::Eq, Some("true")) | (BinaryOperator::NotEq, Some("false")) => {
                self.compared(operands, Self::copy_of)
            }
            (BinaryOperator::Eq | BinaryOperator::NotEq, _) => {
                self.compared(operands, |_, other| match other.scalar()? {
                    Value::Bool(flag) => Some(Value::Bool(!flag)),
                    _ => None,
                })
            }
            _ => self.arithmetic(operator, operands, wanted),
        }
    }

    /// Suggestions that make both operands meet the goal. If only one can be set, it is set alone:
    /// the other, such as `var.x != null`, may follow from another amendment.
    fn both(&mut self, operands: &[Trace<'s>; 2], goal: &Goal) -> Suggestions<'s> {
        let [left, right] = operands.each_ref().map(|operand| {
            if meets(operand, goal) {
                Vec::new()
            } else {
                self.reach(operand, goal)
            }
        });

        if left.is_empty() || right.is_empty() {
            [left, right].concat()
        } else {
            together(&left, &right)
        }
    }

    /// Gives each operand the value that `needed` makes of the other. A literal is only what is compared with.
    fn compared(
        &mut self,
        operands: &[Trace<'s>; 2],
        needed: impl Fn(&Self, &Node<'s>) -> Option<Value<'static>>,
    ) -> Suggestions<'s> {
        let mut suggestions = Vec::new();
        for (operand, other) in [(&operands[0], &operands[1]), (&operands[1], &operands[0])] {
            if !matches!(operand.provenance, Provenance::Written(_))
                && let Some(value) = needed(self, other)
            {
                suggestions.extend(self.reach(operand, &Goal::set(value)));
            }
        }
        suggestions
    }

    /// Suggestions that make a sum, difference, product or quotient give `wanted`, by solving for
    /// one operand.
    ///
    /// In `var.days * 86400` that is `var.days`: a name is the setting, and a literal beside it
    /// only a unit.
    fn arithmetic(
        &mut self,
        operator: BinaryOperator,
        operands: &[Trace<'s>; 2],
        wanted: &Value<'static>,
    ) -> Suggestions<'s> {
        use BinaryOperator::{Div, Minus, Mul, Plus};

        let is_literal = |operand: &Trace| matches!(operand.provenance, Provenance::Written(_));
        let side = usize::from(is_literal(&operands[0]) && !is_literal(&operands[1]));
        let Some(other) = operands[1 - side].value() else {
            return Vec::new();
        };

        let needed = match (operator, side) {
            (Mul, _) => functions::binary(Div, wanted, &other),
            (Plus, _) => functions::binary(Minus, wanted, &other),
            (Minus, 0) => functions::binary(Plus, wanted, &other),
            (Div, 0) => functions::binary(Mul, wanted, &other),
            (Minus | Div, _) => functions::binary(operator, &other, wanted),
            _ => return Vec::new(),
        };

        // Someone may mean 0.5 hours, but nobody means 1.0416 days.
        let is_round = |value: &Value| {
            let fraction = value.scalar().and_then(|digits| digits.split_once('.'));
            fraction.is_none_or(|(_, decimals)| ["25", "5", "75"].contains(&decimals))
        };
        let was_fraction = operands[side].text().is_some_and(|text| text.contains('.'));
        match needed {
            Ok(needed) if is_round(&needed) || was_fraction => self.reach(
                &operands[side],
                &Goal::set(typed_like(&operands[side], &needed)),
            ),
            _ => Vec::new(),
        }
    }
}
