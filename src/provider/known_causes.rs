//! Attributes that differ for a reason of the platform's, which no plan shows.

use Condition::*;

pub struct KnownCause {
    /// A `*` stands for any text.
    pub resource_type: &'static str,
    /// With `[]` for a position. A `*` stands for any text.
    pub attribute: &'static str,
    /// All of them must hold.
    pub when: &'static [Condition],
    pub explanation: &'static str,
    pub next_move: &'static str,
    pub live_value: LiveValue,
}

/// What else the row or its object must show.
pub enum Condition {
    /// No other value of its block differs.
    AloneInBlock,
    /// Apply would remove the value.
    Removed,
    /// Apply would remove all of the top-level attribute.
    AllRemoved,
    /// Apply would remove an element. The live list has this many, and the planned one fewer.
    RemovedFrom(usize),
    /// The state has the live value too, so it is not from an edit since the last apply.
    Stored,
    /// The live value is this one.
    LiveIs(&'static str),
    /// The live value has this text in it, and the planned one does not.
    LiveHas(&'static str),
    /// The live policy has a principal that starts with one of these, and the planned one has none.
    LivePrincipal(&'static [&'static str]),
    /// This field of the object has this value, and is to keep it. A dot leads into a block.
    Field(&'static str, &'static str),
    /// The same, whether or not it is to keep it.
    LiveField(&'static str, &'static str),
}

/// What comes of putting the live value in the code.
#[derive(Clone, Copy, PartialEq)]
pub enum LiveValue {
    Settles,
    /// It would not last, or it means something else there.
    Misleads,
}

const fn known(
    resource_type: &'static str,
    attribute: &'static str,
    when: &'static [Condition],
) -> KnownCause {
    KnownCause {
        resource_type,
        attribute,
        when,
        explanation: "",
        next_move: "",
        live_value: LiveValue::Settles,
    }
}

const fn deployed_by_gcloud(attribute: &'static str) -> KnownCause {
    KnownCause {
        explanation: "it names the last tool that deployed, such as gcloud or the console",
        next_move: "look at what else that changed, and decide this ignore if a pipeline deploys",
        live_value: LiveValue::Misleads,
        ..known("google_cloud_run_v2_*", attribute, &[Removed])
    }
}

const fn of_restored_disk(attribute: &'static str, when: &'static [Condition]) -> KnownCause {
    KnownCause {
        explanation: "the disk was restored, as by Site Recovery or Backup, and apply would replace it and lose its data",
        next_move: "decide it ignore, and do not apply it",
        live_value: LiveValue::Misleads,
        ..known("azurerm_managed_disk", attribute, when)
    }
}

const fn from_the_image(attribute: &'static str) -> KnownCause {
    KnownCause {
        explanation: "a container reports its image's value where the code gives none, so a new one may do so too",
        next_move: "if the image sets it, put it in the code or decide it ignore",
        ..known("docker_container", attribute, &[Removed, Stored])
    }
}

/// Fields that an API adds to a JSON document to say when it was stored.
pub const DOCUMENT_CLOCKS: &[&str] = &[
    "created_at",
    "last_update_time",
    "modified_at",
    "updated_at",
];

/// Fields in which an API gives the parts of a JSON document ids of its own making.
pub const DOCUMENT_IDS: &[&str] = &["id", "uuid"];

#[rustfmt::skip]
pub const KNOWN_CAUSES: &[KnownCause] = &[
    KnownCause {
        explanation: "a role or user that the policy names was deleted, so AWS shows its old id, which lets nobody in",
        next_move: "apply, if a new one of that name is to have the access; otherwise take it out of the policy",
        live_value: LiveValue::Misleads,
        ..known("aws_*", "*policy", &[LivePrincipal(&["AROA", "AIDA"])])
    },
    KnownCause {
        explanation: "AWS changes a parameter's method only along with its value, so apply alone does not clear this",
        next_move: "put the live apply_method in the code, or drop a parameter that has its default value",
        ..known("aws_*_parameter_group", "parameter[].apply_method", &[AloneInBlock])
    },
    KnownCause {
        explanation: "RDS gives a cluster three zones, and adds its own where the code names fewer",
        next_move: "name all three in the code, or leave the argument out",
        ..known("aws_rds_cluster", "availability_zones[]", &[RemovedFrom(3)])
    },
    KnownCause {
        explanation: "a table that is billed by request has no capacity, so apply does not clear this",
        next_move: "take the capacity out of the code",
        ..known("aws_dynamodb_table", "*_capacity", &[LiveIs("0"), Field("billing_mode", "PAY_PER_REQUEST")])
    },
    KnownCause {
        explanation: "a service that names no strategy gets its cluster's default one, and then reports that as its own",
        next_move: "put the strategy in the code, or decide it ignore",
        ..known("aws_ecs_service", "capacity_provider_strategy[]", &[AllRemoved, Stored])
    },
    KnownCause {
        explanation: "CodeDeploy swaps the two target groups at each deployment",
        next_move: "decide it ignore, and do not apply it",
        live_value: LiveValue::Misleads,
        ..known("aws_ecs_service", "load_balancer[].target_group_arn", &[Field("deployment_controller.type", "CODE_DEPLOY")])
    },
    KnownCause {
        explanation: "the instance is stopped, and so has no public address until it starts again",
        next_move: "start the instance and plan again, or decide it ignore",
        live_value: LiveValue::Misleads,
        ..known("aws_instance", "associate_public_ip_address", &[LiveIs("false"), Field("instance_state", "stopped")])
    },
    KnownCause {
        explanation: "the provider reads whether the instance has a public address now, and an Elastic IP counts as one",
        next_move: "if it has an Elastic IP, leave the argument out or decide it ignore",
        ..known("aws_instance", "associate_public_ip_address", &[LiveIs("true")])
    },
    KnownCause {
        explanation: "the object was uploaded in parts, so its ETag is not the file's MD5",
        next_move: "use source_hash in place of etag",
        live_value: LiveValue::Misleads,
        ..known("aws_s3_*object", "etag", &[LiveHas("-"), Stored])
    },
    KnownCause {
        explanation: "the object is encrypted with a KMS key, so its ETag is not the file's MD5",
        next_move: "use source_hash in place of etag",
        live_value: LiveValue::Misleads,
        ..known("aws_s3_*object", "etag", &[Field("server_side_encryption", "aws:kms"), Stored])
    },
    KnownCause {
        explanation: "AWS chooses the name of a domain that it manages, so a new one gets a name too",
        next_move: "decide it ignore",
        live_value: LiveValue::Misleads,
        ..known("aws_iot_domain_configuration", "domain_name", &[Removed, Field("domain_type", "AWS_MANAGED")])
    },
    of_restored_disk("create_option", &[LiveIs("Restore")]),
    of_restored_disk("source_resource_id", &[Removed, LiveField("create_option", "Restore")]),
    KnownCause {
        explanation: "tools that deploy the app's code set it, and without it the app may lose that code",
        next_move: "decide it ignore",
        ..known("azurerm_*_app", "app_settings.WEBSITE_RUN_FROM_PACKAGE", &[Removed])
    },
    from_the_image("user"),
    from_the_image("working_dir"),
    KnownCause {
        explanation: "GitHub reports an owner of the organization as admin, whatever the code gives",
        next_move: "if the user is an owner, take this resource out of the code; otherwise apply",
        live_value: LiveValue::Misleads,
        ..known("github_repository_collaborator", "permission", &[LiveIs("admin"), Stored])
    },
    KnownCause {
        explanation: "Google adds this variable when it deploys a function, so apply does not clear this",
        next_move: "put it in the code",
        ..known("google_cloudfunctions2_function", "service_config[].environment_variables.LOG_EXECUTION_ID", &[Removed, LiveIs("true")])
    },
    deployed_by_gcloud("client"),
    deployed_by_gcloud("client_version"),
    KnownCause {
        explanation: "a key is added here when someone connects by SSH from gcloud or the console",
        next_move: "check whose keys they are; then use OS Login, or decide it ignore",
        live_value: LiveValue::Misleads,
        ..known("google_compute_instance", "metadata.ssh-keys", &[Removed])
    },
    KnownCause {
        explanation: "the default node pool is removed, so the cluster reports another pool's settings here",
        next_move: "keep node_config in the node pools only, or decide it ignore",
        live_value: LiveValue::Misleads,
        ..known("google_container_cluster", "node_config[]*", &[Field("remove_default_node_pool", "true")])
    },
];
