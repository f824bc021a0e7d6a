//! The operators of Terraform's expressions.

use super::arguments::{flag, number};
use super::convert::equals;
use super::number::Number;
use super::outcome::{Outcome, apply, known_if};
use crate::hcl::syntax::{BinaryOperator, UnaryOperator};
use crate::model::Value;

pub fn unary<'a>(operator: UnaryOperator, operand: &Value<'a>) -> Outcome<'a> {
    apply(std::slice::from_ref(operand), |operands| match operator {
        UnaryOperator::Not => Ok(Value::Bool(!flag(&operands[0])?)),
        UnaryOperator::Neg => Ok(Number::nearest(-number(&operands[0])?.exact()).value()),
    })
}

/// Applies an operator. `false && x` is false and `true || x` is true, even where `x` is unknown.
pub fn binary<'a>(operator: BinaryOperator, left: &Value<'a>, right: &Value<'a>) -> Outcome<'a> {
    let deciding = match operator {
        BinaryOperator::And => Some(Value::Bool(false)),
        BinaryOperator::Or => Some(Value::Bool(true)),
        _ => None,
    };
    if let Some(deciding) = deciding
        && [left, right].contains(&&deciding)
        && [left, right].contains(&&Value::Unknown)
    {
        return Ok(deciding);
    }

    apply(&[left.clone(), right.clone()], |operands| {
        on_known(operator, &operands[0], &operands[1])
    })
}

fn on_known<'a>(operator: BinaryOperator, left: &Value, right: &Value) -> Outcome<'a> {
    let holds = match operator {
        BinaryOperator::Eq => equals(left, right)?,
        BinaryOperator::NotEq => !equals(left, right)?,
        BinaryOperator::And | BinaryOperator::Or => {
            // A null operand is an error or is skipped, depending on the engine's version.
            known_if(*left != Value::Null && *right != Value::Null)?;
            let left = flag(left)?;
            let right = flag(right)?;
            if operator == BinaryOperator::And {
                left && right
            } else {
                left || right
            }
        }
        BinaryOperator::Less => number(left)? < number(right)?,
        BinaryOperator::LessEq => number(left)? <= number(right)?,
        BinaryOperator::Greater => number(left)? > number(right)?,
        BinaryOperator::GreaterEq => number(left)? >= number(right)?,
        _ => return arithmetic(operator, &number(left)?, &number(right)?),
    };
    Ok(Value::Bool(holds))
}

fn arithmetic<'a>(operator: BinaryOperator, left: &Number, right: &Number) -> Outcome<'a> {
    let a = left.exact();
    let b = right.exact();
    let exact = match operator {
        BinaryOperator::Plus => a + b,
        BinaryOperator::Minus => a - b,
        BinaryOperator::Mul => a * b,
        BinaryOperator::Div => {
            known_if(!right.is_zero())?;
            a / b
        }
        _ => {
            // The remainder of fractions is rounded at several steps.
            known_if(!right.is_zero() && a.is_integer() && b.is_integer())?;
            a % b
        }
    };
    Ok(Number::nearest(exact).value())
}
