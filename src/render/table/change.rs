//! Two values, side by side or one above the other, with the part that differs stressed.

use anstyle::Style;

use crate::model::{Sides, text};
use crate::render::terminal::{DIM, GREEN, RED, Terminal, push_spaces, width};
use crate::report::values::ShownChange;
use crate::triage::excerpt::{self, CommonEnds};

/// Values with fewer bytes in common than this are not taken apart.
const LEAST_IN_COMMON: usize = 8;

/// A change as a terminal shows it.
pub struct TerminalChange<'c> {
    pub change: &'c ShownChange,
    pub terminal: Terminal,
}

impl TerminalChange<'_> {
    /// What stands before each value on one line. An arrow always means that apply writes.
    fn inline_words(&self) -> [&'static str; 2] {
        if self.change.is_left_alone {
            ["was ", ", now "]
        } else {
            ["", " → "]
        }
    }

    pub fn inline_width(&self) -> usize {
        let change = self.change;
        let [before, between] = self.inline_words();
        let state = change.state.as_deref();

        before.len()
            + width(&change.from)
            + width(between)
            + width(&change.to)
            + state.map_or(0, |state| "  (state )".len() + width(state))
    }

    pub fn write_inline(&self, out: &mut String) {
        let [before, between] = self.inline_words();
        let ends = if self.terminal.colour {
            self.common_ends()
        } else {
            CommonEnds::default()
        };

        out.push_str(before);
        self.write_value(out, &self.change.from, RED, ends);
        out.push_str(between);
        self.write_value(out, &self.change.to, GREEN, ends);

        if let Some(state) = &self.change.state {
            self.terminal.push(out, DIM, &format!("  (state {state})"));
        }
    }

    /// Whole lines, each after `indent` spaces.
    pub fn write_stacked(&self, out: &mut String, indent: usize) {
        let ShownChange { from, to, .. } = self.change;
        let ends @ CommonEnds { head, tail } = self.common_ends();
        let words = if self.change.is_left_alone {
            ["was ", "now "]
        } else {
            ["  ", "→ "]
        };

        for (word, value, colour) in [(words[0], from, RED), (words[1], to, GREEN)] {
            push_spaces(out, indent);
            out.push_str(word);
            self.write_value(out, value, colour, ends);
            out.push('\n');
        }

        // Without colour, carets point at the difference.
        if !self.terminal.colour && ends.total() > 0 {
            let middle = |value: &str| width(&value[head..value.len() - tail]);
            push_spaces(out, indent + words[0].len() + width(&from[..head]));
            out.extend(std::iter::repeat_n(
                '^',
                middle(from).max(middle(to)).max(1),
            ));
            out.push('\n');
        }

        if let Some(state) = &self.change.state {
            push_spaces(out, indent + words[0].len());
            self.terminal.push(out, DIM, &format!("state: {state}"));
            out.push('\n');
        }
    }

    /// What both values start and end with, if that is enough to set the rest apart.
    fn common_ends(&self) -> CommonEnds {
        let ends = excerpt::common_ends(&[&self.change.from, &self.change.to]);
        if ends.total() >= LEAST_IN_COMMON {
            ends
        } else {
            CommonEnds::default()
        }
    }

    fn write_value(&self, out: &mut String, value: &str, colour: Style, ends: CommonEnds) {
        let CommonEnds { head, tail } = ends;
        if ends.total() == 0 {
            return self.terminal.push(out, colour, value);
        }

        let tail = value.len() - tail;
        self.terminal.push(out, colour, &value[..head]);
        self.terminal
            .push(out, colour.bold().underline(), &value[head..tail]);
        self.terminal.push(out, colour, &value[tail..]);
    }
}

/// Prints a change whose values are already cells, as the record has them.
pub fn change_of_cells(
    cells: Sides<String>,
    is_left_alone: bool,
    indent: &str,
    terminal: Terminal,
) -> String {
    let cells = cells.map(|cell| text::one_line(&cell).into_owned());
    let shown = TerminalChange {
        change: &ShownChange::of_cells(cells, is_left_alone),
        terminal,
    };

    let mut out = String::new();
    if indent.len() + shown.inline_width() <= terminal.width {
        out.push_str(indent);
        shown.write_inline(&mut out);
        out.push('\n');
    } else {
        shown.write_stacked(&mut out, indent.len());
    }
    out
}
