//! A pull request comment or a job summary. All of users' text is in code spans, where it stays text.

use crate::model::text;
use crate::report::estate::EstateView;
use crate::report::groups::{RowGroup, Section, StackView};
use crate::report::summary;
use crate::triage::{Impact, Row, excerpt};

/// GitHub refuses a comment of more characters. Counting bytes can only stay further below.
const LIMIT: usize = 65_536;
/// Kept free for saying what was dropped.
const RESERVE: usize = 1500;
const VALUE_WIDTH: usize = 120;

/// `text` as a code span that is safe in a table's cell too.
pub fn code(text: &str) -> String {
    let line = text::one_line(text);
    if line.trim().is_empty() {
        return String::new();
    }
    let line = text::truncate(&line, 1000).replace('|', "\\|");
    let fence = "`".repeat(
        line.split(|letter| letter != '`')
            .map(str::len)
            .max()
            .unwrap_or(0)
            + 1,
    );
    let space = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{space}{line}{space}{fence}")
}

/// A part of the page whose lines can be dropped from the end.
pub struct Passage {
    /// Lower is more important.
    pub priority: usize,
    /// What its lines are, for saying that some were dropped.
    pub what: String,
    pub opening: String,
    pub lines: Vec<String>,
    pub closing: &'static str,
}

impl Passage {
    pub fn text(priority: usize, what: &str, lines: Vec<String>) -> Passage {
        Passage {
            priority,
            what: what.to_owned(),
            opening: String::new(),
            lines,
            closing: "\n",
        }
    }

    pub fn table(
        priority: usize,
        title: &str,
        is_open: bool,
        header: &[&str],
        rows: impl Iterator<Item = Vec<String>>,
    ) -> Passage {
        let lines: Vec<String> = rows
            .map(|cells| format!("| {} |\n", cells.join(" | ")))
            .collect();
        let lead = if is_open {
            format!("**{title}**")
        } else {
            format!("<details><summary>{title} ({})</summary>", lines.len())
        };
        let opening = format!(
            "{lead}\n\n| {} |\n|{}\n",
            header.join(" | "),
            "---|".repeat(header.len())
        );
        Passage {
            priority,
            what: title.to_owned(),
            opening,
            lines,
            closing: if is_open { "\n" } else { "\n</details>\n\n" },
        }
    }
}

/// The blocks in their order, less the least important lines that do not fit.
pub fn page(passages: Vec<Passage>) -> String {
    let mut by_priority: Vec<usize> = (0..passages.len()).collect();
    by_priority.sort_by_key(|&index| passages[index].priority);
    let (mut room, mut kept) = (LIMIT - RESERVE, vec![0; passages.len()]);
    let mut dropped: Vec<(&str, usize)> = Vec::new();
    for index in by_priority {
        let passage = &passages[index];
        let mut frame = passage.opening.len() + passage.closing.len();
        for line in passage.lines.iter().take_while(|_| dropped.is_empty()) {
            let Some(left) = room.checked_sub(line.len() + std::mem::take(&mut frame)) else {
                break;
            };
            (room, kept[index]) = (left, kept[index] + 1);
        }
        match (
            passage.lines.len() - kept[index],
            dropped.iter_mut().find(|(what, _)| *what == passage.what),
        ) {
            (0, _) => {}
            (lost, Some((_, count))) => *count += lost,
            (lost, None) => dropped.push((&passage.what, lost)),
        }
    }
    let shown = passages.iter().zip(kept).filter(|(_, kept)| *kept > 0);
    let mut out: String = shown
        .map(|(passage, kept)| {
            format!(
                "{}{}{}",
                passage.opening,
                passage.lines[..kept].concat(),
                passage.closing
            )
        })
        .collect();
    if !dropped.is_empty() {
        let lost: Vec<String> = dropped
            .iter()
            .map(|(what, count)| format!("{} of “{what}”", text::count(*count, "line")))
            .collect();
        out += &format!(
            "> **Dropped to fit a comment:** {}. `--format tsv` and `--format html` have everything.\n",
            text::some_of(&lost, 15)
        );
    }
    out
}

pub fn estate(estate: &EstateView, several_stacks: bool) -> String {
    let mut passages = Vec::new();
    if several_stacks {
        passages.push(Passage::text(
            0,
            "headline",
            vec![format!("## {}\n", estate.headline())],
        ));
        let lines = estate.lines().enumerate().map(|(index, (name, line))| {
            vec![
                code(name),
                if index < estate.failures.len() {
                    code(&line)
                } else {
                    line
                },
            ]
        });
        let mut lines = lines.fuse();
        passages.push(Passage::table(
            0,
            "Stacks, worst first",
            true,
            &["stack", "result"],
            lines.by_ref().take(30),
        ));
        passages.push(Passage::table(
            4,
            "More stacks",
            false,
            &["stack", "result"],
            lines,
        ));
        let repeats = estate.repeats().into_iter().map(|repeat| {
            [
                vec![format!(
                    "{} in {} stacks",
                    code(repeat.row.resource_type()),
                    repeat.stacks.len()
                )],
                cells(&repeat.row),
            ]
            .concat()
        });
        passages.push(Passage::table(
            4,
            "The same row in several stacks",
            false,
            &HEADER,
            repeats,
        ));
    }
    for view in estate
        .stacks
        .iter()
        .filter(|view| !(several_stacks && view.summary.is_calm && view.warnings.is_empty()))
    {
        stack(view, &mut passages);
    }
    page(passages)
}

const HEADER: [&str; 5] = ["resource", "attribute", "live", "planned", "why"];

fn stack(view: &StackView, passages: &mut Vec<Passage>) {
    let summary = &view.summary;
    let is_dangerous = view
        .groups
        .first()
        .is_some_and(|group| group.section == Section::Danger);
    let name = if view.name.is_empty() {
        String::new()
    } else {
        format!("{}: ", code(&view.name))
    };
    let mut heading = Passage::text(
        if is_dangerous || name.is_empty() {
            1
        } else {
            3
        },
        "stack headlines",
        vec![format!("### {name}{}\n", summary.headline)],
    );
    heading
        .lines
        .extend(summary.remarks.iter().map(|remark| format!("\n{remark}\n")));
    heading.lines.extend(
        view.is_trimmed
            .then(|| "\nOnly what is replaced or destroyed is shown for this stack.\n".to_owned()),
    );
    let priority = heading.priority;
    passages.push(heading);
    let notes = view
        .warnings
        .iter()
        .chain(&summary.failures)
        .map(|note| format!("- {}\n", code(note).replace("\\|", "|")));
    let (first, rest): (Vec<_>, Vec<_>) =
        (notes.clone().take(10).collect(), notes.skip(10).collect());
    passages.extend([
        Passage::text(priority, "notes", first),
        Passage::text(5, "notes", rest),
    ]);
    for groups in view.groups.chunk_by(|a, b| a.section == b.section) {
        let section = groups[0].section;
        let rows = groups.iter().flat_map(|group| {
            group
                .rows
                .iter()
                .map(move |(row, _)| [vec![resources(group)], cells(row)].concat())
        });
        let priority = if section == Section::Danger {
            1
        } else {
            5 + section as usize
        };
        passages.push(Passage::table(
            priority,
            &section.to_string(),
            section <= Section::Void,
            &HEADER,
            rows,
        ));
    }
    if view.name.is_empty() && !summary.is_calm {
        let counts = summary.reasons.iter().map(|(reason, count)| {
            vec![
                reason.class().to_string(),
                reason.to_string(),
                count.to_string(),
                reason.next_move().to_owned(),
            ]
        });
        passages.push(Passage::table(
            2,
            "Counts by class and reason",
            false,
            &["class", "reason", "rows", "move"],
            counts,
        ));
    }
    // An indented block cannot be closed by anything inside it.
    let steps =
        summary.steps.iter().filter(|_| view.name.is_empty()).map(
            |(purpose, command)| match purpose.is_empty() {
                true => format!("    {command}\n"),
                false => format!("    # {purpose}\n    {command}\n"),
            },
        );
    passages.push(Passage {
        opening: "Next:\n\n".to_owned(),
        ..Passage::text(2, "next steps", steps.collect())
    });
}

fn resources(group: &RowGroup) -> String {
    let most = if group.section == Section::Danger {
        20
    } else {
        3
    };
    let mut named: Vec<String> = group
        .addresses
        .iter()
        .take(most)
        .map(|address| code(address))
        .collect();
    named.extend(
        (group.addresses.len() > most)
            .then(|| format!("and {} more", group.addresses.len() - most)),
    );
    named.extend((!group.fate().is_empty()).then(|| format!("**{}**", group.fate())));
    named.join("<br>")
}

/// The attribute, the two values and the reason.
fn cells(row: &Row) -> Vec<String> {
    let values = excerpt::cells(row.plain_values(), VALUE_WIDTH);
    let mut why = vec![format!("{} · {}", row.class(), row.reason)];
    why.extend(
        (row.drifted && !row.attribute.is_whole_resource())
            .then(|| format!("state {}", code(&values.state))),
    );
    why.extend((!row.causes.is_empty() || row.guess).then(|| code(&row.explanation())));
    why.extend(row.origin.iter().map(|origin| code(&origin.to_string())));
    why.extend(summary::decision_note(row).map(|recorded| code(&recorded)));
    let planned = if row.impact == Impact::None {
        "left alone".to_owned()
    } else {
        code(&values.planned)
    };
    vec![
        code(&row.attribute),
        code(&values.live),
        planned,
        why.join("<br>"),
    ]
}
