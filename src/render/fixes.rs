//! What `fix` did, and what it left.

use super::terminal::{BOLD, CYAN, DIM, GREEN, PLAIN, RED, Terminal, YELLOW};
use crate::fix::WithheldRow;
use crate::model::text;
use crate::triage::{Impact, Row};

/// The most characters in a line of what to write by hand.
const LINE_LENGTH: usize = 2000;

/// A unified diff in colour. Only a terminal gets one, so escaping it spoils no patch.
pub fn painted_diff(diff: &str, terminal: Terminal) -> String {
    let lines = diff.lines().map(|line| {
        let style = match line.as_bytes() {
            [b'-', b'-', b'-', b' ', ..] | [b'+', b'+', b'+', b' ', ..] => BOLD,
            [b'@', ..] => CYAN,
            [b'-', ..] => RED,
            [b'+', ..] => GREEN,
            _ => PLAIN,
        };
        terminal.paint(style, &text::one_line(&line.replace('\t', "    "))) + "\n"
    });
    lines.collect()
}

pub fn account(
    headline: &str,
    fixed: &[Row],
    remaining: &[WithheldRow],
    terminal: Terminal,
) -> String {
    let mut out = terminal.wrapped(BOLD, "", headline);

    if !fixed.is_empty() {
        out += &terminal.heading(GREEN, &format!("Fixed ({})", fixed.len()));
        out += &by_resource(fixed, terminal);
    }
    if !remaining.is_empty() {
        out += &terminal.heading(YELLOW, &format!("Withheld ({})", remaining.len()));
        out += &by_reason(remaining, terminal);
    }
    out
}

fn by_resource(fixed: &[Row], terminal: Terminal) -> String {
    let mut fixed: Vec<&Row> = fixed.iter().collect();
    fixed.sort_by(|a, b| text::natural_order(&a.address, &b.address));

    let mut out = String::new();
    for rows in fixed.chunk_by(|a, b| a.address == b.address) {
        out += &terminal.wrapped(BOLD, "", &rows[0].address);
        for row in rows {
            let what = if row.impact == Impact::Create {
                "(is moved here, and no longer created)"
            } else if row.attribute.is_whole_resource() {
                "(is no longer destroyed)"
            } else {
                &row.attribute
            };
            out += &format!("  {what}\n");
        }
    }
    out
}

fn by_reason(remaining: &[WithheldRow], terminal: Terminal) -> String {
    let mut remaining: Vec<&WithheldRow> = remaining.iter().collect();
    remaining.sort_by_cached_key(|left| left.why.to_string());

    let mut paragraphs = Vec::new();
    for group in remaining.chunk_by(|a, b| a.why == b.why) {
        let mut paragraph = terminal.wrapped(YELLOW, "", &format!("Because {}:", group[0].why));
        for left in group {
            paragraph += &withheld_row(left, terminal);
        }
        paragraphs.push(paragraph);
    }
    paragraphs.join("\n")
}

fn withheld_row(left: &WithheldRow, terminal: Terminal) -> String {
    let mut out = terminal.wrapped(BOLD, "  ", &left.row.name());
    let Some(by_hand) = &left.by_hand else {
        return out;
    };

    if let Some(place) = &by_hand.place {
        out += &terminal.wrapped(DIM, "      ", &format!("by hand: {place}"));
    }
    for line in by_hand.code.lines() {
        out += &format!(
            "      {}\n",
            text::truncate(&text::one_line(line), LINE_LENGTH)
        );
    }
    out
}
