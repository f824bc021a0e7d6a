//! Many stacks in the table: an overview, the rows that they share, and then each stack.

use super::rows::{self, RowLayout};
use super::stack::{Out, opening, sections};
use crate::model::text;
use crate::render::terminal::{BOLD, CYAN, DIM, GREEN, Terminal, YELLOW};
use crate::report::estate::{EstateView, FULL_STACKS};

/// How many of the rows that repeat across stacks are listed.
const REPEATS: usize = 12;

pub fn estate(estate: &EstateView, terminal: Terminal, out: Out) {
    if estate.is_quiet() {
        return out(&terminal.wrapped(GREEN.bold(), "", &estate.headline()));
    }

    out(&terminal.wrapped(BOLD, "", &estate.headline()));
    out(&overview(estate, terminal));
    out(&repeats(estate, terminal));

    for view in &estate.stacks {
        let has_only_its_line =
            view.topics.is_empty() && view.warnings.is_empty() && view.summary.failures.is_empty();
        if has_only_its_line {
            continue;
        }

        let name = format!("══ {} ══", text::one_line(&view.name));
        out(&format!("\n{}\n", terminal.paint(BOLD, &name)));
        out(&opening(view, terminal));
        sections(view, terminal, out);

        let command = format!("# this stack alone, with what to do next\n{}", view.command);
        out(&format!("\n{}\n", terminal.paint(DIM, &command)));
    }

    if estate.stacks.iter().any(|view| view.is_trimmed) {
        let note = format!(
            "Past the {FULL_STACKS} worst stacks, only what is destroyed or is known and would be \
             undone is shown. --format tsv has every row."
        );
        out(&format!("\n{}", terminal.wrapped(YELLOW, "", &note)));
    }
}

fn overview(estate: &EstateView, terminal: Terminal) -> String {
    let lines = estate.lines();
    let has_owners = lines.iter().any(|line| line.owner.is_some());

    let header: &[&str] = if has_owners {
        &["stack", "owner", "worst first"]
    } else {
        &["stack", "worst first"]
    };
    let cells = lines.into_iter().map(|line| {
        let mut cells = vec![line.name.to_owned(), line.result];
        if has_owners {
            cells.insert(1, line.owner.unwrap_or_default().to_owned());
        }
        cells
    });

    let mut out = format!("\n{}", terminal.columns(header, cells));
    if let Some(quiet) = estate.quiet_stacks() {
        terminal.push_wrapped(&mut out, DIM, "", &quiet);
    }
    out
}

fn repeats(estate: &EstateView, terminal: Terminal) -> String {
    let repeats = estate.repeats();
    if repeats.is_empty() {
        return String::new();
    }

    let listed = &repeats[..repeats.len().min(REPEATS)];
    let labels = listed.iter().map(|repeat| repeat.view().label().len());
    let layout = RowLayout::new(labels, terminal);

    let mut out = terminal.heading(CYAN, "The same row in several stacks (live → planned)");
    for repeat in listed {
        let row = repeat.view();
        let title = format!(
            "{} in {} stacks: {}",
            row.row.resource_type(),
            repeat.stacks.len(),
            text::some_of(&repeat.stacks, 3)
        );
        terminal.push_wrapped(&mut out, BOLD, "  ", &title);
        layout.write_row(&mut out, &row, &rows::Notes::default());
    }

    if repeats.len() > REPEATS {
        let more = format!("and {} more", repeats.len() - REPEATS);
        terminal.push_wrapped(&mut out, DIM, "  ", &more);
    }
    out
}
