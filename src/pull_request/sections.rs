//! Putting each row in its section of a pull request's report, once its precedent is known.

use crate::diff::respelling::{self, Respelling};
use crate::triage::{CauseGraph, Impact, Part, Reason, Row};

pub fn assign(rows: &mut [Row]) {
    for row in rows.iter_mut() {
        row.part = own_part(row);

        // Where to add an input is advice for a fix, and a change needs none.
        if let (Some(Part::ThisChange), Some(origin)) = (row.part, &mut row.origin) {
            origin.add = None;
        }

        // It fails by itself, so it needs a line of its own to be decided on.
        if row.part == Some(Part::AlsoUndone) && !row.belongs_in_record() {
            row.set_standing_alone();
        }
    }

    // What is unknown only because of older rows goes with those, and does not fail by itself.
    for part in [Part::LeftAlone, Part::AlsoUndone] {
        let is_older = |row: &Row| [Some(Part::LeftAlone), Some(part)].contains(&row.part);
        let follows = CauseGraph::of(rows).follows_from(is_older);

        for (row, follows) in rows.iter_mut().zip(follows) {
            let is_effect = matches!(row.impact, Impact::Effect | Impact::State);
            if follows && is_effect && row.part == Some(Part::ThisChange) {
                row.part = Some(part);
            }
        }
    }
}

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
    let how = || respelling::how(&row.values.live, &row.values.planned);

    match row.reason {
        Reason::Empty => true,
        // Letter case and order can be a hand edit that matters.
        Reason::Respelled if !row.hides() => {
            how().is_some_and(|how| !matches!(how, Respelling::Case | Respelling::Order))
        }
        _ => false,
    }
}
