//! From the arguments to the stacks that they mean, each with the place that its plans come from.
//!
//! ```text
//! tftriage --run        running.rs       the declared stacks, or else --dir itself
//! tftriage plan.json    one_plan.rs      the one stack that the plan can be of
//! tftriage plans/       many_plans.rs    each stack with a plan there, a declaration or a record
//! ```

mod many_plans;
mod one_plan;
mod running;

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

pub use one_plan::Identity;

use super::args::{MorePlans, Places, PlanArgs};
use super::job::{Job, PlanSource};
use super::output::warn;
use crate::config::has_code;
use crate::files;
use crate::model::text;
use crate::parallel::{self, Pace};
use crate::plan::PlanSet;
use crate::report::saved::SavedShard;
use crate::stack::plan_folder::{self, NO_REFRESH_NAME, REFRESH_ONLY_NAME};
use crate::stack::{Estate, Reach, Stack};

/// The stacks that a command takes, in the order of their names.
pub struct Jobs<'a> {
    pub all: Vec<Job<'a>>,
    /// Whether the output is that of many stacks, even if this shard has one or none.
    pub is_estate: bool,
    /// Whether they are all the stacks that share the settings.
    pub is_everything: bool,
    pub shard: Option<SavedShard>,
    pub at_once: usize,
}

impl<'a> Jobs<'a> {
    /// The stacks of a command that takes its plan as its first argument.
    pub fn of(args: &'a PlanArgs, places: &Places, identity: Identity) -> Result<Jobs<'a>> {
        Jobs::with_plans(args.plan.as_deref(), &args.more, places, identity)
    }

    /// The stacks of a command that takes plans.
    pub fn with_plans(
        plan: Option<&Path>,
        more: &'a MorePlans,
        places: &Places,
        identity: Identity,
    ) -> Result<Jobs<'a>> {
        let mut estate = places.estate()?;
        if more.run {
            let all = running::jobs(&mut estate, more, places)?;
            warn_of_undeclared_units(&all, &estate, places)?;
            return Jobs::chosen(all, &estate, places);
        }
        ensure!(
            more.engine.extra.is_empty(),
            "the arguments after -- are for the engine, and need --run"
        );

        let plans = PlanSet {
            normal: plan.map(Path::to_owned),
            no_refresh: more.no_refresh_plan.clone(),
            refresh_only: more.refresh_only_plan.clone(),
        };
        let Some(folder) = plan.filter(|plan| plan.is_dir()) else {
            let mut stack = one_plan::stack(&mut estate, places, identity)?;
            stack.commands.plans = one_plan::words_for(&plans);
            return Jobs::lone(stack, one_plan::files_or_pipe(plans)?, places);
        };

        ensure!(
            plans.iter().count() == 1,
            "in a folder, the other two plans are {NO_REFRESH_NAME} and {REFRESH_ONLY_NAME} beside each plan"
        );
        Jobs::in_folder(folder, &mut estate, places, identity)
    }

    /// The stacks of a folder of plans, which may hold those of only one.
    fn in_folder(
        folder: &Path,
        estate: &mut Estate,
        places: &Places,
        identity: Identity,
    ) -> Result<Jobs<'a>> {
        let mut found = plan_folder::find(folder)?;
        ensure!(
            !found.is_empty(),
            "{} holds no plan.json or tfplan.json. Make them with: terragrunt run --all --json-out-dir plans -- plan",
            folder.display()
        );

        let is_one_plan = found.len() == 1 && found.contains_key(Path::new(""));
        let has_own_code = places.dir.is_none() && !has_code(Path::new(".")) && has_code(folder);
        if is_one_plan && !has_own_code {
            let mut stack = one_plan::stack(estate, places, identity)?;
            stack.commands.plans = vec![files::portable(folder)];
            let plans = found.remove(Path::new("")).unwrap_or_default();
            return Jobs::lone(stack, PlanSource::files(plans), places);
        }

        let all = many_plans::jobs(estate, folder, found, places)?;
        warn_of_undeclared_units(&all, estate, places)?;
        Jobs::chosen(all, estate, places)
    }

    /// The stacks of a command that reads only the code or the record.
    pub fn without_plans(places: &Places) -> Result<Jobs<'a>> {
        let mut estate = places.estate()?;
        let mut stacks = estate.declared_stacks(Reach::AboveAndBelow)?;

        if !places.stack.is_empty() || places.shard.is_some() {
            let recorded = estate.recorded_stacks(places.dir(), &Vec::from_iter(&stacks))?;
            stacks.extend(recorded);
        } else if stacks.is_empty() {
            stacks.push(estate.lone_stack()?);
        }

        let jobs = stacks
            .into_iter()
            .map(|stack| Job::new(stack, PlanSource::NotNeeded));
        Jobs::chosen(jobs.collect(), &estate, places)
    }

    fn lone(stack: Stack, plans: PlanSource<'a>, places: &Places) -> Result<Jobs<'a>> {
        ensure!(
            places.shard.is_none(),
            "--shard takes a share of many stacks. Give it --run, or a folder of plans."
        );
        Ok(Jobs {
            all: vec![Job::new(stack, plans)],
            is_estate: false,
            is_everything: false,
            shard: None,
            at_once: 1,
        })
    }

    /// Those of `all` that `--stack` and `--shard` leave.
    pub fn chosen(mut all: Vec<Job<'a>>, estate: &Estate, places: &Places) -> Result<Jobs<'a>> {
        all.sort_by(|a, b| text::natural_order(&a.stack.name, &b.stack.name));

        // The join must miss a stack that `--stack` kept from every shard.
        let all_stacks = all.iter().map(|job| job.stack.name.clone()).collect();
        places.keep_named(&mut all, |job| &job.stack)?;
        let is_estate = all.len() > 1 || places.shard.is_some();

        let mut shard = None;
        if let Some(share) = places.shard {
            ensure!(
                all.iter().all(|job| !job.stack.name.is_empty()),
                "--shard takes a share of the declared stacks, and there are none. Declare them with [[stack]] in tftriage.toml."
            );
            shard = Some(SavedShard {
                share: share.to_string(),
                all_stacks,
            });
            let numbered = all.into_iter().enumerate();
            all = numbered
                .filter(|(position, _)| share.takes(*position))
                .map(|(_, job)| job)
                .collect();
        }

        Ok(Jobs {
            all,
            is_estate,
            is_everything: places.stack.is_empty() && shard.is_none() && estate.is_at_the_top(),
            shard,
            at_once: places.jobs.map_or_else(parallel::threads, usize::from),
        })
    }

    /// The only job of a command that takes one stack.
    pub fn single(mut self, command: &str) -> Result<Job<'a>> {
        let names: Vec<&str> = self.all.iter().map(|job| &*job.stack.name).collect();
        ensure!(
            self.all.len() == 1,
            "{command} takes one stack at a time. Name one with --stack: {}",
            text::some_of(&names, 8)
        );
        Ok(self.all.remove(0))
    }

    /// Does the jobs side by side, and hands over their results in order.
    pub fn each<T: Send>(&self, work: impl Fn(&Job) -> T + Sync, mut take: impl FnMut(&Job, T)) {
        // One slow plan must not keep the other engines idle, and each says when it starts.
        let runs_the_engine = self
            .all
            .iter()
            .any(|job| matches!(job.plans, PlanSource::Run { .. }));
        if runs_the_engine {
            let pace = Pace {
                at_once: self.at_once,
                ahead: self.all.len(),
            };
            return parallel::in_order(&self.all, pace, work, take);
        }

        let pace = Pace {
            at_once: self.at_once,
            ahead: self.at_once * 4,
        };
        let style =
            ProgressStyle::with_template("{bar:30} {pos}/{len} stacks").expect("a valid template");
        let progress = ProgressBar::hidden().with_style(style);
        progress.set_length(self.all.len() as u64);
        let start = Instant::now();

        parallel::in_order(&self.all, pace, work, |job, result| {
            if self.is_estate && progress.is_hidden() && start.elapsed() > Duration::from_secs(1) {
                progress.set_draw_target(ProgressDrawTarget::stderr());
            }
            progress.inc(1);
            progress.suspend(|| take(job, result));
        });
        progress.finish_and_clear();
    }
}

/// Names the units that a command on a whole declared estate leaves out.
fn warn_of_undeclared_units(all: &[Job], estate: &Estate, places: &Places) -> Result<()> {
    let stacks = Vec::from_iter(all.iter().map(|job| &job.stack));
    if !places.stack.is_empty() || !stacks.iter().any(|stack| stack.is_declared) {
        return Ok(());
    }

    let units = estate.undeclared_units(&stacks)?;
    if !units.is_empty() {
        warn(&format!(
            "this leaves out {} that no [[stack]] declares: {}. In dir, ** stands for any number of folders",
            text::count(units.len(), "Terragrunt unit"),
            text::one_line(&text::some_of(&units, 8))
        ));
    }
    Ok(())
}
