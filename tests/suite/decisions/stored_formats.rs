//! The records that earlier releases wrote, and the digests that this one writes.

use super::effects::{POLICY, cause_and_effect};
use super::*;

const FORMAT_1: &str = "impact\tclass\treason\taddress\tattribute\tstate\tlive\tplanned\tstatus\tdecision\towner\tuntil\tnote\tdecided_on\tfingerprint";

#[test]
fn each_record_of_format_1_opens_whole_and_is_migrated() {
    let samples = testdata("stored/format-1")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let samples: Vec<_> = samples.filter(|path| path.is_dir()).collect();
    assert!(samples.len() > 10);

    for sample in samples {
        let stack = Stack::of_case(&format!("cases/{}", sample.file_name().unwrap().display()));
        for file in ["triage.tsv", "ignore-changes.tsv", "../tftriage.toml"] {
            stack.write(file.trim_start_matches("../"), read(sample.join(file)));
        }
        let code = read(sample.join("check-exit-code")).trim().parse().unwrap();
        let decided = |stack: &Stack| {
            let lines = stack.recorded("decision status address owner until note decided_on");
            Vec::from_iter(lines.into_iter().filter(|line| !line.starts_with(' ')))
        };
        let before = decided(&stack);

        stack.run("check plan.json").exits(code);
        stack.run("record plan.json").exits(0);
        assert_eq!(decided(&stack), before, "{}", sample.display());
        stack.run("check plan.json").exits(code);

        for line in table(&stack.read("triage.tsv")) {
            assert!(
                line["status"] == "resolved" || !line["object"].is_empty(),
                "{line:?}"
            );
        }
    }
}

#[test]
fn a_column_that_a_team_added_to_format_1_stays_theirs_under_any_name() {
    let stack = Stack::with(&[queue("dev", "a.b", 2)]);
    let line =
        "update\tout-of-band\tedited\ta.b\tsize\t1\t2\t1\topen\taccept\t\t\tknown\t2026-05-04\t";
    stack.write(
        "triage.tsv",
        format!("{FORMAT_1}\tObject\n{line}\tthe big queue\n"),
    );

    stack.run("check plan.json").exits(0);
    stack.run("record plan.json").exits(0);
    let migrated = &table(&stack.read("triage.tsv"))[0];
    assert_eq!(migrated["Object (added)"], "the big queue");
    assert_eq!(migrated["first_seen"], "2026-05-04");

    stack
        .plan(&[queue("prod", "a.b", 2)])
        .run("check plan.json")
        .exits(2);
}

#[test]
fn a_record_of_format_2_that_lost_a_column_is_refused() {
    let stack = accepting(&[queue("dev", "a.b", 2)], "");
    stack.edit("triage.tsv", "\tobject\t", "\tthing\t");

    stack
        .run("check plan.json")
        .exits(1)
        .says("the column `object` is missing");
}

/// The digests are part of the stored format: a change to one voids every decision in every record.
#[test]
fn the_digests_of_format_2_are_pinned() {
    let pod = |image| json!({"id": "default/web", "metadata": [{"uid": "7"}], "container": [{"name": "app", "image": image}]});
    let [cause, effect] = cause_and_effect();
    let stack = Stack::with(&[cause, effect, resource("a.pod", pod("app:2"), pod("app:1"))]);
    let code = POLICY.replace(
        "local.action}",
        "-local.n + 1 > 0 ? [for s in [1] : s][0] : { a = 1 }.a}",
    ) + "locals { n = 2 }";
    stack
        .write("main.tf", code)
        .run("record plan.json")
        .exits(0);

    insta::assert_snapshot!(
        stack
            .recorded("address fingerprint object element landmarks effects")
            .join("\n")
    );
}
