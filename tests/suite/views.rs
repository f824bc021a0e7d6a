//! A report answers its reader's question, in plain words.

use jiff::ToSpan;
use serde_json::json;

use crate::support::*;

fn in_days(days: i64) -> String {
    let today = jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now());
    (today.date() + days.days()).to_string()
}

#[track_caller]
fn assert_in_order(text: &str, phrases: &[&str]) {
    let mut rest = text;
    for phrase in phrases {
        match rest.split_once(phrase) {
            Some((_, after)) => rest = after,
            None => panic!("no `{phrase}` in its place in:\n{text}"),
        }
    }
}

/// A record from an earlier day, and a plan with a row of each age.
fn a_night_with_news() -> Stack {
    let old = [
        sized("a.known", 2),
        sized("a.moved_on", 3),
        sized("a.expiring", 4),
        sized("a.accepted", 5),
    ];
    let stack = Stack::with(&old);
    stack.run("record plan.json").exits(0);

    let record = stack.read("triage.tsv").replace(&in_days(0), "2020-02-03");
    stack.write("triage.tsv", &record);
    for (address, days) in [("a.expiring", 14), ("a.accepted", 15)] {
        let until = in_days(days);
        let command = format!("decide {address} --as accept --note sale --until {until}");
        stack.run(&command).exits(0);
    }

    stack.plan(&[
        sized("a.known", 2),
        sized("a.moved_on", 30),
        sized("a.expiring", 4),
        sized("a.accepted", 5),
        sized("z.tonight", 6),
    ]);
    stack
}

#[test]
fn with_a_record_the_new_comes_first_and_the_known_has_its_date() {
    let stack = a_night_with_news();

    for command in ["plan.json", "check plan.json"] {
        for format in ["table", "markdown"] {
            let out = stack.run(&format!("{command} --format {format}")).out;
            assert_in_order(
                &out,
                &[
                    "1 new difference, 1 changed and",
                    "New",
                    "z.tonight",
                    "Changed",
                    "a.moved_on",
                    "expire within two weeks",
                    "a.expiring",
                    "Known",
                    "a.known",
                    "since 2020-02-03",
                    "Accepted, but apply would reset",
                    "accept does not protect",
                    "a.accepted",
                ],
            );
            assert!(!out.contains("<details>"), "{out}");
        }
    }

    let annotations = stack.run("check plan.json --format github").out;
    assert_in_order(&annotations, &["z.tonight", "a.moved_on", "a.known"]);
}

#[test]
fn a_row_is_counted_once_however_many_kinds_it_fails() {
    Stack::of_case("example/settled")
        .run("check plan.json --strict")
        .exits(2)
        .says("Check failed: 1 known difference.")
        .says("fails pending and drift");
}

#[test]
fn a_clean_comment_is_the_marker_and_one_line() {
    let out = run_in(&testdata("inputs"), "check clean.json --format markdown").out;
    assert_eq!(
        out,
        "<!-- tftriage -->\nCheck passed: nothing to apply and no drift.\n"
    );
}

#[test]
fn a_comment_has_no_path_of_the_machine_that_made_it() {
    let stack = Stack::with(&[sized("a.b", 2)]);
    stack.write("app/main.tf", "resource \"a\" \"b\" {\n  size = 1\n}\n");
    let top = stack.path("").canonicalize().unwrap().display().to_string();

    stack
        .run(&format!(
            "check {top}/plan.json --dir {top}/app --format markdown"
        ))
        .exits(2)
        .says("tftriage record --dir app")
        .hides(&top);
}

#[test]
fn an_import_that_would_be_destroyed_is_shouted_in_every_format_for_people() {
    let case = testdata("cases/k8s-import-destroys");

    for command in ["plan.json", "check plan.json --fail-on destroy"] {
        for format in ["table", "markdown", "github"] {
            run_in(&case, &format!("{command} --format {format}"))
                .says("BEING IMPORTED WOULD BE DESTROYED");
        }
    }
}

#[test]
fn the_first_ten_annotations_are_the_worst_and_are_not_copies() {
    let mut changes: Vec<Resource> = (0..20)
        .map(|index| sized(&format!("a.copy[{index}]"), 2))
        .collect();
    changes.push(sized("y.other", 3));
    changes.push(sized("z.doomed", 2).replaced(json!([["size"]])));

    let out = Stack::with(&changes)
        .run("check plan.json --format github")
        .out;
    let errors: Vec<&str> = out
        .lines()
        .filter(|line| line.starts_with("::error"))
        .collect();
    assert_in_order(&errors[..3].concat(), &["z.doomed", "a.copy[0]", "y.other"]);
    assert_eq!(errors.len(), 22);
}

#[test]
fn a_pull_requests_own_change_is_apart_from_what_it_would_undo() {
    let stack = Stack::with(&[sized("a.by_hand", 80)]);
    stack.run("record plan.json").exits(0);
    stack.plan(&[
        sized("a.by_hand", 80),
        sized("a.bumped", 2),
        sized("z.doomed", 3).replaced(json!([["size"]])),
    ]);

    for format in ["table", "markdown"] {
        let ran = stack.run(&format!("check plan.json --pull-request --format {format}"));
        assert_in_order(
            &ran.exits(2).hides("mistake").out,
            &[
                "Apply would replace or destroy",
                "z.doomed",
                "What this change does",
                "a.bumped",
                "What its apply would also undo",
                "a.by_hand",
                "record --pull-request",
                "--as revert",
            ],
        );
    }
}

/// The `fix` commands among the next steps, after the triage and after `check`.
#[track_caller]
fn assert_offers(stack: &Stack, expected: &[&str]) {
    for (command, code) in [("plan.json", 0), ("check plan.json", 2)] {
        let out = stack.run(command).exits(code).out;
        let offered = out.lines().filter(|line| line.starts_with("tftriage fix"));
        assert_eq!(Vec::from_iter(offered), expected, "{out}");
    }
}

#[test]
fn next_offers_fix_all_where_plain_fix_would_do_nothing() {
    let stack = Stack::with(&[sized("a.b", 2)]);
    stack.write("main.tf", resource_a_b("size = 1"));
    assert_offers(&stack, &["tftriage fix --all plan.json"]);
    stack.run("fix --all plan.json").exits(0).says("size = 2");

    stack.run("record plan.json").exits(0);
    stack.run("decide a.b --as code").exits(0);
    assert_offers(&stack, &["tftriage fix plan.json"]);
}

#[test]
fn next_offers_plain_fix_for_a_value_that_nobody_typed() {
    let stack = Stack::with(&[sized("a.b", 2)]);
    stack.write("main.tf", resource_a_b(""));
    assert_offers(&stack, &["tftriage fix plan.json"]);
}

#[test]
fn next_offers_no_fix_where_none_would_do_anything() {
    let edited = Stack::with(&[sized("a.b", 2).state(json!({"size": 1}))]);
    edited.write("main.tf", resource_a_b("size = 1"));
    assert_offers(&edited, &[]);

    let only_likely_renamed = Stack::with(&[
        resource("a.old", json!({"name": "x", "size": 2}), json!(null)),
        resource("a.b", json!(null), json!({"name": "x", "size": 1})),
    ]);
    only_likely_renamed.write("main.tf", resource_a_b(""));
    assert_offers(&only_likely_renamed, &[]);
}

#[test]
fn a_pull_request_says_changed_outside_terraform_only_of_drift() {
    let check = |change: Resource| {
        let stack = Stack::with(&[change]);
        stack.run("record plan.json").exits(0);
        stack.run("check plan.json --pull-request").exits(0)
    };
    let object = || unchanged("a.b", json!({"size": 1}));

    check(object().entry("previous_address", "a.old"))
        .says("Bookkeeping")
        .hides("outside Terraform");
    check(object().state(json!({"size": 2}))).says("Changed outside Terraform");
}

#[test]
fn a_row_in_a_list_names_its_element_where_the_position_would_not_tell() {
    let container = |image: &str, size: &str| json!({"container": [{"name": "api", "image": image, "env": [{"name": "POOL_SIZE", "value": size}]}]});
    let stack = Stack::with(&[resource(
        "a.b",
        container("api:1", "80"),
        container("api:2", "10"),
    )]);

    stack
        .run("plan.json")
        .says("container[0].env[0].value (POOL_SIZE)")
        .hides("(api)");
    for format in ["markdown", "github", "html", "json"] {
        stack
            .run(&format!("plan.json --format {format}"))
            .says("POOL_SIZE");
    }
}

#[test]
fn rows_with_one_diagnosis_say_each_next_move_once() {
    let mut changes = Vec::new();
    for (name, values) in [
        ("a", json!({"name": "orders"})),
        ("b", json!({"name": "users"})),
        ("c", json!({"size": 30, "tier": "fast", "zone": "b"})),
    ] {
        let null = serde_json::Value::Null;
        changes.push(resource(
            &format!("t_{name}.old"),
            values.clone(),
            null.clone(),
        ));
        changes.push(resource(&format!("t_{name}.new"), null, values));
    }

    let ran = Stack::with(&changes).run("plan.json --filter impact:destroy");
    let table = &ran.exits(0).says("t_b.new").says("Likely renamed").out;
    assert_eq!(
        table.matches("which tftriage fix writes").count(),
        1,
        "{table}"
    );
}
