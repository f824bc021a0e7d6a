//! The folder that the engine runs in, and which files in it are code.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::files;

/// Which files are code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavour {
    /// `.tf` files alone.
    Terraform,
    /// `.tofu` files too, each in place of the `.tf` file of its name, as OpenTofu reads them.
    Either,
}

const CODE_ENDINGS: [&str; 4] = [".tf", ".tf.json", ".tofu", ".tofu.json"];

/// The name of a code file, without its ending.
pub fn stem(name: &str) -> Option<&str> {
    if name.starts_with('.') {
        return None;
    }
    let mut endings = CODE_ENDINGS.iter();
    endings.find_map(|ending| name.strip_suffix(ending))
}

pub fn is_override(name: &str) -> bool {
    stem(name).is_some_and(|stem| stem == "override" || stem.ends_with("_override"))
}

/// Those of a folder's files that the engine reads, in its order: override files come last.
pub fn code_among<T>(mut by_name: BTreeMap<String, T>, flavour: Flavour) -> Vec<(String, T)> {
    let mut names: Vec<String> = by_name.keys().cloned().collect();
    names.retain(|name| is_read(name, &by_name, flavour));
    names.sort_by_key(|name| is_override(name));

    let names = names.iter();
    names
        .filter_map(|name| by_name.remove_entry(name))
        .collect()
}

fn is_read<T>(name: &str, folder: &BTreeMap<String, T>, flavour: Flavour) -> bool {
    let Some(stem) = stem(name) else {
        return false;
    };
    let ending = &name[stem.len()..];
    if ending.starts_with(".tofu") {
        return flavour == Flavour::Either;
    }

    let tofu_name = format!("{stem}{}", ending.replace("tf", "tofu"));
    flavour == Flavour::Terraform || !folder.contains_key(&tofu_name)
}

/// The paths of the files in a folder, by name.
pub fn files_in(dir: &Path) -> io::Result<BTreeMap<String, PathBuf>> {
    let mut by_name = BTreeMap::new();
    for entry in fs::read_dir(dir)? {
        let entry = entry?;
        let path = entry.path();
        let kind = entry.file_type()?;
        let is_folder = kind.is_dir() || (kind.is_symlink() && path.is_dir());
        if !is_folder {
            by_name.insert(entry.file_name().to_string_lossy().into_owned(), path);
        }
    }
    Ok(by_name)
}

pub fn has_code(dir: &Path) -> bool {
    files_in(dir).is_ok_and(|files| files.keys().any(|name| stem(name).is_some()))
}

/// Whether the text of the code in a folder holds this word.
pub fn mentions(dir: &Path, word: &str) -> bool {
    let found = files_in(dir).unwrap_or_default();
    let code = found.iter().filter(|(name, _)| stem(name).is_some());
    let mut texts = code.filter_map(|(_, path)| files::read_optional(path).ok().flatten());
    texts.any(|text| text.contains(word))
}

/// Where the files are that the engine sees.
///
/// Terraform runs in the stack's folder. Terragrunt runs it in a copy of the source, with the
/// unit's own files copied on top. That copy may be old, so paths are led back to the originals.
#[derive(Debug, Default)]
pub struct WorkingFolder {
    /// Where the root module's code is.
    pub code: PathBuf,
    /// The folder of a Terragrunt unit that has a `source`, whose files are copied on top of
    /// `code`.
    pub on_top: Option<PathBuf>,
    /// Where `init` ran, which is where it installed modules.
    pub initialised: PathBuf,
    /// `.terraform`, or what `TF_DATA_DIR` says.
    pub data_dir: String,
    /// Files at the top of `code` that are left over from an earlier run.
    pub left_over: Vec<String>,
}

impl WorkingFolder {
    /// The engine runs in `dir` itself.
    pub fn in_place(dir: &Path, data_dir: String) -> WorkingFolder {
        WorkingFolder {
            code: dir.to_owned(),
            initialised: dir.to_owned(),
            data_dir,
            ..WorkingFolder::default()
        }
    }

    /// The path of `.terraform`.
    pub fn data_path(&self) -> PathBuf {
        self.initialised.join(&self.data_dir)
    }

    /// Where a path that the code names may be, weakest first.
    fn layers(&self, path: &str) -> Vec<PathBuf> {
        let plain = PathBuf::from(files::portable(Path::new(path)));
        if plain.starts_with(files::portable(Path::new(&self.data_dir))) {
            return vec![self.initialised.join(path)];
        }

        let mut layers = vec![self.code.join(path)];
        if let Some(unit) = &self.on_top
            && plain.is_relative()
            && !plain.starts_with("..")
        {
            layers.push(unit.join(path));
        }
        layers
    }

    /// The file or folder that the engine finds at this path. It need not exist.
    pub fn locate(&self, path: &str) -> PathBuf {
        let mut layers = self.layers(path);
        let strongest = layers.iter().rposition(|layer| layer.exists());
        layers.swap_remove(strongest.unwrap_or(0))
    }

    /// The folders whose files the engine finds at this path, weakest first.
    pub fn folders(&self, path: &str) -> Vec<PathBuf> {
        let mut layers = self.layers(path);
        layers.retain(|layer| layer.is_dir());
        layers
    }

    /// The files that the engine finds in the folder at this path, by name.
    pub fn files_in(&self, path: &str) -> io::Result<BTreeMap<String, PathBuf>> {
        let mut by_name = BTreeMap::new();
        for folder in self.folders(path) {
            let mut found = files_in(&folder)?;
            if folder == self.code {
                found.retain(|name, _| !self.left_over.contains(name));
            }
            by_name.append(&mut found);
        }
        Ok(by_name)
    }
}
