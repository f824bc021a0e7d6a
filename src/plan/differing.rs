//! Parsing only the top-level attributes that can differ between a resource's three values.
//!
//! Of its dozens of attributes one or two change, and comparing their JSON text finds those for
//! much less than parsing all.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::masks::{apply_sensitive, apply_unknown, marking_members};
use super::{Masked, Resource};
use crate::model::json::{Member, Piece};
use crate::model::{Sides, Value};

/// The attributes of a resource that can differ. A side that is `None` is the same as live.
pub struct Differing<'a> {
    pub state: Option<Value<'a>>,
    pub live: Value<'a>,
    pub planned: Option<Value<'a>>,
}

/// Names the attributes that must be read along with a given one.
type Companions = fn(&str) -> &'static [&'static str];

impl<'a> Differing<'a> {
    pub fn of(resource: &Resource<'_, 'a>, companions: Companions) -> Differing<'a> {
        let Sides {
            state,
            live,
            planned,
        } = resource.sides;
        let has_unknowns = resource.unknown.may_mark();
        let planned_marks_differ = marks_differ(planned, live);

        // A side that is the same as live need not even be split into attributes.
        let live_attributes = live.value.members();
        let mut state_pieces = None;
        if state.value != live.value || marks_differ(state, live) {
            state_pieces = Some(state.value.against(live.value, &live_attributes));
        }
        let mut planned_pieces = None;
        if has_unknowns || planned_marks_differ || planned.value != live.value {
            planned_pieces = Some(planned.value.against(live.value, &live_attributes));
        }

        // An attribute can differ in its text, by being unknown, or in its sensitivity.
        let mut wanted = Names::default();
        for pieces in [&state_pieces, &planned_pieces].into_iter().flatten() {
            wanted.add_unshared(pieces, &live_attributes);
        }
        let unknown = marking_members(resource.unknown, |_| true);
        for (name, _) in unknown.members() {
            wanted.0.insert(name.clone());
        }
        if planned_marks_differ {
            let live_masks = live.sensitive.members();
            let pieces = planned.sensitive.against(live.sensitive, &live_masks);
            wanted.add_unshared(&pieces, &live_masks);
        }
        wanted.add_companions(companions);

        let parsed = Parsed::of(live_attributes, &wanted);
        let mut differing = Differing {
            state: state_pieces.map(|pieces| parsed.with_own(pieces)),
            planned: planned_pieces.map(|pieces| parsed.with_own(pieces)),
            live: Value::map(parsed.attributes),
        };

        if let Some(planned) = &mut differing.planned {
            apply_unknown(planned, &unknown);
        }
        differing.mark_secrets(resource, &wanted);
        differing
    }

    /// Applies every other entry's sensitivity mask to all sides, and then each side's own.
    fn mark_secrets(&mut self, resource: &Resource, wanted: &Names) {
        let parse = |mask| marking_members(mask, |name| wanted.0.contains(name));
        let others: Vec<Value> = resource.other_masks.iter().copied().map(parse).collect();
        let masks = resource.sides.map(|side| side.sensitive);
        let of_live = parse(masks.live);

        let values = [
            self.state.as_mut(),
            Some(&mut self.live),
            self.planned.as_mut(),
        ];
        for (value, &own) in values.into_iter().zip(masks.each()) {
            let Some(value) = value else { continue };

            for mask in &others {
                apply_sensitive(value, mask);
            }
            if own == masks.live {
                apply_sensitive(value, &of_live);
            } else {
                apply_sensitive(value, &parse(own));
            }
        }
    }

    /// All three values, with live standing in for a side that is the same.
    pub fn sides(&self) -> Sides<&Value<'a>> {
        let live = &self.live;
        Sides {
            state: self.state.as_ref().unwrap_or(live),
            live,
            planned: self.planned.as_ref().unwrap_or(live),
        }
    }
}

/// Whether two values may be sensitive in different places.
fn marks_differ(a: Masked, b: Masked) -> bool {
    a.sensitive != b.sensitive && (a.sensitive.may_mark() || b.sensitive.may_mark())
}

/// The names of some attributes.
struct Names<'a>(FxHashSet<Cow<'a, str>>);

impl Default for Names<'_> {
    fn default() -> Self {
        /// A set that grows hashes all its names again.
        const LIKELY_NAMES: usize = 14;

        Names(FxHashSet::with_capacity_and_hasher(
            LIKELY_NAMES,
            Default::default(),
        ))
    }
}

impl<'a> Names<'a> {
    /// Adds the attributes that an object and its `model` do not share to the byte.
    fn add_unshared(&mut self, pieces: &[Piece<'a>], model: &[Member<'a>]) {
        let names = |members: &[Member<'a>], set: &mut FxHashSet<_>| {
            set.extend(members.iter().map(|(name, _)| name.clone()));
        };

        let mut passed = 0;
        for piece in pieces {
            match piece {
                Piece::Shared(positions) => {
                    names(&model[passed..positions.start], &mut self.0);
                    passed = positions.end;
                }
                Piece::Own(name, _) => {
                    self.0.insert(name.clone());
                }
            }
        }
        names(&model[passed..], &mut self.0);
    }

    fn add_companions(&mut self, companions: Companions) {
        let more: Vec<&str> = self
            .0
            .iter()
            .flat_map(|name| companions(name))
            .copied()
            .collect();
        self.0.extend(more.into_iter().map(Cow::Borrowed));
    }
}

/// The wanted attributes of the live value.
struct Parsed<'a> {
    attributes: Vec<(Cow<'a, str>, Value<'a>)>,
    /// Where each of them is among all attributes.
    positions: Vec<usize>,
}

impl<'a> Parsed<'a> {
    fn of(all: Vec<Member<'a>>, wanted: &Names) -> Parsed<'a> {
        let mut attributes = Vec::with_capacity(wanted.0.len());
        let mut positions = Vec::with_capacity(wanted.0.len());

        for (position, (name, raw)) in all.into_iter().enumerate() {
            if wanted.0.contains(&name) {
                attributes.push((name, raw.value()));
                positions.push(position);
            }
        }
        Parsed {
            attributes,
            positions,
        }
    }

    /// Another side, from its own attributes and those of these that it shares.
    fn with_own(&self, pieces: Vec<Piece<'a>>) -> Value<'a> {
        let rank = |position| self.positions.partition_point(|other| *other < position);
        let mut attributes = Vec::with_capacity(self.attributes.len());

        for piece in pieces {
            match piece {
                Piece::Shared(positions) => {
                    let shared = rank(positions.start)..rank(positions.end);
                    attributes.extend_from_slice(&self.attributes[shared]);
                }
                Piece::Own(name, value) => attributes.push((name, value)),
            }
        }
        Value::map(attributes)
    }
}
