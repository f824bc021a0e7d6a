//! One row of the table: its attribute, its values and its notes, on one line where they fit.

use std::borrow::Cow;

use super::change::TerminalChange;
use crate::model::{Value, text};
use crate::render::terminal::{CYAN, DIM, GREEN, RED, Terminal, YELLOW, push_spaces, width};
use crate::report::RowView;
use crate::report::values::{ShownChange, ShownPart, ShownValues};
use crate::trace::Origin;

/// Where a row starts, and where the lines that go on with it do.
const ROW: &str = "    ";
const BELOW: &str = "      ";

/// The most that stands between a stacked value and the start of its line, for a part.
const STACKED: usize = BELOW.len() + "  now ".len();

/// How many parts of a document are listed.
const PARTS: usize = 8;

/// Places end at this column at the latest, since the eye loses its line over a longer gap.
const RIGHT_EDGE: usize = 120;

/// The least room between a label, its values and its place.
const GAP: usize = 2;

/// What a row's place in its group leaves to be said beside it.
#[derive(Default)]
pub struct Notes<'n> {
    pub origin: Option<&'n Origin>,
    pub words: Vec<Cow<'n, str>>,
}

#[derive(Clone, Copy)]
pub struct RowLayout {
    terminal: Terminal,
    label_width: usize,
}

impl RowLayout {
    /// The values of these rows line up, except after a label that would push them too far.
    pub fn new(label_widths: impl Iterator<Item = usize>, terminal: Terminal) -> RowLayout {
        let most = terminal.width / 3;
        let label_width = label_widths.filter(|width| *width <= most).max();

        RowLayout {
            terminal,
            label_width: label_width.unwrap_or(0),
        }
    }

    /// A row with values. Its place goes on its first line if there is room, and else after them.
    pub fn write_row(&self, out: &mut String, row: &RowView, notes: &Notes) {
        let label = row.label();
        let mut column = ROW.len() + width(&label);
        out.extend([ROW, &label]);

        let values = row.values(self.terminal.width - STACKED, PARTS);
        let mut is_inline = false;
        if let ShownValues::Whole(change) = &values {
            let shown = self.shown(change);
            let start = column.max(ROW.len() + self.label_width) + GAP;
            let end = start + shown.inline_width();

            is_inline = end <= self.terminal.width;
            if is_inline {
                push_spaces(out, start - column);
                shown.write_inline(out);
                column = end;
            }
        }
        let left_over = self.end_line(out, place(row, notes), column);

        match &values {
            ShownValues::Whole(change) if !is_inline => {
                self.write_below(out, row, &self.shown(change))
            }
            ShownValues::Parts { parts, more } => self.write_parts(out, parts, *more),
            _ => {}
        }
        self.write_notes(out, row, notes, left_over);
    }

    /// A row without values, which goes on the line of its resource. That is `column` wide so far.
    pub fn write_bare_row(&self, out: &mut String, row: &RowView, notes: &Notes, column: usize) {
        let left_over = self.end_line(out, place(row, notes), column);
        self.write_notes(out, row, notes, left_over);
    }

    /// Ends a line with `place` at the right edge. If there is no room, it gives that back.
    fn end_line(&self, out: &mut String, place: Option<String>, column: usize) -> Option<String> {
        let left_over = place.filter(|place| !self.push_at_the_right(out, place, column));
        out.push('\n');
        left_over
    }

    /// Whether there was room for it on a line that is `column` wide so far.
    fn push_at_the_right(&self, out: &mut String, place: &str, column: usize) -> bool {
        let place = text::one_line(place);
        let end = column + GAP + width(&place);
        if end > self.terminal.width {
            return false;
        }

        push_spaces(
            out,
            GAP + self.terminal.width.min(RIGHT_EDGE).saturating_sub(end),
        );
        self.terminal.push(out, DIM, &place);
        true
    }

    fn shown<'c>(&self, change: &'c ShownChange) -> TerminalChange<'c> {
        TerminalChange {
            change,
            terminal: self.terminal,
        }
    }

    /// Values that have no room beside their label.
    fn write_below(&self, out: &mut String, row: &RowView, shown: &TerminalChange) {
        let values = row.row.plain_values();
        let is_written = !shown.change.is_left_alone;

        if BELOW.len() + shown.inline_width() <= self.terminal.width {
            out.push_str(BELOW);
            shown.write_inline(out);
            out.push('\n');
        } else if is_written && values.live.is_map() && *values.planned == Value::Absent {
            let lead = format!("{BELOW}only live: ");
            self.terminal
                .push_wrapped(out, RED, &lead, &fields(values.live));
        } else if is_written && values.planned.is_map() && *values.live == Value::Absent {
            let lead = format!("{BELOW}only planned: ");
            self.terminal
                .push_wrapped(out, GREEN, &lead, &fields(values.planned));
        } else {
            shown.write_stacked(out, BELOW.len());
        }
    }

    fn write_parts(&self, out: &mut String, parts: &[ShownPart], more: usize) {
        for part in parts {
            let shown = self.shown(&part.change);
            out.extend([BELOW, &part.place]);

            if BELOW.len() + width(&part.place) + GAP + shown.inline_width() <= self.terminal.width
            {
                push_spaces(out, GAP);
                shown.write_inline(out);
                out.push('\n');
            } else {
                out.push('\n');
                shown.write_stacked(out, BELOW.len() + 2);
            }
        }

        if more > 0 {
            let more = format!("and {more} more");
            self.terminal.push_wrapped(out, DIM, BELOW, &more);
        }
    }

    /// The lines under a row: any place that had no room, its detail, and its decision.
    fn write_notes(&self, out: &mut String, row: &RowView, notes: &Notes, place: Option<String>) {
        let indent = if row.label().is_empty() { ROW } else { BELOW };

        if let Some(place) = place {
            let mut line = indent.to_owned();
            if self.push_at_the_right(&mut line, &place, indent.len()) {
                out.extend([&line, "\n"]);
            } else {
                self.terminal.push_wrapped(out, DIM, indent, &place);
            }
        }
        for words in &notes.words {
            self.terminal.push_wrapped(out, DIM, indent, words);
        }
        if let Some(decision) = row.decision() {
            let is_void = row.row.has_void_decision();
            let style = if is_void { YELLOW.bold() } else { CYAN };
            self.terminal.push_wrapped(out, style, indent, &decision);
        }
    }
}

/// Since when, and where in the code.
fn place(row: &RowView, notes: &Notes) -> Option<String> {
    match (row.since(), notes.origin) {
        (Some(day), Some(origin)) => Some(format!("since {day} · {origin}")),
        (Some(day), None) => Some(format!("since {day}")),
        (None, origin) => origin.map(ToString::to_string),
    }
}

/// An element that only one side has, field by field, since one cut line would hide most of it.
fn fields(element: &Value) -> String {
    const FIELD_WIDTH: usize = 120;
    const MOST: usize = 600;

    let mut fields = Vec::new();
    for (name, value) in element.without_empties().members() {
        let value = value.json();
        fields.push(format!("{name}={}", text::truncate(&value, FIELD_WIDTH)));
    }
    text::truncate(&fields.join(" "), MOST).into_owned()
}
