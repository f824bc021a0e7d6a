//! Telling an edit to the code from a provider's own spelling, and edits that only actions show.

use serde_json::{Value, json};

use crate::support::*;

/// `code` with a plan of it, in a checkout that is newer than the plan.
fn planned(code: &str, root_module: Value, rest: Value) -> Stack {
    let stack = Stack::with(&[]);
    stack.amend(json!({
        "timestamp": "2001-02-03T04:05:06Z",
        "configuration": {"root_module": root_module},
    }));
    stack.amend(rest);
    stack.write("main.tf", code);
    stack
}

fn change(name: &str, action: &str, after: Value) -> Value {
    json!({
        "address": format!("a.{name}"), "mode": "managed", "type": "a", "name": name,
        "change": {"actions": [action], "before": after, "after": after},
    })
}

fn resource_b(expressions: Value) -> Value {
    json!({"resources": [{"address": "a.b", "mode": "managed", "expressions": expressions}]})
}

/// A resource with `x = "given"` as a local and as a variable, and a plan that changes nothing.
fn settled(body: &str, expressions: Value, after: Value) -> Stack {
    let code = format!(
        "variable \"x\" {{ default = \"given\" }}\nlocals {{ x = \"given\" }}\nresource \"a\" \"b\" {{\n{body}\n}}\n"
    );
    let rest = json!({
        "variables": {"x": {"value": "given"}},
        "resource_changes": [change("b", "no-op", after)],
    });
    planned(&code, resource_b(expressions), rest)
}

#[track_caller]
fn is_fresh(stack: &Stack) {
    stack
        .run("check plan.json")
        .gives_a_verdict()
        .hides("older");
}

#[track_caller]
fn is_old(stack: &Stack, difference: &str) {
    stack.run("check plan.json").exits(1).says(difference);
}

#[test]
fn any_spelling_passes_where_the_plan_kept_what_the_code_gives() {
    for (written, kept) in [
        ("\"given\"", json!({"constant_value": "given"})),
        ("var.x", json!({"references": ["var.x"]})),
    ] {
        is_fresh(&settled(
            &format!("rule {{ x = {written} }}"),
            json!({"rule": [{"x": kept}]}),
            json!({"rule": [{"x": "respelled"}]}),
        ));
    }
}

#[test]
fn a_reference_does_not_vouch_for_a_local_or_for_what_was_written_around_it() {
    for (reference, planned) in [("local.x", "other"), ("var.x", "given-old")] {
        let stack = settled(
            &format!("spec {{\npod {{ x = {reference} }}\n}}"),
            json!({"spec": [{"pod": [{"x": {"references": [reference]}}]}]}),
            json!({"spec": [{"pod": [{"x": planned}]}]}),
        );
        is_old(&stack, "a.b has another spec.pod.x");
    }
}

#[test]
fn units_synonyms_and_unused_ports_are_no_sign_of_an_edit() {
    let with = |name: &str, written: &str, after: Value| {
        settled(
            &format!("{name} = try({written})"),
            json!({name: {}}),
            after,
        )
    };

    is_fresh(&with("cpu", "0.5", json!({"cpu": "500m"})));
    is_fresh(&with("protocol", "\"tcp\"", json!({"protocol": "6"})));
    is_fresh(&with("protocol", "\"all\"", json!({"protocol": "-1"})));
    is_fresh(&with("field", "\"host\"", json!({"field": "instanceId"})));
    is_fresh(&with(
        "to_port",
        "65535",
        json!({"to_port": 0, "protocol": "-1"}),
    ));

    for (name, written, after) in [
        ("cpu", "0.6", json!({"cpu": "500m"})),
        ("protocol", "\"udp\"", json!({"protocol": "6"})),
        ("to_port", "65535", json!({"to_port": 0, "protocol": "tcp"})),
        (
            "tags",
            "{ Env = \"PROD\" }",
            json!({"tags": {"Env": "prod"}}),
        ),
    ] {
        is_old(&with(name, written, after), &format!("has another {name}"));
    }
}

#[test]
fn an_edit_to_an_outputs_template_ages_a_plan() {
    let stack = planned(
        "locals { x = \"a\" }\noutput \"o\" { value = \"${local.x}-old\" }\n",
        json!({"outputs": {"o": {"expression": {"references": ["local.x"]}}}}),
        json!({"output_changes": {"o": {"actions": ["no-op"], "before": "a-old", "after": "a-old"}}}),
    );
    is_fresh(&stack);

    for (old, new) in [("-old", "-OLD"), ("-OLD", "-new")] {
        stack.edit("main.tf", old, new);
        is_old(&stack, "output.o has another value");
    }
}

#[test]
fn an_edit_to_a_removed_block_ages_a_plan() {
    let removed = |destroy: bool| {
        format!("removed {{\nfrom = a.old\nlifecycle {{ destroy = {destroy} }}\n}}\n")
    };
    let with = |removal: &str, action: &str| {
        let mut old = change("old", action, json!({}));
        old["action_reason"] = json!("delete_because_no_resource_config");
        let changes = json!({"resource_changes": [old, change("b", "no-op", json!({}))]});
        let code = format!("resource \"a\" \"b\" {{}}\n{removal}");
        planned(&code, resource_b(json!({})), changes)
    };

    is_fresh(&with(&removed(false), "forget"));
    is_fresh(&with(&removed(true), "delete"));
    is_old(&with(&removed(true), "forget"), "it forgets a.old");
    is_old(&with("", "forget"), "it forgets a.old");
    is_old(&with(&removed(false), "delete"), "it destroys a.old");
}

#[test]
fn a_moved_block_that_comes_or_goes_ages_a_plan() {
    let with = |moved: &str, changes: Value| {
        let code = format!("resource \"a\" \"b\" {{}}\n{moved}");
        planned(
            &code,
            resource_b(json!({})),
            json!({"resource_changes": changes}),
        )
    };
    let moved = "moved {\nfrom = a.old\nto = a.b\n}\n";
    let deleted = change("old", "delete", json!({}));
    let mut kept = change("b", "no-op", json!({}));

    let replaced = json!([deleted, change("b", "create", json!({}))]);
    is_old(&with(moved, replaced), "it gives up a.old");
    // The destination is taken, so nothing moves.
    is_fresh(&with(moved, json!([deleted, kept])));

    kept["previous_address"] = json!("a.old");
    is_fresh(&with(moved, json!([kept])));
    is_old(&with("", json!([kept])), "it moves an object to a.b");
}

#[test]
fn an_edit_to_an_imports_id_ages_a_plan() {
    let mut imported = change("b", "no-op", json!({}));
    imported["change"]["importing"] = json!({"id": "one"});
    let stack = planned(
        "resource \"a\" \"b\" {}\nimport {\nto = a.b\nid = \"one\"\n}\n",
        resource_b(json!({})),
        json!({"resource_changes": [imported]}),
    );
    is_fresh(&stack);

    stack.edit("main.tf", "one", "two");
    is_old(&stack, "it imports a.b by another id");
}

#[test]
fn a_key_that_an_unknown_map_may_override_can_be_planned_otherwise() {
    let merged = |maps: &str| {
        settled(
            &format!("x = merge({maps})"),
            json!({"x": {"references": ["local.x"]}}),
            json!({"x": {"size": 5}}),
        )
    };

    is_fresh(&merged("{ size = 1 }, provider::any::sizes(local.x)"));
    is_old(
        &merged("provider::any::sizes(local.x), { size = 1 }"),
        "a.b",
    );
}
