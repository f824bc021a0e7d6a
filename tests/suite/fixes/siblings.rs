//! An edit to code that several declared stacks share, and that all of them need.

use serde_json::{Value, json};

use crate::support::*;

const FIX: &str = "fix plans --all --write";

/// Dev and prod share the code of `a.b`, which gives `planned`.
fn estate(body: &str, planned: Value, dev: Value, prod: Value) -> Stack {
    let stack = Stack::new();
    let mut declarations = String::new();

    for (name, live) in [("dev", dev), ("prod", prod)] {
        declarations += &format!("[[stack]]\nname = '{name}'\nvar_files = ['{name}.tfvars']\n");
        let mut plan = plan(&[resource("a.b", live, planned.clone())]);
        plan["variables"] = json!({"env": {"value": name}});
        stack
            .write(&format!("{name}.tfvars"), format!("env = \"{name}\"\n"))
            .write(&format!("plans/{name}/plan.json"), plan.to_string());
    }

    stack.write("tftriage.toml", declarations).write(
        "main.tf",
        format!("variable \"env\" {{}}\n{}", resource_a_b(body)),
    );
    stack
}

/// The code has `size = 1`, and dev is live at 2.
fn with_size_in_prod(size: u32) -> Stack {
    estate(
        "  size = 1",
        json!({"size": 1}),
        json!({"size": 2}),
        json!({"size": size}),
    )
}

#[track_caller]
fn is_withheld(stack: &Stack, arguments: &str) {
    let code = stack.read("main.tf");
    stack
        .run(arguments)
        .exits(0)
        .says("would also change a.b in the environment of prod.tfvars");
    assert_eq!(stack.read("main.tf"), code);
}

#[test]
fn an_edit_that_every_stack_needs_is_made_once() {
    let stack = with_size_in_prod(2);

    let diff = stack.run("fix plans --all").exits(0);
    assert_eq!(diff.out.matches("+  size = 2").count(), 1);
    diff.says("is in that stack's diff");

    stack
        .run(FIX)
        .exits(0)
        .says("The edits for an earlier stack also fix 1 row of this one")
        .hides("Withheld");
    assert!(stack.read("main.tf").contains("size = 2"));
}

#[test]
fn a_stack_with_another_live_value_holds_the_edit_back() {
    is_withheld(&with_size_in_prod(1), FIX);
    is_withheld(&with_size_in_prod(3), FIX);
}

#[test]
fn a_stack_that_is_left_out_or_has_decided_otherwise_holds_the_edit_back() {
    let stack = with_size_in_prod(2);
    is_withheld(&stack, &format!("{FIX} --stack dev"));

    stack.run("record plans").exits(0);
    stack
        .run("decide --stack prod a.b size --as revert")
        .exits(0);
    is_withheld(&stack, FIX);
}

#[test]
fn a_new_block_must_be_right_for_every_stack_in_all_its_fields() {
    let with_age_in_prod = |age: u32| {
        let retry = |age| json!({"size": 1, "retry": [{"attempts": 5, "age": age}]});
        estate(
            "  size = 1",
            json!({"size": 1, "retry": []}),
            retry(60),
            retry(age),
        )
    };

    is_withheld(&with_age_in_prod(3600), FIX);

    let stack = with_age_in_prod(60);
    stack.run(FIX).exits(0);
    assert!(stack.read("main.tf").contains("attempts = 5"));
}

#[test]
fn a_value_that_the_stacks_disagree_on_holds_back_no_other() {
    let stack = estate(
        "  size = 1\n  ttl  = 1",
        json!({"size": 1, "ttl": 1}),
        json!({"size": 2, "ttl": 60}),
        json!({"size": 2, "ttl": 90}),
    );

    stack.run(FIX).exits(0);
    assert!(stack.read("main.tf").contains("size = 2\n  ttl  = 1\n"));
}

#[test]
fn the_hint_does_not_ask_for_the_edit_that_was_withheld() {
    with_size_in_prod(1)
        .run(FIX)
        .says("by hand: for this environment alone, since main.tf:3 is shared");
}

/// Code that gives 1 by `size`, where dev is live at 2 and prod at 3, after `fix`.
fn with_both_fixed(size: &str, file: &str, text: &str) -> Stack {
    let body = format!("  size = {size}");
    let stack = estate(
        &body,
        json!({"size": 1}),
        json!({"size": 2}),
        json!({"size": 3}),
    );
    stack.write(file, text).run(FIX).exits(0);
    stack
}

#[test]
fn a_default_does_not_become_the_last_stacks_own_value() {
    let declaration = "variable \"size\" {\n  default = 1\n}\n";
    let stack = with_both_fixed("var.size", "size.tf", declaration);

    assert_eq!(stack.read("size.tf"), declaration);
    assert!(stack.read("dev.tfvars").contains("size = 2"));
    assert!(stack.read("prod.tfvars").contains("size = 3"));
}

#[test]
fn a_value_that_yaml_merges_in_is_overridden_in_the_one_mapping() {
    let stack = with_both_fixed(
        r#"yamldecode(file("sizes.yaml"))[var.env].size"#,
        "sizes.yaml",
        "base: &base\n  size: 1\ndev:\n  <<: *base\nprod:\n  zone: b\n  <<: *base\n",
    );

    assert_eq!(
        stack.read("sizes.yaml"),
        "base: &base\n  size: 1\ndev:\n  <<: *base\n  size: 2\nprod:\n  zone: b\n  <<: *base\n  size: 3\n"
    );
}
