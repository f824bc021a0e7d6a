//! The columns of `triage.tsv`: a line's cells to an [`Entry`], and back.

use std::borrow::Cow;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, ensure};
use jiff::civil::Date;
use strum::VariantNames;

use super::cells::LineCells;
use super::entry::{Binding, Entry, Occasion, UserCells};
use crate::files::tsv::TsvRow;
use crate::filter::Field;
use crate::model::date::parse_date;
use crate::model::{AttributePath, Sides, text};
use crate::triage::Status;
use crate::triage::subject::{Element, Fingerprint, ObjectId};

pub const COLUMNS: [&str; 24] = [
    "impact",
    "class",
    "reason",
    "address",
    "attribute",
    "state",
    "live",
    "planned",
    "status",
    "decision",
    "owner",
    "until",
    "note",
    "decided_on",
    "fingerprint",
    "first_seen",
    "object",
    "element",
    "landmarks",
    "expression",
    "effects",
    "diagnosis",
    "state_version",
    "base_commit",
];

/// Format 1 had this many of the columns.
pub const FORMAT_1_COLUMNS: usize = 15;

/// The columns that a file of format 2 may lack, since no decision is tied to them.
pub const OPTIONAL_COLUMNS: [&str; 3] = ["diagnosis", "state_version", "base_commit"];

pub fn read(row: &TsvRow) -> Result<Entry> {
    let cell = |name: &str| {
        let position = COLUMNS.iter().position(|column| *column == name);
        let cell = position.and_then(|position| row.cells.get(position));
        cell.map_or("", String::as_str)
    };
    ensure!(
        !cell("address").is_empty(),
        "the row has no address; put remarks in the note column or above the header"
    );

    let mut added = row.added.clone();
    while added.last().is_some_and(String::is_empty) {
        added.pop();
    }

    let binding = match cell("object") {
        "" => None,
        object => Some(Binding {
            object: ObjectId::parse(object).context(
                "the object cell is not as record wrote it; look for a stray tab, or restore it",
            )?,
            landmarks: words(cell("landmarks")).map(str::to_lowercase).collect(),
            element: Element::parse(cell("element")),
            effects: words(cell("effects")).map(Fingerprint::parse).collect(),
        }),
    };

    let mut entry = Entry {
        address: cell("address").to_owned(),
        attribute: AttributePath::new(cell("attribute").to_owned()),
        cells: LineCells {
            impact: word("impact", cell("impact"))?,
            reason: word("reason", cell("reason"))?,
            values: Sides {
                state: cell("state").to_owned(),
                live: cell("live").to_owned(),
                planned: cell("planned").to_owned(),
            },
            expression: words(cell("expression")).map(Fingerprint::parse).next(),
        },
        status: word("status", cell("status"))?.unwrap_or(Status::Open),
        fingerprint: Fingerprint::parse(cell("fingerprint")),
        first_seen: date(cell("first_seen"))?,
        // A newer release may have written one that this one does not know.
        diagnosis: cell("diagnosis").parse().ok(),
        occasion: Occasion {
            state_version: cell("state_version").to_lowercase(),
            base_commit: cell("base_commit").to_lowercase(),
        },
        binding,
        user: UserCells {
            decision: word("decision", cell("decision"))?,
            owner: cell("owner").to_owned(),
            until: date(cell("until"))?,
            note: cell("note").to_owned(),
            decided_on: date(cell("decided_on"))?,
            added,
        },
    };

    // Emptying the fingerprint of an open row is how a person decides again by hand.
    if cell("fingerprint").is_empty() && entry.status == Status::Open {
        entry.fingerprint = entry.fingerprint_of_cells();
    }
    Ok(entry)
}

/// The cells in the order of [`COLUMNS`], and then those that people added.
pub fn write(entry: &Entry) -> Vec<Cow<'_, str>> {
    let user = &entry.user;
    let binding = entry.binding.as_ref();

    let mut cells: Vec<Cow<str>> = vec![
        entry.word(Field::Impact).into(),
        entry.word(Field::Class).into(),
        entry.word(Field::Reason).into(),
        entry.word(Field::Address).into(),
        entry.word(Field::Attribute).into(),
        (&entry.cells.values.state).into(),
        (&entry.cells.values.live).into(),
        (&entry.cells.values.planned).into(),
        entry.word(Field::Status).into(),
        joined(user.decision),
        (&user.owner).into(),
        joined(user.until),
        (&user.note).into(),
        joined(user.decided_on),
        entry.fingerprint.to_string().into(),
        joined(entry.first_seen),
        joined(entry.object()),
        joined(binding.map(|binding| &binding.element)),
        joined(binding.iter().flat_map(|binding| &binding.landmarks)),
        joined(&entry.cells.expression),
        joined(binding.iter().flat_map(|binding| &binding.effects)),
        joined(entry.diagnosis),
        (&entry.occasion.state_version).into(),
        (&entry.occasion.base_commit).into(),
    ];
    cells.extend(user.added.iter().map(Cow::from));
    cells
}

fn joined(items: impl IntoIterator<Item = impl ToString>) -> Cow<'static, str> {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    items.join(" ").into()
}

fn words(cell: &str) -> impl Iterator<Item = &str> {
    cell.split_whitespace()
}

fn date(cell: &str) -> Result<Option<Date>> {
    if cell.is_empty() {
        return Ok(None);
    }
    parse_date(cell).map(Some)
}

fn word<T: FromStr + VariantNames>(column: &str, cell: &str) -> Result<Option<T>> {
    if cell.is_empty() {
        return Ok(None);
    }

    cell.parse().map(Some).map_err(|_| {
        anyhow!(
            "`{}` is an unknown {column}; use one of {}",
            text::truncate(cell, 40).escape_debug(),
            T::VARIANTS.join(", ")
        )
    })
}
