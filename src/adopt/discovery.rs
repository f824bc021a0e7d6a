//! Finding the parts of the objects that are being adopted.
//!
//! A part whose id is its parent's is tried in the very plan that reads the parent. The others wait
//! for the parent's values, or for a data source that lists them.

use rustc_hash::FxHashSet;

use super::candidate::{Candidate, Source};
use super::defaults::Defaults;
use super::fields;
use crate::hcl::write;
use crate::model::value::HIDDEN;
use crate::model::{Value, text};
use crate::provider::discovery::{Finder, HowToFind, PARTS, Part};
use crate::provider::schema::Schemas;
use crate::unmanaged::Import;

/// A data source that is asked for one object's parts.
pub struct Question {
    pub parent: usize,
    pub finder: &'static Finder,
    pub address: String,
    pub code: String,
    /// What it lists, or why it could not.
    pub answer: Option<Result<Value<'static>, String>>,
}

#[derive(Default)]
pub struct Discovery {
    pub questions: Vec<Question>,
    /// By the parent's position and the data source, the question's position.
    asked: rustc_hash::FxHashMap<(usize, &'static str), usize>,
    /// The type and import id of each part so far.
    seen: FxHashSet<(&'static str, String)>,
    /// Parts whose import id would hold a secret, by their parent's position.
    pub unspeakable: FxHashSet<(usize, &'static str)>,
}

impl Discovery {
    /// Adds the parts that can be named by now.
    pub fn extend(
        &mut self,
        candidates: &mut Vec<Candidate>,
        schemas: &Schemas,
        defaults: &Defaults,
    ) {
        for position in 0..candidates.len() {
            let parent = &candidates[position];
            if !parent.is_alive() || !matches!(parent.source, Source::Listed) {
                continue;
            }

            let mut found = Vec::new();
            for part in PARTS.iter().filter(|part| part.parent == parent.kind) {
                let ids = self.ids(position, parent, part, defaults);
                found.extend(ids.into_iter().map(|id| (part, id)));
            }

            for (part, id) in found {
                if id.contains(HIDDEN) {
                    self.unspeakable.insert((position, part.kind));
                } else if self.seen.insert((part.kind, id.clone())) {
                    candidates.push(Candidate::new(
                        part.kind,
                        schemas.resource(part.kind),
                        Source::Part(position, part),
                        Import::Id(id),
                        candidates.len(),
                    ));
                }
            }
        }
    }

    fn ids(
        &mut self,
        position: usize,
        parent: &Candidate,
        part: &Part,
        defaults: &Defaults,
    ) -> Vec<String> {
        let unread = values_before_reading(parent);
        let values = if parent.is_read() {
            &parent.live
        } else {
            &unread
        };
        let alone = std::slice::from_ref(&Value::Absent);

        let elements = match part.search {
            HowToFind::Import | HowToFind::ImportUnlessDefault => alone,
            HowToFind::When(path) if has_setting(parent, path, defaults) => alone,
            HowToFind::When(_) => &[],
            HowToFind::Each(attribute) => values.get(attribute).elements(),
            HowToFind::Ask(finder) => self.ask(position, finder, values),
        };

        let is_built_in = |element: &&Value| {
            part.built_in.iter().any(|(a, b)| {
                fill(a, values, element).is_some_and(|a| Some(a) == fill(b, values, element))
            })
        };
        let own = elements.iter().filter(|element| !is_built_in(element));
        own.filter_map(|element| part.ids.iter().find_map(|id| fill(id, values, element)))
            .collect()
    }

    /// What the finder lists, once a plan has asked it.
    fn ask(&mut self, parent: usize, finder: &'static Finder, values: &Value) -> &[Value<'static>] {
        let Some(id) = values.get("id").as_str() else {
            return &[];
        };

        let position = *self
            .asked
            .entry((parent, finder.source))
            .or_insert_with(|| {
                let name = format!("tftriage_{parent}");
                let body = finder.body.replace("ID", &text::hcl_string(id));
                let body = write::indented(&body, "  ");

                self.questions.push(Question {
                    parent,
                    finder,
                    address: format!("data.{}.{name}", finder.source),
                    code: format!("data \"{}\" \"{name}\" {{\n{body}\n}}\n", finder.source),
                    answer: None,
                });
                self.questions.len() - 1
            });

        match &self.questions[position].answer {
            Some(Ok(list)) => list.elements(),
            _ => &[],
        }
    }
}

/// The import id is nearly always the `id`. Where it is not, the parts are tried again with the real one.
fn values_before_reading(parent: &Candidate) -> Value<'static> {
    let id = match &parent.import {
        Import::Id(id) => Value::string(id.clone()),
        Import::Identity(identity) => identity.get("id").clone(),
    };
    Value::map(vec![("id".into(), id)])
}

fn has_setting(parent: &Candidate, path: &str, defaults: &Defaults) -> bool {
    let value = path
        .split('.')
        .fold(&parent.live, |value, step| match step.parse() {
            Ok(index) => value.at(Some(index)),
            Err(_) => value.get(step),
        });

    let field = fields::root(path);
    let schema = parent.schema.get(field);
    !defaults.says_nothing(&parent.kind, &parent.live, field, schema, value)
}

/// Nothing, if a value that the template needs is empty.
fn fill(template: &str, parent: &Value, element: &Value) -> Option<String> {
    let mut stretches = template.split('{');
    let mut filled = stretches.next()?.to_owned();

    for stretch in stretches {
        let (hole, after) = stretch.split_once('}')?;
        let value = match hole.strip_prefix('.') {
            Some("") => element,
            Some(member) => element.get(member),
            None => parent.get(hole),
        };

        filled += match value {
            Value::Hidden => HIDDEN,
            _ => value.scalar().filter(|text| !text.is_empty())?,
        };
        filled += after;
    }
    Some(filled)
}

/// Whether a part that was only guessed at may turn out not to exist.
pub fn may_be_missing(part: &Part) -> bool {
    match part.search {
        HowToFind::Import | HowToFind::ImportUnlessDefault => true,
        HowToFind::When(_) | HowToFind::Each(_) => false,
        HowToFind::Ask(_) => PARTS
            .iter()
            .any(|other| other.search == part.search && other.kind != part.kind),
    }
}

/// Whether a part that every such object has says nothing but whose it is.
pub fn is_only_defaults(candidate: &Candidate, defaults: &Defaults) -> bool {
    let Source::Part(_, part) = candidate.source else {
        return false;
    };
    let says_nothing = |name: &str, value: &Value| {
        let schema = candidate.schema.get(name);
        ["id", "region", part.key[0]].contains(&name)
            || defaults.says_nothing(&candidate.kind, &candidate.live, name, schema, value)
    };

    let mut members = candidate.live.members().iter();
    part.search == HowToFind::ImportUnlessDefault
        && members.all(|(name, value)| says_nothing(name, value))
}
