//! A value that comes from a function such as `timestamp()`, and so is another in every plan.

use super::history::{diagnose_by_value, ingredients};
use super::{Context, Diagnosis, Finding};
use crate::config::Config;
use crate::provider::UNPREDICTABLE_FUNCTIONS;
use crate::provider::lookups::PLAN_CLOCK;
use crate::trace::node::{Node, Provenance};
use crate::triage::analysis::ResourceRows;
use crate::triage::classify::RawRow;

const NEXT_MOVE: &str =
    "keep the value in a resource such as time_static or random_uuid, or add it to ignore_changes";

pub fn diagnose<'a>(context: &Context<'_, 'a>, by_resource: &mut [ResourceRows<'a>]) {
    // A plan's own configuration does not show calls.
    let Some(config) = context.config else {
        return;
    };
    let has_unknown_calls = UNPREDICTABLE_FUNCTIONS
        .iter()
        .any(|name| calls(config, name));
    let has_plan_clock = calls(config, PLAN_CLOCK);
    if !has_unknown_calls && !has_plan_clock {
        return;
    }

    let is_candidate = |row: &RawRow| {
        row.impact.writes_to_the_object() && (has_plan_clock || row.values.planned.holds_unknown())
    };
    diagnose_by_value(context, by_resource, is_candidate, judge);
}

fn calls(config: &Config, function: &str) -> bool {
    let call = format!("{function}(");
    config.files.iter().any(|file| file.text.contains(&call))
}

fn judge<'a>(row: &RawRow, value: &Node) -> Option<Finding<'a>> {
    let is_unknown = row.values.planned.holds_unknown();

    // What the code is known to give does not rest on such a function, even if one is near it.
    for ingredient in ingredients(value, |node| node.scalar().is_none()) {
        let Provenance::Call(function, _) = ingredient.node.provenance else {
            continue;
        };
        if function != PLAN_CLOCK && !(is_unknown && UNPREDICTABLE_FUNCTIONS.contains(&function)) {
            continue;
        }

        let explanation = match ingredient.local {
            Some(_) => "it comes from {0}() in local.{1}, which gives another value on every run",
            None => "it comes from {0}(), which gives another value on every run",
        };
        let local = ingredient.local.map_or("", |local| local.name);
        let finding = Finding::new(Diagnosis::ChangesEveryRun, explanation, NEXT_MOVE);
        return Some(
            finding
                .with_text(function.to_owned())
                .with_text(local.to_owned()),
        );
    }
    None
}
