//! Looking up the plan's resources by address.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::model::path;
use crate::model::{Raw, Value};
use crate::plan::{Action, Change, Mode, Plan};
use crate::trace::Key;

/// The plan's values, by address. It sorts the addresses when it is first asked, so code that
/// refers to no resource costs nothing.
pub struct PlanValues<'a> {
    plan: &'a Plan<'a>,
    by_address: OnceLock<Vec<PlanPosition>>,
    /// By address, attributes that the plan leaves unknown and that are known from elsewhere.
    learned: FxHashMap<String, Value<'a>>,
}

/// A position in one of the plan's sections.
#[derive(Clone, Copy)]
enum PlanPosition {
    Change(usize),
    /// A data source that was read while planning is only in `prior_state`.
    Read(usize),
}

impl<'a> PlanValues<'a> {
    pub fn new(plan: &'a Plan<'a>) -> PlanValues<'a> {
        PlanValues::knowing(plan, FxHashMap::default())
    }

    /// The same, with values for attributes that the plan leaves unknown, in an object for each
    /// address.
    pub fn knowing(plan: &'a Plan<'a>, learned: FxHashMap<String, Value<'a>>) -> PlanValues<'a> {
        PlanValues {
            plan,
            by_address: OnceLock::new(),
            learned,
        }
    }

    fn address(&self, entry: PlanPosition) -> &'a str {
        match entry {
            PlanPosition::Change(position) => &self.plan.changes[position].address,
            PlanPosition::Read(position) => &self.plan.prior_state[position].address,
        }
    }

    /// The entries from this address on, in the order of their addresses.
    fn entries_from(&self, address: &str) -> &[PlanPosition] {
        let entries = self.by_address.get_or_init(|| {
            let mut entries = Vec::with_capacity(self.plan.changes.len());
            for (position, change) in self.plan.changes.iter().enumerate() {
                if !matches!(change.action, Action::Delete | Action::Forget) {
                    entries.push(PlanPosition::Change(position));
                }
            }
            for (position, stored) in self.plan.prior_state.iter().enumerate() {
                if stored.mode == Mode::Data {
                    entries.push(PlanPosition::Read(position));
                }
            }

            entries.sort_by_key(|&entry| self.address(entry));
            entries
        });

        &entries[entries.partition_point(|&entry| self.address(entry) < address)..]
    }

    fn entry(&self, address: &str) -> Option<PlanPosition> {
        let first = *self.entries_from(address).first()?;
        (self.address(first) == address).then_some(first)
    }

    /// The entry of an instance that exists after apply.
    pub fn change(&self, address: &str) -> Option<&'a Change<'a>> {
        match self.entry(address)? {
            PlanPosition::Change(position) => Some(&self.plan.changes[position]),
            PlanPosition::Read(_) => None,
        }
    }

    /// What an attribute will be. It is absent if the plan does not have it.
    pub fn attribute(&self, address: &str, name: &str) -> Value<'a> {
        let (object, unknown) = match self.entry(address) {
            None => return Value::Absent,
            Some(PlanPosition::Read(position)) => {
                (self.plan.prior_state[position].values.value, Raw::default())
            }
            Some(PlanPosition::Change(position)) => {
                let change = &self.plan.changes[position];
                (change.after.value, change.after_unknown)
            }
        };

        if unknown.get(name).may_mark() {
            let learned = self.learned.get(address).map(|object| object.get(name));
            let learned = learned.filter(|value| **value != Value::Absent);
            return learned.map_or(Value::Unknown, Value::clone);
        }
        let mut members = object.members().into_iter();
        members
            .find(|(key, _)| key == name)
            .map_or(Value::Absent, |(_, raw)| raw.value())
    }

    /// The keys that the plan has for a resource or module call, which is given by its address
    /// without a key.
    pub fn instance_keys(&self, unkeyed: &str) -> Vec<Key> {
        let start = format!("{unkeyed}[");
        let addresses = self
            .entries_from(&start)
            .iter()
            .map(|&entry| self.address(entry));

        let mut keys: Vec<Key> = addresses
            .take_while(|address| address.starts_with(&start))
            .filter_map(|address| path::split(&address[unkeyed.len()..]).next())
            .map(|(segment, _)| Key::of_instance(&segment))
            .collect();
        keys.dedup();
        keys
    }
}
