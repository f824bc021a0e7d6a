//! What a plan is evidence for. No field names a plan's mode, so it is deduced.

use rustc_hash::FxHashSet;

use super::{Action, Change, Mode, Plan};
use crate::model::Address;

/// How much of the stack a plan speaks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    pub extent: Extent,
    /// Whether live objects were read at all.
    pub refreshed: bool,
}

impl Coverage {
    pub fn is_complete(self) -> bool {
        self.extent == Extent::Whole && self.refreshed
    }

    /// What the plan cannot show, if anything.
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
    pub(super) fn extent(&self, blocks: &dyn Fn() -> Vec<ConfiguredBlock>) -> Extent {
        let managed = || {
            self.changes
                .iter()
                .filter(|change| change.mode == Mode::Managed)
        };
        let prior_state = self
            .prior_state
            .iter()
            .filter(|resource| resource.mode == Mode::Managed)
            .count();
        if self.errored {
            return Extent::Errored;
        }
        if self.complete == Some(false) {
            return Extent::Partial;
        }
        if managed().next().is_none() {
            let drifted = blocks_of(&self.drift);
            let has_resources = prior_state > 0
                || self
                    .drift
                    .iter()
                    .any(|drift| drift.action != Action::Delete)
                || blocks()
                    .iter()
                    .any(|block| block.has_instances || drifted.contains(&block.address));
            return if has_resources {
                Extent::RefreshOnly
            } else {
                Extent::Whole
            };
        }
        // Every stored object has an entry in a whole plan. Counting works on 0.12's relative addresses too.
        if prior_state
            > managed()
                .filter(|change| !change.before.value.is_null())
                .count()
        {
            return Extent::Partial;
        }
        let destroys_all = managed().all(|change| change.action == Action::Delete);
        if self.complete.is_none() && !destroys_all && self.skips_one_of(&blocks()) {
            return Extent::Partial;
        }
        Extent::Whole
    }

    /// Where a plan lacks `complete`, a block with no entry is all that shows of a new resource that `-target` skips.
    fn skips_one_of(&self, blocks: &[ConfiguredBlock]) -> bool {
        let minor = self
            .terraform_version
            .strip_prefix("1.")
            .and_then(|rest| rest.split('.').next()?.parse().ok());
        // From OpenTofu 1.11, `enabled = false` leaves the same trace.
        let may_be_disabled = minor.is_some_and(|minor: u32| minor >= 11);
        let planned = blocks_of(&self.changes);
        blocks.iter().any(|block| {
            block.has_instances
                && !planned.contains(&block.address)
                && (block.always_enabled || !may_be_disabled)
        })
    }
}

fn blocks_of(changes: &[Change]) -> FxHashSet<String> {
    changes
        .iter()
        .map(|change| Address::parse(&change.address).block())
        .collect()
}
