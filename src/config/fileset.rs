//! The files that `fileset` finds.

use std::collections::BTreeSet;
use std::path::PathBuf;

use globset::GlobBuilder;

use crate::files;

/// No more files and folders than this are looked at.
const MOST_ENTRIES: usize = 100_000;

/// The files that match `pattern` in any of `folders`, each by its path from its folder, sorted.
pub fn matching(folders: &[PathBuf], pattern: &str) -> Result<Vec<String>, String> {
    let pattern = pattern.trim_start_matches("./");
    if pattern.starts_with('/') || pattern.split('/').any(|part| part == "..") {
        return Err("the pattern leaves its folder".to_owned());
    }

    let glob = GlobBuilder::new(pattern)
        .literal_separator(true)
        .empty_alternates(true)
        .build();
    let glob = glob.map_err(|error| error.to_string())?.compile_matcher();
    let depth = if pattern.contains("**") {
        usize::MAX
    } else {
        pattern.split('/').count()
    };

    let mut found = BTreeSet::new();
    for folder in folders.iter().filter(|folder| folder.is_dir()) {
        let walk = walkdir::WalkDir::new(folder)
            .max_depth(depth)
            .follow_links(true)
            .into_iter();
        let walk = walk.filter_entry(|entry| entry.file_name() != ".terragrunt-cache");

        for (count, entry) in walk.enumerate() {
            let entry = entry.map_err(|error| error.to_string())?;
            if count > MOST_ENTRIES {
                return Err(format!("the folder has more than {MOST_ENTRIES} entries"));
            }

            let name = files::portable(entry.path().strip_prefix(folder).unwrap_or(entry.path()));
            if entry.file_type().is_file() && glob.is_match(&name) {
                found.insert(name);
            }
        }
    }
    Ok(found.into_iter().collect())
}
