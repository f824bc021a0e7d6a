//! `depends-on`.

use super::*;

/// A module whose instance is replaced because its subnet is looked up only during apply.
fn with_late_lookup(action_reason: &str, depends_on: Value) -> Stack {
    with_lookup_block(action_reason, depends_on, json!({}))
}

/// The same, with more in the lookup's own block. `a_vpc.v` changes in both modules.
fn with_lookup_block(action_reason: &str, depends_on: Value, mut block: Value) -> Stack {
    block["address"] = json!("data.a_subnet.main");
    block["mode"] = json!("data");

    let lookup = created("module.app.data.a_subnet.main", json!({}))
        .change("actions", json!(["read"]))
        .change("after_unknown", json!({"id": true}))
        .entry("mode", "data")
        .entry("action_reason", action_reason);
    let instance = resource(
        "module.app.a_instance.web",
        json!({"subnet": "s-1"}),
        json!({}),
    )
    .change("after_unknown", json!({"subnet": true}))
    .replaced(json!([["subnet"]]));
    let stack = Stack::with(&[
        lookup,
        instance,
        sized("module.network.a_vpc.v", 2),
        sized("module.app.a_vpc.v", 2),
    ]);

    let subnet = json!({"references": ["data.a_subnet.main.id", "data.a_subnet.main"]});
    let module = json!({"resources": [
        {"address": "a_instance.web", "mode": "managed", "expressions": {"subnet": subnet}},
        block,
    ]});
    let call = json!({"module": module, "depends_on": depends_on});
    stack.amend(json!({"configuration": {"root_module": {"module_calls": {"app": call}}}}));
    stack
}

#[test]
fn the_module_call_whose_depends_on_forces_a_replacement_is_named() {
    let stack = with_late_lookup("read_because_dependency_pending", json!(["module.network"]));

    assert_eq!(
        diagnoses(&stack),
        [
            "depends-on module.app.a_instance.web subnet: module.app.data.a_subnet.main",
            "depends-on module.app.data.a_subnet.main",
        ]
    );
    stack.run("plan.json").says("the depends_on of module.app ");
}

#[test]
fn a_lookup_that_waits_for_a_value_or_a_reference_is_not_blamed_on_depends_on() {
    has_no_diagnosis(&with_late_lookup(
        "read_because_config_unknown",
        json!(["module.network"]),
    ));
    has_no_diagnosis(&with_late_lookup(
        "read_because_dependency_pending",
        Value::Null,
    ));
}

fn waiting_lookup(block: Value) -> Stack {
    with_lookup_block(
        "read_because_dependency_pending",
        json!(["module.network"]),
        block,
    )
}

#[test]
fn a_lookup_that_refers_to_a_change_would_wait_without_the_depends_on_too() {
    let vpc = json!({"references": ["a_vpc.v.id", "a_vpc.v"]});
    has_no_diagnosis(&waiting_lookup(json!({"expressions": {"vpc": vpc}})));
}

#[test]
fn of_two_blocks_the_one_that_names_a_change_is_named() {
    let says = |name: &str, words| {
        waiting_lookup(json!({"depends_on": [name]}))
            .run("plan.json")
            .says(words);
    };

    says("a_vpc.quiet", "the depends_on of module.app ");
    says(
        "a_vpc.v",
        "the depends_on of module.app.data.a_subnet.main ",
    );
}
