//! `fix --run`: planning, editing and planning again, and what is recorded of it.

use serde_json::json;

use super::{error, run, with_engine};
use crate::support::*;

#[test]
fn the_loop_keeps_good_edits_and_undoes_the_others() {
    let stack = with_engine(&format!(
        "if grep -q breaks main.tf; then {}; elif grep -q good main.tf; then cat after.json; else cat plan.json; fi",
        error("no")
    ));
    let live = json!({"breaks": 1, "good": 1, "idle": 1});
    stack
        .plan(&[resource("a.b", live.clone(), json!({}))])
        .write(
            "after.json",
            plan(&[resource("a.b", live, json!({"good": 1}))]).to_string(),
        );
    stack
        .write("main.tf", "resource \"a\" \"b\" {}\n")
        .run("record plan.json")
        .exits(0);

    run(&stack, "fix --run --write")
        .exits(0)
        .says("Fixed 1 row")
        .says("broke the plan and was undone")
        .says("did not clear the row");
    assert_eq!(
        stack.read("main.tf"),
        "resource \"a\" \"b\" {\n  good = 1\n}\n"
    );
    assert_eq!(
        stack.recorded("attribute status decision"),
        ["breaks open", "good resolved code", "idle open"]
    );
}

#[test]
fn the_loop_records_nothing_of_a_branchs_own_changes() {
    let stack =
        with_engine("if grep -q extra main.tf; then cat after.json; else cat plan.json; fi");
    let code =
        |own: &str| format!("resource \"a\" \"b\" {{}}\nresource \"a\" \"c\" {{\n{own}\n}}\n");
    let omitted = resource("a.b", json!({"extra": 1}), json!({}));

    // The record has a resolved line for `a.c size`, from an earlier difference.
    stack
        .write("main.tf", code("size = 1"))
        .plan(&[sized("a.c", 5)]);
    stack.run("record plan.json").exits(0);
    stack.run("decide a.c --as revert").exits(0);
    stack
        .plan(&[sized("a.c", 1)])
        .run("record plan.json")
        .exits(0);

    let own = resource(
        "a.c",
        json!({"size": 1, "n": 1}),
        json!({"size": 2, "n": 2}),
    );
    stack
        .write(
            "main.tf",
            code("size = 2\nn = 2\nlifecycle { ignore_changes = [x] }"),
        )
        .plan(&[omitted, own.clone()])
        .write("after.json", plan(&[own]).to_string());
    run(&stack, "fix --run --write")
        .exits(0)
        .says("it does not have 2 other rows of the plan");

    assert_eq!(
        stack.recorded("attribute status decision"),
        ["extra resolved code", "size resolved revert"]
    );
    stack
        .run("check after.json --pull-request")
        .exits(2)
        .says("Check failed: 1 ignore_changes entry.")
        .hides("also undo");
}

#[test]
fn the_loop_lists_the_ignore_entries_that_it_writes() {
    let stack =
        with_engine("if grep -q owner main.tf; then cat after.json; else cat plan.json; fi");
    let ignored = unchanged("a.b", json!({"size": 2})).state(json!({"size": 1}));
    stack
        .write("main.tf", resource_a_b("  size = 1"))
        .plan(&[sized("a.b", 2).state(json!({"size": 1}))])
        .write("after.json", plan(&[ignored]).to_string());
    stack.run("record plan.json").exits(0);
    stack.run("decide a.b --as ignore --owner them").exits(0);

    run(&stack, "fix --run --write")
        .exits(0)
        .says("Fixed (1)")
        .says("ignore-changes.tsv: added 1 entry");
    assert_eq!(
        stack.recorded("reason status decision"),
        ["ignored open ignore"]
    );
    stack.run("check after.json").exits(0);
}

#[test]
fn an_edit_that_gives_another_resource_a_row_is_undone() {
    let stack = with_engine("if grep -q size main.tf; then cat after.json; else cat plan.json; fi");
    let code = "resource \"a\" \"b\" {}\nresource \"a\" \"c\" {}\n";
    let disturbed = resource("a.c", json!({"n": 1}), json!({"n": 2}));
    stack
        .plan(&[resource("a.b", json!({"size": 1}), json!({}))])
        .write("after.json", plan(&[disturbed]).to_string())
        .write("main.tf", code);

    run(&stack, "fix --run --write")
        .exits(0)
        .says("a new row, a.c n");
    assert_eq!(stack.read("main.tf"), code);
}

#[test]
fn ctrl_c_removes_the_plan_and_undoes_the_unchecked_edit() {
    let stack =
        with_engine("cat plan.json; if grep -q size main.tf; then kill -INT $PPID; sleep 20; fi");
    stack
        .plan(&[sized("a.b", 2)])
        .write("main.tf", "resource \"a\" \"b\" {}\n");
    run(&stack, "fix --run --write")
        .exits(1)
        .says("interrupted");
    assert_eq!(stack.read("main.tf"), "resource \"a\" \"b\" {}\n");
}

#[test]
fn fix_edits_the_variable_file_that_the_engine_was_given() {
    let stack = with_engine("cat plan.json");
    stack
        .plan(&[sized("a.b", 2)])
        .amend(json!({"variables": {"n": {"value": 1}}}));
    stack.write(
        "main.tf",
        "variable \"n\" { default = 1 }\nresource \"a\" \"b\" { size = var.n }\n",
    );
    for name in ["dev.tfvars", "prod.tfvars", "env/prod.vars"] {
        stack.write(name, "n = 1\n");
    }
    let fix = |options: &str| run(&stack, &format!("fix --all --run -- {options}")).exits(0);
    fix("").says("+++ b/main.tf");
    fix("-var-file=./prod.tfvars").says("+++ b/prod.tfvars");
    fix("-var-file=dev.tfvars -var-file env/prod.vars").says("+++ b/env/prod.vars");
    fix("-var-file=dev.tfvars -var n=1")
        .says("set by -var")
        .hides("+++");
}
