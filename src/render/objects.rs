//! Live objects: which are unmanaged.

use serde_json::json;
use strum::IntoEnumIterator;

use super::listing::{Listing, ListingItem};
use super::terminal::{BOLD, DIM, GREEN, PLAIN, RED, Terminal, YELLOW};
use crate::model::text;
use crate::unmanaged::{Addresses, Inventory, Object, ObjectStatus};

/// How many objects of one status the table names.
const NAMED: usize = 500;

fn headline(inventory: &Inventory) -> String {
    let mut counts = Vec::new();
    for status in ObjectStatus::iter().filter(|status| *status != ObjectStatus::Implied) {
        let count = inventory.count(status);
        if count > 0 || status == ObjectStatus::Unmanaged {
            counts.push(format!("{count} {status}"));
        }
    }

    let listed = inventory.objects.len() - inventory.count(ObjectStatus::Implied);
    let listed = text::count(listed, "live object");
    format!("{listed}: {}.", text::and_list(&counts))
}

fn share(percent: usize) -> String {
    format!("{percent}% of the listed objects are managed, built-in ones aside")
}

/// The import block of an object that is in no state, or why it has none.
fn import_block<'o>(object: &'o Object, addresses: &mut Addresses) -> Result<String, &'o str> {
    // One that is withheld must not use up a name.
    if object.import.is_none() {
        return Err(object.why_withheld());
    }
    object.import_block(&addresses.of(object))
}

/// The import blocks as HCL, with a comment for each object that has none.
pub fn imports(inventory: &mut Inventory) -> String {
    let mut passages = Vec::new();

    for object in inventory
        .objects
        .iter()
        .filter(|object| object.wants_importing())
    {
        let passage = match import_block(object, &mut inventory.addresses) {
            Ok(block) => comments_on(object) + &block,
            Err(why) => {
                let subject = if object.id.is_empty() {
                    object.address.clone()
                } else {
                    format!("{} {}", object.kind, object.id)
                };
                comment(&format!("{}: {why}", subject.trim()))
            }
        };
        passages.push(passage);
    }
    passages.join("\n")
}

fn comments_on(object: &Object) -> String {
    let mut comments = String::new();

    if let Some(home) = object.home.as_ref().filter(|home| !home.stack.is_empty()) {
        comments += &comment(&format!("For the stack {}.", home.stack));
    }
    if object.status == ObjectStatus::Implied {
        comments +=
            &comment("Implied by its parent. Remove this block if the plan finds no such object.");
    }
    comments
}

fn comment(words: &str) -> String {
    format!("# {}\n", text::one_line(words))
}

pub fn listing(inventory: &mut Inventory) -> Listing {
    let objects = inventory.objects.iter();
    let items = objects
        .map(|object| item(object, &mut inventory.addresses))
        .collect();
    let totals = ObjectStatus::iter().map(|status| (status.into(), inventory.count(status)));
    let facts = [(
        "managed_percent".to_owned(),
        json!(inventory.managed_percent),
    )];

    let mut headline = headline(inventory);
    if let Some(percent) = inventory.managed_percent {
        headline += &format!(" {}.", share(percent));
    }

    Listing {
        headline,
        noun: "objects",
        columns: vec!["status", "type", "id", "name", "address", "note"],
        items,
        totals: totals.collect(),
        facts: facts.into_iter().collect(),
        notes: inventory.notes.clone(),
    }
}

fn item(object: &Object, addresses: &mut Addresses) -> ListingItem {
    let cells = [
        object.status.into(),
        &*object.kind,
        &object.id,
        &object.name,
        &object.address,
        &object.note,
    ];
    let mut item = ListingItem {
        cells: cells.map(|cell| json!(cell)).into(),
        ..ListingItem::default()
    };
    if !object.wants_importing() {
        return item;
    }

    let block = import_block(object, addresses).ok();
    item.problems.push(problem(object));
    item.details.insert("import".to_owned(), json!(block));
    item.details
        .insert("has_code".to_owned(), json!(object.home.is_some()));
    item
}

fn problem(object: &Object) -> String {
    let mut problem = match object.status {
        ObjectStatus::Implied => "A part that probably exists is in no state".to_owned(),
        _ => format!("{} is in no state", object.id),
    };
    for line in remark(object).lines() {
        problem += &format!("\n{line}");
    }
    problem
}

/// The address and the note, each on a line.
fn remark(object: &Object) -> String {
    let lines = [&*object.address, &object.note];
    let lines: Vec<&str> = lines.into_iter().filter(|line| !line.is_empty()).collect();
    lines.join("\n")
}

/// Objects under their type, each with its remark.
fn by_type(objects: &[Object], terminal: Terminal) -> String {
    let mut out = String::new();
    let mut last_kind = None;

    for object in objects {
        if last_kind.replace(&object.kind) != Some(&object.kind) {
            let kind = if object.kind.is_empty() {
                "(type not known)"
            } else {
                &object.kind
            };
            out += &terminal.wrapped(BOLD, "", kind);
        }

        let title = if object.id.is_empty() {
            "(id not known)".to_owned()
        } else if object.id.ends_with(&*object.name) {
            object.id.to_string()
        } else {
            format!("{} ({})", object.id, object.name)
        };
        out += &terminal.wrapped(PLAIN, "  ", &title);

        for line in remark(object).lines() {
            out += &terminal.wrapped(DIM, "      ", line);
        }
    }
    out
}

/// The objects by status. Built-in and managed ones are only counted, unless `lists_all`.
pub fn table(inventory: &Inventory, lists_all: bool, terminal: Terminal) -> String {
    let is_clean = inventory.count(ObjectStatus::Unmanaged) == 0;
    let style = if is_clean { GREEN.bold() } else { BOLD };
    let mut out = terminal.wrapped(style, "", &headline(inventory));

    let share = inventory.managed_percent.map(share);
    for note in share.iter().chain(&inventory.notes) {
        out += &terminal.wrapped(PLAIN, "· ", note);
    }

    for objects in inventory.objects.chunk_by(|a, b| a.status == b.status) {
        let is_only_counted = matches!(
            objects[0].status,
            ObjectStatus::BuiltIn | ObjectStatus::Managed
        );
        if lists_all || !is_only_counted {
            out += &section(objects, terminal);
        }
    }

    if !is_clean {
        out += &terminal.heading(PLAIN, "Next");
        out += &terminal.wrapped(PLAIN, "", next_move(inventory));
    }
    out
}

fn next_move(inventory: &Inventory) -> &'static str {
    let mut objects = inventory.objects.iter();
    if objects.any(|object| object.wants_importing() && object.import.is_some()) {
        "Adopt them with `tftriage adopt`, print their import blocks with --imports, or \
         acknowledge them with an [[unmanaged]] rule in tftriage.toml."
    } else {
        "tftriage has no import block for any of them. Bring them into the code by hand, or \
         acknowledge them with an [[unmanaged]] rule in tftriage.toml."
    }
}

/// The objects of one status, under a heading.
fn section(objects: &[Object], terminal: Terminal) -> String {
    let status = objects[0].status;
    let style = match status {
        ObjectStatus::Unmanaged => RED,
        ObjectStatus::Implied => YELLOW,
        _ => PLAIN,
    };
    let mut out = terminal.heading(style, &format!("{status} ({})", objects.len()));

    out += &by_type(&objects[..objects.len().min(NAMED)], terminal);

    if objects.len() > NAMED {
        let rest = format!(
            "and {} more; --format tsv has them all",
            objects.len() - NAMED
        );
        out += &terminal.wrapped(DIM, "", &rest);
    }
    out
}
