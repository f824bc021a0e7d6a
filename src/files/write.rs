//! Replacing a file so that it is whole or as it was, and keeping other runs out meanwhile.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::folder_of;
use crate::signals::SignalGuard;

/// Replaces a file in one step. It writes through a symbolic link, and keeps the file's
/// permissions and owner.
pub fn replace(path: &Path, text: &str) -> Result<()> {
    let written = write_beside_and_rename(&link_target(path), text);
    written.with_context(|| format!("cannot write {}", path.display()))
}

fn write_beside_and_rename(target: &Path, text: &str) -> io::Result<()> {
    // A signal would end the program before the draft's destructor removed it.
    let _signals = SignalGuard::new();

    let mut draft =
        tempfile::Builder::new().make_in(folder_of(target), |path| File::create_new(path))?;
    if let Ok(old) = fs::metadata(target) {
        keep_owner(draft.as_file(), &old);
        draft.as_file().set_permissions(old.permissions())?;
    }

    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist(target)?;
    Ok(())
}

/// Gives the draft the old file's owner and group. Only root can give a file away, but any member
/// of its group can keep that.
#[cfg(unix)]
fn keep_owner(draft: &File, old: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};

    if fchown(draft, Some(old.uid()), Some(old.gid())).is_err() {
        let _ = fchown(draft, None, Some(old.gid()));
    }
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &fs::Metadata) {}

/// The file that `path` leads to, which need not exist yet.
fn link_target(path: &Path) -> PathBuf {
    const LINKS: usize = 40;

    let mut target = path.to_owned();
    for _ in 0..LINKS {
        let Ok(next) = fs::read_link(&target) else {
            break;
        };
        target = folder_of(&target).join(next);
    }
    target
}

/// Held until it is dropped.
pub struct Lock {
    _folders: Vec<File>,
}

/// Keeps other runs from writing these files, by whatever links they reach them.
pub fn lock(paths: &[&Path]) -> Result<Lock> {
    let mut folders = Vec::new();
    for path in paths {
        let target = link_target(path);
        let folder = folder_of(&target).canonicalize();
        folders.push(folder.with_context(|| format!("cannot lock {}", path.display()))?);
    }

    // Runs that lock in one order cannot wait for each other.
    folders.sort();
    folders.dedup();

    let mut held = Vec::new();
    for folder in &folders {
        held.push(
            lock_folder(folder).with_context(|| format!("cannot lock {}", folder.display()))?,
        );
    }
    Ok(Lock { _folders: held })
}

fn lock_folder(folder: &Path) -> io::Result<File> {
    // Only Unix can lock the folder itself, which leaves nothing behind.
    let file = if cfg!(unix) {
        File::open(folder)?
    } else {
        File::create(folder.join(".tftriage.lock"))?
    };
    file.lock()?;
    Ok(file)
}
