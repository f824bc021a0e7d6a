//! Pairing the elements of two lists by content, in time that is close to linear.
//!
//! Positions say little: `[a, b, c]` against `[a, x, b, c]` is one added element, not three changed
//! ones, and a set's elements shift whenever one of them changes. So pairs are made in passes, from
//! the surest evidence to the weakest, and each pass sees only the elements that are still free:
//!
//! ```text
//! pass                    left                         right
//! 1. equal ends           (the elements that both lists start or end with)
//! 2. equal                {port: 22, note: ""}         {port: 22, note: null}
//! 3. one identity         {name: "web", port: 80}      {name: "web", port: 8080}
//! 4. respelled            {host: "A.example."}         {host: "a.example"}
//! 5. half of the fields   {port: 53, proto: "udp"}     {port: 53, proto: "tcp"}
//! 6. unknown              "sg-123"                     (known after apply)
//! ```
//!
//! What is left was removed or added. No pass compares every element with every other: each groups
//! them by a hash, and tries only a few of a group.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::respelling;
use super::similarity::{fields, identity, names_conflict, similarity};
use crate::model::Value;
use crate::provider::IDENTIFYING_FIELDS;

/// The most elements that one element is compared with in a pass.
const CANDIDATES: usize = 24;

/// How often similar elements are sought. An element whose candidates were all taken by others
/// gets new ones in the next round.
const SIMILARITY_ROUNDS: usize = 4;

/// Gives each left element's position on the right, if it has one.
pub fn pairs(left: &[Value], right: &[Value]) -> Vec<Option<u32>> {
    Pairing::of(left, right).partner
}

/// Two lists, and the pairs that have been made between them so far.
pub struct Pairing<'v, 'a> {
    left: &'v [Value<'a>],
    right: &'v [Value<'a>],
    /// For each left element, its position on the right.
    pub partner: Vec<Option<u32>>,
    /// The positions of the left elements that have no partner, in order.
    free_left: Vec<u32>,
    /// The positions of the right elements that have no partner, in order.
    pub free_right: Vec<u32>,
}

/// A position in each list.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Pair {
    left: u32,
    right: u32,
}

/// A possible pair. These sort best first: the most alike, and of those the closest in position.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ScoredPair {
    similarity: Reverse<usize>,
    distance: u32,
    pair: Pair,
}

impl<'v, 'a> Pairing<'v, 'a> {
    /// Pairs two whole lists.
    pub fn of(left: &'v [Value<'a>], right: &'v [Value<'a>]) -> Self {
        let mut pairing = Pairing::new(left, right);

        // A single nested block is the same block, however much of it changes.
        if left.len() == 1 && right.len() == 1 {
            pairing.partner[0] = Some(0);
            return pairing;
        }

        pairing.pair_equal_ends();
        pairing.pair_by_content();
        pairing
    }

    /// Pairs the right elements that `first` left free with those that `second` did.
    pub fn of_leftovers(first: &Self, second: &Self) -> Self {
        let mut pairing = Pairing::new(first.right, second.right);
        pairing.free_left = first.free_right.clone();
        pairing.free_right = second.free_right.clone();

        pairing.pair_by_content();
        pairing
    }

    /// Starts with no pairs, and with no element yet offered for pairing.
    fn new(left: &'v [Value<'a>], right: &'v [Value<'a>]) -> Self {
        Pairing {
            left,
            right,
            partner: vec![None; left.len()],
            free_left: Vec::new(),
            free_right: Vec::new(),
        }
    }

    /// Whether the paired elements are in another order on the right, in a way that means something.
    pub fn is_reordered(&self) -> bool {
        if self.made_pairs().is_sorted_by_key(|pair| pair.right) {
            return false;
        }

        // Is this a list that was reordered, or a set? A set has one canonical order, in which an
        // element moves only when its content changes. So it is a list if nothing else happened...
        let all_paired = self.free_left.is_empty() && self.free_right.is_empty();
        let all_equal = self.made_pairs().all(|pair| {
            let (left, right) = self.values(pair);
            left.eq_ignoring_empties(right)
        });
        if all_paired && all_equal {
            return true;
        }

        // ...or if even the unchanged elements are out of order.
        let unchanged = self.made_pairs().filter(|&pair| {
            let (left, right) = self.values(pair);
            left.eq_ignoring_marks(right)
        });
        !unchanged.is_sorted_by_key(|pair| pair.right)
    }

    /// The pairs so far, in the order of the left list.
    fn made_pairs(&self) -> impl Iterator<Item = Pair> {
        self.partner.iter().zip(0..).filter_map(|(right, left)| {
            Some(Pair {
                left,
                right: (*right)?,
            })
        })
    }

    fn values(&self, pair: Pair) -> (&'v Value<'a>, &'v Value<'a>) {
        (
            &self.left[pair.left as usize],
            &self.right[pair.right as usize],
        )
    }

    fn is_done(&self) -> bool {
        self.free_left.is_empty() || self.free_right.is_empty()
    }

    /// Pairs what both lists start and end with, and offers the middles to the other passes.
    ///
    /// Doing this first keeps repeated elements from looking reordered.
    fn pair_equal_ends(&mut self) {
        let head = equal_run(self.left.iter(), self.right.iter());
        let tail = equal_run(
            self.left[head..].iter().rev(),
            self.right[head..].iter().rev(),
        );
        let left_end = self.left.len() - tail;
        let right_end = self.right.len() - tail;

        for index in 0..head {
            self.partner[index] = Some(index as u32);
        }
        for offset in 0..tail {
            self.partner[left_end + offset] = Some((right_end + offset) as u32);
        }

        self.free_left = (head as u32..left_end as u32).collect();
        self.free_right = (head as u32..right_end as u32).collect();
    }

    /// Runs the remaining passes over the free elements.
    fn pair_by_content(&mut self) {
        if self.is_done() {
            return;
        }

        self.pair_by_hash(
            |value| value.hash_ignoring_empties(),
            |a, b| a.eq_ignoring_empties(b),
        );

        for field in IDENTIFYING_FIELDS {
            self.pair_by_identity(field);
        }

        self.pair_by_hash(respelling::rough_hash, |a, b| {
            respelling::how(a, b).is_some()
        });

        for _ in 0..SIMILARITY_ROUNDS {
            if self.is_done() {
                break;
            }
            let similar = self.similar_pairs();
            if similar.is_empty() {
                break;
            }
            self.accept(similar);
        }

        self.pair_unknowns();
    }

    /// Makes, in the order given, each pair whose elements are both still free.
    fn accept(&mut self, pairs: Vec<Pair>) {
        if pairs.is_empty() {
            return;
        }

        let mut taken = vec![false; self.right.len()];
        for Pair { left, right } in pairs {
            if self.partner[left as usize].is_none() && !taken[right as usize] {
                self.partner[left as usize] = Some(right);
                taken[right as usize] = true;
            }
        }

        self.free_left
            .retain(|&left| self.partner[left as usize].is_none());
        self.free_right.retain(|&right| !taken[right as usize]);
    }

    /// Pairs each left element with the first right one that has its `hash` and `is_match`.
    fn pair_by_hash(
        &mut self,
        hash: impl Fn(&Value) -> u64,
        is_match: impl Fn(&Value, &Value) -> bool,
    ) {
        if self.is_done() {
            return;
        }

        let mut waiting = group(self.right, &self.free_right, |value| [hash(value)]);
        let mut pairs = Vec::new();

        for &left in &self.free_left {
            let value = &self.left[left as usize];
            let Some(queue) = waiting.get_mut(&hash(value)) else {
                continue;
            };

            let found = queue
                .iter()
                .take(CANDIDATES)
                .position(|&right| is_match(value, &self.right[right as usize]));
            if let Some(index) = found
                && let Some(right) = queue.remove(index)
            {
                pairs.push(Pair { left, right });
            }
        }

        self.accept(pairs);
    }

    /// Pairs the objects that have the same value of `field`, where no other on either side has it.
    fn pair_by_identity(&mut self, field: &str) {
        if self.is_done() {
            return;
        }

        let lefts = group(self.left, &self.free_left, |value| identity(value, field));
        let rights = group(self.right, &self.free_right, |value| identity(value, field));
        let mut pairs = Vec::new();

        for (shared, on_left) in &lefts {
            let Some(on_right) = rights.get(shared) else {
                continue;
            };
            if on_left.len() > 1 || on_right.len() > 1 {
                continue;
            }

            let pair = Pair {
                left: on_left[0],
                right: on_right[0],
            };
            let (left, right) = self.values(pair);
            if !names_conflict(left, right) {
                pairs.push(pair);
            }
        }

        self.accept(pairs);
    }

    /// Lists the pairs of free objects that are similar enough, best first.
    fn similar_pairs(&self) -> Vec<Pair> {
        let by_field = group(self.right, &self.free_right, fields);
        let mut scored = Vec::new();

        for (rank, &left) in self.free_left.iter().enumerate() {
            let value = &self.left[left as usize];
            let groups = fields(value).filter_map(|field| by_field.get(&field));

            for right in self.candidates(groups.collect(), rank) {
                if let Some(similarity) = similarity(value, &self.right[right as usize]) {
                    scored.push(ScoredPair {
                        similarity: Reverse(similarity),
                        distance: left.abs_diff(right),
                        pair: Pair { left, right },
                    });
                }
            }
        }

        scored.sort_unstable();
        scored.into_iter().map(|scored| scored.pair).collect()
    }

    /// Picks the right elements to compare with the free left element number `rank`.
    ///
    /// Each of `groups` has the right elements that share one field with it. The rarest fields say
    /// the most, so the smallest groups come first.
    fn candidates(&self, mut groups: Vec<&VecDeque<u32>>, rank: usize) -> Vec<u32> {
        groups.sort_by_key(|group| group.len());

        // Which part of a large group is worth trying? The part that is about as far down the
        // group as this element is down its list.
        let nearby = groups.iter().flat_map(|group| {
            let middle = rank * group.len() / self.free_left.len();
            let last_start = group.len().saturating_sub(CANDIDATES);
            let start = middle.saturating_sub(CANDIDATES / 2).min(last_start);
            group.range(start..)
        });

        let mut candidates: Vec<u32> = nearby.take(CANDIDATES).copied().collect();
        candidates.sort_unstable();
        candidates.dedup();
        candidates
    }

    /// Pairs unknown right elements with the left-over ones, which they most likely stand for.
    fn pair_unknowns(&mut self) {
        let unknowns = self
            .free_right
            .iter()
            .filter(|&&right| self.right[right as usize] == Value::Unknown);
        let pairs = self
            .free_left
            .iter()
            .zip(unknowns)
            .map(|(&left, &right)| Pair { left, right });

        self.accept(pairs.collect());
    }
}

/// How many elements two sequences start with that are equal ignoring empties.
fn equal_run<'v, 'a: 'v>(
    left: impl Iterator<Item = &'v Value<'a>>,
    right: impl Iterator<Item = &'v Value<'a>>,
) -> usize {
    left.zip(right)
        .take_while(|(a, b)| a.eq_ignoring_empties(b))
        .count()
}

/// Files each of `positions` under every key that `keys` gives for the value there.
fn group<'v, 'a, K: Hash + Eq, I: IntoIterator<Item = K>>(
    values: &'v [Value<'a>],
    positions: &[u32],
    keys: impl Fn(&'v Value<'a>) -> I,
) -> FxHashMap<K, VecDeque<u32>> {
    let mut groups: FxHashMap<K, VecDeque<u32>> = FxHashMap::default();
    for &position in positions {
        for key in keys(&values[position as usize]) {
            groups.entry(key).or_default().push_back(position);
        }
    }
    groups
}
