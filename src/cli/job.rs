//! One stack, and getting its plans: from files, a pipe or a run of the engine.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::args::MorePlans;
use crate::files::Input;
use crate::parallel;
use crate::plan::{Extent, PlanSet};
use crate::stack::{Stack, plan_folder};
use crate::terraform::PlanArguments;
use crate::triage::{Analysis, Inputs, analyse};

pub const NOT_DECLARED: &str = "it has a record, and no [[stack]] declares it. Declare it, rename the \
                            record to that of the stack that it belongs to, or remove it";

pub enum PlanSource<'a> {
    Files {
        plans: PlanSet<PathBuf>,
        /// Beside another plan, the normal one may still be piped in, and must not be overlooked.
        may_be_piped: bool,
    },
    Run {
        more: &'a MorePlans,
        keep_in: Option<PathBuf>,
    },
    /// The stack should have a plan and has none, for this reason.
    Missing(String),
    NotNeeded,
}

impl PlanSource<'_> {
    pub fn files(plans: PlanSet<PathBuf>) -> Self {
        PlanSource::Files {
            plans,
            may_be_piped: false,
        }
    }
}

pub struct Job<'a> {
    pub stack: Stack,
    pub plans: PlanSource<'a>,
}

impl<'a> Job<'a> {
    pub fn new(stack: Stack, plans: PlanSource<'a>) -> Job<'a> {
        Job { stack, plans }
    }

    /// Gets the plans, and hands their analysis to `then`.
    pub fn analyse<T>(&self, then: impl FnOnce(Analysis) -> Result<T>) -> Result<T> {
        let inputs = match &self.plans {
            PlanSource::Files {
                plans,
                may_be_piped,
            } => self.read(plans, *may_be_piped)?,
            PlanSource::Run { more, keep_in } => self.run(more, keep_in.as_deref())?,
            PlanSource::Missing(why) => bail!("{why}"),
            PlanSource::NotNeeded => bail!("no plan was given"),
        };

        let result = self.analyse_inputs(&inputs, |analysis| {
            if let PlanSource::Run {
                keep_in: Some(folder),
                ..
            } = &self.plans
            {
                let is_refreshed = analysis.coverage.refreshed;
                plan_folder::keep(&inputs.plans, inputs.at_best, is_refreshed, folder)?;
            }
            then(analysis)
        });

        let size = inputs.plans.iter().map(|input| input.bytes().len()).sum();
        parallel::meanwhile(size, move || drop(inputs));
        result
    }

    pub fn analyse_inputs<T>(
        &self,
        inputs: &Inputs,
        then: impl FnOnce(Analysis) -> Result<T>,
    ) -> Result<T> {
        analyse(
            inputs,
            Some(&self.stack.dir),
            &self.stack.settings.secrets,
            then,
        )
    }

    fn read(&self, paths: &PlanSet<PathBuf>, may_be_piped: bool) -> Result<Inputs> {
        let mut plans = paths.try_map(|path| Input::open(path))?;
        if may_be_piped && !std::io::stdin().is_terminal() {
            let piped = Input::open(Path::new("-"))?;
            plans.normal = Some(piped).filter(|input| !input.bytes().is_empty());
        }

        // The job that sets `TF_CLI_ARGS` for tftriage set it for the plan too, which does not say so.
        let environment = self.stack.environment.clone();
        let arguments = PlanArguments::new(&environment.clone().unwrap_or_default(), &[]);
        let mut inputs = Inputs {
            plans,
            environment,
            ..Inputs::default()
        };
        if arguments.is_targeted() {
            inputs.at_best = Extent::Partial;
        }
        if !arguments.refreshes() && inputs.plans.refresh_only.is_none() {
            inputs.refreshed = Some(Default::default());
        }
        Ok(inputs)
    }

    fn run(&self, more: &MorePlans, keep_in: Option<&Path>) -> Result<Inputs> {
        if let Some(folder) = keep_in {
            plan_folder::clear(folder)?;
        }

        let engine = more.engine.find(&self.stack)?;
        let (mut inputs, _) = engine.plan_or_fail(&[])?;
        if more.all_plans {
            let (no_refresh, _) = engine.plan_or_fail(&["-refresh=false"])?;
            let (refresh_only, _) = engine.plan_or_fail(&["-refresh-only"])?;
            inputs.plans.no_refresh = no_refresh.plans.no_refresh;
            inputs.plans.refresh_only = refresh_only.plans.refresh_only;
        }
        Ok(inputs)
    }
}
