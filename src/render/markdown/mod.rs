//! A pull request comment, an issue or a job summary.

mod page;
mod text;
mod topic;

pub use page::{Fold, Passage, page};
pub use text::{code, span};

use crate::gate::Exit;
use crate::model::text::some_of;
use crate::report::Section;
use crate::report::estate::EstateView;
use crate::report::groups::Topic;
use crate::report::stack::StackView;
use page::Frame;
use text::{in_cell, prose};
use topic::TableLine;

/// The first line, by which a job finds its own comment again in order to update it.
const MARKER: &str = "<!-- tftriage -->\n";

/// How many stacks and notes are sure of a place.
const FIRST_STACKS: usize = 30;
const FIRST_NOTES: usize = 10;

/// What is dropped last from a page that is too long comes first.
mod priority {
    pub const OVERVIEW: usize = 0;
    pub const DESTROYS: usize = 1;
    pub const STEPS: usize = 2;
    pub const HEADLINES: usize = 3;
    pub const UNDONE: usize = 4;
    pub const MORE_STACKS: usize = 5;
    pub const MORE_NOTES: usize = 6;
    /// And after it the other sections, in their order.
    pub const SECTIONS: usize = 7;
}

pub fn lone_stack(view: &StackView) -> String {
    if view.is_quiet() {
        return format!("{MARKER}{}\n", headline(view));
    }

    let mut passages = stack(view, priority::OVERVIEW);
    if let Some(noise) = view.noise() {
        passages.push(Passage::text(
            priority::STEPS,
            "notes",
            vec![prose(&noise) + "\n"],
        ));
    }
    passages.push(steps(view));
    format!("{MARKER}{}", page(passages))
}

pub fn estate(estate: &EstateView) -> String {
    if estate.is_quiet() {
        return format!("{MARKER}{}\n", estate.headline());
    }

    let mut passages = overview(estate);
    passages.push(repeats(estate));

    for view in estate.stacks.iter().filter(|view| !view.is_quiet()) {
        let has_destroys = view.topics.iter().any(|topic| destroys(view, topic));
        let priority = if has_destroys {
            priority::DESTROYS
        } else {
            priority::HEADLINES
        };
        passages.extend(stack(view, priority));

        // They must not crowd out the rows of the other stacks.
        if view.exit != Exit::Done {
            passages.push(Passage {
                priority: priority::MORE_NOTES,
                ..steps(view)
            });
        }
    }
    format!("{MARKER}{}", page(passages))
}

fn overview(estate: &EstateView) -> Vec<Passage> {
    let lines = estate.lines();
    let has_owners = lines.iter().any(|line| line.owner.is_some());
    let header: &[&str] = if has_owners {
        &["stack", "result", "owner"]
    } else {
        &["stack", "result"]
    };

    let mut cells = lines.iter().map(|line| {
        let owner = line.owner.unwrap_or_default();
        let all = [code(line.name), in_cell(&prose(&line.result)), code(owner)];
        all[..header.len()].to_vec()
    });
    let first = cells.by_ref().take(FIRST_STACKS);
    let first = Passage::table(
        priority::OVERVIEW,
        "Stacks, worst first",
        Fold::Open,
        header,
        first,
    );
    let more = Passage::table(
        priority::MORE_STACKS,
        "More stacks",
        Fold::Closed,
        header,
        cells,
    );

    let headline = vec![format!("## {}\n", estate.headline())];
    let quiet = estate.quiet_stacks().map(|names| prose(&names) + "\n");
    vec![
        Passage::text(priority::OVERVIEW, "headline", headline),
        first,
        more,
        Passage::text(priority::MORE_STACKS, "More stacks", Vec::from_iter(quiet)),
    ]
}

fn repeats(estate: &EstateView) -> Passage {
    let mut lines = Vec::new();
    for repeat in estate.repeats() {
        let row = repeat.view();
        let line = TableLine {
            resource: code(row.row.resource_type()),
            notes: code(&some_of(&repeat.stacks, 3)),
            ..topic::value_lines(&row).swap_remove(0)
        };
        lines.push(line.cells().map(str::to_owned).into());
    }

    Passage::table(
        priority::SECTIONS + Section::Known as usize,
        "The same row in several stacks",
        Fold::Closed,
        &["type", "attribute", "from", "to", "stacks"],
        lines,
    )
}

fn headline(view: &StackView) -> String {
    let headline = prose(&view.summary.headline);
    match span(&view.name) {
        name if name.is_empty() => headline,
        name => format!("{name}: {headline}"),
    }
}

/// The passages of one stack. `priority` is that of its headline.
fn stack(view: &StackView, priority: usize) -> Vec<Passage> {
    let summary = &view.summary;

    let mut opening = vec![format!("### {}\n", headline(view))];
    if let Some(owner) = &view.owner {
        opening.push(format!("\nOwner: {}\n", prose(owner)));
    }
    for remark in &summary.remarks {
        opening.push(format!("\n{}\n", prose(remark)));
    }
    if view.is_trimmed {
        let remark = "\nOnly what is destroyed, or is known and would be undone, is shown here.\n";
        opening.push(remark.to_owned());
    }

    let notes = view.warnings.iter().chain(&summary.failures);
    let mut notes: Vec<String> = notes.map(|note| format!("- {}\n", span(note))).collect();
    let more_notes = notes.split_off(notes.len().min(FIRST_NOTES));

    let mut passages = vec![
        Passage::text(priority, "stack headlines", opening),
        Passage::text(priority, "notes", notes),
        Passage::text(priority::MORE_NOTES, "notes", more_notes),
    ];
    for (section, topics) in view.sections() {
        let frame = frame(view, section, topics);
        for topic in topics {
            passages.push(Passage {
                priority: priority_of(view, topic),
                frame: Some(frame.clone()),
                ..topic::passage(view, topic)
            });
        }
    }
    passages
}

/// The heading or the fold of a section. It is folded only if it is minor and nothing in it fails.
fn frame(view: &StackView, section: Section, topics: &[Topic]) -> Frame {
    let fails = |topic: &Topic| !view.judged.view(topic.first_row()).fails.is_empty();
    if !section.may_be_folded() || topics.iter().any(fails) {
        return Frame::heading(section.title());
    }

    let groups = topics.iter().flat_map(|topic| &topic.groups);
    let rows: usize = groups.map(|group| group.rows.len()).sum();
    Frame::fold(section.title(), rows)
}

fn destroys(view: &StackView, topic: &Topic) -> bool {
    view.judged.rows[topic.first_row()].impact.destroys()
}

fn priority_of(view: &StackView, topic: &Topic) -> usize {
    match topic.section {
        _ if destroys(view, topic) => priority::DESTROYS,
        Section::AlsoUndone => priority::UNDONE,
        // After the news, and before all that is merely known.
        Section::AcceptedButUndone => priority::SECTIONS + Section::Expiring as usize,
        section => priority::SECTIONS + section as usize,
    }
}

fn steps(view: &StackView) -> Passage {
    // An indented block cannot be closed by anything inside it.
    let mut lines = Vec::new();
    for step in &view.summary.steps {
        let mut line = format!("    # {}\n", step.purpose);
        for command in &step.commands {
            line += &format!("    {command}\n");
        }
        lines.push(line);
    }

    Passage {
        frame: Some(Frame::heading("Next")),
        ..Passage::text(priority::STEPS, "next steps", lines)
    }
}
