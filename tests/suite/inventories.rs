//! `unmanaged`, and the preview of `adopt`.

use serde_json::{Value, json};

use crate::support::*;

fn sorted(mut lines: Vec<String>) -> Vec<String> {
    lines.sort();
    lines
}

fn held(address: &str, values: Value) -> Resource {
    resource(address, values.clone(), values)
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
    let (case, names) = (testdata("inventories/aws"), "type status address");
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
        held("azurerm_virtual_network.a", json!({"id": id("Hub")})),
        held("x_thing.b", json!({"id": "Thing"})),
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
        held(
            "google_compute_network.a",
            json!({"self_link": "https://www.googleapis.com/compute/v1/projects/p/global/networks/main"}),
        ),
        held("google_storage_bucket.b", json!({"id": "logs"})),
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
    let (topic, group) = ("arn:aws:sns:r:1:alerts", |region: &str| {
        format!("arn:aws:logs:{region}:1:log-group:app")
    });
    let state = [
        held("aws_sns_topic_policy.p", json!({"id": topic, "arn": topic})),
        held(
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
        held(
            "kubernetes_secret.s",
            json!({"metadata": [{"name": "twin", "namespace": "a", "uid": "this-cluster"}]}),
        ),
        held(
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
    let (query, arn) = (
        read(testdata("inventories/aws/query.jsonl")),
        json!([{"ResourceARN": "arn:aws:s3:::b", "Arn": "arn:aws:s3:::b"}]),
    );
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
            plan(&[held("x_y.a", json!({"id": "a"}))]).to_string(),
        )
        .write(
            "plans/b/plan.json",
            plan(&[held("x_y.b", json!({"id": "b"}))]).to_string(),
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
    let stack = Stack::with(&[held("aws_iam_role.ci", json!({"id": "other"}))]);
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
