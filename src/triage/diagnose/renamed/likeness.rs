//! Whether an object that is to be created could be a live one.

use crate::diff::respelling::{self, Respelling};
use crate::model::Value;
use crate::provider::renames::DESCRIPTIVE_ARGUMENTS;

/// The longest list whose elements are also tried in another order.
const REORDERED: usize = 32;

pub enum Likeness {
    /// Every argument that is known has the live value. A named object may be described otherwise.
    Same,
    SameName {
        differing: Vec<String>,
    },
}

/// The two must be known to have the same identifying fields.
pub fn likeness(planned: &Value, live: &Value, is_named: bool) -> Option<Likeness> {
    let mut differing = Vec::new();
    for (name, value) in planned.members() {
        // Without a name, a tag may be all that tells two servers apart.
        let may_differ = is_named && DESCRIPTIVE_ARGUMENTS.contains(&&**name);
        if !may_differ && !agrees(value, live.get(name)) {
            differing.push(name.to_string());
        }
    }

    if differing.is_empty() {
        return Some(Likeness::Same);
    }
    is_named.then_some(Likeness::SameName { differing })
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
                || respelling::how(planned, live).is_some_and(|how| how <= Respelling::Type);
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
