//! The graph of causes: which unknown values follow from which changes.
//!
//! Say that a queue's delay changes, a policy refers to the queue, and an attachment refers to the
//! policy. The queue has a row of its own. The policy's document is an effect of the queue, and the
//! attachment's ARN an effect of the policy, so both go back to the queue's row.

use rustc_hash::{FxHashMap, FxHashSet};

use super::reason::{Impact, Reason};
use super::row::Row;

pub struct CauseGraph<'r> {
    rows: &'r [Row],
    /// For each resource, the positions of the rows that its change makes unknown.
    effects_of: FxHashMap<&'r str, Vec<usize>>,
    /// The resources that change for a reason of their own, in the order of the rows.
    roots: Vec<&'r str>,
    is_root: FxHashSet<&'r str>,
}

impl<'r> CauseGraph<'r> {
    pub fn of(rows: &'r [Row]) -> CauseGraph<'r> {
        let mut graph = CauseGraph {
            rows,
            effects_of: FxHashMap::default(),
            roots: Vec::new(),
            is_root: FxHashSet::default(),
        };

        for (position, row) in rows.iter().enumerate() {
            for cause in &row.causes {
                graph.effects_of.entry(cause).or_default().push(position);
            }
            if row.reason == Reason::Recomputed {
                let own = graph.effects_of.entry(&row.address).or_default();
                own.push(position);
            }
            let is_known = graph.roots.last() == Some(&&*row.address);
            if !is_known && row.is_cause() && graph.is_root.insert(&row.address) {
                graph.roots.push(&row.address);
            }
        }
        graph
    }

    fn effects_of(&self, address: &str) -> &[usize] {
        self.effects_of.get(address).map_or(&[], Vec::as_slice)
    }

    /// For each resource that changes, the one with rows of its own that the change goes back to.
    pub fn root_causes(&self) -> FxHashMap<&'r str, &'r str> {
        let mut root_of: FxHashMap<&str, &str> = FxHashMap::default();
        root_of.extend(self.roots.iter().map(|root| (*root, *root)));

        let mut waiting: Vec<&str> = self.roots.iter().rev().copied().collect();
        while let Some(address) = waiting.pop() {
            let root = root_of[address];
            for &position in self.effects_of(address) {
                let dependent: &str = &self.rows[position].address;
                if !root_of.contains_key(dependent) {
                    root_of.insert(dependent, root);
                    waiting.push(dependent);
                }
            }
        }
        root_of
    }

    /// The positions of the effects of a resource's change, up to the next resources that have
    /// rows of their own.
    pub fn downstream(&self, address: &'r str) -> Vec<usize> {
        let mut found = Vec::new();
        let mut seen = FxHashSet::from_iter([address]);
        let mut waiting = vec![address];

        while let Some(address) = waiting.pop() {
            for &position in self.effects_of(address) {
                found.push(position);
                let dependent: &str = &self.rows[position].address;
                if !self.is_root.contains(dependent) && seen.insert(dependent) {
                    waiting.push(dependent);
                }
            }
        }
        found
    }

    /// For each row, whether it is an effect that follows from settled rows alone.
    ///
    /// A resource is settled once each of its reasons to change is: a row by `is_settled`, and an
    /// unknown value by all of its causes. So settling spreads down the graph, and never round a circle.
    pub fn follows_from(&self, is_settled: impl Fn(&Row) -> bool) -> Vec<bool> {
        let can_follow = |row: &Row| {
            let has_sure_causes = !row.causes.is_empty() && !row.guess;
            has_sure_causes && !row.impact.destroys() && !row.stands_alone() && !is_settled(row)
        };

        let mut open_reasons: FxHashMap<&str, usize> = FxHashMap::default();
        for row in self.rows {
            let is_reason = row.is_cause() || row.reason == Reason::Upstream || can_follow(row);
            if is_reason {
                *open_reasons.entry(&row.address).or_default() += usize::from(!is_settled(row));
            }
        }
        let open_causes = self.settle(&mut open_reasons, can_follow);

        let mut follows = Vec::with_capacity(self.rows.len());
        for (row, open) in self.rows.iter().zip(open_causes) {
            follows.push(if row.reason == Reason::Recomputed {
                let resource_is_settled = open_reasons.get(&*row.address) == Some(&0);
                row.impact == Impact::Effect && resource_is_settled && !row.stands_alone()
            } else {
                can_follow(row) && open == 0
            });
        }
        follows
    }

    /// Spreads settling down the graph, and gives for each row how many of its causes stay open.
    ///
    /// `open_reasons` counts each resource's rows that are not settled, and is counted down.
    fn settle(
        &self,
        open_reasons: &mut FxHashMap<&'r str, usize>,
        can_follow: impl Fn(&Row) -> bool,
    ) -> Vec<usize> {
        let mut open_causes: Vec<usize> = self.rows.iter().map(|row| row.causes.len()).collect();
        let mut settled = Vec::new();
        for (address, open) in open_reasons.iter() {
            if *open == 0 {
                settled.push(*address);
            }
        }

        while let Some(address) = settled.pop() {
            for &position in self.effects_of(address) {
                let row = &self.rows[position];
                if !can_follow(row) {
                    continue;
                }
                open_causes[position] -= 1;
                if open_causes[position] > 0 {
                    continue;
                }

                let open = open_reasons.entry(&row.address).or_default();
                *open -= 1;
                if *open == 0 {
                    settled.push(&row.address);
                }
            }
        }
        open_causes
    }
}
