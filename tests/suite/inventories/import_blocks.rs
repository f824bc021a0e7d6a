//! The types, ids and names in import blocks.

use serde_json::json;

use crate::support::*;

#[test]
fn import_blocks_have_unique_names_and_guess_nothing() {
    let stack = Stack::with(&[unchanged("aws_iam_role.ci", json!({"id": "other"}))]);
    let arns = [
        "iam::1:role/path/ci",
        "iam::1:role/CI",
        "sqs:r:1:9-jobs",
        "sns:r:1:topic:subscription",
        "s3:::${x}",
    ];

    stack.write("live", arns.map(|arn| format!("arn:aws:{arn}\n")).concat());
    insta::assert_snapshot!(
        stack
            .run("unmanaged live --plan plan.json --imports")
            .exits(0)
            .out
    );

    stack
        .run("adopt live --plan plan.json --select 'aws_iam_*'")
        .exits(0)
        .says("Preview: 2 selected");

    stack
        .run("adopt live --plan plan.json --select nothing")
        .exits(0)
        .says("--select matches no unmanaged object");
    assert!(!stack.path("imports.tf").exists());
}

#[test]
fn arns_get_their_types_and_import_ids() {
    let arns = [
        "codebuild:r:1:project/site",
        "ec2:r:1:security-group-rule/sgr-1",
        "eks:r:1:nodegroup/main/workers/00",
        "events:r:1:rule/bus/nightly",
        "glue:r:1:table/sales/orders",
        "kms:r:1:alias/billing",
        "logs:r:1:log-group:/aws/lambda/f:*",
        "scheduler:r:1:schedule/default/nightly",
        "secretsmanager:r:1:secret:billing/db-Ab12Cd",
        "sns:r:1:alerts:0a1b",
        "ssm:r:1:parameter/billing/region",
        "ssm:r:1:parameter/plain",
        "wafv2:r:1:regional/webacl/edge/00",
    ];
    let stack = Stack::with(&[]);
    stack.write("live", arns.map(|arn| format!("arn:aws:{arn}\n")).concat());

    insta::assert_snapshot!(
        stack
            .run("unmanaged live --plan plan.json --imports")
            .exits(0)
            .out
    );
}

#[test]
fn objects_of_no_known_type_are_not_offered_for_adopting() {
    let stack = Stack::with(&[unchanged("a.b", serde_json::json!({"id": "policy-1"}))]);
    stack.write("live.txt", "policy-1\npolicy-2\n");

    let ran = stack.run("unmanaged live.txt --plan plan.json");
    ran.exits(0).says("by hand").hides("tftriage adopt");
}
