//! Environments that nothing declares and no variable file nearby stands for.
//!
//! One is the planned environment with another workspace, with another value of a variable that picks a file, or
//! with a variable file from elsewhere in the repository.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::variable_files::{
    OtherEnvironment, declared_and_nearby, file_of, is_automatic, sets_variables,
};
use super::workspaces;
use crate::config::{Config, Environment, TfvarsSearch};
use crate::hcl::syntax::{Body, Expr};
use crate::trace::{Evaluator, FileRead, Layer, Scenario};

/// A name that no code knows. It is digits, so that `lower` and `upper` leave it as it is.
const UNKNOWN_NAME: &str = "7305918264";

/// A file of such a name that the plan reads too is what the environments share, and not one of them.
const SHARED_NAMES: [&str; 5] = ["base", "common", "defaults", "global", "shared"];

/// What picks an environment.
#[derive(Clone, Copy)]
enum Selector<'s> {
    Workspace,
    Variable(&'s str),
}

/// All the other environments: those of [`declared_and_nearby`], and then those that the code implies.
pub fn all_environments<'s>(
    planned: &Evaluator<'s>,
    declared: &'s [Environment],
) -> Vec<OtherEnvironment<'s>> {
    let mut all = declared_and_nearby(planned, declared);

    // A unit's environments are the other units.
    if planned.config.unit_file.is_some() {
        return all;
    }

    let finder = EnvironmentFinder {
        planned,
        config: planned.config,
        opened: paths_opened_by(planned),
        has_other_files: all.iter().any(|other| other.file.is_some()),
    };
    finder.add_distant_files(&mut all);
    finder.add_workspaces(&mut all);
    finder.add_file_choices(&mut all);
    all
}

struct EnvironmentFinder<'f, 's> {
    planned: &'f Evaluator<'s>,
    config: &'s Config,
    /// What the planned environment reads.
    opened: Vec<PathBuf>,
    /// Whether other environments are known to have variable files of their own.
    has_other_files: bool,
}

impl<'s> EnvironmentFinder<'_, 's> {
    /// Adds an environment for each variable file elsewhere in the repository that looks like one.
    ///
    /// A saved plan does not name `../envs/dev.tfvars`. But it has a value that no file nearby gives, and
    /// `../envs/prod.tfvars` gives that variable another.
    fn add_distant_files(&self, all: &mut Vec<OtherEnvironment<'s>>) {
        let root = self.config.module("").into_iter();
        let variables = Vec::from_iter(root.flat_map(|root| root.variables.keys()));
        let mut unexplained = variables.clone();
        unexplained.retain(|name| self.planned.is_set_outside(name));
        if self.config.knows_its_tfvars() || unexplained.is_empty() {
            return;
        }

        for body in self.config.distant_tfvars(&TfvarsSearch::default()) {
            let mut names = unexplained.iter();
            if !sets_variables(self.config, &body)
                || !names.any(|name| self.gives_another(&body, name))
            {
                continue;
            }
            let Some(file) = file_of(self.config, &body) else {
                continue;
            };

            let given = variables.iter().filter(|name| body.get(name).is_some());
            let mut layers = self.planned.layers().to_vec();
            layers.push(Layer::Outside(given.map(|name| name.as_str()).collect()));
            all.push(OtherEnvironment::of_file(Some(file), layers));
        }
    }

    /// Whether a variable file sets the variable, and may give it another value than the plan has.
    fn gives_another(&self, body: &Body, variable: &str) -> bool {
        let Some(written) = body.get(variable) else {
            return false;
        };
        let text = written.literal().and_then(|value| value.scalar());
        text.is_none() || text != self.planned.root_text(variable).as_deref()
    }

    /// Adds the workspaces that the code tells apart, if any value depends on the workspace.
    fn add_workspaces(&self, all: &mut Vec<OtherEnvironment<'s>>) {
        let layers = self.planned_layers();
        let Some(mut names) = workspaces::named_in_code(self.config, layers) else {
            return;
        };
        names.extend(self.siblings(Selector::Workspace, UNKNOWN_NAME).into_keys());

        let own = self.config.workspace();
        names.retain(|name| Some(name) != own.as_ref());

        assign_workspaces(all, &mut names);

        // Whoever declares the stack's workspace is taken to declare those that the code does not name.
        let environment = self.config.environment.as_ref();
        if environment.is_none_or(|given| given.workspace.is_none()) {
            names.insert(UNKNOWN_NAME.to_owned());
        }

        // A name is only a guess, and may be any text of the code, so it is not shown.
        for name in names {
            all.push(OtherEnvironment {
                name: "other workspaces, as the code reads terraform.workspace".to_owned(),
                file: None,
                scenario: self.environment(Selector::Workspace, own.as_deref(), &name),
            });
        }
    }

    /// Adds an environment for each file that a path such as `"config/${var.env}.yaml"` could name.
    fn add_file_choices(&self, all: &mut Vec<OtherEnvironment<'s>>) {
        let Some(root) = self.config.module("") else {
            return;
        };

        for (variable, declaration) in BTreeMap::from_iter(&root.variables) {
            let Some(own) = self.planned.root_text(variable) else {
                continue;
            };
            let default = declaration.body.get("default").and_then(Expr::as_str);
            let Some(pattern) = self.pattern_of(&own, default) else {
                continue;
            };

            let selector = Selector::Variable(variable);
            for (value, file) in self.siblings(selector, &pattern) {
                let is_known = all.iter().any(|other| {
                    let evaluator = Evaluator::in_scenario(self.config, other.scenario.clone());
                    evaluator.root_text(variable).as_ref() == Some(&value)
                });
                if !is_known && !value.eq_ignore_ascii_case(&own) {
                    all.push(OtherEnvironment {
                        name: format!("the environment of {}", self.config.files.name(&file)),
                        file: None,
                        scenario: self.environment(selector, Some(&own), &value),
                    });
                }
            }
        }
    }

    /// The variable's value with [`UNKNOWN_NAME`] in place of its name part, if a file that is read has that name in its path.
    ///
    /// A value that is itself a path, and is left at its default, only says where a file is.
    fn pattern_of(&self, value: &str, default: Option<&str>) -> Option<String> {
        let name = Path::new(value).file_stem()?.to_str()?;
        if name != value && default == Some(value) {
            return None;
        }

        let mut paths = self.opened.iter().map(|path| path.to_string_lossy());
        if !paths.any(|path| path.to_lowercase().contains(&name.to_lowercase())) {
            return None;
        }
        let (before, after) = value.rsplit_once(name)?;
        Some(format!("{before}{UNKNOWN_NAME}{after}"))
    }

    /// The values of the selector that lead to files which exist, each with one such file.
    ///
    /// The code is given a name that it does not know, and
    /// the paths that it then reads are patterns: `config/7305918264.yaml` finds `config/prod.yaml`, and so `prod`.
    fn siblings(&self, selector: Selector<'s>, pattern: &str) -> BTreeMap<String, PathBuf> {
        let scenario = self.scenario(self.planned_layers(), selector, pattern);
        let mut siblings = BTreeMap::new();

        for path in paths_opened_by(&Evaluator::in_scenario(self.config, scenario)) {
            for (name, file) in files_like(&path).unwrap_or_default() {
                let is_shared = SHARED_NAMES.contains(&&*name)
                    && self.opened.iter().any(|read| is_same_file(read, &file));
                if !is_shared {
                    let value = pattern.replace(UNKNOWN_NAME, &name);
                    siblings.entry(value).or_insert(file);
                }
            }
        }
        siblings
    }

    /// The planned environment's sources, with the values that came from outside them.
    fn planned_layers(&self) -> Vec<Layer<'s>> {
        let mut layers = self.planned.layers().to_vec();
        let root = self.config.module("").into_iter();

        for variable in root.flat_map(|root| root.variables.keys()) {
            if self.planned.is_set_outside(variable)
                && let Some(value) = self.planned.root_text(variable)
            {
                layers.push(Layer::Given(variable, value));
            }
        }
        layers
    }

    /// The planned environment with `value` for the selector, in place of its `own`.
    ///
    /// A variable file of the plan is taken to be shared, unless something shows that it is the plan's own.
    fn environment(&self, selector: Selector<'s>, own: Option<&str>, value: &str) -> Scenario<'s> {
        let is_own = |body: &Body| {
            let file = file_of(self.config, body);
            self.has_other_files
                || matches!(selector, Selector::Variable(name) if body.get(name).is_some())
                || file
                    .zip(own)
                    .is_some_and(|(file, own)| is_named(Path::new(&file.name), own))
        };

        let mut layers = self.planned_layers();
        layers.retain(|layer| match layer {
            Layer::VariableFile(body) => is_automatic(self.config, body) || !is_own(body),
            _ => true,
        });
        self.scenario(layers, selector, value)
    }

    fn scenario(
        &self,
        mut layers: Vec<Layer<'s>>,
        selector: Selector<'s>,
        value: &str,
    ) -> Scenario<'s> {
        let workspace = match selector {
            Selector::Workspace => Some(value.to_owned()),
            Selector::Variable(name) => {
                layers.push(Layer::Given(name, value.to_owned()));
                None
            }
        };
        Scenario::Other { layers, workspace }
    }
}

/// Gives `dev.tfvars` the workspace dev, and takes out of `names` each that an environment now has.
fn assign_workspaces(all: &mut [OtherEnvironment], names: &mut BTreeSet<String>) {
    let mut assigned = Vec::new();
    for other in all {
        let Scenario::Other { workspace, .. } = &mut other.scenario else {
            continue;
        };
        if workspace.is_none()
            && let Some(file) = &other.file
        {
            *workspace = names.iter().find(|name| is_named(file, name)).cloned();
        }
        assigned.extend(workspace.clone());
    }
    names.retain(|name| !assigned.contains(name));
}

fn paths_opened_by(evaluator: &Evaluator) -> Vec<PathBuf> {
    evaluator.all_values(false);

    let mut paths = Vec::new();
    for opened in evaluator.files_read() {
        if let FileRead::Path(path) = opened {
            paths.push(path);
        }
    }
    paths.sort();
    paths
}

/// The files that have some name where `pattern` has [`UNKNOWN_NAME`], each with that name.
fn files_like(pattern: &Path) -> Option<Vec<(String, PathBuf)>> {
    let has_unknown_name = |path: &&Path| path.to_string_lossy().contains(UNKNOWN_NAME);
    let first = pattern.ancestors().filter(has_unknown_name).last()?;
    let (before, after) = first.file_name()?.to_str()?.split_once(UNKNOWN_NAME)?;

    let mut files = Vec::new();
    for entry in crate::files::folder_of(first).read_dir().ok()?.flatten() {
        let entry = entry.file_name().to_string_lossy().into_owned();
        let rest = entry.strip_prefix(before);
        let Some(name) = rest.and_then(|rest| rest.strip_suffix(after)) else {
            continue;
        };

        let file = PathBuf::from(pattern.to_str()?.replace(UNKNOWN_NAME, name));
        if !entry.starts_with('.') && file.exists() {
            files.push((name.to_owned(), file));
        }
    }
    Some(files)
}

/// Whether the path has `name` as a whole part, as `envs/dev.tfvars` and `envs/dev/app.tfvars` have dev.
fn is_named(file: &Path, name: &str) -> bool {
    let path = file.to_string_lossy();
    !name.is_empty() && path.split(['/', '\\', '.']).any(|part| part == name)
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    let real = one.canonicalize();
    real.is_ok_and(|real| other.canonicalize().is_ok_and(|other| other == real))
}
