//! The files that the engine finds in a folder, with those that Terragrunt generates.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::Config;
use super::store::FileStore;
use super::terragrunt::GeneratedFile;

pub enum ListedFile<'c> {
    OnDisk(PathBuf),
    Generated {
        block: &'c GeneratedFile,
        /// Where Terragrunt wrote it when it last ran.
        last_written: PathBuf,
    },
}

impl ListedFile<'_> {
    /// Adds the file to the store, and gives its number.
    pub fn read(&self, store: &FileStore, name: &str) -> Result<usize, String> {
        let (block, last_written) = match self {
            ListedFile::OnDisk(path) => return store.read_hcl(path),
            ListedFile::Generated {
                block,
                last_written,
            } => (block, last_written),
        };

        let number = store.add_generated(name, &block.text(last_written));

        // Placeholders stand for what is not known, and may not fit where they are.
        let parses = || {
            store
                .parse(number)
                .is_ok_and(|parsed| parsed.unreadable.is_empty())
        };
        if !block.is_known() && !parses() {
            let place = &block.place;
            return Err(format!(
                "{place}: cannot work out what this generates; run terragrunt init"
            ));
        }
        Ok(number)
    }
}

impl Config {
    /// The files in a folder, by name. `path` is from the folder that the engine runs in.
    pub(super) fn list(&self, path: &str) -> Result<BTreeMap<String, ListedFile<'_>>, String> {
        let on_disk = self.working.files_in(path).map_err(|error| {
            let folder = self.working.locate(path);
            format!("cannot read {}: {error}", folder.display())
        })?;

        let mut listing = BTreeMap::new();
        for (name, path) in on_disk {
            listing.insert(name, ListedFile::OnDisk(path));
        }

        if let Some(unit) = &self.unit
            && path == "."
        {
            for (name, block) in &unit.generated {
                let is_skipped = block.yields_to_existing && listing.contains_key(name);
                if !is_skipped && !name.contains('/') {
                    let last_written = self.working.initialised.join(name);
                    let file = ListedFile::Generated {
                        block,
                        last_written,
                    };
                    listing.insert(name.clone(), file);
                }
            }
        }
        Ok(listing)
    }
}
