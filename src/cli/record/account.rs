//! What `record` says of its work: the counts, the rows to look at, and the warnings.

use std::path::Path;

use super::on_disk::OnDisk;
use crate::files;
use crate::model::date::today;
use crate::model::text;
use crate::record::{Event, Reconciled, Record};
use crate::stack::Stack;
use crate::triage::Triage;

/// How many rows of each event are named.
const NAMED: usize = 10;

/// A file, as a message names it.
pub fn name(path: &Path) -> String {
    text::one_line(&files::portable(path)).into_owned()
}

/// One line of counts, and then the rows that someone should look at.
pub fn of(path: &Path, before: &OnDisk<Record>, reconciled: &Reconciled) -> String {
    let by_event: Vec<&[(Event, String)]> = reconciled.events.chunk_by(|a, b| a.0 == b.0).collect();

    let mut news = Vec::new();
    if before.had_conflict {
        news.push("conflict settled".to_owned());
    }
    for events in &by_event {
        news.push(format!("{} {}", events.len(), events[0].0));
    }
    if news.is_empty() {
        let is_written = before.needs_writing(&reconciled.record);
        news.push(if is_written { "written" } else { "unchanged" }.to_owned());
    }

    let entries = &reconciled.record.entries;
    let undecided = entries
        .iter()
        .filter(|entry| entry.awaits_decision(today()))
        .count();
    let rows = text::count(entries.len(), "row");
    let mut account = format!(
        "{}: {}; {rows}, {undecided} undecided\n",
        name(path),
        news.join(", ")
    );

    for events in by_event {
        if before.content.is_none() || matches!(events[0].0, Event::Updated | Event::Gone) {
            continue;
        }
        for (event, row) in events.iter().take(NAMED) {
            account += &format!("  {event:<9} {row}\n");
        }
        if events.len() > NAMED {
            account += &format!("  {:<9} and {} more\n", "", events.len() - NAMED);
        }
    }
    account
}

pub fn warnings(stack: &Stack, triage: &Triage, reconciled: &Reconciled) -> Vec<String> {
    let mut warnings = Vec::new();

    if let Some(caveat) = triage.coverage.caveat() {
        warnings.push(format!("{caveat}; rows outside it were left as they were"));
    }

    let advice = if stack.is_declared {
        "If they are gone for good, --prune removes their lines"
    } else {
        "If they are another environment's, give each its own record with [[stack]] in tftriage.toml"
    };
    if !reconciled.elsewhere.is_empty() {
        let rows = text::count(reconciled.elsewhere.len(), "decided row");
        warnings.push(format!(
            "this plan does not hold the objects of {rows}, which stay as they are. {advice}"
        ));
    }
    if reconciled.dropped_elsewhere > 0 && !stack.is_declared {
        let rows = text::count(reconciled.dropped_elsewhere, "undecided row");
        warnings.push(format!(
            "this plan does not hold the objects of {rows}, so decide now means this \
             plan's rows. {advice}"
        ));
    }
    if let Some(path) = stack.location.union_merge_setting() {
        warnings.push(format!(
            "take the line with merge=union out of {}: it brings withdrawn decisions back, and \
             record now settles conflicts itself",
            name(&path)
        ));
    }
    warnings
}
