//! The base commit's files in a temporary folder. The work tree and git's index are only read.
//!
//! A file that the pull request changes is written from git, and any other is a link to the work
//! tree, so a large repository costs little. What no commit has, such as installed modules and a
//! variable file that the job wrote, is no part of the change, and is linked too.

use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use rustc_hash::FxHashSet;
use tempfile::TempDir;

use crate::config::{TfvarsSearch, is_tfvars};
use crate::files::{self, git};
use crate::stack::Declarations;

pub struct Snapshot {
    _holder: TempDir,
    /// It has the name of the work tree's top, which Terragrunt's functions can ask for.
    pub top: PathBuf,
    pub work_tree: PathBuf,
    /// These two remember what they find, in either tree.
    pub declarations: Declarations,
    pub tfvars: TfvarsSearch,
}

/// One line of `git ls-tree`.
struct Tracked<'t> {
    kind: TrackedKind,
    id: &'t str,
    path: &'t str,
}

#[derive(Clone, Copy, PartialEq)]
enum TrackedKind {
    File,
    Link,
    Submodule,
}

impl<'t> Tracked<'t> {
    /// Reads `100644 blob ID<tab>PATH`. A path that would lead out of the folder gives nothing.
    fn parse(line: &'t str) -> Option<Tracked<'t>> {
        let (about, path) = line.split_once('\t')?;
        let mut words = about.split(' ');
        let kind = match words.next()? {
            "120000" => TrackedKind::Link,
            "160000" => TrackedKind::Submodule,
            _ => TrackedKind::File,
        };

        let id = words.next_back()?;
        let mut parts = Path::new(path).components();
        let stays_inside = parts.all(|part| matches!(part, Component::Normal(_)));
        stays_inside.then_some(Tracked { kind, id, path })
    }
}

impl Snapshot {
    /// The files of `commit`, in the repository whose top is `work_tree`.
    pub fn of(work_tree: &Path, commit: &str) -> Result<Snapshot> {
        let holder = files::private_folder().context("cannot make a temporary folder")?;
        let name = work_tree.file_name().unwrap_or("top".as_ref());
        let snapshot = Snapshot {
            top: holder.path().canonicalize()?.join(name),
            work_tree: work_tree.to_owned(),
            declarations: Declarations::default(),
            tfvars: TfvarsSearch::default(),
            _holder: holder,
        };

        let listing = git::paths(work_tree, &["ls-tree", "-z", "-r", commit])?;
        let tracked = Vec::from_iter(listing.iter().filter_map(|line| Tracked::parse(line)));

        // All the folders come first, so that nothing is ever written through a link.
        let mut folders = FxHashSet::from_iter([Path::new(".git")]);
        for file in &tracked {
            folders.extend(Path::new(file.path).ancestors().skip(1));
        }
        for folder in &folders {
            fs::create_dir_all(snapshot.top.join(folder))?;
        }

        snapshot.add_tracked(&tracked, commit)?;
        snapshot.add_untracked(&folders)?;
        Ok(snapshot)
    }

    fn add_tracked(&self, tracked: &[Tracked], commit: &str) -> Result<()> {
        let arguments = ["diff-index", "-z", "--name-only", commit, "--"];
        let changed = FxHashSet::from_iter(git::paths(&self.work_tree, &arguments)?);

        let mut from_git = Vec::new();
        for file in tracked {
            match file.kind {
                TrackedKind::Link => from_git.push(file),
                _ if !changed.contains(file.path) => self.link_to_work_tree(file.path)?,
                TrackedKind::File => from_git.push(file),
                // Its code is in another repository, and so counts as missing.
                TrackedKind::Submodule => {}
            }
        }

        let ids = Vec::from_iter(from_git.iter().map(|file| file.id));
        git::read_blobs(&self.work_tree, &ids, |position, content| {
            let file = from_git[position];
            let path = self.top.join(file.path);
            match file.kind {
                TrackedKind::Link => link(Path::new(&*String::from_utf8_lossy(content)), &path),
                _ => fs::File::create_new(path)?.write_all(content),
            }
        })
    }

    /// Links to the hidden and ignored files, and to the variable files, that git does not track. A
    /// new file of code that is not added yet is the change's own, so it is left out.
    fn add_untracked(&self, folders: &FxHashSet<&Path>) -> Result<()> {
        let untracked = ["ls-files", "-z", "--others", "--directory"];
        let ignored = [&untracked[..], &["--ignored", "--exclude-standard"]].concat();

        let mut paths = git::paths(&self.work_tree, &untracked)?;
        paths.retain(|path| {
            let name = Path::new(path).file_name().unwrap_or_default();
            name.to_string_lossy().starts_with('.') || is_tfvars(Path::new(path))
        });
        paths.extend(git::paths(&self.work_tree, &ignored)?);

        for path in &paths {
            let path = path.trim_end_matches('/');
            let folder = Path::new(path).parent().unwrap_or(Path::new(""));
            if folders.contains(folder) && self.top.join(path).symlink_metadata().is_err() {
                self.link_to_work_tree(path)?;
            }
        }
        Ok(())
    }

    fn link_to_work_tree(&self, path: &str) -> Result<()> {
        link(&self.work_tree.join(path), &self.top.join(path))
            .with_context(|| format!("cannot link to {path}"))
    }

    /// Where a path of the work tree is in the snapshot. It need not exist in either.
    pub fn counterpart(&self, path: &Path) -> Option<PathBuf> {
        let path = std::path::absolute(path).ok()?;
        let existing = path.ancestors().find(|above| above.is_dir())?;
        let real = existing.canonicalize().ok()?;

        let folder = self.top.join(real.strip_prefix(&self.work_tree).ok()?);
        Some(path_clean::clean(
            folder.join(path.strip_prefix(existing).ok()?),
        ))
    }
}

#[cfg(unix)]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

/// A link takes a privilege here, so a file is copied, and a folder is left out.
#[cfg(not(unix))]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    let target = files::folder_of(path).join(target);
    if target.is_file() {
        fs::copy(target, path)?;
    }
    Ok(())
}
