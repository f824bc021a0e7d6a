//! Rows folded for reading, so that nothing is said twice.
//!
//! ```text
//! Someone changed the value outside Terraform.      a topic: the rows of a section with one cause
//!   aws_sqs_queue.jobs                              a group: some rows of one resource
//!     delay_seconds  15 → 5
//!     ↳ 2 more values unknown or empty              its effects, which are only counted
//!   On 40 resources                                 a group: the same row on many resources
//!     tags.team  'ops' → (absent)
//! ```
//!
//! Noise is left out. Topics and groups hold the positions of rows, and never copies.

use std::borrow::Cow;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::row::{RowView, Severity};
use super::section::{Section, ViewContext};
use super::sentences;
use crate::gate::FailOn;
use crate::model::text;
use crate::parallel;
use crate::triage::{CauseGraph, Reason, Row};

/// The same row on this many resources becomes one group.
const SHARED: usize = 3;

/// What becomes of the rows whose reason is `noise`.
#[derive(Clone, Copy, PartialEq)]
pub enum Noise {
    Shown,
    LeftOut,
}

/// The rows of a section that have one cause and one next move.
pub struct Topic {
    pub section: Section,
    severity: Severity,
    shared: Shared,
    pub groups: Vec<RowGroup>,
}

/// What a topic's rows have in common, and is said only once. The words of a diagnosis may name
/// another resource for each row.
struct Shared {
    sentence: bool,
    detail: bool,
}

impl Topic {
    /// The position of a row that can speak for all of them.
    pub fn first_row(&self) -> usize {
        self.groups[0].rows[0]
    }

    /// What is said above its rows, given any one of them.
    pub fn sentence(&self, row: &RowView) -> String {
        match (row.row.diagnosis(), row.detail()) {
            (Some(diagnosis), _) if !self.shared.sentence => {
                sentences::of_diagnosis(diagnosis).to_owned()
            }
            (_, Some(detail)) if self.shared.detail => {
                format!("{} {}", row.sentence, sentences::from_phrase(&detail))
            }
            _ => row.sentence.to_string(),
        }
    }

    /// What is left to say under one of its rows.
    pub fn notes<'r>(&self, row: &RowView<'r>) -> Vec<Cow<'r, str>> {
        let mut notes = Vec::new();

        if !self.shared.sentence {
            notes.push(row.sentence.clone());
        }
        if !self.shared.detail {
            notes.extend(row.detail());
        }
        notes
    }
}

/// Rows that are printed under one title: a resource, or a number of resources.
#[derive(Default)]
pub struct RowGroup {
    /// The positions of its rows. Most groups have a row or two, which take no allocation.
    pub rows: SmallVec<[usize; 2]>,
    /// Whether they are one row on many resources, rather than the rows of one resource.
    pub is_shared: bool,
    /// How many of their own values become unknown or empty.
    effects: usize,
    /// The rows of other resources whose values become unknown.
    downstream: Vec<usize>,
}

impl RowGroup {
    /// The rows whose values are printed.
    pub fn shown(&self) -> &[usize] {
        if self.is_shared {
            &self.rows[..1]
        } else {
            &self.rows
        }
    }

    /// What follows from its rows.
    pub fn consequences(&self, rows: &[Row]) -> Option<String> {
        let mut phrases = Vec::new();

        if self.effects > 0 {
            let values = text::count(self.effects, "more value");
            phrases.push(format!("{values} unknown or empty"));
        }
        if !self.downstream.is_empty() {
            let names: Vec<String> = self.downstream.iter().map(|&at| rows[at].name()).collect();
            phrases.push(format!("also unknown: {}", text::some_of(&names, 3)));
        }
        (!phrases.is_empty()).then(|| phrases.join("; "))
    }
}

/// All that grouping needs of a row. It is worked out on all threads, so that the one thread that
/// groups need not read the rows again.
#[derive(Clone, Copy)]
struct Placement<'r> {
    position: usize,
    address: &'r str,
    cause: u64,
    likeness: u64,
    /// A hash of its detail.
    detail: u64,
}

/// The rows that are shown, and the positions of those that only follow from another row.
#[derive(Default)]
struct RowsToFold<'r> {
    shown: Vec<Placement<'r>>,
    effects: Vec<usize>,
}

/// The rows of a report, with what is needed to make their views.
pub struct Judged {
    pub rows: Vec<Row>,
    /// For each of the first rows, the kinds of `check` that it fails. The others fail none.
    pub failures: Vec<Vec<FailOn>>,
    pub context: ViewContext,
}

impl Judged {
    pub fn view(&self, position: usize) -> RowView<'_> {
        let fails = self.failures.get(position).map_or(&[][..], Vec::as_slice);
        RowView::new(&self.rows[position], fails, &self.context)
    }

    /// The topics, in the order in which they are printed.
    pub fn fold(&self, noise: Noise) -> Vec<Topic> {
        let (sorted, root_causes) = parallel::both(
            self.rows.len(),
            || self.sort_out(noise),
            || self.root_causes(),
        );
        let RowsToFold { mut shown, effects } = sorted;

        // An effect whose cause has no row here cannot be counted under it.
        let mut counted = Vec::new();
        let mut has_orphans = false;
        for of_one_resource in
            effects.chunk_by(|a, b| self.rows[*a].address == self.rows[*b].address)
        {
            if root_causes.contains_key(&*self.rows[of_one_resource[0]].address) {
                counted.push(of_one_resource);
            } else {
                shown.extend(of_one_resource.iter().map(|at| self.placement(*at)));
                has_orphans = true;
            }
        }
        if has_orphans {
            shown.sort_by_key(|placement| placement.position);
        }

        let mut topics = parallel::map_all(&by_cause(shown), |placements| self.topic(placements));
        topics.sort_by_key(|topic| (topic.section, topic.severity));

        if !counted.is_empty() {
            self.add_effects(&mut topics, &counted, &root_causes);
        }
        topics
    }

    /// For each resource, the one under whose rows its effects are counted. It is empty if there are no effects.
    fn root_causes(&self) -> FxHashMap<&str, &str> {
        if self.rows.iter().any(Row::is_mere_effect) {
            CauseGraph::of(&self.rows).root_causes()
        } else {
            FxHashMap::default()
        }
    }

    fn sort_out(&self, noise: Noise) -> RowsToFold<'_> {
        let positions = Vec::from_iter(0..self.rows.len());
        let batches = parallel::map_batches(&positions, |positions| {
            let mut sorted = RowsToFold::default();
            sorted.shown.reserve(positions.len());
            for &position in positions {
                let row = &self.rows[position];
                if row.is_mere_effect() {
                    sorted.effects.push(position);
                } else if noise == Noise::Shown || row.reason != Reason::Noise {
                    sorted.shown.push(self.placement(position));
                }
            }
            sorted
        });

        let mut all = RowsToFold::default();
        all.shown.reserve(self.rows.len());
        for batch in batches {
            all.shown.extend(batch.shown);
            all.effects.extend(batch.effects);
        }
        all
    }

    fn placement(&self, position: usize) -> Placement<'_> {
        let view = self.view(position);
        Placement {
            position,
            address: &self.rows[position].address,
            cause: view.cause(),
            likeness: view.likeness(),
            detail: FxBuildHasher.hash_one(view.detail()),
        }
    }

    fn topic(&self, placements: &[Placement]) -> Topic {
        let first = self.view(placements[0].position);
        Topic {
            section: first.section,
            severity: first.severity(),
            shared: self.shared(&first, &placements[1..]),
            groups: groups(placements),
        }
    }

    fn shared(&self, first: &RowView, others: &[Placement]) -> Shared {
        let views = || others.iter().map(|other| self.view(other.position));

        // Without a diagnosis, the sentence is what made them one topic.
        let is_alike = first.row.diagnosis().is_none();
        let can_share_detail = first.detail().is_some() && !others.is_empty();
        let detail = FxBuildHasher.hash_one(first.detail());

        Shared {
            sentence: is_alike || views().all(|row| row.sentence == first.sentence),
            detail: can_share_detail && others.iter().all(|other| other.detail == detail),
        }
    }

    /// Counts each effect under the first group that shows its cause.
    fn add_effects(
        &self,
        topics: &mut [Topic],
        by_resource: &[&[usize]],
        root_causes: &FxHashMap<&str, &str>,
    ) {
        let mut groups: Vec<&mut RowGroup> = topics
            .iter_mut()
            .flat_map(|topic| &mut topic.groups)
            .collect();

        let mut group_of = FxHashMap::with_capacity_and_hasher(root_causes.len(), FxBuildHasher);
        for (index, group) in groups.iter().enumerate() {
            for row in group.rows.iter().map(|&position| &self.rows[position]) {
                if row.is_cause() {
                    group_of.entry(&*row.address).or_insert(index);
                }
            }
        }

        for effects in by_resource {
            let address: &str = &self.rows[effects[0]].address;
            let own_group = group_of.get(address);

            for &position in *effects {
                let row = &self.rows[position];
                let group_of_cause = || {
                    let cause = row
                        .causes
                        .iter()
                        .find_map(|cause| root_causes.get(&**cause));
                    group_of[cause.unwrap_or(&root_causes[address])]
                };

                if row.reason == Reason::Upstream {
                    groups[group_of_cause()].downstream.push(position);
                } else {
                    groups[own_group.copied().unwrap_or_else(group_of_cause)].effects += 1;
                }
            }
        }
    }
}

/// Groups the rows of one topic: by likeness where enough are alike, and else by resource.
fn groups(placements: &[Placement]) -> Vec<RowGroup> {
    // Each row is known by the first that is like it, under which the alike are counted.
    let mut first_of = FxHashMap::with_capacity_and_hasher(placements.len(), FxBuildHasher);
    let mut firsts = Vec::with_capacity(placements.len());
    let mut alike = vec![0; placements.len()];
    for (index, placement) in placements.iter().enumerate() {
        let first = *first_of.entry(placement.likeness).or_insert(index);
        firsts.push(first);
        alike[first] += 1;
    }

    // The rows of a topic have one impact, so those of one resource follow each other.
    let mut groups: Vec<RowGroup> = Vec::new();
    let mut shared_groups: FxHashMap<usize, usize> = FxHashMap::default();
    let mut last_resource: Option<(&str, usize)> = None;

    for (placement, first) in placements.iter().zip(firsts) {
        let is_shared = alike[first] >= SHARED;

        let index = match last_resource {
            _ if is_shared => *shared_groups.entry(first).or_insert(groups.len()),
            Some((address, index)) if address == placement.address => index,
            _ => {
                last_resource = Some((placement.address, groups.len()));
                groups.len()
            }
        };
        if index == groups.len() {
            groups.push(RowGroup {
                is_shared,
                ..RowGroup::default()
            });
        }
        groups[index].rows.push(placement.position);
    }
    groups
}

/// Deals the rows out by their cause, and keeps their order.
fn by_cause(placements: Vec<Placement<'_>>) -> Vec<Vec<Placement<'_>>> {
    let mut piles: Vec<Vec<Placement>> = Vec::new();
    let mut pile_of: FxHashMap<u64, usize> = FxHashMap::default();

    for run in placements.chunk_by(|a, b| a.cause == b.cause) {
        let index = *pile_of.entry(run[0].cause).or_insert(piles.len());
        if index == piles.len() {
            piles.push(Vec::new());
        }
        piles[index].extend(run);
    }
    piles
}
