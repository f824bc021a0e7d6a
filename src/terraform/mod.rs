//! Running Terraform, OpenTofu or Terragrunt. It plans and shows, and never applies.

mod arguments;
mod events;
mod planning;
mod process;
mod program;
mod refresh;
mod schemas;
mod scrub;

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

pub use arguments::{PlanArguments, without_value};
pub use events::{Diagnostic, errors_in};
pub use planning::Run;
pub use refresh::refresh_command;

use crate::config::Environment;
use crate::files;
use crate::model::text;
use crate::provider::schema::Schemas;
use crate::secrets::SecretRules;
use crate::signals::SignalGuard;
use crate::stack::Stack;
use process::Finished;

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

    /// Refuses a workspace that does not exist, since planning in it would create it.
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

    /// Checks the code against the providers, which asks no cloud.
    pub fn validate(&self) -> Result<Validation> {
        let output = self.run("validate", self.command(&["validate", "-json"]))?;
        let raw = events::validation(&String::from_utf8_lossy(&output.stdout));

        let arguments = self.arguments(&[]);
        Ok(Validation {
            errors: self.scrubbed(raw.errors, None, &arguments),
            deprecations: self.scrubbed(raw.deprecations, None, &arguments),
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
