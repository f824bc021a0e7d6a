//! A list of things other than rows, such as `ignore_changes` entries or live objects, in every format but the table.

use serde_json::{Map, Value as Json, json};

use super::github::{self, FileLine, Level};
use super::markdown::{self, Fold, Passage};
use super::{Format, html};
use crate::model::text;

pub struct Listing {
    pub headline: String,
    /// The key of the items in JSON.
    pub noun: &'static str,
    pub columns: Vec<&'static str>,
    pub items: Vec<ListingItem>,
    pub totals: Vec<(&'static str, usize)>,
    /// Further top-level keys for JSON.
    pub facts: Map<String, Json>,
    pub notes: Vec<String>,
}

#[derive(Default)]
pub struct ListingItem {
    /// One for each column: a string or a number.
    pub cells: Vec<Json>,
    /// What is wrong with it. An item with nothing here needs nobody's attention.
    pub problems: Vec<String>,
    pub place: Option<FileLine>,
    /// Further keys for JSON.
    pub details: Map<String, Json>,
}

impl ListingItem {
    pub fn texts(&self) -> impl Iterator<Item = String> {
        self.cells.iter().map(|cell| {
            cell.as_str()
                .map_or_else(|| cell.to_string(), str::to_owned)
        })
    }
}

impl Listing {
    /// `table` prints the format that each kind of listing designs for itself.
    pub fn render(&self, format: Format, table: impl FnOnce() -> String) -> String {
        match format {
            Format::Table => table(),
            Format::Tsv => self.tsv(),
            Format::Json => self.json(),
            Format::Markdown => self.markdown(),
            Format::Github => self.annotations(),
            Format::Html => html::listings::plain(self),
        }
    }

    fn tsv(&self) -> String {
        let mut out = self.columns.join("\t") + "\n";
        for item in &self.items {
            let cells = item
                .texts()
                .map(|cell| text::inert_cell(&cell).into_owned());
            out += &Vec::from_iter(cells).join("\t");
            out.push('\n');
        }
        out
    }

    /// One object, with each item on a line of its own.
    fn json(&self) -> String {
        let mut totals = Map::new();
        for (name, count) in &self.totals {
            totals.insert((*name).to_owned(), json!(count));
        }

        let mut head = Map::new();
        head.insert(
            "format_version".to_owned(),
            json!(super::json::FORMAT_VERSION),
        );
        head.extend(self.facts.clone());
        head.insert("totals".to_owned(), json!(totals));
        head.insert("notes".to_owned(), json!(self.notes));

        let mut lines = Vec::new();
        for item in &self.items {
            let names = self.columns.iter().map(|column| (*column).to_owned());
            let mut object = Map::from_iter(names.zip(item.cells.iter().cloned()));
            object.extend(item.details.clone());
            lines.push(Json::Object(object).to_string());
        }

        // The items go where the head's closing brace was.
        let mut head = Json::Object(head).to_string();
        head.pop();
        format!("{head},\"{}\":[\n{}\n]}}\n", self.noun, lines.join(",\n"))
    }

    fn markdown(&self) -> String {
        let headline = vec![format!("### {}\n", self.headline)];
        let notes = self
            .notes
            .iter()
            .map(|note| format!("- {}\n", markdown::span(note)));

        let mut to_look_at = Vec::new();
        let mut rest = Vec::new();
        for item in &self.items {
            let cells = item.texts().map(|cell| markdown::code(&cell)).collect();
            if item.problems.is_empty() {
                rest.push(cells);
            } else {
                to_look_at.push(cells);
            }
        }

        markdown::page(vec![
            Passage::text(0, "headline", headline),
            Passage::text(1, "notes", notes.collect()),
            Passage::table(2, "To look at", Fold::Open, &self.columns, to_look_at),
            Passage::table(3, "The rest", Fold::Closed, &self.columns, rest),
        ])
    }

    fn annotations(&self) -> String {
        let mut out = github::annotation(Level::Notice, None, "tftriage", &[&self.headline]);
        for note in &self.notes {
            out += &github::annotation(Level::Warning, None, "tftriage", &[note]);
        }

        for item in self.items.iter().filter(|item| !item.problems.is_empty()) {
            let title = Vec::from_iter(item.texts().take(2)).join(" ");
            out += &github::annotation(Level::Warning, item.place.as_ref(), &title, &item.problems);
        }
        out
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pipe_is_escaped_in_a_table_and_not_in_a_note() {
        let listing = Listing {
            headline: "1 object.".to_owned(),
            noun: "objects",
            columns: vec!["id"],
            items: vec![ListingItem {
                cells: vec![json!("a|b")],
                ..ListingItem::default()
            }],
            totals: Vec::new(),
            facts: Map::new(),
            notes: vec!["c|d".to_owned()],
        };

        let page = listing.markdown();

        assert!(page.contains("| `a\\|b` |"), "{page}");
        assert!(page.contains("- `c|d`\n"), "{page}");
    }
}
