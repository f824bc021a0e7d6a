//! The spellings under which listed objects and resources meet.

use crate::diff::respelling::relative_link;
use crate::model::Value;

pub fn is_azure(id: &str) -> bool {
    const START: &str = "/subscriptions/";

    let start = id.get(..START.len());
    start.is_some_and(|start| start.eq_ignore_ascii_case(START))
}

/// The id of the object that an Azure object is inside, which is its own without the last two segments.
pub fn azure_parent(id: &str) -> Option<&str> {
    id.rsplitn(3, '/').nth(2)
}

/// The key for an id, ARN or self link. Only Azure's ids ignore letter case.
pub fn of_id(id: &str) -> String {
    if is_azure(id) {
        return id.to_lowercase();
    }
    relative_link(id).trim_end_matches(":*").to_owned()
}

/// The key for an id that says something only together with its kind of object, as a name does.
pub fn within(family: &str, id: &str) -> String {
    format!("{family}\n{}", of_id(id))
}

/// The key for these fields of a resource identity, if it has them all.
pub fn of_identity<Text: AsRef<str>>(
    family: &str,
    fields: &[impl AsRef<str>],
    value_of: impl Fn(&str) -> Option<Text>,
) -> Option<String> {
    let mut key = family.to_owned();

    for field in fields {
        let field = field.as_ref();
        key += &format!("\n{field}={}", of_id(value_of(field)?.as_ref()));
    }
    Some(key)
}

pub fn of_kubernetes(kind: &str, namespace: &str, name: &str) -> String {
    ["", kind, namespace, name].join("\n")
}

/// The fields of an identity that say which object it is. [`CloudScope`](super::listed::Scope) has the others.
pub fn naming_fields(resource_type: &str, identity: &Value) -> Vec<String> {
    let scope_fields: &[&str] = if resource_type.starts_with("aws_") {
        &["account_id", "region"]
    } else {
        &["api_version"]
    };

    let fields = identity
        .members()
        .iter()
        .map(|(field, _)| field.to_string());
    fields
        .filter(|field| !scope_fields.contains(&field.as_str()))
        .collect()
}
