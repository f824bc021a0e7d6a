//! Reading an argument as the type that its parameter has, with Terraform's automatic conversions.

use std::borrow::Cow;

use super::number::{Number, respell};
use super::outcome::Failure;
use crate::model::Value;

pub type MapEntry<'a> = (Cow<'a, str>, Value<'a>);

pub fn text<'v>(value: &'v Value) -> Result<Cow<'v, str>, Failure> {
    match value {
        Value::Number(digits) => respell(digits),
        _ => value.scalar().map(Cow::from).ok_or(Failure::Invalid),
    }
}

pub fn number(value: &Value) -> Result<Number, Failure> {
    match value {
        Value::Number(digits) | Value::String(digits) => Number::parse(digits),
        _ => Err(Failure::Invalid),
    }
}

pub fn whole(value: &Value) -> Result<i64, Failure> {
    number(value)?.to_i64().ok_or(Failure::Invalid)
}

/// A whole number that is not negative.
pub fn count(value: &Value) -> Result<usize, Failure> {
    usize::try_from(whole(value)?).map_err(|_| Failure::Invalid)
}

/// A value as a boolean. The strings `"1"` and `"0"` are ones too, but the numbers are not.
pub fn flag(value: &Value) -> Result<bool, Failure> {
    match value {
        Value::Bool(flag) => Ok(*flag),
        Value::String(text) if text == "true" || text == "1" => Ok(true),
        Value::String(text) if text == "false" || text == "0" => Ok(false),
        _ => Err(Failure::Invalid),
    }
}

pub fn list<'v, 'a>(value: &'v Value<'a>) -> Result<&'v [Value<'a>], Failure> {
    match value {
        Value::List(elements) => Ok(elements),
        _ => Err(Failure::Invalid),
    }
}

pub fn texts<'v>(value: &'v Value) -> Result<Vec<Cow<'v, str>>, Failure> {
    list(value)?.iter().map(text).collect()
}

pub fn map<'v, 'a>(value: &'v Value<'a>) -> Result<&'v [MapEntry<'a>], Failure> {
    match value {
        Value::Map(members) => Ok(members),
        _ => Err(Failure::Invalid),
    }
}
