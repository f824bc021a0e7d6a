//! Many stacks in one view: the worst first, and the rows that they have in common.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Failure;
use super::groups::{Section, StackView, likeness};
use crate::gate::Exit;
use crate::model::text;
use crate::triage::Row;

/// Of an estate, only this many stacks are shown in full, so that neither the page nor memory grows with it.
pub const FULL_STACKS: usize = 10;

/// A row that several stacks have, which is one fix in a shared module.
pub struct Repeat {
    pub row: Row,
    pub stacks: Vec<String>,
}

#[derive(Default)]
pub struct EstateView {
    /// Worst first.
    pub stacks: Vec<StackView>,
    pub failures: Vec<Failure>,
    first_seen_in: FxHashMap<u64, Arc<str>>,
    repeats: FxHashMap<u64, Repeat>,
}

impl EstateView {
    pub fn add(&mut self, view: StackView) {
        let name: Arc<str> = view.name.as_str().into();
        let rows = view
            .groups
            .iter()
            .flat_map(|group| &group.rows)
            .map(|(row, _)| row);
        for row in rows
            .filter(|row| !name.is_empty() && !row.attribute.is_whole_resource() && !row.hides())
        {
            let key = FxBuildHasher.hash_one((likeness(row), row.resource_type()));
            let first = self
                .first_seen_in
                .entry(key)
                .or_insert_with(|| name.clone());
            if *first != name {
                let repeat = self.repeats.entry(key).or_insert_with(|| Repeat {
                    row: row.clone(),
                    stacks: vec![first.to_string()],
                });
                repeat
                    .stacks
                    .extend((repeat.stacks.last() != Some(&view.name)).then(|| view.name.clone()));
            }
        }
        let position = self
            .stacks
            .partition_point(|other| other.rank() <= view.rank());
        self.stacks.insert(position, view);
        if let Some(view) = self.stacks.get_mut(position.max(FULL_STACKS)) {
            view.is_trimmed = !view.summary.is_calm;
            view.groups.retain(|group| group.section == Section::Danger);
            view.groups.shrink_to_fit();
        }
    }

    /// The most widespread first.
    pub fn repeats(&self) -> Vec<&Repeat> {
        let mut repeats: Vec<&Repeat> = self.repeats.values().collect();
        repeats.sort_by_key(|repeat| {
            (
                Reverse(repeat.stacks.len()),
                repeat.row.impact,
                &repeat.row.address,
                &repeat.row.attribute,
            )
        });
        repeats
    }

    pub fn headline(&self) -> String {
        if self.stacks.is_empty() && self.failures.is_empty() {
            return "This shard has no stack.".to_owned();
        }

        let calm = self
            .stacks
            .iter()
            .filter(|view| view.summary.is_calm)
            .count();
        let (good, bad) = if self.stacks.iter().any(|view| view.is_check) {
            ("passed", "did not")
        } else {
            ("clean", "not clean")
        };
        let parts = [
            (self.failures.len(), "without a result"),
            (calm, good),
            (self.stacks.len() - calm, bad),
        ];
        let parts: Vec<String> = parts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{count} {what}"))
            .collect();
        format!(
            "{}: {}.",
            text::count(self.stacks.len() + self.failures.len(), "stack"),
            text::and_list(&parts)
        )
    }

    /// One line for each stack, worst first.
    pub fn lines(&self) -> impl Iterator<Item = (&str, String)> {
        let failed = self.failures.iter().map(|failure| {
            (
                &*failure.stack,
                format!("no result: {}", failure.in_brief()),
            )
        });
        let brief = |view: &StackView| match view.summary.actions().join(", ") {
            _ if view.is_check => view.summary.headline.clone(),
            _ if view.exit == Exit::Failed => "the plan errored".to_owned(),
            _ if view.summary.is_calm => "no changes".to_owned(),
            actions if actions.is_empty() => {
                view.summary.headline.trim_end_matches('.').to_lowercase()
            }
            actions => actions,
        };
        failed.chain(
            self.stacks
                .iter()
                .map(move |view| (&*view.name, brief(view))),
        )
    }
}
