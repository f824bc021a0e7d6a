//! Listed rules, routes and policies that their parent's block writes inline.

use serde_json::{Value, json};

use super::query_events;
use crate::support::*;

/// What `terraform query` says of objects, each with its type, its identity and its arguments.
fn query(objects: &[(&str, Value, Value)]) -> String {
    query_events(objects.iter().map(|(kind, identity, arguments)| {
        json!({"resource_type": kind, "identity": identity, "resource_object": arguments})
    }))
}

/// Each object's id, with `import`, `withheld` or the status of one that needs no import block.
fn fates(code: &str, changes: &[Resource], listing: &str) -> Vec<String> {
    fates_in(Stack::with(changes).write("main.tf", code), listing)
}

fn fates_in(stack: &Stack, listing: &str) -> Vec<String> {
    let report = stack
        .write("live", listing)
        .run("unmanaged live --plan plan.json --format json")
        .exits(0)
        .json();

    let objects = report["objects"].as_array().unwrap().iter();
    let mut fates = Vec::from_iter(objects.map(|object| {
        let fate = match object["status"].as_str().unwrap() {
            "unmanaged" if object["import"].is_string() => "import",
            "unmanaged" => "withheld",
            status => status,
        };
        format!("{} {fate}", object["id"].as_str().unwrap())
    }));
    fates.sort();
    fates
}

fn route(table: &str, destination: &str) -> (&'static str, Value, Value) {
    let identity = json!({"route_table_id": table, "destination_cidr_block": destination});
    ("aws_route", identity, Value::Null)
}

fn table_with(body: &str) -> String {
    format!("resource \"aws_route_table\" \"main\" {{\n{body}\n}}\n")
}

const DEFAULT_ROUTE: &str = "route {\ncidr_block = \"0.0.0.0/0\"\n}";

#[test]
fn a_route_is_its_tables_where_the_block_has_it_and_is_never_imported_beside_the_block() {
    let default = json!({"cidr_block": "0.0.0.0/0"});
    let by_hand = json!({"cidr_block": "10.9.0.0/16"});
    let table = resource(
        "aws_route_table.main",
        json!({"id": "rtb-1", "route": [default, by_hand]}),
        json!({"id": "rtb-1", "route": [default]}),
    );
    let listing = query(&[
        route("rtb-1", "0.0.0.0/0"),
        route("rtb-1", "10.9.0.0/16"),
        route("rtb-2", "0.0.0.0/0"),
    ]);

    assert_eq!(
        fates(&table_with(DEFAULT_ROUTE), &[table], &listing),
        [
            "0.0.0.0/0/rtb-1 managed",
            "0.0.0.0/0/rtb-2 import",
            "10.9.0.0/16/rtb-1 withheld"
        ]
    );
}

#[test]
fn a_route_that_its_table_only_reads_is_not_managed() {
    let fate = |body: &str| {
        let values = json!({"id": "rtb-1", "route": [{"cidr_block": "0.0.0.0/0"}]});
        let table = resource("aws_route_table.main", values.clone(), values);
        let fates = fates(
            &table_with(body),
            &[table],
            &query(&[route("rtb-1", "0.0.0.0/0")]),
        );
        fates[0].replace("0.0.0.0/0/rtb-1 ", "")
    };
    let dynamic = |over: &str| {
        format!(
            "dynamic \"route\" {{\nfor_each = {over}\ncontent {{\ncidr_block = route.value\n}}\n}}"
        )
    };

    assert_eq!(fate(""), "import");
    assert_eq!(fate("route = null"), "import");
    assert_eq!(
        fate(&format!(
            "{DEFAULT_ROUTE}\nlifecycle {{\nignore_changes = [route]\n}}"
        )),
        "import"
    );
    assert_eq!(fate(&dynamic("[]")), "import");
    assert_eq!(fate(&dynamic("[\"0.0.0.0/0\"]")), "managed");
    assert_eq!(fate(&dynamic("data.unread.routes.all")), "withheld");
}

#[test]
fn a_rule_is_known_by_its_arguments_and_withheld_without_them() {
    let code = "resource \"aws_security_group\" \"web\" {\ningress {\nfrom_port = 80\n}\n}\n";
    let inline = json!({"protocol": "tcp", "from_port": 80, "to_port": 80, "cidr_blocks": ["10.0.0.0/8"], "self": true});
    let values = json!({"id": "sg-1", "ingress": [inline]});
    let group = resource("aws_security_group.web", values.clone(), values);

    const INGRESS: &str = "aws_vpc_security_group_ingress_rule";
    let rule = |id: &str, group: &str, port: u32, source: &str, from: &str| {
        let arguments = json!({"security_group_id": group, "ip_protocol": "tcp", "from_port": port, "to_port": port, source: from});
        (INGRESS, json!({"id": id}), arguments)
    };
    let listing = query(&[
        rule("sgr-1", "sg-1", 80, "cidr_ipv4", "10.0.0.0/8"),
        rule("sgr-2", "sg-1", 80, "referenced_security_group_id", "sg-1"),
        rule("sgr-3", "sg-1", 80, "cidr_ipv4", "0.0.0.0/0"),
        rule("sgr-4", "sg-1", 22, "cidr_ipv4", "10.0.0.0/8"),
        rule("sgr-5", "sg-2", 80, "cidr_ipv4", "10.0.0.0/8"),
        (INGRESS, json!({"id": "sgr-6"}), Value::Null),
        (
            "aws_vpc_security_group_egress_rule",
            json!({"id": "sgr-7"}),
            Value::Null,
        ),
    ]);

    assert_eq!(
        fates(code, &[group], &listing),
        [
            "sgr-1 managed",
            "sgr-2 managed",
            "sgr-3 withheld",
            "sgr-4 withheld",
            "sgr-5 import",
            "sgr-6 withheld",
            "sgr-7 import"
        ]
    );
}

#[test]
fn an_azure_rule_is_known_by_its_id_in_any_letter_case() {
    let id = "/subscriptions/1/resourceGroups/shop/providers/Microsoft.Network/networkSecurityGroups/web";
    let code = "resource \"azurerm_network_security_group\" \"web\" {\nsecurity_rule {\nname = \"Https\"\n}\n}\n";
    let values = json!({"id": id.replace("shop", "SHOP"), "security_rule": [{"name": "Https"}]});
    let group = resource("azurerm_network_security_group.web", values.clone(), values);

    assert_eq!(
        fates(
            code,
            &[group],
            &format!("{id}/securityRules/https\n{id}/securityRules/ssh\n")
        ),
        [
            format!("{id}/securityRules/https managed"),
            format!("{id}/securityRules/ssh withheld")
        ]
    );
}

#[test]
fn a_part_is_left_to_a_parent_that_has_code_and_is_yet_to_be_imported() {
    let code = "resource \"aws_iam_role\" \"app\" {\nname = \"app\"\nmanaged_policy_arns = [\"read\"]\n}\n";
    let planned = json!({"name": "app", "managed_policy_arns": ["read"]});
    let listing = query(&[
        ("aws_iam_role", json!({"name": "app"}), Value::Null),
        (
            "aws_iam_role_policy_attachment",
            json!({"role": "app", "policy_arn": "read"}),
            Value::Null,
        ),
    ]);

    assert_eq!(
        fates(
            code,
            &[resource("aws_iam_role.app", Value::Null, planned)],
            &listing
        ),
        ["app import", "read/app withheld"]
    );
}

#[test]
fn a_volume_gets_no_import_block_beside_an_unmanaged_instance_that_may_have_it() {
    let listing = "arn:aws:ec2:east:1:instance/i-1\narn:aws:ec2:east:1:volume/vol-1\narn:aws:ec2:west:1:volume/vol-2\n";

    assert_eq!(
        fates("", &[], listing),
        [
            "arn:aws:ec2:east:1:instance/i-1 import",
            "arn:aws:ec2:east:1:volume/vol-1 withheld",
            "arn:aws:ec2:west:1:volume/vol-2 import"
        ]
    );

    // Only reading the instance tells, and that is what `adopt` does.
    let stack = Stack::with(&[]);
    let preview = stack
        .write("live", listing)
        .run("adopt live --plan plan.json --format tsv");
    assert_eq!(columns(&preview.exits(0).rows(), "status"), ["selected"; 3]);
}

/// A plan with no code beside it. Its `configuration` has these blocks, each without arguments.
fn plan_alone(changes: &[Resource], blocks: &[&str]) -> Stack {
    let blocks = blocks
        .iter()
        .map(|address| json!({"address": address, "mode": "managed"}));

    let stack = Stack::with(changes);
    stack.amend(json!({"configuration": {"root_module": {"resources": Value::from_iter(blocks)}}}));
    stack
}

#[test]
fn without_the_code_a_route_may_be_in_a_dynamic_block() {
    let values = json!({"id": "rtb-1", "route": [{"cidr_block": "0.0.0.0/0"}]});
    let table = [unchanged("aws_route_table.main", values)];
    let listing = query(&[route("rtb-1", "0.0.0.0/0"), route("rtb-2", "0.0.0.0/0")]);
    let expected = ["0.0.0.0/0/rtb-1 withheld", "0.0.0.0/0/rtb-2 import"];

    let stack = plan_alone(&table, &["aws_route_table.main"]);
    assert_eq!(fates_in(&stack, &listing), expected);
    stack
        .run("adopt live --plan plan.json --format tsv")
        .exits(0)
        .says("aws_route_table.main may write route in a dynamic block");

    let without_configuration = Stack::with(&table);
    assert_eq!(fates_in(&without_configuration, &listing), expected);
}

#[test]
fn a_module_that_is_not_installed_may_have_a_dynamic_block_too() {
    let table = unchanged("module.net.aws_route_table.main", json!({"id": "rtb-1"}));
    let module = json!({"resources": [{"address": "aws_route_table.main", "mode": "managed"}]});

    let stack = Stack::with(&[table]);
    stack
        .amend(json!({"configuration": {"root_module": {"module_calls": {"net": {"module": module}}}}}))
        .write("main.tf", "module \"net\" {\nsource = \"acme/net/aws\"\n}\n");
    assert_eq!(
        fates_in(&stack, &query(&[route("rtb-1", "0.0.0.0/0")])),
        ["0.0.0.0/0/rtb-1 withheld"]
    );
}

#[test]
fn without_the_code_a_plain_argument_and_a_part_with_its_own_block_are_still_known() {
    let own_route = json!({"route_table_id": "rtb-1", "destination_cidr_block": "0.0.0.0/0"});
    let stack = plan_alone(
        &[
            unchanged("aws_iam_role.app", json!({"id": "app", "name": "app"})),
            unchanged("aws_route_table.main", json!({"id": "rtb-1"})),
            resource("aws_route.out", Value::Null, own_route),
        ],
        &["aws_iam_role.app", "aws_route_table.main", "aws_route.out"],
    );
    let attachment = json!({"role": "app", "policy_arn": "read"});
    let listing = query(&[
        route("rtb-1", "0.0.0.0/0"),
        ("aws_iam_role_policy_attachment", attachment, Value::Null),
    ]);

    assert_eq!(
        fates_in(&stack, &listing),
        ["0.0.0.0/0/rtb-1 import", "read/app import"]
    );
}

#[test]
fn without_the_code_an_attached_volume_may_be_in_a_dynamic_block() {
    let volume = json!({"volume_id": "vol-1", "delete_on_termination": false});
    let instance = unchanged(
        "aws_instance.app",
        json!({"id": "i-1", "ebs_block_device": [volume]}),
    );
    let arn = "arn:aws:ec2:east:1:volume/vol-1";

    let stack = plan_alone(&[instance], &["aws_instance.app"]);
    assert_eq!(fates_in(&stack, arn), [format!("{arn} withheld")]);

    stack.write("main.tf", "resource \"aws_instance\" \"app\" {}\n");
    assert_eq!(fates_in(&stack, arn), [format!("{arn} import")]);
}
