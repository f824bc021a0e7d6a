//! `known-cause`: each kind of condition, with a row that meets it and one that does not.

use super::*;

fn with_change(resource_type: &str, live: Value, planned: Value) -> Stack {
    Stack::with(&[resource(&format!("{resource_type}.x"), live, planned)])
}

#[track_caller]
fn explains(stack: &Stack, words: &str) {
    let rows = json_rows(stack);
    assert_eq!(rows[0]["diagnosis"], "known-cause");
    assert!(
        rows[0]["explanation"].as_str().unwrap().contains(words),
        "{}",
        rows[0]
    );
    stack.run("check plan.json").exits(2);
}

#[test]
fn a_parameters_method_sticks_only_while_its_value_stays() {
    let group = |method: &str, value: &str| json!({"parameter": [{"apply_method": method, "name": "ssl", "value": value}]});
    let change = |value| {
        with_change(
            "aws_db_parameter_group",
            group("pending-reboot", "1"),
            group("immediate", value),
        )
    };

    explains(&change("1"), "only along with its value");
    has_no_diagnosis(&change("0"));
}

#[test]
fn a_third_zone_is_the_one_that_rds_added() {
    let change = |live: &[&str], planned: &[&str]| {
        let zones = |names| json!({"availability_zones": names});
        with_change("aws_rds_cluster", zones(live), zones(planned))
    };

    explains(&change(&["a", "b", "c"], &["a", "b"]), "three zones");
    has_no_diagnosis(&change(&["a", "b"], &["a"]));
    has_no_diagnosis(&change(&["a", "b", "c"], &["a", "b", "d"]));
}

#[test]
fn a_field_counts_only_if_apply_keeps_it() {
    let table =
        |mode: &str, capacity: u32| json!({"billing_mode": mode, "read_capacity": capacity});
    let change = |mode| {
        with_change(
            "aws_dynamodb_table",
            table("PAY_PER_REQUEST", 0),
            table(mode, 5),
        )
    };

    explains(&change("PAY_PER_REQUEST"), "billed by request");
    has_no_diagnosis(&change("PROVISIONED"));
}

#[test]
fn a_strategy_is_the_clusters_only_if_the_code_has_none() {
    let service = |providers: &[&str]| {
        let strategy = providers
            .iter()
            .map(|name| json!({"capacity_provider": name}));
        json!({"capacity_provider_strategy": Vec::from_iter(strategy)})
    };
    let change = |planned| {
        with_change(
            "aws_ecs_service",
            service(&["FARGATE", "FARGATE_SPOT"]),
            service(planned),
        )
    };

    explains(&change(&[]), "cluster's default");
    has_no_diagnosis(&change(&["FARGATE"]));
}

#[test]
fn only_an_etag_of_parts_is_no_md5() {
    let change = |live: &str| {
        with_change(
            "aws_s3_object",
            json!({"etag": live}),
            json!({"etag": "0cc1"}),
        )
    };

    explains(&change("9b2c-3"), "uploaded in parts");
    has_no_diagnosis(&change("9b2c"));

    let overwritten = resource(
        "aws_s3_object.x",
        json!({"etag": "9b2c-3"}),
        json!({"etag": "0cc1"}),
    );
    has_no_diagnosis(&Stack::with(&[overwritten.state(json!({"etag": "0cc1"}))]));
}

#[test]
fn the_id_of_a_deleted_role_is_explained_and_not_copied_into_the_code() {
    let policy =
        |statement: Value| json!({"policy": json!({"Statement": [statement]}).to_string()});
    let role = json!({"Principal": {"AWS": "arn:aws:iam::111122223333:role/app"}});
    let change = |live| with_change("aws_s3_bucket_policy", policy(live), policy(role.clone()));

    let stack = change(json!({"Principal": {"AWS": ["AROAEXAMPLE"]}}));
    stack.write(
        "main.tf",
        format!("resource \"aws_s3_bucket_policy\" \"x\" {{\n  policy = jsonencode({{ Statement = [{role}] }})\n}}\n"),
    );
    explains(&stack, "was deleted");
    fix_withholds(&stack, "would not last");

    has_no_diagnosis(&change(
        json!({"Condition": {"StringLike": {"aws:userId": "AROAEXAMPLE:*"}}}),
    ));
}

#[test]
fn code_deploy_swaps_the_target_group_and_not_the_port() {
    let service = |group: &str, port: u32| {
        let balancer =
            json!({"container_name": "api", "container_port": port, "target_group_arn": group});
        json!({"deployment_controller": [{"type": "CODE_DEPLOY"}], "load_balancer": [balancer]})
    };
    let change = |planned| with_change("aws_ecs_service", service("green", 80), planned);

    explains(&change(service("blue", 80)), "swaps");
    has_no_diagnosis(&change(service("green", 81)));
}

#[test]
fn an_owners_admin_permission_is_not_copied_into_the_code() {
    let change = |live: &str| {
        with_change(
            "github_repository_collaborator",
            json!({"permission": live}),
            json!({"permission": "pull"}),
        )
    };

    let stack = change("admin");
    stack.write(
        "main.tf",
        "resource \"github_repository_collaborator\" \"x\" {\n  permission = \"pull\"\n}\n",
    );
    explains(&stack, "owner");
    fix_withholds(&stack, "would mean something else");
    has_no_diagnosis(&change("push"));
}

#[test]
fn a_disks_source_is_explained_only_if_it_was_restored() {
    let change = |option: &str| {
        let live = json!({"create_option": option, "source_resource_id": "backup-1"});
        with_change(
            "azurerm_managed_disk",
            live,
            json!({"create_option": "Empty", "source_resource_id": null}),
        )
    };

    explains(&change("Restore"), "was restored");
    assert_eq!(diagnoses(&change("Restore")).len(), 2);
    has_no_diagnosis(&change("Copy"));
}

#[test]
fn ids_that_the_api_adds_to_a_document_must_be_all_that_differs() {
    let body = |trigger: Value| json!({"body": json!({"triggers": [trigger]}).to_string()});
    let change = |live| with_change("acme_monitor", body(live), body(json!({"name": "slow"})));
    let id = "x7Kq2mPv9TzR4bWd";

    explains(
        &change(json!({"name": "slow", "id": id, "notes": []})),
        "ids or times",
    );
    has_no_diagnosis(&change(json!({"name": "slow", "id": "m1"})));
    has_no_diagnosis(&change(json!({"name": "fast", "id": id})));
    has_no_diagnosis(&change(json!({"name": "slow", "id": id, "enabled": false})));
}

#[test]
fn an_empty_block_must_be_all_that_differs() {
    let change = |live: Value, planned: Value, code: &str| {
        let stack = Stack::with(&[resource("a.b", live, planned)]);
        stack.write("main.tf", resource_a_b(code));
        stack
    };
    let empty = json!([{"rule": []}]);

    explains(
        &change(json!({"allow": []}), json!({"allow": empty}), "allow {}"),
        "block is empty",
    );
    has_no_diagnosis(&change(
        json!({"allow": [], "deny": empty}),
        json!({"allow": empty, "deny": []}),
        "allow {}",
    ));
    has_no_diagnosis(&change(
        json!({"allow": []}),
        json!({"allow": [{"size": 0}]}),
        "allow { size = 0 }",
    ));
}
