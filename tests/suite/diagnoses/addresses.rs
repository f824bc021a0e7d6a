//! `renamed`, `shifted` and `imported-and-destroyed`.

use super::*;

#[test]
fn a_renamed_block_names_its_other_address() {
    assert_eq!(
        diagnoses(&renamed_table()),
        [
            "renamed a_table.new: a_table.old",
            "renamed a_table.old: a_table.new"
        ]
    );
}

#[test]
fn many_renames_are_explained_once_and_each_names_its_other_address() {
    let mut changes = Vec::new();
    for name in ["a", "b", "c", "d", "e", "f"] {
        changes.push(destroyed(&format!("x.old_{name}"), json!({"name": name})));
        changes.push(created(&format!("x.new_{name}"), json!({"name": name})));
    }
    let ran = Stack::with(&changes).run("plan.json --filter impact:destroy");
    let ran = ran.says("to x.new_a").says("to x.new_f");

    assert_eq!(ran.out.matches("Next: add a moved block").count(), 1);
}

#[test]
fn instances_are_paired_by_their_values_and_not_their_order() {
    let subnet = |range: &str| json!({"cidr_block": range, "vpc_id": "vpc-1"});
    let stack = Stack::with(&[
        destroyed("a_subnet.s[0]", subnet("10.0.0.0/24")),
        destroyed("a_subnet.s[1]", subnet("10.0.1.0/24")),
        created("a_subnet.s[\"a\"]", subnet("10.0.1.0/24")),
        created("a_subnet.s[\"b\"]", subnet("10.0.2.0/24")),
    ]);

    assert_eq!(
        diagnoses(&stack),
        [
            "renamed a_subnet.s[\"a\"]: a_subnet.s[1]",
            "renamed a_subnet.s[1]: a_subnet.s[\"a\"]"
        ]
    );
}

#[test]
fn objects_that_only_resemble_each_other_are_not_renamed() {
    let look_alikes = [
        (json!({"name": "orders"}), json!({"name": "orders-2"})),
        (
            json!({"name": "www", "type": "A"}),
            json!({"name": "www", "type": "AAAA"}),
        ),
        (
            json!({"name": "logs", "region": "eu-west-1"}),
            json!({"name": "logs", "region": "us-east-1"}),
        ),
        (
            json!({"ami": "ami-1", "tags": {"Name": "web"}}),
            json!({"ami": "ami-1", "tags": {"Name": "db"}}),
        ),
        (
            json!({"group": "sg-1", "port": 80}),
            json!({"group": "sg-1", "port": 443}),
        ),
        (
            json!({"length": 16, "region": "eu-west-1"}),
            json!({"length": 16, "region": "eu-west-1"}),
        ),
        (
            json!({"metadata": [{"name": "web", "namespace": "dev"}]}),
            json!({"metadata": [{"name": "web", "namespace": "prod"}]}),
        ),
    ];
    for (live, planned) in look_alikes {
        has_no_diagnosis(&Stack::with(&[
            destroyed("a.old", live),
            created("a.new", planned),
        ]));
    }

    let table = json!({"name": "orders"});
    has_no_diagnosis(&Stack::with(&[
        destroyed("a.old", table.clone()),
        created("b.new", table),
    ]));
}

/// A mount whose id is its `path`, renamed, with some planned arguments changed.
fn renamed_mount(changed: Value) -> Stack {
    let mut planned = json!({
        "path": "keys", "engine": "transit", "description": "old", "lease": 60,
        "namespace": "team", "cluster_id": "c-1",
    });
    let mut live = planned.clone();
    live["id"] = json!("keys");
    for (name, value) in changed.as_object().unwrap() {
        planned[name] = value.clone();
    }

    let stack = Stack::with(&[
        destroyed("a_mount.old", live),
        created("a_mount.new", planned),
    ]);
    stack.write("main.tf", "resource \"a_mount\" \"new\" {}\n");
    stack
}

#[test]
fn an_argument_that_is_the_id_names_an_object_whose_description_changes_too() {
    let stack = renamed_mount(json!({"description": "new"}));

    stack
        .run("plan.json")
        .says("to a_mount.new, and the code also changes its description");
    stack
        .run("fix plan.json")
        .exits(0)
        .says("from = a_mount.old");
}

#[test]
fn a_rename_with_another_setting_changed_is_named_and_gets_no_moved_block() {
    for (argument, value) in [("lease", json!(90)), ("engine", json!("kv"))] {
        let stack = renamed_mount(json!({argument: value}));

        stack.run("plan.json").says(&format!(
            "Likely renamed to a_mount.new, which has its name but differs in {argument}."
        ));
        stack.run("fix plan.json --all --write").exits(0);
        assert!(!stack.read("main.tf").contains("moved"));
    }
}

#[test]
fn another_id_or_the_same_id_in_another_place_is_no_rename() {
    has_no_diagnosis(&renamed_mount(json!({"path": "keys-2"})));
    has_no_diagnosis(&renamed_mount(json!({"namespace": "other"})));
    has_no_diagnosis(&renamed_mount(json!({"namespace": null})));
    has_no_diagnosis(&renamed_mount(json!({"cluster_id": "c-2"})));
}

#[test]
fn an_argument_that_ends_the_id_names_an_object_only_beside_the_same_strings() {
    let with_planned = |backend: &str| {
        let live = json!({"id": "auth/a/role/web", "backend": "a", "role": "web", "ttl": 60});
        Stack::with(&[
            destroyed("a_role.old", live),
            created(
                "a_role.new",
                json!({"backend": backend, "role": "web", "ttl": 90}),
            ),
        ])
    };

    with_planned("a").run("plan.json").says("differs in ttl");
    has_no_diagnosis(&with_planned("b"));
}

#[test]
fn an_object_with_a_chosen_name_is_not_one_whose_name_is_made_up() {
    let with_live_name = |name: &str| {
        Stack::with(&[
            destroyed("a_group.old", json!({"name": name, "vpc_id": "vpc-1"})),
            created("a_group.new", json!({"vpc_id": "vpc-1"}))
                .change("after_unknown", json!({"name": true})),
        ])
    };

    has_no_diagnosis(&with_live_name("database"));
    assert_eq!(
        diagnoses(&with_live_name("terraform-20260102030405060700000001")).len(),
        2
    );
}

#[test]
fn values_that_several_objects_have_single_none_out() {
    let server = || json!({"ami": "ami-1"});

    has_no_diagnosis(&Stack::with(&[
        destroyed("a.one", server()),
        destroyed("a.two", server()),
        created("a.new", server()),
    ]));
    has_no_diagnosis(&Stack::with(&[
        destroyed("a.one", server()),
        unchanged("a.two", server()),
        created("a.new", server()),
    ]));
    has_no_diagnosis(&Stack::with(&[
        destroyed("aws_instance.desk[\"ana\"]", server()),
        created("aws_instance.desk[\"bo\"]", server()),
    ]));
}

#[test]
fn a_subnet_of_a_new_network_is_renamed_only_if_the_network_is() {
    let with_new_range = |range: &str| {
        let stack = Stack::with(&[
            destroyed("a_vpc.old", json!({"id": "vpc-1", "range": "10.0.0.0/16"})),
            destroyed(
                "a_subnet.old",
                json!({"vpc_id": "vpc-1", "range": "10.0.0.0/24"}),
            ),
            created("a_vpc.new", json!({"range": range}))
                .change("after_unknown", json!({"id": true})),
            created("a_subnet.new", json!({"range": "10.0.0.0/24"}))
                .change("after_unknown", json!({"vpc_id": true})),
        ]);
        stack.write("main.tf", "resource \"a_vpc\" \"new\" {}\nresource \"a_subnet\" \"new\" {\n  vpc_id = a_vpc.new.id\n}\n");
        stack
    };

    assert_eq!(diagnoses(&with_new_range("10.0.0.0/16")).len(), 4);
    has_no_diagnosis(&with_new_range("10.0.0.0/8"));
}

fn repository(index: usize, live: &str, planned: &str) -> Resource {
    resource(
        &format!("a_repo.app[{index}]"),
        json!({"name": live}),
        json!({"name": planned}),
    )
}

#[test]
fn a_shifted_count_is_named_and_its_list_is_never_edited() {
    let stack = Stack::with(&[
        repository(0, "alder", "alder"),
        repository(1, "birch", "cedar"),
        repository(2, "cedar", "damson"),
        destroyed("a_repo.app[3]", json!({"name": "damson"})),
    ]);
    stack.write(
        "main.tf",
        "locals {\n  names = [\"alder\", \"cedar\", \"damson\"]\n}\n\
         resource \"a_repo\" \"app\" {\n  count = length(local.names)\n  name  = local.names[count.index]\n}\n",
    );

    assert_eq!(
        diagnoses(&stack),
        [
            "shifted a_repo.app[1] name: a_repo.app[2]",
            "shifted a_repo.app[2] name: a_repo.app[3]",
            "shifted a_repo.app[3]: a_repo.app[2]",
        ]
    );
    fix_withholds(&stack, "shifted");

    // Rows with one diagnosis share a lead, and each keeps its own particulars.
    stack
        .run("plan.json")
        .says("count moved all those after it")
        .says("gets what a_repo.app[2] has")
        .says("gets what a_repo.app[3] has");
}

#[test]
fn an_element_that_is_put_in_shifts_the_instances_of_a_module() {
    let stack = Stack::with(&[
        resource(
            "module.app[0].a.b",
            json!({"name": "birch"}),
            json!({"name": "alder"}),
        ),
        created("module.app[1].a.b", json!({"name": "birch"})),
    ]);

    assert_eq!(
        diagnoses(&stack),
        [
            "shifted module.app[0].a.b name: module.app[1].a.b",
            "shifted module.app[1].a.b: module.app[0].a.b",
        ]
    );
}

#[test]
fn instances_that_change_for_their_own_reasons_have_not_shifted() {
    let resized = |index, live: &str, planned: &str| {
        resource(
            &format!("a.web[{index}]"),
            json!({"size": live}),
            json!({"size": planned}),
        )
    };

    has_no_diagnosis(&Stack::with(&[resized(0, "S", "M"), resized(1, "M", "L")]));
    has_no_diagnosis(&Stack::with(&[
        repository(0, "alder", "elm"),
        destroyed("a_repo.app[1]", json!({"name": "birch"})),
    ]));
}

#[test]
fn an_object_that_is_imported_and_destroyed_is_shouted_about() {
    let table = json!({"id": "orders", "arn": "arn:aws:dynamodb:eu-west-1:1:table/orders"});
    let stack = Stack::with(&[
        destroyed("a_table.old", table.clone()),
        imported(unchanged("a_table.new", table)),
    ]);
    stack.write("main.tf", "resource \"a_table\" \"new\" {}\n");

    assert_eq!(
        diagnoses(&stack),
        [
            "imported-and-destroyed a_table.new: a_table.old",
            "imported-and-destroyed a_table.old: a_table.new"
        ]
    );
    stack
        .run("plan.json --filter impact:create")
        .says("DO NOT APPLY");
    fix_withholds(&stack, "do not apply");
}

#[test]
fn a_new_version_of_a_type_imports_the_same_object() {
    let service = json!({"id": "shop/web"});
    let stack = Stack::with(&[
        destroyed("kubernetes_service.web", service.clone()),
        imported(unchanged("kubernetes_service_v1.web", service)),
    ]);

    assert!(
        json_rows(&stack)[0]["next_move"]
            .as_str()
            .unwrap()
            .contains("removed block")
    );
}

#[test]
fn an_import_of_another_object_with_that_id_is_harmless() {
    let table = |region: &str| json!({"id": "orders", "region": region});

    has_no_diagnosis(&Stack::with(&[
        destroyed("a_table.old", table("eu-west-1")),
        imported(unchanged("a_table.new", table("us-east-1"))),
    ]));
    has_no_diagnosis(&Stack::with(&[
        destroyed("a_table_policy.old", table("eu-west-1")),
        imported(unchanged("a_table.new", table("eu-west-1"))),
    ]));
    has_no_diagnosis(&Stack::with(&[
        destroyed("a_table.old", table("eu-west-1")).change("actions", json!(["forget"])),
        imported(unchanged("a_table.new", table("eu-west-1"))),
    ]));
}

#[test]
fn values_that_are_worked_out_from_the_index_have_no_list_to_shift() {
    let named = |expression: &str| {
        let stack = Stack::with(&[repository(0, "r0", "r1"), repository(1, "r1", "r2")]);
        let code =
            format!("resource \"a_repo\" \"app\" {{\n  count = 2\n  name  = {expression}\n}}\n");
        stack.write("main.tf", code);
        stack
    };

    has_no_diagnosis(&named("\"r${count.index + 1}\""));
    assert_eq!(
        diagnoses(&named("element([\"r1\", \"r2\"], count.index)")).len(),
        2
    );
}
