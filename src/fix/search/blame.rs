//! Which attempts must leave a batch, once it has been tried.
//!
//! A harmed value's history shows which attempts it comes from. Say a batch has `A`, `B` and `C`:
//!
//! ```text
//! the harmed value comes from     what happens
//! A alone                         A is refused, for good
//! A and B                         B waits for a later batch
//! none of them                    B and C wait for a later batch
//! ```

use std::collections::BTreeSet;
use std::slice;

use rustc_hash::{FxHashMap, FxHashSet};

use super::batch::{GapId, TrialBatch};
use super::refusals::Refusals;
use crate::fix::harm::Harm;
use crate::fix::trial::{HarmJudge, Version};
use crate::fix::withheld::Withheld;
use crate::model::Address;
use crate::secrets::Redactor;

/// The largest batch that is halved to find a culprit which no value points to.
const HALVED_ATTEMPTS: usize = 64;

/// The positions of some attempts in their batch.
type Positions = BTreeSet<usize>;

/// A batch, with the code as it is without it and with it.
pub struct BatchTrial<'t, 's> {
    pub judge: &'t HarmJudge<'t, 's>,
    pub redactor: &'t Redactor,
    pub batch: &'t TrialBatch<'s>,
    pub before: &'t Version<'s>,
    pub after: &'t Version<'s>,
    pub refusals: &'t mut Refusals<'s>,
}

impl<'s> BatchTrial<'_, 's> {
    /// The attempts that must leave the batch. The cheap questions come first.
    pub fn failures(mut self) -> Positions {
        let mut leaving = self.blame(&self.harms_to_own_subjects());

        if leaving.is_empty() {
            leaving = self.idle();
        }
        if leaving.is_empty() {
            leaving = self.blame(&self.judge.harms(self.before, self.after));
        }
        if leaving.is_empty() && (self.after.is_incomplete() || self.before.is_incomplete()) {
            leaving = self.beyond_their_blocks();
        }
        leaving
    }

    /// The harm to the resources that the batch is meant to help.
    fn harms_to_own_subjects(&self) -> Vec<Harm<'s>> {
        let gaps = self.batch.attempts.iter().flat_map(|attempt| &attempt.gaps);
        let subjects = BTreeSet::from_iter(gaps.map(|gap| gap.subject));

        subjects
            .into_iter()
            .filter_map(|subject| self.judge.harm_to_subject(self.before, self.after, subject))
            .collect()
    }

    /// The attempts that leave for these harms. There is at least one, if there is any harm.
    fn blame(&mut self, harms: &[Harm<'s>]) -> Positions {
        let Some(first) = harms.first() else {
            return Positions::new();
        };
        let count = self.batch.attempts.len();

        let mut leaving = self.blame_by_value(harms);
        if leaving.is_empty() && count > HALVED_ATTEMPTS {
            leaving = self.blame_by_resource(harms);
        }

        if count == 1 {
            self.refuse(0, first, &mut leaving);
        } else if leaving.is_empty() {
            leaving.extend(count / 2..count);
        }
        leaving
    }

    /// Refuses an attempt if a harmed value comes from it and from no other.
    fn blame_by_value(&mut self, harms: &[Harm<'s>]) -> Positions {
        let mut leaving = Positions::new();
        let mut unclear = Vec::new();

        for harm in harms {
            for value in &harm.changed {
                let suspects = self.batch.behind(slice::from_ref(value));
                match only(&suspects) {
                    Some(culprit) => self.refuse(culprit, harm, &mut leaving),
                    None => unclear.push(suspects),
                }
            }
        }

        for suspects in unclear {
            if suspects.is_disjoint(&leaving) {
                leaving.extend(later_half(&suspects));
            }
        }
        leaving
    }

    /// Suspects all the attempts for a harmed resource. Halving a large batch down to each culprit would take too long.
    fn blame_by_resource(&mut self, harms: &[Harm<'s>]) -> Positions {
        let mut by_subject: FxHashMap<usize, Positions> = FxHashMap::default();
        for (position, attempt) in self.batch.attempts.iter().enumerate() {
            for gap in &attempt.gaps {
                by_subject.entry(gap.subject).or_default().insert(position);
            }
        }

        let mut leaving = Positions::new();
        for harm in harms {
            let mut suspects = self.batch.behind(&harm.wholes);
            if let Some(own) = harm.subject.and_then(|subject| by_subject.get(&subject)) {
                suspects.extend(own);
            }

            match only(&suspects) {
                Some(culprit) => self.refuse(culprit, harm, &mut leaving),
                None => leaving.extend(later_half(&suspects)),
            }
        }
        leaving
    }

    fn refuse(&mut self, position: usize, harm: &Harm, leaving: &mut Positions) {
        if !leaving.insert(position) {
            return;
        }

        let attempt = &self.batch.attempts[position];
        let harms_only_its_own = attempt
            .gaps
            .iter()
            .all(|gap| Some(gap.subject) == harm.subject);
        let mut what = self.redactor.address(&harm.what).to_string();
        if harm.comes_or_goes {
            what = format!("whether {what} exists");
        }

        let why = match &harm.environment {
            _ if harms_only_its_own => Withheld::ChangesItsNeighbour,
            Some(environment) => Withheld::WouldChangeElsewhere {
                what,
                environment: environment.clone(),
            },
            None => Withheld::WouldChange(what),
        };
        self.refusals.refuse(&attempt.candidate, why);
    }

    /// The attempts that close none of their gaps, or only gaps that other attempts close.
    fn idle(&mut self) -> Positions {
        let mut open_places = FxHashMap::default();
        let mut useless = Positions::new();
        let mut needless = Positions::new();

        for (position, attempt) in self.batch.attempts.iter().enumerate() {
            let mut closed = Vec::new();
            for &id in &attempt.gaps {
                let Some(after) = self.judge.gaps(self.after, id.subject) else {
                    continue;
                };
                let places: &FxHashSet<u64> = open_places
                    .entry(id.subject)
                    .or_insert_with(|| after.open.iter().map(|gap| gap.place).collect());

                let place = id.find(self.judge, self.before).place;
                if places.contains(&place) {
                    self.refusals
                        .note_useless(&attempt.candidate, id.subject, place);
                } else {
                    closed.push(id);
                }
            }

            if closed.is_empty() {
                useless.insert(position);
            } else if closed
                .iter()
                .all(|&id| self.is_closed_by_others(id, position))
            {
                needless.insert(position);
            }
        }

        // Each may be needless only beside the others.
        if needless.len() == self.batch.attempts.len() {
            needless.pop_first();
        }
        &useless | &needless
    }

    /// Whether the value that closes a gap comes from other attempts than the one at `position`.
    fn is_closed_by_others(&self, id: GapId, position: usize) -> bool {
        let part = id.find(self.judge, self.before).numbers.start;
        let after = self.judge.gaps(self.after, id.subject);
        let Some(value) = after.and_then(|after| after.given.get(&part)) else {
            return false;
        };

        let givers = self.batch.behind(slice::from_ref(value));
        !givers.is_empty() && !givers.contains(&position)
    }

    /// The attempts that edit outside their resource's block. Where some uses cannot be followed, only
    /// that block is safe, since nothing else can reach into it.
    fn beyond_their_blocks(&mut self) -> Positions {
        let config = self.before.evaluator().config;
        let mut leaving = Positions::new();

        for (position, attempt) in self.batch.attempts.iter().enumerate() {
            let subject = &self.judge.subjects[attempt.gaps[0].subject];
            let block = config.block(&Address::parse(subject.address));
            let mut spans = attempt
                .candidate
                .iter()
                .map(|amendment| amendment.site.span());

            if !block.is_some_and(|block| spans.all(|span| block.span.holds(span))) {
                self.refusals.refuse(&attempt.candidate, Withheld::TooDeep);
                leaving.insert(position);
            }
        }
        leaving
    }
}

fn only(suspects: &Positions) -> Option<usize> {
    match suspects.len() {
        1 => suspects.first().copied(),
        _ => None,
    }
}

fn later_half(suspects: &Positions) -> impl Iterator<Item = usize> {
    suspects.iter().copied().skip(suspects.len() / 2)
}
