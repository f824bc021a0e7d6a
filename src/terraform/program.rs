//! Which program plans a folder: the one that was named, or the one that its files suggest.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::files;

pub fn find(choice: Option<&str>, dir: &Path) -> Result<PathBuf> {
    let names = match choice {
        Some(name) => vec![name],
        None => likely_engines(dir),
    };

    let program = names.iter().find_map(|name| which::which(name).ok());
    program.with_context(|| {
        format!(
            "cannot find {} on PATH. Install it, or name it with --engine",
            names.join(" or ")
        )
    })
}

/// The programs to look for, the likeliest first.
pub(super) fn likely_engines(dir: &Path) -> Vec<&'static str> {
    if dir.join("terragrunt.hcl").exists() {
        return vec!["terragrunt"];
    }

    let lock = files::read_optional(&dir.join(".terraform.lock.hcl"))
        .ok()
        .flatten();
    let mut entries = std::fs::read_dir(dir).into_iter().flatten().flatten();
    let is_tofu = lock.is_some_and(|lock| lock.contains("registry.opentofu.org"))
        || entries.any(|entry| entry.file_name().to_string_lossy().contains(".tofu"));

    if is_tofu {
        vec!["tofu", "terraform"]
    } else {
        vec!["terraform", "tofu"]
    }
}
