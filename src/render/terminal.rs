//! Width and colour.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use comfy_table::{ColumnConstraint, ContentArrangement, Table, Width, presets};
use unicode_width::UnicodeWidthStr;

use crate::gate::Exit;
use crate::model::text;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

/// The width that is taken when nothing says how wide the reader's screen is.
const UNKNOWN_WIDTH: usize = 100;

/// Text is not wrapped narrower than this, whatever stands before it.
const LEAST_ROOM: usize = 20;

#[derive(Clone, Copy, Debug)]
pub struct Terminal {
    pub width: usize,
    pub colour: bool,
}

impl Terminal {
    pub fn of_stdout() -> Terminal {
        let stated = std::env::var("COLUMNS")
            .ok()
            .and_then(|columns| columns.parse().ok());
        let width = stated.or_else(|| {
            console::Term::stdout()
                .size_checked()
                .map(|(_, columns)| columns.into())
        });
        let colour =
            anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never;
        Terminal {
            width: width.unwrap_or(UNKNOWN_WIDTH).clamp(40, 400),
            colour,
        }
    }

    pub fn paint(self, style: Style, text: &str) -> String {
        let mut out = String::new();
        self.push(&mut out, style, text);
        out
    }

    /// Appends what [`Terminal::paint`] gives.
    pub fn push(self, out: &mut String, style: Style, text: &str) {
        if self.colour && style != PLAIN && !text.is_empty() {
            let _ = write!(out, "{style}{text}{style:#}");
        } else {
            out.push_str(text);
        }
    }

    /// `text` as lines that fit, the first after `lead` and the rest under it. Words are never broken.
    pub fn wrapped(self, style: Style, lead: &str, text: &str) -> String {
        let mut out = String::new();
        self.push_wrapped(&mut out, style, lead, text);
        out
    }

    /// Appends what [`Terminal::wrapped`] gives.
    pub fn push_wrapped(self, out: &mut String, style: Style, lead: &str, text: &str) {
        out.push_str(lead);
        self.push_hanging(out, style, width(lead), &text::one_line(text));
        out.push('\n');
    }

    /// Wraps `text`, which starts at the column `indent`. It gives the width of the last line, which stays open.
    fn push_hanging(self, out: &mut String, style: Style, indent: usize, text: &str) -> usize {
        let room = self.width.saturating_sub(indent).max(LEAST_ROOM);
        if text.len() <= room {
            self.push(out, style, text);
            return indent + width(text);
        }

        let options = textwrap::Options::new(room)
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        let mut column = indent;
        for (index, line) in textwrap::wrap(text, options).iter().enumerate() {
            if index > 0 {
                out.push('\n');
                push_spaces(out, indent);
            }
            self.push(out, style, line);
            column = indent + width(line);
        }
        column
    }

    /// Phrases with dots between, of which one that does not fit starts the next line.
    pub fn phrases(self, style: Style, indent: &'static str, phrases: &[String]) -> String {
        let mut out = String::new();
        let mut line = self.line_from(indent, 0);
        for phrase in phrases {
            line.push_phrase(&mut out, " · ", style, phrase);
        }
        line.end(&mut out);
        out
    }

    /// A line that is `column` wide so far, and goes on after `indent` when it is full.
    pub fn line_from(self, indent: &'static str, column: usize) -> PhraseLine {
        PhraseLine {
            terminal: self,
            indent,
            column,
        }
    }

    /// A blank line, and a title that a rule runs on from.
    pub fn heading(self, style: Style, title: &str) -> String {
        let title = text::one_line(title);
        let rule = "─".repeat(self.width.saturating_sub(title.width() + 1));
        format!(
            "\n{} {}\n",
            self.paint(style.bold(), &title),
            self.paint(DIM, &rule)
        )
    }

    /// Columns without borders. The last one wraps.
    pub fn columns(self, header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
        let mut table = Table::new();
        table
            .load_style(presets::NOTHING)
            .set_content_arrangement(ContentArrangement::Dynamic)
            .set_width(self.width as u16);

        table.set_header(header);
        for cells in rows {
            table.add_row(cells.iter().map(|cell| text::one_line(cell).into_owned()));
        }

        for (index, column) in table.column_iter_mut().enumerate() {
            if index + 1 < header.len() {
                column.set_padding((0, 2));
                column.set_constraint(ColumnConstraint::ContentWidth);
            } else {
                column.set_padding((0, 0));
                column.set_constraint(ColumnConstraint::LowerBoundary(Width::Fixed(24)));
            }
        }

        let mut out = String::new();
        for (index, line) in table.lines().enumerate() {
            let style = if index == 0 { DIM } else { PLAIN };
            out += &self.paint(style, line.trim_end());
            out.push('\n');
        }
        out
    }
}

/// Phrases on a line, of which one that does not fit starts the next.
pub struct PhraseLine {
    terminal: Terminal,
    indent: &'static str,
    column: usize,
}

impl PhraseLine {
    pub fn column(&self) -> usize {
        self.column
    }

    /// `separator` goes before it, unless it starts a line.
    pub fn push_phrase(&mut self, out: &mut String, separator: &str, style: Style, phrase: &str) {
        let phrase = text::one_line(phrase);
        let end = self.column + width(separator) + width(&phrase);

        if self.column > 0 && end <= self.terminal.width {
            self.terminal.push(out, style, separator);
            self.terminal.push(out, style, &phrase);
            self.column = end;
            return;
        }

        self.end(out);
        out.push_str(self.indent);
        self.column = self
            .terminal
            .push_hanging(out, style, self.indent.len(), &phrase);
    }

    /// Ends the line, if it has anything on it.
    pub fn end(&self, out: &mut String) {
        if self.column > 0 {
            out.push('\n');
        }
    }
}

/// How many columns a text of one line takes.
pub fn width(text: &str) -> usize {
    if text.is_ascii() {
        text.len()
    } else {
        text.width()
    }
}

pub fn push_spaces(out: &mut String, count: usize) {
    const SPACES: &str = "                                ";

    for _ in 0..count / SPACES.len() {
        out.push_str(SPACES);
    }
    out.push_str(&SPACES[..count % SPACES.len()]);
}

pub fn style_of(exit: Exit) -> Style {
    if exit == Exit::Done { GREEN } else { RED }.bold()
}

pub fn padding(text: &str, width: usize) -> String {
    " ".repeat(width.saturating_sub(text.width()))
}
