//! What the diff of `fix` prints of the code around an edit.

use serde_json::json;

use crate::support::*;

/// A stack in which `fix` changes `n = 1`, with `neighbour` on the line above it.
fn fixing_beside(neighbour: &str) -> Ran {
    let values = |n: u8| json!({"n": n, "name": "prod-jobs", "note": "kept"});
    let stack = Stack::with(&[resource("a.b", values(2), values(1))]);
    let code = format!(
        "locals {{\n  {neighbour}\n  n = 1\n}}\n\nresource \"a\" \"b\" {{\n  n = local.n\n  name = \"prod-jobs\"\n  note = \"kept\"\n}}\n"
    );
    stack
        .write("main.tf", code)
        .run("fix plan.json --all")
        .exits(0)
        .says("+ n = 2")
}

#[test]
fn the_diff_of_fix_prints_only_literals_that_the_plan_shows() {
    let unknown = [
        "a = sensitive(\"plumtree\")",
        "a = \"plumtree\"",
        "a = \"${var.x}plumtree\"",
        "a = { b = [upper(\"plumtree\")] }",
        "a = 48291374",
        "a = <<-EOT\n  plumtree\n  EOT",
        "# a = \"plumtree\"",
    ];
    for line in unknown {
        fixing_beside(line)
            .hides("plumtree")
            .hides("48291374")
            .hides("no patch");
    }
    fixing_beside("a = sensitive(\"kept\")").hides("kept");

    for line in [
        "a = \"kept\"",
        "a = \"${var.env}-jobs\"",
        "a = var.b[\"c\"] + 30",
        "# Counted in days.",
        "a = fileexists(\"${path.module}/notes.txt\")",
    ] {
        fixing_beside(line).says(line).hides("--unidiff-zero");
    }
}

#[test]
fn a_value_that_another_element_gives_away_is_not_printed() {
    let set = json!([
        {"name": "env[0].name", "value": "DB_PASSWORD"},
        {"name": "env[0].value", "value": "plumtree"},
    ]);
    let values = |n: u8| json!({"n": n, "set": set});

    Stack::with(&[resource("a.b", values(2), values(1))])
        .write(
            "main.tf",
            format!("resource \"a\" \"b\" {{\n  set = {set}\n  n = 1\n}}\n"),
        )
        .run("fix plan.json --all")
        .says("+ n = 2")
        .hides("plumtree");
}

#[test]
fn a_template_of_words_is_printed_under_a_name_that_is_only_suspect() {
    let values = |n: u8| json!({"n": n, "arn": "arn:aws:iam::123456789012:role/admin"});
    let beside = |name: &str, role: &str| {
        let code = format!(
            "resource \"a\" \"b\" {{\n  {name} = [\"${{local.account}}:role/{role}\"]\n  n = 1\n}}\n"
        );
        Stack::with(&[resource("a.b", values(2), values(1))])
            .write("main.tf", code)
            .run("fix plan.json --all")
            .says("= 2")
    };

    beside("key_administrators", "admin").says(":role/admin");
    beside("key_administrators", "plumtree").hides("plumtree");
    beside("password", "admin").hides(":role/admin");
}

#[test]
fn each_file_of_a_diff_prints_what_the_plan_shows_and_no_more() {
    let values = |n: u8, name: &str| json!({"n": n, "name": name});
    let code = |label: &str, name: &str| {
        format!("resource \"a\" \"{label}\" {{\n  n    = 1\n  name = \"{name}\"\n}}\n")
    };

    Stack::with(&[
        resource("a.b", values(2, "service-1"), values(1, "service-1")),
        resource("a.c", values(2, "service-2"), values(1, "service-2")),
        resource("a.d", values(2, "other"), values(1, "other")),
    ])
    .write("b.tf", code("b", "service-1"))
    .write("c.tf", code("c", "service-2"))
    .write("d.tf", code("d", "service-3"))
    .run("fix plan.json --all")
    .says("service-1")
    .says("service-2")
    .says("b/d.tf")
    .hides("service-3");
}

#[test]
fn an_unknown_literal_on_a_changed_line_is_masked() {
    let stack = Stack::with(&[resource("a.b", json!({"n": 2}), json!({"n": 1}))]);
    let code = "locals {\n  both = { n = 1, seed = \"plumtree\" }\n}\nresource \"a\" \"b\" {\n  n = local.both.n\n}\n";

    stack
        .write("main.tf", code)
        .run("fix plan.json --all")
        .says("n = 2, seed = (sensitive)")
        .says("no patch")
        .hides("plumtree");
}

#[test]
fn a_write_only_argument_is_never_printed_though_the_plan_has_the_word() {
    let values = |n: u8| json!({"n": n, "name": "plumtree"});
    let stack = Stack::with(&[resource("a.b", values(2), values(1))]);
    let code = "resource \"a\" \"b\" {\n  n        = 1\n  value_wo = \"plumtree\"\n}\n";

    stack
        .write("main.tf", code)
        .run("fix plan.json --all")
        .says("n = 2")
        .hides("value_wo");
}
