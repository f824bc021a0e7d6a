//! The managed resources of a plan, whether its changes or only its state have them.

use rustc_hash::FxHashSet;

use crate::model::Raw;
use crate::plan::{Action, Change, Mode, Plan};

pub struct ManagedResource<'a> {
    pub address: &'a str,
    /// Null for one that has no object yet.
    pub values: Raw<'a>,
    /// Null where the plan does not say.
    pub planned: Raw<'a>,
    pub identity: Raw<'a>,
    pub is_importing: bool,
}

impl<'a> ManagedResource<'a> {
    fn of(change: &'a Change) -> ManagedResource<'a> {
        ManagedResource {
            address: &change.address,
            values: change.before.value,
            planned: change.after.value,
            identity: change.identity,
            is_importing: change.uncommon().importing.is_some(),
        }
    }
}

/// The resources that the plan would create.
pub fn created<'a>(plan: &'a Plan) -> impl Iterator<Item = ManagedResource<'a>> {
    let changes = plan.changes.iter();
    changes
        .filter(|change| change.mode == Mode::Managed && change.action == Action::Create)
        .map(ManagedResource::of)
}

/// The resources that have an object, or are about to import one.
pub fn existing<'a>(plan: &'a Plan) -> Vec<ManagedResource<'a>> {
    let managed = plan
        .changes
        .iter()
        .filter(|change| change.mode == Mode::Managed);
    let mut existing: Vec<ManagedResource> = managed.map(ManagedResource::of).collect();

    // Only the stored state has what a partial or refresh-only plan leaves out.
    let planned: FxHashSet<&str> = existing.iter().map(|resource| resource.address).collect();
    for stored in &plan.prior_state {
        if stored.mode == Mode::Managed && !planned.contains(&*stored.address) {
            existing.push(ManagedResource {
                address: &stored.address,
                values: stored.values.value,
                planned: Raw::default(),
                identity: stored.identity,
                is_importing: false,
            });
        }
    }

    existing.retain(|resource| !resource.values.is_null());
    existing
}
