//! What `fix` did, and what it left.

use super::terminal::{BOLD, CYAN, DIM, GREEN, PLAIN, RED, Terminal, YELLOW};
use crate::fix::WithheldRow;
use crate::model::text;
use crate::triage::Row;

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
    }
    let mut fixed: Vec<&Row> = fixed.iter().collect();
    fixed.sort_by(|a, b| text::natural_order(&a.address, &b.address));
    for rows in fixed.chunk_by(|a, b| a.address == b.address) {
        out += &terminal.wrapped(BOLD, "", &rows[0].address);
        out.extend(rows.iter().map(|row| format!("  {}\n", row.attribute)));
    }
    let mut remaining: Vec<&WithheldRow> = remaining.iter().collect();
    remaining.sort_by_cached_key(|left| left.why.to_string());
    if !remaining.is_empty() {
        out += &terminal.heading(YELLOW, &format!("Withheld ({})", remaining.len()));
    }
    for (index, group) in remaining.chunk_by(|a, b| a.why == b.why).enumerate() {
        out += &format!(
            "{}{}",
            if index == 0 { "" } else { "\n" },
            terminal.wrapped(YELLOW, "", &format!("Because {}:", group[0].why))
        );
        for left in group {
            out += &terminal.wrapped(BOLD, "  ", &left.row.name());
            out.extend(
                left.row
                    .origin
                    .iter()
                    .filter(|_| left.by_hand.is_some())
                    .map(|origin| terminal.wrapped(DIM, "      ", &format!("by hand: {origin}"))),
            );
            out.extend(
                left.by_hand
                    .iter()
                    .flat_map(|edit| edit.lines())
                    .map(|line| format!("      {}\n", text::truncate(&text::one_line(line), 2000))),
            );
        }
    }
    out
}
