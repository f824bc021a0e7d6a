//! Finding amendments by trying them.
//!
//! Each open gap offers its best candidate, and all are tried in one evaluation, so that a thousand rows cost about
//! what one does. Candidates that show in the history of a harmed value, or that close no gap, leave the batch, and
//! the rest are tried again. Only a batch that does no harm at all is kept, so a wrong guess at the blame can cost a
//! fix and nothing worse. Then the gaps that are left offer their next candidates.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::batch::{Attempt, Batch, Candidate, GapId};
use super::gaps::Gap;
use super::links::Links;
use super::offers::{Offer, Offers, offers};
use super::target::RowNumber;
use super::trial::{Harm, Judge, Version};
use super::withheld::Withheld;
use crate::model::Address;
use crate::secrets::Redactor;
use crate::trace::Key;
use crate::trace::amendment::{Amendment, Site};

/// The most evaluations in one search.
const TRIALS: usize = 400;
/// The largest batch that is halved to find a culprit which no value points to.
const HALVED_ENTRIES: usize = 64;
/// The most kept candidates that are tried for whether they can go again.
const PRUNINGS: usize = 32;
/// How many values may do harm at one place before it counts as shared, whatever the value.
const HARMFUL_VALUES: usize = 4;
/// The most new entries that one batch tries in a map whose users do not agree.
const CONTESTED_ENTRIES: usize = 16;

/// A candidate that has passed its trial, and the rows that it serves.
pub struct Kept<'s> {
    pub candidate: Candidate<'s>,
    pub rows: Vec<RowNumber>,
    /// One of those rows' subjects.
    pub subject: usize,
}

pub struct Search<'j, 's> {
    judge: &'j Judge<'j, 's>,
    links: &'j Links,
    redactor: &'j Redactor,
    /// Candidates that an earlier search kept, and that led nowhere.
    dead_ends: &'j FxHashSet<Candidate<'s>>,

    pub version: Version<'s>,
    pub kept: Vec<Kept<'s>>,
    /// For each row, what was wrong with the best candidate that would have helped.
    pub objections: FxHashMap<RowNumber, Withheld>,
    trials: usize,

    harmful: FxHashMap<Candidate<'s>, Withheld>,
    harmful_places: FxHashMap<(Rc<Site<'s>>, Vec<Key>), usize>,
    /// The candidates that did not close a gap, with that gap's subject and place.
    useless: FxHashSet<(Candidate<'s>, usize, u64)>,
}

impl<'j, 's> Search<'j, 's> {
    pub fn new(
        judge: &'j Judge<'j, 's>,
        links: &'j Links,
        redactor: &'j Redactor,
        dead_ends: &'j FxHashSet<Candidate<'s>>,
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
            harmful: FxHashMap::default(),
            harmful_places: FxHashMap::default(),
            useless: FxHashSet::default(),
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
            if batch.entries.is_empty() {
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
        let has_company = |kept: &Kept| kept.rows.iter().all(|row| candidates_of_row[row] > 1);
        let doubtful = (0..self.kept.len())
            .rev()
            .filter(|&position| has_company(&self.kept[position]));

        for position in doubtful.take(PRUNINGS).collect::<Vec<_>>() {
            let dropped = self.kept.remove(position);
            let amendments: Vec<&Amendment> =
                self.kept.iter().flat_map(|kept| &*kept.candidate).collect();
            let tried = self.judge.version(&amendments);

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

    fn gap(&self, id: GapId) -> &Gap<'s> {
        let gaps = self.judge.gaps(&self.version, id.subject);
        &gaps.expect("a subject with a gap has code").open[id.gap]
    }

    fn rows_of(&self, id: GapId) -> Vec<RowNumber> {
        self.gap(id)
            .request
            .iter()
            .flat_map(|request| request.rows.clone())
            .collect()
    }

    fn next_batch(&mut self, open: &[Offers<'s>]) -> Batch<'s> {
        let mut batch = Batch::default();
        let mut contested: FxHashMap<_, usize> = FxHashMap::default();

        for offers in open {
            let Some(offer) = offers
                .list
                .iter()
                .find(|offer| self.is_worth_trying(offer, offers.gap))
            else {
                continue;
            };
            if let (Some(map), false) = (offer.contested_map, batch.holds(&offer.candidate)) {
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

    /// Notes the objection, if there is one.
    fn is_worth_trying(&mut self, offer: &Offer<'s>, gap: GapId) -> bool {
        let candidate = &offer.candidate;
        let is_useless =
            self.useless
                .contains(&(candidate.clone(), gap.subject, self.gap(gap).place));
        if is_useless || self.dead_ends.contains(candidate) {
            return false;
        }

        let harms_there = self
            .harmful_places
            .get(&place_of(candidate))
            .copied()
            .unwrap_or(0);
        let objection = match offer.obstacle.as_ref().or(self.harmful.get(candidate)) {
            Some(objection) => objection.clone(),
            None if harms_there >= HARMFUL_VALUES => Withheld::SharedPlace,
            None => return true,
        };

        for row in self.rows_of(gap) {
            self.objections
                .entry(row)
                .or_insert_with(|| objection.clone());
        }
        false
    }

    /// Tries smaller and smaller parts of the batch, and says whether one was kept.
    fn settle(&mut self, mut batch: Batch<'s>) -> bool {
        while !batch.entries.is_empty() && !self.is_exhausted() {
            self.trials += 1;
            let candidates = self
                .kept
                .iter()
                .map(|kept| &kept.candidate)
                .chain(batch.entries.iter().map(|entry| &entry.candidate));
            let amendments: Vec<&Amendment> =
                candidates.flat_map(|candidate| &**candidate).collect();
            let tried = self.judge.version(&amendments);

            let leaving = self.failures(&batch, &tried);
            if leaving.is_empty() {
                for Attempt { candidate, gaps } in batch.entries {
                    let subject = gaps[0].subject;
                    let rows = gaps.into_iter().flat_map(|gap| self.rows_of(gap)).collect();
                    self.kept.push(Kept {
                        candidate,
                        rows,
                        subject,
                    });
                }
                self.version = tried;
                return true;
            }

            let entries = batch.entries.into_iter().enumerate();
            batch = Batch::of(
                entries
                    .filter(|(position, _)| !leaving.contains(position))
                    .map(|(_, entry)| entry),
            );
        }
        false
    }

    /// The positions of the entries that must leave the batch. The cheap questions come first.
    fn failures(&mut self, batch: &Batch<'s>, tried: &Version<'s>) -> BTreeSet<usize> {
        let subjects: BTreeSet<usize> = batch
            .entries
            .iter()
            .flat_map(|entry| &entry.gaps)
            .map(|gap| gap.subject)
            .collect();
        let harms = subjects
            .into_iter()
            .filter_map(|subject| self.judge.harm_to_subject(&self.version, tried, subject));
        let mut leaving = self.blame(batch, harms.collect());

        if leaving.is_empty() {
            leaving = self.idle(batch, tried);
        }
        if leaving.is_empty() {
            leaving = self.blame(batch, self.judge.harms(&self.version, tried));
        }
        if leaving.is_empty() && (tried.is_incomplete() || self.version.is_incomplete()) {
            leaving = self.beyond_their_blocks(batch);
        }
        leaving
    }

    /// An entry is refused if a harmed value comes from it and from no other. Failing that, the batch shrinks.
    fn blame(&mut self, batch: &Batch<'s>, harms: Vec<Harm<'s>>) -> BTreeSet<usize> {
        let mut leaving = BTreeSet::new();
        let mut unclear = Vec::new();

        for harm in &harms {
            for value in &harm.changed {
                let suspects = batch.behind(std::slice::from_ref(value));
                match (suspects.first(), suspects.len()) {
                    (None, _) => {}
                    (Some(&only), 1) => self.refuse(batch, only, harm, &mut leaving),
                    _ => unclear.push(suspects),
                }
            }
        }

        // Of several suspects, half wait for a later batch.
        for suspects in unclear {
            if suspects.is_disjoint(&leaving) {
                leaving.extend(suspects.iter().skip(suspects.len() / 2));
            }
        }

        let count = batch.entries.len();
        if leaving.is_empty() && count > HALVED_ENTRIES {
            leaving = self.blame_by_resource(batch, &harms);
        }
        match harms.first() {
            Some(harm) if count == 1 => self.refuse(batch, 0, harm, &mut leaving),
            Some(_) if leaving.is_empty() => leaving.extend(count / 2..count),
            _ => {}
        }
        leaving
    }

    /// Halving a large batch down to each culprit would take too long, so the entries for a harmed resource are suspects.
    fn blame_by_resource(&mut self, batch: &Batch<'s>, harms: &[Harm<'s>]) -> BTreeSet<usize> {
        let mut by_subject: FxHashMap<usize, BTreeSet<usize>> = FxHashMap::default();
        for (position, entry) in batch.entries.iter().enumerate() {
            for gap in &entry.gaps {
                by_subject.entry(gap.subject).or_default().insert(position);
            }
        }

        let mut leaving = BTreeSet::new();
        for harm in harms {
            let mut suspects = batch.behind(&harm.wholes);
            suspects.extend(
                harm.subject
                    .and_then(|subject| by_subject.get(&subject))
                    .into_iter()
                    .flatten(),
            );

            match (suspects.first(), suspects.len()) {
                (Some(&only), 1) => self.refuse(batch, only, harm, &mut leaving),
                (_, count) => leaving.extend(suspects.iter().skip(count / 2)),
            }
        }
        leaving
    }

    fn refuse(
        &mut self,
        batch: &Batch<'s>,
        position: usize,
        harm: &Harm,
        leaving: &mut BTreeSet<usize>,
    ) {
        if !leaving.insert(position) {
            return;
        }

        let entry = &batch.entries[position];
        let mut what = self.redactor.address(&harm.what).to_string();
        if let Some(environment) = &harm.environment {
            what = format!("{what} in {environment}");
        }
        let is_own = entry
            .gaps
            .iter()
            .all(|gap| Some(gap.subject) == harm.subject);
        let why = if is_own {
            Withheld::ChangesItsNeighbour
        } else {
            Withheld::WouldChange(what)
        };

        if !is_own {
            *self
                .harmful_places
                .entry(place_of(&entry.candidate))
                .or_default() += 1;
        }
        self.harmful.insert(entry.candidate.clone(), why);
    }

    /// The entries that close none of their gaps, or only gaps that other entries close.
    fn idle(&mut self, batch: &Batch<'s>, tried: &Version<'s>) -> BTreeSet<usize> {
        let mut open_places: FxHashMap<usize, FxHashSet<u64>> = FxHashMap::default();
        let mut useless = BTreeSet::new();
        let mut needless = BTreeSet::new();

        for (position, entry) in batch.entries.iter().enumerate() {
            let mut closes_any = false;
            let mut is_needed = false;
            for &id in &entry.gaps {
                let Some(after) = self.judge.gaps(tried, id.subject) else {
                    continue;
                };
                let places = open_places
                    .entry(id.subject)
                    .or_insert_with(|| after.open.iter().map(|gap| gap.place).collect());
                let gap = self.gap(id);
                if places.contains(&gap.place) {
                    self.useless
                        .insert((entry.candidate.clone(), id.subject, gap.place));
                    continue;
                }

                closes_any = true;
                let givers = after
                    .given
                    .get(&gap.numbers.start)
                    .map(|value| batch.behind(std::slice::from_ref(value)));
                is_needed |=
                    givers.is_none_or(|givers| givers.is_empty() || givers.contains(&position));
            }

            if !closes_any {
                useless.insert(position);
            } else if !is_needed {
                needless.insert(position);
            }
        }

        if needless.len() == batch.entries.len() {
            needless.pop_first();
        }
        &useless | &needless
    }

    /// Where some uses cannot be followed, only a resource's own block is safe: nothing else can reach into it.
    fn beyond_their_blocks(&mut self, batch: &Batch<'s>) -> BTreeSet<usize> {
        let config = self.version.evaluator().config;
        let mut leaving = BTreeSet::new();

        for (position, entry) in batch.entries.iter().enumerate() {
            let address = Address::parse(self.judge.subjects[entry.gaps[0].subject].address);
            let is_inside = |amendment: &Amendment| {
                config
                    .block(&address)
                    .is_some_and(|block| block.span.contains(amendment.site.span()))
            };
            if !entry.candidate.iter().all(is_inside) {
                self.harmful
                    .insert(entry.candidate.clone(), Withheld::TooDeep);
                leaving.insert(position);
            }
        }
        leaving
    }
}

fn place_of<'s>(candidate: &Candidate<'s>) -> (Rc<Site<'s>>, Vec<Key>) {
    (candidate[0].site.clone(), candidate[0].goal.path.clone())
}
