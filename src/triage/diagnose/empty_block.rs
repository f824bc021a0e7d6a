//! The code has a block with nothing in it, and the API keeps no such thing.
//!
//! ```text
//! planned   configuration = [{}]
//! live      configuration = []
//! ```
//!
//! Some blocks mean something by being there, as a firewall's `allow {}` does. Such a one takes the
//! place of another, so the block must be all that differs.

use super::{Diagnosis, Finding};
use crate::diff::LeafKind;
use crate::model::Path;
use crate::triage::Reason;
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;

pub fn is_candidate(_: &str, row: &RawRow) -> bool {
    let planned = &row.values.planned;

    row.kind == LeafKind::Element
        && row.reason == Reason::Differs
        && row.values.live.is_null_or_absent()
        && planned.is_map()
        && planned.members().iter().all(|(_, value)| value.is_empty())
}

pub fn diagnose(found: &mut ResourceRows) {
    let rows = found.raw_rows.iter_mut();
    let mut changes = rows.filter(|row| row.impact.changes_the_object());
    let (Some(row), None, Some(resource)) = (changes.next(), changes.next(), found.resource) else {
        return;
    };
    let Some((_, list)) = row.path.0.split_last() else {
        return;
    };

    if is_candidate("", row) && Path::live_in(list, &resource.live()).is_empty() {
        row.diagnose(Finding::new(
            Diagnosis::KnownCause,
            "the block is empty, and many APIs keep no empty block, so apply may not clear this",
            "take the block out, unless it is new and switches something on",
        ));
    }
}
