//! The `tftriage.toml` files of a repository, each read once, and which of them count for a folder.
//!
//! ```text
//! tftriage.toml             counts for live/api and live/db
//! live/tftriage.toml        counts for both too
//! live/api/tftriage.toml    is live/api's own
//! ```

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::settings::Settings;
use crate::files::git;

/// Whether a stack has its folder to itself.
#[derive(Clone, Copy, PartialEq)]
pub enum Sharing {
    Alone,
    WithOthers,
}

pub struct SettingsFiles {
    /// `--dir` as it was given, and the same as an absolute path.
    dir: PathBuf,
    folder: PathBuf,
    /// No file above this folder counts.
    top: PathBuf,
    /// Each folder that was looked in. One without a file has empty settings.
    by_home: BTreeMap<PathBuf, Settings>,
}

impl SettingsFiles {
    pub fn new(dir: &Path, folder: &Path, top: &Path) -> SettingsFiles {
        SettingsFiles {
            dir: dir.to_owned(),
            folder: folder.to_owned(),
            top: top.to_owned(),
            by_home: BTreeMap::new(),
        }
    }

    /// The rules of every file from the top down to `folder`.
    pub fn in_force(&mut self, folder: &Path, sharing: Sharing) -> Result<Settings> {
        let own_top = git::top_of(folder).unwrap_or_else(|| folder.to_owned());

        let mut homes: Vec<PathBuf> = Vec::new();
        for home in folder.ancestors().chain(self.folder.ancestors()) {
            let counts = home.starts_with(&self.top) || home.starts_with(&own_top);
            if counts && !homes.iter().any(|seen| seen == home) {
                homes.push(home.to_owned());
            }
        }

        let mut settings = Settings::default();
        for home in homes.iter().rev() {
            // The rules so far are from the folders above, and so are other stacks' too.
            if home == folder {
                settings.share_all();
            }
            settings.add(self.read(home)?);
        }

        if sharing == Sharing::WithOthers {
            settings.share_all();
        }
        Ok(settings)
    }

    /// The file in the folder `home`, alone.
    pub fn read(&mut self, home: &Path) -> Result<&Settings> {
        if !self.by_home.contains_key(home) {
            // A message names the file as the user would.
            let spelled = match home.strip_prefix(&self.folder) {
                Ok(path) => self.dir.join(path),
                Err(_) => home.to_owned(),
            };
            let settings = Settings::of_folder(&spelled)?;
            self.by_home.insert(home.to_owned(), settings);
        }
        Ok(&self.by_home[home])
    }

    /// The files that have been read so far, each with its folder.
    pub fn all_read(&self) -> impl Iterator<Item = (&PathBuf, &Settings)> {
        self.by_home.iter()
    }

    pub fn has_rules_above_dir(&self) -> bool {
        self.all_read().any(|(home, settings)| {
            let has_rules = !settings.accept.is_empty() || !settings.secrets.hide.is_empty();
            has_rules && !home.starts_with(&self.folder)
        })
    }
}
