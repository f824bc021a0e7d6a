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

/// What has been read of one object.
#[derive(Clone, Copy, Default)]
pub struct Expected<'a> {
    pub before: Raw<'a>,
    pub after: Raw<'a>,
    pub mask: Raw<'a>,
    pub naming: &'a str,
}

/// What has been read of each object, by the hash of its address.
#[derive(Default)]
pub struct Repeats<'a>(FxHashMap<u64, Expected<'a>>);

impl<'a> Repeats<'a> {
    pub fn of<'c>(changes: impl Iterator<Item = &'c Change<'a>> + Clone) -> Repeats<'a>
    where
        'a: 'c,
    {
        let count = changes.clone().count();
        let mut by_address = FxHashMap::with_capacity_and_hasher(count, FxBuildHasher);

        for change in changes {
            let expected = Expected {
                before: change.before.value,
                after: change.after.value,
                mask: change.written_mask,
                naming: change.written_naming,
            };
            by_address.insert(FxBuildHasher.hash_one(&*change.address), expected);
        }
        Repeats(by_address)
    }

    pub fn at(&self, address: &str) -> Expected<'a> {
        let found = self.0.get(&FxBuildHasher.hash_one(address));
        found.copied().unwrap_or_default()
    }
}
