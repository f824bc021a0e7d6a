//! `deployed` and `floating-version`.

use super::*;

/// The state and the code have `applied` for the argument, and live has something else.
fn drifted(argument: &str, applied: &str, live: &str) -> Stack {
    let change = resource("a.b", json!({argument: live}), json!({argument: applied}));
    Stack::with(&[change.state(json!({argument: applied}))])
}

#[test]
fn another_version_of_the_same_image_or_task_was_deployed_and_still_fails_the_gate() {
    for (argument, applied, live) in [
        (
            "image",
            "registry.example.com:5000/api:1.4",
            "registry.example.com:5000/api:1.5",
        ),
        ("image_uri", "api:1.4", "api@sha256:0cc175b9"),
        (
            "task_definition",
            "api:3",
            "arn:aws:ecs:eu-west-1:111122223333:task-definition/api:9",
        ),
    ] {
        let stack = drifted(argument, applied, live);

        assert_eq!(diagnoses(&stack), [format!("deployed a.b {argument}")]);
        stack.run("check plan.json").exits(2);
    }
}

#[test]
fn another_image_or_a_version_that_the_code_changes_was_not_deployed() {
    has_no_diagnosis(&drifted("image", "api:1.4", "miner:1.5"));
    has_no_diagnosis(&drifted(
        "image",
        "ours.example/api:1.4",
        "theirs.example/api:1.5",
    ));
    has_no_diagnosis(&drifted("endpoint", "db:5432", "db:5433"));

    let bump = resource(
        "a.b",
        json!({"image": "api:1.4"}),
        json!({"image": "api:1.5"}),
    );
    has_no_diagnosis(&Stack::with(&[bump]));
}

#[test]
fn a_version_floats_if_the_live_one_is_among_those_that_it_stands_for() {
    for (code, live) in [
        ("$Latest", "4"),
        ("6.x", "6.2"),
        ("5.7", "5.7.mysql_aurora.2.11.2"),
    ] {
        let stack = drifted("engine_version", code, live);
        assert_eq!(diagnoses(&stack), ["floating-version a.b engine_version"]);
    }
    for (code, live) in [("6.x", "7.0"), ("1.3", "1.30"), ("latest", "stable")] {
        has_no_diagnosis(&drifted("engine_version", code, live));
    }
}

#[test]
fn a_tag_that_is_named_version_does_not_float() {
    let tag = resource(
        "a.b",
        json!({"tags": {"version": "1.2"}}),
        json!({"tags": {"version": "1"}}),
    );
    has_no_diagnosis(&Stack::with(&[tag]));
}

#[test]
fn the_digest_of_the_codes_tag_was_not_deployed_and_another_digest_was() {
    has_no_diagnosis(&drifted("image", "api:1.4", "api:1.4@sha256:0cc1"));
    has_no_diagnosis(&drifted("image", "api:latest", "api@sha256:0cc1"));

    let pushed_again = drifted("image", "api:1.4@sha256:0cc1", "api:1.4@sha256:9b2c");
    assert_eq!(diagnoses(&pushed_again), ["deployed a.b image"]);
}

#[test]
fn a_protocols_version_is_exact_and_a_fixed_one_that_drifted_in_may_be_a_persons() {
    has_no_diagnosis(&drifted("min_tls_version", "1", "1.2"));

    drifted("platform_version", "LATEST", "1.3.0")
        .run("plan.json")
        .says("someone");
}
