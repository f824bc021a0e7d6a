//! Two lines for one row, as `merge=union` or a paste leaves them.
//!
//! Which is the newer cannot be told. An undecided line may be what is left of a withdrawn
//! acceptance, so where the two disagree, neither counts until someone decides again.

use super::entry::{Entry, UserCells};
use crate::triage::Status;

/// One line with all that people wrote on either. Nothing, where they wrote different things in one cell.
pub fn fold(first: &Entry, second: &Entry) -> Option<Entry> {
    let user = joined(&first.user, &second.user)?;
    let decided = if first.user.decision.is_some() {
        first
    } else {
        second
    };

    let agree = first.user.decision == second.user.decision
        && first.user.until == second.user.until
        && first.fingerprint == second.fingerprint
        && first.status == second.status;
    let status = if agree || user.decision.is_none() {
        decided.status
    } else {
        Status::Disputed
    };

    Some(Entry {
        status,
        user,
        ..decided.clone()
    })
}

fn joined(first: &UserCells, second: &UserCells) -> Option<UserCells> {
    let mut added = Vec::new();
    for position in 0..first.added.len().max(second.added.len()) {
        let cell = |user: &UserCells| user.added.get(position).cloned().unwrap_or_default();
        added.push(either(&cell(first), &cell(second))?);
    }

    Some(UserCells {
        decision: either(&first.decision, &second.decision)?,
        owner: either(&first.owner, &second.owner)?,
        until: either(&first.until, &second.until)?,
        note: either(&first.note, &second.note)?,
        decided_on: first.decided_on.max(second.decided_on),
        added,
    })
}

/// The one of two cells that is filled in, unless both are and they differ.
fn either<T: Clone + Default + PartialEq>(first: &T, second: &T) -> Option<T> {
    if *first == T::default() {
        return Some(second.clone());
    }
    (first == second || *second == T::default()).then(|| first.clone())
}
