//! The parts of an object: resources of their own that no listing shows, and how each is found.
//!
//! In a template, `{id}` is an attribute of the parent, `{.name}` is a member of the element that
//! the part was found by, and `{.}` is that element itself.

/// One kind of part of one resource type.
#[derive(Debug)]
pub struct FindablePart {
    pub parent: &'static str,
    pub kind: &'static str,
    pub search: HowToFind,
    /// Templates of its import id. The first that can be filled counts.
    pub ids: &'static [&'static str],
    /// The arguments that say which part it is. The first names the parent.
    pub key: &'static [&'static str],
    /// The attributes of the part that go into its name, after the parent's.
    pub label: &'static [&'static str],
    /// Pairs of templates. An element for which a pair is equal is the platform's own.
    pub built_in: &'static [(&'static str, &'static str)],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HowToFind {
    /// Import it. If that finds nothing, there is none.
    Import,
    /// The same, and one that has only default values is left alone.
    ImportUnlessDefault,
    /// There is one if the parent has more than the default at this path.
    When(&'static str),
    /// There is one for each element of this attribute of the parent.
    Each(&'static str),
    /// There may be one for each element of what a data source lists.
    Ask(&'static PartFinder),
}

/// A data source that lists parts.
#[derive(Debug, PartialEq, Eq)]
pub struct PartFinder {
    pub source: &'static str,
    /// Its body, where `ID` stands for the parent's quoted id.
    pub body: &'static str,
    pub list: &'static str,
}

const fn part(
    parent: &'static str,
    kind: &'static str,
    search: HowToFind,
    key: &'static [&'static str],
) -> FindablePart {
    FindablePart {
        parent,
        kind,
        search,
        ids: &["{id}"],
        key,
        label: &[],
        built_in: &[],
    }
}

const fn of_bucket(kind: &'static str, search: HowToFind) -> FindablePart {
    part("aws_s3_bucket", kind, search, &["bucket"])
}

const fn of_security_group(kind: &'static str) -> FindablePart {
    let key = &["security_group_id", "security_group_rule_id"];
    FindablePart {
        ids: &["{.}"],
        label: &["ip_protocol", "from_port"],
        ..part("aws_security_group", kind, Ask(&RULES), key)
    }
}

const RULES: PartFinder = PartFinder {
    source: "aws_vpc_security_group_rules",
    body: "filter {\n  name   = \"group-id\"\n  values = [ID]\n}",
    list: "ids",
};

const ASSOCIATIONS: PartFinder = PartFinder {
    source: "aws_route_table",
    body: "route_table_id = ID",
    list: "associations",
};

const RECORDS: PartFinder = PartFinder {
    source: "aws_route53_records",
    body: "zone_id = ID",
    list: "resource_record_sets",
};

use HowToFind::{Ask, Each, Import, ImportUnlessDefault, When};

#[rustfmt::skip]
pub const PARTS: &[FindablePart] = &[
    of_bucket("aws_s3_bucket_versioning", ImportUnlessDefault),
    of_bucket("aws_s3_bucket_server_side_encryption_configuration", ImportUnlessDefault),
    of_bucket("aws_s3_bucket_public_access_block", Import),
    of_bucket("aws_s3_bucket_ownership_controls", ImportUnlessDefault),
    of_bucket("aws_s3_bucket_policy", Import),
    of_bucket("aws_s3_bucket_lifecycle_configuration", Import),
    of_bucket("aws_s3_bucket_cors_configuration", Import),
    of_bucket("aws_s3_bucket_logging", Import),
    of_bucket("aws_s3_bucket_website_configuration", Import),
    of_bucket("aws_s3_bucket_notification", ImportUnlessDefault),
    // The first grant is the owner's.
    of_bucket("aws_s3_bucket_acl", When("grant.1")),
    of_bucket("aws_s3_bucket_replication_configuration", When("replication_configuration")),
    of_bucket("aws_s3_bucket_object_lock_configuration", When("object_lock_configuration")),
    of_bucket("aws_s3_bucket_accelerate_configuration", When("acceleration_status")),
    of_bucket("aws_s3_bucket_request_payment_configuration", When("request_payer")),

    FindablePart {
        ids: &["{name}/{.}"],
        label: &["policy_arn"],
        ..part("aws_iam_role", "aws_iam_role_policy_attachment", Each("managed_policy_arns"), &["role", "policy_arn"])
    },
    FindablePart {
        ids: &["{name}:{.name}"],
        label: &["name"],
        ..part("aws_iam_role", "aws_iam_role_policy", Each("inline_policy"), &["role", "name"])
    },

    FindablePart {
        ids: &["{id}_{.cidr_block}", "{id}_{.ipv6_cidr_block}", "{id}_{.destination_prefix_list_id}"],
        label: &["destination_cidr_block", "destination_ipv6_cidr_block"],
        ..part("aws_route_table", "aws_route", Each("route"), &[
            "route_table_id", "destination_cidr_block", "destination_ipv6_cidr_block", "destination_prefix_list_id",
        ])
    },
    FindablePart {
        ids: &["{.subnet_id}/{id}", "{.gateway_id}/{id}"],
        label: &["subnet_id", "gateway_id"],
        ..part("aws_route_table", "aws_route_table_association", Ask(&ASSOCIATIONS), &["route_table_id", "subnet_id", "gateway_id"])
    },
    // The list does not say which way a rule goes, and only the right type imports it.
    of_security_group("aws_vpc_security_group_ingress_rule"),
    of_security_group("aws_vpc_security_group_egress_rule"),

    FindablePart {
        ids: &["{id}_{.name}_{.type}_{.set_identifier}", "{id}_{.name}_{.type}"],
        label: &["name", "type", "set_identifier"],
        built_in: &[("{.type}", "SOA"), ("{.type} {.name}", "NS {name}."), ("{.type} {.name}", "NS {name}")],
        ..part("aws_route53_zone", "aws_route53_record", Ask(&RECORDS), &["zone_id", "fqdn", "type", "set_identifier"])
    },

    FindablePart {
        ids: &["{.device_name}:{.volume_id}:{id}"],
        label: &["volume_id"],
        ..part("aws_instance", "aws_volume_attachment", Each("ebs_block_device"), &["instance_id", "volume_id"])
    },

    part("aws_sqs_queue", "aws_sqs_queue_policy", When("policy"), &["queue_url"]),
    part("aws_sqs_queue", "aws_sqs_queue_redrive_allow_policy", When("redrive_allow_policy"), &["queue_url"]),
    part("aws_sns_topic", "aws_sns_topic_policy", When("policy"), &["arn"]),
    part("aws_secretsmanager_secret", "aws_secretsmanager_secret_policy", When("policy"), &["secret_arn"]),
    part("aws_secretsmanager_secret", "aws_secretsmanager_secret_rotation", ImportUnlessDefault, &["secret_id"]),
    part("aws_ecr_repository", "aws_ecr_lifecycle_policy", Import, &["repository"]),
    part("aws_ecr_repository", "aws_ecr_repository_policy", Import, &["repository"]),
    part("aws_ecs_cluster", "aws_ecs_cluster_capacity_providers", ImportUnlessDefault, &["cluster_name"]).by(&["{name}"]),
    part("aws_efs_file_system", "aws_efs_file_system_policy", Import, &["file_system_id"]),
    part("aws_efs_file_system", "aws_efs_backup_policy", ImportUnlessDefault, &["file_system_id"]),
    part("aws_lambda_function", "aws_lambda_function_url", Import, &["function_name"]),
    part("aws_lambda_function", "aws_lambda_function_event_invoke_config", Import, &["function_name"]),
    part("aws_cloudwatch_event_bus", "aws_cloudwatch_event_bus_policy", Import, &["event_bus_name"]),
    part("aws_backup_vault", "aws_backup_vault_policy", Import, &["backup_vault_name"]),
    part("aws_backup_vault", "aws_backup_vault_notifications", Import, &["backup_vault_name"]),
];

impl FindablePart {
    const fn by(self, ids: &'static [&'static str]) -> FindablePart {
        FindablePart { ids, ..self }
    }
}

/// What an object may have that no plan can find, by the object's type.
#[rustfmt::skip]
pub const UNFOUND: &[(&str, &str)] = &[
    ("aws_api_gateway_rest_api", "resources, methods, integrations and stages (aws_api_gateway_*)"),
    ("aws_apigatewayv2_api", "routes, integrations and stages (aws_apigatewayv2_*)"),
    ("aws_autoscaling_group", "policies, schedules and hooks (aws_autoscaling_*)"),
    ("aws_backup_plan", "selections (aws_backup_selection)"),
    ("aws_cloudwatch_event_rule", "targets (aws_cloudwatch_event_target)"),
    ("aws_cloudwatch_log_group", "filters (aws_cloudwatch_log_metric_filter, aws_cloudwatch_log_subscription_filter)"),
    ("aws_cognito_user_pool", "clients and a domain (aws_cognito_user_pool_client, aws_cognito_user_pool_domain)"),
    ("aws_ebs_volume", "an attachment to an instance that is not adopted with it (aws_volume_attachment)"),
    ("aws_efs_file_system", "mount targets (aws_efs_mount_target)"),
    ("aws_iam_group", "policies and members (aws_iam_group_policy, aws_iam_group_policy_attachment, aws_iam_user_group_membership)"),
    ("aws_iam_user", "policies and keys (aws_iam_user_policy, aws_iam_user_policy_attachment, aws_iam_access_key)"),
    ("aws_lambda_function", "permissions, aliases and event sources (aws_lambda_permission, aws_lambda_alias, aws_lambda_event_source_mapping)"),
    ("aws_lb_listener", "rules and more certificates (aws_lb_listener_rule, aws_lb_listener_certificate)"),
    ("aws_lb_target_group", "targets (aws_lb_target_group_attachment)"),
    ("azurerm_key_vault", "keys, secrets and certificates (azurerm_key_vault_*)"),
    ("azurerm_storage_account", "containers, shares and a lifecycle policy (azurerm_storage_*)"),
    ("google_pubsub_topic", "IAM members (google_pubsub_topic_iam_member)"),
    ("google_service_account", "keys and IAM members (google_service_account_key, google_service_account_iam_member)"),
    ("google_sql_database_instance", "databases and users (google_sql_database, google_sql_user)"),
    ("google_storage_bucket", "IAM members (google_storage_bucket_iam_member)"),
];

/// Secrets that an object has, and that are resources of their own.
#[rustfmt::skip]
pub const UNREAD_SECRETS: &[(&str, &str)] = &[
    ("aws_secretsmanager_secret", "its value (aws_secretsmanager_secret_version)"),
    ("google_secret_manager_secret", "its value (google_secret_manager_secret_version)"),
];
