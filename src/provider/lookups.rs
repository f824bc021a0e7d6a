//! Data sources whose answer moves when something newer is published.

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
