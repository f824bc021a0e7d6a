//! `check --pull-request` and `record --pull-request`, on made-up plans in real repositories.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::*;

const CHECK: &str = "check plan.json --pull-request";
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

fn code(body: &str) -> String {
    format!("resource \"a\" \"b\" {{\n{body}\n}}\n")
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
    let stack = repository(&[("main.tf", &code(before))]);
    stack.write("main.tf", code(now));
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
        code("size = 2") + "resource \"a\" \"c\" { of = a.b.version }\n",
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
    let stack = repository(&[("main.tf", &code("count = 1"))]);
    stack.write("main.tf", code("count = 2"));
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

#[test]
fn the_base_commit_shows_an_edit_that_nobody_recorded() {
    let stack = repository(&[("main.tf", &code("image = 1\nsize = 10"))]);
    stack.edit("main.tf", "image = 1", "image = 2");
    stack.plan(&[resource(
        "a.b",
        json!({"image": 1, "size": 80}),
        json!({"image": 2, "size": 10}),
    )]);
    let untouched = || {
        (
            git(&stack, "--no-optional-locks status --short"),
            std::fs::read(stack.path(".git/index")).unwrap(),
        )
    };
    let before = untouched();

    let expected = [
        "a.b image this-change",
        "a.b size also-undone same-at-base fails",
    ];
    assert_eq!(against_main(&stack), expected);
    assert_eq!(untouched(), before);

    let result = stack
        .run(&format!("{CHECK} --base main --format json"))
        .json();
    assert_eq!(
        result["stacks"][0]["check"]["base_commit"],
        git(&stack, "rev-parse main")
    );
    stack
        .run(&format!("{CHECK} --base main"))
        .says(&git(&stack, "rev-parse main")[..10]);
    stack.run(CHECK).exits(0);

    stack.run(&format!("{RECORD} --base main")).exits(0);
    assert_eq!(stack.recorded("attribute"), ["size"]);
    stack.run("decide a.b size --as revert").exits(0);
    stack.run(&format!("{CHECK} --base main")).exits(0);
}

#[test]
fn a_loss_says_whether_the_change_asked_for_it() {
    let stack = repository(&[(
        "main.tf",
        &(code("size = 10") + "resource \"a\" \"old\" {}\n"),
    )]);
    let gone = |address| resource(address, json!({"size": 1}), json!(null));
    stack.write("main.tf", code("size = 10"));
    stack.plan(&[
        size(80, 10).replaced(json!([["size"]])),
        gone("a.old"),
        gone("a.older"),
    ]);

    let expected = [
        "a.b size destroys same-at-base fails",
        "a.old destroys fails",
        "a.older destroys same-at-base fails",
    ];
    assert_eq!(against_main(&stack), expected);
    stack.run(RECORD).exits(0);
    assert_eq!(against_main(&stack), expected);
}

#[test]
fn what_neither_commit_sets_is_older_and_what_one_takes_out_is_new() {
    let rows = after_editing(
        "legacy = true\ntags = { a = \"1\", b = \"2\" }",
        "tags = { a = \"1\", c = \"3\" }",
        json!({"legacy": true, "guard": true, "tags": {"a": "1", "b": "2", "hand": "x"}}),
        json!({"legacy": null, "guard": false, "tags": {"a": "1", "c": "3"}}),
    );
    assert_eq!(
        rows,
        [
            "guard older",
            "legacy new",
            "tags.b new",
            "tags.c new",
            "tags.hand older"
        ]
    );
}

#[test]
fn elements_are_followed_wherever_they_have_moved() {
    let blocks = |all: &[(&str, u32)]| {
        let block = |(name, value): &(&str, u32)| {
            format!("env {{\nname = \"{name}\"\nvalue = {value}\n}}\n")
        };
        all.iter().map(block).collect::<String>()
    };
    let object = |all: &[(&str, u32)]| json!({"env": Vec::from_iter(all.iter().map(|(name, value)| json!({"name": name, "value": value})))});
    let before = [("A", 1), ("B", 2), ("OLD", 3), ("LOST", 4)];
    let live = [("A", 80), ("B", 2), ("OLD", 3), ("HAND", 5)];
    let now = [("NEW", 0), ("A", 1), ("B", 9), ("LOST", 4)];

    let mut rows = after_editing(&blocks(&before), &blocks(&now), object(&live), object(&now));
    rows.sort();
    let expected = [
        "env[+0] new",
        "env[+1] older",
        "env[0].value older",
        "env[1].value new",
        "env[2] new",
        "env[3] older",
    ];
    assert_eq!(rows, expected);
}

#[test]
fn a_block_that_the_change_adds_or_takes_out_is_its_own() {
    let (with, without) = (json!({"log": [{"days": 7}]}), json!({"log": []}));
    let block = "log {\ndays = 7\n}";

    assert_eq!(
        after_editing(block, "", with.clone(), without.clone()),
        ["log[0] new"]
    );
    assert_eq!(
        after_editing("", block, without.clone(), with.clone()),
        ["log[+0] new"]
    );
    assert_eq!(
        after_editing("", "", with.clone(), without.clone()),
        ["log[0] older"]
    );
    assert_eq!(
        after_editing(block, block, without, with),
        ["log[+0] older"]
    );
}

#[test]
fn to_rewrite_a_value_is_not_to_change_it() {
    let rows = after_editing(
        "size = 10\nmemory = \"1024Mi\"",
        "size = 2 * 5\nmemory = \"1Gi\"",
        json!({"size": 80, "memory": "4Gi"}),
        json!({"size": 10, "memory": "1Gi"}),
    );
    assert_eq!(rows, ["memory older", "size older"]);
}

#[test]
fn a_change_reaches_its_rows_through_files_modules_and_other_resources() {
    let root = "variable \"size\" {}\n\
                resource \"a\" \"first\" { size = var.size }\n\
                module \"m\" {\n source = \"../module\"\n size = a.first.size\n}\n";
    let module = format!(
        "variable \"size\" {{}}\n{}",
        code("size = var.size\nzone = yamldecode(file(\"${path.module}/z.yaml\")).zone\npool = 10")
    );
    let stack = repository(&[
        ("app/main.tf", root),
        ("app/prod.tfvars", "size = 1\n"),
        ("module/main.tf", &module),
        ("module/z.yaml", "zone: a\n"),
    ]);
    stack
        .write("app/prod.tfvars", "size = 2\n")
        .write("module/z.yaml", "zone: b\n");
    stack.plan(&[
        resource("a.first", json!({"size": 1}), json!({"size": 2})),
        resource(
            "module.m.a.b",
            json!({"size": 1, "zone": "a", "pool": 80}),
            json!({"size": 2, "zone": "b", "pool": 10}),
        ),
    ]);
    with_variables(&stack, json!({"size": 2}));

    let check = format!("{CHECK} --base main --dir app");
    let expected = [
        "a.first size this-change",
        "module.m.a.b pool also-undone same-at-base fails",
        "module.m.a.b size this-change",
        "module.m.a.b zone this-change",
    ];
    assert_eq!(parts(&stack, &check), expected);
    stack.run(&check).exits(2).hides("worked out");
}

#[test]
fn a_variable_file_that_no_commit_has_is_no_part_of_the_change() {
    let stack = repository(&[(
        "main.tf",
        &(code("size = var.size") + "variable \"size\" { default = 1 }\n"),
    )]);
    stack
        .write("job.auto.tfvars", "size = 10\n")
        .plan(&[size(80, 10)]);
    with_variables(&stack, json!({"size": 10}));

    assert_eq!(
        against_main(&stack),
        ["a.b size also-undone same-at-base fails"]
    );
}

#[test]
fn a_terragrunt_unit_is_read_with_the_base_commits_inputs() {
    let module = format!(
        "variable \"size\" {{}}\nvariable \"pool\" {{}}\n{}",
        code("size = var.size\npool = var.pool")
    );
    let unit = "include \"root\" { path = find_in_parent_folders(\"root.hcl\") }\n\
                terraform { source = \"../../module\" }\ninputs = { pool = 10 }\n";
    let stack = repository(&[
        ("module/main.tf", &module),
        ("live/root.hcl", "inputs = { size = 1 }\n"),
        ("live/api/terragrunt.hcl", unit),
    ]);
    stack.write("live/root.hcl", "inputs = { size = 2 }\n");
    stack.plan(&[resource(
        "a.b",
        json!({"size": "1", "pool": "80"}),
        json!({"size": "2", "pool": "10"}),
    )]);
    with_variables(&stack, json!({"size": "2", "pool": "10"}));

    let expected = [
        "a.b pool also-undone same-at-base fails",
        "a.b size this-change",
    ];
    assert_eq!(
        parts(&stack, &format!("{CHECK} --base main --dir live/api")),
        expected
    );
}

#[test]
fn a_moved_resource_is_compared_with_its_old_block() {
    let stack = repository(&[("main.tf", "resource \"a\" \"old\" { size = 10 }\n")]);
    stack.write(
        "main.tf",
        code("size = 10") + "resource \"a\" \"old\" { size = 1 }\n",
    );
    let successor = resource("a.old", json!(null), json!({"size": 1}));
    stack.plan(&[size(80, 10).entry("previous_address", "a.old"), successor]);

    let expected = [
        "a.old this-change",
        "a.b size also-undone same-at-base fails",
        "a.b this-change",
    ];
    assert_eq!(against_main(&stack), expected);
}

#[test]
fn a_providers_default_tags_are_code_too() {
    let with_team = |team: &str| {
        format!(
            "provider \"a\" {{\ndefault_tags {{\ntags = {{ team = \"{team}\", env = \"prod\" }}\n}}\n}}\n{}",
            code("")
        )
    };
    let tags = |team, env| json!({"tags": {}, "tags_all": {"team": team, "env": env}});
    let stack = repository(&[("main.tf", &with_team("red"))]);
    stack.write("main.tf", with_team("blue"));
    stack.plan(&[resource("a.b", tags("red", "test"), tags("blue", "prod"))]);

    let expected = [
        "a.b tags_all.env also-undone same-at-base fails",
        "a.b tags_all.team this-change",
    ];
    assert_eq!(against_main(&stack), expected);
}

#[test]
fn what_cannot_be_evaluated_is_no_evidence_and_is_named() {
    let archive = "data \"archive_file\" \"z\" { source_dir = \"src\" }\n";
    let stack = repository(&[(
        "main.tf",
        &(code("hash = data.archive_file.z.output_md5") + archive),
    )]);
    stack.plan(&[resource(
        "a.b",
        json!({"hash": "one"}),
        json!({"hash": "two"}),
    )]);
    let read =
        json!({"address": "data.archive_file.z", "mode": "data", "values": {"output_md5": "two"}});
    stack.amend(json!({"prior_state": {"values": {"root_module": {"resources": [read]}}}}));

    let check = format!("{CHECK} --base main");
    stack
        .run(&check)
        .exits(0)
        .says("cannot be worked out for a.b hash");

    let stack = repository(&[("main.tf", "resource {{{")]);
    stack
        .write("main.tf", code("size = 10"))
        .plan(&[size(80, 10)]);
    stack.run(&check).exits(0).says("rests on the record alone");
}

#[test]
fn todays_version_of_a_module_does_not_stand_for_the_bases() {
    let call = |version: &str| {
        format!("module \"m\" {{\nsource = \"acme/m/a\"\nversion = \"~> {version}\"\n}}\n")
    };
    let manifest = json!({"Modules": [{"Key": "m", "Source": "acme/m/a", "Version": "2.0.0", "Dir": ".terraform/modules/m"}]});
    let stack = repository(&[
        ("main.tf", &call("2.0")),
        (".terraform/modules/modules.json", &manifest.to_string()),
        (".terraform/modules/m/main.tf", &code("size = 10")),
    ]);
    stack.plan(&[resource(
        "module.m.a.b",
        json!({"size": 80}),
        json!({"size": 10}),
    )]);
    assert_eq!(
        against_main(&stack),
        ["module.m.a.b size also-undone same-at-base fails"]
    );

    stack.write("main.tf", call("2.0.0"));
    stack
        .run(&format!("{CHECK} --base main"))
        .exits(0)
        .says("cannot be worked out");
}

#[test]
fn a_live_value_that_neither_commit_gives_is_pointed_out() {
    let stack = repository(&[("main.tf", &code("size = 10"))]);
    stack.write("main.tf", code("size = 20"));
    let check = format!("{CHECK} --base main");

    stack
        .plan(&[size(80, 20)])
        .run(&check)
        .exits(0)
        .says("may overwrite a hand edit: a.b size");
    stack
        .plan(&[size(10, 20)])
        .run(&check)
        .exits(0)
        .hides("hand edit");
}

#[test]
fn to_delete_the_committed_files_lifts_no_gate() {
    let stack = Stack::with(&[size(80, 10)]);
    stack
        .write("main.tf", code("size = 10"))
        .run("record plan.json")
        .exits(0);
    branch_off(&stack);

    stack
        .write("main.tf", code("size = 20"))
        .plan(&[size(80, 20)]);
    git(&stack, "rm --quiet triage.tsv");
    assert_eq!(
        against_main(&stack),
        ["a.b size also-undone recorded-at-base fails"]
    );

    git(&stack, "rm --quiet ignore-changes.tsv");
    stack
        .run(&format!("{CHECK} --base main"))
        .exits(1)
        .says("no ignore-changes.tsv");
}

#[test]
fn a_new_ignore_entry_fails_until_it_is_recorded() {
    let stack = Stack::with(&[size(1, 1)]);
    stack
        .write("main.tf", code("size = 1"))
        .run("record plan.json")
        .exits(0);

    stack.write(
        "main.tf",
        code("size = 1\nlifecycle {\nignore_changes = [size]\n}"),
    );
    stack.run(CHECK).exits(2).says("ignore-changes.tsv");
    stack.run(RECORD).exits(0);
    stack.run(CHECK).exits(0);
}

#[test]
fn a_branch_that_is_behind_would_undo_what_main_has_applied() {
    let stack = repository(&[("main.tf", &code("size = 1"))]);
    commit(&stack);
    git(&stack, "switch --quiet main");
    commit(stack.write("main.tf", code("size = 2")));
    git(&stack, "switch --quiet change");

    assert_eq!(
        against_main(stack.plan(&[size(2, 1)])),
        ["a.b size also-undone same-at-base fails"]
    );
}

#[test]
fn each_ci_system_names_the_base_and_a_plan_can_be_piped() {
    let stack = repository(&[("main.tf", &code("size = 10"))]);
    stack.plan(&[size(80, 10)]);
    git(&stack, "update-ref refs/remotes/origin/trunk main");
    let id = git(&stack, "rev-parse main");

    for (variable, value) in [
        ("GITHUB_BASE_REF", "trunk"),
        ("CI_MERGE_REQUEST_DIFF_BASE_SHA", &id),
        ("SYSTEM_PULLREQUEST_TARGETBRANCH", "refs/heads/trunk"),
    ] {
        for (option, exit) in [("", 2), ("--no-base", 0)] {
            let mut check = command(&stack.path(""), &format!("check --pull-request {option}"));
            check
                .env(variable, value)
                .write_stdin(stack.read("plan.json"));
            Ran::of(check.output().unwrap()).exits(exit);
        }
    }
}

#[test]
fn a_base_that_cannot_be_had_is_an_error_with_a_way_out() {
    let check = format!("{CHECK} --base main");
    Stack::with(&[size(1, 2)])
        .run(&check)
        .exits(1)
        .says("in no git repository");

    let origin = repository(&[("main.tf", &code("size = 10"))]);
    commit(&origin);
    origin.plan(&[size(80, 10)]);
    origin
        .run(&format!("{CHECK} --base mian"))
        .exits(1)
        .says("no commit for the base, mian");

    let clone = Stack::new();
    git(
        &clone,
        &format!(
            "clone --quiet --depth 1 file://{} .",
            origin.path("").display()
        ),
    );
    clone
        .plan(&[size(80, 10)])
        .run(&check)
        .exits(1)
        .says("this clone is shallow");

    git(
        &clone,
        "fetch --quiet --unshallow origin +refs/heads/*:refs/remotes/origin/*",
    );
    clone.run(&check).exits(2);
}

#[test]
fn shards_of_a_pull_request_are_joined_with_all_their_parts() {
    let stack = repository(&[
        ("tftriage.toml", "[[stack]]\ndir = \"live/*\"\n"),
        ("live/api/main.tf", &code("size = 1")),
        ("live/db/main.tf", &code("size = 10")),
    ]);
    stack.write("live/api/main.tf", code("size = 2"));
    stack.write("plans/live/api/plan.json", plan(&[size(1, 2)]).to_string());
    stack.write("plans/live/db/plan.json", plan(&[size(80, 10)]).to_string());

    let check = "check plans --pull-request --base main";
    for shard in [1, 2] {
        let ran = stack.run(&format!("{check} --shard {shard}/2 --format json"));
        stack.write(&format!("results/{shard}.json"), ran.out);
    }

    let expected = [
        "live/api a.b size this-change",
        "live/db a.b size also-undone same-at-base fails",
    ];
    assert_eq!(parts(&stack, check), expected);
    assert_eq!(parts(&stack, "check results --pull-request"), expected);

    // It would pass for a nightly check that finds nothing pending in live/api.
    stack
        .run("check results --stack live/api")
        .exits(1)
        .says("--pull-request");
}

/// Whether one text that the pull request changes from `before` to `now` passes over `live`.
#[track_caller]
fn text_passes(before: &str, now: &str, live: &str) -> bool {
    let body = |text: &str| format!("text = {}", json!(text));
    let rows = after_editing(
        &body(before),
        &body(now),
        json!({"text": live}),
        json!({"text": now}),
    );

    match &rows[..] {
        [row] if row == "text new" => true,
        [row] if row == "text also-undone partly-at-base fails" => false,
        _ => panic!("{rows:?}"),
    }
}

#[test]
fn an_edit_inside_a_text_that_the_change_touches_is_not_the_changes() {
    let shapes = [
        r#"{"image": "IMAGE", "pool": POOL}"#,
        r#"{"env": [{"name": "I", "value": "IMAGE"}, {"name": "P", "value": "POOL"}]}"#,
        r#"{"inner": "{\"image\": \"IMAGE\", \"pool\": POOL}"}"#,
        "image: IMAGE\npool: POOL\n",
        "#!/bin/sh\npull IMAGE\nrun --pool POOL\n",
        "--image=IMAGE --pool=POOL",
    ];
    for shape in shapes {
        let text = |image, pool| shape.replace("IMAGE", image).replace("POOL", pool);
        let before = text("a1", "10");

        assert!(text_passes(&before, &text("a2", "10"), &before), "{shape}");
        assert!(
            !text_passes(&before, &text("a2", "10"), &text("a1", "80")),
            "{shape}"
        );
        assert!(
            text_passes(&before, &text("a2", "80"), &text("a1", "80")),
            "{shape}"
        );
    }
}

#[test]
fn a_statement_that_was_added_by_hand_is_not_the_changes() {
    let allow = |actions| json!({"Effect": "Allow", "Action": actions, "Resource": "*"});
    let deny = json!({"Effect": "Deny", "Action": "s3:*", "Resource": "payroll"});
    let policy = |statements| json!({"Statement": statements}).to_string();

    let before = policy(json!([allow(json!(["get"]))]));
    let wider = policy(json!([allow(json!(["get", "put"]))]));
    let longer = policy(
        json!([allow(json!(["get"])), {"Effect": "Deny", "Action": "s3:*", "Resource": "logs"}]),
    );
    for now in [wider, longer] {
        assert!(text_passes(
            &before,
            &now,
            &policy(json!([allow(json!("get"))]))
        ));
        assert!(!text_passes(
            &before,
            &now,
            &policy(json!([allow(json!("get")), deny]))
        ));
        assert!(!text_passes(
            &before,
            &now,
            &policy(json!([allow(json!(["get", "list"]))]))
        ));
    }
}

#[test]
fn an_edit_inside_a_value_that_becomes_unknown_is_not_the_changes() {
    let cases = [
        (
            "{ pool = 10 }",
            "{ pool = 10, q = a.q.id }",
            r#"{"pool": POOL}"#,
        ),
        (
            "{ pool = 10 }",
            "merge({ pool = 10 }, a.q.tags)",
            r#"{"pool": POOL}"#,
        ),
        (
            "jsonencode({ pool = 10 })",
            "jsonencode({ pool = 10, q = a.q.id })",
            r#""{\"pool\": POOL}""#,
        ),
        (
            r#""pool: 10\nq: x\n""#,
            r#""pool: 10\nq: ${a.q.id}\n""#,
            r#""pool: POOL\nq: x\n""#,
        ),
    ];
    for (before, now, live) in cases {
        let stack = repository(&[("main.tf", &code(&format!("data = {before}")))]);
        stack.write(
            "main.tf",
            code(&format!("data = {now}")) + "resource \"a\" \"q\" {}\n",
        );
        let plan = |pool| {
            let live: Value = serde_json::from_str(&live.replace("POOL", pool)).unwrap();
            stack.plan(&[
                resource("a.q", json!(null), json!({}))
                    .change("after_unknown", json!({"id": true, "tags": true})),
                resource("a.b", json!({"data": live}), json!({}))
                    .change("after_unknown", json!({"data": true})),
            ]);
        };
        let check = format!("{CHECK} --base main");

        plan("10");
        stack.run(&check).exits(0);
        plan("80");
        stack.run(&check).exits(2).says("live for pool");

        stack.run(&format!("{RECORD} --base main")).exits(0);
        stack.run(&check).exits(2);
        stack.run("decide a.b data --as revert").exits(0);
        stack.run(&check).exits(0);
    }
}

fn secret(live: Value, planned: Value) -> Resource {
    resource("a.b", json!({"data": live}), json!({"data": planned}))
        .change("before_sensitive", json!({"data": true}))
        .change("after_sensitive", json!({"data": true}))
}

#[test]
fn an_edit_inside_a_secret_is_found_and_only_written_keys_are_named() {
    let stack = repository(&[("main.tf", &code(r#"data = { login = "Orig-77aa1" }"#))]);
    stack.write(
        "main.tf",
        code(r#"data = { login = "Orig-77aa1", host = "db" }"#),
    );
    let planned = json!({"login": "Orig-77aa1", "host": "db"});
    let check = format!("{CHECK} --base main");

    stack.plan(&[secret(json!({"login": "Orig-77aa1"}), planned.clone())]);
    stack.run(&check).exits(0);

    stack.plan(&[secret(
        json!({"login": "Rotated-99zz2", "by-hand": "x"}),
        planned,
    )]);
    for format in ["table", "json", "markdown", "html"] {
        let ran = stack.run(&format!("{check} --format {format}"));
        ran.exits(2)
            .says("login")
            .hides("99zz2")
            .hides("77aa1")
            .hides("by-hand");
    }
}

#[test]
fn a_revert_of_a_hidden_value_needs_a_date() {
    let edited =
        secret(json!("Typo-11bb"), json!("Orig-77aa1")).state(json!({"data": "Orig-77aa1"}));
    let stack = Stack::with(&[edited]);
    stack.run(RECORD).exits(0);

    stack.run("decide a.b --as revert").exits(0).says("--until");
    stack.run(CHECK).exits(2).says("--as revert --until");
    stack
        .run("decide a.b --as revert --until 2999-01-01")
        .exits(0);
    stack.run(CHECK).exits(0);
}

#[test]
fn a_revert_lets_a_pull_request_pass_for_a_week() {
    let stack = Stack::with(&[size(80, 10).state(json!({"size": 10}))]);
    stack.run(RECORD).exits(0);
    stack.run("decide a.b --as revert").exits(0);

    let record = stack.read("triage.tsv");
    let today: jiff::civil::Date = stack.recorded("decided_on")[0].parse().unwrap();
    for (age, exit) in [(6, 0), (8, 2)] {
        let day = today - jiff::Span::new().days(age);
        stack.write(
            "triage.tsv",
            record.replace(&today.to_string(), &day.to_string()),
        );
        stack.run(CHECK).exits(exit);
    }

    stack.run(CHECK).says("counts for a week");
    stack.run("decide a.b size --as revert").exits(0);
    stack.run(CHECK).exits(0);
}

#[test]
fn a_line_that_the_base_has_caught_up_with_is_history() {
    let stack = Stack::with(&[size(80, 10).state(json!({"size": 10}))]);
    stack
        .write("main.tf", code("size = 10"))
        .run("record plan.json")
        .exits(0);
    stack.run("decide a.b --as code").exits(0);
    branch_off(stack.write("main.tf", code("size = 80")));
    stack.write("main.tf", code("size = 90"));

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
    let main = code("size = var.size\npool = 10") + "variable \"size\" { default = 1 }\n";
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
    let stack = repository(&[("main.tf", &code("size = 1")), ("tftriage.toml", dev)]);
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
    let stack = repository(&[("app/main.tf", &code("size = 1"))]);
    commit(stack.plan(&[size(2, 1)]));
    let check_after_main_changes = |file| {
        git(&stack, "switch --quiet main");
        commit(stack.write(file, code("size = 2")));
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
        ("live/a/main.tf", &code("size = 1")),
        ("live/b/main.tf", &code("size = 1")),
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
    let stack = repository(&[("main.tf", &code("size = 1"))]);
    stack.plan(&[resource("a.b", json!(null), json!({"size": 1}))]);

    let ran = stack.run(&format!("{CHECK} --base main"));
    ran.exits(2)
        .says("take it out of the code")
        .hides("put the live value");
}
