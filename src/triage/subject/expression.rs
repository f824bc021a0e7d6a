//! What the code says where the plan says only "known after apply".
//!
//! Two plans can show the same unknown for a policy that allows one action and for one that allows
//! all. So an unknown is known by a digest of its expression, and of all that the expression is
//! made from. For `policy = jsonencode(local.statements)` that is the call, the local, and the
//! variables, module outputs, data sources and files that the local reads. Layout and comments do not count.

use super::fingerprint::{Fingerprint, short_digest};
use super::inputs::{DataSources, file_digests};
use super::speller::{SpelledCode, Speller};
use crate::config::Config;
use crate::model::{Address, Step, Value};
use crate::secrets::Redactor;
use crate::trace::{Evaluator, PlanValues};

/// What is behind the unknown values of one row.
pub struct UnknownSource {
    pub fingerprint: Fingerprint,
    /// Whether it calls a function such as `uuid`. It is `None` where the code is not at hand.
    pub is_unpredictable: Option<bool>,
}

/// Reads the plan's own `configuration`, and the code where that is at hand.
pub struct Expressions<'c> {
    planned: Speller<'c>,
    written: Option<Speller<'c>>,
    evaluator: Option<Evaluator<'c>>,
}

impl<'c> Expressions<'c> {
    pub fn new(
        planned: &'c Config,
        written: Option<&'c Config>,
        variables: &'c Value<'c>,
        plan_values: &'c PlanValues<'c>,
        data_sources: &'c DataSources<'c>,
        redactor: &'c Redactor,
    ) -> Self {
        let speller = |config| Speller::new(config, variables, data_sources, redactor);

        // Records hold digests of the files that this finds, so it must go on finding the same.
        let evaluator = written.map(|code| {
            Evaluator::new(code, variables)
                .with_plan(plan_values)
                .assuming_no_overrides()
        });

        Expressions {
            planned: speller(planned),
            written: written.map(speller),
            evaluator,
        }
    }

    /// Digests the expressions that give `paths` of a resource or an output.
    ///
    /// It is `None` where the code sets none of them, so that the provider computes them.
    pub fn behind(&mut self, address: &str, paths: &[&[Step]]) -> Option<UnknownSource> {
        let planned = self.planned.spell_arguments(address, paths);
        let written = self.written.as_mut();
        let mut written = written.and_then(|speller| speller.spell_arguments(address, paths));

        if let Some(spelling) = &mut written
            && spelling.reads_files
            && let (Some(speller), Some(evaluator)) = (&self.written, &self.evaluator)
        {
            spelling.text += &file_digests(speller.config, evaluator, address, paths);
        }

        let mut spellings = planned.iter().chain(&written);
        if spellings.all(|spelling| spelling.text.is_empty()) {
            return None;
        }

        let block = Address::block_of(address);
        let digest = |spelling: &SpelledCode| short_digest(&format!("{block}\t{}", spelling.text));
        Some(UnknownSource {
            fingerprint: Fingerprint {
                of_plan: digest(&planned.unwrap_or_default()),
                of_code: written.as_ref().map(digest),
            },
            is_unpredictable: written.map(|spelling| spelling.is_unpredictable),
        })
    }
}
