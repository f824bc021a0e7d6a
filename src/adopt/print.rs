//! A draft as HCL, laid out as a person would and as `terraform fmt` leaves it.

use std::collections::BTreeSet;

use super::draft::{DraftArgument, DraftBody, OmissionCause, ResourceDraft};
use super::references::{Referable, References, TextPiece, TextSite};
use super::writable::STAND_IN;
use crate::hcl::align;
use crate::hcl::write::{self, Layout};
use crate::model::{Value, text};
use crate::provider::adoption::{POLICY_ORDER, is_compared_by_meaning};

const LINE_WIDTH: usize = 80;
/// Holds a reference's place while the text around it is escaped.
const SLOT: &str = "@@reference@@";
/// Arguments that describe an object, and so come last and depend on nothing.
const LABELS: [&str; 3] = ["tags", "labels", "annotations"];

pub struct DraftPrinter<'p, 't> {
    pub resource: Referable<'p>,
    /// What the code may refer to. A twin refers to nothing.
    pub references: Option<&'p mut References<'t>>,
    /// The fields to write to the letter.
    pub literal: &'p BTreeSet<String>,
}

/// Where a value stands, which decides whether it may become a reference.
#[derive(Clone, Copy)]
struct ValuePlace<'c> {
    /// The argument or key that it belongs to. Inside a JSON document there is none.
    name: Option<&'c str>,
    may_refer: bool,
}

impl DraftPrinter<'_, '_> {
    pub fn print(&mut self, draft: &ResourceDraft) -> String {
        let mut paragraphs = self.paragraphs(&draft.body);
        paragraphs.extend(self.lifecycle(draft));

        let labels = self.resource.address.replacen('.', "\" \"", 1);
        let code = block(&format!("resource \"{labels}\""), &paragraphs) + "\n";
        align::all_aligned(&code).unwrap_or(code)
    }

    /// The one-line arguments together, and then each longer one and each block by itself.
    fn paragraphs(&mut self, body: &DraftBody) -> Vec<String> {
        let mut short = Vec::new();
        let mut long = Vec::new();
        let mut last = Vec::new();

        for argument in &body.arguments {
            let value = self.alias_zone(argument, body);
            let value = value.unwrap_or_else(|| self.argument(argument));
            let written = format!("{} = {value}", argument.name);
            if LABELS.contains(&&*argument.name) {
                last.push(written);
            } else if written.contains('\n') {
                long.push(written);
            } else {
                short.push(written);
            }
        }
        for (name, nested) in &body.blocks {
            long.push(block(name, &self.paragraphs(nested)));
        }

        let mut paragraphs = vec![short.join("\n")];
        paragraphs.extend(long.into_iter().chain(last));
        paragraphs.retain(|paragraph| !paragraph.is_empty());
        paragraphs
    }

    /// The `lifecycle` block, if the draft leaves anything to `ignore_changes`.
    fn lifecycle(&self, draft: &ResourceDraft) -> Option<String> {
        let ignored = draft
            .omissions
            .iter()
            .filter(|omission| omission.is_ignored);
        let entries: String = ignored
            .map(|omission| {
                let owner = omission.owner(self.resource.kind);
                format!("  {}, # owner: {owner}\n", omission.entry)
            })
            .collect();
        if entries.is_empty() {
            return None;
        }

        let mut paragraphs = vec![format!("ignore_changes = [\n{entries}]")];
        if draft
            .omissions
            .iter()
            .any(|omission| omission.is_ignored && omission.cause != OmissionCause::Unread)
        {
            let why = "# This code lacks what it ignores, so it could not make the object again.";
            paragraphs.insert(0, format!("{why}\nprevent_destroy = true"));
        }
        Some(block("lifecycle", &paragraphs))
    }

    /// A reference for a `zone_id` that stands beside the DNS name of a resource.
    fn alias_zone(&mut self, argument: &DraftArgument, body: &DraftBody) -> Option<String> {
        if argument.name != "zone_id" || self.literal.contains(&argument.field) {
            return None;
        }
        let name = body.arguments.iter().find(|other| other.name == "name")?;
        let site = TextSite {
            owner: self.resource,
            argument: None,
        };

        let references = self.references.as_mut()?;
        references.zone_of(site, name.value.as_str()?, argument.value.as_str()?)
    }

    fn argument(&mut self, argument: &DraftArgument) -> String {
        let is_literal = self.literal.contains(&argument.field);
        let place = ValuePlace {
            name: Some(&argument.name),
            may_refer: !is_literal && !LABELS.contains(&&*argument.name),
        };

        let Some(text) = argument.value.as_str() else {
            return self.value(&argument.value, place);
        };
        if !is_literal
            && let Some(document) = argument.value.document()
            && survives_encoding(&argument.name, text, &document)
        {
            let inside = ValuePlace {
                name: None,
                ..place
            };
            return format!("jsonencode({})", self.value(&document, inside));
        }
        self.string(text, place, Layout::LinesAndHeredocs)
    }

    fn value(&mut self, value: &Value, place: ValuePlace) -> String {
        match value {
            Value::String(text) => self.string(text, place, Layout::Lines),
            Value::List(elements) => self.list(elements, place),
            Value::Map(_) => self.map(value, place),
            other => other.json(),
        }
    }

    fn list(&mut self, elements: &[Value], place: ValuePlace) -> String {
        let items: Vec<String> = elements
            .iter()
            .map(|element| self.value(element, place))
            .collect();

        let line = items.join(", ");
        if items.len() <= 1 || (line.len() <= LINE_WIDTH && !line.contains('\n')) {
            return format!("[{line}]");
        }
        format!("[\n{},\n]", write::indented(&items.join(",\n"), "  "))
    }

    fn map(&mut self, map: &Value, place: ValuePlace) -> String {
        let mut members: Vec<_> = map.members().iter().collect();
        if place.name.is_none() {
            members.sort_by_key(|(key, _)| {
                let rank = POLICY_ORDER.iter().position(|known| known == key);
                rank.unwrap_or(POLICY_ORDER.len())
            });
        }

        let mut lines = Vec::new();
        for (key, member) in members {
            // People choose most keys, so `role = "admin"` in a map names no role. An API's have capitals.
            let name = match place.name {
                Some(_) if key.contains(char::is_uppercase) => Some(&**key),
                Some(_) => Some(""),
                None => None,
            };
            let written = self.value(member, ValuePlace { name, ..place });
            lines.push(write::member(key, &written, Layout::Lines));
        }

        if lines.is_empty() {
            return "{}".to_owned();
        }
        format!("{{\n{}\n}}", write::indented(&lines.join("\n"), "  "))
    }

    /// A quoted string or a heredoc, with references in place of the ids in it.
    fn string(&mut self, text: &str, place: ValuePlace, layout: Layout) -> String {
        let site = TextSite {
            owner: self.resource,
            argument: place.name,
        };
        let pieces = match &mut self.references {
            Some(references) if place.may_refer && !text.contains(SLOT) => {
                references.pieces(site, text)
            }
            _ => return quoted(text, layout),
        };
        if let [TextPiece::Reference(reference)] = &pieces[..] {
            return reference.clone();
        }

        let with_slots: String = pieces
            .iter()
            .map(|piece| match piece {
                TextPiece::Text(text) => text,
                TextPiece::Reference(_) => SLOT,
            })
            .collect();
        let mut written = quoted(&with_slots, layout);
        for piece in &pieces {
            if let TextPiece::Reference(reference) = piece {
                written = written.replacen(SLOT, &format!("${{{reference}}}"), 1);
            }
        }
        written
    }
}

fn block(header: &str, paragraphs: &[String]) -> String {
    if paragraphs.is_empty() {
        return format!("{header} {{}}");
    }
    let body = write::indented(&paragraphs.join("\n\n"), "  ");
    format!("{header} {{\n{body}\n}}")
}

/// A string literal. One of several lines is a heredoc, if the layout allows.
fn quoted(text: &str, layout: Layout) -> String {
    if layout == Layout::LinesAndHeredocs {
        if let Some(heredoc) = write::heredoc(text) {
            return heredoc;
        }
        if let Some(heredoc) = write::heredoc(&format!("{text}\n")) {
            return format!("chomp({}\n)", heredoc.replace("\nEOT", "\n  EOT"));
        }
    }
    text::hcl_string(text)
}

/// Whether the provider is likely to take `jsonencode` of a document for the text itself.
fn survives_encoding(name: &str, text: &str, document: &Value) -> bool {
    let is_ignored = text.contains(STAND_IN);

    !document.is_empty() && (is_compared_by_meaning(name) || is_ignored || document.json() == text)
}
