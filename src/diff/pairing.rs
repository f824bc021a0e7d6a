//! Pairing the elements of two lists by content, in time that is close to linear.
//!
//! Live `[a, b, c]` against planned `[a, x, b, c]` is one added element, not three changed ones.

use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::respelling;
use crate::model::{Sides, Slot, Value};
use crate::provider::IDENTIFYING_FIELDS;

/// How many of the elements that share a field with one element are compared with it.
const CANDIDATES: usize = 24;
const SIMILARITY_ROUNDS: usize = 4;

pub struct Alignment {
    /// Each element's position in state, and in the other two.
    pub elements: Vec<(Option<u32>, Slot)>,
    pub state_reordered: bool,
    pub planned_reordered: bool,
    pub order_restored: bool,
}

pub fn align(lists: Sides<&[Value]>) -> Alignment {
    let to_planned = Pairing::of(lists.live, lists.planned);
    let to_state = Pairing::of(lists.live, lists.state);
    let mut elements = Vec::with_capacity(lists.live.len());
    let mut follows = None;
    for (live, (planned, state)) in to_planned.partner.iter().zip(&to_state.partner).enumerate() {
        elements.push((
            *state,
            Slot {
                live: Some(live as u32),
                planned: *planned,
                added: 0,
                follows,
            },
        ));
        follows = planned.or(follows);
    }
    // An element that was removed by hand is in both state and planned.
    let mut leftovers = Pairing::new(lists.planned, lists.state);
    leftovers.free_left = to_planned.free_right.clone();
    leftovers.free_right = to_state.free_right.clone();
    leftovers.pair_all();
    let added = to_planned
        .free_right
        .iter()
        .map(|&planned| (leftovers.partner[planned as usize], Some(planned)));
    let forgotten = leftovers
        .free_right
        .iter()
        .map(|&state| (Some(state), None));
    for (rank, (state, planned)) in added.chain(forgotten).enumerate() {
        elements.push((
            state,
            Slot {
                live: None,
                planned,
                added: rank as u32,
                follows: None,
            },
        ));
    }
    let (state_reordered, planned_reordered) = (to_state.is_reordered(), to_planned.is_reordered());
    let order_restored = state_reordered && !Pairing::of(lists.state, lists.planned).is_reordered();
    Alignment {
        elements,
        state_reordered,
        planned_reordered,
        order_restored,
    }
}

/// For each left element, its position on the right.
pub fn pairs(left: &[Value], right: &[Value]) -> Vec<Option<u32>> {
    Pairing::of(left, right).partner
}

struct Pairing<'v, 'a> {
    left: &'v [Value<'a>],
    right: &'v [Value<'a>],
    /// For each left element, its position on the right.
    partner: Vec<Option<u32>>,
    free_left: Vec<u32>,
    free_right: Vec<u32>,
}

impl<'v, 'a> Pairing<'v, 'a> {
    fn new(left: &'v [Value<'a>], right: &'v [Value<'a>]) -> Self {
        Pairing {
            left,
            right,
            partner: vec![None; left.len()],
            free_left: Vec::new(),
            free_right: Vec::new(),
        }
    }

    fn of(left: &'v [Value<'a>], right: &'v [Value<'a>]) -> Self {
        let mut pairing = Pairing::new(left, right);
        if left.len() == 1 && right.len() == 1 {
            pairing.partner[0] = Some(0);
            return pairing;
        }
        // Equal ends pair first, so that repeated elements do not look reordered.
        let head = left
            .iter()
            .zip(right)
            .take_while(|(a, b)| a.eq_ignoring_empties(b))
            .count();
        let ends = left[head..].iter().rev().zip(right[head..].iter().rev());
        let tail = ends.take_while(|(a, b)| a.eq_ignoring_empties(b)).count();
        (0..head).for_each(|index| pairing.partner[index] = Some(index as u32));
        (1..=tail).for_each(|back| {
            pairing.partner[left.len() - back] = Some((right.len() - back) as u32)
        });
        pairing.free_left = (head as u32..(left.len() - tail) as u32).collect();
        pairing.free_right = (head as u32..(right.len() - tail) as u32).collect();
        pairing.pair_all();
        pairing
    }

    fn is_done(&self) -> bool {
        self.free_left.is_empty() || self.free_right.is_empty()
    }

    fn pair_all(&mut self) {
        self.pair_by(
            |value| value.hash_ignoring_empties(),
            |a, b| a.eq_ignoring_empties(b),
        );
        for field in IDENTIFYING_FIELDS {
            self.pair_by_unique(field);
        }
        self.pair_by(respelling::rough_hash, |a, b| {
            respelling::how(a, b).is_some()
        });
        for _ in 0..SIMILARITY_ROUNDS {
            if self.is_done() || !self.pair_similar() {
                break;
            }
        }
        // An element that is not known yet most likely stands for one that is left over.
        let unknown = self
            .free_right
            .iter()
            .filter(|&&right| self.right[right as usize] == Value::Unknown);
        self.settle(
            self.free_left
                .iter()
                .copied()
                .zip(unknown.copied())
                .collect(),
        );
    }

    /// Makes the pairs whose elements are both still free, and says whether there were any.
    fn settle(&mut self, pairs: Vec<(u32, u32)>) -> bool {
        if pairs.is_empty() {
            return false;
        }
        let mut taken = vec![false; self.right.len()];
        for (left, right) in pairs {
            if self.partner[left as usize].is_none()
                && !std::mem::replace(&mut taken[right as usize], true)
            {
                self.partner[left as usize] = Some(right);
            }
        }
        self.free_left
            .retain(|&left| self.partner[left as usize].is_none());
        self.free_right.retain(|&right| !taken[right as usize]);
        true
    }

    fn pair_by(&mut self, key: impl Fn(&Value) -> u64, confirm: impl Fn(&Value, &Value) -> bool) {
        if self.is_done() {
            return;
        }
        let mut waiting = group(self.right, &self.free_right, |value| [key(value)]);
        let mut pairs = Vec::new();
        for &left in &self.free_left {
            let value = &self.left[left as usize];
            let Some(queue) = waiting.get_mut(&key(value)) else {
                continue;
            };
            let found = queue
                .iter()
                .take(CANDIDATES)
                .position(|&right| confirm(value, &self.right[right as usize]));
            pairs.extend(
                found
                    .and_then(|at| queue.remove(at))
                    .map(|right| (left, right)),
            );
        }
        self.settle(pairs);
    }

    fn pair_by_unique(&mut self, field: &str) {
        if self.is_done() {
            return;
        }
        let identity =
            |value: &'v Value<'a>| value.get(field).scalar().filter(|text| !text.is_empty());
        let (lefts, rights) = (
            group(self.left, &self.free_left, identity),
            group(self.right, &self.free_right, identity),
        );
        let unique = |group: &VecDeque<u32>| (group.len() == 1).then(|| group[0]);
        let pairs = lefts
            .iter()
            .filter_map(|(key, group)| Some((unique(group)?, unique(rights.get(key)?)?)));
        let fits = |&(left, right): &(u32, u32)| {
            !names_conflict(&self.left[left as usize], &self.right[right as usize])
        };
        self.settle(pairs.filter(fits).collect());
    }

    /// Compares each object with those that share its rarest fields, and pairs the best matches first.
    fn pair_similar(&mut self) -> bool {
        let fields = |value: &'v Value<'a>| {
            value
                .filled_members()
                .map(|(key, value)| (&**key, value.hash_ignoring_empties()))
        };
        let sharing = group(self.right, &self.free_right, fields);
        let mut scored = Vec::new();
        for (rank, &left) in self.free_left.iter().enumerate() {
            let value = &self.left[left as usize];
            let mut groups: Vec<_> = fields(value)
                .filter_map(|field| sharing.get(&field))
                .collect();
            groups.sort_by_key(|group| group.len());
            // In a crowd, look among those that are about as far down their list.
            let nearby = groups.iter().flat_map(|group| {
                let middle = rank * group.len() / self.free_left.len();
                group.range(
                    middle
                        .saturating_sub(CANDIDATES / 2)
                        .min(group.len().saturating_sub(CANDIDATES))..,
                )
            });
            let mut candidates: Vec<u32> = nearby.take(CANDIDATES).copied().collect();
            candidates.sort_unstable();
            candidates.dedup();
            for right in candidates {
                let score = similarity(value, &self.right[right as usize]);
                scored
                    .extend(score.map(|score| {
                        (std::cmp::Reverse(score), left.abs_diff(right), left, right)
                    }));
            }
        }
        scored.sort_unstable();
        self.settle(
            scored
                .into_iter()
                .map(|(_, _, left, right)| (left, right))
                .collect(),
        )
    }

    /// Sets have one canonical order, so unchanged elements in another order mean a list.
    fn is_reordered(&self) -> bool {
        let pairs = || {
            self.left
                .iter()
                .zip(&self.partner)
                .filter_map(|(left, right)| Some((left, (*right)?)))
        };
        if pairs().map(|(_, right)| right).is_sorted() {
            return false;
        }
        let all_alike =
            pairs().all(|(left, right)| left.eq_ignoring_empties(&self.right[right as usize]));
        let only_moved = all_alike && self.free_left.is_empty() && self.free_right.is_empty();
        only_moved
            || !pairs()
                .filter(|(left, right)| left.eq_ignoring_marks(&self.right[*right as usize]))
                .map(|(_, right)| right)
                .is_sorted()
    }
}

fn group<'v, 'a, K: Hash + Eq, I: IntoIterator<Item = K>>(
    values: &'v [Value<'a>],
    positions: &[u32],
    keys: impl Fn(&'v Value<'a>) -> I,
) -> FxHashMap<K, VecDeque<u32>> {
    let mut groups: FxHashMap<K, VecDeque<u32>> = FxHashMap::default();
    for &position in positions {
        keys(&values[position as usize])
            .into_iter()
            .for_each(|key| groups.entry(key).or_default().push_back(position));
    }
    groups
}

fn names_conflict(a: &Value, b: &Value) -> bool {
    ["name", "Name"].into_iter().any(
        |field| match (a.get(field).scalar(), b.get(field).scalar()) {
            (Some(a), Some(b)) => !a.is_empty() && !b.is_empty() && a != b,
            _ => false,
        },
    )
}

/// The share of non-empty fields that agree, in thousandths, if it is at least half.
fn similarity(a: &Value, b: &Value) -> Option<usize> {
    let (mut agreeing, mut fields) = (0, 0);
    for (key, value) in a
        .filled_members()
        .filter(|(key, _)| *b.get(key) != Value::Unknown)
    {
        fields += usize::from(*value != Value::Unknown);
        agreeing += usize::from(value.eq_ignoring_empties(b.get(key)));
    }
    fields += b
        .filled_members()
        .filter(|(key, value)| *value != Value::Unknown && a.get(key).is_empty())
        .count();
    (agreeing > 0 && agreeing * 2 >= fields && !names_conflict(a, b))
        .then(|| agreeing * 1000 / fields.max(1))
}
