//! Values that move when something newer is published, or when someone else runs Terraform.

/// What shows that a data source asks for the latest.
pub enum Sign {
    Always,
    /// This attribute has this text in it.
    Says(&'static str, &'static str),
    /// The code sets this argument.
    Sets(&'static str),
    /// The code does not set this argument.
    Lacks(&'static str),
}

/// Patterns of data source types, each with what shows that it asks for the latest. `*` stands for any text.
#[rustfmt::skip]
pub const LATEST_LOOKUPS: &[(&str, Sign)] = &[
    ("*", Sign::Says("most_recent", "true")),
    ("*", Sign::Says("latest", "true")),
    ("aws_ssm_parameter", Sign::Says("name", "latest")),
    ("aws_ssm_parameter", Sign::Says("name", "/recommended")),
    ("aws_ssm_parameter", Sign::Says("name", "/stable/current/")),
    ("aws_ecr_image", Sign::Says("image_tag", "latest")),
    ("aws_lambda_layer_version", Sign::Lacks("version")),
    ("azurerm_kubernetes_service_versions", Sign::Always),
    ("azurerm_platform_image", Sign::Lacks("version")),
    ("azurerm_shared_image_version", Sign::Says("name", "latest")),
    ("azurerm_image", Sign::Sets("name_regex")),
    ("docker_registry_image", Sign::Says("name", ":latest")),
    ("github_release", Sign::Says("retrieve_by", "latest")),
    ("google_compute_image", Sign::Sets("family")),
    ("google_container_engine_versions", Sign::Always),
];

/// The function whose value is known in a plan, and is another in each.
pub const PLAN_CLOCK: &str = "plantimestamp";

/// Data sources that describe whoever runs Terraform, with the attributes that differ from one person to the next.
pub const CALLER_LOOKUPS: &[(&str, &[&str])] = &[
    ("aws_caller_identity", &["arn", "user_id"]),
    (
        "aws_iam_session_context",
        &["issuer_arn", "issuer_name", "session_name"],
    ),
    ("azuread_client_config", &["client_id", "object_id"]),
    ("azurerm_client_config", &["client_id", "object_id"]),
    ("databricks_current_user", &["home", "id", "user_name"]),
    ("google_client_openid_userinfo", &["email"]),
];

/// Functions that give a path on the machine that runs Terraform.
pub const MACHINE_PATH_FUNCTIONS: &[&str] = &["abspath", "pathexpand"];

/// What a version argument takes in place of a number, in any letter case.
pub const FLOATING_VERSIONS: &[&str] = &["$default", "$latest", "latest"];

/// Words in the names of versions that are always exact: TLS 1 does not stand for 1.2.
pub const PROTOCOL_WORDS: &[&str] = &["http", "protocol", "ssl", "tls"];

/// Arguments that name what an object runs, as `NAME:VERSION` or `NAME@DIGEST`.
pub const RELEASE_ARGUMENTS: &[&str] = &[
    "container_image",
    "docker_image_name",
    "image",
    "image_identifier",
    "image_uri",
    "task_definition",
];
