//! Whether a saved plan is one of the code at hand.
//!
//! A plan does not name the files that it was made from, but it keeps much of them: its
//! `configuration` has the blocks, constants and references, and its `variables` what the variable
//! files gave. What is left, such as a local or the text of a template, shows in the planned values.

mod blocks;
mod constants;
mod kept;
mod refactoring;
mod spelling;
mod values;
mod variables;

use std::path::Path;

pub use spelling::is_another_scalar;

use crate::config::{Config, PlanConfig};
use crate::model::text;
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
        let doubt = doubt_of_blocks(plan, &planned, config, analysis)
            .or_else(|| doubt_of_variables(plan, config, &evaluator));
        if doubt.is_some() {
            return doubt;
        }

        if std::ptr::eq(plan, analysis.plans.main()) {
            main_configuration = Some(planned);
        }
    }

    if analysis.coverage.extent != Extent::Whole {
        return None;
    }
    doubt_of_values(analysis, config, &main_configuration?, &evaluator, stack)
}

fn doubt_of_blocks(
    plan: &Plan,
    planned: &PlanConfig,
    config: &Config,
    analysis: &Analysis,
) -> Option<String> {
    let mut differences = blocks::differences(&planned.0, config);
    if has_configuration(plan) {
        differences.extend(refactoring::differences(plan, config, &analysis.redactor));
    }

    if differences.is_empty() {
        return None;
    }
    let named = text::some_of(&differences, NAMED);
    Some(format!(
        "the plan is older than the code: {named}. Plan again"
    ))
}

fn doubt_of_variables(plan: &Plan, config: &Config, evaluator: &Evaluator) -> Option<String> {
    let differences = variables::differences(plan, config, evaluator);

    if differences.is_empty() {
        return None;
    }
    Some(format!(
        "the plan is older than the variable files, or is another stack's: {}. Plan again. \
         If -var gave the value, set TF_VAR_ to it for tftriage too, or use --run",
        text::some_of(&differences, NAMED)
    ))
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
    let kept = kept::KeptValues {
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
