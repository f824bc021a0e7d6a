//! Functions on lists and maps.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::arguments::{count, flag, list, map, text, texts, whole};
use super::convert::{equals, have_one_type, unify};
use super::outcome::{Failure, Outcome, ResultSize, integer, known_if, require, string};
use super::strings;
use crate::model::Value;

pub fn length<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let length = match &arguments[0] {
        Value::String(text) => strings::length(text),
        Value::List(elements) => elements.len(),
        Value::Map(members) => members.len(),
        _ => return Err(Failure::Invalid),
    };
    Ok(integer(length as u64))
}

/// A list of booleans, in which null counts as false.
fn flags(value: &Value) -> Result<Vec<bool>, Failure> {
    let mut flags = Vec::new();
    for element in list(value)? {
        flags.push(*element != Value::Null && flag(element)?);
    }
    Ok(flags)
}

pub fn alltrue<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    Ok(Value::Bool(!flags(&arguments[0])?.contains(&false)))
}

pub fn anytrue<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    Ok(Value::Bool(flags(&arguments[0])?.contains(&true)))
}

pub fn chunklist<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let elements = unify(list(&arguments[0])?)?;
    let size = match count(&arguments[1])? {
        0 => usize::MAX,
        size => size,
    };
    let chunks = elements.chunks(size).map(|chunk| Value::List(chunk.into()));
    Ok(Value::List(chunks.collect()))
}

fn is_null_or_blank(value: &Value) -> bool {
    *value == Value::Null || value.as_str() == Some("")
}

pub fn coalesce<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let mut choices = unify(arguments)?.into_iter();
    let first = choices.find(|choice| !is_null_or_blank(choice));
    first.ok_or(Failure::Invalid)
}

pub fn coalescelist<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    // A null list is skipped, but a bare `null` is an error.
    known_if(!arguments.contains(&Value::Null))?;
    require(arguments.iter().all(Value::is_list))?;

    let first = arguments.iter().find(|choice| !choice.is_empty());
    first.cloned().ok_or(Failure::Invalid)
}

pub fn compact<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let mut kept = Vec::new();
    for element in list(&arguments[0])? {
        if !is_null_or_blank(element) {
            kept.push(string(text(element)?));
        }
    }
    Ok(Value::List(kept))
}

/// Whether these could be the elements of a list or a map, and not only of a tuple or an object.
fn are_uniform<'v, 'a: 'v>(values: impl IntoIterator<Item = &'v Value<'a>>) -> bool {
    have_one_type(&values.into_iter().collect::<Vec<_>>())
}

pub fn concat<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let mut joined = Vec::new();
    for argument in arguments {
        joined.extend_from_slice(list(argument)?);
    }

    // Lists are converted to one type if they can be. Tuples never are.
    let may_be_lists = arguments.iter().all(|list| are_uniform(list.elements()));
    let may_convert = !are_uniform(&joined) && unify(&joined) != Err(Failure::Invalid);
    known_if(!(may_be_lists && may_convert))?;
    Ok(Value::List(joined))
}

fn position(elements: &[Value], sought: &Value) -> Result<Option<usize>, Failure> {
    for (index, element) in elements.iter().enumerate() {
        if equals(element, sought)? {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

pub fn contains<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    // Whether null may be sought depends on the engine's version.
    known_if(arguments[1] != Value::Null)?;
    let found = position(list(&arguments[0])?, &arguments[1])?;
    Ok(Value::Bool(found.is_some()))
}

pub fn index<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    require(arguments[1] != Value::Null)?;
    let found = position(list(&arguments[0])?, &arguments[1])?;
    Ok(integer(found.ok_or(Failure::Invalid)? as u64))
}

pub fn distinct<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let mut elements = unify(list(&arguments[0])?)?;
    let mut seen = FxHashSet::default();
    elements.retain(|element| seen.insert(element.clone()));
    Ok(Value::List(elements))
}

/// The element at an index, which wraps around.
pub fn element<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let elements = list(&arguments[0])?;
    let index = whole(&arguments[1])?;
    require(!elements.is_empty())?;

    // Older engines refuse a negative index.
    let index = usize::try_from(index).map_err(|_| Failure::NotKnown)?;
    Ok(elements[index % elements.len()].clone())
}

pub fn flatten<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    fn push_leaves<'a>(leaves: &mut Vec<Value<'a>>, elements: &[Value<'a>]) {
        for element in elements {
            match element {
                Value::List(inner) => push_leaves(leaves, inner),
                leaf => leaves.push(leaf.clone()),
            }
        }
    }

    let mut leaves = Vec::new();
    push_leaves(&mut leaves, list(&arguments[0])?);
    Ok(Value::List(leaves))
}

pub fn keys<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let members = map(&arguments[0])?.iter();
    let keys = members.map(|(key, _)| Value::String(key.clone()));
    Ok(Value::List(keys.collect()))
}

pub fn values<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let members = map(&arguments[0])?.iter();
    let values = members.map(|(_, value)| value.clone());
    Ok(Value::List(values.collect()))
}

pub fn lookup<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let members = map(&arguments[0])?;
    let found = arguments[0].get(&text(&arguments[1])?);
    if *found != Value::Absent {
        return Ok(found.clone());
    }
    let default = arguments.get(2).ok_or(Failure::Invalid)?;

    // A map converts the default to the type of its elements. An object does not.
    let values = members.iter().map(|(_, value)| value);
    let may_be_map = are_uniform(values.clone());
    known_if(!may_be_map || are_uniform(values.chain([default])))?;
    Ok(default.clone())
}

pub fn matchkeys<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let values = unify(list(&arguments[0])?)?;
    let keys = list(&arguments[1])?;
    require(keys.len() == values.len())?;

    let unified = unify(&[keys, list(&arguments[2])?].concat())?;
    let (keys, sought) = unified.split_at(keys.len());
    let sought: FxHashSet<&Value> = sought.iter().collect();

    let pairs = keys.iter().zip(values);
    let matching = pairs.filter(|(key, _)| sought.contains(key));
    Ok(Value::List(matching.map(|(_, value)| value).collect()))
}

pub fn merge<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let mut members = Vec::new();
    for argument in arguments {
        if *argument != Value::Null {
            members.extend_from_slice(map(argument)?);
        }
    }
    Ok(Value::map(members))
}

pub fn one<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    match list(&arguments[0])? {
        [] => Ok(Value::Null),
        [only] => Ok(only.clone()),
        _ => Err(Failure::Invalid),
    }
}

pub fn reverse<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let reversed = list(&arguments[0])?.iter().rev();
    Ok(Value::List(reversed.cloned().collect()))
}

pub fn slice<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let range = count(&arguments[1])?..count(&arguments[2])?;
    let elements = list(&arguments[0])?.get(range).ok_or(Failure::Invalid)?;
    Ok(Value::List(elements.into()))
}

pub fn sort<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let mut sorted = texts(&arguments[0])?;
    sorted.sort();
    Ok(Value::List(sorted.into_iter().map(string).collect()))
}

pub fn transpose<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let mut transposed: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    let mut size = ResultSize::default();

    for (key, names) in map(&arguments[0])? {
        let key = Value::String(key.clone());
        for name in texts(names)? {
            size.add(&key)?;
            transposed.entry(name.into()).or_default().push(key.clone());
        }
    }

    let members = transposed.into_iter();
    let members = members.map(|(name, keys)| (name.into(), Value::List(keys)));
    Ok(Value::Map(members.collect()))
}

pub fn zipmap<'a>(arguments: &[Value<'a>]) -> Outcome<'a> {
    let keys = texts(&arguments[0])?;
    let values = list(&arguments[1])?;
    require(keys.len() == values.len())?;

    let keys = keys.into_iter().map(|key| key.into_owned().into());
    Ok(Value::map(keys.zip(values.iter().cloned()).collect()))
}
