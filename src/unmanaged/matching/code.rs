//! A stack's code, or where that is not at hand, what the plan keeps of it.

use std::sync::OnceLock;

use crate::config::{Config, PlanConfig};
use crate::model::{Address, Raw};
use crate::triage::Analysis;

pub struct Code<'a> {
    written: Option<&'a Config>,
    configuration: Raw<'a>,
    /// Most listings never need it.
    from_plan: OnceLock<PlanConfig>,
}

impl<'a> Code<'a> {
    pub fn of(analysis: &'a Analysis) -> Code<'a> {
        Code {
            written: analysis.config.usable(),
            configuration: analysis.plans.main().configuration,
            from_plan: OnceLock::new(),
        }
    }

    pub fn written(&self) -> Option<&Config> {
        self.written
    }

    /// It has the modules that are not installed here too, but only the references of each expression.
    pub fn as_planned(&self) -> &Config {
        let read = || PlanConfig::read_whole(self.configuration);
        &self.from_plan.get_or_init(read).0
    }

    /// Whether a resource's block has an argument or nested blocks of this name.
    pub fn declares(&self, address: &Address, name: &str) -> bool {
        let written = self.written.and_then(|config| config.block(address));
        let Some(block) = written.or_else(|| self.as_planned().block(address)) else {
            return false;
        };

        let mut nested = block.body.blocks.iter();
        block.body.get(name).is_some() || nested.any(|nested| nested.fills() == name)
    }

    /// The configuration of a provider, if the stack has no more than one.
    pub fn only_provider(&self, name: &str) -> Option<Raw<'a>> {
        let mut providers = self.configuration.get("provider_config").members();
        providers.retain(|(_, provider)| provider.get("name").value().as_str() == Some(name));

        match providers[..] {
            [] => Some(Raw::default()),
            [(_, only)] => Some(only),
            _ => None,
        }
    }
}
