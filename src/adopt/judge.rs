//! What a plan says of one import: whether apply would only import, and what to change if not.

use std::collections::BTreeSet;

use super::draft::{Body, Choices};
use super::fields;
use crate::model::{Value, text};
use crate::plan::Action;
use crate::provider::MIRRORS;
use crate::provider::adoption::{PROVIDER_ONLY, is_compared_by_meaning, lists};
use crate::provider::schema::Schema;

/// What apply would do besides importing. Every name in it comes from the schema.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Nothing,
    /// It stores these settings, which only the provider knows. There are none if it only rewrites the state.
    Harmless(Vec<String>),
    /// It adds the tags or labels that the provider block gives every object.
    DefaultTags,
    Changes(Vec<Difference>),
    Replaces(Vec<Difference>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub field: String,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    /// The import read nothing, and the provider would send its default.
    Unread,
    /// The import read nothing, and the plan has `false` or `0`, which the provider takes for the same.
    Unset,
    /// Live is `false` or `0`, and the plan has nothing.
    LostZero,
    Unknown,
    Value,
}

/// One resource's entry in a plan that imports it.
pub struct Import<'i> {
    pub kind: &'i str,
    pub schema: Schema,
    pub action: Action,
    pub live: &'i Value<'i>,
    pub planned: &'i Value<'i>,
    /// Nothing, where the user wrote the code.
    pub body: Option<&'i Body>,
}

impl Import<'_> {
    pub fn verdict(&self) -> Verdict {
        if self.action == Action::NoOp {
            return Verdict::Nothing;
        }

        let (mut settings, mut differences) = (Vec::new(), Vec::new());
        let mut adds_tags = false;

        for difference in differing_fields(self.schema, self.live, self.planned) {
            let field = &*difference.field;
            let (live, planned) = (self.live.get(field), self.planned.get(field));
            let is_mirror = MIRRORS.iter().any(|(mirror, _)| *mirror == field);

            if difference.kind == Kind::Unset || lists(PROVIDER_ONLY, self.kind, field) {
                settings.push(difference.field);
            } else if is_compared_by_meaning(field)
                && live.document().is_some()
                && live.document() == planned.document()
            {
                settings.push(format!("{field} (the same JSON, spaced another way)"));
            } else if is_mirror && only_adds(live, planned) {
                adds_tags = true;
            } else {
                differences.push(difference);
            }
        }

        if self.action != Action::Update {
            return Verdict::Replaces(differences);
        }

        // An update makes what the provider computes unknown. Without a known cause, that is the change,
        // unless there was no value to lose.
        let has_cause = adds_tags || !settings.is_empty();
        differences.retain(|difference| {
            let had_no_value = *self.live.get(&difference.field) == Value::Null;
            !(self.is_left_to_the_provider(difference) && (has_cause || had_no_value))
        });

        if !differences.is_empty() {
            Verdict::Changes(differences)
        } else if adds_tags {
            Verdict::DefaultTags
        } else {
            Verdict::Harmless(settings)
        }
    }

    fn is_left_to_the_provider(&self, difference: &Difference) -> bool {
        let about = fields::schema_of(self.schema, &difference.field);
        let is_unwritten = self.body.is_some_and(|body| !body.has(&difference.field));

        difference.kind == Kind::Unknown
            && (about.is_read_only() || (about.is_computed() && is_unwritten))
    }
}

fn only_adds(live: &Value, planned: &Value) -> bool {
    let mut kept = live.members().iter();
    planned.is_map() && kept.all(|(key, value)| planned.get(key).eq_ignoring_marks(value))
}

fn differing_fields(schema: Schema, live: &Value, planned: &Value) -> Vec<Difference> {
    let (live_fields, planned_fields) = (fields::of(schema, live), fields::of(schema, planned));
    let all: BTreeSet<&String> = live_fields.keys().chain(planned_fields.keys()).collect();
    let mut differences = Vec::new();

    for field in all {
        let about = fields::schema_of(schema, field);
        let live = live_fields.get(field).map_or(&[][..], Vec::as_slice);
        let planned = planned_fields.get(field).map_or(&[][..], Vec::as_slice);
        if summary(about, live) == summary(about, planned) {
            continue;
        }

        let kind = if planned.iter().any(|value| *value.plain() == Value::Unknown) {
            Kind::Unknown
        } else if !live.is_empty()
            && live.iter().all(|value| value.is_null_or_absent())
            && planned.iter().all(|value| value.is_zero())
        {
            Kind::Unset
        } else if live.iter().all(|value| is_unread(value)) {
            Kind::Unread
        } else if live.iter().all(|value| value.is_zero()) && summary(about, planned).is_empty() {
            Kind::LostZero
        } else {
            Kind::Value
        };
        // A key that the schema lacks could be anything, so it is not named.
        let field = if about.is_known() { field } else { "" };
        differences.push(Difference {
            field: field.to_owned(),
            kind,
        });
    }

    // Values that only trade places between blocks leave each field as it was.
    for (name, value) in live.members() {
        let about = schema.get(name);
        let is_noted = |noted: &Difference| fields::root(&noted.field) == name;
        if about.takes_blocks()
            && !differences.iter().any(is_noted)
            && fields::canonical(about, value) != fields::canonical(about, planned.get(name))
        {
            differences.push(Difference {
                field: name.to_string(),
                kind: Kind::Value,
            });
        }
    }
    differences
}

fn is_unread(value: &Value) -> bool {
    value.is_empty() && value.as_str().is_none()
}

/// A field's values in any order. Of blocks only the number counts, as their fields speak for themselves.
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

impl Verdict {
    fn differences(&self) -> &[Difference] {
        match self {
            Verdict::Changes(differences) | Verdict::Replaces(differences) => differences,
            _ => &[],
        }
    }

    /// The differences that are no mere consequence of others.
    fn causes(&self) -> Vec<&Difference> {
        let is_sure =
            |difference: &&Difference| matches!(difference.kind, Kind::Value | Kind::Unread);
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
            Verdict::Changes(_) | Verdict::Replaces(_) if names.is_empty() => {
                Some("apply would not leave it as it is".to_owned())
            }
            Verdict::Changes(_) => Some(format!("apply would change {names}")),
            Verdict::Replaces(_) => Some(format!("apply would replace it, and change {names}")),
            _ => None,
        }
    }

    /// Makes the next choice for each field that differs. `alters` says whether choices give another draft.
    pub fn mend(&self, schema: Schema, choices: &mut Choices, alters: impl Fn(&Choices) -> bool) {
        for Difference { field, kind } in self.causes() {
            let is_mirror = MIRRORS.iter().any(|(mirror, _)| mirror == field);
            if is_mirror || fields::schema_of(schema, field).is_read_only() {
                continue;
            }
            if *kind == Kind::Unread {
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
