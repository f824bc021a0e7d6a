//! The parts of long values that really differ. This sees only values that are already redacted.
//!
//! The cells that are cut here are stored in `triage.tsv`, so the cutting is part of the stored format.

use std::ops::Range;

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffTag};

use crate::diff::{Difference, LeafKind};
use crate::model::{Sides, Value, text};

/// The most characters that a TSV cell holds.
pub const CELL_WIDTH: usize = 200;
/// Unchanged characters that stay in front of the first difference.
const LEAD: usize = 20;
/// Longer texts are compared as sets of lines, which takes linear time.
const ORDERED_LINES: usize = 2000;

/// One difference inside a JSON document or a text of several lines.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Hunk {
    /// A path in the document, or `line 7`.
    pub place: String,
    pub values: Sides<Value<'static>>,
}

/// Empty unless the values are documents or multi-line texts that differ in more than layout.
pub fn hunks(values: Sides<&Value>) -> Vec<Hunk> {
    let filled = || {
        values
            .each()
            .into_iter()
            .filter(|value| !value.is_empty() && ***value != Value::Unknown)
    };
    if filled().count() < 2 || !filled().all(|value| value.as_str().is_some()) {
        return Vec::new();
    }
    // A side with no text would make every part differ, so it follows its neighbour.
    let or = |value, fallback| {
        if Value::as_str(value).is_some_and(|text| !text.is_empty()) {
            value
        } else {
            fallback
        }
    };
    let live = or(values.live, values.state);
    let texts = Sides {
        state: or(values.state, live),
        live,
        planned: or(values.planned, live),
    };
    if texts.state == live && texts.planned == live {
        return Vec::new();
    }
    match texts.map(Value::document) {
        Sides {
            state: Some(state),
            live: Some(live),
            planned: Some(planned),
        } => document_hunks(Sides {
            state: &state,
            live: &live,
            planned: &planned,
        }),
        _ => line_hunks(texts.map(|value| value.as_str().unwrap_or_default())),
    }
}

fn document_hunks(documents: Sides<&Value>) -> Vec<Hunk> {
    let mut leaves = crate::diff::leaves(documents);
    leaves.retain(|leaf| leaf.change.max(leaf.drift) == Difference::Real);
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

fn line_hunks(texts: Sides<&str>) -> Vec<Hunk> {
    let lines = texts.map(|text| text.split_terminator('\n').collect::<Vec<_>>());
    if lines.each().iter().all(|lines| lines.len() < 2) {
        return Vec::new();
    }
    let mut found = std::collections::BTreeMap::new();
    let owned =
        |line: Option<&&str>| line.map_or(Value::Absent, |line| Value::string(line.to_string()));
    for (is_state, other) in [(true, &lines.state), (false, &lines.planned)] {
        for (old, new) in changed_runs(&lines.live, other) {
            for offset in 0..old.len().max(new.len()) {
                let live = owned(lines.live[old.clone()].get(offset));
                // Added lines sort before the live line that they push down.
                let key = if offset < old.len() {
                    (old.start + offset, usize::MAX)
                } else {
                    (old.end, offset - old.len())
                };
                let line = if offset < old.len() {
                    old.start
                } else {
                    new.start
                } + offset;
                let (_, sides) = found.entry(key).or_insert((
                    line,
                    Sides {
                        state: live.clone(),
                        planned: live.clone(),
                        live,
                    },
                ));
                *(if is_state {
                    &mut sides.state
                } else {
                    &mut sides.planned
                }) = owned(other[new.clone()].get(offset));
            }
        }
    }
    found
        .into_values()
        .map(|(line, values)| Hunk {
            place: format!("line {}", line + 1),
            values,
        })
        .collect()
}

fn changed_runs(old: &[&str], new: &[&str]) -> Vec<(Range<usize>, Range<usize>)> {
    let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let tail = old[head..]
        .iter()
        .rev()
        .zip(new[head..].iter().rev())
        .take_while(|(a, b)| a == b)
        .count();
    let (old_range, new_range) = (head..old.len() - tail, head..new.len() - tail);
    if old_range.len() + new_range.len() > ORDERED_LINES {
        return unshared_runs(old, new, head);
    }
    let changes = similar::capture_diff(Algorithm::Myers, old, old_range, new, new_range);
    changes
        .iter()
        .filter(|change| change.tag() != DiffTag::Equal)
        .map(|change| (change.old_range(), change.new_range()))
        .collect()
}

/// A deadline would make the output depend on the machine, so long texts get this plain method.
fn unshared_runs(old: &[&str], new: &[&str], start: usize) -> Vec<(Range<usize>, Range<usize>)> {
    let last_seen = |lines: &[&'_ str]| {
        lines
            .iter()
            .map(|line| line.to_string())
            .zip(0..)
            .collect::<FxHashMap<_, usize>>()
    };
    let (in_old, in_new) = (last_seen(old), last_seen(new));
    let (mut left, mut right, mut runs) = (start, start, Vec::new());
    while left < old.len() || right < new.len() {
        if old.get(left) == new.get(right) {
            (left, right) = (left + 1, right + 1);
            continue;
        }
        let lone = |lines: &[&str], other: &FxHashMap<String, usize>, from: usize| {
            lines
                .iter()
                .take_while(|line| other.get(**line).is_none_or(|&at| at < from))
                .count()
        };
        let (removed, added) = match (
            lone(&old[left..], &in_new, right),
            lone(&new[right..], &in_old, left),
        ) {
            (0, 0) => (1, 1),
            lengths => lengths,
        };
        runs.push((left..left + removed, right..right + added));
        (left, right) = (left + removed, right + added);
    }
    runs
}

/// The lengths in bytes of what all `texts` start with and end with.
pub fn common_ends(texts: &[&str]) -> (usize, usize) {
    let Some(first) = texts
        .first()
        .filter(|_| texts.iter().any(|text| *text != texts[0]))
    else {
        return (0, 0);
    };
    let shortest = texts.iter().map(|text| text.len()).min().unwrap_or(0);
    let head = texts.iter().map(|text| {
        first
            .bytes()
            .zip(text.bytes())
            .take_while(|(a, b)| a == b)
            .count()
    });
    let head = first.floor_char_boundary(head.min().unwrap_or(0));
    let tail = texts.iter().map(|text| {
        first
            .bytes()
            .rev()
            .zip(text.bytes().rev())
            .take_while(|(a, b)| a == b)
            .count()
    });
    let tail = tail.min().unwrap_or(0).min(shortest - head);
    (
        head,
        first.len() - first.ceil_char_boundary(first.len() - tail),
    )
}

/// Each value in at most `width` characters, cut to the part that differs.
pub fn cells(values: Sides<&Value>, width: usize) -> Sides<String> {
    let whole = values.map(Value::cell);
    let fits = |cell: &str| cell.len() <= width || cell.chars().nth(width).is_none();
    if whole.each().into_iter().all(|cell| fits(cell)) {
        return whole;
    }
    let hunks = hunks(values);
    let compact = values.map(|value| match value {
        Value::String(text) => text.to_string(),
        other => other.without_empties().cell(),
    });
    let comparable = values
        .each()
        .into_iter()
        .zip(compact.each())
        .filter(|(value, _)| {
            !value.is_empty() && (value.as_str().is_some() || value.is_list() || value.is_map())
        });
    let (head, _) = common_ends(
        &comparable
            .map(|(_, text)| text.as_str())
            .collect::<Vec<_>>(),
    );
    let cut = |side: usize| {
        let (value, text) = (values.each()[side], compact.each()[side]);
        match value {
            _ if fits(whole.each()[side]) => whole.each()[side].clone(),
            Value::String(_) if !hunks.is_empty() => {
                let listed = hunks.iter().take(width / 8).map(|part| {
                    format!(
                        "{}: {}",
                        part.place,
                        part.values.each()[side].json_or_absent()
                    )
                });
                quoted_within(
                    &format!("…{}…", listed.collect::<Vec<_>>().join(", ")),
                    width,
                )
            }
            Value::String(_) => quoted_within(&from_difference(text, head, width), width),
            _ if fits(text) => text.clone(),
            _ => text::truncate(&from_difference(text, head, width), width).into_owned(),
        }
    };
    Sides {
        state: cut(0),
        live: cut(1),
        planned: cut(2),
    }
}

fn from_difference(text: &str, head: usize, width: usize) -> String {
    let start = text.floor_char_boundary(head.saturating_sub(LEAD.min(width / 4)));
    format!(
        "{}{}",
        if start > 0 { "…" } else { "" },
        text::truncate(&text[start..], width)
    )
}

/// `text` in single quotes, cut so that it fits with its escapes.
fn quoted_within(text: &str, width: usize) -> String {
    let mut room = width.saturating_sub(2);
    loop {
        let cell = Value::string(text::truncate(text, room)).cell();
        let excess = cell.chars().count().saturating_sub(width);
        if excess == 0 || room <= 1 {
            return cell;
        }
        room = room.saturating_sub(excess.div_ceil(6));
    }
}
