//! Short lists about listed objects: which types manage them, and which objects nobody made.

use crate::model::Value;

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

/// How the types start whose "create" takes over an object that the platform made.
pub const TAKING_OVER: &[&str] = &["aws_default_", "kubernetes_default_"];

/// How the types start that manage any kind of object whose id they have.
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

/// When an object whose id is inside a resource is that resource's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    Always,
    /// The provider also reads back those that others made, so the code must have such blocks.
    IfDeclared,
    /// The same, but a volume that ends with its instance came with it.
    IfDeclaredOrLaunched,
    /// The platform makes it for the resource, which does not configure it.
    AsDefault,
}

/// A type, a path to ids inside it, the family of the objects with those ids, and when they are its own.
#[rustfmt::skip]
pub const HOLDINGS: &[(&str, &str, &str, Hold)] = &[
    ("aws_db_instance", "master_user_secret.secret_arn", "aws_secretsmanager_secret", Hold::AsDefault),
    ("aws_dynamodb_table", "replica.arn", "aws_dynamodb_table", Hold::IfDeclared),
    ("aws_efs_mount_target", "network_interface_id", "aws_network_interface", Hold::Always),
    ("aws_eks_cluster", "vpc_config.cluster_security_group_id", "aws_security_group", Hold::AsDefault),
    ("aws_eks_node_group", "resources.autoscaling_groups.name", "aws_autoscaling_group", Hold::AsDefault),
    ("aws_instance", "ebs_block_device.volume_id", "aws_ebs_volume", Hold::IfDeclaredOrLaunched),
    ("aws_instance", "primary_network_interface_id", "aws_network_interface", Hold::Always),
    ("aws_instance", "root_block_device.volume_id", "aws_ebs_volume", Hold::Always),
    ("aws_nat_gateway", "network_interface_id", "aws_network_interface", Hold::Always),
    ("aws_rds_cluster", "master_user_secret.secret_arn", "aws_secretsmanager_secret", Hold::AsDefault),
    ("aws_security_group_rule", "security_group_rule_id", "aws_vpc_security_group_ingress_rule", Hold::Always),
    ("aws_spot_instance_request", "root_block_device.volume_id", "aws_ebs_volume", Hold::Always),
    ("aws_spot_instance_request", "spot_instance_id", "aws_instance", Hold::Always),
    ("aws_vpc", "default_network_acl_id", "aws_network_acl", Hold::AsDefault),
    ("aws_vpc", "default_route_table_id", "aws_route_table", Hold::AsDefault),
    ("aws_vpc", "default_security_group_id", "aws_security_group", Hold::AsDefault),
    ("aws_vpc_endpoint", "network_interface_ids", "aws_network_interface", Hold::Always),
    ("azurerm_kubernetes_cluster", "node_resource_group_id", "azurerm_resource_group", Hold::AsDefault),
    ("azurerm_linux_virtual_machine", "os_disk.id", "azurerm_managed_disk", Hold::Always),
    ("azurerm_private_endpoint", "network_interface.id", "azurerm_network_interface", Hold::Always),
    ("azurerm_virtual_machine", "storage_data_disk.managed_disk_id", "azurerm_managed_disk", Hold::IfDeclared),
    ("azurerm_virtual_machine", "storage_os_disk.managed_disk_id", "azurerm_managed_disk", Hold::Always),
    ("azurerm_virtual_network", "subnet.id", "azurerm_subnet", Hold::IfDeclared),
    ("azurerm_windows_virtual_machine", "os_disk.id", "azurerm_managed_disk", Hold::Always),
    ("google_compute_instance", "boot_disk.source", "google_compute_disk", Hold::Always),
];

/// The elements of a list, or any other value alone.
pub fn each<'v, 'a>(value: &'v Value<'a>) -> &'v [Value<'a>] {
    if value.is_list() {
        return value.elements();
    }
    std::slice::from_ref(value)
}

/// The strings at a path such as `groups.name`, in every element of each list on the way.
pub fn texts_at(value: &Value, path: &str) -> Vec<String> {
    if path.is_empty() {
        return value.as_str().map(str::to_owned).into_iter().collect();
    }

    let (name, rest) = path.split_once('.').unwrap_or((path, ""));
    let elements = each(value.get(name)).iter();
    elements
        .flat_map(|element| texts_at(element, rest))
        .collect()
}

/// Arguments that say where an object is. A plan may leave them to the provider.
pub const PLACE_ARGUMENTS: &[&str] = &["location", "project", "region", "subscription_id", "zone"];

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

/// Patterns of a type, and of the id or name of an object that the platform makes by itself.
#[rustfmt::skip]
pub const BUILT_IN: &[(&str, &str)] = &[
    ("aws_athena_workgroup", "primary"),
    ("aws_cloudwatch_event_bus", "default"),
    ("aws_db_parameter_group", "default.*"),
    ("aws_db_subnet_group", "default"),
    ("aws_iam_role", "AWSReservedSSO_*"),
    ("aws_iam_role", "AWSServiceRoleFor*"),
    ("aws_security_group", "default"),
    ("aws_kms_alias", "alias/aws/*"),
    ("aws_iam_policy", "arn:*:iam::aws:policy/*"),
    ("aws_iam_service_linked_role", "*"),
    ("aws_apprunner_auto_scaling_configuration_version", "DefaultConfiguration"),
    ("aws_athena_data_catalog", "AwsDataCatalog"),
    ("aws_backup_vault", "Default"),
    ("aws_codedeploy_deployment_config", "CodeDeployDefault.*"),
    ("aws_db_option_group", "default:*"),
    ("aws_ec2_managed_prefix_list", "arn:*:aws:prefix-list/*"),
    ("aws_ecs_capacity_provider", "FARGATE"),
    ("aws_ecs_capacity_provider", "FARGATE_SPOT"),
    ("aws_elasticache_parameter_group", "default.*"),
    ("aws_elasticache_subnet_group", "default"),
    ("aws_elasticache_user", "default"),
    ("aws_memorydb_acl", "open-access"),
    ("aws_memorydb_parameter_group", "default.*"),
    ("aws_memorydb_subnet_group", "default"),
    ("aws_memorydb_user", "default"),
    ("aws_rds_cluster_parameter_group", "default.*"),
    ("aws_redshift_parameter_group", "default.*"),
    ("aws_redshift_subnet_group", "default"),
    ("aws_route53_resolver_rule", "rslvr-autodefined-*"),
    ("aws_scheduler_schedule_group", "default"),
    ("aws_secretsmanager_secret", "*!*"),
    ("aws_ssm_document", "AWS-*"),
    ("aws_xray_sampling_rule", "Default"),
    ("rds:snapshot", "arn:*:snapshot:rds:*"),
    ("rds:cluster-snapshot", "arn:*:cluster-snapshot:rds:*"),
    ("route53resolver:autodefined-rule", "*"),
    ("aws_xray_group", "Default"),
    ("azurerm_mssql_database", "master"),
    ("azurerm_resource_group", "NetworkWatcherRG"),
    ("microsoft.network/networkwatchers", "*"),
    ("google_compute_network", "default"),
    ("google_compute_subnetwork", "default"),
    ("google_compute_firewall", "default-allow-*"),
    ("google_compute_route", "default-route-*"),
    ("google_service_account", "*-compute@developer.gserviceaccount.com"),
    ("google_logging_project_sink", "_Default"),
    ("google_logging_project_sink", "_Required"),
    ("logging.googleapis.com/Log*", "_Default"),
    ("logging.googleapis.com/Log*", "_Required"),
    ("kubernetes_namespace_v1", "default"),
    ("kubernetes_namespace_v1", "kube-node-lease"),
    ("kubernetes_namespace_v1", "kube-public"),
    ("kubernetes_namespace_v1", "kube-system"),
    ("kubernetes_cluster_role*", "system:*"),
    ("kubernetes_*role*", "kubeadm:*"),
    ("kubernetes_role*", "kube-*/system:*"),
    ("kubernetes_config_map_v1", "kube-root-ca.crt"),
    ("kubernetes_config_map_v1", "kube-public/cluster-info"),
    ("kubernetes_config_map_v1", "kube-system/extension-apiserver-authentication"),
    ("kubernetes_config_map_v1", "kube-system/kube-apiserver-legacy-service-account-token-tracking"),
    ("kubernetes_*", "kube-system/coredns"),
    ("kubernetes_*", "kube-system/kube-dns"),
    ("kubernetes_*", "kube-system/kube-proxy"),
    ("kubernetes_service_account_v1", "default"),
    ("kubernetes_service_account_v1", "kube-system/*-controller"),
    ("kubernetes_service_v1", "default/kubernetes"),
    ("kubernetes_priority_class_v1", "system-*"),
    ("Endpoints", "*"),
    ("EndpointSlice", "default/kubernetes"),
    ("Event", "*"),
    ("Lease", "*"),
    ("Node", "*"),
];

/// A tag or label, its value or `*`, and the controller that it shows to own the object.
#[rustfmt::skip]
pub const CONTROLLER_LABELS: &[(&str, &str, &str)] = &[
    ("addonmanager.kubernetes.io/mode", "*", "the addon manager"),
    ("app.kubernetes.io/managed-by", "Helm", "Helm"),
    ("argocd.argoproj.io/instance", "*", "Argo CD"),
    ("aws:autoscaling:groupName", "*", "an Auto Scaling group"),
    ("aws:backup:source-resource", "*", "AWS Backup"),
    ("aws:cloudformation:stack-name", "*", "CloudFormation"),
    ("aws:dlm:lifecycle-policy-id", "*", "a lifecycle policy"),
    ("aws:eks:cluster-name", "*", "EKS"),
    ("eks.amazonaws.com/component", "*", "EKS"),
    ("elbv2.k8s.aws/cluster", "*", "the load balancer controller"),
    ("goog-gke-node", "*", "GKE"),
    ("karpenter.sh/nodepool", "*", "Karpenter"),
    ("kubernetes.io/bootstrapping", "rbac-defaults", "the API server"),
    ("kubernetes.io/created-for/pvc/name", "*", "a volume provisioner"),
    ("kustomize.toolkit.fluxcd.io/name", "*", "Flux"),
    ("kubernetes.io-created-for-pvc-name", "*", "a volume provisioner"),
    ("owner", "helm", "Helm"),
];

/// Attributes by which a listed object says that it is a default one.
pub const DEFAULT_FLAGS: &[&str] = &["default", "is_default", "default_for_az"];
