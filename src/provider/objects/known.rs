//! Short lists about listed objects: which types manage them, and which attributes name them.

/// Kubernetes kinds of the core API groups. The import id is `namespace/name`, or the name.
#[rustfmt::skip]
pub const KUBERNETES_KINDS: &[(&str, &str)] = &[
    ("ClusterRole", "kubernetes_cluster_role_v1"),
    ("ClusterRoleBinding", "kubernetes_cluster_role_binding_v1"),
    ("ConfigMap", "kubernetes_config_map_v1"),
    ("CronJob", "kubernetes_cron_job_v1"),
    ("DaemonSet", "kubernetes_daemon_set_v1"),
    ("Deployment", "kubernetes_deployment_v1"),
    ("HorizontalPodAutoscaler", "kubernetes_horizontal_pod_autoscaler_v2"),
    ("Ingress", "kubernetes_ingress_v1"),
    ("IngressClass", "kubernetes_ingress_class_v1"),
    ("Job", "kubernetes_job_v1"),
    ("LimitRange", "kubernetes_limit_range_v1"),
    ("Namespace", "kubernetes_namespace_v1"),
    ("NetworkPolicy", "kubernetes_network_policy_v1"),
    ("PersistentVolume", "kubernetes_persistent_volume_v1"),
    ("PersistentVolumeClaim", "kubernetes_persistent_volume_claim_v1"),
    ("Pod", "kubernetes_pod_v1"),
    ("PodDisruptionBudget", "kubernetes_pod_disruption_budget_v1"),
    ("PriorityClass", "kubernetes_priority_class_v1"),
    ("ResourceQuota", "kubernetes_resource_quota_v1"),
    ("Role", "kubernetes_role_v1"),
    ("RoleBinding", "kubernetes_role_binding_v1"),
    ("Secret", "kubernetes_secret_v1"),
    ("Service", "kubernetes_service_v1"),
    ("ServiceAccount", "kubernetes_service_account_v1"),
    ("StatefulSet", "kubernetes_stateful_set_v1"),
    ("StorageClass", "kubernetes_storage_class_v1"),
];

/// A type, and the others that manage the same kind of object.
#[rustfmt::skip]
pub const SAME_KIND: &[(&str, &[&str])] = &[
    ("aws_ami", &["aws_ami_copy", "aws_ami_from_instance"]),
    ("aws_cloudwatch_metric_alarm", &["aws_cloudwatch_composite_alarm"]),
    ("aws_db_cluster_snapshot", &["aws_docdb_cluster_snapshot", "aws_neptune_cluster_snapshot", "aws_rds_cluster_snapshot_copy"]),
    ("aws_db_event_subscription", &["aws_docdb_event_subscription", "aws_neptune_event_subscription"]),
    ("aws_db_instance", &["aws_rds_cluster_instance", "aws_docdb_cluster_instance", "aws_neptune_cluster_instance"]),
    ("aws_db_parameter_group", &["aws_neptune_parameter_group"]),
    ("aws_db_snapshot", &["aws_db_snapshot_copy"]),
    ("aws_db_subnet_group", &["aws_docdb_subnet_group", "aws_neptune_subnet_group"]),
    ("aws_dynamodb_table", &["aws_dynamodb_table_replica"]),
    ("aws_ebs_snapshot", &["aws_ebs_snapshot_copy", "aws_ebs_snapshot_import"]),
    ("aws_ebs_volume", &["aws_ebs_volume_copy"]),
    ("aws_kinesisanalyticsv2_application", &["aws_kinesis_analytics_application"]),
    ("aws_kms_key", &["aws_kms_external_key", "aws_kms_replica_key", "aws_kms_replica_external_key"]),
    ("aws_lb", &["aws_alb"]),
    ("aws_lb_listener", &["aws_alb_listener"]),
    ("aws_lb_listener_rule", &["aws_alb_listener_rule"]),
    ("aws_lb_target_group", &["aws_alb_target_group"]),
    ("aws_msk_cluster", &["aws_msk_serverless_cluster"]),
    ("aws_network_acl", &["aws_default_network_acl"]),
    ("aws_opensearch_domain", &["aws_elasticsearch_domain"]),
    ("aws_rds_cluster", &["aws_docdb_cluster", "aws_neptune_cluster"]),
    ("aws_rds_cluster_parameter_group", &["aws_docdb_cluster_parameter_group", "aws_neptune_cluster_parameter_group"]),
    ("aws_rds_global_cluster", &["aws_docdb_global_cluster", "aws_neptune_global_cluster"]),
    ("aws_route_table", &["aws_default_route_table"]),
    ("aws_security_group", &["aws_default_security_group"]),
    ("aws_sesv2_configuration_set", &["aws_ses_configuration_set"]),
    ("aws_sesv2_email_identity", &["aws_ses_domain_identity", "aws_ses_email_identity"]),
    ("aws_subnet", &["aws_default_subnet"]),
    ("aws_vpc", &["aws_default_vpc"]),
    ("aws_vpc_dhcp_options", &["aws_default_vpc_dhcp_options"]),
    ("aws_vpc_peering_connection", &["aws_vpc_peering_connection_accepter"]),
    ("azurerm_cognitive_account", &["azurerm_ai_services"]),
    ("azurerm_resource_group", &["azurerm_resource_group"]),
    ("google_cloud_run_v2_service", &["google_cloud_run_service"]),
    ("google_compute_instance", &["google_compute_instance_from_template"]),
    ("kubernetes_daemon_set_v1", &["kubernetes_daemonset"]),
    ("kubernetes_service_account_v1", &["kubernetes_default_service_account"]),
];

/// Prefixes of the types whose "create" takes over an object that the platform made.
pub const TAKING_OVER: &[&str] = &["aws_default_", "kubernetes_default_"];

/// Prefixes of the types that can manage any kind of object whose id they have.
pub const GENERIC_TYPES: &[&str] = &["awscc_", "aws_cloudcontrolapi_resource", "azapi_resource"];

/// Types whose `id` or `arn` is another object's, though their attributes do not show it.
pub const BORROWING_TYPES: &[&str] = &[
    "aws_cloudwatch_event_target",
    "aws_lakeformation_resource",
    "aws_notifications_channel_association",
    "azapi_resource_action",
    "azapi_update_resource",
];

/// The attribute of Google's `*_iam_policy` types, which all take the id of what they are a policy on.
pub const POLICY_ATTRIBUTE: &str = "policy_data";

/// The attributes in which a resource of any type has its own id.
pub const ID_ATTRIBUTES: &[&str] = &["id", "arn", "self_link", "uid"];

/// The other attributes that may repeat a resource's own id.
pub const NAME_ATTRIBUTES: &[&str] = &["name", "identifier", "unique_id", "url"];

/// Arguments that say where an object is. A plan may leave them to the provider.
pub const PLACE_ARGUMENTS: &[&str] = &["location", "project", "region", "subscription_id", "zone"];

/// Arguments that a part shares with its parent, and that tell two parents of one name apart.
pub const CONTAINER_ARGUMENTS: &[&str] =
    &["event_bus_name", "project", "region", "resource_group_name"];

/// The fields of an identity that the cloud makes up, so that no code can name the object.
pub const GENERATED_IDS: &[&str] = &["arn", "association_id", "id", "uuid"];

/// Arguments by which an object with a made-up id can still be known, where a listing gives them.
pub const TELLING_ARGUMENTS: &[&str] = &["cidr_block", "domain_name", "name"];

/// Arguments that the provider can make up from another, which has their name and `_prefix`.
pub const PREFIXED_ARGUMENTS: &[(&str, &str)] = &[
    ("bucket", "bucket_prefix"),
    ("cluster_identifier", "cluster_identifier_prefix"),
    ("identifier", "identifier_prefix"),
    ("name", "name_prefix"),
    ("node_group_name", "node_group_name_prefix"),
];

/// A type, an argument that names it, and the value that the argument has when it is left out.
pub const NAME_DEFAULTS: &[(&str, &str, &str)] = &[
    ("aws_cloudwatch_event_rule", "event_bus_name", "default"),
    ("aws_ecs_service", "cluster", "default"),
    ("aws_scheduler_schedule", "group_name", "default"),
];

/// A type, and an argument that the code may shorten, as `www` for `www.example.com`.
pub const SHORTENED_NAMES: &[(&str, &str)] = &[("aws_route53_record", "name")];
