//! Noting in a stack's two committed files what `fix --run --write` has done, and nothing else.
//!
//! A row in the record counts as older than any pull request, and an entry in `ignore-changes.tsv`
//! as one that the team has seen. `fix` may be run on a branch, so it must not add the branch's own.

use std::path::Path;

use anyhow::{Result, anyhow};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::files;
use crate::fix::Converged;
use crate::ignores::Audit;
use crate::ignores::baseline::{Baseline, BaselineEntry};
use crate::model::date::today;
use crate::model::text;
use crate::record::{self, Choice, Entry, EntryKey, Record, store};
use crate::stack::Stack;
use crate::triage::{Decision, RowKey, Triage};

const NOTE: &str = "tftriage fix put the live value in the code";

/// The line that each row would have had when it was first seen. A fixed row is in no later plan.
#[derive(Default)]
pub struct FirstLines(FxHashMap<RowKey, Entry>);

impl FirstLines {
    pub fn note(&mut self, triage: &Triage) {
        for row in triage.rows.iter().filter(|row| row.belongs_in_record()) {
            self.0.entry(row.key()).or_insert_with(|| Entry::of(row));
        }
    }
}

/// Updates both files, and says what was done to them. It leaves only the recorded rows in `converged.last`.
pub fn note_fixes(
    stack: &Stack,
    converged: &mut Converged,
    mut first_lines: FirstLines,
) -> Result<String> {
    let location = &stack.location;
    let given_live = converged.fixed.iter().filter(|fix| fix.sets_a_value());
    let lines = given_live.filter_map(|fix| first_lines.0.remove(&fix.row.key()));
    let lines = Vec::from_iter(lines);

    let mut account = store::amend(location, |record| {
        let before = record.clone();
        decide_code(record, lines)?;
        let left_out = update_known_lines(record, stack, &mut converged.last);

        let state = if *record == before {
            "unchanged"
        } else {
            "updated"
        };
        let mut line = format!("{}: {state}", name(&location.record));
        if left_out > 0 {
            let rows = text::count(left_out, "other row");
            line += &format!("; it does not have {rows} of the plan");
        }
        Ok(line + "\n")
    })?;

    let added = add_new_entries(stack, converged)?;
    if added > 0 {
        let entries = text::count(added, "entry");
        account += &format!("{}: added {entries}\n", name(&location.baseline));
    }
    Ok(account)
}

fn name(path: &Path) -> String {
    text::one_line(&files::portable(path)).into_owned()
}

/// Gives the fixed rows a line with the decision `code`, where nobody has decided them.
fn decide_code(record: &mut Record, fixed: Vec<Entry>) -> Result<()> {
    let recorded: FxHashSet<EntryKey> = record.entries.iter().map(Entry::key).collect();
    let fixed_keys: FxHashSet<EntryKey> = fixed.iter().flat_map(keys_in_both_formats).collect();

    for mut entry in fixed {
        let keys = keys_in_both_formats(&entry);
        if !keys.iter().any(|key| recorded.contains(key)) {
            entry.first_seen = Some(today());
            record.entries.push(entry);
        }
    }

    for entry in &mut record.entries {
        if entry.user.decision.is_some() || !fixed_keys.contains(&entry.key()) {
            continue;
        }
        let choice = Choice {
            decision: Decision::Code,
            note: entry.user.note.is_empty().then(|| NOTE.to_owned()),
            owner: None,
            until: None,
        };
        entry
            .decide(&choice, today())
            .map_err(|lack| anyhow!("{lack}"))?;
    }
    Ok(())
}

/// A line of format 1 has the key that the row would have without its object.
fn keys_in_both_formats(entry: &Entry) -> [EntryKey; 2] {
    let unbound = Entry {
        binding: None,
        ..entry.clone()
    };
    [entry.key(), unbound.key()]
}

/// Records the plan as if it had only the rows that the record already speaks of, and gives the
/// number of the others. So no line is added, and no resolved line is reopened for a new difference.
fn update_known_lines(record: &mut Record, stack: &Stack, triage: &mut Triage) -> usize {
    let known = FxHashSet::from_iter(record.rows_known(triage));

    let mut left_out = 0;
    for (position, row) in std::mem::take(&mut triage.rows).into_iter().enumerate() {
        // Effects get no line, but a cause's line is tied to them.
        if known.contains(&position) || !row.belongs_in_record() {
            triage.rows.push(row);
        } else {
            left_out += 1;
        }
    }

    *record = record::apply(record, &stack.settings.accept, triage, today()).record;
    left_out
}

/// Adds to `ignore-changes.tsv` the entries that this run wrote, and gives their number.
fn add_new_entries(stack: &Stack, converged: &Converged) -> Result<usize> {
    let (Some(first), Some(last)) = (
        converged.first_config.usable(),
        converged.last.config.usable(),
    ) else {
        return Ok(0);
    };
    let at_first = Baseline::default().updated(Audit::of_stack(first).lines());
    let audit = Audit::of_stack(last);
    let written = audit.missing_from(Some(&at_first));
    if written.is_empty() {
        return Ok(0);
    }

    let path = &stack.location.baseline;
    let _lock = stack.location.lock()?;
    let Some(baseline) = Baseline::load(path)? else {
        return Ok(0);
    };

    let mut lines = Vec::from_iter(baseline.entries().cloned());
    let listed = lines.len();
    for entry in written {
        let line = BaselineEntry::new(&entry.address, &entry.attribute, &entry.owner, &entry.file);
        if lines[..listed].iter().all(|old| old.key() != line.key()) {
            lines.push(line);
        }
    }

    let added = lines.len() - listed;
    baseline.updated(lines.into_iter()).save(path)?;
    Ok(added)
}
