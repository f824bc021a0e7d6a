//! Marking the values of a plan that their place gives away.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::place::{MapPlace, Place};
use super::words::{FILE_CONTENT, FILE_NAMES, PAIR_NAMES, PAIR_VALUES};
use super::{commands, random};
use crate::model::{Mark, Value};

pub fn is_secret_name(name: &str) -> bool {
    Place::TEXT.child(name).is_secret()
}

/// The place of a map's members.
pub(super) fn map_place(map: &Value, place: Place) -> MapPlace {
    place.map(
        map.members()
            .iter()
            .map(|(key, member)| (&**key, member.as_str())),
    )
}

/// Marks each scalar in `value` that its place gives away.
pub(super) fn mark_by_place(value: &mut Value, place: Place) {
    match value {
        Value::Map(_) => {
            let map = map_place(value, place);
            for (key, member) in filled_members(value) {
                mark_by_place(member, map.member(key));
            }
        }
        Value::List(elements) => {
            mark_arguments(elements);
            mark_split_pairs(elements);
            for element in elements {
                mark_by_place(element, place);
            }
        }
        Value::String(text) | Value::Number(text) if place.gives_away(text) => {
            value.set_mark(Mark::Guess)
        }
        _ => {}
    }
}

/// Marks what a neighbour gives away, which is out of sight once a value is cut into leaves.
pub fn mark_by_structure(value: &mut Value) {
    mark_by_neighbours(value, "");
}

fn mark_by_neighbours(value: &mut Value, name: &str) {
    match value {
        Value::Map(_) => {
            // Most maps have no member that a neighbour could speak for.
            let has_neighbours = value
                .members()
                .iter()
                .any(|(key, _)| MapPlace::may_speak_for(key));
            let map = has_neighbours.then(|| map_place(value, Place::RESOURCE.child(name)));

            for (key, member) in filled_members(value) {
                if let Some(place) = map.and_then(|map| map.by_neighbour(key)) {
                    // The values of a Secret make one row, whose attribute the record knows.
                    if place.is_all_secret() && member.is_map() {
                        member.set_mark(Mark::Guess);
                    }
                    mark_by_place(member, place);
                    if member
                        .as_str()
                        .is_some_and(|text| random::is_random(text, place))
                    {
                        member.set_mark(Mark::Guess);
                    }
                }
                if matches!(member, Value::Map(_) | Value::List(_)) {
                    mark_by_neighbours(member, key);
                }
            }
        }
        Value::List(elements) => {
            mark_arguments(elements);
            mark_split_pairs(elements);
            for element in elements {
                mark_by_neighbours(element, name);
            }
        }
        _ => {}
    }
}

fn filled_members<'v, 'a>(
    map: &'v mut Value<'a>,
) -> impl Iterator<Item = (&'v str, &'v mut Value<'a>)> {
    let members = match map {
        Value::Map(members) => &mut members[..],
        _ => &mut [],
    };
    let filled = members
        .iter_mut()
        .filter(|(_, member)| !member.is_empty() && !matches!(member, Value::Bool(_)));
    filled.map(|(key, member)| (&**key, member))
}

/// Marks the passwords in a list that is the arguments of a command.
fn mark_arguments(elements: &mut [Value]) {
    if elements.len() < 2 || elements[0].as_str().is_none() {
        return;
    }

    let arguments: Vec<&str> = elements
        .iter()
        .map(|element| element.scalar().unwrap_or_default())
        .collect();
    for index in commands::secret_arguments(&arguments) {
        elements[index].set_mark(Mark::Guess);
    }
}

/// Marks the value of a pair that Helm's `set` spreads over two elements:
///
/// ```text
/// {name = "env[0].name",  value = "DB_PASSWORD"}
/// {name = "env[0].value", value = "plumtree"}
/// ```
fn mark_split_pairs(elements: &mut [Value]) {
    let mut places = FxHashMap::default();
    for element in elements.iter().take_while(|element| element.is_map()) {
        let setting = element.get("name").as_str().unwrap_or_default();
        if let Some(pair) = setting.strip_suffix("].name")
            && let Some(name) = element.get("value").as_str()
        {
            places.insert(format!("{pair}].value"), Place::TEXT.child(name));
        }
    }
    if places.is_empty() {
        return;
    }

    for element in elements {
        let setting = element.get("name").as_str().unwrap_or_default();
        let Some(place) = places.get(setting).copied() else {
            continue;
        };
        for (_, value) in filled_members(element).filter(|(key, _)| *key == "value") {
            mark_by_place(value, place);
        }
    }
}

/// Takes off the marks that are only guesses.
pub(super) fn lift(value: &mut Value) {
    if let Value::Secret(Mark::Guess, inner) = value {
        *value = std::mem::take(inner);
    }

    match value {
        Value::Map(members) => {
            for (_, member) in members {
                lift(member);
            }
        }
        Value::List(elements) => {
            for element in elements {
                lift(element);
            }
        }
        _ => {}
    }
}

/// The attributes that must be read with this one to tell whether it is secret: the `name` beside a
/// `value`, or the `path` beside a `content`.
pub fn companions(attribute: &str) -> &'static [&'static str] {
    static OF_A_VALUE: LazyLock<Vec<&str>> = LazyLock::new(|| [PAIR_NAMES, FILE_NAMES].concat());

    if PAIR_VALUES.contains(&attribute) {
        &OF_A_VALUE
    } else if attribute == FILE_CONTENT {
        FILE_NAMES
    } else {
        &[]
    }
}
