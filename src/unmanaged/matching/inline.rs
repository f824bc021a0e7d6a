//! Listed parts whose parent's own block writes that setting, as a route table's `route` blocks do.
//!
//! Such a part never gets an import block, since each apply would undo the other owner. Say that
//! the code of `rtb-1` has one `route`, to `0.0.0.0/0`:
//!
//! ```text
//! rtb-1 0.0.0.0/0      managed, by the table
//! rtb-1 10.9.0.0/16    unmanaged, and to be added to the table's block
//! rtb-2 0.0.0.0/0      no concern of this table's
//! ```

use rustc_hash::FxHashMap;

use crate::model::Value;
use crate::provider::objects::family;
use crate::provider::owners::{FieldPair, Form, Link, SHARED_SETTINGS, SharedSetting};
use crate::unmanaged::key;
use crate::unmanaged::listed::{CloudScope, ListedObject};

/// A setting that a resource's own block writes.
#[derive(Clone)]
pub struct Inline {
    pub setting: &'static SharedSetting,
    /// The resource's address, after its stack's name.
    pub label: String,
    pub is_importing: bool,
    /// The code is not at hand, so it only may write the setting.
    pub is_unseen: bool,
    pub scope: CloudScope,
    /// What the code wants the attribute to be, if the plan surely shows that.
    pub wanted: Option<Value<'static>>,
}

/// How a listed part stands to an inline setting.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InlineMatch {
    /// The parent's block has it.
    Written,
    /// The parent's block writes the setting without it.
    Lacking,
    /// It is a part of that resource, and nothing says whether the code has it.
    Unsettled,
    /// The listing does not say whose part it is.
    ParentUnknown,
}

/// The settings that a type can hold, and whose parts are of a family that `is_listed`.
pub fn settings_of(
    resource_type: &str,
    is_listed: impl Fn(&str) -> bool,
) -> impl Iterator<Item = &'static SharedSetting> {
    SHARED_SETTINGS.iter().filter(move |setting| {
        setting.holders.contains(&resource_type)
            && !matches!(setting.form, Form::Entry)
            && is_listed(family(setting.part))
    })
}

/// The holder's attribute by which its parts name it.
pub fn naming_attribute(setting: &SharedSetting) -> &'static str {
    match setting.link {
        Link::Field((own, _)) => own,
        Link::ParentId | Link::AllBut(_) => "id",
    }
}

#[derive(Default)]
pub struct InlineSettings {
    all: Vec<Inline>,
    /// By a part's type and its holder's name.
    by_holder: FxHashMap<(&'static str, String), Vec<usize>>,
    /// By a part's type, one of each setting in each account and region.
    samples: FxHashMap<&'static str, Vec<usize>>,
}

impl InlineSettings {
    /// Files a setting under `name`, which is what parts call its holder.
    pub fn add(&mut self, name: &str, inline: Inline) {
        let part = inline.setting.part;
        let position = self.all.len();
        let holder = self.by_holder.entry((part, key::of_id(name)));
        holder.or_default().push(position);

        let samples = self.samples.entry(part).or_default();
        let is_alike = |other: &Inline| {
            other.scope == inline.scope && std::ptr::eq(other.setting, inline.setting)
        };
        if !samples.iter().any(|&sample| is_alike(&self.all[sample])) {
            samples.push(position);
        }
        self.all.push(inline);
    }

    /// The setting that an object is, or may be, a part of.
    pub fn around(&self, object: &ListedObject) -> Option<(&Inline, InlineMatch)> {
        let types = object.types();
        let samples = types.filter_map(|kind| self.samples.get(kind)).flatten();

        for sample in samples.map(|&position| &self.all[position]) {
            let setting = sample.setting;
            if !object.scope.allows(&sample.scope) || !is_part_of(setting, object) {
                continue;
            }
            let Some(name) = holder_name(setting, object) else {
                return Some((sample, InlineMatch::ParentUnknown));
            };

            let namesakes = self.by_holder.get(&(setting.part, key::of_id(name)));
            let mut namesakes = namesakes.into_iter().flatten().map(|&at| &self.all[at]);
            let holder = namesakes.find(|inline| {
                std::ptr::eq(inline.setting, setting) && object.scope.allows(&inline.scope)
            });
            if let Some(inline) = holder {
                return Some((inline, standing(inline, name, object)));
            }
        }
        None
    }
}

/// Whether an object of a setting's part type may belong to that very setting.
///
/// An `aws_security_group_rule` belongs to `ingress` or to `egress`, as its `type` says.
fn is_part_of(setting: &SharedSetting, object: &ListedObject) -> bool {
    setting.only_with.is_none_or(|(field, wanted)| {
        let value = object.argument(field);
        value.is_none_or(|value| value == wanted || (value, wanted) == ("false", ""))
    })
}

/// What a listed part calls its holder, if the listing says.
fn holder_name<'o>(setting: &SharedSetting, object: &'o ListedObject) -> Option<&'o str> {
    match setting.link {
        Link::Field((_, own)) => object.argument(own),
        Link::ParentId => key::azure_parent(&object.id),
        Link::AllBut(_) => None,
    }
}

fn standing(inline: &Inline, holder: &str, object: &ListedObject) -> InlineMatch {
    let Some(wanted) = &inline.wanted else {
        return InlineMatch::Unsettled;
    };

    match has_part(wanted, inline.setting.form, holder, object) {
        Some(true) => InlineMatch::Written,
        Some(false) => InlineMatch::Lacking,
        None => InlineMatch::Unsettled,
    }
}

/// Whether the value that the code wants has a listed part, if the listing says enough to tell.
fn has_part(wanted: &Value, form: Form, holder: &str, object: &ListedObject) -> Option<bool> {
    let mut elements = wanted.elements().iter();

    match form {
        Form::Values(field) => {
            let own = object.argument(field)?;
            Some(elements.any(|element| element.as_str() == Some(own)))
        }
        Form::Element(pairs) => {
            let fields = telling(pairs, object)?;
            Some(elements.any(|element| has_fields(element, &fields, holder)))
        }
        Form::Rule { fields, sources } => {
            let fields = known(fields, object)?;
            let sources = known(sources, object)?;
            Some(elements.any(|rule| has_rule(rule, &fields, &sources, holder)))
        }
        form => form.is_whole().then(|| !wanted.is_empty()),
    }
}

/// Whether an inline element has all these values. Azure's ignore letter case.
fn has_fields(element: &Value, fields: &[Known], holder: &str) -> bool {
    fields
        .iter()
        .all(|(field, own)| match element.get(field).scalar() {
            Some(written) if key::is_azure(holder) => written.eq_ignore_ascii_case(own),
            written => written == Some(own),
        })
}

/// A holder's field, and the value that the listed part has for it.
type Known<'o> = (&'static str, &'o str);

/// The values that the listing gives for these fields, if it gives any.
fn known<'o>(pairs: &[FieldPair], object: &'o ListedObject) -> Option<Vec<Known<'o>>> {
    let known: Vec<Known> = pairs
        .iter()
        .filter_map(|&(holder, part)| Some((holder, object.argument(part)?)))
        .collect();
    (!known.is_empty()).then_some(known)
}

/// The fields that say which element a part is. A route whose target has drifted is the same route.
fn telling<'o>(pairs: &[FieldPair], object: &'o ListedObject) -> Option<Vec<Known<'o>>> {
    let mut naming = pairs.to_vec();
    naming.retain(|(_, part)| object.names.iter().any(|(field, _)| field == part));

    known(&naming, object).or_else(|| known(pairs, object))
}

/// Whether an inline rule covers a listed one.
///
/// An inline rule has many sources, and 0 for the ports that a listed one lacks or has as -1.
fn has_rule(rule: &Value, fields: &[Known], sources: &[Known], group: &str) -> bool {
    let is_all_traffic = fields.contains(&("protocol", "-1"));
    let agrees = |&(field, own): &Known| {
        field == "description"
            || (is_all_traffic && field.ends_with("_port"))
            || rule.get(field).scalar() == Some(own)
    };
    let has_source = |&(field, own): &Known| {
        let mut written = rule.get(field).elements().iter();
        written.any(|source| source.as_str() == Some(own))
            || (own == group && *rule.get("self") == Value::Bool(true))
    };

    fields.iter().all(agrees) && sources.iter().all(has_source)
}
