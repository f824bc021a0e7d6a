//! What `fix` says to write by hand.

use serde_json::json;

use crate::support::*;

#[test]
fn a_hint_for_a_place_that_only_feeds_the_argument_says_so() {
    let stack = Stack::with(&[resource(
        "a.b",
        json!({"ttl": 1000, "size": 2}),
        json!({"ttl": 3600, "size": 1}),
    )]);
    let body = resource_a_b("  ttl  = local.hours * 3600\n  size = 1");

    stack
        .write("main.tf", format!("locals {{\n  hours = 1\n}}\n{body}"))
        .run("fix plan.json")
        .says("by hand: main.tf:6 size = 2")
        .says("by hand: main.tf:2, through local.hours # that place feeds the argument, which must come to: ttl = 1000");
}

#[test]
fn a_secret_that_the_provider_does_not_report_is_not_to_be_taken_out() {
    let imported = resource(
        "a.b",
        json!({"data": null}),
        json!({"data": "made-up-8Hq2"}),
    )
    .change("after_sensitive", json!({"data": true}));

    Stack::with(&[imported])
        .write("main.tf", resource_a_b("  data = \"made-up-8Hq2\""))
        .run("fix plan.json --all")
        .says("the provider reports no value")
        .hides("take data out")
        .hides("made-up");
}

#[test]
fn an_element_to_take_out_is_named_by_its_value() {
    let grant = resource(
        "a.b",
        json!({"privileges": ["SELECT"]}),
        json!({"privileges": ["INSERT", "SELECT"]}),
    );

    Stack::with(&[grant])
        .write(
            "main.tf",
            resource_a_b(r#"  privileges = ["INSERT", "SELECT"]"#),
        )
        .run("fix plan.json")
        .says(r#"take "INSERT" out of privileges"#);
}

#[test]
fn an_edit_that_would_switch_its_own_resource_off_says_so() {
    let keys = |keys| json!({"keys": keys});
    let planned = keys(json!({"theme": "dark"}));
    let stack = Stack::with(&[resource("a.b[0]", keys(json!({})), planned)]);

    let block = resource_a_b("count = length(local.keys) > 0 ? 1 : 0\nkeys = local.keys");
    let locals = "locals {\n  keys = { theme = \"dark\" }\n}\n";
    stack.write("main.tf", block + locals);
    stack
        .run("fix plan.json --all")
        .says("whether a.b[0] exists");
}
