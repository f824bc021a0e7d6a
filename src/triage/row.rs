//! A finding that is safe to print, with what the team has said about it.

use std::borrow::Cow;

use jiff::civil::Date;

use super::classify::RawRow;
use super::excerpt::{self, Hunk};
use super::{Class, Decision, Impact, Reason, Status};
use crate::filter::Field;
use crate::model::{Address, AttributePath, Sides, Value, text};
use crate::secrets::{Redacted, Redactor, SafeText};
use crate::trace::Origin;

/// One attribute that disagrees, or one thing that happens to a whole resource. It holds no secret.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Row {
    /// What apply does about it.
    pub impact: Impact,
    /// Why it exists.
    pub reason: Reason,
    /// The resource, or `output.NAME`.
    pub address: SafeText,
    /// The path inside the resource; empty for a whole resource.
    pub attribute: AttributePath<SafeText>,
    /// The state, live and planned values.
    pub values: Sides<Redacted>,
    /// State and live differ, and it is neither noise nor provably ignored.
    pub drifted: bool,
    /// The evidence for the reason is missing, so the likelier one was taken.
    pub guess: bool,
    /// The resources whose changes make the planned value unknown.
    pub causes: Vec<SafeText>,
    /// Where the planned value comes from, when the source was read.
    pub origin: Option<Box<Origin>>,
    why: Cow<'static, str>,
    /// The keys under which the texts of the sides hold different secrets.
    changed_secrets: Box<[SafeText]>,
    /// A digest of the whole of an object that is to be created.
    pub(crate) object_digest: Option<Box<str>>,
    pub(crate) recorded: Option<Box<RowDecision>>,
}

/// What the record or a standing rule says of a row.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RowDecision {
    pub status: Status,
    pub decision: Option<Decision>,
    pub owner: String,
    pub note: String,
    pub until: Option<Date>,
    /// Why the decision does not count, if it does not.
    pub void_because: Option<&'static str>,
}

/// What tells a row from the others of its plan, and finds it again in the next plan.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RowKey {
    address: SafeText,
    attribute: AttributePath<SafeText>,
    /// A resource can have several rows about all of it, such as an import and a replacement.
    whole_resource: Option<Reason>,
}

impl Row {
    pub(crate) fn new(
        address: &str,
        shown_address: &SafeText,
        raw: &RawRow,
        redactor: &Redactor,
    ) -> Row {
        let values = match (&raw.values, raw.reason) {
            (
                Sides {
                    state: Value::String(from),
                    ..
                },
                Reason::Move,
            ) => Sides {
                state: Redacted::address(from, redactor),
                live: Redacted::default(),
                planned: Redacted::address(address, redactor),
            },
            (values, _) => redactor.values(address, &raw.path, values),
        };
        let hides_inside = |value: &Redacted| value.as_str().is_some() && value.hides();
        let changed_secrets = if values.each().into_iter().any(hides_inside) {
            redactor.changed_secrets(&raw.values)
        } else {
            Box::default()
        };
        Row {
            changed_secrets,
            impact: raw.impact,
            reason: raw.reason,
            address: shown_address.clone(),
            attribute: AttributePath::new(redactor.attribute(&raw.path)),
            values,
            drifted: raw.drifted,
            guess: raw.guess,
            causes: raw
                .causes
                .iter()
                .map(|cause| redactor.address(cause))
                .collect(),
            origin: raw.origin.clone(),
            why: raw.why.clone(),
            object_digest: raw
                .object
                .as_ref()
                .map(|object| text::digest(&redactor.show(object).without_empties().json()).into()),
            recorded: None,
        }
    }

    /// The class of its reason.
    pub fn class(&self) -> Class {
        self.reason.class()
    }

    /// The evidence for its reason, in one line.
    pub fn explanation(&self) -> Cow<'_, str> {
        match (self.reason, self.guess) {
            (Reason::Upstream, false) => format!(
                "it refers to {}, {}",
                text::some_of(&self.causes, 2),
                self.why
            )
            .into(),
            (Reason::Upstream, true) => format!(
                "a guess: it refers to {}, {}",
                text::some_of(&self.causes, 2),
                self.why
            )
            .into(),
            (_, _) if self.causes.is_empty() => (&*self.why).into(),
            _ => format!(
                "{}, and waits for {}",
                self.why,
                text::some_of(&self.causes, 2)
            )
            .into(),
        }
    }

    /// What to do about it.
    pub fn next_move(&self) -> &'static str {
        match self.recorded.as_deref() {
            _ if self.is_swept_aside() => "take the ignore_changes entry out, or decide it ignore",
            Some(RowDecision {
                decision: Some(Decision::Code),
                status: Status::Reopened | Status::Changed,
                ..
            }) if self.is_pending() => {
                "it keeps coming back after a code decision: the API may spell the value differently, so copy the live spelling"
            }
            _ => self.reason.next_move(),
        }
    }

    /// Whether it makes `plan -detailed-exitcode` say 2.
    pub fn is_pending(&self) -> bool {
        self.impact != Impact::None
    }

    pub(crate) fn plain_values(&self) -> Sides<&Value<'static>> {
        self.values.as_ref().map(|value| &**value)
    }

    pub(crate) fn cells(&self) -> Sides<String> {
        excerpt::cells(self.plain_values(), excerpt::CELL_WIDTH)
    }

    pub(crate) fn hunks(&self) -> Vec<Hunk> {
        let mut hunks = excerpt::hunks(self.plain_values());
        // Parts are found after redaction, where two secrets look the same.
        if hunks.is_empty() {
            return hunks;
        }
        for key in &self.changed_secrets {
            if !hunks.iter().any(|hunk| hunk.place.ends_with(&**key)) {
                hunks.push(Hunk {
                    place: key.to_string(),
                    values: self.values.as_ref().map(|_| Value::Hidden),
                });
            }
        }
        hunks
    }

    pub(crate) fn hides(&self) -> bool {
        self.values.each().into_iter().any(Redacted::hides)
    }

    pub(crate) fn resource_type(&self) -> &str {
        Address::parse(&self.address).resource_type()
    }

    pub(crate) fn ignore_entry(&self) -> String {
        crate::provider::nesting::suggestion(self.resource_type(), &self.attribute)
    }

    pub(crate) fn key(&self) -> RowKey {
        RowKey {
            address: self.address.clone(),
            attribute: self.attribute.clone(),
            whole_resource: self.attribute.is_whole_resource().then_some(self.reason),
        }
    }

    /// `address attribute`, for a message.
    pub(crate) fn name(&self) -> String {
        format!("{} {}", self.address, self.attribute)
            .trim_end()
            .to_owned()
    }

    /// The decision, while it counts.
    pub(crate) fn decision(&self) -> Option<Decision> {
        self.recorded
            .as_ref()
            .filter(|recorded| recorded.void_because.is_none())?
            .decision
    }

    /// It was to be reverted or put in the code, and `ignore_changes` only took it out of sight.
    pub(crate) fn is_swept_aside(&self) -> bool {
        self.reason == Reason::Ignored
            && self.recorded.as_ref().is_some_and(|recorded| {
                matches!(recorded.decision, Some(Decision::Code | Decision::Revert))
                    && recorded.status != Status::Reopened
            })
    }

    pub(crate) fn has_void_decision(&self) -> bool {
        self.recorded
            .as_ref()
            .is_some_and(|recorded| recorded.void_because.is_some())
    }

    /// Noise, and effects that did not drift, would make the record change when nothing happened.
    pub(crate) fn belongs_in_record(&self) -> bool {
        self.reason != Reason::Noise && (self.impact != Impact::Effect || self.drifted)
    }

    /// The decision that most people make on such a row.
    pub(crate) fn likely_decision(&self) -> Decision {
        match self.reason {
            Reason::Edited | Reason::Deleted => Decision::Revert,
            Reason::Ignored => Decision::Ignore,
            _ if self.impact.changes_the_object() => Decision::Code,
            _ => Decision::Accept,
        }
    }

    pub(crate) fn field<'r>(&'r self, stack: &'r str, field: Field) -> Cow<'r, str> {
        let recorded = self.recorded.as_deref();
        Cow::Borrowed(match field {
            Field::Class => self.class().into(),
            Field::Reason => self.reason.into(),
            Field::Impact => self.impact.into(),
            Field::Type => self.resource_type(),
            Field::Address => &self.address,
            Field::Attribute => &self.attribute,
            Field::Module => Address::parse(&self.address).module(),
            Field::Stack => stack,
            Field::Status => recorded
                .map_or(Status::Open, |recorded| recorded.status)
                .into(),
            Field::Decision => recorded
                .and_then(|recorded| recorded.decision)
                .map_or("none", Into::into),
            Field::Owner => recorded.map_or("", |recorded| &recorded.owner),
            Field::File => self.origin.as_ref().map_or("", |origin| &origin.file),
            Field::Finding | Field::Id | Field::Name => "",
        })
    }
}
