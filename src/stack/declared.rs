//! From `[[stack]]` declarations to one name and one folder for each stack.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use rustc_hash::FxHashMap;

use super::settings::{FILE_NAME, StackDeclaration};
use crate::config::{Environment, has_code};
use crate::files::{self, CACHE_FOLDERS};
use crate::model::Pattern;

/// One stack that a declaration gives.
#[derive(Clone, Debug)]
pub struct DeclaredStack {
    pub name: String,
    /// What tells its record from those of the others in its folder.
    pub label: String,
    /// Absolute.
    pub folder: PathBuf,
    pub owner: Option<String>,
    pub environment: Environment,
}

/// The stacks of one declaration in the file in `home`. Names are paths from `top`.
///
/// | `dir` | `name` | gives |
/// |---|---|---|
/// | `app` | | `app` |
/// | `app` | `prod` | `prod` |
/// | `live/*` | | `live/api`, `live/db` |
/// | `live/*` | `prod` | `live/api/prod`, `live/db/prod` |
pub fn expand(declaration: &StackDeclaration, home: &Path, top: &Path) -> Vec<DeclaredStack> {
    let is_pattern = declaration.dir.contains(['*', '?']);
    let folders = if is_pattern {
        folders_of_code(home, &declaration.dir)
    } else {
        vec![home.join(&declaration.dir)]
    };

    let mut stacks = Vec::new();
    for folder in folders {
        let folder = PathBuf::from(files::portable(&folder));
        let path = path_from(top, &folder);
        let name = match &declaration.name {
            Some(name) if is_pattern => format!("{path}/{name}"),
            Some(name) => name.clone(),
            None => path,
        };

        stacks.push(DeclaredStack {
            label: declaration.name.clone().unwrap_or_else(|| name.clone()),
            name,
            folder,
            owner: declaration.owner.clone(),
            environment: Environment {
                var_files: declaration.var_files.clone(),
                workspace: declaration.workspace.clone(),
                env: declaration.env.clone(),
                ..Environment::default()
            },
        });
    }
    stacks
}

/// Refuses a declaration that names no folder. Otherwise a typo in `dir` would take a stack out of
/// the gate.
pub fn ensure_found(
    declaration: &StackDeclaration,
    stacks: &[DeclaredStack],
    home: &Path,
) -> Result<()> {
    ensure!(
        !stacks.is_empty() && stacks.iter().all(|stack| stack.folder.is_dir()),
        "{}: the [[stack]] with dir = {:?} names no folder of code. It is read from the folder of \
         that file; correct it.",
        home.join(FILE_NAME).display(),
        declaration.dir
    );
    Ok(())
}

/// Refuses a name that is no path, and two stacks of one name, which would share their plan, their
/// result and their decisions.
pub fn ensure_distinct(stacks: &[DeclaredStack]) -> Result<()> {
    let mut by_name: FxHashMap<String, &DeclaredStack> = FxHashMap::default();

    for stack in stacks {
        let is_path =
            !stack.name.trim().is_empty() && !stack.name.split('/').any(|part| part == "..");
        ensure!(
            is_path && !stack.name.starts_with('/'),
            "{FILE_NAME}: a [[stack]] is named {:?}. Give it a name that could be a folder's.",
            stack.name
        );

        // Some file systems do not tell letter case apart.
        if let Some(other) = by_name.insert(stack.name.to_lowercase(), stack) {
            bail!(
                "{FILE_NAME}: two stacks are named {}. Give each [[stack]] a name of its own.",
                other.name
            );
        }
    }
    Ok(())
}

/// The path from `top` to `folder`, such as `live/app`, or `.` for `top` itself.
pub fn path_from(top: &Path, folder: &Path) -> String {
    let path = files::portable(folder.strip_prefix(top).unwrap_or(folder));
    if path.is_empty() {
        ".".to_owned()
    } else {
        path
    }
}

/// The folders with code that match `pattern`, from `home`. `*` and `?` stay within one name, and
/// `**` is any number of folders.
fn folders_of_code(home: &Path, pattern: &str) -> Vec<PathBuf> {
    let mut folders = vec![home.to_owned()];

    for part in pattern.split(['/', '\\']).filter(|part| !part.is_empty()) {
        folders = folders
            .iter()
            .flat_map(|folder| step_into(folder, part))
            .collect();
    }

    folders.retain(|folder| has_code(folder) || folder.join("terragrunt.hcl").is_file());
    folders.sort();
    folders.dedup();
    folders
}

fn step_into(folder: &Path, part: &str) -> Vec<PathBuf> {
    if !part.contains(['*', '?']) {
        return vec![folder.join(part)];
    }

    let pattern = Pattern::new(part);
    let walk = match part {
        "**" => walkdir::WalkDir::new(folder),
        _ => walkdir::WalkDir::new(folder).min_depth(1).max_depth(1),
    };
    let entries = walk.into_iter().filter_entry(|entry| {
        let name = entry.file_name().to_string_lossy();
        let is_hidden = name.starts_with('.') || CACHE_FOLDERS.contains(&&*name);
        entry.depth() == 0 || (!is_hidden && pattern.matches(&name))
    });

    let paths = entries.flatten().map(walkdir::DirEntry::into_path);
    paths.filter(|path| path.is_dir()).collect()
}
