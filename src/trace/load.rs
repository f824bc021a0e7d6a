//! Loading a stack's code. It is here because where a Terragrunt unit's code is takes evaluating.

use std::path::Path;

use super::terragrunt;
use crate::config::terragrunt::unit_file;
use crate::config::{Config, Environment, Flavour};

impl Config {
    /// Reads the root module in `dir` and every module that it calls, with the options that the plan
    /// was given where those are known. A folder with no code gives an empty configuration.
    pub fn load_as_planned(
        dir: &Path,
        flavour: Flavour,
        environment: Option<Environment>,
    ) -> Config {
        let mut config = Config::unread(dir, environment);
        let unit_file = unit_file(config.files.real_dir());

        match unit_file
            .map(|file| terragrunt::resolve(&config, &file))
            .transpose()
        {
            Ok(unit) => config.read(flavour, unit),
            Err(message) => config.spoil(message),
        }
        config
    }
}
