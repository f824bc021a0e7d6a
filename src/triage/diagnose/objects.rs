//! The plan's live objects by type, those without rows included, and ways to read their fields.

use rustc_hash::FxHashMap;

use crate::model::{Address, Raw, Value};
use crate::parallel::map_all;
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
        let mut all = map_all(&plan.changes, |change| {
            let is_current = change.mode == Mode::Managed && !change.is_deposed();
            is_current.then(|| Object {
                address: &change.address,
                resource_type: type_of(&change.address),
                action: change.action,
                live: change.before.value,
                planned: change.after.value,
            })
        });

        // A refresh-only plan has no changes.
        if all.iter().all(Option::is_none) {
            all = map_all(&plan.prior_state, |stored| {
                (stored.mode == Mode::Managed).then(|| Object {
                    address: &stored.address,
                    resource_type: type_of(&stored.address),
                    action: Action::NoOp,
                    live: stored.values.value,
                    planned: stored.values.value,
                })
            });
        }

        let mut by_type: FxHashMap<&str, Vec<Object>> = FxHashMap::default();
        for object in all.into_iter().flatten() {
            by_type
                .entry(object.resource_type)
                .or_default()
                .push(object);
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

pub fn type_of(address: &str) -> &str {
    Address::parse(address).resource_type()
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
