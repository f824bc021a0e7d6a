//! What is known of particular providers and their resource types, as data.

pub mod adoption;
pub mod arn;
pub mod counters;
pub mod discovery;
pub mod identity;
pub mod imports;
pub mod known_causes;
pub mod lookups;
pub mod nesting;
pub mod objects;
pub mod owners;
pub mod parts;
pub mod platform;
pub mod renames;
pub mod scaling;
pub mod schema;
pub mod spellings;

/// Attributes that repeat a sibling, with the siblings that people write. Earlier mirrors absorb later ones.
pub const MIRRORS: &[(&str, &[&str])] = &[
    ("tags_all", &["tags"]),
    (
        "terraform_labels",
        &["labels", "resource_labels", "user_labels"],
    ),
    (
        "effective_labels",
        &[
            "labels",
            "resource_labels",
            "user_labels",
            "terraform_labels",
        ],
    ),
    ("effective_annotations", &["annotations"]),
    ("all_labels", &["labels"]),
    ("object", &["manifest"]),
    ("yaml_body_parsed", &["yaml_body"]),
];

/// Whether an attribute is one of the [`MIRRORS`].
pub fn is_mirror(attribute: &str) -> bool {
    MIRRORS.iter().any(|(mirror, _)| *mirror == attribute)
}

/// Fields that tell the elements of a list or set apart, best first.
pub const IDENTIFYING_FIELDS: &[&str] = &[
    "name",
    "Name",
    "Sid",
    "key",
    "Key",
    "id",
    "device_name",
    "origin_id",
    "container_name",
    "path_pattern",
    "mount_path",
    "rule_no",
    "region_name",
];

/// Arguments that name the live object.
pub const NAMING_ARGUMENTS: &[&str] = &[
    "name",
    "bucket",
    "identifier",
    "function_name",
    "alarm_name",
    "display_name",
    "family",
    "filename",
    "id",
];

/// Maps whose keys usually have different owners.
pub const SHARED_MAPS: &[&str] = &[
    "tags",
    "tags_all",
    "labels",
    "annotations",
    "app_settings",
    "variables",
];

/// Nested fields that a provider is taken to set itself, where its schema is not known.
pub const ASSIGNED_FIELDS: &[&str] = &["self_link", "uid"];

/// Fields whose zero is written out. No schema gives defaults, or says which fields of an object type are required.
pub const TELLING_ZEROES: &[&str] = &[
    "auto_delete",
    "delete_on_termination",
    "enabled",
    "encrypted",
    "from_port",
    "to_port",
];

/// Attributes that no edit can turn from null into a value.
///
/// An object has them from the day that it is made, or only the state has them.
pub const INNATE_ATTRIBUTES: &[&str] = &[
    "arn",
    "bucket_region",
    "create_time",
    "creation_timestamp",
    "deletion_policy",
    "generated_id",
    "region",
    "self_link",
];

/// Prefixes of flags that only steer the provider, and where `false` clears the row after an import.
pub const WAITING_FLAGS: &[&str] = &["wait_for_"];

/// A live value that would clear a row if it were copied into the code, and do harm later.
pub struct HarmfulEdit {
    pub type_prefix: &'static str,
    /// How the attribute's path ends.
    pub path_suffix: &'static str,
    pub live: &'static str,
    pub why: &'static str,
}

const UNSET_READS_FALSE: &str = "the provider reads an unset field as false, and declaring false would switch \
                                 it off at the next update; check with kubectl whether the pod spec sets it";

/// Live values that must not be copied into the code.
pub const HARMFUL_EDITS: &[HarmfulEdit] = &[
    HarmfulEdit {
        type_prefix: "kubernetes_",
        path_suffix: "spec[0].automount_service_account_token",
        live: "false",
        why: UNSET_READS_FALSE,
    },
    HarmfulEdit {
        type_prefix: "kubernetes_",
        path_suffix: "spec[0].enable_service_links",
        live: "false",
        why: UNSET_READS_FALSE,
    },
];

/// Functions whose value is unknown in every plan, whatever they are given.
pub const UNPREDICTABLE_FUNCTIONS: &[&str] = &["bcrypt", "timestamp", "uuid"];

/// Data sources that read the repository's files, and so may have given something else at another commit.
pub const FILE_READING_TYPES: &[&str] = &[
    "archive_file",
    "external",
    "helm_template",
    "kubectl_filename_list",
    "kubectl_path_documents",
    "kustomization_build",
    "kustomization_overlay",
    "local_file",
    "local_sensitive_file",
    "sops_file",
];

/// Maps that are planned with the very keys that the code gives, and none of the provider's own.
pub const EXACT_MAPS: &[&str] = &[
    "app_settings",
    "data",
    "input",
    "keepers",
    "tags",
    "triggers",
    "variables",
];

/// Values that an API takes for one another, by the name of the argument.
pub const SYNONYMS: &[(&str, [&str; 2])] = &[
    ("field", ["host", "instanceId"]),
    ("protocol", ["ah", "51"]),
    ("protocol", ["all", "-1"]),
    ("protocol", ["esp", "50"]),
    ("protocol", ["gre", "47"]),
    ("protocol", ["icmp", "1"]),
    ("protocol", ["icmpv6", "58"]),
    ("protocol", ["sctp", "132"]),
    ("protocol", ["tcp", "6"]),
    ("protocol", ["udp", "17"]),
];

/// The arguments that a firewall rule for all protocols has no use for, and gets back as zero.
pub const PORT_RANGE: &[&str] = &["from_port", "to_port"];
