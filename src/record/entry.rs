//! One line of `triage.tsv`, and whether the decision on it counts.

use std::cmp::Ordering;

use jiff::civil::Date;

use super::cells::{self, LineCells};
use crate::filter::{Field, Filterable};
use crate::model::date::has_expired;
use crate::model::value::HIDDEN;
use crate::model::{Address, AttributePath, text};
use crate::triage::subject::{Element, Fingerprint, ObjectId};
use crate::triage::{Decision, Diagnosis, Impact, Reason, Row, RowDecision, Status, Void};

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub address: String,
    pub attribute: AttributePath,
    /// As the last recorded plan had them.
    pub cells: LineCells,
    pub status: Status,
    /// Of the cells that were decided on, or else of the present ones.
    pub fingerprint: Fingerprint,
    pub first_seen: Option<Date>,
    /// It is there for `decide --filter`, and is no part of what was decided on.
    pub diagnosis: Option<Diagnosis>,
    pub occasion: Occasion,
    /// Nothing on a line of format 1, which is known by its address alone until it is recorded again.
    pub binding: Option<Binding>,
    pub user: UserCells,
}

/// What ties a line to one object in one state.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Binding {
    pub object: ObjectId,
    /// Other objects of the same state. They speak for an object that is gone or yet to come, or
    /// whose id another environment can have too.
    pub landmarks: Vec<String>,
    pub element: Element,
    /// The expressions of the row's effects, as they were when it was decided.
    pub effects: Vec<Fingerprint>,
}

/// What tells one time that a row was in the plan from another with the same values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Occasion {
    /// A digest of the version of the object that the state had. It is empty unless the row
    /// drifted and the provider reports such a version.
    pub state_version: String,
    /// The base of the pull request that the line was recorded for, or else empty.
    pub base_commit: String,
}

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

/// What identifies a line. No two lines of a file have the same.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct EntryKey {
    pub address: String,
    pub attribute: String,
    /// A resource can have several lines about all of it, such as an import and a replacement.
    pub whole_resource: Option<Reason>,
    pub object: String,
    pub element: String,
    /// Only for lines that nothing else tells apart.
    pub fingerprint: Option<Fingerprint>,
}

impl Entry {
    /// The line that a row gets when the record has none for it.
    pub fn of(row: &Row) -> Entry {
        let subject = row.subject.as_deref().cloned().unwrap_or_default();
        let mut cells = LineCells {
            impact: Some(row.impact),
            reason: Some(row.reason),
            expression: subject.expression,
            ..LineCells::default()
        };
        // Whoever owns an ignored value changes it at will, and the record should not follow.
        if row.reason != Reason::Ignored {
            cells.values = cells::spell(row.plain_values(), subject.contents.as_ref());
        }

        Entry {
            address: row.address.to_string(),
            attribute: AttributePath::new(text::inert_cell(&row.attribute).into_owned()),
            fingerprint: cells.fingerprint(),
            cells,
            status: Status::Open,
            first_seen: None,
            diagnosis: row.diagnosis(),
            occasion: Occasion::default(),
            binding: Some(Binding {
                object: subject.object,
                element: subject.element,
                ..Binding::default()
            }),
            user: UserCells::default(),
        }
    }

    /// What a message calls the line, such as `aws_sqs_queue.jobs delay_seconds`.
    pub fn name(&self) -> String {
        let name = if self.attribute.is_whole_resource() {
            format!("{} ({})", self.address, self.word(Field::Reason))
        } else {
            format!("{} {}", self.address, self.attribute)
        };
        text::one_line(&name).into_owned()
    }

    pub fn key(&self) -> EntryKey {
        let whole_resource = match (self.cells.reason, self.cells.impact) {
            _ if !self.attribute.is_whole_resource() => None,
            // A refresh turns the first into the second, and the decision on it stands.
            (Some(Reason::Deleted), Some(Impact::Create)) => Some(Reason::NotInState),
            (reason, _) => reason,
        };

        // Deposed objects share an address, and so could rows whose keys format 1 hid. An element
        // that has left the plan shares its position with whichever came next.
        let has_hidden_name = self.address.contains(HIDDEN) || self.attribute.contains(HIDDEN);
        let shares_its_name = self.cells.reason == Some(Reason::Deposed)
            || (self.binding.is_none() && has_hidden_name)
            || (self.status == Status::Resolved && self.attribute.has_position());

        let binding = self.binding.as_ref();
        EntryKey {
            address: self.address.clone(),
            attribute: self.attribute.to_string(),
            whole_resource,
            object: binding.map_or(String::new(), |bound| bound.object.digests()),
            element: binding.map_or(String::new(), |bound| bound.element.digest.clone()),
            fingerprint: shares_its_name.then(|| self.fingerprint.clone()),
        }
    }

    /// The order of the file.
    pub(super) fn order(&self, other: &Entry) -> Ordering {
        text::natural_order(&self.address, &other.address)
            .then_with(|| text::natural_order(&self.attribute, &other.attribute))
            .then_with(|| self.cells.reason.cmp(&other.cells.reason))
            .then_with(|| self.object().cmp(&other.object()))
            .then_with(|| self.fingerprint.cmp(&other.fingerprint))
    }

    pub fn object(&self) -> Option<&ObjectId> {
        self.binding.as_ref().map(|binding| &binding.object)
    }

    pub fn has_user_cells(&self) -> bool {
        self.user != UserCells::default()
    }

    pub fn destroys(&self) -> bool {
        self.cells.impact.is_some_and(Impact::destroys)
    }

    /// The fingerprint of what the line shows now, in the line's own format.
    pub fn fingerprint_of_cells(&self) -> Fingerprint {
        match self.binding {
            Some(_) => self.cells.fingerprint(),
            None => self.cells.format_1_fingerprint(),
        }
    }

    /// Whether the line shows the very values that its fingerprint is of.
    pub(super) fn is_intact(&self) -> bool {
        self.fingerprint.agrees_with(&self.fingerprint_of_cells())
    }

    /// Whether a value can change without a change to the fingerprint. That is not so for one
    /// that was in sight when it was decided on, and was hidden later.
    pub fn is_blind(&self) -> bool {
        self.cells.hides() && self.is_intact()
    }

    /// Why its decision does not count, if it has one that does not.
    pub fn void_because(&self, today: Date) -> Option<Void> {
        let decision = self.user.decision?;
        let is_ignored = self.cells.reason == Some(Reason::Ignored);

        match self.status {
            Status::Changed if is_ignored => Some(Void::NowIgnored),
            Status::Changed => Some(Void::ValuesChanged),
            Status::Reopened => Some(Void::Reopened),
            Status::Disputed => Some(Void::Disputed),
            _ if has_expired(self.user.until, today) => Some(Void::Expired),
            _ => self.lack(decision),
        }
    }

    /// What this decision needs and the line lacks, such as a note or an owner.
    pub(super) fn lack(&self, decision: Decision) -> Option<Void> {
        let user = &self.user;
        match decision {
            Decision::Accept if user.note.is_empty() => Some(Void::NeedsNote),
            Decision::Accept if self.is_blind() && user.until.is_none() => Some(Void::NeedsUntil),
            Decision::Accept if self.destroys() => Some(Void::Destroys),
            Decision::Ignore if user.owner.is_empty() => Some(Void::NeedsOwner),
            _ => None,
        }
    }

    pub fn awaits_decision(&self, today: Date) -> bool {
        // An accepted loss counts only in a pull request, but there is no more to decide about it.
        let counts = self.user.decision.is_some()
            && matches!(self.void_because(today), None | Some(Void::Destroys));
        self.status != Status::Resolved && !counts
    }

    /// What people wrote on the line, for its row.
    pub(super) fn row_decision(&self, today: Date) -> Option<RowDecision> {
        self.has_user_cells().then(|| RowDecision {
            status: self.status,
            decision: self.user.decision,
            owner: text::unguarded(&self.user.owner).to_owned(),
            note: text::unguarded(&self.user.note).to_owned(),
            until: self.user.until,
            void_because: self.void_because(today),
        })
    }

    /// The line's value in a field of `--filter`.
    pub fn word(&self, field: Field) -> &str {
        match field {
            Field::Impact => self.cells.impact.map_or("", Into::into),
            Field::Class => self.cells.reason.map_or("", |reason| reason.class().into()),
            Field::Reason => self.cells.reason.map_or("", Into::into),
            Field::Diagnosis => self.diagnosis.map_or("none", Into::into),
            Field::Address => &self.address,
            Field::Attribute => &self.attribute,
            Field::Type => Address::type_of(&self.address),
            Field::Module => Address::parse(&self.address).module(),
            Field::Status => self.status.into(),
            Field::Decision => self.user.decision.map_or("none", Into::into),
            Field::Owner => text::unguarded(&self.user.owner),
            Field::Object => self.object().map_or("", ObjectId::label),
            _ => "",
        }
    }
}

impl Filterable for Entry {
    const FIELDS: &[Field] = &[
        Field::Class,
        Field::Reason,
        Field::Diagnosis,
        Field::Impact,
        Field::Type,
        Field::Address,
        Field::Attribute,
        Field::Module,
        Field::Stack,
        Field::Status,
        Field::Decision,
        Field::Owner,
        Field::Object,
    ];

    fn choices(field: Field) -> Vec<&'static str> {
        Row::choices(field)
    }

    fn values(&self, field: Field) -> Vec<&str> {
        vec![self.word(field)]
    }
}
