//! The platform added a tag, a label or an annotation of its own.

use super::{Context, Diagnosis, Finding};
use crate::model::{Address, Step};
use crate::provider::platform::{PLATFORM_TAGS, TAG_MAPS};
use crate::triage::analysis::ResourceRows;
use crate::triage::classify::RawRow;
use crate::triage::{Impact, Reason};

pub fn diagnose<'a>(_: &Context<'_, 'a>, by_resource: &mut [ResourceRows<'a>]) {
    for found in by_resource {
        for raw in &mut found.raw_rows {
            let is_left_alone = raw.reason == Reason::StateStale;
            let is_removed = raw.impact == Impact::Update && raw.values.planned.is_null_or_absent();
            if !(is_left_alone || is_removed) || !is_platforms(found.address, raw) {
                continue;
            }

            if is_left_alone {
                raw.excuse();
                raw.diagnose(Finding::new(
                    Diagnosis::PlatformTag,
                    "the platform keeps this key itself, and apply leaves it alone",
                    "nothing, or refresh the state",
                ));
            } else {
                raw.diagnose(Finding::new(
                    Diagnosis::PlatformTag,
                    "the platform added this key itself, and apply would remove it",
                    "decide it ignore, since the platform needs it or puts it back",
                ));
            }
        }
    }
}

fn is_platforms(address: &str, raw: &RawRow) -> bool {
    let [.., Step::Key(map), Step::Key(key)] = &raw.path.0[..] else {
        return false;
    };
    if raw.values.live.is_null_or_absent() {
        return false;
    }

    let fits = |pattern: &&str| match pattern.strip_suffix('*') {
        Some(start) => key.starts_with(start),
        None => key == pattern,
    };
    let is_listed = PLATFORM_TAGS
        .iter()
        .any(|(types, keys)| keys.iter().any(fits) && Address::type_of(address).starts_with(types));
    is_listed && TAG_MAPS.iter().any(|end| map.ends_with(end))
}
