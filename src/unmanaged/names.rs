//! Addresses for the objects that are to be imported.

use rustc_hash::{FxHashMap, FxHashSet};

use super::object::Object;

const LONGEST_NAME: usize = 60;

/// Hands out resource names that are readable and unique.
#[derive(Default)]
pub struct Names {
    /// The addresses, without keys, that some stack has.
    pub taken: FxHashSet<String>,
    /// The last number that each name got, so that many objects of one name do not count up from 2 each.
    numbers: FxHashMap<String, usize>,
}

impl Names {
    /// The address that the code has for it, or else a new one.
    pub fn address_for(&mut self, object: &Object) -> String {
        if let Some(home) = &object.home {
            return home.address.to_string();
        }

        let base = format!("{}.{}", object.kind, resource_name(object));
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
    name.truncate(LONGEST_NAME);

    if !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        name.insert_str(0, "object_");
    }
    name.trim_end_matches('_').to_owned()
}
