//! `unmanaged`, and the preview of `adopt`.

use serde_json::{Value, json};

use crate::support::*;

fn sorted(mut lines: Vec<String>) -> Vec<String> {
    lines.sort();
    lines
}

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
fn the_recorded_aws_listings_get_their_statuses() {
    let case = testdata("inventories/aws");
    let names = "type status address";
    let mut expected = table(&read(case.join("inventory-expected.tsv")));
    let rows = |listings: &str| {
        run_in(
            &case,
            &format!("unmanaged {listings} --plan plan.json --format tsv --exit-code"),
        )
        .exits(2)
        .rows()
    };

    assert_eq!(
        sorted(columns(&rows("query.jsonl"), "id type status address")),
        sorted(columns(&expected, "id type status address"))
    );
    assert_eq!(
        sorted(columns(&rows("query.jsonl get-resources.json"), names)),
        sorted(columns(&expected, names))
    );

    expected.retain(|object| object["in_get_resources"] == "yes");
    assert_eq!(
        sorted(columns(&rows("get-resources.json"), names)),
        sorted(columns(&expected, names))
    );
}

#[test]
fn the_recorded_kubernetes_listing_gets_its_statuses() {
    let case = testdata("cases/k8s-onboard");
    let rows = run_in(
        &case,
        "unmanaged inventory.json --plan plan.json --format tsv",
    )
    .exits(0)
    .rows();

    assert_eq!(
        columns(&rows[..2], "id"),
        [
            "insights-staging/dashboards",
            "payments-staging/break-glass"
        ]
    );
    assert_eq!(
        sorted(columns(&rows, "name status address")),
        sorted(columns(
            &table(&read(case.join("inventory-expected.tsv"))),
            "name status address"
        ))
    );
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
fn a_listing_that_is_empty_failed_or_cut_short_is_never_clean() {
    let query = read(testdata("inventories/aws/query.jsonl"));
    let arn = json!([{"ResourceARN": "arn:aws:s3:::b", "Arn": "arn:aws:s3:::b"}]);
    let event = |kind: &str, about: Value| {
        format!("{}\n", json!({"@level": "info", "type": kind, kind: about}))
    };
    let found = |index| {
        event(
            "list_resource_found",
            json!({"address": "list.a.b", "resource_type": "a_b", "identity": {"id": index}}),
        )
    };

    let hundred = (0..100).map(found).collect::<String>()
        + &event(
            "list_complete",
            json!({"address": "list.a.b", "total": 100}),
        );

    let listings = [
        (String::new(), "empty"),
        ("[]".to_owned(), "empty"),
        (
            json!({"ResourceTagMappingList": arn, "PaginationToken": "more"}).to_string(),
            "cut short",
        ),
        (
            json!({"Resources": arn, "Count": {"TotalResources": 1, "Complete": false}})
                .to_string(),
            "cut short",
        ),
        (
            json!({"data": [{"id": "/subscriptions/1/resourceGroups/g"}], "total_records": 2})
                .to_string(),
            "cut short",
        ),
        (
            json!({"items": [], "metadata": {"continue": "more"}}).to_string(),
            "cut short",
        ),
        (
            json!({"kind": "Status", "status": "Failure"}).to_string(),
            "an error",
        ),
        ("An error occurred (AccessDenied)".to_owned(), "not an id"),
        (
            json!({"data": [{"name": "no id"}]}).to_string(),
            "no listing",
        ),
        (query[..query.len() - 20].to_owned(), "cut short"),
        (
            query.trim_end().rsplit_once('\n').unwrap().0.to_owned(),
            "did not complete",
        ),
        (
            query.clone()
                + &event(
                    "diagnostic",
                    json!({"severity": "error", "summary": "denied"}),
                ),
            "the query failed: denied",
        ),
        (hundred.clone(), "limit of 100"),
    ];
    let stack = Stack::with(&[]);

    for (listing, cause) in listings {
        stack
            .write("live", listing)
            .run("unmanaged live --plan plan.json")
            .exits(1)
            .says("live")
            .says(cause);
    }

    stack
        .write("live", hundred)
        .write("q.tfquery.hcl", "list \"a\" \"b\" {\n  limit = 500\n}\n")
        .run("unmanaged live --plan plan.json")
        .exits(0);
}

#[test]
fn rules_acknowledge_and_a_filter_changes_no_verdict() {
    let stack = Stack::new();
    stack
        .write(
            "plans/a/plan.json",
            plan(&[unchanged("x_y.a", json!({"id": "a"}))]).to_string(),
        )
        .write(
            "plans/b/plan.json",
            plan(&[unchanged("x_y.b", json!({"id": "b"}))]).to_string(),
        );

    stack
        .write("live", "a\nb\nbatch-1\nbatch-2\n")
        .run("unmanaged live --plan plans --exit-code --filter status:managed")
        .exits(2)
        .says("hides 2 unmanaged");

    stack.write("tftriage.toml", "[[unmanaged]]\nname = \"batch-*\"\nreason = \"nightly\"\n[[unmanaged]]\nid = \"old\"\nreason = \"gone\"\n");
    for format in FORMATS {
        stack
            .run(&format!(
                "unmanaged live --plan plans --exit-code --format {format}"
            ))
            .exits(0)
            .says("(nightly) covers 2 objects")
            .says("(gone) is unused");
    }

    let report = stack
        .run("adopt live --plan plans --format json")
        .exits(0)
        .json();

    assert_eq!(
        (&report["totals"]["withheld"], &report["nothing_to_adopt"]),
        (&json!(2), &json!("every object that is left is withheld"))
    );
}

#[test]
fn import_blocks_have_unique_names_and_guess_nothing() {
    let stack = Stack::with(&[unchanged("aws_iam_role.ci", json!({"id": "other"}))]);
    let arns = [
        "iam::1:role/path/ci",
        "iam::1:role/CI",
        "sqs:r:1:9-jobs",
        "sns:r:1:topic:subscription",
        "s3:::${x}",
    ];

    stack.write("live", arns.map(|arn| format!("arn:aws:{arn}\n")).concat());
    insta::assert_snapshot!(
        stack
            .run("unmanaged live --plan plan.json --imports")
            .exits(0)
            .out
    );

    stack
        .run("adopt live --plan plan.json --select 'aws_iam_*'")
        .exits(0)
        .says("Preview: 2 selected");

    stack
        .run("adopt live --plan plan.json --select nothing")
        .exits(0)
        .says("--select matches no unmanaged object");
    assert!(!stack.path("adopted.tf").exists());
}

const GROUP: &str = "/subscriptions/1/resourceGroups/shop/providers";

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

#[test]
fn a_limit_is_followed_through_variables_and_never_assumed_high_enough() {
    let results = |count: usize| {
        let event = |kind: &str, about: Value| {
            format!("{}\n", json!({"@level": "info", "type": kind, kind: about}))
        };
        let found = |id| {
            event(
                "list_resource_found",
                json!({"address": "list.a.b", "resource_type": "a_b", "identity": {"id": id}}),
            )
        };
        (0..count).map(found).collect::<String>()
            + &event(
                "list_complete",
                json!({"address": "list.a.b", "total": count}),
            )
    };
    let query = |limit: &str| {
        format!(
            "variable \"most\" {{\n  default = 3\n}}\nvariable \"open\" {{}}\n\
             locals {{\n  most = var.most\n}}\nlist \"a\" \"b\" {{\n  limit = {limit}\n}}\n"
        )
    };
    let stack = Stack::with(&[]);
    let run = |count| {
        stack
            .write("live", results(count))
            .run("unmanaged live --plan plan.json")
    };

    run(250).exits(1).says("no .tfquery.hcl file here");

    stack.write("q.tfquery.hcl", query("local.most"));
    run(2).exits(0);
    run(3).exits(1).says("exactly its limit of 3");
    run(4).exits(1).says("may be cut short");

    stack.write("prod.tfvars", "most = 2\n");
    run(2).exits(1).says("exactly its limit of 2");

    for limit in ["var.open", "max(1, var.most)"] {
        stack.write("q.tfquery.hcl", query(limit));
        run(1).exits(1).says("cannot be worked out");
    }
}

#[test]
fn a_page_stripped_of_its_token_is_known_by_its_length() {
    let group = |number| json!({"id": format!("/subscriptions/1/resourceGroups/g{number}"), "subscriptionId": "1"});
    let stack = Stack::with(&[]);
    let run = |listing: String| {
        stack
            .write("live", listing)
            .run("unmanaged live --plan plan.json")
    };

    run(Value::from_iter((0..99).map(group)).to_string()).exits(0);
    run(Value::from_iter((0..100).map(group)).to_string())
        .exits(1)
        .says("where az graph query stops");
    run("arn:aws:s3:::a\nNEXTTOKEN\tabc\n".to_owned())
        .exits(1)
        .says("cut short");
}

#[test]
fn the_managed_share_is_rounded_down_and_leaves_out_what_is_built_in() {
    let stack = Stack::with(&[
        unchanged("x_y.a", json!({"id": "a"})),
        unchanged("x_y.b", json!({"id": "b"})),
    ]);
    stack.write("live", "a\nb\nc\narn:aws:kms:r:1:alias/aws/s3\n");

    stack
        .run("unmanaged live --plan plan.json")
        .says("66% of the listed objects are managed");
    let filtered =
        stack.run("unmanaged live --plan plan.json --format json --filter status:managed");
    assert_eq!(filtered.json()["managed_percent"], 66);
}

#[test]
fn a_rule_with_the_listings_own_word_for_a_type_still_counts() {
    let stack = Stack::with(&[]);
    stack.write("live", "arn:aws:ssm:r:1:parameter/billing/region\n").write(
        "tftriage.toml",
        "[[unmanaged]]\ntype = \"ssm:parameter\"\nname = \"region\"\nreason = \"set by a job\"\n",
    );

    stack
        .run("unmanaged live --plan plan.json --exit-code")
        .exits(0)
        .says("covers 1 object");
}

#[test]
fn arns_get_their_types_and_import_ids() {
    let arns = [
        "codebuild:r:1:project/site",
        "ec2:r:1:security-group-rule/sgr-1",
        "eks:r:1:nodegroup/main/workers/00",
        "events:r:1:rule/bus/nightly",
        "glue:r:1:table/sales/orders",
        "kms:r:1:alias/billing",
        "logs:r:1:log-group:/aws/lambda/f:*",
        "scheduler:r:1:schedule/default/nightly",
        "secretsmanager:r:1:secret:billing/db-Ab12Cd",
        "sns:r:1:alerts:0a1b",
        "ssm:r:1:parameter/billing/region",
        "ssm:r:1:parameter/plain",
        "wafv2:r:1:regional/webacl/edge/00",
    ];
    let stack = Stack::with(&[]);
    stack.write("live", arns.map(|arn| format!("arn:aws:{arn}\n")).concat());

    insta::assert_snapshot!(
        stack
            .run("unmanaged live --plan plan.json --imports")
            .exits(0)
            .out
    );
}
