//! The diagnosis `two-names`, and the look-alikes that must not get it.

use serde_json::{Value, json};

use crate::support::*;

const KEY_ID: &str = "96e83b7b-50a7-472f-9ffd-2e9d7a5a76b3";
const KEY_ARN: &str = "arn:aws:kms:eu-west-1:111122223333:key/96e83b7b-50a7-472f-9ffd-2e9d7a5a76b3";
const NETWORK: &str = "https://www.googleapis.com/compute/v1/projects/shop/global/networks/main";
const MD5_IN_HEX: &str = "d41d8cd98f00b204e9800998ecf8427e";

/// A resource in the account 111122223333 and the project `shop`, of which one argument changes.
fn changing(key: &str, live: impl Into<Value>, planned: impl Into<Value>) -> Resource {
    let object = |value: Value| json!({"arn": "arn:aws:x:eu-west-1:111122223333:y/z", "project": "shop", key: value});
    resource("x_y.z", object(live.into()), object(planned.into()))
}

/// Each row as `reason diagnosis`.
fn verdicts(stack: &Stack) -> Vec<String> {
    let report = stack.run("plan.json --format json").exits(0).json();
    let verdict = |row: &Value| {
        let diagnosis = row["diagnosis"].as_str().unwrap_or("none");
        format!("{} {diagnosis}", row["reason"].as_str().unwrap())
    };
    report["rows"]
        .as_array()
        .unwrap()
        .iter()
        .map(verdict)
        .collect()
}

fn policy(field: &str, account: &str) -> String {
    json!({"Statement": [{"Effect": "Allow", field: {"AWS": account}}]}).to_string()
}

fn with_state(stack: &Stack, address: &str, values: Value) {
    let object = json!({"address": address, "mode": "managed", "values": values});
    stack.amend(json!({"prior_state": {"values": {"root_module": {"resources": [object]}}}}));
}

#[test]
fn two_names_for_one_thing_are_a_respelling() {
    let root = "arn:aws:iam::444455556666:root";
    let cases = [
        ("kms_key", KEY_ARN, KEY_ID),
        ("role", "deploy", "arn:aws:iam::111122223333:role/ci/deploy"),
        ("bucket", "arn:aws:s3:::logs", "logs"),
        ("principal", root, "444455556666"),
        (
            "policy",
            &policy("Principal", root),
            &policy("Principal", "444455556666"),
        ),
        ("network", NETWORK, "main"),
        ("network", NETWORK, "projects/shop/global/networks/main"),
        (
            "scope",
            "/subscriptions/1/resourceGroups/Hub",
            "/subscriptions/1/resourcegroups/hub",
        ),
        ("location", "westeurope", "West Europe"),
        ("content", "2001:db8:40:7::", "2001:0db8:0040:0007:0:0:0:0"),
        ("source", "10.0.0.1/32", "10.0.0.1"),
        ("cidr_block", "10.0.0.0/24", "10.0.0.7/24"),
        ("max_ttl", "3600", "1h"),
        ("rotation_period", "300", "5m"),
        ("spot_price", "0.041600", "0.0416"),
        ("content_md5", "1B2M2Y8AsgTpgAmY7PhCfg==", MD5_IN_HEX),
        ("protocol", "tcp", "6"),
    ];

    for (key, live, planned) in cases {
        let stack = Stack::with(&[changing(key, live, planned)]);
        assert_eq!(
            verdicts(&stack),
            ["respelled two-names"],
            "{key}: {planned}"
        );
    }
}

#[test]
fn look_alikes_differ() {
    let root = "arn:aws:iam::444455556666:root";
    let cases = [
        ("kms_key", KEY_ARN, "96e83b7b-50a7-472f-9ffd-2e9d7a5a76b4"),
        ("kms_key", KEY_ARN, "alias/images"),
        ("role", "arn:aws:iam::444455556666:role/deploy", "deploy"),
        (
            "topic",
            "arn:aws:sns:us-east-1:111122223333:alerts",
            "alerts",
        ),
        (
            "function",
            "arn:aws:lambda:eu-west-1:111122223333:function:api:live",
            "api",
        ),
        ("source", "arn:aws:s3:::logs/today", "today"),
        (
            "policy",
            &policy("Condition", root),
            &policy("Condition", "444455556666"),
        ),
        ("network", "projects/hub/global/networks/main", "main"),
        ("network", NETWORK, "ain"),
        ("content", "2001:db8:40:7::", "2001:db8:40::7"),
        ("address", "10.0.0.0/24", "10.0.0.7/24"),
        ("cidr_block", "10.0.0.0/24", "10.0.0.0/25"),
        ("max_ttl", "60", "60m"),
        ("cpu", "300", "5m"),
        ("engine_version", "1.3", "1.30"),
        ("content_md5", "1B2M2Y8AsgTpgAmY7PhCfw==", MD5_IN_HEX),
    ];

    for (key, live, planned) in cases {
        let stack = Stack::with(&[changing(key, live, planned)]);
        assert_eq!(verdicts(&stack), ["differs none"], "{key}: {planned}");
    }
}

#[test]
fn what_a_program_reads_is_taken_as_written() {
    let stack = Stack::with(&[changing(
        "variables",
        json!({"KEY": KEY_ARN}),
        json!({"KEY": KEY_ID}),
    )]);

    assert_eq!(verdicts(&stack), ["differs none"]);
}

#[test]
fn a_name_in_an_unknown_account_is_only_perhaps_the_same() {
    let role = |name: &str| json!({"role": name});
    let stack = Stack::with(&[resource(
        "x_y.z",
        role("arn:aws:iam::444455556666:role/deploy"),
        role("deploy"),
    )]);

    assert_eq!(verdicts(&stack), ["differs two-names"]);
}

#[test]
fn the_attribute_to_refer_to_is_named() {
    let stack = Stack::with(&[changing("kms_key", KEY_ARN, KEY_ID)]);
    with_state(
        &stack,
        "aws_kms_key.images",
        json!({"arn": KEY_ARN, "key_id": KEY_ID}),
    );

    stack
        .run("plan.json --format json")
        .says("use the arn of aws_kms_key.images");
}

#[test]
fn an_alias_is_its_key_only_where_the_plan_shows_it() {
    let stack = Stack::with(&[changing("kms_key", KEY_ARN, "alias/images")]);

    with_state(
        &stack,
        "aws_kms_alias.images",
        json!({"name": "alias/images", "target_key_arn": KEY_ARN}),
    );
    assert_eq!(verdicts(&stack), ["respelled two-names"]);

    let other_key = KEY_ARN.replace("96e8", "0000");
    with_state(
        &stack,
        "aws_kms_alias.images",
        json!({"name": "alias/images", "target_key_arn": other_key}),
    );
    assert_eq!(verdicts(&stack), ["differs none"]);
}

#[test]
fn an_element_that_goes_and_one_that_comes_can_be_one() {
    let live = json!(["2001:db8::/32", "10.0.0.0/8", "10.1.0.0/16"]);
    let planned = json!(["2001:0db8::/32", "10.0.0.0/8"]);

    assert_eq!(
        verdicts(&Stack::with(&[changing("ranges", live, planned)])),
        ["respelled two-names", "respelled two-names", "differs none"]
    );
}

#[test]
fn a_refresh_that_brings_the_other_name_is_no_hand_edit_and_still_fails() {
    let content = |address: &str| json!({"content": address});
    let record = resource("x_y.z", content("2001:db8::1"), content("2001:0db8::1"))
        .state(content("2001:0db8::1"));
    let stack = Stack::with(&[record]);

    assert_eq!(verdicts(&stack), ["respelled two-names"]);
    stack.run("check plan.json").exits(2);
}

#[test]
fn fix_writes_the_live_spelling_only_where_it_is_sure() {
    let object = |content: &str, role: &str| json!({"content": content, "role": role});
    let live = object("2001:db8::1", "arn:aws:iam::444455556666:role/deploy");
    let stack = Stack::with(&[resource("x_y.z", live, object("2001:0db8::1", "deploy"))]);
    let code =
        "resource \"x_y\" \"z\" {\n  content = \"2001:0db8::1\"\n  role    = \"deploy\"\n}\n";
    stack.write("main.tf", code);

    stack.run("fix plan.json --write");

    assert_eq!(stack.read("main.tf"), code.replace("0db8", "db8"));
}
