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
