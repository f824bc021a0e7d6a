//! Terraform, OpenTofu or Terragrunt: the only subprocess. It plans and shows, and never applies.

mod process;

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use crate::config::{Config, Environment, Flavour};
use crate::files::{self, Input};
use crate::model::{Mark, Raw, Value, text};
use crate::plan::{Extent, PlanSet};
use crate::secrets::{Redactor, SecretRules, SecretSet, guess};
use crate::triage::{Inputs, analyse};
use process::SignalGuard;

/// One of the engine's errors, without secrets.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Diagnostic {
    pub summary: String,
    pub detail: String,
    pub address: String,
    /// A file, relative to the stack's folder, and a line.
    pub place: Option<(String, usize)>,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let place = self
            .place
            .as_ref()
            .map(|(file, line)| format!("{file}:{line}"))
            .unwrap_or_default();
        let parts = [&place, &self.address, &self.summary, &self.detail]
            .into_iter()
            .filter(|part| !part.is_empty());
        let message = parts.map(|part| part.trim()).collect::<Vec<_>>().join(": ");
        formatter.write_str(
            &message
                .lines()
                .map(text::one_line)
                .collect::<Vec<_>>()
                .join("\n"),
        )
    }
}

/// What one `plan` gave. A failed one may still have saved a plan.
pub struct Run {
    pub inputs: Option<Inputs>,
    pub errors: Vec<Diagnostic>,
}

impl Run {
    pub fn error_text(&self) -> String {
        self.errors
            .iter()
            .map(|error| format!("Error: {error}"))
            .collect::<Vec<_>>()
            .join("\n")
    }
}

pub struct Engine {
    program: PathBuf,
    name: String,
    pub dir: PathBuf,
    /// The user's own arguments for `plan`.
    extra: Vec<String>,
    /// Private, since plan files hold secrets.
    scratch: TempDir,
    _signals: SignalGuard,
}

impl Engine {
    pub fn find(choice: Option<&str>, dir: &Path, extra: &[String]) -> Result<Engine> {
        let owned = extra
            .iter()
            .find(|argument| ["out", "generate-config-out"].contains(&option_name(argument)));
        ensure!(
            owned.is_none(),
            "tftriage saves the plan itself, so take {} out. --keep-json keeps its JSON.",
            owned.map_or("", |own| own)
        );
        let names = choice.map_or_else(|| likely_engines(dir), |name| vec![name]);
        let program = names.iter().find_map(|name| which::which(name).ok());
        let program = program.with_context(|| {
            format!(
                "cannot find {} on PATH. Install it, or name it with --engine",
                names.join(" or ")
            )
        })?;
        let name = program
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        // The setup actions' wrappers copy all output, secrets included, into the job's step outputs.
        let unwrapped = which::which(program.with_file_name(format!("{name}-bin")));
        let _signals = SignalGuard::new();
        let mut scratch = tempfile::Builder::new();
        #[cfg(unix)]
        scratch.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let scratch = scratch
            .prefix("tftriage-")
            .tempdir()
            .context("cannot make a temporary folder")?;
        let program = std::path::absolute(unwrapped.unwrap_or(program))?;
        Ok(Engine {
            program,
            name,
            dir: dir.to_owned(),
            extra: extra.to_vec(),
            scratch,
            _signals,
        })
    }

    pub fn scratch_file(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    fn run(
        &self,
        label: &str,
        arguments: impl IntoIterator<Item = OsString>,
    ) -> Result<process::Finished> {
        let mut command = Command::new(&self.program);
        if self.name.starts_with("terragrunt") {
            command.args(["run", "--non-interactive", "--"]);
        }
        command
            .args(arguments)
            .current_dir(&self.dir)
            .env("TF_IN_AUTOMATION", "1");
        process::run(command, &format!("{} {label}", self.name))
    }

    /// The user's arguments, with those that the engine takes from the environment.
    fn users_arguments(&self) -> Vec<String> {
        let inherited = ["TF_CLI_ARGS", "TF_CLI_ARGS_plan"]
            .into_iter()
            .filter_map(|name| shlex::split(&std::env::var(name).ok()?));
        inherited
            .flatten()
            .chain(self.extra.iter().cloned())
            .collect()
    }

    fn environment(&self) -> Environment {
        let arguments = self.users_arguments();
        let values_of =
            |option| option_values(arguments.iter().map(String::as_str), option).into_iter();
        Environment {
            var_files: values_of("var-file").map(PathBuf::from).collect(),
            var_names: values_of("var")
                .filter_map(|given| Some(given.split_once('=')?.0.to_owned()))
                .collect(),
            ..Environment::default()
        }
    }

    /// No exit code is believed, since CI wrappers rewrite them: the saved plan and the diagnostics decide.
    pub fn plan(&self, options: &[&str]) -> Result<Run> {
        let saved = self.scratch_file("tfplan");
        let mut out = OsString::from("-out=");
        out.push(&saved);
        let arguments = ["plan", "-json", "-input=false"]
            .into_iter()
            .chain(options.iter().copied())
            .chain(self.extra.iter().map(String::as_str));
        let label = ["plan"]
            .into_iter()
            .chain(
                options
                    .iter()
                    .copied()
                    .filter(|option| option.starts_with("-refresh")),
            )
            .collect::<Vec<_>>()
            .join(" ");
        let planned = self.run(&label, arguments.map(OsString::from).chain([out]))?;
        let mut run = Run {
            inputs: None,
            errors: diagnostics(&String::from_utf8_lossy(&planned.stdout)),
        };
        let mut complaint = planned.stderr;
        if saved.exists() {
            let shown = self.run(
                "show",
                ["show".into(), "-json".into(), saved.clone().into()],
            );
            std::fs::remove_file(&saved)?;
            let shown = shown?;
            if shown.succeeded && !shown.stdout.is_empty() {
                let input = Input::new(format!("the output of {} show", self.name), shown.stdout);
                run.inputs = Some(self.inputs(input, options, !run.errors.is_empty()));
            }
            complaint = shown.stderr;
        }
        if run.inputs.is_none() && run.errors.is_empty() {
            let detail = console::strip_ansi_codes(&complaint).into_owned();
            run.errors.push(Diagnostic {
                summary: format!("{} gave no plan", self.name),
                detail,
                ..Diagnostic::default()
            });
        }
        self.scrub(&mut run);
        Ok(run)
    }

    fn inputs(&self, plan: Input, options: &[&str], failed: bool) -> Inputs {
        let arguments = self.users_arguments();
        let arguments = || {
            arguments
                .iter()
                .map(String::as_str)
                .chain(options.iter().copied())
        };
        let is_targeted = arguments().any(|argument| {
            ["target", "exclude", "target-file", "exclude-file"].contains(&option_name(argument))
        });
        let mut plans = PlanSet::default();
        *match () {
            _ if arguments().any(|argument| option_name(argument) == "refresh-only") => {
                &mut plans.refresh_only
            }
            _ if arguments()
                .any(|argument| argument.trim_start_matches('-') == "refresh=false") =>
            {
                &mut plans.no_refresh
            }
            _ => &mut plans.normal,
        } = Some(plan);
        Inputs {
            plans,
            // Terragrunt adds options of its own.
            environment: (!self.name.starts_with("terragrunt")).then(|| self.environment()),
            at_best: if failed {
                Extent::Errored
            } else if is_targeted {
                Extent::Partial
            } else {
                Extent::Whole
            },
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
            )
        };
        if !errors.is_empty() {
            eprintln!("{errors}");
        }
        Ok((inputs, run.errors))
    }

    /// The output of `providers schema -json`.
    pub fn schemas(&self) -> Result<String> {
        let output = self.run(
            "providers schema",
            ["providers", "schema", "-json"].map(OsString::from),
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

    /// Providers' messages can quote values.
    fn scrub(&self, run: &mut Run) {
        if run.errors.is_empty() {
            return;
        }
        let mut apply = |redactor: &Redactor| {
            for text in run
                .errors
                .iter_mut()
                .flat_map(|error| [&mut error.summary, &mut error.detail, &mut error.address])
            {
                *text = redactor.scrub(text).to_string();
            }
        };
        apply(&self.variable_secrets());
        if let Some(inputs) = &run.inputs {
            // A plan that cannot be read is reported by whoever uses it.
            let _ = analyse(inputs, None, &SecretRules::default(), |analysis| {
                apply(&analysis.redactor);
                Ok(())
            });
        }
    }

    /// The secrets that are known without a plan: those given to variables in files, arguments and the environment.
    fn variable_secrets(&self) -> Redactor {
        let config = Config::load_as_planned(&self.dir, Flavour::Either, Some(self.environment()));
        let mut secrets = SecretSet::default();
        config
            .sensitive_literals()
            .into_iter()
            .for_each(|value| secrets.add(value, Mark::Terraform));
        let inherited = std::env::vars_os().filter_map(|(name, value)| {
            Some(format!(
                "{}={}",
                name.to_str()?.strip_prefix("TF_VAR_")?,
                value.to_str()?
            ))
        });
        for assignment in inherited.chain(self.users_arguments()) {
            let Some((name, value)) = assignment.trim_start_matches("-var=").split_once('=') else {
                continue;
            };
            let declared = config.module("").and_then(|root| root.variables.get(name));
            if guess::is_secret_name(name)
                || declared.is_some_and(|variable| variable.is_sensitive())
            {
                secrets.add(&Value::string(value), Mark::Terraform);
            }
        }
        Redactor::new(secrets, &SecretRules::default())
    }
}

fn option_name(argument: &str) -> &str {
    argument.strip_prefix('-').map_or("", |name| {
        name.trim_start_matches('-')
            .split('=')
            .next()
            .unwrap_or_default()
    })
}

/// What each `-option=VALUE` and `-option VALUE` gives.
fn option_values<'a>(mut arguments: impl Iterator<Item = &'a str>, option: &str) -> Vec<&'a str> {
    let next_value = || {
        let argument = arguments.find(|argument| option_name(argument) == option)?;
        argument
            .split_once('=')
            .map(|(_, value)| value)
            .or_else(|| arguments.next())
    };
    std::iter::from_fn(next_value).collect()
}

fn likely_engines(dir: &Path) -> Vec<&'static str> {
    let lock = files::read_optional(&dir.join(".terraform.lock.hcl"))
        .ok()
        .flatten()
        .unwrap_or_default();
    let is_tofu_file =
        |entry: std::fs::DirEntry| entry.file_name().to_string_lossy().contains(".tofu");
    if dir.join("terragrunt.hcl").exists() {
        vec!["terragrunt"]
    } else if lock.contains("registry.opentofu.org")
        || std::fs::read_dir(dir)
            .into_iter()
            .flatten()
            .flatten()
            .any(is_tofu_file)
    {
        vec!["tofu", "terraform"]
    } else {
        vec!["terraform", "tofu"]
    }
}

/// The errors in an event stream. Their source snippets are left out, because source holds secrets.
pub fn diagnostics(events: &str) -> Vec<Diagnostic> {
    let events = events
        .lines()
        .filter(|line| line.contains("\"diagnostic\""))
        .filter_map(Raw::parse);
    let errors = events
        .map(|event| event.get("diagnostic").value())
        .filter(|found| found.get("severity").as_str() == Some("error"));
    let diagnostics = errors.map(|error| {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let range = error.get("range");
        let line = range
            .get("start")
            .get("line")
            .scalar()
            .and_then(|line| line.parse().ok());
        let place = line.map(|line| {
            (
                files::portable(Path::new(&text(range.get("filename")))),
                line,
            )
        });
        Diagnostic {
            summary: text(error.get("summary")),
            detail: text(error.get("detail")),
            address: text(error.get("address")),
            place,
        }
    });
    diagnostics.collect()
}
