//! `changes-every-run`, `latest-lookup` and `who-runs-it`.

use super::*;

/// A stack whose one resource has this `name`, which the plan does not know and which replaces it.
fn with_unknown_name(name: &str, locals: &str) -> Stack {
    let change = resource("a.b", json!({"name": "job-1"}), json!({}));
    let stack = Stack::with(&[change
        .change("after_unknown", json!({"name": true}))
        .replaced(json!([["name"]]))]);
    stack.write(
        "main.tf",
        format!("locals {{\n{locals}\n}}\nresource \"a\" \"b\" {{\n  name = {name}\n}}\n"),
    );
    stack
}

#[test]
fn the_function_and_the_local_that_calls_it_are_named() {
    let stack = with_unknown_name(
        "local.name",
        "name = \"job-${local.day}\"\nday = formatdate(\"YYYY\", timestamp())",
    );

    assert_eq!(diagnoses(&stack), ["changes-every-run a.b name"]);
    stack.run("plan.json").says("timestamp() in local.day");
    fix_withholds(&stack, "on every run");
    with_unknown_name("uuid()", "")
        .run("plan.json")
        .says("comes from uuid()");
}

#[test]
fn the_time_of_the_plan_is_known_and_still_changes() {
    let stack = Stack::with(&[resource(
        "a.b",
        json!({"at": "2026-01-01"}),
        json!({"at": "2026-01-02"}),
    )]);
    stack.write(
        "main.tf",
        "resource \"a\" \"b\" {\n  at = substr(plantimestamp(), 0, 10)\n}\n",
    );

    assert_eq!(diagnoses(&stack), ["changes-every-run a.b at"]);
}

#[test]
fn a_function_that_does_not_reach_the_value_is_not_blamed() {
    let locals = "both = { day = timestamp(), id = c.d.id }";

    has_no_diagnosis(&with_unknown_name("local.both.id", locals));
    has_no_diagnosis(&with_unknown_name("false ? timestamp() : c.d.id", locals));
    has_no_diagnosis(&with_unknown_name("uuidv5(\"dns\", c.d.id)", locals));
    has_no_diagnosis(&with_unknown_name(
        "timestamp()\n  lifecycle {\n    ignore_changes = [name]\n  }",
        "",
    ));
}

/// A stack whose one resource has an `image` of this expression, beside a lookup that gives `ami-2`.
fn with_lookup(expression: &str, most_recent: bool, live: &str, planned: &str) -> Stack {
    let stack = Stack::with(&[resource(
        "a.b",
        json!({"image": live}),
        json!({"image": planned}),
    )]);
    let lookup = json!({"address": "data.aws_ami.base", "mode": "data", "values": {"id": "ami-2", "most_recent": most_recent}});
    stack.amend(json!({"prior_state": {"values": {"root_module": {"resources": [lookup]}}}}));
    stack.write(
        "main.tf",
        format!(
            "data \"aws_ami\" \"base\" {{}}\nresource \"a\" \"b\" {{\n  image = {expression}\n}}\n"
        ),
    );
    stack
}

#[test]
fn a_lookup_that_moved_is_named_and_not_pinned() {
    let stack = with_lookup(
        "\"images/${data.aws_ami.base.id}\"",
        true,
        "images/ami-1",
        "images/ami-2",
    );

    assert_eq!(
        diagnoses(&stack),
        ["latest-lookup a.b image: data.aws_ami.base"]
    );
    fix_withholds(&stack, "lookup of the latest");
}

#[test]
fn deciding_to_ignore_a_lookup_still_adds_the_entry() {
    let stack = with_lookup("data.aws_ami.base.id", true, "ami-1", "ami-2");
    stack.run("record plan.json").exits(0);
    stack
        .run("decide --as ignore --filter image --owner platform --note 'patched in place'")
        .exits(0);
    stack.run("fix plan.json --write").exits(0);

    assert!(stack.read("main.tf").contains("ignore_changes"));
}

#[test]
fn a_fixed_lookup_or_a_change_beside_its_answer_is_not_blamed_on_it() {
    has_no_diagnosis(&with_lookup(
        "data.aws_ami.base.id",
        false,
        "ami-1",
        "ami-2",
    ));
    has_no_diagnosis(&with_lookup(
        "\"new/${data.aws_ami.base.id}\"",
        true,
        "old/ami-2",
        "new/ami-2",
    ));
    has_no_diagnosis(&with_lookup("\"ami-2\"", true, "ami-1", "ami-2"));
}

#[test]
fn an_edited_literal_beside_the_clock_is_not_blamed_on_it() {
    for expression in [
        "\"prod-${formatdate(\"YYYY\", plantimestamp())}\"",
        "format(\"prod-%s\", formatdate(\"YYYY\", plantimestamp()))",
    ] {
        let with_live = |live: &str| {
            let stack = Stack::with(&[resource(
                "a.b",
                json!({"name": live}),
                json!({"name": "prod-2027"}),
            )]);
            stack.write(
                "main.tf",
                format!("resource \"a\" \"b\" {{\n  name = {expression}\n}}\n"),
            );
            stack
        };

        has_no_diagnosis(&with_live("dev-2027"));
        assert_eq!(
            diagnoses(&with_live("prod-2026")),
            ["changes-every-run a.b name"]
        );
    }
}

#[test]
fn a_salted_hash_has_advice_of_its_own() {
    with_unknown_name("bcrypt(\"x\")", "")
        .run("plan.json")
        .says("hash it once");
}

/// A stack whose one resource has a `holder` of this attribute of the caller, which is now `new`.
fn with_caller(attribute: &str) -> Stack {
    let stack = Stack::with(&[resource(
        "a.b",
        json!({"holder": "old"}),
        json!({"holder": "new"}),
    )]);
    let caller = json!({"address": "data.azurerm_client_config.me", "mode": "data", "values": {"object_id": "new", "tenant_id": "new"}});
    stack.amend(json!({"prior_state": {"values": {"root_module": {"resources": [caller]}}}}));
    stack.write(
        "main.tf",
        format!("data \"azurerm_client_config\" \"me\" {{}}\nresource \"a\" \"b\" {{\n  holder = data.azurerm_client_config.me.{attribute}\n}}\n"),
    );
    stack
}

#[test]
fn the_callers_identity_is_named_and_its_tenant_is_not() {
    let stack = with_caller("object_id");

    assert_eq!(
        diagnoses(&stack),
        ["who-runs-it a.b holder: data.azurerm_client_config.me"]
    );
    fix_withholds(&stack, "who runs Terraform");
    has_no_diagnosis(&with_caller("tenant_id"));
}

#[test]
fn a_path_is_the_machines_only_if_a_function_made_it_absolute() {
    let with_path = |expression: &str, live: &str| {
        let stack = Stack::with(&[resource(
            "a.b",
            json!({"file": live}),
            json!({"file": "/ci/f.zip"}),
        )]);
        stack.write(
            "main.tf",
            format!("resource \"a\" \"b\" {{\n  file = {expression}\n}}\n"),
        );
        stack
    };

    let on_a_laptop = with_path("abspath(\"f.zip\")", "/home/dev/f.zip");
    assert_eq!(diagnoses(&on_a_laptop), ["who-runs-it a.b file"]);
    has_no_diagnosis(&with_path("\"/ci/f.zip\"", "/home/dev/f.zip"));
    has_no_diagnosis(&with_path("abspath(\"f.zip\")", "/ci/other.zip"));
}

#[test]
fn a_file_that_the_code_has_moved_is_not_on_another_machine() {
    let with_live = |live: &str| {
        let stack = Stack::with(&[resource(
            "a.b",
            json!({"file": live}),
            json!({"file": "/ci/new/f.zip"}),
        )]);
        stack.write(
            "main.tf",
            resource_a_b("file = abspath(\"${path.module}/new/f.zip\")"),
        );
        stack
    };

    has_no_diagnosis(&with_live("/ci/old/f.zip"));
    assert_eq!(
        diagnoses(&with_live("/home/dev/new/f.zip")),
        ["who-runs-it a.b file"]
    );
}
