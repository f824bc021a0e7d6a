//! `check --pull-request` and `record --pull-request`, on made-up plans in real repositories.

mod base_commit;
mod in_ci;
mod inside_values;
mod reverts;
mod unclear_bases;

use std::process::Command;

use serde_json::{Value, json};

use crate::support::*;

const CHECK: &str = "check plan.json --pull-request";
const AGAINST_MAIN: &str = "check plan.json --pull-request --base main";
const RECORD: &str = "record plan.json --pull-request";

fn git(stack: &Stack, arguments: &str) -> String {
    let output = Command::new("git")
        .args(["-c", "user.name=A", "-c", "user.email=a@example.com"])
        .args(["-c", "commit.gpgsign=false"])
        .args(shlex::split(arguments).unwrap())
        .current_dir(stack.path(""))
        .output();
    Ran::of(output.unwrap()).exits(0).out.trim().to_owned()
}

fn commit(stack: &Stack) {
    git(stack, "add --all");
    git(stack, "commit --quiet --allow-empty --message change");
}

/// Makes what the stack has now the branch `main`, and starts another.
fn branch_off(stack: &Stack) {
    stack.write(".gitignore", "plan.json\nplans\nresults\n.terraform\n");
    git(stack, "init --quiet --initial-branch main");
    commit(stack);
    git(stack, "switch --quiet --create change");
}

/// A repository whose `main` has these files.
fn repository(files: &[(&str, &str)]) -> Stack {
    let stack = Stack::new();
    for (name, content) in files {
        stack.write(name, content);
    }
    branch_off(&stack);
    stack
}

fn size(live: u32, planned: u32) -> Resource {
    resource("a.b", json!({"size": live}), json!({"size": planned}))
}

fn with_variables(stack: &Stack, variables: Value) {
    let variables = variables.as_object().unwrap().iter();
    let variables = variables.map(|(name, value)| (name.clone(), json!({"value": value})));
    stack.amend(json!({"variables": Value::Object(variables.collect())}));
}

/// Each row's name, part and precedent, and `fails` if it does.
#[track_caller]
fn parts(stack: &Stack, arguments: &str) -> Vec<String> {
    let ran = stack.run(&format!("{arguments} --format json"));
    assert_ne!(ran.code, 1, "{}", ran.all());

    let describe = |row: &Value| {
        let keys = ["stack", "address", "attribute", "pull_request", "precedent"];
        let mut words = Vec::from_iter(keys.iter().filter_map(|key| row[key].as_str()));
        if row["fails"].is_array() {
            words.push("fails");
        }
        words.retain(|word| !word.is_empty());
        words.join(" ")
    };
    let rows: Vec<String> = ran.json()["rows"]
        .as_array()
        .unwrap()
        .iter()
        .map(describe)
        .collect();
    assert_eq!(ran.code == 2, rows.iter().any(|row| row.ends_with("fails")));
    rows
}

#[track_caller]
fn against_main(stack: &Stack) -> Vec<String> {
    parts(stack, &format!("{CHECK} --base main"))
}

/// The parts of the rows of one resource whose body the pull request changes.
#[track_caller]
fn after_editing(before: &str, now: &str, live: Value, planned: Value) -> Vec<String> {
    let stack = repository(&[("main.tf", &resource_a_b(before))]);
    stack.write("main.tf", resource_a_b(now));
    stack.plan(&[resource("a.b", live, planned)]);

    let shorten = |row: String| {
        let row = row.replace(" also-undone same-at-base fails", " older");
        row.replace("a.b ", "").replace(" this-change", " new")
    };
    against_main(&stack).into_iter().map(shorten).collect()
}

#[test]
fn a_change_passes_and_the_report_says_what_it_rests_on() {
    let stack = Stack::with(&[
        size(1, 2),
        resource("a.new", json!(null), json!({"size": 1})),
    ]);

    assert_eq!(
        parts(&stack, CHECK),
        ["a.new this-change", "a.b size this-change"]
    );
    stack.run(CHECK).exits(0).says("rests on the record alone");
    stack.run("check plan.json").exits(2);
}

#[test]
fn drift_that_apply_would_undo_passes_only_as_revert() {
    // The second is drift and a change of the code, on one attribute.
    for planned in [10, 20] {
        let stack = Stack::with(&[size(80, planned).state(json!({"size": 10}))]);
        assert_eq!(parts(&stack, CHECK), ["a.b size also-undone drifted fails"]);

        stack.run(RECORD).exits(0);
        for decision in ["accept --note sale", "code", "ignore --owner ops"] {
            stack
                .run(&format!("decide a.b size --as {decision}"))
                .exits(0);
            stack.run(CHECK).exits(2);
        }
        stack.run("decide a.b size --as revert").exits(0);
        assert_eq!(parts(&stack, CHECK), ["a.b size also-undone drifted"]);

        stack.plan(&[size(90, planned).state(json!({"size": 10}))]);
        stack.run(CHECK).exits(2);
    }
}

#[test]
fn a_standing_rule_lets_nothing_be_undone_or_lost() {
    let gone = resource("a.old", json!({"size": 1}), json!(null));
    let stack = Stack::with(&[size(80, 10).state(json!({"size": 10})), gone]);
    stack.write(
        "tftriage.toml",
        "[[accept]]\naddress = \"*\"\nreason = \"all\"\n",
    );

    let expected = ["a.old destroys fails", "a.b size also-undone drifted fails"];
    assert_eq!(parts(&stack, CHECK), expected);
}

#[test]
fn drift_that_apply_leaves_alone_is_shown_and_passes() {
    let stack = Stack::with(&[size(80, 80).state(json!({"size": 10}))]);
    assert_eq!(parts(&stack, CHECK), ["a.b size left-alone drifted"]);
}

#[test]
fn the_record_remembers_an_edit_that_a_refresh_has_hidden() {
    let stack = Stack::with(&[size(80, 10).state(json!({"size": 10}))]);
    stack.run("record plan.json").exits(0);

    for planned in [10, 20] {
        stack.plan(&[size(80, planned)]);
        assert_eq!(
            parts(&stack, CHECK),
            ["a.b size also-undone recorded fails"]
        );
    }
}

#[test]
fn a_recorded_key_counts_when_all_of_its_map_goes() {
    let tags = |tags| json!({"tags": tags});
    let stack = Stack::with(&[resource(
        "a.b",
        tags(json!({"x": "2"})),
        tags(json!({"x": "1"})),
    )]);
    stack.run("record plan.json").exits(0);

    stack.plan(&[resource("a.b", tags(json!({"x": "2"})), tags(json!(null)))]);
    stack.run(CHECK).exits(2);
}

#[test]
fn a_line_that_is_history_does_not_stop_a_later_change() {
    let stack = Stack::with(&[size(80, 10).state(json!({"size": 10}))]);
    stack.run("record plan.json").exits(0);
    stack.run("decide a.b --as revert").exits(0);

    // It was applied, and nobody has recorded since.
    assert_eq!(
        parts(stack.plan(&[size(10, 20)]), CHECK),
        ["a.b size this-change"]
    );

    stack
        .plan(&[size(10, 10)])
        .run("record plan.json")
        .says("resolved");
    assert_eq!(
        parts(stack.plan(&[size(10, 20)]), CHECK),
        ["a.b size this-change"]
    );

    // The very same edit is back, and its old decision does not count.
    let expected = ["a.b size also-undone recorded fails"];
    assert_eq!(parts(stack.plan(&[size(80, 10)]), CHECK), expected);
}

#[test]
fn an_old_diff_of_spelling_alone_stops_nothing() {
    let spelled = |live, planned| resource("a.b", json!({"x": live}), json!({"x": planned}));

    for (live, planned, exit) in [("1Gi", "1024Mi", 0), ("Admin", "admin", 2)] {
        let stack = Stack::with(&[spelled(live, planned)]);
        stack.run("record plan.json").exits(0);
        stack.run(CHECK).exits(exit);
    }
}

#[test]
fn a_loss_passes_this_gate_alone_once_it_is_accepted_with_a_note() {
    let destroyed = resource("a.b", json!({"size": 1}), json!(null));

    for loss in [destroyed, size(1, 2).replaced(json!([["size"]]))] {
        let stack = Stack::with(&[loss]);
        stack.run(RECORD).exits(0);
        stack
            .run("decide a.b --as accept")
            .exits(1)
            .says("needs a note");
        stack
            .edit("triage.tsv", "open\t", "open\taccept")
            .run(CHECK)
            .exits(2);
        stack.run("decide a.b --as revert").exits(0);
        stack.run(CHECK).exits(2);

        stack.run("decide a.b --as accept --note retired").exits(0);
        stack.run(CHECK).exits(0);
        for other in [
            "",
            "--fail-on destroy",
            "--pull-request --strict",
            "--pull-request --fail-on destroy",
        ] {
            stack.run(&format!("check plan.json {other}")).exits(2);
        }
    }
}

#[test]
fn a_pattern_does_not_accept_a_loss_along_with_other_rows() {
    let stack = Stack::with(&[
        size(1, 2),
        resource("a.old", json!({"size": 1}), json!(null)),
    ]);
    stack.run("record plan.json").exits(0);

    stack
        .run("decide '*' --as accept --note fine")
        .exits(0)
        .says("only by its own address");
    assert_eq!(stack.recorded("address decision"), ["a.b accept", "a.old"]);

    stack
        .run("decide --filter impact:destroy --as accept --note retired")
        .exits(0);
    assert_eq!(
        stack.recorded("address decision"),
        ["a.b accept", "a.old accept"]
    );
}

#[test]
fn record_adds_the_failing_rows_and_touches_no_other_line() {
    let stack = Stack::with(&[sized("a.earlier", 5), sized("a.decided", 5)]);
    stack.run("record plan.json").exits(0);
    stack
        .run("decide a.decided --as accept --note kept")
        .exits(0);
    let before = stack.read("triage.tsv");

    let edited = sized("a.edited", 80).state(json!({"size": 1}));
    let gone = resource("a.old", json!({"size": 1}), json!(null));
    stack
        .plan(&[size(1, 2), edited, gone])
        .run(RECORD)
        .exits(0)
        .says("2 new;");

    assert_eq!(
        stack.recorded("address"),
        ["a.decided", "a.earlier", "a.edited", "a.old"]
    );
    let after = stack.read("triage.tsv");
    assert!(before.lines().all(|line| after.contains(line)), "{after}");
    stack.run(RECORD).exits(0).says("unchanged");
}

#[test]
fn an_effect_goes_with_its_cause() {
    let cause = |live: u32| {
        resource(
            "a.b",
            json!({"size": live, "version": 1}),
            json!({"size": 2}),
        )
        .change("after_unknown", json!({"version": true}))
    };
    let effect =
        resource("a.c", json!({"of": 1}), json!({})).change("after_unknown", json!({"of": true}));
    let stack = Stack::with(&[cause(1), effect.clone()]);
    stack.write(
        "main.tf",
        resource_a_b("size = 2") + "resource \"a\" \"c\" { of = a.b.version }\n",
    );
    let expected = [
        "a.b size this-change",
        "a.b version this-change",
        "a.c of this-change",
    ];
    assert_eq!(parts(&stack, CHECK), expected);

    stack.plan(&[cause(80).state(json!({"size": 2, "version": 1})), effect]);
    let expected = [
        "a.b size also-undone drifted fails",
        "a.b version also-undone",
        "a.c of also-undone",
    ];
    assert_eq!(parts(&stack, CHECK), expected);

    stack.run(RECORD).exits(0);
    stack.run("decide a.b --as revert").exits(0);
    stack.run(CHECK).exits(0);
}

#[test]
fn an_object_that_was_deleted_by_hand_is_not_this_changes() {
    let stack = repository(&[("main.tf", &resource_a_b("count = 1"))]);
    stack.write("main.tf", resource_a_b("count = 2"));
    let create = |address| resource(address, json!(null), json!({"size": 1}));

    stack.plan(&[create("a.b[0]").state(json!({"size": 1})), create("a.b[1]")]);
    assert_eq!(
        parts(&stack, CHECK),
        ["a.b[0] also-undone drifted fails", "a.b[1] this-change"]
    );

    stack.plan(&[create("a.b[0]"), create("a.b[1]")]);
    assert_eq!(
        against_main(&stack),
        [
            "a.b[0] also-undone same-at-base fails",
            "a.b[1] this-change"
        ]
    );
}

#[test]
fn a_plan_that_cannot_show_drift_gives_no_verdict() {
    let stack = Stack::with(&[size(1, 2)]);
    stack
        .run("check --no-refresh-plan plan.json --pull-request")
        .exits(1);
    stack.amend(json!({"errored": true})).run(CHECK).exits(1);

    stack.plan(&[size(1, 2).change("actions", json!(["vanish"]))]);
    stack.run(CHECK).exits(1).says("does not know");
}

fn secret(live: Value, planned: Value) -> Resource {
    resource("a.b", json!({"data": live}), json!({"data": planned}))
        .change("before_sensitive", json!({"data": true}))
        .change("after_sensitive", json!({"data": true}))
}

#[test]
fn a_line_that_the_base_has_caught_up_with_is_history() {
    let stack = Stack::with(&[size(80, 10).state(json!({"size": 10}))]);
    stack
        .write("main.tf", resource_a_b("size = 10"))
        .run("record plan.json")
        .exits(0);
    stack.run("decide a.b --as code").exits(0);
    branch_off(stack.write("main.tf", resource_a_b("size = 80")));
    stack.write("main.tf", resource_a_b("size = 90"));

    assert_eq!(
        against_main(stack.plan(&[size(80, 90)])),
        ["a.b size this-change"]
    );
    assert_eq!(
        against_main(stack.plan(&[size(70, 90)])),
        ["a.b size also-undone recorded fails"]
    );
}

#[test]
fn the_base_is_read_with_its_own_declaration() {
    let main = resource_a_b("size = var.size\npool = 10") + "variable \"size\" { default = 1 }\n";
    let small = "var_files = [\"small.tfvars\"]";
    let large = "var_files = [\"large.tfvars\"]";
    let by_env = |size| format!("env = {{ TF_VAR_size = \"{size}\" }}");

    for (name, before, now) in [
        ("p", "", large),
        ("p", small, large),
        ("old", small, large),
        ("p", &by_env(1), &by_env(2)),
    ] {
        let stack = repository(&[
            ("main.tf", &main),
            ("small.tfvars", "size = 1\n"),
            (
                "tftriage.toml",
                &format!("[[stack]]\nname = \"{name}\"\n{before}\n"),
            ),
        ]);
        stack.write("large.tfvars", "size = 2\n");
        stack.write("tftriage.toml", format!("[[stack]]\nname = \"p\"\n{now}\n"));
        stack.plan(&[resource(
            "a.b",
            json!({"size": 1, "pool": 80}),
            json!({"size": 2, "pool": 10}),
        )]);
        with_variables(&stack, json!({"size": 2}));

        let expected = [
            "a.b pool also-undone same-at-base fails",
            "a.b size this-change",
        ];
        assert_eq!(against_main(&stack), expected, "{before} to {now}");
    }
}

#[test]
fn a_stack_that_the_change_declares_has_no_base() {
    let dev = "[[stack]]\nname = \"dev\"\n";
    let stack = repository(&[
        ("main.tf", &resource_a_b("size = 1")),
        ("tftriage.toml", dev),
    ]);
    stack.write(
        "tftriage.toml",
        format!("{dev}[[stack]]\nname = \"new\"\nworkspace = \"new\"\n"),
    );
    stack.plan(&[resource("a.b", json!(null), json!({"size": 1}))]);

    let check = |name| stack.run(&format!("{CHECK} --base main --stack {name}"));
    check("new").exits(0).says("new in the pull request");
    check("dev").exits(2);
}

#[test]
fn a_branch_that_is_behind_in_this_stack_is_told_to_merge() {
    let stack = repository(&[("app/main.tf", &resource_a_b("size = 1"))]);
    commit(stack.plan(&[size(2, 1)]));
    let check_after_main_changes = |file| {
        git(&stack, "switch --quiet main");
        commit(stack.write(file, resource_a_b("size = 2")));
        git(&stack, "switch --quiet change");
        stack.run(&format!("{CHECK} --base main --dir app"))
    };

    check_after_main_changes("other/main.tf")
        .exits(2)
        .says("--as revert")
        .hides("behind");
    check_after_main_changes("app/main.tf")
        .exits(2)
        .says("git merge main")
        .hides("revert");
}

#[test]
fn an_estates_advice_keeps_the_gate_and_names_files_from_the_top() {
    let stack = repository(&[
        ("tftriage.toml", "[[stack]]\ndir = \"live/*\"\n"),
        ("live/a/main.tf", &resource_a_b("size = 1")),
        ("live/b/main.tf", &resource_a_b("size = 1")),
    ]);
    let plan = stack.plan(&[size(2, 1)]).read("plan.json");
    stack
        .write("plans/live/a/plan.json", &plan)
        .write("plans/live/b/plan.json", &plan);
    let check = |format| {
        stack.run(&format!(
            "check plans --pull-request --base main --format {format}"
        ))
    };

    let base = git(&stack, "rev-parse main");
    check("table").says(&format!(
        "tftriage check --pull-request --base {base} --stack live/a plans"
    ));
    check("markdown")
        .says("live/b/main.tf:2")
        .says("tftriage decide --stack live/b a.b size --as revert");
    check("html")
        .says("In live/a, check failed: apply would also undo 1 live value.")
        .says(r#""barred":["accept"]"#);
}

#[test]
fn an_object_that_is_gone_has_no_live_value_to_keep() {
    let stack = repository(&[("main.tf", &resource_a_b("size = 1"))]);
    stack.plan(&[resource("a.b", json!(null), json!({"size": 1}))]);

    let ran = stack.run(&format!("{CHECK} --base main"));
    ran.exits(2)
        .says("take it out of the code")
        .hides("put the live value");
}
