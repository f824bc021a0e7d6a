//! What is being looked at. A stack is one state: a folder of code, in one environment.

mod commands;
mod declarations;
mod declared;
mod estate;
mod location;
pub mod plan_folder;
pub mod settings;
mod settings_files;
mod shard;

use std::path::PathBuf;

pub use commands::Commands;
pub(crate) use declarations::Declarations;
pub(crate) use declared::DeclaredStack;
pub use estate::{Estate, Reach};
pub use location::{Location, RECORD_NAME};
pub use shard::Shard;

use crate::config::Environment;
use settings::Settings;

/// The name under which a report has all the code that is in no stack.
pub const OTHER_CODE: &str = "(other code)";

#[derive(Clone, Debug)]
pub struct Stack {
    /// Empty for a single folder that nothing declares.
    pub name: String,
    pub dir: PathBuf,
    pub owner: Option<String>,
    /// How it is planned, if its declaration says so.
    pub environment: Option<Environment>,
    /// The environments of the other stacks that share its folder.
    pub other_environments: Vec<Environment>,
    pub is_declared: bool,
    pub settings: Settings,
    pub location: Location,
    pub commands: Commands,
}

impl Stack {
    /// `message`, after the stack's name if it has one.
    pub fn named(&self, message: &str) -> String {
        match self.name.as_str() {
            "" => message.to_owned(),
            name => format!("{name}: {message}"),
        }
    }
}
