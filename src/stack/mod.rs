//! What is being looked at: a stack, its settings and its files.

mod commands;
mod location;
pub mod settings;

use std::path::PathBuf;

pub use commands::Commands;
pub use location::{BASELINE_NAME, Location, RECORD_NAME};

/// A stack's folder and files, and how to name them on a command line.
#[derive(Clone, Debug)]
pub struct Stack {
    /// Empty, unless it is one of several.
    pub name: String,
    pub dir: PathBuf,
    pub location: Location,
    pub commands: Commands,
}
