//! Reading, counting and auditing `ignore_changes`.

use serde_json::{Value, json};

use crate::support::*;

fn block(list: &str) -> String {
    format!("resource \"a\" \"b\" {{\n  lifecycle {{\n    ignore_changes = {list}\n  }}\n}}\n")
}

fn listed(stack: &Stack, options: &str, names: &str) -> Vec<String> {
    columns(
        &stack
            .run(&format!("ignores --format tsv {options}"))
            .exits(0)
            .rows(),
        names,
    )
}

/// Each entry's spelling, and its findings other than the missing owner.
fn audit(name: &str, text: &str) -> Vec<String> {
    let stack = Stack::new();
    let entries = listed(stack.write(name, text), "", "attribute finding");
    entries
        .iter()
        .map(|entry| {
            entry
                .replace("no-owner", "")
                .trim_end_matches([' ', ','])
                .to_owned()
        })
        .collect()
}

fn in_json(list: Value) -> Vec<String> {
    audit(
        "main.tf.json",
        &json!({"resource": {"a": {"b": {"lifecycle": {"ignore_changes": list}}}}}).to_string(),
    )
}

#[test]
fn every_native_form() {
    let forms: &[(&str, &[&str])] = &[
        ("all", &["all all"]),
        ("[size]", &["size"]),
        ("[tags]", &["tags whole-map"]),
        (r#"[tags["a.b"]]"#, &[r#"tags["a.b"]"#]),
        (
            r#"[b[0], c.0, d["0"], e[0].x]"#,
            &["b[0]", "c[0]", r#"d["0"]"#, "e[0].x"],
        ),
        (r#"["size", "tags[\"a\"]"]"#, &["size", r#"tags["a"]"#]),
        ("[\n a . b , /* c, */\n d [ 0 ],\n]", &["a.b", "d[0]"]),
        ("[]", &[]),
        (
            r#"[x, x, y, y.z, b[0], b["0"]]"#,
            &[
                "x",
                "x duplicate",
                "y",
                "y.z duplicate",
                "b[0]",
                r#"b["0"] duplicate"#,
            ],
        ),
        (
            "[tags.Name, metadata[0].labels.app, input.tags.Name]",
            &[
                "tags.Name ignores-nothing",
                "metadata[0].labels.app ignores-nothing",
                "input.tags.Name",
            ],
        ),
    ];

    for (list, expected) in forms {
        assert_eq!(audit("main.tf", &block(list)), *expected, "{list}");
    }

    for list in [
        r#""all""#,
        "[all]",
        r#"["all"]"#,
        r#"["*"]"#,
        "[a[*].b]",
        "[self.x]",
        "[(a)]",
        "[lower(a)]",
        "[null]",
        r#"["${x}"]"#,
        "null",
    ] {
        assert!(
            matches!(&audit("main.tf", &block(list))[..], [only] if only.ends_with(" rejected")),
            "{list}"
        );
    }
}

#[test]
fn every_json_form() {
    assert_eq!(in_json(json!("all")), ["all all"]);
    assert_eq!(
        in_json(json!(["size", "tags[\"a.b\"]", "b[0]"])),
        ["size", "tags[\"a.b\"]", "b[0]"]
    );

    for list in [
        json!(["b.0"]),
        json!(["all"]),
        json!(["*"]),
        json!(["${x}"]),
        json!("tags"),
    ] {
        assert!(
            matches!(&in_json(list.clone())[..], [only] if only.ends_with(" rejected")),
            "{list}"
        );
    }

    let repeated = r#"[{"resource": [{"a": {"//": "note", "b": [{"lifecycle": [{"ignore_changes": ["x"]}]}]},
                                      "a": {"c": {"//": "note", "lifecycle": {"ignore_changes": ["y"]}}}}]}]"#;
    assert_eq!(audit("main.tf.json", repeated), ["x", "y"]);
}

#[test]
fn comments_crlf_and_a_bom_change_no_count() {
    let text = block(
        "[\n      a, b, # Owner: the pipeline\n      # c,\n      tags[\"#1\"], // the scanner\n      d,\n    ]",
    ) + "/*\n"
        + &block("all")
        + "*/\n";
    for saved in [
        text.clone(),
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
    ] {
        let entries = listed(
            Stack::new().write("main.tf", saved),
            "",
            "attribute line owner",
        );
        assert_eq!(
            entries,
            [
                "a 4 the pipeline",
                "b 4 the pipeline",
                "tags[\"#1\"] 6 the scanner",
                "d 7"
            ]
        );
    }
}

#[test]
fn override_files_merge_as_terraform_does() {
    for (base, overriding, expected) in [
        ("[a]", "[b]", "b"),
        ("[a]", "[]", "a"),
        ("all", "[b]", "all"),
        ("[a]", "all", "all"),
    ] {
        let stack = Stack::new();
        assert_eq!(
            listed(
                stack
                    .write("main.tf", block(base))
                    .write("a_override.tf", block(overriding)),
                "",
                "attribute"
            ),
            [expected]
        );
    }
}

#[test]
fn a_tofu_file_replaces_its_twin_and_editors_leftovers_are_skipped() {
    let stack = Stack::with(&[]);
    for (name, list) in [
        ("main.tf", "[tf]"),
        ("main.tofu", "[tofu]"),
        (".hidden.tf", "[no]"),
        ("main.tf~", "[no]"),
        ("#main.tf#", "[no]"),
    ] {
        stack.write(name, block(list));
    }

    assert_eq!(listed(&stack, "", "attribute"), ["tofu"]);
    assert_eq!(
        listed(
            stack.amend(json!({"applyable": false})),
            "--plan plan.json",
            "attribute"
        ),
        ["tf"]
    );
}

#[test]
fn a_module_counts_once_a_call_and_once_in_a_repository() {
    let stack = Stack::new();
    stack.write("main.tf", "module \"x\" { source = \"./m\" }\nmodule \"y\" { source = \"./m\" }\nmodule \"far\" { source = \"some/far/aws\" }\n");
    stack
        .write("m/main.tf", block("[near]"))
        .write(".terraform/modules/far/main.tf", block("[far]"));
    stack
        .run("ignores")
        .exits(1)
        .says("module.far is not installed");

    stack.write(
        ".terraform/modules/modules.json",
        json!({"Modules": [{"Key": "far", "Dir": ".terraform/modules/far"}]}).to_string(),
    );
    assert_eq!(
        listed(&stack, "", "address file"),
        [
            "module.far.a.b .terraform/modules/far/main.tf",
            "module.x.a.b m/main.tf",
            "module.y.a.b m/main.tf"
        ]
    );

    stack.write(
        "cdktf.out/stacks/s/cdk.tf.json",
        r#"{"resource": {"a": {"b": {"lifecycle": {"ignore_changes": "all"}}}}}"#,
    );
    assert_eq!(
        listed(&stack, "--recursive", "file"),
        ["cdktf.out/stacks/s/cdk.tf.json", "m/main.tf"]
    );
    assert_eq!(
        stack.run("ignores --recursive --format json").json()["totals"],
        json!({"entries": 2, "resources": 2, "all": 1, "without_owner": 2})
    );
}

#[test]
fn a_plan_shows_what_each_entry_hides() {
    let stack = Stack::of_case("cases/aws-ecs-checkout");
    insta::assert_snapshot!(stack.run("ignores --plan plan.json").exits(0).out);
    assert_eq!(
        listed(
            &stack,
            "--plan plan.json --filter finding:hides-nothing",
            "attribute"
        ),
        ["tags[\"Release\"]"]
    );
}

#[test]
fn an_entry_that_holds_back_the_code_is_not_idle_and_a_typo_ignores_nothing() {
    let stack = Stack::with(&[resource(
        "a.b",
        json!({"count_wanted": 7}),
        json!({"count_wanted": 7}),
    )]);
    stack.write(
        "main.tf",
        block("[count_wanted, countWanted] # owner: scaling")
            .replace("  lifecycle", "  count_wanted = 2\n  lifecycle"),
    );
    assert_eq!(
        listed(&stack, "--plan plan.json", "attribute finding"),
        ["count_wanted", "countWanted ignores-nothing"]
    );
}

#[test]
fn a_dot_into_a_map_proves_nothing_ignored() {
    let live = json!({"tags": {"Name": "new"}});
    let stack =
        Stack::with(&[resource("a.b", live.clone(), live).state(json!({"tags": {"Name": "old"}}))]);
    stack
        .write("main.tf", block("[tags.Name]"))
        .run("check plan.json")
        .exits(2);
    stack
        .write("main.tf", block("[tags[\"Name\"]]"))
        .run("check plan.json")
        .exits(0);
}

#[test]
fn suggested_entries_are_spelled_as_terraform_honours_them() {
    let changed = |address: &str, at: fn(u32) -> serde_json::Value| resource(address, at(1), at(2));
    let rows = Stack::with(&[
        changed(
            "aws_security_group.a",
            |n| json!({"ingress": [{"to_port": n, "self": true}]}),
        ),
        changed(
            "kubernetes_manifest.a",
            |n| json!({"manifest": {"kind": "Pool", "spec": {"n": n, "on": true}}}),
        ),
        changed(
            "kubernetes_stateful_set.a",
            |n| json!({"spec": [{"replicas": n}]}),
        ),
        changed("unknown_type.a", |n| json!({"tags": {"Name": n}})),
    ])
    .run("plan.json --format json")
    .json();

    let entries: Vec<&str> = rows["rows"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row["ignore_changes"].as_str().unwrap())
        .collect();

    assert_eq!(
        entries,
        [
            "ingress",
            "manifest.spec.n",
            "spec[0].replicas",
            "tags[\"Name\"]"
        ]
    );
}
