//! The `limit` of each `list` block. A query's events do not say that it stopped there, so it is read from the code.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use rustc_hash::FxHashMap;

use crate::config::references::leading_names;
use crate::files;
use crate::hcl::syntax::{Body, Expr, Syntax};
use crate::model::text;

/// How many results a `list` block gives when it sets no `limit`.
const DEFAULT_LIMIT: usize = 100;
/// How many locals and variables are followed, one from another.
const DEPTH: usize = 8;

#[derive(Default)]
pub struct Limits {
    /// The `limit` of each list block that has one, by the block's address.
    written: FxHashMap<String, Vec<Expr>>,
    /// For each `var.NAME` and `local.NAME`, every expression that may have given its value.
    definitions: FxHashMap<String, Vec<Expr>>,
}

impl Limits {
    /// Reads the query files and variable files in these folders.
    pub fn read(folders: &[&Path]) -> Limits {
        let mut limits = Limits::default();

        for path in folders.iter().flat_map(|folder| files_in(folder)) {
            let name = path.to_string_lossy();
            let (stem, syntax) = match name.strip_suffix(".json") {
                Some(stem) => (stem, Syntax::Json),
                None => (&*name, Syntax::Native),
            };

            if name.ends_with(".tfquery.hcl") {
                limits.add_query(parsed(&path, syntax));
            } else if stem.ends_with(".tfvars") {
                let syntax = match syntax {
                    Syntax::Json => Syntax::JsonVariables,
                    native => native,
                };
                for given in parsed(&path, syntax).attributes {
                    limits.define(format!("var.{}", given.name), given.value);
                }
            }
        }
        limits
    }

    fn add_query(&mut self, body: Body) {
        for block in body.blocks {
            let name = block.labels.join(".");

            for argument in block.body.attributes {
                match (block.kind.as_str(), argument.name.as_str()) {
                    ("list", "limit") => {
                        let limits = self.written.entry(format!("list.{name}")).or_default();
                        limits.push(argument.value);
                    }
                    ("variable", "default") => self.define(format!("var.{name}"), argument.value),
                    ("locals", local) => self.define(format!("local.{local}"), argument.value),
                    _ => {}
                }
            }
        }
    }

    fn define(&mut self, name: String, value: Expr) {
        self.definitions.entry(name).or_default().push(value);
    }

    /// Fails unless the list at `address`, which gave `count` results, is known to have stopped short of its limit.
    pub fn check(&self, address: &str, count: usize) -> Result<()> {
        let block = address.split('[').next().unwrap_or_default();
        let name = text::one_line(address);

        let possible = match self.written.get(block) {
            Some(written) => self.values_of_all(written, DEPTH),
            None => Some(vec![DEFAULT_LIMIT]),
        };
        let Some(possible) = possible else {
            bail!(
                "the listing may be cut short: the limit of {name} cannot be worked out. Make it \
                 a number, or a variable with a default"
            );
        };

        ensure!(
            !possible.contains(&count),
            "the listing is probably cut short: {name} gave exactly its limit of {count}. Raise \
             its `limit`, in --dir"
        );
        ensure!(
            possible.iter().any(|&limit| count < limit),
            "the listing may be cut short: {name} gave {count} results, so it ran with a limit \
             that no .tfquery.hcl file here has. Put the file that was run in --dir, or beside \
             the listing"
        );
        Ok(())
    }

    /// Every number that these may be, or nothing if one of them cannot be worked out.
    fn values_of_all(&self, expressions: &[Expr], depth: usize) -> Option<Vec<usize>> {
        let mut values = Vec::new();
        for expression in expressions {
            values.extend(self.values_of(expression, depth.checked_sub(1)?)?);
        }

        values.sort_unstable();
        values.dedup();
        Some(values)
    }

    fn values_of(&self, expression: &Expr, depth: usize) -> Option<Vec<usize>> {
        if let Some(literal) = expression.literal() {
            return Some(vec![literal.scalar()?.parse().ok()?]);
        }

        let names = leading_names(expression)?;
        let definitions = self.definitions.get(&names.join("."));
        let mut values = self.values_of_all(definitions.map_or(&[], Vec::as_slice), depth)?;

        if let ["var", variable] = names[..]
            && let Ok(given) = std::env::var(format!("TF_VAR_{variable}"))
        {
            values.push(given.parse().ok()?);
        }
        (!values.is_empty()).then_some(values)
    }
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    // The folder of a bare file name is empty, and means the current one.
    let entries = std::fs::read_dir(Path::new(".").join(folder));
    let entries = entries.into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).collect()
}

/// The body of a file. It is empty for one that cannot be read or parsed, which was not the one that was run.
fn parsed(path: &Path, syntax: Syntax) -> Body {
    let text = files::read_optional(path)
        .ok()
        .flatten()
        .unwrap_or_default();
    crate::hcl::parse(&text, syntax).unwrap_or_default()
}
