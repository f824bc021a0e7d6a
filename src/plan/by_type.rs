//! A plan's changes by resource type, which several diagnoses ask for.

use rustc_hash::FxHashMap;

use super::{Change, Plan};
use crate::model::Address;
use crate::parallel::map_batches;

/// For each type, the positions of its entries in `resource_changes`.
pub type Positions = FxHashMap<String, Vec<usize>>;

impl<'a> Plan<'a> {
    /// Each type with its changes, in the plan's order.
    ///
    /// The first call works on all threads, so it must not come from one of them.
    pub fn changes_by_type(
        &self,
    ) -> impl Iterator<Item = (&str, impl Iterator<Item = &Change<'a>>)> {
        let by_type = self.by_type.get_or_init(|| positions(&self.changes));

        by_type.iter().map(|(resource_type, positions)| {
            let changes = positions.iter().map(|&position| &self.changes[position]);
            (&**resource_type, changes)
        })
    }
}

fn positions(changes: &[Change]) -> Positions {
    let all: Vec<usize> = (0..changes.len()).collect();
    let batches = map_batches(&all, |batch| {
        let mut by_type: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for &position in batch {
            let resource_type = Address::type_of(&changes[position].address);
            by_type.entry(resource_type).or_default().push(position);
        }
        by_type
    });

    let mut by_type = Positions::default();
    for (resource_type, positions) in batches.into_iter().flatten() {
        by_type
            .entry(resource_type.to_owned())
            .or_default()
            .extend(positions);
    }
    by_type
}
