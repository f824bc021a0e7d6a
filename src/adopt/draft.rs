//! Choosing the arguments and blocks that the code for a live object has.
//!
//! A draft follows from the live values and the [`Choices`] alone, so a repair is one more choice
//! and never an edit of text.

use std::collections::BTreeSet;

use super::defaults::Defaults;
use super::fields;
use crate::model::value::HIDDEN;
use crate::model::{Value, text};
use crate::provider::adoption::{ASSIGNED, NAMES, PROVIDER_ONLY, UNREADABLE, lists};
use crate::provider::imports::UNREAD_ARGUMENTS;
use crate::provider::schema::{Schema, Shape};
use crate::provider::{MIRRORS, TELLING_ZEROES};

/// What is written where the provider wants a value and the real one cannot be.
pub const STAND_IN: &str = "SET-OUTSIDE-TERRAFORM";

/// What the engine's answers have settled about the fields of one object.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    /// Written even if they look like defaults.
    pub written: BTreeSet<String>,
    /// Left out, because the provider refuses them.
    pub refused: BTreeSet<String>,
    /// Written to the letter, without references or `jsonencode`.
    pub literal: BTreeSet<String>,
    /// Left to `ignore_changes`.
    pub ignored: BTreeSet<String>,
    /// Needed by the provider, and without a value that can be written.
    pub stand_ins: BTreeSet<String>,
    /// Owned by other resources.
    pub elsewhere: BTreeSet<String>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Draft {
    pub body: Body,
    pub gaps: Vec<Shortfall>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Body {
    pub arguments: Vec<Argument>,
    pub blocks: Vec<(String, Body)>,
}

#[derive(Debug, PartialEq)]
pub struct Argument {
    pub name: String,
    pub field: String,
    pub value: Value<'static>,
}

/// A place where the code does not have the live value.
#[derive(Debug, PartialEq)]
pub struct Shortfall {
    /// As `ignore_changes` spells it.
    pub entry: String,
    pub cause: Cause,
    /// Not needed for a computed attribute, which keeps its value where the code is silent.
    pub is_ignored: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    Secret,
    /// The provider does not read it back.
    Unread,
    /// The same, and the provider needs a value for it.
    StandIn,
    /// The provider reads a value that it does not accept.
    Refused,
}

impl Shortfall {
    pub fn owner(&self, kind: &str) -> &'static str {
        let known = UNREADABLE
            .iter()
            .find(|(listed, field, _)| *listed == kind && *field == self.entry);

        match (known, self.cause) {
            (Some((.., owner)), _) => owner,
            (None, Cause::Secret) => "whoever sets this secret",
            (None, Cause::Unread | Cause::StandIn) => {
                "whoever made the object; the provider cannot read it"
            }
            (None, Cause::Refused) => "whoever made the object; the provider refuses its value",
        }
    }
}

impl Body {
    pub fn has(&self, field: &str) -> bool {
        let is_block = |name: &str| field.rsplit('.').next() == Some(name);

        self.arguments.iter().any(|own| own.field == field)
            || self
                .blocks
                .iter()
                .any(|(name, body)| is_block(name) || body.has(field))
    }
}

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

    fn entry_or(&self, narrower: String) -> String {
        if self.is_in_set {
            return self.entry.clone();
        }
        narrower
    }
}

impl Drafter<'_> {
    pub fn draft(&self) -> Draft {
        let mut gaps = Vec::new();
        let body = self.body(self.schema, self.live, &DraftPlace::default(), &mut gaps);

        gaps.sort_by(|a, b| text::natural_order(&a.entry, &b.entry));
        gaps.dedup_by(|a, b| a.entry == b.entry);
        Draft { body, gaps }
    }

    fn body(
        &self,
        schema: Schema,
        object: &Value<'static>,
        parent: &DraftPlace,
        gaps: &mut Vec<Shortfall>,
    ) -> Body {
        let mut body = Body::default();

        for (name, value) in object.members() {
            let (place, about) = (parent.member(name), schema.get(name));
            if !about.is_known()
                || about.is_read_only()
                || self.choices.elsewhere.contains(&place.field)
            {
                continue;
            }

            if about.takes_blocks() && *value != Value::Hidden {
                if !self.is_ignored(value, &place, gaps) && self.is_wanted(about, value, &place) {
                    for (index, block) in fields::blocks(value).iter().enumerate() {
                        let nested = self.body(about, block, &place.block(about, index), gaps);
                        if nested != Body::default() || self.needs_empty_block(about, value, &place)
                        {
                            body.blocks.push((name.to_string(), nested));
                        }
                    }
                }
            } else if let Some(value) = self.argument(about, value, &place, gaps) {
                body.arguments.push(Argument {
                    name: name.to_string(),
                    field: place.field,
                    value,
                });
            }
        }

        // First what names it, then what it belongs to, then what else it needs.
        body.arguments.sort_by_cached_key(|argument| {
            let name = &*argument.name;
            let naming = NAMES.iter().position(|known| *known == name);
            let is_required = schema.get(name).is_required();
            let is_parent = is_required && (name.ends_with("_id") || name == "role");
            let alphabetical = name.replace("to_port", "from_port_to");

            (
                naming.unwrap_or(NAMES.len()),
                !is_parent,
                !is_required,
                alphabetical,
            )
        });
        body
    }

    /// At the top of a resource, one optional block with nothing left in it is as good as none.
    fn needs_empty_block(&self, about: Schema, value: &Value, place: &DraftPlace) -> bool {
        about.is_required()
            || place.field.contains('.')
            || self.choices.written.contains(&place.field)
            || fields::blocks(value).len() > 1
            || is_blank(value)
    }

    fn is_ignored(&self, value: &Value, place: &DraftPlace, gaps: &mut Vec<Shortfall>) -> bool {
        let is_ignored = self.choices.ignored.contains(&place.field);
        if is_ignored {
            let cause = if value.is_empty() {
                Cause::Unread
            } else {
                Cause::Refused
            };
            gaps.push(ignored(place.entry.clone(), cause));
        }
        is_ignored
    }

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
            || MIRRORS.iter().any(|(mirror, _)| *mirror == field)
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

    fn argument(
        &self,
        about: Schema,
        value: &Value<'static>,
        place: &DraftPlace,
        gaps: &mut Vec<Shortfall>,
    ) -> Option<Value<'static>> {
        let is_secret = *value == Value::Hidden;
        let is_never_read = value.is_empty() && lists(UNREAD_ARGUMENTS, self.kind, &place.field);
        let lacks_value = is_secret || is_never_read || value.is_null_or_absent();

        if self.choices.stand_ins.contains(&place.field)
            || (about.is_required() && lacks_value && about.shape() == Some(Shape::Scalar))
        {
            let cause = if is_secret || about.is_sensitive() {
                Cause::Secret
            } else {
                Cause::StandIn
            };
            gaps.push(ignored(place.entry.clone(), cause));
            return Some(Value::string(STAND_IN));
        }

        if is_secret {
            gaps.push(Shortfall {
                is_ignored: !about.is_computed() || self.choices.ignored.contains(&place.field),
                ..ignored(place.entry.clone(), Cause::Secret)
            });
            return None;
        }
        if self.is_ignored(value, place, gaps) {
            return None;
        }
        if !self.is_wanted(about, value, place) {
            let is_refused = self.choices.refused.contains(&place.field);
            if is_never_read && about.is_sensitive() {
                gaps.push(silent(place, Cause::Secret));
            } else if is_refused && !value.is_empty() && !value.is_zero() {
                gaps.push(silent(place, Cause::Refused));
            }
            return None;
        }

        let mut value = settable(about, value);
        if about.shape() == Some(Shape::Map) {
            take_out_secret_keys(&mut value, place, gaps);
        }
        if put_stand_ins(&mut value) {
            gaps.push(ignored(place.entry.clone(), Cause::Secret));
        }
        Some(value)
    }
}

fn ignored(entry: String, cause: Cause) -> Shortfall {
    Shortfall {
        entry,
        cause,
        is_ignored: true,
    }
}

fn silent(place: &DraftPlace, cause: Cause) -> Shortfall {
    Shortfall {
        is_ignored: false,
        ..ignored(place.entry.clone(), cause)
    }
}

/// Whether a value is one block, in which everything is empty.
fn is_blank(value: &Value) -> bool {
    matches!(fields::blocks(value), [only] if only.filled_members().next().is_none())
}

/// A value without the nested attributes that are unset, or that only the provider sets.
fn settable(schema: Schema, value: &Value<'static>) -> Value<'static> {
    match value {
        Value::List(elements) => {
            let kept = elements.iter().map(|one| settable(schema.element(), one));
            Value::List(kept.collect())
        }
        Value::Map(members) => {
            let mut kept = Vec::new();
            for (name, member) in members {
                let about = schema.get(name);
                let is_unset = about.is_optional() && member.is_null_or_absent();
                if !is_unset && !about.is_read_only() {
                    kept.push((name.clone(), settable(about, member)));
                }
            }
            Value::Map(kept)
        }
        other => other.clone(),
    }
}

/// An entry can name one key of a map, so the other keys stay managed.
fn take_out_secret_keys(map: &mut Value<'static>, place: &DraftPlace, gaps: &mut Vec<Shortfall>) {
    let Value::Map(members) = map else { return };

    members.retain_mut(|(key, member)| {
        let entry = if key.contains(HIDDEN) {
            place.entry.clone()
        } else if put_stand_ins(member) {
            place.entry_or(format!("{}[{}]", place.entry, text::hcl_string(key)))
        } else {
            return true;
        };
        gaps.push(ignored(entry, Cause::Secret));
        false
    });
}

/// Says whether anything was hidden.
fn put_stand_ins(value: &mut Value<'static>) -> bool {
    let mut has_any = false;
    match value {
        Value::Hidden => {
            *value = Value::string(STAND_IN);
            has_any = true;
        }
        Value::String(text) if text.contains(HIDDEN) => {
            *text = text.replace(HIDDEN, STAND_IN).into();
            has_any = true;
        }
        Value::List(elements) => {
            for element in elements {
                has_any |= put_stand_ins(element);
            }
        }
        Value::Map(members) => {
            for (key, member) in members {
                has_any |= put_stand_ins(member) || key.contains(HIDDEN);
            }
        }
        _ => {}
    }
    has_any
}
