//! The other environments of a stack's code that are declared, or that a variable file stands for.

use std::path::{Path, PathBuf};

use crate::config::{Config, Environment};
use crate::hcl::syntax::{Body, File};
use crate::trace::{Evaluator, Layer, Scenario};

/// One way of running the stack's code, other than the plan's.
pub struct OtherEnvironment<'s> {
    /// Words for it, to follow "in".
    pub name: String,
    /// The variable file that is its own, if it has one.
    pub file: Option<PathBuf>,
    pub scenario: Scenario<'s>,
}

/// The declared environments, and one for each variable file nearby that neither they nor the plan use.
pub fn declared_and_nearby<'s>(
    planned: &Evaluator<'s>,
    declared: &'s [Environment],
) -> Vec<OtherEnvironment<'s>> {
    let config = planned.config;

    // Every environment has the automatic files. Those that the plan was given by name may be its own.
    let mut common = Vec::new();
    let mut named = Vec::new();
    for layer in planned.layers() {
        match layer {
            Layer::VariableFile(body) if !is_automatic(config, body) => named.push(*body),
            Layer::Outside(_) => {}
            _ => common.push(layer.clone()),
        }
    }

    let mut environments = Vec::new();
    for environment in declared {
        environments.push(of_declared(config, environment, &common));
    }
    for body in &config.other_tfvars {
        let is_used = named.iter().any(|used| std::ptr::eq(*used, body));
        if !is_used && !is_declared(config, body, declared) && sets_variables(config, body) {
            let mut layers = common.clone();
            layers.extend(instead_of_its_rival(body, &named).map(Layer::VariableFile));
            environments.push(OtherEnvironment::of_file(file_of(config, body), layers));
        }
    }
    environments
}

impl<'s> OtherEnvironment<'s> {
    /// The environment that a variable file stands for. An empty one has no `file`.
    pub fn of_file(file: Option<&File>, layers: Vec<Layer<'s>>) -> OtherEnvironment<'s> {
        let name = file.map_or("an empty variable file", |file| &file.name);
        OtherEnvironment {
            name: format!("the environment of {name}"),
            file: file.map(|file| PathBuf::from(&file.name)),
            scenario: Scenario::Other {
                layers,
                workspace: None,
            },
        }
    }
}

fn is_declared(config: &Config, body: &Body, declared: &[Environment]) -> bool {
    let mut paths = declared
        .iter()
        .flat_map(|environment| &environment.var_files);
    paths.any(|path| is_at(config, body, path))
}

fn of_declared<'s>(
    config: &'s Config,
    environment: &'s Environment,
    common: &[Layer<'s>],
) -> OtherEnvironment<'s> {
    let from_process = environment
        .env
        .keys()
        .filter_map(|name| name.strip_prefix("TF_VAR_"));
    let mut layers = vec![Layer::Outside(from_process.collect())];
    layers.extend_from_slice(common);

    for path in &environment.var_files {
        let mut bodies = config.loaded_tfvars.iter().chain(&config.other_tfvars);
        match bodies.find(|body| is_at(config, body, path)) {
            Some(body) => layers.push(Layer::VariableFile(body)),
            None => layers.push(Layer::Unread),
        }
    }
    layers.push(Layer::Outside(
        environment.var_names.iter().map(String::as_str).collect(),
    ));

    let workspace = environment.workspace.clone();
    let name = match (environment.var_files.last(), &workspace) {
        (Some(file), _) => format!("the environment of {}", file.display()),
        (None, Some(workspace)) => format!("the workspace {workspace}"),
        (None, None) => "another stack of this folder".to_owned(),
    };
    OtherEnvironment {
        name,
        file: environment.var_files.last().cloned(),
        scenario: Scenario::Other { layers, workspace },
    }
}

/// The plan's `named` files, with `body` in place of the one that sets most of the same variables.
///
/// After `-var-file=common.tfvars -var-file=prod.tfvars`, dev is taken to be `common.tfvars` and `dev.tfvars`.
fn instead_of_its_rival<'s>(body: &'s Body, named: &[&'s Body]) -> impl Iterator<Item = &'s Body> {
    let shared = |other: &Body| {
        body.attributes
            .iter()
            .filter(|own| other.get(&own.name).is_some())
            .count()
    };

    let mut files = named.to_vec();
    if let Some(rival) = (0..named.len()).max_by_key(|&position| shared(named[position])) {
        files.remove(rival);
    }
    files.into_iter().chain([body])
}

/// Whether at least half of what a file sets are variables. A backend's settings are often in a `.tfvars` file too.
pub fn sets_variables(config: &Config, body: &Body) -> bool {
    let is_variable = |name: &str| {
        config
            .module("")
            .is_some_and(|root| root.variables.contains_key(name))
    };
    let variables = body
        .attributes
        .iter()
        .filter(|attribute| is_variable(&attribute.name));
    variables.count() * 2 >= body.attributes.len()
}

/// The file that a body of variables is in. An empty body does not say.
pub fn file_of<'s>(config: &'s Config, body: &Body) -> Option<&'s File> {
    config.file(body.attributes.first()?.key)
}

/// Whether the engine loads the variable file without being told to.
pub fn is_automatic(config: &Config, body: &Body) -> bool {
    file_of(config, body).is_none_or(|file| {
        let name = file.name.trim_end_matches(".json");
        !name.contains('/') && (name == "terraform.tfvars" || name.ends_with(".auto.tfvars"))
    })
}

/// Whether the variable file is the one at `path`, from the stack's folder.
fn is_at(config: &Config, body: &Body, path: &Path) -> bool {
    file_of(config, body).is_some_and(|file| is_same_file(&file.path, &config.dir.join(path)))
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let real = one.canonicalize();
    real.is_ok_and(|real| other.canonicalize().is_ok_and(|other| other == real))
}
