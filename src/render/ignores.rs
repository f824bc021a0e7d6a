//! The audit of `ignore_changes`.

use std::path::Path;

use serde_json::json;
use unicode_width::UnicodeWidthStr;

use super::github;
use super::listing::{Listing, ListingItem};
use super::table::change_of_cells;
use super::terminal::{BOLD, DIM, PLAIN, Terminal, YELLOW, padding};
use crate::ignores::{Audit, AuditedEntry};
use crate::model::text;
use crate::triage::excerpt;

fn headline(audit: &Audit) -> String {
    let [(_, entries), (_, resources), (_, all), (_, unowned)] = audit.totals();
    let (entries, resources) = (
        text::count(entries, "ignore_changes entry"),
        text::count(resources, "resource"),
    );
    let caveat = if audit.problems.is_empty() {
        ""
    } else {
        " The count is incomplete."
    };
    format!("{entries} on {resources}: {all} `all`, {unowned} without an owner.{caveat}")
}

fn hidden(ignore: &AuditedEntry) -> impl Iterator<Item = String> {
    ignore
        .hides
        .iter()
        .map(|row| (row, row.cells()))
        .map(|(row, cells)| format!("{}: state {}, live {}", row.name(), cells.state, cells.live))
}

/// With a plan, there is a further column for the drift that each entry hides.
pub fn listing(audit: &Audit, dir: &Path, has_plan: bool) -> Listing {
    let has_stacks = audit.entries.iter().any(|entry| !entry.stack.is_empty());
    let item = |ignore: &AuditedEntry| {
        let mut cells = vec![
            json!(ignore.address),
            json!(ignore.attribute),
            json!(ignore.owner),
            json!(ignore.file),
            json!(ignore.line),
            json!(ignore.finding_names()),
        ];
        cells.extend(has_plan.then(|| json!(hidden(ignore).collect::<Vec<_>>().join("; "))));
        if has_stacks {
            cells.push(json!(ignore.stack));
        }
        let advice = ignore
            .findings
            .iter()
            .map(|(finding, advice)| (finding.to_string(), json!(advice)));
        ListingItem {
            cells,
            problems: ignore
                .findings
                .iter()
                .map(|(finding, advice)| format!("{finding}: {advice}"))
                .collect(),
            place: Some(github::place(dir, &ignore.file, ignore.line)),
            details: [
                ("advice".to_owned(), advice.collect()),
                ("excerpt".to_owned(), json!(ignore.excerpt.0)),
            ]
            .into_iter()
            .collect(),
        }
    };
    Listing {
        headline: headline(audit),
        noun: "entries",
        columns: ["address", "attribute", "owner", "file", "line", "finding"]
            .into_iter()
            .chain(has_plan.then_some("hides"))
            .chain(has_stacks.then_some("stack"))
            .collect(),
        items: audit.entries.iter().map(item).collect(),
        totals: audit.totals().into(),
        facts: Default::default(),
        notes: audit.problems.clone(),
    }
}

pub fn table(audit: &Audit, terminal: Terminal) -> String {
    let mut out = terminal.wrapped(BOLD, "", &headline(audit));
    out.extend(
        audit
            .problems
            .iter()
            .map(|problem| terminal.wrapped(YELLOW, "! ", problem)),
    );
    let width = audit
        .entries
        .iter()
        .map(|ignore| ignore.attribute.width())
        .filter(|width| *width <= terminal.width * 2 / 5)
        .max()
        .unwrap_or(0);
    for entries in audit
        .entries
        .chunk_by(|a, b| a.stack == b.stack && a.address == b.address && a.file == b.file)
    {
        out += &format!(
            "\n{}\n",
            terminal.paint(BOLD, &text::one_line(&entries[0].address))
        );
        for ignore in entries {
            let mut about = vec![format!("{}:{}", ignore.file, ignore.line)];
            about.extend((!ignore.owner.is_empty()).then(|| format!("owner: {}", ignore.owner)));
            if !ignore.stack.is_empty() {
                about.push(format!("stack {}", ignore.stack));
            }
            let in_line = about.join(" · ");
            out += &match ignore.attribute.width().max(width) + in_line.width() + 4
                <= terminal.width
            {
                true => format!(
                    "  {}{}  {}\n",
                    ignore.attribute,
                    padding(&ignore.attribute, width),
                    terminal.paint(DIM, &text::one_line(&in_line))
                ),
                false => format!(
                    "  {}\n{}",
                    ignore.attribute,
                    terminal.phrases(DIM, "      ", &about)
                ),
            };
            for row in ignore.hides.iter().take(10) {
                out += &terminal.wrapped(PLAIN, "      hides ", &row.name());
                out += &change_of_cells(
                    excerpt::cells(row.plain_values(), terminal.width - 12),
                    true,
                    "        ",
                    terminal,
                );
            }
            out.extend(
                (ignore.hides.len() > 10)
                    .then(|| format!("      and {} more\n", ignore.hides.len() - 10)),
            );
            if !ignore.findings.is_empty() {
                out += &source_line(ignore, terminal);
            }
            out.extend(ignore.findings.iter().map(|(finding, advice)| {
                terminal.wrapped(YELLOW, "      ", &format!("{finding}: {advice}"))
            }));
        }
    }
    out
}

fn source_line(ignore: &AuditedEntry, terminal: Terminal) -> String {
    let ((line, entry), room) = (&ignore.excerpt, terminal.width - 12);
    let start = if line[..entry.end].width() <= room {
        0
    } else {
        entry.start
    };
    let (gutter, shown) = (
        format!("{:>9} │", ignore.line),
        text::truncate(&line[start..], room),
    );
    let marks = padding("", line[start..entry.start].width())
        + &"^".repeat(line[entry.clone()].width().min(room));
    format!(
        "{} {shown}\n{} {}\n",
        terminal.paint(DIM, &gutter),
        terminal.paint(DIM, "          │"),
        terminal.paint(YELLOW, &marks)
    )
}
