//! One stack's report, arranged for a person to read.

use std::cmp::Reverse;

use super::Report;
use super::groups::{Judged, Noise, RowGroup, Topic};
use super::section::Section;
use super::summary::Summary;
use crate::gate::{Exit, Verdict};
use crate::model::text;
use crate::parallel;
use crate::stack::OTHER_CODE;
use crate::trace::Origin;
use crate::triage::Reason;

pub struct StackView {
    pub name: String,
    pub owner: Option<String>,
    pub exit: Exit,
    pub summary: Summary,
    pub warnings: Vec<String>,
    pub judged: Judged,
    /// By section, and in a section the worst first.
    pub topics: Vec<Topic>,
    /// The command that prints this stack alone.
    pub command: String,
    pub is_check: bool,
    /// Rows were left out, because worse stacks took the room.
    pub is_trimmed: bool,
    /// How many rows were left out as noise.
    noise: usize,
}

impl StackView {
    pub fn of(mut report: Report) -> StackView {
        let is_check = report.verdict.is_some();
        let (summary, context) = parallel::both(
            report.rows.len(),
            || Summary::of(&report),
            || report.context(),
        );
        let exit = report.exit();
        let check = report.verdict.as_ref().map(Verdict::command);
        let warnings = report.warnings().cloned().collect();

        report.rows.append(&mut report.passed);
        let judged = Judged {
            rows: report.rows,
            failures: report.verdict.unwrap_or_default().failures,
            context,
        };

        let mut noise = 0;
        // A filter may have asked for noise.
        let with_noise = if report.filtered_out.is_some() {
            Noise::Shown
        } else {
            Noise::LeftOut
        };
        if with_noise == Noise::LeftOut && !is_check {
            // Apply leaves noise alone, so it is among the last rows.
            let last = judged.rows.iter().rev();
            let left_alone = last.take_while(|row| !row.is_pending());
            noise = left_alone.filter(|row| row.reason == Reason::Noise).count();
        }

        let commands = &report.stack.commands;
        let command = match &*report.stack.name {
            // It is in no stack, so no plan shows it.
            OTHER_CODE => commands.without_plan("ignores --recursive"),
            _ => commands.on_plan(&check.unwrap_or_default()),
        };

        StackView {
            command,
            name: report.stack.name,
            owner: report.stack.owner,
            exit,
            summary,
            warnings,
            topics: judged.fold(with_noise),
            judged,
            is_check,
            is_trimmed: false,
            noise,
        }
    }

    /// The topics of each section that has any.
    pub fn sections(&self) -> impl Iterator<Item = (Section, &[Topic])> {
        let sections = self.topics.chunk_by(|a, b| a.section == b.section);
        sections.map(|topics| (topics[0].section, topics))
    }

    /// Whether the headline is all that there is to say.
    pub fn is_quiet(&self) -> bool {
        self.summary.is_calm
            && self.topics.is_empty()
            && !self.is_trimmed
            && self.warnings.is_empty()
            && self.summary.remarks.is_empty()
    }

    /// A closing line on the noise that was left out, unless the headline speaks of it.
    pub fn noise(&self) -> Option<String> {
        let rows = text::count(self.noise, "row");
        (self.noise > 0 && !self.summary.is_calm)
            .then(|| format!("Not shown: {rows} of noise, which --filter reason:noise lists."))
    }

    /// The place in the code of a row of this group. Shared rows have one only if it is everyone's.
    pub fn origin(&self, group: &RowGroup, position: usize) -> Option<&Origin> {
        let rows = &self.judged.rows;
        let origin = &rows[position].origin;

        if group.is_shared && group.rows.iter().any(|&at| rows[at].origin != *origin) {
            return None;
        }
        origin.as_deref()
    }

    /// Frees all rows but those that would lose an object, or a value that the team knows of.
    pub(super) fn trim(&mut self) {
        let judged = &mut self.judged;
        let rows = std::mem::take(&mut judged.rows);
        let mut failures = std::mem::take(&mut judged.failures).into_iter();

        for row in rows {
            let fails = failures.next().unwrap_or_default();
            let is_undone = matches!(
                judged.context.section(&row),
                Section::AlsoUndone | Section::AcceptedButUndone | Section::Expiring
            );

            if is_undone || row.impact.destroys() {
                judged.rows.push(row);
                judged.failures.push(fails);
            } else if row.reason != Reason::Noise {
                self.is_trimmed = true;
            }
        }
        self.topics = judged.fold(Noise::LeftOut);
    }

    /// A key that sorts stacks worst first. Short of losing an object, news goes before what was known.
    pub(super) fn rank(&self) -> impl Ord + use<> {
        let summary = &self.summary;
        let worst = summary.resources.first_key_value();
        let worst = worst.map(|(impact, count)| (*impact, Reverse(*count)));

        (
            Reverse(self.exit),
            Reverse(worst.is_some_and(|(impact, _)| impact.destroys())),
            Reverse(summary.ages.has_news()),
            worst.is_none(),
            worst,
            self.is_quiet(),
        )
    }
}
