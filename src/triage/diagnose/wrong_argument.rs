//! The code gives a value in one argument, and the API reports it in the argument beside it.
//!
//! ```text
//! attribute                 live       planned
//! route[0].gateway_id       "vgw-1"    ""
//! route[0].nat_gateway_id   ""         "vgw-1"
//! ```
//!
//! Either row alone asks for an edit that does harm: a route with two targets, or with none.

use rustc_hash::FxHashMap;

use super::{Diagnosis, Finding};
use crate::model::{Address, Path, Step, Value};
use crate::provider::schema::Schema;
use crate::triage::Reason;
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;

pub fn is_candidate(_: &str, row: &RawRow) -> bool {
    only_in_code(row).is_some()
}

pub fn diagnose(found: &mut ResourceRows) {
    let rows = &mut found.raw_rows;
    if rows.len() < 2 {
        return;
    }

    for Misplaced { given, reported } in
        misplaced(rows, Schema::of(Address::type_of(found.address)))
    {
        let names = [given, reported].map(|position| argument_of(&rows[position]));
        let next_move = if are_akin(names) && !rows[given].drifted {
            "if the code has just moved it, apply once; if the row comes back, write it as {1} in place of {0}"
        } else {
            "write it as {1} in place of {0}"
        };
        let finding = Finding::new(
            Diagnosis::WrongArgument,
            "the code gives this value as {0}, and live has it as {1}",
            next_move,
        )
        .with_text(names[0].to_owned())
        .with_text(names[1].to_owned());

        rows[given].diagnose(finding.clone());
        rows[reported].diagnose(finding);
    }
}

/// The positions of two rows that have one value, in the code and in the live object.
struct Misplaced {
    given: usize,
    reported: usize,
}

fn misplaced(rows: &[RawRow], schema: Schema) -> Vec<Misplaced> {
    // The rows that only live has a value in, by their block and that value.
    let mut held: FxHashMap<(String, &str), usize> = FxHashMap::default();
    for (position, row) in rows.iter().enumerate() {
        for value in only_in_live(row, schema).unwrap_or_default() {
            held.insert((parent_of(row), value), position);
        }
    }

    let mut misplaced = Vec::new();
    for (given, row) in rows.iter().enumerate() {
        let Some(values) = only_in_code(row) else {
            continue;
        };
        let holder = |value| held.get(&(parent_of(row), value)).copied();

        if let Some(reported) = holder(values[0])
            && values.iter().all(|value| holder(value).is_some())
            && argument_of(&rows[reported]) != argument_of(row)
        {
            let names = [argument_of(row), argument_of(&rows[reported])];
            if !is_number(&row.values.planned) || are_akin(names) {
                misplaced.push(Misplaced { given, reported });
            }
        }
    }
    misplaced
}

/// Whether one name is the other with a word before it, as `token_period` takes the place of `period`.
/// Numbers agree too easily to show anything under other names.
fn are_akin([one, other]: [&str; 2]) -> bool {
    let extends = |long: &str, short| {
        long.strip_suffix(short)
            .is_some_and(|start| start.ends_with('_'))
    };
    extends(one, other) || extends(other, one)
}

fn is_number(value: &Value) -> bool {
    matches!(value.plain(), Value::Number(_))
}

/// The values that the code gives an argument which live has unset.
fn only_in_code<'r>(row: &'r RawRow) -> Option<Vec<&'r str>> {
    let is_declared = matches!(row.reason, Reason::Differs | Reason::Edited);
    if !is_declared || !is_unset(row, &row.values.live) {
        return None;
    }
    texts(&row.values.planned)
}

/// The values that live has in an argument which the code leaves unset.
fn only_in_live<'r>(row: &'r RawRow, schema: Schema) -> Option<Vec<&'r str>> {
    // A replacement makes unknown what the code could set and does not.
    let is_left_to_provider = row.reason == Reason::Replaced
        && row.path.root() != "id"
        && schema.at(&row.path.0).is_optional();
    let is_removed = row.impact.changes_the_object() && is_unset(row, &row.values.planned);

    if !is_left_to_provider && !is_removed {
        return None;
    }
    texts(&row.values.live)
}

/// Whether one side of a row has no value. An absent key is one of a map, and no unset argument.
fn is_unset(row: &RawRow, side: &Value) -> bool {
    let is_element = matches!(row.path.0.last(), Some(Step::Index(_)));
    let is_zero = is_number(side) && side.is_zero() && !is_element && !row.is_verbatim();
    (side.is_empty() || is_zero) && (is_element || *side.plain() != Value::Absent)
}

/// A number, a string, or the strings of a list. Flags agree too easily to show anything.
fn texts<'v>(value: &'v Value) -> Option<Vec<&'v str>> {
    if is_number(value) && !value.is_zero() {
        return Some(vec![value.scalar()?]);
    }

    let values = match value.elements() {
        [] => std::slice::from_ref(value),
        elements => elements,
    };
    let text = |value: &'v Value| value.as_str().filter(|text| !text.is_empty());
    values.iter().map(text).collect()
}

fn position_of_argument(row: &RawRow) -> usize {
    let position = row.path.0.iter().rposition(|step| step.key().is_some());
    position.unwrap_or_default()
}

fn argument_of<'r>(row: &'r RawRow) -> &'r str {
    let step = row.path.0.get(position_of_argument(row));
    step.and_then(Step::key).unwrap_or_default()
}

fn parent_of(row: &RawRow) -> String {
    Path(row.path.0[..position_of_argument(row)].to_vec()).text()
}
