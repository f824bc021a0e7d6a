//! Values that a provider marks whatever they are, and that the same plan shows to be ordinary.
//!
//! Every SSM parameter's `value` is marked, even `eu-west-1`. It stays hidden there, but hiding its copies would
//! hide the region in every address and ARN.

use std::ops::Range;

use aho_corasick::AhoCorasick;
use rustc_hash::FxHashSet;

use super::copies::{Copies, SHORTEST};
use super::place::Place;
use super::scan::{self, Guessing};
use super::secret_set::children;
use super::words::{PUBLIC_ATTRIBUTES, STORES};
use super::{guess, looks, names};
use crate::model::path::{self, Segment};
use crate::model::{Raw, Value};
use crate::parallel::map_batches;
use crate::plan::{Change, Masked, Mode, Plan};
use crate::prefetch;

/// To build a search for more texts takes quadratic time, and longer than to parse every resource.
const MOST_SEARCHED: usize = 1000;

/// What the marked parts of a plan say.
#[derive(Default)]
pub struct Stored {
    /// They read as names, and nothing beside them suggests a secret.
    harmless_looking: FxHashSet<String>,
    /// Their own resource says that they are plain text, or a name.
    self_evident: FxHashSet<String>,
    /// They are also marked as a password or the like.
    passwords: FxHashSet<String>,
}

impl Stored {
    pub fn merge(&mut self, other: Stored) {
        self.harmless_looking.extend(other.harmless_looking);
        self.self_evident.extend(other.self_evident);
        self.passwords.extend(other.passwords);
    }

    /// Takes note of a marked attribute, of the `object`.
    pub fn note(&mut self, name: &str, marked: Masked, object: Raw) {
        let raw = marked.value;
        if raw.is_null() {
            return;
        }
        if marked.sensitive.text() == "true" {
            self.note_names_of_blocks(raw);
        }
        if !STORES.has(name) {
            if name == "result" || guess::is_secret_name(name) {
                self.passwords
                    .extend(raw.value().as_str().map(str::to_owned));
            }
            return;
        }

        let attributes = object.members();
        let attribute = |name: &str| {
            let found = attributes.iter().find(|(key, _)| key == name);
            found.map(|(_, raw)| raw.value())
        };
        let label = attribute("name")
            .or_else(|| attribute("key"))
            .unwrap_or_default();
        let value = raw.value();
        let place = match label.as_str() {
            Some(label) if !value.is_map() => Place::TEXT.child(label),
            _ => Place::TEXT,
        };

        let mut found = Vec::new();
        add_harmless_looking(&value, place, &mut found);

        let kind = attribute("type").unwrap_or_default();
        if matches!(kind.as_str(), Some("String" | "StringList")) {
            self.self_evident.extend(found.iter().cloned());
        }
        self.harmless_looking.extend(found);
    }

    /// A set of blocks is marked whole for one secret in it, along with its `name` or `computer_name`.
    fn note_names_of_blocks(&mut self, blocks: Raw) {
        for (key, raw) in blocks.elements().into_iter().flat_map(Raw::members) {
            let value = raw.value();
            let name = value.as_str().filter(|text| looks::is_wordy(text));
            if names::last_word(&key) == "name" {
                self.self_evident.extend(name.map(str::to_owned));
            }
        }
    }

    pub fn into_ordinary(self, plan: &Plan) -> Vec<String> {
        let doubtful: Vec<&str> = self
            .harmless_looking
            .difference(&self.self_evident)
            .map(String::as_str)
            .collect();

        let mut ordinary = public_names(plan, &doubtful);
        ordinary.extend(self.self_evident);
        ordinary.retain(|text| !self.passwords.contains(text));
        ordinary
    }
}

fn marked_attributes(side: Masked) -> Vec<String> {
    if !side.sensitive.may_mark() {
        return Vec::new();
    }
    let masks = side.sensitive.members().into_iter();
    masks
        .filter(|(_, mask)| mask.may_mark())
        .map(|(name, _)| name.into_owned())
        .collect()
}

fn add_harmless_looking(value: &Value, place: Place, found: &mut Vec<String>) {
    if let Some(document) = value.document() {
        return add_harmless_looking(&document, Place::TEXT, found);
    }

    match value {
        Value::Map(members) => {
            let map = guess::map_place(value, place);
            for (key, member) in members {
                add_harmless_looking(member, map.member(key), found);
            }
        }
        Value::String(text) | Value::Number(text)
            if text.len() >= SHORTEST && !place.may_give_away() =>
        {
            let reads_as_a_name = looks::is_wordy(text)
                || looks::is_identifier(text)
                || looks::is_resource_id(text)
                || text.contains("://");
            if reads_as_a_name
                && scan::find(text, place, &Copies::default(), Guessing::On).is_empty()
            {
                found.push(text.to_string());
            }
        }
        _ => {
            for element in children(value) {
                add_harmless_looking(element, place, found);
            }
        }
    }
}

/// Those of the `texts` that are an instance key, or that stand unmarked as an id, a name, a host or part of an ARN.
fn public_names(plan: &Plan, texts: &[&str]) -> Vec<String> {
    if texts.is_empty() {
        return Vec::new();
    }
    // All of the plan is searched, where this automaton skips ahead and `TextSearch` does not.
    let is_worth_a_search = texts.len() <= MOST_SEARCHED;
    let search = is_worth_a_search.then(|| AhoCorasick::new(texts).expect("the texts are few"));

    let changes = plan
        .changes
        .iter()
        .map(|change| (&*change.address, existing_or_planned(change)));
    let data_sources = plan
        .prior_state
        .iter()
        .filter(|stored| stored.mode == Mode::Data);
    let resources: Vec<(&str, Masked)> = changes
        .chain(data_sources.map(|stored| (&*stored.address, stored.values)))
        .collect();

    let found = map_batches(&resources, |batch| {
        let mut wanted: FxHashSet<&str> = texts.iter().copied().collect();
        let mut found = Vec::new();

        let batch = prefetch::each(batch, |(address, side)| [address, side.value.text()]);
        for (address, side) in batch {
            if wanted.is_empty() {
                break;
            }

            let may_mention_one = |text: &str| {
                let Some(search) = &search else {
                    return true;
                };
                search.find_overlapping_iter(text).any(|hit| {
                    may_be_a_name(text, hit.range()) && wanted.contains(texts[hit.pattern()])
                })
            };
            if may_mention_one(address) || may_mention_one(side.value.text()) {
                found.extend(
                    names_of(address, *side)
                        .into_iter()
                        .filter(|name| wanted.remove(name.as_str())),
                );
            }
        }
        found
    });
    found.concat()
}

/// A quick look at the JSON around a text, which spares parsing most resources.
fn may_be_a_name(json: &str, span: Range<usize>) -> bool {
    let before = &json[..span.start];
    if !json[span.end..].starts_with(['"', ':', ',', '}', '\n']) {
        return false;
    }

    let is_public = |name| PUBLIC_ATTRIBUTES.has(names::last_word(name));
    before.ends_with([':', '['])
        || before.ends_with("[\"")
        || names::name_before(before).is_some_and(is_public)
}

fn names_of(address: &str, side: Masked) -> Vec<String> {
    let mut names = Vec::new();
    for (segment, _) in path::split(address) {
        if let Segment::Key(key) = segment {
            names.push(key.into_owned());
        }
    }

    let marked = marked_attributes(side);
    let mut attributes = side.value.members();
    attributes.retain(|(name, _)| !marked.iter().any(|marked| marked == name));
    if let Some((_, metadata)) = attributes.iter().find(|(name, _)| name == "metadata") {
        attributes.extend(metadata.elements().into_iter().flat_map(Raw::members));
    }

    for (name, raw) in attributes {
        if !PUBLIC_ATTRIBUTES.has(names::last_word(&name)) {
            continue;
        }
        let value = raw.value();
        // A URL can be a webhook's, which is a secret though it is an endpoint.
        let Some(text) = value.scalar().filter(|text| !text.contains("://")) else {
            continue;
        };

        names.push(text.to_owned());
        if text.starts_with("arn:") {
            names.extend(text.split(':').map(str::to_owned));
        }
    }
    names
}

/// A change's `before`, or its `after` if the object is yet to be created.
pub fn existing_or_planned<'a>(change: &Change<'a>) -> Masked<'a> {
    if change.before.value.is_null() {
        change.after
    } else {
        change.before
    }
}
