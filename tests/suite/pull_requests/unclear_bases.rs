//! Rows whose value at the base cannot be worked out, or is neither the live nor the planned one.

use super::*;

#[test]
fn what_cannot_be_evaluated_is_no_evidence_and_is_named() {
    let archive = "data \"archive_file\" \"z\" { source_dir = \"src\" }\n";
    let stack = repository(&[(
        "main.tf",
        &(resource_a_b("hash = data.archive_file.z.output_md5") + archive),
    )]);
    stack.plan(&[resource(
        "a.b",
        json!({"hash": "one"}),
        json!({"hash": "two"}),
    )]);
    let read =
        json!({"address": "data.archive_file.z", "mode": "data", "values": {"output_md5": "two"}});
    stack.amend(json!({"prior_state": {"values": {"root_module": {"resources": [read]}}}}));

    let check = format!("{CHECK} --base main");
    stack
        .run(&check)
        .exits(0)
        .says("cannot be worked out for a.b hash");

    let stack = repository(&[("main.tf", "resource {{{")]);
    stack
        .write("main.tf", resource_a_b("size = 10"))
        .plan(&[size(80, 10)]);
    stack.run(&check).exits(0).says("rests on the record alone");
}

#[test]
fn what_cannot_be_evaluated_fails_on_an_object_that_has_an_older_edit() {
    let code = resource_a_b("hash = md5(uuid())\nsize = 10");
    let object = |hash: &str, size: u32| json!({"hash": hash, "size": size});

    for base in [&code, "resource {{{"] {
        let stack = repository(&[("main.tf", base)]);
        stack.write("main.tf", &code);

        let left_alone = resource("a.b", object("one", 10), object("two", 10));
        stack.plan(&[left_alone.state(object("one", 5))]);
        stack.run(AGAINST_MAIN).exits(0);

        let edited = resource("a.b", object("one", 80), object("two", 10));
        stack.plan(&[edited.state(object("one", 10))]);
        let mut rows = against_main(&stack);
        rows.sort();
        assert_eq!(
            rows,
            [
                "a.b hash also-undone unknown-at-base fails",
                "a.b size also-undone drifted fails"
            ]
        );
        stack.run(AGAINST_MAIN).says("may not be from this change");

        stack.run(&format!("{RECORD} --base main")).exits(0);
        stack.run("decide a.b --as revert").exits(0);
        stack.run(AGAINST_MAIN).exits(0);
    }
}

/// A repository that calls a downloaded module, of which version 2.0.0 is installed.
fn with_module(base_call: &str, module: &str) -> Stack {
    let manifest = json!({"Modules": [{"Key": "m", "Source": "acme/m/a", "Version": "2.0.0", "Dir": ".terraform/modules/m"}]});
    repository(&[
        ("main.tf", base_call),
        (".terraform/modules/modules.json", &manifest.to_string()),
        (".terraform/modules/m/main.tf", module),
    ])
}

fn call(version: &str, inputs: &str) -> String {
    format!("module \"m\" {{\nsource = \"acme/m/a\"\nversion = \"{version}\"\n{inputs}\n}}\n")
}

#[test]
fn todays_version_of_a_module_does_not_stand_for_the_bases() {
    let stack = with_module(&call("~> 2.0", ""), &resource_a_b("size = 10"));
    stack.plan(&[resource(
        "module.m.a.b",
        json!({"size": 80}),
        json!({"size": 10}),
    )]);
    assert_eq!(
        against_main(&stack),
        ["module.m.a.b size also-undone same-at-base fails"]
    );

    stack.write("main.tf", call("~> 2.0.0", ""));
    stack
        .run(AGAINST_MAIN)
        .exits(0)
        .says("cannot be worked out");
}

#[test]
fn an_upgrade_of_a_module_does_not_ask_for_what_its_caller_wrote_before() {
    let module = "variable \"pool\" {}\nvariable \"image\" {}\n".to_owned()
        + &resource_a_b("pool = var.pool\nimage = var.image");
    let stack = with_module(&call("1.0.0", "pool = 10\nimage = 1"), &module);
    stack.write("main.tf", call("2.0.0", "pool = 10\nimage = 2"));
    let plan = |live: Value, planned: Value| stack.plan(&[resource("module.m.a.b", live, planned)]);

    plan(
        json!({"pool": 10, "image": 1}),
        json!({"pool": 10, "image": 2}),
    );
    assert_eq!(against_main(&stack), ["module.m.a.b image this-change"]);

    plan(
        json!({"pool": 80, "image": 2}),
        json!({"pool": 10, "image": 2}),
    );
    assert_eq!(
        against_main(&stack),
        ["module.m.a.b pool also-undone same-at-base fails"]
    );
}

#[test]
fn a_live_value_that_neither_commit_gives_is_overwritten_only_as_revert() {
    let stack = repository(&[("main.tf", &resource_a_b("size = 10"))]);
    stack.write("main.tf", resource_a_b("size = 20"));
    assert_eq!(
        against_main(stack.plan(&[size(10, 20)])),
        ["a.b size this-change"]
    );

    stack.plan(&[size(80, 20)]);
    assert_eq!(
        against_main(&stack),
        ["a.b size also-undone third-value fails"]
    );
    stack.run(AGAINST_MAIN).says("in neither commit's code");

    stack.run(&format!("{RECORD} --base main")).exits(0);
    stack.run("decide a.b size --as revert").exits(0);
    stack.run(AGAINST_MAIN).exits(0);
}

#[test]
fn a_third_value_is_found_inside_a_text_and_is_no_providers_spelling() {
    const OWN: &str = "text new";
    const THIRD: &str = "text also-undone third-value fails";

    // The base's value, the live one and the pull request's.
    for (before, live, now, expected) in [
        (
            r#"{"pool": 10}"#,
            r#"{"pool": 80}"#,
            r#"{"pool": 20}"#,
            THIRD,
        ),
        ("run --pool 10", "run --pool 80", "run --pool 20", THIRD),
        ("14", "13", "15", THIRD),
        ("14", "14.7", "15", OWN),
        ("reader", "arn:aws:iam::1:role/reader", "writer", OWN),
        ("West Europe", "westeurope", "northeurope", OWN),
        ("use reader", "use role/reader", "use writer", OWN),
        ("old", "", "new", OWN),
    ] {
        let rows = after_editing_text(before, now, live);
        assert_eq!(rows, [expected], "{before}, {live}, {now}");
    }

    // The provider plans a value of its own for whatever the code gives.
    let rows = after_editing(
        "text = \"a\"",
        "text = \"b\"",
        json!({"text": "97"}),
        json!({"text": "98"}),
    );
    assert_eq!(rows, [OWN]);
}

#[test]
fn to_mend_a_change_that_was_merged_and_not_applied_overwrites_no_edit() {
    let stack = repository(&[("main.tf", &resource_a_b("size = 1"))]);
    commit(stack.write("main.tf", resource_a_b("size = 2")));
    git(&stack, "branch --force main");
    stack.write("main.tf", resource_a_b("size = 3"));

    stack.plan(&[size(1, 3)]);
    stack
        .run(AGAINST_MAIN)
        .exits(0)
        .says("seems not to be applied");
    stack.plan(&[size(80, 3)]).run(AGAINST_MAIN).exits(2);
}
