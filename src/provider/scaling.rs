//! Sizes and counts that a platform changes by itself, once the stack lets it.

pub struct Scaled {
    /// A final `*` stands for any ending.
    pub resource_type: &'static str,
    /// With `[]` for a position.
    pub attribute: &'static str,
    pub scaler: Scaler,
}

/// What switches the scaling on. In a field's name, a dot leads into a block.
pub enum Scaler {
    /// One of the resource's own fields is set, and the value only ever grows.
    Growth(&'static [&'static str]),
    /// One of the resource's own fields is set.
    Own(&'static [&'static str]),
    /// Another resource names this one.
    Other {
        resource_type: &'static str,
        /// Its field that is this resource's `name`, or ends in a slash and that name.
        target: &'static str,
        /// Its field that must end in this text, where it can scale several things.
        only_with: Option<(&'static str, &'static str)>,
    },
}

const fn scaled(resource_type: &'static str, attribute: &'static str, scaler: Scaler) -> Scaled {
    Scaled {
        resource_type,
        attribute,
        scaler,
    }
}

const fn by(resource_type: &'static str, target: &'static str) -> Scaler {
    Scaler::Other {
        resource_type,
        target,
        only_with: None,
    }
}

const fn by_target(dimension: &'static str) -> Scaler {
    Scaler::Other {
        resource_type: "aws_appautoscaling_target",
        target: "resource_id",
        only_with: Some(("scalable_dimension", dimension)),
    }
}

const fn by_pod_autoscaler(kind: &'static str) -> Scaler {
    Scaler::Other {
        resource_type: "kubernetes_horizontal_pod_autoscaler*",
        target: "spec.scale_target_ref.name",
        only_with: Some(("spec.scale_target_ref.kind", kind)),
    }
}

#[rustfmt::skip]
pub const SCALED: &[Scaled] = &[
    scaled("aws_autoscaling_group", "desired_capacity", by("aws_autoscaling_policy", "autoscaling_group_name")),
    scaled("aws_autoscaling_group", "desired_capacity", by("aws_autoscaling_schedule", "autoscaling_group_name")),
    scaled("aws_db_instance", "allocated_storage", Scaler::Growth(&["max_allocated_storage"])),
    scaled("aws_dynamodb_table", "read_capacity", by_target("table:ReadCapacityUnits")),
    scaled("aws_dynamodb_table", "write_capacity", by_target("table:WriteCapacityUnits")),
    scaled("aws_ecs_service", "desired_count", by_target("service:DesiredCount")),
    scaled("azurerm_kubernetes_cluster", "default_node_pool[].node_count", Scaler::Own(&["default_node_pool.auto_scaling_enabled", "default_node_pool.enable_auto_scaling"])),
    scaled("azurerm_kubernetes_cluster_node_pool", "node_count", Scaler::Own(&["auto_scaling_enabled", "enable_auto_scaling"])),
    scaled("azurerm_linux_virtual_machine_scale_set", "instances", by("azurerm_monitor_autoscale_setting", "target_resource_id")),
    scaled("azurerm_windows_virtual_machine_scale_set", "instances", by("azurerm_monitor_autoscale_setting", "target_resource_id")),
    scaled("azurerm_mysql_flexible_server", "storage[].size_gb", Scaler::Growth(&["storage.auto_grow_enabled"])),
    scaled("azurerm_postgresql_flexible_server", "storage_mb", Scaler::Growth(&["auto_grow_enabled"])),
    scaled("google_compute_instance_group_manager", "target_size", by("google_compute_autoscaler", "target")),
    scaled("google_compute_region_instance_group_manager", "target_size", by("google_compute_region_autoscaler", "target")),
    scaled("google_container_node_pool", "node_count", Scaler::Own(&["autoscaling"])),
    scaled("google_sql_database_instance", "settings[].disk_size", Scaler::Growth(&["settings.disk_autoresize"])),
    scaled("kubernetes_deployment*", "spec[].replicas", by_pod_autoscaler("Deployment")),
    scaled("kubernetes_stateful_set*", "spec[].replicas", by_pod_autoscaler("StatefulSet")),
];
