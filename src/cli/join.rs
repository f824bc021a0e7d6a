//! `tftriage check` on a folder of saved results: one verdict from the jobs of a CI matrix.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::args::Places;
use super::job::{Job, NOT_DECLARED, PlanSource};
use super::jobs::Jobs;
use super::output::Output;
use super::reports::{self, ReportKind};
use crate::files;
use crate::gate::{Exit, Gate};
use crate::model::text;
use crate::render::Format;
use crate::report::Report;
use crate::report::saved::SavedResults;
use crate::stack::{Estate, Reach, Stack, plan_folder};

/// The JSON files under `folder`, unless it is a folder of plans.
pub fn results_in(folder: &Path) -> Result<Vec<PathBuf>> {
    if !plan_folder::find(folder)?.is_empty() {
        return Ok(Vec::new());
    }

    let mut results = files::walk_through_links(folder).collect::<Result<Vec<_>>>()?;
    results.retain(|path| {
        path.extension()
            .is_some_and(|extension| extension == "json")
    });
    Ok(results)
}

pub fn run(
    files: &[PathBuf],
    gate: &Gate,
    format: Format,
    places: &Places,
    out: &mut Output,
) -> Result<Exit> {
    ensure!(
        places.shard.is_none(),
        "these are results to join, so take --shard out"
    );

    let mut saved = SavedResults::default();
    let mut unreadable = Vec::new();
    for path in files {
        if let Err(error) = saved.add_file(path) {
            unreadable.push((files::portable(path), format!("{error:#}")));
        }
    }
    if saved.expected.is_empty()
        && let Some((_, why)) = unreadable.first()
    {
        bail!("{why} If it is a plan, name the file, or call it plan.json.");
    }

    let mut estate = places.estate()?;
    saved.expected.sort();
    saved.expected.dedup();
    let jobs = expected_jobs(&saved.expected, &mut estate, places)?;
    let mut jobs = Jobs::chosen(jobs, &estate, places)?;
    jobs.is_estate = true;

    // A file that cannot be read may have held any stack, so `--stack` does not leave it out.
    for (name, why) in unreadable {
        let stack = Stack {
            name,
            ..estate.lone_stack()?
        };
        jobs.all.push(Job::new(stack, PlanSource::Missing(why)));
    }

    reports::print(&jobs, format, ReportKind::Check, out, |job| {
        match &job.plans {
            PlanSource::Missing(why) => bail!("{why}"),
            _ => report_of(&job.stack, &saved, gate),
        }
    })
}

/// A job for each stack that must have a result: the declared ones, the recorded ones, and those
/// that the results have `named`.
fn expected_jobs<'a>(
    named: &[String],
    estate: &mut Estate,
    places: &Places,
) -> Result<Vec<Job<'a>>> {
    let mut stacks = estate.declared_stacks(Reach::AboveAndBelow)?;
    for name in named {
        ensure!(
            !name.is_empty(),
            "a result is of a stack with no name, so nothing says which are missing. Declare the stacks with [[stack]] in tftriage.toml."
        );
        if !stacks.iter().any(|stack| stack.name == *name) {
            stacks.push(estate.undeclared_stack(Path::new(name), &places.dir().join(name))?);
        }
    }

    let mut recorded = estate.recorded_stacks(places.dir(), &Vec::from_iter(&stacks))?;
    recorded.retain(|stack| !named.contains(&stack.name));

    let mut jobs = Vec::new();
    for stack in recorded {
        jobs.push(Job::new(
            stack,
            PlanSource::Missing(NOT_DECLARED.to_owned()),
        ));
    }

    let elsewhere = estate.stacks_elsewhere()?;
    for mut stack in stacks {
        stack.commands.plans = vec!["--run".to_owned()];
        let plans = match elsewhere.get(&stack.name) {
            Some(advice) => PlanSource::Missing(advice.clone()),
            None => PlanSource::NotNeeded,
        };
        jobs.push(Job::new(stack, plans));
    }
    Ok(jobs)
}

fn report_of(stack: &Stack, saved: &SavedResults, gate: &Gate) -> Result<Report> {
    let result = match saved
        .by_stack
        .get(&stack.name)
        .map_or(&[][..], Vec::as_slice)
    {
        [only] => only,
        [] => bail!("no job left a result for it. Run its shard again"),
        several => {
            let files: Vec<&str> = several.iter().map(|result| &*result.file).collect();
            bail!(
                "it has a result in each of {}. Remove the older ones",
                text::and_list(&files)
            );
        }
    };

    let mut report = result.report(stack)?;
    if let Some(verdict) = &mut report.verdict
        && !verdict.answers(gate)
    {
        verdict.blind_spots.push(format!(
            "{} was saved by a check with other options. Give the jobs and the join the same --fail-on, --strict and --pull-request",
            result.file
        ));
    }
    Ok(report)
}
