//! Finding the variable files that a plan is not known to have used.
//!
//! They are those of the stack's other environments. A saved plan does not name its `-var-file`,
//! so its own may be among them too.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::Config;
use super::folder::has_code;
use super::store::is_tfvars;
use crate::files::{self, git::top_of};
use crate::hcl::syntax::Body;

/// How many folders down they are looked for.
const NEARBY_DEPTH: usize = 3;

/// Looks through each folder once, for all the stacks below it. It misses files that are added later.
#[derive(Default)]
pub struct TfvarsSearch(Mutex<FxHashMap<PathBuf, Vec<PathBuf>>>);

impl TfvarsSearch {
    fn below(&self, dir: &Path) -> Vec<PathBuf> {
        let mut found = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let paths = found.entry(dir.to_owned());
        paths.or_insert_with(|| tfvars_below(dir)).clone()
    }
}

impl Config {
    /// The variable files in and below the stack's folder, and beside the `named` ones.
    pub(super) fn nearby_tfvars(&self, named: &[PathBuf]) -> Vec<PathBuf> {
        let mut nearby = tfvars_below(&self.dir);
        if self.unit_file.is_none() {
            for path in named {
                nearby.extend(siblings_of(path, &self.real_dir));
            }
        }
        nearby
    }

    /// The variable files around the stack's folder in its repository.
    pub fn distant_tfvars(&self, search: &TfvarsSearch) -> Vec<Body> {
        let Some(top) = top_of(&self.real_dir) else {
            return Vec::new();
        };
        let above = self.real_dir.ancestors();
        let above = above.take_while(|folder| folder.starts_with(&top));

        let mut paths: BTreeSet<PathBuf> = above.flat_map(|dir| search.below(dir)).collect();
        paths.retain(|path| !path.starts_with(&self.real_dir));
        self.readable_tfvars(&Vec::from_iter(paths))
    }

    /// The bodies of these variable files. One that cannot be read is no problem, as the engine was
    /// not asked to read it either.
    pub(super) fn readable_tfvars(&self, paths: &[PathBuf]) -> Vec<Body> {
        let numbers = Vec::from_iter(paths.iter().map(|path| self.files.read_tfvars(path)));
        let parsed = self.files.parse_all(&numbers).into_iter().flatten();
        parsed.map(|parsed| parsed.body).collect()
    }
}

/// The files that other environments would be given in place of this one.
///
/// `envs/dev.tfvars` has `envs/prod.tfvars`. `envs/dev/app.tfvars` also has `envs/prod/app.tfvars`,
/// and `envs/dev/dev.tfvars` has `envs/prod/prod.tfvars`.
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

fn name_of(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}

fn entries_of(folder: &Path) -> Vec<PathBuf> {
    let walk = walkdir::WalkDir::new(folder).min_depth(1).max_depth(1);
    let entries = walk.sort_by_file_name().into_iter().flatten();
    entries.map(walkdir::DirEntry::into_path).collect()
}

/// The variable files in and below a folder, but for those of other modules.
fn tfvars_below(dir: &Path) -> Vec<PathBuf> {
    let walk = walkdir::WalkDir::new(dir).max_depth(NEARBY_DEPTH);
    let visible = walk.sort_by_file_name().into_iter().filter_entry(|entry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
    });

    let mut paths = Vec::new();
    for entry in visible.flatten() {
        let path = entry.path();
        if is_tfvars(path) && (entry.depth() == 1 || !has_code(files::folder_of(path))) {
            paths.push(entry.into_path());
        }
    }
    paths
}
