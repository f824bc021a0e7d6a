//! A plan's changes by resource type, which several diagnoses ask for.

use rustc_hash::FxHashMap;

use super::{Change, Plan};
use crate::model::Address;

/// For each type, the positions of its entries in `resource_changes`.
pub type PositionsByType = FxHashMap<String, Vec<usize>>;

impl<'a> Plan<'a> {
    /// Each type with its changes, in the plan's order.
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

fn positions(changes: &[Change]) -> PositionsByType {
    let mut by_type: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (position, change) in changes.iter().enumerate() {
        let resource_type = Address::type_of(&change.address);
        by_type.entry(resource_type).or_default().push(position);
    }

    let types = by_type.into_iter();
    types
        .map(|(name, positions)| (name.to_owned(), positions))
        .collect()
}
