//! What the report of a pull request that fails tells its reader to do.

use super::*;

#[test]
fn a_branch_that_is_behind_in_this_stack_is_told_to_merge() {
    let stack = repository(&[("app/main.tf", &resource_a_b("size = 1"))]);
    commit(stack.plan(&[size(2, 1)]));
    let check_after_main_changes = |file| {
        git(&stack, "switch --quiet main");
        commit(stack.write(file, resource_a_b("size = 2")));
        git(&stack, "switch --quiet change");
        stack.run(&format!("{CHECK} --base main --dir app"))
    };

    check_after_main_changes("other/main.tf")
        .exits(2)
        .says("--as revert")
        .hides("behind");
    check_after_main_changes("app/main.tf")
        .exits(2)
        .says("git merge main")
        .hides("revert");
}

#[test]
fn an_estates_advice_keeps_the_gate_and_names_files_from_the_top() {
    let stack = repository(&[
        ("tftriage.toml", "[[stack]]\ndir = \"live/*\"\n"),
        ("live/a/main.tf", &resource_a_b("size = 1")),
        ("live/b/main.tf", &resource_a_b("size = 1")),
    ]);
    let plan = stack.plan(&[size(2, 1)]).read("plan.json");
    stack
        .write("plans/live/a/plan.json", &plan)
        .write("plans/live/b/plan.json", &plan);
    let check = |format| {
        stack.run(&format!(
            "check plans --pull-request --base main --format {format}"
        ))
    };

    let base = git(&stack, "rev-parse main");
    check("table").says(&format!(
        "tftriage check --pull-request --base {base} --stack live/a plans"
    ));
    check("markdown")
        .says("live/b/main.tf:2")
        .says("tftriage decide --stack live/b a.b size --as revert");
    check("html")
        .says("In live/a, check failed: apply would also undo 1 live value.")
        .says(r#""barred":["accept"]"#);
}

#[test]
fn an_object_that_is_gone_has_no_live_value_to_keep() {
    let stack = repository(&[("main.tf", &resource_a_b("size = 1"))]);
    stack.plan(&[resource("a.b", json!(null), json!({"size": 1}))]);

    let ran = stack.run(AGAINST_MAIN);
    ran.exits(2)
        .says("take it out of the code")
        .hides("put the live value");
}

#[test]
fn a_rename_is_offered_its_moved_block_and_not_the_loss() {
    let block = |name| format!("resource \"a\" \"{name}\" {{\n  name = \"orders\"\n}}\n");
    let object = json!({"name": "orders"});
    let stack = repository(&[("main.tf", &block("old"))]);
    stack.write("main.tf", block("new")).plan(&[
        resource("a.old", object.clone(), json!(null)),
        resource("a.new", json!(null), object),
    ]);

    let ran = stack.run(AGAINST_MAIN);
    ran.exits(2)
        .says("tftriage fix plan.json")
        .hides("--as accept");
}

#[test]
fn a_change_that_is_meant_is_not_put_down_to_the_platform() {
    let check = |base: &str| {
        let stack = repository(&[("main.tf", &resource_a_b(&format!("version = \"{base}\"")))]);
        stack.write("main.tf", resource_a_b("version = \"LATEST\""));
        stack.plan(&[resource(
            "a.b",
            json!({"version": "1.3.0"}),
            json!({"version": "LATEST"}),
        )]);
        stack.run(AGAINST_MAIN)
    };

    check("1.3.0").exits(0).hides("floating-version");
    check("LATEST").exits(2).says("floating-version");
}
