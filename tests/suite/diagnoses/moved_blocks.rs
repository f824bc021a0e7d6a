//! The `moved` blocks that `fix` writes.

use super::*;

const NEW_BLOCK: &str = "resource \"a_table\" \"new\" {\n  name = \"orders\"\n} # the ledger\n";
const MODULE_CALL: &str = "module \"new\" {\n  source = \"./shop\"\n}\n";

fn moved(from: &str, to: &str) -> String {
    format!("\nmoved {{\n  from = {from}\n  to   = {to}\n}}\n")
}

/// A stack in which each object goes from one address to another.
fn moving(moves: &[(&str, &str, Value)], code: &str) -> Stack {
    let mut changes = Vec::new();
    for (from, to, object) in moves {
        changes.extend([destroyed(from, object.clone()), created(to, object.clone())]);
    }
    let stack = Stack::with(&changes);
    stack.write("main.tf", code);
    stack
}

fn named(name: &str) -> Value {
    json!({"name": name})
}

/// What `fix` adds to the end of a file. Running it again with the same plan adds nothing.
#[track_caller]
fn added_to(stack: &Stack, file: &str) -> String {
    let before = stack.read(file);
    for _ in 0..2 {
        stack.run("fix plan.json --write").exits(0);
    }
    stack.read(file).strip_prefix(&before).unwrap().to_owned()
}

#[test]
fn a_renamed_block_gets_one_below_it_with_the_line_ends_of_the_file() {
    for line_end in ["\n", "\r\n"] {
        let code = NEW_BLOCK.replace('\n', line_end);
        let stack = moving(&[("a_table.old", "a_table.new", named("orders"))], &code);

        assert_eq!(
            added_to(&stack, "main.tf"),
            moved("a_table.old", "a_table.new").replace('\n', line_end)
        );
    }
}

#[test]
fn instances_that_keep_their_keys_share_one_even_if_they_are_alike() {
    let server = json!({"ami": "ami-1", "tags": {"Name": "web"}});
    let stack = moving(
        &[
            ("a.old[0]", "a.new[0]", server.clone()),
            ("a.old[1]", "a.new[1]", server),
        ],
        "resource \"a\" \"new\" {\n  count = 2\n}\n",
    );

    assert_eq!(added_to(&stack, "main.tf"), moved("a.old", "a.new"));
}

fn count_to_for_each() -> Stack {
    moving(
        &[
            ("a.b[0]", "a.b[\"y\"]", named("y")),
            ("a.b[1]", "a.b[\"x\"]", named("x")),
        ],
        "resource \"a\" \"b\" {\n  for_each = toset([\"x\", \"y\"])\n}\n",
    )
}

#[test]
fn each_new_key_gets_its_own() {
    let expected = moved("a.b[1]", "a.b[\"x\"]") + &moved("a.b[0]", "a.b[\"y\"]");
    assert_eq!(added_to(&count_to_for_each(), "main.tf"), expected);
}

#[test]
fn keys_are_not_moved_by_default_where_the_folder_has_other_environments() {
    let stack = count_to_for_each();
    stack.write("prod.tfvars", "names = [\"z\"]\n");

    stack
        .run("fix plan.json")
        .says("other environments")
        .says("from = a.b[0]");
    assert_eq!(added_to(&stack, "main.tf"), "");
}

#[test]
fn a_renamed_module_gets_one_for_all_that_it_holds() {
    let stack = moving(
        &[
            (
                "module.old.a_table.t",
                "module.new.a_table.t",
                named("orders"),
            ),
            (
                "module.old.random_id.r",
                "module.new.random_id.r",
                json!({"byte_length": 4}),
            ),
        ],
        MODULE_CALL,
    );
    stack.write(
        "shop/main.tf",
        "resource \"a_table\" \"t\" {}\nresource \"random_id\" \"r\" {}\n",
    );

    assert_eq!(
        added_to(&stack, "main.tf"),
        moved("module.old", "module.new")
    );
}

#[test]
fn a_move_into_a_module_is_written_below_its_call() {
    let stack = moving(
        &[("a_table.t", "module.new.a_table.new", named("orders"))],
        MODULE_CALL,
    );
    stack.write("shop/main.tf", NEW_BLOCK);

    assert_eq!(
        added_to(&stack, "main.tf"),
        moved("a_table.t", "module.new.a_table.new")
    );
}

#[test]
fn a_rename_inside_a_module_is_written_there_once() {
    let stack = moving(
        &[
            (
                "module.new[0].a_table.old",
                "module.new[0].a_table.new",
                named("a"),
            ),
            (
                "module.new[1].a_table.old",
                "module.new[1].a_table.new",
                named("b"),
            ),
        ],
        "module \"new\" {\n  source = \"./shop\"\n  count  = 2\n}\n",
    );
    stack.write("shop/main.tf", NEW_BLOCK);

    assert_eq!(
        added_to(&stack, "shop/main.tf"),
        moved("a_table.old", "a_table.new")
    );
    assert!(!stack.read("main.tf").contains("moved"));
}

#[test]
fn an_object_that_only_has_the_same_name_is_moved_once_someone_decides_so() {
    let stack = Stack::with(&[
        destroyed("a_table.old", json!({"name": "orders", "size": 1})),
        created("a_table.new", json!({"name": "orders", "size": 2})),
    ]);
    stack.write("main.tf", NEW_BLOCK);
    stack.run("plan.json").says("differs in size");
    fix_withholds(&stack, "only looks renamed");

    stack.run("record plan.json").exits(0);
    stack.run("decide --as code --filter a_table.old").exits(0);
    assert_eq!(
        added_to(&stack, "main.tf"),
        moved("a_table.old", "a_table.new")
    );
}

#[test]
fn a_destroy_that_was_accepted_is_left_alone() {
    let stack = moving(
        &[("a_table.old", "a_table.new", named("orders"))],
        NEW_BLOCK,
    );
    stack.run("record plan.json").exits(0);
    stack
        .run("decide --as accept --filter a_table.old --note 'start afresh'")
        .exits(0);

    fix_withholds(&stack, "decided accept");
}

#[test]
fn none_is_written_that_terraform_would_refuse() {
    let rename = [("a_table.old", "a_table.new", named("orders"))];

    let earlier_move = format!("{NEW_BLOCK}{}", moved("a_table.oldest", "a_table.new"));
    fix_withholds(
        &moving(&rename, &earlier_move),
        "names one of its addresses already",
    );

    let still_declared = format!("{NEW_BLOCK}resource \"a_table\" \"old\" {{\n  count = 0\n}}\n");
    fix_withholds(&moving(&rename, &still_declared), "still has the old block");

    let with_code_in_it = [("a_table.old[0]\n}\nx {", "a_table.new", named("orders"))];
    let stack = moving(&with_code_in_it, NEW_BLOCK);
    assert_eq!(added_to(&stack, "main.tf"), "");
}

#[test]
fn a_provider_with_several_configurations_needs_a_check_or_all() {
    let code = format!("provider \"a\" {{\n  alias = \"west\"\n}}\n{NEW_BLOCK}");
    let stack = moving(&[("a_table.old", "a_table.new", named("orders"))], &code);

    assert_eq!(added_to(&stack, "main.tf"), "");
    stack.run("fix plan.json --all").says("+moved {");
}

#[test]
fn a_credential_is_never_moved_unasked() {
    let key = json!({"user": "ci", "name": "deploy"});
    let code = "resource \"aws_iam_access_key\" \"new\" {}\n";

    for old in ["aws_iam_access_key.leaked", "aws_iam_access_key.new[0]"] {
        let stack = moving(&[(old, "aws_iam_access_key.new", key.clone())], code);
        stack.run("plan.json").says("it is a credential");
        fix_withholds(&stack, "only looks renamed");
    }
}

#[test]
fn an_unnamed_object_is_moved_only_if_its_block_is_the_same() {
    let volume = |from: &str, to: &str| {
        let stack = moving(
            &[(from, to, json!({"type": "gp3", "size": 10}))],
            MODULE_CALL,
        );
        stack.write("shop/main.tf", "resource \"a_disk\" \"data\" {}\n");
        stack
    };
    let new = "module.new.a_disk.data";

    assert_eq!(
        added_to(&volume("a_disk.data", new), "main.tf"),
        moved("a_disk.data", new)
    );

    for old in ["a_disk.scratch", "module.other.a_disk.data"] {
        let stack = volume(old, new);
        stack.run("plan.json").says("Likely renamed");
        fix_withholds(&stack, "only looks renamed");
    }
}

#[test]
fn an_id_that_is_an_argument_is_as_good_as_a_name() {
    let stack = Stack::with(&[
        destroyed(
            "a_table.old",
            json!({"id": "shop/orders", "table_id": "orders"}),
        ),
        created("a_table.new", json!({"table_id": "orders"})),
    ]);
    stack.write("main.tf", NEW_BLOCK);

    assert_eq!(
        added_to(&stack, "main.tf"),
        moved("a_table.old", "a_table.new")
    );
}

#[test]
fn what_belongs_to_a_likely_match_is_only_likely() {
    let stack = Stack::with(&[
        destroyed("a_server.old", json!({"id": "i-1", "image": "base"})),
        destroyed("a_port.old", json!({"server": "i-1", "name": "http"})),
        created("a_server.new", json!({"image": "base"}))
            .change("after_unknown", json!({"id": true})),
        created("a_port.new", json!({"name": "http"}))
            .change("after_unknown", json!({"server": true})),
    ]);
    stack.write(
        "main.tf",
        "resource \"a_server\" \"new\" {}\nresource \"a_port\" \"new\" {\n  server = a_server.new.id\n}\n",
    );

    assert_eq!(diagnoses(&stack).len(), 4);
    fix_withholds(&stack, "only looks renamed");
}

#[test]
fn a_credential_whose_module_is_renamed_is_not_advised_to_rotate() {
    let moves = [
        ("module.old.a_role.x", "module.new.a_role.x", named("ci")),
        (
            "module.old.a_token.x",
            "module.new.a_token.x",
            json!({"role": "ci"}),
        ),
    ];
    let stack = moving(&moves, MODULE_CALL);
    stack.write(
        "shop/main.tf",
        "resource \"a_role\" \"x\" {}\nresource \"a_token\" \"x\" {}\n",
    );
    let ran = stack.run("plan.json");
    ran.says("moved with its module").hides("apply to rotate");

    stack.run("record plan.json").exits(0);
    stack.run("decide '*a_token*' --as code").exits(0);
    assert_eq!(
        added_to(&stack, "main.tf"),
        moved("module.old", "module.new")
    );
}
