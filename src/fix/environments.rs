//! The other environments of a stack's code, which an edit must leave as they are.

use std::path::{Path, PathBuf};

use crate::config::{Config, Environment};
use crate::hcl::syntax::{Body, File};
use crate::trace::{Evaluator, Layer, Scenario};

pub struct OtherEnvironment<'s> {
    /// Words for it, to follow "in".
    pub name: String,
    /// The variable file that is its own, if it has one.
    pub file: Option<PathBuf>,
    pub setting: Scenario<'s>,
}

/// Those that are declared, and one for each variable file nearby that neither they nor the plan use.
pub fn others<'s>(
    planned: &Evaluator<'s>,
    declared: &'s [Environment],
) -> Vec<OtherEnvironment<'s>> {
    let config = planned.config;
    let mut common = Vec::new();
    let mut named = Vec::new();
    for layer in planned.layers() {
        match layer {
            Layer::VariableFile(body) if !is_automatic(config, body) => named.push(*body),
            Layer::Outside(_) => {}
            _ => common.push(layer.clone()),
        }
    }

    let mut environments: Vec<_> = declared
        .iter()
        .map(|environment| of_declared(config, environment, &common))
        .collect();
    for body in &config.other_tfvars {
        let file = file_of(config, body);
        let mut declared_files = declared
            .iter()
            .flat_map(|environment| &environment.var_files);
        let is_declared =
            file.is_some_and(|file| declared_files.any(|path| is_at(config, file, path)));
        let is_used = named.iter().any(|used| std::ptr::eq(*used, body));

        if !is_declared && !is_used && sets_variables(config, body) {
            let files = instead_of_its_rival(body, &named).map(Layer::VariableFile);
            environments.push(OtherEnvironment {
                name: format!(
                    "the environment of {}",
                    file.map_or("an empty variable file", |file| &file.name)
                ),
                file: file.map(|file| PathBuf::from(&file.name)),
                setting: Scenario::Other {
                    layers: common.iter().cloned().chain(files).collect(),
                    workspace: None,
                },
            });
        }
    }
    environments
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
        match bodies
            .find(|body| file_of(config, body).is_some_and(|file| is_at(config, file, path)))
        {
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
        setting: Scenario::Other { layers, workspace },
    }
}

/// Which of the plan's files does another one stand in for? The one that sets most of the same variables.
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

/// A backend's settings are often in a `.tfvars` file too, and most are no variables.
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

pub fn file_of<'s>(config: &'s Config, body: &Body) -> Option<&'s File> {
    config.file(body.attributes.first()?.key)
}

pub fn is_automatic(config: &Config, body: &Body) -> bool {
    file_of(config, body).is_none_or(|file| {
        let name = file.name.trim_end_matches(".json");
        !name.contains('/') && (name == "terraform.tfvars" || name.ends_with(".auto.tfvars"))
    })
}

fn is_at(config: &Config, file: &File, path: &Path) -> bool {
    let place = config.dir.join(path).canonicalize();
    place.is_ok_and(|place| file.path.canonicalize().is_ok_and(|own| own == place))
}
