//! A draft as HCL, laid out as a person would and as `terraform fmt` leaves it.

use std::collections::BTreeSet;

use super::draft::{Argument, Body, Cause, Draft, STAND_IN};
use super::references::{Piece, References, Referent, Site};
use crate::hcl::align;
use crate::hcl::write::{self, Layout};
use crate::model::{Value, text};
use crate::provider::adoption::{POLICY_ORDER, is_compared_by_meaning};

const LINE_WIDTH: usize = 80;
/// Holds a reference's place while the text around it is escaped.
const SLOT: &str = "@@reference@@";
/// Arguments that describe an object, and so come last and depend on nothing.
const LABELS: [&str; 3] = ["tags", "labels", "annotations"];

pub struct Printer<'p, 't> {
    pub resource: Referent<'p>,
    /// Nothing, for code that is to stand alone.
    pub references: Option<&'p mut References<'t>>,
    /// The fields to write to the letter.
    pub literal: &'p BTreeSet<String>,
}

/// What a value is part of.
#[derive(Clone, Copy)]
struct Context<'c> {
    /// The argument or key that it belongs to. Nothing, inside a document.
    name: Option<&'c str>,
    may_refer: bool,
}

impl Printer<'_, '_> {
    pub fn print(&mut self, draft: &Draft) -> String {
        let mut paragraphs = self.paragraphs(&draft.body);
        paragraphs.extend(self.lifecycle(draft));

        let labels = self.resource.address.replacen('.', "\" \"", 1);
        let code = block(&format!("resource \"{labels}\""), &paragraphs) + "\n";
        align::all_aligned(&code).unwrap_or(code)
    }

    /// The one-line arguments together, and then each longer one and each block by itself.
    fn paragraphs(&mut self, body: &Body) -> Vec<String> {
        let (mut short, mut long, mut last) = (Vec::new(), Vec::new(), Vec::new());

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

    fn lifecycle(&self, draft: &Draft) -> Option<String> {
        let ignored = draft.gaps.iter().filter(|gap| gap.is_ignored);
        let entries: String = ignored
            .map(|gap| {
                let owner = gap.owner(self.resource.kind);
                format!("  {}, # owner: {owner}\n", gap.entry)
            })
            .collect();
        if entries.is_empty() {
            return None;
        }

        let mut paragraphs = vec![format!("ignore_changes = [\n{entries}]")];
        if draft
            .gaps
            .iter()
            .any(|gap| gap.is_ignored && gap.cause != Cause::Unread)
        {
            let why = "# This code lacks what it ignores, so it could not make the object again.";
            paragraphs.insert(0, format!("{why}\nprevent_destroy = true"));
        }
        Some(block("lifecycle", &paragraphs))
    }

    /// A `zone_id` beside the DNS name of a resource is that resource's.
    fn alias_zone(&mut self, argument: &Argument, body: &Body) -> Option<String> {
        if argument.name != "zone_id" || self.literal.contains(&argument.field) {
            return None;
        }
        let name = body.arguments.iter().find(|other| other.name == "name")?;
        let site = Site {
            owner: self.resource,
            argument: None,
        };

        let references = self.references.as_mut()?;
        references.zone_of(site, name.value.as_str()?, argument.value.as_str()?)
    }

    fn argument(&mut self, argument: &Argument) -> String {
        let is_literal = self.literal.contains(&argument.field);
        let context = Context {
            name: Some(&argument.name),
            may_refer: !is_literal && !LABELS.contains(&&*argument.name),
        };

        let Some(text) = argument.value.as_str() else {
            return self.value(&argument.value, context);
        };
        if !is_literal
            && let Some(document) = argument.value.document()
            && survives_encoding(&argument.name, text, &document)
        {
            let inside = Context {
                name: None,
                ..context
            };
            return format!("jsonencode({})", self.value(&document, inside));
        }
        self.string(text, context, Layout::LinesAndHeredocs)
    }

    fn value(&mut self, value: &Value, context: Context) -> String {
        match value {
            Value::String(text) => self.string(text, context, Layout::Lines),
            Value::List(elements) => self.list(elements, context),
            Value::Map(_) => self.map(value, context),
            other => other.json(),
        }
    }

    fn list(&mut self, elements: &[Value], context: Context) -> String {
        let items: Vec<String> = elements
            .iter()
            .map(|element| self.value(element, context))
            .collect();

        let line = items.join(", ");
        if items.len() <= 1 || (line.len() <= LINE_WIDTH && !line.contains('\n')) {
            return format!("[{line}]");
        }
        format!("[\n{},\n]", write::indented(&items.join(",\n"), "  "))
    }

    fn map(&mut self, map: &Value, context: Context) -> String {
        let mut members: Vec<_> = map.members().iter().collect();
        if context.name.is_none() {
            members.sort_by_key(|(key, _)| {
                let rank = POLICY_ORDER.iter().position(|known| known == key);
                rank.unwrap_or(POLICY_ORDER.len())
            });
        }

        let mut lines = Vec::new();
        for (key, member) in members {
            // People choose most keys, so `role = "admin"` in a map names no role. An API's have capitals.
            let name = context.name.map(|_| {
                if key.contains(char::is_uppercase) {
                    &**key
                } else {
                    ""
                }
            });
            let written = self.value(member, Context { name, ..context });
            lines.push(write::member(key, &written, Layout::Lines));
        }

        if lines.is_empty() {
            return "{}".to_owned();
        }
        format!("{{\n{}\n}}", write::indented(&lines.join("\n"), "  "))
    }

    fn string(&mut self, text: &str, context: Context, layout: Layout) -> String {
        let site = Site {
            owner: self.resource,
            argument: context.name,
        };
        let pieces = match &mut self.references {
            Some(references) if context.may_refer && !text.contains(SLOT) => {
                references.pieces(site, text)
            }
            _ => return quoted(text, layout),
        };
        if let [Piece::Reference(reference)] = &pieces[..] {
            return reference.clone();
        }

        let with_slots: String = pieces
            .iter()
            .map(|piece| match piece {
                Piece::Text(text) => text,
                Piece::Reference(_) => SLOT,
            })
            .collect();
        let mut written = quoted(&with_slots, layout);
        for piece in &pieces {
            if let Piece::Reference(reference) = piece {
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
