//! One line of `triage.tsv`.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::str::FromStr;

use anyhow::{Result, anyhow, ensure};
use jiff::civil::Date;
use strum::VariantNames;

use crate::filter::Field;
use crate::model::date::{has_expired, parse_date};
use crate::model::value::HIDDEN;
use crate::model::{Address, AttributePath, Sides, text};
use crate::triage::{Decision, Impact, Reason, Row, Status};

pub const COLUMNS: [&str; 15] = [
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
];

/// The cells that people fill in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct UserCells {
    pub decision: Option<Decision>,
    pub owner: String,
    pub until: Option<Date>,
    pub note: String,
    pub decided_on: Option<Date>,
    /// The cells of columns that people added, less any empty ones at the end.
    pub added: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub impact: Option<Impact>,
    pub reason: Option<Reason>,
    pub address: String,
    pub attribute: AttributePath,
    pub cells: Sides<String>,
    pub status: Status,
    pub fingerprint: String,
    pub user: UserCells,
}

impl Entry {
    pub fn of(row: &Row) -> Entry {
        let mut cells = if row.reason == Reason::Ignored {
            Sides::default()
        } else {
            row.cells()
        };
        // A cut cell ends in a digest of the whole, so that `decide` can fingerprint a row without the plan.
        for (cell, value) in cells.each_mut().into_iter().zip(row.values.each()) {
            let whole = value.cell();
            if !cell.is_empty() && whole != *cell {
                *cell += &format!(" #{}", text::digest(&whole));
            }
        }
        if let Some(digest) = &row.object_digest {
            cells.planned += &format!(" #{digest}");
        }
        let fingerprint = fingerprint(Some(row.impact), cells.as_ref());
        let (address, attribute) = (
            row.address.to_string(),
            text::inert_cell(&row.attribute).into_owned(),
        );
        let user = UserCells::default();
        Entry {
            impact: Some(row.impact),
            reason: Some(row.reason),
            address,
            attribute: AttributePath::new(attribute),
            cells,
            status: Status::Open,
            fingerprint,
            user,
        }
    }

    pub(super) fn from_cells(cells: [String; 15], mut added: Vec<String>) -> Result<Entry> {
        let [
            impact,
            _,
            reason,
            address,
            attribute,
            state,
            live,
            planned,
            status,
            decision,
            owner,
            until,
            note,
            decided_on,
            fingerprint,
        ] = cells;
        ensure!(
            !address.is_empty(),
            "the row has no address; put remarks in the note column or above the header"
        );
        let date = |cell: &str| (!cell.is_empty()).then(|| parse_date(cell)).transpose();
        added.truncate(
            added
                .iter()
                .rposition(|cell| !cell.is_empty())
                .map_or(0, |last| last + 1),
        );
        let user = UserCells {
            decision: word("decision", &decision)?,
            owner,
            until: date(&until)?,
            note,
            decided_on: date(&decided_on)?,
            added,
        };
        let mut entry = Entry {
            impact: word("impact", &impact)?,
            reason: word("reason", &reason)?,
            address,
            attribute: AttributePath::new(attribute),
            cells: Sides {
                state,
                live,
                planned,
            },
            status: word("status", &status)?.unwrap_or(Status::Open),
            fingerprint: fingerprint.to_lowercase(),
            user,
        };
        // Emptying the fingerprint of an open row is how a person decides again by hand.
        if entry.fingerprint.is_empty() && entry.status == Status::Open {
            entry.fingerprint = entry.fingerprint_of_cells();
        }
        Ok(entry)
    }

    pub(super) fn to_cells(&self) -> Vec<Cow<'_, str>> {
        let date =
            |date: Option<Date>| Cow::from(date.map(|date| date.to_string()).unwrap_or_default());
        let user = &self.user;
        let mut cells: Vec<Cow<str>> = vec![
            self.field(Field::Impact),
            self.field(Field::Class),
            self.field(Field::Reason),
            self.field(Field::Address),
            self.field(Field::Attribute),
            (&self.cells.state).into(),
            (&self.cells.live).into(),
            (&self.cells.planned).into(),
            self.field(Field::Status),
            user.decision.map_or("", Into::into).into(),
            (&user.owner).into(),
            date(user.until),
            (&user.note).into(),
            date(user.decided_on),
            (&self.fingerprint).into(),
        ];
        cells.extend(user.added.iter().map(Cow::from));
        cells
    }

    pub fn field(&self, field: Field) -> Cow<'_, str> {
        Cow::Borrowed(match field {
            Field::Impact => self.impact.map_or("", Into::into),
            Field::Class => self.reason.map_or("", |reason| reason.class().into()),
            Field::Reason => self.reason.map_or("", Into::into),
            Field::Address => &self.address,
            Field::Attribute => &self.attribute,
            Field::Type => Address::parse(&self.address).resource_type(),
            Field::Module => Address::parse(&self.address).module(),
            Field::Status => self.status.into(),
            Field::Decision => self.user.decision.map_or("none", Into::into),
            Field::Owner => text::unguarded(&self.user.owner),
            _ => "",
        })
    }

    pub fn name(&self) -> String {
        let detail = if self.attribute.is_whole_resource() {
            format!("({})", self.field(Field::Reason))
        } else {
            self.attribute.to_string()
        };
        text::one_line(&format!("{} {detail}", self.address)).into_owned()
    }

    /// What the row is known by.
    pub fn key(&self) -> String {
        self.key_at(&self.address, &self.attribute)
    }

    pub(super) fn key_at(&self, address: &str, attribute: &str) -> String {
        let reason = if attribute.is_empty() {
            self.field(Field::Reason)
        } else {
            "".into()
        };
        // Deposed objects share an address, and so can rows whose keys are hidden.
        let shares_its_name = self.reason == Some(Reason::Deposed)
            || address.contains(HIDDEN)
            || attribute.contains(HIDDEN);
        [
            address,
            attribute,
            &reason,
            if shares_its_name {
                &self.fingerprint
            } else {
                ""
            },
        ]
        .join("\t")
    }

    pub(super) fn order(&self, other: &Entry) -> Ordering {
        text::natural_order(&self.address, &other.address)
            .then_with(|| text::natural_order(&self.attribute, &other.attribute))
            .then_with(|| (self.reason, &self.fingerprint).cmp(&(other.reason, &other.fingerprint)))
    }

    pub fn has_user_cells(&self) -> bool {
        self.user != UserCells::default()
    }

    pub fn fingerprint_of_cells(&self) -> String {
        fingerprint(self.impact, self.cells.as_ref())
    }

    pub fn hides(&self) -> bool {
        self.cells.each().iter().any(|cell| cell.contains(HIDDEN))
    }

    /// Why its decision does not count, if it has one that does not.
    pub fn void_because(&self, hides: bool, today: Date) -> Option<&'static str> {
        let user = &self.user;
        match (user.decision?, self.status) {
            (_, Status::Changed) if self.reason == Some(Reason::Ignored) => {
                Some("ignore_changes now hides it")
            }
            (_, Status::Changed) => Some("the values have changed since"),
            (_, Status::Reopened) => Some("the row was resolved and is back"),
            _ if has_expired(user.until, today) => Some("it has expired"),
            (decision, _) => self.lack(decision, hides),
        }
    }

    /// What stands in the way of this decision, given the other human cells.
    pub fn lack(&self, decision: Decision, hides: bool) -> Option<&'static str> {
        match decision {
            Decision::Accept if self.impact.is_some_and(Impact::destroys) => {
                Some("no acceptance covers a replacement or a destroy")
            }
            Decision::Accept if self.user.note.is_empty() => Some("accept needs a note"),
            Decision::Accept if hides && self.user.until.is_none() => {
                Some("accepting a hidden value needs an until date")
            }
            Decision::Ignore if self.user.owner.is_empty() => Some("ignore needs an owner"),
            _ => None,
        }
    }

    /// Folds in another line for the same row, as a union merge leaves it. Fails if people disagree.
    pub(super) fn absorb(&mut self, mut other: Entry) -> bool {
        fn join<T: Default + PartialEq>(ours: &mut T, theirs: T) -> bool {
            let agree = *ours == theirs || theirs == T::default();
            agree || std::mem::replace(ours, theirs) == T::default()
        }
        // The decided line has the fingerprint that was decided on. Of two, the one that has lapsed is the safe one.
        let weight = |entry: &Entry| (entry.user.decision.is_some(), entry.status);
        if weight(&other) > weight(self) {
            std::mem::swap(self, &mut other);
        }
        let (ours, theirs) = (&mut self.user, other.user);
        ours.decided_on = ours.decided_on.max(theirs.decided_on);
        ours.added
            .resize(ours.added.len().max(theirs.added.len()), String::new());
        join(&mut ours.decision, theirs.decision)
            && join(&mut ours.owner, theirs.owner)
            && join(&mut ours.until, theirs.until)
            && join(&mut ours.note, theirs.note)
            && ours
                .added
                .iter_mut()
                .zip(theirs.added)
                .all(|(ours, theirs)| join(ours, theirs))
    }
}

fn word<T: FromStr + VariantNames>(column: &str, cell: &str) -> Result<Option<T>> {
    let unknown = |_| {
        anyhow!(
            "`{}` is an unknown {column}; use one of {}",
            text::truncate(cell, 40).escape_debug(),
            T::VARIANTS.join(", ")
        )
    };
    (!cell.is_empty())
        .then(|| cell.parse().map_err(unknown))
        .transpose()
}

/// Part of the stored format: a change here would undo every decision in every record.
pub(super) fn fingerprint(impact: Option<Impact>, cells: Sides<&String>) -> String {
    let tokens = cells.each().map(|cell| match cell.rsplit_once(" #") {
        Some((_, digest))
            if digest.len() == text::DIGEST_LENGTH
                && digest.bytes().all(|byte| byte.is_ascii_lowercase()) =>
        {
            digest
        }
        // Spreadsheets swallow a leading quote, and write booleans in capitals.
        _ if *cell == "TRUE" => "true",
        _ if *cell == "FALSE" => "false",
        _ => cell.strip_prefix('\'').unwrap_or(cell),
    });
    text::digest(
        &[
            impact.map_or("", Into::into),
            tokens[0],
            tokens[1],
            tokens[2],
        ]
        .join("\t"),
    )
}
