//! Shards of an estate, and joining their results.

use serde_json::json;

use crate::support::*;

const NAMES: [&str; 3] = ["alder", "birch", "cedar"];

type Edit<'e> = &'e dyn Fn(&Stack);

/// Three stacks, of which birch has rows of several kinds.
fn estate() -> Stack {
    let estate = Stack::new();
    estate.write(
        "tftriage.toml",
        "[[stack]]\ndir = 'live/*'\nowner = 'trees'",
    );
    for name in NAMES {
        estate.write(
            &format!("live/{name}/main.tf"),
            "resource \"a\" \"b\" {\n  size = 1\n}\n",
        );
        estate.write(
            &format!("plans/live/{name}/plan.json"),
            plan(&[sized("a.b", 1)]).to_string(),
        );
    }

    let changes = [
        sized("a.b", 2),
        resource("a.doomed", json!({"name": "x"}), json!(null)),
        resource("a.secret", json!({"password": "made-up-old"}), json!({}))
            .change("after_unknown", json!({"id": true})),
    ];
    estate.write("plans/live/birch/plan.json", plan(&changes).to_string());
    estate
}

fn run_shards(estate: &Stack, count: usize, options: &str) {
    for number in 1..=count {
        let ran = estate.run(&format!(
            "check plans --shard {number}/{count} --format json {options}"
        ));
        estate.write(
            &format!("results/{number}.json"),
            ran.says("\"shard\"").hides("made-up").out,
        );
    }
}

#[test]
fn joined_shards_say_what_one_run_says_in_every_format() {
    let estate = estate();
    // Outside a repository, the page's commands would have absolute paths.
    estate.write(".git/HEAD", "");
    // One shard more than there are stacks, so that one is empty.
    run_shards(&estate, 4, "");

    for format in FORMATS {
        let whole = estate
            .run(&format!("check plans --format {format}"))
            .exits(2)
            .out;
        let joined = estate
            .run(&format!("check results --format {format}"))
            .exits(2)
            .out;

        // A joined report has no plans to name in its commands, and no list of ignore_changes.
        let whole = whole
            .replace(" plans", " --run")
            .replace("\"ignores\":0", "\"ignores\":null");
        assert_eq!(joined, whole, "{format}");
    }
}

#[test]
fn a_missing_broken_or_repeated_result_is_no_verdict() {
    let estate = estate();
    run_shards(&estate, 2, "--fail-on drift");
    estate.run("check results --fail-on drift").exits(0);
    let second = estate.read("results/2.json");

    estate.write("results/old/2.json", &second);
    estate
        .run("check results --fail-on drift")
        .exits(1)
        .says("it has a result in each of");
    std::fs::remove_dir_all(estate.path("results/old")).unwrap();

    estate.write("results/2.json", &second[..second.len() / 2]);
    estate
        .run("check results --fail-on drift")
        .exits(1)
        .says("2.json is not a whole result")
        .says("2 passed");

    std::fs::remove_file(estate.path("results/2.json")).unwrap();
    estate
        .run("check results --fail-on drift")
        .exits(1)
        .says("live/birch no result");

    // The results themselves say which stacks there are, so the join needs no checkout.
    run_in(&estate.path("results"), "check .")
        .exits(1)
        .says("live/birch no result");
}

#[test]
fn a_result_of_a_weaker_gate_is_no_verdict() {
    let estate = estate();
    run_shards(&estate, 2, "--fail-on drift");

    estate.run("check results --fail-on drift").exits(0);
    estate
        .run("check results --fail-on destroy")
        .exits(1)
        .says("other options");
    estate
        .run("check results --strict")
        .exits(1)
        .says("other options");

    estate.run("check results").exits(1).says("other options");
}

#[test]
fn a_result_is_no_verdict_once_anything_that_it_rests_on_has_changed() {
    let rule = "
[[accept]]
address = 'a.b'
reason = 'known'";
    let edits: [(Edit, &str); 5] = [
        (
            &|estate| _ = estate.edit("live/cedar/main.tf", "size = 1", "size = 9"),
            "main.tf",
        ),
        (
            &|estate| _ = estate.write("live/cedar/new.tf", ""),
            "new.tf",
        ),
        (
            &|estate| _ = estate.write("live/cedar/policy.txt", "all"),
            "policy.txt",
        ),
        (
            &|estate| std::fs::remove_file(estate.path("live/cedar/more.tf")).unwrap(),
            "more.tf",
        ),
        (
            &|estate| _ = estate.edit("tftriage.toml", rule, ""),
            "the record or tftriage.toml",
        ),
    ];

    for (edit, changed) in edits {
        let estate = estate();
        estate.write("tftriage.toml", estate.read("tftriage.toml") + rule);
        estate.write(
            "live/cedar/more.tf",
            "resource \"a\" \"c\" { text = file(\"policy.txt\") }",
        );
        estate.write("live/cedar/policy.txt", "read");
        run_shards(&estate, 1, "--fail-on drift");
        estate.run("check results --fail-on drift").exits(0);

        edit(&estate);
        estate
            .run("check results --fail-on drift")
            .exits(1)
            .says(&format!("{changed} changed since"));
    }
}

#[test]
fn the_triages_json_is_no_verdict() {
    let estate = estate();
    estate.write(
        "results/all.json",
        estate.run("plans --format json").exits(0).out,
    );

    estate
        .run("check results")
        .exits(1)
        .says("holds no verdict");
}

#[test]
fn a_share_must_be_one_of_its_count() {
    for share in ["0/2", "3/2", "1", "a/b"] {
        estate()
            .run(&format!("check plans --shard {share}"))
            .exits(1)
            .says("as in 2/4");
    }
}

#[test]
fn plans_and_results_of_stacks_outside_the_folder_give_no_verdict() {
    let estate = estate();
    estate.write(".git/HEAD", "").write("ci/notes.txt", "");
    std::fs::remove_dir_all(estate.path("plans/live/birch")).unwrap();
    let result = estate.run("check plans --stack live/alder --format json");
    estate.write("results/1.json", result.exits(0).out);

    for folder in ["plans", "results"] {
        run_in(&estate.path("ci"), &format!("check ../{folder}"))
            .exits(1)
            .says("it is declared outside");
    }
}

#[test]
fn a_shard_names_the_stacks_that_it_was_told_to_leave_out() {
    let estate = estate();
    run_shards(&estate, 1, "--stack live/alder");

    let no_checkout = Stack::new();
    no_checkout.write("results/1.json", estate.read("results/1.json"));
    no_checkout.run("check results").exits(1).says("live/birch");
    no_checkout.run("check results --stack live/alder").exits(0);
}
