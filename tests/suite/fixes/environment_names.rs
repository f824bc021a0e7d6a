//! No edit makes one environment pass for another.

use serde_json::json;

use crate::support::*;

/// The variable file after `fix`, where `size` gives 7 and 30 is live.
fn after_fix(variable: &str, size: &str, file: &str) -> String {
    let size = size.replace("NAME", &format!("var.{variable}"));
    let module = format!(
        "variable \"{variable}\" {{}}\n{}",
        resource_a_b(&format!("  size = {size}"))
    );
    let call = format!(
        "variable \"{variable}\" {{}}\nmodule \"m\" {{\n  source = \"../m\"\n  {variable} = var.{variable}\n}}\n"
    );

    let stack = Stack::with(&[resource(
        "module.m.a.b",
        json!({"size": 30}),
        json!({"size": 7}),
    )]);
    stack
        .amend(json!({"variables": {variable: {"value": "dev"}}}))
        .write("m/main.tf", module)
        .write("app/main.tf", call)
        .write(file, format!("{variable} = \"dev\"\n"))
        .run("fix plan.json --dir app --all --write")
        .exits(0);
    stack.read(file)
}

const SWITCHES: [&str; 4] = [
    r#"NAME == "prod" ? 30 : 7"#,
    r#"lower(NAME) == "prod" ? 30 : 7"#,
    r#"contains(["dev"], NAME) ? 7 : 30"#,
    "{ dev = 7, prod = 30 }[NAME]",
];

#[test]
fn the_environments_name_is_not_changed_to_take_another_branch() {
    for size in SWITCHES {
        assert_eq!(
            after_fix("env", size, "app/terraform.tfvars"),
            "env = \"dev\"\n",
            "{size}"
        );
        assert_eq!(
            after_fix("tier", size, "app/dev.tfvars"),
            "tier = \"dev\"\n",
            "{size}"
        );
    }
}

#[test]
fn any_other_setting_is() {
    for size in [SWITCHES[0], SWITCHES[3]] {
        assert_eq!(
            after_fix("tier", size, "app/terraform.tfvars"),
            "tier = \"prod\"\n",
            "{size}"
        );
    }
}

#[test]
fn a_new_part_of_a_path_goes_into_the_text_beside_a_name() {
    let stack = Stack::with(&[resource(
        "a.b",
        json!({"x": "logs-dev/in/*"}),
        json!({"x": "logs-dev/*"}),
    )]);
    let code = |x: &str| format!("locals {{\n  env = \"dev\"\n}}\n{}", resource_a_b(x));

    stack.write("main.tf", code(r#"  x = "logs-${local.env}/*""#));
    stack.run("fix plan.json --all --write").exits(0);
    assert_eq!(
        stack.read("main.tf"),
        code(r#"  x = "logs-${local.env}/in/*""#)
    );
}

#[test]
fn an_instance_that_only_another_environment_has_is_not_switched_on() {
    let stack = Stack::with(&[resource("a.b[0]", json!({"size": 1}), json!(null))]);
    let code = |flag: &str, name: &str| {
        let body = format!("  count = local.{flag} == \"prod\" ? 1 : 0\n  size  = 1");
        format!(
            "locals {{\n  {flag} = \"{name}\"\n}}\n{}",
            resource_a_b(&body)
        )
    };

    for (flag, after) in [("env", "dev"), ("tier", "prod")] {
        stack.write("main.tf", code(flag, "dev"));
        stack.run("fix plan.json --all --write").exits(0);
        assert_eq!(stack.read("main.tf"), code(flag, after));
    }
}
