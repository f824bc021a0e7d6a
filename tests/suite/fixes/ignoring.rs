//! The `ignore_changes` entries that `fix` writes, and what else they cover.

use serde_json::json;

use crate::support::*;

#[test]
fn ignore_adds_an_entry_and_leaves_the_old_ones_their_owner() {
    let stack = Stack::with(&[resource(
        "a.b",
        json!({"tags": {"K": "1"}}),
        json!({"tags": {"K": "2"}}),
    )]);

    stack
        .write(
            "main.tf",
            resource_a_b("  lifecycle {\n    ignore_changes = [size] # scaling\n  }"),
        )
        .run("record plan.json")
        .exits(0);
    stack
        .run("decide a.b --as ignore --owner 'the scanner'")
        .exits(0);

    for _ in 0..2 {
        stack.run("fix plan.json --write").exits(0);
        assert_eq!(
            stack.read("main.tf"),
            resource_a_b(
                "  lifecycle {\n    ignore_changes = [\n      size,      # scaling\n      tags[\"K\"], # owner: the scanner\n    ]\n  }"
            )
        );
    }
}

#[test]
fn an_ignore_entry_is_withheld_until_every_row_that_it_hides_is_decided_so() {
    let instance = |address| resource(address, json!({"n": 2}), json!({"n": 1}));
    let rules = |ports: &[i32]| json!({"rule": Vec::from_iter(ports.iter().map(|port| json!({"name": format!("r{}", port / 10), "port": port})))});
    let in_a_set = vec![resource("a.b", rules(&[2, 22]), rules(&[1]))];

    for (changes, first) in [
        (vec![instance("a.b[0]"), instance("a.b[1]")], "a.b[0]"),
        (in_a_set, "a.b rule[0].port"),
    ] {
        let stack = Stack::with(&changes);
        stack
            .write("main.tf", resource_a_b("  n = 1"))
            .run("record plan.json")
            .exits(0);
        stack.run("decide '*' --as revert").exits(0);
        stack
            .run(&format!("decide {first} --as ignore --owner them"))
            .exits(0);
        stack
            .run("fix plan.json")
            .says("would also hide")
            .hides("ignore_changes");
        stack
            .run("decide '*' --as ignore --owner them --overwrite")
            .exits(0);
        stack
            .run("fix plan.json")
            .says("ignore_changes")
            .hides("Withheld");
    }
}

/// A stack with the module `m`, in which the instance `pay` has a row that is decided `ignore`.
fn ignoring_in_a_module() -> Stack {
    let stack = Stack::with(&[
        sized("module.team[\"pay\"].a.b", 2),
        sized("module.team[\"web\"].a.b", 1),
        sized("module.once.a.b", 1),
    ]);
    let calls = "module \"team\" {\n  source = \"./m\"\n  for_each = { pay = {}, web = {} }\n}\n\
                 module \"once\" {\n  source = \"./m\"\n}\n";
    stack
        .write("main.tf", calls)
        .write("m/main.tf", resource_a_b("  size = 1"));

    stack.run("record plan.json").exits(0);
    stack.run("decide '*' --as ignore --owner them").exits(0);
    stack
}

#[test]
fn an_entry_names_the_other_instances_calls_and_environments_that_it_covers() {
    let stack = ignoring_in_a_module();
    stack
        .write("variables.tf", "variable \"env\" { default = \"prod\" }")
        .write("dev.tfvars", "env = \"dev\"")
        .write("other/main.tf", "module \"x\" {\n  source = \"../m\"\n}\n");

    for command in ["fix plan.json", "fix plan.json --write"] {
        stack
            .run(command)
            .exits(0)
            .says("Ignoring size in m/main.tf also covers the environment of dev.tfvars, the folder other,")
            .says("module.team[\"web\"].a.b")
            .says("module.once.a.b");
    }
    assert!(stack.read("m/main.tf").contains("size, # owner: them"));
}

#[test]
fn an_entry_for_a_blocks_only_instance_needs_no_remark() {
    let stack = Stack::with(&[sized("a.b", 2)]);
    stack.write("main.tf", resource_a_b("  size = 1"));
    stack.run("record plan.json").exits(0);
    stack.run("decide a.b --as ignore --owner them").exits(0);

    stack
        .run("fix plan.json")
        .says("ignore_changes")
        .hides("also covers");
}

#[test]
fn an_entry_is_withheld_while_another_stacks_record_has_a_row_that_it_would_hide() {
    for (address, record, place) in [
        (
            "module.once.a.b",
            "triage.dev.tsv",
            "--record-file triage.dev.tsv",
        ),
        ("module.x.a.b", "other/triage.tsv", "--dir other"),
    ] {
        let stack = ignoring_in_a_module();
        stack
            .write("other/main.tf", "module \"x\" {\n  source = \"../m\"\n}\n")
            .write("other.json", plan(&[sized(address, 3)]).to_string());
        stack.run(&format!("record other.json {place}")).exits(0);

        stack
            .run("fix plan.json")
            .says(&format!("would also hide {address} size in {record}"))
            .hides("+++");

        stack
            .run(&format!("decide '*' --as ignore --owner us {place}"))
            .exits(0);
        stack.run("fix plan.json").says("+++ b/m/main.tf");

        stack.write(record, "not a record\n");
        stack
            .run("fix plan.json")
            .says("cannot be read")
            .hides("+++");
    }
}

#[test]
fn an_entry_is_withheld_where_the_plan_may_lack_an_instance() {
    let stack = ignoring_in_a_module();
    stack.amend(json!({"complete": false}));

    stack
        .run("fix plan.json")
        .says("plan the whole stack")
        .hides("+++");
}
