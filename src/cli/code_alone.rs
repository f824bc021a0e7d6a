//! `tftriage check` on the kinds that need no plan, for one stack or at the top of a monorepo.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::args::Places;
use super::job::{Job, PlanSource};
use super::jobs::Jobs;
use super::output::Output;
use super::reports::{self, ReportKind};
use crate::config::{Config, Flavour, has_code};
use crate::files;
use crate::gate::{Exit, Gate};
use crate::ignores::Audit;
use crate::parallel::map_all;
use crate::render::Format;
use crate::report::{RecordFiles, Report};
use crate::stack::{Location, OTHER_CODE, RECORD_NAME, Stack};
use crate::triage::ConfigStatus;

pub fn run(gate: &Gate, format: Format, places: &Places, out: &mut Output) -> Result<Exit> {
    let mut jobs = Jobs::without_plans(places)?;
    let takes_everything =
        places.stack.is_empty() && places.shard.is_none() && !is_a_stack(places.dir());
    if takes_everything {
        add_recorded_stacks(&mut jobs, places)?;
    }

    let load = |job: &Job| (job.stack.name.clone(), code_of(&job.stack));
    let configs = FxHashMap::from_iter(map_all(&jobs.all, load));

    let mut outside = None;
    if takes_everything {
        outside = audit_outside(places.dir(), configs.values())?;
    }
    if let Some(audit) = &outside {
        jobs.all.retain(|job| !job.stack.name.is_empty());
        let is_empty = audit.as_ref().is_ok_and(|audit| audit.entries.is_empty());

        if !is_empty || jobs.all.is_empty() {
            let stack = Stack {
                name: OTHER_CODE.to_owned(),
                ..places.estate()?.lone_stack()?
            };
            jobs.all.push(Job::new(stack, PlanSource::NotNeeded));
        }
        jobs.is_estate = jobs.all.len() > 1;
    }

    reports::print(&jobs, format, ReportKind::Check, out, |job| {
        let stack = &job.stack;
        match &outside {
            Some(audit) if stack.name == OTHER_CODE => {
                Ok(Report::check_outside_stacks(stack, audit.clone()))
            }
            _ => Report::check_without_plan(stack, &configs[&stack.name], gate),
        }
    })
}

fn is_a_stack(dir: &Path) -> bool {
    has_code(dir) || Config::unread(dir, None).unit_file.is_some()
}

/// Adds the folders that have a record, and that nothing declares.
fn add_recorded_stacks(jobs: &mut Jobs, places: &Places) -> Result<()> {
    let known = Vec::from_iter(jobs.all.iter().map(|job| &job.stack));
    let recorded = places.estate()?.recorded_stacks(places.dir(), &known)?;
    let folders = FxHashSet::from_iter(known.iter().map(|stack| files::portable(&stack.dir)));

    for stack in recorded {
        if !folders.contains(&files::portable(&stack.dir)) && is_a_stack(&stack.dir) {
            jobs.all.retain(|job| !job.stack.name.is_empty());
            jobs.all.push(Job::new(stack, PlanSource::NotNeeded));
        }
    }
    jobs.is_estate = jobs.all.len() > 1;
    Ok(())
}

fn code_of(stack: &Stack) -> ConfigStatus {
    let config = Config::load_as_planned(&stack.dir, Flavour::Either, stack.environment.clone());
    if config.is_empty() {
        return ConfigStatus::Missing;
    }
    ConfigStatus::Found(Arc::new(config))
}

/// The audit of the files under `dir` that no stack reads, or why there is none. Nothing, where
/// `dir` has no code under it at all.
fn audit_outside<'c>(
    dir: &Path,
    stacks: impl Iterator<Item = &'c ConfigStatus>,
) -> Result<Option<Result<Audit, String>>> {
    let tree = Config::load_tree(dir)?;
    if tree.is_empty() {
        return Ok(None);
    }
    if let Some(problem) = tree.problems.first() {
        return Ok(Some(Err(format!(
            "ignore_changes cannot be counted: {}. With --stack '*', only the stacks are read",
            problem.message
        ))));
    }

    let mut reached: FxHashSet<PathBuf> = FxHashSet::default();
    for config in stacks.filter_map(ConfigStatus::usable) {
        reached.extend(
            config
                .files
                .iter()
                .flat_map(|file| file.path.canonicalize()),
        );
    }

    let mut outside = Audit::default();
    for (folder, mut audit) in Audit::of_tree(&tree) {
        let real = |file: &str| dir.join(file).canonicalize().unwrap_or_default();
        audit
            .entries
            .retain(|entry| !reached.contains(&real(&entry.file)));

        if !audit.entries.is_empty() {
            let files = RecordFiles::load(&Location::at(dir.join(folder).join(RECORD_NAME)))?;
            outside.entries.extend(files.with_owners(audit).entries);
        }
    }
    Ok(Some(Ok(outside)))
}
