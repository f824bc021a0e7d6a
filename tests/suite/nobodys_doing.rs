//! Drift that no person made: upgrades, the platform's tags and counters. And the edits that look like them.

use serde_json::{Value, json};

use crate::support::*;

/// A resource that drifted, and that apply leaves alone.
fn drifted(address: &str, state: Value, live: Value) -> Resource {
    resource(address, live.clone(), live).state(state)
}

/// The same, in one attribute.
fn moved(resource_type: &str, attribute: &str, state: Value, live: Value) -> Resource {
    let address = format!("{resource_type}.x");
    drifted(
        &address,
        json!({attribute: state}),
        json!({attribute: live}),
    )
}

/// Each row's diagnosis, or `-`.
#[track_caller]
fn diagnoses(stack: &Stack) -> Vec<String> {
    let report = stack.run("plan.json --format json").exits(0).json();
    let rows = report["rows"].as_array().unwrap().iter();
    rows.map(|row| row["diagnosis"].as_str().unwrap_or("-").to_owned())
        .collect()
}

#[track_caller]
fn passes_as(diagnosis: &str, resources: &[Resource]) {
    let stack = Stack::with(resources);
    let mut found = diagnoses(&stack);
    found.dedup();

    assert_eq!(found, [diagnosis]);
    stack.run("check plan.json").exits(0);
}

#[track_caller]
fn fails_as_an_edit(resource: Resource) {
    let stack = Stack::with(&[resource]);
    assert_eq!(diagnoses(&stack), ["-"]);
    stack.run("check plan.json").exits(2);
}

fn new_region() -> Resource {
    moved("aws_vpc", "region", json!(null), json!("us-east-1"))
}

#[test]
fn what_a_newer_provider_reports_passes() {
    let protection = "deletion_protection_enabled";
    let switched_off = moved(
        "aws_cloudwatch_log_group",
        protection,
        json!(null),
        json!(false),
    );
    let namespace = moved(
        "aws_s3_bucket",
        "bucket_namespace",
        json!(null),
        json!("global"),
    );

    passes_as("provider-upgrade", &[switched_off]);
    passes_as("provider-upgrade", &[new_region(), namespace.clone()]);

    // Nothing else in this plan shows an upgrade.
    fails_as_an_edit(namespace);
}

#[test]
fn an_edit_from_null_fails_even_beside_an_upgrade() {
    for (resource_type, attribute, live) in [
        ("aws_sqs_queue", "policy", json!("{}")),
        ("aws_instance", "public_ip", json!("203.0.113.7")),
        ("aws_instance", "monitoring", json!(false)),
        (
            "aws_cloudwatch_log_group",
            "deletion_protection_enabled",
            json!(true),
        ),
        ("acme_server", "region", json!("north")),
    ] {
        let edit = moved(resource_type, attribute, json!(null), live);
        let stack = Stack::with(&[edit, new_region()]);

        assert_eq!(diagnoses(&stack), ["-", "provider-upgrade"], "{attribute}");
        stack.run("check plan.json").exits(2);
    }
    fails_as_an_edit(moved(
        "aws_vpc",
        "region",
        json!("eu-west-1"),
        json!("us-east-1"),
    ));
}

#[test]
fn a_new_argument_at_its_default_passes_only_where_the_source_leaves_it_out() {
    let with_body = |body: &str| {
        let argument = moved(
            "aws_lambda_function",
            "publish_to",
            json!(null),
            json!("ALL"),
        );
        let stack = Stack::with(&[argument]);
        let code = format!("resource \"aws_lambda_function\" \"x\" {{\n{body}\n}}\n");
        diagnoses(stack.write("main.tf", code))
    };

    assert_eq!(with_body(""), ["provider-upgrade"]);
    assert_eq!(with_body("publish_to = \"ALL\""), ["-"]);
}

fn database(version: &str, upgrades: bool) -> Value {
    json!({"engine_version": version, "auto_minor_version_upgrade": upgrades})
}

#[test]
fn a_minor_upgrade_passes_only_where_the_platform_makes_them() {
    let upgraded = |from, to, upgrades| {
        drifted(
            "aws_db_instance.x",
            database(from, upgrades),
            database(to, upgrades),
        )
    };

    passes_as("platform-upgrade", &[upgraded("15.9", "15.10", true)]);
    passes_as("platform-upgrade", &[upgraded("8.0.35", "8.0.39", true)]);

    fails_as_an_edit(upgraded("15.4", "15.7", false));
    fails_as_an_edit(upgraded("15.4", "16.1", true));
    fails_as_an_edit(upgraded("8.0.35", "8.4.3", true));
    fails_as_an_edit(upgraded("15.7", "15.4", true));
}

#[test]
fn a_cluster_upgrades_itself_if_its_own_instances_say_so() {
    let cluster = |version| json!({"cluster_identifier": "orders", "engine_version": version});
    let with_instance_of = |name: &str| {
        let instance = json!({"cluster_identifier": name, "auto_minor_version_upgrade": true});
        diagnoses(&Stack::with(&[
            drifted("aws_rds_cluster.x", cluster("15.4"), cluster("15.7")),
            resource("aws_rds_cluster_instance.x", instance.clone(), instance),
        ]))
    };

    assert_eq!(with_instance_of("orders"), ["platform-upgrade"]);
    assert_eq!(with_instance_of("billing"), ["-"]);
}

#[test]
fn a_downgrade_fails_and_fix_raises_the_version() {
    let old = database("15.4", true);
    let new = database("15.7", true);
    let stack = Stack::with(&[resource("aws_db_instance.x", new, old.clone()).state(old)]);
    stack.write(
        "main.tf",
        "resource \"aws_db_instance\" \"x\" {\n  engine_version = \"15.4\"\n}\n",
    );

    stack
        .run("check plan.json")
        .exits(2)
        .says("apply would downgrade it");
    stack.run("fix plan.json --write").exits(0);
    assert!(stack.read("main.tf").contains("\"15.7\""));
}

#[test]
fn only_the_platforms_own_tags_pass() {
    let tagged =
        |resource_type, map, key: &str| moved(resource_type, map, json!({}), json!({key: "x"}));

    passes_as(
        "platform-tag",
        &[tagged(
            "google_compute_disk",
            "effective_labels",
            "goog-gke-node",
        )],
    );

    fails_as_an_edit(tagged(
        "google_compute_disk",
        "effective_labels",
        "goog-team",
    ));
    fails_as_an_edit(tagged("aws_vpc", "tags", "goog-gke-node"));
    fails_as_an_edit(tagged("aws_subnet", "tags", "kubernetes.io/role/elb"));

    let removed = json!({"AmazonECSManaged": "true"});
    fails_as_an_edit(moved("aws_instance", "tags", removed, json!({})));
}

#[test]
fn fix_ignores_a_tag_of_the_platform_and_never_copies_it() {
    let address = "azurerm_linux_web_app.x";
    let live = json!({"tags": {"hidden-link: /app-insights": "x"}});
    let stack = Stack::with(&[resource(address, live, json!({"tags": null}))]);
    stack.write("main.tf", "resource \"azurerm_linux_web_app\" \"x\" {\n}\n");

    stack.run("check plan.json").exits(2);
    stack
        .run("fix plan.json --all --write")
        .says("the platform keeps this key itself");
    assert!(!stack.read("main.tf").contains("hidden-link"));

    stack.run("record plan.json").exits(0);
    stack
        .run(&format!(
            "decide {address} 'tags*' --as ignore --owner azure"
        ))
        .exits(0);
    stack.run("fix plan.json --write").exits(0);
    assert!(
        stack
            .read("main.tf")
            .contains(r#"tags["hidden-link: /app-insights"],"#)
    );
}

#[test]
fn counters_and_clocks_pass() {
    let deployed = |time: u32| json!({"last_deployed": time});
    passes_as(
        "counter",
        &[
            moved("google_bigquery_table", "num_rows", json!(1), json!(2)),
            moved(
                "google_compute_subnetwork",
                "fingerprint",
                json!("a"),
                json!("b"),
            ),
            moved("aws_ssoadmin_application", "etag", json!("a"), json!("b")),
            moved("helm_release", "metadata", deployed(1), deployed(2)),
        ],
    );
}

#[test]
fn a_read_only_attribute_that_reveals_an_edit_fails() {
    for (resource_type, attribute) in [
        ("aws_s3_object", "etag"),
        ("aws_s3_object_copy", "etag"),
        ("acme_bucket_object", "etag"),
        ("aws_key_pair", "fingerprint"),
        ("aws_lambda_function", "code_sha256"),
        ("aws_iam_policy", "attachment_count"),
        ("aws_launch_template", "latest_version"),
        ("google_storage_bucket", "time_created"),
        ("acme_table", "num_rows"),
    ] {
        fails_as_an_edit(moved(resource_type, attribute, json!("1"), json!("2")));
    }

    let label = |day: &str| json!({"last_updated_at": day});
    let bucket = "google_storage_bucket";
    fails_as_an_edit(moved(bucket, "effective_labels", label("1"), label("2")));
}

fn kubernetes_object(resource_version: &str, generation: u32, owner: &str) -> Value {
    let labels = json!({"owner": owner});
    json!({"metadata": [{"resource_version": resource_version, "generation": generation, "labels": labels}]})
}

#[test]
fn a_write_that_nothing_else_explains_fails() {
    let written = |address, generation| {
        let state = kubernetes_object("10", 1, "ana");
        drifted(address, state, kubernetes_object("99", generation, "ana"))
    };
    let instance = "google_compute_instance";

    for (edit, expected) in [
        (written("kubernetes_secret_v1.x", 1), &["unseen-edit"][..]),
        (written("kubernetes_namespace.x", 1), &["unseen-edit"]),
        (
            written("kubernetes_deployment_v1.x", 2),
            &["unseen-edit", "counter"],
        ),
        (
            moved(instance, "metadata_fingerprint", json!("a"), json!("b")),
            &["unseen-edit"],
        ),
    ] {
        let stack = Stack::with(&[edit]);
        assert_eq!(diagnoses(&stack), expected);
        stack.run("check plan.json").exits(2);
    }

    // Its controller updates a deployment's status all the time.
    passes_as("counter", &[written("kubernetes_deployment_v1.x", 1)]);
}

#[test]
fn a_marker_beside_the_edit_that_moved_it_is_noise() {
    let stack = Stack::with(&[drifted(
        "kubernetes_secret_v1.x",
        kubernetes_object("10", 1, "ana"),
        kubernetes_object("99", 1, "bo"),
    )]);
    assert_eq!(diagnoses(&stack), ["-", "counter"]);

    stack.write(
        "main.tf",
        "resource \"kubernetes_secret_v1\" \"x\" {\n  lifecycle {\n    ignore_changes = [metadata[0].labels]\n  }\n}\n",
    );
    stack.run("check plan.json").exits(0);
}

#[test]
fn a_disk_that_may_grow_by_itself_points_to_ignore_changes() {
    let resized = |size: u32, may_grow: bool| {
        let database =
            |size| json!({"settings": [{"disk_size": size, "disk_autoresize": may_grow}]});
        let address = "google_sql_database_instance.x";
        let stack =
            Stack::with(&[resource(address, database(size), database(25)).state(database(25))]);
        stack.write(
            "main.tf",
            "resource \"google_sql_database_instance\" \"x\" {\n  settings {\n    disk_size = 25\n  }\n}\n",
        );
        stack
    };

    let grown = resized(76, true);
    assert_eq!(diagnoses(&grown), ["autoscaled"]);
    grown.run("check plan.json").exits(2).says("ignore_changes");
    grown
        .run("fix plan.json --all")
        .says("scales this value by itself");

    assert_eq!(diagnoses(&resized(76, false)), ["-"]);
    assert_eq!(diagnoses(&resized(10, true)), ["-"]);
}

#[test]
fn a_count_is_autoscaled_only_by_its_own_scaler() {
    let beside_a_target_for = |name: &str| {
        let service = |count: u32| json!({"name": "api", "desired_count": count});
        let target = json!({
            "resource_id": format!("service/shop/{name}"),
            "scalable_dimension": "ecs:service:DesiredCount",
        });
        diagnoses(&Stack::with(&[
            resource("aws_ecs_service.x", service(7), service(2)).state(service(2)),
            resource("aws_appautoscaling_target.x", target.clone(), target),
        ]))
    };

    assert_eq!(beside_a_target_for("api"), ["autoscaled"]);
    assert_eq!(beside_a_target_for("worker"), ["-"]);
}

#[test]
fn a_first_reading_of_zero_passes_only_where_zero_means_unset() {
    let with_max_age = |state: Value, live: Value| {
        let rules = |age| json!([{"allowed_methods": ["GET"], "max_age_seconds": age}]);
        moved(
            "aws_s3_bucket_cors_configuration",
            "cors_rule",
            rules(state),
            rules(live),
        )
    };

    passes_as("-", &[with_max_age(json!(null), json!(0))]);
    fails_as_an_edit(with_max_age(json!(null), json!(60)));
    fails_as_an_edit(with_max_age(json!(60), json!(0)));

    // The provider takes whatever is live for the first, and nothing is known of the second.
    fails_as_an_edit(moved(
        "aws_instance",
        "monitoring",
        json!(null),
        json!(false),
    ));
    fails_as_an_edit(moved("acme_server", "encrypted", json!(null), json!(false)));
}

#[test]
fn a_namespace_has_the_platforms_label_whatever_its_provider() {
    let label = json!({"kubernetes.io/metadata.name": "shop"});
    passes_as(
        "platform-tag",
        &[moved("rancher2_namespace", "labels", json!({}), label)],
    );
}
