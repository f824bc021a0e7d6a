//! Terragrunt's own functions, whose answers depend on which file is read, and for which unit.

use std::path::{Path, PathBuf};

use super::UNIT_FILE;
use crate::files::folder_of;
use crate::files::git::top_of;
use crate::functions::{Failure, Outcome};
use crate::model::Value;

/// Functions that give a list of the engine's commands. Only whether `plan` is among them matters
/// here.
const LISTS_WITH_PLAN: [&str; 4] = [
    "get_terraform_commands_that_need_vars",
    "get_terraform_commands_that_need_input",
    "get_terraform_commands_that_need_locking",
    "get_terraform_commands_that_need_parallelism",
];

/// One of Terragrunt's files, and on whose behalf it is read. All paths are absolute.
///
/// When `live/app/terragrunt.hcl` includes `root.hcl`, `get_terragrunt_dir()` in `root.hcl` is
/// `live/app`. So one file has other values for each file that includes it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FileContext {
    pub file: PathBuf,
    /// The file that includes it, or else the file itself.
    pub child: PathBuf,
    /// The `terragrunt.hcl` that is being run.
    pub unit: PathBuf,
}

/// An `include` block, with its path worked out.
#[derive(Clone, Debug)]
pub struct Include {
    /// Empty if the block has no label.
    pub name: String,
    pub context: FileContext,
    pub merge: MergeStrategy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum MergeStrategy {
    NoMerge,
    Shallow,
    Deep,
}

fn path_value(path: &Path) -> Outcome<'static> {
    let text = path.to_str().ok_or(Failure::NotKnown)?.replace('\\', "/");
    Ok(Value::string(if text.is_empty() {
        ".".into()
    } else {
        text
    }))
}

fn relative_path(from: &Path, to: &Path) -> Outcome<'static> {
    path_value(&pathdiff::diff_paths(to, from).ok_or(Failure::NotKnown)?)
}

impl FileContext {
    pub fn of_unit(unit: &Path) -> FileContext {
        FileContext {
            file: unit.to_owned(),
            child: unit.to_owned(),
            unit: unit.to_owned(),
        }
    }

    /// What `get_terragrunt_dir()` gives. In an included file, that is the folder of the file that
    /// includes it.
    fn dir(&self) -> &Path {
        folder_of(&self.child)
    }

    pub fn is_included(&self) -> bool {
        self.file != self.child
    }

    /// The context of the file that an `include` with this path reads from this one.
    pub fn including(&self, path: &str) -> FileContext {
        FileContext {
            file: path_clean::clean(self.dir().join(path)),
            ..self.clone()
        }
    }

    /// The context of the file that `read_terragrunt_config(path)` reads from this one.
    pub fn reading(&self, path: &str) -> FileContext {
        let mut file = path_clean::clean(self.dir().join(path));
        if file.is_dir() {
            file.push(UNIT_FILE);
        }
        FileContext {
            child: file.clone(),
            file,
            unit: self.unit.clone(),
        }
    }

    /// The path that `file` and its like open. It is from the folder of the file that has the call.
    pub fn locate(&self, path: &str) -> PathBuf {
        path_clean::clean(folder_of(&self.file).join(path))
    }

    /// Calls one of Terragrunt's functions, or gives nothing if `name` is not one of those here.
    ///
    /// `includes` is called only when the answer needs the file's `include` blocks.
    pub fn call(
        &self,
        name: &str,
        arguments: &[&str],
        includes: impl FnOnce() -> Option<Vec<Include>>,
    ) -> Option<Outcome<'static>> {
        let dir = self.dir();
        let included_dir = || self.included_dir(arguments.first().copied(), includes);

        Some(match (name, arguments) {
            ("get_terragrunt_dir", []) => path_value(dir),
            ("get_original_terragrunt_dir", []) => path_value(folder_of(&self.unit)),
            ("get_parent_terragrunt_dir", _) => {
                included_dir().and_then(|parent| path_value(&parent))
            }
            ("path_relative_to_include", _) => {
                included_dir().and_then(|parent| relative_path(&parent, dir))
            }
            ("path_relative_from_include", _) => {
                included_dir().and_then(|parent| relative_path(dir, &parent))
            }
            ("get_repo_root", []) => self.repository().and_then(|top| path_value(&top)),
            ("get_path_from_repo_root", []) => {
                self.repository().and_then(|top| relative_path(&top, dir))
            }
            ("get_path_to_repo_root", []) => {
                self.repository().and_then(|top| relative_path(dir, &top))
            }
            ("find_in_parent_folders", []) => self.find_above(UNIT_FILE, None),
            ("find_in_parent_folders", [name]) => self.find_above(name, None),
            ("find_in_parent_folders", [name, fallback]) => self.find_above(name, Some(fallback)),
            ("abspath", [path]) => path_value(&path_clean::clean(folder_of(&self.unit).join(path))),
            ("mark_as_read", [path]) => Ok(Value::string((*path).to_owned())),
            _ if LISTS_WITH_PLAN.contains(&name) => {
                Ok(Value::List(vec![Value::string("plan"), Value::Unknown]))
            }
            _ => return None,
        })
    }

    /// The folder that `get_parent_terragrunt_dir(name)` and its like mean.
    ///
    /// In an included file, it is that file's own folder. In any other, it is the folder of the
    /// only `include`, or of the one that is named.
    fn included_dir(
        &self,
        name: Option<&str>,
        includes: impl FnOnce() -> Option<Vec<Include>>,
    ) -> Result<PathBuf, Failure> {
        if self.is_included() {
            return Ok(folder_of(&self.file).to_owned());
        }

        let includes = includes().ok_or(Failure::NotKnown)?;
        let include = match &includes[..] {
            [] => return Ok(self.dir().to_owned()),
            [only] => Some(only),
            several => several.iter().find(|include| Some(&*include.name) == name),
        };
        Ok(folder_of(&include.ok_or(Failure::Invalid)?.context.file).to_owned())
    }

    fn repository(&self) -> Result<PathBuf, Failure> {
        top_of(self.dir()).ok_or(Failure::NotKnown)
    }

    fn find_above(&self, name: &str, fallback: Option<&str>) -> Outcome<'static> {
        let mut candidates = self
            .dir()
            .ancestors()
            .skip(1)
            .map(|folder| folder.join(name));

        match (candidates.find(|path| path.exists()), fallback) {
            (Some(found), _) => path_value(&path_clean::clean(found)),
            (None, Some(fallback)) => Ok(Value::string(fallback.to_owned())),
            (None, None) => Err(Failure::Invalid),
        }
    }
}
