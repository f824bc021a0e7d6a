//! A JSON document in a place where Terraform allows no function calls, so no `jsonencode`.

use serde_json::json;

use crate::support::*;

const QUOTED: &str = r#""{\"a\":1}""#;

/// The file `edited` after `fix`, where `a.b` has `x = argument` and a document is live.
fn fixed(files: &[(&str, &str)], argument: &str, edited: &str) -> String {
    let live = json!({"x": "{\"a\":1}"});
    let stack = Stack::with(&[resource("a.b", live, json!({"x": "old"}))]);
    stack.write("main.tf", resource_a_b(&format!("x = {argument}")));
    for (name, text) in files {
        stack.write(name, text);
    }

    stack.run("fix plan.json --all --write").says("Fixed (1)");
    stack.read(edited)
}

#[test]
fn a_variable_file_gets_a_plain_string() {
    for (argument, given) in [
        ("var.v", "v = \"old\"\n"),
        ("try(var.v.x, \"old\")", "v = { y = 1 }\n"),
        ("try(var.v.x, \"old\")", "v = {\n  y = 1\n}\n"),
    ] {
        let files = [
            ("variables.tf", "variable \"v\" {}\n"),
            ("terraform.tfvars", given),
        ];
        let text = fixed(&files, argument, "terraform.tfvars");
        assert!(text.contains(QUOTED), "{text}");
    }
}

#[test]
fn a_default_gets_a_plain_string_and_a_local_beside_it_a_call() {
    let code = "variable \"v\" {\n  default = \"old\"\n}\nlocals {\n  v = \"old\"\n}\n";
    let files = [("values.tf", code)];

    assert!(fixed(&files, "var.v", "values.tf").contains(QUOTED));
    assert!(fixed(&files, "local.v", "values.tf").contains("jsonencode({ a = 1 })"));
}
