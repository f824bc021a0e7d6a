//! Folding a difference in `tags_all` and its like into the same difference in the attribute that people write.

use rustc_hash::FxHashMap;

use super::{Difference, Leaf};
use crate::model::{Path, Step, Value};
use crate::provider::MIRRORS;

pub fn is_mirror(name: &str) -> bool {
    MIRRORS.iter().any(|(mirror, _)| *mirror == name)
}

/// `leaves` are those of one object, whose members are step `depth` of their paths.
pub fn fold(leaves: Vec<Leaf<'_>>, depth: usize) -> Vec<Leaf<'_>> {
    let member = |leaf: &Leaf| {
        MIRRORS
            .iter()
            .position(|(mirror, _)| leaf.path.0[depth].key() == Some(mirror))
    };
    let (mut mirrored, mut kept): (Vec<_>, Vec<_>) =
        leaves.into_iter().partition(|leaf| member(leaf).is_some());
    for (rank, (_, originals)) in MIRRORS.iter().enumerate() {
        let own: Vec<Leaf> = mirrored
            .extract_if(.., |leaf| member(leaf) == Some(rank))
            .collect();
        if own.is_empty() {
            continue;
        }
        let mut written: FxHashMap<String, usize> = FxHashMap::default();
        for (index, leaf) in kept.iter().enumerate() {
            let is_original = leaf.path.0[depth]
                .key()
                .is_some_and(|name| originals.contains(&name));
            if is_original {
                written.insert(below(&leaf.path, depth, leaf.path.0.len()), index);
            }
        }
        let any_changed = written
            .values()
            .copied()
            .filter(|&index| kept[index].change == Difference::Real)
            .min();
        for mut leaf in own {
            leaf.in_mirror = true;
            let same_place = (depth + 1..=leaf.path.0.len()).rev().find_map(|end| {
                let index = *written.get(&below(&leaf.path, depth, end))?;
                let exact = end == leaf.path.0.len();
                (exact || kept[index].change.max(kept[index].drift) == Difference::Real)
                    .then_some((index, exact))
            });
            let unknown_with_it = any_changed
                .filter(|_| leaf.values.planned == Value::Unknown)
                .map(|index| (index, false));
            match same_place.or(unknown_with_it) {
                Some((index, exact)) if absorbs(&mut kept[index], &leaf, exact) => {
                    kept[index].mirrored_at.push(leaf.path)
                }
                _ => kept.push(leaf),
            }
        }
    }
    kept
}

fn below(path: &Path, depth: usize, end: usize) -> String {
    let steps: Vec<Step> = path.0[depth + 1..end].to_vec();
    Path(steps).text()
}

/// Makes `original` speak for `mirror` too, unless that would lose a change or a drift.
fn absorbs<'a>(original: &mut Leaf<'a>, mirror: &Leaf<'a>, same_place: bool) -> bool {
    let adds_drift = mirror.drift == Difference::Real && original.drift != Difference::Real;
    if (mirror.change == Difference::Real && original.change != Difference::Real)
        || (adds_drift && !same_place)
    {
        return false;
    }
    if adds_drift {
        // A manifest is never refreshed: only its `object` shows the live value.
        for (own, seen) in [
            (&mut original.values.state, &mirror.values.state),
            (&mut original.values.live, &mirror.values.live),
        ] {
            let marked = std::mem::replace(own, seen.clone());
            own.mark_like(&marked);
        }
        (original.drift, original.restores) = (Difference::Real, mirror.restores);
    }
    true
}
