//! Candidates that are tried together, and which of them a changed value comes from.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::fix::gaps::Gap;
use crate::fix::trial::{HarmJudge, Version};
use crate::hcl::syntax::Span;
use crate::trace::Key;
use crate::trace::amendment::{Amendment, Site};
use crate::trace::goal::Goal;
use crate::trace::node::{Provenance, Trace};

/// The most values in one history that are searched for amendments.
const ANCESTORS: usize = 4_000;

/// Amendments that are made together or not at all.
pub type EditCandidate<'s> = Rc<Vec<Amendment<'s>>>;

/// One gap of one subject, by their positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GapId {
    pub subject: usize,
    pub gap: usize,
}

impl GapId {
    /// The gap itself, in the version of the code that it was found in.
    pub fn find<'v, 's>(self, judge: &HarmJudge<'_, 's>, version: &'v Version<'s>) -> &'v Gap<'s> {
        let gaps = judge.gaps(version, self.subject);
        &gaps.expect("a subject with a gap has code").open[self.gap]
    }
}

/// A candidate in a batch.
pub struct Attempt<'s> {
    pub candidate: EditCandidate<'s>,
    /// The gaps that it is meant to close.
    pub gaps: Vec<GapId>,
}

/// The goals at one site with their attempts' positions, by the key that they are under, if any.
type Goals = FxHashMap<Option<Rc<str>>, Vec<(Goal, usize)>>;

#[derive(Default)]
pub struct TrialBatch<'s> {
    pub attempts: Vec<Attempt<'s>>,
    by_candidate: FxHashMap<EditCandidate<'s>, usize>,
    by_site: FxHashMap<Rc<Site<'s>>, Goals>,
    /// The amendments that write no value of their own, by the span of the value that they change or take out.
    by_span: FxHashMap<Span, Vec<usize>>,
}

fn first_name(path: &[Key]) -> Option<Rc<str>> {
    match path.first() {
        Some(Key::Name(name)) => Some(name.clone()),
        _ => None,
    }
}

/// The value that a site changes or takes out, if it writes none of its own.
fn rewritten_span(site: &Site) -> Option<Span> {
    match site {
        Site::Texts { .. } | Site::Reordered { .. } => Some(site.span()),
        Site::Removed { item, .. } => Some(*item),
        _ => None,
    }
}

impl<'s> TrialBatch<'s> {
    /// The batch less the attempts at these positions.
    pub fn without(self, leaving: &BTreeSet<usize>) -> TrialBatch<'s> {
        let mut batch = TrialBatch::default();
        for (position, attempt) in self.attempts.into_iter().enumerate() {
            if !leaving.contains(&position) {
                batch.push(attempt);
            }
        }
        batch
    }

    pub fn holds(&self, candidate: &EditCandidate<'s>) -> bool {
        self.by_candidate.contains_key(candidate)
    }

    /// Adds a candidate for a gap. One that clashes with another in the batch is left for a later batch.
    pub fn offer(&mut self, candidate: &EditCandidate<'s>, gap: GapId) {
        if let Some(&position) = self.by_candidate.get(candidate) {
            self.attempts[position].gaps.push(gap);
        } else if !candidate.iter().any(|amendment| self.clashes(amendment)) {
            self.push(Attempt {
                candidate: candidate.clone(),
                gaps: vec![gap],
            });
        }
    }

    fn push(&mut self, attempt: Attempt<'s>) {
        let position = self.attempts.len();
        for Amendment { site, goal } in &*attempt.candidate {
            match rewritten_span(site) {
                Some(span) => self.by_span.entry(span).or_default().push(position),
                None => {
                    let goals = self.by_site.entry(site.clone()).or_default();
                    goals
                        .entry(first_name(&goal.path))
                        .or_default()
                        .push((goal.clone(), position));
                }
            }
        }
        self.by_candidate
            .insert(attempt.candidate.clone(), position);
        self.attempts.push(attempt);
    }

    fn clashes(&self, amendment: &Amendment<'s>) -> bool {
        if let Some(span) = rewritten_span(&amendment.site) {
            return self.by_span.contains_key(&span);
        }
        let mut others = self.goals_near(&amendment.site, &amendment.goal.path);
        others.any(|(other, _)| !other.commutes_with(&amendment.goal))
    }

    /// The goals at a site, less those under another key than the one that `path` starts with.
    fn goals_near(&self, site: &Site<'s>, path: &[Key]) -> impl Iterator<Item = &(Goal, usize)> {
        let lists: Vec<_> = match (self.by_site.get(site), first_name(path)) {
            (None, _) => Vec::new(),
            (Some(goals), None) => goals.values().collect(),
            (Some(goals), name) => goals
                .get(&name)
                .into_iter()
                .chain(goals.get(&None))
                .collect(),
        };
        lists.into_iter().flatten()
    }

    /// The positions of the attempts that show in the history of these values.
    pub fn behind(&self, values: &[Trace<'s>]) -> BTreeSet<usize> {
        let mut positions = BTreeSet::new();

        for node in values
            .iter()
            .flat_map(|value| value.history().take(ANCESTORS))
        {
            positions.extend(self.by_span.get(&node.span).into_iter().flatten());
            if let Provenance::Amended(site, path) = &node.provenance {
                let overlaps = |goal: &Goal| goal.path.iter().zip(path).all(|(a, b)| a == b);
                let goals = self
                    .goals_near(site, path)
                    .filter(|(goal, _)| overlaps(goal));
                positions.extend(goals.map(|(_, position)| position));
            }
        }
        positions
    }
}
