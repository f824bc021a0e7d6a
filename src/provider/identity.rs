//! The attributes that tell objects, and the elements of their lists, apart.
//!
//! The record stores digests of these, so a change here can void people's decisions.

/// Each field that names an object, with the places where providers keep it. The first is its label.
pub const NAMES_OF_OBJECTS: &[(&str, &[&[&str]])] = &[
    ("id", &[&["id"]]),
    ("name", &[&["name"], &["object", "metadata", "name"]]),
    ("namespace", &[&["namespace"]]),
    ("self_link", &[&["self_link"]]),
    ("arn", &[&["arn"]]),
    (
        "uid",
        &[
            &["uid"],
            &["metadata", "uid"],
            &["object", "metadata", "uid"],
        ],
    ),
];

/// The fields that no two objects share, even across accounts. `gid` is an id that was generated.
pub const UNIQUE_FIELDS: &[&str] = &["gid", "self_link", "arn", "uid"];

/// Prefixes of the ids that name their own project or account.
pub const UNIQUE_ID_PREFIXES: &[&str] = &["projects/", "/subscriptions/", "arn:"];

/// Together these tell apart the elements that have no name, such as the rules of a firewall.
pub const DISTINGUISHING_FIELDS: &[&str] = &[
    "cidr_block",
    "container_port",
    "destination_cidr_block",
    "effect",
    "from_port",
    "host",
    "path",
    "port",
    "priority",
    "protocol",
    "role",
    "to_port",
];

/// The fields by which a report names an element, best first. Nothing is paired or stored by these,
/// so they are free to change.
pub const ELEMENT_NAME_FIELDS: &[&str] = &[
    "name",
    "key",
    "device_name",
    "origin_id",
    "container_name",
    "path_pattern",
    "mount_path",
    "region_name",
    "path",
    "host",
    "role",
    "cidr_block",
    "rule_no",
    "from_port",
    "container_port",
    "port",
];

/// The prefix of the types whose id is the very value that they make.
pub const RANDOM_VALUE_TYPES: &str = "random_";
