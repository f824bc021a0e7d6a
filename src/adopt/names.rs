//! Names for new resources, from what people called the objects.

use super::references::own_name;
use crate::model::value::HIDDEN;
use crate::model::{Address, Value};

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

/// The name of the resource at an address: `main` for `aws_vpc.main[0]`.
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
    let parent = words(parent).join("_");
    let own = words(own).join("_");
    let own = format!("_{own}_").replacen(&format!("_{parent}_"), "_", 1);
    format!("{parent}{own}")
}

/// A label as the name of a resource. One that starts with no letter gets the last word of its type in front.
pub fn resource_name(kind: &str, label: &str) -> String {
    let mut name = words(label).join("_");
    if !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        let noun = kind.rsplit('_').next().unwrap_or(kind);
        name = format!("{noun}_{name}");
    }
    name
}

/// A label's words, in lower case. `ReadOnlyAccess` has three.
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
