//! Dropping the leaves that only repeat another.
//!
//! Some computed attributes *mirror* one that people write, their *original*. `tags_all` is `tags`
//! plus the provider's default tags, so one edited tag differs in both:
//!
//! ```text
//! leaf             live     planned   what becomes of it
//! tags.env         "dev"    "prd"     kept, with `tags_all.env` in its `mirrored_at`
//! tags_all.env     "dev"    "prd"     dropped, as `tags.env` speaks for it
//! tags_all.owner   "ann"    "bob"     kept, as `in_mirror`: it is a default tag
//! ```
//!
//! A leaf is dropped only if the original can show all that it showed.

use rustc_hash::FxHashMap;

use super::{Difference, Leaf};
use crate::model::{Path, Value};
use crate::provider::MIRRORS;

/// Whether an attribute of this name repeats another.
pub fn is_mirror(name: &str) -> bool {
    MIRRORS.iter().any(|(mirror, _)| *mirror == name)
}

/// Folds the leaves in one object's mirrors into those of their originals.
///
/// `depth` is the length of the object's own path, so that step `depth` of each leaf's path is the
/// name of one of its attributes.
pub fn fold(leaves: Vec<Leaf<'_>>, depth: usize) -> Vec<Leaf<'_>> {
    let (mut in_mirrors, mut kept): (Vec<_>, Vec<_>) = leaves
        .into_iter()
        .partition(|leaf| is_mirror(attribute_of(leaf, depth)));

    // The order matters, because one mirror can be the original of a later one.
    for (mirror, original_names) in MIRRORS {
        let in_this_mirror: Vec<Leaf> = in_mirrors
            .extract_if(.., |leaf| attribute_of(leaf, depth) == *mirror)
            .collect();
        if in_this_mirror.is_empty() {
            continue;
        }

        let originals = Originals::among(&kept, original_names, depth);
        for mut leaf in in_this_mirror {
            leaf.in_mirror = true;

            if let Some(found) = originals.counterpart(&leaf, &kept)
                && can_absorb(&kept[found.index], &leaf, found.is_same_place)
            {
                absorb(&mut kept[found.index], leaf);
            } else {
                kept.push(leaf);
            }
        }
    }
    kept
}

/// The leaves in one mirror's originals, as positions among the kept leaves.
struct Originals {
    depth: usize,
    /// Each leaf by its path inside the attribute, which is `env` for `tags.env`.
    by_inner_path: FxHashMap<String, usize>,
    /// The first one that apply really changes.
    first_changed: Option<usize>,
}

/// The leaf of an original that a mirror's leaf may repeat.
struct Counterpart {
    index: usize,
    /// Whether the two have the same path inside their attributes.
    is_same_place: bool,
}

impl Originals {
    fn among(kept: &[Leaf], names: &[&str], depth: usize) -> Originals {
        let mut by_inner_path = FxHashMap::default();
        for (index, leaf) in kept.iter().enumerate() {
            if names.contains(&attribute_of(leaf, depth)) {
                by_inner_path.insert(inner_path(leaf, depth, leaf.path.0.len()), index);
            }
        }

        let first_changed = by_inner_path
            .values()
            .copied()
            .filter(|&index| kept[index].change == Difference::Real)
            .min();

        Originals {
            depth,
            by_inner_path,
            first_changed,
        }
    }

    /// Finds the original's leaf at the same place as `mirrored`, or else a real one above it.
    fn counterpart(&self, mirrored: &Leaf, kept: &[Leaf]) -> Option<Counterpart> {
        let length = mirrored.path.0.len();

        for end in (self.depth + 1..=length).rev() {
            let place = inner_path(mirrored, self.depth, end);
            let is_same_place = end == length;

            if let Some(&index) = self.by_inner_path.get(&place)
                && (is_same_place || kept[index].is_real())
            {
                return Some(Counterpart {
                    index,
                    is_same_place,
                });
            }
        }

        // A provider may make all of a mirror unknown when any part of the original changes.
        if mirrored.values.planned == Value::Unknown {
            return Some(Counterpart {
                index: self.first_changed?,
                is_same_place: false,
            });
        }
        None
    }
}

fn attribute_of<'l>(leaf: &'l Leaf, depth: usize) -> &'l str {
    leaf.path.0[depth].key().unwrap_or_default()
}

/// Spells the steps of a leaf's path that come after its attribute and before step `end`.
fn inner_path(leaf: &Leaf, depth: usize, end: usize) -> String {
    Path::text_of(&leaf.path.0[depth + 1..end])
}

/// Whether `original` can speak for `mirrored` without losing a change or a drift.
fn can_absorb(original: &Leaf, mirrored: &Leaf, is_same_place: bool) -> bool {
    let adds_change = mirrored.change == Difference::Real && original.change != Difference::Real;

    // Drift can be carried over, but only between values of the same place.
    !adds_change && (is_same_place || !adds_drift(original, mirrored))
}

fn adds_drift(original: &Leaf, mirrored: &Leaf) -> bool {
    mirrored.drift == Difference::Real && original.drift != Difference::Real
}

/// Makes `original` speak for `mirrored` too.
fn absorb<'a>(original: &mut Leaf<'a>, mirrored: Leaf<'a>) {
    // How can only the mirror drift? A Kubernetes `manifest` is never refreshed, and only its
    // `object` shows the live value.
    if adds_drift(original, &mirrored) {
        replace_keeping_marks(&mut original.values.state, mirrored.values.state);
        replace_keeping_marks(&mut original.values.live, mirrored.values.live);
        original.drift = Difference::Real;
        original.restores = mirrored.restores;
    }

    original.mirrored_at.push(mirrored.path);
}

fn replace_keeping_marks<'a>(value: &mut Value<'a>, new: Value<'a>) {
    let old = std::mem::replace(value, new);
    value.mark_like(&old);
}
