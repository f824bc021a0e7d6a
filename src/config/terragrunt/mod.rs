//! A Terragrunt unit: what its files say, and where that puts its code.
//!
//! The files themselves are evaluated in `trace::evaluate::terragrunt`, which fills in a [`Unit`].

mod cache;
mod context;
mod generated;
mod source;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Environment;
use super::folder::WorkingFolder;
use crate::hcl::syntax::Span;
use cache::Cache;
pub use context::{FileContext, Include, MergeStrategy};
pub use generated::GeneratedFile;
use source::UnitSource;

pub const UNIT_FILE: &str = "terragrunt.hcl";

/// Where a Terragrunt stack leaves the `values` of a unit that it generates.
pub const VALUES_FILE: &str = "terragrunt.values.hcl";

/// The file that makes `dir` a unit, if it is one.
pub(super) fn unit_file(dir: &Path) -> Option<PathBuf> {
    let names = [UNIT_FILE, "terragrunt.hcl.json"];
    let mut paths = names.into_iter().map(|name| dir.join(name));
    paths.find(|path| path.symlink_metadata().is_ok())
}

/// What a unit's files come to, once they are evaluated.
#[derive(Debug, Default)]
pub struct Unit {
    /// The files that are merged into it, its own among them.
    pub includes: Vec<PathBuf>,
    /// The `source` of its `terraform` block.
    pub source: Option<WrittenValue>,
    pub download_dir: Option<String>,
    /// What its `generate` blocks write, by file name.
    pub generated: BTreeMap<String, GeneratedFile>,
    /// What `extra_arguments` adds to a plan.
    pub extra: Environment,
    /// Some of `extra_arguments` could not be worked out, so there may be more.
    pub has_unknown_arguments: bool,
}

/// A value, and where it is written, as in `terragrunt.hcl:3`.
#[derive(Debug)]
pub struct WrittenValue {
    pub text: String,
    pub span: Span,
    pub place: String,
}

/// Where a unit's files are.
pub struct UnitFolders {
    pub folder: WorkingFolder,
    /// The top of a remote source, in the cache.
    pub download: Option<PathBuf>,
}

impl Unit {
    /// Finds the folders in which the unit at `dir` has its code and runs. `real_dir` is `dir` as
    /// Terragrunt knows it. An error is a sentence for the user.
    pub(super) fn find_folders(
        &self,
        dir: &Path,
        real_dir: &Path,
        data_dir: String,
    ) -> Result<UnitFolders, String> {
        let cache = Cache::of(real_dir, self.download_dir.as_deref());

        let mut folder = WorkingFolder::in_place(dir, data_dir);
        let mut download = None;

        let Some(written) = &self.source else {
            // Terragrunt 1.0 copies even a unit that has no source. Older ones run in place.
            if let Some(copy) = cache.initialised_copy(real_dir, "", &folder.data_dir) {
                folder.initialised = copy;
            }
            return Ok(UnitFolders { folder, download });
        };
        let place = &written.place;

        match UnitSource::parse(&written.text) {
            UnitSource::Local { top, subfolder } => {
                let top = path_clean::clean(real_dir.join(top));
                folder.code = top.join(&subfolder);
                if !folder.code.is_dir() {
                    return Err(format!("{place}: the unit has no folder at its source"));
                }
                if let Some(copy) = cache.initialised_copy(&top, &subfolder, &folder.data_dir) {
                    folder.initialised = copy;
                }
            }
            UnitSource::Remote(remote) => {
                let top = cache.download_of(&remote).ok_or_else(|| {
                    format!("{place}: this source is not downloaded; run terragrunt init")
                })?;
                folder.code = top.join(&remote.subfolder);
                folder.initialised = folder.code.clone();
                folder.left_over = cache::copied_from_unit(&folder.code);
                download = Some(top);
            }
        }
        folder.on_top = Some(dir.to_owned());
        Ok(UnitFolders { folder, download })
    }
}
