//! From arguments to stacks and their plans: one file, a pipe, a run of the engine, or a folder of many.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::args::{EngineChoice, MorePlans, Places};
use crate::config::has_code;
use crate::files::{self, Input};
use crate::model::text;
use crate::plan::PlanSet;
use crate::stack::settings::Settings;
use crate::stack::{Commands, Location, Stack};
use crate::terraform::Engine;
use crate::triage::{Analysis, Inputs, analyse};

const PLAN_NAMES: [&str; 2] = ["plan.json", "tfplan.json"];
const NO_REFRESH_NAME: &str = "no-refresh.json";
const REFRESH_ONLY_NAME: &str = "refresh-only.json";

const HOW_TO_GET_A_PLAN: &str = "\
no plan was given. Make one, and pipe it in:

  terraform plan -out=tfplan
  terraform show -json tfplan | tftriage

Or let tftriage make it: tftriage --run
More: tftriage --help";

impl Places {
    pub fn dir(&self) -> Result<&Path> {
        let dir = self.dir.as_deref().unwrap_or(Path::new("."));
        ensure!(
            dir.is_dir(),
            "--dir {} is not a folder. Give it the stack's folder.",
            dir.display()
        );
        Ok(dir)
    }

    /// The one stack in `--dir`. `plans` are the arguments that name its plans.
    pub fn stack(&self, plans: Vec<String>) -> Result<Stack> {
        Ok(stack_in(
            self.dir()?.to_owned(),
            self.record_file.clone(),
            String::new(),
            plans,
        ))
    }
}

fn stack_in(dir: PathBuf, record_file: Option<PathBuf>, name: String, plans: Vec<String>) -> Stack {
    let options = [
        ("--dir", Some(&dir)),
        ("--record-file", record_file.as_ref()),
    ];
    let given = options
        .into_iter()
        .filter_map(|(option, path)| Some([option.to_owned(), files::portable(path?)]));
    let commands = Commands {
        plans,
        places: given
            .filter(|[_, path]| !path.is_empty())
            .flatten()
            .collect(),
    };
    Stack {
        name,
        location: Location::at(record_file.unwrap_or_else(|| dir.join(crate::stack::RECORD_NAME))),
        dir,
        commands,
    }
}

impl EngineChoice {
    pub fn find(&self, dir: &Path) -> Result<Engine> {
        Engine::find(self.engine.as_deref(), dir, &self.extra)
    }
}

pub enum PlanSource<'a> {
    Files(PlanSet<PathBuf>),
    Run(&'a MorePlans),
}

pub struct Job<'a> {
    pub stack: Stack,
    pub plans: PlanSource<'a>,
}

/// The stacks that the arguments mean, in name order.
pub fn jobs<'a>(plan: Option<&Path>, more: &'a MorePlans, places: &Places) -> Result<Vec<Job<'a>>> {
    if more.run {
        let engine = more
            .engine
            .engine
            .iter()
            .flat_map(|engine| ["--engine".to_owned(), engine.clone()]);
        // Values given with -var can be secrets, and a pasted command would show them.
        let shown = more.engine.extra.iter().map(|argument| {
            match argument.trim_start_matches("-var=").split_once('=') {
                Some((name, _)) if !name.starts_with('-') => argument.replace(
                    argument.trim_start_matches("-var="),
                    &format!("{name}=VALUE"),
                ),
                _ => argument.clone(),
            }
        });
        let extra = (!more.engine.extra.is_empty())
            .then(|| "--".to_owned())
            .into_iter()
            .chain(shown);
        return Ok(vec![Job {
            stack: places.stack(
                ["--run".to_owned()]
                    .into_iter()
                    .chain(engine)
                    .chain(extra)
                    .collect(),
            )?,
            plans: PlanSource::Run(more),
        }]);
    }
    ensure!(
        more.engine.extra.is_empty(),
        "the arguments after -- are for the engine, and need --run"
    );
    let mut files = PlanSet {
        normal: plan.map(Path::to_owned),
        no_refresh: more.no_refresh_plan.clone(),
        refresh_only: more.refresh_only_plan.clone(),
    };
    if let Some(folder) = plan.filter(|plan| plan.is_dir()) {
        ensure!(
            files.iter().count() == 1,
            "in a folder, the other two plans are {NO_REFRESH_NAME} and {REFRESH_ONLY_NAME} beside each plan"
        );
        return jobs_in(folder, places);
    }
    let named = [
        ("", &files.normal),
        ("--no-refresh-plan", &files.no_refresh),
        ("--refresh-only-plan", &files.refresh_only),
    ];
    let words = named.into_iter().filter_map(|(option, path)| {
        Some([option.to_owned(), path.as_ref()?.display().to_string()])
    });
    let words: Vec<String> = words
        .flatten()
        .filter(|word| !word.is_empty() && word != "-")
        .collect();
    if files.iter().next().is_none() {
        ensure!(!std::io::stdin().is_terminal(), HOW_TO_GET_A_PLAN);
        files.normal = Some("-".into());
    }
    Ok(vec![Job {
        stack: places.stack(words)?,
        plans: PlanSource::Files(files),
    }])
}

fn jobs_in<'a>(root: &Path, places: &Places) -> Result<Vec<Job<'a>>> {
    let mut folders = std::collections::BTreeSet::new();
    for entry in files::walk(root, true) {
        let path = entry?;
        if PLAN_NAMES
            .iter()
            .chain(&[NO_REFRESH_NAME, REFRESH_ONLY_NAME])
            .any(|name| path.ends_with(name))
        {
            folders.insert(files::folder_of(&path).to_owned());
        }
    }
    ensure!(
        !folders.is_empty(),
        "{} holds no plan.json or tfplan.json. Make them with: terragrunt run --all --json-out-dir plans -- plan",
        root.display()
    );
    let job = |folder: &PathBuf| {
        let relative = folder.strip_prefix(root).unwrap_or(folder);
        let beside =
            |name: &str| Some(folder.join(name)).filter(|path| path.symlink_metadata().is_ok());
        if PLAN_NAMES.iter().all(|name| beside(name).is_some()) {
            bail!(
                "{} holds both plan.json and tfplan.json. Remove the older one.",
                folder.display()
            );
        }
        let plans = PlanSet {
            normal: PLAN_NAMES.into_iter().find_map(beside),
            no_refresh: beside(NO_REFRESH_NAME),
            refresh_only: beside(REFRESH_ONLY_NAME),
        };
        let own = places.dir()?.join(relative);
        // Plans that were saved beside their code need no --dir.
        let dir = if places.dir.is_none() && !has_code(&own) && has_code(folder) {
            folder.clone()
        } else {
            own
        };
        let record_file = places.record_file.as_ref().map(|file| {
            files::folder_of(file)
                .join(relative)
                .join(file.file_name().unwrap_or_default())
        });
        let name = if folders.len() > 1 {
            Some(files::portable(relative))
                .filter(|name| !name.is_empty())
                .unwrap_or(".".to_owned())
        } else {
            String::new()
        };
        let words = plans
            .iter()
            .take(1)
            .map(|path| files::portable(path))
            .collect();
        Ok(Job {
            stack: stack_in(dir, record_file, name, words),
            plans: PlanSource::Files(plans),
        })
    };
    let jobs: Vec<Job> = folders.iter().map(job).collect::<Result<_>>()?;
    let unplanned = unplanned(&jobs, places.dir()?);
    if !unplanned.is_empty() {
        super::warn(&format!(
            "{} holds no plan for these stacks, which have a record: {}",
            root.display(),
            text::some_of(&unplanned, 5)
        ));
    }
    Ok(jobs)
}

/// The stacks under `dir` that keep a record and are not among `jobs`. A CI matrix leaves some out on purpose.
fn unplanned(jobs: &[Job], dir: &Path) -> Vec<String> {
    let records: FxHashSet<&Path> = jobs.iter().map(|job| &*job.stack.location.record).collect();
    if jobs.len() < 2
        || !records
            .iter()
            .any(|record| record.starts_with(dir) && record.exists())
    {
        return Vec::new();
    }
    let others = files::walk(dir, false)
        .flatten()
        .filter(|path| path.ends_with(crate::stack::RECORD_NAME) && !records.contains(&**path));
    others
        .map(|path| files::portable(files::folder_of(&path)))
        .collect()
}

impl Job<'_> {
    pub fn inputs(&self) -> Result<Inputs> {
        let paths = match &self.plans {
            PlanSource::Files(paths) => paths,
            PlanSource::Run(more) => return run(more, &self.stack.dir),
        };
        let mut plans = paths.try_map(|path| Input::open(path))?;
        // Beside another plan, the normal one may still be piped in, and must not be overlooked.
        let may_be_piped = self.stack.name.is_empty()
            && plans.normal.is_none()
            && paths.iter().all(|path| path != Path::new("-"));
        if may_be_piped && !std::io::stdin().is_terminal() {
            plans.normal =
                Some(Input::open(Path::new("-"))?).filter(|input| !input.bytes().is_empty());
        }
        Ok(Inputs {
            plans,
            ..Inputs::default()
        })
    }

    pub fn analyse<T>(&self, then: impl FnOnce(Analysis, &Settings) -> Result<T>) -> Result<T> {
        let settings = Settings::load(&self.stack.dir)?;
        analyse(
            &self.inputs()?,
            Some(&self.stack.dir),
            &settings.secrets,
            |analysis| then(analysis, &settings),
        )
    }
}

fn run(more: &MorePlans, dir: &Path) -> Result<Inputs> {
    let engine = more.engine.find(dir)?;
    let (mut inputs, _) = engine.plan_or_fail(&[])?;
    if more.all_plans {
        inputs.plans.no_refresh = engine.plan_or_fail(&["-refresh=false"])?.0.plans.no_refresh;
        inputs.plans.refresh_only = engine
            .plan_or_fail(&["-refresh-only"])?
            .0
            .plans
            .refresh_only;
    }
    more.keep_json
        .iter()
        .try_for_each(|folder| keep(&inputs.plans, folder))?;
    Ok(inputs)
}

fn keep(plans: &PlanSet<Input>, folder: &Path) -> Result<()> {
    for (name, plan) in [
        (PLAN_NAMES[0], &plans.normal),
        (NO_REFRESH_NAME, &plans.no_refresh),
        (REFRESH_ONLY_NAME, &plans.refresh_only),
    ] {
        let Some(plan) = plan else { continue };
        let save = || -> std::io::Result<()> {
            std::fs::create_dir_all(folder)?;
            // A temporary file is readable by its owner alone, and stays so.
            let mut private = tempfile::NamedTempFile::new_in(folder)?;
            std::io::Write::write_all(&mut private, plan.bytes())?;
            Ok(private.persist(folder.join(name)).map(drop)?)
        };
        save().with_context(|| format!("cannot write {}", folder.join(name).display()))?;
    }
    Ok(())
}

/// The only job of a command that takes one stack.
pub fn single<'a>(mut jobs: Vec<Job<'a>>, command: &str) -> Result<Job<'a>> {
    ensure!(
        jobs.len() == 1,
        "{command} takes one stack at a time. Name one plan, and its folder with --dir."
    );
    Ok(jobs.remove(0))
}

/// Does the jobs on all threads, and hands over their results in order, a few at a time.
pub fn each<T: Send>(jobs: &[Job], work: impl Fn(&Job) -> T + Sync, mut take: impl FnMut(&Job, T)) {
    if let [only] = jobs {
        return take(only, work(only));
    }
    let style =
        ProgressStyle::with_template("{bar:30} {pos}/{len} stacks").expect("a valid template");
    let (progress, start) = (
        ProgressBar::with_draw_target(Some(jobs.len() as u64), ProgressDrawTarget::hidden())
            .with_style(style),
        Instant::now(),
    );
    let counted = |job: &Job| {
        let result = work(job);
        if progress.is_hidden() && start.elapsed() > Duration::from_secs(1) {
            progress.set_draw_target(ProgressDrawTarget::stderr());
        }
        progress.inc(1);
        result
    };
    for batch in jobs.chunks(rayon::current_num_threads() * 4) {
        let results: Vec<T> = batch.par_iter().with_max_len(1).map(counted).collect();
        progress.suspend(|| {
            batch
                .iter()
                .zip(results)
                .for_each(|(job, result)| take(job, result))
        });
    }
    progress.finish_and_clear();
}
