//! The options that say which stacks are meant. Every command takes them.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;

use crate::model::{Pattern, text};
use crate::stack::{Estate, Shard, Stack};

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Stacks")]
pub struct Places {
    /// The folder of code, or a folder above the stacks that tftriage.toml declares. A stack is
    /// one folder in one environment [default: .]
    #[arg(long, global = true)]
    pub dir: Option<PathBuf>,
    /// Only the stacks whose name matches; it can be given several times
    #[arg(long, global = true, value_name = "PATTERN")]
    pub stack: Vec<Pattern>,
    /// Only this share of the stacks, for one job of a CI matrix
    #[arg(long, global = true, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// How many stacks to work on at a time [default: the number of processors]
    #[arg(long, global = true, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// The file of decisions, when it is not DIR/triage.tsv
    #[arg(long, global = true, value_name = "FILE")]
    pub record_file: Option<PathBuf>,
}

impl Places {
    pub fn dir(&self) -> &Path {
        self.dir.as_deref().unwrap_or(Path::new("."))
    }

    pub fn estate(&self) -> Result<Estate> {
        Estate::open(self.dir(), self.record_file.as_deref())
    }

    pub fn with_every_stack(&self) -> Places {
        Places {
            stack: Vec::new(),
            ..self.clone()
        }
    }

    /// Keeps what `--stack` names. A pattern that names nothing is a typo, and must not pass a gate.
    pub fn keep_named<T>(&self, all: &mut Vec<T>, stack_of: fn(&T) -> &Stack) -> Result<()> {
        let mut names: Vec<&str> = all.iter().map(|one| &*stack_of(one).name).collect();
        names.retain(|name| !name.is_empty());

        for pattern in &self.stack {
            ensure!(
                !names.is_empty(),
                "--stack {pattern} names no stack. Declare them with [[stack]] in tftriage.toml."
            );
            ensure!(
                names.iter().any(|name| pattern.matches(name)),
                "--stack {pattern} names no stack. Those under --dir are {}.",
                text::some_of(&names, 8)
            );
        }

        if !self.stack.is_empty() {
            all.retain(|one| {
                self.stack
                    .iter()
                    .any(|pattern| pattern.matches(&stack_of(one).name))
            });
        }
        Ok(())
    }
}
