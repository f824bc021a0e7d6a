//! Finding the object on which a provider crashes.
//!
//! A crash fails every call that is under way or yet to come, so its errors say nothing of the
//! objects that they name. The culprit is among those whose read had begun. The next plan imports
//! only these suspects, one at a time, so that the last unfinished read is the culprit's.

use super::candidate::ImportCandidate;
use crate::terraform::Diagnostic;

const SIGNS: [&str; 2] = ["Plugin did not respond", "Request cancelled"];

pub fn is_sign(error: &Diagnostic) -> bool {
    SIGNS.contains(&&*error.summary)
}

/// Narrows the suspects down, given the reads that a crash left `unfinished`, in the order they began.
pub fn investigate(candidates: &mut [ImportCandidate], unfinished: &[String]) {
    let was_one_at_a_time = candidates.iter().any(ImportCandidate::is_suspect);
    let position_of = |address: &String| {
        let mut all = candidates.iter();
        all.position(|one| one.address == *address && one.is_alive() && !one.is_read())
    };
    let suspects: Vec<usize> = unfinished.iter().filter_map(position_of).collect();

    match suspects[..] {
        [.., last] if was_one_at_a_time || suspects.len() == 1 => {
            candidates[last].fail("the provider crashes when it reads this object");
        }
        _ => {
            for position in suspects {
                candidates[position].was_in_a_crash = true;
            }
        }
    }
}
