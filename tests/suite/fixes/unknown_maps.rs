//! A `merge` in which a map that cannot be worked out may override the others.

use serde_json::json;

use crate::support::*;

/// `a.b` is live at 7 and planned at 1, and `a.c` has the merged `size`.
fn stack(merge: &str, b: &str) -> Stack {
    let stack = Stack::with(&[
        resource("a.b", json!({"x": 7}), json!({"x": 1})),
        resource("a.c", json!({"x": 1}), json!({"x": 1})),
    ]);

    let locals = format!(
        "locals {{\n  n = 1\n  unknown = provider::any::sizes(local.n)\n  all = {merge}\n}}\n"
    );
    let reader = "resource \"a\" \"c\" {\n  x = local.all.size\n}\n";
    stack.write("main.tf", locals + &resource_a_b(b) + reader);
    stack
}

#[test]
fn what_feeds_the_unknown_map_is_edited_only_if_that_overrides_nothing() {
    stack("merge(local.unknown, { size = 1 })", "x = local.n")
        .run("fix plan.json --all")
        .says("= 7");

    stack("merge({ size = 1 }, local.unknown)", "x = local.n")
        .run("fix plan.json --all")
        .says("would also change a.c")
        .hides("+++");
}

#[test]
fn a_key_that_may_be_overridden_is_not_edited() {
    stack(
        "{ size = 1 }",
        "x = merge({ size = 1 }, local.unknown).size",
    )
    .run("fix plan.json --all")
    .says("Withheld")
    .hides("+++");
}
