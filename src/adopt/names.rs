//! Names for new resources, from what people called the objects.

use rustc_hash::{FxHashMap, FxHashSet};

use super::references::own_name;
use crate::model::value::HIDDEN;
use crate::model::{Address, Value};

const LONGEST: usize = 60;

/// What people call an object: its name, its `Name` tag, or a short description.
pub fn label(kind: &str, values: &Value) -> Option<String> {
    if let Some((_, name)) = own_name(kind, values) {
        let namespace = values.get("metadata").at(Some(0)).get("namespace");
        let name = name.trim_start_matches("alias/");
        let name = name.trim_start_matches("/aws/");
        return Some(format!("{} {name}", namespace.as_str().unwrap_or_default()));
    }

    let tag = values.get("tags").get("Name").as_str();
    let description = values.get("description").as_str();
    let description = description.filter(|text| words(text).len() <= 4);

    [tag, description]
        .into_iter()
        .flatten()
        .find(|text| !words(text).is_empty() && !text.contains(HIDDEN))
        .map(str::to_owned)
}

/// The last name in an address.
pub fn of(address: &str) -> &str {
    let resource = Address::parse(address).resource.name;
    resource.rsplit('.').next().unwrap_or(resource)
}

/// What a value adds to the name of a part.
pub fn word_for<'v>(value: &'v Value) -> Option<&'v str> {
    match value.scalar()? {
        "0.0.0.0/0" => Some("default"),
        "::/0" => Some("default_ipv6"),
        "-1" if value.as_str().is_some() => Some("all"),
        "-1" => None,
        arn if arn.starts_with("arn:") => arn.rsplit(['/', ':']).next(),
        text => Some(text),
    }
}

/// A part's label after its parent's, without saying anything twice.
///
/// `public` and `public_a` give `public_a`, and `example_com` and `api.example.com. A` give `example_com_api_a`.
pub fn joined(parent: &str, own: &str) -> String {
    let (parent, own) = (words(parent).join("_"), words(own).join("_"));
    let own = format!("_{own}_").replacen(&format!("_{parent}_"), "_", 1);
    format!("{parent}{own}")
}

/// In lower case. `ReadOnlyAccess` is three.
fn words(label: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for letter in label.chars() {
        if letter.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            spaced.push(' ');
        }
        spaced.push(letter.to_ascii_lowercase());
        previous = letter;
    }

    spaced
        .split(|letter: char| !letter.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// Hands out addresses that nothing else has.
#[derive(Default)]
pub struct Addresses {
    taken: FxHashSet<String>,
    /// The last number that each address got, so that many objects of one name do not count up from 2 each.
    numbers: FxHashMap<String, usize>,
}

impl Addresses {
    pub fn apart_from(taken: FxHashSet<String>) -> Addresses {
        Addresses {
            taken,
            ..Addresses::default()
        }
    }

    pub fn next(&mut self, kind: &str, label: &str) -> String {
        let mut name = words(label).join("_");
        if !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
            let noun = kind.rsplit('_').next().unwrap_or(kind);
            name = format!("{noun}_{name}");
        }
        name.truncate(LONGEST);

        let base = format!("{kind}.{}", name.trim_end_matches('_'));
        let number = self.numbers.entry(base.clone()).or_default();
        loop {
            *number += 1;
            let address = match *number {
                1 => base.clone(),
                _ => format!("{base}_{number}"),
            };
            if self.taken.insert(address.clone()) {
                return address;
            }
        }
    }
}
