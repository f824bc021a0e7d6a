//! Settings that can be written in two places: inside the resource that *holds* them, or as a
//! resource of their own, a *part*. A security group holds `ingress`, and a rule resource is a part.
//!
//! In a type, `*` stands for any text. Where holder and part both have one, it is the same text.

/// A holder's field, and the part's field that has the same value. A dot leads into a block.
pub type FieldPair = (&'static str, &'static str);

/// An attribute of some holder types, and a type of part that can manage it too.
pub struct SharedSetting {
    pub holders: &'static [&'static str],
    /// The holder's attribute.
    pub attribute: &'static str,
    pub part: &'static str,
    /// A field and its value, where only some parts of the type belong to this attribute. `false`
    /// and null are `""`.
    pub only_with: Option<(&'static str, &'static str)>,
    pub link: Link,
    pub form: Form,
}

/// How a part names its holder.
#[derive(Clone, Copy)]
pub enum Link {
    Field(FieldPair),
    /// The part's id is the holder's and two more segments, as all of Azure's are.
    ParentId,
    /// Both have the same arguments, apart from these.
    AllBut(&'static [&'static str]),
}

/// How much of the attribute a part is.
#[derive(Clone, Copy)]
pub enum Form {
    /// Strings of a list, which this field of the part has.
    Values(&'static str),
    /// An object of a list.
    Element(&'static [FieldPair]),
    /// The same, where the holder joins the rules that differ only in their `sources`.
    Rule {
        fields: &'static [FieldPair],
        sources: &'static [FieldPair],
    },
    /// An entry of a map, which the part has as `key` and `value`.
    Entry,
    /// Members of a role in a Google IAM policy.
    Grants,
    /// All of it, as the same text in this field.
    Document(&'static str),
    /// All of it, with the same values in these fields but in another shape.
    Whole(&'static [&'static str]),
    /// The same, where the holder has no place for some of the values.
    Outline(&'static [&'static str]),
}

impl Form {
    pub fn is_whole(self) -> bool {
        matches!(self, Form::Document(_) | Form::Whole(_) | Form::Outline(_))
    }
}

const fn setting(
    holders: &'static [&'static str],
    attribute: &'static str,
    part: &'static str,
    link: Link,
    form: Form,
) -> SharedSetting {
    SharedSetting {
        holders,
        attribute,
        part,
        only_with: None,
        link,
        form,
    }
}

impl SharedSetting {
    const fn only_with(mut self, field: &'static str, value: &'static str) -> SharedSetting {
        self.only_with = Some((field, value));
        self
    }
}

const fn by(holder: &'static str, part: &'static str) -> Link {
    Link::Field((holder, part))
}

const fn of_bucket(attribute: &'static str, part: &'static str, form: Form) -> SharedSetting {
    setting(&[BUCKET], attribute, part, by("bucket", "bucket"), form)
}

pub const BUCKET: &str = "aws_s3_bucket";
const GROUPS: &[&str] = &["aws_security_group", "aws_default_security_group"];
const ACLS: &[&str] = &["aws_network_acl", "aws_default_network_acl"];
const ROUTE_TABLES: &[&str] = &["aws_route_table", "aws_default_route_table"];
const ROLE: &[&str] = &["aws_iam_role"];
const SCALING_GROUP: &[&str] = &["aws_autoscaling_group"];
const ENDPOINT: &[&str] = &["aws_vpc_endpoint"];
const QUEUE: &[&str] = &["aws_sqs_queue"];
const ATTACHMENT: &[&str] = &["aws_iam_policy_attachment"];
const GOOGLE_POLICY: &[&str] = &["google_*_iam_policy"];

const TO_GROUP: Link = by("id", "security_group_id");
const TO_SCALING_GROUP: Link = by("name", "autoscaling_group_name");
const TO_ENDPOINT: Link = by("id", "vpc_endpoint_id");
const TO_POLICY: Link = by("policy_arn", "policy_arn");
const TO_GOOGLE_BINDING: Link = Link::AllBut(&["id", "etag", "member", "members"]);
const TO_GOOGLE_POLICY: Link = Link::AllBut(&[
    "id",
    "etag",
    "member",
    "members",
    "role",
    "condition",
    "policy_data",
]);

#[rustfmt::skip]
const VPC_RULE: Form = Form::Rule {
    fields: &[("protocol", "ip_protocol"), ("from_port", "from_port"), ("to_port", "to_port"), ("description", "description")],
    sources: &[
        ("cidr_blocks", "cidr_ipv4"), ("ipv6_cidr_blocks", "cidr_ipv6"), ("prefix_list_ids", "prefix_list_id"),
        ("security_groups", "referenced_security_group_id"), ("self", "self"),
    ],
};

#[rustfmt::skip]
const GROUP_RULE: Form = Form::Rule {
    fields: &[("protocol", "protocol"), ("from_port", "from_port"), ("to_port", "to_port"), ("description", "description")],
    sources: &[
        ("cidr_blocks", "cidr_blocks"), ("ipv6_cidr_blocks", "ipv6_cidr_blocks"), ("prefix_list_ids", "prefix_list_ids"),
        ("security_groups", "source_security_group_id"), ("self", "self"),
    ],
};

#[rustfmt::skip]
const ACL_RULE: Form = Form::Element(&[
    ("protocol", "protocol"), ("rule_no", "rule_number"), ("action", "rule_action"), ("from_port", "from_port"),
    ("to_port", "to_port"), ("cidr_block", "cidr_block"), ("ipv6_cidr_block", "ipv6_cidr_block"),
]);

/// Pairs of fields that have one name in holder and part, after those that have two.
macro_rules! element {
    ($($pair:expr),*; $($name:literal)*) => { Form::Element(&[$($pair,)* $(($name, $name)),*]) };
}

const ROUTE: Form = element!(
    ("cidr_block", "destination_cidr_block"), ("ipv6_cidr_block", "destination_ipv6_cidr_block");
    "destination_prefix_list_id" "carrier_gateway_id" "core_network_arn" "egress_only_gateway_id"
    "gateway_id" "local_gateway_id" "nat_gateway_id" "network_interface_id" "transit_gateway_id"
    "vpc_endpoint_id" "vpc_peering_connection_id"
);

const SCALING_TAG: Form = Form::Element(&[("key", "tag.key"), ("value", "tag.value")]);

const AZURE_RULE: Form = element!(;
    "protocol" "name" "access" "direction" "priority" "description" "source_address_prefix"
    "source_address_prefixes" "source_port_range" "source_port_ranges"
    "source_application_security_group_ids" "destination_address_prefix"
    "destination_address_prefixes" "destination_port_range" "destination_port_ranges"
    "destination_application_security_group_ids"
);

const AZURE_ROUTE: Form =
    element!(; "name" "address_prefix" "next_hop_type" "next_hop_in_ip_address");

const AZURE_ACCESS: Form = element!(;
    "object_id" "application_id" "certificate_permissions" "key_permissions" "secret_permissions"
    "storage_permissions"
);

const DATASET_ACCESS: Form = element!(;
    "role" "domain" "group_by_email" "iam_member" "special_group" "user_by_email" "view" "routine" "dataset"
);

#[rustfmt::skip]
pub const SHARED_SETTINGS: &[SharedSetting] = &[
    // Networks
    setting(GROUPS, "ingress", "aws_vpc_security_group_ingress_rule", TO_GROUP, VPC_RULE),
    setting(GROUPS, "egress", "aws_vpc_security_group_egress_rule", TO_GROUP, VPC_RULE),
    setting(GROUPS, "ingress", "aws_security_group_rule", TO_GROUP, GROUP_RULE).only_with("type", "ingress"),
    setting(GROUPS, "egress", "aws_security_group_rule", TO_GROUP, GROUP_RULE).only_with("type", "egress"),
    setting(ACLS, "ingress", "aws_network_acl_rule", by("id", "network_acl_id"), ACL_RULE).only_with("egress", ""),
    setting(ACLS, "egress", "aws_network_acl_rule", by("id", "network_acl_id"), ACL_RULE).only_with("egress", "true"),
    setting(ACLS, "subnet_ids", "aws_network_acl_association", by("id", "network_acl_id"), Form::Values("subnet_id")),
    setting(ROUTE_TABLES, "route", "aws_route", by("id", "route_table_id"), ROUTE),
    setting(ROUTE_TABLES, "propagating_vgws", "aws_vpn_gateway_route_propagation", by("id", "route_table_id"), Form::Values("vpn_gateway_id")),
    setting(ENDPOINT, "route_table_ids", "aws_vpc_endpoint_route_table_association", TO_ENDPOINT, Form::Values("route_table_id")),
    setting(ENDPOINT, "subnet_ids", "aws_vpc_endpoint_subnet_association", TO_ENDPOINT, Form::Values("subnet_id")),
    setting(ENDPOINT, "security_group_ids", "aws_vpc_endpoint_security_group_association", TO_ENDPOINT, Form::Values("security_group_id")),
    setting(ENDPOINT, "policy", "aws_vpc_endpoint_policy", TO_ENDPOINT, Form::Document("policy")),
    setting(&["aws_route53_zone"], "vpc", "aws_route53_zone_association", by("zone_id", "zone_id"), element!(; "vpc_id")),

    // IAM
    setting(ROLE, "managed_policy_arns", "aws_iam_role_policy_attachment", by("name", "role"), Form::Values("policy_arn")),
    setting(ROLE, "inline_policy", "aws_iam_role_policy", by("name", "role"), element!(; "name" "policy")),
    setting(&["aws_iam_role_policy_attachments_exclusive"], "policy_arns", "aws_iam_role_policy_attachment", by("role_name", "role"), Form::Values("policy_arn")),
    setting(&["aws_iam_role_policies_exclusive"], "policy_names", "aws_iam_role_policy", by("role_name", "role"), Form::Values("name")),
    setting(ATTACHMENT, "roles", "aws_iam_role_policy_attachment", TO_POLICY, Form::Values("role")),
    setting(ATTACHMENT, "users", "aws_iam_user_policy_attachment", TO_POLICY, Form::Values("user")),
    setting(ATTACHMENT, "groups", "aws_iam_group_policy_attachment", TO_POLICY, Form::Values("group")),

    // Compute
    setting(&["aws_instance"], "ebs_block_device", "aws_volume_attachment", by("id", "instance_id"), element!(; "device_name" "volume_id")),
    setting(&["aws_instance"], "vpc_security_group_ids", "aws_network_interface_sg_attachment", by("primary_network_interface_id", "network_interface_id"), Form::Values("security_group_id")),
    setting(SCALING_GROUP, "target_group_arns", "aws_autoscaling_attachment", TO_SCALING_GROUP, Form::Values("lb_target_group_arn")),
    setting(SCALING_GROUP, "load_balancers", "aws_autoscaling_attachment", TO_SCALING_GROUP, Form::Values("elb")),
    setting(SCALING_GROUP, "traffic_source", "aws_autoscaling_attachment", TO_SCALING_GROUP, Form::Element(&[("identifier", "lb_target_group_arn")])),
    setting(SCALING_GROUP, "tag", "aws_autoscaling_group_tag", TO_SCALING_GROUP, SCALING_TAG),
    setting(&["aws_elb"], "instances", "aws_elb_attachment", by("id", "elb"), Form::Values("instance")),
    setting(&["aws_rds_cluster"], "iam_roles", "aws_rds_cluster_role_association", by("id", "db_cluster_identifier"), Form::Values("role_arn")),

    // Tags
    setting(&["aws_*"], "tags", "aws_ec2_tag", by("id", "resource_id"), Form::Entry),
    setting(&["aws_ecs_*"], "tags", "aws_ecs_tag", by("arn", "resource_arn"), Form::Entry),
    setting(&["aws_dynamodb_table"], "tags", "aws_dynamodb_tag", by("arn", "resource_arn"), Form::Entry),
    setting(&["aws_transfer_*"], "tags", "aws_transfer_tag", by("arn", "resource_arn"), Form::Entry),
    setting(&["aws_secretsmanager_secret"], "tags", "aws_secretsmanager_tag", by("arn", "secret_id"), Form::Entry),

    // Policies of one object
    setting(QUEUE, "policy", "aws_sqs_queue_policy", by("url", "queue_url"), Form::Document("policy")),
    setting(QUEUE, "redrive_policy", "aws_sqs_queue_redrive_policy", by("url", "queue_url"), Form::Document("redrive_policy")),
    setting(QUEUE, "redrive_allow_policy", "aws_sqs_queue_redrive_allow_policy", by("url", "queue_url"), Form::Document("redrive_allow_policy")),
    setting(&["aws_sns_topic"], "policy", "aws_sns_topic_policy", by("arn", "arn"), Form::Document("policy")),
    setting(&["aws_kms_key"], "policy", "aws_kms_key_policy", by("key_id", "key_id"), Form::Document("policy")),
    setting(&["aws_secretsmanager_secret"], "policy", "aws_secretsmanager_secret_policy", by("arn", "secret_arn"), Form::Document("policy")),

    // Buckets
    of_bucket("versioning", "aws_s3_bucket_versioning", Form::Whole(&["versioning_configuration"])),
    of_bucket("policy", "aws_s3_bucket_policy", Form::Document("policy")),
    of_bucket("server_side_encryption_configuration", "aws_s3_bucket_server_side_encryption_configuration", Form::Outline(&["rule"])),
    of_bucket("lifecycle_rule", "aws_s3_bucket_lifecycle_configuration", Form::Outline(&["rule"])),
    of_bucket("cors_rule", "aws_s3_bucket_cors_configuration", Form::Outline(&["cors_rule"])),
    of_bucket("logging", "aws_s3_bucket_logging", Form::Whole(&["target_bucket", "target_prefix"])),
    of_bucket("website", "aws_s3_bucket_website_configuration", Form::Outline(&["index_document", "error_document", "redirect_all_requests_to", "routing_rules"])),
    of_bucket("website_domain", "aws_s3_bucket_website_configuration", Form::Whole(&["website_domain"])),
    of_bucket("website_endpoint", "aws_s3_bucket_website_configuration", Form::Whole(&["website_endpoint"])),
    of_bucket("replication_configuration", "aws_s3_bucket_replication_configuration", Form::Outline(&["role", "rule"])),
    of_bucket("object_lock_configuration", "aws_s3_bucket_object_lock_configuration", Form::Whole(&["object_lock_enabled", "rule"])),
    of_bucket("acceleration_status", "aws_s3_bucket_accelerate_configuration", Form::Whole(&["status"])),
    of_bucket("request_payer", "aws_s3_bucket_request_payment_configuration", Form::Whole(&["payer"])),
    of_bucket("grant", "aws_s3_bucket_acl", Form::Outline(&["access_control_policy"])),

    // Azure
    setting(&["azurerm_virtual_network"], "subnet", "azurerm_subnet", Link::ParentId, element!(; "name" "address_prefixes")),
    setting(&["azurerm_virtual_network"], "dns_servers", "azurerm_virtual_network_dns_servers", Link::ParentId, Form::Values("dns_servers")),
    setting(&["azurerm_network_security_group"], "security_rule", "azurerm_network_security_rule", Link::ParentId, AZURE_RULE),
    setting(&["azurerm_route_table"], "route", "azurerm_route", Link::ParentId, AZURE_ROUTE),
    setting(&["azurerm_route_table"], "subnets", "azurerm_subnet_route_table_association", by("id", "route_table_id"), Form::Values("subnet_id")),
    setting(&["azurerm_key_vault"], "access_policy", "azurerm_key_vault_access_policy", by("id", "key_vault_id"), AZURE_ACCESS),

    // Google
    setting(&["google_*_iam_binding"], "members", "google_*_iam_member", TO_GOOGLE_BINDING, Form::Values("member")),
    setting(GOOGLE_POLICY, "policy_data", "google_*_iam_member", TO_GOOGLE_POLICY, Form::Grants),
    setting(GOOGLE_POLICY, "policy_data", "google_*_iam_binding", TO_GOOGLE_POLICY, Form::Grants),
    setting(&["google_bigquery_dataset"], "access", "google_bigquery_dataset_access", by("dataset_id", "dataset_id"), DATASET_ACCESS),
    setting(&["google_compute_instance"], "attached_disk", "google_compute_attached_disk", by("id", "instance"), element!(; "device_name")),
    setting(&["google_compute_project_metadata"], "metadata", "google_compute_project_metadata_item", by("project", "project"), Form::Entry),

    // PostgreSQL
    setting(&["postgresql_role"], "roles", "postgresql_grant_role", by("name", "role"), Form::Values("grant_role")),
];

/// Types of which each resource writes all of one setting, with the fields that say whose. Two with
/// the same values there overwrite each other.
pub const SOLE_OWNERS: &[(&str, &[&str])] = &[
    ("aws_s3_bucket_*", &["bucket", "id"]),
    ("aws_sqs_queue_*policy", &["queue_url"]),
    ("aws_sns_topic_policy", &["arn"]),
    ("aws_kms_key_policy", &["key_id"]),
    ("aws_secretsmanager_secret_policy", &["secret_arn"]),
    ("aws_iam_policy_attachment", &["policy_arn"]),
    ("google_*_iam_binding", &["id"]),
    ("google_*_iam_policy", &["id"]),
];

/// Attributes that say where an object is. One name in two places is two objects.
pub const PLACES: &[&str] = &[
    PROJECT,
    "region",
    "zone",
    "location",
    "subscription_id",
    "resource_group_name",
    "namespace",
    "metadata.namespace",
];

/// The one of the [`PLACES`] that says by itself where an object is, whichever provider configuration has it.
pub const PROJECT: &str = "project";

/// The text in the ARN of one of AWS's own policies, which is the same in every account.
pub const IN_EVERY_ACCOUNT: &str = ":iam::aws:";

/// The type that counts its attachments, the attribute in which it does, and the types that are one each.
pub const COUNTING_POLICY: &str = "aws_iam_policy";
pub const ATTACHMENT_COUNT: &str = "attachment_count";
pub const COUNTED_ATTACHMENTS: &str = "aws_iam_*_policy_attachment";

/// The attributes of a bucket that are worth a note where no resource manages them, each with the
/// values that a bucket has when nobody chose any.
pub const BUCKET_DEFAULTS: &[(&str, &[&str])] = &[
    ("versioning", &[]),
    ("policy", &[]),
    ("server_side_encryption_configuration", &["AES256", "true"]),
    ("lifecycle_rule", &[]),
    ("cors_rule", &[]),
    ("logging", &[]),
    ("website", &[]),
    ("replication_configuration", &[]),
    ("acceleration_status", &[]),
    ("request_payer", &["BucketOwner"]),
];

/// The words that a part has where its holder has `true`, and where it has `false`.
pub const ON: &[&str] = &["Enabled"];
pub const OFF: &[&str] = &["Disabled", "Suspended"];

/// Words in the name of a type that only ties two objects together.
pub const LINK_WORDS: &[&str] = &[
    "assignment",
    "association",
    "attachment",
    "binding",
    "connection",
    "grant",
    "link",
    "member",
    "membership",
];

/// The attributes by which other resources name an object.
pub const OWN_NAMES: &[&str] = &["id", "arn", "name", "object_id", "self_link", "slug", "uid"];

/// Words that are in the names of too many types and arguments to show that two belong together.
pub const VAGUE_WORDS: &[&str] = &[
    "", "arn", "config", "default", "id", "name", "type", "v1", "v2",
];

/// The text that the `*` of `pattern` stands for in `name`, if it fits.
#[inline]
pub fn fit<'n>(pattern: &str, name: &'n str) -> Option<&'n str> {
    // Most names part from a pattern within a few bytes, so it is not searched for its `*` first.
    let pairs = pattern.bytes().zip(name.bytes());
    let shared = pairs.take_while(|(a, b)| a == b && *a != b'*').count();

    match pattern.as_bytes().get(shared) {
        Some(b'*') => name[shared..].strip_suffix(&pattern[shared + 1..]),
        None if shared == name.len() => Some(""),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::provider::imports::UNREAD_ARGUMENTS;
    use crate::provider::schema::Schema;

    /// What a name such as `tag.key` leads to, through blocks.
    fn inside(schema: Schema, name: &str) -> Schema {
        name.split('.')
            .fold(schema, |parent, key| match parent.get(key) {
                member if member.is_known() => member,
                _ => parent.element().get(key),
            })
    }

    /// The fields that a setting reads: of its holder, and of its part.
    fn fields_of(shared: &SharedSetting) -> (Vec<String>, Vec<&'static str>) {
        let mut of_holder = vec![shared.attribute.to_owned()];
        let mut of_part = Vec::from_iter(shared.only_with.map(|(name, _)| name));
        if let Link::Field((holder, part)) = shared.link {
            of_holder.push(holder.to_owned());
            of_part.push(part);
        }

        let mut pairs = Vec::new();
        match shared.form {
            Form::Values(name) | Form::Document(name) => of_part.push(name),
            Form::Whole(names) | Form::Outline(names) => of_part.extend(names),
            Form::Entry => of_part.extend(["key", "value"]),
            Form::Grants => of_part.push("role"),
            Form::Element(fields) => pairs.extend(fields),
            // Only the older rule resource has `self`.
            Form::Rule { fields, sources } => {
                pairs.extend(
                    fields
                        .iter()
                        .chain(sources)
                        .filter(|(name, _)| *name != "self"),
                );
            }
        }
        for (holder, part) in pairs {
            of_holder.push(format!("{}.{holder}", shared.attribute));
            of_part.push(part);
        }
        (of_holder, of_part)
    }

    #[test]
    fn every_listed_field_is_in_its_providers_schema() {
        let mut missing = Vec::new();
        let mut look_for = |pattern: &str, name: &str| {
            let resource_type = pattern.replace("google_*", "google_project");
            if !resource_type.contains('*') && !inside(Schema::of(&resource_type), name).is_known()
            {
                missing.push(format!("{resource_type} {name}"));
            }
        };

        for shared in SHARED_SETTINGS {
            let (of_holder, of_part) = fields_of(shared);
            for name in of_holder {
                look_for(shared.holders[0], &name);
            }
            for name in of_part {
                look_for(shared.part, name);
            }
        }
        for (resource_type, names) in SOLE_OWNERS.iter().chain(UNREAD_ARGUMENTS) {
            if ["aws_", "azurerm_", "google_"]
                .iter()
                .any(|provider| resource_type.starts_with(provider))
            {
                for name in names.iter() {
                    look_for(resource_type, name);
                }
            }
        }
        assert_eq!(missing, [""; 0]);
    }
}
