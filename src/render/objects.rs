//! Live objects: which are unmanaged, and what came of adopting them.

use std::path::Path;

use serde_json::json;
use strum::IntoEnumIterator;

use super::listing::{Listing, ListingItem};
use super::terminal::{BOLD, DIM, GREEN, PLAIN, RED, Terminal, YELLOW};
use crate::model::text;
use crate::unmanaged::adopt::{Adoptee, Fate};
use crate::unmanaged::{Inventory, Object, ObjectStatus};

/// How many objects of one status the table names.
const NAMED: usize = 500;

fn headline(inventory: &Inventory) -> String {
    let counts = ObjectStatus::iter()
        .map(|status| (status, inventory.count(status)))
        .filter(|(status, count)| *count > 0 || *status == ObjectStatus::Unmanaged);
    let counts: Vec<String> = counts
        .map(|(status, count)| format!("{count} {status}"))
        .collect();
    format!(
        "{}: {}.",
        text::count(inventory.objects.len(), "live object"),
        text::and_list(&counts)
    )
}

pub fn notes(inventory: &Inventory) -> Vec<String> {
    let rules = inventory.rules.iter().map(|(rule, count)| match count {
        0 => format!("{rule} is unused: it matches nothing"),
        _ => format!("{rule} covers {}", text::count(*count, "object")),
    });
    inventory.notes.iter().cloned().chain(rules).collect()
}

/// The import block of each unmanaged object, in order, or why it has none.
pub fn import_blocks(inventory: &mut Inventory) -> Vec<Result<String, &'static str>> {
    let unmanaged = inventory
        .objects
        .iter()
        .take_while(|object| object.status == ObjectStatus::Unmanaged);
    unmanaged
        .map(|object| object.import_block(&inventory.names.address_for(object)))
        .collect()
}

pub fn imports(inventory: &mut Inventory) -> String {
    let blocks = import_blocks(inventory).into_iter().zip(&inventory.objects);
    let blocks = blocks.map(|(block, object)| {
        block.unwrap_or_else(|why| {
            format!(
                "# {}: {why}\n",
                text::one_line(format!("{} {}", object.kind, object.id).trim())
            )
        })
    });
    blocks.collect::<Vec<_>>().join("\n")
}

pub fn listing(inventory: &mut Inventory) -> Listing {
    let mut imports = import_blocks(inventory).into_iter();
    let items = inventory.objects.iter().map(|object| {
        let cells = [
            object.status.into(),
            &*object.kind,
            &object.id,
            &object.name,
            &object.address,
            &object.note,
        ]
        .map(|cell| json!(cell))
        .into();
        let Some(import) = imports.next() else {
            return ListingItem {
                cells,
                ..ListingItem::default()
            };
        };
        let snippets = import
            .iter()
            .map(|block| ("import", block.clone()))
            .chain([("rule", object.rule())])
            .collect();
        let details = [("import".to_owned(), json!(import.ok()))]
            .into_iter()
            .collect();
        ListingItem {
            cells,
            problems: vec![format!("{} is in no state", object.id)],
            place: None,
            details,
            snippets,
        }
    });
    Listing {
        items: items.collect(),
        headline: headline(inventory),
        noun: "objects",
        columns: vec!["status", "type", "id", "name", "address", "note"],
        totals: ObjectStatus::iter()
            .map(|status| (status.into(), inventory.count(status)))
            .collect(),
        facts: Default::default(),
        notes: notes(inventory),
    }
}

/// Objects under their type, each with a remark.
fn by_type<'o>(objects: impl Iterator<Item = (&'o Object, String)>, terminal: Terminal) -> String {
    let (mut out, mut kind) = (String::new(), None);
    for (object, remark) in objects {
        if kind.replace(&object.kind) != Some(&object.kind) {
            out += &terminal.wrapped(
                BOLD,
                "",
                if object.kind.is_empty() {
                    "(type not known)"
                } else {
                    &object.kind
                },
            );
        }
        let name = if object.id.ends_with(&*object.name) {
            String::new()
        } else {
            format!(" ({})", object.name)
        };
        out += &terminal.wrapped(PLAIN, "  ", &format!("{}{name}", object.id));
        out.extend(
            remark
                .lines()
                .map(|line| terminal.wrapped(DIM, "      ", line)),
        );
    }
    out
}

/// Built-in and managed objects are only counted, unless `lists_all`.
pub fn table(inventory: &Inventory, lists_all: bool, terminal: Terminal) -> String {
    let is_clean = inventory.count(ObjectStatus::Unmanaged) == 0;
    let mut out = terminal.wrapped(
        if is_clean { GREEN.bold() } else { BOLD },
        "",
        &headline(inventory),
    );
    out.extend(
        notes(inventory)
            .iter()
            .map(|note| terminal.wrapped(PLAIN, "· ", note)),
    );
    for objects in inventory
        .objects
        .chunk_by(|a, b| a.status == b.status)
        .filter(|objects| lists_all || objects[0].status < ObjectStatus::BuiltIn)
    {
        let status = objects[0].status;
        out += &terminal.heading(
            if status == ObjectStatus::Unmanaged {
                RED
            } else {
                PLAIN
            },
            &format!("{status} ({})", objects.len()),
        );
        out += &by_type(
            objects
                .iter()
                .take(NAMED)
                .map(|object| (object, [&*object.address, &object.note].concat())),
            terminal,
        );
        out.extend((objects.len() > NAMED).then(|| {
            terminal.wrapped(
                DIM,
                "",
                &format!(
                    "and {} more; --format tsv has them all",
                    objects.len() - NAMED
                ),
            )
        }));
    }
    if !is_clean {
        out += &terminal.heading(PLAIN, "Next");
        out += &terminal.wrapped(PLAIN, "", "Adopt them with `tftriage adopt`, print their import blocks with --imports, or acknowledge them with an [[unmanaged]] rule in tftriage.toml.");
    }
    out
}

/// The report of `adopt`.
pub struct AdoptionReport<'a> {
    pub adoptees: &'a [Adoptee],
    pub file: Option<&'a Path>,
    pub is_preview: bool,
    /// Why there is nothing to adopt, if there is nothing.
    pub idle_because: Option<String>,
}

impl AdoptionReport<'_> {
    fn count(&self, fate: Fate) -> usize {
        self.adoptees
            .iter()
            .filter(|adoptee| adoptee.fate == fate)
            .count()
    }

    pub fn has_failures(&self) -> bool {
        self.count(Fate::Failed) > 0
    }

    fn outcome(&self) -> &'static str {
        match (self.has_failures(), self.count(Fate::Adopted)) {
            (false, _) => "succeeded",
            (true, 0) => "failed",
            (true, _) => "partial",
        }
    }

    fn totals(&self) -> Vec<(&'static str, usize)> {
        let withheld = self.count(Fate::Withheld);
        vec![
            ("selected", self.adoptees.len() - withheld),
            ("adopted", self.count(Fate::Adopted)),
            ("failed", self.count(Fate::Failed)),
            ("withheld", withheld),
        ]
    }

    fn headline(&self) -> String {
        let totals: Vec<String> = self
            .totals()
            .iter()
            .map(|(name, count)| format!("{count} {name}"))
            .collect();
        match &self.idle_because {
            Some(why) => format!("Nothing to adopt: {why}."),
            None if self.is_preview => {
                format!(
                    "Preview: {} and {}. --write adopts them.",
                    totals[0], totals[3]
                )
            }
            None => format!("Outcome: {}. {}.", self.outcome(), text::and_list(&totals)),
        }
    }

    pub fn listing(&self) -> Listing {
        let items = self.adoptees.iter().map(|adoptee| ListingItem {
            cells: [
                &adoptee.fate.to_string(),
                &adoptee.object.kind,
                &*adoptee.object.id,
                &adoptee.address,
                &adoptee.why,
            ]
            .map(|cell| json!(cell))
            .into(),
            problems: Vec::from_iter((adoptee.fate == Fate::Failed).then(|| adoptee.why.clone())),
            ..ListingItem::default()
        });
        let facts = [
            ("outcome", json!(self.outcome())),
            ("preview", json!(self.is_preview)),
            ("file", json!(self.file)),
            ("nothing_to_adopt", json!(self.idle_because)),
        ];
        Listing {
            headline: self.headline(),
            noun: "objects",
            columns: vec!["status", "type", "id", "address", "reason"],
            items: items.collect(),
            totals: self.totals(),
            facts: facts
                .into_iter()
                .map(|(key, value)| (key.to_owned(), value))
                .collect(),
            notes: Vec::new(),
        }
    }

    pub fn table(&self, terminal: Terminal) -> String {
        let mut out = terminal.wrapped(
            if self.has_failures() {
                RED.bold()
            } else {
                BOLD
            },
            "",
            &self.headline(),
        );
        for (fate, style) in [
            (Fate::Failed, RED),
            (Fate::Withheld, YELLOW),
            (Fate::Selected, PLAIN),
            (Fate::Adopted, GREEN),
        ]
        .into_iter()
        .filter(|(fate, _)| self.count(*fate) > 0)
        {
            let adoptees = self.adoptees.iter().filter(|adoptee| adoptee.fate == fate);
            let remark = |adoptee: &Adoptee| {
                if adoptee.why.is_empty() {
                    format!("as {}", adoptee.address)
                } else {
                    adoptee.why.clone()
                }
            };
            out += &terminal.heading(style, &format!("{fate} ({})", self.count(fate)));
            out += &by_type(
                adoptees.map(|adoptee| (&adoptee.object, remark(adoptee))),
                terminal,
            );
        }
        out.extend(self.file.map(|file| {
            format!(
                "\n{}",
                terminal.wrapped(
                    PLAIN,
                    "",
                    &format!(
                        "Wrote {}. Review it; apply then only imports these objects.",
                        crate::files::portable(file)
                    )
                )
            )
        }));
        out
    }
}
