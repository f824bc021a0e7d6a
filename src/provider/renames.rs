//! What tells whether two addresses hold one object.

/// Arguments that only describe an object, and often change along with its address.
pub const DESCRIPTIVE_ARGUMENTS: &[&str] = &[
    "comment",
    "description",
    "effective_labels",
    "labels",
    "tags",
    "tags_all",
    "terraform_labels",
    "timeouts",
];

/// Arguments that say where an object is. Most objects of a stack share them, so they single none out.
pub const PLACING_ARGUMENTS: &[&str] = &["location", "project", "region", "zone"];

/// How the names of arguments end that say which other object an object belongs to.
pub const PARENT_ENDINGS: &[&str] = &["_arn", "_id", "_identifier", "_name", "_url"];

/// Attributes in which two objects that have the same id can still differ.
pub const SCOPING_ATTRIBUTES: &[&str] = &["arn", "metadata.uid", "project", "region", "self_link"];

/// Endings by which a provider tells the versions of one type apart.
pub const TYPE_VERSIONS: &[&str] = &["_v1", "_v2"];

/// Types whose objects have contents that their arguments do not show. Two with the same arguments
/// under two keys are two objects, and changing the key is how people ask for a new one.
pub const ANONYMOUS_TYPES: &[&str] = &[
    "aws_ebs_volume",
    "aws_efs_file_system",
    "aws_eip",
    "aws_iam_access_key",
    "aws_instance",
    "aws_kms_key",
    "google_service_account_key",
    "null_resource",
    "random_*",
    "terraform_data",
    "time_*",
    "tls_private_key",
];

/// Types whose objects are secrets. Giving one a new address is how people rotate it.
pub const CREDENTIAL_TYPES: &[&str] = &[
    "*_access_key",
    "*_account_key",
    "*_api_key",
    "*_apikeys_key",
    "*_application_key",
    "*_client_secret",
    "*_credential",
    "*_credentials",
    "*_hmac_key",
    "*_login_profile",
    "*_password",
    "*_private_key",
    "*_secret_id",
    "*_service_key",
    "*_token",
    "random_bytes",
    "tls_*_cert",
];

/// Arguments that single an object out as a name does.
pub const NAME_LIKE_ARGUMENTS: &[&str] =
    &["cidr_block", "domain_name", "ipv6_cidr_block", "tags.Name"];

/// Types whose objects are nothing but their arguments, so that two that are alike are one.
pub const LINKING_TYPES: &[&str] = &[
    "*_assignment",
    "*_association",
    "*_attachment",
    "*_binding",
    "*_member",
    "*_membership",
    "*_permission",
    "*_route",
    "*_rule",
];
