//! Each diagnosis with what must trigger it, look-alikes that must not, and what `fix` then does.

mod addresses;
mod arguments;
mod depends_on;
mod imports;
mod known_causes;
mod moved_blocks;
mod moving_values;
mod owners;
mod unlisted_owners;
mod versions;

use serde_json::{Value, json};

use crate::support::*;

fn json_rows(stack: &Stack) -> Vec<Value> {
    let report = stack.run("plan.json --format json").exits(0).json();
    report["rows"].as_array().unwrap().clone()
}

/// `diagnosis address attribute: causes` for each row that has a diagnosis, sorted.
fn diagnoses(stack: &Stack) -> Vec<String> {
    let mut lines = Vec::new();
    for row in json_rows(stack) {
        let text = |field: &str| row[field].as_str().unwrap_or_default();
        let causes = row["causes"].as_array().unwrap().iter();
        let causes: Vec<&str> = causes.filter_map(Value::as_str).collect();

        if !row["diagnosis"].is_null() {
            let name = format!(
                "{} {} {}",
                text("diagnosis"),
                text("address"),
                text("attribute")
            );
            let line = format!("{}: {}", name.trim_end(), causes.join(", "));
            lines.push(line.trim_end_matches([':', ' ']).to_owned());
        }
    }
    lines.sort();
    lines
}

#[track_caller]
fn has_no_diagnosis(stack: &Stack) {
    assert!(!json_rows(stack).is_empty());
    assert_eq!(diagnoses(stack), [""; 0]);
}

/// Runs `fix --all --write`, which must leave `main.tf` as it is and say why.
#[track_caller]
fn fix_withholds(stack: &Stack, why: &str) {
    let before = stack.read("main.tf");
    stack.run("fix plan.json --all --write").exits(0).says(why);
    assert_eq!(stack.read("main.tf"), before);
}

fn destroyed(address: &str, live: Value) -> Resource {
    resource(address, live, Value::Null)
}

fn created(address: &str, planned: Value) -> Resource {
    resource(address, Value::Null, planned)
}

fn imported(resource: Resource) -> Resource {
    resource.change("importing", json!({"id": "orders"}))
}

fn renamed_table() -> Stack {
    Stack::with(&[
        destroyed("a_table.old", json!({"id": "orders", "name": "orders"})),
        created("a_table.new", json!({"name": "orders"})),
        sized("a.other", 2),
    ])
}

#[test]
fn a_filter_takes_a_diagnosis_or_none() {
    let stack = renamed_table();
    let kept = |term: &str| {
        let ran = stack.run(&format!("plan.json --format tsv --filter {term}"));
        columns(&ran.exits(0).rows(), "address")
    };

    assert_eq!(kept("diagnosis:renamed"), ["a_table.old", "a_table.new"]);
    assert_eq!(kept("diagnosis:none"), ["a.other"]);
    stack
        .run("plan.json --filter diagnosis:misnamed")
        .exits(1)
        .says("two-owners");
}

#[test]
fn an_acceptance_survives_a_diagnosis_and_does_not_pass_the_row_that_it_names() {
    let first = resource("a.b[0]", json!({"name": "x"}), json!({"name": "y"}));
    let second = resource("a.b[1]", json!({"name": "y"}), json!({"name": "x"}));
    let stack = Stack::with(std::slice::from_ref(&first));
    has_no_diagnosis(&stack);
    stack.run("record plan.json").exits(0);
    stack
        .run("decide --as accept --filter name --note meant")
        .exits(0);

    stack.plan(&[first, second]);
    assert_eq!(
        diagnoses(&stack),
        ["shifted a.b[0] name: a.b[1]", "shifted a.b[1] name: a.b[0]"]
    );

    let report = stack.run("check plan.json --format json").exits(2).json();
    let rows = report["rows"].as_array().unwrap().iter();
    let failing = rows.filter(|row| row["fails"].is_array());
    assert_eq!(
        Vec::from_iter(failing.map(|row| &row["address"])),
        ["a.b[1]"]
    );
}

#[test]
fn a_secret_in_the_other_address_is_hidden_in_every_format() {
    let secret = "postgres://app:Xk29fjq0Zp@db.example.com/app";
    let stack = Stack::with(&[
        destroyed("a_table.t[0]", json!({"name": "orders"})),
        created(
            &format!("a_table.t[\"{secret}\"]"),
            json!({"name": "orders"}),
        ),
    ]);
    stack.write(
        "main.tf",
        "resource \"a_table\" \"t\" {\n  for_each = var.urls\n}\n",
    );

    assert_eq!(diagnoses(&stack).len(), 2);
    for format in FORMATS {
        stack
            .run(&format!("plan.json --format {format}"))
            .exits(0)
            .hides("Xk29fjq0Zp");
    }
    fix_withholds(&stack, "may be a secret");
    stack.run("fix plan.json").exits(0).hides("Xk29fjq0Zp");
}
