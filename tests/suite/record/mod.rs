//! The committed record, and decisions that last.

mod decide;
mod file;
mod random_use;
mod resaving;

use serde_json::json;

use crate::support::*;

/// Two rows, of which `a.one` is accepted.
fn decided() -> Stack {
    let stack = Stack::with(&[sized("a.one", 2), sized("a.two[\"x y\"]", 3)]);
    stack.run("record plan.json").exits(0);
    stack
        .run("decide a.one size --as accept --note 'known, and \"fine\"' --until 2999-06-30")
        .exits(0);
    stack
}

#[test]
fn one_row_through_its_life() {
    const PASSES: i32 = 0;
    const FAILS: i32 = 2;

    // The gate gives the same verdict before recording and after it, however often that is done.
    let stack = Stack::new();
    let with_live_size = |live, status_and_note: &str, gate| {
        stack.plan(&[sized("a.b", live)]);
        stack.run("check plan.json").exits(gate);

        for _ in 0..2 {
            stack.run("record plan.json").exits(0);
            assert_eq!(stack.recorded("status note"), [status_and_note]);
            stack.run("check plan.json").exits(gate);
        }
    };

    with_live_size(2, "open", FAILS);
    stack
        .run("decide a.b size --as accept --note known")
        .exits(0);
    with_live_size(2, "open known", PASSES);

    with_live_size(3, "changed known", FAILS);
    stack
        .run("plan.json")
        .says("its decision no longer counts")
        .says("was decided accept, but the values have changed since");

    with_live_size(1, "resolved known", PASSES);
    with_live_size(2, "reopened known", FAILS);
    with_live_size(4, "reopened known", FAILS);

    stack.run("decide a.b --as accept").exits(0);
    with_live_size(4, "open known", PASSES);

    stack
        .plan(&[])
        .run("record plan.json --prune")
        .exits(0)
        .says("1 pruned");
    assert_eq!(stack.recorded("status"), [""; 0]);
}

#[test]
fn a_change_in_the_part_of_a_value_that_is_cut_off_counts() {
    let with = |tail: &str| {
        [
            resource(
                "a.b",
                json!({"x": "a"}),
                json!({"x": format!("{}{tail}", "b".repeat(500))}),
            ),
            resource("a.new", json!(null), json!({"x": tail})),
        ]
    };
    let stack = Stack::with(&with("1"));
    stack.run("record plan.json").exits(0);
    stack.run("decide '*' --as accept --note known").exits(0);

    stack
        .plan(&with("2"))
        .run("record plan.json")
        .says("2 changed");

    stack.run("decide '*' --as accept").exits(0);
    stack.run("check plan.json").exits(0);
}

#[test]
fn an_autoscaler_on_an_ignored_attribute_makes_no_diff() {
    let stack = Stack::new();
    stack.write("main.tf", "resource \"a\" \"b\" {\n  size = 1\n  lifecycle {\n    ignore_changes = [size] # owner: autoscaler\n  }\n}\n");
    let files = [7, 9].map(|size| {
        let live = json!({"size": size, "generation": size});
        stack
            .plan(&[resource("a.b", live.clone(), live).state(json!({"size": 1, "generation": 1}))])
            .run("record plan.json")
            .exits(0);
        stack.read("triage.tsv") + &stack.read("ignore-changes.tsv")
    });
    assert_eq!(files[0], files[1]);
    assert_eq!(stack.recorded("reason live"), ["ignored"]);
    stack
        .run("check plan.json --fail-on pending,drift,ignores,unowned,stale")
        .exits(0);
}

#[test]
fn a_row_that_returns_after_a_code_decision_gets_the_hint() {
    let stack = Stack::with(&[sized("a.b", 2)]);
    stack.run("record plan.json").exits(0);
    stack.run("decide a.b --as code").exits(0);
    stack.plan(&[]).run("record plan.json").exits(0);
    stack
        .plan(&[sized("a.b", 2)])
        .run("plan.json")
        .says("was resolved and is back")
        .says("the API may spell the value differently");
}

#[test]
fn a_decision_follows_a_move_and_only_once() {
    let stack = Stack::with(&[sized("a.one", 2), sized("a.two", 2)]);
    stack.run("record plan.json").exits(0);
    stack.run("decide a.one --as accept --note first").exits(0);
    stack.plan(&[
        sized("a.two", 2).entry("previous_address", "a.one"),
        sized("a.one", 2).entry("previous_address", "a.two"),
    ]);
    for _ in 0..2 {
        stack.run("record plan.json").exits(0);
        assert_eq!(
            stack.recorded("address attribute note"),
            ["a.one", "a.one size", "a.two", "a.two size first"]
        );
    }
}

#[test]
fn a_decision_follows_a_shifted_index_unless_that_is_doubtful() {
    let with = |live: &[&str]| {
        [resource(
            "a.b",
            json!({"list": live}),
            json!({"list": ["keep", "too"]}),
        )]
    };
    let stack = Stack::with(&with(&["keep", "too", "extra"]));
    stack.run("record plan.json").exits(0);
    stack
        .run("decide a.b 'list[2]' --as accept --note mine")
        .exits(0);
    let before = stack.read("triage.tsv");
    stack
        .plan(&with(&["keep", "too", "new", "extra"]))
        .run("record plan.json")
        .exits(0);

    assert_eq!(
        stack.recorded("attribute status note"),
        ["list[2] open", "list[3] open mine"]
    );

    stack
        .write("triage.tsv", before)
        .plan(&with(&["extra", "extra", "keep", "too"]))
        .run("record plan.json")
        .exits(0);
    assert_eq!(
        stack.recorded("attribute status note"),
        ["list[0] open", "list[1] open", "list[2] resolved mine"]
    );
}

#[test]
fn part_of_a_stack_resolves_nothing_outside_it() {
    for (keys, code) in [
        (json!({"complete": false}), 0),
        (json!({"errored": true}), 1),
    ] {
        let stack = decided();
        stack
            .plan(&[sized("a.two[\"x y\"]", 1)])
            .amend(keys)
            .run("record plan.json")
            .exits(code);
        assert_eq!(stack.recorded("address status"), ["a.one open"]);
    }
}

#[test]
fn a_refresh_only_plan_keeps_the_acceptance_of_the_same_drift() {
    let stack = Stack::of_case("cases/aws-modules-tenants");
    stack
        .write(
            "drift.json",
            read(testdata("cases/aws-modules-tenants/refresh-only.json")),
        )
        .run("record plan.json")
        .exits(0);
    stack
        .run("decide --filter 'reason:edited reason:also-drifted' --as accept --note known")
        .exits(0);
    stack
        .run("check --refresh-only-plan drift.json --fail-on drift")
        .exits(0);
    let before = stack.read("triage.tsv");
    stack.run("record --refresh-only-plan drift.json").exits(0);
    assert_eq!(stack.read("triage.tsv"), before);
}
