//! Rows that the recorded cases do not have.

use serde_json::json;

use crate::support::*;

#[test]
fn an_unknown_element_stands_for_the_one_that_is_left_over() {
    let change = resource(
        "a.b",
        json!({"ids": ["x", "y"]}),
        json!({"ids": ["x", null]}),
    )
    .change("after_unknown", json!({"ids": [false, true]}));
    assert_eq!(
        Stack::with(&[change]).rows("class attribute live"),
        ["computed ids[1] 'y'"]
    );
}

#[test]
fn repeated_elements_are_not_a_reordering() {
    let stack = Stack::with(&[resource(
        "a.b",
        json!({"args": ["-v", "x", "-v"]}),
        json!({"args": ["x", "-v"]}),
    )]);
    assert_eq!(stack.rows("attribute planned"), ["args[0] (absent)"]);
}

#[test]
fn an_element_removed_by_hand_is_one_edit() {
    let both = json!({"rule": [{"name": "a"}, {"name": "b"}]});
    let stack =
        Stack::with(&[resource("a.b", json!({"rule": [{"name": "a"}]}), both.clone()).state(both)]);
    assert_eq!(stack.rows("reason attribute"), ["edited rule[+0]"]);
}

#[test]
fn an_empty_block_added_by_hand_is_drift_and_not_noise() {
    let live = json!({"selector": [{}]});
    let stack = Stack::with(&[resource("a.b", live.clone(), live).state(json!({"selector": []}))]);
    assert_eq!(stack.rows("reason"), ["state-stale"]);
    stack.run("check plan.json").exits(2);
}

#[test]
fn a_counters_name_is_noise_only_where_the_api_keeps_it() {
    let at =
        |generation: u32| json!({"generation": generation, "tags": {"generation": generation}});
    let stack = Stack::with(&[
        resource("a.b", at(2), at(2)).state(at(1)),
        resource(
            "aws_s3_object.o",
            json!({"etag": "b"}),
            json!({"etag": "b"}),
        )
        .state(json!({"etag": "a"})),
    ]);

    assert_eq!(
        stack.rows("reason attribute"),
        [
            "noise generation",
            "state-stale tags.generation",
            "state-stale etag"
        ]
    );
}

#[test]
fn drift_that_only_the_mirror_shows_survives_folding() {
    let at = |written: u32, seen: u32| json!({"manifest": {"n": written}, "object": {"n": seen}});
    let stack =
        Stack::with(&[resource("kubernetes_manifest.m", at(1, 5), at(2, 2)).state(at(1, 1))]);
    assert_eq!(
        stack.rows("reason attribute state live planned"),
        ["also-drifted manifest.n 1 5 2"]
    );
}

#[test]
fn two_mirrors_give_one_row_and_a_mirror_can_force_a_replacement() {
    let at = |own: &str, default: &str| json!({"labels": {"a": own}, "terraform_labels": {"a": own, "d": default}, "effective_labels": {"a": own, "d": default}});
    let stack = Stack::with(&[resource("google_x.y", at("1", "1"), at("2", "2"))
        .replaced(json!([["effective_labels", "a"]]))]);
    assert_eq!(
        stack.rows("impact reason attribute"),
        [
            "replace differs labels.a",
            "update default-tags terraform_labels.d"
        ]
    );
}

#[test]
fn a_replacement_that_no_value_explains_still_has_a_row() {
    let same = json!({"password_wo": null});
    let stack = Stack::with(&[
        resource("a.b", same.clone(), same.clone()).replaced(json!([["password_wo"]])),
        resource("a.c", same.clone(), same)
            .change("actions", json!(["create", "forget"]))
            .entry("action_reason", "replace_by_request"),
    ]);
    assert_eq!(
        stack.rows("impact reason"),
        ["replace unexplained", "replace replace-requested"]
    );
}

#[test]
fn actions_deferrals_and_unread_sections_are_pending() {
    let stack = Stack::with(&[]);
    stack.amend(json!({"action_invocations": [{"address": "action.x.y"}], "deferred_changes": [{"resource_change": {"address": "a.b"}}]}));
    assert_eq!(
        stack.rows("impact reason address"),
        ["update deferred a.b", "update action action.x.y"]
    );
    stack
        .plan(&[])
        .amend(json!({"applyable": true, "work_of_a_later_release": [1]}))
        .run("check plan.json")
        .exits(2);
}

#[test]
fn rows_are_in_numeric_order() {
    let changes = ["a.b[10]", "a.b[9]", "a.b[100]"].map(|address| {
        resource(
            address,
            json!({"p10": 1, "p2": 1}),
            json!({"p10": 2, "p2": 2}),
        )
    });
    assert_eq!(
        Stack::with(&changes).rows("address attribute")[..3],
        ["a.b[9] p2", "a.b[9] p10", "a.b[10] p2"]
    );
}

#[test]
fn a_long_value_is_cut_to_the_part_that_differs() {
    let text =
        |middle: &str| json!({"x": format!("{}{middle}{}", "é".repeat(400), "z".repeat(400))});
    let stack = Stack::with(&[resource("a.b", text("OLD"), text("NEW"))]);
    let live = stack.rows("live").remove(0);
    let planned = stack.rows("planned").remove(0);
    assert!(
        live.contains("OLD") && planned.contains("NEW") && live.chars().count() <= 200,
        "{live}"
    );
    assert_eq!(
        stack.run("plan.json --format json").json()["rows"][0]["live"],
        text("OLD")["x"]
    );
}

#[test]
fn a_plan_from_before_drift_was_reported_takes_its_state_from_the_side_plan() {
    let stack = Stack::with(&[resource("a.b", json!({"n": 7}), json!({"n": 2}))]);
    stack.write(
        "old.json",
        plan(&[resource("a.b", json!({"n": 2}), json!({"n": 2}))]).to_string(),
    );
    let rows = stack
        .run("plan.json --no-refresh-plan old.json --format tsv")
        .exits(0)
        .rows();
    assert_eq!(
        columns(&rows, "reason state live planned"),
        ["edited 2 7 2"]
    );
}

#[test]
fn a_guess_says_that_it_is_one() {
    let rows = run_in(
        &testdata("cases/aws-network-edge"),
        "plan.json --format json --filter attribute:*from_port",
    )
    .json();
    assert_eq!(rows["rows"][0]["guess"], true);
    assert!(
        rows["rows"][0]["explanation"]
            .as_str()
            .unwrap()
            .contains("a guess")
    );
    let rows = run_in(
        &testdata("cases/aws-network-edge"),
        "plan.json --dir config --format json --filter attribute:*from_port",
    )
    .json();
    assert_eq!(rows["rows"][0]["guess"], false);
}

#[test]
fn an_unknown_value_names_its_cause_through_a_module_output() {
    for source in ["", "--dir config"] {
        let rows = run_in(
            &testdata("cases/k8s-import-destroys"),
            &format!("plan.json {source} --format json --filter reason:upstream"),
        )
        .json();
        assert_eq!(
            rows["rows"][0]["causes"],
            json!(["module.archive.kubernetes_namespace_v1.ns"])
        );
    }
}

#[test]
fn filter_terms_on_one_field_are_alternatives() {
    let count = |terms: &str| {
        run_in(
            &testdata("cases/aws-ecs-checkout"),
            &format!("plan.json --format tsv --filter '{terms}'"),
        )
        .exits(0)
        .rows()
        .len()
    };

    assert_eq!(count("class:default"), 9);
    assert_eq!(count("class:out-of-band"), 6);
    assert_eq!(count("class:default class:out-of-band"), 9 + 6);

    // Terms on two fields must both hold, a minus leaves rows out, and a bare word is searched for.
    assert_eq!(count("class:out-of-band type:aws_ecs*"), 2);
    assert_eq!(
        count("-class:computed"),
        count("") - count("class:computed")
    );
    assert_eq!(count("-class:computed"), 21);
    assert_eq!(count("threshold"), 1);

    run_in(
        &testdata("cases/aws-ecs-checkout"),
        "plan.json --filter type:nothing",
    )
    .says("keeps 0 of 29")
    .hides("No changes");
}
