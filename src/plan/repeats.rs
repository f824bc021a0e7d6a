//! The values that one section of a plan repeats from another.
//!
//! A plan has each object up to five times, mostly to the byte:
//!
//! ```text
//! resource_drift     after     repeated as the `before` of resource_changes
//! resource_changes   before    repeated as the `values` of prior_state
//!                    after     repeated as the `values` of planned_values
//! ```
//!
//! A repeat need only be compared with a value that is known to be valid, which takes a tenth of the
//! time. What is expected here is only a guess, and any other text is read as usual.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Change;
use crate::model::Raw;
use crate::parallel;
use crate::prefetch;

/// What has been read of one object.
#[derive(Clone, Copy, Default)]
pub struct Expected<'a> {
    pub before: Raw<'a>,
    pub after: Raw<'a>,
    pub mask: Raw<'a>,
    pub naming: &'a str,
}

/// What has been read of each object.
#[derive(Default)]
pub struct Repeats<'a> {
    expected: Vec<Expected<'a>>,
    /// Their positions, by the hash of their address. Apart from them, this fits the processor's cache.
    positions: FxHashMap<u32, u32>,
}

impl<'a> Repeats<'a> {
    pub fn of(changes: &[&Change<'a>]) -> Repeats<'a> {
        let expect = |change: &&Change<'a>| Expected {
            before: change.before.value,
            after: change.after.value,
            mask: change.written_mask,
            naming: change.written_naming,
        };
        let hashes = changes.iter().map(|change| hash(&change.address));

        let (expected, positions) = parallel::both(
            changes.len(),
            || changes.iter().map(expect).collect(),
            || hashes.zip(0..u32::MAX).collect(),
        );
        Repeats {
            expected,
            positions,
        }
    }

    /// What has been read of an object, whose `side` is about to be compared.
    pub fn at(&self, address: &str, side: impl Fn(&Expected<'a>) -> Raw<'a>) -> Expected<'a> {
        let Some(&position) = self.positions.get(&hash(address)) else {
            return Expected::default();
        };

        // The sections have their objects in much the same order.
        if let Some(next) = self.expected.get(position as usize + 1) {
            for text in [next.naming, side(next).text(), next.mask.text()] {
                prefetch::text(text);
            }
        }
        self.expected[position as usize]
    }
}

fn hash(address: &str) -> u32 {
    FxBuildHasher.hash_one(address) as u32
}
