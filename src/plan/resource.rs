//! One resource's state, live and planned values, with the masks folded in.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::{Action, Change, Masked};
use crate::model::{Mark, Raw, Sides, Value};

#[derive(Clone, Debug)]
pub struct Resource<'p, 'a> {
    /// Its entry in `resource_changes`, or in `resource_drift` when it has none there.
    pub change: &'p Change<'a>,
    pub action: Action,
    /// The planned values were worked out from the state, without a look at live.
    pub planned_blind: bool,
    sides: Sides<Masked<'a>>,
    unknown: Raw<'a>,
    /// The sensitivity masks that other entries have for the same resource.
    other_masks: Vec<Raw<'a>>,
}

impl<'p, 'a> Resource<'p, 'a> {
    pub fn new(change: &'p Change<'a>, drift: Option<&Change<'a>>) -> Resource<'p, 'a> {
        let state = drift.map_or(change.before, |drift| drift.before);
        let left_alone = change.action == Action::NoOp;
        let planned = if left_alone {
            Masked {
                value: change.before.value,
                ..change.after
            }
        } else {
            change.after
        };
        Resource {
            change,
            action: change.action,
            planned_blind: false,
            sides: Sides {
                state,
                live: change.before,
                planned,
            },
            unknown: if left_alone {
                Raw::default()
            } else {
                change.after_unknown
            },
            other_masks: drift
                .map(|drift| drift.after.sensitive)
                .into_iter()
                .filter(|mask| mask.may_mark())
                .collect(),
        }
    }

    pub(super) fn only_drifted(drift: &'p Change<'a>) -> Resource<'p, 'a> {
        let sides = Sides {
            state: drift.before,
            live: drift.after,
            planned: drift.after,
        };
        Resource {
            action: Action::NoOp,
            sides,
            unknown: Raw::default(),
            ..Resource::new(drift, None)
        }
    }

    /// Takes what the main plan lacks from the refresh-only plan's `drift` or the `unrefreshed` plan's entry.
    pub(super) fn fill(
        &mut self,
        drift: Option<&Change<'a>>,
        unrefreshed: Option<&Change<'a>>,
        main_is_blind: bool,
    ) {
        let seen = self.sides.live.value;
        match (drift, unrefreshed) {
            (Some(drift), _) if !main_is_blind && drift.after.value == seen => {
                self.sides.state = drift.before
            }
            (Some(drift), _) if main_is_blind || drift.before.value == seen => {
                self.sides.live = drift.after;
                self.planned_blind = true;
                if drift.action == Action::Delete {
                    self.action = if self.action == Action::Delete {
                        Action::NoOp
                    } else {
                        Action::Create
                    };
                }
            }
            (None, Some(entry)) if !entry.before.value.is_null() => self.sides.state = entry.before,
            _ => {}
        }
    }

    pub(super) fn also_masked_by<'o>(&mut self, others: impl Iterator<Item = &'o Change<'a>>)
    where
        'a: 'o,
    {
        for mask in others.flat_map(|other| [other.before.sensitive, other.after.sensitive]) {
            if mask.may_mark() && self.sides.each().iter().all(|side| side.sensitive != mask) {
                self.other_masks.push(mask);
            }
        }
    }

    pub fn has_drift(&self) -> bool {
        self.sides.state.value != self.sides.live.value
    }

    /// Whether the refresh found the object gone.
    pub fn is_deleted(&self) -> bool {
        self.has_drift() && self.sides.live.value.is_null()
    }

    /// All three values in full.
    pub fn whole(&self) -> Sides<Value<'a>> {
        let parse = |side: Masked<'a>, unknown| self.masked(side.value.value(), side, unknown);
        let Sides {
            state,
            live,
            planned,
        } = self.sides;
        Sides {
            state: parse(state, Raw::default()),
            live: parse(live, Raw::default()),
            planned: parse(planned, self.unknown),
        }
    }

    /// The values with only the top-level attributes that can differ, which spares parsing the rest.
    ///
    /// `companions` names the attributes that must be read along with a given one.
    pub fn differing(&self, companions: fn(&str) -> &'static [&'static str]) -> Differing<'a> {
        let Sides {
            state,
            live,
            planned,
        } = self.sides;
        let (live_members, has_unknowns) = (live.value.members(), self.unknown.may_mark());
        let other_marks = |side: Masked| {
            side.sensitive != live.sensitive
                && (side.sensitive.may_mark() || live.sensitive.may_mark())
        };
        let own_members = |side: Masked<'a>, differs: bool| {
            (differs || side.value != live.value || other_marks(side)).then(|| side.value.members())
        };
        let (state_members, planned_members) = (
            own_members(state, false),
            own_members(planned, has_unknowns),
        );
        let mut names: Vec<Cow<str>> = Vec::new();
        for members in [&state_members, &planned_members].into_iter().flatten() {
            unshared(&live_members, members, &mut names);
        }
        if has_unknowns {
            names.extend(
                self.unknown
                    .members()
                    .into_iter()
                    .filter(|(_, mask)| mask.may_mark())
                    .map(|(name, _)| name),
            );
        }
        if other_marks(planned) {
            unshared(
                &live.sensitive.members(),
                &planned.sensitive.members(),
                &mut names,
            );
        }
        let needed: Vec<&str> = names
            .iter()
            .flat_map(|name| companions(name))
            .copied()
            .collect();
        names.extend(needed.into_iter().map(Cow::Borrowed));
        let names: FxHashSet<&str> = names.iter().map(|name| &**name).collect();
        let parse = |members: Vec<(Cow<'a, str>, Raw<'a>)>, side, unknown| {
            let wanted = members
                .into_iter()
                .filter(|(name, _)| names.contains(&**name));
            self.masked(
                Value::map(wanted.map(|(name, raw)| (name, raw.value())).collect()),
                side,
                unknown,
            )
        };
        Differing {
            state: state_members.map(|members| parse(members, state, Raw::default())),
            planned: planned_members.map(|members| parse(members, planned, self.unknown)),
            live: parse(live_members, live, Raw::default()),
        }
    }

    fn masked(&self, mut value: Value<'a>, side: Masked<'a>, unknown: Raw<'a>) -> Value<'a> {
        if unknown.may_mark() {
            apply_unknown(&mut value, &unknown.value());
        }
        for mask in self
            .other_masks
            .iter()
            .chain([&side.sensitive])
            .filter(|mask| mask.may_mark())
        {
            apply_sensitive(&mut value, &mask.value());
        }
        value
    }
}

/// Three values, of which one that is the same as live is not there twice.
pub struct Differing<'a> {
    pub state: Option<Value<'a>>,
    pub live: Value<'a>,
    pub planned: Option<Value<'a>>,
}

impl<'a> Differing<'a> {
    pub fn sides(&self) -> Sides<&Value<'a>> {
        let live = &self.live;
        Sides {
            state: self.state.as_ref().unwrap_or(live),
            live,
            planned: self.planned.as_ref().unwrap_or(live),
        }
    }
}

/// Adds the names of the members that the two objects do not share to the byte.
fn unshared<'a>(
    a: &[(Cow<'a, str>, Raw)],
    b: &[(Cow<'a, str>, Raw)],
    names: &mut Vec<Cow<'a, str>>,
) {
    // Keys come sorted. If they did not, this would only name too many.
    let (mut a, mut b) = (a.iter().peekable(), b.iter().peekable());
    loop {
        let lone = match (a.peek(), b.peek()) {
            (Some(left), Some(right)) if left == right => {
                a.next();
                b.next();
                continue;
            }
            (Some(left), Some(right)) if left.0 > right.0 => b.next(),
            _ => a.next().or_else(|| b.next()),
        };
        let Some((name, _)) = lone else { return };
        names.push(name.clone());
    }
}

fn marks_anything(mask: &Value) -> bool {
    mask.any(&|node| *node == Value::Bool(true))
}

/// An unknown member is missing from `after`, and an unknown element is null there.
fn apply_unknown<'a>(value: &mut Value<'a>, mask: &Value<'a>) {
    match mask {
        Value::Bool(true) => *value = Value::Unknown,
        Value::Map(masks)
            if marks_anything(mask) && (value.is_map() || value.is_null_or_absent()) =>
        {
            let mut members = if let Value::Map(members) = std::mem::take(value) {
                members
            } else {
                Vec::new()
            };
            let known = members.len();
            for (key, mask) in masks.iter().filter(|(_, mask)| marks_anything(mask)) {
                let index = members[..known]
                    .binary_search_by(|(name, _)| name.cmp(key))
                    .unwrap_or_else(|_| {
                        members.push((key.clone(), Value::Absent));
                        members.len() - 1
                    });
                apply_unknown(&mut members[index].1, mask);
            }
            *value = Value::map(members);
        }
        Value::List(masks)
            if marks_anything(mask) && (value.is_list() || value.is_null_or_absent()) =>
        {
            let mut elements = if let Value::List(elements) = std::mem::take(value) {
                elements
            } else {
                Vec::new()
            };
            elements.resize(elements.len().max(masks.len()), Value::Null);
            elements
                .iter_mut()
                .zip(masks)
                .for_each(|(element, mask)| apply_unknown(element, mask));
            *value = Value::List(elements);
        }
        _ => {}
    }
}

fn apply_sensitive(value: &mut Value, mask: &Value) {
    match (value, mask) {
        (Value::Map(members), Value::Map(_)) => {
            members
                .iter_mut()
                .for_each(|(key, value)| apply_sensitive(value, mask.get(key)));
        }
        (Value::List(elements), Value::List(masks)) => {
            elements
                .iter_mut()
                .zip(masks)
                .for_each(|(element, mask)| apply_sensitive(element, mask));
        }
        (value, Value::Bool(true)) => value.set_mark(Mark::Terraform),
        // A mask of another shape than its value still says that something in there is secret.
        (value, _) if marks_anything(mask) && !value.is_empty() => value.set_mark(Mark::Terraform),
        _ => {}
    }
}

impl<'a> Masked<'a> {
    /// The attributes that hold a mark, with their marks.
    pub fn marked_parts(self) -> Vec<Value<'a>> {
        let with_marks = |raw: Raw<'a>, mask: Raw| {
            let mut value = raw.value();
            apply_sensitive(&mut value, &mask.value());
            value
        };
        if !self.sensitive.may_mark() {
            return Vec::new();
        }
        let mut masks = self.sensitive.members();
        masks.retain(|(_, mask)| mask.may_mark());
        if masks.is_empty() {
            return vec![with_marks(self.value, self.sensitive)];
        }
        masks.sort_by(|a, b| a.0.cmp(&b.0));
        let mask_of = |name: &Cow<str>| {
            masks
                .binary_search_by(|(key, _)| key.cmp(name))
                .ok()
                .map(|at| masks[at].1)
        };
        self.value
            .members()
            .into_iter()
            .filter_map(|(name, raw)| Some(with_marks(raw, mask_of(&name)?)))
            .collect()
    }
}
