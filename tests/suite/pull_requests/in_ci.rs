//! A pull request as CI has it: the committed files, the name of its base, and shards.

use super::*;

#[test]
fn to_delete_the_committed_files_lifts_no_gate() {
    let stack = Stack::with(&[size(80, 10)]);
    stack
        .write("main.tf", resource_a_b("size = 10"))
        .run("record plan.json")
        .exits(0);
    branch_off(&stack);

    stack
        .write("main.tf", resource_a_b("size = 20"))
        .plan(&[size(80, 20)]);
    git(&stack, "rm --quiet triage.tsv");
    assert_eq!(
        against_main(&stack),
        ["a.b size also-undone recorded-at-base fails"]
    );

    git(&stack, "rm --quiet ignore-changes.tsv");
    stack
        .run(AGAINST_MAIN)
        .exits(1)
        .says("no ignore-changes.tsv");
}

#[test]
fn a_new_ignore_entry_fails_until_it_is_recorded() {
    let stack = Stack::with(&[size(1, 1)]);
    stack
        .write("main.tf", resource_a_b("size = 1"))
        .run("record plan.json")
        .exits(0);

    stack.write(
        "main.tf",
        resource_a_b("size = 1\nlifecycle {\nignore_changes = [size]\n}"),
    );
    stack.run(CHECK).exits(2).says("ignore-changes.tsv");
    stack.run(RECORD).exits(0);
    stack.run(CHECK).exits(0);
}

#[test]
fn a_branch_that_is_behind_would_undo_what_main_has_applied() {
    let stack = repository(&[("main.tf", &resource_a_b("size = 1"))]);
    commit(&stack);
    git(&stack, "switch --quiet main");
    commit(stack.write("main.tf", resource_a_b("size = 2")));
    git(&stack, "switch --quiet change");

    assert_eq!(
        against_main(stack.plan(&[size(2, 1)])),
        ["a.b size also-undone same-at-base fails"]
    );
}

#[test]
fn each_ci_system_names_the_base_and_a_plan_can_be_piped() {
    let stack = repository(&[("main.tf", &resource_a_b("size = 10"))]);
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

    let origin = repository(&[("main.tf", &resource_a_b("size = 10"))]);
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
        ("live/api/main.tf", &resource_a_b("size = 1")),
        ("live/db/main.tf", &resource_a_b("size = 10")),
    ]);
    stack.write("live/api/main.tf", resource_a_b("size = 2"));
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
