//! What a stack gives its code from outside.

use std::collections::BTreeMap;
use std::path::PathBuf;

/// What one stack gives its code: all that differs between dev and prod of one folder.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Environment {
    /// The `-var-file` paths, from the stack's folder, weakest first.
    pub var_files: Vec<PathBuf>,
    /// The variables that `-var` sets.
    pub var_names: Vec<String>,
    pub workspace: Option<String>,
    /// The plan was made here and now, so without `workspace` it is of the one that is selected.
    pub is_planned_here: bool,
    /// Set for the engine, on top of this process's own environment variables.
    pub env: BTreeMap<String, String>,
}
