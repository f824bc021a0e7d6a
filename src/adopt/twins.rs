//! Asking a provider for its defaults.
//!
//! No schema has them, but a plan shows them. So a trial also has *twins*: copies of an object's code
//! that each lack one argument, and that the plan would create.
//!
//! ```text
//! argument                    live     its twin's plan   the code
//! max_message_size            262144   262144            leaves it out
//! message_retention_seconds   60       345600            keeps it
//! ```
//!
//! Nothing refers to a twin, so one that the provider refuses costs only the answer that it was for.

use rustc_hash::FxHashSet;

use super::candidate::{ImportCandidate, SCRATCH_PREFIX};
use super::defaults::Defaults;
use super::fields;
use super::print::DraftPrinter;
use super::references::Referable;
use super::trial_plan::TrialPlan;
use crate::model::Value;
use crate::provider::adoption::NAMES;

pub struct Twin {
    /// The position of the candidate that it copies.
    pub original: usize,
    field: String,
    pub address: String,
    /// No plan has shown or refused it yet.
    pub is_open: bool,
}

#[derive(Default)]
pub struct Twins {
    pub all: Vec<Twin>,
    /// One twin is enough for each type and field.
    asked: FxHashSet<(String, String)>,
}

impl Twins {
    /// Adds a twin for each argument of a candidate's code that could be a default.
    pub fn add(&mut self, original: usize, candidate: &ImportCandidate, defaults: &Defaults) {
        let body = candidate.draft(defaults).body;

        for (field, values) in fields::of(candidate.schema, &candidate.live) {
            if fields::schema_of(candidate.schema, &field).is_optional()
                && !NAMES.contains(&&*field)
                && body.has(&field)
                && values.into_iter().any(could_be_default)
                && self.asked.insert((candidate.kind.clone(), field.clone()))
            {
                self.all.push(Twin {
                    original,
                    field,
                    address: format!("{}.{SCRATCH_PREFIX}twin_{}", candidate.kind, self.all.len()),
                    is_open: true,
                });
            }
        }
    }

    /// Takes the defaults that a plan shows.
    pub fn learn(
        &mut self,
        plan: &TrialPlan,
        candidates: &[ImportCandidate],
        defaults: &mut Defaults,
    ) {
        for twin in &mut self.all {
            let Some(planned) = plan.created(&twin.address) else {
                continue;
            };
            twin.is_open = false;

            let original = &candidates[twin.original];
            if let Some(values) = fields::of(original.schema, &planned).get(&twin.field)
                && values
                    .iter()
                    .all(|value| value.scalar().is_some() && *value == values[0])
            {
                defaults.learn(&original.kind, &twin.field, values[0]);
            }
        }
    }
}

impl Twin {
    /// Its resource block: the original's without one field, and without references.
    pub fn code(&self, original: &ImportCandidate, defaults: &Defaults) -> String {
        let mut choices = original.choices.clone();
        choices.refused.insert(self.field.clone());

        let mut printer = DraftPrinter {
            resource: Referable {
                address: &self.address,
                ..original.target()
            },
            references: None,
            literal: &choices.literal,
        };
        printer.print(&original.draft_with(&choices, defaults))
    }
}

/// Whether a value looks like one of a provider's fixed choices, and not like an id or a sentence.
fn could_be_default(value: &Value) -> bool {
    let Value::String(text) = value else {
        return value.scalar().is_some() && !value.is_zero();
    };
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_-/".contains(letter);
    let digits = text.chars().filter(char::is_ascii_digit).count();

    text.starts_with("Managed by ")
        || (!text.is_empty() && text.len() <= 32 && digits <= 4 && text.chars().all(is_plain))
}
