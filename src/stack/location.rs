//! Where a stack keeps its record.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use crate::files::{self, GENERATED_FOLDERS};

pub const RECORD_NAME: &str = "triage.tsv";
pub const BASELINE_NAME: &str = "ignore-changes.tsv";

/// Where a stack's two files are.
#[derive(Clone, Debug)]
pub struct Location {
    pub record: PathBuf,
    pub count: PathBuf,
}

impl Location {
    pub fn at(record: PathBuf) -> Location {
        Location {
            count: record.with_file_name(BASELINE_NAME),
            record,
        }
    }

    /// Makes the folder ready to be written in, and keeps other runs out of it.
    pub fn lock(&self) -> Result<std::fs::File> {
        let folder = files::folder_of(&self.record);
        let resolved = folder
            .canonicalize()
            .or_else(|_| std::path::absolute(folder))?;
        let generated = GENERATED_FOLDERS
            .iter()
            .find(|name| resolved.components().any(|part| part.as_os_str() == **name));
        if let Some(name) = generated {
            bail!(
                "{name} is generated, so a record in it would be lost. Name another place with --record-file."
            );
        }
        std::fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        files::lock(folder)
    }

    /// Git calls edits on neighbouring lines a conflict. With `merge=union` it keeps both versions of
    /// each line, which reading the record then folds. Returns the file, if it had to be written.
    pub fn allow_merges(&self) -> Result<Option<PathBuf>> {
        let folder = files::folder_of(&self.record);
        let path = self.record.with_file_name(".gitattributes");
        let name = self
            .record
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .replace(' ', "[[:space:]]");
        let old = files::read_optional(&path)?.unwrap_or_default();
        if old.contains(&name)
            || !folder
                .canonicalize()?
                .ancestors()
                .any(|folder| folder.join(".git").exists())
        {
            return Ok(None);
        }
        let separator = if old.is_empty() || old.ends_with('\n') {
            ""
        } else {
            "\n"
        };
        files::replace(&path, &format!("{old}{separator}/{name} merge=union\n"))?;
        Ok(Some(path))
    }
}
