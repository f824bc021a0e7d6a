//! Answering a provider's complaint about a draft.
//!
//! A schema does not say which arguments exclude or need each other, but the errors name them:
//!
//! ```text
//! "availability_zone": conflicts with availability_zone_id     leave one out
//! "filename": one of `filename,image_uri` must be specified    write one, or a stand-in
//! expected signature_version to be in the range (1 - 2)        leave it out
//! ```

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::draft::{Choices, DraftBody};
use super::fields;
use crate::model::Value;
use crate::provider::adoption::owner_of_unreadable;
use crate::provider::schema::{Schema, Shape};

/// One error about one resource.
pub struct Complaint {
    pub message: String,
    /// The field on the line that it points at.
    pub pointed: Option<String>,
}

/// What a complaint says is wrong.
enum ComplaintKind {
    /// Arguments exclude each other.
    TooMany,
    /// One of the named arguments is needed.
    NeedsOne,
    /// The named arguments go together, or not at all.
    NeedsAll,
    /// Anything else, such as a value that is out of range.
    Invalid,
}

const SAYS_TOO_MANY: &[&str] = &[
    "conflict",
    "only one of",
    "attributes specified when",
    "cannot be specified",
];
const SAYS_TOO_FEW: &[&str] = &[
    "required",
    "must be specified",
    "must be set",
    "insufficient",
    "no attribute specified",
];

impl Complaint {
    fn kind(&self) -> ComplaintKind {
        let message = self.message.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));

        if says(SAYS_TOO_MANY) {
            ComplaintKind::TooMany
        } else if !says(SAYS_TOO_FEW) {
            ComplaintKind::Invalid
        } else if message.contains("all of") {
            ComplaintKind::NeedsAll
        } else {
            ComplaintKind::NeedsOne
        }
    }
}

pub struct Repairer<'r> {
    kind: &'r str,
    schema: Schema,
    live: BTreeMap<String, Vec<&'r Value<'static>>>,
    /// The draft that the complaints are about.
    body: &'r DraftBody,
}

impl<'r> Repairer<'r> {
    pub fn new(
        kind: &'r str,
        schema: Schema,
        live: &'r Value<'static>,
        body: &'r DraftBody,
    ) -> Self {
        Repairer {
            kind,
            schema,
            live: fields::of(schema, live),
            body,
        }
    }

    /// Makes the choice that answers a complaint, if there is one.
    pub fn repair(&self, complaint: &Complaint, choices: &mut Choices) {
        let kind = complaint.kind();
        let mut named = self.named_in(complaint);
        if matches!(kind, ComplaintKind::NeedsOne | ComplaintKind::NeedsAll)
            && self.write_more(&named, choices)
        {
            return;
        }

        match kind {
            ComplaintKind::NeedsOne => self.stand_in(&named, choices),
            ComplaintKind::TooMany => {
                // One that the provider computes can go without a difference, and the longer name is the rarer.
                named.sort_by_key(|field| (!self.about(field).is_computed(), Reverse(field.len())));
                named.extend(complaint.pointed.clone());
                self.leave_out(&named, choices);
            }
            ComplaintKind::NeedsAll | ComplaintKind::Invalid => {
                named.splice(0..0, complaint.pointed.clone());
                self.leave_out(&named, choices);
            }
        }
    }

    fn about(&self, field: &str) -> Schema {
        fields::schema_of(self.schema, field)
    }

    fn live_has(&self, field: &str, test: impl Fn(&Value) -> bool) -> bool {
        let mut values = self.live.get(field).into_iter().flatten();
        values.any(|value| test(value))
    }

    /// The fields that a complaint names. They are looked for in the one block that has most of them,
    /// since an index's `hash_key` is not the table's.
    fn named_in(&self, complaint: &Complaint) -> Vec<String> {
        let paths = paths_in(&complaint.message);
        let found_in = |scope: &str| -> Vec<String> {
            let all = paths.iter().map(|path| fields::child(scope, path));
            all.filter(|field| self.live.contains_key(field)).collect()
        };

        let pointed = complaint.pointed.as_deref().unwrap_or_default();
        let around = pointed.rsplit_once('.').map_or("", |(outer, _)| outer);
        let blocks = self
            .live
            .keys()
            .filter(|field| self.about(field).takes_blocks());

        let scopes = [pointed, around, ""]
            .into_iter()
            .chain(blocks.map(String::as_str));
        let best = scopes
            .map(found_in)
            .min_by_key(|found| Reverse(found.len()));
        best.unwrap_or_default()
    }

    /// Writes the named fields that have a live value, or the only one even if that is zero.
    /// Returns whether there were any.
    fn write_more(&self, named: &[String], choices: &mut Choices) -> bool {
        let is_only_one = named.iter().all(|field| *field == named[0]);
        let is_worth_writing = |value: &Value| match value {
            Value::Hidden | Value::Null | Value::Absent => false,
            _ => is_only_one || !(value.is_empty() || value.is_zero()),
        };

        let mut has_more = false;
        for field in named {
            let is_lacking = is_only_one || !self.body.has(field);
            if is_lacking
                && !choices.refused.contains(field)
                && self.live_has(field, is_worth_writing)
            {
                choices.written.insert(field.clone());
                has_more = true;
            }
        }
        has_more
    }

    /// Gives one of the named fields a stand-in: a secret, or else one that cannot be read back, or else the first.
    fn stand_in(&self, named: &[String], choices: &mut Choices) {
        if named.iter().any(|field| choices.stand_ins.contains(field)) {
            return;
        }

        let mut possible = named.to_vec();
        possible.retain(|field| {
            let about = self.about(field);
            about.shape() == Some(Shape::Scalar) && !about.is_write_only() && !self.body.has(field)
        });

        let secret = possible
            .iter()
            .find(|field| self.live_has(field, |value| *value == Value::Hidden));
        let unreadable = possible
            .iter()
            .find(|field| owner_of_unreadable(self.kind, field).is_some());
        if let Some(field) = secret.or(unreadable).or(possible.first()) {
            choices.stand_ins.insert(field.clone());
        }
    }

    /// Leaves out the first of the named fields that can go.
    ///
    /// Where a plan asked for them all, `ignore_changes` takes one.
    fn leave_out(&self, named: &[String], choices: &mut Choices) {
        let mut present = named.to_vec();
        present.retain(|field| self.body.has(field));

        // Each of two arguments in conflict has a complaint, and one answer serves both.
        let is_gone =
            |field: &String| choices.refused.contains(field) || choices.ignored.contains(field);
        if present.iter().any(is_gone) {
            return;
        }

        present.retain(|field| !self.about(field).is_required());
        if let Some(field) = present
            .iter()
            .find(|field| !choices.written.contains(*field))
        {
            choices.refused.insert(field.clone());
        } else if let Some(field) = present.first() {
            choices.ignored.insert(field.clone());
        }
    }
}

/// What may be paths in a message, without positions. A plain word such as `name` counts only in quotes.
fn paths_in(message: &str) -> Vec<String> {
    let is_in_path = |letter: char| letter.is_ascii_alphanumeric() || "_.[]".contains(letter);
    let mut paths = Vec::new();

    for (index, stretch) in message.split(['"', '`']).enumerate() {
        let is_quoted = index % 2 == 1;

        for word in stretch.split(|letter| !is_in_path(letter)) {
            let steps: Vec<&str> = word
                .split(['.', '[', ']'])
                .filter(|step| !step.is_empty() && step.parse::<usize>().is_err())
                .collect();
            let path = steps.join(".");

            let follows_conflict = stretch.contains(&format!("conflicts with {word}"));
            if !path.is_empty() && (is_quoted || follows_conflict || path.contains(['_', '.'])) {
                paths.push(path);
            }
        }
    }
    paths
}
