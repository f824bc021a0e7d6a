//! The audit of `ignore_changes`.

use std::path::Path;

use serde_json::{Map, json};
use unicode_width::UnicodeWidthStr;

use super::github;
use super::listing::{Listing, ListingItem};
use super::table::change_of_cells;
use super::terminal::{BOLD, DIM, PLAIN, Terminal, YELLOW, padding};
use crate::ignores::{Audit, AuditedEntry};
use crate::model::text;
use crate::triage::excerpt;

/// How many of the rows that an entry hides the table shows.
const MOST_HIDDEN_ROWS: usize = 10;
/// The columns left of a line of code or a value: the indent, a line number and a bar.
const GUTTER: usize = 12;
const INDENT: &str = "      ";

fn headline(audit: &Audit) -> String {
    let totals = audit.totals();
    let entries = text::count(totals.entries, "ignore_changes entry");
    let resources = text::count(totals.resources, "resource");

    let mut headline = format!(
        "{entries} on {resources}: {} `all`, {} without an owner.",
        totals.all, totals.without_owner
    );
    if !audit.problems.is_empty() {
        headline += " The count is incomplete.";
    }
    headline
}

/// With a plan, there is a further column for the drift that each entry hides.
pub fn listing(audit: &Audit, dir: &Path, has_plan: bool) -> Listing {
    let has_stacks = audit.entries.iter().any(|entry| !entry.stack.is_empty());
    let mut columns = vec!["address", "attribute", "owner", "file", "line", "finding"];
    if has_plan {
        columns.push("hides");
    }
    if has_stacks {
        columns.push("stack");
    }

    let mut items = Vec::new();
    for entry in &audit.entries {
        let mut item = item(entry, dir);
        if has_plan {
            item.cells.push(json!(hidden_drift(entry)));
        }
        if has_stacks {
            item.cells.push(json!(entry.stack));
        }
        items.push(item);
    }

    let totals = audit.totals();
    Listing {
        headline: headline(audit),
        noun: "entries",
        columns,
        items,
        totals: vec![
            ("entries", totals.entries),
            ("resources", totals.resources),
            ("all", totals.all),
            ("without_owner", totals.without_owner),
        ],
        facts: Map::new(),
        notes: audit.problems.clone(),
    }
}

fn item(entry: &AuditedEntry, dir: &Path) -> ListingItem {
    let mut problems = Vec::new();
    let mut advice_by_finding = Map::new();
    for (finding, advice) in &entry.findings {
        problems.push(format!("{finding}: {advice}"));
        advice_by_finding.insert(finding.to_string(), json!(advice));
    }

    ListingItem {
        cells: vec![
            json!(entry.address),
            json!(entry.attribute),
            json!(entry.owner),
            json!(entry.file),
            json!(entry.line),
            json!(entry.finding_names()),
        ],
        problems,
        place: Some(github::place(dir, &entry.file, entry.line)),
        details: Map::from_iter([
            ("advice".to_owned(), advice_by_finding.into()),
            ("excerpt".to_owned(), json!(entry.excerpt.line)),
        ]),
    }
}

fn hidden_drift(entry: &AuditedEntry) -> String {
    let mut rows = Vec::new();
    for row in &entry.hides {
        let cells = row.cells();
        rows.push(format!(
            "{}: state {}, live {}",
            row.name(),
            cells.state,
            cells.live
        ));
    }
    rows.join("; ")
}

pub fn table(audit: &Audit, terminal: Terminal) -> String {
    let mut out = terminal.wrapped(BOLD, "", &headline(audit));
    for problem in &audit.problems {
        out += &terminal.wrapped(YELLOW, "! ", problem);
    }

    // One very long attribute does not push all the others' places to the right.
    let widths = audit.entries.iter().map(|entry| entry.attribute.width());
    let usual_widths = widths.filter(|width| *width <= terminal.width * 2 / 5);
    let attribute_width = usual_widths.max().unwrap_or(0);

    let of_one_resource = |a: &AuditedEntry, b: &AuditedEntry| {
        a.stack == b.stack && a.address == b.address && a.file == b.file
    };
    for entries in audit.entries.chunk_by(of_one_resource) {
        let address = text::one_line(&entries[0].address);
        out += &format!("\n{}\n", terminal.paint(BOLD, &address));

        for entry in entries {
            out += &heading(entry, attribute_width, terminal);
            out += &hidden_rows(entry, terminal);

            if !entry.findings.is_empty() {
                out += &source_line(entry, terminal);
            }
            for (finding, advice) in &entry.findings {
                out += &terminal.wrapped(YELLOW, INDENT, &format!("{finding}: {advice}"));
            }
        }
    }
    out
}

/// The attribute, with its place and owner beside it if they fit, and otherwise below.
fn heading(entry: &AuditedEntry, attribute_width: usize, terminal: Terminal) -> String {
    let mut about = vec![format!("{}:{}", entry.file, entry.line)];
    if !entry.owner.is_empty() {
        about.push(format!("owner: {}", entry.owner));
    }
    if !entry.stack.is_empty() {
        about.push(format!("stack {}", entry.stack));
    }

    let attribute = &entry.attribute;
    let start = format!("  {attribute}{}  ", padding(attribute, attribute_width));
    let in_line = about.join(" · ");
    if start.width() + in_line.width() > terminal.width {
        return format!("  {attribute}\n{}", terminal.phrases(DIM, INDENT, &about));
    }
    format!(
        "{start}{}\n",
        terminal.paint(DIM, &text::one_line(&in_line))
    )
}

fn hidden_rows(entry: &AuditedEntry, terminal: Terminal) -> String {
    let mut out = String::new();

    for row in entry.hides.iter().take(MOST_HIDDEN_ROWS) {
        let cells = excerpt::cells(row.plain_values(), terminal.width - GUTTER);
        out += &terminal.wrapped(PLAIN, "      hides ", &row.name());
        out += &change_of_cells(cells, true, "        ", terminal);
    }

    if entry.hides.len() > MOST_HIDDEN_ROWS {
        out += &format!(
            "{INDENT}and {} more\n",
            entry.hides.len() - MOST_HIDDEN_ROWS
        );
    }
    out
}

/// The entry's line of code, with the entry underlined.
fn source_line(entry: &AuditedEntry, terminal: Terminal) -> String {
    let line = &entry.excerpt.line;
    let span = entry.excerpt.entry.clone();
    let room = terminal.width - GUTTER;

    // What comes before the entry is left out if it would push the entry off the screen.
    let start = if line[..span.end].width() <= room {
        0
    } else {
        span.start
    };
    let shown = text::truncate(&line[start..], room);
    let lead = padding("", line[start..span.start].width());
    let underline = lead + &"^".repeat(line[span].width().min(room));

    format!(
        "{} {shown}\n{} {}\n",
        terminal.paint(DIM, &format!("{:>9} │", entry.line)),
        terminal.paint(DIM, "          │"),
        terminal.paint(YELLOW, &underline)
    )
}
