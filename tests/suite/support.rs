//! Throwaway stacks, made-up plans and the output's tables.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_tftriage");
pub const FORMATS: [&str; 6] = ["table", "tsv", "json", "markdown", "github", "html"];

pub type Row = BTreeMap<String, String>;

pub fn testdata(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("testdata")
        .join(path)
}

pub fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.as_ref().display()))
}

pub fn table(text: &str) -> Vec<Row> {
    let mut lines = text.lines().map(|line| line.split('\t').map(str::to_owned));
    let header: Vec<String> = lines.next().expect("a header").collect();
    lines
        .map(|cells| {
            header
                .iter()
                .cloned()
                .zip(cells.chain(std::iter::repeat(String::new())))
                .collect()
        })
        .collect()
}

/// Some columns of each row, with spaces between.
pub fn columns(rows: &[Row], names: &str) -> Vec<String> {
    let line = |row: &Row| {
        names
            .split(' ')
            .map(|name| &*row[name])
            .collect::<Vec<_>>()
            .join(" ")
            .trim_end()
            .to_owned()
    };
    rows.iter().map(line).collect()
}

pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(2027),
        failure_persistence: None,
        ..Config::default()
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn of(output: std::process::Output) -> Ran {
        let text = |bytes| String::from_utf8(bytes).expect("UTF-8");
        Ran {
            code: output.status.code().expect("an exit code"),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Ran {
        assert_eq!(self.code, code, "{}{}", self.out, self.err);
        self
    }

    /// Wrapping is disregarded.
    #[track_caller]
    pub fn says(self, words: &str) -> Ran {
        assert!(
            self.all()
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ")
                .contains(words),
            "no `{words}` in:\n{}",
            self.all()
        );
        self
    }

    #[track_caller]
    pub fn hides(self, words: &str) -> Ran {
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

pub struct Stack(TempDir);

impl Stack {
    pub fn new() -> Stack {
        Stack(TempDir::new().unwrap())
    }

    pub fn copy_of(folder: &Path) -> Stack {
        let stack = Stack::new();
        for entry in walkdir::WalkDir::new(folder)
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_file())
        {
            stack.write(
                entry.path().strip_prefix(folder).unwrap().to_str().unwrap(),
                fs::read(entry.path()).unwrap(),
            );
        }
        stack
    }

    /// A recorded case's code, with its plan beside it.
    pub fn of_case(case: &str) -> Stack {
        let stack = Stack::copy_of(&testdata(case).join("config"));
        stack.write("plan.json", read(testdata(case).join("plan.json")));
        stack
    }

    pub fn with(changes: &[Resource]) -> Stack {
        let stack = Stack::new();
        stack.plan(changes);
        stack
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Stack {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        read(self.path(name))
    }

    pub fn edit(&self, name: &str, old: &str, new: &str) -> &Stack {
        assert!(self.read(name).contains(old), "no `{old}` in {name}");
        self.write(name, self.read(name).replacen(old, new, 1))
    }

    pub fn plan(&self, changes: &[Resource]) -> &Stack {
        self.write("plan.json", plan(changes).to_string())
    }

    /// Sets top-level keys of the plan.
    pub fn amend(&self, keys: Value) -> &Stack {
        let mut plan: Value = serde_json::from_str(&self.read("plan.json")).unwrap();
        plan.as_object_mut()
            .unwrap()
            .extend(keys.as_object().unwrap().clone());
        self.write("plan.json", plan.to_string())
    }

    pub fn run(&self, arguments: &str) -> Ran {
        run_in(self.0.path(), arguments)
    }

    #[track_caller]
    pub fn rows(&self, names: &str) -> Vec<String> {
        columns(&self.run("plan.json --format tsv").exits(0).rows(), names)
    }

    pub fn recorded(&self, names: &str) -> Vec<String> {
        columns(&table(&self.read("triage.tsv")), names)
    }
}

/// An entry of `resource_changes`, and what the state had if that is not what is live.
#[derive(Clone, Debug)]
pub struct Resource {
    entry: Value,
    state: Option<Value>,
}

pub fn resource(address: &str, live: Value, planned: Value) -> Resource {
    let action = match () {
        _ if live == planned => "no-op",
        _ if live.is_null() => "create",
        _ if planned.is_null() => "delete",
        _ => "update",
    };
    let change = json!({"actions": [action], "before": live, "after": planned});
    Resource {
        entry: json!({"address": address, "mode": "managed", "change": change}),
        state: None,
    }
}

impl Resource {
    pub fn state(self, state: Value) -> Resource {
        Resource {
            state: Some(state),
            ..self
        }
    }

    pub fn change(mut self, key: &str, value: Value) -> Resource {
        self.entry["change"][key] = value;
        self
    }

    pub fn entry(mut self, key: &str, value: &str) -> Resource {
        self.entry[key] = json!(value);
        self
    }

    pub fn replaced(self, paths: Value) -> Resource {
        self.change("actions", json!(["delete", "create"]))
            .change("replace_paths", paths)
    }
}

pub fn plan(changes: &[Resource]) -> Value {
    let drift = changes.iter().filter_map(|change| {
        let sides = json!({"actions": ["update"], "before": change.state.as_ref()?, "after": change.entry["change"]["before"]});
        Some(json!({"address": change.entry["address"], "mode": "managed", "change": sides}))
    });
    json!({
        "format_version": "1.2",
        "planned_values": {},
        "resource_drift": drift.collect::<Vec<_>>(),
        "resource_changes": changes.iter().map(|change| &change.entry).collect::<Vec<_>>(),
    })
}

/// A resource whose code says `size = 1`.
pub fn sized(address: &str, live: u32) -> Resource {
    resource(address, json!({"size": live}), json!({"size": 1}))
}

/// The same, as a live object of one account, which the state remembers as the code has it.
pub fn queue(account: &str, address: &str, live: u32) -> Resource {
    let name = address.rsplit('.').next().unwrap();
    let object =
        |size| json!({"id": name, "arn": format!("arn:aws:sqs:{account}:{name}"), "size": size});
    resource(address, object(live), object(1)).state(object(1))
}

/// A file as git leaves it when all of it is in conflict.
pub fn conflicted(base: &str, ours: &str, theirs: &str) -> String {
    format!("<<<<<<< HEAD\n{ours}||||||| base\n{base}=======\n{theirs}>>>>>>> other\n")
}

impl Stack {
    /// Empties what people wrote on the lines of a record that hold `words`, as an editor would.
    pub fn withdraw(&self, record: &str, words: &str) {
        const DECISION_TO_DECIDED_ON: std::ops::Range<usize> = 9..14;

        let mut text = String::new();
        for line in self.read(record).lines() {
            let mut cells: Vec<&str> = line.split('\t').collect();
            if line.contains(words) {
                cells[DECISION_TO_DECIDED_ON].fill("");
            }
            text += &(cells.join("\t") + "\n");
        }
        self.write(record, text);
    }
}
