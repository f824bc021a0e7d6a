//! Running the binary, and what a test can ask of the result.

use std::path::Path;

use serde_json::Value;

use super::{BINARY, Row, table};

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
    /// Whether the test has made sure that the run did its work, with `exits` or `says`.
    is_vouched_for: bool,
}

impl Ran {
    /// No test expects a panic, so any run that has one fails here.
    pub fn of(output: std::process::Output) -> Ran {
        let text = |bytes| String::from_utf8(bytes).expect("UTF-8");
        let ran = Ran {
            code: output.status.code().expect("an exit code"),
            out: text(output.stdout),
            err: text(output.stderr),
            is_vouched_for: false,
        };

        assert!(!ran.err.contains("panicked at"), "{}", ran.err);
        ran
    }

    #[track_caller]
    pub fn exits(mut self, code: i32) -> Ran {
        assert_eq!(self.code, code, "{}", self.all());
        self.is_vouched_for = true;
        self
    }

    /// Asserts that a gate passed or found something, and did not fail to do its job.
    #[track_caller]
    pub fn gives_a_verdict(self) -> Ran {
        let code = if self.code == 0 { 0 } else { 2 };
        self.exits(code)
    }

    /// Asserts that the output has these words, however it is wrapped.
    #[track_caller]
    pub fn says(mut self, words: &str) -> Ran {
        let all = self.all();
        let unwrapped = Vec::from_iter(all.split_whitespace()).join(" ");
        assert!(unwrapped.contains(words), "no `{words}` in:\n{all}");

        self.is_vouched_for = true;
        self
    }

    /// Asserts that the output lacks these words. So does that of a run which failed at once, and
    /// therefore `exits` or `says` must come first.
    #[track_caller]
    pub fn hides(self, words: &str) -> Ran {
        assert!(self.is_vouched_for, "call `exits` or `says` before `hides`");
        assert!(!self.all().contains(words), "`{words}` in:\n{}", self.all());
        self
    }

    pub fn all(&self) -> String {
        format!("{}{}", self.out, self.err)
    }

    pub fn rows(&self) -> Vec<Row> {
        table(&self.out)
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).expect("JSON")
    }
}

pub fn command(dir: &Path, arguments: &str) -> assert_cmd::Command {
    let mut command = assert_cmd::Command::new(BINARY);
    command
        .current_dir(dir)
        .args(shlex::split(arguments).expect("balanced quotes"))
        .env("COLUMNS", "80");
    for name in [
        "CLICOLOR_FORCE",
        "CLICOLOR",
        "NO_COLOR",
        "GITHUB_WORKSPACE",
        "GITHUB_BASE_REF",
        "CI_MERGE_REQUEST_TARGET_BRANCH_SHA",
        "CI_MERGE_REQUEST_DIFF_BASE_SHA",
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
        "TF_DATA_DIR",
        "TFTRIAGE_ENGINE",
    ] {
        command.env_remove(name);
    }
    command
}

pub fn run_in(dir: &Path, arguments: &str) -> Ran {
    Ran::of(command(dir, arguments).output().expect("it runs"))
}
