//! Walking a resource's code and its target together, to find the gaps.

mod lists;
mod syntax;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use rustc_hash::FxHashMap;

use self::syntax::Syntax;
use super::gaps::{Gap, Gaps, Kind, Request};
use super::spelling::spellings;
use super::target::{Document, RowNumber, Shape, Target};
use crate::diff::respelling;
use crate::hcl::arguments;
use crate::model::Value;
use crate::provider::schema::Schema;
use crate::trace::Key;
use crate::trace::goal::{Goal, ValueChange};
use crate::trace::node::{PartialValue, Provenance, Trace};
use crate::trace::suggest::typed_like;
use crate::trace::{agrees, holes_in};

impl<'s> Gaps<'s> {
    pub fn between(body: Trace<'s>, target: &Target, schema: Schema) -> Gaps<'s> {
        let mut walk = Walk {
            schema,
            root: body.clone(),
            path: Vec::new(),
            syntax: Syntax::Blocks,
            gaps: Gaps {
                body: body.clone(),
                open: Vec::new(),
                given: FxHashMap::default(),
            },
        };
        walk.compare(Some(&body), &body, target);
        walk.gaps
    }
}

struct Walk<'s> {
    /// That of the part at hand.
    schema: Schema,
    root: Trace<'s>,
    /// The code's keys from the root.
    path: Vec<Key>,
    syntax: Syntax,
    gaps: Gaps<'s>,
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

impl<'s> Walk<'s> {
    /// `written` is nothing if the code leaves the part out of `holder`.
    fn compare(&mut self, written: Option<&Trace<'s>>, holder: &Trace<'s>, target: &Target) {
        if let (Some(written), Some(_)) = (written, target.row) {
            self.gaps
                .given
                .insert(target.numbers.start, written.clone());
        }

        let node = written.unwrap_or(holder);
        let set = written.filter(|written| !written.is_null());
        if set.is_none() && self.is_providers_part_of_new_value(target) {
            return;
        }

        match &target.shape {
            Shape::Scalar { value, planned } => {
                self.scalar(set, node, holder, target, value, planned.as_ref())
            }
            Shape::Document(document) => self.document(set, node, target, document),
            Shape::Map(members) => self.map(set, node, target, members),
            Shape::List(list) => self.list(set, node, target, list),
        }
    }

    fn compare_child(&mut self, key: Key, parent: &Trace<'s>, target: &Target) {
        self.descend(parent.child(&key), key.clone(), parent, target);
    }

    /// Compares the part under `key` of `holder`, which is `child` if the code has it.
    fn descend(
        &mut self,
        child: Option<&Trace<'s>>,
        key: Key,
        holder: &Trace<'s>,
        target: &Target,
    ) {
        let outer = (self.schema, self.syntax);
        match &key {
            Key::Name(name) => {
                self.schema = self.schema.get(name);
                self.syntax = self.syntax.of_member(self.schema, child, target);
            }
            Key::Index(_) => self.schema = self.schema.element(),
        }

        self.path.push(key);
        self.compare(child, holder, target);
        self.path.pop();
        (self.schema, self.syntax) = outer;
    }

    fn is_providers_part_of_new_value(&self, target: &Target) -> bool {
        let Some(Key::Name(name)) = self.path.last() else {
            return false;
        };
        let is_known = self.schema.is_known();
        target.row.is_some() && is_known && arguments::is_providers_own(name, self.schema)
    }

    /// `detail` tells apart several gaps of one kind in one part.
    fn add(
        &mut self,
        kind: Kind,
        detail: u64,
        node: &Trace<'s>,
        target: &Target,
        request: Option<Request<'s>>,
    ) {
        let kind_of_place = if kind == Kind::Unset {
            Kind::Differs
        } else {
            kind
        };
        let place = hash((target.numbers.start, kind_of_place, detail));
        let wrong_value = matches!(kind, Kind::Differs | Kind::Extra).then(|| node.fingerprint());

        self.gaps.open.push(Gap {
            kind,
            numbers: target.numbers.clone(),
            place,
            state: hash((place, wrong_value)),
            node: node.clone(),
            request,
        });
    }

    /// Nothing if no row asks.
    fn request(
        &self,
        rows: &[RowNumber],
        goals: impl FnOnce() -> Vec<Goal>,
    ) -> Option<Request<'s>> {
        if rows.is_empty() {
            return None;
        }

        let goals = goals().iter().map(|goal| goal.under(&self.path)).collect();
        Some(Request {
            uses_blocks: self.syntax == Syntax::Blocks,
            ..Request::new(rows.to_vec(), self.root.clone(), goals)
        })
    }

    fn scalar(
        &mut self,
        set: Option<&Trace<'s>>,
        node: &Trace<'s>,
        holder: &Trace<'s>,
        target: &Target,
        value: &Value<'static>,
        planned: Option<&Value<'static>>,
    ) {
        let is_in_new_block =
            target.row.is_some() && planned.is_none() && self.syntax == Syntax::Blocks;
        let is_met = match set {
            // An argument that is there and null can be set, whatever its name.
            None if is_in_new_block && node.is_null() && value.as_str().is_some() => {
                value.is_empty()
            }
            None if is_in_new_block => self.is_left_out_of_blocks(value),
            None => value.is_null_or_absent(),
            Some(_) if value.is_null_or_absent() && target.row.is_some() => {
                node.is_empty() || (is_in_new_block && node.scalar().is_some_and(Value::is_zero))
            }
            Some(_)
                if self.syntax == Syntax::Document
                    && node.elements().is_some()
                    && value.scalar().is_some() =>
            {
                return self.list_for_one(node, target, value);
            }
            Some(_) => gives(node, value, planned),
        };
        if is_met {
            return;
        }

        let mut request = self.request(&target.rows, || vec![scalar_goal(node, value, planned)]);
        if let Some(request) = &mut request {
            request.is_optional = is_in_new_block && (set.is_none() || !node.is_known());
            request.is_stale =
                set.is_some() && planned.is_some_and(|planned| !agrees(node, planned));
            request.planned_text = planned.and_then(Value::as_str).map(str::to_owned);

            if let (Some(Key::Name(key)), false) = (self.path.last(), is_block(holder)) {
                request.entry = Some(key.clone());
            }
        }
        let kind = if set.is_some() {
            Kind::Differs
        } else {
            Kind::Unset
        };
        self.add(kind, 0, node, target, request);
    }

    fn is_left_out_of_blocks(&self, value: &Value<'static>) -> bool {
        let Some(Key::Name(name)) = self.path.last() else {
            return value.is_empty();
        };
        arguments::is_left_out(name, value, self.schema)
    }

    /// A policy may have `"x"` where the code has `["x"]`.
    fn list_for_one(&mut self, list: &Trace<'s>, target: &Target, value: &Value<'static>) {
        if !matches!(list.elements(), Some([only]) if gives(only, value, None)) {
            let request = self.request(&target.rows, || {
                vec![Goal::set(Value::List(vec![value.clone()]))]
            });
            self.add(Kind::Differs, 0, list, target, request);
        }
    }

    fn document(
        &mut self,
        set: Option<&Trace<'s>>,
        node: &Trace<'s>,
        target: &Target,
        document: &Document,
    ) {
        if let Some(content) = set.and_then(|text| text.document()) {
            let root = std::mem::replace(&mut self.root, content.clone());
            let path = std::mem::take(&mut self.path);
            let syntax = std::mem::replace(&mut self.syntax, Syntax::Document);
            let schema = std::mem::take(&mut self.schema);
            self.compare(Some(content), content, &document.content);
            (self.root, self.path, self.syntax, self.schema) = (root, path, syntax, schema);
            return;
        }

        let text = set.and_then(|text| text.scalar());
        let is_same_document =
            text.is_some_and(|text| respelling::how(text, &document.live).is_some());
        if is_same_document || gives(node, &document.live, Some(&document.planned)) {
            return;
        }

        // In a template, each difference may be in another interpolation, or in the text that all instances share.
        let written = text.and_then(Value::as_str).unwrap_or_default();
        let mut steps = Vec::new();
        if let Provenance::Template { .. } = node.definition().provenance {
            let numbered = document.replacements.iter().zip(1..);
            steps.extend(
                numbered.filter_map(|(one, number)| Some((number, vec![one.made_in(written)?]))),
            );
        }
        let whole = spellings(
            document.live.as_str().unwrap_or_default(),
            written,
            &document.replacements,
        );
        steps.push((0, whole));

        for (number, texts) in steps {
            let goals = texts.into_iter().map(|text| Goal::set(Value::string(text)));
            let mut request = self.request(&target.rows, || goals.collect());
            if let Some(request) = &mut request {
                request.planned_text = document.planned.as_str().map(str::to_owned);
            }
            self.add(Kind::Differs, number, node, target, request);
        }
    }

    fn map(
        &mut self,
        set: Option<&Trace<'s>>,
        node: &Trace<'s>,
        target: &Target,
        members: &[(String, Target)],
    ) {
        match set.map(|map| &map.shape) {
            Some(PartialValue::Map(_)) => {}
            // A block that cannot repeat is an object in the plan.
            Some(PartialValue::List(blocks))
                if blocks.len() == 1 && (self.schema.is_block() || is_block(&blocks[0])) =>
            {
                return self.compare_child(Key::Index(0), node, target);
            }
            Some(PartialValue::OpenMap(_) | PartialValue::Opaque) => {
                self.add(Kind::Unknown, unknown_parts(node), node, target, None);
            }
            Some(_) if !node.is_empty() => return self.of_another_shape(node, target),
            None if self.schema.is_block() && !target.rows.is_empty() => {
                return self.missing_single_block(node, target);
            }
            _ => {}
        }

        for (name, member) in members {
            let key = Key::name(name);
            self.descend(set.and_then(|map| map.child(&key)), key, node, member);
        }

        for (name, extra) in set.and_then(|map| map.members()).into_iter().flatten() {
            let is_known = members
                .binary_search_by(|(own, _)| (**own).cmp(name))
                .is_ok();
            if !is_known && !extra.is_null() {
                let remove = || vec![Goal::here(ValueChange::Remove).under(&[Key::name(name)])];
                self.add(
                    Kind::Extra,
                    hash(name),
                    extra,
                    target,
                    self.request(target.row.as_slice(), remove),
                );
            }
        }
    }

    fn of_another_shape(&mut self, node: &Trace<'s>, target: &Target) {
        let request = self.request(&target.rows, || match target.row {
            Some(_) => vec![Goal::set(arguments::as_argument(
                &target.value(),
                self.schema,
            ))],
            None => Vec::new(),
        });
        self.add(Kind::Differs, 0, node, target, request);
    }
}

fn is_block(node: &Trace) -> bool {
    matches!(node.provenance, Provenance::Body(..))
}

/// Whether the code gives this scalar. `planned` is there if a row asks for it.
fn gives(node: &Trace, value: &Value, planned: Option<&Value>) -> bool {
    match (&node.shape, &node.definition().provenance) {
        // Terraform converts between the types of scalars, unless the type is all that differs.
        (PartialValue::Scalar(own), _)
            if planned.is_some_and(|planned| planned.scalar() == value.scalar()) =>
        {
            own == value
        }
        (PartialValue::Scalar(own), _) if own.scalar() == value.scalar() => true,
        // The provider spells a policy document in its own way.
        (PartialValue::Scalar(own), Provenance::Encoded(None, _)) => {
            respelling::how(own, value).is_some()
        }
        // The interpolations have not changed, so the texts around them have, and now fit only the live value.
        (PartialValue::Opaque, Provenance::Template { texts, holes }) => {
            let fits = |text: Option<&str>| {
                text.is_some_and(|text| holes_in(texts, holes, text).is_some())
            };
            fits(value.as_str()) && planned.is_some_and(|planned| !fits(planned.as_str()))
        }
        _ => false,
    }
}

fn scalar_goal(node: &Trace, value: &Value<'static>, planned: Option<&Value>) -> Goal {
    let keeps_its_type = planned
        .is_some_and(|planned| std::mem::discriminant(planned) == std::mem::discriminant(value));

    match value {
        Value::Absent => Goal::here(ValueChange::Remove),
        _ if keeps_its_type => Goal::set(typed_like(node, value)),
        _ => Goal::set(value.clone()),
    }
}

/// A fingerprint of what keeps a map from being known, which `merge` with a known map leaves as it is.
fn unknown_parts(map: &Trace) -> u64 {
    let definition = map.definition();
    match (&definition.provenance, &definition.shape) {
        (Provenance::Call("merge", maps), PartialValue::OpenMap(_)) => maps
            .iter()
            .filter(|map| !map.is_known())
            .map(unknown_parts)
            .fold(0, u64::wrapping_add),
        _ => definition.fingerprint(),
    }
}
