//! Putting each row in its section of a pull request's report, once its precedent is known.

use super::compare::is_harmless_respelling;
use crate::model::Value;
use crate::provider::adoption::{PROVIDER_ONLY, lists};
use crate::provider::spellings::is_verbatim;
use crate::triage::{CauseGraph, Impact, Part, Reason, Row};

pub fn assign(rows: &mut [Row]) {
    for row in rows.iter_mut() {
        row.part = own_part(row);
        row.drop_diagnosis_if_intended();

        // Where to add an input is advice for a fix, and a change needs none.
        if let (Some(Part::ThisChange), Some(origin)) = (row.part, &mut row.origin) {
            origin.add = None;
        }

        // It fails by itself, so it needs a line of its own to be decided on.
        if row.part == Some(Part::AlsoUndone) && !row.belongs_in_record() {
            row.set_standing_alone();
        }
    }

    move_effects_to(Part::LeftAlone, rows);
    move_effects_to(Part::AlsoUndone, rows);
}

/// Gives this `part` to what is unknown only because of rows in it, or of rows that are left alone.
/// Such an effect does not fail by itself.
fn move_effects_to(part: Part, rows: &mut [Row]) {
    let is_older = |row: &Row| [Some(Part::LeftAlone), Some(part)].contains(&row.part);
    let follows = CauseGraph::of(rows).follows_from(is_older);

    for (row, follows) in rows.iter_mut().zip(follows) {
        let is_effect = matches!(row.impact, Impact::Effect | Impact::State);
        if follows && is_effect && row.part == Some(Part::ThisChange) {
            row.part = Some(part);
        }
    }
}

/// The row's part, whatever its causes are. Noise has none.
fn own_part(row: &Row) -> Option<Part> {
    Some(match row.impact {
        Impact::Replace | Impact::Destroy => Part::Destroys,
        Impact::None if row.reason == Reason::Noise => return None,
        Impact::None => Part::LeftAlone,
        _ if row.precedent.is_none() => Part::ThisChange,
        Impact::State => Part::LeftAlone,
        _ if only_respells(row) => Part::LeftAlone,
        _ => Part::AlsoUndone,
    })
}

/// Whether apply would write what is live in other words, as in a diff that never goes away.
pub fn only_respells(row: &Row) -> bool {
    match row.reason {
        Reason::Empty => true,
        Reason::Fills => only_stores_a_default(row),
        Reason::Respelled if row.hides() => false,
        Reason::Respelled if is_verbatim(&row.attribute.path()) => {
            reads_the_same(&row.values.live, &row.values.planned)
        }
        Reason::Respelled => is_harmless_respelling(&row.values.live, &row.values.planned),
        _ => false,
    }
}

/// Whether two values are alike to any program that reads them.
///
/// No API respells what it only keeps for others, such as a ConfigMap's data. So there `db.svc.` for
/// `db.svc`, or `false` for `"false"`, is somebody's edit, and may well be what made a program work.
fn reads_the_same(live: &Value, planned: &Value) -> bool {
    if let (Some(live), Some(planned)) = (live.document(), planned.document()) {
        return live == planned;
    }

    // A key counts by being there.
    let is_empty = |value: &Value| value.is_empty() && *value != Value::Absent;
    let is_same_scalar = live.scalar().is_some() && live.scalar() == planned.scalar();
    is_same_scalar || (is_empty(live) && is_empty(planned))
}

/// Whether apply only puts a default such as `force_destroy = false` where an import left null.
///
/// Many providers plan that only once something else in the resource changes, so any pull request
/// can bring it up.
fn only_stores_a_default(row: &Row) -> bool {
    let alters_nothing =
        row.values.planned.is_zero() || lists(PROVIDER_ONLY, row.resource_type(), &row.attribute);
    *row.values.live == Value::Null && !row.drifted && alters_nothing
}
