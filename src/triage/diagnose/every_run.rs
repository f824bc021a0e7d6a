//! A value that comes from a function such as `timestamp()`, and so is another in every plan.

use super::history::{diagnose_by_value, ingredients};
use super::{Diagnosis, DiagnosisContext, Finding};
use crate::config::Config;
use crate::provider::UNPREDICTABLE_FUNCTIONS;
use crate::provider::lookups::PLAN_CLOCK;
use crate::trace::node::{Node, Provenance};
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;

const NEXT_MOVE: &str =
    "keep the value in a resource such as time_static or random_uuid, or add it to ignore_changes";

/// The next move for `bcrypt()`, whose salt is new each time whatever its input is kept in.
const FOR_BCRYPT: &str =
    "hash it once and pass the hash in, or use the bcrypt_hash of a random_password";

pub fn is_candidate(_: &str, row: &RawRow) -> bool {
    row.impact.writes_to_the_object()
}

pub fn diagnose<'a>(context: &DiagnosisContext<'_, 'a>, by_resource: &mut [&mut ResourceRows<'a>]) {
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

    let may_move = |row: &RawRow| {
        row.impact.writes_to_the_object() && (has_plan_clock || row.values.planned.holds_unknown())
    };
    diagnose_by_value(context, by_resource, may_move, judge);
}

fn calls(config: &Config, function: &str) -> bool {
    let call = format!("{function}(");
    config.files.iter().any(|file| file.text.contains(&call))
}

fn judge<'a>(row: &RawRow, value: &Node) -> Option<Finding<'a>> {
    let is_unknown = row.values.planned.holds_unknown();

    // What the code is known to give does not rest on such a function, even if one is near it.
    let ingredients = ingredients(value, |node| node.scalar().is_none());
    if ingredients
        .iter()
        .any(|ingredient| has_a_new_literal(row, ingredient.node))
    {
        return None;
    }

    for ingredient in ingredients {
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
        let next_move = if function == "bcrypt" {
            FOR_BCRYPT
        } else {
            NEXT_MOVE
        };
        let finding = Finding::new(Diagnosis::ChangesEveryRun, explanation, next_move);
        return Some(
            finding
                .with_text(function.to_owned())
                .with_text(local.to_owned()),
        );
    }
    None
}

/// Whether the planned value has fixed text from this expression that the live one lacks. With
/// `"prod-${year}"` against `dev-2027`, what differs is an edit and not the clock.
fn has_a_new_literal(row: &RawRow, expression: &Node) -> bool {
    let (Some(live), Some(planned)) = (row.values.live.as_str(), row.values.planned.as_str())
    else {
        return false;
    };

    let mut literals: Vec<&str> = Vec::new();
    if let Provenance::Template { texts, .. } = &expression.provenance {
        literals.extend(texts.iter().map(String::as_str));
    }
    let mut inputs = Vec::from_iter(expression.children());
    expression.provenance.each_input(|input| inputs.push(input));

    for text in inputs.iter().filter_map(|input| input.scalar()?.as_str()) {
        // Between the verbs of a format, such as `%s`, is fixed text too.
        let mut pieces = text.split('%');
        literals.extend(pieces.next());
        literals.extend(pieces.filter_map(|piece| piece.get(1..)));
    }
    literals
        .iter()
        .any(|literal| planned.contains(literal) && !live.contains(literal))
}
