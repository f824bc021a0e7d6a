//! Instances of a `count` that take each other's values, because the list behind it changed.
//!
//! Take `birch` out of `["alder", "birch", "cedar", "damson"]`:
//!
//! ```text
//! instance   live       planned
//! app[1]     "birch"    "cedar"     gets what app[2] has
//! app[2]     "cedar"    "damson"    gets what app[3] has
//! app[3]     "damson"   destroyed
//! ```
//!
//! Instances that differ only in one index are a *family*. In a family, a planned value that exactly
//! one other instance gives up, at the same path, has shifted.

use rustc_hash::FxHashMap;

use super::history::ingredients;
use super::{Diagnosis, DiagnosisContext, Finding};
use crate::model::path::Segment;
use crate::model::{Address, Path, Value};
use crate::parallel;
use crate::provider::NAMING_ARGUMENTS;
use crate::trace::Evaluator;
use crate::trace::node::{Node, Provenance};
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;
use crate::triage::{Impact, Reason};

/// The most paths at which a family's instances are compared.
const MOST_PATHS: usize = 8;

const NEXT_MOVE: &str =
    "use for_each with a key for each element, and moved blocks from the old indexes";

pub fn is_candidate(_: &str, row: &RawRow) -> bool {
    changes_a_value(row) || comes_or_goes(row)
}

pub fn diagnose<'a>(context: &DiagnosisContext<'_, 'a>, by_resource: &mut [&mut ResourceRows<'a>]) {
    for members in families(by_resource).values() {
        if members.len() < 2 {
            continue;
        }
        let shifts = shifts_in(context, by_resource, members);

        for &Shift { from, to } in &shifts {
            let explanation = "shifted: this index gets what {others} has now";
            let giver = by_resource[from].address;
            diagnose_instance(by_resource[to], explanation, giver);
        }
        for &Shift { from, to } in &shifts {
            let explanation = "shifted: what this index has goes to {others}";
            let taker = by_resource[to].address;
            diagnose_instance(by_resource[from], explanation, taker);
        }
    }
}

/// What comes before and after the last index in the addresses of a family.
type FamilyName<'a> = (&'a str, &'a str);

/// The positions of the instances of each family in which one comes, goes or takes another name.
fn families<'a>(by_resource: &[&mut ResourceRows<'a>]) -> FxHashMap<FamilyName<'a>, Vec<usize>> {
    let suspected = parallel::map_all(by_resource, |found| {
        let mut rows = found.raw_rows.iter();
        if !rows.any(|row| comes_or_goes(row) || changes_a_name(row)) {
            return None;
        }
        around_index(found.address)
    });

    let mut families = FxHashMap::default();
    for name in suspected.into_iter().flatten() {
        families.insert(name, Vec::new());
    }
    if families.is_empty() {
        return families;
    }

    let names = parallel::map_all(by_resource, |found| around_index(found.address));
    for (position, name) in names.into_iter().enumerate() {
        if let Some(members) = name.and_then(|name| families.get_mut(&name)) {
            members.push(position);
        }
    }
    families
}

/// A value that one instance gives up and another gets, by their positions among the resources.
struct Shift {
    from: usize,
    to: usize,
}

/// What comes before and after the last index of an address.
fn around_index(address: &str) -> Option<FamilyName<'_>> {
    if !address.contains('[') {
        return None;
    }
    let parsed = Address::parse(address);
    let mut instances = parsed.modules.iter().chain([&parsed.resource]);
    let counted = instances.rfind(|instance| matches!(instance.key, Some(Segment::Index(_))))?;

    let (before, _) = counted.address.rsplit_once('[')?;
    Some((before, &address[counted.address.len()..]))
}

fn changes_a_value(row: &RawRow) -> bool {
    row.reason == Reason::Differs
        && row.values.planned.scalar().is_some()
        && row.values.live.scalar().is_some()
}

fn changes_a_name(row: &RawRow) -> bool {
    changes_a_value(row)
        && row.values.planned.as_str().is_some()
        && (row.impact == Impact::Replace || NAMING_ARGUMENTS.contains(&row.path.last_key()))
}

fn comes_or_goes(row: &RawRow) -> bool {
    matches!(row.reason, Reason::NotInCode | Reason::NotInState)
}

/// Whether the code works an argument out from the index with no list, as `count.index + 1` does.
fn is_arithmetic(code: &Evaluator, address: &str, argument: &str) -> bool {
    let body = code.resource(&Address::parse(address), &|name| name == argument);
    let Some(value) = body.as_ref().and_then(|body| body.member(argument)) else {
        return false;
    };

    let is_index = |node: &Node| matches!(node.provenance, Provenance::InstanceKey);

    let all = ingredients(value, |_| true);
    all.iter().any(|one| is_index(one.node)) && !all.iter().any(|one| picks_an_element(one.node))
}

fn picks_an_element(node: &Node) -> bool {
    match &node.provenance {
        Provenance::Selected(selection) => selection.computed_key.is_some(),
        Provenance::Call(function, _) => ["element", "lookup"].contains(function),
        Provenance::Derived(_) | Provenance::Comprehension(_) => true,
        _ => false,
    }
}

fn shifts_in(
    context: &DiagnosisContext,
    by_resource: &[&mut ResourceRows],
    members: &[usize],
) -> Vec<Shift> {
    let mut shifts = Vec::new();

    for path in telling_paths(by_resource, members) {
        let at_path = shifts_at(path, by_resource, members);

        if let Some(first) = at_path.first()
            && let Some(code) = context.written()
            && is_arithmetic(&code, by_resource[first.to].address, path.root())
        {
            continue;
        }
        shifts.extend(at_path);
    }
    shifts
}

/// The paths at which a value that passes from one instance to another shows a shift.
fn telling_paths<'r, 'a>(
    by_resource: &'r [&mut ResourceRows<'a>],
    members: &[usize],
) -> Vec<&'r Path<'a>> {
    let rows = members
        .iter()
        .flat_map(|&member| &by_resource[member].raw_rows);
    let is_resized = rows.clone().any(comes_or_goes);

    // With the count as it was, only a name shows a shift: sizes can go from S to M and from M to L.
    let mut paths: Vec<&Path> = Vec::new();
    for row in rows.filter(|row| changes_a_value(row)) {
        let is_flag = matches!(row.values.planned.plain(), Value::Bool(_));

        let can_tell = (is_resized && !is_flag) || changes_a_name(row);
        if can_tell && paths.len() < MOST_PATHS && !paths.contains(&&row.path) {
            paths.push(&row.path);
        }
    }
    paths
}

fn shifts_at(path: &Path, by_resource: &[&mut ResourceRows], members: &[usize]) -> Vec<Shift> {
    let changes = Vec::from_iter(
        members
            .iter()
            .map(|&member| change_at(by_resource[member], path)),
    );

    // A value that several instances give up has no giver.
    let mut givers: FxHashMap<&str, Option<usize>> = FxHashMap::default();
    for (&member, change) in members.iter().zip(&changes) {
        if let Some(live) = &change.live {
            givers
                .entry(live)
                .and_modify(|only| *only = None)
                .or_insert(Some(member));
        }
    }

    let mut shifts = Vec::new();
    for (&to, change) in members.iter().zip(&changes) {
        if let Some(planned) = &change.planned
            && let Some(&Some(from)) = givers.get(&**planned)
        {
            shifts.push(Shift { from, to });
        }
    }
    shifts
}

/// What an instance gives up at one path, and what it gets.
#[derive(Default)]
struct Handover {
    live: Option<String>,
    planned: Option<String>,
}

fn change_at(found: &ResourceRows, path: &Path) -> Handover {
    let text = |value: &Value| {
        value
            .scalar()
            .filter(|text| !text.is_empty())
            .map(str::to_owned)
    };

    for row in &found.raw_rows {
        if comes_or_goes(row)
            && let Some(resource) = found.resource
        {
            let objects = resource.whole();
            return Handover {
                live: text(Path::live_in(&path.0, &objects.live)),
                planned: text(Path::planned_in(&path.0, &objects.planned)),
            };
        }
        if changes_a_value(row) && row.path == *path {
            return Handover {
                live: text(&row.values.live),
                planned: text(&row.values.planned),
            };
        }
    }
    Handover::default()
}

fn diagnose_instance<'a>(found: &mut ResourceRows<'a>, explanation: &'static str, other: &'a str) {
    for row in &mut found.raw_rows {
        if row.reason == Reason::Differs || comes_or_goes(row) {
            row.diagnose(
                Finding::new(Diagnosis::Shifted, explanation, NEXT_MOVE).with_others([other]),
            );
        }
    }
}
