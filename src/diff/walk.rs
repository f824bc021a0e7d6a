//! Walking the state, live and planned values together, down to where they differ.
//!
//! ```text
//! state    {"size": 1, "tags": {"env": "dev"}, "ports": [80],      "note": null}
//! live     {"size": 2, "tags": {"env": "dev"}, "ports": [80],      "note": ""}
//! planned  {"size": 1, "tags": {"env": "prd"}, "ports": [443, 80], "note": ""}
//! ```
//!
//! These give four leaves:
//!
//! ```text
//! path        kind      drift     change
//! note        value     empties   same
//! ports[+0]   element   same      real
//! size        value     real      real     and it restores the state's value
//! tags.env    value     same      real
//! ```
//!
//! Walking all three at once, and not as two diffs, puts an attribute's drift and its change in one
//! leaf. The walk does not enter a secret, since even its keys may be secret.

use std::cell::OnceCell;

use super::alignment::{self, Aligned, Alignment};
use super::{Difference, Leaf, LeafKind, mirror};
use crate::model::{GuessedElements, Path, Sides, Slot, Step, Value};

/// Few paths have more steps than this, and few resources more leaves.
const LIKELY_MOST: usize = 8;

/// Finds every place where the three values differ.
pub fn leaves<'a>(values: Sides<&Value<'a>>) -> Vec<Leaf<'a>> {
    let mut walk = Walk {
        path: Vec::with_capacity(LIKELY_MOST),
        leaves: Vec::with_capacity(LIKELY_MOST),
    };
    walk.compare(values);
    walk.leaves
}

struct Walk<'a> {
    /// The steps to the values that are being compared.
    path: Vec<Step<'a>>,
    leaves: Vec<Leaf<'a>>,
}

impl<'a> Walk<'a> {
    /// Adds the leaves at and below the current path.
    fn compare(&mut self, values: Sides<&Value<'a>>) {
        // Why not test for equality first? On nested maps and blocks, that would go over all that
        // is below once for each level. So those are entered straight away.
        if let [Value::Map(_), Value::Map(_), Value::Map(_)] = values.each() {
            return self.compare_members(values);
        }
        if let Some(elements) = only_elements(values) {
            let first = Slot {
                live: Some(0),
                planned: Some(0),
                ..Slot::default()
            };
            self.path.push(Step::Index(first));
            self.compare(elements);
            self.path.pop();
            return;
        }

        if identical(values.state, values.live) && identical(values.live, values.planned) {
            return;
        }

        let earlier_leaves = self.leaves.len();
        let sides = values.each();
        let is_secret = sides.iter().any(|value| value.mark().is_some());
        if !is_secret && !sides.iter().all(|value| value.is_empty()) {
            if all_present_are(values, Value::is_map) {
                self.compare_members(values);
            } else if all_present_are(values, Value::is_list) {
                self.compare_elements(values);
            }
        }

        // The values differ, so if nothing inside them accounts for it, the leaf is here.
        if self.leaves.len() == earlier_leaves
            && let Some(leaf) = self.leaf(values, LeafKind::Value)
        {
            self.leaves.push(leaf);
        }
    }

    /// Compares three maps key by key. A side may also be null or absent.
    fn compare_members(&mut self, maps: Sides<&Value<'a>>) {
        let first_own_leaf = self.leaves.len();
        let one_is_missing = maps.each().iter().any(|map| map.is_null_or_absent());
        let mut mirror_differs = false;
        let has_own_keys = OnceCell::new();

        for (key, values) in maps.members() {
            // An object that appears or goes must not give a row for each of its null members.
            if one_is_missing && values.each().iter().all(|value| value.is_null_or_absent()) {
                continue;
            }

            let earlier_leaves = self.leaves.len();
            let is_blank_key = is_blank_or_missing(values)
                && *has_own_keys.get_or_init(|| {
                    !self.path.is_empty() && maps.each().iter().all(|map| holds_only_text(map))
                });

            self.path.push(Step::Key(key.clone()));
            if is_blank_key {
                self.leaves.extend(self.blank_key_leaf(values));
            } else {
                self.compare(values);
            }
            self.path.pop();

            if self.leaves.len() > earlier_leaves && mirror::is_mirror(key) {
                mirror_differs = true;
            }
        }

        if mirror_differs {
            let own_leaves = self.leaves.split_off(first_own_leaf);
            self.leaves
                .extend(mirror::fold(own_leaves, self.path.len()));
        }
    }

    /// Compares three lists, element by matching element. A side may also be null or absent.
    fn compare_elements(&mut self, lists: Sides<&Value<'a>>) {
        let alignment = alignment::align(lists.map(Value::elements));
        if alignment.state_reordered || alignment.planned_reordered {
            self.leaves.push(self.order_leaf(lists, &alignment));
        }

        // An element that comes or goes has no counterpart whose marks it could take. But it may
        // stand in for one that Terraform marks, or for a guessed one that has no counterpart either.
        let first_sensitive = lists
            .each()
            .into_iter()
            .flat_map(|list| list.elements())
            .find(|element| element.is_sensitive());
        let guessed = OnceCell::new();

        for aligned in &alignment.elements {
            let values = elements_at(lists, aligned);

            self.path.push(Step::Index(aligned.slot));
            if is_on_every_side(values) {
                self.compare(values);
            } else if let Some(mut leaf) = self.leaf(values, LeafKind::Element) {
                let guessed =
                    guessed.get_or_init(|| guessed_without_counterpart(lists, &alignment));
                mark_like_other_sides(&mut leaf.values, guessed);
                if let Some(sensitive) = first_sensitive {
                    mark_each_like(&mut leaf.values, sensitive);
                }
                self.leaves.push(leaf);
            }
            self.path.pop();
        }
    }

    /// Makes the leaf for `values` at the current path, unless they differ in nothing that counts.
    fn leaf(&self, values: Sides<&Value<'a>>, mut kind: LeafKind) -> Option<Leaf<'a>> {
        let drift = difference(values.state, values.live, kind);
        let change = difference(values.live, values.planned, kind);

        // Only the marks differ. Terraform plans an update for that, but only for its own marks.
        if drift == Difference::Same && change == Difference::Same {
            if values.live.is_empty() || values.live.is_sensitive() == values.planned.is_sensitive()
            {
                return None;
            }
            kind = LeafKind::Mark;
        }

        Some(Leaf {
            path: Path(self.path.clone()),
            values: copy_sharing_marks(values),
            kind,
            drift,
            change,
            restores: difference(values.state, values.planned, kind) != Difference::Real,
            in_mirror: false,
            mirrored_at: Vec::new(),
        })
    }

    /// Makes the leaf for a key of a map that is `""` on one side and missing on another.
    ///
    /// A label such as `"node-role.kubernetes.io/worker" = ""` means something just by being there,
    /// so it is compared as a list's element is.
    fn blank_key_leaf(&self, values: Sides<&Value<'a>>) -> Option<Leaf<'a>> {
        let leaf = self.leaf(values, LeafKind::Element)?;
        Some(Leaf {
            kind: LeafKind::Value,
            ..leaf
        })
    }

    /// Makes the leaf for lists whose elements are in different orders.
    fn order_leaf(&self, lists: Sides<&Value<'a>>, alignment: &Alignment) -> Leaf<'a> {
        Leaf {
            path: Path(self.path.clone()),
            values: copy_sharing_marks(lists),
            kind: LeafKind::Order,
            drift: real_if(alignment.state_reordered),
            change: real_if(alignment.planned_reordered),
            restores: alignment.order_restored,
            in_mirror: false,
            mirrored_at: Vec::new(),
        }
    }
}

fn difference(a: &Value, b: &Value, kind: LeafKind) -> Difference {
    if a.eq_ignoring_marks(b) {
        return Difference::Same;
    }

    // Is an empty element as good as none? No: `pod_selector {}` means something.
    let comes_or_goes = kind == LeafKind::Element && is_absent(a.plain()) != is_absent(b.plain());
    if !comes_or_goes && a.eq_ignoring_empties(b) && !differ_in_keys(a, b) {
        Difference::Empties
    } else {
        Difference::Real
    }
}

/// Whether some side is `""`, and some side is not there.
fn is_blank_or_missing(values: Sides<&Value>) -> bool {
    let sides = values.each().map(|value| value.plain());
    sides.iter().any(|value| is_absent(value))
        && sides.iter().any(|value| value.as_str() == Some(""))
}

/// Whether it could be a map such as `tags`, whose keys someone chose. An object's unset attributes are null.
fn holds_only_text(map: &Value) -> bool {
    let mut members = map.members().iter();
    members.all(|(_, value)| matches!(value.plain(), Value::String(_) | Value::Unknown))
}

/// Whether two maps of text, which are compared whole because they are secret, have other keys.
fn differ_in_keys(a: &Value, b: &Value) -> bool {
    let [of_a, of_b] = [a, b].map(|map| map.members().iter().map(|(key, _)| key));
    holds_only_text(a) && holds_only_text(b) && of_a.ne(of_b)
}

fn real_if(differs: bool) -> Difference {
    if differs {
        Difference::Real
    } else {
        Difference::Same
    }
}

/// Whether two values are equal, marks included. Two sides are often the very same value.
fn identical(a: &Value, b: &Value) -> bool {
    std::ptr::eq(a, b) || a == b
}

fn is_absent(value: &Value) -> bool {
    matches!(value, Value::Absent)
}

fn is_on_every_side(values: Sides<&Value>) -> bool {
    !values.each().into_iter().any(|value| is_absent(value))
}

fn elements_at<'v, 'a>(lists: Sides<&'v Value<'a>>, aligned: &Aligned) -> Sides<&'v Value<'a>> {
    Sides {
        state: lists.state.at(aligned.state),
        live: lists.live.at(aligned.slot.live),
        planned: lists.planned.at(aligned.slot.planned),
    }
}

/// For each side, the guessed secrets in those of its elements that some other side lacks.
fn guessed_without_counterpart<'v>(
    lists: Sides<&'v Value<'v>>,
    alignment: &Alignment,
) -> Sides<GuessedElements<'v>> {
    let all = alignment.elements.iter();
    let unpaired = all
        .map(|aligned| elements_at(lists, aligned))
        .filter(|values| !is_on_every_side(*values));

    Sides {
        state: GuessedElements::among(unpaired.clone().map(|values| values.state)),
        live: GuessedElements::among(unpaired.clone().map(|values| values.live)),
        planned: GuessedElements::among(unpaired.map(|values| values.planned)),
    }
}

/// Marks an element like the guessed secrets of the sides that lack it. One of those may be this
/// element in another form, which one of its own list never is.
fn mark_like_other_sides(element: &mut Sides<Value>, guessed: &Sides<GuessedElements>) {
    let is_lacking = element.each().map(is_absent);

    for (guessed, is_lacking) in guessed.each().into_iter().zip(is_lacking) {
        if is_lacking {
            for value in element.each_mut() {
                guessed.mark(value);
            }
        }
    }
}

/// Whether each side that is not null or absent passes `test`.
fn all_present_are<'a>(values: Sides<&Value<'a>>, test: impl Fn(&Value<'a>) -> bool) -> bool {
    values
        .each()
        .into_iter()
        .all(|value| value.is_null_or_absent() || test(value))
}

/// The elements of three lists that have one each, which is how a single nested block is written.
fn only_elements<'v, 'a>(values: Sides<&'v Value<'a>>) -> Option<Sides<&'v Value<'a>>> {
    let [Value::List(state), Value::List(live), Value::List(planned)] = values.each() else {
        return None;
    };

    match [&state[..], &live[..], &planned[..]] {
        [[state], [live], [planned]] => Some(Sides {
            state,
            live,
            planned,
        }),
        _ => None,
    }
}

/// Copies the values so that what is marked on any side is marked on all.
fn copy_sharing_marks<'a>(values: Sides<&Value<'a>>) -> Sides<Value<'a>> {
    let mut copies = values.map(Value::clone);
    for value in values.each() {
        if value.holds_secret() {
            mark_each_like(&mut copies, value);
        }
    }
    copies
}

fn mark_each_like(values: &mut Sides<Value>, marked: &Value) {
    for value in values.each_mut() {
        value.mark_like(marked);
    }
}
