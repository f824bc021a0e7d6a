//! Which resource manages a listed object, and which objects are built in.

use serde_json::{Value, json};

use crate::support::*;

const GROUP: &str = "/subscriptions/1/resourceGroups/shop/providers";

fn statuses(state: &[Resource], listing: impl ToString) -> Vec<String> {
    let stack = Stack::with(state);
    columns(
        &stack
            .write("live", listing.to_string())
            .run("unmanaged live --plan plan.json --format tsv")
            .exits(0)
            .rows(),
        "status name",
    )
}

#[test]
fn azure_ids_ignore_case_and_no_others_do() {
    let id = |name: &str| {
        format!(
            "/subscriptions/1/resourceGroups/RG/providers/Microsoft.Network/virtualNetworks/{name}"
        )
    };

    let state = [
        unchanged("azurerm_virtual_network.a", json!({"id": id("Hub")})),
        unchanged("x_thing.b", json!({"id": "Thing"})),
    ];
    let items = json!([{"id": id("hub").to_lowercase()}, {"id": id("hub2").to_lowercase()}, {"id": id("aks"), "managedBy": "cluster"}]);

    for listing in [
        json!({"count": 3, "data": items, "skip_token": null, "total_records": 3}),
        items.clone(),
    ] {
        assert_eq!(
            statuses(&state, listing),
            ["unmanaged hub2", "built-in aks", "managed hub"]
        );
    }
    assert_eq!(
        statuses(&state, "Thing\rthing\r\n\nThin\n"),
        ["unmanaged Thin", "unmanaged thing", "managed Thing"]
    );

    let imports = Stack::with(&state)
        .write("live", items.to_string())
        .run("unmanaged live --plan plan.json --imports");
    imports
        .says("id = \"/subscriptions/1/resourceGroups/rg/providers/Microsoft.Network/virtualNetworks/hub2\"");
}

#[test]
fn google_assets_meet_self_links() {
    let state = [
        unchanged(
            "google_compute_network.a",
            json!({"self_link": "https://www.googleapis.com/compute/v1/projects/p/global/networks/main"}),
        ),
        unchanged("google_storage_bucket.b", json!({"id": "logs"})),
    ];
    let network = |project: &str, name: &str| json!({"assetType": "compute.googleapis.com/Network", "name": format!("//compute.googleapis.com/projects/{project}/global/networks/{name}")});
    let listing = json!([network("p", "main"), network("q", "main"), network("p", "default"), {"assetType": "storage.googleapis.com/Bucket", "name": "//storage.googleapis.com/logs"}]);
    assert_eq!(
        statuses(&state, listing),
        [
            "unmanaged main",
            "built-in default",
            "managed main",
            "managed logs"
        ]
    );
}

#[test]
fn a_policy_on_an_object_or_a_namesake_elsewhere_does_not_manage_it() {
    let topic = "arn:aws:sns:r:1:alerts";
    let group = |region: &str| format!("arn:aws:logs:{region}:1:log-group:app");
    let state = [
        unchanged("aws_sns_topic_policy.p", json!({"id": topic, "arn": topic})),
        unchanged(
            "aws_cloudwatch_log_group.g",
            json!({"id": "app", "arn": group("r")}),
        ),
    ];
    let listing = json!({"Resources": [{"Arn": topic}, {"Arn": group("r") + ":*"}, {"Arn": group("elsewhere")}], "Count": {"TotalResources": 3, "Complete": true}});
    assert_eq!(
        statuses(&state, listing),
        ["unmanaged app", "unmanaged alerts", "managed app"]
    );
}

#[test]
fn a_hand_made_object_among_system_ones_is_unmanaged() {
    let object = |kind: &str, metadata: Value| json!({"apiVersion": "v1", "kind": kind, "metadata": metadata, "data": {"k": "made-up"}});
    let listing = json!({"kind": "List", "items": [
        object("RoleBinding", json!({"name": "backdoor", "namespace": "kube-system"})),
        object("Pod", json!({"name": "web-1", "namespace": "a", "ownerReferences": [{"kind": "ReplicaSet"}]})),
        object("Secret", json!({"name": "twin", "namespace": "a", "uid": "another-cluster"})),
        object("Widget", json!({"name": "w", "namespace": "a"})),
    ]});

    let state = [
        unchanged(
            "kubernetes_secret.s",
            json!({"metadata": [{"name": "twin", "namespace": "a", "uid": "this-cluster"}]}),
        ),
        unchanged(
            "kubernetes_manifest.w",
            json!({"manifest": object("Widget", json!({"name": "w", "namespace": "a"}))}),
        ),
    ];

    assert_eq!(
        statuses(&state, listing),
        [
            "unmanaged backdoor",
            "unmanaged twin",
            "built-in web-1",
            "managed w"
        ]
    );
}

#[test]
fn an_id_that_is_a_resources_own_manages_and_a_borrowed_one_does_not() {
    let arn = |rest: &str| format!("arn:aws:{rest}");
    let [acl, cluster, novel, other_novel, key] = [
        "wafv2:r:1:regional/webacl/edge/00",
        "kafka:r:1:cluster/events/00",
        "novel:r:1:widget/configured",
        "novel:r:1:widget/owned",
        "kms:r:1:key/k-1",
    ]
    .map(arn);
    let state = [
        unchanged("aws_wafv2_web_acl.a", json!({"id": "00", "arn": acl})),
        unchanged(
            "aws_msk_cluster_policy.a",
            json!({"id": cluster, "cluster_arn": cluster}),
        ),
        unchanged(
            "aws_novel_widget_guard.a",
            json!({"id": novel, "widget_arn": novel}),
        ),
        unchanged(
            "aws_novel_access_policy.a",
            json!({"id": "x", "access_policy_arn": other_novel}),
        ),
        unchanged(
            "aws_kms_key_policy.a",
            json!({"id": "k-1", "key_id": "k-1"}),
        ),
    ];

    assert_eq!(
        statuses(&state, [acl, cluster, novel, other_novel, key].join("\n")),
        [
            "unmanaged k-1",
            "unmanaged events",
            "unmanaged configured",
            "managed edge",
            "managed owned"
        ]
    );
}

#[test]
fn a_relative_name_meets_only_its_own_service() {
    let name = "projects/p/locations/l/instances/main";
    let state = [unchanged("google_redis_instance.a", json!({"id": name}))];
    let listing =
        ["file", "novel", "redis"].map(|service| format!("//{service}.googleapis.com/{name}\n"));

    let stack = Stack::with(&state);
    let ran = stack
        .write("live", listing.concat())
        .run("unmanaged live --plan plan.json --format tsv");
    assert_eq!(
        columns(&ran.rows(), "status type"),
        [
            "unmanaged",
            "unmanaged google_filestore_instance",
            "managed google_redis_instance"
        ]
    );
}

#[test]
fn a_generic_resource_manages_and_an_unknown_type_only_withholds() {
    let id = |name: &str| format!("{GROUP}/Microsoft.KeyVault/vaults/{name}");
    let stack = Stack::with(&[
        unchanged("azapi_resource.a", json!({"id": id("a")})),
        unchanged(
            "azapi_update_resource.b",
            json!({"id": id("b"), "resource_id": id("b")}),
        ),
        unchanged("azurerm_future_vault.c", json!({"id": id("c")})),
    ]);
    stack.write("live", ["a", "b", "c"].map(id).join("\n"));

    let rows = stack
        .run("unmanaged live --plan plan.json --format tsv")
        .rows();
    assert_eq!(
        columns(&rows, "status name"),
        ["unmanaged b", "unmanaged c", "managed a"]
    );
    stack
        .run("unmanaged live --plan plan.json --imports")
        .says("to = azurerm_key_vault.b")
        .says("azurerm_future_vault.c has its id, and may manage it")
        .hides("to = azurerm_key_vault.c");
}

#[test]
fn a_machine_manages_its_own_disks_and_not_those_attached_by_hand() {
    let volume = |id: &str, ends_with_it: bool| json!({"volume_id": id, "delete_on_termination": ends_with_it});
    let instance = json!({
        "id": "i-1",
        "root_block_device": [volume("vol-root", false)],
        "ebs_block_device": [volume("vol-launched", true), volume("vol-later", false)],
    });
    let listing =
        ["root", "launched", "later"].map(|name| format!("arn:aws:ec2:r:1:volume/vol-{name}"));
    assert_eq!(
        statuses(&[unchanged("aws_instance.a", instance)], listing.join("\n")),
        [
            "unmanaged vol-later",
            "managed vol-launched",
            "managed vol-root"
        ]
    );

    let machine = format!("{GROUP}/Microsoft.Compute/virtualMachines/app");
    let disk = |name: &str| format!("{GROUP}/Microsoft.Compute/disks/{name}");
    let state = [unchanged(
        "azurerm_linux_virtual_machine.a",
        json!({"id": machine, "os_disk": [{"id": disk("os")}]}),
    )];
    let listing = json!([{"id": machine}, {"id": disk("os"), "managedBy": machine}, {"id": disk("scratch"), "managedBy": machine}]);
    assert_eq!(
        statuses(&state, listing),
        ["unmanaged scratch", "managed os", "managed app"]
    );
}

#[test]
fn what_aws_makes_by_itself_is_built_in() {
    let state = [unchanged(
        "aws_vpc.a",
        json!({"id": "vpc-1", "default_security_group_id": "sg-1"}),
    )];
    let tagged_default = json!([{"Key": "Name", "Value": "default"}]);
    let listing = json!({"ResourceTagMappingList": [
        {"ResourceARN": "arn:aws:kms:r:1:alias/aws/s3"},
        {"ResourceARN": "arn:aws:kms:r:1:alias/billing"},
        {"ResourceARN": "arn:aws:ec2:r:1:security-group/sg-1"},
        {"ResourceARN": "arn:aws:ec2:r:1:security-group/sg-2", "Tags": tagged_default},
    ]});

    assert_eq!(
        statuses(&state, listing),
        [
            "unmanaged alias/billing",
            "unmanaged default",
            "built-in alias/aws/s3",
            "built-in sg-1"
        ]
    );
}
