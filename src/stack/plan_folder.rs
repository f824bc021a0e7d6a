//! A folder of plans, as `--keep-json` and Terragrunt's `--json-out-dir` write it.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::files::{self, Input};
use crate::plan::{Extent, PlanSet};

const NORMAL_NAMES: [&str; 2] = ["plan.json", "tfplan.json"];
pub const NO_REFRESH_NAME: &str = "no-refresh.json";
pub const REFRESH_ONLY_NAME: &str = "refresh-only.json";

/// The plans under `root`, by the path of their folder from there.
pub fn find(root: &Path) -> Result<BTreeMap<PathBuf, PlanSet<PathBuf>>> {
    let mut found: BTreeMap<PathBuf, PlanSet<PathBuf>> = BTreeMap::new();

    for entry in files::walk_through_links(root) {
        let path = entry?;
        let name = path
            .file_name()
            .and_then(|name| name.to_str())
            .unwrap_or_default();
        if !NORMAL_NAMES.contains(&name) && ![NO_REFRESH_NAME, REFRESH_ONLY_NAME].contains(&name) {
            continue;
        }

        let folder = path.parent().unwrap_or(root);
        let plans = found
            .entry(folder.strip_prefix(root).unwrap_or(folder).to_owned())
            .or_default();
        let slot = match name {
            NO_REFRESH_NAME => &mut plans.no_refresh,
            REFRESH_ONLY_NAME => &mut plans.refresh_only,
            _ => &mut plans.normal,
        };
        ensure!(
            slot.replace(path.clone()).is_none(),
            "{} holds both plan.json and tfplan.json. Remove the older one.",
            folder.display()
        );
    }
    Ok(found)
}

/// Puts an empty plan in the place of any earlier ones. Should planning fail, whoever reads the
/// folder next then gets an error, where an old plan or none at all could pass.
pub fn clear(folder: &Path) -> Result<()> {
    remove(&folder.join(NO_REFRESH_NAME))?;
    remove(&folder.join(REFRESH_ONLY_NAME))?;
    save(folder, NORMAL_NAMES[0], &[])
}

/// Saves the plans. `at_best` is what their run showed of them, which OpenTofu's plans do not say.
pub fn keep(
    plans: &PlanSet<Input>,
    at_best: Extent,
    is_refreshed: bool,
    folder: &Path,
) -> Result<()> {
    let mark: &[u8] = match at_best {
        Extent::Errored => b",\"errored\":true",
        Extent::Partial => b",\"complete\":false",
        Extent::Whole | Extent::RefreshOnly => b"",
    };
    let normal_name = if is_refreshed {
        NORMAL_NAMES[0]
    } else {
        NO_REFRESH_NAME
    };

    let named = [
        (normal_name, &plans.normal),
        (NO_REFRESH_NAME, &plans.no_refresh),
        (REFRESH_ONLY_NAME, &plans.refresh_only),
    ];
    for (name, plan) in named {
        if let Some(plan) = plan {
            let bytes = plan.bytes();
            let end = memchr::memrchr(b'}', bytes).unwrap_or(bytes.len());
            save(folder, name, &[&bytes[..end], mark, &bytes[end..]])?;
        }
    }

    if plans.normal.is_none() || !is_refreshed {
        remove(&folder.join(NORMAL_NAMES[0]))?;
    }
    Ok(())
}

fn remove(path: &Path) -> Result<()> {
    match std::fs::remove_file(path) {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
            Err(error).with_context(|| format!("cannot remove {}", path.display()))
        }
        _ => Ok(()),
    }
}

fn save(folder: &Path, name: &str, parts: &[&[u8]]) -> Result<()> {
    let path = folder.join(name);
    let write = || -> std::io::Result<()> {
        std::fs::create_dir_all(folder)?;

        // A temporary file is readable by its owner alone, and stays so.
        let mut private = tempfile::NamedTempFile::new_in(folder)?;
        for part in parts {
            private.write_all(part)?;
        }
        private.persist(&path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
