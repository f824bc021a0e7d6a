//! What `record` says of each `ignore-changes.tsv`: one line, however many stacks share the file.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::account;
use crate::model::text;
use crate::stack::Stack;

/// How many entries the code has, and how many the file had, if it was there.
#[derive(Clone, Copy)]
pub struct IgnoreCounts {
    pub now: usize,
    pub before: Option<usize>,
}

#[derive(Default)]
struct SharedFile {
    stacks_to_come: usize,
    counts: Option<IgnoreCounts>,
}

pub struct Baselines<'s>(FxHashMap<&'s Path, SharedFile>);

impl<'s> Baselines<'s> {
    pub fn of(stacks: impl Iterator<Item = &'s Stack>) -> Baselines<'s> {
        let mut files: FxHashMap<&Path, SharedFile> = FxHashMap::default();
        for stack in stacks {
            let file = files.entry(&stack.location.baseline).or_default();
            file.stacks_to_come += 1;
        }
        Baselines(files)
    }

    /// Takes one stack's counts, and gives the line on its file once no other stack is to come.
    pub fn line_after(&mut self, stack: &Stack, counts: Option<IgnoreCounts>) -> Option<String> {
        let path = &*stack.location.baseline;
        let file = self.0.get_mut(path)?;

        // Stacks are recorded side by side, and only the first to write sees what the file had.
        let saw_no_change = |counts: IgnoreCounts| counts.before == Some(counts.now);
        if counts.is_some() && file.counts.is_none_or(saw_no_change) {
            file.counts = counts;
        }

        file.stacks_to_come -= 1;
        let counts = file.counts.filter(|_| file.stacks_to_come == 0)?;

        let entries = text::count(counts.now, "entry");
        let mut line = format!("{}: {entries}", account::name(path));
        if let Some(before) = counts.before {
            line += &format!(", was {before}");
        }
        Some(line + "\n")
    }
}
