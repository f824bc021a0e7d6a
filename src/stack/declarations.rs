//! Looking up the declared stacks of many folders. One pattern can declare hundreds, so it is expanded once.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::Estate;
use super::declared::DeclaredStack;
use super::settings::FILE_NAME;
use crate::files::git;

type ByFolder = FxHashMap<PathBuf, Vec<DeclaredStack>>;

/// What is declared in and above each folder with a `tftriage.toml`. It misses later changes to the files.
#[derive(Default)]
pub struct Declarations(Mutex<FxHashMap<PathBuf, ByFolder>>);

impl Declarations {
    /// The stacks that are declared for this very folder. Settings with a mistake declare none.
    pub fn for_folder(&self, dir: &Path) -> Vec<DeclaredStack> {
        let Ok(folder) = dir.canonicalize() else {
            return Vec::new();
        };
        let top = git::top_of(&folder).unwrap_or_else(|| folder.clone());
        let mut above = folder.ancestors().take_while(|at| at.starts_with(&top));
        let Some(home) = above.find(|at| at.join(FILE_NAME).is_file()) else {
            return Vec::new();
        };

        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let declared = known.entry(home.to_owned()).or_insert_with(|| read(home));
        declared.get(&folder).cloned().unwrap_or_default()
    }
}

fn read(home: &Path) -> ByFolder {
    let mut by_folder = ByFolder::default();
    let declared = Estate::open(home, None).and_then(|estate| estate.all_declared());
    for stack in declared.unwrap_or_default() {
        by_folder
            .entry(stack.folder.clone())
            .or_default()
            .push(stack);
    }
    by_folder
}
