//! `tftriage decide`, by pattern.

use anyhow::{Result, bail, ensure};

use super::args::{self, Places};
use super::{Output, review, warn};
use crate::gate::Exit;
use crate::model::date::{has_expired, today};
use crate::model::text;
use crate::record::decide::Choice;
use crate::record::store::amend;

/// How many rows are named, of those that were decided and of those that were not.
const NAMED: usize = 20;

pub fn run(args: &args::DecideArgs, places: &Places, out: &mut Output) -> Result<Exit> {
    let location = places.stack(Vec::new())?.location;
    let Some(decision) = args.decision else {
        return review::run(&location, &args.filter, out.terminal);
    };
    ensure!(
        args.address.is_some() || !args.filter.is_empty(),
        "say which rows: give an ADDRESS, '*' or --filter"
    );
    let (choice, today) = (
        Choice {
            decision,
            note: args.note.clone(),
            owner: args.owner.clone(),
            until: args.until,
        },
        today(),
    );
    let (decided, passed_over) = amend(&location, |record| {
        let selection = record.select(
            args.address.as_deref().unwrap_or("*"),
            args.attribute.as_deref(),
            &args.filter,
        );
        ensure!(
            !selection.positions.is_empty(),
            "no row of {} matches. If the row is new, run tftriage record first.",
            location.record.display()
        );
        let (mut decided, mut passed_over, mut lacks) = (Vec::new(), Vec::new(), false);
        for position in selection.positions {
            let entry = &mut record.entries[position];
            if !(selection.is_exact || args.overwrite || entry.awaits_decision(today)) {
                passed_over.push(format!(
                    "{}: it is already decided; --overwrite replaces that",
                    entry.name()
                ));
            } else if let Err(lack) = entry.decide(&choice, today) {
                passed_over.push(format!("{}: {lack}", entry.name()));
                lacks = true;
            } else {
                decided.push(entry.name());
            }
        }
        if decided.is_empty() && lacks {
            bail!(
                "nothing was decided. Give what it needs (--note, --owner, --until), or, where that cannot help, choose another decision:\n{}",
                listed(&passed_over)
            );
        }
        Ok((decided, passed_over))
    })?;
    out.print(&format!(
        "Decided {decision} on {}.\n{}",
        text::count(decided.len(), "row"),
        listed(&decided)
    ));
    if !passed_over.is_empty() {
        warn(&format!(
            "{} left as before:\n{}",
            text::count(passed_over.len(), "row"),
            listed(&passed_over)
        ));
    }
    if has_expired(args.until, today) {
        warn("that date has passed, so the decision does not count");
    }
    Ok(Exit::Done)
}

fn listed(lines: &[String]) -> String {
    let more = (lines.len() > NAMED).then(|| format!("and {} more", lines.len() - NAMED));
    lines
        .iter()
        .take(NAMED)
        .chain(&more)
        .map(|line| format!("  {line}\n"))
        .collect()
}
