//! What a decision is about: one object, one element, and its live and planned values.

mod effects;
mod stored_edits;
mod stored_formats;

use serde_json::{Value, json};

use crate::support::*;

/// A stack in which every recorded row of these changes is accepted.
fn accepting(changes: &[Resource], code: &str) -> Stack {
    let stack = Stack::with(changes);
    if !code.is_empty() {
        stack.write("main.tf", code);
    }
    stack.run("record plan.json").exits(0);
    stack.run("decide '*' --as accept --note known").exits(0);
    stack.run("check plan.json").exits(0);
    stack
}

#[test]
fn another_environments_object_neither_takes_nor_voids_a_decision() {
    let dev = [queue("dev", "a.b", 2)];
    let stack = accepting(&dev, "");

    stack
        .plan(&[queue("prod", "a.b", 2)])
        .run("check plan.json")
        .exits(2);
    stack
        .run("record plan.json")
        .exits(0)
        .says("does not hold the objects of 1 decided row");
    stack
        .run("decide a.b --as revert")
        .exits(0)
        .says("on 1 row");
    stack
        .plan(&[queue("stage", "a.b", 1)])
        .run("record plan.json --prune")
        .exits(0);

    stack.plan(&dev).run("check plan.json").exits(0);
    stack
        .run("decide a.b --as code")
        .exits(1)
        .says("recorded for several objects");
}

#[test]
fn the_other_objects_of_a_state_speak_for_one_that_is_new_or_has_a_common_id() {
    let changes = |account| {
        [
            queue(account, "a.landmark", 1),
            resource("a.new", json!(null), json!({"name": "new"})),
            resource(
                "a.release",
                json!({"id": "web", "size": 2}),
                json!({"id": "web", "size": 1}),
            ),
        ]
    };
    let stack = accepting(&changes("dev"), "");

    let failing = stack
        .plan(&changes("prod"))
        .run("check plan.json --format tsv")
        .exits(2)
        .rows();
    assert_eq!(columns(&failing, "address"), ["a.new", "a.release"]);
}

#[test]
fn a_decision_is_resolved_once_its_own_state_has_lost_the_object() {
    let stack = accepting(&[queue("dev", "a.b", 2), queue("dev", "a.other", 1)], "");

    stack
        .plan(&[queue("dev", "a.other", 1)])
        .run("record plan.json")
        .exits(0);
    assert_eq!(stack.recorded("address status"), ["a.b resolved"]);
}

#[test]
fn a_decision_survives_a_refresh_a_move_and_a_new_field_of_identity() {
    let object = |size| json!({"id": "b", "arn": "arn:aws:sqs:dev:b", "size": size});
    let stack = accepting(&[queue("dev", "a.b", 2)], "");

    stack
        .plan(&[resource("a.b", object(2), object(1))])
        .run("check plan.json")
        .exits(0);

    // The move was applied, and no plan that showed it was recorded.
    stack
        .plan(&[resource("module.m.a.c", object(2), object(1))])
        .run("check plan.json")
        .exits(0);

    let with_uid = |size| json!({"id": "b", "arn": "arn:aws:sqs:dev:b", "uid": "7", "size": size});
    stack
        .plan(&[resource("a.b", with_uid(2), with_uid(1))])
        .run("check plan.json")
        .exits(0);
}

#[test]
fn a_decision_stays_with_its_element() {
    let containers = |names: [&str; 2], privileged: &str| {
        let list = |privileged: &str| {
            names.map(|name| json!({"name": name, "privileged": name == privileged}))
        };
        [resource(
            "a.pod",
            json!({"container": list("")}),
            json!({"container": list(privileged)}),
        )]
    };
    let stack = accepting(&containers(["app", "agent"], "agent"), "");

    stack
        .plan(&containers(["agent", "app"], "agent"))
        .run("check plan.json")
        .exits(0);
    stack
        .plan(&containers(["agent", "app"], "app"))
        .run("check plan.json")
        .exits(2);
    stack
        .plan(&containers(["app", "agent"], "app"))
        .run("check plan.json")
        .exits(2);
}

#[test]
fn an_element_with_no_name_is_known_by_its_ports_or_its_content() {
    let rule = |mut element: Value, description: &str| {
        element["description"] = json!(description);
        element
    };
    let list = |changed: Value, others: &[Value]| {
        let side = |description| {
            let mut rules = vec![rule(changed.clone(), description)];
            rules.extend_from_slice(others);
            json!({"rule": rules})
        };
        [resource("a.group", side("live"), side("planned"))]
    };

    let stack = accepting(&list(json!({"from_port": 443}), &[]), "");
    stack
        .plan(&list(json!({"from_port": 22}), &[]))
        .run("check plan.json")
        .exits(2);

    let other = [json!({"x": 0, "y": 0})];
    let stack = accepting(&list(json!({"x": 1, "y": 1}), &other), "");
    stack
        .plan(&list(json!({"x": 2, "y": 1}), &other))
        .run("check plan.json")
        .exits(2);
}

#[test]
fn a_late_read_and_a_new_object_are_accepted_with_all_their_values() {
    let read = |action: &str| {
        let change = resource("data.a.document", json!(null), json!({"actions": [action]}));
        [change
            .entry("mode", "data")
            .change("actions", json!(["read"]))]
    };
    accepting(&read("send"), "")
        .plan(&read("*"))
        .run("check plan.json")
        .exits(2);

    let secret = resource("a.new", json!(null), json!({"value": "made-up"}))
        .change("after_sensitive", json!({"value": true}));
    let stack = Stack::with(&[secret]);
    stack.run("record plan.json").exits(0);
    stack
        .run("decide a.new --as accept --note known")
        .exits(1)
        .says("until");
}

#[test]
fn a_rule_never_overrides_a_persons_decision() {
    let stack = Stack::with(&[sized("a.b", 5)]);
    stack
        .write(
            "tftriage.toml",
            "[[accept]]\naddress = '*'\nreason = 'known'",
        )
        .run("record plan.json")
        .exits(0);
    stack.run("decide a.b --as revert").exits(0);

    for live in [5, 50] {
        stack
            .plan(&[sized("a.b", live)])
            .run("check plan.json")
            .exits(2);
    }
}

#[test]
fn drift_fails_while_apply_would_undo_what_was_decided_to_keep() {
    for (decision, code) in [("code", 2), ("ignore --owner them", 2), ("revert", 0)] {
        let stack = Stack::with(&[sized("a.b", 2).state(json!({"size": 1}))]);
        stack.run("record plan.json").exits(0);
        stack.run(&format!("decide a.b --as {decision}")).exits(0);

        // The state has been refreshed.
        stack
            .plan(&[sized("a.b", 2)])
            .run("check plan.json --fail-on drift")
            .exits(code);
    }
}

#[test]
fn a_passing_gate_names_the_accepted_values_that_apply_would_reset() {
    let stack = accepting(&[sized("a.b", 80)], "");
    for (format, words) in [
        ("table", "size 80 → 1"),
        ("markdown", "| `a.b` | `size` | `80` | `1` |"),
        ("github", "a.b size: 80 → 1"),
        ("tsv", "a.b size, from 80 to 1"),
        ("json", "a.b size, from 80 to 1"),
        ("html", "would reset"),
    ] {
        stack
            .run(&format!("check plan.json --format {format}"))
            .exits(0)
            .says(words);
    }
}

#[test]
fn a_decision_keeps_counting_when_its_value_comes_to_be_hidden() {
    let with = |live: &str| {
        [resource(
            "a.b",
            json!({"motto": live}),
            json!({"motto": "none"}),
        )]
    };
    let stack = accepting(&with("plum heron lantern"), "");

    stack.write("tftriage.toml", "[secrets]\nhide = ['*.motto']");
    stack.run("check plan.json").exits(0).hides("plum");
    stack.run("record plan.json").exits(0).says("0 undecided");
    assert_eq!(stack.recorded("live status"), ["(sensitive) open"]);
    stack.run("check plan.json").exits(0);

    // It was decided in sight, so it still notices a change.
    stack
        .plan(&with("oak finch candle"))
        .run("check plan.json")
        .exits(2);
}

/// Format 1's own lines, as its release wrote them.
#[test]
fn the_record_does_not_name_an_object_whose_id_is_its_value() {
    let object = |keeper| json!({"id": "plum-heron", "keepers": {"a": keeper}});
    let stack = Stack::with(&[resource("random_string.word", object(1), object(2))]);

    stack.run("record plan.json").exits(0);
    assert!(!stack.read("triage.tsv").contains("plum"));
}
