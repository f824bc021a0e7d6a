//! The recorded cases that hold secrets, through every command and format. No secret may come out.

use std::path::PathBuf;

use crate::support::*;

const BOTH_SIDE_PLANS: &str =
    "--no-refresh-plan no-refresh.json --refresh-only-plan refresh-only.json";

/// A copy of a recorded case, and what it must keep to itself.
struct Case {
    stack: Stack,
    secrets: String,
}

fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for entry in testdata("cases").read_dir().unwrap() {
        let folder: PathBuf = entry.unwrap().path();
        if folder.join("secrets.txt").exists() {
            cases.push(Case {
                stack: Stack::copy_of(&folder),
                secrets: read(folder.join("secrets.txt")),
            });
        }
    }

    assert!(cases.len() >= 9);
    cases
}

impl Case {
    /// Runs a command, which must do its work and print no secret.
    #[track_caller]
    fn run(&self, arguments: &str) {
        let ran = self.stack.run(&format!("{arguments} --dir config"));
        self.assert_no_secret_in(&ran.gives_a_verdict().all(), arguments);
    }

    #[track_caller]
    fn assert_no_secret_in(&self, text: &str, source: &str) {
        for secret in self.secrets.lines() {
            assert!(!text.contains(secret), "{source} leaks {secret}");
        }
    }
}

fn no_secret_is_printed_as(format: &str) {
    let commands = [
        "plan.json",
        "check plan.json",
        "ignores --plan plan.json",
        BOTH_SIDE_PLANS,
        "--refresh-only-plan refresh-only.json",
    ];

    for case in cases() {
        case.run("record plan.json");
        for command in commands {
            case.run(&format!("{command} --format {format}"));
        }
    }
}

#[test]
fn no_secret_is_in_a_table() {
    no_secret_is_printed_as("table");
}

#[test]
fn no_secret_is_in_tsv() {
    no_secret_is_printed_as("tsv");
}

#[test]
fn no_secret_is_in_json() {
    no_secret_is_printed_as("json");
}

#[test]
fn no_secret_is_in_markdown() {
    no_secret_is_printed_as("markdown");
}

#[test]
fn no_secret_is_in_annotations() {
    no_secret_is_printed_as("github");
}

#[test]
fn no_secret_is_in_a_page() {
    no_secret_is_printed_as("html");
}

#[test]
fn no_secret_is_in_a_diff_or_a_written_file() {
    for case in cases() {
        case.run("record plan.json");
        case.run("fix plan.json --all");

        for file in ["config/triage.tsv", "config/ignore-changes.tsv"] {
            case.assert_no_secret_in(&case.stack.read(file), file);
        }
    }
}
