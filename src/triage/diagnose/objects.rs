//! The plan's live objects by type, those without rows included, and ways to read their fields.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::model::{Address, Raw, Value};
use crate::plan::{Action, Change, Mode, Plan};
use crate::provider::owners::fit;

/// A resource instance that the stack manages.
#[derive(Clone, Copy)]
pub struct ManagedObject<'a> {
    pub address: &'a str,
    pub resource_type: &'a str,
    pub action: Action,
    /// Null, for one that is yet to be created.
    pub live: Raw<'a>,
    pub planned: Raw<'a>,
}

/// The managed objects of a plan. Nothing is indexed until one is asked for.
pub struct ManagedObjects<'a> {
    plan: &'a Plan<'a>,
    /// By type, the objects of a refresh-only plan, which has no changes to find them by.
    stored: OnceLock<FxHashMap<&'a str, Vec<ManagedObject<'a>>>>,
}

impl<'a> ManagedObjects<'a> {
    pub fn of(plan: &'a Plan<'a>) -> ManagedObjects<'a> {
        ManagedObjects {
            plan,
            stored: OnceLock::new(),
        }
    }

    /// The objects whose type fits a pattern.
    pub fn of_type(&self, pattern: &str) -> Vec<ManagedObject<'a>> {
        let mut objects = Vec::new();

        for resource_type in self.types_that_fit(pattern) {
            let changes = self.plan.changes_of_type(resource_type);
            for change in changes.filter(|change| is_current(change)) {
                objects.push(ManagedObject {
                    address: &change.address,
                    resource_type: Address::type_of(&change.address),
                    action: change.action,
                    live: change.before.value,
                    planned: change.after.value,
                });
            }
            objects.extend(self.stored().get(resource_type).into_iter().flatten());
        }
        objects
    }

    /// The objects whose type fits a pattern, that exist now and that the stack still manages after apply.
    pub fn staying(&self, pattern: &str) -> Vec<ManagedObject<'a>> {
        let mut objects = self.of_type(pattern);
        objects.retain(ManagedObject::stays);
        objects
    }

    /// Whether any change is of a type that fits a pattern, or any object of a refresh-only plan.
    pub fn has_type(&self, pattern: &str) -> bool {
        self.types().any(|name| fit(pattern, name).is_some())
    }

    fn types_that_fit<'t>(&'t self, pattern: &'t str) -> Vec<&'t str> {
        if !pattern.contains('*') {
            return vec![pattern];
        }
        let types = self.types();
        types.filter(|name| fit(pattern, name).is_some()).collect()
    }

    /// Each type once.
    fn types(&self) -> impl Iterator<Item = &str> {
        let stored = self.stored();
        let changed = self.plan.resource_types();
        changed
            .filter(|name| !stored.contains_key(name))
            .chain(stored.keys().copied())
    }

    fn stored(&self) -> &FxHashMap<&'a str, Vec<ManagedObject<'a>>> {
        self.stored.get_or_init(|| stored_by_type(self.plan))
    }
}

fn is_current(change: &Change) -> bool {
    change.mode == Mode::Managed && !change.is_deposed()
}

/// The managed objects of the prior state, if the plan has no changes that speak for them.
fn stored_by_type<'a>(plan: &'a Plan<'a>) -> FxHashMap<&'a str, Vec<ManagedObject<'a>>> {
    let mut by_type: FxHashMap<&str, Vec<ManagedObject>> = FxHashMap::default();
    if plan.changes.iter().any(is_current) {
        return by_type;
    }

    for stored in &plan.prior_state {
        if stored.mode != Mode::Managed {
            continue;
        }
        let resource_type = Address::type_of(&stored.address);
        by_type
            .entry(resource_type)
            .or_default()
            .push(ManagedObject {
                address: &stored.address,
                resource_type,
                action: Action::NoOp,
                live: stored.values.value,
                planned: stored.values.value,
            });
    }
    by_type
}

impl ManagedObject<'_> {
    /// Whether it is there now, and the stack still manages it after apply.
    fn stays(&self) -> bool {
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
