//! Files that several folders share through symbolic links. An edit to one would reach code that is not evaluated.

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::config::is_setting;
use crate::hcl::syntax::{File, Ownership};

/// How deep below the stack's parent folder links are looked for.
const DEPTH: usize = 3;
/// The most entries that are looked at there.
const ENTRIES: usize = 20_000;

pub struct Links {
    /// The stack's folder, with no links in its path.
    dir: PathBuf,
    /// What the links in and beside that folder lead to.
    targets: OnceCell<Vec<PathBuf>>,
    /// The answers so far, by the file's path.
    answers: RefCell<FxHashMap<PathBuf, bool>>,
}

impl Links {
    pub fn around(dir: &Path) -> Links {
        let dir = if dir.as_os_str().is_empty() {
            Path::new(".")
        } else {
            dir
        };
        Links {
            dir: dir.canonicalize().unwrap_or_else(|_| dir.to_owned()),
            targets: OnceCell::new(),
            answers: RefCell::default(),
        }
    }

    /// Whether the file is reached through a link, or a link nearby leads to it or to its folder.
    pub fn is_linked(&self, file: &File) -> bool {
        if let Some(&known) = self.answers.borrow().get(&file.path) {
            return known;
        }

        let is_linked = self.has_link(file);
        self.answers
            .borrow_mut()
            .insert(file.path.clone(), is_linked);
        is_linked
    }

    fn has_link(&self, file: &File) -> bool {
        // Whoever reads a file of settings, by whatever name, is evaluated too.
        if file.ownership == Ownership::Shared && is_setting(file) {
            return false;
        }
        let Ok(real) = file.path.canonicalize() else {
            return false;
        };
        if !real.starts_with(&self.dir) {
            return true;
        }

        let targets = self.targets.get_or_init(|| self.find_targets());
        targets.iter().any(|target| real.starts_with(target))
    }

    fn find_targets(&self) -> Vec<PathBuf> {
        let parent = self.dir.parent().unwrap_or(&self.dir);
        let entries = walkdir::WalkDir::new(parent).max_depth(DEPTH).into_iter();
        let visible = entries.filter_entry(|entry| {
            entry.depth() == 0
                || entry.path() == self.dir
                || !entry.file_name().to_string_lossy().starts_with('.')
        });

        let links = visible
            .take(ENTRIES)
            .flatten()
            .filter(|entry| entry.path_is_symlink());
        let targets = links.filter_map(|link| link.path().canonicalize().ok());

        // A link to the whole stack is only another name for it.
        targets
            .filter(|target| target.starts_with(&self.dir) && *target != self.dir)
            .collect()
    }
}
