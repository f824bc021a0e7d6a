//! The folders around a stack, whose code may use the same files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Config;
use super::folder::stem;
use super::terragrunt::{UNIT_FILE, unit_file};
use crate::files::{self, git::top_of};
use crate::hcl::syntax::{Dialect, File, Ownership};

/// Whether a file holds settings and no module's code: a data file, a variable file or one of
/// Terragrunt's.
pub fn is_setting(file: &File) -> bool {
    matches!(file.dialect, Dialect::Data(_)) || file.is_tfvars || file.name.ends_with(".hcl")
}

impl Config {
    fn module_folders(&self) -> impl Iterator<Item = PathBuf> {
        let folders = self
            .modules
            .iter()
            .flat_map(|module| self.working.folders(&module.path));
        folders.filter_map(|folder| folder.canonicalize().ok())
    }

    /// Whether `fix` may edit this file, provided that the edit changes nothing for any other
    /// folder.
    ///
    /// Outside the stack's folder, only settings may be edited. A module there, and the files in
    /// it, may have callers in other repositories. Without a repository there is no telling who
    /// else reads a file.
    pub fn may_edit(&self, file: &File) -> bool {
        if file.ownership != Ownership::Shared {
            return file.ownership == Ownership::Own;
        }
        if !is_setting(file) || (file.is_tfvars && self.unit_file.is_some()) {
            return false;
        }
        let (Some(top), Ok(real)) = (top_of(&self.real_dir), file.path.canonicalize()) else {
            return false;
        };
        real.starts_with(top) && !self.module_folders().any(|folder| real.starts_with(folder))
    }

    /// The other units and folders of code in the repository, or else below the stack. The stack's
    /// own modules and includes are not among them.
    pub fn other_folders(&self) -> BTreeSet<PathBuf> {
        let top = top_of(&self.real_dir);
        let includes = self.unit.as_ref().map_or(&[][..], |unit| &unit.includes);

        let mut folders = BTreeSet::new();
        for path in files::walk(top.as_ref().unwrap_or(&self.real_dir)).flatten() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_other_unit = name == UNIT_FILE && !includes.contains(&path);
            if stem(&name).is_some() || is_other_unit {
                folders.insert(files::folder_of(&path).to_owned());
            }
        }

        for folder in self.module_folders() {
            if unit_file(&folder).is_none() {
                folders.remove(&folder);
            }
        }
        folders.remove(&self.real_dir);
        folders
    }

    /// The unread configuration of another folder. It shares this one's store, so a span means the
    /// same in both.
    pub fn beside(&self, dir: &Path) -> Config {
        self.files.start_sharing();
        Config {
            dir: dir.to_owned(),
            real_dir: dir.to_owned(),
            unit_file: unit_file(dir),
            files: self.files.clone(),
            ..Config::default()
        }
    }

    /// The paths of the files of code and variables that were read.
    pub fn code_paths(&self) -> impl Iterator<Item = &Path> {
        let tfvars = self.loaded_tfvars.iter().chain(&self.other_tfvars);
        let tfvars = tfvars.filter_map(|body| self.file(body.attributes.first()?.key));

        let numbers = self.modules.iter().flat_map(|module| &module.files);
        let code = numbers.map(|number| &self.files[*number]);
        code.chain(tfvars).map(|file| &*file.path)
    }
}
