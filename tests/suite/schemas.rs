//! What a provider's schema decides: the code that `fix` writes, `ignore_changes` entries, and effects.

use serde_json::{Value, json};

use crate::support::*;

/// A stack of one resource named `x`, with this body.
fn one(resource_type: &str, body: &str, live: Value, planned: Value) -> Stack {
    let stack = Stack::with(&[resource(&format!("{resource_type}.x"), live, planned)]);
    let code = format!("resource \"{resource_type}\" \"x\" {{\n{body}\n}}\n");
    stack.write("main.tf", code);
    stack
}

/// The code after `fix`, on one line.
#[track_caller]
fn fixed(stack: &Stack) -> String {
    stack.run("fix plan.json --write").exits(0);
    let code = stack.read("main.tf");
    code.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn entries(stack: &Stack) -> Vec<String> {
    let report = stack.run("plan.json --format json").exits(0).json();
    let rows = report["rows"].as_array().unwrap().iter();
    rows.filter_map(|row| Some(row["ignore_changes"].as_str()?.to_owned()))
        .collect()
}

#[test]
fn a_new_block_has_its_required_fields_and_not_the_providers_own() {
    let target = |dead: Value| json!({"target": [{"arn": "a", "dead_letter_config": dead}]});
    let schedule = one(
        "aws_scheduler_schedule",
        "  target {\n    arn = \"a\"\n  }",
        target(json!([{"arn": "dead"}])),
        target(json!([])),
    );
    assert!(fixed(&schedule).contains(r#"dead_letter_config { arn = "dead" }"#));

    let disk =
        json!({"device_name": "sdb", "volume_id": "vol-1", "iops": 0, "tags_all": {"a": "b"}});
    let instance = one(
        "aws_instance",
        "",
        json!({"ebs_block_device": [disk]}),
        json!({"ebs_block_device": []}),
    );
    assert!(fixed(&instance).contains(r#"{ ebs_block_device { device_name = "sdb" } }"#));

    let weight = one(
        "aws_route53_record",
        "",
        json!({"weighted_routing_policy": [{"weight": 0}]}),
        json!({"weighted_routing_policy": []}),
    );
    assert!(fixed(&weight).contains("weighted_routing_policy { weight = 0 }"));
}

#[test]
fn a_block_that_cannot_repeat_is_written_as_a_block() {
    let stack = one(
        "aws_instance",
        "",
        json!({"timeouts": {"create": "1h", "delete": null}}),
        json!({"timeouts": null}),
    );
    assert!(fixed(&stack).contains(r#"timeouts { create = "1h" }"#));
}

#[test]
fn helms_set_is_an_argument_in_release_3_and_a_block_in_release_2() {
    let set = json!([{"name": "a", "value": "1", "type": null}]);
    let release = |metadata: Value, unset: Value| {
        let live = json!({"metadata": metadata, "set": set});
        let planned = json!({"metadata": metadata, "set": unset});
        fixed(&one("helm_release", "", live, planned))
    };

    let new = release(json!({"revision": 1}), json!(null));
    assert!(
        new.contains(r#"set = [{ name = "a", value = "1" }]"#),
        "{new}"
    );

    let old = release(json!([{"revision": 1}]), json!([]));
    assert!(old.contains(r#"set { name = "a" value = "1" }"#), "{old}");
}

#[test]
fn without_a_schema_a_list_that_is_planned_as_null_is_an_argument() {
    let live = json!({"rule": [{"port": 80}]});
    let with = |unset: Value| fixed(&one("acme_wall", "", live.clone(), json!({"rule": unset})));

    assert!(with(json!(null)).contains("rule = [{ port = 80 }]"));
    assert!(with(json!([])).contains("rule { port = 80 }"));
}

#[test]
fn an_argument_that_could_have_been_blocks_gets_every_field() {
    let route = |cidr: &str| json!({"cidr_block": cidr, "gateway_id": ""});
    let stack = one(
        "aws_route_table",
        r#"  route = [{ cidr_block = "10.0.0.0/8", gateway_id = null }]"#,
        json!({"route": [route("10.0.0.0/8"), route("0.0.0.0/0")]}),
        json!({"route": [route("10.0.0.0/8")]}),
    );
    assert!(fixed(&stack).contains(r#"{ cidr_block = "0.0.0.0/0", gateway_id = null }"#));
}

#[test]
fn a_read_only_attribute_is_neither_declared_nor_ignored() {
    let stack = one(
        "aws_lambda_function",
        "",
        json!({"version": "1"}),
        json!({"version": "2"}),
    );
    stack.run("fix plan.json").says("only the provider sets it");

    assert!(entries(&stack).is_empty());

    stack.run("record plan.json").exits(0);
    stack
        .run("decide aws_lambda_function.x version --as ignore --owner ci")
        .exits(0);
    stack.run("fix plan.json").says("only the provider sets it");
}

#[test]
fn an_element_that_needs_a_write_only_value_is_withheld() {
    let live = json!({"set_wo": [{"name": null, "value": null}]});
    let stack = one("helm_release", "", live, json!({"set_wo": null}));

    stack
        .run("fix plan.json --write")
        .says("a write-only value");
    assert!(!stack.read("main.tf").contains("set_wo"));
}

#[test]
fn an_entry_goes_into_a_list_and_stops_at_a_set() {
    let entry = |resource_type: &str, block: &str| {
        let sized = |size: u32| json!({block: [{"name": "a", "volume_size": size}]});
        entries(&one(resource_type, "", sized(8), sized(9)))
    };

    assert_eq!(
        entry("aws_instance", "root_block_device"),
        ["root_block_device[0].volume_size"]
    );
    assert_eq!(
        entry("aws_instance", "ebs_block_device"),
        ["ebs_block_device"]
    );
    assert_eq!(entry("acme_server", "disk"), ["disk"]);
}

#[test]
fn an_entry_does_not_name_a_position_that_live_and_the_code_fill_differently() {
    let env = |name: &str, value: &str| json!({"name": name, "value": value});
    let pod = |env: Value| json!({"spec": [{"container": [{"name": "app", "env": env}]}]});
    let stack = one(
        "kubernetes_pod_v1",
        "",
        pod(json!([env("ADDED", "x"), env("LEVEL", "debug")])),
        pod(json!([env("LEVEL", "info")])),
    );
    assert_eq!(entries(&stack), ["spec[0].container[0].env"; 2]);
}

#[test]
fn the_code_says_whether_a_free_form_value_is_a_map_or_an_object() {
    let entry = |key: &str, expression: &str| {
        let input = |value: &str| json!({"input": {key: value, "other": "x"}});
        let body = format!("  input = {expression}");
        let stack = one("terraform_data", &body, input("1"), input("2"));
        stack.write(
            "variables.tf",
            "variable \"map\" { type = map(string) }\n\
             variable \"object\" { type = object({ rev = string, other = string }) }\n",
        );
        entries(&stack)
    };

    assert_eq!(entry("rev", r#"{ rev = "2", other = "x" }"#), ["input.rev"]);
    assert_eq!(entry("rev", "var.object"), ["input.rev"]);
    assert_eq!(entry("rev", "var.map"), [r#"input["rev"]"#]);
    assert_eq!(entry("a/b", r#"{ "a/b" = "2", other = "x" }"#), ["input"]);
}

#[test]
fn a_key_of_what_may_be_an_object_is_not_ignored_beside_an_open_row() {
    let stack = one(
        "terraform_data",
        "  input = data.acme_build.x.result",
        json!({"input": {"rev": "1", "size": "s"}}),
        json!({"input": {"rev": "2", "size": "m"}}),
    );
    stack.run("record plan.json").exits(0);
    stack
        .run("decide terraform_data.x input.rev --as ignore --owner ci")
        .exits(0);

    stack
        .run("fix plan.json --write")
        .says("would also hide terraform_data.x input.size");
    assert!(!stack.read("main.tf").contains("ignore_changes"));
}

#[test]
fn a_dot_ignores_nothing_in_any_map_and_works_in_an_object() {
    let findings = |resource_type: &str, entry: &str| {
        let body = format!("  lifecycle {{\n    ignore_changes = [{entry}] # owner: ci\n  }}");
        let stack = one(resource_type, &body, json!({}), json!({}));
        stack.run("ignores --format tsv").exits(0).says(entry).out
    };

    let policy = findings("aws_api_gateway_integration", "request_templates.json");
    assert!(policy.contains("ignores-nothing"), "{policy}");
    assert!(!findings("helm_release", "metadata.name").contains("ignores-nothing"));
}

#[test]
fn a_read_only_attribute_that_changes_with_an_argument_is_an_effect() {
    let rows = |live: Value, planned: Value| {
        one("aws_lambda_function", "  timeout = 9", live, planned).rows("attribute impact")
    };

    assert_eq!(
        rows(
            json!({"timeout": 3, "version": "1"}),
            json!({"timeout": 9, "version": "2"})
        ),
        ["timeout update", "version effect"]
    );
    // Alone, it is all that explains the update.
    assert_eq!(
        rows(json!({"version": "1"}), json!({"version": "2"})),
        ["version update"]
    );
}

#[test]
fn without_a_schema_only_a_long_and_exact_copy_is_an_effect() {
    let rows = |old: &str, new: &str| {
        let both = |text: &str| json!({"body": text, "rendered": text});
        let body = format!("  body = \"{new}\"");
        one("acme_page", &body, both(old), both(new)).rows("attribute impact")
    };

    assert_eq!(
        rows("the first text of the page", "the second text of the page"),
        ["body update", "rendered effect"]
    );
    assert_eq!(rows("on", "off"), ["body update", "rendered update"]);
}

#[test]
fn a_block_that_a_sibling_keeps_is_the_providers_own_under_a_replacement() {
    let repository = |name: &str, encryption: &[&str]| {
        let blocks = encryption
            .iter()
            .map(|kind| json!({"encryption_type": kind}));
        json!({"name": name, "encryption_configuration": blocks.collect::<Vec<_>>()})
    };
    let impact_of_block = |encryption: &str| {
        let kept = repository("a", &["AES256"]);
        let stack = Stack::with(&[
            resource("aws_ecr_repository.x[0]", kept.clone(), kept),
            resource(
                "aws_ecr_repository.x[1]",
                repository("b", &[encryption]),
                repository("c", &[]),
            )
            .replaced(json!([["name"]])),
        ]);
        stack.rows("impact reason").pop().unwrap()
    };

    assert_eq!(impact_of_block("AES256"), "effect replaced");
    assert_eq!(impact_of_block("KMS"), "update omitted");
}
