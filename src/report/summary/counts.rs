//! Counting a report's differences by their age, and its resources by what apply does to them.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::model::text;
use crate::report::{Question, Report, Section};
use crate::triage::{Impact, Reason, Row};

/// How many differences are news to the record. All are zero for a stack that has none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ages {
    pub new: usize,
    pub changed: usize,
    pub known: usize,
}

impl Ages {
    pub(super) fn of(report: &Report) -> Ages {
        let mut ages = Ages::default();
        if report.question() != Question::News {
            return ages;
        }

        let context = report.context();
        for row in report.rows.iter().filter(|row| is_difference(row)) {
            match context.section(row) {
                Section::New => ages.new += 1,
                Section::Changed => ages.changed += 1,
                _ => ages.known += 1,
            }
        }
        ages
    }

    pub fn has_news(self) -> bool {
        self.new + self.changed > 0
    }

    /// "2 new differences", "1 changed", "5 known"
    pub fn phrases(self) -> Vec<String> {
        let counts = [
            (self.new, "new"),
            (self.changed, "changed"),
            (self.known, "known"),
        ];

        let mut phrases = Vec::new();
        for (count, age) in counts.into_iter().filter(|(count, _)| *count > 0) {
            phrases.push(if phrases.is_empty() {
                text::count(count, &format!("{age} difference"))
            } else {
                format!("{count} {age}")
            });
        }
        phrases
    }
}

/// Whether a row is counted. Noise is not, nor is what only follows from a row that is.
pub fn is_difference(row: &Row) -> bool {
    row.reason != Reason::Noise && !row.is_mere_effect()
}

/// Counts each resource under the worst impact of its rows.
///
/// Rows are sorted by impact and then by address, so only a resource with rows of several impacts
/// needs looking up. In a large plan one impact has most rows, and those are never put in the map.
pub fn resources_by_impact(report: &Report) -> BTreeMap<Impact, usize> {
    let mut runs = Vec::new();
    for rows in [&report.rows, &report.passed] {
        runs.extend(rows.chunk_by(|a, b| a.impact == b.impact));
    }
    runs.sort_by_key(|run| run.len());
    let longest = runs.pop().unwrap_or_default();

    let mut worst: FxHashMap<&str, Impact> = FxHashMap::default();
    for row in runs.into_iter().flat_map(one_row_per_resource) {
        let impact = worst.entry(&row.address).or_insert(row.impact);
        *impact = row.impact.min(*impact);
    }

    let mut only_in_longest = 0;
    for row in one_row_per_resource(longest) {
        match worst.get_mut(&*row.address) {
            Some(impact) => *impact = row.impact.min(*impact),
            None => only_in_longest += 1,
        }
    }

    let mut resources = BTreeMap::new();
    for impact in worst.into_values() {
        *resources.entry(counted_as(impact)).or_default() += 1;
    }
    if only_in_longest > 0 {
        *resources.entry(counted_as(longest[0].impact)).or_default() += only_in_longest;
    }
    resources
}

/// The first row of each resource that is no noise, among rows that are in address order.
fn one_row_per_resource(rows: &[Row]) -> impl Iterator<Item = &Row> {
    let by_resource = rows.chunk_by(|a, b| a.address == b.address);
    by_resource.filter_map(|rows| rows.iter().find(|row| row.reason != Reason::Noise))
}

/// An unknown value is still written by an update.
fn counted_as(impact: Impact) -> Impact {
    match impact {
        Impact::Effect => Impact::Update,
        impact => impact,
    }
}

/// "replace 2", "update 6", for the impacts that count.
pub fn actions(resources: &BTreeMap<Impact, usize>, counts: fn(Impact) -> bool) -> Vec<String> {
    let counted = resources.iter().filter(|(impact, _)| counts(**impact));
    counted
        .map(|(impact, count)| format!("{impact} {count}"))
        .collect()
}
