//! The sentences that every format says about a stack: the headline, the counts and what to do next.

mod counts;
mod verdict;

use std::collections::BTreeMap;

use self::counts::{Ages, actions, resources_by_impact};
use super::Report;
use super::steps::{self, NextStep};
use crate::model::text;
use crate::plan::Extent;
use crate::triage::Impact;

/// How many of the accepted values that apply would reset are named on standard error.
const RESETS: usize = 50;

#[derive(Clone, Debug, Default)]
pub struct Summary {
    pub headline: String,
    /// Whether the plan is whole and has nothing in it but noise, or the gate passed.
    pub is_calm: bool,
    /// How many resources have each impact as their worst.
    pub resources: BTreeMap<Impact, usize>,
    pub ages: Ages,
    /// What fails a gate other than rows.
    pub failures: Vec<String>,
    pub remarks: Vec<String>,
    /// The accepted values that apply would reset.
    resets: Vec<String>,
    pub steps: Vec<NextStep>,
}

impl Summary {
    pub fn of(report: &Report) -> Summary {
        let mut summary = Summary {
            resources: resources_by_impact(report),
            ages: Ages::of(report),
            steps: steps::of(report),
            ..Summary::default()
        };

        match &report.verdict {
            Some(verdict) => summary.describe_verdict(report, verdict),
            None => summary.describe_triage(report),
        }
        summary
    }

    /// A line for each accepted value that apply would reset, for a format that cannot show its row.
    pub fn reset_lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for reset in self.resets.iter().take(RESETS) {
            lines.push(format!("apply would reset the accepted {reset}"));
        }
        if self.resets.len() > RESETS {
            let more = self.resets.len() - RESETS;
            lines.push(format!("and {more} more, which --format json names"));
        }
        lines
    }

    /// "replace 2", "update 6"
    pub fn actions(&self) -> Vec<String> {
        actions(&self.resources, Impact::changes_the_object)
    }

    fn describe_triage(&mut self, report: &Report) {
        let is_complete = report.coverage.unwrap_or_default().is_complete();
        self.is_calm = self.resources.is_empty() && is_complete && report.filtered_out.is_none();
        self.headline = self.headline_of_triage(report);

        let ages = text::and_list(&self.ages.phrases());
        if self.ages.has_news() {
            self.remarks.push(format!("Against the record: {ages}."));
        } else if !ages.is_empty() {
            self.remarks.push(format!("Nothing is new: {ages}."));
        }

        let ignores = report.audit.as_ref().map_or(0, |audit| audit.entries.len());
        if ignores > 0 && !self.is_calm {
            let entries = text::count(ignores, "entry");
            self.remarks.push(format!("ignore_changes: {entries}"));
        }
    }

    fn headline_of_triage(&self, report: &Report) -> String {
        let extent = report.coverage.unwrap_or_default().extent;
        let rows = report.rows.len();
        let resources = text::count(report.resources, "resource");

        if extent == Extent::Errored {
            return match rows {
                0 => "The plan errored.".to_owned(),
                _ => format!(
                    "The plan errored. It has {} so far.",
                    text::count(rows, "row")
                ),
            };
        }
        if let Some(others) = report.filtered_out {
            let all = text::count(rows + others, "row");
            return format!("The filter keeps {rows} of {all}.");
        }

        match self.resources.first_key_value() {
            None if self.is_calm => {
                let noise = if rows > 0 { ", only noise" } else { "" };
                format!(
                    "No changes in {resources}{noise}. Objects outside the state are in no plan."
                )
            }
            None => "No differences in what this plan covers.".to_owned(),
            Some((Impact::None, &count)) => {
                let drifted = text::count(count, "resource");
                if extent == Extent::RefreshOnly {
                    format!("{drifted} drifted.")
                } else {
                    format!("Apply would change nothing, but {drifted} drifted.")
                }
            }
            Some((Impact::State, _)) => "Apply would change only the state.".to_owned(),
            Some(_) => {
                let actions = text::and_list(&self.actions());
                format!("Apply would {actions} of {resources}.")
            }
        }
    }
}
