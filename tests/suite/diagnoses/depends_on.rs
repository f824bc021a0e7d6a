//! `depends-on`.

use super::*;

/// A module whose instance is replaced because its subnet is looked up only during apply.
fn with_late_lookup(action_reason: &str, depends_on: Value) -> Stack {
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
    let stack = Stack::with(&[lookup, instance]);

    let subnet = json!({"references": ["data.a_subnet.main.id", "data.a_subnet.main"]});
    let module = json!({"resources": [
        {"address": "a_instance.web", "mode": "managed", "expressions": {"subnet": subnet}},
        {"address": "data.a_subnet.main", "mode": "data"},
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
