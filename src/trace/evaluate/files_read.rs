//! The files that an evaluation reads, besides the modules' own, and whether they are among the
//! edited ones.

use std::path::PathBuf;

use rustc_hash::FxHashMap;

use crate::config::Config;
use crate::trace::amendment::Amendments;

/// A file or folder that the code looked at.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FileRead {
    Path(PathBuf),
    /// A part of the path is not known, as in `"params/${var.env}.yaml"`.
    Ending {
        ending: String,
        /// The folder that it lies under, if the start of the path shows one.
        under: Option<PathBuf>,
    },
}

/// The numbers of the amended files, by their real paths. A file has one for each way in which it
/// is read.
pub struct EditedFiles(FxHashMap<PathBuf, Vec<u32>>);

impl EditedFiles {
    pub fn of(amendments: &Amendments, config: &Config) -> EditedFiles {
        let mut by_path: FxHashMap<PathBuf, Vec<u32>> = FxHashMap::default();
        for number in amendments.files() {
            let file = config.files.get(number as usize);
            if let Some(real) = file.and_then(|file| file.path.canonicalize().ok()) {
                by_path.entry(real).or_default().push(number);
            }
        }
        EditedFiles(by_path)
    }

    /// Whether the file that was read may be an amended one, by whatever name or link. The one
    /// numbered `except` does not count.
    pub fn may_hold(&self, read: &FileRead, except: Option<u32>) -> bool {
        if self.0.is_empty() {
            return false;
        }

        match read {
            FileRead::Path(path) => {
                let numbers = path.canonicalize().ok().and_then(|real| self.0.get(&real));
                numbers
                    .into_iter()
                    .flatten()
                    .any(|number| Some(*number) != except)
            }
            FileRead::Ending { ending, under } => {
                let folder = under.as_ref().and_then(|under| under.canonicalize().ok());
                self.0.keys().any(|real| {
                    real.to_string_lossy().ends_with(ending)
                        && folder
                            .as_ref()
                            .is_none_or(|folder| real.starts_with(folder))
                })
            }
        }
    }
}
