//! What a person knows when writing code for a live object, and no schema says.
//!
//! A *field* is an attribute's path without positions, such as `ttl.enabled`. A type that ends
//! in `_` is a prefix, so `aws_` is every type of that provider.

/// Fields that the platform assigns or that repeat another. They are written only if a plan asks for them.
#[rustfmt::skip]
pub const ASSIGNED: &[(&str, &[&str])] = &[
    ("", &["id", "arn", "name_prefix", "timeouts"]),
    ("aws_", &["region", "availability_zone_id", "bucket_prefix", "identifier_prefix", "cluster_identifier_prefix"]),
    ("aws_cloudwatch_event_rule", &["is_enabled"]),
    ("aws_db_instance", &["availability_zone", "ca_cert_identifier"]),
    ("aws_dynamodb_table", &["global_secondary_index.hash_key", "global_secondary_index.range_key"]),
    ("aws_eip", &["network_interface", "network_border_group"]),
    ("aws_iam_role", &["inline_policy", "managed_policy_arns"]),
    ("aws_instance", &["availability_zone", "security_groups", "primary_network_interface", "cpu_options", "ebs_block_device"]),
    ("aws_lambda_function", &["code_sha256", "source_code_hash"]),
    ("aws_launch_template", &["default_version"]),
    ("aws_lb", &["subnet_mapping"]),
    ("aws_nat_gateway", &["private_ip", "vpc_id", "secondary_private_ip_address_count"]),
    ("aws_s3_bucket", &[
        "acceleration_status", "acl", "cors_rule", "grant", "lifecycle_rule", "logging", "object_lock_configuration",
        "policy", "replication_configuration", "request_payer", "server_side_encryption_configuration", "versioning",
        "website",
    ]),
    ("aws_vpc_endpoint", &["subnet_configuration"]),
    ("kubernetes_service", &["spec.cluster_ips", "spec.ip_families"]),
];

/// What an API chooses where the code is silent, as the provider leaves it to.
///
/// `{name}` is another attribute of the object, and `{account}` the account in its ARN. The defaults
/// that a provider has itself are not here, since a plan shows them.
#[rustfmt::skip]
pub const API_DEFAULTS: &[(&str, &[(&str, &str)])] = &[
    ("aws_db_instance", &[("network_type", "IPV4"), ("database_insights_mode", "standard")]),
    ("aws_dynamodb_table", &[("table_class", "STANDARD")]),
    ("aws_ecr_repository", &[("encryption_configuration.encryption_type", "AES256")]),
    ("aws_efs_backup_policy", &[("backup_policy.status", "DISABLED")]),
    ("aws_efs_file_system", &[("performance_mode", "generalPurpose"), ("protection.replication_overwrite", "ENABLED")]),
    ("aws_eip", &[("public_ipv4_pool", "amazon")]),
    ("aws_instance", &[
        ("capacity_reservation_specification.capacity_reservation_preference", "open"),
        ("enclave_options.enabled", "false"),
        ("instance_initiated_shutdown_behavior", "stop"),
        ("maintenance_options.auto_recovery", "default"),
        ("metadata_options.http_protocol_ipv6", "disabled"),
        ("metadata_options.instance_metadata_tags", "disabled"),
        ("private_dns_name_options.hostname_type", "ip-name"),
        ("tenancy", "default"),
    ]),
    ("aws_kms_key", &[("policy", KEY_POLICY), ("rotation_period_in_days", "365")]),
    ("aws_lambda_function", &[
        ("architectures", r#"["x86_64"]"#),
        ("ephemeral_storage.size", "512"),
        ("logging_config.log_format", "Text"),
        ("logging_config.log_group", "/aws/lambda/{function_name}"),
        ("tracing_config.mode", "PassThrough"),
    ]),
    ("aws_cloudwatch_event_rule", &[("state", "ENABLED")]),
    ("aws_cloudwatch_log_group", &[("log_group_class", "STANDARD")]),
    ("aws_lb", &[("ip_address_type", "ipv4")]),
    ("aws_lb_listener", &[("mutual_authentication.mode", "off"), ("tcp_idle_timeout_seconds", "350")]),
    ("aws_lb_target_group", &[
        ("ip_address_type", "ipv4"),
        ("load_balancing_algorithm_type", "round_robin"),
        ("load_balancing_anomaly_mitigation", "off"),
        ("load_balancing_cross_zone_enabled", "use_load_balancer_configuration"),
        ("protocol_version", "HTTP1"),
    ]),
    ("aws_s3_bucket", &[("bucket_namespace", "global"), ("request_payer", "BucketOwner")]),
    ("aws_s3_bucket_ownership_controls", &[("rule.object_ownership", "BucketOwnerEnforced")]),
    ("aws_s3_bucket_server_side_encryption_configuration", &[("rule.apply_server_side_encryption_by_default.sse_algorithm", "AES256")]),
    ("aws_s3_bucket_versioning", &[("versioning_configuration.status", "Disabled"), ("versioning_configuration.mfa_delete", "Disabled")]),
    ("aws_sns_topic", &[("policy", TOPIC_POLICY)]),
    ("aws_sqs_queue", &[("kms_data_key_reuse_period_seconds", "300"), ("sqs_managed_sse_enabled", "true")]),
    ("aws_ssm_parameter", &[("data_type", "text"), ("key_id", "alias/aws/ssm"), ("tier", "Standard")]),
    ("aws_subnet", &[("private_dns_hostname_type_on_launch", "ip-name")]),
    ("aws_vpc_endpoint", &[("ip_address_type", "ipv4"), ("policy", ENDPOINT_POLICY)]),
];

/// Blocks that an API fills in even where they have `enabled = false`, and that then say nothing.
pub const SWITCHED_BLOCKS: &[(&str, &[&str])] = &[("aws_lb_target_group", &["stickiness"])];

/// Numbers whose 0 a reader must see, though the provider takes it for unset: the type, the
/// field, and the argument that takes its place.
#[rustfmt::skip]
pub const CHOSEN_ZEROES: &[(&str, &str, &str)] = &[
    ("aws_cloudwatch_metric_alarm", "threshold", "threshold_metric_id"),
    ("aws_db_instance", "backup_retention_period", "replicate_source_db"),
];

const ENDPOINT_POLICY: &str = r#"{"Statement":[{"Action":"*","Effect":"Allow","Principal":"*","Resource":"*"}],"Version":"2008-10-17"}"#;

const KEY_POLICY: &str = r#"{"Id":"key-default-1","Statement":[{"Action":"kms:*","Effect":"Allow","Principal":{"AWS":"arn:aws:iam::{account}:root"},"Resource":"*","Sid":"Enable IAM User Permissions"}],"Version":"2012-10-17"}"#;

const TOPIC_POLICY: &str = r#"{"Id":"__default_policy_ID","Statement":[{"Action":["SNS:GetTopicAttributes","SNS:SetTopicAttributes","SNS:AddPermission","SNS:RemovePermission","SNS:DeleteTopic","SNS:Subscribe","SNS:ListSubscriptionsByTopic","SNS:Publish"],"Condition":{"StringEquals":{"AWS:SourceOwner":"{account}"}},"Effect":"Allow","Principal":{"AWS":"*"},"Resource":"{arn}","Sid":"__default_statement_ID"}],"Version":"2008-10-17"}"#;

/// Arguments that only steer the provider. No API keeps them, so setting one changes only the state.
#[rustfmt::skip]
pub const PROVIDER_ONLY: &[(&str, &[&str])] = &[
    ("", &["force_delete", "force_destroy", "skip_destroy"]),
    ("aws_", &[
        "allow_major_version_upgrade", "apply_immediately", "bypass_policy_lockout_safety_check",
        "confirmation_timeout_in_minutes", "delete_automated_backups", "deletion_window_in_days",
        "endpoint_auto_confirms", "enforce_consumer_deletion", "force_delete_warm_pool", "force_detach_policies",
        "force_overwrite_replica_secret", "ignore_failed_scaling_activities", "recovery_window_in_days",
        "retain_on_delete", "revoke_rules_on_delete", "sigint_rollback", "skip_final_snapshot", "track_latest",
        "user_data_replace_on_change", "wait_for_capacity_timeout", "wait_for_deployment", "wait_for_steady_state",
    ]),
    ("aws_ebs_volume", &["final_snapshot"]),
    ("aws_instance", &["get_password_data"]),
    ("aws_lambda_function", &["publish"]),
    ("aws_secretsmanager_secret_rotation", &["rotate_immediately"]),
    ("aws_sfn_state_machine", &["publish"]),
    ("google_", &["deletion_policy"]),
    ("kubernetes_", &[
        "wait_for_completion", "wait_for_default_service_account", "wait_for_load_balancer", "wait_for_rollout",
        "wait_for_service_account_token", "wait_until_bound",
    ]),
];

/// Arguments that the provider needs and cannot read back, with who sets the real thing.
#[rustfmt::skip]
const UNREADABLE: &[(&str, &str, &str)] = &[
    ("aws_lambda_function", "filename", "whoever deploys the function's code"),
    ("aws_lambda_layer_version", "filename", "whoever publishes the layer"),
];

/// Who sets an argument, if it is one that the provider needs and cannot read back.
pub fn owner_of_unreadable(kind: &str, field: &str) -> Option<&'static str> {
    let mut known = UNREADABLE.iter();
    let (.., owner) = known.find(|(listed, name, _)| *listed == kind && *name == field)?;
    Some(owner)
}

/// The type whose `value` is marked as sensitive, whatever it holds.
pub const PARAMETER: &str = "aws_ssm_parameter";

/// The values of a parameter's `type` that are stored without encryption.
pub const PLAIN_PARAMETER_TYPES: &[&str] = &["String", "StringList"];

/// Regular expressions for values that are no secrets under any harmless name.
pub const SETTING_FORMS: &[&str] = &[
    "true|false",
    // A region or a zone.
    "(?:af|ap|ca|cn|eu|il|me|mx|sa|us)(?:-gov)?-(?:central|(?:north|south)?(?:east|west)?)-[0-9][a-f]?",
    "(?:ami|eipalloc|eni|fs|i|igw|lt|nat|pl|rtb|sg|subnet|tgw|vol|vpc|vpce)-(?:[0-9a-f]{8}|[0-9a-f]{17})",
    "arn:aws[a-z-]*:[a-z0-9-]+:[a-z0-9-]*:[0-9]*:[A-Za-z0-9_/:.*-]+",
    // A block of IPv4 addresses.
    r"[0-9]{1,3}(?:\.[0-9]{1,3}){3}/[0-9]{1,2}",
    r"[a-z0-9.-]+\.amazonaws\.com",
];

/// Last words of a parameter's name that show it to hold a setting.
#[rustfmt::skip]
pub const SETTING_WORDS: &[&str] = &[
    "bucket", "cluster", "count", "currency", "days", "domain", "enabled", "environment", "format", "host", "hostname",
    "interval", "language", "level", "limit", "locale", "mode", "namespace", "port", "queue", "region", "replicas",
    "retries", "seconds", "size", "stage", "table", "tier", "timeout", "timezone", "topic", "ttl", "version", "zone",
];

/// Single words that such a setting usually holds.
#[rustfmt::skip]
pub const SETTING_VALUES: &[&str] = &[
    "trace", "debug", "info", "notice", "warn", "warning", "error", "fatal", "verbose",
    "development", "test", "testing", "stage", "staging", "prod", "production", "sandbox", "preview", "live", "local",
    "enabled", "disabled", "active", "passive", "auto", "manual", "strict", "none", "default", "latest", "stable", "localhost",
    "free", "basic", "standard", "premium", "small", "medium", "large", "json", "text", "yaml", "parquet",
    "north", "south", "east", "west", "central", "global",
];

/// Arguments that name an object, best first.
#[rustfmt::skip]
pub const NAMES: &[&str] = &[
    "name", "bucket", "function_name", "alarm_name", "identifier", "cluster_identifier", "cluster_id",
    "replication_group_id", "family", "key_name", "domain_name", "dashboard_name", "layer_name", "account_id",
    "dataset_id", "secret_id", "display_name",
];

/// Attributes whose value stands for the object itself, best first.
#[rustfmt::skip]
pub const HANDLES: &[&str] = &[
    "arn", "url", "key_id", "zone_id", "id", "self_link", "email", "invoke_arn", "qualified_arn", "execution_arn",
    "stream_arn", "arn_suffix", "repository_url", "dns_name", "domain_name", "bucket_domain_name",
    "bucket_regional_domain_name", "default_network_acl_id", "default_route_table_id", "default_security_group_id",
];

/// Attributes that have the zone of an object's DNS name. All of a region's balancers share one.
pub const SHARED_ZONES: &[&str] = &["zone_id", "hosted_zone_id"];

/// The type whose `zone_id` is its own.
pub const ZONE: &str = "aws_route53_zone";

/// Types whose ARN starts the ARNs of what is inside the object, with the sign that follows it.
///
/// Elsewhere a longer ARN is another object: `role/ops/admin` has nothing to do with `role/ops`.
pub const ARN_CONTAINERS: &[(&str, char)] = &[
    ("aws_api_gateway_rest_api", '/'),
    ("aws_apigatewayv2_api", '/'),
    ("aws_cloudwatch_log_group", ':'),
    ("aws_dynamodb_table", '/'),
    ("aws_lambda_function", ':'),
    ("aws_s3_bucket", '/'),
    ("aws_secretsmanager_secret", ':'),
];

/// Arguments that hold the name of another object, where their own name does not say of which type:
/// the type that has the argument, the argument, and the type that it names.
#[rustfmt::skip]
pub const NAMED_BY: &[(&str, &str, &str)] = &[
    ("aws_", "event_bus_name", "aws_cloudwatch_event_bus"),
    ("aws_", "function_name", "aws_lambda_function"),
    ("aws_", "key_name", "aws_key_pair"),
    ("aws_", "kms_key_id", "aws_kms_alias"),
    ("aws_", "kms_master_key_id", "aws_kms_alias"),
    ("aws_", "log_group", "aws_cloudwatch_log_group"),
    ("aws_", "log_group_name", "aws_cloudwatch_log_group"),
    ("aws_", "s3_bucket_name", "aws_s3_bucket"),
    ("aws_", "target_bucket", "aws_s3_bucket"),
    ("aws_backup_", "target_vault_name", "aws_backup_vault"),
    ("aws_cloudwatch_metric_alarm", "AutoScalingGroupName", "aws_autoscaling_group"),
    ("aws_cloudwatch_metric_alarm", "BucketName", "aws_s3_bucket"),
    ("aws_cloudwatch_metric_alarm", "DBInstanceIdentifier", "aws_db_instance"),
    ("aws_cloudwatch_metric_alarm", "FunctionName", "aws_lambda_function"),
    ("aws_cloudwatch_metric_alarm", "QueueName", "aws_sqs_queue"),
    ("aws_cloudwatch_metric_alarm", "TopicName", "aws_sns_topic"),
    ("aws_lb", "bucket", "aws_s3_bucket"),
    ("kubernetes_", "namespace", "kubernetes_namespace"),
];

/// Attributes in which two resources must agree for a name in one to mean the other.
pub const SCOPES: &[&str] = &["region", "project", "resource_group_name"];

/// Whether an argument's JSON means the same however it is spaced and ordered.
pub fn is_compared_by_meaning(argument: &str) -> bool {
    const OTHERS: &[&str] = &["container_definitions", "dashboard_body", "event_pattern"];
    argument.contains("policy") || OTHERS.contains(&argument)
}

/// The order in which people write the members of a policy.
#[rustfmt::skip]
pub const POLICY_ORDER: &[&str] = &[
    "Version", "Id", "Statement", "Sid", "Effect", "Principal", "NotPrincipal", "Action", "NotAction", "Resource",
    "NotResource", "Condition", "name",
];

/// The file for types whose second word is not their service. All are prefixes, and the first match counts.
#[rustfmt::skip]
pub const SERVICES: &[(&str, &[&str])] = &[
    ("dns", &["aws_route53_", "azurerm_dns_", "azurerm_private_dns_"]),
    ("security-groups", &["aws_security_group", "aws_vpc_security_group_"]),
    ("network", &[
        "aws_customer_gateway", "aws_ec2_transit_", "aws_egress_only_", "aws_eip", "aws_flow_log", "aws_internet_gateway",
        "aws_nat_gateway", "aws_network_", "aws_route", "aws_subnet", "aws_vpc", "aws_vpn_", "azurerm_nat_gateway",
        "azurerm_network_", "azurerm_public_ip", "azurerm_route", "azurerm_subnet", "azurerm_virtual_network",
        "google_compute_address", "google_compute_firewall", "google_compute_network", "google_compute_route",
        "google_compute_subnetwork",
    ]),
    ("ec2", &["aws_ami", "aws_ebs_", "aws_instance", "aws_key_pair", "aws_launch_", "aws_placement_group"]),
    ("load-balancers", &["aws_alb", "aws_elb", "aws_lb", "azurerm_lb"]),
    ("rds", &["aws_db_"]),
    ("eventbridge", &["aws_cloudwatch_event_"]),
    ("api-gateway", &["aws_api_gateway_", "aws_apigatewayv2_"]),
    ("step-functions", &["aws_sfn_"]),
    ("key-vault", &["azurerm_key_vault"]),
    ("resource-groups", &["azurerm_resource_group"]),
    ("iam", &["azurerm_role_", "azurerm_user_assigned_identity", "google_service_account"]),
    ("rbac", &["kubernetes_cluster_role", "kubernetes_role", "kubernetes_service_account"]),
    ("config", &["kubernetes_config_map", "kubernetes_secret"]),
    ("workloads", &["kubernetes_cron_job", "kubernetes_daemon", "kubernetes_deployment", "kubernetes_job", "kubernetes_stateful_set"]),
];

/// The types that come first in their files, since people read from the outside in.
pub const FIRST_IN_FILE: &[&str] = &[
    "aws_vpc",
    "aws_subnet",
    "aws_kms_key",
    "aws_iam_role",
    "aws_sns_topic",
];

/// A type without the `_v1` that Kubernetes' have.
pub fn unversioned(kind: &str) -> &str {
    kind.trim_end_matches("_v1").trim_end_matches("_v2")
}

/// Whether a table's type, prefix or `""` stands for `kind`.
pub fn covers(listed: &str, kind: &str) -> bool {
    if listed.is_empty() || listed.ends_with('_') {
        return kind.starts_with(listed);
    }
    listed == unversioned(kind)
}

/// Whether a table of fields by type has this one.
pub fn lists(table: &[(&str, &[&str])], kind: &str, field: &str) -> bool {
    table
        .iter()
        .any(|(listed, fields)| covers(listed, kind) && fields.contains(&field))
}
