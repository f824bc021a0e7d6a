//! Goals for the results of operators, which are solved for one operand or both.

use super::{Rank, Suggester, Suggestions, meets, together, typed_like};
use crate::functions;
use crate::hcl::syntax::{BinaryOperator, UnaryOperator};
use crate::model::Value;
use crate::trace::amendment::Site;
use crate::trace::goal::Goal;
use crate::trace::node::{Node, Trace};

impl<'s> Suggester<'_, 's> {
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
        if operand.is_written() {
            return self.amend(Site::Expression(node.span), goal.clone(), Rank::InPlace);
        }

        // Both operators undo themselves.
        match functions::unary(operator, wanted) {
            Ok(needed) => self.for_goal(operand, &Goal::set(needed)),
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
                let mut suggestions = self.for_goal(&operands[1], goal);
                suggestions.extend(self.for_goal(&operands[0], goal));
                suggestions
            }
            (BinaryOperator::Eq, Some("true")) | (BinaryOperator::NotEq, Some("false")) => {
                self.compared(operands, Self::copy_of)
            }
            (BinaryOperator::Eq | BinaryOperator::NotEq, _) => {
                self.compared(operands, |_, other| opposite(other))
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
                self.for_goal(operand, goal)
            }
        });

        if left.is_empty() || right.is_empty() {
            [left, right].concat()
        } else {
            together(&left, &right)
        }
    }

    /// Suggests giving each operand the value that `needed` makes of the other. A literal is only
    /// what is compared with, and stays.
    fn compared(
        &mut self,
        operands: &[Trace<'s>; 2],
        needed: impl Fn(&Self, &Node<'s>) -> Option<Value<'static>>,
    ) -> Suggestions<'s> {
        let mut suggestions = Vec::new();
        for (operand, other) in [(&operands[0], &operands[1]), (&operands[1], &operands[0])] {
            if !operand.is_written()
                && let Some(value) = needed(self, other)
            {
                suggestions.extend(self.for_goal(operand, &Goal::set(value)));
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
        let [left, right] = operands;
        let (operand, needed) = if left.is_written() && !right.is_written() {
            (right, solved_for_right(left, operator, wanted))
        } else {
            (left, solved_for_left(operator, right, wanted))
        };

        // Someone may mean 0.5 hours, but nobody means 1.0416 days.
        let was_fraction = operand.text().is_some_and(|text| text.contains('.'));
        match needed {
            Some(needed) if was_fraction || is_round(&needed) => {
                self.for_goal(operand, &Goal::set(typed_like(operand, &needed)))
            }
            _ => Vec::new(),
        }
    }
}

fn opposite(flag: &Node) -> Option<Value<'static>> {
    match flag.scalar()? {
        Value::Bool(flag) => Some(Value::Bool(!flag)),
        _ => None,
    }
}

/// The `x` for which `x operator right` is `wanted`.
fn solved_for_left(
    operator: BinaryOperator,
    right: &Node,
    wanted: &Value<'static>,
) -> Option<Value<'static>> {
    let inverse = match operator {
        BinaryOperator::Plus => BinaryOperator::Minus,
        BinaryOperator::Minus => BinaryOperator::Plus,
        BinaryOperator::Mul => BinaryOperator::Div,
        BinaryOperator::Div => BinaryOperator::Mul,
        _ => return None,
    };
    functions::binary(inverse, wanted, &right.value()?).ok()
}

/// The `x` for which `left operator x` is `wanted`.
fn solved_for_right(
    left: &Node,
    operator: BinaryOperator,
    wanted: &Value<'static>,
) -> Option<Value<'static>> {
    match operator {
        BinaryOperator::Minus | BinaryOperator::Div => {
            functions::binary(operator, &left.value()?, wanted).ok()
        }
        // The order of the operands does not matter.
        _ => solved_for_left(operator, left, wanted),
    }
}

/// Whether a number is a whole number of quarters.
fn is_round(number: &Value) -> bool {
    let fraction = number.scalar().and_then(|digits| digits.split_once('.'));
    fraction.is_none_or(|(_, decimals)| ["25", "5", "75"].contains(&decimals))
}
