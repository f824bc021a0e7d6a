//! A stack in a temporary folder.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::TempDir;

use super::{Ran, Resource, columns, plan, read, run_in, table, testdata};

pub struct Stack(TempDir);

impl Stack {
    pub fn new() -> Stack {
        Stack(TempDir::new().unwrap())
    }

    pub fn copy_of(folder: &Path) -> Stack {
        let stack = Stack::new();
        for entry in walkdir::WalkDir::new(folder).into_iter().flatten() {
            if entry.file_type().is_file() {
                let name = entry.path().strip_prefix(folder).unwrap();
                stack.write(name.to_str().unwrap(), fs::read(entry.path()).unwrap());
            }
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
