//! Where an API takes two names for one thing, and where it does not.

use crate::model::{Path, Step};

/// Whether the value at `path` is kept as it is written for somebody else to read, as a tag's is.
pub fn is_verbatim(path: &Path) -> bool {
    let mut keys = path.0.iter().filter_map(Step::key);
    keys.any(|key| VERBATIM_KEYS.contains(&key))
}

/// Keys under which values are kept as they are written, for somebody else to read. There, `60` is
/// not `60s`, and a queue's name is not its ARN.
pub const VERBATIM_KEYS: &[&str] = &[
    "annotations",
    "app_settings",
    "build_args",
    "comment",
    "data",
    "default_arguments",
    "description",
    "effective_labels",
    "env",
    "environment",
    "environment_variable",
    "environment_variables",
    "input",
    "insecure_value",
    "keepers",
    "labels",
    "parameters",
    "set",
    "tags",
    "tags_all",
    "triggers",
    "triggers_replace",
    "variables",
];

/// Words in the name of an argument that is a length of time.
pub const TIME_WORDS: &[&str] = &[
    "age",
    "deadline",
    "delay",
    "duration",
    "interval",
    "lease",
    "lifetime",
    "period",
    "retention",
    "seconds",
    "time",
    "timeout",
    "ttl",
    "window",
];

/// Words in the name of an argument that is a number, even where it is kept as a string. Any other
/// may be a version, and `1.30` is not `1.3`.
pub const NUMBER_WORDS: &[&str] = &[
    "amount",
    "bid",
    "bound",
    "capacity",
    "cpu",
    "factor",
    "fraction",
    "limit",
    "memory",
    "percent",
    "percentage",
    "price",
    "rate",
    "ratio",
    "threshold",
    "weight",
];

/// Words in the name of an argument that is a whole network, so that its host bits mean nothing.
pub const NETWORK_WORDS: &[&str] = &["cidr", "cidrs", "range", "ranges"];

/// Types whose objects show that several names are one thing, with the attributes that hold them.
pub const NAME_HOLDERS: &[(&str, &[&str])] = &[
    (
        "aws_kms_alias",
        &["name", "arn", "target_key_id", "target_key_arn"],
    ),
    ("aws_kms_key", &["key_id", "id", "arn"]),
    ("google_project", &["project_id", "number"]),
];

/// Attributes by which one resource refers to another, best first.
pub const REFERENCE_ATTRIBUTES: &[&str] = &["arn", "self_link", "key_id", "name", "id"];
