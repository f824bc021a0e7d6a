//! A `revert` of an edit that apply leaves alone, after a refresh has stored that edit.

use super::*;

fn group(members: &Value) -> Value {
    let mut group = members.clone();
    group["id"] = json!("sg-0a1b2c3d4e");
    group
}

/// The edit from `before` to `edited` is decided `revert`, and is then stored by a refresh.
fn stored(before: &Value, edited: &Value) -> Stack {
    let stack = Stack::with(&[unchanged("a.b", group(edited)).state(group(before))]);
    stack.run("record plan.json").exits(0);
    stack.run("decide a.b --as revert").exits(0);
    stack.plan(&[unchanged("a.b", group(edited))]);
    stack
}

#[test]
fn it_fails_until_the_edit_is_undone() {
    let long = |end: &str| format!("{}{end}", "some words ".repeat(40));
    let ssh = json!({"name": "ssh", "port": 22});
    let web = json!({"name": "web", "port": 443});

    for (before, edited) in [
        (json!({"encrypted": true}), json!({"encrypted": false})),
        (json!({"rule": [web]}), json!({"rule": [web, ssh]})),
        (json!({"rule": [web, ssh]}), json!({"rule": [web]})),
        (
            json!({"rule": [web]}),
            json!({"rule": [{"name": "web", "port": 80}]}),
        ),
        (
            json!({"map": {"a": "1", "b": "2"}}),
            json!({"map": {"a": "1"}}),
        ),
        (json!({"text": long("a")}), json!({"text": long("b")})),
    ] {
        let stack = stored(&before, &edited);
        let decided = stack.read("triage.tsv");

        stack
            .run("check plan.json")
            .exits(2)
            .says("1 known difference")
            .says("undo it by hand")
            .hides("refresh the state");
        stack.run("record plan.json --prune").exits(0);
        assert_eq!(stack.read("triage.tsv"), decided, "{edited}");

        stack.plan(&[unchanged("a.b", group(&before))]);
        stack.run("check plan.json").exits(0);
        stack.run("record plan.json").exits(0).says("1 resolved");
    }
}

#[test]
fn an_element_is_found_at_another_position() {
    let stack = stored(&json!({"ports": [443]}), &json!({"ports": [443, 22]}));
    stack.plan(&[unchanged("a.b", group(&json!({"ports": [22, 80, 443]})))]);
    stack.run("check plan.json").exits(2);
}

#[test]
fn another_decision_ends_it() {
    let stack = stored(&json!({"size": 1}), &json!({"size": 2}));
    stack.run("decide a.b --as accept --note meant").exits(0);
    stack.run("check plan.json").exits(0);
}

#[test]
fn it_stops_no_pull_request_and_no_other_object() {
    let stack = stored(&json!({"size": 1}), &json!({"size": 2}));
    stack.run("check plan.json --pull-request").exits(0);

    stack.plan(&[unchanged("a.b", json!({"id": "sg-9f8e7d6c5b", "size": 2}))]);
    stack.run("check plan.json").exits(0);
}

#[test]
fn a_hidden_value_is_no_evidence_of_a_revert() {
    let stack = stored(&json!({"size": 1}), &json!({"size": 2}));
    stack.write("tftriage.toml", "[secrets]\nhide = ['*.size']\n");
    stack.run("record plan.json").exits(0);

    assert_eq!(stack.recorded("live status"), ["(sensitive) open"]);
    stack.run("check plan.json").exits(2);
}

#[test]
fn a_newer_hide_pattern_hides_its_values() {
    let stack = stored(&json!({"word": "plum"}), &json!({"word": "quince"}));
    stack.write("tftriage.toml", "[secrets]\nhide = ['*.word']\n");

    let checked = stack.run("check plan.json --format json").exits(2);
    checked.hides("plum").hides("quince");
    stack.run("record plan.json").exits(0);
    assert!(!stack.read("triage.tsv").contains("quince"));
    stack.run("check plan.json").exits(2);
}
