//! Running Terraform, OpenTofu or Terragrunt. It plans and shows, and never applies.

mod arguments;
mod events;
mod process;
mod program;
mod schemas;
mod scrub;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

pub use arguments::{PlanArguments, without_value};
pub use events::{Diagnostic, errors_in};

use crate::config::Environment;
use crate::files::{self, Input};
use crate::model::text;
use crate::plan::{Extent, PlanSet};
use crate::provider::schema::Schemas;
use crate::secrets::SecretRules;
use crate::signals::SignalGuard;
use crate::stack::Stack;
use crate::triage::Inputs;
use events::{Events, RawDiagnostic};
use process::Finished;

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

/// What `validate` said.
pub struct Validation {
    pub errors: Vec<Diagnostic>,
    pub deprecations: Vec<Diagnostic>,
}

/// The program that plans one stack.
pub struct Engine {
    program: PathBuf,
    name: String,
    pub dir: PathBuf,
    /// ` for prod`, or nothing for a stack without a name.
    for_stack: String,
    environment: Environment,
    secret_rules: SecretRules,
    /// The stack's variable files, and then the user's own arguments for `plan`.
    extra: Vec<String>,
    /// Private, since plan files hold secrets.
    scratch: TempDir,
    _signals: SignalGuard,
}

impl Engine {
    pub fn find(choice: Option<&str>, stack: &Stack, given: &[String]) -> Result<Engine> {
        let environment = stack.environment.clone().unwrap_or_default();
        let var_files = environment.var_files.iter();
        let mut extra: Vec<String> = var_files
            .map(|file| format!("-var-file={}", file.display()))
            .collect();
        extra.extend(given.iter().cloned());

        let program = program::find(choice, &stack.dir)?;
        let name = program
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        // The setup actions' wrappers copy all output, secrets included, into the job's step outputs.
        let unwrapped = which::which(program.with_file_name(format!("{name}-bin")));

        let engine = Engine {
            _signals: SignalGuard::new(),
            scratch: files::private_folder().context("cannot make a temporary folder")?,
            program: std::path::absolute(unwrapped.unwrap_or(program))?,
            name,
            dir: stack.dir.clone(),
            for_stack: match stack.name.as_str() {
                "" => String::new(),
                name => format!(" for {}", text::one_line(name)),
            },
            environment,
            secret_rules: stack.settings.secrets.clone(),
            extra,
        };

        for option in ["out", "generate-config-out"] {
            ensure!(
                !engine.arguments(&[]).has(option),
                "tftriage saves the plan itself, so take -{option} out. --keep-json keeps its JSON."
            );
        }
        engine.ensure_workspace_exists()?;
        Ok(engine)
    }

    pub fn scratch_file(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    fn is_terragrunt(&self) -> bool {
        self.name.starts_with("terragrunt")
    }

    fn command(&self, arguments: &[impl AsRef<OsStr>]) -> Command {
        let mut command = Command::new(&self.program);
        if self.is_terragrunt() {
            command.args(["run", "--non-interactive", "--"]);
        }
        command.args(arguments).current_dir(&self.dir);
        command
            .env("TF_IN_AUTOMATION", "1")
            .envs(&self.environment.env);

        // The variable leaves the user's own selection as it is.
        if let Some(workspace) = &self.environment.workspace {
            command.env("TF_WORKSPACE", workspace);
        }
        command
    }

    fn run(&self, action: &str, command: Command) -> Result<Finished> {
        process::run(
            command,
            &format!("{} {action}{}", self.name, self.for_stack),
        )
    }

    /// Planning in a workspace that does not exist would create it.
    fn ensure_workspace_exists(&self) -> Result<()> {
        let Some(workspace) = &self.environment.workspace else {
            return Ok(());
        };
        let mut command = self.command(&["workspace", "list"]);
        command.env_remove("TF_WORKSPACE");

        let listed =
            String::from_utf8_lossy(&self.run("workspace list", command)?.stdout).into_owned();
        let is_a_list = listed.lines().any(|line| line.starts_with("* "));
        let has_it = listed
            .lines()
            .any(|line| line.trim_start_matches('*').trim() == workspace);
        ensure!(
            has_it || !is_a_list,
            "{} has no workspace named {workspace}. Create it, or correct it in tftriage.toml.",
            self.dir.display()
        );
        Ok(())
    }

    /// All that a plan gets: tftriage's own `options`, the stack's, the user's and the environment's.
    fn arguments(&self, options: &[&str]) -> PlanArguments {
        let mut given = options.to_vec();
        given.extend(self.extra.iter().map(String::as_str));
        PlanArguments::new(&self.environment, &given)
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
        let mut command = self.command(&["plan", "-json", "-input=false"]);
        command
            .args(options)
            .args(&self.extra)
            .arg(format!("-out={}", saved.display()));

        let mut action = "plan".to_owned();
        for mode in options
            .iter()
            .filter(|option| option.starts_with("-refresh"))
        {
            action += &format!(" {mode}");
        }
        eprintln!("Running {} {action}{}", self.name, self.for_stack);
        let planned = self.run(&action, command)?;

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

    fn environment_of(&self, arguments: &PlanArguments) -> Environment {
        Environment {
            is_planned_here: true,
            var_files: arguments.var_files(),
            var_names: arguments
                .variables()
                .into_iter()
                .map(|(name, _)| name)
                .collect(),
            ..self.environment.clone()
        }
    }

    /// A plan to work from. The errors of one that was saved all the same go to standard error.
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

    /// Checks the code against the providers, which asks no cloud.
    pub fn validate(&self) -> Result<Validation> {
        let output = self.run("validate", self.command(&["validate", "-json"]))?;
        let (errors, deprecations) = events::validation(&String::from_utf8_lossy(&output.stdout));

        let arguments = self.arguments(&[]);
        Ok(Validation {
            errors: self.scrubbed(errors, None, &arguments),
            deprecations: self.scrubbed(deprecations, None, &arguments),
        })
    }

    pub fn schemas(&self) -> Result<Schemas> {
        schemas::for_stack(&self.dir, || self.print_schemas())
    }

    /// The output of `providers schema -json`.
    fn print_schemas(&self) -> Result<String> {
        let output = self.run(
            "providers schema",
            self.command(&["providers", "schema", "-json"]),
        )?;
        let printed = String::from_utf8_lossy(&output.stdout);

        let schemas = printed
            .lines()
            .find(|line| line.starts_with("{\"format_version\""));
        schemas.map(str::to_owned).with_context(|| {
            format!(
                "{} gave no provider schemas. Run {0} init, and try again",
                self.name
            )
        })
    }
}

/// Whether the saved file only points to a run in HCP Terraform, as it does with a `cloud` block.
fn is_remote_run(saved: &Path) -> bool {
    let is_small = saved.metadata().is_ok_and(|about| about.len() < 4096);
    is_small && std::fs::read_to_string(saved).is_ok_and(|text| text.contains("remote_plan_format"))
}
