//! Whether a saved plan is one of the code at hand.
//!
//! A plan does not name the files that it was made from, but it keeps much of them: its
//! `configuration` has the blocks, constants and references, and its `variables` what the variable
//! files gave. What is left, such as a local or the text of a template, shows in the planned values.

mod blocks;
mod kept;
mod refactoring;
mod spelling;
mod values;
mod variables;

use std::path::Path;

pub use spelling::is_another_scalar;

use crate::config::{Config, PlanConfig};
use crate::model::{Value, text};
use crate::plan::{Extent, Plan};
use crate::stack::Stack;
use crate::trace::{Evaluator, PlanValues};
use crate::triage::{Analysis, ConfigStatus, FOREIGN_PLAN};

/// How many differences a message names.
const NAMED: usize = 3;

/// Why the plan is no evidence about the code, with the way out. Nothing, where it is, or where no
/// code is at hand.
pub fn doubt(analysis: &Analysis, stack: &Stack) -> Option<String> {
    let config = match &analysis.config {
        ConfigStatus::Missing => return None,
        ConfigStatus::Foreign => return Some(FOREIGN_PLAN.to_owned()),
        ConfigStatus::Found(_) if analysis.is_fresh => return None,
        ConfigStatus::Found(config) => config,
    };
    if analysis.config.usable().is_none() {
        return Some("the code cannot be read, so nothing shows that the plan is of it. Mend it, and plan again".to_owned());
    }

    let plan_values = PlanValues::new(analysis.plans.main());
    let evaluator = Evaluator::new(config, &analysis.variables).with_plan(&plan_values);

    let mut main_configuration = None;
    for plan in analysis.plans.iter() {
        let planned = PlanConfig::read_whole(plan.configuration);
        let mut differences = blocks::differences(&planned.0, config);
        if has_configuration(plan) {
            differences.extend(refactoring::differences(plan, config, &analysis.redactor));
        }
        if std::ptr::eq(plan, analysis.plans.main()) {
            main_configuration = Some(planned);
        }
        if !differences.is_empty() {
            let named = text::some_of(&differences, NAMED);
            return Some(format!(
                "the plan is older than the code: {named}. Plan again"
            ));
        }

        let differences = variables::differences(plan, config, &evaluator);
        if !differences.is_empty() {
            return Some(format!(
                "the plan is older than the variable files, or is another stack's: {}. Plan again. \
                 If -var gave the value, set TF_VAR_ to it for tftriage too, or use --run",
                text::some_of(&differences, NAMED)
            ));
        }
    }

    if analysis.coverage.extent != Extent::Whole {
        return None;
    }
    doubt_of_values(analysis, config, &main_configuration?, &evaluator, stack)
}

/// Whether the plan kept its `configuration`. If not, the engine did not make it, or it was cut
/// down since.
fn has_configuration(plan: &Plan) -> bool {
    !plan.configuration.get("root_module").is_null()
}

fn doubt_of_values(
    analysis: &Analysis,
    config: &Config,
    planned: &PlanConfig,
    evaluator: &Evaluator,
    stack: &Stack,
) -> Option<String> {
    let plan = analysis.plans.main();
    if !has_configuration(plan) {
        return None;
    }
    let kept = kept::Kept {
        configuration: &planned.0,
        variables: &plan.variables.value(),
    };

    let mut differences = values::other_instances(plan, evaluator, &analysis.redactor);
    let mut other_values = values::other_values(plan, config, &kept, evaluator, &analysis.redactor);
    other_values.extend(values::other_outputs(plan, &kept, evaluator));

    // With no file edited, such a value is the provider's doing, or else another workspace's.
    let is_unedited = config
        .files
        .iter()
        .all(|file| is_older_than(&file.path, plan));
    if is_unedited && stack.other_environments.is_empty() {
        other_values.clear();
    }
    differences.extend(other_values);

    if differences.is_empty() {
        return None;
    }
    Some(format!(
        "the plan is older than the code, is another stack's, or was made with -target: {}. Plan \
         again, or use --run",
        text::some_of(&differences, NAMED)
    ))
}

/// Whether a file was surely not saved since the plan was made. A new checkout makes every file
/// newer, so this can only ever clear a doubt.
fn is_older_than(path: &Path, plan: &Plan) -> bool {
    let saved = path.metadata().and_then(|about| about.modified()).ok();
    let saved = saved.and_then(|time| jiff::Timestamp::try_from(time).ok());

    match (saved, plan.timestamp.parse::<jiff::Timestamp>()) {
        (Some(saved), Ok(planned)) => saved <= planned,
        _ => false,
    }
}

/// Whether two constants are one value, as Terraform converts between strings, numbers and booleans.
fn is_same_scalar(written: &Value, planned: &Value) -> bool {
    let (Some(written), Some(planned)) = (written.scalar(), planned.scalar()) else {
        return written.is_null_or_absent() && planned.is_null_or_absent();
    };

    let is_same_number = || match (written.parse::<f64>(), planned.parse::<f64>()) {
        // `1.50` is `1.5` as a number, but two whole numbers may differ past a float's digits.
        (Ok(a), Ok(b)) => a == b && (written.contains(['e', 'E']) || a.abs() < 1e15),
        _ => false,
    };
    written == planned || is_same_number()
}

/// Whether two constants are equal throughout.
fn is_same_value(written: &Value, planned: &Value) -> bool {
    match (written, planned) {
        (Value::List(ours), Value::List(theirs)) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| is_same_value(a, b))
        }
        (Value::Map(ours), Value::Map(theirs)) => {
            ours.len() == theirs.len()
                && ours
                    .iter()
                    .all(|(key, value)| is_same_value(value, planned.get(key)))
        }
        // `"1.10"` and `"1.1"` are two versions.
        (Value::String(ours), Value::String(theirs)) => {
            ours == theirs || ours.replace("\r\n", "\n") == theirs.replace("\r\n", "\n")
        }
        _ => is_same_scalar(written, planned),
    }
}

/// The same, where a variable's type has had its say on the planned one: it fills in optional
/// attributes, drops unknown ones, and sorts a set.
fn is_same_once_converted(written: &Value, planned: &Value, type_text: &str) -> bool {
    let is_same = |a: &Value, b: &Value| is_same_once_converted(a, b, type_text);
    let has_optionals = type_text.contains("optional");

    match (written, planned) {
        (Value::List(ours), Value::List(theirs)) if type_text.contains("set") => {
            ours.iter().all(|a| theirs.iter().any(|b| is_same(a, b)))
                && theirs.iter().all(|b| ours.iter().any(|a| is_same(a, b)))
        }
        (Value::List(ours), Value::List(theirs)) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| is_same(a, b))
        }
        (Value::Map(ours), Value::Map(theirs)) => {
            let may_be_filled_in = |value: &Value| has_optionals && value.is_null_or_absent();
            let is_declared = |key: &str| type_text.contains(key);

            let keeps_ours = ours.iter().all(|(key, value)| match planned.get(key) {
                Value::Absent => type_text.contains("object") && !is_declared(key),
                other => may_be_filled_in(value) || is_same(value, other),
            });
            let adds_only_optionals = theirs.iter().all(|(key, _)| {
                *written.get(key) != Value::Absent || (has_optionals && is_declared(key))
            });
            keeps_ours && adds_only_optionals
        }
        _ => is_same_value(written, planned),
    }
}

/// The text of a variable's type constraint.
fn type_text<'c>(config: &'c Config, variable: &'c crate::hcl::syntax::Block) -> &'c str {
    let Some(constraint) = variable.body.get("type") else {
        return "";
    };
    constraint.as_str().unwrap_or(config.text(constraint.span))
}
