//! `--run`, against a script that stands in for the engine.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::record::sized;
use crate::support::*;

/// `plan` is shell code that prints a plan's JSON. Like a CI wrapper, the script always exits 0.
fn with_engine(plan: &str) -> Stack {
    let stack = Stack::new();
    let script = format!(
        "#!/bin/sh\necho \"$*\" >>calls\nfor last; do :; done\nif [ \"$1\" = show ]; then cat \"$last\"; exit; fi\n\
         out=${{last#-out=}}\nls -ld \"$(dirname \"$out\")\" >folder\nplan() {{\n{plan}\n}}\nplan 3>&1 >\"$out\"\n[ -s \"$out\" ] || rm \"$out\"\nexit 0\n"
    );
    // A file that this process writes can be open in another test's child, and then cannot be run.
    stack.write("engine.txt", script).write("tmp/.keep", "");
    assert!(
        std::process::Command::new("cp")
            .args([stack.path("engine.txt"), stack.path("engine")])
            .status()
            .unwrap()
            .success()
    );
    std::fs::set_permissions(stack.path("engine"), PermissionsExt::from_mode(0o755)).unwrap();
    stack
}

fn run(stack: &Stack, line: &str) -> Ran {
    let output = command(&stack.path(""), line)
        .env("TFTRIAGE_ENGINE", "./engine")
        .env("TMPDIR", stack.path("tmp"))
        .output()
        .unwrap();
    assert_eq!(
        stack.path("tmp").read_dir().unwrap().count(),
        1,
        "a plan file is left"
    );
    Ran::of(output)
}

fn error(summary: &str) -> String {
    format!(
        "echo '{}' >&3",
        json!({"type": "diagnostic", "diagnostic": {"severity": "error", "summary": summary}})
    )
}

#[test]
fn one_plan_is_made_in_private_and_its_exit_code_is_not_believed() {
    let stack = with_engine("cat plan.json");
    stack.plan(&[sized("a.b", 2)]);
    run(
        &stack,
        "check --run --keep-json kept -- -var-file=x.tfvars -var=pw=made-up",
    )
    .exits(2)
    .hides("made-up");
    let calls = stack.read("calls");
    assert!(
        calls.starts_with("plan -json -input=false -var-file=x.tfvars -var=pw=made-up -out=")
            && calls.lines().count() == 2,
        "{calls}"
    );
    assert!(stack.read("folder").starts_with("drwx------"));
    assert_eq!(
        stack
            .path("kept/plan.json")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o600
    );
}

#[test]
fn arguments_that_narrow_the_plan_are_known_to() {
    let stack = with_engine("cat plan.json");
    stack.plan(&[sized("a.b", 1)]);
    run(&stack, "check --run").exits(0);
    run(&stack, "check --run -- -target=a.b")
        .exits(1)
        .says("partial");
    run(&stack, "check --run -- -refresh=false")
        .exits(1)
        .says("cannot show drift");
    run(&stack, "check --run -- -out=x")
        .exits(1)
        .says("--keep-json");
    stack
        .run("--run --engine no-such-engine")
        .exits(1)
        .says("cannot find no-such-engine");
}

#[test]
fn errors_are_relayed_without_secrets_and_are_never_clean() {
    let stack = with_engine(&error("the value made-up-7Qx4 is wrong"));
    stack
        .write("main.tf", "variable \"v\" { sensitive = true }")
        .write("terraform.tfvars", "v = \"made-up-7Qx4\"");
    run(&stack, "check --run")
        .exits(1)
        .says("the value (sensitive) is wrong");
    let stack = with_engine(&format!(
        "cat plan.json; {}",
        error("a precondition failed")
    ));
    stack.plan(&[sized("a.b", 1)]);
    run(&stack, "check --run")
        .exits(1)
        .says("a precondition failed");
    run(&with_engine("echo 'no backend' >&2"), "--run")
        .exits(1)
        .says("no backend");
}

#[test]
fn twice_names_the_rows_that_oscillate() {
    let stack =
        with_engine("if [ -e seen ]; then cat second.json; else touch seen; cat plan.json; fi");
    stack
        .plan(&[sized("a.b", 1)])
        .write("second.json", plan(&[sized("a.b", 2)]).to_string());
    run(&stack, "check --run --twice")
        .exits(2)
        .says("a.b size oscillates");
}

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
        .run("record plan.json");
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

#[test]
fn an_error_hides_a_secret_from_a_variable_file_of_any_name() {
    let stack = with_engine(&error("cannot use made-up-7Qx4 here"));
    stack
        .write("main.tf", "variable \"v\" { sensitive = true }\n")
        .write("prod.vars", "v = \"made-up-7Qx4\"");
    run(&stack, "--run -- -var-file=prod.vars")
        .exits(1)
        .says("cannot use")
        .hides("made-up");
}
