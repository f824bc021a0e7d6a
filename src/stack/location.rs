//! Where a stack keeps its two committed files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::files::{self, GENERATED_FOLDERS, Lock};

pub const RECORD_NAME: &str = "triage.tsv";
pub const BASELINE_NAME: &str = "ignore-changes.tsv";

#[derive(Clone, Debug)]
pub struct Location {
    pub record: PathBuf,
    /// Stacks that share a folder share this file, since it is about the code alone.
    pub baseline: PathBuf,
}

impl Location {
    pub fn at(record: PathBuf) -> Location {
        Location {
            baseline: record.with_file_name(BASELINE_NAME),
            record,
        }
    }

    /// Makes the folder ready to be written in, and keeps other runs from both files.
    pub fn lock(&self) -> Result<Lock> {
        let folder = files::folder_of(&self.record);
        let resolved = folder
            .canonicalize()
            .or_else(|_| std::path::absolute(folder))?;
        for name in GENERATED_FOLDERS {
            if resolved.components().any(|part| part.as_os_str() == *name) {
                bail!(
                    "{name} is generated, so a record in it would be lost. Name another place with \
                     --record-file."
                );
            }
        }

        std::fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        files::lock(&[&self.record, &self.baseline])
    }

    /// The `.gitattributes` beside the record, if it has git keep both sides of a conflict in it.
    pub fn union_merge_setting(&self) -> Option<PathBuf> {
        let path = self.record.with_file_name(".gitattributes");
        let text = files::read_optional(&path).ok()??;

        let is_about_the_record =
            |line: &str| line.contains("merge=union") && line.contains(".tsv");
        text.lines().any(is_about_the_record).then_some(path)
    }
}

/// `triage.prod.tsv`, for `triage.tsv` and `prod`.
pub fn with_label(file_name: &Path, label: &str) -> PathBuf {
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_.".contains(letter);
    let label = label.replace(|letter| !is_plain(letter), "-");

    let extension = file_name.extension().unwrap_or_default().to_string_lossy();
    file_name.with_extension(format!("{label}.{extension}").trim_end_matches('.'))
}
