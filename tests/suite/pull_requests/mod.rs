//! `check --pull-request` and `record --pull-request`, on made-up plans in real repositories.

mod advice;
mod base_commit;
mod drift_and_record;
mod imports;
mod in_ci;
mod inside_values;
mod reverts;
mod unclear_bases;

use std::process::Command;

use serde_json::{Value, json};

use crate::support::*;

const CHECK: &str = "check plan.json --pull-request";
const AGAINST_MAIN: &str = "check plan.json --pull-request --base main";
const RECORD: &str = "record plan.json --pull-request";

fn git(stack: &Stack, arguments: &str) -> String {
    let output = Command::new("git")
        .args(["-c", "user.name=A", "-c", "user.email=a@example.com"])
        .args(["-c", "commit.gpgsign=false"])
        .args(shlex::split(arguments).unwrap())
        .current_dir(stack.path(""))
        .output();
    Ran::of(output.unwrap()).exits(0).out.trim().to_owned()
}

fn commit(stack: &Stack) {
    git(stack, "add --all");
    git(stack, "commit --quiet --allow-empty --message change");
}

/// Makes what the stack has now the branch `main`, and starts another.
fn branch_off(stack: &Stack) {
    stack.write(".gitignore", "plan.json\nplans\nresults\n.terraform\n");
    git(stack, "init --quiet --initial-branch main");
    commit(stack);
    git(stack, "switch --quiet --create change");
}

/// A repository whose `main` has these files.
fn repository(files: &[(&str, &str)]) -> Stack {
    let stack = Stack::new();
    for (name, content) in files {
        stack.write(name, content);
    }
    branch_off(&stack);
    stack
}

fn size(live: u32, planned: u32) -> Resource {
    resource("a.b", json!({"size": live}), json!({"size": planned}))
}

fn with_variables(stack: &Stack, variables: Value) {
    let variables = variables.as_object().unwrap().iter();
    let variables = variables.map(|(name, value)| (name.clone(), json!({"value": value})));
    stack.amend(json!({"variables": Value::Object(variables.collect())}));
}

/// Each row's name, part and precedent, and `fails` if it does.
#[track_caller]
fn parts(stack: &Stack, arguments: &str) -> Vec<String> {
    let ran = stack.run(&format!("{arguments} --format json"));
    assert_ne!(ran.code, 1, "{}", ran.all());

    let describe = |row: &Value| {
        let keys = ["stack", "address", "attribute", "pull_request", "precedent"];
        let mut words = Vec::from_iter(keys.iter().filter_map(|key| row[key].as_str()));
        if row["fails"].is_array() {
            words.push("fails");
        }
        words.retain(|word| !word.is_empty());
        words.join(" ")
    };
    let rows: Vec<String> = ran.json()["rows"]
        .as_array()
        .unwrap()
        .iter()
        .map(describe)
        .collect();
    assert_eq!(ran.code == 2, rows.iter().any(|row| row.ends_with("fails")));
    rows
}

#[track_caller]
fn against_main(stack: &Stack) -> Vec<String> {
    parts(stack, AGAINST_MAIN)
}

/// The parts of the rows of one resource whose body the pull request changes.
#[track_caller]
fn after_editing(before: &str, now: &str, live: Value, planned: Value) -> Vec<String> {
    let stack = repository(&[("main.tf", &resource_a_b(before))]);
    stack.write("main.tf", resource_a_b(now));
    stack.plan(&[resource("a.b", live, planned)]);

    let shorten = |row: String| {
        let row = row.replace(" also-undone same-at-base fails", " older");
        row.replace("a.b ", "").replace(" this-change", " new")
    };
    against_main(&stack).into_iter().map(shorten).collect()
}

/// The same, where the pull request changes one text from `before` to `now`.
#[track_caller]
fn after_editing_text(before: &str, now: &str, live: &str) -> Vec<String> {
    let body = |text: &str| format!("text = {}", json!(text));
    after_editing(
        &body(before),
        &body(now),
        json!({"text": live}),
        json!({"text": now}),
    )
}

fn secret(live: Value, planned: Value) -> Resource {
    resource("a.b", json!({"data": live}), json!({"data": planned}))
        .change("before_sensitive", json!({"data": true}))
        .change("after_sensitive", json!({"data": true}))
}
