//! Which arguments name the objects of a type, as their ids show. This needs no list of types.
//!
//! ```text
//! id                      arguments                           names the object
//! transit                 path = "transit", local = false     path, which is all of the id
//! auth/approle/role/web   role_name = "web", token_ttl = 60   role_name, which ends the id
//! i-0a1b2c                ami = "ami-1"                       none
//! ```

use rustc_hash::FxHashMap;

use super::departure::Departure;
use crate::model::Value;
use crate::provider::renames::{DESCRIPTIVE_ARGUMENTS, PLACING_ARGUMENTS};

/// By type, the attributes that end the id of every one of its objects that would be destroyed.
pub struct IdArguments(FxHashMap<String, Vec<String>>);

impl IdArguments {
    pub fn of(departures: &[Departure]) -> IdArguments {
        let mut by_type: FxHashMap<String, Vec<String>> = FxHashMap::default();

        for Departure { address, live, .. } in departures {
            let all_names = || {
                live.members()
                    .iter()
                    .map(|(name, _)| name.to_string())
                    .collect()
            };
            let names = by_type
                .entry(address.resource_type().to_owned())
                .or_insert_with(all_names);
            names.retain(|name| ends_the_id(live, name));
        }
        IdArguments(by_type)
    }

    pub fn of_type(&self, resource_type: &str) -> &[String] {
        self.0.get(resource_type).map_or(&[], Vec::as_slice)
    }
}

/// Whether an attribute is all of a live object's id, or its last part.
pub fn ends_the_id(live: &Value, name: &str) -> bool {
    if name == "id" || PLACING_ARGUMENTS.contains(&name) || DESCRIPTIVE_ARGUMENTS.contains(&name) {
        return false;
    }
    let (Some(id), Some(text)) = (live.get("id").as_str(), live.get(name).as_str()) else {
        return false;
    };

    let start = id.strip_suffix(text).filter(|start| start.len() < id.len());
    start.is_some_and(|start| start.is_empty() || start.ends_with(['/', ':', ',', '|']))
}
