//! A stack's code, or where that is not at hand, what the plan keeps of it.
//!
//! A plan keeps no `dynamic` block. So without the code, nothing shows that a resource has none.

use std::sync::OnceLock;

use crate::config::{Config, PlanConfig};
use crate::model::{Address, Raw};
use crate::provider::schema::Schema;
use crate::trace::Evaluator;
use crate::trace::node::Provenance;
use crate::triage::Analysis;

/// Whether a resource's block has an argument or nested blocks of some name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Declaration {
    Present,
    Absent,
    /// The code is not at hand, and may have what the plan does not show.
    Unseen,
}

/// Whether applying a resource writes one of its attributes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Writing {
    No,
    /// The code has it, but may work out to null, or to no blocks at all.
    Perhaps,
    /// The code is not at hand, and may have it.
    Unseen,
    Surely,
}

pub struct StackCode<'a> {
    written: Option<&'a Config>,
    configuration: Raw<'a>,
    /// Most listings never need it.
    from_plan: OnceLock<PlanConfig>,
}

impl<'a> StackCode<'a> {
    pub fn of(analysis: &'a Analysis) -> StackCode<'a> {
        StackCode {
            written: analysis.config.usable(),
            configuration: analysis.plans.main().configuration,
            from_plan: OnceLock::new(),
        }
    }

    pub fn written(&self) -> Option<&Config> {
        self.written
    }

    /// The plan's own `configuration`. It has the modules that are not installed here too, but only
    /// the references of each expression.
    pub fn as_planned(&self) -> &Config {
        let read = || PlanConfig::read_whole(self.configuration);
        &self.from_plan.get_or_init(read).0
    }

    pub fn declaration(&self, address: &Address, name: &str) -> Declaration {
        let written = self.written.and_then(|config| config.block(address));
        let Some(block) = written.or_else(|| self.as_planned().block(address)) else {
            // The block has been removed, unless the plan lacks its whole `configuration`.
            return match self.as_planned().module("") {
                Some(_) => Declaration::Absent,
                None => Declaration::Unseen,
            };
        };

        let mut nested = block.body.blocks.iter();
        if block.body.get(name).is_some() || nested.any(|nested| nested.fills() == name) {
            return Declaration::Present;
        }

        let about = Schema::of(address.resource_type()).get(name);
        let may_be_dynamic = about.takes_blocks() || !about.is_known();
        if written.is_none() && may_be_dynamic {
            Declaration::Unseen
        } else {
            Declaration::Absent
        }
    }

    /// The code as it is written, or else as the plan has it.
    pub fn best(&self) -> &Config {
        self.written.unwrap_or_else(|| self.as_planned())
    }

    /// Whether apply writes an attribute of a resource. `evaluator` is one of the [best](Self::best) code.
    pub fn writes(&self, evaluator: &Evaluator, address: &Address, name: &str) -> Writing {
        match self.declaration(address, name) {
            Declaration::Absent => return Writing::No,
            Declaration::Unseen => return Writing::Unseen,
            Declaration::Present => {}
        }
        let Some(block) = evaluator.config.block(address) else {
            return Writing::Perhaps;
        };
        if evaluator.config.ignores_any_of(block, name) {
            return Writing::No;
        }

        let body = evaluator.resource(address, &|wanted| wanted == name);
        let Some(value) = body.as_ref().and_then(|body| body.member(name)) else {
            return Writing::Perhaps;
        };

        if let Provenance::Blocks(dynamics) = &value.provenance
            && value.is_empty()
            && dynamics.iter().any(|dynamic| dynamic.pattern.is_some())
        {
            return Writing::Perhaps;
        }

        // `ingress = []` removes every rule, and a dynamic block that makes none leaves them alone.
        if value.is_null() || (value.is_empty() && block.body.get(name).is_none()) {
            Writing::No
        } else if value.is_known() || value.children().next().is_some() {
            Writing::Surely
        } else {
            Writing::Perhaps
        }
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

/// The note for an object that may be in a `dynamic` block of `holder`, whose code is not at hand.
pub fn may_be_dynamic(holder: &str, what: &str) -> String {
    format!(
        "{holder} may write {what} in a dynamic block, which no plan shows; give its code with --dir"
    )
}
