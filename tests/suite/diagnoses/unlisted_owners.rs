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

#[test]
fn a_part_that_gives_the_value_up_too_is_not_named() {
    let group = |members: &[&str]| json!({"id": "g-17", "members": members});
    let member = |user: &str| json!({"group_id": "g-17", "user": user});

    has_no_diagnosis(&Stack::with(&[
        resource("acme_group.ops", group(&["ann", "bob"]), group(&["ann"])),
        resource("acme_group_member.m", member("bob"), member("eve")),
    ]));
}

#[test]
fn a_single_string_must_be_in_an_argument_of_like_name_that_is_no_place() {
    let held_in = |argument: &str| {
        let db = |region: Value| json!({"id": "d-1", "backup_region": region});
        Stack::with(&[
            resource("acme_db.d", db(json!("west")), db(Value::Null)),
            unchanged(
                "acme_db_backup.b",
                json!({"db_id": "d-1", argument: "west"}),
            ),
        ])
    };

    assert_eq!(diagnoses(&held_in("target_region")).len(), 1);
    has_no_diagnosis(&held_in("region"));
    has_no_diagnosis(&held_in("label"));
}

#[test]
fn one_user_in_hundreds_of_groups_is_named_in_each() {
    let mut resources = Vec::new();
    for number in 0..300 {
        let id = format!("g-{number}");
        let group = |members: &[&str]| json!({"id": id, "members": members});
        resources.extend([
            resource(
                &format!("acme_group.g{number}"),
                group(&["ann", "bob"]),
                group(&["ann"]),
            ),
            unchanged(
                &format!("acme_group_member.m{number}"),
                json!({"group_id": id, "user": "bob"}),
            ),
        ]);
    }

    assert_eq!(diagnoses(&Stack::with(&resources)).len(), 300);
}

#[test]
fn two_resources_that_read_the_very_same_object_are_named_and_still_fail_the_gate() {
    let grant = |id: &str, on: &str, role: &str| json!({"id": id, "on": on, "roles": [role]});
    let beside = |id: &str, other: Value| {
        let own = resource(
            "acme_grant.a",
            grant(id, "db", "reader"),
            grant(id, "db", "admin"),
        );
        Stack::with(&[
            own.state(grant(id, "db", "admin")),
            unchanged("acme_grant.b", other),
        ])
    };

    let stack = beside("usage", grant("usage", "db", "reader"));
    assert_eq!(
        diagnoses(&stack),
        ["two-owners acme_grant.a roles[0]: acme_grant.b"]
    );
    stack.run("check plan.json").exits(2);

    has_no_diagnosis(&beside("usage", grant("usage", "other-db", "reader")));
    has_no_diagnosis(&beside("usage", grant("other", "db", "reader")));
    has_no_diagnosis(&beside("", grant("", "db", "reader")));
}
