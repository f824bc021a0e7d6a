//! What all the tests share: throwaway stacks, made-up plans, runs of the binary, and its tables.

mod plans;
mod ran;
mod stack;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use proptest::test_runner::{Config, RngSeed};

pub use plans::*;
pub use ran::*;
pub use stack::*;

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

/// The rows of a TSV, each by the names of its columns.
pub fn table(text: &str) -> Vec<Row> {
    let mut lines = text.lines();
    let header = lines.next().expect("a header");

    let mut rows = Vec::new();
    for line in lines {
        let mut cells = line.split('\t');
        let mut row = Row::new();
        for name in header.split('\t') {
            row.insert(name.to_owned(), cells.next().unwrap_or_default().to_owned());
        }
        rows.push(row);
    }
    rows
}

/// Some columns of each row, with spaces between.
pub fn columns(rows: &[Row], names: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for row in rows {
        let cells: Vec<&str> = names.split(' ').map(|name| &*row[name]).collect();
        lines.push(cells.join(" ").trim_end().to_owned());
    }
    lines
}

pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(2027),
        failure_persistence: None,
        ..Config::default()
    }
}

/// The code of the resource `a.b`, with this body.
pub fn resource_a_b(body: &str) -> String {
    format!("resource \"a\" \"b\" {{\n{body}\n}}\n")
}

/// A file as git leaves it when all of it is in conflict.
pub fn conflicted(base: &str, ours: &str, theirs: &str) -> String {
    format!("<<<<<<< HEAD\n{ours}||||||| base\n{base}=======\n{theirs}>>>>>>> other\n")
}
