//! Says why each attribute in a Terraform or OpenTofu plan differs.
//!
//! [`triage`] turns the output of `terraform show -json` into [`Row`]s, which hold no secret.
//!
//! ```
//! let plan = br#"{"format_version": "1.2", "planned_values": {}, "resource_changes": [{
//!     "address": "aws_sqs_queue.jobs",
//!     "change": {"actions": ["update"], "before": {"delay_seconds": 15}, "after": {"delay_seconds": 5}}
//! }]}"#;
//!
//! let triage = tftriage::triage(plan.to_vec(), None)?;
//!
//! let row = &triage.rows[0];
//! assert_eq!((row.impact, row.class()), (tftriage::Impact::Update, tftriage::Class::ConstructMistake));
//! assert_eq!(format!("{}: {} -> {}", row.attribute, *row.values.live, *row.values.planned), "delay_seconds: 15 -> 5");
//! assert!(!triage.is_clean());
//! # Ok::<(), anyhow::Error>(())
//! ```

#![warn(missing_docs)]

// Each module uses only those above it. A test holds that order, and docs/architecture.md explains it.
mod model;

mod parallel;

mod prefetch;

mod signals;

mod files;

mod filter;

mod provider;

mod document;

mod hcl;

mod plan;

mod diff;

mod functions;

mod config;

mod trace;

mod secrets;

mod stack;

mod triage;

mod freshness;

mod terraform;

mod record;

mod ignores;

mod pull_request;

mod gate;

mod fix;

mod unmanaged;

mod adopt;

mod report;

mod render;

#[doc(hidden)]
pub mod cli;

#[cfg(test)]
mod fuzz;

pub use model::{AttributePath, Sides, Value};
pub use secrets::{Redacted, SafeText};
pub use trace::Origin;
pub use triage::{Class, Diagnosis, Impact, Part, Precedent, Reason, Row, Triage};

/// Triages one plan's JSON. With `dir`, the stack's source and its `tftriage.toml` are read too.
///
/// # Errors
///
/// The input is not one whole plan, or `tftriage.toml` is not valid.
pub fn triage(plan_json: Vec<u8>, dir: Option<&std::path::Path>) -> anyhow::Result<Triage> {
    let settings = match dir {
        Some(dir) => stack::Estate::open(dir, None)?.lone_stack()?.settings,
        None => Default::default(),
    };
    let inputs = triage::Inputs {
        plans: plan::PlanSet::of(files::Input::new("the plan", plan_json)),
        ..Default::default()
    };
    triage::analyse(&inputs, dir, &settings.secrets, |analysis| {
        Ok(analysis.into_triage())
    })
}
