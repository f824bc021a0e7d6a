//! `wrong-argument`, and arguments that may exclude each other.

use super::*;

/// A route that goes to this gateway, where the code has `vgw-1` as its NAT gateway.
fn route_to(gateway: &str) -> Stack {
    let table = |gateway: &str, nat: &str| json!({"route": [{"cidr_block": "10.0.0.0/8", "gateway_id": gateway, "nat_gateway_id": nat}]});
    let stack = Stack::with(&[resource(
        "aws_route_table.t",
        table(gateway, ""),
        table("", "vgw-1"),
    )]);
    stack.write(
        "main.tf",
        "resource \"aws_route_table\" \"t\" {\n  route {\n    cidr_block     = \"10.0.0.0/8\"\n    nat_gateway_id = \"vgw-1\"\n  }\n}\n",
    );
    stack
}

#[test]
fn a_value_in_the_wrong_argument_is_named_and_gets_no_half_edit() {
    let stack = route_to("vgw-1");

    assert_eq!(diagnoses(&stack).len(), 2);
    stack
        .run("plan.json")
        .says("as nat_gateway_id, and live has it as gateway_id");
    fix_withholds(&stack, "in the wrong argument");
}

#[test]
fn a_list_in_the_wrong_argument_is_not_emptied() {
    let change = resource(
        "aws_instance.i",
        json!({"security_groups": [], "vpc_security_group_ids": ["sg-1"]}),
        json!({"security_groups": ["sg-1"]}),
    );
    let stack = Stack::with(&[change
        .change("after_unknown", json!({"vpc_security_group_ids": true}))
        .replaced(json!([["security_groups"]]))]);
    stack.write(
        "main.tf",
        "resource \"aws_instance\" \"i\" {\n  security_groups = [\"sg-1\"]\n}\n",
    );

    fix_withholds(&stack, "write it as vpc_security_group_ids");
}

#[test]
fn another_target_is_added_only_if_the_old_one_goes() {
    let stack = route_to("igw-2");
    has_no_diagnosis(&stack);

    stack
        .run("fix plan.json --write")
        .says("may exclude each other");
    assert!(!stack.read("main.tf").contains("igw-2"));

    stack.run("fix plan.json --all --write").exits(0);
    let code = stack.read("main.tf");
    assert!(code.contains("igw-2") && !code.contains("vgw-1"), "{code}");
}

/// The reason of the row for a `limit` that someone set to 3, in a block that leaves it out.
fn reason_after_an_edit(state: Value, planned: Value) -> Vec<String> {
    let edited = resource("a.b", json!({"limit": 3}), json!({"limit": planned}));
    let stack = Stack::with(&[edited.state(json!({"limit": state}))]);
    stack.write("main.tf", resource_a_b(""));
    stack.rows("reason")
}

#[test]
fn a_hand_edit_of_an_unset_argument_is_an_edit_however_unset_is_spelled() {
    assert_eq!(reason_after_an_edit(json!(0), Value::Null), ["edited"]);
    assert_eq!(reason_after_an_edit(Value::Null, json!(0)), ["edited"]);
}

#[test]
fn a_hand_edit_of_a_value_that_the_code_has_dropped_or_changed_has_also_drifted() {
    assert_eq!(
        reason_after_an_edit(json!(2), Value::Null),
        ["also-drifted"]
    );
    assert_eq!(reason_after_an_edit(json!(0), json!(5)), ["also-drifted"]);
}

#[test]
fn a_number_is_in_the_wrong_argument_only_under_a_kindred_name() {
    let moved_to = |name: &str| {
        let stack = Stack::with(&[resource(
            "a.b",
            json!({"period": 3600, name: 0}),
            json!({"period": null, name: 3600}),
        )]);
        stack.write("main.tf", resource_a_b(&format!("{name} = 3600")));
        stack
    };

    let stack = moved_to("token_period");
    assert_eq!(
        diagnoses(&stack),
        [
            "wrong-argument a.b period",
            "wrong-argument a.b token_period"
        ]
    );
    fix_withholds(&stack, "apply once");
    has_no_diagnosis(&moved_to("timeout"));
}
