//! The job of a single plan, from a file or a pipe.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use crate::cli::args::Places;
use crate::cli::job::PlanSource;
use crate::config::has_code;
use crate::files;
use crate::model::text;
use crate::plan::PlanSet;
use crate::stack::{Estate, Reach, Stack};

const HOW_TO_GET_A_PLAN: &str = "\
no plan was given. Make one, and pipe it in:

  terraform plan -out=tfplan
  terraform show -json tfplan | tftriage

Or let tftriage make it: tftriage --run
More: tftriage --help";

/// Whether a command must know which of the stacks of a folder a single plan is of.
#[derive(Clone, Copy, PartialEq)]
pub enum Identity {
    /// It acts on the stack's decisions.
    Needed,
    /// It only shows them, and can do without.
    Optional,
}

/// The stack that a single plan is of.
pub fn stack(estate: &mut Estate, places: &Places, identity: Identity) -> Result<Stack> {
    if !places.stack.is_empty() {
        let mut stacks = estate.declared_stacks(Reach::AboveAndBelow)?;
        let recorded = estate.recorded_stacks(places.dir(), &Vec::from_iter(&stacks))?;
        stacks.extend(recorded);

        places.keep_named(&mut stacks, |stack| stack)?;
        return only_one(stacks);
    }

    let mut stacks = estate.declared_stacks(Reach::Above)?;
    let is_here = |stack: &Stack| files::portable(&stack.dir) == files::portable(places.dir());
    if has_code(places.dir()) || stacks.iter().any(is_here) {
        stacks.retain(is_here);
    }

    let are_environments_of_this_folder = stacks.len() > 1 && stacks.iter().all(is_here);
    if stacks.is_empty() || (are_environments_of_this_folder && identity == Identity::Optional) {
        return estate.lone_stack();
    }
    only_one(stacks)
}

fn only_one(mut stacks: Vec<Stack>) -> Result<Stack> {
    if stacks.len() > 1 {
        let names: Vec<&str> = stacks.iter().map(|stack| &*stack.name).collect();
        bail!(
            "one plan was given, and it could be of {}. Name its stack with --stack, or give a folder of plans.",
            text::some_of(&names, 8).replace(" and ", " or ")
        );
    }
    Ok(stacks.remove(0))
}

/// The files that were named, or standard input if none was.
pub fn files_or_pipe<'a>(mut plans: PlanSet<PathBuf>) -> Result<PlanSource<'a>> {
    if plans.iter().next().is_none() {
        ensure!(!std::io::stdin().is_terminal(), HOW_TO_GET_A_PLAN);
        plans.normal = Some("-".into());
    }

    let is_pipe_taken = plans.iter().any(|path| path == Path::new("-"));
    Ok(PlanSource::Files {
        may_be_piped: plans.normal.is_none() && !is_pipe_taken,
        plans,
    })
}

/// The arguments that name these files again, for the commands that a report suggests.
pub fn words_for(plans: &PlanSet<PathBuf>) -> Vec<String> {
    let mut words = Vec::from_iter(plans.normal.as_ref().map(|path| path.display().to_string()));
    words.retain(|word| word != "-");

    let others = [
        ("--no-refresh-plan", &plans.no_refresh),
        ("--refresh-only-plan", &plans.refresh_only),
    ];
    for (option, path) in others {
        if let Some(path) = path {
            words.extend([option.to_owned(), path.display().to_string()]);
        }
    }
    words
}
