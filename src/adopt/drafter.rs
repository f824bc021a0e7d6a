//! Choosing the arguments and blocks that the code for a live object has.
//!
//! The drafter walks the live values beside the schema. For a function, that gives:
//!
//! ```text
//! function_name = "worker"        written, since it is required
//! arn = "arn:aws:lambda:…"        left out, since it is read-only
//! memory_size = 128               left out, once a twin has shown that it is the default
//! variables.API_TOKEN, a secret   left out, and put in ignore_changes
//! filename = null                 a stand-in, once the provider has asked for it
//! ```

use super::defaults::Defaults;
use super::draft::{Choices, DraftArgument, DraftBody, Omission, OmissionCause, ResourceDraft};
use super::fields;
use super::writable::{STAND_IN, put_stand_ins, settable};
use crate::model::value::HIDDEN;
use crate::model::{Value, text};
use crate::provider::adoption::{ASSIGNED, NAMES, PROVIDER_ONLY, lists};
use crate::provider::imports::UNREAD_ARGUMENTS;
use crate::provider::schema::{Schema, Shape};
use crate::provider::{TELLING_ZEROES, is_mirror};

pub struct Drafter<'d> {
    pub kind: &'d str,
    pub schema: Schema,
    /// With its secrets hidden.
    pub live: &'d Value<'static>,
    pub choices: &'d Choices,
    pub defaults: &'d Defaults,
}

/// Where in a resource the drafter is.
#[derive(Default)]
struct DraftPlace {
    field: String,
    /// The narrowest `ignore_changes` entry that covers it.
    entry: String,
    /// An entry cannot reach into a set.
    is_in_set: bool,
}

impl DraftPlace {
    fn member(&self, name: &str) -> DraftPlace {
        DraftPlace {
            field: fields::child(&self.field, name),
            entry: self.entry_or(fields::child(&self.entry, name)),
            is_in_set: self.is_in_set,
        }
    }

    fn block(&self, schema: Schema, index: usize) -> DraftPlace {
        let entry = match schema.shape() {
            Some(Shape::List) => self.entry_or(format!("{}[{index}]", self.entry)),
            _ => self.entry.clone(),
        };
        DraftPlace {
            field: self.field.clone(),
            entry,
            is_in_set: self.is_in_set || schema.shape() == Some(Shape::Set),
        }
    }

    /// `narrower`, unless this place is in a set.
    fn entry_or(&self, narrower: String) -> String {
        if self.is_in_set {
            return self.entry.clone();
        }
        narrower
    }
}

impl Drafter<'_> {
    pub fn draft(&self) -> ResourceDraft {
        let mut omissions = Vec::new();
        let body = self.body(
            self.schema,
            self.live,
            &DraftPlace::default(),
            &mut omissions,
        );

        omissions.sort_by(|a, b| text::natural_order(&a.entry, &b.entry));
        omissions.dedup_by(|a, b| a.entry == b.entry);
        ResourceDraft { body, omissions }
    }

    fn body(
        &self,
        schema: Schema,
        object: &Value<'static>,
        parent: &DraftPlace,
        omissions: &mut Vec<Omission>,
    ) -> DraftBody {
        let mut body = DraftBody::default();

        for (name, value) in object.members() {
            let place = parent.member(name);
            let about = schema.get(name);
            if !about.is_known()
                || about.is_read_only()
                || self.choices.elsewhere.contains(&place.field)
            {
                continue;
            }

            if about.takes_blocks() && *value != Value::Hidden {
                for block in self.blocks(about, value, &place, omissions) {
                    body.blocks.push((name.to_string(), block));
                }
            } else if let Some(value) = self.argument(about, value, &place, omissions) {
                body.arguments.push(DraftArgument {
                    name: name.to_string(),
                    field: place.field,
                    value,
                });
            }
        }

        sort_for_reading(&mut body.arguments, schema);
        body
    }

    /// The nested blocks that one attribute is written as.
    fn blocks(
        &self,
        about: Schema,
        value: &Value<'static>,
        place: &DraftPlace,
        omissions: &mut Vec<Omission>,
    ) -> Vec<DraftBody> {
        let mut blocks = Vec::new();
        if let Some(omission) = self.ignored_by_choice(value, place) {
            omissions.push(omission);
            return blocks;
        }
        if !self.is_wanted(about, value, place) {
            return blocks;
        }

        for (index, block) in fields::blocks(value).iter().enumerate() {
            let body = self.body(about, block, &place.block(about, index), omissions);
            if body != DraftBody::default() || self.needs_empty_block(about, value, place) {
                blocks.push(body);
            }
        }
        blocks
    }

    /// Whether a block with nothing left in it is written all the same.
    ///
    /// At the top of a resource, a single optional one is as good as none.
    fn needs_empty_block(&self, about: Schema, value: &Value, place: &DraftPlace) -> bool {
        about.is_required()
            || place.field.contains('.')
            || self.choices.written.contains(&place.field)
            || fields::blocks(value).len() > 1
            || is_blank(value)
    }

    /// The omission for a field that an earlier answer left to `ignore_changes`.
    fn ignored_by_choice(&self, value: &Value, place: &DraftPlace) -> Option<Omission> {
        if !self.choices.ignored.contains(&place.field) {
            return None;
        }

        let cause = if value.is_empty() {
            OmissionCause::Unread
        } else {
            OmissionCause::Refused
        };
        Some(Omission::ignored(&place.entry, cause))
    }

    /// Whether a value says anything that the code should.
    fn is_wanted(&self, about: Schema, value: &Value, place: &DraftPlace) -> bool {
        let field = &*place.field;
        if self.choices.refused.contains(field) || value.is_null_or_absent() {
            return false;
        }
        if about.is_required() || self.choices.written.contains(field) {
            return true;
        }

        if lists(ASSIGNED, self.kind, field)
            || lists(PROVIDER_ONLY, self.kind, field)
            || is_mirror(field)
        {
            return false;
        }

        let name = field.rsplit('.').next().unwrap_or(field);
        let may_be_required = !about.says_who_sets_it() && TELLING_ZEROES.contains(&name);
        // Inside another block, an empty one is often a choice, as `empty_dir {}` is.
        let may_be_a_choice = about.takes_blocks() && field.contains('.') && is_blank(value);

        may_be_required
            || may_be_a_choice
            || !self
                .defaults
                .says_nothing(self.kind, self.live, field, about, value)
    }

    /// The value to write for an argument, if any. What it lacks of the live one goes into `omissions`.
    fn argument(
        &self,
        about: Schema,
        value: &Value<'static>,
        place: &DraftPlace,
        omissions: &mut Vec<Omission>,
    ) -> Option<Value<'static>> {
        let is_secret = *value == Value::Hidden;
        let is_never_read = value.is_empty() && lists(UNREAD_ARGUMENTS, self.kind, &place.field);
        let lacks_value = is_secret || is_never_read || value.is_null_or_absent();

        if self.choices.stand_ins.contains(&place.field)
            || (about.is_required() && lacks_value && about.shape() == Some(Shape::Scalar))
        {
            let cause = if is_secret || about.is_sensitive() {
                OmissionCause::Secret
            } else {
                OmissionCause::StandIn
            };
            omissions.push(Omission::ignored(&place.entry, cause));
            return Some(Value::string(STAND_IN));
        }

        if is_secret {
            omissions.push(Omission {
                is_ignored: !about.is_computed() || self.choices.ignored.contains(&place.field),
                ..Omission::ignored(&place.entry, OmissionCause::Secret)
            });
            return None;
        }
        if let Some(omission) = self.ignored_by_choice(value, place) {
            omissions.push(omission);
            return None;
        }
        if !self.is_wanted(about, value, place) {
            let is_refused = self.choices.refused.contains(&place.field);
            if is_never_read && about.is_sensitive() {
                omissions.push(Omission::silent(&place.entry, OmissionCause::Secret));
            } else if is_refused && !value.is_empty() && !value.is_zero() {
                omissions.push(Omission::silent(&place.entry, OmissionCause::Refused));
            }
            return None;
        }

        let mut value = settable(about, value);
        if about.shape() == Some(Shape::Map) {
            take_out_secret_keys(&mut value, place, omissions);
        }
        if put_stand_ins(&mut value) {
            omissions.push(Omission::ignored(&place.entry, OmissionCause::Secret));
        }
        Some(value)
    }
}

/// First what names the object, then what it belongs to, then what else it needs.
fn sort_for_reading(arguments: &mut [DraftArgument], schema: Schema) {
    arguments.sort_by_cached_key(|argument| {
        let name = &*argument.name;
        let naming = NAMES.iter().position(|known| *known == name);
        let is_required = schema.get(name).is_required();
        let is_parent = is_required && (name.ends_with("_id") || name == "role");
        // This keeps `to_port` right after `from_port`.
        let alphabetical = name.replace("to_port", "from_port_to");

        (
            naming.unwrap_or(NAMES.len()),
            !is_parent,
            !is_required,
            alphabetical,
        )
    });
}

/// Whether a value is one block, in which everything is empty.
fn is_blank(value: &Value) -> bool {
    matches!(fields::blocks(value), [only] if only.filled_members().next().is_none())
}

/// Removes the keys of a map that hold secrets. An entry can name one key, so the others stay managed.
fn take_out_secret_keys(
    map: &mut Value<'static>,
    place: &DraftPlace,
    omissions: &mut Vec<Omission>,
) {
    let Value::Map(members) = map else { return };

    members.retain_mut(|(key, member)| {
        let entry = if key.contains(HIDDEN) {
            place.entry.clone()
        } else if put_stand_ins(member) {
            place.entry_or(format!("{}[{}]", place.entry, text::hcl_string(key)))
        } else {
            return true;
        };
        omissions.push(Omission::ignored(&entry, OmissionCause::Secret));
        false
    });
}
