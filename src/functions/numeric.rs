//! Functions on numbers.

use std::cmp::Ordering;

use bigdecimal::num_bigint::BigInt;
use bigdecimal::num_traits::{Signed, Zero};
use num_rational::BigRational;

use super::arguments::{list, number, whole};
use super::number::Number;
use super::outcome::{Failure, Outcome, integer, known_if, require};
use crate::model::Value;

/// Terraform refuses a longer `range`.
const LONGEST_RANGE: usize = 1024;

fn numbers(values: &[Value]) -> Result<Vec<Number>, Failure> {
    values.iter().map(number).collect()
}

/// Applies an exact operation to the only argument.
pub fn exactly<'a>(arguments: &[Value], operation: fn(&BigRational) -> BigRational) -> Outcome<'a> {
    Ok(Number::nearest(operation(number(&arguments[0])?.exact())).value())
}

pub fn signum<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    Ok(integer(whole(&arguments[0])?.signum()))
}

pub fn max<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let largest = numbers(arguments)?.into_iter().max();
    Ok(largest.ok_or(Failure::Invalid)?.value())
}

pub fn min<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let smallest = numbers(arguments)?.into_iter().min();
    Ok(smallest.ok_or(Failure::Invalid)?.value())
}

pub fn sum<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let terms = numbers(list(&arguments[0])?)?.into_iter();
    let total = terms.reduce(|total, term| Number::nearest(total.exact() + term.exact()));
    Ok(total.ok_or(Failure::Invalid)?.value())
}

/// A power. Terraform works it out in 64-bit floating point, so only small whole results are
/// certain.
pub fn pow<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let base = number(&arguments[0])?.to_i64();
    let exponent = number(&arguments[1])?.to_i64();

    let exponent = exponent.and_then(|exponent| u32::try_from(exponent).ok());
    let result = base
        .zip(exponent)
        .and_then(|(base, exponent)| base.checked_pow(exponent))
        .ok_or(Failure::NotKnown)?;
    known_if(result.unsigned_abs() < 1 << f64::MANTISSA_DIGITS)?;
    Ok(integer(result))
}

pub fn parseint<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let digits = arguments[0].as_str().ok_or(Failure::Invalid)?;
    let base = whole(&arguments[1])?;
    require((2..=62).contains(&base) && !digits.contains('_'))?;
    known_if(base <= 36 && digits.len() <= 128)?;

    let parsed = BigInt::parse_bytes(digits.as_bytes(), base as u32).ok_or(Failure::Invalid)?;
    known_if(parsed.bits() <= 512)?;
    Ok(Value::Number(parsed.to_string().into()))
}

pub fn range<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let mut bounds = numbers(arguments)?;
    if bounds.len() == 1 {
        bounds.insert(0, Number::nearest(BigRational::zero()));
    }
    let start = &bounds[0];
    let end = &bounds[1];

    let step = match bounds.get(2) {
        Some(step) => step.clone(),
        None if end < start => Number::parse("-1")?,
        None => Number::parse("1")?,
    };
    known_if(!step.is_zero())?;
    let descends = step.exact().is_negative();
    require(if descends { end <= start } else { end >= start })?;

    let mut elements = Vec::new();
    let mut next = start.clone();
    let before_end = if descends {
        Ordering::Greater
    } else {
        Ordering::Less
    };
    while next.cmp(end) == before_end {
        require(elements.len() < LONGEST_RANGE)?;
        elements.push(next.value());
        next = Number::nearest(next.exact() + step.exact());
    }
    Ok(Value::List(elements))
}
