//! Reading a stack's code into a [`Config`], or that of every folder in a repository.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::folder::{Flavour, WorkingFolder, code_among, is_override, stem};
use super::store::{FileStore, ParsedFile};
use super::terragrunt::{Unit, UnitFolders, unit_file};
use super::{Config, Environment, LoadProblem, Module};
use crate::files;

/// The root module's position among the modules.
pub(super) const ROOT: usize = 0;

/// What a file is to the module at a position.
struct FileRole {
    module: usize,
    is_override: bool,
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
        for entry in files::walk(dir) {
            let path = entry?;
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if stem(&name).is_some() {
                let inside = files::folder_of(&path).strip_prefix(dir);
                folders.insert(inside.map_or(".".into(), Path::to_owned));
            }
        }
        let paths: Vec<String> = folders
            .iter()
            .map(|folder| folder.to_string_lossy().into_owned())
            .collect();

        let mut config = Config::unread(dir, None);
        config.find_working_folder().map_err(anyhow::Error::msg)?;
        config.add_modules(&paths, Flavour::Either);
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

        let found = match &self.unit {
            Some(unit) => unit.find_folders(&self.dir, &self.real_dir, data_dir)?,
            None => UnitFolders {
                folder: WorkingFolder::in_place(&self.dir, data_dir),
                download: None,
            },
        };
        self.working = found.folder;

        // The files of another folder, which shares the store, are never named or edited.
        if let Some(files) = Arc::get_mut(&mut self.files) {
            let installed = self.working.data_path().join("modules");
            files.add_download(&installed, ".terraform/modules");
            if let Some(download) = found.download {
                files.add_download(&download, "(source)");
            }
        }
        Ok(())
    }

    /// Adds the module at each `path.module`. All their files are parsed together, so that threads
    /// can share the work.
    pub(super) fn add_modules(&mut self, paths: &[String], flavour: Flavour) {
        let mut numbers = Vec::new();
        let mut roles = Vec::new();

        for path in paths {
            let module = self.modules.len();
            self.modules.push(Module::at(path));

            let listing = match self.list(path) {
                Ok(listing) => listing,
                Err(message) => {
                    self.mark_partial(module, message);
                    continue;
                }
            };
            for (name, listed) in code_among(listing, flavour) {
                numbers.push(listed.read(&self.files, &name));
                roles.push(FileRole {
                    module,
                    is_override: is_override(&name),
                });
            }
        }

        for (role, number) in roles.iter().zip(&numbers) {
            self.modules[role.module].files.extend(number);
        }
        for (role, parsed) in roles.iter().zip(self.files.parse_all(&numbers)) {
            match parsed {
                Ok(parsed) => self.add_file(role, parsed),
                Err(message) => self.mark_partial(role.module, message),
            }
        }
    }

    fn add_file(&mut self, role: &FileRole, parsed: ParsedFile) {
        let module = &mut self.modules[role.module];
        for block in parsed.body.blocks {
            if role.is_override {
                module.add_override(block);
            } else {
                module.add(block);
            }
        }

        for message in parsed.unreadable {
            self.note(message);
        }
    }

    /// Notes that one of a module's files could not be read.
    fn mark_partial(&mut self, module: usize, message: String) {
        self.modules[module].is_partial = true;
        if module == ROOT {
            self.spoil(message);
        } else {
            self.note(message);
        }
    }
}
