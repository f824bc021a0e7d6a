//! Following module calls from the root module down, one level at a time.
//!
//! A folder is read once, however many calls lead to it:
//!
//! ```text
//! level   call                     path.module                position in `modules`
//! 0       (root)                   .                          0
//! 1       module.eu                modules/region             1
//! 1       module.us                modules/region             1
//! 2       module.eu.module.vpc     .terraform/modules/eu.vpc  2
//! 2       module.us.module.vpc     .terraform/modules/us.vpc  3
//! ```

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::Config;
use super::folder::Flavour;
use super::installed::{InstalledModule, installed_modules};
use super::load::ROOT;
use crate::hcl::syntax::{Block, Expr};

const MOST_LEVELS: usize = 32;
const MOST_CALLS: usize = 100_000;

const NOT_INSTALLED: &str = "is not installed; run terraform init";

/// One call of a module. The root module counts as the first.
struct ModuleCall {
    /// What its resources' addresses start with, as in `module.a.`.
    prefix: String,
    /// Its `path.module`.
    path: String,
    /// The folders of the modules that lead to it, without links.
    callers: Vec<PathBuf>,
}

impl Config {
    /// Reads the root module and all that it calls.
    pub(super) fn read_modules(&mut self, flavour: Flavour) {
        let installed = installed_modules(&self.working.data_path());
        let mut positions: FxHashMap<String, usize> = FxHashMap::default();
        let mut level = vec![ModuleCall {
            prefix: String::new(),
            path: ".".to_owned(),
            callers: Vec::new(),
        }];

        while !level.is_empty() {
            let mut new_paths = Vec::new();
            for call in &level {
                if !positions.contains_key(&call.path) {
                    positions.insert(call.path.clone(), positions.len());
                    new_paths.push(call.path.clone());
                }
            }
            self.add_modules(&new_paths, flavour);

            let mut next_level = Vec::new();
            for call in level {
                // Part of a module would mislead. The root stays, as its problem spoils all the
                // rest.
                let position = positions[&call.path];
                if self.modules[position].is_partial && position != ROOT {
                    continue;
                }
                self.by_prefix.insert(call.prefix.clone(), position);
                next_level.extend(self.calls_of(&call, &installed));

                let calls = self.by_prefix.len() + next_level.len();
                if call.callers.len() > MOST_LEVELS || calls > MOST_CALLS {
                    return self.spoil(format!(
                        "modules nest past {MOST_LEVELS} levels or {MOST_CALLS} calls"
                    ));
                }
            }
            level = next_level;
        }
    }

    /// The calls that one module makes. Each that cannot be followed is noted as a problem.
    fn calls_of(
        &mut self,
        caller: &ModuleCall,
        installed: &FxHashMap<String, InstalledModule>,
    ) -> Vec<ModuleCall> {
        let blocks = &self.modules[self.by_prefix[&caller.prefix]].calls;
        if blocks.is_empty() {
            return Vec::new();
        }
        let mut callers = caller.callers.clone();
        callers.extend(self.real_folder(&caller.path));

        let mut calls = Vec::new();
        let mut problems = Vec::new();
        for (name, block) in blocks {
            let prefix = format!("{}module.{name}.", caller.prefix);
            match self.path_of(block, &caller.path, installed.get(&prefix), &callers) {
                Ok(path) => calls.push(ModuleCall {
                    prefix,
                    path,
                    callers: callers.clone(),
                }),
                Err(cause) => {
                    let place = self.place(block.span);
                    problems.push(format!("{place}: {} {cause}", prefix.trim_end_matches('.')));
                }
            }
        }

        for message in problems {
            self.note(message);
        }
        calls.sort_by(|a, b| a.prefix.cmp(&b.prefix));
        calls
    }

    /// The `path.module` of the module that a block calls, or why it is not followed.
    fn path_of(
        &self,
        call: &Block,
        caller_path: &str,
        installed: Option<&InstalledModule>,
        callers: &[PathBuf],
    ) -> Result<String, &'static str> {
        let source = call.body.get("source").and_then(Expr::as_str);
        let source = source.unwrap_or_default().replace('\\', "/");
        let is_local = source.starts_with("./") || source.starts_with("../");

        let path = if is_local {
            let path = path_clean::clean(Path::new(caller_path).join(source));
            path.to_string_lossy().replace('\\', "/")
        } else {
            let installed = installed.ok_or(NOT_INSTALLED)?;
            if installed.is_outdated(call) && !self.takes_any_version {
                return Err("is installed at another version; run terraform init");
            }
            installed.dir.clone()
        };

        match self.real_folder(&path) {
            None if is_local => Err("has no folder at its source"),
            None => Err(NOT_INSTALLED),
            Some(folder) if callers.contains(&folder) => {
                Err("would call itself without end; correct its source")
            }
            Some(_) => Ok(path),
        }
    }

    fn real_folder(&self, path: &str) -> Option<PathBuf> {
        self.working.folders(path).first()?.canonicalize().ok()
    }
}
