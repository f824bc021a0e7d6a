//! Finding the runs of lines in which two texts differ, in bounded time.

use std::ops::Range;

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffTag};

/// The most lines that Myers' algorithm is given, since it can take quadratic time.
///
/// A deadline would bound it too, but would make the cells depend on the machine.
const MYERS_LINES: usize = 2000;

/// Lines of the old text, and the lines of the new one that take their place. Either may be empty.
pub struct LineRun {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// Lists the runs of lines that differ, from the top down.
pub fn changed_runs(old: &[&str], new: &[&str]) -> Vec<LineRun> {
    let head = equal_run(old.iter(), new.iter());
    let tail = equal_run(old[head..].iter().rev(), new[head..].iter().rev());
    let old_middle = head..old.len() - tail;
    let new_middle = head..new.len() - tail;

    if old_middle.len() + new_middle.len() > MYERS_LINES {
        return greedy_runs(old, new, head);
    }

    similar::capture_diff(Algorithm::Myers, old, old_middle, new, new_middle)
        .iter()
        .filter(|change| change.tag() != DiffTag::Equal)
        .map(|change| LineRun {
            old: change.old_range(),
            new: change.new_range(),
        })
        .collect()
}

/// How many items two sequences start with that are equal.
pub fn equal_run<T: PartialEq>(a: impl Iterator<Item = T>, b: impl Iterator<Item = T>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}

/// Finds runs in linear time, though not always the shortest ones, from line `start` on.
///
/// It steps through both texts while they agree. Where they do not, the run takes from each text
/// the lines that the other never has again:
///
/// ```text
/// old   a b c d      They part after `a`. The rest of new has no `b` or `c`, and the rest of old
/// new   a x d        has no `x`. So `b c` is replaced by `x`, and they agree again at `d`.
/// ```
fn greedy_runs(old: &[&str], new: &[&str], start: usize) -> Vec<LineRun> {
    let last_in_old = last_positions(old);
    let last_in_new = last_positions(new);
    let mut runs = Vec::new();
    let mut old_index = start;
    let mut new_index = start;

    while old_index < old.len() || new_index < new.len() {
        if old.get(old_index) == new.get(new_index) {
            old_index += 1;
            new_index += 1;
            continue;
        }

        let mut removed = unmatched_run(&old[old_index..], &last_in_new, new_index);
        let mut added = unmatched_run(&new[new_index..], &last_in_old, old_index);

        // Both lines come again later, so they moved. Call it one changed line, to make progress.
        if removed == 0 && added == 0 {
            removed = 1;
            added = 1;
        }

        runs.push(LineRun {
            old: old_index..old_index + removed,
            new: new_index..new_index + added,
        });
        old_index += removed;
        new_index += added;
    }
    runs
}

fn last_positions<'t>(lines: &[&'t str]) -> FxHashMap<&'t str, usize> {
    lines.iter().copied().zip(0..).collect()
}

/// How many of the first `lines` the other text does not have at or after its line `from`.
fn unmatched_run(lines: &[&str], last_in_other: &FxHashMap<&str, usize>, from: usize) -> usize {
    lines
        .iter()
        .take_while(|line| last_in_other.get(**line).is_none_or(|&last| last < from))
        .count()
}
