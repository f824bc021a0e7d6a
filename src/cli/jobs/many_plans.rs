//! The jobs of a folder of plans.
//!
//! A stack that should have a plan and has none gets a job too, which fails. Otherwise a plan that
//! CI forgot to make would pass the gate.
//!
//! ```text
//! stack    declared   plan in the folder   record   its job
//! api      yes        yes                           reads the plan
//! db       yes        no                            fails: it is declared
//! queue    no         yes                           reads the plan, with the code in queue/
//! legacy   no         no                   yes      fails: it has a record
//! ```

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::cli::args::Places;
use crate::cli::job::{Job, NOT_DECLARED, PlanSource};
use crate::config::has_code;
use crate::files;
use crate::plan::PlanSet;
use crate::stack::{Estate, Reach, Stack};

/// The plans in a folder, by the path of the subfolder that holds them.
type Found = BTreeMap<PathBuf, PlanSet<PathBuf>>;

/// Every stack that has a plan in `folder`, a declaration or a record.
pub fn jobs<'a>(
    estate: &mut Estate,
    folder: &Path,
    mut found: Found,
    places: &Places,
) -> Result<Vec<Job<'a>>> {
    let mut gathering = Gathering {
        estate,
        folder,
        places,
        jobs: Vec::new(),
        records_under: None,
    };
    gathering.add_declared(&mut found)?;
    gathering.add_undeclared(found)?;
    gathering.add_recorded()?;
    let mut jobs = gathering.jobs;

    // A folder with one plan, and nothing that says there should be more, is one stack.
    if let [only] = &mut jobs[..]
        && !only.stack.is_declared
        && places.stack.is_empty()
        && places.shard.is_none()
    {
        only.stack.name.clear();
    }
    Ok(jobs)
}

struct Gathering<'g, 'a> {
    estate: &'g mut Estate,
    folder: &'g Path,
    places: &'g Places,
    jobs: Vec<Job<'a>>,
    /// Where the records of further stacks would be. With no code at hand there is no such place.
    records_under: Option<&'g Path>,
}

impl<'a> Gathering<'_, 'a> {
    /// Adds the declared stacks, and takes their plans out of `found`.
    fn add_declared(&mut self, found: &mut Found) -> Result<()> {
        for mut stack in self.estate.declared_stacks(Reach::AboveAndBelow)? {
            let mut plans = found.remove(Path::new(&files::portable(Path::new(&stack.name))));

            // Terragrunt names a plan's folder by its unit's path from where it ran.
            if plans.is_none()
                && stack.other_environments.is_empty()
                && let Ok(path) = stack.dir.strip_prefix(self.places.dir())
            {
                plans = found.remove(path);
            }

            let plans = match plans {
                Some(plans) => PlanSource::files(plans),
                None => self.missing_plan(&stack, "is declared"),
            };
            stack.commands.plans = vec![files::portable(self.folder)];
            self.jobs.push(Job::new(stack, plans));
        }

        if self.places.dir.is_some() || !self.jobs.is_empty() {
            self.records_under = Some(self.places.dir());
        }
        Ok(())
    }

    /// Adds a stack for each plan that no declaration has taken.
    fn add_undeclared(&mut self, found: Found) -> Result<()> {
        let elsewhere = self.estate.stacks_elsewhere()?;

        for (path, plans) in found {
            let mut dir = self.places.dir().join(&path);
            if let Some(advice) = elsewhere.get(&files::portable(&path))
                && !has_code(&dir)
            {
                let stack = self.estate.undeclared_stack(&path, &dir)?;
                self.jobs
                    .push(Job::new(stack, PlanSource::Missing(advice.clone())));
                continue;
            }

            if dir.is_dir() && !path.as_os_str().is_empty() {
                self.records_under = Some(self.places.dir());
            }

            // Plans that were saved beside their code need no --dir.
            let plan_dir = self.folder.join(&path);
            if self.places.dir.is_none() && !has_code(&dir) && has_code(&plan_dir) {
                dir = plan_dir.clone();
                self.records_under.get_or_insert(self.folder);
            }

            let mut stack = self.estate.undeclared_stack(&path, &dir)?;
            let names_the_plans = match &plans.normal {
                _ if stack.commands.name_the_stack() => self.folder,
                Some(plan) if plans.iter().count() == 1 => plan,
                _ => &plan_dir,
            };
            stack.commands.plans = vec![files::portable(names_the_plans)];
            self.jobs.push(Job::new(stack, PlanSource::files(plans)));
        }
        Ok(())
    }

    /// Adds a failing job for each record whose stack has no job yet.
    fn add_recorded(&mut self) -> Result<()> {
        let under = match self.records_under {
            Some(under) => under,
            None if self.places.record_file.is_some() => self.places.dir(),
            None => return Ok(()),
        };

        let known: Vec<&Stack> = self.jobs.iter().map(|job| &job.stack).collect();
        let declared = known.iter().filter(|stack| stack.is_declared);
        let declared_dirs: Vec<String> =
            declared.map(|stack| files::portable(&stack.dir)).collect();

        for stack in self.estate.recorded_stacks(under, &known)? {
            // Only a record that has a folder to itself is known by that folder's name.
            let shares_its_folder = stack.location.record.ends_with(&stack.name)
                || declared_dirs.contains(&files::portable(&stack.dir));

            let plans = if shares_its_folder {
                PlanSource::Missing(NOT_DECLARED.to_owned())
            } else {
                self.missing_plan(&stack, "has a record")
            };
            self.jobs.push(Job::new(stack, plans));
        }
        Ok(())
    }

    /// Says that a stack has no plan, and `why` one was expected.
    fn missing_plan(&self, stack: &Stack, why: &str) -> PlanSource<'a> {
        let place = files::portable(&self.folder.join(&stack.name).join("plan.json"));
        PlanSource::Missing(format!(
            "it {why}, and there is no {place}. Plan it, or leave it out with --stack"
        ))
    }
}
