//! The objects of the state, by the names that other resources may give them.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{Address, Value};
use crate::plan::{Plan, StateResource};
use crate::provider::spellings::NAME_HOLDERS;

/// The objects of the state by their names. Most plans never ask, so each index waits until one does.
pub struct StateByName<'a> {
    plan: &'a Plan<'a>,
    by_long_name: OnceCell<FxHashMap<String, &'a StateResource<'a>>>,
    holders: OnceCell<FxHashMap<String, Vec<NameHolder<'a>>>>,
}

/// An object that has several names for one thing, filed under one of them.
pub struct NameHolder<'a> {
    pub object: &'a StateResource<'a>,
    /// The attribute with the name that it is filed under.
    pub attribute: &'static str,
    pub attributes: &'static [&'static str],
}

impl<'a> StateByName<'a> {
    pub fn of(plan: &'a Plan<'a>) -> Self {
        StateByName {
            plan,
            by_long_name: OnceCell::new(),
            holders: OnceCell::new(),
        }
    }

    /// The object with this ARN or self link.
    pub fn known_as(&self, long_name: &str) -> Option<&'a StateResource<'a>> {
        let index = self.by_long_name.get_or_init(|| {
            let mut index = FxHashMap::default();
            for object in &self.plan.prior_state {
                if let Some(name) =
                    attribute_of(object, "arn").or_else(|| attribute_of(object, "self_link"))
                {
                    index.entry(name).or_insert(object);
                }
            }
            index
        });
        index.get(long_name).copied()
    }

    /// The objects that have several names for one thing, under each of those names.
    pub fn holders(&self) -> &FxHashMap<String, Vec<NameHolder<'a>>> {
        self.holders.get_or_init(|| {
            let mut index: FxHashMap<_, Vec<_>> = FxHashMap::default();

            // An alias that apply points at another key will not be the old key's name for long.
            let changes = self.plan.changes.iter();
            let changing: FxHashSet<&str> = changes
                .filter(|change| change.is_pending())
                .map(|change| &*change.address)
                .collect();

            for object in &self.plan.prior_state {
                let own_type = Address::type_of(&object.address);
                let Some((_, attributes)) = NAME_HOLDERS.iter().find(|(name, _)| *name == own_type)
                else {
                    continue;
                };
                if changing.contains(&*object.address) {
                    continue;
                }

                for attribute in *attributes {
                    if let Some(name) = attribute_of(object, attribute) {
                        index.entry(name).or_default().push(NameHolder {
                            object,
                            attribute,
                            attributes,
                        });
                    }
                }
            }
            index
        })
    }
}

pub fn attribute_of(object: &StateResource, attribute: &str) -> Option<String> {
    let value = object.values.value.get(attribute).value();
    text(&value).map(str::to_owned)
}

/// A string that is no secret.
pub fn text<'v>(value: &'v Value) -> Option<&'v str> {
    match value {
        Value::String(text) if !text.is_empty() => Some(text),
        _ => None,
    }
}
