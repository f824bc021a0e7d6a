//! The table: what a person sees in a terminal.

mod rows;

use anstyle::Style;

pub use rows::change_of_cells;

use super::terminal::{self, BOLD, CYAN, DIM, GREEN, PLAIN, RED, Terminal, YELLOW};
use crate::gate::Exit;
use crate::model::text;
use crate::report::estate::{EstateView, FULL_STACKS};
use crate::report::groups::{RowGroup, Section, StackView};
use crate::report::summary::Summary;
use crate::triage::Reason;
use rows::RowLayout;

/// How many of the rows that repeat across stacks are listed.
const REPEATS: usize = 12;

impl Section {
    fn style(self) -> Style {
        match self {
            Section::Danger => RED,
            Section::Void | Section::Reset => YELLOW,
            Section::Disagree | Section::Create => CYAN,
            Section::Accepted => GREEN,
            _ => PLAIN,
        }
    }

    /// How many resources of one entry are named.
    fn named(self) -> usize {
        match self {
            Section::Danger => 100,
            Section::Create => 20,
            Section::Bookkeeping => 10,
            _ => 3,
        }
    }
}

pub fn stack(view: &StackView, terminal: Terminal) -> String {
    let summary = &view.summary;
    let mut out = opening(view, terminal) + &sections(view, terminal);
    if !summary.is_calm && !summary.reasons.is_empty() {
        out += &counts(summary, terminal);
    }
    if !summary.steps.is_empty() {
        out += &terminal.heading(PLAIN, "Next");
    }
    for (purpose, command) in &summary.steps {
        out.extend(
            (!purpose.is_empty()).then(|| terminal.wrapped(DIM, "", &format!("# {purpose}"))),
        );
        out += &format!("{}\n", terminal.paint(BOLD, command));
    }
    out
}

fn opening(view: &StackView, terminal: Terminal) -> String {
    let summary = &view.summary;
    let style = if summary.is_calm || view.exit != Exit::Done {
        terminal::style_of(view.exit)
    } else {
        BOLD
    };
    let mut out = format!("{}\n", terminal.paint(style, &summary.headline));
    if !summary.is_calm {
        out = terminal.wrapped(style, "", &summary.headline);
    }
    out.extend(
        view.warnings
            .iter()
            .map(|warning| terminal.wrapped(YELLOW, "! ", warning)),
    );
    out.extend(
        summary
            .failures
            .iter()
            .map(|failure| terminal.wrapped(RED, "✗ ", failure)),
    );
    out.extend(
        summary
            .remarks
            .iter()
            .map(|remark| terminal.wrapped(PLAIN, "", remark)),
    );
    out
}

fn sections(view: &StackView, terminal: Terminal) -> String {
    let layout = RowLayout::of(
        view.groups
            .iter()
            .flat_map(|group| &group.rows)
            .map(|(row, _)| row),
        terminal,
    );
    let mut out = String::new();
    for groups in view.groups.chunk_by(|a, b| a.section == b.section) {
        let section = groups[0].section;
        let with_values = || {
            groups
                .iter()
                .flat_map(|group| &group.rows)
                .filter(|(row, _)| !row.attribute.is_whole_resource())
        };
        let legend = match [true, false]
            .map(|pending| with_values().any(|(row, _)| row.is_pending() == pending))
        {
            [true, true] => " (live → planned, or state → live)",
            [true, false] => " (live → planned)",
            [false, true] => " (state → live)",
            [false, false] => "",
        };
        out += &terminal.heading(section.style(), &format!("{section}{legend}"));
        out.extend(crate::parallel::map_batches(groups, |groups| {
            groups
                .iter()
                .map(|one| group(one, &layout, terminal))
                .collect::<String>()
        }));
    }
    out
}

fn group(group: &RowGroup, layout: &RowLayout, terminal: Terminal) -> String {
    let fate = if group.fate().is_empty() {
        String::new()
    } else {
        format!("  {}", terminal.paint(RED.bold(), group.fate()))
    };
    let title = match (&group.addresses[..], &group.rows[0].0) {
        ([address], _) => address.to_string(),
        (many, row) if row.attribute.is_whole_resource() => format!("{} resources", many.len()),
        (many, _) => format!("On {} resources", many.len()),
    };
    let overflows =
        title.chars().count() + group.fate().len() + 2 > terminal.width && !fate.is_empty();
    let mut out = format!(
        "{}{}{fate}\n",
        terminal.paint(BOLD, &title),
        if overflows { "\n" } else { "" }
    );
    out.extend(
        group
            .rows
            .iter()
            .map(|(row, fails)| layout.row(row, fails, group.addresses.len() > 1)),
    );
    if group.addresses.len() > 1 {
        let (all, most) = (group.addresses.len(), group.section.named());
        let named = if all <= most + 1 { all } else { most };
        out.extend(
            group.addresses[..named]
                .iter()
                .map(|address| format!("    · {address}\n")),
        );
        out.extend((named < group.addresses.len()).then(|| {
            terminal.wrapped(
                DIM,
                "    · ",
                &format!("and {} more", group.addresses.len() - named),
            )
        }));
    }
    out.extend(
        group
            .consequences()
            .map(|consequences| terminal.wrapped(DIM, "  ↳ ", &consequences)),
    );
    out
}

fn counts(summary: &Summary, terminal: Terminal) -> String {
    let reasons: Vec<(&Reason, &usize)> = summary.reasons.iter().collect();
    let is_wide = terminal.width >= 150;
    let mut lines = Vec::new();
    for class in reasons.chunk_by(|a, b| a.0.class() == b.0.class()) {
        let total: usize = class.iter().map(|(_, count)| **count).sum();
        for (index, (reason, count)) in class.iter().enumerate() {
            let mut cells = vec![
                if index == 0 {
                    format!("{} {total}", reason.class())
                } else {
                    String::new()
                },
                format!("{reason} {count}"),
            ];
            cells.extend(is_wide.then(|| reason.meaning().to_owned()));
            cells.push(reason.next_move().to_owned());
            lines.push(cells);
        }
    }
    let header: &[&str] = if is_wide {
        &["class", "reason", "evidence", "move"]
    } else {
        &["class", "reason", "move"]
    };
    terminal.heading(PLAIN, &text::count(summary.reasons.values().sum(), "row"))
        + &terminal.columns(header, lines)
}

pub fn estate(estate: &EstateView, terminal: Terminal) -> String {
    let mut out = terminal.wrapped(BOLD, "", &estate.headline()) + "\n";
    out += &terminal.columns(
        &["stack", "worst first"],
        estate
            .lines()
            .map(|(name, line)| vec![name.to_owned(), line]),
    );
    let repeats = estate.repeats();
    if !repeats.is_empty() {
        out += &terminal.heading(CYAN, "The same row in several stacks (live → planned)");
    }
    let layout = RowLayout::of(
        repeats.iter().take(REPEATS).map(|repeat| &repeat.row),
        terminal,
    );
    for repeat in repeats.iter().take(REPEATS) {
        let title = format!(
            "{} in {} stacks: {}",
            repeat.row.resource_type(),
            repeat.stacks.len(),
            text::some_of(&repeat.stacks, 3)
        );
        out += &(terminal.wrapped(BOLD, "", &title) + &layout.row(&repeat.row, &[], false));
    }
    out.extend(
        (repeats.len() > REPEATS)
            .then(|| terminal.wrapped(DIM, "", &format!("and {} more", repeats.len() - REPEATS))),
    );
    let has_news = |view: &&StackView| {
        !view.groups.is_empty() || !view.warnings.is_empty() || !view.summary.failures.is_empty()
    };
    for view in estate.stacks.iter().filter(has_news) {
        out += &format!(
            "\n{}\n",
            terminal.paint(BOLD, &format!("══ {} ══", text::one_line(&view.name)))
        );
        out += &(opening(view, terminal) + &sections(view, terminal));
        out += &format!(
            "{}\n",
            terminal.paint(
                DIM,
                &format!(
                    "\n# this stack alone, with what to do next\n{}",
                    view.command
                )
            )
        );
    }
    if estate.stacks.iter().any(|view| view.is_trimmed) {
        let note = format!(
            "Past the {FULL_STACKS} worst stacks, only what is replaced or destroyed is shown. --format tsv has every row."
        );
        out += &format!("\n{}", terminal.wrapped(YELLOW, "", &note));
    }
    out
}
