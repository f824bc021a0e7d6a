//! A plan's changes by resource type, which several diagnoses ask for.

use rustc_hash::FxHashMap;

use super::{Change, Plan};
use crate::model::Address;

/// For each type, the positions of its entries in `resource_changes`.
pub type PositionsByType = FxHashMap<String, Vec<usize>>;

impl<'a> Plan<'a> {
    /// The types that have changes.
    pub fn resource_types(&self) -> impl Iterator<Item = &str> {
        self.by_type().keys().map(String::as_str)
    }

    /// The changes of one type, in the plan's order.
    pub fn changes_of_type(&self, resource_type: &str) -> impl Iterator<Item = &Change<'a>> {
        let positions = self.by_type().get(resource_type).into_iter().flatten();
        positions.map(|&position| &self.changes[position])
    }

    fn by_type(&self) -> &PositionsByType {
        self.by_type.get_or_init(|| positions(&self.changes))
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
