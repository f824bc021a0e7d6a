//! What clouds and clusters do to objects by themselves: upgrades, and tags of their own.

/// A resource type whose platform moves it to newer versions.
pub struct SelfUpgrading {
    pub resource_type: &'static str,
    /// The attributes that hold a version, with `[]` for a position.
    pub versions: &'static [&'static str],
    pub switch: Switch,
    pub reach: UpgradeLimit,
}

/// What shows that automatic upgrades are on.
pub enum Switch {
    /// They cannot be switched off.
    Always,
    /// Any of these attributes is set.
    Attribute(&'static [&'static str]),
    /// An instance of this cluster has [`MINOR_UPGRADES`] on.
    OnInstances,
}

/// How far an automatic upgrade goes.
#[derive(Clone, Copy)]
pub enum UpgradeLimit {
    /// From 15.4 to 15.7, or from 8.0.35 to 8.0.39, but not to 16.1 or 8.4.3.
    Patch,
    /// From 1.29.4 to 1.30.1 too.
    Minor,
    Any,
}

pub const MINOR_UPGRADES: &str = "auto_minor_version_upgrade";

/// The attribute by which a cluster and its instances name the cluster.
pub const CLUSTER_NAME: &str = "cluster_identifier";

/// The value of a switch that keeps upgrades to [`UpgradeLimit::Patch`].
pub const PATCH_CHANNEL: &str = "patch";

const fn engine(resource_type: &'static str, switch: Switch) -> SelfUpgrading {
    SelfUpgrading {
        resource_type,
        versions: &[
            "engine_version",
            "engine_version_actual",
            "engine_patch_version",
        ],
        switch,
        reach: UpgradeLimit::Patch,
    }
}

const OWN_FLAG: Switch = Switch::Attribute(&[MINOR_UPGRADES]);

pub const SELF_UPGRADING: &[SelfUpgrading] = &[
    engine("aws_db_instance", OWN_FLAG),
    engine("aws_dms_replication_instance", OWN_FLAG),
    engine("aws_docdb_cluster", Switch::OnInstances),
    engine("aws_docdb_cluster_instance", OWN_FLAG),
    engine("aws_elasticache_cluster", OWN_FLAG),
    engine("aws_elasticache_replication_group", OWN_FLAG),
    engine("aws_memorydb_cluster", OWN_FLAG),
    engine("aws_mq_broker", OWN_FLAG),
    engine("aws_neptune_cluster", Switch::OnInstances),
    engine("aws_neptune_cluster_instance", OWN_FLAG),
    engine("aws_rds_cluster", Switch::OnInstances),
    engine("aws_rds_cluster_instance", OWN_FLAG),
    SelfUpgrading {
        resource_type: "aws_eks_cluster",
        versions: &["platform_version"],
        switch: Switch::Always,
        reach: UpgradeLimit::Any,
    },
    SelfUpgrading {
        resource_type: "azurerm_kubernetes_cluster",
        versions: &[
            "kubernetes_version",
            "current_kubernetes_version",
            "default_node_pool[].orchestrator_version",
        ],
        switch: Switch::Attribute(&["automatic_upgrade_channel", "automatic_channel_upgrade"]),
        reach: UpgradeLimit::Minor,
    },
    SelfUpgrading {
        resource_type: "google_container_cluster",
        versions: &["master_version", "node_version", "node_pool[].version"],
        switch: Switch::Always,
        reach: UpgradeLimit::Minor,
    },
    SelfUpgrading {
        resource_type: "google_container_node_pool",
        versions: &["version"],
        switch: Switch::Attribute(&["management[0].auto_upgrade"]),
        reach: UpgradeLimit::Minor,
    },
    SelfUpgrading {
        resource_type: "google_sql_database_instance",
        versions: &["maintenance_version"],
        switch: Switch::Always,
        reach: UpgradeLimit::Minor,
    },
];

/// The values of a switch that say that versions stay as they are.
pub const SWITCHED_OFF: &[&str] = &["", "false", "no", "none", "node-image"];

/// Endings of the names of the maps that hold tags.
pub const TAG_MAPS: &[&str] = &["tags", "tags_all", "labels", "annotations"];

/// The keys that only a platform writes, by how the resource type starts. A final `*` stands for any ending.
///
/// Keys that people write for a platform to read, such as `kubernetes.io/role/elb`, do not belong here.
pub const PLATFORM_TAGS: &[(&str, &[&str])] = &[
    (
        "aws",
        &[
            "aws:*",
            "AmazonECSManaged",
            "elasticbeanstalk:*",
            "eks:cluster-name",
            "eks:nodegroup-name",
            "FMManaged",
            "LogDeliveryEnabled",
        ],
    ),
    (
        "azurerm_",
        &[
            "aks-managed-*",
            "hidden-link:*",
            "hidden-related:*",
            "ms-resource-usage",
        ],
    ),
    (
        "google_",
        &[
            "goog-composer-*",
            "goog-dataproc-*",
            "goog-gke-*",
            "goog-k8s-*",
            "goog-managed-by",
            "run.googleapis.com/ingress-status",
            "run.googleapis.com/operation-id",
            "run.googleapis.com/urls",
        ],
    ),
    // Many providers manage namespaces.
    ("", &["kubernetes.io/metadata.name"]),
    (
        "kubernetes_",
        &[
            "autopilot.gke.io/*",
            "cloud.google.com/neg-status",
            "deployment.kubernetes.io/revision",
            "field.cattle.io/publicEndpoints",
            "lifecycle.cattle.io/*",
            "openshift.io/sa.scc.*",
            "pv.kubernetes.io/*",
        ],
    ),
];
