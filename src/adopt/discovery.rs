//! Finding the parts of the objects that are being adopted.
//!
//! A part whose id is its parent's is tried in the very plan that reads the parent. The others wait
//! for the parent's values, or for a data source that lists them.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::candidate::{CandidateSource, ImportCandidate, SCRATCH_PREFIX};
use super::defaults::Defaults;
use super::fields;
use super::trial_plan::TrialPlan;
use crate::hcl::write;
use crate::model::value::HIDDEN;
use crate::model::{Value, text};
use crate::provider::discovery::{FindablePart, HowToFind, PARTS, PartFinder};
use crate::provider::objects::template;
use crate::provider::schema::Schemas;
use crate::unmanaged::Import;

/// A data source that is asked for one object's parts.
pub struct PartsQuery {
    pub parent: usize,
    pub finder: &'static PartFinder,
    pub address: String,
    pub code: String,
    /// What it lists, or why it could not.
    pub answer: Option<Result<Value<'static>, String>>,
}

#[derive(Default)]
pub struct Discovery {
    pub queries: Vec<PartsQuery>,
    /// By the parent's position and the data source, the query's position.
    asked: FxHashMap<(usize, &'static str), usize>,
    /// The parent's position, the type and the import id of each part so far.
    seen: FxHashSet<(usize, &'static str, String)>,
    /// The parent's position and the type of each part whose import id would hold a secret.
    pub with_secret_ids: BTreeSet<(usize, &'static str)>,
}

impl Discovery {
    /// Adds the parts that can be named by now.
    pub fn extend(
        &mut self,
        candidates: &mut Vec<ImportCandidate>,
        schemas: &Schemas,
        defaults: &Defaults,
    ) {
        for position in 0..candidates.len() {
            let parent = &candidates[position];
            if !parent.is_alive() || !matches!(parent.source, CandidateSource::Listed) {
                continue;
            }

            let mut found = Vec::new();
            for part in PARTS.iter().filter(|part| part.parent == parent.kind) {
                let ids = self.ids(position, parent, part, defaults);
                found.extend(ids.into_iter().map(|id| (part, id)));
            }

            for (part, id) in found {
                if id.contains(HIDDEN) {
                    self.with_secret_ids.insert((position, part.kind));
                } else if self.seen.insert((position, part.kind, id.clone())) {
                    candidates.push(ImportCandidate::new(
                        part.kind,
                        schemas.resource(part.kind),
                        CandidateSource::Part(position, part),
                        Import::Id(id),
                        candidates.len(),
                    ));
                }
            }
        }
    }

    /// Keeps what the data sources of a plan list.
    pub fn take_answers(&mut self, plan: &TrialPlan) {
        for query in &mut self.queries {
            if let Some(values) = plan.live(&query.address, &query.address) {
                query.answer = Some(Ok(values.get(query.finder.list).clone()));
            }
        }
    }

    /// The import ids of one parent's parts of one kind, as far as they are known by now.
    fn ids(
        &mut self,
        position: usize,
        parent: &ImportCandidate,
        part: &FindablePart,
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

        let mut ids = Vec::new();
        for element in elements {
            if !is_built_in(part, values, element) {
                ids.extend(part.ids.iter().find_map(|id| fill(id, values, element)));
            }
        }
        ids
    }

    /// What the finder lists, once a plan has asked it.
    fn ask(
        &mut self,
        parent: usize,
        finder: &'static PartFinder,
        values: &Value,
    ) -> &[Value<'static>] {
        let Some(id) = values.get("id").as_str() else {
            return &[];
        };

        let position = *self
            .asked
            .entry((parent, finder.source))
            .or_insert_with(|| {
                let name = format!("{SCRATCH_PREFIX}{parent}");
                let body = finder.body.replace("ID", &text::hcl_string(id));
                let body = write::indented(&body, "  ");

                self.queries.push(PartsQuery {
                    parent,
                    finder,
                    address: format!("data.{}.{name}", finder.source),
                    code: format!("data \"{}\" \"{name}\" {{\n{body}\n}}\n", finder.source),
                    answer: None,
                });
                self.queries.len() - 1
            });

        match &self.queries[position].answer {
            Some(Ok(list)) => list.elements(),
            _ => &[],
        }
    }
}

/// What is assumed of a parent that no plan has read: that its import id is its `id`.
///
/// Where that turns out wrong, the parts are tried again with the real one.
fn values_before_reading(parent: &ImportCandidate) -> Value<'static> {
    let id = match &parent.import {
        Import::Id(id) => Value::string(id.clone()),
        Import::Identity(identity) => identity.get("id").clone(),
    };
    Value::map(vec![("id".into(), id)])
}

/// Whether a parent has more than the default at a path such as `grant.1`.
fn has_setting(parent: &ImportCandidate, path: &str, defaults: &Defaults) -> bool {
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

/// Whether an element stands for a part that the platform made, such as a zone's SOA record.
fn is_built_in(part: &FindablePart, parent: &Value, element: &Value) -> bool {
    part.built_in.iter().any(|(left, right)| {
        let left = fill(left, parent, element);
        left.is_some() && left == fill(right, parent, element)
    })
}

/// Fills in a template of a part, unless a value that it needs is empty.
fn fill(text: &'static str, parent: &Value, element: &Value) -> Option<String> {
    let filled = template::fill(text, |hole| {
        let value = match hole.strip_prefix('.') {
            Some("") => element,
            Some(member) => element.get(member),
            None => parent.get(hole),
        };

        match value {
            Value::Hidden => Ok(HIDDEN),
            _ => value.scalar().filter(|text| !text.is_empty()).ok_or(()),
        }
    });
    filled.ok()
}

/// Whether a part that was only guessed at may turn out not to exist.
pub fn may_be_missing(part: &FindablePart) -> bool {
    match part.search {
        HowToFind::Import | HowToFind::ImportUnlessDefault => true,
        HowToFind::When(_) | HowToFind::Each(_) => false,
        HowToFind::Ask(_) => PARTS
            .iter()
            .any(|other| other.search == part.search && other.kind != part.kind),
    }
}

/// Whether a candidate is a part that every such parent has, and has nothing but default values.
pub fn is_only_defaults(candidate: &ImportCandidate, defaults: &Defaults) -> bool {
    let CandidateSource::Part(_, part) = candidate.source else {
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
