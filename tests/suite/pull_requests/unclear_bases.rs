//! Rows whose value at the base cannot be worked out, or is neither the live nor the planned one.

use super::*;

const MAY_OVERWRITE: &str = "may overwrite a hand edit";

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
fn a_live_value_that_neither_commit_gives_is_named() {
    let stack = repository(&[("main.tf", &resource_a_b("size = 10"))]);
    stack.write("main.tf", resource_a_b("size = 20"));
    assert_eq!(
        against_main(stack.plan(&[size(10, 20)])),
        ["a.b size this-change"]
    );

    stack.plan(&[size(80, 20)]);
    assert_eq!(against_main(&stack), ["a.b size this-change"]);
    stack.run(AGAINST_MAIN).exits(0).says(MAY_OVERWRITE);
}

/// Whether the check, which passes, warns that a text's live value is not the base's.
fn warns_of_a_third_value(before: &str, live: &str, now: &str, planned: &str) -> bool {
    let code = |text: &str| resource_a_b(&format!("text = {}", json!(text)));
    let stack = repository(&[("main.tf", &code(before))]);
    stack.write("main.tf", code(now));
    stack.plan(&[resource(
        "a.b",
        json!({"text": live}),
        json!({"text": planned}),
    )]);

    let report = stack.run(AGAINST_MAIN).exits(0).all();
    Vec::from_iter(report.split_whitespace())
        .join(" ")
        .contains(MAY_OVERWRITE)
}

#[test]
fn a_third_value_is_found_inside_a_text() {
    for (before, live, now) in [
        (r#"{"pool": 10}"#, r#"{"pool": 80}"#, r#"{"pool": 20}"#),
        ("run --pool 10", "run --pool 80", "run --pool 20"),
        ("14", "13", "15"),
    ] {
        assert!(warns_of_a_third_value(before, live, now, now), "{live}");
    }
}

#[test]
fn a_providers_spelling_is_no_third_value() {
    for (before, live, now) in [
        ("14", "14.7", "15"),
        ("reader", "arn:aws:iam::1:role/reader", "writer"),
        ("West Europe", "westeurope", "northeurope"),
        ("use reader", "use role/reader", "use writer"),
        ("old", "", "new"),
    ] {
        assert!(!warns_of_a_third_value(before, live, now, now), "{live}");
    }

    // The provider plans a value of its own for whatever the code gives.
    assert!(!warns_of_a_third_value("a", "97", "b", "98"));
}

#[test]
fn a_key_that_an_unknown_map_may_override_is_still_evidence() {
    let code = resource_a_b("size = merge({ size = 10 }, provider::any::sizes()).size");
    let stack = repository(&[("main.tf", &code)]);

    stack.plan(&[size(80, 10)]);
    assert_eq!(
        against_main(&stack),
        ["a.b size also-undone same-at-base fails"]
    );
}
