//! `fix` leaves alone the environments that nothing declares.

use serde_json::json;

use crate::support::{Ran, Stack, resource};

/// The code in `folder` gives `a.shared` a literal and `a.own` the expression. Both are 1, and live they are 2.
fn stack(folder: &str, declarations: &str, expression: &str) -> Stack {
    let changes = ["a.shared", "a.own"].map(|at| resource(at, json!({"n": 2}), json!({"n": 1})));
    let stack = Stack::with(&changes);
    stack.amend(json!({"variables": {"env": {"value": "dev"}}}));

    let code = format!(
        "variable \"env\" {{}}\n{declarations}\nresource \"a\" \"shared\" {{\n  n = 1\n}}\n\
         resource \"a\" \"own\" {{\n  n = {expression}\n}}\n"
    );
    stack.write(&format!("{folder}/main.tf"), code);
    stack
}

fn fix(stack: &Stack) -> Ran {
    stack.run("fix plan.json --all --write")
}

/// Only dev is declared, and it has the first file.
fn with_variable_files(dev: &str, prod: &str) -> Stack {
    let stack = stack("app", "variable \"n\" { default = 1 }", "var.n");
    let declaration = format!("[[stack]]\nname = 'dev'\ndir = 'app'\nvar_files = ['../{dev}']\n");
    stack
        .write(".git/HEAD", "")
        .write("tftriage.toml", declaration)
        .write(dev, "env = \"dev\"\n")
        .write(prod, "env = \"prod\"\n");
    stack
}

#[test]
fn siblings_of_a_given_variable_file_are_environments() {
    for (dev, prod) in [
        ("envs/dev.tfvars", "envs/prod.tfvars"),
        ("envs/dev/app.tfvars", "envs/prod/app.tfvars"),
        ("envs/dev/dev.tfvars", "envs/prod/prod.tfvars"),
    ] {
        let stack = with_variable_files(dev, prod);
        let code = stack.read("app/main.tf");

        stack
            .run("fix plan.json --all --write --stack dev")
            .says(prod);
        assert_eq!(stack.read("app/main.tf"), code);
        assert_eq!(stack.read(dev), "env = \"dev\"\nn   = 2\n");
        assert_eq!(stack.read(prod), "env = \"prod\"\n");
    }
}

#[test]
fn a_saved_plan_that_names_no_variable_file_still_has_its_siblings() {
    let stack = with_variable_files("envs/dev.tfvars", "envs/prod.tfvars");
    std::fs::remove_file(stack.path("tftriage.toml")).unwrap();
    let code = stack.read("app/main.tf");
    let line = "fix plan.json --all --write --dir app";

    stack.run(line).says("../envs/prod.tfvars");
    assert_eq!(stack.read("app/main.tf"), code);

    std::fs::remove_file(stack.path("envs/prod.tfvars")).unwrap();
    stack.run(line);
    assert!(stack.read("app/main.tf").contains("n = 2"));
}

#[test]
fn a_variable_file_outside_is_left_alone_if_another_folder_uses_the_variable() {
    for (variable, is_edited) in [("n", false), ("other", true)] {
        let stack = with_variable_files("envs/dev.tfvars", "envs/prod.tfvars");
        let code = format!(
            "variable \"{variable}\" {{ default = 1 }}\nresource \"a\" \"db\" {{ n = var.{variable} }}\n"
        );
        stack.write("db/main.tf", code);

        stack.run("fix plan.json --all --write --stack dev");
        assert_eq!(stack.read("envs/dev.tfvars").contains('2'), is_edited);
    }
}

#[test]
fn files_that_fit_a_path_built_from_a_variable_are_environments() {
    for (path, dev, prod) in [
        (r#""c/${var.env}.yaml""#, "c/dev.yaml", "c/prod.yaml"),
        (
            r#"format("c/%s/x.yaml", lower(var.env))"#,
            "c/dev/x.yaml",
            "c/prod/x.yaml",
        ),
    ] {
        let merged =
            format!(r#"merge(yamldecode(file("c/common.yaml")), yamldecode(file({path}))).n"#);
        let stack = stack(".", "", &merged);
        stack.write("c/common.yaml", "size: 1\n\"n\": 1\n");
        stack.write(dev, "name: dev\n").write(prod, "name: prod\n");
        let code = stack.read("main.tf");

        fix(&stack).says(prod);
        assert_eq!(stack.read("c/common.yaml"), "size: 1\n\"n\": 1\n");
        assert_eq!(stack.read("main.tf"), code);
        assert!(stack.read(dev).ends_with(": 2\n"), "{}", stack.read(dev));
    }
}

#[test]
fn a_file_with_no_sibling_shows_no_environment() {
    let stack = stack(".", "", r#"yamldecode(file("c/${var.env}.yaml")).size"#);
    stack.write("c/dev.yaml", "size: 1\n");

    fix(&stack);
    assert!(stack.read("main.tf").contains("n = 2"));
    assert_eq!(stack.read("c/dev.yaml"), "size: 2\n");
}

#[test]
fn code_that_reads_the_workspace_has_other_workspaces() {
    let stack = stack(".", "", "length(terraform.workspace)");
    let code = stack.read("main.tf");

    fix(&stack).says("terraform.workspace");
    assert_eq!(stack.read("main.tf"), code);
}

#[test]
fn only_the_entry_of_the_planned_workspace_is_edited() {
    let locals = "locals {\n  sizes = { default = 1, prod = 1 }\n}";
    let stack = stack(".", locals, "local.sizes[terraform.workspace]");
    stack.write(
        "tftriage.toml",
        "[[stack]]\nname = 'prod'\nworkspace = 'prod'\n",
    );
    let code = stack.read("main.tf");

    fix(&stack).says("workspaces");
    assert_eq!(stack.read("main.tf"), code.replace("prod = 1", "prod = 2"));
}

#[test]
fn another_folder_holds_back_only_the_data_files_that_its_path_can_lead_to() {
    for (path, is_edited) in [
        ("${path.module}/params/${var.name}.yaml", true),
        ("${var.name}.yaml", true),
        ("params/${var.name}/sizes.yaml", true),
        ("../db/${var.name}.yaml", false),
        ("${path.module}/${var.name}/sizes.yaml", false),
        ("params/${var.name}/../../../db/sizes.yaml", false),
    ] {
        let stack = stack("db", "", r#"yamldecode(file("sizes.yaml")).size"#);
        let reader = format!(
            "variable \"name\" {{}}\nresource \"a\" \"app\" {{\n  n = file(\"{path}\")\n}}\n"
        );
        stack
            .write(".git/HEAD", "")
            .write("db/sizes.yaml", "size: 1\n")
            .write("app/params/dev.yaml", "size: 1\n")
            .write("app/main.tf", reader);

        stack.run("fix plan.json --all --write --dir db").exits(0);
        assert_eq!(
            stack.read("db/sizes.yaml") == "size: 2\n",
            is_edited,
            "{path}"
        );
    }
}
