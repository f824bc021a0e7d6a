//! Declared stacks, and settings that add up.

use serde_json::json;

use crate::support::*;

/// Dev and prod in one folder, with the same hand edit in each.
fn two_environments() -> Stack {
    let estate = Stack::new();
    estate.write("app/main.tf", "resource \"a\" \"b\" {}\n");
    estate.write(
        "tftriage.toml",
        r#"
        [[stack]]
        name = "dev"
        dir = "app"
        workspace = "dev"

        [[stack]]
        name = "prod"
        dir = "app"
        workspace = "prod"
        owner = "payments team"
        "#,
    );
    for name in ["dev", "prod"] {
        estate.write(
            &format!("plans/{name}/plan.json"),
            plan(&[queue(name, "a.b", 2)]).to_string(),
        );
    }
    estate
}

#[test]
fn a_shared_baseline_is_named_once() {
    let estate = two_environments();

    for line in [
        "ignore-changes.tsv: 0 entries",
        "ignore-changes.tsv: 0 entries, was 0",
    ] {
        let account = estate.run("record plans").exits(0).out;
        assert_eq!(account.matches("ignore-changes.tsv").count(), 1);
        assert!(account.ends_with(&format!("{line}\n")), "{account}");
    }
}

#[test]
fn a_unit_that_the_pattern_does_not_reach_is_named() {
    let estate = Stack::new();
    estate.write("tftriage.toml", "[[stack]]\ndir = 'live/*/*'\n");
    estate.write("live/terragrunt.hcl", "");
    estate.write("examples/one/terragrunt.hcl", "");
    for unit in ["live/dev/app", "live/prod/app"] {
        estate.write(&format!("{unit}/terragrunt.hcl"), "");
        estate.write(
            &format!("plans/{unit}/plan.json"),
            plan(&[sized("a.b", 1)]).to_string(),
        );
    }
    estate.run("plans").exits(0).hides("leaves out");

    estate.write("live/prod/eu/app/terragrunt.hcl", "");
    let warning = "leaves out 1 Terragrunt unit that no [[stack]] declares: live/prod/eu/app.";
    estate.run("plans").exits(0).says(warning);
}

#[test]
fn stacks_of_one_folder_have_a_record_each_and_one_baseline() {
    let estate = two_environments();
    estate.run("record plans").exits(0);
    for file in ["triage.dev.tsv", "triage.prod.tsv", "ignore-changes.tsv"] {
        assert!(estate.path("app").join(file).exists(), "{file}");
    }

    estate
        .run("decide --stack dev a.b --as accept --note known")
        .exits(0);
    estate.run("check plans --stack dev").exits(0);
    estate.run("check plans/dev/plan.json --stack dev").exits(0);
    estate.run("check plans --stack 'p*'").exits(2);
}

#[test]
fn an_address_in_several_stacks_is_not_decided_in_all_unasked() {
    let estate = two_environments();
    estate.run("record plans").exits(0);

    estate
        .run("decide a.b --as accept --note known")
        .exits(1)
        .says("that row is in dev and prod");
    estate
        .run("decide a.b --stack '*' --as accept --note known")
        .exits(0)
        .says("2 rows");
}

#[test]
fn the_owner_is_named_with_what_fails_in_every_format() {
    let estate = two_environments();
    for format in FORMATS {
        estate
            .run(&format!("check plans --format {format}"))
            .exits(2)
            .says("payments team");
    }
}

#[test]
fn a_stack_with_no_plan_is_named_in_every_format_beside_the_others_rows() {
    let declared = two_environments();
    std::fs::remove_dir_all(declared.path("plans/prod")).unwrap();

    let recorded = Stack::new();
    for name in ["dev", "prod"] {
        recorded.write(
            &format!("plans/{name}/plan.json"),
            plan(&[sized("a.b", 2)]).to_string(),
        );
        recorded.write(&format!("{name}/main.tf"), "");
    }
    recorded.run("record plans").exits(0);
    std::fs::remove_dir_all(recorded.path("plans/prod")).unwrap();

    for estate in [declared, recorded] {
        for format in FORMATS {
            let out = estate
                .run(&format!("check plans --format {format}"))
                .exits(1)
                .out;
            assert!(
                out.contains("prod") && out.contains("a.b"),
                "{format}: {out}"
            );
        }
        estate.run("check plans --stack dev").exits(2);
    }
}

#[test]
fn a_record_that_no_stack_has_is_no_pass() {
    let estate = two_environments();
    estate.write("app/triage.tsv", "address\tattribute\tdecision\n");

    estate
        .run("check plans --fail-on destroy")
        .exits(1)
        .says("rename the record");
}

#[test]
fn one_plan_for_several_stacks_must_be_named() {
    let estate = two_environments();

    estate.run("check plans/dev/plan.json --dir app").exits(2);
    std::fs::create_dir(estate.path(".git")).unwrap();
    estate
        .run("check plans/dev/plan.json --dir app")
        .exits(1)
        .says("could be of dev or prod");
    estate
        .run("plans/dev/plan.json --dir app")
        .exits(0)
        .says("a.b");
}

#[test]
fn a_declaration_that_would_lose_a_stack_is_an_error() {
    let estate = two_environments();
    estate
        .run("check plans --stack stage")
        .exits(1)
        .says("names no stack. Those under --dir are dev and prod");

    for (settings, cause) in [
        ("[[stack]]\ndir = 'ap'", "names no folder"),
        ("[[stack]]\ndir = 'live/*'", "names no folder"),
        (
            "[[stack]]\ndir = 'app'\n[[stack]]\ndir = 'app'",
            "two stacks are named app",
        ),
        (
            "[[stack]]\ndir = 'app'\nname = 'a/b'\n[[stack]]\ndir = 'app'\nname = 'a-b'",
            "would share",
        ),
        (
            "[[stack]]\ndir = 'app'\nname = '../x'",
            "could be a folder's",
        ),
        (
            "[[stack]]\ndir = 'app'\nvar_file = 'x'",
            "unknown field `var_file`",
        ),
    ] {
        estate
            .write("tftriage.toml", settings)
            .run("check plans")
            .exits(1)
            .says(cause);
    }
}

#[test]
fn a_pattern_gives_a_stack_for_each_folder_of_code() {
    let estate = Stack::new();
    for file in [
        "live/api/main.tf",
        "live/eu/db/main.tf",
        "live/docs/README.md",
        "live/api/.terraform/m/main.tf",
    ] {
        estate.write(file, "");
    }
    let names = |settings: &str| {
        let ran = estate
            .write("tftriage.toml", settings)
            .run("check --fail-on unowned --format json");
        let stacks = ran.exits(0).json()["stacks"].as_array().unwrap().clone();
        stacks
            .iter()
            .map(|stack| stack["name"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };

    assert_eq!(names("[[stack]]\ndir = 'live/*'"), ["live/api"]);
    assert_eq!(
        names("[[stack]]\ndir = 'live/**'"),
        ["live/api", "live/eu/db"]
    );
    assert_eq!(
        names("[[stack]]\ndir = 'live/*/*'\nname = 'prod'"),
        ["live/eu/db/prod"]
    );

    estate.write("live/api/tftriage.toml", "[[stack]]\nname = 'api'");
    assert_eq!(names(""), ["api"]);
}

#[test]
fn rules_add_up_from_the_top_of_the_repository() {
    let repository = Stack::new();
    let rule = |address: &str| format!("[[accept]]\naddress = '{address}'\nreason = 'known'\n");
    repository.write("tftriage.toml", rule("a.top") + &rule("a.elsewhere"));
    repository.write("live/app/tftriage.toml", rule("a.own"));
    repository.plan(&[sized("a.top", 2), sized("a.own", 2)]);

    repository.run("check plan.json --dir live/app").exits(2);
    repository.write(".git/HEAD", "");
    repository
        .run("check plan.json --dir live/app")
        .exits(0)
        .hides("unused");
}

#[test]
fn a_rule_may_name_its_stacks_and_is_unused_only_if_none_needs_it() {
    let estate = two_environments();
    let rules = r#"
        [[accept]]
        stack = "dev"
        address = "a.b"
        reason = "dev may"

        [[accept]]
        address = "a.gone"
        reason = "old"
        "#;
    estate.write("tftriage.toml", estate.read("tftriage.toml") + rules);

    let ran = estate
        .run("check plans --format tsv")
        .exits(2)
        .says("a.gone (old) is unused");
    assert_eq!(
        columns(&ran.hides("(dev may) is unused").rows(), "stack"),
        ["prod"]
    );
    estate
        .run("check plans --stack dev")
        .exits(0)
        .hides("unused");
}

#[test]
fn a_hide_pattern_above_a_folder_of_plans_holds_in_every_stack_and_pasted_command() {
    let estate = Stack::new();
    let word = serde_json::json!({"pool": "plum-heron-lantern"});
    for name in ["a", "b"] {
        let change = resource("a.b", word.clone(), serde_json::json!({"pool": "1"}));
        estate.write(
            &format!("plans/{name}/plan.json"),
            plan(&[change]).to_string(),
        );
        estate.write(&format!("live/{name}/main.tf"), "");
    }
    estate.write("live/tftriage.toml", "[secrets]\nhide = ['*.pool']");

    let out = estate
        .run("plans --dir live")
        .exits(0)
        .says("pool")
        .hides("plum")
        .out;
    let command = out
        .lines()
        .find_map(|line| line.strip_prefix("tftriage "))
        .unwrap();
    estate.run(command).exits(0).says("pool").hides("plum");
}

#[test]
fn ignores_and_fix_take_the_whole_estate() {
    let estate = Stack::new();
    estate.write("tftriage.toml", "[[stack]]\ndir = '*'");
    for name in ["one", "two"] {
        let code = "resource \"a\" \"b\" {\n  lifecycle {\n    ignore_changes = [x]\n  }\n}\n";
        let change = resource("a.b", serde_json::json!({"size": 2}), serde_json::json!({}));
        estate.write(&format!("{name}/main.tf"), code);
        estate.write(
            &format!("plans/{name}/plan.json"),
            plan(&[change]).to_string(),
        );
    }

    let entries = estate.run("ignores --format tsv").exits(0).rows();
    assert_eq!(
        columns(&entries, "stack file"),
        ["one one/main.tf", "two two/main.tf"]
    );

    estate.run("fix plans --write").exits(0);
    assert!(
        estate.read("one/main.tf").contains("size = 2")
            && estate.read("two/main.tf").contains("size = 2")
    );
}

#[test]
fn a_filter_term_that_a_command_cannot_honour_is_an_error() {
    let stack = Stack::with(&[sized("a.b", 2)]);
    stack.write("main.tf", "").run("record plan.json").exits(0);

    for line in [
        "decide --filter -file:prod.tf --as revert",
        "plan.json --filter finding:all",
        "ignores --filter -class:computed",
        "unmanaged x --plan plan.json --filter reason:edited",
    ] {
        stack
            .run(line)
            .exits(1)
            .says("is not a field of this command");
    }
    stack
        .run("plan.json --filter status:managed")
        .exits(1)
        .says("no status is");
    assert_eq!(stack.recorded("decision"), [""]);
}

#[test]
fn a_plan_of_other_objects_than_the_records_is_another_stacks() {
    let estate = two_environments();
    estate.run("record plans").exits(0);
    estate.run("decide --stack prod a.b --as revert").exits(0);
    let before = estate.read("app/triage.prod.tsv");

    estate.write(
        "plans/prod/plan.json",
        plan(&[queue("dev", "a.b", 1)]).to_string(),
    );
    estate
        .run("check plans --stack prod")
        .exits(1)
        .says("it is another stack's");
    estate
        .run("record plans --stack prod")
        .exits(1)
        .says("Nothing was recorded");
    assert_eq!(estate.read("app/triage.prod.tsv"), before);

    // The stack was rebuilt.
    estate
        .run("record plans --stack prod --prune")
        .exits(0)
        .says("1 pruned");
    estate.run("check plans --stack prod").exits(0);
}

/// A stack `dev` in the folder `app`, with a hand edit that apply leaves alone.
fn stale_dev() -> Stack {
    let stack = Stack::with(&[unchanged("a.b", json!({"n": 2})).state(json!({"n": 1}))]);
    let declaration = r#"
        [[stack]]
        name = "dev"
        dir = "app"
        workspace = "dev"
        var_files = ["dev.tfvars"]
        env = { TF_DATA_DIR = ".dev", TF_VAR_pin = "made-up" }
    "#;
    stack
        .write("tftriage.toml", declaration)
        .write("app/dev.tfvars", "")
        .write("app/main.tf", resource_a_b("n = 2"));
    stack
}

#[test]
fn the_command_that_refreshes_a_state_is_for_that_stack_alone() {
    let ran = stale_dev().run("check plan.json --stack dev");
    ran.exits(2).hides("made-up").says(
        "(cd app && TF_DATA_DIR=.dev TF_VAR_pin=\"${TF_VAR_pin:?}\" TF_WORKSPACE=dev \
         terraform apply -refresh-only -var-file=dev.tfvars)",
    );
}

#[test]
fn a_plan_that_gives_no_verdict_is_not_offered_for_deciding() {
    let stack = stale_dev();
    stack.amend(json!({"errored": true}));

    let ran = stack.run("check plan.json --stack dev");
    ran.exits(1)
        .says("a.b")
        .hides("tftriage decide")
        .hides("-refresh-only");
}
