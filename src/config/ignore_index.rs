//! Finding the `ignore_changes` entries that cover an attribute, without trying them all.
//!
//! A generated list can have thousands of entries, such as `tags["k1"]` to `tags["k9000"]`. Each is
//! filed under its last word, here `k1`, and only a path that has that word can lead through it.

use rustc_hash::FxHashMap;

use super::lifecycle::IgnoreTarget;
use crate::model::Step;
use crate::model::path::{self, Segment};
use crate::provider::schema::Schema;

/// The entries of one resource, each known by its position in the list.
pub struct IgnoreIndex {
    by_last_word: FxHashMap<String, Vec<IndexedTarget>>,
}

struct IndexedTarget {
    position: usize,
    segments: Vec<Segment<'static>>,
}

impl IgnoreIndex {
    pub fn new<'t>(
        resource: Schema,
        targets: impl Iterator<Item = &'t IgnoreTarget>,
    ) -> IgnoreIndex {
        let mut by_last_word: FxHashMap<String, Vec<IndexedTarget>> = FxHashMap::default();

        for (position, target) in targets.enumerate() {
            let Some(segments) = target.ignored_path(resource) else {
                continue;
            };

            // `list["0"]` can mean a position, which is no word of a path.
            let mut words = segments.iter().filter_map(Segment::word);
            let last_word = words.rfind(|word| word.parse::<u32>().is_err());

            let alike = by_last_word.entry(last_word.unwrap_or_default().to_owned());
            alike.or_default().push(IndexedTarget {
                position,
                segments: segments.to_vec(),
            });
        }
        IgnoreIndex { by_last_word }
    }

    /// The positions of the entries that cover `path`, in order.
    pub fn covering(&self, path: &[Step]) -> Vec<usize> {
        let mut positions = Vec::new();

        // `all` has no word, and is filed under the empty one.
        for word in path.iter().filter_map(Step::key).chain([""]) {
            for target in self.by_last_word.get(word).into_iter().flatten() {
                if path::starts_with(path, &target.segments) {
                    positions.push(target.position);
                }
            }
        }

        positions.sort_unstable();
        positions.dedup();
        positions
    }
}
