//! How the base commit plans a stack. A pull request can change that as it can change the code.

use std::path::Path;

use super::snapshot::Snapshot;
use crate::config::{Config, Environment};
use crate::stack::{DeclaredStack, Stack};

/// What the base commit's `tftriage.toml` says of a stack.
pub enum DeclaredAtBase {
    /// Nothing declares the stack today, so there is no declaration to compare.
    Unchanged,
    Found(Environment),
    /// Only the pull request declares it.
    Missing,
}

impl DeclaredAtBase {
    /// `base_dir` is the stack's folder in the snapshot.
    pub fn find(stack: &Stack, base_dir: &Path, snapshot: &Snapshot) -> DeclaredAtBase {
        let today = snapshot.declarations.for_folder(&stack.dir);
        if !today.iter().any(|other| other.name == stack.name) {
            return DeclaredAtBase::Unchanged;
        }

        let before = snapshot.declarations.for_folder(base_dir);
        let workspace = stack
            .environment
            .as_ref()
            .and_then(|given| given.workspace.as_ref());
        let is_its_old_name = |old: &&DeclaredStack| {
            old.environment.workspace.as_ref() == workspace
                && today.iter().all(|now| now.name != old.name)
        };
        let old_names = Vec::from_iter(before.iter().filter(is_its_old_name));

        let same_name = before.iter().find(|old| old.name == stack.name);
        match (same_name, &old_names[..]) {
            (Some(old), _) | (None, &[old]) => DeclaredAtBase::Found(old.environment.clone()),
            _ => DeclaredAtBase::Missing,
        }
    }

    /// Today's environment, with what the base declares in the place of what is declared today.
    pub fn environment(
        &self,
        stack: &Stack,
        head: &Config,
        snapshot: &Snapshot,
    ) -> Option<Environment> {
        let mut environment = head.environment.clone();

        let declared = stack.environment.clone().unwrap_or_default();
        if let DeclaredAtBase::Found(before) = self
            && *before != declared
        {
            let environment = environment.get_or_insert_default();

            let files = &mut environment.var_files;
            let is_declared = |file: &_| declared.var_files.contains(file);
            let place = files.iter().position(is_declared).unwrap_or(files.len());
            files.retain(|file| !is_declared(file));
            files.splice(place..place, before.var_files.iter().cloned());

            let variables = &mut environment.env;
            variables.retain(|name, _| !declared.env.contains_key(name));
            variables.extend(before.env.clone());
        }

        // A file that the pull request adds gave the base nothing.
        let mut environment = environment?;
        environment.var_files.retain_mut(|file| {
            let today = head.real_dir.join(&file);
            let before = snapshot.counterpart(&today).unwrap_or(today);
            let exists = before.exists();
            if !file.is_relative() || file.starts_with("..") {
                *file = before;
            }
            exists
        });
        Some(environment)
    }
}
