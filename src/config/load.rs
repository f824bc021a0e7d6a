//! Finding and parsing the modules of a stack, or of every folder in a repository.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::folder::{Flavour, WorkingFolder, code_among, is_override, stem};
use super::installed::{InstalledModule, installed_modules};
use super::store::FileStore;
use super::terragrunt::{Unit, unit_file};
use super::{Config, Environment, LoadProblem, Module};
use crate::files;
use crate::hcl::syntax::{Block, Expr};

const MOST_LEVELS: usize = 32;
const MOST_CALLS: usize = 100_000;

/// One call of a module. The root module is the first.
struct Call {
    /// What its resources' addresses start with, as in `module.a.`.
    prefix: String,
    /// Its `path.module`.
    path: String,
    /// The folders of the modules that lead to it, without links.
    callers: Vec<PathBuf>,
}

impl Config {
    /// A configuration of which nothing is read yet.
    pub fn unread(dir: &Path, environment: Option<Environment>) -> Config {
        let real_dir = dir.canonicalize().unwrap_or_else(|_| dir.to_owned());
        Config {
            dir: dir.to_owned(),
            unit_file: unit_file(&real_dir),
            files: Arc::new(FileStore::new(dir, &real_dir)),
            real_dir,
            environment,
            ..Config::default()
        }
    }

    /// Reads the root module, every module that it calls, and the variable files.
    pub fn read(&mut self, flavour: Flavour, unit: Option<Unit>) {
        self.unit = unit;
        if let Err(message) = self.find_working_folder() {
            return self.spoil(message);
        }

        self.read_modules(flavour);
        if !self.is_empty() {
            self.read_tfvars();
        }
        self.problems.sort_by(|a, b| a.message.cmp(&b.message));
    }

    /// Reads every folder under `dir` as a module of its own, and follows no calls.
    pub fn load_tree(dir: &Path) -> Result<Config> {
        let mut folders = BTreeSet::new();
        for entry in files::walk(dir, false) {
            let path = entry?;
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if stem(&name).is_some() {
                let inside = files::folder_of(&path).strip_prefix(dir);
                folders.insert(inside.map_or(".".into(), Path::to_owned));
            }
        }
        let paths = folders
            .iter()
            .map(|folder| folder.to_string_lossy().into_owned());

        let mut config = Config::unread(dir, None);
        config.find_working_folder().map_err(anyhow::Error::msg)?;
        config.add_modules(&paths.collect::<Vec<_>>(), Flavour::Either);
        Ok(config)
    }

    /// Notes a problem that leaves nothing to rely on.
    pub fn spoil(&mut self, message: String) {
        self.problems.push(LoadProblem {
            message,
            spoils_the_rest: true,
        });
    }

    /// Notes a problem that costs one module or one value.
    pub(super) fn note(&mut self, message: String) {
        self.problems.push(LoadProblem {
            message,
            spoils_the_rest: false,
        });
    }

    fn find_working_folder(&mut self) -> Result<(), String> {
        let data_dir = self.env_var("TF_DATA_DIR").filter(|dir| !dir.is_empty());
        let data_dir = data_dir.unwrap_or_else(|| ".terraform".to_owned());

        let mut download = None;
        self.working = match &self.unit {
            Some(unit) => {
                let found = unit.whereabouts(&self.dir, &self.real_dir, data_dir)?;
                download = found.download;
                found.folder
            }
            None => WorkingFolder {
                code: self.dir.clone(),
                initialised: self.dir.clone(),
                data_dir,
                ..WorkingFolder::default()
            },
        };

        // The files of another folder, which shares the store, are never named or edited.
        if let Some(files) = Arc::get_mut(&mut self.files) {
            let data_dir = self.working.initialised.join(&self.working.data_dir);
            files.add_download(&data_dir.join("modules"), ".terraform/modules");
            if let Some(download) = download {
                files.add_download(&download, "(source)");
            }
        }
        Ok(())
    }

    /// Reads the root module and those that it calls. It goes level by level, so that each level's files are parsed together.
    fn read_modules(&mut self, flavour: Flavour) {
        let installed = installed_modules(&self.working.initialised.join(&self.working.data_dir));
        let mut positions: FxHashMap<String, usize> = FxHashMap::default();
        let mut level = vec![Call {
            prefix: String::new(),
            path: ".".to_owned(),
            callers: Vec::new(),
        }];

        while !level.is_empty() {
            let mut new_paths = Vec::new();
            for call in &level {
                if !positions.contains_key(&call.path) {
                    positions.insert(call.path.clone(), positions.len());
                    new_paths.push(call.path.clone());
                }
            }
            self.add_modules(&new_paths, flavour);

            let mut next_level = Vec::new();
            for call in level {
                // Part of a module would mislead. The root stays, as its problem spoils all the rest.
                let position = positions[&call.path];
                if self.modules[position].is_partial && position != 0 {
                    continue;
                }
                self.by_prefix.insert(call.prefix.clone(), position);
                next_level.extend(self.calls_of(&call, &installed));

                if call.callers.len() > MOST_LEVELS
                    || self.by_prefix.len() + next_level.len() > MOST_CALLS
                {
                    return self.spoil(format!(
                        "modules nest past {MOST_LEVELS} levels or {MOST_CALLS} calls"
                    ));
                }
            }
            level = next_level;
        }
    }

    fn real_folder(&self, path: &str) -> Option<PathBuf> {
        self.working.folders(path).first()?.canonicalize().ok()
    }

    fn calls_of(
        &mut self,
        caller: &Call,
        installed: &FxHashMap<String, InstalledModule>,
    ) -> Vec<Call> {
        let blocks = &self.modules[self.by_prefix[&caller.prefix]].calls;
        if blocks.is_empty() {
            return Vec::new();
        }
        let mut callers = caller.callers.clone();
        callers.extend(self.real_folder(&caller.path));

        let mut calls = Vec::new();
        let mut problems = Vec::new();
        for (name, block) in blocks {
            let prefix = format!("{}module.{name}.", caller.prefix);
            match self.path_of(block, &caller.path, installed.get(&prefix), &callers) {
                Ok(path) => calls.push(Call {
                    prefix,
                    path,
                    callers: callers.clone(),
                }),
                Err(cause) => {
                    let place = self.place(block.span);
                    problems.push(format!("{place}: {} {cause}", prefix.trim_end_matches('.')));
                }
            }
        }

        for message in problems {
            self.note(message);
        }
        calls.sort_by(|a, b| a.prefix.cmp(&b.prefix));
        calls
    }

    /// The `path.module` of the module that a block calls, or why it is not followed.
    fn path_of(
        &self,
        call: &Block,
        caller_path: &str,
        installed: Option<&InstalledModule>,
        callers: &[PathBuf],
    ) -> Result<String, &'static str> {
        const NOT_INSTALLED: &str = "is not installed; run terraform init";

        let source = call.body.get("source").and_then(Expr::as_str);
        let source = source.unwrap_or_default().replace('\\', "/");

        let (path, if_missing) = if source.starts_with("./") || source.starts_with("../") {
            let path = path_clean::clean(Path::new(caller_path).join(source));
            (
                path.to_string_lossy().replace('\\', "/"),
                "has no folder at its source",
            )
        } else {
            let installed = installed.ok_or(NOT_INSTALLED)?;
            if installed.is_outdated(call) && !self.takes_any_version {
                return Err("is installed at another version; run terraform init");
            }
            (installed.dir.clone(), NOT_INSTALLED)
        };

        if callers.contains(&self.real_folder(&path).ok_or(if_missing)?) {
            return Err("would call itself without end; correct its source");
        }
        Ok(path)
    }

    fn add_modules(&mut self, paths: &[String], flavour: Flavour) {
        let mut read = Vec::new();
        let mut owners = Vec::new();
        for path in paths {
            let position = self.modules.len();
            self.modules.push(Module::at(path));

            match self.list(path) {
                Ok(listing) => {
                    for (name, listed) in code_among(listing, flavour) {
                        read.push(listed.read(&self.files, &name));
                        owners.push((position, is_override(&name)));
                    }
                }
                Err(message) => {
                    read.push(Err(message));
                    owners.push((position, false));
                }
            }
        }

        for ((position, _), number) in owners.iter().zip(&read) {
            self.modules[*position].files.extend(number);
        }
        for ((position, overrides), parsed) in owners.into_iter().zip(self.files.parse_all(&read)) {
            match parsed {
                Ok(parsed) => {
                    for block in parsed.body.blocks {
                        self.modules[position].add(block, overrides);
                    }
                    for message in parsed.unreadable {
                        self.note(message);
                    }
                }
                Err(message) => {
                    self.modules[position].is_partial = true;
                    self.problems.push(LoadProblem {
                        message,
                        spoils_the_rest: position == 0,
                    });
                }
            }
        }
    }
}
