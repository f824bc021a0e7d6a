//! What the trials so far have shown against candidates, so that none is tried twice.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::batch::EditCandidate;
use crate::fix::withheld::Withheld;
use crate::trace::Key;
use crate::trace::amendment::Site;

/// How many values may do harm at one place before it counts as shared, whatever the value.
const HARMFUL_VALUES: usize = 4;

/// Where a candidate writes its value.
#[derive(PartialEq, Eq, Hash)]
struct ValueSite<'s> {
    site: Rc<Site<'s>>,
    path: Vec<Key>,
}

impl<'s> ValueSite<'s> {
    fn of(candidate: &EditCandidate<'s>) -> ValueSite<'s> {
        ValueSite {
            site: candidate[0].site.clone(),
            path: candidate[0].goal.path.clone(),
        }
    }
}

/// A candidate, and a gap that it did not close.
#[derive(PartialEq, Eq, Hash)]
struct Miss<'s> {
    candidate: EditCandidate<'s>,
    subject: usize,
    place: u64,
}

#[derive(Default)]
pub struct Refusals<'s> {
    harmful: FxHashMap<EditCandidate<'s>, Withheld>,
    /// How many candidates at each site have changed another resource.
    harms_to_others: FxHashMap<ValueSite<'s>, usize>,
    misses: FxHashSet<Miss<'s>>,
}

impl<'s> Refusals<'s> {
    pub fn refuse(&mut self, candidate: &EditCandidate<'s>, why: Withheld) {
        if matches!(
            why,
            Withheld::WouldChange(_) | Withheld::WouldChangeElsewhere { .. }
        ) {
            *self
                .harms_to_others
                .entry(ValueSite::of(candidate))
                .or_default() += 1;
        }
        self.harmful.insert(candidate.clone(), why);
    }

    /// The harm that the candidate has done, or is sure to do.
    pub fn objection_to(&self, candidate: &EditCandidate<'s>) -> Option<Withheld> {
        if let Some(why) = self.harmful.get(candidate) {
            return Some(why.clone());
        }

        let harms = *self.harms_to_others.get(&ValueSite::of(candidate))?;
        (harms >= HARMFUL_VALUES).then_some(Withheld::SharedPlace)
    }

    /// Notes that the candidate does not close the subject's gap at `place`.
    pub fn note_useless(&mut self, candidate: &EditCandidate<'s>, subject: usize, place: u64) {
        self.misses.insert(Miss {
            candidate: candidate.clone(),
            subject,
            place,
        });
    }

    pub fn is_useless(&self, candidate: &EditCandidate<'s>, subject: usize, place: u64) -> bool {
        self.misses.contains(&Miss {
            candidate: candidate.clone(),
            subject,
            place,
        })
    }
}
