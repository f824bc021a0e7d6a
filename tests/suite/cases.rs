//! Recorded plans against their right answers; testdata/README.md has the format.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::support::*;

const ALL_PLANS: &str = "--no-refresh-plan no-refresh.json --refresh-only-plan refresh-only.json";

fn cases(folder: &str) -> Vec<PathBuf> {
    let found = std::fs::read_dir(testdata(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let cases: BTreeSet<PathBuf> = found
        .filter(|case| case.join("expected.tsv").exists())
        .collect();
    assert!(cases.len() >= 6);
    cases.into_iter().collect()
}

fn engine_exit(case: &Path) -> i32 {
    read(case.join("exit-codes.tsv"))
        .lines()
        .find_map(|line| line.strip_prefix("plan\t"))
        .unwrap()
        .parse()
        .unwrap()
}

fn covers(line: &Row, row: &Row) -> bool {
    let below = row["attribute"]
        .strip_prefix(&line["attribute"])
        .is_some_and(|rest| {
            rest.is_empty() || (!line["attribute"].is_empty() && rest.starts_with(['.', '[']))
        });
    let shown = columns(std::slice::from_ref(row), "attribute state live planned");
    row["address"] == line["address"] && below && shown[0].contains(&line["contains"])
}

fn faults(case: &Path, arguments: &str) -> Vec<String> {
    let rows = run_in(case, &format!("plan.json --format tsv {arguments}"))
        .exits(engine_exit(case) % 2)
        .rows();
    let (optional, required): (Vec<Row>, Vec<Row>) = table(&read(case.join("expected.tsv")))
        .into_iter()
        .partition(|line| line["attribute"] == "*");
    let agrees = |line: &Row, row: &Row| {
        row["class"] == line["class"]
            && line["reason"]
                .split('|')
                .any(|reason| reason == row["reason"])
    };
    let wrong = required.iter().filter(|line| {
        let hits: Vec<&Row> = rows.iter().filter(|row| covers(line, row)).collect();
        hits.is_empty()
            || !hits.iter().all(|row| agrees(line, row))
            || hits.iter().any(|row| row["impact"] == "replace") != (line["replace"] == "yes")
            || line["rows"]
                .parse()
                .is_ok_and(|count: usize| count != hits.len())
    });
    let left_over = rows.iter().filter(|row| {
        let is_optional = optional
            .iter()
            .any(|line| line["address"] == row["address"] && agrees(line, row))
            && row["impact"] != "replace";
        !is_optional && !required.iter().any(|line| covers(line, row))
    });
    assert!(
        rows.iter()
            .map(|row| row["impact"] != "replace")
            .is_sorted(),
        "replacements come first"
    );
    wrong
        .chain(left_over)
        .map(|row| format!("{} {}", row["address"], row["attribute"]))
        .collect()
}

fn all_faults(folder: &str, arguments: &str) -> Vec<String> {
    cases(folder)
        .iter()
        .flat_map(|case| faults(case, arguments))
        .collect()
}

#[test]
fn every_row_is_right_with_the_source() {
    assert_eq!(all_faults("cases", "--dir config"), [""; 0]);
    assert_eq!(
        all_faults("cases", &format!("--dir config {ALL_PLANS}")),
        [""; 0]
    );
}

#[test]
fn without_the_source_only_an_ignore_on_an_undeclared_argument_is_unknowable() {
    for arguments in ["", ALL_PLANS] {
        assert_eq!(
            all_faults("cases", arguments),
            ["aws_kinesis_stream.ingest_clicks_E6A55998 retention_period"]
        );
    }
}

#[test]
fn perpetual_diffs_and_their_look_alikes_are_told_apart() {
    assert_eq!(all_faults("reports", ""), [""; 0]);
}

#[test]
fn the_strict_gate_gives_the_engines_own_exit_code() {
    for case in cases("cases") {
        run_in(&case, "check plan.json --fail-on pending --strict").exits(engine_exit(&case));
    }
}

#[test]
fn the_two_side_plans_together_find_the_hand_edits() {
    for case in ["aws-network-edge", "aws-ecs-checkout", "k8s-workloads"]
        .map(|name| testdata("cases").join(name))
    {
        let filter = "--dir config --format tsv --filter 'reason:edited reason:also-drifted reason:deleted reason:ignored'";
        let rows = |plans: &str| {
            columns(
                &run_in(&case, &format!("{plans} {filter}")).exits(0).rows(),
                "impact reason address attribute",
            )
        };
        assert_eq!(rows(ALL_PLANS), rows("plan.json"));
    }
}

#[test]
fn no_secret_reaches_any_output_or_written_file() {
    for case in cases("cases")
        .iter()
        .filter(|case| case.join("secrets.txt").exists())
    {
        let stack = Stack::copy_of(case);
        let mut commands = vec![
            "record plan.json".to_owned(),
            "fix plan.json --all".to_owned(),
        ];
        for format in FORMATS {
            let lines = [
                "plan.json",
                "check plan.json",
                "ignores --plan plan.json",
                ALL_PLANS,
                "--refresh-only-plan refresh-only.json",
            ];
            commands.extend(lines.map(|line| format!("{line} --format {format}")));
        }
        let mut seen: String = commands
            .iter()
            .map(|line| stack.run(&format!("{line} --dir config")).all())
            .collect();
        seen += &(stack.read("config/triage.tsv") + &stack.read("config/ignore-changes.tsv"));
        for secret in read(case.join("secrets.txt")).lines() {
            assert!(!seen.contains(secret), "{} leaks {secret}", case.display());
        }
    }
}

#[test]
fn the_table_at_80_columns() {
    for name in [
        "aws-import-blocks-assets",
        "aws-modules-tenants",
        "cdktf-prod-data",
        "core-lifecycle",
        "k8s-workloads",
        "aws-converged-ops",
    ] {
        insta::assert_snapshot!(
            name,
            run_in(&testdata("cases").join(name), "plan.json --dir config")
                .exits(0)
                .out
        );
    }
}

#[test]
fn the_table_at_200_columns() {
    let output = command(
        &testdata("cases/aws-network-edge"),
        "plan.json --dir config",
    )
    .env("COLUMNS", "200")
    .output()
    .unwrap();
    insta::assert_snapshot!(Ran::of(output).exits(0).out);
}
