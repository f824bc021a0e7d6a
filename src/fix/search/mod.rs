//! Finding amendments by trying them.
//!
//! Each open gap offers its best candidate, and all are tried in one evaluation, so that a thousand rows cost about
//! what one does. Candidates that show in the history of a harmed value, or that close no gap, leave the batch, and
//! the rest are tried again. Only a batch that does no harm at all is kept, so a wrong guess at the blame can cost a
//! fix and nothing worse. Then the gaps that are left offer their next candidates.

mod batch;
mod blame;
mod offers;
mod refusals;

use rustc_hash::{FxHashMap, FxHashSet};

use self::batch::{Attempt, EditCandidate, GapId, TrialBatch};
use self::blame::BatchTrial;
use self::offers::{Offer, Offers, offers};
use self::refusals::Refusals;
use super::environments::Links;
use super::target::RowNumber;
use super::trial::{HarmJudge, Version};
use super::withheld::Withheld;
use crate::secrets::Redactor;
use crate::trace::amendment::Amendment;

/// The most evaluations in one search.
const TRIALS: usize = 400;
/// The most kept candidates that are tried for whether they can go again.
const PRUNINGS: usize = 32;
/// The most new entries that one batch tries in a map whose users do not agree.
const CONTESTED_ENTRIES: usize = 16;

/// A candidate that has passed its trial, and the rows that it serves.
pub struct KeptCandidate<'s> {
    pub candidate: EditCandidate<'s>,
    pub rows: Vec<RowNumber>,
    /// One of those rows' subjects.
    pub subject: usize,
}

pub struct Search<'j, 's> {
    judge: &'j HarmJudge<'j, 's>,
    links: &'j Links,
    redactor: &'j Redactor,
    /// Candidates that an earlier search kept, and that led nowhere.
    dead_ends: &'j FxHashSet<EditCandidate<'s>>,

    pub version: Version<'s>,
    pub kept: Vec<KeptCandidate<'s>>,
    /// For each row, what was wrong with the best candidate that would have helped.
    pub objections: FxHashMap<RowNumber, Withheld>,
    trials: usize,
    refusals: Refusals<'s>,
}

impl<'j, 's> Search<'j, 's> {
    pub fn new(
        judge: &'j HarmJudge<'j, 's>,
        links: &'j Links,
        redactor: &'j Redactor,
        dead_ends: &'j FxHashSet<EditCandidate<'s>>,
    ) -> Self {
        Search {
            judge,
            links,
            redactor,
            dead_ends,
            version: judge.version(&[]),
            kept: Vec::new(),
            objections: FxHashMap::default(),
            trials: 0,
            refusals: Refusals::default(),
        }
    }

    /// Tries batches until no gap has a candidate left.
    ///
    /// Say the calls `x` and `y` of one module rely on its default `size = 1`, and only `x` is live at 2. If that gap
    /// offers the default and then an input, and another gap offers a tag:
    ///
    /// ```text
    /// trial   batch               outcome
    /// 1       default = 2, tag    y changes, and its history shows the default, which is refused
    /// 2       tag                 no harm: kept
    /// 3       size = 2 in x       no harm: kept
    /// ```
    pub fn run(&mut self) {
        let mut open = offers(self.judge, &self.version, self.links);

        while !self.is_exhausted() {
            let batch = self.next_batch(&open);
            if batch.attempts.is_empty() {
                return self.prune();
            }
            if self.settle(batch) {
                open = offers(self.judge, &self.version, self.links);
            }
        }
    }

    /// Drops candidates that later ones have made needless, as when a flag adds what was first added by hand.
    fn prune(&mut self) {
        let mut candidates_of_row: FxHashMap<RowNumber, usize> = FxHashMap::default();
        for &row in self.kept.iter().flat_map(|kept| &kept.rows) {
            *candidates_of_row.entry(row).or_default() += 1;
        }
        let has_company =
            |kept: &KeptCandidate| kept.rows.iter().all(|row| candidates_of_row[row] > 1);
        let doubtful = (0..self.kept.len())
            .rev()
            .filter(|&position| has_company(&self.kept[position]));

        for position in doubtful.take(PRUNINGS).collect::<Vec<_>>() {
            let dropped = self.kept.remove(position);
            let tried = self.version_with(&TrialBatch::default());

            let is_needed = self
                .judge
                .harm_to_subject(&self.version, &tried, dropped.subject)
                .is_some()
                || !self.judge.harms(&self.version, &tried).is_empty();
            if is_needed {
                self.kept.insert(position, dropped);
            } else {
                self.version = tried;
            }
        }
    }

    pub fn is_exhausted(&self) -> bool {
        self.trials >= TRIALS
    }

    fn rows_of(&self, id: GapId) -> Vec<RowNumber> {
        let request = &id.find(self.judge, &self.version).request;
        request
            .as_ref()
            .map_or(Vec::new(), |request| request.rows.clone())
    }

    /// The best candidate that each gap has left, as far as they can be tried together.
    fn next_batch(&mut self, open: &[Offers<'s>]) -> TrialBatch<'s> {
        let mut batch = TrialBatch::default();
        let mut contested: FxHashMap<_, usize> = FxHashMap::default();

        for offers in open {
            let Some(offer) = offers
                .list
                .iter()
                .find(|offer| self.is_worth_trying(offer, offers.gap))
            else {
                continue;
            };
            if let Some(map) = offer.contested_map
                && !batch.holds(&offer.candidate)
            {
                let entries = contested.entry(map).or_default();
                *entries += 1;
                if *entries > CONTESTED_ENTRIES {
                    continue;
                }
            }
            batch.offer(&offer.candidate, offers.gap);
        }
        batch
    }

    /// Whether nothing is known against an offer. If something is, that is noted for the gap's rows.
    fn is_worth_trying(&mut self, offer: &Offer<'s>, gap: GapId) -> bool {
        let candidate = &offer.candidate;
        let place = gap.find(self.judge, &self.version).place;
        if self.refusals.is_useless(candidate, gap.subject, place)
            || self.dead_ends.contains(candidate)
        {
            return false;
        }

        let obstacle = offer.obstacle.clone();
        let Some(objection) = obstacle.or_else(|| self.refusals.objection_to(candidate)) else {
            return true;
        };

        // That a shared edit changes other instances says little, once one for this instance has failed too.
        let says_more = offer.obstacle.is_none() && offer.is_through_an_entry();
        for row in self.rows_of(gap) {
            if says_more || !self.objections.contains_key(&row) {
                self.objections.insert(row, objection.clone());
            }
        }
        false
    }

    /// Tries smaller and smaller parts of the batch, and says whether one was kept.
    fn settle(&mut self, mut batch: TrialBatch<'s>) -> bool {
        while !batch.attempts.is_empty() && !self.is_exhausted() {
            self.trials += 1;
            let tried = self.version_with(&batch);

            let trial = BatchTrial {
                judge: self.judge,
                redactor: self.redactor,
                batch: &batch,
                before: &self.version,
                after: &tried,
                refusals: &mut self.refusals,
            };
            let leaving = trial.failures();

            if leaving.is_empty() {
                self.keep(batch);
                self.version = tried;
                return true;
            }
            batch = batch.without(&leaving);
        }
        false
    }

    /// The code with all that is kept, and with the batch.
    fn version_with(&self, batch: &TrialBatch<'s>) -> Version<'s> {
        let kept = self.kept.iter().flat_map(|kept| &*kept.candidate);
        let tried = batch
            .attempts
            .iter()
            .flat_map(|attempt| &*attempt.candidate);
        let amendments: Vec<&Amendment> = kept.chain(tried).collect();
        self.judge.version(&amendments)
    }

    fn keep(&mut self, batch: TrialBatch<'s>) {
        for Attempt { candidate, gaps } in batch.attempts {
            let subject = gaps[0].subject;
            let rows = gaps.into_iter().flat_map(|gap| self.rows_of(gap)).collect();
            self.kept.push(KeptCandidate {
                candidate,
                rows,
                subject,
            });
        }
    }
}
