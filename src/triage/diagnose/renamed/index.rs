//! Looking departures up by the fields that an arrival must share with them.
//!
//! Arrivals of one type may know different fields, so a type has one index for each set of names.

use rustc_hash::FxHashMap;

use super::departure::Departure;
use crate::model::Address;
use crate::model::path::Segment;
use crate::triage::diagnose::objects::field;

/// The most sets of names that the objects of one type are indexed by.
const INDEXES: usize = 32;

/// Whether the two of a pair must have the same instance key.
#[derive(Clone, Copy, PartialEq)]
pub enum Keys {
    Any,
    Same,
}

impl Keys {
    /// The instance key of an address, where that counts.
    fn of<'p>(self, address: &'p Address<'p>) -> Option<&'p Segment<'p>> {
        match self {
            Keys::Any => None,
            Keys::Same => address.resource.key.as_ref(),
        }
    }
}

/// Positions among the departures, by instance key and by the values of some fields.
type ByValues<'p> = FxHashMap<(Option<&'p Segment<'p>>, Vec<&'p str>), Vec<usize>>;

#[derive(Default)]
struct OfOneType<'p> {
    departures: Vec<(usize, &'p Departure<'p>)>,
    by_names: FxHashMap<Vec<&'p str>, ByValues<'p>>,
}

pub struct DepartureIndex<'p> {
    keys: Keys,
    by_type: FxHashMap<&'p str, OfOneType<'p>>,
}

impl<'p> DepartureIndex<'p> {
    /// Each departure comes with its position.
    pub fn new(departures: impl Iterator<Item = (usize, &'p Departure<'p>)>, keys: Keys) -> Self {
        let mut by_type: FxHashMap<&str, OfOneType> = FxHashMap::default();
        for (position, departure) in departures {
            let of_type = by_type
                .entry(departure.address.resource_type())
                .or_default();
            of_type.departures.push((position, departure));
        }
        DepartureIndex { keys, by_type }
    }

    /// The positions of the departures of an address's type that have these names and values.
    pub fn having(
        &mut self,
        address: &'p Address<'p>,
        fields: Vec<(&'p str, &'p str)>,
    ) -> &[usize] {
        let (names, values): (Vec<&str>, Vec<&str>) = fields.into_iter().unzip();

        let Some(of_type) = self.by_type.get_mut(address.resource_type()) else {
            return &[];
        };
        if of_type.by_names.len() == INDEXES && !of_type.by_names.contains_key(&names) {
            return &[];
        }

        let entry = of_type.by_names.entry(names);
        let index =
            entry.or_insert_with_key(|names| by_values(&of_type.departures, names, self.keys));
        index
            .get(&(self.keys.of(address), values))
            .map_or(&[], Vec::as_slice)
    }
}

fn by_values<'p>(
    departures: &[(usize, &'p Departure<'p>)],
    names: &[&str],
    keys: Keys,
) -> ByValues<'p> {
    let mut index = ByValues::default();

    for &(position, Departure { address, live, .. }) in departures {
        let values = names
            .iter()
            .map(|name| field(live, name).scalar().unwrap_or_default());
        index
            .entry((keys.of(address), values.collect()))
            .or_default()
            .push(position);
    }
    index
}
