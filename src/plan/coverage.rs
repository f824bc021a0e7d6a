//! How much of the stack a plan is evidence for.
//!
//! An empty plan proves that nothing differs only if it looked at everything. No field says whether
//! it was made with `-target` or `-refresh-only`, and only newer Terraform writes `complete`. But a
//! whole plan has an entry for every resource, even an unchanged one, so what is missing tells.
//!
//! Say that the state holds `a` and `b`, and the code declares `a`, `b` and a new `c`:
//!
//! ```text
//! resource_changes    extent          because
//! a, b, c             whole
//! (none)              refresh-only    there are resources, and none is planned
//! a, c                partial         the state has two objects, and only one is planned
//! a, b                partial         the block `c` must have an instance, and has no entry
//! ```

use rustc_hash::FxHashSet;

use super::{Action, Change, Mode, Plan};
use crate::model::Address;

/// How much of the stack a plan speaks for, from the most trustworthy to the least.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Extent {
    #[default]
    Whole,
    /// It compares state with live, and says nothing of the code.
    RefreshOnly,
    /// Made with `-target` or `-exclude`, or with deferred changes.
    Partial,
    Errored,
}

/// What the plans of a stack, taken together, can show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    pub extent: Extent,
    /// Whether live objects were read at all.
    pub refreshed: bool,
}

impl Coverage {
    /// Whether every resource was both refreshed and planned.
    pub fn is_complete(self) -> bool {
        self.extent == Extent::Whole && self.refreshed
    }

    /// Says in a sentence what the plan cannot show, if anything.
    pub fn caveat(self) -> Option<&'static str> {
        match self.extent {
            Extent::Errored => Some("the plan errored, so changes are missing from it"),
            Extent::Partial => Some(
                "the plan is partial (-target, -exclude or deferred), so it covers part of the stack",
            ),
            Extent::RefreshOnly => Some(
                "the plan is refresh-only or covers no resource, so it does not say what apply would do",
            ),
            Extent::Whole if !self.refreshed => {
                Some("the plan was made with -refresh=false, so it cannot show drift")
            }
            Extent::Whole => None,
        }
    }
}

/// A resource block of the configuration.
pub struct ConfiguredBlock {
    pub address: String,
    /// Whether the configuration alone proves that it has an instance.
    pub has_instances: bool,
    /// Whether the source proves that it has no `lifecycle.enabled`, which a plan leaves out.
    pub always_enabled: bool,
}

impl Plan<'_> {
    /// Deduces this plan's extent. Listing the `blocks` is costly, so it is done only if needed.
    pub(super) fn extent(&self, blocks: &dyn Fn() -> Vec<ConfiguredBlock>) -> Extent {
        if self.errored {
            return Extent::Errored;
        }
        if self.complete == Some(false) {
            return Extent::Partial;
        }

        // A plan with no changes at all is refresh-only, unless the stack really is empty.
        if self.managed_changes().next().is_none() {
            if self.shows_any_resource(blocks) {
                return Extent::RefreshOnly;
            }
            return Extent::Whole;
        }

        // Does every object of the state have an entry? Counting, unlike matching addresses, also
        // works for Terraform 0.12, whose state has addresses relative to their module.
        let planned_objects = self
            .managed_changes()
            .filter(|change| !change.before.value.is_null())
            .count();
        if self.objects_in_state() > planned_objects {
            return Extent::Partial;
        }

        // Does every new block have an entry? A destroy plan rightly has none for them.
        let destroys_all = self
            .managed_changes()
            .all(|change| change.action == Action::Delete);
        if self.complete.is_none() && !destroys_all && self.skips_one_of(&blocks()) {
            return Extent::Partial;
        }

        Extent::Whole
    }

    fn managed_changes(&self) -> impl Iterator<Item = &Change<'_>> {
        self.changes
            .iter()
            .filter(|change| change.mode == Mode::Managed)
    }

    fn objects_in_state(&self) -> usize {
        self.prior_state
            .iter()
            .filter(|resource| resource.mode == Mode::Managed)
            .count()
    }

    /// Whether the state, the drift or the code shows a resource that a whole plan would list.
    fn shows_any_resource(&self, blocks: &dyn Fn() -> Vec<ConfiguredBlock>) -> bool {
        if self.objects_in_state() > 0 {
            return true;
        }
        if self
            .drift
            .iter()
            .any(|drift| drift.action != Action::Delete)
        {
            return true;
        }

        // An object that was deleted by hand would be planned again if its block is still there.
        let drifted = blocks_of(&self.drift);
        blocks()
            .iter()
            .any(|block| block.has_instances || drifted.contains(&block.address))
    }

    /// Whether a block that must have an instance has no entry.
    ///
    /// In a plan that lacks `complete`, that is the only trace of a new resource that `-target`
    /// left out.
    fn skips_one_of(&self, blocks: &[ConfiguredBlock]) -> bool {
        // From OpenTofu 1.11, `enabled = false` leaves the same trace.
        let may_be_disabled = self.minor_version().is_some_and(|minor| minor >= 11);
        let planned = blocks_of(&self.changes);

        blocks.iter().any(|block| {
            let is_enabled = block.always_enabled || !may_be_disabled;
            block.has_instances && is_enabled && !planned.contains(&block.address)
        })
    }

    /// The `N` of version `1.N.x`.
    fn minor_version(&self) -> Option<u32> {
        let after_major = self.terraform_version.strip_prefix("1.")?;
        after_major.split('.').next()?.parse().ok()
    }
}

/// The addresses of the blocks that `changes` are instances of.
fn blocks_of(changes: &[Change]) -> FxHashSet<String> {
    changes
        .iter()
        .map(|change| Address::block_of(&change.address))
        .collect()
}
