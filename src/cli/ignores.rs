//! `tftriage ignores`

use std::path::Path;

use anyhow::{Result, bail, ensure};
use rustc_hash::FxHashSet;

use super::args::{IgnoresArgs, Places};
use super::job::{Job, PlanSource};
use super::jobs::{Identity, Jobs};
use super::output::{Output, warn};
use crate::config::{Config, Flavour};
use crate::files;
use crate::gate::Exit;
use crate::ignores::Audit;
use crate::plan::Extent;
use crate::render::{Format, html, ignores};
use crate::report::RecordFiles;
use crate::stack::{Location, RECORD_NAME};
use crate::triage::{ConfigStatus, FOREIGN_PLAN};

const NO_SOURCE: &str =
    "there is no Terraform source in --dir. Give it the stack's folder, or add --recursive.";

pub fn run(args: &IgnoresArgs, places: &Places, out: &mut Output) -> Result<Exit> {
    let has_plan = args.plan.is_some() || args.more.names_a_plan();

    let mut audit = if args.recursive {
        ensure!(
            places.stack.is_empty() && places.shard.is_none(),
            "--recursive reads folders and knows no stacks. Take it out to audit stacks by name."
        );
        of_tree(places.dir())?
    } else if has_plan {
        of_stacks(
            &Jobs::with_plans(args.plan.as_deref(), &args.more, places, Identity::Needed)?,
            places,
        )?
    } else {
        let mut jobs = Jobs::without_plans(places)?;
        // Without a plan, the stacks of one folder have the same entries.
        let mut folders = FxHashSet::default();
        jobs.all.retain(|job| folders.insert(job.stack.dir.clone()));
        of_stacks(&jobs, places)?
    };
    audit
        .entries
        .retain(|entry| args.filter.keeps(entry, &entry.stack));

    let exit = if audit.problems.is_empty() {
        Exit::Done
    } else {
        Exit::Failed
    };

    let listing = ignores::listing(&audit, places.dir(), has_plan);
    out.print(&match args.format {
        Format::Html => html::listings::ignores(&listing, &audit, &args.filter, exit),
        format => listing.render(format, || ignores::table(&audit, out.terminal)),
    });
    if args.format != Format::Table {
        for problem in &audit.problems {
            warn(problem);
        }
    }
    Ok(exit)
}

/// One audit of all the stacks, with their files named from `--dir`.
fn of_stacks(jobs: &Jobs, places: &Places) -> Result<Audit> {
    let mut audits = Vec::new();
    jobs.each(of_stack, |_, audit| audits.push(audit));

    let mut all = Audit::default();
    for (job, audit) in jobs.all.iter().zip(audits) {
        let stack = &job.stack;
        let audit = match audit {
            Ok(audit) => audit,
            Err(error) if !jobs.is_estate => return Err(error),
            Err(error) => {
                all.problems.push(stack.named(&format!("{error:#}")));
                continue;
            }
        };

        let folder = stack.dir.strip_prefix(places.dir()).unwrap_or(&stack.dir);
        for mut entry in audit.entries {
            entry.file = files::portable(&folder.join(&entry.file));
            if jobs.is_estate {
                entry.stack = stack.name.clone();
            }
            all.entries.push(entry);
        }
        all.problems
            .extend(audit.problems.iter().map(|problem| stack.named(problem)));
    }
    Ok(all)
}

fn of_stack(job: &Job) -> Result<Audit> {
    let stack = &job.stack;
    let files = RecordFiles::load(&stack.location)?;

    if let PlanSource::NotNeeded = job.plans {
        let config =
            Config::load_as_planned(&stack.dir, Flavour::Either, stack.environment.clone());
        ensure!(!config.is_empty(), NO_SOURCE);
        return Ok(files.with_owners(Audit::of_stack(&config)));
    }

    job.analyse(|analysis| {
        let config = match &analysis.config {
            ConfigStatus::Found(config) => config,
            ConfigStatus::Foreign => bail!(FOREIGN_PLAN),
            ConfigStatus::Missing => bail!(NO_SOURCE),
        };

        let mut audit = files
            .with_owners(Audit::of_stack(config))
            .against(&analysis, config);
        match analysis.coverage.caveat() {
            Some(caveat) if analysis.coverage.extent == Extent::Errored => {
                audit.problems.push(caveat.to_owned())
            }
            Some(caveat) => warn(&stack.named(caveat)),
            None => {}
        }
        Ok(audit)
    })
}

/// Every folder under `dir`, each block once.
fn of_tree(dir: &Path) -> Result<Audit> {
    let config = Config::load_tree(dir)?;
    ensure!(
        !config.is_empty(),
        "there is no Terraform source under {}. Give --dir the repository's folder.",
        dir.display()
    );

    let mut all = Audit::default();
    for (folder, audit) in Audit::of_tree(&config) {
        // Each folder's own record names the owners of its entries.
        let files = RecordFiles::load(&Location::at(dir.join(folder).join(RECORD_NAME)))?;
        all.entries.extend(files.with_owners(audit).entries);
    }
    all.problems
        .extend(config.problems.into_iter().map(|problem| problem.message));
    Ok(all)
}
