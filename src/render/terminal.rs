//! Width and colour.

use anstyle::{AnsiColor, Style};
use comfy_table::{ContentArrangement, Table, presets};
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

/// Wide enough for most rows, when nothing says how wide the reader's screen is.
const UNKNOWN_WIDTH: usize = 100;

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
        if self.colour && style != PLAIN && !text.is_empty() {
            format!("{style}{text}{style:#}")
        } else {
            text.to_owned()
        }
    }

    /// `text` as lines that fit, the first after `lead` and the rest under it. Words are never broken.
    pub fn wrapped(self, style: Style, lead: &str, text: &str) -> String {
        let (text, hanging) = (text::one_line(text), " ".repeat(lead.width()));
        let room = self.width.saturating_sub(hanging.len()).max(20);
        if text.len() <= room {
            return format!("{lead}{}\n", self.paint(style, &text));
        }
        let options = textwrap::Options::new(room)
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        let lines = textwrap::wrap(&text, options).into_iter().enumerate();
        lines
            .map(|(index, line)| {
                format!(
                    "{}{}\n",
                    if index == 0 { lead } else { &hanging },
                    self.paint(style, &line)
                )
            })
            .collect()
    }

    /// Phrases with dots between, of which one that does not fit starts the next line.
    pub fn phrases(self, style: Style, indent: &str, phrases: &[String]) -> String {
        let mut lines: Vec<String> = Vec::new();
        for phrase in phrases {
            match lines.last_mut() {
                Some(line) if indent.len() + line.width() + 3 + phrase.width() <= self.width => {
                    line.extend([" · ", phrase])
                }
                _ => lines.push(phrase.clone()),
            }
        }
        lines
            .iter()
            .map(|line| self.wrapped(style, indent, line))
            .collect()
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
        table.add_rows(rows.into_iter().map(|cells| {
            cells
                .iter()
                .map(|cell| text::one_line(cell).into_owned())
                .collect::<Vec<_>>()
        }));
        for (index, column) in table.column_iter_mut().enumerate() {
            column.set_padding((0, 2));
            if index + 1 < header.len() {
                column.set_constraint(comfy_table::ColumnConstraint::ContentWidth);
            } else {
                column.set_padding((0, 0)).set_constraint(
                    comfy_table::ColumnConstraint::LowerBoundary(comfy_table::Width::Fixed(24)),
                );
            }
        }
        let lines = table.lines().enumerate();
        lines
            .map(|(index, line)| {
                self.paint(if index == 0 { DIM } else { PLAIN }, line.trim_end()) + "\n"
            })
            .collect()
    }
}

pub fn style_of(exit: Exit) -> Style {
    if exit == Exit::Done { GREEN } else { RED }.bold()
}

pub fn padding(text: &str, width: usize) -> String {
    " ".repeat(width.saturating_sub(text.width()))
}
