//! Terragrunt's cache, which is laid out as
//! `DIGEST OF THE UNIT'S PATH/DIGEST OF THE SOURCE/SUBFOLDER`.

use std::fs;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use sha1::{Digest, Sha1};

use super::source::RemoteSource;
use crate::config::folder::files_in;
use crate::config::installed::MANIFEST;

/// The file that holds the digest of the query that the source was downloaded with.
const VERSION_FILE: &str = ".terragrunt-source-version";

/// The file that lists what was copied from the unit's folder, by whole paths.
const COPY_LIST: &str = ".terragrunt-module-manifest";

/// One unit's part of the cache.
pub struct Cache {
    /// The folders that hold the unit's sources, the likeliest first.
    homes: Vec<PathBuf>,
}

fn digest(text: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(Sha1::digest(text))
}

fn folders_in(dir: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let mut folders: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    folders.sort();
    folders
}

impl Cache {
    pub fn of(real_dir: &Path, download_dir: Option<&str>) -> Cache {
        let own = digest(&real_dir.to_string_lossy().replace('\\', "/"));
        if let Some(shared) = download_dir {
            let homes = vec![real_dir.join(shared).join(own)];
            return Cache { homes };
        }

        // A cache inside the unit is the unit's own, even if the checkout has been moved since.
        let mut homes = folders_in(&real_dir.join(".terragrunt-cache"));
        homes.sort_by_key(|home| !home.ends_with(&own));
        Cache { homes }
    }

    /// The download of this very source and ref.
    pub fn download_of(&self, remote: &RemoteSource) -> Option<PathBuf> {
        let version = digest(&remote.query);
        let mut downloads = self.homes.iter().map(|home| home.join(digest(&remote.url)));

        downloads.find(|download| {
            fs::read(download.join(VERSION_FILE)).is_ok_and(|found| found == version.as_bytes())
                && download.join(&remote.subfolder).is_dir()
        })
    }

    /// The copy of a local source in which `init` installed modules.
    pub fn initialised_copy(&self, top: &Path, subfolder: &str, data_dir: &str) -> Option<PathBuf> {
        let own = digest(&format!(
            "file://{}",
            top.to_string_lossy().replace('\\', "/")
        ));

        // In a checkout that has been moved, the source's digest is another too.
        let mut copies: Vec<PathBuf> = self
            .homes
            .iter()
            .flat_map(|home| folders_in(home))
            .collect();
        if copies.len() > 1 {
            copies.retain(|copy| copy.ends_with(&own));
        }

        let mut working = copies.into_iter().map(|copy| copy.join(subfolder));
        working.find(|folder| folder.join(data_dir).join(MANIFEST).is_file())
    }
}

/// The files in a working folder that came from the unit, which may have changed or deleted them
/// since.
pub fn copied_from_unit(working: &Path) -> Vec<String> {
    let list = fs::read(working.join(COPY_LIST)).unwrap_or_default();
    let folder = working.file_name().unwrap_or_default().to_string_lossy();

    // The list is in Go's binary format, where no letter or dot follows a string.
    let is_listed = |name: &String| {
        let ending = format!("{folder}/{name}");
        memchr::memmem::find_iter(&list, &ending).any(|start| {
            let next = list.get(start + ending.len());
            !next.is_some_and(u8::is_ascii_graphic)
        })
    };
    let names = files_in(working).unwrap_or_default().into_keys();
    names.filter(is_listed).collect()
}
