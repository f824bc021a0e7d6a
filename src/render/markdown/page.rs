//! Fitting a page into a comment, by dropping its least important lines.

use crate::model::text;

/// GitHub refuses a comment of more characters. Counting bytes can only stay further below.
pub const LIMIT: usize = 65_536;

/// Kept free for the marker, and for saying what was dropped.
const RESERVE: usize = 1500;

/// A part of the page whose lines can be dropped from the end.
#[derive(Default)]
pub struct Passage {
    /// Lower is more important.
    pub priority: usize,
    /// What its lines are, for saying that some were dropped.
    pub what: String,
    /// Printed once for a run of passages that have the same.
    pub frame: Option<Frame>,
    pub opening: String,
    pub lines: Vec<String>,
    /// How many further lines it has, which were not even written since no comment could hold them.
    pub unwritten: usize,
}

/// A heading over some passages, or a fold around them.
#[derive(Clone, PartialEq)]
pub struct Frame {
    pub opening: String,
    pub closing: &'static str,
}

impl Frame {
    pub fn heading(title: &str) -> Frame {
        Frame {
            opening: format!("#### {title}\n\n"),
            closing: "",
        }
    }

    /// A fold that is closed, and says how many things it holds.
    pub fn fold(title: &str, count: usize) -> Frame {
        Frame {
            opening: format!("<details><summary>{title} ({count})</summary>\n\n"),
            closing: "</details>\n\n",
        }
    }
}

/// Whether a table is shown at once, or is behind a click.
#[derive(Clone, Copy)]
pub enum Fold {
    Open,
    Closed,
}

impl Passage {
    pub fn text(priority: usize, what: &str, lines: Vec<String>) -> Passage {
        Passage {
            priority,
            what: what.to_owned(),
            lines,
            ..Passage::default()
        }
    }

    pub fn table(
        priority: usize,
        title: &str,
        fold: Fold,
        header: &[&str],
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Passage {
        let lines: Vec<String> = rows.into_iter().map(|cells| table_line(&cells)).collect();
        let frame = match fold {
            Fold::Open => Frame::heading(title),
            Fold::Closed => Frame::fold(title, lines.len()),
        };

        Passage {
            frame: Some(frame),
            opening: table_head(header),
            ..Passage::text(priority, title, lines)
        }
    }

    /// The bytes that it takes beside its lines, at most.
    fn overhead(&self) -> usize {
        let frame = self.frame.as_ref();
        let frame = frame.map_or(0, |frame| frame.opening.len() + frame.closing.len());
        frame + self.opening.len() + "\n".len()
    }
}

pub fn table_head(header: &[&str]) -> String {
    format!(
        "| {} |\n|{}\n",
        header.join(" | "),
        "---|".repeat(header.len())
    )
}

pub fn table_line(cells: &[String]) -> String {
    format!("| {} |\n", cells.join(" | "))
}

/// The passages in their order, less the least important lines that do not fit.
pub fn page(passages: Vec<Passage>) -> String {
    let kept = lines_that_fit(&passages);
    let mut out = String::new();
    let mut frame: Option<&Frame> = None;

    for (passage, &kept) in passages.iter().zip(&kept).filter(|(_, kept)| **kept > 0) {
        if frame != passage.frame.as_ref() {
            out += frame.map_or("", |frame| frame.closing);
            frame = passage.frame.as_ref();
            out += frame.map_or("", |frame| &frame.opening);
        }
        out += &passage.opening;
        out += &passage.lines[..kept].concat();
        out.push('\n');
    }
    out += frame.map_or("", |frame| frame.closing);
    out += &dropped(&passages, &kept);

    out.trim_end().to_owned() + "\n"
}

/// For each passage, how many of its lines are kept.
fn lines_that_fit(passages: &[Passage]) -> Vec<usize> {
    let mut by_priority: Vec<usize> = (0..passages.len()).collect();
    by_priority.sort_by_key(|&index| passages[index].priority);

    let mut kept = vec![0; passages.len()];
    let mut used = RESERVE;
    for index in by_priority {
        let passage = &passages[index];
        if !passage.lines.is_empty() {
            used += passage.overhead();
        }

        for line in &passage.lines {
            used += line.len();
            if used > LIMIT {
                return kept;
            }
            kept[index] += 1;
        }
    }
    kept
}

fn dropped(passages: &[Passage], kept: &[usize]) -> String {
    let mut counts: Vec<(&str, usize)> = Vec::new();
    for (passage, kept) in passages.iter().zip(kept) {
        let lost = passage.lines.len() + passage.unwritten - kept;
        match counts.iter_mut().find(|(what, _)| *what == passage.what) {
            Some((_, count)) => *count += lost,
            None => counts.push((&passage.what, lost)),
        }
    }

    let mut phrases = Vec::new();
    for (what, count) in counts.into_iter().filter(|(_, count)| *count > 0) {
        phrases.push(format!("{} of “{what}”", text::count(count, "line")));
    }
    if phrases.is_empty() {
        return String::new();
    }
    format!(
        "> **Dropped to fit a comment:** {}. `--format tsv` and `--format html` have every row.\n",
        text::some_of(&phrases, 15)
    )
}
