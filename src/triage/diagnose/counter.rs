//! A read-only counter or clock moved. Classification has called it noise, and this says which kind.

use super::{Diagnosis, Finding};
use crate::model::Address;
use crate::provider::counters::moves_by_itself;
use crate::triage::Reason;
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;

pub fn is_candidate(_: &str, row: &RawRow) -> bool {
    // An earlier diagnosis may yet make noise of a stale value.
    matches!(row.reason, Reason::Noise | Reason::StateStale) && !row.values.live.is_empty()
}

pub fn diagnose(found: &mut ResourceRows) {
    for raw in &mut found.raw_rows {
        // The other kind of noise is one empty for another.
        let has_moved = raw.reason == Reason::Noise && !raw.values.live.is_empty();

        if has_moved && moves_by_itself(Address::type_of(found.address), &raw.path.0) {
            raw.diagnose(Finding::new(
                Diagnosis::Counter,
                "a counter or clock that the API moves by itself",
                "nothing, or refresh the state",
            ));
        }
    }
}
