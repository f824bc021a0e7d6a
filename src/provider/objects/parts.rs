//! The types that configure another object, and whose import id can be spelled from their arguments.
//!
//! A line of `parts.txt` has a type, its parent's type, the argument that names the parent, and one
//! or more [`template`](super::template)s for the import id:
//!
//! ```text
//! aws_route_table_association  aws_route_table  route_table_id  {subnet_id}/{route_table_id}  {gateway_id}/{route_table_id}
//! ```
//!
//! The first template counts whose arguments are all set. `{parent}` is the parent's import id, and
//! the elements of a list are joined by `_`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub struct PartType {
    pub parent_type: &'static str,
    pub parent_argument: &'static str,
    pub import_ids: Vec<&'static str>,
}

static PARTS: LazyLock<FxHashMap<&str, PartType>> = LazyLock::new(|| {
    let parts = super::rows(include_str!("parts.txt")).map(|row| {
        let part = PartType {
            parent_type: row[1],
            parent_argument: row[2],
            import_ids: row[3..].to_vec(),
        };
        (row[0], part)
    });
    parts.collect()
});

impl PartType {
    pub fn of(resource_type: &str) -> Option<&'static PartType> {
        PARTS.get(resource_type)
    }

    /// Whether its id can be its parent's, as a bucket policy's is.
    pub fn shares_its_parents_id(&self) -> bool {
        self.import_ids.iter().any(|template| {
            let hole = template.trim_matches(['{', '}']);
            hole == self.parent_argument || hole == "parent"
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_parent_is_a_family_that_listings_have() {
        for (name, part) in super::PARTS.iter() {
            let family = crate::provider::objects::known_family(part.parent_type);
            assert_eq!(family, Some(part.parent_type), "{name}");
            assert!(!part.import_ids.is_empty(), "{name}");
        }
    }
}
