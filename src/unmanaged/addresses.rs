//! Addresses for the objects that are to be imported.

use rustc_hash::{FxHashMap, FxHashSet};

use super::object::Object;
use crate::config::Config;

const LONGEST_NAME: usize = 60;

/// Hands out addresses that no other resource has.
#[derive(Default)]
pub struct Addresses {
    /// The addresses, without keys, that are in use.
    taken: FxHashSet<String>,
    /// The last number that each address got, so that many objects of one name do not count up from 2 each.
    numbers: FxHashMap<String, usize>,
}

impl Addresses {
    /// Notes that an address is in use.
    pub fn reserve(&mut self, address: &str) {
        if !self.taken.contains(address) {
            self.taken.insert(address.to_owned());
        }
    }

    /// Reserves the addresses of a root module's blocks. One with `count = 0` is in no plan.
    pub fn reserve_blocks_of(&mut self, config: &Config) {
        if let Some(root) = config.module("") {
            for (address, _) in root.managed() {
                self.reserve(address);
            }
        }
    }

    /// The address that the code has for an object, or else a new one.
    pub fn of(&mut self, object: &Object) -> String {
        match &object.home {
            Some(home) => home.address.to_string(),
            None => self.claim(&object.kind, &resource_name(object)),
        }
    }

    /// A new address with this name, which is cut if it is long, and numbered if it is in use.
    pub fn claim(&mut self, kind: &str, name: &str) -> String {
        let name = name.get(..LONGEST_NAME).unwrap_or(name);
        let base = format!("{kind}.{}", name.trim_end_matches('_'));

        let number = self.numbers.entry(base.clone()).or_default();
        loop {
            *number += 1;
            let address = match *number {
                1 => base.clone(),
                later => format!("{base}_{later}"),
            };
            if self.taken.insert(address.clone()) {
                return address;
            }
        }
    }
}

fn resource_name(object: &Object) -> String {
    // A Kubernetes object's id has its namespace too.
    let label = if object.kind.starts_with("kubernetes_") {
        &object.id
    } else {
        &object.name
    };

    let words = label.split(|letter: char| !letter.is_ascii_alphanumeric());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let mut name = words.join("_").to_lowercase();

    if !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        name.insert_str(0, "object_");
    }
    name
}
