//! Terragrunt units: which code is theirs, and where their values come from.

use base64::Engine;
use serde_json::{Value, json};
use sha1::Digest;

use crate::support::{Ran, Stack, columns, command, resource};

const DEV: &str = "live/dev/queue/terragrunt.hcl";

const MODULE: &str = r#"variable "delay" { default = 0 }
variable "retention" { default = 60 }
variable "tags" { type = map(string) }

resource "aws_sqs_queue" "jobs" {
  delay_seconds             = var.delay
  message_retention_seconds = var.retention
  tags                      = var.tags
  lifecycle { ignore_changes = [policy] }
}
"#;

const ROOT: &str = r#"locals {
  env = read_terragrunt_config(find_in_parent_folders("env.hcl")).locals
}

inputs = {
  retention = 600
  tags      = { env = local.env.name }
}
"#;

const UNIT: &str = r#"include "root" {
  path   = find_in_parent_folders("root.hcl")
  expose = true
}

terraform {
  source = "../../../modules//queue"
}

inputs = {
  delay = 5 # seconds
}
"#;

/// One module, a root include, and a unit in each of two environments.
fn tree() -> Stack {
    let tree = Stack::new();
    tree.write(".git/HEAD", "");
    tree.write("modules/queue/main.tf", MODULE);
    tree.write("live/root.hcl", ROOT);

    for name in ["dev", "prod"] {
        let locals = format!("locals {{\n  name = \"{name}\"\n}}\n");
        tree.write(&format!("live/{name}/env.hcl"), locals);
        tree.write(&format!("live/{name}/queue/terragrunt.hcl"), UNIT);
    }
    tree
}

fn with_source(source: &str) -> Stack {
    let tree = tree();
    tree.edit(DEV, r#""../../../modules//queue""#, source);
    tree
}

fn audit(tree: &Stack) -> Ran {
    tree.run("ignores --dir live/dev/queue --format tsv")
}

#[track_caller]
fn audited(tree: &Stack) -> Vec<String> {
    columns(&audit(tree).exits(0).rows(), "address file")
}

fn ignoring(name: &str) -> String {
    format!(
        "resource \"terraform_data\" \"{name}\" {{\n  lifecycle {{ ignore_changes = all }}\n}}\n"
    )
}

/// Where Terragrunt 1.0 downloads a source, with the mark of its ref.
fn download(tree: &Stack, url: &str, query: &str) -> String {
    let digest = |text| base64::prelude::BASE64_URL_SAFE_NO_PAD.encode(sha1::Sha1::digest(text));
    let folder = format!("live/dev/queue/.terragrunt-cache/unit/{}", digest(url));
    tree.write(
        &format!("{folder}/.terragrunt-source-version"),
        digest(query),
    );
    folder
}

const JOBS: &str = "aws_sqs_queue.jobs ../../../modules/queue/main.tf";

#[test]
fn a_local_source_is_read_where_people_edit_it_however_it_is_written() {
    for source in [
        r#""../../../modules//queue""#,
        r#""../../../modules/queue""#,
        r#""../../../modules/queue//.""#,
        r#""${get_repo_root()}/modules//${basename(get_terragrunt_dir())}""#,
        r#""${get_path_to_repo_root()}//modules/queue""#,
        r#""${get_parent_terragrunt_dir()}/../modules/${split("/", path_relative_to_include())[1]}""#,
        r#""${path_relative_from_include("root")}/../modules//queue""#,
        r#""${dirname(find_in_parent_folders("modules"))}/modules/queue""#,
        r#"include.root.locals.env.name == "dev" ? "../../../modules//queue" : "other""#,
        r#"get_env("TFTRIAGE_NEVER_SET", "../../../modules//queue")"#,
    ] {
        let tree = with_source(source);
        tree.write(
            "live/dev/queue/.terragrunt-cache/a/b/queue/main.tf",
            ignoring("old"),
        );
        tree.write(
            "live/dev/queue/.terragrunt-cache/a/b/queue/terragrunt.hcl",
            UNIT,
        );
        assert_eq!(audited(&tree), [JOBS], "{source}");
    }
}

#[test]
fn an_included_source_is_relative_to_the_unit() {
    let tree = tree();
    tree.write(DEV, "include {\n  path = \"../../queue.hcl\"\n}\n");
    tree.write(
        "live/queue.hcl",
        r#"terraform { source = "../../../modules//queue" }"#,
    );
    assert_eq!(audited(&tree), [JOBS]);
}

#[test]
fn files_beside_the_unit_and_generated_ones_are_code_too() {
    let tree = tree();
    tree.write("live/dev/queue/extra.tf", ignoring("beside"));
    tree.write("modules/queue/extra.tf", ignoring("replaced"));

    let contents = ignoring("${local.env.name}");
    let generate =
        format!("generate \"x\" {{\n  path = \"x.tf\"\n  contents = <<EOF\n{contents}EOF\n}}\n");
    tree.write("live/root.hcl", format!("{ROOT}{generate}"));

    let mut found = audited(&tree);
    found.sort();
    assert_eq!(
        found,
        [
            JOBS,
            "terraform_data.beside extra.tf",
            "terraform_data.dev (generated)/x.tf"
        ]
    );
}

#[test]
fn a_remote_source_is_read_only_from_a_download_of_that_source_and_ref() {
    let tree = with_source(r#""github.com/acme/modules//queue?ref=v2""#);
    let ours = "git::https://github.com/acme/modules.git";

    for (url, query) in [
        (ours, "ref=v1"),
        ("git::https://github.com/acme/fork.git", "ref=v2"),
    ] {
        tree.write(
            &format!("{}/queue/main.tf", download(&tree, url, query)),
            MODULE,
        );
        audit(&tree)
            .exits(1)
            .says("terragrunt.hcl:7: this source is not downloaded");
    }

    download(&tree, ours, "ref=v2");
    assert_eq!(
        audited(&tree),
        ["aws_sqs_queue.jobs (source)/queue/main.tf"]
    );
}

#[test]
fn modules_installed_in_the_cache_have_the_same_names_in_every_checkout() {
    let tree = tree();
    tree.write(
        "modules/queue/call.tf",
        "module \"far\" {\n  source = \"a/b/c\"\n  version = \"1.0.0\"\n}\n",
    );

    let installed = "live/dev/queue/.terragrunt-cache/a/b/queue/.terraform/modules";
    let manifest =
        json!({"Modules": [{"Key": "far", "Version": "1.0.0", "Dir": ".terraform/modules/far"}]});
    tree.write(&format!("{installed}/modules.json"), manifest.to_string());
    tree.write(&format!("{installed}/far/main.tf"), ignoring("x"));
    assert!(
        audited(&tree)
            .contains(&"module.far.terraform_data.x .terraform/modules/far/main.tf".into())
    );

    tree.edit("modules/queue/call.tf", "1.0.0", "2.0.0");
    audit(&tree)
        .exits(1)
        .says("module.far is installed at another version");
}

#[test]
fn a_unit_whose_code_cannot_be_found_gets_no_verdict() {
    let gate = |tree: &Stack| {
        tree.run("check --dir live/dev/queue --fail-on ignores")
            .exits(1)
    };

    gate(&with_source(r#"run_cmd("./which-source")"#))
        .says("terragrunt.hcl:7: cannot work out this source");
    gate(&with_source(r#""../nowhere""#))
        .says("terragrunt.hcl:7: the unit has no folder at its source");
    gate(tree().edit(DEV, "root.hcl", "gone.hcl"))
        .says("terragrunt.hcl:1: cannot find the file that this includes");
    gate(tree().write("live/root.hcl", "locals {")).says("../../root.hcl:1");

    let endless = with_source(r#"read_terragrunt_config("terragrunt.hcl").terraform.source"#);
    gate(&endless).says("cannot work out this source");
}

#[test]
fn a_broken_file_costs_its_module_and_still_withholds_the_count() {
    let tree = tree();
    tree.write(
        "modules/queue/call.tf",
        r#"module "broken" { source = "../broken" }"#,
    );
    tree.write("modules/broken/main.tf", "resource {{");

    let slower = resource(
        "aws_sqs_queue.jobs",
        json!({"delay_seconds": 9}),
        json!({"delay_seconds": 5}),
    );
    tree.plan(&[slower]);
    tree.run("plan.json --dir live/dev/queue")
        .says("modules/broken/main.tf:1")
        .hides("rest on the plan alone");
    tree.run("check --dir live/dev/queue --fail-on ignores")
        .exits(1);
}

const PROD: &str = "live/prod/queue/terragrunt.hcl";

/// Writes dev's plan, in which the live queue has these values in place of the planned ones.
fn plan_dev(tree: &Stack, live_values: Value) -> &Stack {
    let planned =
        json!({"delay_seconds": 5, "message_retention_seconds": 600, "tags": {"env": "dev"}});
    let mut live = planned.clone();
    live.as_object_mut()
        .unwrap()
        .extend(live_values.as_object().unwrap().clone());

    // Terragrunt passes every input as text.
    let variables = json!({"delay": {"value": "5"}, "retention": {"value": "600"}, "tags": {"value": {"env": "dev"}}});
    tree.plan(&[resource("aws_sqs_queue.jobs", live, planned)]);
    tree.amend(json!({"variables": variables}))
}

fn fix_dev(tree: &Stack) -> Ran {
    tree.run("fix plan.json --dir live/dev/queue --all --write")
}

#[test]
fn an_input_is_named_and_edited_in_the_units_own_file() {
    let tree = tree();
    plan_dev(&tree, json!({"delay_seconds": 9}));

    tree.run("plan.json --dir live/dev/queue")
        .says("terragrunt.hcl:11");
    fix_dev(&tree);
    assert_eq!(tree.read(DEV), UNIT.replace("delay = 5", "delay = 9"));
    assert_eq!(tree.read(PROD), UNIT);
}

#[test]
fn an_input_that_all_units_include_is_overridden_in_the_one() {
    let tree = tree();
    plan_dev(&tree, json!({"message_retention_seconds": 900}));

    tree.run("plan.json --dir live/dev/queue")
        .says("../../root.hcl:6");
    fix_dev(&tree);
    assert!(tree.read(DEV).contains("  retention = 900\n"));
    assert_eq!(tree.read("live/root.hcl"), ROOT);
    assert_eq!(tree.read("modules/queue/main.tf"), MODULE);
}

#[test]
fn an_environments_file_is_edited_unless_something_else_depends_on_it() {
    let edited = |change: &dyn Fn(&Stack)| {
        let tree = tree();
        change(&tree);
        fix_dev(plan_dev(&tree, json!({"tags": {"env": "test"}})));

        let is_edited = tree.read("live/dev/env.hcl").contains("test");
        assert_ne!(is_edited, tree.read(DEV).contains("test"));
        is_edited
    };
    let second_unit = |source: &str| {
        let unit = UNIT.replace("../../../modules//queue", source);
        edited(&|tree| {
            tree.write("modules/untagged/main.tf", ignoring("x"));
            tree.write("live/dev/other/terragrunt.hcl", &unit);
        })
    };

    assert!(edited(&|_| {}));
    assert!(second_unit("../../../modules//untagged"));
    assert!(!second_unit("../../../modules//queue"));
    assert!(!second_unit("github.com/acme/not-downloaded"));

    let state = "remote_state {\n  backend = \"s3\"\n  config = { key = local.env.name }\n}\n";
    assert!(!edited(&|tree| {
        tree.write("live/root.hcl", format!("{ROOT}{state}"));
    }));
    assert!(!edited(&|tree| {
        tree.write(
            "live/dev/other/terragrunt.hcl",
            "include { path = run_cmd(\"which\") }",
        );
    }));
}

#[test]
fn a_deep_merge_adds_the_one_key() {
    let tree = tree();
    tree.edit(DEV, "expose = true", "merge_strategy = \"deep\"");
    tree.edit(DEV, "inputs = {\n", "inputs = {\n  tags = {}\n");

    fix_dev(plan_dev(
        &tree,
        json!({"tags": {"env": "dev", "team": "mill"}}),
    ));
    assert!(tree.read(DEV).contains("team = \"mill\""));
    assert!(!tree.read(DEV).contains("env ="));
}

#[test]
fn a_dependencys_output_comes_from_the_plan_and_is_not_overwritten() {
    let tree = tree();
    tree.edit(DEV, "delay = 5", "delay = dependency.tuner.outputs.delay");
    tree.edit(
        "modules/queue/main.tf",
        "= var.retention",
        "= var.delay == \"5\" ? var.retention : 1",
    );
    plan_dev(
        &tree,
        json!({"delay_seconds": 9, "message_retention_seconds": 900}),
    );

    tree.run("plan.json --dir live/dev/queue")
        .says("terragrunt.hcl:11")
        .says("root.hcl:6");
    fix_dev(&tree).says("comes from dependency.tuner");
    assert!(tree.read(DEV).contains("dependency.tuner.outputs.delay"));
    assert!(tree.read(DEV).contains("retention = 900"));
}

#[test]
fn a_variable_file_of_extra_arguments_overrides_the_inputs() {
    let tree = tree();
    let extra = r#"extra_arguments "files" {
    commands           = get_terraform_commands_that_need_vars()
    optional_var_files = ["${get_terragrunt_dir()}/unit.tfvars", "none.tfvars"]
  }
  source ="#;
    tree.edit(DEV, "source =", extra);
    tree.write("live/dev/queue/unit.tfvars", "delay = 5\n");

    fix_dev(plan_dev(&tree, json!({"delay_seconds": 9})));
    assert_eq!(tree.read("live/dev/queue/unit.tfvars"), "delay = 9\n");
    assert!(tree.read(DEV).contains("delay = 5"));
}

#[test]
fn generated_code_counts_even_where_a_part_takes_a_run_to_tell() {
    let generating = |contents: &str| {
        let tree = tree();
        let generate = format!(
            "generate \"x\" {{\n  path = \"x.tf\"\n  contents = <<EOF\n{contents}\nEOF\n}}\n"
        );
        tree.write("live/root.hcl", format!("{ROOT}{generate}"));
        tree
    };

    let provider =
        "provider \"aws\" {\n  profile = \"a-${run_cmd(\"a\")}\"\n  ids = ${run_cmd(\"b\")}\n}\n";
    assert_eq!(
        audited(&generating(&(provider.to_owned() + &ignoring("x")))).len(),
        2
    );

    audit(&generating("${run_cmd(\"blocks\")}"))
        .exits(1)
        .says("root.hcl:9: cannot work out what this generates");
}

#[test]
fn an_override_copies_nothing_from_the_environment_or_a_file() {
    for secret in [
        r#"get_env("QUEUE_KEY")"#,
        r#"yamldecode(file("keys.yaml")).queue"#,
    ] {
        let tree = tree();
        tree.write("live/keys.yaml", "queue: open-sesame\n");
        tree.edit(
            "live/root.hcl",
            "retention = 600",
            &format!("queue = {{ retention = 600, key = {secret} }}"),
        );
        tree.edit(
            "modules/queue/main.tf",
            "var.retention",
            "var.queue.retention",
        );
        tree.write(
            "modules/queue/more.tf",
            "variable \"queue\" { type = map(string) }",
        );
        plan_dev(&tree, json!({"message_retention_seconds": 900}));

        let mut fix = command(
            &tree.path(""),
            "fix plan.json --dir live/dev/queue --all --write",
        );
        Ran::of(fix.env("QUEUE_KEY", "open-sesame").output().unwrap())
            .says("in ../../prod/queue")
            .says("by hand: in the inputs of this unit's terragrunt.hcl, since ../../root.hcl:6 is shared")
            .hides("open-sesame");
        assert_eq!(tree.read(DEV), UNIT);
    }
}

#[test]
fn a_remote_modules_rows_point_into_the_unit() {
    let tree = with_source(r#""github.com/acme/modules//queue?ref=v2""#);
    let folder = download(&tree, "git::https://github.com/acme/modules.git", "ref=v2");
    tree.write(
        &format!("{folder}/queue/main.tf"),
        MODULE.replace("var.retention", "600"),
    );
    tree.edit(DEV, "delay = 5 # seconds", "password = \"Tr0ub4dor&3x\"");
    tree.edit(
        &format!("{folder}/queue/main.tf"),
        "default = 0",
        "default = 5",
    );
    plan_dev(
        &tree,
        json!({"delay_seconds": 9, "message_retention_seconds": 900}),
    );

    tree.run("plan.json --dir live/dev/queue")
        .says("terragrunt.hcl:10")
        .says("terragrunt.hcl:7")
        .hides("(source)");
    tree.run("fix plan.json --dir live/dev/queue --all")
        .says("= 9")
        .hides("Tr0ub4dor");
}

#[test]
fn the_data_folder_may_be_anywhere() {
    let stack = Stack::new();
    stack.write("app/main.tf", "module \"far\" { source = \"a/b/c\" }");
    stack.write("data/modules/far/main.tf", ignoring("x"));
    let manifest = json!({"Modules": [{"Key": "far", "Dir": stack.path("data/modules/far")}]});
    stack.write("data/modules/modules.json", manifest.to_string());

    let mut audit = command(&stack.path("app"), "ignores --format tsv");
    let ran = Ran::of(
        audit
            .env("TF_DATA_DIR", stack.path("data"))
            .output()
            .unwrap(),
    );
    assert_eq!(
        columns(&ran.exits(0).rows(), "file"),
        [".terraform/modules/far/main.tf"]
    );
}

/// Terragrunt's own cache, of a git source, and its own merging of the inputs.
#[cfg(unix)]
#[test]
#[ignore = "needs the lab"]
fn real_units_are_fixed_one_at_a_time() {
    let tree = with_source(r#""git::file://${get_repo_root()}//modules/queue?ref=v1""#);
    let variables = MODULE.split("resource").next().unwrap();
    let stored =
        "resource \"terraform_data\" \"jobs\" {\n  input = \"${var.delay} ${var.retention}\"\n}\n";
    tree.write("modules/queue/main.tf", format!("{variables}{stored}"));

    let script = "rm -r .git; git init -q; git add -A; git -c user.name=a -c user.email=a@example.com commit -qm a; git tag v1
        cd live; terragrunt run --all --non-interactive -- apply -auto-approve
        cd dev/queue; sed -i 's/delay = 5/delay = 6/' terragrunt.hcl
        \"$0\" fix --run --all --write; git diff --exit-code; \"$0\" check --run";
    let output = std::process::Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/lab/lab"))
        .args(["run", "bash", "-ec", script, crate::support::BINARY])
        .current_dir(tree.path(""))
        .output();
    Ran::of(output.unwrap()).exits(0).says("Fixed 1 row");
}

#[test]
fn a_units_own_code_is_left_alone_if_it_is_another_units_source() {
    let tree = Stack::with(&[resource("a.b", json!({"x": 2}), json!({"x": 1}))]);
    let code = "resource \"a\" \"b\" {\n  x = 1\n}\n";
    tree.write(".git/HEAD", "")
        .write("dev/main.tf", code)
        .write("dev/terragrunt.hcl", "");
    tree.write("prod/terragrunt.hcl", r#"terraform { source = "../dev" }"#);

    tree.run("fix plan.json --dir dev --all --write")
        .says("would also change a.b in ../prod");
    assert_eq!(tree.read("dev/main.tf"), code);
}
