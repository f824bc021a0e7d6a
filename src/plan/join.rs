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

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use super::resource::SideEntries;
use super::set::PlanText;
use super::{
    Action, Change, ConfiguredBlock, Coverage, Extent, Mode, Plan, PlanSet, Resource, recognise,
};
use crate::files::Releaser;
use crate::parallel::map_batches;

/// The plans of one stack, read.
pub type Plans<'a> = PlanSet<Plan<'a>>;

impl<'a> Plans<'a> {
    /// Reads each text, and refuses a plan that cannot be of the mode that it was given for.
    pub fn read(texts: &'a PlanSet<PlanText>) -> Result<Plans<'a>> {
        // Plans that are read side by side leave no thread with time for a chore.
        let releaser = match texts.iter().count() {
            1 => Releaser::AnotherThread,
            _ => Releaser::ThisThread,
        };
        let plans = texts.try_map(|PlanText { input, text }| {
            recognise::read(&input.name, text, &|part| input.release(part, releaser))
        })?;

        if let Some(plan) = &plans.no_refresh
            && let Some(text) = &texts.no_refresh
        {
            let name = &text.input.name;
            ensure!(
                plan.drift.is_empty(),
                "{name} has drift, so it was not made with -refresh=false. Give it as PLAN or --refresh-only-plan."
            );
        }

        if let Some(plan) = &plans.refresh_only
            && let Some(text) = &texts.refresh_only
        {
            let name = &text.input.name;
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
        let side_drift = self.side_plan(&self.refresh_only).map(|plan| &plan.drift);
        let side_changes = self.side_plan(&self.no_refresh).map(|plan| &plan.changes);
        let entries = Entries {
            main_drift: by_address(Some(&main.drift)),
            side_drift: by_address(side_drift),
            side_changes: by_address(side_changes),
            uses_side_plans: main.drift.is_empty(),
            main_is_blind: self.normal.is_none(),
        };

        let batches = map_batches(&main.changes, |batch| {
            let mut resources = Vec::new();
            let mut drifted = Vec::new();

            for change in batch {
                resources.extend(entries.join(change));
                if !change.is_deposed() && entries.drift().contains_key(&*change.address) {
                    drifted.push(&*change.address);
                }
            }
            (resources, drifted)
        });

        let mut resources = Vec::with_capacity(batches.iter().map(|batch| batch.0.len()).sum());
        let mut unplanned = entries.drift().clone();
        for (batch, drifted) in batches {
            resources.extend(batch);
            for address in drifted {
                unplanned.remove(address);
            }
        }

        // The drift that is left over is of resources for which nothing is planned.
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

type ByAddress<'p, 'a> = FxHashMap<&'p str, &'p Change<'a>>;

/// All entries but those of the main plan's `resource_changes`.
struct Entries<'p, 'a> {
    main_drift: ByAddress<'p, 'a>,
    side_drift: ByAddress<'p, 'a>,
    side_changes: ByAddress<'p, 'a>,
    /// May the side plans supply drift? Only if the main plan has none for them to contradict,
    /// as with `-refresh=false` and before Terraform 0.15.4.
    uses_side_plans: bool,
    /// The main plan is known to have been made without a refresh.
    main_is_blind: bool,
}

impl<'p, 'a> Entries<'p, 'a> {
    /// The drift that counts.
    fn drift(&self) -> &ByAddress<'p, 'a> {
        if self.uses_side_plans {
            &self.side_drift
        } else {
            &self.main_drift
        }
    }

    /// The resource of one of the main plan's changes, if it is pending or has drifted.
    fn join(&self, change: &'p Change<'a>) -> Option<Resource<'p, 'a>> {
        // A deposed object has the current one's address, but the other entries are not about it.
        let address = if change.is_deposed() {
            ""
        } else {
            &*change.address
        };
        let side_entries = SideEntries {
            drift: self.side_drift.get(address).copied(),
            unrefreshed: self.side_changes.get(address).copied(),
        };

        let mut resource = Resource::new(change, self.main_drift.get(address).copied());
        if self.uses_side_plans && change.uncommon().importing.is_none() {
            resource.fill(side_entries, self.main_is_blind);
        }
        if !change.is_pending() && !resource.has_drift() {
            return None;
        }

        resource.add_masks_of(side_entries);
        Some(resource)
    }
}

/// Indexes the entries of current objects, leaving out deposed ones.
fn by_address<'p, 'a>(changes: Option<&'p Vec<Change<'a>>>) -> ByAddress<'p, 'a> {
    let changes = changes.map_or(&[][..], Vec::as_slice);

    let mut index = FxHashMap::with_capacity_and_hasher(changes.len(), Default::default());
    for change in changes {
        if !change.is_deposed() {
            index.insert(&*change.address, change);
        }
    }
    index
}
