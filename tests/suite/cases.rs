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

/// Whether a row is at or under the attribute of a line of `expected.tsv`, and has its words.
fn covers(line: &Row, row: &Row) -> bool {
    let below = row["attribute"]
        .strip_prefix(&line["attribute"])
        .is_some_and(|rest| {
            rest.is_empty() || (!line["attribute"].is_empty() && rest.starts_with(['.', '[']))
        });
    let shown = columns(std::slice::from_ref(row), "attribute state live planned");
    row["address"] == line["address"] && below && shown[0].contains(&line["contains"])
}

/// The lines of `expected.tsv` that the rows do not bear out, and the rows that no line expects.
fn faults(case: &Path, arguments: &str) -> Vec<String> {
    let has_errored = engine_exit(case) == 1;
    let rows = run_in(case, &format!("plan.json --format tsv {arguments}"))
        .exits(if has_errored { 1 } else { 0 })
        .rows();
    assert!(
        rows.is_sorted_by_key(|row| !replaces(row)),
        "replacements come first"
    );

    let expected = table(&read(case.join("expected.tsv")));
    let (optional, required): (Vec<Row>, Vec<Row>) = expected
        .into_iter()
        .partition(|line| line["attribute"] == "*");

    let mut faults = Vec::new();
    for line in &required {
        if !is_borne_out(line, &rows) {
            faults.push(line.clone());
        }
    }

    for row in &rows {
        let is_required = required.iter().any(|line| covers(line, row));
        let is_optional = optional
            .iter()
            .any(|line| line["address"] == row["address"] && agrees(line, row));
        if !is_required && (!is_optional || replaces(row)) {
            faults.push(row.clone());
        }
    }
    columns(&faults, "address attribute")
}

fn replaces(row: &Row) -> bool {
    row["impact"] == "replace"
}

/// Whether the row has the line's class, and one of its reasons.
fn agrees(line: &Row, row: &Row) -> bool {
    let mut reasons = line["reason"].split('|');
    row["class"] == line["class"] && reasons.any(|reason| reason == row["reason"])
}

fn is_borne_out(line: &Row, rows: &[Row]) -> bool {
    let hits: Vec<&Row> = rows.iter().filter(|row| covers(line, row)).collect();
    let count: Option<usize> = line["rows"].parse().ok();

    !hits.is_empty()
        && count.is_none_or(|count| count == hits.len())
        && hits.iter().all(|row| agrees(line, row))
        && hits.iter().any(|row| replaces(row)) == (line["replace"] == "yes")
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
