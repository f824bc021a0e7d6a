//! Loading a stack's code. This is not in `config` because Terragrunt's files must be evaluated to
//! find a unit's code.

use std::path::Path;

use super::evaluate::terragrunt;
use crate::config::{Config, Environment, Flavour};

impl Config {
    /// Reads the root module in `dir` and every module that it calls, with the options that the
    /// plan was given where those are known. A folder with no code gives an empty configuration.
    pub fn load_as_planned(
        dir: &Path,
        flavour: Flavour,
        environment: Option<Environment>,
    ) -> Config {
        let mut config = Config::unread(dir, environment);
        config.read_code(flavour);
        config
    }

    /// Reads the modules and variable files of a configuration that is still unread.
    pub fn read_code(&mut self, flavour: Flavour) {
        let unit = self
            .unit_file
            .as_ref()
            .map(|file| terragrunt::resolve(self, file));
        match unit.transpose() {
            Ok(unit) => self.read(flavour, unit),
            Err(message) => self.spoil(message),
        }
    }
}
