//! The files that an evaluation reads, besides the modules' own.

use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Opened {
    Path(PathBuf),
    /// Only the end of the path is known, as in `"${var.env}.yaml"`.
    Ending(String),
}

impl Opened {
    /// By whatever name or link.
    pub fn may_be(&self, file: &Path) -> bool {
        match self {
            Opened::Path(path) => same_file::is_same_file(path, file).unwrap_or(false),
            Opened::Ending(ending) => file
                .canonicalize()
                .is_ok_and(|real| real.to_string_lossy().ends_with(ending)),
        }
    }
}
