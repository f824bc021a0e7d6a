//! Making one plan: `plan`, then `show -json` on what it saved, and what the run says of it.

use std::path::Path;

use anyhow::{Result, bail};

use super::events::{Diagnostic, Events, RawDiagnostic};
use super::process::Finished;
use super::{Engine, PlanArguments, schemas};
use crate::files::{self, Input};
use crate::plan::{Extent, PlanSet};
use crate::triage::Inputs;

/// What the `remote` backend says to `-out`.
const CANNOT_SAVE: &str = "Saving a generated plan is currently not supported";
const USE_CLOUD_BLOCK: &str = "the remote backend cannot save a plan. Change it to a cloud block, or \
     download the run's JSON plan and give that to tftriage";
const SAVED_RUN: &str = "the plan ran in HCP Terraform, and stays there as a saved run that someone \
     could apply; discard it. Reading it takes admin access to the workspace";

/// What one `plan` gave. A failed one may still have saved a plan.
pub struct Run {
    pub inputs: Option<Inputs>,
    pub errors: Vec<Diagnostic>,
    /// The addresses whose read began and did not end, in order. They are not fit to print.
    pub unfinished: Vec<String>,
}

impl Run {
    pub fn error_text(&self) -> String {
        let errors: Vec<String> = self
            .errors
            .iter()
            .map(|error| format!("Error: {error}"))
            .collect();
        errors.join("\n")
    }
}

impl Engine {
    /// Makes a plan, and fails if none was saved. The errors of one that was go to standard error.
    pub fn plan_or_fail(&self, options: &[&str]) -> Result<(Inputs, Vec<Diagnostic>)> {
        let run = self.plan(options)?;
        let errors = run.error_text();
        let Some(inputs) = run.inputs else {
            bail!(
                "{} plan failed in {}:\n{errors}",
                self.name,
                self.dir.display()
            );
        };

        if !errors.is_empty() {
            eprintln!(
                "{} plan{} gave errors:\n{errors}",
                self.name, self.for_stack
            );
        }
        Ok((inputs, run.errors))
    }

    /// Runs `plan`, and then `show` on what that saved. The saved plan and the diagnostics decide
    /// how it went, and the exit code does not.
    pub fn plan(&self, options: &[&str]) -> Result<Run> {
        // Terragrunt plans every environment of a unit in one cache folder.
        let mut _turn = None;
        if self.is_terragrunt() {
            _turn = Some(files::lock(&[&self.dir.join(".terragrunt-cache")])?);
        }

        let saved = self.scratch_file("tfplan");
        let planned = self.run_plan(options, &saved)?;

        let arguments = self.arguments(options);
        let mut events = Events::read(&String::from_utf8_lossy(&planned.stdout));
        let mut complaint = planned.stderr;
        let mut inputs = None;

        if saved.exists() {
            let shown = self.show(&saved, &arguments);
            std::fs::remove_file(&saved)?;

            let shown = shown?;
            if shown.succeeded && !shown.stdout.is_empty() {
                let plan = Input::new(format!("the output of {} show", self.name), shown.stdout);
                inputs = Some(self.inputs(plan, &arguments, &mut events));
            }
            complaint = shown.stderr;
        }

        let mut errors = events.errors;
        if inputs.is_none() && errors.is_empty() {
            errors.push(RawDiagnostic::new(
                format!("{} gave no plan", self.name),
                &complaint,
            ));
        }
        if errors.iter().any(|error| error.mentions(CANNOT_SAVE)) {
            errors.push(RawDiagnostic::new(USE_CLOUD_BLOCK.to_owned(), ""));
        }

        let errors = self.scrubbed(errors, inputs.as_ref(), &arguments);
        Ok(Run {
            inputs,
            errors,
            unfinished: events.unfinished,
        })
    }

    /// Runs `plan` itself, which is to save its plan in `saved`.
    fn run_plan(&self, options: &[&str], saved: &Path) -> Result<Finished> {
        let mut command = self.command(&["plan", "-json", "-input=false"]);
        command.args(options).args(&self.extra);
        command.arg(format!("-out={}", saved.display()));

        let mut action = "plan".to_owned();
        for option in options {
            if option.starts_with("-refresh") {
                action += &format!(" {option}");
            }
        }
        eprintln!("Running {} {action}{}", self.name, self.for_stack);
        self.run(&action, command)
    }

    /// Runs `show -json` on a saved plan.
    ///
    /// It needs the variables for OpenTofu's encryption and for variables in a module's source, but
    /// older releases refuse them. So they are given only once it has failed without.
    fn show(&self, saved: &Path, arguments: &PlanArguments) -> Result<Finished> {
        if is_remote_run(saved) {
            eprintln!("tftriage: {SAVED_RUN}");
        }

        let show_with = |variables: &[String]| {
            let mut command = self.command(&["show", "-json"]);
            command.args(variables).arg(saved);
            self.run("show", command)
        };

        let first = show_with(&[])?;
        let variables = arguments.variable_options();
        let is_a_plan = memchr::memmem::find(&first.stdout, b"\"format_version\"").is_some();
        if (first.succeeded && is_a_plan) || variables.is_empty() {
            return Ok(first);
        }

        let second = show_with(&variables)?;
        Ok(if second.succeeded { second } else { first })
    }

    /// The plan, with what its run showed of it.
    fn inputs(&self, plan: Input, arguments: &PlanArguments, events: &mut Events) -> Inputs {
        let mut plans = PlanSet::default();
        if arguments.is_refresh_only() {
            plans.refresh_only = Some(plan);
        } else if arguments.refreshes() {
            plans.normal = Some(plan);
        } else {
            plans.no_refresh = Some(plan);
        }

        let at_best = if !events.errors.is_empty() {
            Extent::Errored
        } else if arguments.is_targeted() || events.is_targeted {
            Extent::Partial
        } else {
            Extent::Whole
        };

        // The built-in schemas stand in for those that cannot be had.
        let schemas = schemas::for_plan(&self.dir, &plans, || self.print_schemas());
        let schemas = schemas.unwrap_or_else(|error| {
            eprintln!("tftriage: going on with the built-in schemas: {error}");
            Default::default()
        });

        Inputs {
            plans,
            schemas,
            at_best,
            refreshed: events.refreshed.take(),
            is_fresh: true,
            environment: Some(self.environment_of(arguments)),
        }
    }
}

/// Whether the saved file only points to a run in HCP Terraform, as it does with a `cloud` block.
fn is_remote_run(saved: &Path) -> bool {
    let is_small = saved.metadata().is_ok_and(|about| about.len() < 4096);
    is_small && std::fs::read_to_string(saved).is_ok_and(|text| text.contains("remote_plan_format"))
}
