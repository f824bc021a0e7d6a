//! One file a format. Renderers see only rows, which are already redacted, and never classify.

pub mod fixes;
mod github;
mod html;
pub mod ignores;
mod json;
pub mod listing;
mod markdown;
pub mod objects;
use crate::report::{Failure, summary};
pub mod table;
pub mod terminal;
mod tsv;

use crate::gate::Exit;
use crate::report::Report;
use crate::report::estate::EstateView;
use crate::report::groups::StackView;
use crate::report::saved::SavedShard;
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
    pub fn render(self, report: Report) -> Rendered {
        let text = |now| Rendered::Text {
            now,
            later: String::new(),
        };
        let render = match self.format {
            Format::Table | Format::Markdown => {
                Rendered::StackView(Box::new(StackView::of(&report)))
            }
            Format::Tsv => text(tsv::rows(&report, self)),
            Format::Json => Rendered::Text {
                now: json::rows(&report, self),
                later: json::stack(&report),
            },
            Format::Github => text(vec![github::annotations(&report)]),
            Format::Html => text(vec![html::stack(&report)]),
        };
        // The program is about to end, and freeing a large report takes as long as printing it.
        if !self.several_stacks {
            std::mem::forget(report);
        }
        render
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
            later: Vec::new(),
            is_first: true,
        }
    }

    pub fn add(&mut self, render: Rendered) {
        match render {
            Rendered::StackView(view) => self.estate.add(*view),
            Rendered::Text { now, later } => {
                for text in now.iter().filter(|text| !text.is_empty()) {
                    let is_array = matches!(self.style.format, Format::Json | Format::Html);
                    (self.out)(if is_array && !std::mem::take(&mut self.is_first) {
                        ",\n"
                    } else {
                        ""
                    });
                    (self.out)(text);
                }
                self.later.push(later);
            }
        }
    }

    pub fn add_failure(&mut self, failure: Failure) {
        let (now, later) = match self.style.format {
            Format::Table | Format::Markdown => return self.estate.failures.push(failure),
            Format::Tsv => (tsv::failure(&failure, self.style), String::new()),
            Format::Json => (String::new(), json::failure(&failure)),
            Format::Github => (github::failure(&failure), String::new()),
            Format::Html => (html::failure(&failure), String::new()),
        };
        self.add(Rendered::Text {
            now: vec![now],
            later,
        });
    }

    pub fn finish(self, exit: Exit, shard: Option<&SavedShard>) {
        (self.out)(&match self.style.format {
            Format::Table if self.style.several_stacks => {
                table::estate(&self.estate, self.style.terminal)
            }
            Format::Table => self
                .estate
                .stacks
                .iter()
                .map(|view| table::stack(view, self.style.terminal))
                .collect(),
            Format::Markdown => markdown::estate(&self.estate, self.style.several_stacks),
            Format::Json => json::closing(&self.later, exit, shard),
            Format::Html => html::closing(),
            Format::Tsv | Format::Github => String::new(),
        });
    }
}

/// What a format that holds only rows cannot say.
pub fn notes(report: &Report) -> Vec<String> {
    let verdict = report
        .verdict
        .as_ref()
        .map(|_| summary::Summary::of(report));
    let verdict = verdict.into_iter().flat_map(|summary| {
        [
            vec![summary.headline.clone()],
            summary.reset_lines(),
            summary.failures,
            summary.remarks,
        ]
        .concat()
    });
    verdict.chain(report.warnings().cloned()).collect()
}
