//! Loading a stack's code as an earlier commit has it and plans it.

use std::path::PathBuf;

use super::declaration::DeclaredAtBase;
use super::snapshot::Snapshot;
use crate::config::{Config, Flavour, TfvarsSearch};
use crate::hcl::syntax::{Block, Body, Expr};
use crate::model::Value;
use crate::plan::Action;
use crate::stack::Stack;
use crate::triage::Analysis;

/// Why the base commit says nothing of a stack.
pub enum NoBase {
    /// The pull request brings the stack in, and its state is empty.
    NewStack,
    /// There is no code in `--dir` to compare the base's with.
    NotAtHand,
    /// The stack has objects, and the base has no code in its folder.
    NoCode,
    Unreadable,
}

impl NoBase {
    pub fn note(&self) -> String {
        let cause = match self {
            NoBase::NewStack => {
                return "this stack is new in the pull request, so it has no base".to_owned();
            }
            NoBase::NotAtHand => "the stack's own code is not at hand in --dir",
            NoBase::NoCode => "it has no code in this stack's folder",
            // The problem itself is left out, as it may quote code whose secrets nobody has looked for.
            NoBase::Unreadable => "its code cannot be read with what is installed here",
        };
        format!(
            "the base commit's code is no evidence here, since {cause}. So this stack rests on \
             the record alone"
        )
    }
}

pub struct BaseCode {
    pub config: Config,
    /// The address prefixes of the downloaded modules to which the pull request gives another
    /// source or version, such as `module.vpc.`. Only the new one is installed.
    pub upgraded_modules: Vec<String>,
    /// Where there are any: the base's own files, calling the modules that are installed now.
    pub with_todays_modules: Option<Config>,
}

impl BaseCode {
    /// `head` is the pull request's code.
    pub fn load(
        stack: &Stack,
        analysis: &Analysis,
        head: &Config,
        snapshot: &Snapshot,
    ) -> Result<BaseCode, NoBase> {
        // A stack that has objects is older than its folder or its name, and they may have been edited.
        let mut resources = analysis.by_resource.iter().filter_map(|rows| rows.resource);
        let has_objects = resources.any(|one| !matches!(one.action, Action::Create | Action::Read));
        let without_code = if has_objects {
            NoBase::NoCode
        } else {
            NoBase::NewStack
        };

        let Some(dir) = folder_in(snapshot, head)? else {
            return Err(without_code);
        };
        let declaration = DeclaredAtBase::find(stack, &dir, snapshot);
        if matches!(declaration, DeclaredAtBase::Missing) && !has_objects {
            return Err(NoBase::NewStack);
        }

        let environment = declaration.environment(stack, head, snapshot);
        let flavour = if analysis.plans.main().is_surely_terraform() {
            Flavour::Terraform
        } else {
            Flavour::Either
        };
        let config = Config::load_as_planned(&dir, flavour, environment.clone());
        if config.is_empty() {
            return Err(without_code);
        }
        if config
            .problems
            .iter()
            .any(|problem| problem.spoils_the_rest)
        {
            return Err(NoBase::Unreadable);
        }

        let upgraded_modules = upgraded_modules(&config, head);
        let mut with_todays_modules = None;
        if !upgraded_modules.is_empty() {
            let config = with_todays_modules.insert(Config::unread(&dir, environment));
            config.takes_any_version = true;
            config.read_code(flavour);
        }

        Ok(BaseCode {
            config,
            upgraded_modules,
            with_todays_modules,
        })
    }

    /// The plan's variables, less those that the base may have given another value from outside its code.
    ///
    /// A saved plan does not name its files, so it can seem to have had a file's value from outside.
    pub fn variables<'a>(
        &self,
        analysis: &Analysis<'a>,
        head: &Config,
        search: &TfvarsSearch,
    ) -> Value<'a> {
        let base = &self.config;
        let distant = (!head.knows_its_tfvars())
            .then(|| [head, base].map(|config| config.distant_tfvars(search)));

        let mut variables = analysis.variables.members().to_vec();
        for (name, variable) in &mut variables {
            let has_other_files = distant.as_ref().is_some_and(|[now, before]| {
                written_values(head, now, name) != written_values(base, before, name)
            });
            let declared_before = declared_value(base, name);

            let value = if has_other_files {
                Value::Unknown
            } else if declared_value(head, name) != declared_before {
                declared_before
                    .cloned()
                    .map_or(Value::Unknown, Value::string)
            } else {
                continue;
            };
            *variable = Value::Map(vec![("value".into(), value)]);
        }
        Value::Map(variables)
    }
}

/// The folder of the `head` code in the snapshot, if the commit has one.
fn folder_in(snapshot: &Snapshot, head: &Config) -> Result<Option<PathBuf>, NoBase> {
    let dir = snapshot.counterpart(&head.real_dir).ok_or(NoBase::NoCode)?;

    match dir.canonicalize() {
        Ok(real) if real == dir => Ok(Some(dir)),
        // Code that git ignores is linked to the work tree, and would only be compared with itself.
        Ok(_) => Err(NoBase::NoCode),
        Err(_) => Ok(None),
    }
}

fn upgraded_modules(base: &Config, head: &Config) -> Vec<String> {
    let mut upgraded = Vec::new();

    for (prefix, module) in base.calls() {
        for (name, call) in &module.calls {
            let before = source_and_version(call);
            let call_now = head
                .module(prefix)
                .and_then(|module| module.calls.get(name));

            let [source, _] = before;
            let is_local = source.is_some_and(|source| source.starts_with('.'));
            if !is_local && call_now.map(source_and_version) != Some(before) {
                upgraded.push(format!("{prefix}module.{name}."));
            }
        }
    }
    upgraded
}

fn source_and_version(call: &Block) -> [Option<&str>; 2] {
    ["source", "version"].map(|name| call.body.get(name).and_then(Expr::as_str))
}

/// What the `env` of the stack's declaration gives a variable.
fn declared_value<'c>(config: &'c Config, variable: &str) -> Option<&'c String> {
    let environment = config.environment.as_ref()?;
    environment.env.get(&format!("TF_VAR_{variable}"))
}

/// The text of each value that a variable file gives the variable.
fn written_values<'c>(config: &'c Config, distant: &[Body], variable: &str) -> Vec<&'c str> {
    let files = config.other_tfvars.iter().chain(distant);
    let given = files.filter_map(|file| file.get(variable));
    given.map(|value| config.text(value.span)).collect()
}
