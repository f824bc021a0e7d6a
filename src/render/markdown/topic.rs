//! The rows of one cause: a sentence, and a table with only the columns that say something.

use super::page::{LIMIT, Passage, table_head, table_line};
use super::text::{code, in_cell, prose, span};
use crate::report::RowView;
use crate::report::groups::{RowGroup, Topic};
use crate::report::stack::StackView;
use crate::report::values::{Change, Values};
use crate::triage::{Impact, Reason};

const VALUE_WIDTH: usize = 120;

/// How many parts of a document are listed.
const PARTS: usize = 8;

/// A line of the table: the resource, the attribute, its two values, and notes.
type Cells = [String; 5];

/// The passage of a topic, without its priority and its frame.
pub fn passage(view: &StackView, topic: &Topic) -> Passage {
    let mut lines: Vec<Cells> = Vec::new();
    let mut bytes = 0;
    let mut unwritten = 0;

    for group in &topic.groups {
        if bytes > LIMIT {
            unwritten += group.shown().len();
            continue;
        }
        for cells in group_lines(view, topic, group) {
            bytes += cells.iter().map(String::len).sum::<usize>();
            lines.push(cells);
        }
    }

    let first = view.judged.view(topic.first_row());
    let mut columns = vec![0, 1, 2, 3, 4];
    columns.retain(|&column| lines.iter().any(|cells| !cells[column].is_empty()));

    let header = header(&first);
    let header: Vec<&str> = columns.iter().map(|&column| header[column]).collect();
    let lines = lines.into_iter().map(|cells| {
        let cells: Vec<String> = columns.iter().map(|&at| cells[at].clone()).collect();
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

fn header(row: &RowView) -> [&'static str; 5] {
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
    if let Some(next_move) = topic.next_move(row) {
        lead += &format!(" **Next:** {}.", prose(next_move));
    }
    if let Some(tag) = row.tag() {
        lead += &format!(" {}", span(&tag));
    }
    lead + "\n\n"
}

fn group_lines(view: &StackView, topic: &Topic, group: &RowGroup) -> Vec<Cells> {
    let mut lines = Vec::new();

    for &position in group.shown() {
        let row = view.judged.view(position);
        let first = lines.len();
        lines.extend(value_lines(&row));

        let mut notes = Vec::new();
        notes.extend(view.origin(group, position).map(|at| code(&at.to_string())));
        notes.extend(row.since().map(|day| format!("since {day}")));
        notes.extend(topic.notes(&row).iter().map(|note| in_cell(&prose(note))));
        notes.extend(row.decision().map(|decision| in_cell(&prose(&decision))));
        add_notes(&mut lines[first], notes);
    }

    let consequences = group.consequences(&view.judged.rows);
    add_notes(
        &mut lines[0],
        consequences.map(|text| in_cell(&prose(&text))),
    );
    lines[0][0] = resources(view, group);
    lines
}

fn add_notes(cells: &mut Cells, notes: impl IntoIterator<Item = String>) {
    let cell = &mut cells[4];
    for note in notes {
        if !cell.is_empty() {
            cell.push_str("<br>");
        }
        cell.push_str(&note);
    }
}

/// One line, or one for each part of a document. The resource's cell is left empty.
pub fn value_lines(row: &RowView) -> Vec<Cells> {
    let label = code(&row.row.attribute);

    match row.values(VALUE_WIDTH, PARTS) {
        Values::Nothing => vec![Cells::default()],
        Values::Whole(change) => vec![change_line(label, &change)],
        Values::Parts(parts, more) => {
            let mut lines = Vec::new();
            for part in parts {
                let place = format!("{label}<br>{}", code(&part.place));
                lines.push(change_line(place, &part.change));
            }
            if more > 0
                && let Some(last) = lines.last_mut()
            {
                add_notes(last, [format!("and {more} more in this value")]);
            }
            lines
        }
    }
}

fn change_line(label: String, change: &Change) -> Cells {
    let state = change.state.as_deref();
    [
        String::new(),
        label,
        code(&change.from),
        code(&change.to),
        state.map_or(String::new(), |state| format!("state {}", code(state))),
    ]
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
