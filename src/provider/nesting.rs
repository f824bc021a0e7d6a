//! Whether an attribute is a list, a set or a map, which decides how a path into it is written.

use super::{FREE_OBJECTS, LIST_BLOCKS, LIST_BLOCKS_OF_TYPE, MAPS, SET_BLOCKS_OF_TYPE};
use crate::model::path::{self, Segment};
use crate::model::text;

pub fn is_map(name: &str) -> bool {
    MAPS.iter().any(|map| {
        name.strip_suffix(map)
            .is_some_and(|start| start.is_empty() || start.ends_with('_'))
    })
}

/// The narrowest entry for a row's attribute that Terraform is sure to honour.
///
/// A set cannot be indexed and a plan does not tell sets from lists, so the entry stops at any block
/// that is not known to be a list, and at a list's element.
pub fn suggestion(resource_type: &str, attribute: &str) -> String {
    let written = path::segments(attribute);
    let free = written
        .first()
        .and_then(Segment::word)
        .is_some_and(|root| FREE_OBJECTS.contains(&root));
    let is_list = |block: &str| {
        let of_type =
            |(prefix, name): &(&str, &str)| resource_type.starts_with(prefix) && *name == block;
        let is_listed = LIST_BLOCKS.contains(&block) || LIST_BLOCKS_OF_TYPE.iter().any(of_type);
        free || (is_listed && !SET_BLOCKS_OF_TYPE.iter().any(of_type))
    };
    let mut segments: Vec<Segment> = Vec::new();
    for (index, segment) in written.iter().enumerate() {
        let parent = segments.last().and_then(Segment::word);
        segments.push(match (segment, parent) {
            (Segment::Index(_), Some(block)) if is_list(block) && index + 1 < written.len() => {
                segment.clone()
            }
            (Segment::Index(_) | Segment::Added(_), _) => break,
            (Segment::Name(key) | Segment::Key(key), _)
                if (free || parent.is_none()) && text::is_identifier(key) =>
            {
                Segment::Name(key.clone())
            }
            (Segment::Name(key) | Segment::Key(key), _) => Segment::Key(key.clone()),
        });
    }
    path::spell(&segments)
}

#[cfg(test)]
mod tests {
    use super::suggestion;

    #[test]
    fn a_suggestion_indexes_a_block_only_in_types_where_it_is_a_list() {
        let attribute = "root_block_device[0].volume_size";
        assert_eq!(suggestion("aws_instance", attribute), attribute);
        assert_eq!(
            suggestion("aws_spot_fleet_request", attribute),
            "root_block_device"
        );
        assert_eq!(
            suggestion("kubernetes_service_v1", "spec[0].port[0].name"),
            "spec[0].port[0].name"
        );
        assert_eq!(
            suggestion("kubernetes_endpoints_v1", "port[0].name"),
            "port"
        );
    }
}
