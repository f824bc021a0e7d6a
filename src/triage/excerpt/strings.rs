//! Finding the differences inside strings that have structure.
//!
//! Three strings are opened in the first way that fits them all: as base64, as documents, or as
//! lines. A string inside a document is opened in turn, so that a change to the YAML in a JSON string
//! is found by its key too.

use super::hunks::{Hunk, HunkSearch, Weight};
use super::keys::text_of;
use super::trail::Trail;
use super::{keys, lines};
use crate::document::{self, DocumentFormat, DocumentValue};
use crate::model::value::HIDDEN;
use crate::model::{Sides, Value};
use crate::secrets::numbered::without_numbers;

/// Strings inside strings are opened this deep. The search for secrets goes deeper.
const NESTING: u8 = 4;

/// Finds the differences inside three strings, the weightiest first and then from the top down.
///
/// There are none unless the values are documents, base64 of a text, or texts of several lines.
pub fn hunks(values: Sides<&Value>) -> Vec<Hunk> {
    let Some(texts) = comparable_texts(values) else {
        return Vec::new();
    };

    let mut search = HunkSearch {
        trail: Trail::default(),
        found: Vec::new(),
        depth: 0,
        budget: document::unpacking_budget(texts.live) * texts.each().len(),
    };
    in_texts(&mut search, texts);

    let mut hunks = search.found;
    if *values.planned == Value::Unknown {
        for hunk in &mut hunks {
            hunk.values.planned = Value::Unknown;
        }
    }
    hunks.sort_by_key(|hunk| hunk.weight);
    hunks
}

/// Finds the [`hunks`] of values whose secrets are numbered, so that one secret for another is a hunk.
pub fn hunks_among_secrets(numbered: Sides<&Value>) -> Vec<Hunk> {
    let mut hunks = hunks(numbered);

    for hunk in &mut hunks {
        hunk.place = without_numbers(&hunk.place);
        hunk.path = without_numbers(&hunk.path);
        for value in hunk.values.each_mut() {
            *value = unnumbered(value);
        }
    }
    hunks
}

fn unnumbered(value: &Value) -> Value<'static> {
    match value {
        Value::String(text) => match without_numbers(text) {
            text if text == HIDDEN => Value::Hidden,
            text => Value::string(text),
        },
        Value::List(elements) => Value::List(elements.iter().map(unnumbered).collect()),
        Value::Map(members) => {
            let members = members
                .iter()
                .map(|(key, member)| (without_numbers(key).into(), unnumbered(member)));
            Value::Map(members.collect())
        }
        other => other.clone().into_owned(),
    }
}

/// Gives a text for each side, unless a whole value comes or goes, which no part would show.
fn comparable_texts<'v>(values: Sides<&'v Value>) -> Option<Sides<&'v str>> {
    let live = text_of(values.live)?;

    // A side with no text would make every part differ, so it borrows live's.
    let state = match values.state {
        state if state.is_empty() => live,
        state => text_of(state)?,
    };
    let planned = match values.planned {
        Value::Unknown => live,
        planned => text_of(planned)?,
    };

    (state != live || planned != live).then_some(Sides {
        state,
        live,
        planned,
    })
}

/// Adds the hunks of three texts, if they have parts.
fn in_texts(search: &mut HunkSearch, texts: Sides<&str>) {
    if search.depth == NESTING {
        return;
    }

    search.depth += 1;
    if let Some(bodies) = texts.try_map(|text| document::body(text, &mut search.budget)) {
        in_bodies(search, bodies);
    } else if let Some(documents) = Documents::of(texts) {
        in_documents(search, texts, documents.sides());
    } else {
        lines::compare(search, texts);
    }
    search.depth -= 1;
}

/// The documents in three texts. One that is the same as live is not read again.
struct Documents<'t> {
    state: Option<DocumentValue<'t>>,
    live: DocumentValue<'t>,
    planned: Option<DocumentValue<'t>>,
}

impl<'t> Documents<'t> {
    fn of(texts: Sides<&'t str>) -> Option<Documents<'t>> {
        let mut documents = Documents {
            state: None,
            live: document::contents(texts.live)?,
            planned: None,
        };

        if texts.state != texts.live {
            documents.state = Some(document::contents(texts.state)?);
        }
        if texts.planned != texts.live {
            documents.planned = Some(document::contents(texts.planned)?);
        }
        Some(documents)
    }

    fn sides(&self) -> Sides<&DocumentValue<'t>> {
        Sides {
            state: self.state.as_ref().unwrap_or(&self.live),
            live: &self.live,
            planned: self.planned.as_ref().unwrap_or(&self.live),
        }
    }
}

fn in_bodies(search: &mut HunkSearch, bodies: Sides<String>) {
    if bodies.state == bodies.live && bodies.planned == bodies.live {
        return;
    }

    let earlier = search.found.len();
    search.trail.push_remark("decoded");
    in_texts(search, bodies.as_ref().map(String::as_str));

    if search.found.len() == earlier {
        let values = bodies.map(Value::string);
        let weight = Weight::of(values.as_ref(), keys::weigh);
        search.add(values, weight);
    }
    search.trail.pop();
}

fn in_documents(search: &mut HunkSearch, texts: Sides<&str>, documents: Sides<&DocumentValue>) {
    let formats = documents.each().map(|document| document.format);
    let is_json = formats.iter().all(|format| *format == DocumentFormat::Json);
    let is_xml = formats.iter().all(|format| *format == DocumentFormat::Xml);
    if !is_xml && formats.contains(&DocumentFormat::Xml) {
        return lines::compare(search, texts);
    }

    let earlier = search.found.len();
    keys::compare(
        search,
        documents.map(|document| &document.value),
        is_xml,
        in_texts,
    );
    lines::compare_comments(search, documents.map(|document| &document.comments[..]));

    let mut own = search.found.split_off(earlier);
    if is_json && own.iter().any(|hunk| !hunk.weight.is_trivial()) {
        // APIs pad JSON with empty members by the dozen. In a file, somebody wrote them.
        own.retain(|hunk| hunk.weight != Weight::Empty);
    }
    if own.is_empty() && !is_json {
        lines::compare(search, texts);
    }
    search.found.extend(own);
}
