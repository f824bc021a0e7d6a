//! What a plan says of one import: whether apply would only import, and what to change if not.
//!
//! The live and the planned values are compared field by field:
//!
//! ```text
//! field                     live    planned   so
//! recovery_window_in_days   null    30        harmless, since no API keeps it
//! delay_seconds             0       5         a change; the next draft writes the 0
//! runtime_mode              null    "auto"    a change; the next draft leaves it to ignore_changes
//! ```

use std::collections::BTreeSet;

use super::draft::{Choices, DraftBody};
use super::fields;
use crate::model::{Value, text};
use crate::plan::Action;
use crate::provider::adoption::{PROVIDER_ONLY, is_compared_by_meaning, lists};
use crate::provider::is_mirror;
use crate::provider::schema::Schema;

/// What apply would do besides importing. Every name in it comes from the schema.
#[derive(Clone, Debug, PartialEq)]
pub enum ApplyEffect {
    Nothing,
    /// It stores these settings, which only the provider knows. There are none if it only rewrites the state.
    Harmless(Vec<String>),
    /// It adds the tags or labels that the provider block gives every object.
    DefaultTags,
    Changes(Vec<FieldChange>),
    Replaces(Vec<FieldChange>),
}

/// A field whose planned value is not the live one.
#[derive(Clone, Debug, PartialEq)]
pub struct FieldChange {
    pub field: String,
    kind: ChangeKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum ChangeKind {
    /// The import read nothing, and the provider would send its default.
    Unread,
    /// The import read nothing, and the plan has `false` or `0`, which the provider takes for the same.
    Unset,
    /// Live is `false` or `0`, and the plan has nothing.
    LostZero,
    /// The plan knows it only after apply.
    Unknown,
    /// Both have a value, and they differ.
    Value,
}

/// One resource's entry in a plan that imports it.
pub struct PlannedImport<'i> {
    pub kind: &'i str,
    pub schema: Schema,
    pub action: Action,
    pub live: &'i Value<'i>,
    pub planned: &'i Value<'i>,
    /// The draft that was planned. There is none where the user wrote the code.
    pub body: Option<&'i DraftBody>,
}

impl PlannedImport<'_> {
    pub fn effect(&self) -> ApplyEffect {
        if self.action == Action::NoOp {
            return ApplyEffect::Nothing;
        }

        let mut settings = Vec::new();
        let mut differences = Vec::new();
        let mut adds_tags = false;

        for difference in differing_fields(self.schema, self.live, self.planned) {
            let field = &*difference.field;
            let live = self.live.get(field);
            let planned = self.planned.get(field);

            if difference.kind == ChangeKind::Unset || lists(PROVIDER_ONLY, self.kind, field) {
                settings.push(difference.field);
            } else if is_compared_by_meaning(field)
                && live.document().is_some()
                && live.document() == planned.document()
            {
                settings.push(format!("{field} (the same JSON, spaced another way)"));
            } else if is_mirror(field) && only_adds(live, planned) {
                adds_tags = true;
            } else {
                differences.push(difference);
            }
        }

        if self.action != Action::Update {
            return ApplyEffect::Replaces(differences);
        }

        // An update makes what the provider computes unknown. Without a known cause, that is the change,
        // unless there was no value to lose.
        let has_cause = adds_tags || !settings.is_empty();
        differences.retain(|difference| {
            let had_no_value = *self.live.get(&difference.field) == Value::Null;
            !(self.is_left_to_the_provider(difference) && (has_cause || had_no_value))
        });

        if !differences.is_empty() {
            ApplyEffect::Changes(differences)
        } else if adds_tags {
            ApplyEffect::DefaultTags
        } else {
            ApplyEffect::Harmless(settings)
        }
    }

    fn is_left_to_the_provider(&self, difference: &FieldChange) -> bool {
        let about = fields::schema_of(self.schema, &difference.field);
        let is_unwritten = self.body.is_some_and(|body| !body.has(&difference.field));

        difference.kind == ChangeKind::Unknown
            && (about.is_read_only() || (about.is_computed() && is_unwritten))
    }
}

/// Whether a planned map has all the entries of the live one.
fn only_adds(live: &Value, planned: &Value) -> bool {
    let mut kept = live.members().iter();
    planned.is_map() && kept.all(|(key, value)| planned.get(key).eq_ignoring_marks(value))
}

fn differing_fields(schema: Schema, live: &Value, planned: &Value) -> Vec<FieldChange> {
    let live_fields = fields::of(schema, live);
    let planned_fields = fields::of(schema, planned);
    let all: BTreeSet<&String> = live_fields.keys().chain(planned_fields.keys()).collect();
    let mut differences = Vec::new();

    for field in all {
        let about = fields::schema_of(schema, field);
        let live = live_fields.get(field).map_or(&[][..], Vec::as_slice);
        let planned = planned_fields.get(field).map_or(&[][..], Vec::as_slice);
        if summary(about, live) == summary(about, planned) {
            continue;
        }

        let kind = kind_of_change(about, live, planned);

        // A key that the schema lacks could be anything, so it is not named.
        let field = if about.is_known() { field } else { "" };
        differences.push(FieldChange {
            field: field.to_owned(),
            kind,
        });
    }

    // Values that only trade places between blocks leave each field as it was.
    for (name, value) in live.members() {
        let about = schema.get(name);
        let is_noted = |noted: &FieldChange| fields::root(&noted.field) == name;
        if about.takes_blocks()
            && !differences.iter().any(is_noted)
            && fields::canonical(about, value) != fields::canonical(about, planned.get(name))
        {
            differences.push(FieldChange {
                field: name.to_string(),
                kind: ChangeKind::Value,
            });
        }
    }
    differences
}

/// How the values differ that a field has in all the blocks of its kind.
fn kind_of_change(about: Schema, live: &[&Value], planned: &[&Value]) -> ChangeKind {
    let is_live_null = !live.is_empty() && live.iter().all(|value| value.is_null_or_absent());

    if planned.iter().any(|value| *value.plain() == Value::Unknown) {
        ChangeKind::Unknown
    } else if is_live_null && planned.iter().all(|value| value.is_zero()) {
        ChangeKind::Unset
    } else if live.iter().all(|value| is_unread(value)) {
        ChangeKind::Unread
    } else if live.iter().all(|value| value.is_zero()) && summary(about, planned).is_empty() {
        ChangeKind::LostZero
    } else {
        ChangeKind::Value
    }
}

/// An empty string was read, and any other empty value may not have been.
fn is_unread(value: &Value) -> bool {
    value.is_empty() && value.as_str().is_none()
}

/// A field's values, spelled so that their order does not count.
///
/// Of blocks only the number counts, since their own fields are compared too.
fn summary(about: Schema, values: &[&Value]) -> Vec<String> {
    let mut spelled: Vec<String> = values
        .iter()
        .filter(|value| !value.is_empty())
        .map(|value| match fields::blocks(value).len() {
            count if count > 0 && about.takes_blocks() => count.to_string(),
            _ => fields::canonical(about, value),
        })
        .collect();
    spelled.sort();
    spelled
}

impl ApplyEffect {
    fn differences(&self) -> &[FieldChange] {
        match self {
            ApplyEffect::Changes(differences) | ApplyEffect::Replaces(differences) => differences,
            _ => &[],
        }
    }

    /// The differences that are no mere consequence of others.
    fn causes(&self) -> Vec<&FieldChange> {
        let is_sure = |difference: &&FieldChange| {
            matches!(difference.kind, ChangeKind::Value | ChangeKind::Unread)
        };
        let all = self.differences().iter();

        if all.clone().any(|difference| is_sure(&difference)) {
            all.filter(is_sure).collect()
        } else {
            all.collect()
        }
    }

    /// What apply would do to the live object, if it would harm it.
    pub fn harm(&self) -> Option<String> {
        let mut names: Vec<&str> = self.causes().iter().map(|cause| &*cause.field).collect();
        names.retain(|name| !name.is_empty());
        let names = text::some_of(&names, 5);

        match self {
            ApplyEffect::Changes(_) | ApplyEffect::Replaces(_) if names.is_empty() => {
                Some("apply would not leave it as it is".to_owned())
            }
            ApplyEffect::Changes(_) => Some(format!("apply would change {names}")),
            ApplyEffect::Replaces(_) => Some(format!("apply would replace it, and change {names}")),
            _ => None,
        }
    }

    /// Makes the next choice for each field that differs: write it, write it to the letter, or ignore it.
    ///
    /// `alters` says whether choices would give another draft than the one that was planned.
    pub fn mend(&self, schema: Schema, choices: &mut Choices, alters: impl Fn(&Choices) -> bool) {
        for FieldChange { field, kind } in self.causes() {
            if is_mirror(field) || fields::schema_of(schema, field).is_read_only() {
                continue;
            }
            if *kind == ChangeKind::Unread {
                choices.ignored.insert(field.clone());
                continue;
            }

            let mut fuller = choices.clone();
            fuller.refused.remove(field);
            fuller.written.insert(field.clone());

            if alters(&fuller) {
                *choices = fuller;
            } else {
                choices.written.insert(field.clone());
                choices.literal.insert(field.clone());
            }
        }
    }
}
