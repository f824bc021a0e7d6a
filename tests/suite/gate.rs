//! `check`

use serde_json::json;

use crate::support::*;

fn rule(address: &str, rest: &str) -> String {
    format!("[[accept]]\naddress = \"{address}\"\nreason = \"known\"\n{rest}\n")
}

#[test]
fn each_kind_fails_on_its_own_evidence() {
    let failing_kinds = |change: Resource| {
        let stack = Stack::with(&[change]);
        let mut failing = Vec::new();
        for kind in ["pending", "drift", "destroy", "undecided"] {
            let ran = stack.run(&format!("check plan.json --fail-on {kind}"));
            if ran.code != 0 {
                ran.exits(2);
                failing.push(kind);
            }
        }
        failing
    };

    let updated = sized("a.b", 2);
    assert_eq!(failing_kinds(updated), ["pending", "undecided"]);

    let stale_in_the_state = unchanged("a.b", json!({"x": 2})).state(json!({"x": 1}));
    assert_eq!(failing_kinds(stale_in_the_state), ["drift", "undecided"]);

    let destroyed = resource("a.b", json!({}), json!(null));
    assert_eq!(
        failing_kinds(destroyed),
        ["pending", "destroy", "undecided"]
    );

    let settled = sized("a.b", 1);
    assert_eq!(failing_kinds(settled), [""; 0]);
}

#[test]
fn drift_counts_whatever_the_rows_class() {
    let unknown =
        resource("a.b", json!({"x": 2}), json!({})).change("after_unknown", json!({"x": true}));
    for change in [unknown, resource("a.b", json!({"x": 2}), json!(null))] {
        Stack::with(&[change.state(json!({"x": 1}))])
            .run("check plan.json --fail-on drift")
            .exits(2);
    }
}

#[test]
fn an_ignore_that_is_only_guessed_does_not_pass() {
    let case = testdata("cases/aws-ecs-checkout");
    let failing = |source: &str| {
        columns(
            &run_in(
                &case,
                &format!("check plan.json --fail-on drift --format tsv {source}"),
            )
            .exits(2)
            .rows(),
            "reason",
        )
    };
    assert!(
        failing("").contains(&"ignored".to_owned())
            && !failing("--dir config").contains(&"ignored".to_owned())
    );
}

#[test]
fn missing_evidence_is_no_verdict() {
    let case = testdata("cases/aws-converged-ops");
    let check = |arguments: &str| run_in(&case, &format!("check {arguments}"));

    // A plan without a refresh cannot show drift.
    check("--no-refresh-plan no-refresh.json").exits(1);
    check("--no-refresh-plan no-refresh.json --fail-on pending").exits(0);

    // A refresh alone cannot show what apply would do.
    check("--refresh-only-plan refresh-only.json --fail-on destroy").exits(1);
    check("--refresh-only-plan refresh-only.json --fail-on drift").exits(0);
    check("../k8s-adopt-storefront/refresh-only.json").exits(1);

    // The two together show both.
    check("--no-refresh-plan no-refresh.json --refresh-only-plan refresh-only.json").exits(0);

    // Without the code, no ignore_changes entry can be counted.
    check("plan.json --fail-on ignores").exits(1);
}

#[test]
fn the_source_shows_that_opentofu_skipped_a_new_resource() {
    let stack = Stack::new();
    stack.write(
        "plan.json",
        read(testdata("inputs/zero-instances-tofu.json")),
    );
    let code = |off: &str| {
        format!(
            r#"
            resource "terraform_data" "kept" {{ input = "same" }}
            resource "terraform_data" "none" {{ count = 0 }}
            resource "terraform_data" "off" {{
              {off}
            }}
            "#
        )
    };
    stack
        .write("main.tf", code("lifecycle { enabled = false }"))
        .run("check plan.json")
        .exits(0);
    stack
        .write("main.tf", code(""))
        .run("check plan.json")
        .exits(1)
        .says("partial");
}

#[test]
fn effects_pass_only_when_they_follow_from_accepted_rows_alone() {
    let changed = |address, live, planned, unknown| {
        resource(address, live, planned).change("after_unknown", unknown)
    };
    let stack = Stack::with(&[
        changed(
            "a.first",
            json!({"x": 1, "y": 1, "out": 1}),
            json!({"x": 2, "y": 2}),
            json!({"out": true}),
        ),
        changed(
            "a.second",
            json!({"in": 1, "out": 1}),
            json!({}),
            json!({"in": true, "out": true}),
        ),
    ]);

    stack.write(
        "main.tf",
        "resource \"a\" \"first\" {}\nresource \"a\" \"second\" { in = a.first.out }\n",
    );
    stack.write("tftriage.toml", rule("a.first", "attribute = \"x\""));
    assert_eq!(
        stack
            .run("check plan.json --format tsv")
            .exits(2)
            .rows()
            .len(),
        4
    );

    stack
        .write("tftriage.toml", rule("a.first", "attribute = \"?\""))
        .run("check plan.json")
        .exits(0);
    stack.run("check plan.json --strict").exits(2);

    stack.plan(&[
        changed(
            "a.first",
            json!({"out": 1}),
            json!({}),
            json!({"out": true}),
        ),
        sized("a.second", 2),
    ]);

    stack
        .write("tftriage.toml", rule("a.second", ""))
        .run("check plan.json")
        .exits(2)
        .says("[[accept]] rule");
}

#[test]
fn no_acceptance_covers_a_replacement_even_one_typed_by_hand() {
    let stack = Stack::with(&[sized("a.b", 2).replaced(json!([["size"]]))]);
    stack
        .write("tftriage.toml", rule("*", ""))
        .run("record plan.json")
        .exits(0);
    stack
        .edit("triage.tsv", "open\t\t\t\t", "open\taccept\t\t\tfine")
        .run("check plan.json")
        .exits(2)
        .says("no acceptance covers");
}

#[test]
fn until_includes_its_day_and_idle_rules_are_reported() {
    let today = jiff::tz::Offset::UTC
        .to_datetime(jiff::Timestamp::now() + jiff::SignedDuration::from_mins(5))
        .date();
    let stack = Stack::with(&[sized("a.b", 2)]);
    stack.write(
        "tftriage.toml",
        rule("a.*", &format!("until = {today}")) + &rule("b.*", ""),
    );

    stack
        .run("check plan.json")
        .exits(0)
        .says("b.* (known) is unused");

    stack
        .write("tftriage.toml", rule("a.*", "until = \"2001-02-03\""))
        .run("check plan.json")
        .exits(2)
        .says("expired on 2001-02-03");

    stack
        .write("tftriage.toml", "")
        .run("record plan.json")
        .exits(0);
    stack
        .run("decide a.b --as accept --note x --until 2001-02-03")
        .exits(0);

    stack.run("check plan.json").exits(2).says("it has expired");
}

#[test]
fn a_mistake_in_the_settings_is_an_error() {
    let stack = Stack::with(&[]);
    for (text, cause) in [
        ("[[accept]]\naddress = \"*\"\n", "missing field `reason`"),
        (
            &*rule("*", "atribute = \"x\""),
            "tftriage.toml:4: unknown field `atribute`",
        ),
        (&*rule("*", "until = \"1/2/2030\""), "ambiguous"),
        (
            "[[unmanaged]]\nreason = \"all\"\n",
            "would cover everything",
        ),
    ] {
        stack
            .write("tftriage.toml", text)
            .run("check plan.json")
            .exits(1)
            .says(cause);
    }
}

#[test]
fn a_rising_ignore_count_fails_and_a_falling_one_suggests_record() {
    let stack = Stack::of_case("cases/aws-converged-ops");
    stack.run("record plan.json").exits(0).says("2 entries");

    stack
        .run("check --fail-on unowned")
        .exits(2)
        .says("main.tf:45");

    stack
        .edit("ignore-changes.tsv", "(total)\t2", "(total)\t99")
        .edit("main.tf", "[image_tag_mutability]", "[name]");
    stack
        .run("check plan.json")
        .exits(2)
        .says("name on aws_ecr_repository.tools is not in ignore-changes.tsv");

    stack
        .edit("main.tf", "[name]", "[]")
        .run("check plan.json")
        .exits(0)
        .says("1 entry, down from 2")
        .says("tftriage record plan.json");

    stack
        .run("check plan.json --fail-on stale")
        .exits(2)
        .says("ignore-changes.tsv is stale");

    let before = stack.read("ignore-changes.tsv");
    stack
        .write("broken.tf", "{")
        .run("record plan.json")
        .exits(1)
        .says("was not written");
    assert_eq!(stack.read("ignore-changes.tsv"), before);
}

#[test]
fn the_commands_that_a_failure_ends_with_make_it_pass() {
    let stack = Stack::with(&[
        sized("a.b[\"it's *\"]", 2),
        resource("a.new", json!(null), json!({})),
    ]);
    let failure = stack.run("check plan.json").exits(2).out;
    for line in failure
        .lines()
        .filter_map(|line| line.strip_prefix("tftriage "))
    {
        stack.run(line).exits(0);
    }
    stack
        .run("check plan.json")
        .exits(0)
        .says("2 accepted rows");
}

#[test]
fn ignore_changes_does_not_carry_out_a_revert() {
    let edited =
        |planned| [resource("a.b", json!({"n": 2}), json!({"n": planned})).state(json!({"n": 1}))];
    let stack = Stack::with(&edited(1));
    stack
        .write("main.tf", "resource \"a\" \"b\" {\n  n = 1\n}\n")
        .run("record plan.json")
        .exits(0);
    stack.run("decide a.b --as revert").exits(0);
    stack
        .edit(
            "main.tf",
            "n = 1",
            "n = 1\n  lifecycle { ignore_changes = [n] }",
        )
        .plan(&edited(2));
    stack.run("record plan.json").exits(0);

    stack
        .run("check plan.json")
        .exits(2)
        .says("ignore_changes now hides it");

    stack.run("decide a.b --as ignore --owner them").exits(0);
    stack.run("check plan.json").exits(0);
}

#[test]
fn a_plan_that_lacks_a_new_block_is_said_to_be_old() {
    let stack = Stack::of_case("example/settled");
    stack.run("check plan.json").exits(0).hides("older");
    stack.write("new.tf", "resource \"a\" \"fresh\" {}\n");
    stack
        .run("check plan.json")
        .says("older than the code: it lacks a.fresh");
}

#[test]
fn a_code_decision_still_counts_once_it_is_carried_out() {
    let edited = |live, planned| {
        [resource("a.b", json!({"n": live}), json!({"n": planned})).state(json!({"n": 1}))]
    };
    let stack = Stack::with(&edited(2, 1));
    stack.run("record plan.json").exits(0);
    stack.run("decide a.b --as code").exits(0);

    for _ in 0..2 {
        stack
            .plan(&edited(2, 2))
            .run("check plan.json --fail-on undecided")
            .exits(0);
        stack
            .run("check plan.json")
            .exits(2)
            .says("terraform apply -refresh-only");
        stack.run("record plan.json").exits(0);
    }

    stack
        .plan(&edited(3, 3))
        .run("check plan.json --fail-on undecided")
        .exits(2);
}

#[test]
fn the_json_counts_what_the_headline_counts() {
    let with_an_effect = resource("a.b", json!({"size": 1, "version": 1}), json!({"size": 2}))
        .change("after_unknown", json!({"version": true}));
    let stack = Stack::with(&[with_an_effect]);

    let result = stack.run("check plan.json --format json").exits(2).json();
    let checked = &result["stacks"][0];
    assert_eq!(result["rows"].as_array().unwrap().len(), 2);
    assert_eq!(checked["headline"], "Check failed: 1 difference.");
    assert_eq!(checked["check"]["failed"], json!({"pending": 1}));
}

#[test]
fn a_second_edit_by_hand_is_not_blamed_on_spelling() {
    let edited = |state, live| {
        [resource("a.b", json!({"n": live}), json!({"n": state})).state(json!({"n": state}))]
    };
    let stack = Stack::with(&edited(10, 80));
    stack.run("record plan.json").exits(0);
    stack.run("decide a.b --as code").exits(0);

    let ran = stack.plan(&edited(80, 200)).run("check plan.json");
    ran.exits(2).says("let apply revert it").hides("spell");
}
