//! Comparing three values, leaf by leaf. Nothing here knows why they differ.

mod mirror;
mod pairing;
pub mod respelling;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

pub use pairing::pairs;

use crate::model::{Mark, Path, Sides, Slot, Step, Value};

/// How far apart two values are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Difference {
    Same,
    /// One kind of empty for another.
    Empties,
    Real,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeafKind {
    Value,
    /// An element that some side lacks.
    Element,
    /// A list whose elements are in another order.
    Order,
    /// Equal values, of which only one is marked sensitive.
    Mark,
}

#[derive(Clone, Debug)]
pub struct Leaf<'a> {
    pub path: Path<'a>,
    pub values: Sides<Value<'a>>,
    pub kind: LeafKind,
    /// State against live.
    pub drift: Difference,
    /// Live against planned.
    pub change: Difference,
    /// Whether planned is what state had.
    pub restores: bool,
    /// Whether it lies in an attribute such as `tags_all`, which repeats another.
    pub in_mirror: bool,
    /// The paths in mirrors that had the same difference.
    pub mirrored_at: Vec<Path<'a>>,
}

pub fn leaves<'a>(values: Sides<&Value<'a>>) -> Vec<Leaf<'a>> {
    let mut walk = Walk {
        path: Vec::new(),
        leaves: Vec::new(),
    };
    walk.compare(values);
    walk.leaves
}

fn difference(a: &Value, b: &Value, kind: LeafKind) -> Difference {
    // An element counts even when it is empty: `pod_selector {}` means something.
    let lacks = |value: &Value| kind == LeafKind::Element && *value == Value::Absent;
    if a.eq_ignoring_marks(b) {
        Difference::Same
    } else if a.eq_ignoring_empties(b) && lacks(a) == lacks(b) {
        Difference::Empties
    } else {
        Difference::Real
    }
}

struct Walk<'a> {
    path: Vec<Step<'a>>,
    leaves: Vec<Leaf<'a>>,
}

impl<'a> Walk<'a> {
    fn compare(&mut self, values: Sides<&Value<'a>>) {
        let equal = |a: &Value, b: &Value| std::ptr::eq(a, b) || a == b;
        let all = |test: fn(&Value) -> bool| {
            values
                .each()
                .into_iter()
                .all(|value| value.is_null_or_absent() || test(value))
        };
        let before = self.leaves.len();
        match values.each() {
            // Comparing these whole would go over everything below once for each level.
            [Value::Map(_), Value::Map(_), Value::Map(_)] => return self.members(values),
            [Value::List(state), Value::List(live), Value::List(planned)]
                if [state, live, planned].iter().all(|list| list.len() == 1) =>
            {
                self.path.push(Step::Index(Slot {
                    live: Some(0),
                    planned: Some(0),
                    ..Slot::default()
                }));
                self.compare(Sides {
                    state: &state[0],
                    live: &live[0],
                    planned: &planned[0],
                });
                self.path.pop();
                return;
            }
            [state, live, planned] if equal(state, live) && equal(live, planned) => return,
            sides
                if sides.iter().any(|value| value.mark().is_some())
                    || sides.iter().all(|value| value.is_empty()) => {}
            _ if all(|value| value.is_map()) => self.members(values),
            _ if all(|value| value.is_list()) => self.elements(values),
            _ => {}
        }
        if self.leaves.len() == before {
            self.leaf(values, LeafKind::Value);
        }
    }

    fn leaf(&mut self, values: Sides<&Value<'a>>, mut kind: LeafKind) {
        let (drift, change) = (
            difference(values.state, values.live, kind),
            difference(values.live, values.planned, kind),
        );
        if drift == Difference::Same && change == Difference::Same {
            let marked = |value: &Value| value.any(&|inner| inner.mark() == Some(Mark::Terraform));
            if values.live.is_empty() || marked(values.live) == marked(values.planned) {
                return;
            }
            kind = LeafKind::Mark;
        }
        let restores = difference(values.state, values.planned, kind) != Difference::Real;
        self.push(values, kind, drift, change, restores);
    }

    fn push(
        &mut self,
        values: Sides<&Value<'a>>,
        kind: LeafKind,
        drift: Difference,
        change: Difference,
        restores: bool,
    ) {
        let mut copies = values.map(Value::clone);
        for marked in values
            .each()
            .into_iter()
            .filter(|value| value.holds_secret())
        {
            copies
                .each_mut()
                .into_iter()
                .for_each(|copy| copy.mark_like(marked));
        }
        let path = Path(self.path.clone());
        let (in_mirror, mirrored_at) = (false, Vec::new());
        self.leaves.push(Leaf {
            path,
            values: copies,
            kind,
            drift,
            change,
            restores,
            in_mirror,
            mirrored_at,
        });
    }

    fn members(&mut self, maps: Sides<&Value<'a>>) {
        let first = self.leaves.len();
        let one_is_missing = maps.each().into_iter().any(|map| map.is_null_or_absent());
        let mut rest = maps.map(Value::members);
        let mut has_mirror = false;
        while let Some((key, values)) = next_member(&mut rest) {
            // An object that appears or goes is not a row for each of its null members.
            if one_is_missing
                && values
                    .each()
                    .into_iter()
                    .all(|value| value.is_null_or_absent())
            {
                continue;
            }
            let before = self.leaves.len();
            self.path.push(Step::Key(key.clone()));
            self.compare(values);
            self.path.pop();
            has_mirror |= self.leaves.len() > before && mirror::is_mirror(key);
        }
        if has_mirror {
            let siblings = self.leaves.split_off(first);
            self.leaves.extend(mirror::fold(siblings, self.path.len()));
        }
    }

    fn elements(&mut self, lists: Sides<&Value<'a>>) {
        let alignment = pairing::align(lists.map(Value::elements));
        let moved = |reordered| {
            if reordered {
                Difference::Real
            } else {
                Difference::Same
            }
        };
        if alignment.state_reordered || alignment.planned_reordered {
            let (drift, change) = (
                moved(alignment.state_reordered),
                moved(alignment.planned_reordered),
            );
            self.push(
                lists,
                LeafKind::Order,
                drift,
                change,
                alignment.order_restored,
            );
        }
        // An element that stands in for a marked one is as secret as that one.
        let marked = lists
            .each()
            .into_iter()
            .flat_map(|list| list.elements())
            .find(|element| element.holds_secret());
        for (state, slot) in alignment.elements {
            let values = element_at(lists, state, slot);
            self.path.push(Step::Index(slot));
            if values.each().contains(&&&Value::Absent) {
                let before = self.leaves.len();
                self.leaf(values, LeafKind::Element);
                if let (Some(marked), Some(leaf)) = (marked, self.leaves.get_mut(before)) {
                    leaf.values
                        .each_mut()
                        .into_iter()
                        .for_each(|value| value.mark_like(marked));
                }
            } else {
                self.compare(values);
            }
            self.path.pop();
        }
    }
}

fn element_at<'v, 'a>(
    lists: Sides<&'v Value<'a>>,
    state: Option<u32>,
    slot: Slot,
) -> Sides<&'v Value<'a>> {
    Sides {
        state: lists.state.at(state),
        live: lists.live.at(slot.live),
        planned: lists.planned.at(slot.planned),
    }
}

/// Takes the least key off the front of the sorted members, with its value on each side.
fn next_member<'v, 'a>(
    rest: &mut Sides<&'v [(Cow<'a, str>, Value<'a>)]>,
) -> Option<(&'v Cow<'a, str>, Sides<&'v Value<'a>>)> {
    let firsts = rest.map(|members| members.first().map(|(key, _)| key));
    let is = |first: Option<&Cow<str>>, key: &Cow<str>| {
        first.is_some_and(|first| std::ptr::eq(first, key) || first == key)
    };
    let shared = firsts
        .live
        .filter(|key| is(firsts.state, key) && is(firsts.planned, key));
    let key = shared.or_else(|| firsts.each().into_iter().flatten().copied().min())?;
    let take = |members: &mut &'v [(Cow<'a, str>, Value<'a>)]| match members.split_first() {
        Some(((name, value), after)) if shared.is_some() || name == key => {
            *members = after;
            value
        }
        _ => &Value::Absent,
    };
    Some((
        key,
        Sides {
            state: take(&mut rest.state),
            live: take(&mut rest.live),
            planned: take(&mut rest.planned),
        },
    ))
}
