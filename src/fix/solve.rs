//! From corrections to amendments. A row is fixed whole or not at all, so a search that leaves one half done is repeated.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::environments::OtherEnvironment;
use super::gaps::{Gap, Kind};
use super::implied;
use super::links::Links;
use super::neighbours::Neighbours;
use super::search::{Kept, Search};
use super::target::{Correction, RowNumber, Target};
use super::trial::{Judge, ResourceToFix, Version};
use super::withheld::{Withheld, ownership_obstacle};
use crate::config::{Config, Environment};
use crate::model::{Address, Sides, Value};
use crate::plan::Extent;
use crate::trace::node::Provenance;
use crate::trace::{Evaluator, PlanValues};
use crate::triage::{Analysis, Reason};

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

pub struct Solver<'s> {
    analysis: &'s Analysis<'s>,
    plan: &'s PlanValues<'s>,
    evaluator: Rc<Evaluator<'s>>,
    others: Vec<OtherEnvironment<'s>>,
    neighbours: &'s Neighbours<'s>,
    links: &'s Links,
    /// The rows that get no edit.
    pub withheld: BTreeMap<RowNumber, Withheld>,
}

/// For each row, the states of its open gaps.
type Progress = FxHashMap<RowNumber, FxHashSet<u64>>;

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
            others: implied::all_environments(&evaluator, declared),
            evaluator: Rc::new(evaluator),
            neighbours,
            links,
            withheld: BTreeMap::new(),
        }
    }

    /// Words for each other environment of the stack's folder.
    pub fn other_environments(&self) -> BTreeSet<String> {
        self.others.iter().map(|other| other.name.clone()).collect()
    }

    /// Amendments that fix all the rows that are not withheld by the end.
    pub fn solve(&mut self, corrections: &[Corrections<'s>]) -> Vec<Kept<'s>> {
        let mut dead_ends = FxHashSet::default();
        let mut retries = 0;

        loop {
            let subjects = self.subjects(corrections);
            let judge = Judge {
                unamended: &self.evaluator,
                others: &self.others,
                neighbours: self.neighbours,
                plan: self.plan,
                is_plan_whole: self.analysis.coverage.extent == Extent::Whole,
                subjects: &subjects,
            };
            let mut search = Search::new(&judge, self.links, &self.analysis.redactor, &dead_ends);

            let mut hopeless = hopeless_rows(&judge, &search.version);
            hopeless.extend(self.undeclarable_rows(corrections, &judge, &search.version));
            if !hopeless.is_empty() {
                self.withheld.extend(hopeless);
                continue;
            }

            let start = progress(&judge, &search.version);
            search.run();
            let end = progress(&judge, &search.version);
            let failed = failed_rows(&judge, &search);
            let kept = search.kept;

            let half_done: FxHashSet<RowNumber> = failed
                .keys()
                .copied()
                .filter(|row| start.get(row) != end.get(row))
                .collect();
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

    /// The `state-stale` rows that get no edit. One gets an edit only where a block that the code has
    /// leaves its argument out: the plan agrees with live, so any other edit could only make it disagree.
    fn undeclarable_rows(
        &self,
        corrections: &[Corrections<'s>],
        judge: &Judge<'_, 's>,
        version: &Version<'s>,
    ) -> BTreeMap<RowNumber, Withheld> {
        let mut rows = BTreeMap::new();
        for &row in corrections.iter().flat_map(|one| &one.state_stale) {
            if !self.withheld.contains_key(&row) {
                rows.insert(row, Withheld::StateLags);
            }
        }

        let mut declarable = FxHashSet::default();
        for (_, row, gap) in requested(judge, version) {
            let Some(why) = rows.get_mut(&row) else {
                continue;
            };
            if gap.is_unset_argument() {
                declarable.insert(row);
            } else if matches!(gap.kind, Kind::Unset | Kind::Missing) {
                *why = Withheld::PartOfUndeclared;
            }
        }

        rows.retain(|row, why| !declarable.contains(row) || *why == Withheld::PartOfUndeclared);
        rows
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

/// The gaps that rows ask to have closed, with each of those rows and its subject.
fn requested<'v, 's>(
    judge: &Judge<'_, 's>,
    version: &'v Version<'s>,
) -> Vec<(usize, RowNumber, &'v Gap<'s>)> {
    let mut requested = Vec::new();
    for subject in 0..judge.subjects.len() {
        for gap in judge
            .gaps(version, subject)
            .iter()
            .flat_map(|gaps| &gaps.open)
        {
            let rows = gap.request.iter().flat_map(|request| &request.rows);
            requested.extend(rows.map(|&row| (subject, row, gap)));
        }
    }
    requested
}

fn progress<'s>(judge: &Judge<'_, 's>, version: &Version<'s>) -> Progress {
    let mut progress = Progress::default();
    for (_, row, gap) in requested(judge, version) {
        progress.entry(row).or_default().insert(gap.state);
    }
    progress
}

/// The rows for which the code as it stands does not give the planned value.
fn hopeless_rows<'s>(
    judge: &Judge<'_, 's>,
    version: &Version<'s>,
) -> BTreeMap<RowNumber, Withheld> {
    let mut sound = FxHashSet::default();
    let mut hopeless = BTreeMap::new();
    for (_, row, gap) in requested(judge, version) {
        sound.insert(row);
        if gap.request.as_ref().is_some_and(|request| request.is_stale) {
            hopeless.insert(row, Withheld::StalePlan);
        }
    }

    for subject in judge.subjects {
        let idle = subject
            .target
            .rows
            .iter()
            .filter(|row| !sound.contains(*row));
        hopeless.extend(idle.map(|&row| (row, Withheld::AlreadyLive)));
        if let Some(row) = subject.stays.filter(|row| !sound.contains(row)) {
            hopeless.insert(row, Withheld::NotAnArgument(Reason::NotInCode));
        }
    }
    hopeless
}

fn failed_rows<'s>(
    judge: &Judge<'_, 's>,
    search: &Search<'_, 's>,
) -> BTreeMap<RowNumber, Withheld> {
    let config = search.version.evaluator().config;
    let helped: FxHashSet<RowNumber> = search
        .kept
        .iter()
        .flat_map(|kept| kept.rows.iter().copied())
        .collect();
    let mut failed = BTreeMap::new();

    for (subject, row, gap) in requested(judge, &search.version) {
        if helped.contains(&row)
            && gap
                .request
                .as_ref()
                .is_some_and(|request| request.is_optional)
        {
            continue;
        }
        failed
            .entry(row)
            .or_insert_with(|| match search.objections.get(&row) {
                _ if search.is_exhausted() => Withheld::OutOfTrials,
                Some(objection) => objection.clone(),
                None => why_nothing_helps(
                    config,
                    &Address::parse(judge.subjects[subject].address),
                    gap,
                ),
            });
    }
    failed
}

/// No candidate closed the gap, so the reason lies in where its value comes from.
fn why_nothing_helps(config: &Config, address: &Address, gap: &Gap) -> Withheld {
    if let Some(construct) = config.block(address).and_then(|block| block.construct()) {
        return Withheld::Construct(construct.to_owned());
    }

    match &gap.node.source().provenance {
        _ if gap.kind == Kind::NoInstance => Withheld::NoSwitch,
        _ if gap
            .request
            .as_ref()
            .is_some_and(|request| request.awaits_order) =>
        {
            Withheld::RestOfList
        }
        Provenance::Refers(reference) => {
            let resource = Address::parse(&reference.resource);
            Withheld::ComesFrom(resource.block())
        }
        Provenance::InstanceKey => Withheld::ComesFrom("the instance's own key".to_owned()),
        Provenance::Outside => Withheld::SetOutside,
        _ if matches!(gap.kind, Kind::Order { .. }) => Withheld::Order,
        Provenance::Encoded(Some(_), _) if gap.node.is_known() => Withheld::Respelled,
        Provenance::Blocks(dynamics) if !dynamics.is_empty() => {
            ownership_obstacle(config, dynamics[0].block.span).unwrap_or(Withheld::Computed)
        }
        _ => {
            let placed = gap
                .node
                .chain()
                .filter(|link| config.file(link.span).is_some())
                .last();
            let span = placed
                .map(|link| link.span)
                .or(config.block(address).map(|block| block.span));
            span.and_then(|span| ownership_obstacle(config, span))
                .unwrap_or(Withheld::Computed)
        }
    }
}
