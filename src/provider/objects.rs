//! What listings call the objects that Terraform has types for, and which objects nobody made.

/// How an import id is spelled, given an ARN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    Arn,
    /// What follows the ARN's resource prefix.
    Rest,
    /// The last part of the ARN, as for an IAM role under a path.
    Last,
    /// The URL that the region, account and name make.
    QueueUrl,
}

use Spelling::{Arn, Last, QueueUrl, Rest};

/// An ARN's service and the prefix of its resource part, with the type and its import id. The first match counts.
pub const ARNS: &[(&str, &str, &str, Spelling)] = &[
    ("acm", "certificate/", "aws_acm_certificate", Arn),
    ("athena", "workgroup/", "aws_athena_workgroup", Rest),
    (
        "cloudfront",
        "distribution/",
        "aws_cloudfront_distribution",
        Rest,
    ),
    ("cloudtrail", "trail/", "aws_cloudtrail", Arn),
    ("cloudwatch", "alarm:", "aws_cloudwatch_metric_alarm", Rest),
    ("codebuild", "project/", "aws_codebuild_project", Rest),
    ("cognito-idp", "userpool/", "aws_cognito_user_pool", Rest),
    ("dynamodb", "table/", "aws_dynamodb_table", Rest),
    ("ec2", "elastic-ip/", "aws_eip", Rest),
    ("ec2", "instance/", "aws_instance", Rest),
    ("ec2", "internet-gateway/", "aws_internet_gateway", Rest),
    ("ec2", "launch-template/", "aws_launch_template", Rest),
    ("ec2", "natgateway/", "aws_nat_gateway", Rest),
    ("ec2", "network-acl/", "aws_network_acl", Rest),
    ("ec2", "network-interface/", "aws_network_interface", Rest),
    ("ec2", "route-table/", "aws_route_table", Rest),
    ("ec2", "security-group/", "aws_security_group", Rest),
    ("ec2", "subnet/", "aws_subnet", Rest),
    ("ec2", "volume/", "aws_ebs_volume", Rest),
    ("ec2", "vpc-endpoint/", "aws_vpc_endpoint", Rest),
    ("ec2", "vpc/", "aws_vpc", Rest),
    ("ecr", "repository/", "aws_ecr_repository", Rest),
    ("ecs", "cluster/", "aws_ecs_cluster", Rest),
    ("ecs", "service/", "aws_ecs_service", Rest),
    ("ecs", "task-definition/", "aws_ecs_task_definition", Arn),
    ("eks", "cluster/", "aws_eks_cluster", Rest),
    (
        "elasticfilesystem",
        "file-system/",
        "aws_efs_file_system",
        Rest,
    ),
    ("elasticloadbalancing", "listener/", "aws_lb_listener", Arn),
    ("elasticloadbalancing", "loadbalancer/app/", "aws_lb", Arn),
    ("elasticloadbalancing", "loadbalancer/net/", "aws_lb", Arn),
    (
        "elasticloadbalancing",
        "targetgroup/",
        "aws_lb_target_group",
        Arn,
    ),
    ("events", "event-bus/", "aws_cloudwatch_event_bus", Rest),
    ("events", "rule/", "aws_cloudwatch_event_rule", Rest),
    ("iam", "group/", "aws_iam_group", Last),
    ("iam", "instance-profile/", "aws_iam_instance_profile", Last),
    ("iam", "policy/", "aws_iam_policy", Arn),
    ("iam", "role/", "aws_iam_role", Last),
    ("iam", "user/", "aws_iam_user", Last),
    ("kinesis", "stream/", "aws_kinesis_stream", Rest),
    ("kms", "key/", "aws_kms_key", Rest),
    ("lambda", "function:", "aws_lambda_function", Rest),
    ("logs", "log-group:", "aws_cloudwatch_log_group", Rest),
    ("rds", "cluster:", "aws_rds_cluster", Rest),
    ("rds", "db:", "aws_db_instance", Rest),
    ("rds", "pg:", "aws_db_parameter_group", Rest),
    ("rds", "subgrp:", "aws_db_subnet_group", Rest),
    ("route53", "hostedzone/", "aws_route53_zone", Rest),
    ("s3", "", "aws_s3_bucket", Rest),
    (
        "secretsmanager",
        "secret:",
        "aws_secretsmanager_secret",
        Arn,
    ),
    ("sns", "", "aws_sns_topic", Arn),
    ("sqs", "", "aws_sqs_queue", QueueUrl),
    ("states", "stateMachine:", "aws_sfn_state_machine", Arn),
];

/// Azure's types, in the letter case that an import id needs. Those that map to several types are left out.
pub const AZURE_TYPES: &[(&str, &str)] = &[
    ("Microsoft.Compute/disks", "azurerm_managed_disk"),
    (
        "Microsoft.ContainerRegistry/registries",
        "azurerm_container_registry",
    ),
    (
        "Microsoft.ContainerService/managedClusters",
        "azurerm_kubernetes_cluster",
    ),
    ("Microsoft.KeyVault/vaults", "azurerm_key_vault"),
    (
        "Microsoft.ManagedIdentity/userAssignedIdentities",
        "azurerm_user_assigned_identity",
    ),
    (
        "Microsoft.Network/networkInterfaces",
        "azurerm_network_interface",
    ),
    (
        "Microsoft.Network/networkSecurityGroups",
        "azurerm_network_security_group",
    ),
    ("Microsoft.Network/publicIPAddresses", "azurerm_public_ip"),
    ("Microsoft.Network/routeTables", "azurerm_route_table"),
    (
        "Microsoft.Network/virtualNetworks",
        "azurerm_virtual_network",
    ),
    (
        "Microsoft.OperationalInsights/workspaces",
        "azurerm_log_analytics_workspace",
    ),
    (
        "Microsoft.ServiceBus/namespaces",
        "azurerm_servicebus_namespace",
    ),
    ("Microsoft.Sql/servers", "azurerm_mssql_server"),
    (
        "Microsoft.Storage/storageAccounts",
        "azurerm_storage_account",
    ),
];

/// Google's asset types whose import id is the asset's name without its service.
pub const GOOGLE_TYPES: &[(&str, &str)] = &[
    (
        "artifactregistry.googleapis.com/Repository",
        "google_artifact_registry_repository",
    ),
    ("bigquery.googleapis.com/Dataset", "google_bigquery_dataset"),
    ("compute.googleapis.com/Firewall", "google_compute_firewall"),
    ("compute.googleapis.com/Instance", "google_compute_instance"),
    ("compute.googleapis.com/Network", "google_compute_network"),
    ("compute.googleapis.com/Router", "google_compute_router"),
    (
        "compute.googleapis.com/Subnetwork",
        "google_compute_subnetwork",
    ),
    (
        "pubsub.googleapis.com/Subscription",
        "google_pubsub_subscription",
    ),
    ("pubsub.googleapis.com/Topic", "google_pubsub_topic"),
    ("storage.googleapis.com/Bucket", "google_storage_bucket"),
];

/// Kubernetes kinds of the core API groups. The import id is `namespace/name`, or the name.
pub const KUBERNETES_KINDS: &[(&str, &str)] = &[
    ("ClusterRole", "kubernetes_cluster_role_v1"),
    ("ClusterRoleBinding", "kubernetes_cluster_role_binding_v1"),
    ("ConfigMap", "kubernetes_config_map_v1"),
    ("CronJob", "kubernetes_cron_job_v1"),
    ("DaemonSet", "kubernetes_daemon_set_v1"),
    ("Deployment", "kubernetes_deployment_v1"),
    (
        "HorizontalPodAutoscaler",
        "kubernetes_horizontal_pod_autoscaler_v2",
    ),
    ("Ingress", "kubernetes_ingress_v1"),
    ("IngressClass", "kubernetes_ingress_class_v1"),
    ("Job", "kubernetes_job_v1"),
    ("LimitRange", "kubernetes_limit_range_v1"),
    ("Namespace", "kubernetes_namespace_v1"),
    ("NetworkPolicy", "kubernetes_network_policy_v1"),
    ("PersistentVolume", "kubernetes_persistent_volume_v1"),
    (
        "PersistentVolumeClaim",
        "kubernetes_persistent_volume_claim_v1",
    ),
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

/// Other names of types, less any `_v1` and `default_`.
pub const TYPE_ALIASES: &[(&str, &str)] = &[
    ("aws_alb", "aws_lb"),
    ("aws_alb_listener", "aws_lb_listener"),
    ("aws_alb_target_group", "aws_lb_target_group"),
    (
        "aws_cloudwatch_composite_alarm",
        "aws_cloudwatch_metric_alarm",
    ),
    ("aws_docdb_cluster", "aws_rds_cluster"),
    ("aws_iam_service_linked_role", "aws_iam_role"),
    ("aws_kms_external_key", "aws_kms_key"),
    ("aws_kms_replica_key", "aws_kms_key"),
    ("aws_neptune_cluster", "aws_rds_cluster"),
    ("aws_rds_cluster_instance", "aws_db_instance"),
    (
        "google_compute_instance_from_template",
        "google_compute_instance",
    ),
    ("kubernetes_daemonset", "kubernetes_daemon_set"),
];

/// Endings of types that configure an object and borrow its id, and so do not manage it.
pub const ATTACHMENT_ENDINGS: &[&str] = &[
    "_acl",
    "_association",
    "_attachment",
    "_configuration",
    "_customer_managed_key",
    "_iam_binding",
    "_iam_member",
    "_iam_policy",
    "_network_rules",
    "_notification",
    "_versioning",
    "bucket_policy",
    "queue_policy",
    "topic_policy",
    "_public_access_block",
];

/// Fields of a resource identity that say where an object is, not which.
pub const SCOPE_FIELDS: &[&str] = &["account_id", "region", "api_version"];

/// Patterns of a type and an id or name that the platform makes by itself.
pub const BUILT_IN: &[(&str, &str)] = &[
    ("aws_athena_workgroup", "primary"),
    ("aws_cloudwatch_event_bus", "default"),
    ("aws_db_parameter_group", "default.*"),
    ("aws_db_subnet_group", "default"),
    ("aws_iam_role", "AWSReservedSSO_*"),
    ("aws_iam_role", "AWSServiceRoleFor*"),
    ("aws_security_group", "default"),
    ("*", "arn:*:alias/aws/*"),
    ("microsoft.network/networkwatchers", "*"),
    ("google_compute_network", "default"),
    ("google_compute_subnetwork", "default"),
    ("google_compute_firewall", "default-allow-*"),
    ("compute.googleapis.com/Route", "default-route-*"),
    (
        "iam.googleapis.com/ServiceAccount",
        "*-compute@developer.gserviceaccount.com",
    ),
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
    (
        "kubernetes_config_map_v1",
        "kube-system/extension-apiserver-authentication",
    ),
    (
        "kubernetes_config_map_v1",
        "kube-system/kube-apiserver-legacy-service-account-token-tracking",
    ),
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

/// A tag or label, a pattern of its value, and the controller that it shows to own the object.
pub const CONTROLLER_LABELS: &[(&str, &str, &str)] = &[
    ("addonmanager.kubernetes.io/mode", "*", "the addon manager"),
    ("app.kubernetes.io/managed-by", "Helm", "Helm"),
    ("argocd.argoproj.io/instance", "*", "Argo CD"),
    ("aws:autoscaling:groupName", "*", "an Auto Scaling group"),
    ("aws:cloudformation:stack-name", "*", "CloudFormation"),
    ("aws:eks:cluster-name", "*", "EKS"),
    ("eks.amazonaws.com/component", "*", "EKS"),
    ("elbv2.k8s.aws/cluster", "*", "the load balancer controller"),
    ("goog-gke-node", "*", "GKE"),
    ("karpenter.sh/nodepool", "*", "Karpenter"),
    (
        "kubernetes.io/bootstrapping",
        "rbac-defaults",
        "the API server",
    ),
    (
        "kubernetes.io/created-for/pvc/name",
        "*",
        "a volume provisioner",
    ),
    ("kustomize.toolkit.fluxcd.io/name", "*", "Flux"),
    ("owner", "helm", "Helm"),
];

/// Attributes by which a listed object says that it is a default one.
pub const DEFAULT_FLAGS: &[&str] = &["default", "is_default", "default_for_az"];
