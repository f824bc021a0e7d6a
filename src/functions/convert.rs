//! Conversion between types, and equality, which never converts.

use std::mem::discriminant;

use super::arguments::{flag, list, map, number, text};
use super::outcome::{Failure, Outcome, apply, known_if, require, string};
use crate::model::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    String,
    Number,
    Bool,
}

/// The value as a variable of that type would hold it. Null stays null.
pub fn convert<'a>(value: &Value<'a>, to: Primitive) -> Outcome<'a> {
    apply(std::slice::from_ref(value), |arguments| {
        match (&arguments[0], to) {
            (Value::Null, _) => Ok(Value::Null),
            (value @ Value::String(_), Primitive::String) => Ok(value.clone()),
            (value, Primitive::String) => Ok(string(text(value)?)),
            (value @ Value::Number(_), Primitive::Number) => respell_numbers(value),
            (value, Primitive::Number) => Ok(number(value)?.value()),
            (value, Primitive::Bool) => Ok(Value::Bool(flag(value)?)),
        }
    })
}

pub fn tolist<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    match &arguments[0] {
        Value::Null => Ok(Value::Null),
        value => Ok(Value::List(unify(list(value)?)?)),
    }
}

pub fn tomap<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    if arguments[0] == Value::Null {
        return Ok(Value::Null);
    }
    let (keys, values): (Vec<_>, Vec<_>) = map(&arguments[0])?.iter().cloned().unzip();
    Ok(Value::Map(keys.into_iter().zip(unify(&values)?).collect()))
}

/// The values as elements of one collection, which all have one type: `[1, "a"]` gives
/// `["1", "a"]`.
pub fn unify<'a>(values: &[Value<'a>]) -> Result<Vec<Value<'a>>, Failure> {
    let all: Vec<&Value> = values.iter().collect();
    if have_one_type(&all) {
        return values.iter().map(respell_numbers).collect();
    }

    // Whether collections convert, and how far down, depends on types that values do not show.
    known_if(!values.iter().any(|value| value.is_list() || value.is_map()))?;

    require(values.iter().any(|value| value.as_str().is_some()))?;
    values
        .iter()
        .map(|value| convert(value, Primitive::String))
        .collect()
}

/// Whether the values fit in one collection as they are.
pub fn have_one_type(values: &[&Value]) -> bool {
    let mut present = values.to_vec();
    present.retain(|value| **value != Value::Null);

    let Some(first) = present.first() else {
        return true;
    };
    if present
        .iter()
        .any(|value| discriminant(*value) != discriminant(*first))
    {
        return false;
    }
    if !first.is_list() && !first.is_map() {
        return true;
    }

    // Objects or tuples of one shape agree field by field. Any others must be maps or lists.
    let rows: Vec<Vec<&Value>> = present.iter().map(|value| children(value)).collect();
    if present.iter().all(|value| same_shape(value, first)) {
        return (0..rows[0].len()).all(|field| {
            let column: Vec<&Value> = rows.iter().map(|row| row[field]).collect();
            have_one_type(&column)
        });
    }
    have_one_type(&rows.concat())
}

fn children<'v, 'a>(value: &'v Value<'a>) -> Vec<&'v Value<'a>> {
    let members = value.members().iter().map(|(_, member)| member);
    value.elements().iter().chain(members).collect()
}

fn same_shape(a: &Value, b: &Value) -> bool {
    let keys_of_a = a.members().iter().map(|(key, _)| key);
    let keys_of_b = b.members().iter().map(|(key, _)| key);
    a.elements().len() == b.elements().len() && keys_of_a.eq(keys_of_b)
}

/// The value with every number in Terraform's spelling, so that equal numbers have equal text.
pub fn respell_numbers<'a>(value: &Value<'a>) -> Outcome<'a> {
    match value {
        Value::Number(_) => Ok(Value::Number(text(value)?.into_owned().into())),
        Value::List(elements) => {
            let elements: Result<_, _> = elements.iter().map(respell_numbers).collect();
            Ok(Value::List(elements?))
        }
        Value::Map(members) => {
            let mut respelled = Vec::new();
            for (key, member) in members {
                respelled.push((key.clone(), respell_numbers(member)?));
            }
            Ok(Value::Map(respelled))
        }
        other => Ok(other.clone()),
    }
}

/// Terraform's `==`. Collections that look alike may still differ in type: `tolist([]) == []` is
/// false.
pub fn equals(a: &Value, b: &Value) -> Result<bool, Failure> {
    if discriminant(a) != discriminant(b) {
        return Ok(false);
    }
    if let (Value::String(a), Value::String(b)) = (a, b) {
        return Ok(a == b);
    }

    let look_alike = respell_numbers(a)? == respell_numbers(b)?;
    known_if(!(look_alike && (a.is_list() || a.is_map())))?;
    Ok(look_alike)
}
