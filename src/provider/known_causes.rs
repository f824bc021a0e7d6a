//! Attributes that differ for a reason which no plan shows, and which the provider's documentation
//! or its bug reports give.

pub struct KnownCause {
    /// A `*` stands for any text.
    pub resource_type: &'static str,
    /// With `[]` for a position. A `*` stands for any text.
    pub attribute: &'static str,
    pub when: Condition,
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
    /// Apply would remove an element, and the live list has this many.
    RemovedFrom(usize),
    /// The live value has this text in it, and the planned one does not.
    LiveHas(&'static str),
    /// The live policy has a principal that starts with one of these, and the planned one has none.
    LivePrincipal(&'static [&'static str]),
    /// This field of the object has this value, and is to keep it. A dot leads into a block.
    Field(&'static str, &'static str),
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
    when: Condition,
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
        explanation: "it names the last tool that deployed, so someone has deployed outside Terraform",
        next_move: "look at what else that changed, and decide this ignore if a pipeline deploys",
        live_value: LiveValue::Misleads,
        ..known("google_cloud_run_v2_*", attribute, Condition::Removed)
    }
}

#[rustfmt::skip]
pub const KNOWN_CAUSES: &[KnownCause] = &[
    KnownCause {
        explanation: "a role or user that the policy names was deleted, so AWS shows its old id, which lets nobody in",
        next_move: "apply, if a new one of that name is to have the access; otherwise take it out of the policy",
        live_value: LiveValue::Misleads,
        ..known("aws_*", "*policy", Condition::LivePrincipal(&["AROA", "AIDA"]))
    },
    KnownCause {
        explanation: "AWS changes a parameter's method only along with its value, so apply alone does not clear this",
        next_move: "put the live apply_method in the code, or drop a parameter that has its default value",
        ..known("aws_*_parameter_group", "parameter[].apply_method", Condition::AloneInBlock)
    },
    KnownCause {
        explanation: "RDS gives a cluster three zones, and adds its own where the code names fewer",
        next_move: "name all three in the code, or leave the argument out",
        ..known("aws_rds_cluster", "availability_zones[]", Condition::RemovedFrom(3))
    },
    KnownCause {
        explanation: "a table that is billed by request has no capacity, so apply does not clear this",
        next_move: "take the capacity out of the code",
        ..known("aws_dynamodb_table", "*_capacity", Condition::Field("billing_mode", "PAY_PER_REQUEST"))
    },
    KnownCause {
        explanation: "a service that names no strategy gets its cluster's default one, and then reports that as its own",
        next_move: "put the strategy in the code, or decide it ignore",
        ..known("aws_ecs_service", "capacity_provider_strategy[]", Condition::AllRemoved)
    },
    KnownCause {
        explanation: "CodeDeploy swaps the two target groups at each deployment",
        next_move: "decide it ignore, and do not apply it",
        live_value: LiveValue::Misleads,
        ..known("aws_ecs_service", "load_balancer[]*", Condition::Field("deployment_controller.type", "CODE_DEPLOY"))
    },
    KnownCause {
        explanation: "the instance is stopped, and so has no public address until it starts again",
        next_move: "start the instance and plan again, or decide it ignore",
        live_value: LiveValue::Misleads,
        ..known("aws_instance", "associate_public_ip_address", Condition::Field("instance_state", "stopped"))
    },
    KnownCause {
        explanation: "the provider reads whether the instance has a public address now, and an Elastic IP counts as one",
        next_move: "if it has an Elastic IP, leave the argument out or decide it ignore",
        ..known("aws_instance", "associate_public_ip_address", Condition::LiveHas("true"))
    },
    KnownCause {
        explanation: "the object was uploaded in parts, so its ETag is not the file's MD5",
        next_move: "use source_hash in place of etag",
        live_value: LiveValue::Misleads,
        ..known("aws_s3_*object", "etag", Condition::LiveHas("-"))
    },
    KnownCause {
        explanation: "the object is encrypted with a KMS key, so its ETag is not the file's MD5",
        next_move: "use source_hash in place of etag",
        live_value: LiveValue::Misleads,
        ..known("aws_s3_*object", "etag", Condition::Field("server_side_encryption", "aws:kms"))
    },
    KnownCause {
        explanation: "tools that deploy the app's code set it, and without it the app may lose that code",
        next_move: "decide it ignore",
        ..known("azurerm_*_app", "app_settings.WEBSITE_RUN_FROM_PACKAGE", Condition::Removed)
    },
    deployed_by_gcloud("client"),
    deployed_by_gcloud("client_version"),
    KnownCause {
        explanation: "a key is added here when someone connects by SSH from gcloud or the console",
        next_move: "check whose keys they are; then use OS Login, or decide it ignore",
        live_value: LiveValue::Misleads,
        ..known("google_compute_instance", "metadata.ssh-keys", Condition::Removed)
    },
    KnownCause {
        explanation: "the default node pool is removed, so the cluster reports another pool's settings here",
        next_move: "keep node_config in the node pools only, or decide it ignore",
        live_value: LiveValue::Misleads,
        ..known("google_container_cluster", "node_config[]*", Condition::Field("remove_default_node_pool", "true"))
    },
];
