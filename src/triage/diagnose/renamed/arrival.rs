//! What is known of an object that the plan would create.
//!
//! Where a bucket and its policy are both renamed, the new policy's `bucket` is unknown. It is the
//! old policy only if the new bucket is the old bucket, so such an argument is kept as a reference.

use super::naming::IdArguments;
use crate::model::path::Segment;
use crate::model::{Address, Value};
use crate::provider::NAMING_ARGUMENTS;
use crate::provider::owners::fit;
use crate::provider::renames::{ANONYMOUS_TYPES, DESCRIPTIVE_ARGUMENTS, PLACING_ARGUMENTS};
use crate::trace::node::Node;
use crate::trace::{Evaluator, PlanValues};
use crate::triage::diagnose::history::{ReferredAttribute, ingredients};
use crate::triage::diagnose::objects::field;
use crate::triage::resource_rows::ResourceRows;

/// Where Kubernetes objects have their names.
const NESTED_NAMES: [&str; 4] = [
    "metadata.name",
    "metadata.namespace",
    "manifest.metadata.name",
    "manifest.kind",
];

/// A name that a provider makes up has a timestamp or a UUID in it, and so at least this many digits.
const DIGITS_OF_MADE_UP_NAME: usize = 10;

pub struct Arrival<'a> {
    /// Its position among the resources.
    pub position: usize,
    pub address: Address<'a>,
    pub planned: Value<'a>,
    pub awaited: Vec<Awaited>,
    /// Whether the code gives the live object a name.
    pub is_named: bool,
}

/// An argument that the code sets, and that is not wholly known yet.
pub struct Awaited {
    pub argument: String,
    /// The unknown attributes that it is made from. With none, there is no telling what it will be.
    pub referents: Vec<ReferredAttribute>,
    /// Whether it is its one referent and nothing more.
    pub is_direct: bool,
}

impl<'a> Arrival<'a> {
    pub fn of(
        position: usize,
        found: &ResourceRows<'a>,
        code: &Evaluator,
        plan: &PlanValues,
        id_arguments: &IdArguments,
    ) -> Option<Arrival<'a>> {
        let address = Address::parse(found.address);
        let planned = found.resource?.planned();

        let is_awaited = |name: &str| {
            planned.get(name).holds_unknown() && !DESCRIPTIVE_ARGUMENTS.contains(&name)
        };
        let mut awaited = Vec::new();
        if let Some(body) = code.resource(&address, &is_awaited) {
            for (name, value) in body.members().into_iter().flatten() {
                awaited.extend(Awaited::of(name, value, planned.get(name), plan));
            }
        }

        let in_the_id = id_arguments.of_type(address.resource_type());
        let well_known = NAMING_ARGUMENTS.iter().chain(&NESTED_NAMES).copied();
        let mut names = well_known.chain(in_the_id.iter().map(String::as_str));
        let is_named = names.any(|name| {
            field(&planned, name)
                .as_str()
                .is_some_and(|name| !name.is_empty())
        });
        Some(Arrival {
            position,
            address,
            planned,
            awaited,
            is_named,
        })
    }

    /// The known fields that an object must share to be this one. A number of a named object, such
    /// as its size, may have been edited along with the address.
    pub fn identifying_fields(&self) -> Vec<(&str, &str)> {
        let nested = NESTED_NAMES
            .iter()
            .map(|name| (*name, field(&self.planned, name)));
        let own = self
            .planned
            .filled_members()
            .map(|(name, value)| (&**name, value));

        let identifying = own
            .chain(nested)
            .filter(|(name, value)| match value.plain() {
                _ if DESCRIPTIVE_ARGUMENTS.contains(name) => false,
                Value::String(text) => {
                    !text.is_empty() && !text.trim_start().starts_with(['{', '['])
                }
                Value::Number(_) => !self.is_named && !value.is_zero(),
                _ => false,
            });
        identifying
            .filter_map(|(name, value)| Some((name, value.scalar()?)))
            .collect()
    }

    /// Whether it is meant as a new object in the old one's place, however alike the two are.
    pub fn is_successor_of(&self, old: &Address) -> bool {
        let has_named_key =
            |address: &Address| matches!(address.resource.key, Some(Segment::Key(_)));
        let resource_type = self.address.resource_type();

        has_named_key(old)
            && has_named_key(&self.address)
            && old.resource.key != self.address.resource.key
            && ANONYMOUS_TYPES
                .iter()
                .any(|pattern| fit(pattern, resource_type).is_some())
    }

    /// Whether the provider is to make up its name, where someone chose the live object's.
    pub fn lacks_the_name_of(&self, live: &Value) -> bool {
        let is_awaited = self
            .awaited
            .iter()
            .any(|awaited| awaited.argument == "name");
        let is_left_out = *self.planned.get("name") == Value::Unknown && !is_awaited;

        !self.is_named && is_left_out && live.get("name").as_str().is_some_and(is_chosen_name)
    }

    /// Whether anything singles it out. Two `null_resource`s, or two passwords of one length, are
    /// alike without being one.
    pub fn is_distinct(&self) -> bool {
        let mut arguments = self.planned.members().iter();
        !self.awaited.is_empty() || arguments.any(|(name, value)| is_telling(name, value))
    }
}

/// Whether a person chose a name, and no provider made it up.
fn is_chosen_name(name: &str) -> bool {
    !name.is_empty() && name.bytes().filter(u8::is_ascii_digit).count() < DIGITS_OF_MADE_UP_NAME
}

/// Whether an argument has some text that neither places an object nor describes it.
fn is_telling(name: &str, value: &Value) -> bool {
    !PLACING_ARGUMENTS.contains(&name)
        && !DESCRIPTIVE_ARGUMENTS.contains(&name)
        && value.any(&|inner| inner.as_str().is_some_and(|text| !text.is_empty()))
}

impl Awaited {
    fn of(argument: &str, value: &Node, planned: &Value, plan: &PlanValues) -> Option<Awaited> {
        let is_unknown = |referent: &ReferredAttribute| match &referent.attribute {
            Some(attribute) => matches!(
                plan.attribute(&referent.address, attribute),
                Value::Unknown | Value::Absent
            ),
            None => true,
        };
        let all = ingredients(value, |node| node.scalar().is_none());
        let referents = all
            .iter()
            .filter_map(|ingredient| ReferredAttribute::of(ingredient.node));
        let referents: Vec<ReferredAttribute> = referents.filter(is_unknown).collect();

        // The provider fills in what is left null, and the computed fields of a block.
        let is_providers =
            value.is_null() || value.value().is_some() || *planned.plain() != Value::Unknown;
        if referents.is_empty() && is_providers {
            return None;
        }

        Some(Awaited {
            argument: argument.to_owned(),
            is_direct: referents.len() == 1 && ReferredAttribute::of(value.definition()).is_some(),
            referents,
        })
    }
}
