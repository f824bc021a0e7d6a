//! Whether two resources that give one name mean one object.
//!
//! The dataset `sales` in project `prod` is not the `sales` in `dev`, and the role `deploy` of one
//! provider configuration need not be that of another. An ARN or a generated id is one object anywhere.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::configuration::each_module;
use super::objects::{self, ManagedObject};
use crate::model::{Address, Raw, Value};
use crate::plan::Plan;
use crate::provider::identity::UNIQUE_ID_PREFIXES;
use crate::provider::owners::{IN_EVERY_ACCOUNT, PLACES, PROJECT};

/// An id such as `sg-0a1b2c3d` ends in at least this many hexadecimal digits.
const DIGITS_OF_GENERATED_ID: usize = 8;

/// A resource instance, with the values that say where it is.
#[derive(Clone, Copy)]
pub struct LocatedObject<'v> {
    pub address: &'v str,
    pub values: &'v Value<'v>,
}

/// Where a resource instance is, for one that is compared with many others.
pub struct Whereabouts<'v> {
    pub address: &'v str,
    /// One for each of [`PLACES`].
    places: Vec<Option<String>>,
    account: Option<String>,
    has_project: bool,
}

impl<'v> Whereabouts<'v> {
    pub fn of(address: &'v str, values: &Value) -> Whereabouts<'v> {
        let places = PLACES.iter().map(|field| place(values, field));
        Whereabouts {
            address,
            places: places.map(|name| name.map(str::to_owned)).collect(),
            account: account(values).map(str::to_owned),
            has_project: place(values, PROJECT).is_some(),
        }
    }
}

pub struct PlaceComparer<'a> {
    configuration: Raw<'a>,
    /// The provider configuration of each block. It is empty where no provider has several.
    providers: OnceLock<FxHashMap<String, String>>,
}

impl<'a> PlaceComparer<'a> {
    pub fn of(plan: &Plan<'a>) -> PlaceComparer<'a> {
        PlaceComparer {
            configuration: plan.configuration,
            providers: OnceLock::new(),
        }
    }

    /// Whether `name` means the same object to a resource and to a live object of the stack.
    pub fn agree_with(&self, name: &str, one: LocatedObject, other: &ManagedObject) -> bool {
        if is_unique(name) {
            return true;
        }

        let one = Whereabouts::of(one.address, one.values);
        let other = Whereabouts::of(other.address, &other.live.value());
        self.agree(name, &one, &other)
    }

    /// Whether `name` means the same object in two places.
    pub fn agree(&self, name: &str, one: &Whereabouts, other: &Whereabouts) -> bool {
        if is_unique(name) || one.address == other.address {
            return true;
        }

        let mut places = one.places.iter().zip(&other.places);
        if places.any(|(one, other)| are_two(one, other)) || are_two(&one.account, &other.account) {
            return false;
        }

        (one.has_project && other.has_project)
            || self.provider(one.address) == self.provider(other.address)
    }

    fn provider(&self, address: &str) -> Option<&String> {
        let providers = self.providers.get_or_init(|| {
            let mut providers = FxHashMap::default();
            if has_several_of_one_provider(self.configuration) {
                each_module(self.configuration, &mut |module, prefix| {
                    add_providers(module, prefix, &mut providers);
                });
            }
            providers
        });
        providers.get(&Address::block_of(address))
    }
}

/// Whether a name means one object wherever it is used, as an ARN or a generated id does.
fn is_unique(name: &str) -> bool {
    let is_generated = name.rsplit_once('-').is_some_and(|(_, digits)| {
        digits.len() >= DIGITS_OF_GENERATED_ID
            && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
            && digits.bytes().any(|digit| digit.is_ascii_alphabetic())
    });
    let is_full = UNIQUE_ID_PREFIXES
        .iter()
        .any(|start| name.starts_with(start));

    is_generated || (is_full && !name.contains(IN_EVERY_ACCOUNT))
}

/// Whether two places are both known, and differ.
fn are_two(one: &Option<String>, other: &Option<String>) -> bool {
    matches!((one, other), (Some(one), Some(other)) if !one.eq_ignore_ascii_case(other))
}

/// The name of the place in one field of an object. Google has both `prod` and `projects/prod`.
fn place<'v>(object: &'v Value, field: &str) -> Option<&'v str> {
    let name = objects::field(object, field).as_str()?.rsplit('/').next();
    name.filter(|name| !name.is_empty())
}

fn account<'v>(object: &'v Value) -> Option<&'v str> {
    let account = object.get("arn").as_str()?.split(':').nth(4);
    account.filter(|account| !account.is_empty())
}

/// Whether some provider has a second configuration: one with an alias, or a module's own.
fn has_several_of_one_provider(configuration: Raw) -> bool {
    let providers = configuration.get("provider_config").members();
    providers.iter().any(|(_, provider)| {
        let has = |field: &str| !provider.get(field).value().is_empty();
        has("alias") || (has("module_address") && has("expressions"))
    })
}

fn add_providers(module: Raw, prefix: &str, providers: &mut FxHashMap<String, String>) {
    for resource in module.get("resources").elements() {
        let address = resource.get("address").value();
        let key = resource.get("provider_config_key").value();

        if let (Some(address), Some(key)) = (address.as_str(), key.as_str()) {
            // `google-beta` is the same cloud as `google`.
            providers.insert(
                format!("{prefix}{address}"),
                key.replace("google-beta", "google"),
            );
        }
    }
}
