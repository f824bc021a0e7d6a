//! An API adds ids and times of its own to a JSON document, and the provider compares all of it.
//!
//! ```text
//! planned   {"triggers": [{"name": "slow"}]}
//! live      {"triggers": [{"name": "slow", "id": "x7Kq2mPv9TzR4bWd"}]}
//! ```

use super::{Diagnosis, Finding};
use crate::model::Value;
use crate::provider::known_causes::{DOCUMENT_CLOCKS, DOCUMENT_IDS};
use crate::triage::Reason;
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;

/// A shorter id may be one that a person chose, such as a metric's `m1`.
const SHORTEST_GENERATED_ID: usize = 12;

pub fn is_candidate(_: &str, row: &RawRow) -> bool {
    let (Some(live), Some(planned)) = (row.values.live.as_str(), row.values.planned.as_str())
    else {
        return false;
    };
    let mut names = DOCUMENT_IDS.iter().chain(DOCUMENT_CLOCKS);

    matches!(row.reason, Reason::Differs | Reason::Edited)
        && live.starts_with(['{', '['])
        && names.any(|name| live.matches(name).count() > planned.matches(name).count())
}

pub fn diagnose(found: &mut ResourceRows) {
    for row in &mut found.raw_rows {
        if is_candidate("", row) && differs_only_by_them(row) {
            let mut finding = Finding::new(
                Diagnosis::KnownCause,
                "live differs only by ids or times such as an API adds, so apply may not clear this",
                "decide it code to copy them, which holds until the API changes them; ignore would hide the whole document",
            );
            finding.is_certain = false;
            row.diagnose(finding);
        }
    }
}

fn differs_only_by_them(row: &RawRow) -> bool {
    let documents = row
        .values
        .live
        .document()
        .zip(row.values.planned.document());
    documents
        .is_some_and(|(live, planned)| count_added(&live, &planned).is_some_and(|count| count > 0))
}

/// How many assigned fields only `live` has. Nothing, if the two differ in any other value.
fn count_added(live: &Value, planned: &Value) -> Option<usize> {
    if live.is_list() && planned.is_list() && live.elements().len() == planned.elements().len() {
        let pairs = live.elements().iter().zip(planned.elements());
        return pairs
            .map(|(live, planned)| count_added(live, planned))
            .sum();
    }
    if !live.is_map() || !planned.is_map() {
        return live.eq_ignoring_marks(planned).then_some(0);
    }

    let mut count = 0;
    for (key, value) in planned.members() {
        count += count_added(live.get(key), value)?;
    }
    for (key, value) in live.members() {
        if *planned.get(key) != Value::Absent || is_blank(value) {
            continue;
        }
        if !is_assigned(key, value) {
            return None;
        }
        count += 1;
    }
    Some(count)
}

fn is_blank(value: &Value) -> bool {
    !value.any(&|inner| inner.scalar().is_some_and(|text| !text.is_empty()))
}

fn is_assigned(key: &str, value: &Value) -> bool {
    let is_generated = |id: &str| {
        id.len() >= SHORTEST_GENERATED_ID
            && id.bytes().filter(u8::is_ascii_digit).count() > 1
            && !id.contains(['/', ':', '.', ' '])
    };
    DOCUMENT_CLOCKS.contains(&key)
        || (DOCUMENT_IDS.contains(&key) && value.scalar().is_some_and(is_generated))
}
