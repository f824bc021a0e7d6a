//! The code and the API name one thing in two ways, so that the plan never comes out empty.
//!
//! ```text
//! live      arn:aws:kms:eu-west-1:123456789012:key/96e83b7b-50a7-472f-9ffd-2e9d7a5a76b3
//! planned   96e83b7b-50a7-472f-9ffd-2e9d7a5a76b3
//! ```
//!
//! Where the two are surely one, the row becomes `respelled`, which `fix` edits unasked. A bare name
//! means something only in an account or a project. If the plan does not show that it is the same
//! one, the row keeps its reason and the diagnosis says "if". An alias says nothing of its key, so
//! it takes an object in the plan that has both names.

mod compare;
mod state;

use rustc_hash::FxHashMap;

use self::compare::{NameComparer, may_have_a_holder};
use self::state::{StateByName, text};
use super::DiagnosisContext;
use crate::diff::LeafKind;
use crate::diff::names;
use crate::triage::Reason;
use crate::triage::classify::RawRow;
use crate::triage::resource_rows::ResourceRows;

pub fn is_candidate(_: &str, row: &RawRow) -> bool {
    match (text(&row.values.live), text(&row.values.planned)) {
        (Some(live), Some(planned)) if is_open(row, LeafKind::Value) => {
            let key = row.path.last_key();
            names::pair(key, live, planned).is_some() || may_have_a_holder(key, live, planned)
        }
        (Some(_), None) => is_open(row, LeafKind::Element),
        _ => false,
    }
}

pub fn diagnose<'a>(context: &DiagnosisContext<'_, 'a>, by_resource: &mut [&mut ResourceRows<'a>]) {
    let state = StateByName::of(context.plans.main());

    for resource_rows in by_resource {
        let Some(resource) = resource_rows.resource else {
            continue;
        };
        let comparer = NameComparer::new(resource, &state);

        let rows = &mut resource_rows.raw_rows;
        for row in rows.iter_mut().filter(|row| is_open(row, LeafKind::Value)) {
            if let (Some(live), Some(planned)) = (text(&row.values.live), text(&row.values.planned))
                && let Some(same_thing) = comparer.compare(row, live, planned)
            {
                same_thing.give_to(row);
            }
        }
        in_lists(&comparer, rows);
    }
}

/// Pairs each element that comes with one that goes, where the two rows are one thing.
fn in_lists<'a>(comparer: &NameComparer<'_, 'a>, rows: &mut [RawRow<'a>]) {
    let mut going = FxHashMap::default();
    let mut coming = Vec::new();

    for (index, row) in rows.iter().enumerate() {
        if !is_open(row, LeafKind::Element) {
            continue;
        }

        let list = &row.path.0[..row.path.0.len() - 1];
        match (text(&row.values.live), text(&row.values.planned)) {
            (Some(live), None) => {
                going.insert((list, names::stem(live)), (index, live));
            }
            (None, Some(planned)) => coming.push((index, list, planned)),
            _ => {}
        }
    }

    let mut matches = Vec::new();
    for (index, list, planned) in coming {
        if let Some((partner, live)) = going.remove(&(list, names::stem(planned)))
            && let Some(same_thing) = comparer.compare(&rows[index], live, planned)
        {
            matches.push((partner, same_thing.clone()));
            matches.push((index, same_thing));
        }
    }
    for (index, same_thing) in matches {
        same_thing.give_to(&mut rows[index]);
    }
}

/// Whether a row of this kind may be two names, and has no diagnosis yet.
///
/// `edited` is among these because the state holds the code's spelling until the next refresh.
fn is_open(row: &RawRow, kind: LeafKind) -> bool {
    row.kind == kind
        && matches!(
            row.reason,
            Reason::Differs | Reason::Respelled | Reason::Edited
        )
        && row.diagnosis().is_none()
}
