//! Terraform's numbers: binary floating point with 512 bits, written as the shortest decimal that
//! reads back the same.

use std::borrow::Cow;

use bigdecimal::BigDecimal;
use bigdecimal::num_bigint::BigInt;
use bigdecimal::num_traits::{Pow, Signed, ToPrimitive, Zero};
use num_rational::BigRational;

use super::outcome::{Failure, known_if};
use crate::model::Value;

const PRECISION_BITS: i64 = 512;

/// Enough decimal digits to tell any two numbers of that precision apart.
const PRECISION_DIGITS: i64 = 157;

/// Numbers are not followed beyond this many digits on either side of the point.
const MOST_DIGITS: i64 = 400;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Number(BigRational);

fn power(base: u8, exponent: i64) -> BigRational {
    BigRational::from_integer(base.into()).pow(exponent)
}

/// The nearest whole number. Of two that are as near, the even one.
fn round_half_even(exact: &BigRational) -> BigInt {
    let nearest = exact.round().to_integer();
    let is_tie = *exact.denom() == BigInt::from(2);
    if is_tie && nearest.bit(0) {
        return &nearest - nearest.signum();
    }
    nearest
}

/// A numeral as Terraform writes it: `1.50` gives `1.5`, and `1e3` gives `1000`.
pub fn respell(numeral: &str) -> Result<Cow<'_, str>, Failure> {
    // Most numerals are spelled so already, and the exact way is slow.
    let reads_back = |small: f64| small.is_normal() && small.to_string() == numeral;
    if numeral.parse().is_ok_and(reads_back) {
        return Ok(numeral.into());
    }
    Ok(Number::parse(numeral)?.text().into())
}

impl Number {
    pub fn parse(text: &str) -> Result<Number, Failure> {
        if let Ok(small) = text.parse::<i64>() {
            return Ok(Number(BigRational::from_integer(small.into())));
        }

        // Go also reads infinities and binary exponents.
        let unsigned = text.trim_start_matches(['+', '-']);
        let has_digits_first = unsigned.starts_with(|first: char| first.is_ascii_digit());
        known_if(!unsigned.eq_ignore_ascii_case("inf"))?;
        known_if(!(has_digits_first && unsigned.contains(['p', 'P'])))?;

        let is_numeral = |letter: char| letter.is_ascii_digit() || "+-.eE".contains(letter);
        if !text.chars().all(is_numeral) || text.parse::<f64>().is_err() {
            return Err(Failure::Invalid);
        }

        known_if(text.len() as i64 <= 2 * MOST_DIGITS)?;
        let decimal: BigDecimal = text.parse().map_err(|_| Failure::NotKnown)?;
        let (digits, scale) = decimal.into_bigint_and_scale();
        known_if((-MOST_DIGITS..=MOST_DIGITS).contains(&scale))?;
        Ok(Number::nearest(power(10, -scale) * digits))
    }

    /// The number that Terraform keeps for an exact result.
    pub fn nearest(exact: BigRational) -> Number {
        if exact.is_integer() && exact.numer().bits() as i64 <= PRECISION_BITS {
            return Number(exact);
        }

        // It is rounded to a multiple of the value of its last bit.
        let mut magnitude = exact.numer().bits() as i64 - exact.denom().bits() as i64;
        if exact.abs() >= power(2, magnitude) {
            magnitude += 1;
        }
        let unit = power(2, magnitude - PRECISION_BITS);
        let units = round_half_even(&(exact / &unit));
        Number(unit * units)
    }

    pub fn exact(&self) -> &BigRational {
        &self.0
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_zero()
    }

    pub fn whole(&self) -> Option<BigInt> {
        self.0.is_integer().then(|| self.0.to_integer())
    }

    pub fn to_i64(&self) -> Option<i64> {
        self.whole()?.to_i64()
    }

    /// The number rounded to so many places after the point.
    pub fn with_places(&self, places: i64) -> BigDecimal {
        BigDecimal::new(round_half_even(&(&self.0 * power(10, places))), places)
    }

    /// The shortest decimal that reads back as this number.
    pub fn text(&self) -> String {
        if let Some(whole) = self.whole()
            && whole.bits() as i64 <= PRECISION_BITS
        {
            return whole.to_string();
        }

        // A half, a quarter and the like have short, exact decimals.
        if self.0.numer().bits() + self.0.denom().bits() <= 64 {
            let places = self.0.denom().bits() as i64 - 1;
            return self.with_places(places).to_plain_string();
        }

        // Any other is found by bisection on the number of places.
        let digits_before_point =
            self.0.numer().to_string().len() as i64 - self.0.denom().to_string().len() as i64;
        let first = -digits_before_point - 1;
        let candidates: Vec<i64> = (first..=first + PRECISION_DIGITS + 2).collect();

        let is_too_short = |places: &i64| {
            let (digits, scale) = self.with_places(*places).into_bigint_and_scale();
            Number::nearest(power(10, -scale) * digits) != *self
        };
        let places = first + candidates.partition_point(is_too_short) as i64;
        self.with_places(places).normalized().to_plain_string()
    }

    pub fn value(&self) -> Value<'static> {
        Value::Number(self.text().into())
    }
}
