//! A value that depends on who runs Terraform, or on which machine. It is right for whoever applied
//! last, and differs for everyone else.

use aho_corasick::AhoCorasick;

use super::history::{ReferredAttribute, diagnose_by_value, ingredients};
use super::latest_lookup::{self, Lookups};
use super::objects::scalars;
use super::{Diagnosis, DiagnosisContext, Finding};
use crate::model::{Address, Value};
use crate::plan::Mode;
use crate::provider::lookups::{CALLER_LOOKUPS, MACHINE_PATH_FUNCTIONS};
use crate::trace::node::{Node, Provenance};
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;

pub fn is_candidate(_: &str, row: &RawRow) -> bool {
    latest_lookup::replaces_a_value(row)
}

pub fn diagnose<'a>(context: &DiagnosisContext<'_, 'a>, by_resource: &mut [&mut ResourceRows<'a>]) {
    let mut callers = Lookups::default();
    for source in &context.plans.main().prior_state {
        if source.mode == Mode::Data && !personal_attributes(&source.address).is_empty() {
            callers.insert(&source.address, source.values.value);
        }
    }

    // Any row may hold the caller, and evaluating them all would be slow.
    let mut answers = Vec::new();
    for (address, answer) in &callers {
        let attributes = personal_attributes(address).iter();
        answers.extend(attributes.map(|name| answer.get(name).value()));
    }
    let identities = answers.iter().filter_map(|answer| answer.as_str());
    let Ok(identities) = AhoCorasick::new(identities.filter(|text| !text.is_empty())) else {
        return;
    };
    let names_a_caller = |row: &RawRow| {
        identities.patterns_len() > 0
            && scalars(&row.values.planned)
                .iter()
                .any(|text| identities.is_match(text))
    };

    let may_apply = |row: &RawRow| {
        latest_lookup::replaces_a_value(row)
            && (is_one_file_in_two_folders(row) || names_a_caller(row))
    };
    diagnose_by_value(context, by_resource, may_apply, |row, value| {
        by_caller(&callers, row, value).or_else(|| by_machine(row, value))
    });
}

/// The attributes of a data source that say who the caller is.
fn personal_attributes(address: &str) -> &'static [&'static str] {
    let source_type = Address::type_of(address);
    let listed = CALLER_LOOKUPS.iter().find(|(name, _)| *name == source_type);
    listed.map_or(&[], |(_, attributes)| attributes)
}

fn by_caller<'a>(callers: &Lookups<'a>, row: &RawRow, value: &Node) -> Option<Finding<'a>> {
    let is_personal = |source: &ReferredAttribute| {
        let name = source.attribute.as_deref().unwrap_or_default();
        personal_attributes(&source.address).contains(&name)
    };
    let caller = latest_lookup::with_a_new_answer(callers, row, value, is_personal)?;

    let finding = Finding::new(
        Diagnosis::WhoRunsIt,
        "it comes from {others}, which is whoever runs Terraform, so it changes with who applies",
        "name the identity in the code, or pass it in a variable",
    );
    Some(finding.with_others([caller]))
}

fn by_machine<'a>(row: &RawRow, value: &Node) -> Option<Finding<'a>> {
    if !is_one_file_in_two_folders(row) {
        return None;
    }

    let ingredients = ingredients(value, |_| true);
    if ingredients.iter().any(|part| is_new_ending(row, part.node)) {
        return None;
    }

    for ingredient in ingredients {
        if let Provenance::Call(function, _) = ingredient.node.provenance
            && MACHINE_PATH_FUNCTIONS.contains(&function)
        {
            let finding = Finding::new(
                Diagnosis::WhoRunsIt,
                "it comes from {0}(), which gives another path on every machine",
                "use a path that starts with path.module, and apply once",
            );
            return Some(finding.with_text(function.to_owned()));
        }
    }
    None
}

/// Whether the code gives the path an ending that the live one lacks. Then the file has moved.
fn is_new_ending(row: &RawRow, part: &Node) -> bool {
    let Some(text) = part.scalar().and_then(Value::as_str) else {
        return false;
    };
    let ending = text.trim_start_matches(['.', '/']);
    let live = row.values.live.as_str().unwrap_or_default();
    let planned = row.values.planned.as_str().unwrap_or_default();

    let is_all_of_it = planned.trim_start_matches('/') == ending;
    !is_all_of_it && planned.ends_with(ending) && !live.ends_with(ending)
}

fn is_one_file_in_two_folders(row: &RawRow) -> bool {
    let sides = row.values.as_ref();
    file_name(sides.live).is_some_and(|name| Some(name) == file_name(sides.planned))
}

fn file_name<'v>(path: &'v Value) -> Option<&'v str> {
    let path = path.as_str()?;
    let separator = memchr::memrchr2(b'/', b'\\', path.as_bytes())?;
    Some(&path[separator + 1..])
}
