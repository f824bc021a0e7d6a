//! One stack in the table: its headline, its sections and what to do next.

use super::rows::{self, RowLayout};
use crate::gate::Exit;
use crate::parallel;
use crate::render::terminal::{self, BOLD, CYAN, DIM, GREEN, PLAIN, RED, Terminal, YELLOW};
use crate::report::groups::{RowGroup, Topic};
use crate::report::stack::StackView;
use crate::report::{RowView, Section};
use crate::triage::Impact;

/// About how many bytes a group takes.
const GROUP_BYTES: usize = 160;

/// Where finished text goes.
pub type Out<'o> = &'o mut dyn FnMut(&str);

pub fn stack(view: &StackView, terminal: Terminal, out: Out) {
    out(&opening(view, terminal));
    sections(view, terminal, out);

    if let Some(noise) = view.noise() {
        out(&format!("\n{}", terminal.wrapped(DIM, "", &noise)));
    }

    let steps = &view.summary.steps;
    if !steps.is_empty() {
        out(&terminal.heading(PLAIN, "Next"));
    }
    for step in steps {
        out(&terminal.wrapped(DIM, "", &format!("# {}", step.purpose)));
        for command in &step.commands {
            out(&format!("{}\n", terminal.paint(BOLD, command)));
        }
    }
}

/// The headline, and all else that comes before the rows.
pub fn opening(view: &StackView, terminal: Terminal) -> String {
    let summary = &view.summary;

    // A clean run is one line, however narrow the terminal.
    let mut out = if summary.is_calm {
        terminal.paint(terminal::style_of(view.exit), &summary.headline) + "\n"
    } else if view.exit == Exit::Done {
        terminal.wrapped(BOLD, "", &summary.headline)
    } else {
        terminal.wrapped(terminal::style_of(view.exit), "", &summary.headline)
    };

    if !view.is_quiet()
        && let Some(owner) = &view.owner
    {
        out += &terminal.wrapped(PLAIN, "Owner: ", owner);
    }
    for warning in &view.warnings {
        out += &terminal.wrapped(YELLOW, "! ", warning);
    }
    for failure in &summary.failures {
        out += &terminal.wrapped(RED, "✗ ", failure);
    }
    for remark in &summary.remarks {
        out += &terminal.wrapped(PLAIN, "", remark);
    }
    out
}

/// A group with all that it takes to print it on any thread.
struct PlacedGroup<'v> {
    topic: &'v Topic,
    group: &'v RowGroup,
    layout: RowLayout,
    opens_topic: bool,
    /// The heading of the section that it opens.
    heading: Option<String>,
}

pub fn sections(view: &StackView, terminal: Terminal, out: Out) {
    let mut groups = Vec::new();
    for (section, topics) in view.sections() {
        let mut heading = Some(heading(view, section, topics, terminal));

        for topic in topics {
            let shown = topic.groups.iter().flat_map(RowGroup::shown);
            let labels = shown.map(|&position| view.judged.view(position).label().len());
            let layout = RowLayout::new(labels, terminal);

            for (index, group) in topic.groups.iter().enumerate() {
                groups.push(PlacedGroup {
                    topic,
                    group,
                    layout,
                    opens_topic: index == 0,
                    heading: heading.take(),
                });
            }
        }
    }

    let batches = parallel::map_batches(&groups, |groups| {
        let mut text = String::with_capacity(groups.len() * GROUP_BYTES);
        for placed in groups {
            write_group(&mut text, view, placed, terminal);
        }
        text
    });
    for batch in batches {
        out(&batch);
    }
}

fn heading(view: &StackView, section: Section, topics: &[Topic], terminal: Terminal) -> String {
    let style = match section {
        Section::Danger | Section::New | Section::AlsoUndone => RED,
        Section::Changed | Section::Expiring | Section::Reset | Section::AcceptedButUndone => {
            YELLOW
        }
        Section::ThisChange | Section::Disagree | Section::Create => CYAN,
        Section::Accepted => GREEN,
        _ => PLAIN,
    };

    let has_arrows = topics.iter().any(|topic| {
        let row = &view.judged.rows[topic.first_row()];
        row.impact.writes_to_the_object() && !row.attribute.is_whole_resource()
    });
    let sides = if has_arrows {
        " (live → planned)"
    } else {
        ""
    };
    terminal.heading(style, &format!("{}{sides}", section.title()))
}

fn write_group(out: &mut String, view: &StackView, placed: &PlacedGroup, terminal: Terminal) {
    let PlacedGroup { topic, group, .. } = *placed;

    for (index, &position) in group.shown().iter().enumerate() {
        let row = view.judged.view(position);
        let notes = rows::Notes {
            origin: view.origin(group, position),
            words: topic.notes(&row),
        };
        if index > 0 {
            placed.layout.write_row(out, &row, &notes);
            continue;
        }

        if placed.opens_topic {
            out.push_str(placed.heading.as_deref().unwrap_or("\n"));
            write_lead(out, topic, &row, terminal);
        }

        let title = write_title(out, &row, group, terminal);
        if row.label().is_empty() {
            placed.layout.write_bare_row(out, &row, &notes, title);
        } else {
            out.push('\n');
            placed.layout.write_row(out, &row, &notes);
        }
    }

    if group.is_shared {
        write_addresses(out, view, group, terminal);
    }
    if let Some(consequences) = group.consequences(&view.judged.rows) {
        terminal.push_wrapped(out, DIM, "    ↳ ", &consequences);
    }
}

/// Writes what a topic's rows mean, and what to do about them.
fn write_lead(out: &mut String, topic: &Topic, row: &RowView, terminal: Terminal) {
    if let Some(alarm) = row.alarm() {
        terminal.push_wrapped(out, RED.bold(), "!! ", alarm);
    }

    let style = if row.row.impact.destroys() {
        RED
    } else {
        PLAIN
    };
    terminal.push_wrapped(out, style, "", &topic.sentence(row));

    let next_move = row.next_move.map(|next| format!("Next: {next}."));
    let tags: Vec<String> = row.tag().into_iter().chain(row.failure()).collect();
    let tags = (!tags.is_empty()).then(|| format!("[{}]", tags.join(", ")));

    let mut line = terminal.line_from("", 0);
    if let Some(next_move) = &next_move {
        line.push_phrase(out, "", PLAIN, next_move);
    }
    if let Some(tags) = &tags {
        line.push_phrase(out, "  ", DIM, tags);
    }
    line.end(out);
}

/// Writes the resource and its fate. It leaves the line open, and gives its width.
fn write_title(out: &mut String, first: &RowView, group: &RowGroup, terminal: Terminal) -> usize {
    let count;
    let title: &str = if group.is_shared {
        let preposition = if first.label().is_empty() { "" } else { "On " };
        count = format!("{preposition}{} resources", group.rows.len());
        &count
    } else {
        &first.row.address
    };

    out.push_str("  ");
    terminal.push(out, BOLD, title);
    let mut line = terminal.line_from("    ", 2 + terminal::width(title));
    if let Some(fate) = first.fate() {
        line.push_phrase(out, "  ", RED.bold(), fate);
    }
    line.column()
}

fn write_addresses(out: &mut String, view: &StackView, group: &RowGroup, terminal: Terminal) {
    let most = match view.judged.rows[group.rows[0]].impact {
        Impact::Replace | Impact::Destroy => 100,
        Impact::Create => 20,
        Impact::State => 10,
        _ => 3,
    };

    // Naming the last one takes no more room than "and 1 more".
    let all = group.rows.len();
    let named = if all <= most + 1 { all } else { most };

    for &position in &group.rows[..named] {
        out.extend(["    · ", &view.judged.rows[position].address, "\n"]);
    }
    if named < all {
        terminal.push_wrapped(out, DIM, "    · ", &format!("and {} more", all - named));
    }
}
