//! Finding the differences inside strings that have structure: JSON documents, and texts of several lines.
//!
//! Documents go through the ordinary diff. Texts are compared line by line, live against each of
//! the other two, and the results are merged so that a line has one hunk:
//!
//! ```text
//! state   live   planned        place     state      live       planned
//! a       a      a              line 2    b          B          b
//! b       B      b              line 4    (absent)   (absent)   d
//! c       c      c
//!                d
//! ```

use std::collections::BTreeMap;

use super::lines::changed_runs;
use crate::diff::{self, Leaf, LeafKind};
use crate::model::{Sides, Value};

/// One difference inside a JSON document or a text of several lines.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Hunk {
    /// A path in the document, or `line 7`.
    pub place: String,
    pub values: Sides<Value<'static>>,
}

/// Finds the differences inside three strings.
///
/// There are none unless the values are documents or texts of several lines, and differ in more
/// than layout.
pub fn hunks(values: Sides<&Value>) -> Vec<Hunk> {
    let Some(texts) = comparable_texts(values) else {
        return Vec::new();
    };

    let documents = texts.map(Value::document);
    if let [Some(state), Some(live), Some(planned)] = documents.each() {
        return document_hunks(Sides {
            state,
            live,
            planned,
        });
    }

    line_hunks(texts.map(|value| value.as_str().unwrap_or_default()))
}

/// Gives a string for each side, if at least two sides have different ones and none has another type.
fn comparable_texts<'v, 'a>(values: Sides<&'v Value<'a>>) -> Option<Sides<&'v Value<'a>>> {
    let mut filled = 0;
    for value in values.each() {
        if has_text(value) {
            filled += 1;
        } else if !value.is_empty() && **value != Value::Unknown {
            return None;
        }
    }
    if filled < 2 {
        return None;
    }

    // A side with no text would make every part differ, so it borrows its neighbour's.
    let mut texts = values;
    if !has_text(texts.live) {
        texts.live = texts.state;
    }
    if !has_text(texts.state) {
        texts.state = texts.live;
    }
    if !has_text(texts.planned) {
        texts.planned = texts.live;
    }

    if texts.state == texts.live && texts.planned == texts.live {
        return None;
    }
    Some(texts)
}

fn has_text(value: &Value) -> bool {
    value.as_str().is_some_and(|text| !text.is_empty())
}

fn document_hunks(documents: Sides<&Value>) -> Vec<Hunk> {
    let mut leaves = diff::leaves(documents);
    leaves.retain(Leaf::is_real);

    // A reordered list is shown whole, which is worth the room only if nothing else differs.
    if leaves.iter().any(|leaf| leaf.kind != LeafKind::Order) {
        leaves.retain(|leaf| leaf.kind != LeafKind::Order);
    }

    leaves
        .into_iter()
        .map(|leaf| Hunk {
            place: leaf.path.text(),
            values: leaf.values.map(Value::into_owned),
        })
        .collect()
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

/// A line in which another text differs from the live one.
struct ChangedLine<'t> {
    place: LinePlace,
    /// Its index in the live text, or in the other one if live lacks it.
    index: usize,
    live: Option<&'t str>,
    other: Option<&'t str>,
}

fn line_hunks(texts: Sides<&str>) -> Vec<Hunk> {
    let lines = texts.map(|text| text.split_terminator('\n').collect::<Vec<_>>());
    if lines.each().iter().all(|lines| lines.len() < 2) {
        return Vec::new();
    }

    let mut hunks = BTreeMap::new();
    for line in changed_lines(&lines.live, &lines.state) {
        let other = line_value(line.other);
        hunk_for(&mut hunks, line).values.state = other;
    }
    for line in changed_lines(&lines.live, &lines.planned) {
        let other = line_value(line.other);
        hunk_for(&mut hunks, line).values.planned = other;
    }

    hunks.into_values().collect()
}

/// Goes through each run of changed lines, matching the two texts' lines one to one from its top.
fn changed_lines<'t>(live: &[&'t str], other: &[&'t str]) -> Vec<ChangedLine<'t>> {
    let mut changed = Vec::new();

    for run in changed_runs(live, other) {
        let other_lines = &other[run.new.clone()];

        for (offset, index) in run.old.clone().enumerate() {
            changed.push(ChangedLine {
                place: LinePlace {
                    live_index: index,
                    relation: Relation::At,
                },
                index,
                live: Some(live[index]),
                other: other_lines.get(offset).copied(),
            });
        }

        for (rank, index) in run.new.skip(run.old.len()).enumerate() {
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
    changed
}

/// The hunk at a line's place. A new one has the live line on all three sides.
fn hunk_for<'h>(hunks: &'h mut BTreeMap<LinePlace, Hunk>, line: ChangedLine) -> &'h mut Hunk {
    hunks.entry(line.place).or_insert_with(|| Hunk {
        place: format!("line {}", line.index + 1),
        values: Sides {
            state: line_value(line.live),
            live: line_value(line.live),
            planned: line_value(line.live),
        },
    })
}

fn line_value(line: Option<&str>) -> Value<'static> {
    match line {
        Some(line) => Value::string(line.to_owned()),
        None => Value::Absent,
    }
}
