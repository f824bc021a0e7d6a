//! A pull request comment or a job summary. All of users' text is in code spans, where it stays text.

use crate::model::text;
use crate::report::groups::{Digest, Entry, Estate, Section};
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
pub struct Block {
    /// Lower is more important.
    pub priority: usize,
    /// What its lines are, for saying that some were dropped.
    pub what: String,
    pub opening: String,
    pub lines: Vec<String>,
    pub closing: &'static str,
}

impl Block {
    pub fn text(priority: usize, what: &str, lines: Vec<String>) -> Block {
        Block {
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
    ) -> Block {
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
        Block {
            priority,
            what: title.to_owned(),
            opening,
            lines,
            closing: if is_open { "\n" } else { "\n</details>\n\n" },
        }
    }
}

/// The blocks in their order, less the least important lines that do not fit.
pub fn page(blocks: Vec<Block>) -> String {
    let mut by_priority: Vec<usize> = (0..blocks.len()).collect();
    by_priority.sort_by_key(|&index| blocks[index].priority);
    let (mut room, mut kept) = (LIMIT - RESERVE, vec![0; blocks.len()]);
    let mut dropped: Vec<(&str, usize)> = Vec::new();
    for index in by_priority {
        let block = &blocks[index];
        let mut frame = block.opening.len() + block.closing.len();
        for line in block.lines.iter().take_while(|_| dropped.is_empty()) {
            let Some(left) = room.checked_sub(line.len() + std::mem::take(&mut frame)) else {
                break;
            };
            (room, kept[index]) = (left, kept[index] + 1);
        }
        match (
            block.lines.len() - kept[index],
            dropped.iter_mut().find(|(what, _)| *what == block.what),
        ) {
            (0, _) => {}
            (lost, Some((_, count))) => *count += lost,
            (lost, None) => dropped.push((&block.what, lost)),
        }
    }
    let shown = blocks.iter().zip(kept).filter(|(_, kept)| *kept > 0);
    let mut out: String = shown
        .map(|(block, kept)| {
            format!(
                "{}{}{}",
                block.opening,
                block.lines[..kept].concat(),
                block.closing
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

pub fn estate(estate: &Estate, several_stacks: bool) -> String {
    let mut blocks = Vec::new();
    if several_stacks {
        blocks.push(Block::text(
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
        blocks.push(Block::table(
            0,
            "Stacks, worst first",
            true,
            &["stack", "result"],
            lines.by_ref().take(30),
        ));
        blocks.push(Block::table(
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
        blocks.push(Block::table(
            4,
            "The same row in several stacks",
            false,
            &HEADER,
            repeats,
        ));
    }
    for digest in estate
        .stacks
        .iter()
        .filter(|digest| !(several_stacks && digest.summary.is_calm && digest.warnings.is_empty()))
    {
        stack(digest, &mut blocks);
    }
    page(blocks)
}

const HEADER: [&str; 5] = ["resource", "attribute", "live", "planned", "why"];

fn stack(digest: &Digest, blocks: &mut Vec<Block>) {
    let summary = &digest.summary;
    let is_dangerous = digest
        .entries
        .first()
        .is_some_and(|entry| entry.section == Section::Danger);
    let name = if digest.name.is_empty() {
        String::new()
    } else {
        format!("{}: ", code(&digest.name))
    };
    let mut heading = Block::text(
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
        digest
            .is_trimmed
            .then(|| "\nOnly what is replaced or destroyed is shown for this stack.\n".to_owned()),
    );
    let priority = heading.priority;
    blocks.push(heading);
    let notes = digest
        .warnings
        .iter()
        .chain(&summary.failures)
        .map(|note| format!("- {}\n", code(note).replace("\\|", "|")));
    let (first, rest): (Vec<_>, Vec<_>) =
        (notes.clone().take(10).collect(), notes.skip(10).collect());
    blocks.extend([
        Block::text(priority, "notes", first),
        Block::text(5, "notes", rest),
    ]);
    for entries in digest.entries.chunk_by(|a, b| a.section == b.section) {
        let section = entries[0].section;
        let rows = entries.iter().flat_map(|entry| {
            entry
                .rows
                .iter()
                .map(move |(row, _)| [vec![resources(entry)], cells(row)].concat())
        });
        let priority = if section == Section::Danger {
            1
        } else {
            5 + section as usize
        };
        blocks.push(Block::table(
            priority,
            &section.to_string(),
            section <= Section::Lapsed,
            &HEADER,
            rows,
        ));
    }
    if digest.name.is_empty() && !summary.is_calm {
        let counts = summary.reasons.iter().map(|(reason, count)| {
            vec![
                reason.class().to_string(),
                reason.to_string(),
                count.to_string(),
                reason.next_move().to_owned(),
            ]
        });
        blocks.push(Block::table(
            2,
            "Counts by class and reason",
            false,
            &["class", "reason", "rows", "move"],
            counts,
        ));
    }
    // An indented block cannot be closed by anything inside it.
    let steps =
        summary
            .steps
            .iter()
            .filter(|_| digest.name.is_empty())
            .map(|(purpose, command)| match purpose.is_empty() {
                true => format!("    {command}\n"),
                false => format!("    # {purpose}\n    {command}\n"),
            });
    blocks.push(Block {
        opening: "Next:\n\n".to_owned(),
        ..Block::text(2, "next steps", steps.collect())
    });
}

fn resources(entry: &Entry) -> String {
    let most = if entry.section == Section::Danger {
        20
    } else {
        3
    };
    let mut named: Vec<String> = entry
        .addresses
        .iter()
        .take(most)
        .map(|address| code(address))
        .collect();
    named.extend(
        (entry.addresses.len() > most)
            .then(|| format!("and {} more", entry.addresses.len() - most)),
    );
    named.extend((!entry.fate().is_empty()).then(|| format!("**{}**", entry.fate())));
    named.join("<br>")
}

/// The attribute, the two values and the reason.
fn cells(row: &Row) -> Vec<String> {
    let values = excerpt::cells(row.plain_values(), VALUE_WIDTH);
    let mut why = vec![format!("{} · {}", row.class(), row.reason)];
    why.extend(
        (row.drifted && !row.attribute.is_empty())
            .then(|| format!("state {}", code(&values.state))),
    );
    why.extend((!row.causes.is_empty() || row.guess).then(|| code(&row.explanation())));
    why.extend(row.origin.iter().map(|origin| code(&origin.to_string())));
    why.extend(summary::standing(row).map(|standing| code(&standing)));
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
