//! The platform upgraded a version by itself.
//!
//! A plan does not say who did it. So automatic upgrades must be on, and must go as far as this one did:
//!
//! ```text
//! aws_db_instance with auto_minor_version_upgrade = true
//!
//! engine_version   15.4 to 15.7   the platform
//!                  15.4 to 16.1   a person, since that is a major upgrade
//!                  15.7 to 15.4   a person, since no platform goes back
//! ```

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::{Diagnosis, DiagnosisContext, Finding};
use crate::model::{Address, Path, Value, path};
use crate::plan::Plan;
use crate::provider::platform::{
    CLUSTER_NAME, MINOR_UPGRADES, PATCH_CHANNEL, SELF_UPGRADING, SWITCHED_OFF, SelfUpgrading,
    Switch, UpgradeLimit,
};
use crate::triage::Reason;
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;

pub fn is_candidate(resource_type: &str, row: &RawRow) -> bool {
    kind_of(resource_type, &row.path).is_some()
}

pub fn diagnose<'a>(context: &DiagnosisContext<'_, 'a>, by_resource: &mut [&mut ResourceRows<'a>]) {
    let clusters = Clusters {
        plan: context.plans.main(),
        upgrading: OnceCell::new(),
    };

    for found in by_resource {
        for raw in &mut found.raw_rows {
            let (Some(resource), Some(kind)) = (
                found.resource,
                kind_of(Address::type_of(found.address), &raw.path),
            ) else {
                continue;
            };

            // Someone who has just switched upgrades on may have upgraded too, so the state must agree.
            let whole = resource.whole();
            let (Some(reach), Some(_)) = (
                clusters.reach(kind, &whole.state),
                clusters.reach(kind, &whole.live),
            ) else {
                continue;
            };

            diagnose_version(raw, reach);
        }
    }
}

/// Diagnoses a version that the platform upgrades by itself, as far as `reach`.
fn diagnose_version(raw: &mut RawRow, reach: UpgradeLimit) {
    let values = &raw.values;
    let has_moved_on = is_upgrade(&values.state, &values.live, reach);
    let would_go_back = raw.impact.changes_the_object()
        && (has_moved_on || !raw.drifted)
        && is_upgrade(&values.planned, &values.live, reach);

    if would_go_back {
        raw.diagnose(Finding::new(
            Diagnosis::PlatformUpgrade,
            "the platform upgrades this by itself, and apply would downgrade it",
            "raise the version in the code, or decide it ignore",
        ));
    } else if has_moved_on && raw.reason == Reason::StateStale {
        raw.excuse();
        raw.diagnose(Finding::new(
            Diagnosis::PlatformUpgrade,
            "the platform upgrades this by itself, and apply leaves it alone",
            "nothing, or refresh the state",
        ));
    }
}

/// The entry that lists this attribute as a version that a platform may upgrade.
fn kind_of(resource_type: &str, attribute: &Path) -> Option<&'static SelfUpgrading> {
    SELF_UPGRADING.iter().find(|kind| {
        kind.resource_type == resource_type
            && attribute.last_key().contains("version")
            && kind
                .versions
                .contains(&&*path::without_positions(&attribute.text()))
    })
}

struct Clusters<'p> {
    plan: &'p Plan<'p>,
    /// The type and name of each cluster that has an instance with automatic upgrades.
    upgrading: OnceCell<FxHashSet<(&'p str, String)>>,
}

impl<'p> Clusters<'p> {
    /// How far the platform upgrades this object, if it does.
    fn reach(&self, kind: &SelfUpgrading, object: &Value) -> Option<UpgradeLimit> {
        match kind.switch {
            Switch::Always => Some(kind.reach),
            Switch::Attribute(names) => {
                let setting = names
                    .iter()
                    .find_map(|name| Path::live_in(&Path::parse(name).0, object).scalar())?;

                match setting {
                    PATCH_CHANNEL => Some(UpgradeLimit::Patch),
                    _ => (!SWITCHED_OFF.contains(&setting)).then_some(kind.reach),
                }
            }
            Switch::OnInstances => {
                let name = object.get(CLUSTER_NAME).as_str()?.to_owned();
                let upgrading = self.upgrading.get_or_init(|| self.find_upgrading());
                upgrading
                    .contains(&(kind.resource_type, name))
                    .then_some(kind.reach)
            }
        }
    }

    fn find_upgrading(&self) -> FxHashSet<(&'p str, String)> {
        let mut upgrading = FxHashSet::default();

        for change in &self.plan.changes {
            let own_type = Address::type_of(&change.address);
            let Some(cluster_type) = own_type.strip_suffix("_instance") else {
                continue;
            };

            let live = change.before.value;
            if cluster_type.ends_with("_cluster")
                && live.get(MINOR_UPGRADES).value() == Value::Bool(true)
                && let Some(name) = live.get(CLUSTER_NAME).value().as_str()
            {
                upgrading.insert((cluster_type, name.to_owned()));
            }
        }
        upgrading
    }
}

/// Whether `new` is later than `old`, and within `reach` of it. `15` stands for any `15.x`, so none is later.
fn is_upgrade(old: &Value, new: &Value, reach: UpgradeLimit) -> bool {
    let old = numbers_in(old);
    let new = numbers_in(new);
    let Some(first_change) = old.iter().zip(&new).position(|(old, new)| old != new) else {
        return false;
    };

    let fixed = match reach {
        UpgradeLimit::Patch if old.len().max(new.len()) > 2 => 2,
        UpgradeLimit::Patch | UpgradeLimit::Minor => 1,
        UpgradeLimit::Any => 0,
    };
    first_change >= fixed && old[first_change] < new[first_change]
}

/// `1.29.4-gke.1043002` has 1, 29, 4 and 1043002.
fn numbers_in(version: &Value) -> Vec<u64> {
    let text = version.as_str().unwrap_or_default();
    let runs = text.split(|letter: char| !letter.is_ascii_digit());
    runs.filter_map(|digits| digits.parse().ok()).collect()
}
