//! Reading plan JSON.
//!
//! A [`Plan`] is an index into the input, not a tree. Values stay JSON text until a change needs
//! them, so an unchanged resource is validated once and never parsed.
//!
//! `recognise` finds the plan in the input, and `scan`, `entries` and `state` index it, with
//! `sections`, `read_ahead` and `repeats` to make that quick. `join` then makes a [`Resource`] of all
//! that a stack's plans say about one address, and `coverage` says how much of the stack they speak for.

mod by_type;
mod change;
mod checks;
mod coverage;
mod differing;
mod entries;
mod join;
mod masks;
mod read_ahead;
mod recognise;
mod repeats;
mod resource;
mod scan;
mod sections;
mod set;
mod state;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::sync::OnceLock;

pub use change::{Action, Change, Masked, Mode};
pub use coverage::{ConfiguredBlock, Coverage, Extent};
pub use differing::Differing;
pub use join::Plans;
pub use masks::apply_sensitive;
pub use resource::Resource;
pub use set::PlanSet;
pub use state::StateResource;

use crate::model::Raw;

/// One plan, as `terraform show -json` prints it. It borrows from that text.
#[derive(Debug, Default)]
pub struct Plan<'a> {
    format_version: Cow<'a, str>,
    terraform_version: Cow<'a, str>,
    /// The top-level keys that were met, in order.
    keys: Vec<Cow<'a, str>>,
    errored: bool,
    /// Whether the plan covers the whole stack. Only Terraform 1.8 and later say.
    complete: Option<bool>,
    applyable: Option<bool>,
    checks: Raw<'a>,
    /// When the plan was made, in RFC 3339. It is empty before Terraform 1.5.
    pub timestamp: Cow<'a, str>,
    pub variables: Raw<'a>,
    pub configuration: Raw<'a>,
    pub relevant_attributes: Raw<'a>,
    /// `resource_changes`: what apply would do to each resource, which may be nothing.
    pub changes: Vec<Change<'a>>,
    /// `resource_drift`: what the refresh found to differ from the state.
    pub drift: Vec<Change<'a>>,
    /// `deferred_changes`: what was put off to a later plan.
    pub deferred: Vec<Change<'a>>,
    /// `output_changes`, each with the address `output.NAME`.
    pub outputs: Vec<Change<'a>>,
    /// The addresses of the actions that apply would invoke.
    pub invocations: Vec<Cow<'a, str>>,
    pub prior_state: Vec<StateResource<'a>>,
    /// The `planned_values` that have other marks than their change had before.
    pub marked_planned: Vec<Masked<'a>>,
    by_type: OnceLock<by_type::PositionsByType>,
}

impl Plan<'_> {
    fn has_key(&self, key: &str) -> bool {
        self.keys.iter().any(|name| name == key)
    }

    /// Whether the plan is known to come from Terraform and not from OpenTofu.
    ///
    /// Only Terraform 1.8 and later write `applyable`; OpenTofu never does.
    pub fn is_surely_terraform(&self) -> bool {
        self.applyable.is_some()
    }

    /// Whether the plan says that it has work, in a section that this release cannot read.
    pub fn has_unread_work(&self) -> bool {
        let has_unknown_section = self
            .keys
            .iter()
            .any(|key| !scan::KNOWN_KEYS.contains(&&**key));

        self.applyable == Some(true) && has_unknown_section
    }
}
