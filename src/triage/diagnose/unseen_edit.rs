//! Someone wrote the object, and the provider does not report what they changed.
//!
//! ```text
//! kubernetes_secret_v1   resource_version 199 to 201, and data.key   the marker is noise beside the edit
//! kubernetes_secret_v1   resource_version 199 to 201 alone           the marker is all that shows of it
//! ```

use super::{Diagnosis, Finding};
use crate::model::{Address, Sides};
use crate::provider::counters::marks_a_write;
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;
use crate::triage::{Impact, Reason};

pub fn is_candidate(resource_type: &str, row: &RawRow) -> bool {
    has_moved(row) && marks_a_write(resource_type, &row.path.0)
}

pub fn diagnose(found: &mut ResourceRows) {
    if found.raw_rows.iter().any(shows_a_write) {
        return;
    }

    for row in found.raw_rows.iter_mut().filter(|row| has_moved(row)) {
        if !marks_a_write(Address::type_of(found.address), &row.path.0) {
            continue;
        }

        if row.reason == Reason::Noise {
            row.reason = Reason::StateStale;
        }
        row.drifted = true;
        row.diagnose(Finding::new(
            Diagnosis::UnseenEdit,
            "only a write moves this, so someone changed a part that the provider does not report",
            "look at the live object or its audit log, then refresh the state",
        ));
    }
}

/// Whether the row accounts for a write, be it a person's, the platform's or the stack's own.
fn shows_a_write(row: &RawRow) -> bool {
    let is_excused_write = matches!(
        row.diagnosis(),
        Some(Diagnosis::Mirror | Diagnosis::PlatformTag | Diagnosis::PlatformUpgrade)
    ) && row.reason == Reason::Noise;

    row.drifted || row.reason == Reason::Ignored || is_excused_write
}

fn has_moved(row: &RawRow) -> bool {
    let Sides { state, live, .. } = &row.values;

    matches!(row.impact, Impact::None | Impact::Effect)
        && !state.is_empty()
        && !live.is_empty()
        && state.scalar() != live.scalar()
}
