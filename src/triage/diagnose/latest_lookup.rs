//! A value from a data source that asks for the latest of something, and has found a newer one.

use rustc_hash::FxHashMap;

use super::history::{ReferredAttribute, diagnose_by_value, ingredients};
use super::objects::scalars;
use super::{Diagnosis, DiagnosisContext, Finding};
use crate::model::{Address, Raw, Value};
use crate::parallel;
use crate::plan::{Mode, StateResource};
use crate::provider::lookups::{LATEST_LOOKUPS, Sign};
use crate::provider::owners::fit;
use crate::trace::node::Node;
use crate::triage::Reason;
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;

/// The answer of each lookup, by its address.
pub type Lookups<'a> = FxHashMap<&'a str, Raw<'a>>;

pub fn is_candidate(_: &str, row: &RawRow) -> bool {
    replaces_a_value(row)
}

pub fn diagnose<'a>(context: &DiagnosisContext<'_, 'a>, by_resource: &mut [&mut ResourceRows<'a>]) {
    let stored = context.plans.main().prior_state.iter();
    let data_sources = Vec::from_iter(stored.filter(|source| source.mode == Mode::Data));
    let lookups = parallel::map_all(&data_sources, |source| {
        asks_for_the_latest(context, source).then_some((&*source.address, source.values.value))
    });

    let lookups: Lookups = lookups.into_iter().flatten().collect();
    if lookups.is_empty() {
        return;
    }

    diagnose_by_value(context, by_resource, replaces_a_value, |row, value| {
        judge(&lookups, row, value)
    });
}

pub fn replaces_a_value(row: &RawRow) -> bool {
    row.reason == Reason::Differs && !row.values.live.is_empty()
}

fn asks_for_the_latest(context: &DiagnosisContext, source: &StateResource) -> bool {
    let address = Address::parse(&source.address);

    let signs = LATEST_LOOKUPS.iter();
    let mut signs = signs.filter(|(pattern, _)| fit(pattern, address.resource_type()).is_some());
    signs.any(|(_, sign)| match sign {
        Sign::Always => true,
        Sign::Says(name, text) => {
            let value = source.values.value.get(name).value();
            value.scalar().is_some_and(|said| said.contains(text))
        }
        Sign::Sets(argument) => sets(context, &address, argument) == Some(true),
        Sign::Lacks(argument) => sets(context, &address, argument) == Some(false),
    })
}

/// Whether the code sets an argument of a data source. Nothing, without the source files.
fn sets(context: &DiagnosisContext, address: &Address, argument: &str) -> Option<bool> {
    let body = context
        .written()?
        .resource(address, &|name| name == argument)?;
    Some(body.member(argument).is_some_and(|value| !value.is_null()))
}

fn judge<'a>(lookups: &Lookups<'a>, row: &RawRow, value: &Node) -> Option<Finding<'a>> {
    let lookup = with_a_new_answer(lookups, row, value, |_| true)?;

    let explanation =
        "it comes from {others}, which looks up the latest and now finds another than live has";
    let next_move =
        "apply to take the new one; to stay, pin the lookup or add it to ignore_changes";
    Some(Finding::new(Diagnosis::LatestLookup, explanation, next_move).with_others([lookup]))
}

/// The lookup whose answer is in the row's planned `value` and not in its live one. Only the
/// attributes that `counts` accepts are looked at.
pub fn with_a_new_answer<'a>(
    lookups: &Lookups<'a>,
    row: &RawRow,
    value: &Node,
    counts: impl Fn(&ReferredAttribute) -> bool,
) -> Option<&'a str> {
    for ingredient in ingredients(value, |_| true) {
        let Some(referred) = ReferredAttribute::of(ingredient.node).filter(&counts) else {
            continue;
        };
        let (Some((&lookup, answer)), Some(attribute)) = (
            lookups.get_key_value(&*referred.address),
            &referred.attribute,
        ) else {
            continue;
        };

        // The value may be made of more than the answer, and differ in the rest.
        let answer = answer.get(attribute).value();
        if scalars(&answer).iter().any(|text| is_new_in(row, text)) {
            return Some(lookup);
        }
    }
    None
}

/// Whether the row's planned value has this text in it, and its live one does not.
pub fn is_new_in(row: &RawRow, text: &str) -> bool {
    has(&row.values.planned, text) && !has(&row.values.live, text)
}

fn has(value: &Value, text: &str) -> bool {
    scalars(value).iter().any(|scalar| scalar.contains(text))
}
