//! Comparing three values, leaf by leaf. Nothing here knows why they differ.

pub mod excerpt;
mod mirror;
mod pairing;
pub mod respelling;

use std::borrow::Cow;

pub use pairing::pairs;

use crate::model::{Mark, Path, Sides, Slot, Step, Value};

/// How far apart two values are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    Same,
    /// One kind of empty for another.
    Empties,
    Real,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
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
    pub kind: Kind,
    /// State against live.
    pub drift: Gap,
    /// Live against planned.
    pub change: Gap,
    /// Whether planned is what state had.
    pub restores: bool,
    /// Whether it lies in an attribute such as `tags_all`, which repeats another.
    pub in_mirror: bool,
    /// The paths in mirrors that had the same difference.
    pub mirrored_at: Vec<Path<'a>>,
}

pub fn leaves<'a>(values: Sides<&Value<'a>>) -> Vec<Leaf<'a>> {
    let mut walk = Walk { path: Vec::new(), leaves: Vec::new() };
    walk.compare(values);
    walk.leaves
}

fn gap(a: &Value, b: &Value, kind: Kind) -> Gap {
    // An element counts even when it is empty: `pod_selector {}` means something.
    let lacks = |value: &Value| kind == Kind::Element && *value == Value::Absent;
    if a.same(b) {
        Gap::Same
    } else if a.alike(b) && lacks(a) == lacks(b) {
        Gap::Empties
    } else {
        Gap::Real
    }
}

struct Walk<'a> {
    path: Vec<Step<'a>>,
    leaves: Vec<Leaf<'a>>,
}

impl<'a> Walk<'a> {
    fn compare(&mut self, values: Sides<&Value<'a>>) {
        if values.state == values.live && values.live == values.planned {
            return;
        }
        let all =
            |test: fn(&Value) -> bool| values.each().into_iter().all(|value| value.is_void() || test(value));
        let filled = values.each().into_iter().any(|value| !value.is_empty());
        let before = self.leaves.len();
        if values.each().into_iter().any(|value| value.mark().is_some()) {
            return self.leaf(values, Kind::Value);
        } else if filled && all(|value| value.is_map()) {
            self.members(values);
        } else if filled && all(|value| value.is_list()) {
            self.elements(values);
        }
        if self.leaves.len() == before {
            self.leaf(values, Kind::Value);
        }
    }

    fn leaf(&mut self, values: Sides<&Value<'a>>, mut kind: Kind) {
        let (drift, change) = (gap(values.state, values.live, kind), gap(values.live, values.planned, kind));
        if drift == Gap::Same && change == Gap::Same {
            let marked = |value: &Value| value.any(&|inner| inner.mark() == Some(Mark::Terraform));
            if values.live.is_empty() || marked(values.live) == marked(values.planned) {
                return;
            }
            kind = Kind::Mark;
        }
        let restores = gap(values.state, values.planned, kind) != Gap::Real;
        self.push(values, kind, drift, change, restores);
    }

    fn push(&mut self, values: Sides<&Value<'a>>, kind: Kind, drift: Gap, change: Gap, restores: bool) {
        let mut copies = values.map(Value::clone);
        for marked in values.each().into_iter().filter(|value| value.holds_secret()) {
            copies.each_mut().into_iter().for_each(|copy| copy.mark_like(marked));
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
        let one_is_missing = maps.each().into_iter().any(|map| map.is_void());
        let mut rest = maps.map(Value::members);
        let mut has_mirror = false;
        while let Some(key) = rest.each().into_iter().filter_map(|members| Some(&members.first()?.0)).min() {
            let values = Sides {
                state: take(&mut rest.state, key),
                live: take(&mut rest.live, key),
                planned: take(&mut rest.planned, key),
            };
            // An object that appears or goes is not a row for each of its null members.
            if one_is_missing && values.each().into_iter().all(|value| value.is_void()) {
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
        let moved = |reordered| if reordered { Gap::Real } else { Gap::Same };
        if alignment.state_reordered || alignment.planned_reordered {
            let (drift, change) = (moved(alignment.state_reordered), moved(alignment.planned_reordered));
            self.push(lists, Kind::Order, drift, change, alignment.order_restored);
        }
        // An element that stands in for a marked one is as secret as that one.
        let marked =
            lists.each().into_iter().flat_map(|list| list.elements()).find(|element| element.holds_secret());
        for (state, slot) in alignment.elements {
            let values = element_at(lists, state, slot);
            self.path.push(Step::Index(slot));
            if values.each().contains(&&&Value::Absent) {
                let before = self.leaves.len();
                self.leaf(values, Kind::Element);
                if let (Some(marked), Some(leaf)) = (marked, self.leaves.get_mut(before)) {
                    leaf.values.each_mut().into_iter().for_each(|value| value.mark_like(marked));
                }
            } else {
                self.compare(values);
            }
            self.path.pop();
        }
    }
}

fn element_at<'v, 'a>(lists: Sides<&'v Value<'a>>, state: Option<u32>, slot: Slot) -> Sides<&'v Value<'a>> {
    Sides {
        state: lists.state.at(state),
        live: lists.live.at(slot.live),
        planned: lists.planned.at(slot.planned),
    }
}

/// Takes the first member if it has this key.
fn take<'v, 'a>(members: &mut &'v [(Cow<'a, str>, Value<'a>)], key: &str) -> &'v Value<'a> {
    match members.split_first() {
        Some(((name, value), rest)) if name == key => {
            *members = rest;
            value
        }
        _ => &Value::Absent,
    }
}
