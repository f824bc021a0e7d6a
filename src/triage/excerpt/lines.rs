//! Comparing three texts line by line.
//!
//! Live is compared with each of the other two, and the results are merged so that a line has one
//! hunk. Lines are paired by their words, so that new indentation does not bury a new value:
//!
//! ```text
//! state   live   planned        place        state      live       planned    weight
//! a       a      ··a            line 2       b          B          b          change
//! b       B      b              new line 4   (absent)   (absent)   d          change
//! c       c      c              line 1       a          a          ··a        spacing
//!                d
//! ```

use std::collections::BTreeMap;

use super::hunks::{HunkSearch, Weight};
use super::runs::{LineRun, changed_runs};
use crate::model::{Sides, Value, text};

/// Adds a hunk for each line that differs, if any of the texts has several.
pub fn compare(search: &mut HunkSearch, texts: Sides<&str>) {
    let lines = texts.map(|text| text.split_terminator('\n').collect::<Vec<_>>());
    if lines.each().iter().all(|lines| lines.len() < 2) {
        return;
    }

    let differing = differing_lines(lines.as_ref().map(Vec::as_slice));
    let (by_their_ends, others): (Vec<_>, Vec<_>) = differing
        .into_iter()
        .partition(DifferingLine::differs_only_in_its_end);

    // Other line ends change every line in the same way, so one example stands for them all.
    let has_other_ends = !by_their_ends.is_empty();
    if let Some(example) = by_their_ends.first() {
        search.trail.push_line(example.number);
        search.trail.push_remark(match by_their_ends.len() - 1 {
            0 => "its end".to_owned(),
            more => format!("its end (and {})", text::count(more, "other")),
        });
        search.add(example.values(), Weight::Spacing);
        search.trail.pop();
        search.trail.pop();
    }

    for mut line in others {
        if has_other_ends {
            line.texts = line
                .texts
                .map(|text| text.map(|text| text.trim_end_matches('\r')));
        }
        let values = line.values();
        let weight = Weight::of(values.as_ref(), weigh_lines);

        if line.texts.live.is_none() && line.texts.planned.is_some() {
            search.trail.push_new_line(line.number);
        } else {
            search.trail.push_line(line.number);
        }
        search.add(values, weight);
        search.trail.pop();
    }
}

/// Adds a hunk for each comment of three documents that differs.
pub fn compare_comments(search: &mut HunkSearch, comments: Sides<&[&str]>) {
    search.trail.push_remark("comment");
    for comment in differing_lines(comments) {
        search.add(comment.values(), Weight::Comment);
    }
    search.trail.pop();
}

fn weigh_lines(a: &Value, b: &Value) -> Weight {
    let a = a.as_str().unwrap_or_default().trim();
    let b = b.as_str().unwrap_or_default().trim();

    // The space keeps out `#!/bin/sh` and `#include`.
    let says_nothing = |line: &str| line.is_empty() || line.starts_with("# ");

    if a.split_whitespace().eq(b.split_whitespace()) {
        Weight::Spacing
    } else if says_nothing(a) && says_nothing(b) {
        Weight::Comment
    } else {
        Weight::Change
    }
}

/// A line as each text has it, if it does.
struct DifferingLine<'t> {
    /// Its number in the live text, or in another if live lacks it.
    number: usize,
    texts: Sides<Option<&'t str>>,
}

impl DifferingLine<'_> {
    fn differs_only_in_its_end(&self) -> bool {
        let texts = self.texts.map(|text| text.map(str::trim_end));
        texts.state == texts.live && texts.planned == texts.live
    }

    fn values(&self) -> Sides<Value<'static>> {
        self.texts.map(|text| match text {
            Some(text) => Value::string(text.to_owned()),
            None => Value::Absent,
        })
    }
}

/// Where a changed line is in the live text. These sort from the top of the text down.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct LinePlace {
    live_index: usize,
    relation: Relation,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Relation {
    /// Live lacks the line. It has this rank among those that are added in front of the live one.
    AddedBefore(usize),
    /// It is the live line itself, changed or removed.
    At,
}

/// A line in which one other text differs from the live one.
struct ChangedLine<'t> {
    place: LinePlace,
    /// Its index in the live text, or in the other one if live lacks it.
    index: usize,
    live: Option<&'t str>,
    other: Option<&'t str>,
}

fn differing_lines<'t>(lines: Sides<&[&'t str]>) -> Vec<DifferingLine<'t>> {
    let mut merged = BTreeMap::new();

    for line in changed_lines(lines.live, lines.state) {
        let other = line.other;
        line_at(&mut merged, line).texts.state = other;
    }
    for line in changed_lines(lines.live, lines.planned) {
        let other = line.other;
        line_at(&mut merged, line).texts.planned = other;
    }
    merged.into_values().collect()
}

/// The merged line at a changed line's place. A new one has the live line on all three sides.
fn line_at<'m, 't>(
    merged: &'m mut BTreeMap<LinePlace, DifferingLine<'t>>,
    line: ChangedLine<'t>,
) -> &'m mut DifferingLine<'t> {
    merged.entry(line.place).or_insert(DifferingLine {
        number: line.index + 1,
        texts: Sides {
            state: line.live,
            live: line.live,
            planned: line.live,
        },
    })
}

fn changed_lines<'t>(live: &[&'t str], other: &[&'t str]) -> Vec<ChangedLine<'t>> {
    let trimmed = |lines: &[&'t str]| lines.iter().map(|line| line.trim()).collect::<Vec<_>>();
    let mut changed = Vec::new();
    let mut live_start = 0;
    let mut other_start = 0;

    // Between the runs, the lines have the same words and may still differ in spacing.
    for run in changed_runs(&trimmed(live), &trimmed(other)) {
        let same_words = LineRun {
            old: live_start..run.old.start,
            new: other_start..other_start + run.old.start - live_start,
        };
        pair_from_the_top(live, other, &same_words, &mut changed);
        pair_from_the_top(live, other, &run, &mut changed);

        live_start = run.old.end;
        other_start = run.new.end;
    }

    let rest = LineRun {
        old: live_start..live.len(),
        new: other_start..other.len(),
    };
    pair_from_the_top(live, other, &rest, &mut changed);
    changed
}

/// Matches the two texts' lines in a run one to one, and adds those that differ to `changed`.
fn pair_from_the_top<'t>(
    live: &[&'t str],
    other: &[&'t str],
    run: &LineRun,
    changed: &mut Vec<ChangedLine<'t>>,
) {
    let other_lines = &other[run.new.clone()];

    for (offset, index) in run.old.clone().enumerate() {
        let other_line = other_lines.get(offset).copied();
        if other_line == Some(live[index]) {
            continue;
        }

        changed.push(ChangedLine {
            place: LinePlace {
                live_index: index,
                relation: Relation::At,
            },
            index,
            live: Some(live[index]),
            other: other_line,
        });
    }

    for (rank, index) in run.new.clone().skip(run.old.len()).enumerate() {
        changed.push(ChangedLine {
            place: LinePlace {
                live_index: run.old.end,
                relation: Relation::AddedBefore(rank),
            },
            index,
            live: None,
            other: Some(other[index]),
        });
    }
}
