//! Values that the code reads from YAML, JSON, template and text files.

use serde_json::{Value, json};

use crate::support::{Ran, Resource, Stack, resource};

const FEEDS: &str =
    "# In seconds.\nrye:\n  deadline: 15 # agreed with the mill\nspelt:\n  deadline: 15\n";

fn subscriptions(feeds: &str) -> String {
    format!(
        "resource \"a\" \"feed\" {{\n  for_each = {feeds}\n  deadline = each.value.deadline\n}}\n"
    )
}

/// The live rye has a deadline of 240.
fn rye_differs() -> [Resource; 2] {
    let planned = json!({"deadline": 15});
    [
        resource(
            r#"a.feed["rye"]"#,
            json!({"deadline": 240}),
            planned.clone(),
        ),
        resource(r#"a.feed["spelt"]"#, planned.clone(), planned),
    ]
}

/// A stack whose one resource has `x = expression`.
fn with_x(expression: &str, live: Value, planned: Value) -> Stack {
    let stack = Stack::with(&[resource("a.b", json!({"x": live}), json!({"x": planned}))]);
    stack.write(
        "main.tf",
        format!("resource \"a\" \"b\" {{\n  x = {expression}\n}}\n"),
    );
    stack
}

fn fix(stack: &Stack) -> Ran {
    stack.run("fix plan.json --all --write")
}

#[test]
fn one_entry_of_a_yaml_file_is_named_and_edited() {
    let stack = Stack::with(&rye_differs());
    let code = subscriptions(r#"yamldecode(file("${path.module}/feeds.yaml"))"#);
    stack.write("main.tf", &code).write("feeds.yaml", FEEDS);

    stack.run("plan.json").says("feeds.yaml:3");
    fix(&stack);
    assert_eq!(stack.read("feeds.yaml"), FEEDS.replacen("15", "240", 1));
    assert_eq!(stack.read("main.tf"), code);
}

#[test]
fn each_file_of_a_fileset_is_its_own_place() {
    let stack = Stack::with(&rye_differs());
    let each_file = r#"{ for name in fileset("feeds", "*.{json,yml}") : split(".", name)[0] => jsondecode(file("feeds/${name}")) }"#;
    stack.write("main.tf", subscriptions(each_file));
    stack.write("feeds/old/oats.json", "{}");
    for name in ["rye", "spelt"] {
        stack.write(
            &format!("feeds/{name}.json"),
            "{\r\n  \"deadline\": 15\r\n}\r\n",
        );
    }

    fix(&stack);
    assert_eq!(
        stack.read("feeds/rye.json"),
        "{\r\n  \"deadline\": 240\r\n}\r\n"
    );
    assert!(stack.read("feeds/spelt.json").contains("15"));
}

#[test]
fn a_key_that_was_looked_for_is_added() {
    let stack = with_x(
        r#"try(yamldecode(file("app.yaml")).size, 1)"#,
        json!(4),
        json!(1),
    );
    stack.write("app.yaml", "name: web\n");

    fix(&stack);
    assert_eq!(stack.read("app.yaml"), "name: web\nsize: 4\n");
}

#[test]
fn a_missing_file_takes_the_other_branch() {
    for expression in [
        r#"fileexists("app.yaml") ? yamldecode(file("app.yaml")).size : local.size"#,
        r#"try(yamldecode(file("app.yaml")).size, local.size)"#,
    ] {
        let stack = with_x(expression, json!(4), json!(1));
        stack.write("sizes.tf", "locals {\n  size = 1\n}\n");
        stack.run("plan.json").says("sizes.tf:2");
    }
}

#[test]
fn a_policy_file_is_edited_value_by_value() {
    let policy = |action| {
        format!(
            "{{\n  \"Statement\": [\n    {{ \"Effect\": \"Allow\", \"Action\": \"{action}\" }}\n  ]\n}}\n"
        )
    };
    let live = json!({"Statement": [{"Action": "s3:*", "Effect": "Allow"}]}).to_string();
    let stack = with_x(
        r#"file("policy.json")"#,
        json!(live),
        json!(policy("s3:Get*")),
    );
    stack.write("policy.json", policy("s3:Get*"));

    stack.run("plan.json").says("policy.json:3");
    fix(&stack);
    assert_eq!(stack.read("policy.json"), policy("s3:*"));
}

#[test]
fn a_templates_variable_is_edited_where_it_is_given() {
    let stack = with_x(
        r#"templatefile("boot.tftpl", { port = 80 })"#,
        json!("listen 8080\n"),
        json!("listen 80\n"),
    );
    stack.write("boot.tftpl", "listen ${port}\n");

    fix(&stack);
    assert!(stack.read("main.tf").contains("{ port = 8080 }"));
    assert_eq!(stack.read("boot.tftpl"), "listen ${port}\n");
}

#[test]
fn a_file_that_is_also_read_in_another_way_is_left_alone() {
    for other_use in [
        r#"file("feeds.yaml")"#,
        r#"filemd5("./feeds.yaml")"#,
        r#"file("${data.a.kind.name}s.yaml")"#,
    ] {
        let stack = Stack::with(&rye_differs());
        let copy = format!("resource \"a\" \"copy\" {{\n  content = {other_use}\n}}\n");
        stack.write(
            "main.tf",
            subscriptions(r#"yamldecode(file("feeds.yaml"))"#) + &copy,
        );
        stack.write("feeds.yaml", FEEDS);

        fix(&stack).says("would also change a.copy");
        assert_eq!(stack.read("feeds.yaml"), FEEDS);
    }
}

/// Dev reads all of a file beside it, and prod as `prod_reads` says.
fn two_stacks(prod_reads: &str) -> Stack {
    let stacks = Stack::with(&rye_differs());
    stacks.write(".git/HEAD", "").write("feeds.yaml", FEEDS);
    stacks.write(
        "dev/main.tf",
        subscriptions(r#"yamldecode(file("../feeds.yaml"))"#),
    );

    let deadline = format!(r#"yamldecode(file("../feeds.yaml")){prod_reads}.deadline"#);
    let code = format!(
        "variable \"feed\" {{ default = \"spelt\" }}\nresource \"a\" \"b\" {{\n  x = {deadline}\n}}\n"
    );
    stacks.write("prod/main.tf", code);
    stacks
}

#[test]
fn a_shared_file_is_edited_only_if_no_other_stack_notices() {
    let fix_dev = |stacks: &Stack| stacks.run("fix plan.json --dir dev --all --write");

    let stacks = two_stacks(".spelt");
    fix_dev(&stacks);
    assert_eq!(stacks.read("feeds.yaml"), FEEDS.replacen("15", "240", 1));

    for prod_reads in [".rye", "[var.feed]"] {
        let stacks = two_stacks(prod_reads);
        fix_dev(&stacks).says("would also change a.b in ../prod");
        assert_eq!(stacks.read("feeds.yaml"), FEEDS);
    }

    let stacks = two_stacks(".spelt");
    std::fs::remove_dir_all(stacks.path(".git")).unwrap();
    fix_dev(&stacks).says("no telling who else reads");
    assert_eq!(stacks.read("feeds.yaml"), FEEDS);
}

#[test]
fn the_stacks_own_file_is_left_alone_if_another_stack_reads_it() {
    let stacks = two_stacks(".rye");
    stacks.write("dev/feeds.yaml", FEEDS);
    stacks.edit("dev/main.tf", "../feeds", "feeds").edit(
        "prod/main.tf",
        "../feeds",
        "../dev/feeds",
    );

    stacks
        .run("fix plan.json --dir dev --all --write")
        .says("would also change a.b in ../prod");
    assert_eq!(stacks.read("dev/feeds.yaml"), FEEDS);
}

#[test]
fn files_that_cannot_be_followed_cost_only_their_value() {
    for expression in [
        r#"yamldecode(file("broken.yaml"))"#,
        r#"file(".")"#,
        r#"templatefile("again.tftpl", {})"#,
    ] {
        let stack = with_x(expression, json!(4), json!(1));
        stack.write("broken.yaml", "a: [");
        stack.write("again.tftpl", r#"a${templatefile("again.tftpl", {})}"#);
        assert_eq!(stack.rows("reason"), ["differs"], "{expression}");
    }
}

#[test]
fn a_value_that_is_merged_in_between_braces_is_edited_at_its_anchor() {
    let stack = with_x(r#"yamldecode(file("a.yaml")).own.x"#, json!(2), json!(1));
    fix(stack.write("a.yaml", "base: &base {x: 1}\nown: {<<: *base}\n"));
    assert_eq!(
        stack.read("a.yaml"),
        "base: &base {x: 2}\nown: {<<: *base}\n"
    );
}
