//! What drift and the record show, and which decisions let a row pass.

use super::*;

#[test]
fn a_change_passes_and_the_report_says_what_it_rests_on() {
    let stack = Stack::with(&[
        size(1, 2),
        resource("a.new", json!(null), json!({"size": 1})),
    ]);

    assert_eq!(
        parts(&stack, CHECK),
        ["a.new this-change", "a.b size this-change"]
    );
    stack.run(CHECK).exits(0).says("rests on the record alone");
    stack.run("check plan.json").exits(2);
}

#[test]
fn drift_that_apply_would_undo_passes_only_as_revert() {
    // The second is drift and a change of the code, on one attribute.
    for planned in [10, 20] {
        let stack = Stack::with(&[size(80, planned).state(json!({"size": 10}))]);
        assert_eq!(parts(&stack, CHECK), ["a.b size also-undone drifted fails"]);

        stack.run(RECORD).exits(0);
        for decision in ["accept --note sale", "code", "ignore --owner ops"] {
            stack
                .run(&format!("decide a.b size --as {decision}"))
                .exits(0);
            stack.run(CHECK).exits(2);
        }
        stack.run("decide a.b size --as revert").exits(0);
        assert_eq!(parts(&stack, CHECK), ["a.b size also-undone drifted"]);

        stack.plan(&[size(90, planned).state(json!({"size": 10}))]);
        stack.run(CHECK).exits(2);
    }
}

#[test]
fn drift_that_apply_leaves_alone_is_never_said_to_be_undone() {
    let stack = Stack::with(&[unchanged("a.b", json!({"size": 5})).state(json!({"size": 1}))]);

    stack
        .run(&format!("{CHECK} --fail-on drift"))
        .exits(2)
        .says("Check failed: 1 older difference would stay.");
}

#[test]
fn a_standing_rule_lets_nothing_be_undone_or_lost() {
    let gone = resource("a.old", json!({"size": 1}), json!(null));
    let stack = Stack::with(&[size(80, 10).state(json!({"size": 10})), gone]);
    stack.write(
        "tftriage.toml",
        "[[accept]]\naddress = \"*\"\nreason = \"all\"\n",
    );

    let expected = ["a.old destroys fails", "a.b size also-undone drifted fails"];
    assert_eq!(parts(&stack, CHECK), expected);
}

#[test]
fn drift_that_apply_leaves_alone_is_shown_and_passes() {
    let stack = Stack::with(&[size(80, 80).state(json!({"size": 10}))]);
    assert_eq!(parts(&stack, CHECK), ["a.b size left-alone drifted"]);
}

#[test]
fn the_record_remembers_an_edit_that_a_refresh_has_hidden() {
    let stack = Stack::with(&[size(80, 10).state(json!({"size": 10}))]);
    stack.run("record plan.json").exits(0);

    for planned in [10, 20] {
        stack.plan(&[size(80, planned)]);
        assert_eq!(
            parts(&stack, CHECK),
            ["a.b size also-undone recorded fails"]
        );
    }
}

#[test]
fn a_recorded_key_counts_when_all_of_its_map_goes() {
    let tags = |tags| json!({"tags": tags});
    let stack = Stack::with(&[resource(
        "a.b",
        tags(json!({"x": "2"})),
        tags(json!({"x": "1"})),
    )]);
    stack.run("record plan.json").exits(0);

    stack.plan(&[resource("a.b", tags(json!({"x": "2"})), tags(json!(null)))]);
    stack.run(CHECK).exits(2);
}

#[test]
fn a_line_that_is_history_does_not_stop_a_later_change() {
    let stack = Stack::with(&[size(80, 10).state(json!({"size": 10}))]);
    stack.run("record plan.json").exits(0);
    stack.run("decide a.b --as revert").exits(0);

    // It was applied, and nobody has recorded since.
    assert_eq!(
        parts(stack.plan(&[size(10, 20)]), CHECK),
        ["a.b size this-change"]
    );

    stack
        .plan(&[size(10, 10)])
        .run("record plan.json")
        .says("resolved");
    assert_eq!(
        parts(stack.plan(&[size(10, 20)]), CHECK),
        ["a.b size this-change"]
    );

    // The very same edit is back, and its old decision does not count.
    let expected = ["a.b size also-undone recorded fails"];
    assert_eq!(parts(stack.plan(&[size(80, 10)]), CHECK), expected);
}

#[test]
fn an_old_diff_of_spelling_alone_stops_nothing() {
    let spelled = |live, planned| resource("a.b", json!({"x": live}), json!({"x": planned}));

    for (live, planned, exit) in [("1Gi", "1024Mi", 0), ("Admin", "admin", 2)] {
        let stack = Stack::with(&[spelled(live, planned)]);
        stack.run("record plan.json").exits(0);
        stack.run(CHECK).exits(exit);
    }
}

#[test]
fn another_spelling_of_what_a_program_reads_is_an_edit() {
    let exit_of = |live: Value, planned: &str| {
        let code = resource_a_b(&format!("data = {{ k = \"1\", v = {} }}", json!(planned)));
        let stack = repository(&[("main.tf", &code)]);

        let mut data = json!({"k": "1"});
        if !live.is_null() {
            data["v"] = live;
        }
        let planned = json!({"data": {"k": "1", "v": planned}});
        stack.plan(&[resource("a.b", json!({"data": data}), planned)]);
        stack.run(AGAINST_MAIN).code
    };

    for (live, planned) in [
        ("db.svc.", "db.svc"),
        ("1m", "60s"),
        ("a\n", "a"),
        (r#"{"a":false}"#, r#"{"a":"false"}"#),
        (r#"{"a":"x"}"#, r#"{"a":["x"]}"#),
        (r#"{"a":1}"#, r#"{"a":1,"allow":[]}"#),
        ("a: no\nb: 1\n", "a: \"no\"\nb: 1\n"),
    ] {
        assert_eq!(exit_of(json!(live), planned), 2, "{live}");
    }
    assert_eq!(exit_of(Value::Null, ""), 2);
    assert_eq!(exit_of(json!(r#"{"b": 2, "a": 1}"#), r#"{"a":1,"b":2}"#), 0);
}

#[test]
fn an_accepted_loss_is_no_changed_difference() {
    let stack = Stack::with(&[resource("a.b", json!({"size": 1}), json!(null))]);
    stack.run(RECORD).exits(0);
    stack.run("decide a.b --as accept --note retired").exits(0);

    stack
        .run("check plan.json --fail-on destroy")
        .exits(2)
        .says("Check failed: 1 known difference.")
        .says("Apply would replace or destroy")
        .says("no acceptance covers")
        .hides("Changed");
}

#[test]
fn a_loss_passes_this_gate_alone_once_it_is_accepted_with_a_note() {
    let destroyed = resource("a.b", json!({"size": 1}), json!(null));

    for loss in [destroyed, size(1, 2).replaced(json!([["size"]]))] {
        let stack = Stack::with(&[loss]);
        stack.run(RECORD).exits(0);
        stack
            .run("decide a.b --as accept")
            .exits(1)
            .says("needs a note");
        stack
            .edit("triage.tsv", "open\t", "open\taccept")
            .run(CHECK)
            .exits(2);
        stack.run("decide a.b --as revert").exits(0);
        stack.run(CHECK).exits(2);

        stack.run("decide a.b --as accept --note retired").exits(0);
        stack.run(CHECK).exits(0);
        for other in [
            "",
            "--fail-on destroy",
            "--pull-request --strict",
            "--pull-request --fail-on destroy",
        ] {
            stack.run(&format!("check plan.json {other}")).exits(2);
        }
    }
}

#[test]
fn a_pattern_does_not_accept_a_loss_along_with_other_rows() {
    let stack = Stack::with(&[
        size(1, 2),
        resource("a.old", json!({"size": 1}), json!(null)),
    ]);
    stack.run("record plan.json").exits(0);

    stack
        .run("decide '*' --as accept --note fine")
        .exits(0)
        .says("only by its own address");
    assert_eq!(stack.recorded("address decision"), ["a.b accept", "a.old"]);

    stack
        .run("decide --filter impact:destroy --as accept --note retired")
        .exits(0);
    assert_eq!(
        stack.recorded("address decision"),
        ["a.b accept", "a.old accept"]
    );
}

#[test]
fn record_adds_the_failing_rows_and_touches_no_other_line() {
    let stack = Stack::with(&[sized("a.earlier", 5), sized("a.decided", 5)]);
    stack.run("record plan.json").exits(0);
    stack
        .run("decide a.decided --as accept --note kept")
        .exits(0);
    let before = stack.read("triage.tsv");

    let edited = sized("a.edited", 80).state(json!({"size": 1}));
    let gone = resource("a.old", json!({"size": 1}), json!(null));
    stack
        .plan(&[size(1, 2), edited, gone])
        .run(RECORD)
        .exits(0)
        .says("2 new;");

    assert_eq!(
        stack.recorded("address"),
        ["a.decided", "a.earlier", "a.edited", "a.old"]
    );
    let after = stack.read("triage.tsv");
    assert!(before.lines().all(|line| after.contains(line)), "{after}");
    stack.run(RECORD).exits(0).says("unchanged");
}

#[test]
fn an_effect_goes_with_its_cause() {
    let cause = |live: u32| {
        resource(
            "a.b",
            json!({"size": live, "version": 1}),
            json!({"size": 2}),
        )
        .change("after_unknown", json!({"version": true}))
    };
    let effect =
        resource("a.c", json!({"of": 1}), json!({})).change("after_unknown", json!({"of": true}));
    let stack = Stack::with(&[cause(1), effect.clone()]);
    stack.write(
        "main.tf",
        resource_a_b("size = 2") + "resource \"a\" \"c\" { of = a.b.version }\n",
    );
    let expected = [
        "a.b size this-change",
        "a.b version this-change",
        "a.c of this-change",
    ];
    assert_eq!(parts(&stack, CHECK), expected);

    stack.plan(&[cause(80).state(json!({"size": 2, "version": 1})), effect]);
    let expected = [
        "a.b size also-undone drifted fails",
        "a.b version also-undone",
        "a.c of also-undone",
    ];
    assert_eq!(parts(&stack, CHECK), expected);

    stack.run(RECORD).exits(0);
    stack.run("decide a.b --as revert").exits(0);
    stack.run(CHECK).exits(0);
}

#[test]
fn an_object_that_was_deleted_by_hand_is_not_this_changes() {
    let stack = repository(&[("main.tf", &resource_a_b("count = 1"))]);
    stack.write("main.tf", resource_a_b("count = 2"));
    let create = |address| resource(address, json!(null), json!({"size": 1}));

    stack.plan(&[create("a.b[0]").state(json!({"size": 1})), create("a.b[1]")]);
    assert_eq!(
        parts(&stack, CHECK),
        ["a.b[0] also-undone drifted fails", "a.b[1] this-change"]
    );

    stack.plan(&[create("a.b[0]"), create("a.b[1]")]);
    assert_eq!(
        against_main(&stack),
        [
            "a.b[0] also-undone same-at-base fails",
            "a.b[1] this-change"
        ]
    );
}

#[test]
fn a_plan_that_cannot_show_drift_gives_no_verdict() {
    let stack = Stack::with(&[size(1, 2)]);
    stack
        .run("check --no-refresh-plan plan.json --pull-request")
        .exits(1);
    stack.amend(json!({"errored": true})).run(CHECK).exits(1);

    stack.plan(&[size(1, 2).change("actions", json!(["vanish"]))]);
    stack.run(CHECK).exits(1).says("does not know");
}

#[test]
fn a_label_with_no_value_that_apply_would_remove_fails() {
    let with = json!({"labels": {"app": "api", "worker": ""}});
    let without = json!({"labels": {"app": "api"}});
    let stack = repository(&[("main.tf", &resource_a_b("labels = { app = \"api\" }"))]);

    stack.plan(&[resource("a.b", with.clone(), without.clone()).state(without.clone())]);
    assert_eq!(stack.rows("reason"), ["edited"]);
    stack.run("check plan.json --fail-on drift").exits(2);
    assert_eq!(
        against_main(&stack),
        ["a.b labels.worker also-undone drifted fails"]
    );

    // A refresh has put the label into the state.
    stack.plan(&[resource("a.b", with, without)]);
    assert_eq!(stack.rows("reason"), ["omitted"]);
    assert_eq!(
        against_main(&stack),
        ["a.b labels.worker also-undone same-at-base fails"]
    );
}

#[test]
fn a_key_with_no_value_is_drift_in_a_secret_map_too() {
    let without = json!({"user": "made-up"});
    let edited = secret(json!({"user": "made-up", "locked": ""}), without.clone());

    let stack = Stack::with(&[edited.state(json!({"data": without}))]);
    assert_eq!(stack.rows("attribute reason"), ["data edited"]);
}
