//! The options that say where a stack's plans come from: files, or a run of the engine.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::stack::Stack;
use crate::terraform::Engine;

#[derive(Debug, Default, Args)]
pub struct PlanArgs {
    /// A plan's JSON, or a folder of them; `-` or nothing for standard input
    #[arg(conflicts_with = "run")]
    pub plan: Option<PathBuf>,
    #[command(flatten)]
    pub more: MorePlans,
}

#[derive(Debug, Default, Args)]
#[command(next_help_heading = "Plans")]
pub struct MorePlans {
    /// The JSON of a plan made with -refresh=false
    #[arg(long, value_name = "FILE", conflicts_with = "run")]
    pub no_refresh_plan: Option<PathBuf>,
    /// The JSON of a plan made with -refresh-only
    #[arg(long, value_name = "FILE", conflicts_with = "run")]
    pub refresh_only_plan: Option<PathBuf>,
    /// Make each stack's plan by running Terraform, OpenTofu or Terragrunt
    #[arg(long)]
    pub run: bool,
    /// With --run, also plan with -refresh=false and with -refresh-only
    #[arg(long, requires = "run")]
    pub all_plans: bool,
    /// With --run, keep the plans' JSON in this folder. It holds secrets
    #[arg(long, value_name = "FOLDER", requires = "run")]
    pub keep_json: Option<PathBuf>,
    #[command(flatten)]
    pub engine: EngineChoice,
}

impl MorePlans {
    /// `--run` alone, for the commands that have no other way to name a plan.
    pub fn running(engine: &EngineChoice) -> MorePlans {
        MorePlans {
            run: true,
            engine: engine.clone(),
            ..MorePlans::default()
        }
    }

    pub fn names_a_plan(&self) -> bool {
        self.run || self.no_refresh_plan.is_some() || self.refresh_only_plan.is_some()
    }
}

#[derive(Clone, Debug, Default, Args)]
pub struct EngineChoice {
    /// What makes the plans: terraform, tofu, terragrunt or a path [default: what DIR's files suggest]
    #[arg(long, env = "TFTRIAGE_ENGINE", value_name = "PROGRAM")]
    pub engine: Option<String>,
    /// Further arguments for `plan`, such as -var-file=prod.tfvars
    #[arg(last = true, value_name = "PLAN_ARGUMENTS")]
    pub extra: Vec<String>,
}

impl EngineChoice {
    pub fn find(&self, stack: &Stack) -> Result<Engine> {
        Engine::find(self.engine.as_deref(), stack, &self.extra)
    }
}
