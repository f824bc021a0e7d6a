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
use super::likeness::Likeness;
use super::naming::IdArguments;
use crate::model::path::Segment;
use crate::model::{Address, Value};
use crate::provider::NAMING_ARGUMENTS;
use crate::provider::renames::PARENT_ENDINGS;
use crate::triage::diagnose::history::Referent;
use crate::triage::diagnose::objects::{field, scalars};

/// The longest chain of references that is followed.
pub const ROUNDS: usize = 8;
/// With more candidates than this, an object is too common to be recognised.
const CANDIDATES: usize = 16;
/// The most sets of identifying fields that the objects of one type are indexed by in one round.
const INDEXES: usize = 32;

/// Positions among the departures and the arrivals.
pub struct Pair {
    pub departure: usize,
    pub arrival: usize,
    pub likeness: Likeness,
}

pub fn pairs(
    departures: &[Departure],
    arrivals: &[Arrival],
    id_arguments: &IdArguments,
) -> Vec<Pair> {
    let mut pairing = Pairing {
        departures,
        arrivals,
        pairs: Vec::new(),
        is_taken: vec![false; departures.len()],
        is_placed: vec![false; arrivals.len()],
        exact: FxHashMap::default(),
    };

    for _ in 0..ROUNDS {
        let before = pairing.pairs.len();
        pairing.keep_the_unrivalled(pairing.by_values(Keys::Any));
        pairing.keep_the_unrivalled(pairing.by_module());
        pairing.keep_the_unrivalled(pairing.by_values(Keys::Same));
        if pairing.pairs.len() == before {
            break;
        }
    }

    pairing.keep_the_unrivalled(pairing.by_id(id_arguments));
    pairing.pairs
}

/// Whether the two of a pair must have the same instance key.
#[derive(Clone, Copy, PartialEq)]
enum Keys {
    Any,
    Same,
}

/// Departures by their instance key, where that counts, and by the values of some fields.
type Index<'p> = FxHashMap<(Option<&'p Segment<'p>>, Vec<&'p str>), Vec<usize>>;

struct Pairing<'p> {
    departures: &'p [Departure<'p>],
    arrivals: &'p [Arrival<'p>],
    pairs: Vec<Pair>,
    is_taken: Vec<bool>,
    is_placed: Vec<bool>,
    /// The departure that each new address matches exactly.
    exact: FxHashMap<&'p str, &'p Departure<'p>>,
}

impl<'p> Pairing<'p> {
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
    fn keep_the_unrivalled(&mut self, mut candidates: Vec<Pair>) {
        for is_exact_pass in [true, false] {
            candidates
                .retain(|pair| !self.is_taken[pair.departure] && !self.is_placed[pair.arrival]);
            let is_exact = |pair: &Pair| pair.likeness.is_exact;

            let mut of_departure = vec![0_usize; self.departures.len()];
            let mut of_arrival = vec![0_usize; self.arrivals.len()];
            for pair in candidates
                .iter()
                .filter(|pair| is_exact(pair) || !is_exact_pass)
            {
                of_departure[pair.departure] += 1;
                of_arrival[pair.arrival] += 1;
            }

            let is_unrivalled = |pair: &mut Pair| {
                is_exact(pair) == is_exact_pass
                    && self.departures[pair.departure].position.is_some()
                    && of_departure[pair.departure] == 1
                    && of_arrival[pair.arrival] == 1
            };
            for pair in candidates.extract_if(.., is_unrivalled) {
                self.is_taken[pair.departure] = true;
                self.is_placed[pair.arrival] = true;
                if is_exact_pass {
                    let address = self.arrivals[pair.arrival].address.resource.address;
                    self.exact.insert(address, &self.departures[pair.departure]);
                }
                self.pairs.push(pair);
            }
        }
    }

    fn by_values(&self, keys: Keys) -> Vec<Pair> {
        let key_of =
            |address: &'p Address<'p>| address.resource.key.as_ref().filter(|_| keys == Keys::Same);

        let mut by_type: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (number, departure) in self.free_departures() {
            by_type
                .entry(departure.address.resource_type())
                .or_default()
                .push(number);
        }
        let index = |resource_type: &str, names: &[&str]| {
            let mut index = Index::default();
            for &number in by_type.get(resource_type).into_iter().flatten() {
                let Departure { address, live, .. } = &self.departures[number];
                let values = names
                    .iter()
                    .map(|name| field(live, name).scalar().unwrap_or_default());
                index
                    .entry((key_of(address), values.collect()))
                    .or_default()
                    .push(number);
            }
            index
        };

        let mut indexes: FxHashMap<&str, FxHashMap<Vec<&str>, Index>> = FxHashMap::default();
        let mut candidates = Vec::new();
        for (number, arrival) in self.free_arrivals() {
            let key = key_of(&arrival.address);
            if !arrival.is_distinct() || (keys == Keys::Same && key.is_none()) {
                continue;
            }
            let Some(fields) = self.identifying_fields(arrival) else {
                continue;
            };
            let (names, values): (Vec<&str>, Vec<&str>) = fields.into_iter().unzip();

            let resource_type = arrival.address.resource_type();
            let of_type = indexes.entry(resource_type).or_default();
            if of_type.len() == INDEXES && !of_type.contains_key(&names) {
                continue;
            }
            let index = of_type
                .entry(names)
                .or_insert_with_key(|names| index(resource_type, names));

            let alike = index
                .get(&(key, values))
                .filter(|alike| alike.len() <= CANDIDATES);
            for &departure in alike.into_iter().flatten() {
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

    /// With the arguments that are only references filled in. Nothing, while it waits for an object
    /// that is not known to be an old one.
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
        let old_value = |Referent { address, attribute }: &Referent| {
            Some(self.exact.get(&**address)?.live.get(attribute.as_ref()?))
        };
        let values: Vec<&Value> = awaited
            .referents
            .iter()
            .map(old_value)
            .collect::<Option<_>>()?;
        (!values.is_empty()).then_some(values)
    }

    fn pair(&self, departure: usize, number: usize) -> Option<Pair> {
        let (live, arrival) = (&self.departures[departure].live, &self.arrivals[number]);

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

        Some(Pair {
            departure,
            arrival: number,
            likeness: Likeness::of(&arrival.planned, live, arrival.is_named)?,
        })
    }

    /// Pairs what differs in other strings too, but would get the id that an old object has.
    fn by_id(&self, id_arguments: &IdArguments) -> Vec<Pair> {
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
    fn by_module(&self) -> Vec<Pair> {
        let mut old_modules: FxHashMap<&str, Option<&str>> = FxHashMap::default();
        for pair in self.pairs.iter().filter(|pair| pair.likeness.is_exact) {
            let (old, new) = (
                &self.departures[pair.departure].address,
                &self.arrivals[pair.arrival].address,
            );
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
fn is_edited_in_place(likeness: &Likeness) -> bool {
    let names_a_parent = |name: &String| {
        NAMING_ARGUMENTS.contains(&&**name) || PARENT_ENDINGS.iter().any(|end| name.ends_with(end))
    };
    !likeness.is_exact && !likeness.differing.iter().any(names_a_parent)
}
