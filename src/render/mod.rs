//! One file a format. Renderers see only rows, which are already redacted, and never classify.

pub mod adoption;
pub mod fixes;
mod github;
pub mod html;
pub mod ignores;
mod json;
pub mod listing;
mod markdown;
pub mod objects;
pub mod table;
pub mod terminal;
mod tsv;

use crate::gate::Exit;
use crate::parallel;
use crate::report::elsewhere::{self, Checkout};
use crate::report::estate::EstateView;
use crate::report::saved::SavedShard;
use crate::report::stack::StackView;
use crate::report::summary::Summary;
use crate::report::{FailedStack, Report};
use terminal::Terminal;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Tsv,
    Json,
    Markdown,
    Html,
    Github,
}

/// What is kept of one stack's report, which is far less than the report.
pub enum Rendered {
    /// Ready to print, with what the format repeats at its end.
    Text {
        now: Vec<String>,
        later: String,
    },
    StackView(Box<StackView>),
    Annotations(Vec<github::Ranked>),
    /// A stack's data for the page, and the view by which stacks are ranked at its end.
    Page(String, Box<StackView>),
}

/// How reports are printed. Any thread can turn a report into a piece.
#[derive(Clone, Copy)]
pub struct Style {
    pub format: Format,
    pub terminal: Terminal,
    pub several_stacks: bool,
    pub is_check: bool,
}

impl Style {
    pub fn render(self, mut report: Report) -> Rendered {
        if matches!(self.format, Format::Markdown | Format::Github) {
            Checkout::here().leave_out_of(&mut report);
        }
        if self.format == Format::Markdown {
            elsewhere::name_files_from_the_top(&mut report);
        }

        let rendered = match self.format {
            Format::Table | Format::Markdown => {
                return Rendered::StackView(Box::new(StackView::of(report)));
            }
            Format::Tsv => Rendered::Text {
                now: tsv::rows(&report, self),
                later: String::new(),
            },
            Format::Json => Rendered::Text {
                now: json::rows(&report, self),
                later: json::stack(&report),
            },
            Format::Github => Rendered::Annotations(github::annotations(&report)),
            Format::Html => {
                let (data, view) = html::stacks::stack(report);
                return Rendered::Page(data, Box::new(view));
            }
        };

        parallel::discard(report);
        rendered
    }

    /// Whether the format has no place for notes, so that they go to standard error.
    pub fn drops_notes(self) -> bool {
        self.format == Format::Tsv
    }
}

/// Puts pieces together in order, holding on to as little as the format allows.
pub struct Printer<'o> {
    style: Style,
    out: &'o mut dyn FnMut(&str),
    estate: EstateView,
    annotations: Vec<github::Ranked>,
    later: Vec<String>,
    is_first: bool,
}

impl<'o> Printer<'o> {
    pub fn new(style: Style, out: &'o mut dyn FnMut(&str)) -> Printer<'o> {
        match style.format {
            Format::Tsv => out(&tsv::header(style)),
            Format::Json => out(&json::opening()),
            Format::Html => out(&html::opening()),
            Format::Table | Format::Markdown | Format::Github => {}
        }
        Printer {
            style,
            out,
            estate: EstateView::default(),
            annotations: Vec::new(),
            later: Vec::new(),
            is_first: true,
        }
    }

    pub fn add(&mut self, rendered: Rendered) {
        match rendered {
            Rendered::StackView(view) if self.style.several_stacks => self.estate.add(*view),
            Rendered::StackView(view) => self.print_lone_stack(view),
            Rendered::Annotations(annotations) => self.annotations.extend(annotations),
            Rendered::Page(data, view) => {
                self.print_piece(&data);
                if self.style.several_stacks {
                    self.estate.add(*view)
                } else {
                    self.estate.stacks.push(*view)
                }
            }
            Rendered::Text { now, later } => {
                for text in now.iter().filter(|text| !text.is_empty()) {
                    self.print_piece(text);
                }
                self.later.push(later);
            }
        }
    }

    fn print_lone_stack(&mut self, view: Box<StackView>) {
        if self.style.format == Format::Markdown {
            (self.out)(&markdown::lone_stack(&view));
        } else {
            table::stack(&view, self.style.terminal, self.out);
        }

        // As with a lone stack's report.
        std::mem::forget(view);
    }

    fn print_piece(&mut self, text: &str) {
        let is_array = matches!(self.style.format, Format::Json | Format::Html);
        if is_array && !self.is_first {
            (self.out)(",\n");
        }
        self.is_first = false;
        (self.out)(text);
    }

    pub fn add_failure(&mut self, mut failure: FailedStack) {
        if matches!(
            self.style.format,
            Format::Markdown | Format::Github | Format::Html
        ) {
            Checkout::here().leave_out_of_failure(&mut failure);
        }

        match self.style.format {
            Format::Table | Format::Markdown => self.estate.failures.push(failure),
            Format::Github => self.annotations.push(github::failure(&failure)),
            Format::Json => self.later.push(json::failure(&failure)),
            Format::Tsv => self.print_piece(&tsv::failure(&failure, self.style)),
            Format::Html => {
                self.print_piece(&html::stacks::failure(&failure));
                self.estate.failures.push(failure);
            }
        }
    }

    pub fn finish(self, exit: Exit, shard: Option<&SavedShard>) {
        let is_estate = self.style.several_stacks;

        match self.style.format {
            Format::Table if is_estate => {
                table::estate(&self.estate, self.style.terminal, self.out)
            }
            Format::Markdown if is_estate => (self.out)(&markdown::estate(&self.estate)),
            Format::Github => (self.out)(&github::worst_first(self.annotations)),
            Format::Json => (self.out)(&json::closing(&self.later, exit, shard)),
            Format::Html => {
                (self.out)(&html::stacks::closing(&self.estate, self.style, exit));
                std::mem::forget(self.estate);
            }
            Format::Table | Format::Markdown | Format::Tsv => {}
        }
    }
}

/// What a format that holds only rows cannot say.
pub fn notes(report: &Report) -> Vec<String> {
    let mut notes = Vec::new();

    if report.verdict.is_some() {
        let summary = Summary::of(report);
        notes.push(summary.headline.clone());
        if !summary.is_calm
            && let Some(owner) = &report.stack.owner
        {
            notes.push(format!("Owner: {owner}"));
        }
        notes.extend(summary.reset_lines());
        notes.extend(summary.failures);
        notes.extend(summary.remarks);
    }

    notes.extend(report.warnings().cloned());
    notes
}
