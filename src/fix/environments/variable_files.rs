//! The other environments of a stack's code that are declared, or that a variable file stands for.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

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

    let files = DeclaredFiles::of(config, declared);
    let mut environments = Vec::new();
    for environment in declared {
        environments.push(of_declared(environment, &files, &common));
    }
    for body in &config.other_tfvars {
        let is_used = named.iter().any(|used| std::ptr::eq(*used, body));
        if !is_used && !files.has(body) && sets_variables(config, body) {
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

/// The variable files that environments declare, as far as they were read, by their declared paths.
struct DeclaredFiles<'s> {
    by_path: FxHashMap<&'s Path, &'s Body>,
    bodies: FxHashSet<*const Body>,
}

impl<'s> DeclaredFiles<'s> {
    fn of(config: &'s Config, declared: &'s [Environment]) -> DeclaredFiles<'s> {
        let mut by_real_path = FxHashMap::default();
        for body in config.loaded_tfvars.iter().chain(&config.other_tfvars) {
            if let Some(file) = file_of(config, body)
                && let Ok(real) = file.path.canonicalize()
            {
                by_real_path.entry(real).or_insert(body);
            }
        }

        let mut by_path = FxHashMap::default();
        for path in declared.iter().flat_map(|given| &given.var_files) {
            if let Ok(real) = config.dir.join(path).canonicalize()
                && let Some(&body) = by_real_path.get(&real)
            {
                by_path.insert(path.as_path(), body);
            }
        }

        let bodies = by_path.values().map(|&body| std::ptr::from_ref(body));
        DeclaredFiles {
            bodies: bodies.collect(),
            by_path,
        }
    }

    fn has(&self, body: &Body) -> bool {
        self.bodies.contains(&std::ptr::from_ref(body))
    }
}

fn of_declared<'s>(
    environment: &'s Environment,
    files: &DeclaredFiles<'s>,
    common: &[Layer<'s>],
) -> OtherEnvironment<'s> {
    let from_process = environment
        .env
        .keys()
        .filter_map(|name| name.strip_prefix("TF_VAR_"));
    let mut layers = vec![Layer::Outside(from_process.collect())];
    layers.extend_from_slice(common);

    for path in &environment.var_files {
        match files.by_path.get(path.as_path()) {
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
