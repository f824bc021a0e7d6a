//! No verdict on evidence that is missing, old or another stack's.

use serde_json::json;

use crate::support::*;

const OLDER: &str = "the plan is older than the";

#[test]
fn no_recorded_plan_is_taken_for_older_than_its_own_code() {
    let cases = ["cases", "adoptions"]
        .into_iter()
        .flat_map(|folder| testdata(folder).read_dir().unwrap());

    for case in cases.map(|entry| entry.unwrap().path()) {
        let ran = run_in(&case, "check plan.json --dir config --fail-on destroy");
        assert!(
            ran.code != 1 || ran.all().contains("errored"),
            "{}: {}",
            case.display(),
            ran.all()
        );
    }
}

#[test]
fn a_plan_of_other_blocks_or_literals_is_no_verdict() {
    let edits = [
        (
            "delay_seconds    = 15",
            "delay_seconds = 16",
            "aws_sqs_queue.jobs has another delay_seconds",
        ),
        ("delay_seconds    = 15", "", "has another delay_seconds"),
        (
            "delay_seconds    = 15",
            "delay_seconds = 15\n  fifo_queue = true",
            "has another fifo_queue",
        ),
        (
            "delay_seconds    = 15",
            "delay_seconds = aws_iam_policy.jobs.id",
            "has another delay_seconds",
        ),
        (
            "delay_seconds    = 15",
            "delay_seconds = 15\n  count = 2",
            "has another count",
        ),
        (
            "type = \"S\"",
            "type = \"N\"",
            "aws_dynamodb_table.jobs has another attribute",
        ),
        (
            "resource \"aws_sqs_queue\" \"jobs\"",
            "resource \"aws_sqs_queue\" \"work\"",
            "aws_sqs_queue.jobs is gone",
        ),
        (
            "resource \"aws_sqs_queue\"",
            "output \"x\" { value = 1 }\nresource \"aws_sqs_queue\"",
            "it lacks output.x",
        ),
    ];

    for (old, new, difference) in edits {
        let stack = Stack::of_case("example/settled");
        let before = stack.read("triage.tsv");
        stack.edit("main.tf", old, new);

        stack
            .run("check plan.json")
            .exits(1)
            .says(OLDER)
            .says(difference);
        stack
            .run("record plan.json")
            .exits(1)
            .says("Nothing was recorded");
        assert_eq!(stack.read("triage.tsv"), before);
    }
}

#[test]
fn layout_and_comments_do_not_age_a_plan() {
    let stack = Stack::of_case("example/settled");
    stack.edit(
        "main.tf",
        "delay_seconds    = 15",
        "# Why.\n  delay_seconds = (15.0)",
    );

    stack.run("check plan.json").exits(0);
}

#[test]
fn code_that_cannot_be_read_vouches_for_no_plan() {
    let stack = Stack::of_case("example/settled");
    stack.write("broken.tf", "resource {{{");

    stack.run("check plan.json --fail-on pending").exits(1);
}

/// A clean plan of prod, made with `-var-file=prod.tfvars`.
fn planned_with_variables() -> Stack {
    let stack = Stack::with(&[]);
    stack.amend(json!({"variables": {"env": {"value": "prod"}, "size": {"value": 10}, "tag": {"value": "v2"}}}));
    stack.write(
        "main.tf",
        "variable \"env\" {}\nvariable \"size\" { default = 10 }\nvariable \"tag\" {}\n",
    );
    stack.write("dev.tfvars", "env = \"dev\"\nsize = 10\n");
    stack.write("prod.tfvars", "env = \"prod\"\ntag = \"v2\"\n");
    stack
}

#[test]
fn a_plan_of_other_variable_values_is_no_verdict() {
    planned_with_variables().run("check plan.json").exits(0);

    for (text, difference) in [
        (
            "env = \"prod\"
tag = \"v2\"
size = 20",
            "var.size is not what prod.tfvars:3 gives",
        ),
        (
            "env = \"live\"
tag = \"v2\"",
            "var.env is not what",
        ),
        ("env = \"prod\"", "no file gives var.tag its planned value"),
    ] {
        planned_with_variables()
            .write("prod.tfvars", text)
            .run("check plan.json")
            .exits(1)
            .says(difference);
    }
}

#[test]
fn the_environment_can_vouch_for_a_value_that_var_gave() {
    let stack = planned_with_variables();
    stack
        .write("prod.tfvars", "env = \"prod\"")
        .write("terraform.tfvars", "tag = \"latest\"\n");
    stack
        .run("check plan.json")
        .exits(1)
        .says("var.tag is not what terraform.tfvars:1 gives");

    let output = command(&stack.path(""), "check plan.json")
        .env("TF_VAR_tag", "v2")
        .output();
    Ran::of(output.unwrap()).exits(0);
}

#[test]
fn another_declared_stacks_plan_is_no_verdict() {
    let stack = planned_with_variables();
    stack.write(
        "tftriage.toml",
        r#"stack = [
            { name = "dev", var_files = ["dev.tfvars"] },
            { name = "prod", var_files = ["prod.tfvars"] },
            { name = "plain" },
        ]"#,
    );

    stack.run("check plan.json --stack prod").exits(0);
    stack
        .run("check plan.json --stack dev")
        .exits(1)
        .says("var.env is not what dev.tfvars:1 gives");
    stack
        .run("check plan.json --stack plain")
        .exits(1)
        .says("which is not this stack's");
}

#[test]
fn another_folders_plan_is_no_verdict_and_a_plan_with_no_code_at_hand_gets_one() {
    let stack = Stack::new();
    stack.write(
        "plan.json",
        read(testdata("cases/aws-converged-ops/plan.json")),
    );
    stack.run("check plan.json --fail-on pending").exits(0);

    stack.write("main.tf", "resource \"aws_vpc\" \"main\" {}\n");
    stack
        .run("check plan.json --fail-on pending")
        .exits(1)
        .says("another stack");
}

#[test]
fn a_record_whose_baseline_is_gone_is_no_verdict() {
    let stack = Stack::of_case("example/settled");
    std::fs::remove_file(stack.path("ignore-changes.tsv")).unwrap();

    stack
        .run("check plan.json")
        .exits(1)
        .says("no ignore-changes.tsv");
    stack
        .run("check --fail-on ignores")
        .exits(1)
        .says("no ignore-changes.tsv");
}

#[test]
fn a_saved_plan_is_read_with_the_options_that_the_environment_gives_every_plan() {
    let stack = Stack::with(&[sized("a.b", 1)]);

    for (options, words) in [
        ("-refresh=0", "cannot show drift"),
        ("-target=a.b", "partial"),
    ] {
        let output = command(&stack.path(""), "check plan.json")
            .env("TF_CLI_ARGS_plan", options)
            .output();
        Ran::of(output.unwrap()).exits(1).says(words);
    }
}

#[test]
fn a_failed_check_block_is_reported_without_its_secrets() {
    let stack = Stack::with(&[]);
    let address = json!({"kind": "check", "to_display": "check.health"});
    let problems = json!([{"message": "no answer from https://bot:made-up-7Qx4@shop.example"}]);
    let instance = json!({"address": address, "status": "fail", "problems": problems});
    stack.amend(
        json!({"checks": [{"address": address, "status": "fail", "instances": [instance]}]}),
    );

    for format in FORMATS {
        let ran = stack
            .run(&format!("check plan.json --format {format}"))
            .exits(0);
        ran.says("check.health failed: no answer").hides("made-up");
    }
}

/// A recorded plan of code whose values come through locals, templates and a data file.
fn planned_through_locals() -> Stack {
    let stack = Stack::of_case("evidence/locals");
    // Every file is then newer than the plan, as in a new checkout.
    stack.amend(json!({"timestamp": "2001-02-03T04:05:06Z"}));
    stack
}

#[test]
fn an_edit_that_only_the_planned_values_show_is_no_verdict() {
    planned_through_locals().run("check plan.json").exits(0);

    for (file, old, new, difference) in [
        (
            "main.tf",
            "size   = 3",
            "size   = 4",
            "terraform_data.sized has another input",
        ),
        (
            "main.tf",
            "-orders\"",
            "-orders-v2\"",
            "terraform_data.named has another input",
        ),
        (
            "main.tf",
            "\"sqs:SendMessage\"",
            "\"*\"",
            "terraform_data.policy has another input",
        ),
        (
            "main.tf",
            ", Team = \"shop\"",
            "",
            "terraform_data.tagged has another input",
        ),
        (
            "queues.yaml",
            "delay: 5",
            "delay: 50",
            "terraform_data.queue[\"jobs\"] has another input",
        ),
        (
            "queues.yaml",
            "mail:",
            "post:",
            "it lacks terraform_data.queue[\"post\"]",
        ),
    ] {
        let stack = planned_through_locals();
        stack
            .edit(file, old, new)
            .run("check plan.json")
            .exits(1)
            .says(difference);
    }
}

#[test]
fn a_providers_own_spelling_is_no_sign_of_an_edit() {
    for spelled in [
        "DEV-ORDERS",
        "arn:aws:sqs:us-east-1:1:dev-orders",
        "dev-orders.3",
    ] {
        let stack = planned_through_locals();
        stack.write(
            "plan.json",
            stack.read("plan.json").replace("dev-orders", spelled),
        );
        stack.run("check plan.json").exits(0);
    }
}

#[test]
fn an_instance_that_target_skipped_is_missed_even_under_for_each() {
    let stack = planned_through_locals();
    let mut plan: serde_json::Value = serde_json::from_str(&stack.read("plan.json")).unwrap();
    let plan = plan.as_object_mut().unwrap();
    // As OpenTofu would have it, before the instance exists.
    plan.remove("complete");
    plan.remove("prior_state");
    plan["resource_changes"]
        .as_array_mut()
        .unwrap()
        .retain(|change| change["index"] != "mail");
    stack.write("plan.json", json!(plan).to_string());

    stack
        .run("check plan.json")
        .exits(1)
        .says("-target: it lacks terraform_data.queue[\"mail\"]");
}

#[test]
fn an_ephemeral_variable_and_a_variable_source_are_no_sign_of_an_edit() {
    let stack = Stack::with(&[]);
    let configuration =
        json!({"root_module": {"module_calls": {"m": {"source": "./m", "module": {}}}}});
    stack.amend(json!({"variables": {"token": {"value": "none"}}, "configuration": configuration}));
    stack
        .write("m/main.tf", "")
        .write("terraform.tfvars", "token = \"made-up\"");
    stack.write(
        "main.tf",
        r#"
        variable "token" {
          ephemeral = true
          default   = "none"
        }
        locals { source = "./m" }
        module "m" { source = local.source }
        "#,
    );

    stack.run("check plan.json").exits(0);
}

#[test]
fn a_plan_is_older_than_terragrunts_inputs() {
    let stack = Stack::with(&[]);
    stack.amend(json!({"variables": {"size": {"value": "small"}}}));
    stack
        .write("main.tf", "variable \"size\" {}")
        .write("terragrunt.hcl", "inputs = { size = \"small\" }");
    stack.run("check plan.json").exits(0);

    stack.edit("terragrunt.hcl", "small", "huge");
    stack
        .run("check plan.json")
        .exits(1)
        .says("var.size is not what Terragrunt's inputs give");
}
