//! Reading the source: where values come from, and which source is used at all.

use serde_json::json;

use crate::support::*;

fn origins(stack: &Stack, filter: &str) -> Vec<String> {
    let rows = stack
        .run(&format!("plan.json --format json --filter '{filter}'"))
        .exits(0)
        .json();
    rows["rows"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row["origin"]["text"].as_str().unwrap_or("none").to_owned())
        .collect()
}

#[test]
fn a_value_is_followed_to_its_literal() {
    let orders = Stack::of_case("cases/aws-adopt-orders");
    assert_eq!(
        origins(&orders, "address:*.dead"),
        ["terraform.tfvars:1, through var.dead_letter_days"]
    );
    assert_eq!(
        origins(&orders, "type:*log_group attribute:tags.Env"),
        ["variables.tf:3, through var.env and local.tags"]
    );
    assert_eq!(
        origins(&orders, "attribute:path"),
        ["main.tf:34, not set in the resource"]
    );

    let tenants = Stack::of_case("cases/aws-modules-tenants");
    assert_eq!(
        origins(&tenants, "reason:also-drifted"),
        ["main.tf:13, through local.tenants, each.value, var.retention and var.days"]
    );
    assert_eq!(
        origins(&Stack::of_case("cases/aws-ecs-checkout"), "impact:replace"),
        ["main.tf:5, through var.image_tag"]
    );

    let generated = origins(&Stack::of_case("cases/cdktf-prod-data"), "impact:replace");
    assert!(
        generated[0].starts_with("construct prod-data/ingest/dead-letters (cdk.tf.json:"),
        "{generated:?}"
    );
}

#[test]
fn the_variable_file_that_counts_is_the_one_that_the_plan_agrees_with() {
    let stack = Stack::with(&[resource("a.b", json!({"x": 1}), json!({"x": 4}))]);
    stack.write(
        "main.tf",
        "variable \"n\" { default = 2 }\nresource \"a\" \"b\" { x = var.n }\n",
    );
    stack
        .write("terraform.tfvars", "n = 3\n")
        .write("z.auto.tfvars.json", "{\"n\": 4}")
        .write("env/prod.tfvars", "\nn = 5\n");
    for (used, origin) in [
        ("4", "z.auto.tfvars.json:1"),
        ("5", "env/prod.tfvars:2"),
        ("6", "main.tf:2"),
    ] {
        stack.amend(json!({"variables": {"n": {"value": used}}}));
        assert_eq!(origins(&stack, ""), [format!("{origin}, through var.n")]);
    }
}

#[test]
fn null_through_functions_and_optional_attributes_is_not_declared() {
    let stack = Stack::with(&[resource(
        "a.b",
        json!({"p": 1, "q": 1, "r": 1, "s": 1}),
        json!({"p": 2, "q": 2, "r": 2, "s": 2}),
    )]);
    stack.write(
        "main.tf",
        r#"variable "o" {
  type    = object({ unset = optional(number), preset = optional(number, 2) })
  default = {}
}
resource "a" "b" {
  p = var.o.unset
  q = var.o.preset
  r = try(var.o.missing, lookup({}, "k", null))
  s = 1 + 2 * 3 > 7 ? 2 : null
}"#,
    );
    assert_eq!(
        stack.rows("reason"),
        ["overwrites", "differs", "overwrites", "overwrites"]
    );
}

#[test]
fn a_broken_file_is_named_and_the_triage_goes_on() {
    let stack = Stack::of_case("cases/aws-ecs-checkout");
    stack.write("broken.tf", "\nresource \"a\" {{\n");
    stack
        .run("plan.json")
        .exits(0)
        .says("broken.tf:2:")
        .says("rest on the plan alone")
        .says("container_definitions");
    stack
        .run("ignores")
        .exits(1)
        .says("broken.tf:2:")
        .says("incomplete");
    stack.run("check --fail-on ignores").exits(1);
}

#[test]
fn another_stacks_source_is_not_used() {
    let stack = Stack::of_case("cases/k8s-onboard");
    stack.write(
        "plan.json",
        read(testdata("cases/k8s-import-destroys/plan.json")),
    );
    assert!(origins(&stack, "").iter().all(|origin| origin == "none"));
    stack.run("plan.json").says("belongs to another stack");
    for command in [
        "record plan.json",
        "fix plan.json",
        "ignores --plan plan.json",
    ] {
        stack.run(command).exits(1).says("another stack");
    }
    assert!(!stack.path("triage.tsv").exists());
}

#[test]
fn a_copied_stack_is_told_apart_by_the_objects_that_it_names() {
    let stack = Stack::of_case("example/imported");
    stack.write(
        "main.tf",
        stack
            .read("main.tf")
            .replace("jobs\"\n", "jobs-staging\"\n"),
    );
    stack.run("record plan.json").exits(1).says("another stack");
}

#[test]
fn long_chains_and_cycles_end() {
    let changes: Vec<Resource> = (0..600)
        .map(|index| {
            resource(
                &format!("a.b[{index}]"),
                json!({"x": 1, "y": 1}),
                json!({"x": 2, "y": 2}),
            )
        })
        .collect();
    let stack = Stack::with(&changes);
    let chain: String = (1..3000)
        .map(|index| format!("l{index} = [local.l{0}, local.l{0}][0]\n", index - 1))
        .collect();
    stack.write("main.tf", format!("locals {{\nl0 = 2\n{chain}me = local.me\n}}\nresource \"a\" \"b\" {{\nx = local.l2999\ny = local.me\n}}\n"));

    assert_eq!(stack.rows("reason"), vec!["differs"; 1200]);
    stack
        .run("fix plan.json --all")
        .exits(0)
        .says("nothing that fix can edit");

    stack
        .write("main.tf", "module \"again\" { source = \"./\" }\n")
        .run("ignores")
        .exits(1)
        .says("call itself");
}

#[test]
fn what_terraform_accepts_is_parsed() {
    let stack = Stack::with(&[resource(
        "a.b",
        json!({"m": {"k": 1}}),
        json!({"m": {"k": 3}}),
    )]);

    stack.write(
        "main.tf",
        r#"resource "a" "b" {
  m = {
    k = 2
    k = 3
  }
  script = <<EOF
sh -c "cat <<EOF
EOF"
EOF
  users = {
    for k, v in var.users : k =>
    v.admin # why
    ? { name = k }
    : null
  }
}
"#,
    );
    assert_eq!(origins(&stack, ""), ["main.tf:4"]);
}
