//! The jobs of `--run`.

use anyhow::Result;

use crate::cli::args::{EngineChoice, MorePlans, Places};
use crate::cli::job::{Job, NOT_DECLARED, PlanSource};
use crate::stack::{Estate, Reach};
use crate::terraform::without_value;

/// The declared stacks, or else `--dir` itself, each to be planned.
pub fn jobs<'a>(estate: &mut Estate, more: &'a MorePlans, places: &Places) -> Result<Vec<Job<'a>>> {
    let mut stacks = estate.declared_stacks(Reach::AboveAndBelow)?;
    let mut jobs = Vec::new();

    if stacks.is_empty() {
        stacks.push(estate.lone_stack()?);
    } else {
        for stack in estate.recorded_stacks(places.dir(), &Vec::from_iter(&stacks))? {
            jobs.push(Job::new(
                stack,
                PlanSource::Missing(NOT_DECLARED.to_owned()),
            ));
        }
    }

    for mut stack in stacks {
        stack.commands.plans = words_for(&more.engine);
        let keep_in = more
            .keep_json
            .as_ref()
            .map(|folder| folder.join(&stack.name));
        jobs.push(Job::new(stack, PlanSource::Run { more, keep_in }));
    }
    Ok(jobs)
}

/// The arguments that run the engine in this way again, for the commands that a report suggests.
fn words_for(choice: &EngineChoice) -> Vec<String> {
    let mut words = vec!["--run".to_owned()];

    if let Some(engine) = &choice.engine {
        words.extend(["--engine".to_owned(), engine.clone()]);
    }
    if !choice.extra.is_empty() {
        words.push("--".to_owned());
        for argument in &choice.extra {
            words.push(without_value(argument));
        }
    }
    words
}
