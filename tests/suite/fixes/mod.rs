//! `fix` on saved plans. `lab` proves against real engines that such edits reach zero.

mod constants;
mod decided_rows;
mod environment_names;
mod hints;
mod ignoring;
mod per_instance;
mod siblings;
mod unknown_maps;

use serde_json::{Value, json};

use crate::support::*;

/// Asserts that `fix` turns the body `before` into `after`, and that a second run changes nothing.
#[track_caller]
fn edits(before: &str, live: Value, planned: Value, after: &str) {
    for newline in ["\n", "\r\n"] {
        // A heredoc's line ends are part of its value.
        if newline == "\r\n" && before.contains("<<") {
            continue;
        }

        let stack = Stack::with(&[resource("a.b", live.clone(), planned.clone())]);
        let saved = |body: &str| format!("\u{feff}{}", resource_a_b(body).replace('\n', newline));
        stack.write("main.tf", saved(before));
        for _ in 0..2 {
            let ran = stack.run("fix plan.json --all --write").exits(0);
            assert_eq!(stack.read("main.tf"), saved(after), "{}", ran.out);
        }
    }
}

#[test]
fn a_diff_that_git_would_refuse_says_how_to_apply_it() {
    let stack = Stack::with(&[resource("a.b", json!({"size": 2}), json!({"size": 1}))]);
    stack.write("main.tf", resource_a_b("size = 1"));
    stack.write("below/notes.txt", "");

    stack
        .run("fix plan.json --all")
        .exits(0)
        .hides("--unsafe-paths");
    run_in(&stack.path("below"), "fix ../plan.json --all --dir ..")
        .exits(0)
        .says("--- a/../main.tf")
        .says("--unsafe-paths");
}

#[test]
fn arguments_come_and_go_with_comments_lined_up() {
    edits(
        "  a = 1 # one\n  b = 2 # two\n  gone = true",
        json!({"a": 100, "b": 2, "longer": "x"}),
        json!({"a": 1, "b": 2, "longer": null, "gone": true}),
        "  a      = 100 # one\n  b      = 2   # two\n  longer = \"x\"",
    );
}

#[test]
fn list_elements_keep_their_layout() {
    let live = json!({"l": ["new", "a", "c", "last"]});
    let planned = json!({"l": ["a", "b", "c"]});

    edits(
        r#"  l = ["a", "b", "c"]"#,
        live.clone(),
        planned.clone(),
        r#"  l = ["new", "a", "c", "last"]"#,
    );

    edits(
        "  l = [\n    \"a\", # why\n    \"b\",\n    \"c\"\n  ]",
        live,
        planned,
        "  l = [\n    \"new\",\n    \"a\", # why\n    \"c\",\n    \"last\",\n  ]",
    );

    edits(
        r#"  l = ["b", "a"]"#,
        json!({"l": ["a", "b"]}),
        json!({"l": ["b", "a"]}),
        r#"  l = ["a", "b"]"#,
    );

    edits(
        r#"  l = ["a"]"#,
        json!({"l": []}),
        json!({"l": ["a"]}),
        "  l = []",
    );
}

#[test]
fn keys_of_a_missing_map_become_one_argument_and_stay_text() {
    edits(
        "  x = 1",
        json!({"tags": {"a b": "${x}", "for": "\"%{y}\n"}}),
        json!({"tags": null}),
        "  x    = 1\n  tags = { \"a b\" = \"$${x}\", \"for\" = \"\\\"%%{y}\\n\" }",
    );
}

#[test]
fn blocks_are_added_in_the_live_order_and_removed() {
    let env = |names: &[&str]| json!({"env": names.iter().map(|name| json!({"name": name, "value": ""})).collect::<Vec<_>>()});
    let blocks = |names: &[&str]| {
        names
            .iter()
            .map(|name| format!("  env {{\n    name = \"{name}\"\n  }}"))
            .collect::<Vec<_>>()
            .join("\n")
    };

    edits(
        &blocks(&["A", "C", "D"]),
        env(&["A", "B", "C"]),
        env(&["A", "C", "D"]),
        &blocks(&["A", "B", "C"]),
    );

    edits(
        &blocks(&["B", "A"]),
        env(&["A", "B"]),
        env(&["B", "A"]),
        &blocks(&["A", "B"]),
    );
}

#[test]
fn references_stay_references() {
    edits(
        "  x = \"${c.d.arn}/in/*\"",
        json!({"x": "arn:1/out/*"}),
        json!({"x": "arn:1/in/*"}),
        "  x = \"${c.d.arn}/out/*\"",
    );

    edits(
        "  x = c.d.arn",
        json!({"x": "arn:2"}),
        json!({"x": "arn:1"}),
        "  x = c.d.arn",
    );

    edits(
        "  x = file(\"f\")",
        json!({"x": "2"}),
        json!({"x": "1"}),
        "  x = file(\"f\")",
    );

    edits(
        "  x = 24 * 3600",
        json!({"x": 7200}),
        json!({"x": 86400}),
        "  x = 2 * 3600",
    );

    edits(
        "  m = c.d.tags",
        json!({"m": {"k": "v"}}),
        json!({"m": {}}),
        "  m = merge(c.d.tags, { k = \"v\" })",
    );

    edits(
        "  x = <<-EOT\n    host ${c.d.host}\n    port 80\n  EOT",
        json!({"x": "host h.example\nport 81\n"}),
        json!({"x": "host h.example\nport 80\n"}),
        "  x = <<-EOT\n    host ${c.d.host}\n    port 81\n  EOT",
    );
}

#[test]
fn a_shared_place_is_edited_only_when_all_its_users_agree() {
    let code = "locals {\n  n = 1\n}\nresource \"a\" \"b\" { x = local.n }\nresource \"a\" \"c\" { x = local.n }\n";
    let fixed = |other: u32, more: &str| {
        let stack = Stack::with(&[
            resource("a.b", json!({"x": 2}), json!({"x": 1})),
            resource("a.c", json!({"x": other}), json!({"x": 1})),
        ]);
        stack
            .write("main.tf", format!("{code}{more}"))
            .run("fix plan.json --all --write")
            .exits(0);
        stack.read("main.tf").contains("n = 2")
    };

    assert!(fixed(2, ""));
    assert!(!fixed(1, "") && !fixed(3, ""));

    for user in [
        "resource \"a\" \"d\" { count = local.n - 1 }",
        "provider \"p\" { retries = local.n }",
        "data \"a\" \"d\" { x = local.n }",
    ] {
        assert!(!fixed(2, user), "{user}");
    }
}

#[test]
fn the_recorded_cases_get_these_diffs() {
    for case in [
        "cases/aws-adopt-orders",
        "cases/k8s-adopt-storefront",
        "cases/aws-ecs-checkout",
        "adoptions/aws-platform",
        "adoptions/k8s-batch",
        "adoptions/aws-module-calls",
    ] {
        insta::assert_snapshot!(
            case.split('/').nth(1).unwrap(),
            Stack::of_case(case)
                .run("fix plan.json --all")
                .exits(0)
                .all()
        );
    }
}

#[test]
fn typed_values_and_hand_edits_wait_for_all_or_a_decision() {
    let stack = Stack::of_case("example/imported");
    let code = stack.read("main.tf");
    stack
        .run("fix plan.json")
        .exits(0)
        .says("+ path = \"/batch/\"")
        .hides("+  delay_seconds")
        .says("--all overwrites it");

    stack
        .run("fix plan.json --all")
        .says("+ delay_seconds = 15")
        .hides("+  retention_in_days");
    assert_eq!(stack.read("main.tf"), code);

    stack.run("record plan.json").exits(0);
    stack.run("decide '*log_group*' --as code").exits(0);
    stack.run("decide '*policy*' --as revert").exits(0);
    stack
        .run("fix plan.json --all")
        .says("+ retention_in_days = 365")
        .hides("+  path")
        .says("it was decided revert");
}

#[test]
fn other_peoples_code_is_withheld_but_its_inputs_are_not() {
    Stack::of_case("cases/cdktf-prod-data")
        .run("fix plan.json --all")
        .says("nothing that fix can edit")
        .says("on the construct prod-data/audit")
        .says("retention_in_days = 365");

    let stack = Stack::with(&[resource(
        "module.m.a.b",
        json!({"x": 2, "y": 2}),
        json!({"x": 1, "y": 1}),
    )]);
    let module =
        "variable \"x\" { default = 1 }\nresource \"a\" \"b\" {\n  x = var.x\n  y = 1\n}\n";
    stack
        .write("main.tf", "module \"m\" {\n  source = \"far/m/aws\"\n}\n")
        .write(".terraform/modules/m/main.tf", module);
    stack.write(
        ".terraform/modules/modules.json",
        json!({"Modules": [{"Key": "m", "Dir": ".terraform/modules/m"}]}).to_string(),
    );

    stack
        .run("fix plan.json --all --write")
        .says("downloaded module");
    assert_eq!(
        stack.read("main.tf"),
        "module \"m\" {\n  source = \"far/m/aws\"\n  x      = 2\n}\n"
    );
    assert_eq!(stack.read(".terraform/modules/m/main.tf"), module);

    // No input can give the resource an `ignore_changes` entry, so the call is no place to point at.
    stack.write("main.tf", "module \"m\" {\n  source = \"far/m/aws\"\n}\n");
    stack.run("record plan.json").exits(0);
    stack.run("decide '*' --as ignore --owner x").exits(0);
    stack
        .run("fix plan.json")
        .says("a module call cannot give it ignore_changes")
        .hides("by hand: main.tf");
}

#[test]
fn hand_written_json_is_edited_as_json() {
    let stack = Stack::with(&[resource(
        "a.b",
        json!({"x": 2, "y": "new"}),
        json!({"x": 1, "y": null}),
    )]);
    stack
        .write(
            "main.tf.json",
            "{\"resource\": {\"a\": {\"b\": {\n  \"x\": 1\n}}}}",
        )
        .run("fix plan.json --all --write")
        .exits(0);
    assert_eq!(
        stack.read("main.tf.json"),
        "{\"resource\": {\"a\": {\"b\": {\n  \"x\": 2,\n  \"y\": \"new\"\n}}}}"
    );
}

#[test]
fn a_secret_on_a_realigned_line_stays_out_of_the_diff() {
    let stack = Stack::with(&[resource(
        "a.b",
        json!({"a_longer_name": 2}),
        json!({"a_longer_name": null}),
    )]);
    stack
        .write("main.tf", resource_a_b("  password = \"made-up-8Hq2\""))
        .run("fix plan.json")
        .exits(0)
        .hides("made-up")
        .says("no patch");
}

#[test]
fn an_empty_string_under_a_new_key_is_written() {
    let live = json!({"tags": {"A": "1", "E": ""}});
    let planned = json!({"tags": {"A": "1"}});
    edits(
        "  tags = { A = \"1\" }",
        live,
        planned,
        "  tags = { A = \"1\", E = \"\" }",
    );
}

#[test]
fn a_saved_plan_points_only_at_a_variable_file_that_wholly_agrees_with_it() {
    let stack = Stack::with(&[resource("a.b", json!({"x": 2}), json!({"x": 1}))]);
    stack.amend(json!({"variables": {"n": {"value": 1}, "env": {"value": "prod"}}}));
    stack.write(
        "main.tf",
        format!(
            "variable \"env\" {{}}\nvariable \"n\" {{}}\n{}",
            resource_a_b("  x = var.n")
        ),
    );
    stack
        .write("dev.tfvars", "env = \"dev\"\nn = 1\n")
        .run("fix plan.json --all")
        .says("Withheld")
        .hides("+++");
    stack
        .write("prod.tfvars", "env = \"prod\"\nn = 1\n")
        .write("terraform.tfvars", "n = 1\n");
    stack.run("fix plan.json --all").says("+++ b/prod.tfvars");
}

#[test]
fn an_edit_that_makes_an_output_or_a_condition_fail_is_withheld() {
    let condition = |kind: &str, subject: &str| {
        format!("{kind} {{\ncondition = {subject} < 2\nerror_message = \"No.\"\n}}")
    };
    let output = |body: &str| format!("output \"o\" {{\n{body}\n}}\n");
    let precondition = condition("precondition", "local.n");
    let postcondition = condition("postcondition", "self.x");

    for (lifecycle, rest, reason) in [
        (
            "",
            output("value = [5, 6][local.n]"),
            "the validity of output.o",
        ),
        (
            "",
            output("value = { k = [[5, 6][local.n]] }"),
            "the validity of output.o",
        ),
        (
            "",
            output(&format!("value = 0\n{precondition}")),
            "a precondition of output.o",
        ),
        (&*postcondition, String::new(), "a postcondition of a.b"),
    ] {
        let resource_block = resource_a_b(&format!("x = local.n\nlifecycle {{\n{lifecycle}\n}}"));
        let code = format!("locals {{\n  n = 1\n}}\n{resource_block}{rest}");
        let fix = |live: u32| {
            let stack = Stack::with(&[resource("a.b", json!({"x": live}), json!({"x": 1}))]);
            stack
                .write("main.tf", &code)
                .run("fix plan.json --all")
                .exits(0)
        };
        fix(2).says(reason).hides("+++");
        fix(0).says("+ n = 0");
    }
}

#[test]
fn a_list_is_edited_whole_or_not_at_all() {
    let live = json!({"l": ["run", "--password", "made-up-8Hq2"], "x": 2});
    let planned = json!({"l": ["run"], "x": 1});
    edits(
        "  l = [\"run\"]\n  x = 1",
        live,
        planned,
        "  l = [\"run\"]\n  x = 2",
    );

    let unmovable = "  l = concat([\"a\"], [\"b\"])";
    let live = json!({"l": ["b", "a", "c"]});
    let planned = json!({"l": ["a", "b"]});
    edits(unmovable, live, planned, unmovable);
}

#[test]
fn a_pair_that_is_spread_over_two_elements_does_not_lose_its_name_alone() {
    let code = r#"  set = [
    { name = "env[0].name", value = "DB_PASSWORD" },
    { name = "env[0].value", value = "plumtree" },
  ]"#;
    let planned = json!({"x": 1, "set": [
        {"name": "env[0].name", "value": "DB_PASSWORD"},
        {"name": "env[0].value", "value": "plumtree"},
    ]});

    let with_x = |x: u32| format!("{code}\n  x = {x}");
    edits(&with_x(1), json!({"set": [], "x": 2}), planned, &with_x(2));
}

#[test]
fn a_list_is_reordered_and_changed_in_one_edit() {
    for live in [
        json!(["c", "b", "d"]),
        json!(["d", "c", "e", "a"]),
        json!(["c", "d", "b", "a", "e"]),
        json!(["b", "a"]),
    ] {
        edits(
            r#"  l = ["a", "b", "c"]"#,
            json!({"l": live}),
            json!({"l": ["a", "b", "c"]}),
            &format!("  l = {}", live.to_string().replace(',', ", ")),
        );
    }
}

#[test]
fn comments_move_with_their_elements_or_the_order_stays() {
    let reverses = |before: &str, after: &str| {
        let live = json!({"l": ["bb", "a"]});
        let planned = json!({"l": ["a", "bb"]});
        edits(before, live, planned, after);
    };
    reverses(
        "  l = [\n    \"a\",  # office\n    \"bb\", # public\n  ]",
        "  l = [\n    \"bb\", # public\n    \"a\",  # office\n  ]",
    );
    reverses(
        "  l = [\n    \"a\", # office\n    \"bb\"\n  ]",
        "  l = [\n    \"bb\",\n    \"a\" # office\n  ]",
    );

    for unclear in [
        "  l = [\n    # office\n    \"a\",\n    \"bb\",\n  ]",
        "  l = [\n    \"a\",\n    # public\n    \"bb\",\n  ]",
        "  l = [\"a\" /* office */, \"bb\"]",
        "  l = [\n    \"a\", # office\n  \"bb\"]",
    ] {
        reverses(unclear, unclear);
    }
    reverses(
        "  # why\n  l = [\"a\", \"bb\"] # all",
        "  # why\n  l = [\"bb\", \"a\"] # all",
    );
}
