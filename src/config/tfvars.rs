//! The variable files that a plan used, and the other ways in which a root module's variables are
//! set.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::listing::ListedFile;
use super::{Config, Environment};
use crate::files;

/// The files that have been read, by their real paths.
#[derive(Default)]
struct SeenFiles(FxHashSet<PathBuf>);

impl SeenFiles {
    /// Notes a file, and says whether it is new.
    fn insert(&mut self, path: &Path) -> bool {
        self.0
            .insert(path.canonicalize().unwrap_or_else(|_| path.to_owned()))
    }
}

fn without_json(name: &str) -> &str {
    name.strip_suffix(".json").unwrap_or(name)
}

impl Config {
    /// What is known to be given to the engine, weakest first.
    fn environments(&self) -> impl DoubleEndedIterator<Item = &Environment> {
        let extra = self.unit.iter().map(|unit| &unit.extra);
        extra.chain(&self.environment)
    }

    /// An environment variable, as the engine gets it.
    pub fn env_var(&self, name: &str) -> Option<String> {
        // Terragrunt's `env_vars` come first here, and win: it sets them on top of the rest.
        let mut set = self.environments().filter_map(|given| given.env.get(name));
        set.next().cloned().or_else(|| std::env::var(name).ok())
    }

    /// The plan's workspace. A saved plan does not say, and another may have been selected since.
    pub fn workspace(&self) -> Option<String> {
        let environment = self.environment.as_ref()?;
        if environment.workspace.is_some() || !environment.is_planned_here {
            return environment.workspace.clone();
        }
        if let Some(name) = self.env_var("TF_WORKSPACE").filter(|name| !name.is_empty()) {
            return Some(name);
        }
        // Terragrunt's hooks may select any.
        if self.unit_file.is_some() {
            return None;
        }

        let selected = files::read_optional(&self.working.data_path().join("environment")).ok()?;
        let name = selected.as_deref().unwrap_or_default().trim();
        Some(if name.is_empty() { "default" } else { name }.to_owned())
    }

    /// Whether `-var` is known to set this variable.
    pub fn is_set_by_option(&self, variable: &str) -> bool {
        let mut names = self.environments().flat_map(|given| &given.var_names);
        names.any(|name| name == variable)
    }

    /// Whether `TF_VAR_` is known to set this variable. This process's own environment may not be
    /// the plan's.
    pub fn is_set_by_env(&self, variable: &str) -> bool {
        let name = format!("TF_VAR_{variable}");
        let is_inherited = self.environment.is_some() && std::env::var_os(&name).is_some();
        is_inherited
            || self
                .environments()
                .any(|given| given.env.contains_key(&name))
    }

    /// Whether the plan is known to have used none of `other_tfvars`.
    pub fn knows_its_tfvars(&self) -> bool {
        let unit = self.unit.as_ref();
        self.environment.is_some() && !unit.is_some_and(|unit| unit.has_unknown_arguments)
    }

    /// Fills in `loaded_tfvars` and `other_tfvars`.
    pub(super) fn read_tfvars(&mut self) {
        let named: Vec<PathBuf> = self
            .environments()
            .flat_map(|given| &given.var_files)
            .map(|file| self.working.locate(&file.to_string_lossy()))
            .collect();

        let mut seen = SeenFiles::default();
        let loaded = self.read_loaded_tfvars(&named, &mut seen);
        for parsed in self.files.parse_all(&loaded) {
            match parsed {
                Ok(parsed) => {
                    self.loaded_tfvars.push(parsed.body);
                    for message in parsed.unreadable {
                        self.note(message);
                    }
                }
                Err(message) => self.spoil(message),
            }
        }

        let mut others = self.nearby_tfvars(&named);
        others.retain(|path| seen.insert(path));
        self.other_tfvars = self.readable_tfvars(&others);
    }

    /// Reads the files that the engine loads by itself and the `named` ones, and gives their
    /// numbers, weakest first.
    fn read_loaded_tfvars(
        &self,
        named: &[PathBuf],
        seen: &mut SeenFiles,
    ) -> Vec<Result<usize, String>> {
        // A file that is given twice counts where it is strongest, so the strongest are read first.
        let mut loaded = Vec::new();
        for path in named.iter().rev() {
            if seen.insert(path) {
                loaded.push(self.files.read_tfvars(path));
            }
        }
        for (name, listed) in self.automatic_tfvars().iter().rev() {
            if seen.insert(&self.working.locate(name)) {
                loaded.push(listed.read(&self.files, name));
            }
        }

        loaded.reverse();
        loaded
    }

    /// `terraform.tfvars`, and then each `*.auto.tfvars`, which is the engine's order.
    fn automatic_tfvars(&self) -> Vec<(String, ListedFile<'_>)> {
        let mut files = Vec::from_iter(self.list(".").unwrap_or_default());
        files.retain(|(name, _)| {
            without_json(name) == "terraform.tfvars" || without_json(name).ends_with(".auto.tfvars")
        });
        files.sort_by_key(|(name, _)| without_json(name) != "terraform.tfvars");
        files
    }
}
