//! The code leaves a version open, and the API reports the one that it chose.
//!
//! ```text
//! planned    live
//! $Latest    4
//! 6.x        6.2
//! 5.7        5.7.mysql_aurora.2.11.2
//! ```

use super::{Diagnosis, Finding};
use crate::diff::names::has_word;
use crate::provider::lookups::{FLOATING_VERSIONS, PROTOCOL_WORDS};
use crate::triage::Reason;
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;

pub fn is_candidate(_: &str, row: &RawRow) -> bool {
    floats(row)
}

pub fn diagnose(found: &mut ResourceRows) {
    for row in &mut found.raw_rows {
        if !floats(row) {
            continue;
        }

        let explanation = if row.drifted {
            "the code leaves the version open, and live now has a fixed one, which the API or someone chose"
        } else {
            "the code leaves the version open, and the API reports a fixed one, so apply may not clear this"
        };
        row.diagnose(Finding::new(
            Diagnosis::FloatingVersion,
            explanation,
            "give the whole version or refer to one, such as a latest_version; or decide it ignore",
        ));
    }
}

fn floats(row: &RawRow) -> bool {
    // The state holds the code's spelling until the next refresh, so the row may look edited.
    if !matches!(row.reason, Reason::Differs | Reason::Edited) {
        return false;
    }
    let (Some(live), Some(planned)) = (row.values.live.as_str(), row.values.planned.as_str())
    else {
        return false;
    };

    let is_a_number = live.starts_with(|first: char| first.is_ascii_digit());
    let key = row.path.last_key();
    let is_a_version = key.ends_with("version") && !row.is_verbatim();
    is_a_number && is_a_version && may_stand_for(planned, live) && !has_word(key, PROTOCOL_WORDS)
}

fn may_stand_for(planned: &str, live: &str) -> bool {
    let mut words = FLOATING_VERSIONS.iter();
    if words.any(|word| word.eq_ignore_ascii_case(planned)) {
        return true;
    }

    let fixed_part = planned.strip_suffix(".x").unwrap_or(planned);
    live.strip_prefix(fixed_part)
        .is_some_and(|rest| rest.starts_with('.'))
}
