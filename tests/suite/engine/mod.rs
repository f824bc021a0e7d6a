//! `--run`, against a script that stands in for the engine.

mod fix_loop;

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::*;

/// `plan` is shell code that prints a plan's JSON, and its events to `&3`.
/// Like a CI wrapper, the script always exits 0.
fn with_engine(plan: &str) -> Stack {
    let stack = Stack::new();
    let script = format!(
        r#"#!/bin/sh
echo "$*" >>calls
for last; do :; done
case $1 in
  show) cat "$last"; exit ;;
  providers) cat schemas.json; exit ;;
  workspace) printf '* default\n  dev\n  prod\n'; exit ;;
esac

out=${{last#-out=}}
ls -ld "$(dirname "$out")" >folder
plan() {{
{plan}
}}
plan 3>&1 >"$out"
[ -s "$out" ] || rm "$out"
exit 0
"#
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

#[test]
fn a_plan_that_read_nothing_is_no_verdict_however_that_was_spelled() {
    let stack = with_engine("cat plan.json");
    stack.plan(&[sized("a.b", 1)]);

    for spelling in [
        "-refresh=False",
        "--refresh=0",
        "-refresh=f",
        "-minimal-refresh",
    ] {
        run(&stack, &format!("check --run -- {spelling}"))
            .exits(1)
            .says("cannot show drift");
    }
    run(&stack, "check --run -- -refresh=false -refresh").exits(0);
    run(&stack, "check --run -- -refresh-only=false").exits(0);
}

#[test]
fn the_events_show_an_option_that_a_wrapper_added() {
    let event = |event: serde_json::Value| format!("echo '{event}' >&3");
    let version = event(json!({"type": "version"}));
    let refresh = event(json!({"type": "refresh_start", "hook": {"resource": {"addr": "a.b"}}}));
    let targeted = event(
        json!({"type": "diagnostic", "diagnostic": {"severity": "warning", "summary": "Resource targeting is in effect"}}),
    );

    for (events, code, words) in [
        (format!("{version}; {refresh}"), 0, "passed"),
        (version.clone(), 1, "cannot show drift"),
        (format!("{version}; {refresh}; {targeted}"), 1, "partial"),
    ] {
        let stack = with_engine(&format!("cat plan.json; {events}"));
        stack.plan(&[sized("a.b", 1)]);

        run(&stack, "check --run --keep-json kept")
            .exits(code)
            .says(words);
        stack.run("check kept").exits(code).says(words);
    }
}

#[test]
fn a_failed_run_leaves_nothing_that_could_pass() {
    let stack = with_engine("cat plan.json");
    stack.plan(&[sized("a.b", 1)]);
    run(
        &stack,
        "check --run --all-plans --keep-json kept -- -refresh=false",
    )
    .exits(1);

    stack.write("plan.json", "");
    run(&stack, "check --run --keep-json kept").exits(1);
    stack
        .run("check kept --fail-on pending")
        .exits(1)
        .says("is empty");
}

#[test]
fn each_stack_is_planned_in_its_own_environment() {
    let stack = with_engine("echo \"$TF_WORKSPACE $ACCOUNT\" >>seen; cat \"$TF_WORKSPACE.json\"");
    let declaration = |name: &str| {
        format!(
            "[[stack]]\nname = '{name}'\nworkspace = '{name}'\nvar_files = ['{name}.tfvars']\nenv = {{ ACCOUNT = '{name}-account' }}\n"
        )
    };
    stack.write("tftriage.toml", declaration("dev") + &declaration("prod"));
    stack.write("dev.json", plan(&[sized("a.b", 1)]).to_string());
    stack.write("prod.json", plan(&[sized("a.b", 2)]).to_string());

    let ran = run(&stack, "check --run --jobs 1 --keep-json kept --format tsv").exits(2);
    assert_eq!(columns(&ran.rows(), "stack address"), ["prod a.b"]);
    assert_eq!(stack.read("seen"), "dev dev-account\nprod prod-account\n");
    assert!(
        stack
            .read("calls")
            .contains("plan -json -input=false -var-file=prod.tfvars")
    );
    stack.run("check kept --stack dev").exits(0);

    stack.write("tftriage.toml", declaration("dev") + &declaration("prdo"));
    run(&stack, "check --run")
        .exits(1)
        .says("no workspace named prdo")
        .says("1 passed");
}

#[test]
fn stacks_are_planned_side_by_side() {
    // Each plan waits for the other to start, so one after the other would give up.
    let stack = with_engine(
        "touch \"$ME\"; for _ in $(seq 200); do [ -e one ] && [ -e two ] && exec cat plan.json; sleep 0.05; done",
    );
    let declaration =
        |name: &str| format!("[[stack]]\nname = '{name}'\nenv = {{ ME = '{name}' }}\n");
    stack.write("tftriage.toml", declaration("one") + &declaration("two"));
    stack.plan(&[sized("a.b", 1)]);

    run(&stack, "check --run --jobs 2")
        .exits(0)
        .says("2 passed");
}

#[test]
fn the_remote_backends_refusal_comes_with_the_way_out() {
    let stack = with_engine(&error("Saving a generated plan is currently not supported"));
    run(&stack, "check --run")
        .exits(1)
        .says("Change it to a cloud block");
}

#[test]
fn the_engine_can_ask_on_the_terminal() {
    let stack =
        with_engine("printf 'code: ' >/dev/tty; read -r code </dev/tty; cat \"$code.json\"");
    stack.write("123456.json", plan(&[sized("a.b", 1)]).to_string());

    let mut program = std::process::Command::new(BINARY);
    program
        .current_dir(stack.path(""))
        .args(["check", "--run", "--engine", "./engine"]);
    let mut terminal = rexpect::session::spawn_command(program, Some(20_000)).unwrap();

    terminal.exp_string("code: ").unwrap();
    terminal.send_line("123456").unwrap();
    terminal.exp_string("Check passed").unwrap();
}

#[test]
fn a_stacks_own_schemas_are_printed_once_and_change_no_row() {
    let stack = with_engine("cat plan.json");
    let disk = |size: u32| json!({"disk": [{"name": "a", "size": size, "used": size}]});
    let block = json!({"block_types": {"disk": {"nesting_mode": "list", "block": {"attributes": {
        "size": {"type": "number", "optional": true},
        "used": {"type": "number", "computed": true},
    }}}}});
    let schemas = json!({"format_version": "1.0", "provider_schemas": {
        "example.com/acme/acme": {"resource_schemas": {"acme_server": {"block": block}}},
    }});
    stack.write("schemas.json", schemas.to_string()).write(
        ".terraform.lock.hcl",
        "provider \"example.com/acme/acme\" {\n  version = \"1.0.0\"\n}\n",
    );

    let run = |line: &str| {
        let mut command = command(&stack.path(""), line);
        command
            .env("TFTRIAGE_ENGINE", "./engine")
            .env("XDG_CACHE_HOME", stack.path("cache"));
        Ran::of(command.output().unwrap()).exits(0)
    };
    let entry = || run("--run --format json").json()["rows"][0]["ignore_changes"].clone();
    let times_printed = || stack.read("calls").matches("providers schema").count();

    stack.plan(&[resource("acme_server.x", disk(1), disk(1))]);
    run("--run");
    assert_eq!(times_printed(), 0);

    stack.plan(&[resource("acme_server.x", disk(1), disk(2))]);
    assert_eq!([entry(), entry()], ["disk[0].size", "disk[0].size"]);
    assert_eq!(times_printed(), 1);
    assert_eq!(
        run("--run --format tsv").out,
        run("plan.json --format tsv").out
    );

    for cached in stack.path("cache/tftriage/schemas").read_dir().unwrap() {
        std::fs::write(cached.unwrap().path(), [1; 100]).unwrap();
    }
    assert_eq!(entry(), "disk[0].size");
    assert_eq!(times_printed(), 2);

    stack.edit(".terraform.lock.hcl", "1.0.0", "1.1.0");
    stack.write("schemas.json", "");
    run("--run").says("going on with the built-in schemas");
}
