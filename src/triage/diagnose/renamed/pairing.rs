//! Pairing the objects that would be created with those that would be destroyed, one to one.
//!
//! Each round tries three things, and what it pairs lets the next round go further:
//!
//! ```text
//! destroyed                     created                       paired by
//! module.a.aws_vpc.this         module.b.aws_vpc.this         its values: no other has that range
//! aws_instance.old[1]           aws_instance.new[1]           its key, among instances that are alike
//! module.a.random_id.suffix     module.b.random_id.suffix     its module, which the VPC showed to be renamed
//! module.a.aws_subnet.this      module.b.aws_subnet.this      its values, once `vpc_id` is the old VPC's
//! ```
//!
//! What is then left is paired by its id, where an argument is all of that, however else it differs.
//!
//! Candidates are looked up by the fields that they must share, so the work grows with the number
//! of objects and not with the number of pairs.

use rustc_hash::FxHashMap;

use super::arrival::{Arrival, Awaited};
use super::departure::Departure;
use super::index::{DepartureIndex, Keys};
use super::likeness::Resemblance;
use super::naming::IdArguments;
use crate::model::Value;
use crate::provider::NAMING_ARGUMENTS;
use crate::provider::renames::PARENT_ENDINGS;
use crate::triage::diagnose::history::ReferredAttribute;
use crate::triage::diagnose::objects::scalars;

/// The longest chain of references that is followed.
pub const ROUNDS: usize = 8;
/// With more candidates than this, an object is too common to be recognised.
const CANDIDATES: usize = 16;

/// An old and a new object that may be one, by their positions among the departures and the arrivals.
pub struct Rename {
    pub departure: usize,
    pub arrival: usize,
    pub likeness: Resemblance,
}

pub fn pairs(
    departures: &[Departure],
    arrivals: &[Arrival],
    id_arguments: &IdArguments,
) -> Vec<Rename> {
    let mut search = RenameSearch {
        departures,
        arrivals,
        pairs: Vec::new(),
        is_taken: vec![false; departures.len()],
        is_placed: vec![false; arrivals.len()],
        exact: FxHashMap::default(),
    };

    for _ in 0..ROUNDS {
        let before = search.pairs.len();
        search.keep_the_unrivalled(search.by_values(Keys::Any));
        search.keep_the_unrivalled(search.by_module());
        search.keep_the_unrivalled(search.by_values(Keys::Same));
        if search.pairs.len() == before {
            break;
        }
    }

    search.keep_the_unrivalled(search.by_id(id_arguments));
    search.pairs
}

/// In how many candidates each departure and each arrival is.
struct Uses {
    of_departure: Vec<usize>,
    of_arrival: Vec<usize>,
}

impl Uses {
    fn is_alone(&self, pair: &Rename) -> bool {
        self.of_departure[pair.departure] == 1 && self.of_arrival[pair.arrival] == 1
    }
}

struct RenameSearch<'p> {
    departures: &'p [Departure<'p>],
    arrivals: &'p [Arrival<'p>],
    pairs: Vec<Rename>,
    is_taken: Vec<bool>,
    is_placed: Vec<bool>,
    /// The departure that each new address matches exactly.
    exact: FxHashMap<&'p str, &'p Departure<'p>>,
}

impl<'p> RenameSearch<'p> {
    fn free_departures(&self) -> impl Iterator<Item = (usize, &'p Departure<'p>)> {
        self.departures
            .iter()
            .enumerate()
            .filter(|(number, _)| !self.is_taken[*number])
    }

    fn free_arrivals(&self) -> impl Iterator<Item = (usize, &'p Arrival<'p>)> {
        self.arrivals
            .iter()
            .enumerate()
            .filter(|(number, _)| !self.is_placed[*number])
    }

    /// Keeps each candidate that shares neither of its two with another as good.
    fn keep_the_unrivalled(&mut self, mut candidates: Vec<Rename>) {
        let exact = candidates.iter().filter(|pair| pair.likeness.is_exact);
        let uses = self.count_uses(exact);
        for pair in candidates.extract_if(.., |pair| pair.likeness.is_exact && uses.is_alone(pair))
        {
            self.keep(pair);
        }

        candidates.retain(|pair| !self.is_taken[pair.departure] && !self.is_placed[pair.arrival]);
        let uses = self.count_uses(candidates.iter());
        for pair in candidates {
            if !pair.likeness.is_exact && uses.is_alone(&pair) {
                self.keep(pair);
            }
        }
    }

    fn count_uses<'c>(&self, candidates: impl Iterator<Item = &'c Rename>) -> Uses {
        let mut uses = Uses {
            of_departure: vec![0; self.departures.len()],
            of_arrival: vec![0; self.arrivals.len()],
        };
        for pair in candidates {
            // A bystander stays where it is, so it only ever counts as a rival.
            let is_bystander = self.departures[pair.departure].position.is_none();
            uses.of_departure[pair.departure] += if is_bystander { 2 } else { 1 };
            uses.of_arrival[pair.arrival] += 1;
        }
        uses
    }

    fn keep(&mut self, pair: Rename) {
        self.is_taken[pair.departure] = true;
        self.is_placed[pair.arrival] = true;

        if pair.likeness.is_exact {
            let address = self.arrivals[pair.arrival].address.resource.address;
            self.exact.insert(address, &self.departures[pair.departure]);
        }
        self.pairs.push(pair);
    }

    /// Pairs what has the same identifying fields.
    fn by_values(&self, keys: Keys) -> Vec<Rename> {
        let mut index = DepartureIndex::new(self.free_departures(), keys);
        let mut candidates = Vec::new();

        for (number, arrival) in self.free_arrivals() {
            let lacks_a_key = keys == Keys::Same && arrival.address.resource.key.is_none();
            if !arrival.is_distinct() || lacks_a_key {
                continue;
            }
            let Some(fields) = self.identifying_fields(arrival) else {
                continue;
            };
            let alike = index.having(&arrival.address, fields);
            if alike.len() > CANDIDATES {
                continue;
            }

            for &departure in alike {
                let old = &self.departures[departure];
                let counts = match old.position {
                    Some(_) => !arrival.is_successor_of(&old.address),
                    None => keys == Keys::Any && !arrival.is_named,
                };
                if counts {
                    candidates.extend(self.pair(departure, number));
                }
            }
        }
        candidates
    }

    /// An arrival's identifying fields, with the arguments that are only references filled in.
    ///
    /// It is `None` while the arrival waits for an object that is not known to be an old one.
    fn identifying_fields(&self, arrival: &'p Arrival<'p>) -> Option<Vec<(&'p str, &'p str)>> {
        let mut fields = arrival.identifying_fields();
        for awaited in &arrival.awaited {
            let values = self.old_values(awaited)?;
            if awaited.is_direct
                && let Some(value) = values[0].scalar()
            {
                fields.push((&awaited.argument, value));
            }
        }
        Some(fields)
    }

    /// What an argument's referents are once they have moved, if all of them are known to.
    fn old_values(&self, awaited: &Awaited) -> Option<Vec<&'p Value<'p>>> {
        let old_value = |ReferredAttribute { address, attribute }: &ReferredAttribute| {
            Some(self.exact.get(&**address)?.live.get(attribute.as_ref()?))
        };
        let values: Vec<&Value> = awaited
            .referents
            .iter()
            .map(old_value)
            .collect::<Option<_>>()?;
        (!values.is_empty()).then_some(values)
    }

    /// The two as a candidate, unless something shows that they are two objects.
    fn pair(&self, departure: usize, number: usize) -> Option<Rename> {
        let live = &self.departures[departure].live;
        let arrival = &self.arrivals[number];

        if arrival.lacks_the_name_of(live) {
            return None;
        }
        for awaited in &arrival.awaited {
            let mut held = scalars(live.get(&awaited.argument));
            held.sort_unstable();
            let is_held = |text: &str| {
                held.binary_search(&text).is_ok() || held.iter().any(|whole| whole.contains(text))
            };

            let referred = self.old_values(awaited).unwrap_or_default();
            if !referred.into_iter().filter_map(Value::scalar).all(is_held) {
                return None;
            }
        }

        Some(Rename {
            departure,
            arrival: number,
            likeness: Resemblance::of(&arrival.planned, live, arrival.is_named)?,
        })
    }

    /// Pairs what differs in other strings too, but would get the id that an old object has.
    fn by_id(&self, id_arguments: &IdArguments) -> Vec<Rename> {
        let mut by_id: FxHashMap<(&str, &str), Vec<usize>> = FxHashMap::default();
        for (number, old) in self.free_departures() {
            if let Some(id) = old.live.get("id").as_str() {
                by_id
                    .entry((old.address.resource_type(), id))
                    .or_default()
                    .push(number);
            }
        }

        let mut candidates = Vec::new();
        for (number, arrival) in self.free_arrivals() {
            let resource_type = arrival.address.resource_type();

            // If several attributes have the id, there is no telling which is its source, so all must.
            let names = id_arguments.of_type(resource_type).iter();
            let mut ids =
                Vec::from_iter(names.filter_map(|name| arrival.planned.get(name).as_str()));
            ids.dedup();
            let [id] = ids[..] else {
                continue;
            };

            let namesakes = by_id.get(&(resource_type, id));
            for &departure in namesakes
                .filter(|all| all.len() <= CANDIDATES)
                .into_iter()
                .flatten()
            {
                let pair = self.pair(departure, number);
                candidates.extend(pair.filter(|pair| is_edited_in_place(&pair.likeness)));
            }
        }
        candidates
    }

    /// Pairs what has the same address inside a module that other pairs show to be renamed.
    fn by_module(&self) -> Vec<Rename> {
        let mut old_modules: FxHashMap<&str, Option<&str>> = FxHashMap::default();
        for pair in self.pairs.iter().filter(|pair| pair.likeness.is_exact) {
            let old = &self.departures[pair.departure].address;
            let new = &self.arrivals[pair.arrival].address;
            if let Some((old, new)) = old.modules_that_differ(new) {
                let known = old_modules.entry(new).or_insert(Some(old));
                *known = known.filter(|known| *known == old);
            }
        }
        if old_modules.is_empty() {
            return Vec::new();
        }

        let free = self.free_departures();
        let free: FxHashMap<&str, usize> = free
            .map(|(number, old)| (old.address.resource.address, number))
            .collect();

        let mut candidates = Vec::new();
        for (number, arrival) in self.free_arrivals() {
            let address = arrival.address.resource.address;
            for module in arrival.address.modules.iter().map(|module| module.address) {
                let Some(Some(old_module)) = old_modules.get(module) else {
                    continue;
                };
                let old_address = format!("{old_module}{}", &address[module.len()..]);
                let pair = free
                    .get(&*old_address)
                    .and_then(|&departure| self.pair(departure, number));
                candidates.extend(pair.filter(|pair| pair.likeness.is_exact));
            }
        }
        candidates
    }
}

/// Whether two objects with one id differ, and in nothing that says what they belong to. The key
/// `index.html` is the id of an object in each of two buckets.
///
/// Two that do not differ were passed over for a reason, such as a reference to a new object.
fn is_edited_in_place(likeness: &Resemblance) -> bool {
    let names_a_parent = |name: &String| {
        NAMING_ARGUMENTS.contains(&&**name) || PARENT_ENDINGS.iter().any(|end| name.ends_with(end))
    };
    !likeness.is_exact && !likeness.differing.iter().any(names_a_parent)
}
