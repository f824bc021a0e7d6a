//! An older edit inside a text, a document or a secret that the pull request changes too.

use super::*;

/// Whether one text that the pull request changes from `before` to `now` passes over `live`.
#[track_caller]
fn text_passes(before: &str, now: &str, live: &str) -> bool {
    let rows = after_editing_text(before, now, live);

    match &rows[..] {
        [row] if row == "text new" => true,
        [row] if row == "text also-undone partly-at-base fails" => false,
        _ => panic!("{rows:?}"),
    }
}

#[test]
fn an_edit_inside_a_text_that_the_change_touches_is_not_the_changes() {
    let shapes = [
        r#"{"image": "IMAGE", "pool": POOL}"#,
        r#"{"env": [{"name": "I", "value": "IMAGE"}, {"name": "P", "value": "POOL"}]}"#,
        r#"{"inner": "{\"image\": \"IMAGE\", \"pool\": POOL}"}"#,
        "image: IMAGE\npool: POOL\n",
        "#!/bin/sh\npull IMAGE\nrun --pool POOL\n",
        "--image=IMAGE --pool=POOL",
    ];
    for shape in shapes {
        let text = |image, pool| shape.replace("IMAGE", image).replace("POOL", pool);
        let before = text("a1", "10");

        assert!(text_passes(&before, &text("a2", "10"), &before), "{shape}");
        assert!(
            !text_passes(&before, &text("a2", "10"), &text("a1", "80")),
            "{shape}"
        );
        assert!(
            text_passes(&before, &text("a2", "80"), &text("a1", "80")),
            "{shape}"
        );
    }
}

#[test]
fn a_statement_that_was_added_by_hand_is_not_the_changes() {
    let allow = |actions| json!({"Effect": "Allow", "Action": actions, "Resource": "*"});
    let deny = json!({"Effect": "Deny", "Action": "s3:*", "Resource": "payroll"});
    let policy = |statements| json!({"Statement": statements}).to_string();

    let before = policy(json!([allow(json!(["get"]))]));
    let wider = policy(json!([allow(json!(["get", "put"]))]));
    let longer = policy(
        json!([allow(json!(["get"])), {"Effect": "Deny", "Action": "s3:*", "Resource": "logs"}]),
    );
    for now in [wider, longer] {
        assert!(text_passes(
            &before,
            &now,
            &policy(json!([allow(json!("get"))]))
        ));
        assert!(!text_passes(
            &before,
            &now,
            &policy(json!([allow(json!("get")), deny]))
        ));
        assert!(!text_passes(
            &before,
            &now,
            &policy(json!([allow(json!(["get", "list"]))]))
        ));
    }
}

#[test]
fn an_edit_inside_a_value_that_becomes_unknown_is_not_the_changes() {
    let cases = [
        (
            "{ pool = 10 }",
            "{ pool = 10, q = a.q.id }",
            r#"{"pool": POOL}"#,
        ),
        (
            "{ pool = 10 }",
            "merge({ pool = 10 }, a.q.tags)",
            r#"{"pool": POOL}"#,
        ),
        (
            "jsonencode({ pool = 10 })",
            "jsonencode({ pool = 10, q = a.q.id })",
            r#""{\"pool\": POOL}""#,
        ),
        (
            r#""pool: 10\nq: x\n""#,
            r#""pool: 10\nq: ${a.q.id}\n""#,
            r#""pool: POOL\nq: x\n""#,
        ),
    ];
    for (before, now, live) in cases {
        let stack = repository(&[("main.tf", &resource_a_b(&format!("data = {before}")))]);
        stack.write(
            "main.tf",
            resource_a_b(&format!("data = {now}")) + "resource \"a\" \"q\" {}\n",
        );
        let plan = |pool| {
            let live: Value = serde_json::from_str(&live.replace("POOL", pool)).unwrap();
            stack.plan(&[
                resource("a.q", json!(null), json!({}))
                    .change("after_unknown", json!({"id": true, "tags": true})),
                resource("a.b", json!({"data": live}), json!({}))
                    .change("after_unknown", json!({"data": true})),
            ]);
        };
        let check = format!("{CHECK} --base main");

        plan("10");
        stack.run(&check).exits(0);
        plan("80");
        stack.run(&check).exits(2).says("live for pool");

        stack.run(&format!("{RECORD} --base main")).exits(0);
        stack.run(&check).exits(2);
        stack.run("decide a.b data --as revert").exits(0);
        stack.run(&check).exits(0);
    }
}

#[test]
fn an_edit_inside_a_secret_is_found_and_only_written_keys_are_named() {
    let stack = repository(&[(
        "main.tf",
        &resource_a_b(r#"data = { login = "Orig-77aa1" }"#),
    )]);
    stack.write(
        "main.tf",
        resource_a_b(r#"data = { login = "Orig-77aa1", host = "db" }"#),
    );
    let planned = json!({"login": "Orig-77aa1", "host": "db"});
    let check = format!("{CHECK} --base main");

    stack.plan(&[secret(json!({"login": "Orig-77aa1"}), planned.clone())]);
    stack.run(&check).exits(0);

    stack.plan(&[secret(
        json!({"login": "Rotated-99zz2", "by-hand": "x"}),
        planned,
    )]);
    for format in ["table", "json", "markdown", "html"] {
        let ran = stack.run(&format!("{check} --format {format}"));
        ran.exits(2)
            .says("login")
            .hides("99zz2")
            .hides("77aa1")
            .hides("by-hand");
    }
}

#[test]
fn a_secret_is_not_rewritten_over_a_version_that_terraform_did_not_write() {
    let stack = repository(&[("main.tf", &resource_a_b(r#"password = "Orig-77aa1""#))]);
    stack.write("main.tf", resource_a_b(r#"password = "Next-88bb2""#));
    let plan = |live_version: &str| {
        let object = |password: &str, version: &str| json!({"password": password, "metadata": {"version": version}});
        let change = resource(
            "a.b",
            object("Orig-77aa1", live_version),
            object("Next-88bb2", live_version),
        );
        stack.plan(&[change.state(object("Orig-77aa1", "3"))]);
    };

    plan("3");
    assert_eq!(against_main(&stack), ["a.b password this-change"]);

    plan("4");
    assert_eq!(
        against_main(&stack),
        [
            "a.b password also-undone written-unseen fails",
            "a.b metadata.version left-alone drifted"
        ]
    );
}

#[test]
fn an_order_that_was_set_by_hand_is_not_the_changes() {
    let fails = |now: [&str; 3], live: [&str; 2]| {
        let rows = after_editing(
            r#"args = ["from", "to"]"#,
            &format!("args = {}", json!(now)),
            json!({"args": live}),
            json!({"args": now}),
        );
        rows.iter().any(|row| row.ends_with("fails"))
    };

    assert!(fails(["new", "from", "to"], ["to", "from"]));
    assert!(!fails(["new", "to", "from"], ["to", "from"]));
    assert!(!fails(["new", "to", "from"], ["from", "to"]));
}

#[test]
fn lines_that_were_swapped_by_hand_in_a_script_are_not_the_changes() {
    let rows_of = |now: &str, live: &str| {
        let body = |text: &str| format!("data = {{ run = {} }}", json!(text));
        let value = |text: &str| json!({"data": {"run": text}});
        after_editing(
            &body("stop\ncopy\nrun a1\n"),
            &body(now),
            value(live),
            value(now),
        )
    };
    let swapped = "copy\nstop\nrun a1\n";

    let undone = ["data.run also-undone partly-at-base fails"];
    assert_eq!(rows_of("stop\ncopy\nrun a2\n", swapped), undone);
    assert_eq!(rows_of("copy\nstop\nrun a2\n", swapped), ["data.run new"]);
}
