//! Variable files, and the other ways in which a root module's variables are set.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::folder::has_code;
use super::store::is_tfvars;
use super::{Config, Environment};
use crate::files::{self, git::top_of};
use crate::hcl::syntax::Body;

/// How many folders down other environments' files are looked for.
const NEARBY_DEPTH: usize = 3;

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
        // Terragrunt sets its own last.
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

        let data_dir = self.working.initialised.join(&self.working.data_dir);
        let selected = files::read_optional(&data_dir.join("environment")).ok()?;
        let name = selected.as_deref().unwrap_or_default().trim();
        Some(if name.is_empty() { "default" } else { name }.to_owned())
    }

    /// Whether `-var` is known to set this variable.
    pub fn is_set_by_option(&self, variable: &str) -> bool {
        let mut names = self.environments().flat_map(|given| &given.var_names);
        names.any(|name| name == variable)
    }

    /// Whether `TF_VAR_` is known to set this variable. This process's own environment may not be the plan's.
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

    /// The variable files around the stack's folder in its repository. A saved plan may have been given any.
    pub fn distant_tfvars(&self) -> Vec<Body> {
        let Some(top) = top_of(&self.real_dir) else {
            return Vec::new();
        };
        let above = self.real_dir.ancestors();
        let above = above.take_while(|folder| folder.starts_with(&top));
        let mut paths: BTreeSet<PathBuf> = above.flat_map(nearby_tfvars).collect();
        paths.retain(|path| !path.starts_with(&self.real_dir));

        let read = Vec::from_iter(paths.iter().map(|path| self.files.read_tfvars(path)));
        let parsed = self.files.parse_all(&read).into_iter().flatten();
        parsed.map(|parsed| parsed.body).collect()
    }

    pub(super) fn read_tfvars(&mut self) {
        let mut listing = self.list(".").unwrap_or_default();
        listing.retain(|name, _| {
            without_json(name) == "terraform.tfvars" || without_json(name).ends_with(".auto.tfvars")
        });
        let mut automatic: Vec<_> = listing.into_iter().collect();
        automatic.sort_by_key(|(name, _)| without_json(name) != "terraform.tfvars");

        let named: Vec<PathBuf> = self
            .environments()
            .flat_map(|given| &given.var_files)
            .map(|file| self.working.locate(&file.to_string_lossy()))
            .collect();

        // A file that is given twice counts where it is strongest.
        let mut seen = Vec::new();
        let mut is_new = |path: &Path| {
            let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
            let is_new = !seen.contains(&real);
            seen.push(real);
            is_new
        };

        let mut loaded = Vec::new();
        for path in named.iter().rev() {
            if is_new(path) {
                loaded.push(self.files.read_tfvars(path));
            }
        }
        for (name, listed) in automatic.iter().rev() {
            if is_new(&self.working.locate(name)) {
                loaded.push(listed.read(&self.files, name));
            }
        }
        loaded.reverse();

        let mut nearby = nearby_tfvars(&self.dir);
        if self.unit_file.is_none() {
            for path in &named {
                nearby.extend(siblings_of(path, &self.real_dir));
            }
        }

        let mut others = Vec::new();
        for path in nearby {
            if is_new(&path) {
                others.push(self.files.read_tfvars(&path));
            }
        }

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

        // One that cannot be read is no problem: Terraform does not read it either, unless it is asked to.
        let others = self.files.parse_all(&others).into_iter().flatten();
        self.other_tfvars = others.map(|parsed| parsed.body).collect();
    }
}

/// The files that other environments would be given in place of this one.
///
/// `envs/dev.tfvars` has `envs/prod.tfvars`. `envs/dev/app.tfvars` also has `envs/prod/app.tfvars`.
fn siblings_of(given: &Path, stack: &Path) -> Vec<PathBuf> {
    let folder = files::folder_of(given);
    let mut siblings = entries_of(folder);
    siblings.retain(|path| is_tfvars(path));

    // A folder that holds the stack is not one environment's.
    let Ok(real) = folder.canonicalize() else {
        return siblings;
    };
    if stack.starts_with(&real) {
        return siblings;
    }

    let name_of = |path: &Path| {
        let name = path.file_name().unwrap_or_default();
        name.to_string_lossy().into_owned()
    };
    let name = name_of(given);
    for other in entries_of(files::folder_of(folder)) {
        let renamed = name.replace(&name_of(&real), &name_of(&other));
        for path in [other.join(&name), other.join(renamed)] {
            if path.is_file() && !has_code(&other) {
                siblings.push(path);
            }
        }
    }
    siblings
}

fn entries_of(folder: &Path) -> Vec<PathBuf> {
    let walk = walkdir::WalkDir::new(folder).min_depth(1).max_depth(1);
    let entries = walk.sort_by_file_name().into_iter().flatten();
    entries.map(walkdir::DirEntry::into_path).collect()
}

/// The variable files in and below a stack's folder, but for those of other modules.
fn nearby_tfvars(dir: &Path) -> Vec<PathBuf> {
    let walk = walkdir::WalkDir::new(dir).max_depth(NEARBY_DEPTH);
    let visible = walk.sort_by_file_name().into_iter().filter_entry(|entry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
    });

    let mut paths = Vec::new();
    for entry in visible.flatten() {
        if is_tfvars(entry.path())
            && (entry.depth() == 1 || !has_code(files::folder_of(entry.path())))
        {
            paths.push(entry.into_path());
        }
    }
    paths
}
