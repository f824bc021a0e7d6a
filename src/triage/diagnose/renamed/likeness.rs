//! How far an object that is to be created is like a live one.

use crate::diff::respelling::{self, Respelling};
use crate::model::Value;
use crate::provider::MIRRORS;
use crate::provider::owners::PLACES;
use crate::provider::renames::DESCRIPTIVE_ARGUMENTS;

/// The longest list whose elements are also tried in another order.
const REORDERED: usize = 32;

/// The respellings that leave a value what it is. Another case or unit may be another object's.
const ONLY_LAYOUT: [Respelling; 5] = [
    Respelling::Empty,
    Respelling::Json,
    Respelling::Layout,
    Respelling::Packing,
    Respelling::Type,
];

pub struct Resemblance {
    /// The arguments whose planned value is known, and is not the live one.
    pub differing: Vec<String>,
    /// Whether none differs, but for those that only describe a named object, such as its tags.
    pub is_exact: bool,
}

impl Resemblance {
    /// Compares the two. Nothing, where they cannot be one object: they are in two places, or they
    /// differ and have no name to show that they are one all the same.
    pub fn of(planned: &Value, live: &Value, is_named: bool) -> Option<Resemblance> {
        if PLACES
            .iter()
            .any(|name| are_two_places(planned.get(name), live.get(name)))
        {
            return None;
        }

        let mut differing: Vec<&str> = Vec::new();
        for (name, value) in planned.members() {
            if !agrees(value, live.get(name)) {
                differing.push(name);
            }
        }

        // Without a name, a tag may be all that tells two servers apart.
        if !is_named && !differing.is_empty() {
            return None;
        }

        let worth_naming = differing
            .iter()
            .filter(|name| !repeats_one_of(name, &differing));
        Some(Resemblance {
            differing: worth_naming.map(ToString::to_string).collect(),
            is_exact: differing
                .iter()
                .all(|name| DESCRIPTIVE_ARGUMENTS.contains(name)),
        })
    }
}

/// A planned null is a place too, such as the root namespace. One that is left to the provider is unknown.
fn are_two_places(planned: &Value, live: &Value) -> bool {
    match (planned.plain(), live.as_str()) {
        (Value::Null, Some(live)) => !live.is_empty(),
        (_, Some(_)) => !agrees(planned, live),
        (_, None) => planned.as_str().is_some_and(|place| !place.is_empty()),
    }
}

/// Whether an attribute is a copy of one of the others, as `tags_all` is of `tags`.
fn repeats_one_of(name: &str, others: &[&str]) -> bool {
    let mirror = MIRRORS.iter().find(|(mirror, _)| *mirror == name);
    mirror.is_some_and(|(_, originals)| originals.iter().any(|original| others.contains(original)))
}

/// Whether nothing that is planned contradicts the live value, which also has the API's defaults.
fn agrees(planned: &Value, live: &Value) -> bool {
    match planned.plain() {
        Value::Unknown => true,
        _ if planned.is_empty() => true,
        _ if planned.is_zero() => live.is_zero() || live.is_empty(),
        Value::Map(members) => members
            .iter()
            .all(|(name, member)| agrees(member, live.get(name))),
        Value::List(elements) => lists_agree(elements, live.elements()),
        _ => {
            let is_only_layout =
                || respelling::how(planned, live).is_some_and(|how| ONLY_LAYOUT.contains(&how));
            planned.eq_ignoring_marks(live) || is_only_layout()
        }
    }
}

fn lists_agree(planned: &[Value], live: &[Value]) -> bool {
    let is_in_order = || {
        planned
            .iter()
            .zip(live)
            .all(|(planned, live)| agrees(planned, live))
    };
    let is_there = |planned: &Value| live.iter().any(|live| agrees(planned, live));

    planned.len() == live.len()
        && (is_in_order()
            || ((2..=REORDERED).contains(&planned.len()) && planned.iter().all(is_there)))
}
