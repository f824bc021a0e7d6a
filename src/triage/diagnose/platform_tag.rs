//! The platform added a tag, a label or an annotation of its own.

use super::{Diagnosis, Finding};
use crate::model::{Address, Step};
use crate::provider::platform::{PLATFORM_TAGS, TAG_MAPS};
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;
use crate::triage::{Impact, Reason};

pub fn is_candidate(resource_type: &str, row: &RawRow) -> bool {
    (row.reason == Reason::StateStale || is_removed(row)) && is_platforms(resource_type, row)
}

pub fn diagnose(found: &mut ResourceRows) {
    let resource_type = Address::type_of(found.address);

    for raw in &mut found.raw_rows {
        if !is_candidate(resource_type, raw) {
            continue;
        }

        if raw.reason == Reason::StateStale {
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

fn is_removed(row: &RawRow) -> bool {
    row.impact == Impact::Update && row.values.planned.is_null_or_absent()
}

fn is_platforms(resource_type: &str, raw: &RawRow) -> bool {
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
    TAG_MAPS.iter().any(|end| map.ends_with(end))
        && PLATFORM_TAGS
            .iter()
            .any(|(types, keys)| resource_type.starts_with(types) && keys.iter().any(fits))
}
