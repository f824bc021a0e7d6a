//! Objects that are inside another resource, as a root volume is in its instance.

use crate::model::Value;

/// A place in a resource that has the ids of other objects.
pub struct Holding {
    holder_type: &'static str,
    /// The path to the ids, without positions.
    pub path: &'static str,
    /// The [`family`](super::family) of the objects with those ids.
    pub family: &'static str,
    pub hold: Hold,
}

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

impl Holding {
    /// The holdings of one resource type.
    pub fn of(resource_type: &str) -> impl Iterator<Item = &'static Holding> {
        HOLDINGS
            .iter()
            .filter(move |holding| holding.holder_type == resource_type)
    }
}

const fn holding(
    holder_type: &'static str,
    path: &'static str,
    family: &'static str,
    hold: Hold,
) -> Holding {
    Holding {
        holder_type,
        path,
        family,
        hold,
    }
}

#[rustfmt::skip]
const HOLDINGS: &[Holding] = &[
    holding("aws_db_instance", "master_user_secret.secret_arn", "aws_secretsmanager_secret", Hold::AsDefault),
    holding("aws_dynamodb_table", "replica.arn", "aws_dynamodb_table", Hold::IfDeclared),
    holding("aws_efs_mount_target", "network_interface_id", "aws_network_interface", Hold::Always),
    holding("aws_eks_cluster", "vpc_config.cluster_security_group_id", "aws_security_group", Hold::AsDefault),
    holding("aws_eks_node_group", "resources.autoscaling_groups.name", "aws_autoscaling_group", Hold::AsDefault),
    holding("aws_instance", "ebs_block_device.volume_id", "aws_ebs_volume", Hold::IfDeclaredOrLaunched),
    holding("aws_instance", "primary_network_interface_id", "aws_network_interface", Hold::Always),
    holding("aws_instance", "root_block_device.volume_id", "aws_ebs_volume", Hold::Always),
    holding("aws_nat_gateway", "network_interface_id", "aws_network_interface", Hold::Always),
    holding("aws_rds_cluster", "master_user_secret.secret_arn", "aws_secretsmanager_secret", Hold::AsDefault),
    holding("aws_security_group_rule", "security_group_rule_id", "aws_vpc_security_group_ingress_rule", Hold::Always),
    holding("aws_spot_instance_request", "root_block_device.volume_id", "aws_ebs_volume", Hold::Always),
    holding("aws_spot_instance_request", "spot_instance_id", "aws_instance", Hold::Always),
    holding("aws_vpc", "default_network_acl_id", "aws_network_acl", Hold::AsDefault),
    holding("aws_vpc", "default_route_table_id", "aws_route_table", Hold::AsDefault),
    holding("aws_vpc", "default_security_group_id", "aws_security_group", Hold::AsDefault),
    holding("aws_vpc_endpoint", "network_interface_ids", "aws_network_interface", Hold::Always),
    holding("azurerm_kubernetes_cluster", "node_resource_group_id", "azurerm_resource_group", Hold::AsDefault),
    holding("azurerm_linux_virtual_machine", "os_disk.id", "azurerm_managed_disk", Hold::Always),
    holding("azurerm_private_endpoint", "network_interface.id", "azurerm_network_interface", Hold::Always),
    holding("azurerm_virtual_machine", "storage_data_disk.managed_disk_id", "azurerm_managed_disk", Hold::IfDeclared),
    holding("azurerm_virtual_machine", "storage_os_disk.managed_disk_id", "azurerm_managed_disk", Hold::Always),
    holding("azurerm_virtual_network", "subnet.id", "azurerm_subnet", Hold::IfDeclared),
    holding("azurerm_windows_virtual_machine", "os_disk.id", "azurerm_managed_disk", Hold::Always),
    holding("google_compute_instance", "boot_disk.source", "google_compute_disk", Hold::Always),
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
