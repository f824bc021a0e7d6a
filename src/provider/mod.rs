//! What is known of particular providers and their resource types, as data.

pub mod identity;
pub mod nesting;
pub mod objects;
pub mod parts;
#[allow(dead_code, unused_imports, reason = "its users come next")]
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
];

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

/// Counters and clocks that an API moves by itself.
pub const COUNTERS: &[&str] = &[
    "resource_version",
    "resourceVersion",
    "generation",
    "metageneration",
    "etag",
    "fingerprint",
    "label_fingerprint",
    "metadata_fingerprint",
    "tags_fingerprint",
    "latest_restorable_time",
    "earliest_restore_date",
    "last_modified",
    "last_modified_date",
    "last_modified_time",
    "last_updated",
    "last_updated_date",
    "last_updated_time",
    "last_update_time",
    "modified_on",
    "modified_at",
    "update_time",
    "updated",
    "updated_at",
    "last_used_date",
    "last_accessed_date",
    "available_ip_address_count",
];

/// Types whose `etag` or `generation` stands for their content, so that a new one is an edit.
pub const CONTENT_ADDRESSED_TYPES: &[&str] = &[
    "aws_s3_object",
    "aws_s3_bucket_object",
    "google_storage_bucket_object",
];

/// Arguments that are maps, where `ignore_changes` needs `["key"]`. `*_tags` and the like count too.
pub const MAPS: &[&str] = &[
    "tags",
    "tags_all",
    "labels",
    "annotations",
    "app_settings",
    "variables",
    "data",
    "binary_data",
    "metadata",
    "parameters",
    "default_arguments",
    "triggers",
    "keepers",
    "hard",
    "limits",
    "requests",
    "node_selector",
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

/// Arguments that take any object, where `ignore_changes` needs `.key` and nothing is a block.
pub const FREE_OBJECTS: &[&str] = &["manifest", "object", "input", "triggers_replace", "body"];

/// Blocks that are lists nearly wherever they occur. Any other may be a set, which `ignore_changes` cannot index.
pub const LIST_BLOCKS: &[&str] = &[
    "metadata",
    "spec",
    "template",
    "job_template",
    "container",
    "containers",
    "init_container",
    "resources",
    "scaling_config",
    "launch_template",
    "root_block_device",
    "metadata_options",
    "default_action",
    "default_cache_behavior",
    "ordered_cache_behavior",
    "versioning_configuration",
    "compute_resources",
    "site_config",
    "application_stack",
    "default_node_pool",
    "os_disk",
    "node_config",
    "autoscaling",
    "boot_disk",
    "initialize_params",
    "settings",
];

/// The same, for blocks that are lists in some types only.
pub const LIST_BLOCKS_OF_TYPE: &[(&str, &str)] = &[
    ("aws_lambda_function", "environment"),
    ("aws_lambda_function", "vpc_config"),
    ("aws_codebuild_project", "environment"),
    ("aws_ecs_service", "network_configuration"),
    ("aws_eks_cluster", "vpc_config"),
    ("kubernetes_", "env"),
    ("kubernetes_", "port"),
    ("kubernetes_", "limit"),
];

/// Where a block of one of those names is a set after all.
pub const SET_BLOCKS_OF_TYPE: &[(&str, &str)] = &[
    ("aws_appmesh_route", "metadata"),
    ("aws_arcregionswitch_plan", "resources"),
    (
        "aws_lightsail_container_service_deployment_version",
        "container",
    ),
    ("aws_medialive_channel", "settings"),
    ("aws_spot_fleet_request", "root_block_device"),
    ("kubernetes_endpoints", "port"),
];

/// Type prefixes of providers that write nested objects as arguments, not as blocks.
pub const BLOCKLESS_PROVIDERS: &[&str] = &["awscc_", "cloudflare_", "terraform_"];

/// Nested fields that only the provider sets.
pub const READ_ONLY_FIELDS: &[&str] = &[
    "arn",
    "uid",
    "self_link",
    "volume_id",
    "resource_version",
    "generation",
];

/// Nested fields that must be written even when they are zero or false.
pub const REQUIRED_ZEROES: &[&str] = &[
    "from_port",
    "to_port",
    "enabled",
    "min_size",
    "desired_size",
    "evaluate_target_health",
    "encrypted",
];

/// Prefixes of flags that only steer the provider, and where `false` clears the row after an import.
pub const WAITING_FLAGS: &[&str] = &["wait_for_"];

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

/// Generated arguments that only repeat what the provider block says.
pub const PROVIDER_LEVEL_ARGUMENTS: &[&str] = &["region"];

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
