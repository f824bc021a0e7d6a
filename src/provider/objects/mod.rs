//! What listings call the objects that Terraform has types for, and how each is imported.
//!
//! The four `.txt` tables are read when a listing first needs them. `tests/lab/spellings.py` tries
//! the AWS ones on the real provider.

pub mod built_in;
pub mod holdings;
pub mod known;
pub mod parts;
pub mod shapes;
pub mod template;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// For each type that manages listed objects, the first of the types that manage the same kind.
static FAMILIES: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let mut families = FxHashMap::default();

    for shape in shapes::all() {
        families.extend(shape.types().map(|name| (name, shape.first_type())));
    }
    for (_, name) in known::KUBERNETES_KINDS {
        families.insert(*name, *name);
        families.insert(without_version(name), *name);
    }
    for (name, others) in known::SAME_KIND {
        families.extend(others.iter().map(|other| (*other, *name)));
    }
    families
});

/// One name for all the types that manage the same kind of object: `aws_lb` for `aws_alb`.
pub fn family(resource_type: &str) -> &str {
    known_family(resource_type).unwrap_or(resource_type)
}

/// The family of a type that the tables know to manage a kind of listed object.
pub fn known_family(resource_type: &str) -> Option<&'static str> {
    FAMILIES.get(without_version(resource_type)).copied()
}

/// The family of a Kubernetes kind: its type, or the kind itself where it has none.
pub fn kubernetes_family(kind: &str) -> &str {
    let mut kinds = known::KUBERNETES_KINDS.iter();
    let found = kinds.find(|(known, _)| *known == kind);
    found.map_or(kind, |(_, resource_type)| resource_type)
}

/// `kubernetes_secret` for `kubernetes_secret_v1`.
fn without_version(resource_type: &str) -> &str {
    if !resource_type.starts_with("kubernetes_") {
        return resource_type;
    }
    match resource_type.rsplit_once("_v") {
        Some((name, version)) if version.starts_with(['1', '2']) => name,
        _ => resource_type,
    }
}

/// The words of each line of a table that is not blank or a comment.
fn rows(table: &'static str) -> impl Iterator<Item = Vec<&'static str>> {
    table
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(|line| line.split_whitespace().collect())
}
