//! Which element of a list a row is in. A position does not say: lists are reordered.
//!
//! `container[1].image` is in the container named `agent`, and `ingress[0].description` in the rule
//! for TCP port 443. An element with no such field is known by the rest of its live content, unless
//! it is alone in its list, as a block such as `spec[0]` always is.

use std::fmt;

use rustc_hash::FxHashMap;

use super::fingerprint::short_digest;
use crate::model::{Path, Step, Value, text};
use crate::provider::IDENTIFYING_FIELDS;
use crate::provider::identity::DISTINGUISHING_FIELDS;
use crate::secrets::{Redactor, SafeText};

/// Which list elements a row is in, spelled `agent #kqzjfhwb`. It is empty outside any list, and its
/// label is not compared.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Element {
    pub digest: String,
    label: String,
}

impl Element {
    pub fn parse(cell: &str) -> Element {
        let (label, digest) = cell.rsplit_once('#').unwrap_or(("", cell));
        Element {
            digest: digest.to_lowercase(),
            label: label.trim_end().to_owned(),
        }
    }

    /// The same element under a label that has no secret in it.
    pub fn scrubbed(&self, redactor: &Redactor) -> Element {
        Element {
            digest: self.digest.clone(),
            label: redactor.identifier(&self.label).to_string(),
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match (self.label.as_str(), self.digest.as_str()) {
            (_, "") => Ok(()),
            ("", digest) => write!(formatter, "#{digest}"),
            (label, digest) => write!(formatter, "{label} #{digest}"),
        }
    }
}

/// The elements of one live object.
pub struct Elements<'v, 'a> {
    object: &'v Value<'a>,
    /// For each list that was looked at, how many of its elements have each name.
    namesakes: FxHashMap<*const Value<'a>, FxHashMap<String, usize>>,
}

impl<'v, 'a> Elements<'v, 'a> {
    pub fn of(object: &'v Value<'a>) -> Self {
        Elements {
            object,
            namesakes: FxHashMap::default(),
        }
    }

    /// The elements that `path` leads through. One that it ends at is known by the row's values.
    pub fn along(&mut self, path: &Path, label: Option<&SafeText>) -> Element {
        let mut identities = Vec::new();
        let mut value = self.object;

        for pair in path.0.windows(2) {
            let parent = value;
            value = Path::live_in(&pair[..1], parent);
            let (Step::Index(_), Step::Key(own_key)) = (&pair[0], &pair[1]) else {
                continue;
            };

            let name = name_of(value);
            if !name.is_empty() && self.namesakes_in(parent, &name) == 1 {
                identities.push(name);
            } else if parent.elements().len() > 1 {
                identities.push(content_without(value, own_key));
            }
        }

        if identities.is_empty() {
            return Element::default();
        }
        Element {
            digest: short_digest(&identities.join("\t")),
            label: label.map_or_else(String::new, |label| text::inert_cell(label).into_owned()),
        }
    }

    fn namesakes_in(&mut self, list: &Value<'a>, name: &str) -> usize {
        let counts = self.namesakes.entry(list).or_insert_with(|| {
            let mut counts = FxHashMap::default();
            for element in list.elements() {
                *counts.entry(name_of(element)).or_default() += 1;
            }
            counts
        });
        counts.get(name).copied().unwrap_or(0)
    }
}

/// A field's text, unless Terraform marks it.
fn field_of<'v>(element: &'v Value, field: &str) -> Option<&'v str> {
    let value = element.get(field);
    let is_marked = element.mark().is_some() || value.mark().is_some();
    value.scalar().filter(|text| !is_marked && !text.is_empty())
}

fn identifying_field<'v>(element: &'v Value) -> Option<(&'static str, &'v str)> {
    let mut fields = IDENTIFYING_FIELDS.iter();
    fields.find_map(|field| Some((*field, field_of(element, field)?)))
}

/// What tells an element from its neighbours: `name=agent`, or `from_port=443 protocol=tcp
/// to_port=443`, or else the empty text.
fn name_of(element: &Value) -> String {
    if let Some((field, name)) = identifying_field(element) {
        return format!("{field}={name}");
    }

    let mut fields = Vec::new();
    for field in DISTINGUISHING_FIELDS {
        if let Some(text) = field_of(element, field) {
            fields.push(format!("{field}={text}"));
        }
    }
    fields.join(" ")
}

fn content_without(element: &Value, own_key: &str) -> String {
    let others = element.members().iter().filter(|(key, _)| key != own_key);
    Value::Map(others.cloned().collect())
        .without_empties()
        .json()
}
