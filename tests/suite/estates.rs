//! A folder of many stacks.

use crate::support::*;

fn estate() -> Stack {
    let estate = Stack::new();
    for (name, live) in [("clean", 1), ("eu/app", 2), ("us/app", 2)] {
        estate.write(
            &format!("plans/{name}/tfplan.json"),
            plan(&[sized("module.m.a.b", live)]).to_string(),
        );
        estate.write(&format!("live/{name}/main.tf"), "");
    }
    estate
}

#[test]
fn the_table_opens_with_the_worst_stack_and_then_the_repeats() {
    let estate = estate();
    estate.write(
        "plans/db/plan.json",
        read(testdata("inputs/terragrunt/plans/data/db/tfplan.json")),
    );
    insta::assert_snapshot!(estate.run("plans --dir live").exits(0).out);
}

#[test]
fn each_stack_has_its_own_record() {
    let estate = estate();
    estate.run("record plans --dir live").exits(0);
    estate
        .run("decide --dir live/eu/app '*' --as accept --note known")
        .exits(0);
    assert_eq!(
        columns(
            &estate
                .run("check plans --dir live --format tsv")
                .exits(2)
                .rows(),
            "stack fails"
        ),
        ["us/app pending"]
    );

    estate
        .run("record plans --dir live --record-file records/triage.tsv")
        .exits(0);
    assert!(estate.path("records/eu/app/triage.tsv").exists());
}

#[test]
fn a_stack_without_a_verdict_is_not_counted_as_failed() {
    let estate = estate();
    let mut errored = plan(&[sized("module.m.a.b", 1)]);
    errored["errored"] = true.into();
    estate.write("plans/clean/tfplan.json", errored.to_string());

    let ran = estate.run("check plans");
    ran.exits(1).says("1 without a verdict and 2 failed");
}

#[test]
fn one_unreadable_stack_hides_no_other() {
    let estate = estate();
    estate.write("plans/broken/plan.json", "{\"format_version\"");
    for format in FORMATS {
        for command in ["", "check"] {
            estate
                .run(&format!("{command} plans --format {format}"))
                .exits(1)
                .says("broken")
                .says("us/app");
        }
    }
    assert_eq!(
        estate.run("plans --format json").json()["stacks"][0]["exit_code"],
        1
    );
    estate.run("record plans --dir live").exits(1);
    assert!(estate.path("live/us/app/triage.tsv").exists());
}

#[test]
fn past_ten_stacks_replacements_are_still_shown() {
    let estate = Stack::new();
    for index in 0..14 {
        let changes = [
            sized(&format!("a.doomed{index}"), 2).replaced(serde_json::json!([["size"]])),
            sized("a.b", index + 2),
        ];
        estate.write(&format!("s{index}/plan.json"), plan(&changes).to_string());
    }
    let out = estate.run(".").exits(0).says("Past the 10 worst").out;
    assert!((0..14).all(|index| out.contains(&format!("a.doomed{index}  replaced"))));
}

#[cfg(unix)]
#[test]
fn a_linked_stack_is_not_overlooked() {
    let estate = estate();
    std::os::unix::fs::symlink("../us", estate.path("plans/clean/linked")).unwrap();
    estate.run("check plans/clean").exits(2);
}
