//! The plan's live objects by type, those without rows included, and ways to read their fields.

use rustc_hash::FxHashMap;

use crate::model::{Address, Raw, Value};
use crate::plan::{Action, Mode, Plan};
use crate::provider::owners::fit;

/// A resource instance that the stack manages.
#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub address: &'a str,
    pub resource_type: &'a str,
    pub action: Action,
    /// Null, for one that is yet to be created.
    pub live: Raw<'a>,
    pub planned: Raw<'a>,
}

pub struct Objects<'a>(FxHashMap<&'a str, Vec<Object<'a>>>);

impl<'a> Objects<'a> {
    pub fn of(plan: &'a Plan<'a>) -> Objects<'a> {
        let mut by_type: FxHashMap<&str, Vec<Object>> = FxHashMap::default();

        for (resource_type, changes) in plan.changes_by_type() {
            let current =
                changes.filter(|change| change.mode == Mode::Managed && !change.is_deposed());
            let objects = Vec::from_iter(current.map(|change| Object {
                address: &change.address,
                resource_type,
                action: change.action,
                live: change.before.value,
                planned: change.after.value,
            }));
            if !objects.is_empty() {
                by_type.insert(resource_type, objects);
            }
        }
        if !by_type.is_empty() {
            return Objects(by_type);
        }

        // A refresh-only plan has no changes.
        for stored in plan
            .prior_state
            .iter()
            .filter(|stored| stored.mode == Mode::Managed)
        {
            let resource_type = Address::type_of(&stored.address);
            by_type.entry(resource_type).or_default().push(Object {
                address: &stored.address,
                resource_type,
                action: Action::NoOp,
                live: stored.values.value,
                planned: stored.values.value,
            });
        }
        Objects(by_type)
    }

    /// Those whose type fits a pattern.
    pub fn of_type(&self, pattern: &str) -> impl Iterator<Item = &Object<'a>> {
        let fitting = self
            .0
            .iter()
            .filter(move |(name, _)| fit(pattern, name).is_some());
        fitting.flat_map(|(_, objects)| objects)
    }
}

impl Object<'_> {
    /// Whether it is there now, and the stack still manages it after apply.
    pub fn stays(&self) -> bool {
        !self.live.is_null() && !matches!(self.action, Action::Delete | Action::Forget)
    }
}

/// A field of an object. In `metadata.name`, `metadata` may be an object or a single block.
pub fn field<'v, 'a>(object: &'v Value<'a>, name: &str) -> &'v Value<'a> {
    name.split('.')
        .fold(object, |parent, key| match parent.elements() {
            [only] => only.get(key),
            _ => parent.get(key),
        })
}

/// The strings, numbers and flags in a value, however deep, but for those that are empty or zero.
pub fn scalars<'v>(value: &'v Value) -> Vec<&'v str> {
    let mut found = Vec::new();
    let mut waiting = vec![value];

    while let Some(value) = waiting.pop() {
        if !value.is_empty() && !value.is_zero() {
            found.extend(value.scalar());
        }
        waiting.extend(value.elements());
        waiting.extend(value.members().iter().map(|(_, member)| member));
    }
    found
}
