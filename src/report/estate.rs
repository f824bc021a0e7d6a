//! Many stacks in one view: the worst first, and the rows that they have in common.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::FailedStack;
use super::row::RowView;
use super::section::{Section, ViewContext};
use super::stack::StackView;
use crate::gate::Exit;
use crate::model::text;
use crate::triage::Row;

/// Of an estate, only this many stacks are shown in full, so that neither the page nor memory grows with it.
pub const FULL_STACKS: usize = 10;

/// A row that several stacks have, which is one fix in a shared module.
pub struct Repeat {
    row: Row,
    context: ViewContext,
    pub stacks: Vec<String>,
}

impl Repeat {
    fn new(row: &Row, context: &ViewContext, first_stack: &str) -> Repeat {
        // What one stack's record says of it does not hold for the others.
        let mut row = row.clone();
        row.recorded = None;
        row.history = None;

        Repeat {
            row,
            context: context.clone(),
            stacks: vec![first_stack.to_owned()],
        }
    }

    pub fn view(&self) -> RowView<'_> {
        RowView::new(&self.row, &[], &self.context)
    }
}

/// A stack in the overview.
pub struct StackLine<'e> {
    pub name: &'e str,
    /// Its owner, which a stack without a result has in its message instead.
    pub owner: Option<&'e str>,
    pub result: String,
}

#[derive(Default)]
pub struct EstateView {
    /// Worst first.
    pub stacks: Vec<StackView>,
    pub failures: Vec<FailedStack>,
    first_seen_in: FxHashMap<u64, Arc<str>>,
    repeats: FxHashMap<u64, Repeat>,
}

impl EstateView {
    pub fn add(&mut self, view: StackView) {
        self.find_repeats(&view);

        let position = self
            .stacks
            .partition_point(|other| other.rank() <= view.rank());
        self.stacks.insert(position, view);

        // This is either the new stack, or the one that it pushed out of the worst.
        if let Some(view) = self.stacks.get_mut(position.max(FULL_STACKS)) {
            view.trim();
        }
    }

    fn find_repeats(&mut self, stack: &StackView) {
        let name: Arc<str> = stack.name.as_str().into();
        let groups = stack.topics.iter().flat_map(|topic| &topic.groups);

        for &position in groups.flat_map(|group| group.shown()) {
            let row = &stack.judged.rows[position];
            if row.attribute.is_whole_resource() || row.hides() {
                continue;
            }

            let key = FxBuildHasher.hash_one((
                (row.impact, row.reason, row.resource_type()),
                (&row.attribute, &row.values),
            ));
            let first = self.first_seen_in.entry(key).or_insert(name.clone());
            if *first == name {
                continue;
            }

            let repeat = self
                .repeats
                .entry(key)
                .or_insert_with(|| Repeat::new(row, &stack.judged.context, first));
            if repeat.stacks.last() != Some(&stack.name) {
                repeat.stacks.push(stack.name.clone());
            }
        }
    }

    /// The most widespread first.
    pub fn repeats(&self) -> Vec<&Repeat> {
        let mut repeats: Vec<&Repeat> = self.repeats.values().collect();
        repeats.sort_by_key(|repeat| {
            let row = &repeat.row;
            let spread = Reverse(repeat.stacks.len());
            (spread, row.impact, &row.address, &row.attribute)
        });
        repeats
    }

    /// Whether the headline is all that there is to say.
    pub fn is_quiet(&self) -> bool {
        self.failures.is_empty() && self.stacks.iter().all(StackView::is_quiet)
    }

    pub fn headline(&self) -> String {
        let all = self.stacks.len() + self.failures.len();
        if all == 0 {
            return "This shard has no stack.".to_owned();
        }

        let is_check = self.stacks.iter().any(|view| view.is_check);
        let calm = self.stacks.iter().filter(|view| view.summary.is_calm);
        let calm = calm.count();
        let is_unjudged = |view: &&StackView| view.is_check && view.exit == Exit::Failed;
        let unjudged = self.stacks.iter().filter(is_unjudged).count();
        let counts = [
            (self.failures.len(), "without a result"),
            (unjudged, "without a verdict"),
            (calm, if is_check { "passed" } else { "clean" }),
            (
                self.stacks.len() - calm - unjudged,
                if is_check { "failed" } else { "not clean" },
            ),
        ];

        let mut phrases = Vec::new();
        for (count, what) in counts.into_iter().filter(|(count, _)| *count > 0) {
            phrases.push(format!("{count} {what}"));
        }
        format!(
            "{}: {}.",
            text::count(all, "stack"),
            text::and_list(&phrases)
        )
    }

    /// The headline, and what the worst stack fails a check on.
    pub fn headline_with_why(&self) -> String {
        let worst = self.stacks.first().filter(|view| view.exit == Exit::Found);
        match worst {
            Some(view) => format!(
                "{} In {}, {}.",
                self.headline(),
                view.name,
                result_in_brief(view)
            ),
            None => self.headline(),
        }
    }

    /// One line for each stack of which there is something to say, worst first.
    pub fn lines(&self) -> Vec<StackLine<'_>> {
        let mut lines = Vec::new();

        for failure in &self.failures {
            lines.push(StackLine {
                name: &failure.stack,
                owner: None,
                result: format!("no result: {}", failure.in_brief()),
            });
        }
        for view in self.stacks.iter().filter(|view| !view.is_quiet()) {
            lines.push(StackLine {
                name: &view.name,
                owner: view.owner.as_deref(),
                result: result_in_brief(view),
            });
        }
        lines
    }

    /// The stacks that have no line, by name.
    pub fn quiet_stacks(&self) -> Option<String> {
        const NAMED: usize = 30;

        let quiet = self.stacks.iter().filter(|view| view.is_quiet());
        let names: Vec<&str> = quiet.map(|view| &*view.name).collect();
        (!names.is_empty())
            .then(|| format!("Nothing to report in {}.", text::some_of(&names, NAMED)))
    }
}

fn result_in_brief(view: &StackView) -> String {
    let summary = &view.summary;
    let has = |section| view.topics.iter().any(|topic| topic.section == section);

    let mut result = summary.headline.trim_end_matches('.').to_owned();
    if !view.is_check {
        let actions = summary.actions();
        if view.exit == Exit::Failed {
            return "the plan errored".to_owned();
        } else if summary.is_calm {
            return "no changes".to_owned();
        } else if !actions.is_empty() {
            result = actions.join(", ");
        }
        if summary.ages.has_news() {
            result += &format!("; {}", text::and_list(&summary.ages.phrases()));
        }
    }

    if has(Section::Expiring) {
        result += "; a decision expires soon";
    }
    if has(Section::AcceptedButUndone) {
        result += "; apply would reset an accepted value";
    }
    result[..1].make_ascii_lowercase();
    result
}
