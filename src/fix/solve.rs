//! From corrections to amendments. A row is fixed whole or not at all, so a search that leaves one half done is repeated.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::environments::{Links, Neighbours, OtherEnvironment, all_environments};
use super::search::{KeptCandidate, Search};
use super::siblings::Sibling;
use super::target::{Correction, RowNumber, Target};
use super::trial::{HarmJudge, ResourceToFix, Version};
use super::unsolved::{
    RequestedGap, failed_rows, hopeless_rows, requested_gaps, undeclarable_rows,
};
use super::withheld::Withheld;
use crate::config::{Config, Environment};
use crate::model::{Address, Sides, Value};
use crate::plan::Extent;
use crate::trace::{Evaluator, PlanValues};
use crate::triage::Analysis;

/// How often a row that was left half done may start again with other candidates.
const RETRIES: usize = 2;

/// A resource instance and what its rows ask for.
pub struct Corrections<'s> {
    pub address: &'s str,
    pub values: Sides<Value<'s>>,
    pub list: Vec<Correction<'s>>,
    /// The row that asks for the instance to stay, where the plan destroys it.
    pub stays: Option<RowNumber>,
    /// The rows in `list` that apply leaves alone.
    pub state_stale: Vec<RowNumber>,
}

impl<'s> Corrections<'s> {
    pub fn none(address: &'s str, values: Sides<Value<'s>>) -> Corrections<'s> {
        Corrections {
            address,
            values,
            list: Vec::new(),
            stays: None,
            state_stale: Vec::new(),
        }
    }
}

/// Finds the amendments for a plan's corrections.
pub struct Solver<'s> {
    analysis: &'s Analysis<'s>,
    plan: &'s PlanValues<'s>,
    evaluator: Rc<Evaluator<'s>>,
    others: Vec<OtherEnvironment<'s>>,
    neighbours: &'s Neighbours<'s>,
    links: &'s Links,
    /// What each declared environment wants, where its plan is at hand. Those are the first of `others`.
    pub siblings: Vec<Option<&'s Sibling>>,
    /// The rows that get no edit.
    pub withheld: BTreeMap<RowNumber, Withheld>,
}

/// How far each row has come: the states of its open gaps.
type RowProgress = FxHashMap<RowNumber, FxHashSet<u64>>;

impl<'s> Solver<'s> {
    pub fn new(
        analysis: &'s Analysis<'s>,
        config: &'s Config,
        plan: &'s PlanValues<'s>,
        declared: &'s [Environment],
        neighbours: &'s Neighbours<'s>,
        links: &'s Links,
    ) -> Self {
        let evaluator = Evaluator::new(config, &analysis.variables)
            .with_plan(plan)
            .reading_ahead();
        Solver {
            analysis,
            plan,
            others: all_environments(&evaluator, declared),
            evaluator: Rc::new(evaluator),
            neighbours,
            links,
            siblings: Vec::new(),
            withheld: BTreeMap::new(),
        }
    }

    /// Words for each other environment of the stack's folder.
    pub fn other_environments(&self) -> BTreeSet<String> {
        self.others.iter().map(|other| other.name.clone()).collect()
    }

    /// Amendments that fix all the rows that are not withheld by the end.
    ///
    /// Say a row needs two changes in one policy, and the best candidate for the first rules out any for
    /// the second. The row is then half done. That candidate is a dead end, and the search starts again
    /// without it. After [`RETRIES`] such searches, the row is withheld.
    pub fn solve(&mut self, corrections: &[Corrections<'s>]) -> Vec<KeptCandidate<'s>> {
        let mut dead_ends = FxHashSet::default();
        let mut retries = 0;

        loop {
            let subjects = self.subjects(corrections);
            let judge = HarmJudge {
                unamended: &self.evaluator,
                others: &self.others,
                siblings: &self.siblings,
                neighbours: self.neighbours,
                plan: self.plan,
                is_plan_whole: self.analysis.coverage.extent == Extent::Whole,
                subjects: &subjects,
            };
            let mut search = Search::new(&judge, self.links, &self.analysis.redactor, &dead_ends);

            let mut hopeless = hopeless_rows(&judge, &search.version);
            let stale = corrections
                .iter()
                .flat_map(|resource| &resource.state_stale);
            let stale = stale
                .copied()
                .filter(|row| !self.withheld.contains_key(row));
            hopeless.extend(undeclarable_rows(stale, &judge, &search.version));
            if !hopeless.is_empty() {
                self.withheld.extend(hopeless);
                continue;
            }

            let start = progress(&judge, &search.version);
            search.run();
            let end = progress(&judge, &search.version);
            let failed = failed_rows(&judge, &search);
            let kept = search.kept;

            let mut half_done = FxHashSet::from_iter(failed.keys().copied());
            half_done.retain(|row| start.get(row) != end.get(row));
            if half_done.is_empty() {
                self.withheld.extend(failed);
                return kept;
            }

            if retries < RETRIES {
                retries += 1;
                let led_nowhere = kept
                    .into_iter()
                    .filter(|kept| kept.rows.iter().all(|row| half_done.contains(row)));
                dead_ends.extend(led_nowhere.map(|kept| kept.candidate));
            } else {
                dead_ends.clear();
                self.withheld
                    .extend(half_done.into_iter().map(|row| (row, Withheld::OnlyInPart)));
            }
        }
    }

    /// The resources that still have a row to fix, each with its target.
    fn subjects(&self, corrections: &[Corrections<'s>]) -> Vec<ResourceToFix<'s>> {
        let is_open = |row: &RowNumber| !self.withheld.contains_key(row);
        let mut subjects = Vec::new();

        for resource in corrections {
            let open = Vec::from_iter(resource.list.iter().filter(|one| is_open(&one.row)));
            let stays = resource.stays.filter(is_open);
            if open.is_empty() && stays.is_none() {
                continue;
            }

            // An object that is to stay, and would be destroyed, has no planned value.
            let live = &resource.values.live;
            let planned = if stays.is_some() {
                live
            } else {
                &resource.values.planned
            };

            let schema = self
                .analysis
                .schemas
                .resource(Address::type_of(resource.address));
            subjects.push(ResourceToFix {
                address: resource.address,
                target: Target::new(planned, live, &open),
                schema: schema.if_it_fits(live),
                stays,
            });
        }
        subjects
    }
}

fn progress<'s>(judge: &HarmJudge<'_, 's>, version: &Version<'s>) -> RowProgress {
    let mut progress = RowProgress::default();
    for RequestedGap { row, gap, .. } in requested_gaps(judge, version) {
        progress.entry(row).or_default().insert(gap.state);
    }
    progress
}
