//! `two-owners` on types that no list has.

use super::*;

/// A group from which apply would remove `bob`, beside one other resource.
fn group_and(other: &str, values: Value) -> Stack {
    let group = |members: &[&str]| json!({"id": "g-17", "members": members});
    let stack = Stack::with(&[
        resource("acme_group.ops", group(&["ann", "bob"]), group(&["ann"])),
        unchanged(other, values),
    ]);

    let (other_type, name) = other.split_once('.').unwrap();
    stack.write(
        "main.tf",
        format!("resource \"acme_group\" \"ops\" {{\n  members = [\"ann\"]\n}}\nresource \"{other_type}\" \"{name}\" {{}}\n"),
    );
    stack
}

fn group_and_member() -> Stack {
    group_and(
        "acme_group_member.bob",
        json!({"group_id": "g-17", "user": "bob"}),
    )
}

#[test]
fn a_resource_that_adds_what_apply_would_remove_is_named() {
    let stack = group_and_member();

    assert_eq!(
        diagnoses(&stack),
        ["two-owners acme_group.ops members[1]: acme_group_member.bob"]
    );
    stack.run("plan.json").says("seems to belong");
    fix_withholds(&stack, "manages it too");
}

#[test]
fn a_link_counts_if_its_argument_has_the_attributes_word() {
    let link = |argument: &str| {
        group_and(
            "acme_group_binding.bob",
            json!({"group": "g-17", argument: "bob"}),
        )
    };

    assert_eq!(diagnoses(&link("member_name")).len(), 1);
    has_no_diagnosis(&link("approver"));
}

#[test]
fn a_part_of_another_object_or_a_resource_that_only_has_the_value_is_not_named() {
    for (other, values) in [
        (
            "acme_group_member.bob",
            json!({"group_id": "g-18", "user": "bob"}),
        ),
        (
            "acme_group_member.eve",
            json!({"group_id": "g-17", "user": "eve"}),
        ),
        (
            "acme_group_alert.bob",
            json!({"group_id": "g-17", "member": "bob"}),
        ),
        (
            "other_group_member.bob",
            json!({"group_id": "g-17", "user": "bob"}),
        ),
    ] {
        has_no_diagnosis(&group_and(other, values));
    }
}

#[test]
fn deciding_code_overrules_what_only_seems_so() {
    let stack = group_and_member();
    stack.run("record plan.json").exits(0);
    stack.run("decide --as code --filter members").exits(0);
    stack.run("fix plan.json --write").exits(0);

    assert!(stack.read("main.tf").contains("[\"ann\", \"bob\"]"));
}
