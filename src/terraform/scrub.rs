//! Taking the secrets out of the engine's errors, which can quote any value.

use super::events::{Diagnostic, RawDiagnostic};
use super::{Engine, PlanArguments};
use crate::config::{Config, Flavour};
use crate::plan::Plans;
use crate::secrets::Redactor;
use crate::triage::Inputs;

impl Engine {
    /// The errors without the secrets of the variables, and of the plan if there is one.
    pub(super) fn scrubbed(
        &self,
        errors: Vec<RawDiagnostic>,
        inputs: Option<&Inputs>,
        arguments: &PlanArguments,
    ) -> Vec<Diagnostic> {
        if errors.is_empty() {
            return Vec::new();
        }

        let inherited = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        let mut variables = arguments.variables();
        for (name, value) in inherited.chain(self.environment.env.clone()) {
            if let Some(name) = name.strip_prefix("TF_VAR_") {
                variables.push((name.to_owned(), value));
            }
        }

        // A plan that cannot be read is reported by whoever uses it.
        let texts = inputs.and_then(|inputs| inputs.plans.decode().ok());
        let plans = texts.as_ref().and_then(|texts| Plans::read(texts).ok());
        let config = Config::load_as_planned(
            &self.dir,
            Flavour::Either,
            Some(self.environment_of(arguments)),
        );

        let redactor =
            Redactor::for_engine(plans.as_ref(), &config, &variables, &self.secret_rules);
        errors
            .into_iter()
            .map(|error| error.scrubbed(&redactor))
            .collect()
    }
}
