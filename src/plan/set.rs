//! The one, two or three plans of a stack, joined by address.

use std::borrow::Cow;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Action, Change, ConfiguredBlock, Coverage, Extent, Mode, Plan, Resource, recognise};
use crate::files::Input;

/// One thing for each mode of `terraform plan`.
#[derive(Clone, Debug)]
pub struct PlanSet<T> {
    pub normal: Option<T>,
    pub no_refresh: Option<T>,
    pub refresh_only: Option<T>,
}

impl<T> Default for PlanSet<T> {
    fn default() -> Self {
        PlanSet {
            normal: None,
            no_refresh: None,
            refresh_only: None,
        }
    }
}

impl<T: Sync> PlanSet<T> {
    pub fn of(normal: T) -> PlanSet<T> {
        PlanSet {
            normal: Some(normal),
            ..PlanSet::default()
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        [&self.normal, &self.no_refresh, &self.refresh_only]
            .into_iter()
            .flatten()
    }

    pub fn try_map<'t, U: Send>(
        &'t self,
        each: impl Fn(&'t T) -> Result<U> + Sync,
    ) -> Result<PlanSet<U>> {
        let slots = [&self.normal, &self.no_refresh, &self.refresh_only];
        let map = |slot: &'t Option<T>| slot.as_ref().map(&each).transpose();
        let mapped: Vec<_> = if self.iter().count() > 1 {
            slots.into_par_iter().map(map).collect()
        } else {
            slots.map(map).into()
        };
        let mut mapped = mapped.into_iter().collect::<Result<Vec<_>>>()?.into_iter();
        let mut next = || mapped.next().flatten();
        Ok(PlanSet {
            normal: next(),
            no_refresh: next(),
            refresh_only: next(),
        })
    }
}

impl PlanSet<Input> {
    pub fn decode(&self) -> Result<PlanSet<(&str, Cow<'_, str>)>> {
        self.try_map(|input| Ok((&*input.name, recognise::text_of(input)?)))
    }
}

pub type Plans<'a> = PlanSet<Plan<'a>>;

impl<'a> Plans<'a> {
    pub fn read(texts: &'a PlanSet<(&str, Cow<str>)>) -> Result<Plans<'a>> {
        let plans = texts.try_map(|(name, text)| recognise::read(name, text))?;
        if let (Some(plan), Some((name, _))) = (&plans.no_refresh, &texts.no_refresh) {
            ensure!(
                plan.drift.is_empty(),
                "{name} has drift, so it was not made with -refresh=false. Give it as PLAN or --refresh-only-plan."
            );
        }
        if let (Some(plan), Some((name, _))) = (&plans.refresh_only, &texts.refresh_only) {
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

    pub fn coverage(&self, blocks: &dyn Fn() -> Vec<ConfiguredBlock>) -> Coverage {
        let mut extent = self.main().extent(blocks);
        // Without the normal plan, the refresh-only one is the only witness of drift.
        if let (None, Some(witness)) = (&self.normal, &self.refresh_only) {
            let own = witness.extent(blocks).max(Extent::RefreshOnly);
            if self.no_refresh.is_none() || own > Extent::RefreshOnly {
                extent = extent.max(own);
            }
        }
        Coverage {
            extent,
            refreshed: self.normal.is_some() || self.refresh_only.is_some(),
        }
    }

    /// Every resource that is pending or drifted. Where plans disagree, the main one wins.
    pub fn resources(&self) -> Vec<Resource<'_, 'a>> {
        let main = self.main();
        let mut drift = by_address(&main.drift);
        let side_plan = |plan| Option::as_ref(plan).filter(|plan| !std::ptr::eq(*plan, main));
        let unrefreshed = side_plan(&self.no_refresh)
            .map(|plan| by_address(&plan.changes))
            .unwrap_or_default();
        let mut refreshed = side_plan(&self.refresh_only)
            .map(|plan| by_address(&plan.drift))
            .unwrap_or_default();
        // Plans before 0.15.4 and `-refresh=false` plans have no drift section for the others to contradict.
        let fills = main.drift.is_empty();
        let mut resources = Vec::new();
        for change in &main.changes {
            let address = if change.is_deposed() {
                ""
            } else {
                &*change.address
            };
            let (own, other, prior_state) = (
                drift.remove(address),
                refreshed.remove(address),
                unrefreshed.get(address),
            );
            let mut resource = Resource::new(change, own);
            if fills && change.uncommon().importing.is_none() {
                resource.fill(other, prior_state.copied(), self.normal.is_none());
            }
            if change.is_pending() || resource.has_drift() {
                resource.also_masked_by(other.into_iter().chain(prior_state.copied()));
                resources.push(resource);
            }
        }
        refreshed.retain(|address, _| fills && !drift.contains_key(address));
        let unplanned = drift.into_values().chain(refreshed.into_values());
        resources.extend(
            unplanned
                .filter(|drift| drift.action != Action::NoOp)
                .map(Resource::only_drifted),
        );
        resources
    }
}

fn by_address<'p, 'a>(changes: &'p [Change<'a>]) -> FxHashMap<&'p str, &'p Change<'a>> {
    let mut map = FxHashMap::with_capacity_and_hasher(changes.len(), Default::default());
    map.extend(
        changes
            .iter()
            .filter(|change| !change.is_deposed())
            .map(|change| (&*change.address, change)),
    );
    map
}
