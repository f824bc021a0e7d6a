//! Listed objects that the code has already, and that the plan would create.

use serde_json::{Value, json};

use super::query_events;
use crate::support::*;

/// A resource that the plan would create. `unknown` has the arguments that are known only after apply.
fn created(address: &str, known: Value, unknown: &[&str]) -> Resource {
    let unknown = ["id"].iter().chain(unknown).map(|name| (*name, true));
    resource(address, Value::Null, known).change("after_unknown", Value::from_iter(unknown))
}

/// A listing of ARNs without their start, each with its Name tag if that is not empty.
fn tagged(objects: &[(&str, &str)]) -> String {
    let items = objects.iter().map(|(arn, name)| {
        let tags =
            Value::from_iter((!name.is_empty()).then(|| json!({"Key": "Name", "Value": name})));
        json!({"ResourceARN": format!("arn:aws:{arn}"), "Tags": tags})
    });
    json!({"ResourceTagMappingList": Value::from_iter(items)}).to_string()
}

/// Each import block as `ADDRESS <- ID`, and for an object that has none, why.
fn imports_of(stack: &Stack, plans: &str) -> Vec<String> {
    let report = stack
        .run(&format!("unmanaged live --plan {plans} --format json"))
        .exits(0)
        .json();
    let objects = report["objects"].as_array().unwrap().iter();

    let lines = objects.filter_map(|object| {
        let Some(block) = object.get("import")?.as_str() else {
            return Some(format!("withheld: {}", object["note"].as_str().unwrap()));
        };
        let values = block
            .lines()
            .filter_map(|line| Some(line.split_once(" = ")?.1));
        Some(values.collect::<Vec<_>>().join(" <- ").replace('"', ""))
    });
    lines.collect()
}

fn imports(changes: &[Resource], listing: impl AsRef<[u8]>) -> Vec<String> {
    let stack = Stack::with(changes);
    imports_of(stack.write("live", listing), "plan.json")
}

#[test]
fn a_named_object_goes_to_the_block_that_would_create_it() {
    let address = "module.app[\"web\"].aws_ecr_repository.this[0]";
    let stack = Stack::with(&[created(
        address,
        json!({"name": "api", "tags": {"Name": "new"}}),
        &[],
    )]);
    stack.write(
        "live",
        tagged(&[
            ("ecr:r:1:repository/api", "old"),
            ("ecr:r:1:repository/api-v2", ""),
        ]),
    );

    assert_eq!(
        imports_of(&stack, "plan.json"),
        [
            "module.app[web].aws_ecr_repository.this[0] <- api",
            "aws_ecr_repository.api_v2 <- api-v2"
        ]
    );
    for format in FORMATS {
        stack
            .run(&format!(
                "unmanaged live --plan plan.json --exit-code --format {format}"
            ))
            .exits(2)
            .says("it exists already, but the plan would create it");
    }
}

#[test]
fn a_namesake_in_another_region_or_account_is_another_object() {
    let changes = [
        unchanged(
            "aws_sqs_queue.old",
            json!({"arn": "arn:aws:sqs:east:1:old"}),
        ),
        created(
            "aws_sns_topic.main",
            json!({"name": "alerts", "region": "east"}),
            &[],
        ),
    ];
    let listing =
        "arn:aws:sns:east:1:alerts\narn:aws:sns:east:2:alerts\narn:aws:sns:west:1:alerts\n";

    assert_eq!(
        imports(&changes, listing),
        [
            "aws_sns_topic.main <- arn:aws:sns:east:1:alerts",
            "aws_sns_topic.alerts <- arn:aws:sns:east:2:alerts",
            "aws_sns_topic.alerts_2 <- arn:aws:sns:west:1:alerts"
        ]
    );
}

#[test]
fn an_object_without_a_name_needs_a_name_tag_that_is_unique() {
    let vpc = [created(
        "aws_vpc.main",
        json!({"tags": {"Name": "shop"}}),
        &[],
    )];
    let of = |first: &str, second: &str| {
        imports(
            &vpc,
            tagged(&[("ec2:r:1:vpc/vpc-1", first), ("ec2:r:1:vpc/vpc-2", second)]),
        )
    };

    assert_eq!(
        of("shop", "lab"),
        ["aws_vpc.main <- vpc-1", "aws_vpc.lab <- vpc-2"]
    );
    assert_eq!(
        of("shop", ""),
        ["aws_vpc.main <- vpc-1", "aws_vpc.vpc_2 <- vpc-2"]
    );

    let twins =
        "withheld: the plan would create aws_vpc.main, which is like this object and like another";
    assert_eq!(of("shop", "shop"), [twins, twins]);

    let untagged = of("", "lab");
    assert!(untagged[0].contains("aws_vpc.main, which may be this object"));
    assert_eq!(untagged[1], "aws_vpc.lab <- vpc-2");
}

#[test]
fn a_name_prefix_finds_only_the_name_that_was_made_from_it() {
    let role = [created(
        "aws_iam_role.this",
        json!({"name_prefix": "app-"}),
        &["name"],
    )];
    let listing =
        "arn:aws:iam::1:role/app-20260102030405060700000001\narn:aws:iam::1:role/app-admin\n";

    assert_eq!(
        imports(&role, listing),
        [
            "aws_iam_role.this <- app-20260102030405060700000001",
            "aws_iam_role.app_admin <- app-admin"
        ]
    );
}

#[test]
fn no_object_gets_a_second_owner() {
    let bucket = |address: &str| created(address, json!({"bucket": "logs"}), &[]);
    let policy = || created("aws_s3_bucket_policy.a", json!({"bucket": "logs"}), &[]);
    let owner = unchanged(
        "aws_s3_bucket.old",
        json!({"id": "logs", "arn": "arn:aws:s3:::logs"}),
    );

    assert_eq!(
        imports(
            &[bucket("aws_s3_bucket.a"), bucket("aws_s3_bucket.b")],
            "arn:aws:s3:::logs"
        ),
        ["withheld: both aws_s3_bucket.a and aws_s3_bucket.b would create it"]
    );

    // The stack that has it comes after the one that would create it.
    let stack = Stack::new();
    stack
        .write("live", "arn:aws:s3:::logs")
        .write(
            "plans/a/plan.json",
            plan(&[bucket("aws_s3_bucket.new"), policy()]).to_string(),
        )
        .write("plans/b/plan.json", plan(&[owner]).to_string());
    assert_eq!(imports_of(&stack, "plans"), [""; 0]);
    stack
        .run("unmanaged live --plan plans --format tsv")
        .says("the plan would create it again, as a: aws_s3_bucket.new");

    let stored_policy = unchanged(
        "aws_s3_bucket_policy.old",
        json!({"id": "logs", "bucket": "logs"}),
    );
    assert_eq!(
        imports(
            &[bucket("aws_s3_bucket.a"), policy(), stored_policy],
            "arn:aws:s3:::logs"
        ),
        [
            "aws_s3_bucket.a <- logs",
            "withheld: it is a part of logs, which exists, but another resource has it already"
        ]
    );
}

#[test]
fn a_volume_waits_for_the_instance_that_it_may_be_inside() {
    let instance = [created(
        "aws_instance.app",
        json!({"tags": {"Name": "app"}}),
        &[],
    )];

    assert_eq!(
        imports(
            &instance,
            tagged(&[
                ("ec2:r:1:instance/i-1", "app"),
                ("ec2:r:1:volume/vol-1", "")
            ])
        ),
        [
            "withheld: it may belong to aws_instance.app, which is to be imported first",
            "aws_instance.app <- i-1"
        ]
    );
}

const NETWORK: &str = r#"
resource "aws_route_table" "this" {
  tags = { Name = "public" }
}
resource "aws_subnet" "this" {
  count = 2
  tags  = { Name = "public-${count.index}" }
}
resource "aws_route" "out" {
  route_table_id         = aws_route_table.this.id
  destination_cidr_block = "0.0.0.0/0"
}
resource "aws_route_table_association" "this" {
  count          = 2
  subnet_id      = element(aws_subnet.this[*].id, count.index)
  route_table_id = local.table
}
locals {
  table = aws_route_table.this.id
}
"#;

#[test]
fn parts_get_composite_ids_through_the_references_of_a_module() {
    let named = |address: &str, name: &str| {
        created(
            &format!("module.net.{address}"),
            json!({"tags": {"Name": name}}),
            &[],
        )
    };
    let association = |index: usize| {
        let address = format!("module.net.aws_route_table_association.this[{index}]");
        created(&address, json!({}), &["subnet_id", "route_table_id"])
    };
    let stack = Stack::with(&[
        named("aws_route_table.this", "public"),
        named("aws_subnet.this[0]", "public-0"),
        named("aws_subnet.this[1]", "public-1"),
        created(
            "module.net.aws_route.out",
            json!({"destination_cidr_block": "0.0.0.0/0"}),
            &["route_table_id"],
        ),
        association(0),
        association(1),
    ]);
    stack
        .write("main.tf", "module \"net\" {\n  source = \"./net\"\n}\n")
        .write("net/main.tf", NETWORK)
        .write(
            "live",
            tagged(&[
                ("ec2:r:1:route-table/rtb-1", "public"),
                ("ec2:r:1:subnet/subnet-b", "public-1"),
            ]),
        );

    assert_eq!(
        imports_of(&stack, "plan.json"),
        [
            "module.net.aws_route_table.this <- rtb-1",
            "module.net.aws_subnet.this[1] <- subnet-b",
            "module.net.aws_route.out <- rtb-1_0.0.0.0/0",
            "withheld: it is a part of public, which exists, but its import id needs `subnet_id`, which is known only after apply",
            "module.net.aws_route_table_association.this[1] <- subnet-b/rtb-1",
        ]
    );
}

#[test]
fn without_the_code_the_plans_own_references_serve() {
    let stack = Stack::with(&[
        created("aws_ecs_cluster.main", json!({"name": "shop"}), &[]),
        created("aws_ecs_service.web", json!({"name": "web"}), &["cluster"]),
    ]);
    let cluster = json!({"references": ["aws_ecs_cluster.main.id", "aws_ecs_cluster.main"]});
    stack.amend(json!({"configuration": {"root_module": {"resources": [
        {"address": "aws_ecs_cluster.main", "mode": "managed"},
        {"address": "aws_ecs_service.web", "mode": "managed", "expressions": {"cluster": cluster}},
    ]}}}));
    stack.write("live", "arn:aws:ecs:r:1:cluster/shop\narn:aws:ecs:r:1:service/lab/web\narn:aws:ecs:r:1:service/shop/web\n");

    assert_eq!(
        imports_of(&stack, "plan.json"),
        [
            "aws_ecs_cluster.main <- shop",
            "aws_ecs_service.web_2 <- lab/web",
            "aws_ecs_service.web <- shop/web"
        ]
    );
}

#[test]
fn parts_fail_no_gate_and_follow_an_acknowledged_parent() {
    let attachment = || {
        created(
            "aws_iam_role_policy_attachment.a",
            json!({"role": "ci", "policy_arn": "arn:aws:iam::aws:policy/X"}),
            &[],
        )
    };
    let role =
        unchanged("aws_iam_role.ci", json!({"id": "ci"})).change("importing", json!({"id": "ci"}));

    let stack = Stack::with(&[role, attachment()]);
    stack.write("live", "arn:aws:iam::1:role/ci");
    assert_eq!(
        imports_of(&stack, "plan.json"),
        ["aws_iam_role_policy_attachment.a <- ci/arn:aws:iam::aws:policy/X"]
    );
    stack
        .run("unmanaged live --plan plan.json --exit-code")
        .exits(0)
        .says("1 live object:");

    stack.plan(&[attachment()]).write(
        "tftriage.toml",
        "[[unmanaged]]\nname = \"ci\"\nreason = \"theirs\"\n",
    );
    assert_eq!(imports_of(&stack, "plan.json"), [""; 0]);
}

#[test]
fn a_sensitive_argument_is_in_no_import_id() {
    let policy = created(
        "aws_iam_role_policy.a",
        json!({"role": "ci", "name": "hunter"}),
        &[],
    )
    .change("after_sensitive", json!({"name": true}));
    let stack = Stack::with(&[policy]);

    stack
        .write("live", "arn:aws:iam::1:role/ci")
        .run("unmanaged live --plan plan.json --imports")
        .says("`name`, which is sensitive")
        .hides("hunter");
}

#[test]
fn a_secret_of_any_stack_is_hidden_in_every_listed_name() {
    let with_secret = |secret: &str| {
        let marked = unchanged("a.b", json!({"note": secret}))
            .change("before_sensitive", json!({"note": true}));
        plan(&[marked]).to_string()
    };

    Stack::with(&[])
        .write("plans/one/plan.json", with_secret("orchard-lane"))
        .write("plans/two/plan.json", with_secret("willow_court_gate"))
        .write(
            "live",
            "arn:aws:s3:::logs-orchard-lane\narn:aws:s3:::data-willow_court_gate\n",
        )
        .run("unmanaged live --plan plans")
        .says("logs-(sensitive)")
        .says("data-(sensitive)")
        .hides("orchard")
        .hides("willow");
}

#[test]
fn identities_and_the_other_clouds_find_their_code_too() {
    let query = query_events([
        json!({"resource_type": "aws_security_group", "display_name": "web", "identity": {"id": "sg-1"}}),
    ]);
    assert_eq!(
        imports(
            &[created(
                "aws_security_group.tier",
                json!({"name": "web"}),
                &[]
            )],
            query
        ),
        ["aws_security_group.tier <- { id = sg-1 }"]
    );

    let machine =
        "/subscriptions/1/resourceGroups/shop/providers/Microsoft.Compute/virtualMachines/app";
    let windows = created(
        "azurerm_windows_virtual_machine.a",
        json!({"name": "App", "resource_group_name": "Shop"}),
        &[],
    );
    assert_eq!(
        imports(&[windows], machine.to_lowercase()),
        [format!("azurerm_windows_virtual_machine.a <- {machine}")]
    );

    let topic = created(
        "google_pubsub_topic.a",
        json!({"name": "orders", "project": "p"}),
        &[],
    );
    assert_eq!(
        imports(&[topic], "//pubsub.googleapis.com/projects/p/topics/orders"),
        ["google_pubsub_topic.a <- projects/p/topics/orders"]
    );

    let widget = json!({"apiVersion": "x.io/v1", "kind": "Widget", "metadata": {"name": "w", "namespace": "a"}});
    assert_eq!(
        imports(
            &[created(
                "kubernetes_manifest.a",
                json!({"manifest": widget}),
                &["object"]
            )],
            widget.to_string()
        ),
        ["kubernetes_manifest.a <- apiVersion=x.io/v1,kind=Widget,namespace=a,name=w"]
    );
}

#[test]
fn the_triage_says_of_a_create_that_a_listing_has_its_object() {
    let bucket = |name: &str| {
        created(
            &format!("aws_s3_bucket.{name}"),
            json!({"bucket": name}),
            &[],
        )
    };
    let policy = created("aws_s3_bucket_policy.logs", json!({"bucket": "logs"}), &[]);
    let stack = Stack::with(&[bucket("fresh"), bucket("logs"), policy]);
    stack.write("live", "arn:aws:s3:::logs");

    let found =
        stack.run("plan.json --listing live --filter diagnosis:exists-already --format tsv");
    assert_eq!(
        columns(&found.exits(0).rows(), "address"),
        ["aws_s3_bucket.logs", "aws_s3_bucket_policy.logs"]
    );
    stack
        .run("plan.json --listing live")
        .says("exists already as arn:aws:s3:::logs");
    stack
        .write("live", "")
        .run("plan.json --listing live")
        .exits(1)
        .says("is empty");
}
