//! Sets, as lists in the order that Terraform iterates them.

use rustc_hash::FxHashSet;

use super::arguments::{list, number};
use super::convert::unify;
use super::number::Number;
use super::outcome::{Failure, Outcome, ResultSize, known_if};
use crate::model::Value;

/// Where an element comes in a set. All but null are of one kind.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum SortKey {
    Number(Number),
    Text(String),
    Null,
}

fn sort_key(element: &Value) -> Result<SortKey, Failure> {
    Ok(match element {
        Value::Null => SortKey::Null,
        Value::Number(_) => SortKey::Number(number(element)?),
        Value::List(_) | Value::Map(_) => SortKey::Text(hashed_text(element)?),
        other => SortKey::Text(other.scalar().unwrap_or_default().to_owned()),
    })
}

/// The text by which Terraform orders the collections in a set: `{a = [1, true]}` is
/// `{"a":[1;T;];}`.
fn hashed_text(value: &Value) -> Result<String, Failure> {
    let mut hashed = String::new();
    match value {
        Value::Bool(flag) => hashed.push(if *flag { 'T' } else { 'F' }),
        Value::Number(digits) => {
            // Longer and smaller numbers are rounded, or get an exponent.
            known_if(digits.len() <= 10 && !digits.contains("0.0000"))?;
            hashed.push_str(digits);
        }
        Value::String(text) => {
            known_if(
                text.bytes()
                    .all(|byte| byte == b'\n' || (b' '..=b'~').contains(&byte)),
            )?;
            value.write_json(&mut hashed);
        }

        Value::List(elements) => {
            hashed.push('[');
            for element in elements {
                hashed += &hashed_text(element)?;
                hashed.push(';');
            }
            hashed.push(']');
        }

        Value::Map(members) => {
            hashed.push('{');
            for (key, member) in members {
                let key = hashed_text(&Value::string(&**key))?;
                hashed += &format!("{key}:{};", hashed_text(member)?);
            }
            hashed.push('}');
        }
        _ => hashed.push('~'),
    }
    Ok(hashed)
}

/// The set of elements that already have one type.
fn set_of(elements: Vec<Value>) -> Outcome {
    let mut ranked = Vec::new();
    for element in elements {
        ranked.push((sort_key(&element)?, element));
    }
    ranked.sort_by(|a, b| a.0.cmp(&b.0));
    ranked.dedup_by(|a, b| a.0 == b.0);

    let elements = ranked.into_iter().map(|(_, element)| element);
    Ok(Value::List(elements.collect()))
}

/// The elements of each argument, converted to the one type that they all fit.
fn unify_all<'a>(arguments: &[Value<'a>]) -> Result<Vec<Vec<Value<'a>>>, Failure> {
    let mut all = Vec::new();
    for argument in arguments {
        all.extend_from_slice(list(argument)?);
    }

    let mut unified = unify(&all)?.into_iter();
    let lengths = arguments.iter().map(|argument| argument.elements().len());
    Ok(lengths
        .map(|length| unified.by_ref().take(length).collect())
        .collect())
}

pub fn toset<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    if arguments[0] == Value::Null {
        return Ok(Value::Null);
    }
    setunion(arguments)
}

pub fn setunion<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    set_of(unify_all(arguments)?.concat())
}

/// The elements of the first set that `keeps` accepts beside each of the others.
fn filter<'a>(
    arguments: &[Value<'a>],
    keeps: fn(&FxHashSet<&Value<'a>>, &Value<'a>) -> bool,
) -> Outcome<'a> {
    let mut sets = unify_all(arguments)?;
    let mut kept = sets.remove(0);
    for other in &sets {
        let other = other.iter().collect();
        kept.retain(|element| keeps(&other, element));
    }
    set_of(kept)
}

pub fn setintersection<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    filter(arguments, |other, element| other.contains(element))
}

pub fn setsubtract<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    filter(arguments, |other, element| !other.contains(element))
}

/// Every combination, in the order of the arguments, as when all are lists.
pub fn setproduct<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let mut factors = Vec::new();
    for argument in arguments {
        factors.push(unify(list(argument)?)?);
    }

    let mut product = vec![Value::List(Vec::new())];
    for factor in factors {
        let mut longer = Vec::new();
        let mut size = ResultSize::default();
        for start in &product {
            for last in &factor {
                let combination = [start.elements(), std::slice::from_ref(last)].concat();
                let combination = Value::List(combination);
                size.add(&combination)?;
                longer.push(combination);
            }
        }
        product = longer;
    }
    Ok(Value::List(product))
}
