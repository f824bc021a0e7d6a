//! Walking a resource's code and its target together, to find the gaps.
//!
//! ```text
//! code      { delay = 5,  tags = { A = "1" } }
//! target    { delay = 15, tags = { A = "1", B = "2" }, arn = "…" }
//! gaps      delay differs, tags.B is unset, arn is unset
//! ```
//!
//! Rows ask for the first two, so those get goals. Nobody asks for `arn`.

mod documents;
mod lists;
mod pairing;
mod scalars;
mod syntax;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use self::syntax::WrittenAs;
use super::gaps::{Gap, GapKind, Gaps, Request};
use super::target::{RowNumber, Target, TargetShape};
use crate::hcl::arguments;
use crate::provider::schema::Schema;
use crate::trace::Key;
use crate::trace::amendment::Site;
use crate::trace::goal::{Goal, ValueChange};
use crate::trace::node::{PartialValue, Provenance, Trace};

impl<'s> Gaps<'s> {
    /// The gaps between a resource's evaluated body and its target.
    pub fn between(body: Trace<'s>, target: &Target, schema: Schema) -> Gaps<'s> {
        let mut walk = GapWalk {
            schema,
            root: body.clone(),
            path: Vec::new(),
            syntax: WrittenAs::Blocks,
            gaps: Gaps::none(body.clone()),
        };
        walk.compare(Some(&body), &body, target);
        walk.gaps
    }
}

struct GapWalk<'s> {
    /// The schema of the part at hand.
    schema: Schema,
    /// The resource's body, or the document in it that the walk has entered.
    root: Trace<'s>,
    /// The code's keys from the root.
    path: Vec<Key>,
    syntax: WrittenAs,
    gaps: Gaps<'s>,
}

/// What the code has for one part of the target.
#[derive(Clone, Copy)]
struct CodePart<'p, 's> {
    /// Its value, unless that is left out or null.
    set: Option<&'p Trace<'s>>,
    /// Its value, or the `holder` where it is left out.
    node: &'p Trace<'s>,
    /// The block, map or list that has it, or would.
    holder: &'p Trace<'s>,
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

impl<'s> GapWalk<'s> {
    /// Compares one part with its target. `written` is nothing if the code leaves the part out of `holder`.
    fn compare(&mut self, written: Option<&Trace<'s>>, holder: &Trace<'s>, target: &Target) {
        if let Some(written) = written
            && target.row.is_some()
        {
            self.gaps
                .given
                .insert(target.numbers.start, written.clone());
        }

        let part = CodePart {
            set: written.filter(|written| !written.is_null()),
            node: written.unwrap_or(holder),
            holder,
        };
        if part.set.is_none() && self.is_providers_part_of_new_value(target) {
            return;
        }

        match &target.shape {
            TargetShape::Scalar { value, planned } => {
                self.scalar(part, target, value, planned.as_ref())
            }
            TargetShape::Document(document) => self.document(part, target, document),
            TargetShape::Map(members) => self.map(part, target, members),
            TargetShape::List(list) => self.list(part, target, list),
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
        let outer_schema = self.schema;
        let outer_syntax = self.syntax;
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
        self.schema = outer_schema;
        self.syntax = outer_syntax;
    }

    /// Whether the part is one that the provider fills in, inside a value that a row adds.
    fn is_providers_part_of_new_value(&self, target: &Target) -> bool {
        let Some(Key::Name(name)) = self.path.last() else {
            return false;
        };
        let is_known = self.schema.is_known();
        target.row.is_some() && is_known && arguments::is_providers_own(name, self.schema)
    }

    /// Adds a gap. `detail` tells apart several gaps of one kind in one part.
    fn add(
        &mut self,
        kind: GapKind,
        detail: u64,
        node: &Trace<'s>,
        target: &Target,
        request: Option<Request<'s>>,
    ) {
        let kind_of_place = if kind == GapKind::Unset {
            GapKind::Differs
        } else {
            kind
        };
        let place = hash((target.numbers.start, kind_of_place, detail));
        let wrong_value =
            matches!(kind, GapKind::Differs | GapKind::Extra).then(|| node.fingerprint());

        self.gaps.open.push(Gap {
            kind,
            numbers: target.numbers.clone(),
            place,
            state: hash((place, wrong_value)),
            node: node.clone(),
            request,
        });
    }

    /// The request of these rows, whose `goals` are for the part at hand. Nothing, if no row asks.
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
            uses_blocks: self.syntax == WrittenAs::Blocks,
            ..Request::new(rows.to_vec(), self.root.clone(), goals)
        })
    }

    fn map(&mut self, part: CodePart<'_, 's>, target: &Target, members: &[(String, Target)]) {
        let CodePart { set, node, .. } = part;
        match set.map(|map| &map.shape) {
            Some(PartialValue::Map(_)) => {}
            // A block that cannot repeat is an object in the plan.
            Some(PartialValue::List(blocks))
                if blocks.len() == 1 && (self.schema.is_block() || is_block(&blocks[0])) =>
            {
                return self.compare_child(Key::Index(0), node, target);
            }
            Some(PartialValue::OpenMap(_) | PartialValue::Opaque) => {
                self.add(GapKind::Unknown, unknown_parts(node), node, target, None);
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

        if let Some(map) = set {
            self.extra_members(map, target, members);
        }
    }

    /// Adds a gap for each member that the code's map has and the target has not.
    fn extra_members(&mut self, map: &Trace<'s>, target: &Target, members: &[(String, Target)]) {
        for (name, extra) in map.members().into_iter().flatten() {
            let is_in_target = members
                .binary_search_by(|(own, _)| (**own).cmp(name))
                .is_ok();
            if is_in_target || (extra.is_null() && !is_new_null_key(map, extra)) {
                continue;
            }

            let request = self.request(target.row.as_slice(), || {
                vec![Goal::here(ValueChange::Remove).under(&[Key::name(name)])]
            });
            self.add(GapKind::Extra, hash(name), extra, target, request);
        }
    }

    /// Adds the gap of a value that is not the collection which the target is, or is not known to be.
    fn of_another_shape(&mut self, node: &Trace<'s>, target: &Target) {
        let request = self.request(&target.rows, || match target.row {
            Some(_) => vec![Goal::set(arguments::as_argument(
                &target.value(),
                self.schema,
            ))],
            None => Vec::new(),
        });
        self.add(GapKind::Differs, 0, node, target, request);
    }
}

/// Whether a null `member` is a key that an amendment gives to every instance of a map. To a block a
/// null is as good as nothing, but `{ a = 1, b = null }` is another value than `{ a = 1 }`.
fn is_new_null_key(map: &Trace, member: &Trace) -> bool {
    let Provenance::Amended(site, _) = &member.definition().provenance else {
        return false;
    };
    !is_block(map)
        && matches!(
            **site,
            Site::Forwarded { .. } | Site::ByKey { .. } | Site::TypeAttribute { .. }
        )
}

fn is_block(node: &Trace) -> bool {
    matches!(node.provenance, Provenance::Body(..))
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
