//! What an import cannot read, because the API does not return it.

/// Arguments that an import leaves empty, by the type of their resource.
#[rustfmt::skip]
pub const UNREAD_ARGUMENTS: &[(&str, &[&str])] = &[
    ("aws_db_instance", &["password", "manage_master_user_password", "snapshot_identifier", "final_snapshot_identifier"]),
    ("aws_rds_cluster", &["master_password", "manage_master_user_password", "snapshot_identifier", "final_snapshot_identifier"]),
    ("aws_docdb_cluster", &["master_password", "snapshot_identifier", "final_snapshot_identifier"]),
    ("aws_redshift_cluster", &["master_password", "snapshot_identifier", "final_snapshot_identifier"]),
    ("aws_elasticache_replication_group", &["auth_token", "final_snapshot_identifier"]),
    ("aws_directory_service_directory", &["password"]),
    ("aws_acm_certificate", &["private_key", "certificate_body", "certificate_chain"]),
    ("aws_cognito_user_pool_client", &["generate_secret"]),
    ("aws_key_pair", &["public_key"]),
    ("aws_iam_user_login_profile", &["pgp_key", "password_length"]),
    ("aws_lambda_function", &["filename", "s3_bucket", "s3_key", "s3_object_version", "source_code_hash"]),
    ("aws_lambda_layer_version", &["filename", "s3_bucket", "s3_key", "s3_object_version", "source_code_hash"]),
    ("aws_s3_object", &["source", "content", "content_base64", "source_hash"]),
    ("aws_api_gateway_rest_api", &["body"]),
    ("aws_apigatewayv2_api", &["body"]),
    ("aws_api_gateway_deployment", &["triggers"]),
    ("azurerm_linux_virtual_machine", &["admin_password", "custom_data"]),
    ("azurerm_windows_virtual_machine", &["admin_password", "custom_data"]),
    ("azurerm_virtual_machine_extension", &["protected_settings"]),
    ("azurerm_mssql_server", &["administrator_login_password"]),
    ("azurerm_mysql_flexible_server", &["administrator_password"]),
    ("azurerm_postgresql_flexible_server", &["administrator_password"]),
    ("google_compute_instance", &["metadata_startup_script"]),
    ("google_container_cluster", &["remove_default_node_pool", "min_master_version"]),
    ("google_sql_database_instance", &["root_password"]),
    ("google_sql_user", &["password"]),
    (HELM_RELEASE, &["repository", "values", "set", "set_list", "set_sensitive"]),
    ("random_password", &["keepers", "override_special"]),
    ("random_string", &["keepers", "override_special"]),
    ("random_id", &["keepers"]),
];

pub const HELM_RELEASE: &str = "helm_release";

/// The arguments in which a release is given its values.
pub const HELM_VALUES: &[&str] = &["values", "set", "set_list", "set_sensitive"];

/// Endings of the arguments that hardly any API returns, whatever the provider.
pub const UNREAD_ENDINGS: &[&str] = &["password", "passphrase", "private_key", "secret", "token"];

/// Maps that Google's provider fills only with the keys that the state has, so an import leaves them
/// empty. Each comes with the sibling that has all the live keys.
pub const PARTLY_READ_MAPS: &[(&str, &str)] = &[
    ("labels", "effective_labels"),
    ("resource_labels", "effective_labels"),
    ("user_labels", "effective_labels"),
    ("terraform_labels", "effective_labels"),
    ("annotations", "effective_annotations"),
];

/// Arguments that an import leaves empty, because it reads their value into another attribute: the
/// type, the argument and that attribute.
pub const READ_ELSEWHERE: &[(&str, &str, &str)] =
    &[("aws_ssm_parameter", "insecure_value", "value")];

/// Types whose import reads only the result, and takes the default for each argument.
pub const GUESSING_TYPES: &[&str] = &["random_password", "random_string"];

/// Whether a character is of the kind that one of those types' flags allows.
pub fn is_allowed_by(flag: &str, character: char) -> Option<bool> {
    match flag {
        "lower" => Some(character.is_ascii_lowercase()),
        "upper" => Some(character.is_ascii_uppercase()),
        "number" | "numeric" => Some(character.is_ascii_digit()),
        "special" => Some(!character.is_ascii_alphanumeric()),
        _ => None,
    }
}
