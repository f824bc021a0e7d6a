//! The rows of one cause: a sentence, and a table with only the columns that say something.

use super::page::{LIMIT, Passage, table_head, table_line};
use super::text::{code, in_cell, prose, span};
use crate::report::RowView;
use crate::report::groups::{RowGroup, Topic};
use crate::report::stack::StackView;
use crate::report::values::{ShownChange, ShownValues};
use crate::triage::{Impact, Reason};

const VALUE_WIDTH: usize = 120;

/// How many parts of a document are listed.
const PARTS: usize = 8;

/// A line of the table. Each cell is Markdown already.
#[derive(Default)]
pub struct TableLine {
    pub resource: String,
    pub attribute: String,
    pub from: String,
    pub to: String,
    pub notes: String,
}

const COLUMNS: usize = 5;

impl TableLine {
    pub fn cells(&self) -> [&str; COLUMNS] {
        [
            &self.resource,
            &self.attribute,
            &self.from,
            &self.to,
            &self.notes,
        ]
    }

    fn add_note(&mut self, note: &str) {
        if !self.notes.is_empty() {
            self.notes.push_str("<br>");
        }
        self.notes.push_str(note);
    }
}

/// The passage of a topic, without its priority and its frame.
pub fn passage(view: &StackView, topic: &Topic) -> Passage {
    let mut lines: Vec<TableLine> = Vec::new();
    let mut bytes = 0;
    let mut unwritten = 0;

    for group in &topic.groups {
        if bytes > LIMIT {
            unwritten += group.shown().len();
            continue;
        }
        for line in group_lines(view, topic, group) {
            bytes += line.cells().map(str::len).iter().sum::<usize>();
            lines.push(line);
        }
    }

    let first = view.judged.view(topic.first_row());
    let mut columns = Vec::from_iter(0..COLUMNS);
    columns.retain(|&column| lines.iter().any(|line| !line.cells()[column].is_empty()));

    let header = header(&first);
    let header: Vec<&str> = columns.iter().map(|&column| header[column]).collect();
    let lines = lines.into_iter().map(|line| {
        let cells: Vec<String> = columns
            .iter()
            .map(|&at| line.cells()[at].to_owned())
            .collect();
        table_line(&cells)
    });

    Passage {
        opening: lead(&first, topic) + &table_head(&header),
        lines: lines.collect(),
        unwritten,
        what: topic.section.title().to_owned(),
        ..Passage::default()
    }
}

fn header(row: &RowView) -> [&'static str; COLUMNS] {
    match row.row.impact {
        Impact::None => ["resource", "attribute", "was", "now", "notes"],
        _ if row.row.reason == Reason::Move => ["resource", "attribute", "from", "to", "notes"],
        _ => ["resource", "attribute", "live", "planned", "notes"],
    }
}

fn lead(row: &RowView, topic: &Topic) -> String {
    let mut lead = String::new();
    if let Some(alarm) = row.alarm() {
        lead += &format!("> **{alarm}**\n\n");
    }

    lead += &prose(&topic.sentence(row));
    if let Some(next_move) = row.next_move {
        lead += &format!(" **Next:** {}.", prose(next_move));
    }
    if let Some(tag) = row.tag() {
        lead += &format!(" {}", span(&tag));
    }
    lead + "\n\n"
}

fn group_lines(view: &StackView, topic: &Topic, group: &RowGroup) -> Vec<TableLine> {
    let mut lines = Vec::new();

    for &position in group.shown() {
        let row = view.judged.view(position);
        let first = lines.len();
        lines.extend(value_lines(&row));

        let line = &mut lines[first];
        if let Some(origin) = view.origin(group, position) {
            line.add_note(&code(&origin.to_string()));
        }
        if let Some(day) = row.since() {
            line.add_note(&format!("since {day}"));
        }
        for note in topic.notes(&row) {
            line.add_note(&in_cell(&prose(&note)));
        }
        if let Some(decision) = row.decision() {
            line.add_note(&in_cell(&prose(&decision)));
        }
    }

    if let Some(consequences) = group.consequences(&view.judged.rows) {
        lines[0].add_note(&in_cell(&prose(&consequences)));
    }
    lines[0].resource = resources(view, group);
    lines
}

/// One line, or one for each part of a document. The resource's cell is left empty.
pub fn value_lines(row: &RowView) -> Vec<TableLine> {
    let mut label = code(&row.row.attribute);
    if let Some(element) = &row.row.element {
        label += &format!(" ({})", code(element));
    }

    match row.values(VALUE_WIDTH, PARTS) {
        ShownValues::Nothing => vec![TableLine::default()],
        ShownValues::Whole(change) => vec![change_line(label, &change)],
        ShownValues::Parts { parts, more } => {
            let mut lines = Vec::new();
            for part in parts {
                let place = format!("{label}<br>{}", code(&part.place));
                lines.push(change_line(place, &part.change));
            }
            if more > 0
                && let Some(last) = lines.last_mut()
            {
                last.add_note(&format!("and {more} more in this value"));
            }
            lines
        }
    }
}

fn change_line(label: String, change: &ShownChange) -> TableLine {
    let state = change.state.as_deref();
    TableLine {
        resource: String::new(),
        attribute: label,
        from: code(&change.from),
        to: code(&change.to),
        notes: state.map_or(String::new(), |state| format!("state {}", code(state))),
    }
}

fn resources(view: &StackView, group: &RowGroup) -> String {
    let fate = view.judged.view(group.rows[0]).fate();
    let all = if group.is_shared { group.rows.len() } else { 1 };
    let most = if fate.is_some() { 20 } else { 3 };

    let mut named = Vec::new();
    for &position in group.rows.iter().take(all.min(most)) {
        named.push(code(&view.judged.rows[position].address));
    }
    if all > most {
        named.push(format!("and {} more", all - most));
    }
    named.extend(fate.map(|fate| format!("**{fate}**")));
    named.join("<br>")
}
