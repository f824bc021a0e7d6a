//! Joining the plans of a stack by address, to get each resource's state, live and planned values.
//!
//! A normal plan has all three, in two sections. The other modes have two each. Say that the state
//! has `size = 1`, someone set it to 2 by hand, and the code says 3:
//!
//! ```text
//! plan            section             before       after
//! normal          resource_drift      1 (state)    2 (live)
//!                 resource_changes    2 (live)     3 (planned)
//! -refresh=false  resource_changes    1 (state)    3 (planned)
//! -refresh-only   resource_drift      1 (state)    2 (live)
//! ```
//!
//! The first of these that was given is the *main* plan, and any other is a *side* plan. If the
//! main plan has a drift section, it knows everything. If not, the side plans fill in the value
//! that it lacks: the last two rows together also give 1, 2 and 3.

use std::borrow::Cow;

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use super::resource::SideEntries;
use super::{
    Action, Change, ConfiguredBlock, Coverage, Extent, Mode, Plan, PlanSet, Resource, recognise,
};

/// The plans of one stack, read.
pub type Plans<'a> = PlanSet<Plan<'a>>;

impl<'a> Plans<'a> {
    /// Reads each text, and refuses a plan that cannot be of the mode that it was given for.
    pub fn read(texts: &'a PlanSet<(&str, Cow<str>)>) -> Result<Plans<'a>> {
        let plans = texts.try_map(|(name, text)| recognise::read(name, text))?;

        if let Some(plan) = &plans.no_refresh
            && let Some((name, _)) = &texts.no_refresh
        {
            ensure!(
                plan.drift.is_empty(),
                "{name} has drift, so it was not made with -refresh=false. Give it as PLAN or --refresh-only-plan."
            );
        }

        if let Some(plan) = &plans.refresh_only
            && let Some((name, _)) = &texts.refresh_only
        {
            ensure!(
                plan.changes
                    .iter()
                    .all(|change| change.mode != Mode::Managed),
                "{name} plans changes, so it was not made with -refresh-only. Give it as PLAN or --no-refresh-plan."
            );
        }

        Ok(plans)
    }

    /// The plan that says what apply would do, or failing that the refresh-only one.
    pub fn main(&self) -> &Plan<'a> {
        self.iter().next().expect("a stack has at least one plan")
    }

    /// Works out what the plans can show together. `blocks` lists the code's resource blocks.
    pub fn coverage(&self, blocks: &dyn Fn() -> Vec<ConfiguredBlock>) -> Coverage {
        let mut extent = self.main().extent(blocks);

        // Without the normal plan, the refresh-only one is the only witness of drift.
        if self.normal.is_none()
            && let Some(witness) = &self.refresh_only
        {
            match witness.extent(blocks) {
                flawed @ (Extent::Partial | Extent::Errored) => extent = extent.max(flawed),
                // It says nothing of the code, which matters only if no other plan does.
                _ if self.no_refresh.is_none() => extent = extent.max(Extent::RefreshOnly),
                _ => {}
            }
        }

        Coverage {
            extent,
            refreshed: self.normal.is_some() || self.refresh_only.is_some(),
        }
    }

    /// Lists every resource that is pending or drifted. Where plans disagree, the main one wins.
    pub fn resources(&self) -> Vec<Resource<'_, 'a>> {
        let main = self.main();
        let mut main_drift = by_address(&main.drift);
        let mut side_drift = match self.side_plan(&self.refresh_only) {
            Some(plan) => by_address(&plan.drift),
            None => FxHashMap::default(),
        };
        let side_changes = match self.side_plan(&self.no_refresh) {
            Some(plan) => by_address(&plan.changes),
            None => FxHashMap::default(),
        };

        // May the side plans supply drift? Only if the main plan has none for them to contradict,
        // as with `-refresh=false` and before Terraform 0.15.4.
        let uses_side_plans = main.drift.is_empty();

        let mut resources = Vec::new();
        for change in &main.changes {
            // A deposed object has the current one's address, but the other entries are not about it.
            let address = if change.is_deposed() {
                ""
            } else {
                &*change.address
            };
            let side_entries = SideEntries {
                drift: side_drift.remove(address),
                unrefreshed: side_changes.get(address).copied(),
            };

            let mut resource = Resource::new(change, main_drift.remove(address));
            if uses_side_plans && change.uncommon().importing.is_none() {
                resource.fill(side_entries, self.normal.is_none());
            }

            if change.is_pending() || resource.has_drift() {
                resource.add_masks_of(side_entries);
                resources.push(resource);
            }
        }

        // The drift that is left over is of resources for which nothing is planned.
        let unplanned = if uses_side_plans {
            side_drift
        } else {
            main_drift
        };
        for drift in unplanned.into_values() {
            if drift.action != Action::NoOp {
                resources.push(Resource::only_drifted(drift));
            }
        }

        resources
    }

    /// The plan in `slot`, unless it is the main one.
    fn side_plan<'p>(&self, slot: &'p Option<Plan<'a>>) -> Option<&'p Plan<'a>> {
        slot.as_ref()
            .filter(|plan| !std::ptr::eq(*plan, self.main()))
    }
}

/// Indexes the entries of current objects, leaving out deposed ones.
fn by_address<'p, 'a>(changes: &'p [Change<'a>]) -> FxHashMap<&'p str, &'p Change<'a>> {
    let mut index = FxHashMap::with_capacity_and_hasher(changes.len(), Default::default());
    for change in changes {
        if !change.is_deposed() {
            index.insert(&*change.address, change);
        }
    }
    index
}
