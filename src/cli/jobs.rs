//! From the arguments to the stacks that they mean, each with the place that its plans come from.

use std::collections::BTreeMap;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::args::{MorePlans, Places};
use super::job::{Job, PlanSource};
use crate::config::has_code;
use crate::files;
use crate::model::text;
use crate::parallel::{self, Pace};
use crate::plan::PlanSet;
use crate::report::saved::SavedShard;
use crate::stack::plan_folder::{self, NO_REFRESH_NAME, REFRESH_ONLY_NAME};
use crate::stack::{Estate, Reach, Stack};
use crate::terraform::without_value;

const HOW_TO_GET_A_PLAN: &str = "\
no plan was given. Make one, and pipe it in:

  terraform plan -out=tfplan
  terraform show -json tfplan | tftriage

Or let tftriage make it: tftriage --run
More: tftriage --help";

pub const NOT_DECLARED: &str = "it has a record, and no [[stack]] declares it. Declare it, rename the \
                            record to that of the stack that it belongs to, or remove it";

/// Whether a command must know which of the stacks of a folder a single plan is of.
#[derive(Clone, Copy, PartialEq)]
pub enum Identity {
    /// It acts on the stack's decisions.
    Needed,
    /// It only shows them, and can do without.
    Optional,
}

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
    /// The stacks of a command that takes plans.
    pub fn with_plans(
        plan: Option<&Path>,
        more: &'a MorePlans,
        places: &Places,
        identity: Identity,
    ) -> Result<Jobs<'a>> {
        let mut estate = places.estate()?;
        if more.run {
            return Jobs::chosen(running(&mut estate, more, places)?, &estate, places);
        }
        ensure!(
            more.engine.extra.is_empty(),
            "the arguments after -- are for the engine, and need --run"
        );

        let mut plans = PlanSet {
            normal: plan.map(Path::to_owned),
            no_refresh: more.no_refresh_plan.clone(),
            refresh_only: more.refresh_only_plan.clone(),
        };
        let Some(folder) = plan.filter(|plan| plan.is_dir()) else {
            let mut stack = stack_of_one_plan(&mut estate, places, identity)?;
            stack.commands.plans = words_for(&plans);

            let mut may_be_piped = plans.normal.is_none();
            if plans.iter().next().is_none() {
                ensure!(!std::io::stdin().is_terminal(), HOW_TO_GET_A_PLAN);
                plans.normal = Some("-".into());
            }
            may_be_piped &= plans.iter().all(|path| path != Path::new("-"));
            return Jobs::lone(
                stack,
                PlanSource::Files {
                    plans,
                    may_be_piped,
                },
                places,
            );
        };

        ensure!(
            plans.iter().count() == 1,
            "in a folder, the other two plans are {NO_REFRESH_NAME} and {REFRESH_ONLY_NAME} beside each plan"
        );
        let mut found = plan_folder::find(folder)?;
        ensure!(
            !found.is_empty(),
            "{} holds no plan.json or tfplan.json. Make them with: terragrunt run --all --json-out-dir plans -- plan",
            folder.display()
        );

        let is_one_plan = found.len() == 1 && found.contains_key(Path::new(""));
        let has_own_code = places.dir.is_none() && !has_code(Path::new(".")) && has_code(folder);
        if is_one_plan && !has_own_code {
            let mut stack = stack_of_one_plan(&mut estate, places, identity)?;
            stack.commands.plans = vec![files::portable(folder)];
            let plans = found.remove(Path::new("")).unwrap_or_default();
            return Jobs::lone(stack, PlanSource::files(plans), places);
        }
        Jobs::chosen(
            in_folder(&mut estate, folder, found, places)?,
            &estate,
            places,
        )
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
        if self
            .all
            .iter()
            .any(|job| matches!(job.plans, PlanSource::Run { .. }))
        {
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

/// The declared stacks, or else `--dir` itself, each to be planned.
fn running<'a>(estate: &mut Estate, more: &'a MorePlans, places: &Places) -> Result<Vec<Job<'a>>> {
    let mut words = vec!["--run".to_owned()];
    if let Some(engine) = &more.engine.engine {
        words.extend(["--engine".to_owned(), engine.clone()]);
    }
    if !more.engine.extra.is_empty() {
        words.push("--".to_owned());
        words.extend(
            more.engine
                .extra
                .iter()
                .map(|argument| without_value(argument)),
        );
    }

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
        stack.commands.plans = words.clone();
        let keep_in = more
            .keep_json
            .as_ref()
            .map(|folder| folder.join(&stack.name));
        jobs.push(Job::new(stack, PlanSource::Run { more, keep_in }));
    }
    Ok(jobs)
}

/// Every stack that has a plan in `folder`, a declaration or a record.
fn in_folder<'a>(
    estate: &mut Estate,
    folder: &Path,
    mut found: BTreeMap<PathBuf, PlanSet<PathBuf>>,
    places: &Places,
) -> Result<Vec<Job<'a>>> {
    let missing = |stack: &Stack, what: &str| {
        let place = files::portable(&folder.join(&stack.name).join("plan.json"));
        PlanSource::Missing(format!(
            "it {what}, and there is no {place}. Plan it, or leave it out with --stack"
        ))
    };
    let mut jobs = Vec::new();

    for mut stack in estate.declared_stacks(Reach::AboveAndBelow)? {
        let mut plans = found.remove(Path::new(&files::portable(Path::new(&stack.name))));
        // Terragrunt names a plan's folder by its unit's path from where it ran.
        if let (None, true, Ok(path)) = (
            &plans,
            stack.other_environments.is_empty(),
            stack.dir.strip_prefix(places.dir()),
        ) {
            plans = found.remove(path);
        }

        stack.commands.plans = vec![files::portable(folder)];
        let plans = plans.map_or_else(|| missing(&stack, "is declared"), PlanSource::files);
        jobs.push(Job::new(stack, plans));
    }

    let declared_dirs: Vec<String> = jobs
        .iter()
        .map(|job| files::portable(&job.stack.dir))
        .collect();

    // Where the records of other stacks would be. With no code at hand there are none.
    let mut records_under = (places.dir.is_some() || !jobs.is_empty()).then_some(places.dir());
    let elsewhere = estate.stacks_elsewhere()?;
    for (path, plans) in found {
        let mut dir = places.dir().join(&path);
        if let Some(advice) = elsewhere.get(&files::portable(&path))
            && !has_code(&dir)
        {
            let stack = estate.undeclared_stack(&path, &dir)?;
            jobs.push(Job::new(stack, PlanSource::Missing(advice.clone())));
            continue;
        }

        if dir.is_dir() && !path.as_os_str().is_empty() {
            records_under = Some(places.dir());
        }
        // Plans that were saved beside their code need no --dir.
        if places.dir.is_none() && !has_code(&dir) && has_code(&folder.join(&path)) {
            dir = folder.join(&path);
            records_under = records_under.or(Some(folder));
        }

        let mut stack = estate.undeclared_stack(&path, &dir)?;
        stack.commands.plans = match plans.normal.as_ref() {
            _ if stack.commands.name_the_stack() => vec![files::portable(folder)],
            Some(plan) if plans.iter().count() == 1 => vec![files::portable(plan)],
            _ => vec![files::portable(&folder.join(&path))],
        };
        jobs.push(Job::new(stack, PlanSource::files(plans)));
    }

    if let Some(under) = records_under.or(places.record_file.as_ref().map(|_| places.dir())) {
        let known: Vec<&Stack> = jobs.iter().map(|job| &job.stack).collect();
        for stack in estate.recorded_stacks(under, &known)? {
            // Only a record that has a folder to itself is known by that folder's name.
            let plans = match stack.location.record.ends_with(&stack.name)
                || declared_dirs.contains(&files::portable(&stack.dir))
            {
                true => PlanSource::Missing(NOT_DECLARED.to_owned()),
                false => missing(&stack, "has a record"),
            };
            jobs.push(Job::new(stack, plans));
        }
    }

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

/// The stack that a single plan is of.
fn stack_of_one_plan(estate: &mut Estate, places: &Places, identity: Identity) -> Result<Stack> {
    let mut stacks;
    if places.stack.is_empty() {
        stacks = estate.declared_stacks(Reach::Above)?;
        let is_here = |stack: &Stack| files::portable(&stack.dir) == files::portable(places.dir());
        if has_code(places.dir()) || stacks.iter().any(is_here) {
            stacks.retain(is_here);
        }

        let are_all_here = stacks.iter().all(is_here);
        if stacks.is_empty() || (stacks.len() > 1 && are_all_here && identity == Identity::Optional)
        {
            return estate.lone_stack();
        }
    } else {
        stacks = estate.declared_stacks(Reach::AboveAndBelow)?;
        let recorded = estate.recorded_stacks(places.dir(), &Vec::from_iter(&stacks))?;
        stacks.extend(recorded);
        places.keep_named(&mut stacks, |stack| stack)?;
    }

    if stacks.len() > 1 {
        let names: Vec<&str> = stacks.iter().map(|stack| &*stack.name).collect();
        bail!(
            "one plan was given, and it could be of {}. Name its stack with --stack, or give a folder of plans.",
            text::some_of(&names, 8).replace(" and ", " or ")
        );
    }
    Ok(stacks.remove(0))
}

/// The arguments that name these files again.
fn words_for(plans: &PlanSet<PathBuf>) -> Vec<String> {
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
