//! One resource's state, live and planned values, which are parsed only when they are asked for.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::masks::{apply_sensitive, apply_unknown};
use super::{Action, Change, Masked};
use crate::model::json::Member;
use crate::model::{Raw, Sides, Value};

/// All that the plans of a stack say about one resource or output.
#[derive(Clone, Debug)]
pub struct Resource<'p, 'a> {
    /// Its entry in `resource_changes`, or in `resource_drift` when it has none there.
    pub change: &'p Change<'a>,
    /// What apply would do. It is the entry's action, unless a side plan knows better.
    pub action: Action,
    /// The planned values were worked out from the state, without a look at live.
    pub planned_blind: bool,
    sides: Sides<Masked<'a>>,
    /// The mask of the planned values that are known only after apply.
    unknown: Raw<'a>,
    /// The sensitivity masks that other entries have for the same resource.
    other_masks: Vec<Raw<'a>>,
}

/// The entries that the side plans have for one resource.
#[derive(Clone, Copy)]
pub(super) struct SideEntries<'p, 'a> {
    /// From the refresh-only plan's `resource_drift`.
    pub drift: Option<&'p Change<'a>>,
    /// From the `-refresh=false` plan's `resource_changes`.
    pub unrefreshed: Option<&'p Change<'a>>,
}

impl<'p, 'a> Resource<'p, 'a> {
    /// Joins a plan's entry in `resource_changes` with the same plan's entry in `resource_drift`.
    pub fn new(change: &'p Change<'a>, drift: Option<&Change<'a>>) -> Resource<'p, 'a> {
        let mut resource = Resource {
            change,
            action: change.action,
            planned_blind: false,
            sides: Sides {
                state: change.before,
                live: change.before,
                planned: change.after,
            },
            unknown: change.after_unknown,
            other_masks: Vec::new(),
        };

        // Whatever `after` says, apply writes nothing to a resource that it leaves alone.
        if change.action == Action::NoOp {
            resource.sides.planned.value = change.before.value;
            resource.unknown = Raw::default();
        }

        if let Some(drift) = drift {
            resource.sides.state = drift.before;
            if drift.after.sensitive.may_mark() {
                resource.other_masks.push(drift.after.sensitive);
            }
        }

        resource
    }

    /// A resource that drifted, and for which nothing is planned.
    pub(super) fn only_drifted(drift: &'p Change<'a>) -> Resource<'p, 'a> {
        Resource {
            change: drift,
            action: Action::NoOp,
            planned_blind: false,
            sides: Sides {
                state: drift.before,
                live: drift.after,
                planned: drift.after,
            },
            unknown: Raw::default(),
            other_masks: Vec::new(),
        }
    }

    /// Takes the value that the main plan lacks from the side plans.
    ///
    /// `main_is_blind` says that the main plan is known to have been made without a refresh.
    pub(super) fn fill(&mut self, side_entries: SideEntries<'_, 'a>, main_is_blind: bool) {
        let Some(drift) = side_entries.drift else {
            if let Some(unrefreshed) = side_entries.unrefreshed
                && !unrefreshed.before.value.is_null()
            {
                self.sides.state = unrefreshed.before;
            }
            return;
        };

        // Is the main plan's `before` the live value or the state's? See which end of the drift it
        // equals. If neither, the plans were made at different times, and the main one wins.
        let before = self.sides.live.value;
        if !main_is_blind && drift.after.value == before {
            self.sides.state = drift.before;
        } else if main_is_blind || drift.before.value == before {
            self.sides.live = drift.after;
            self.planned_blind = true;

            // A plan that had seen the object gone would create it, or have nothing to destroy.
            if drift.action == Action::Delete {
                self.action = match self.action {
                    Action::Delete => Action::NoOp,
                    _ => Action::Create,
                };
            }
        }
    }

    /// Keeps the side plans' sensitivity masks, since what any plan calls secret is secret.
    pub(super) fn add_masks_of(&mut self, side_entries: SideEntries<'_, 'a>) {
        let entries = [side_entries.drift, side_entries.unrefreshed];

        for entry in entries.into_iter().flatten() {
            for mask in [entry.before.sensitive, entry.after.sensitive] {
                if mask.may_mark() && self.sides.each().iter().all(|side| side.sensitive != mask) {
                    self.other_masks.push(mask);
                }
            }
        }
    }

    /// Whether state and live differ at all, if only in the text of their JSON.
    pub fn has_drift(&self) -> bool {
        self.sides.state.value != self.sides.live.value
    }

    /// Whether the refresh found the object gone.
    pub fn is_deleted(&self) -> bool {
        self.has_drift() && self.sides.live.value.is_null()
    }

    /// Parses all three values in full.
    pub fn whole(&self) -> Sides<Value<'a>> {
        let Sides {
            state,
            live,
            planned,
        } = self.sides;

        Sides {
            state: self.masked(state.value.value(), state, Raw::default()),
            live: self.masked(live.value.value(), live, Raw::default()),
            planned: self.masked(planned.value.value(), planned, self.unknown),
        }
    }

    /// Parses only the top-level attributes that can differ between the three values.
    ///
    /// Of a resource's dozens of attributes one or two change, and comparing their JSON text finds
    /// those for much less than parsing all. `companions` names the attributes that must be read
    /// along with a given one.
    pub fn differing(&self, companions: fn(&str) -> &'static [&'static str]) -> Differing<'a> {
        let Sides {
            state,
            live,
            planned,
        } = self.sides;
        let has_unknowns = self.unknown.may_mark();
        let planned_marks_differ = marks_differ(planned, live);

        // A side that is the same as live need not even be split into attributes.
        let live_attributes = live.value.members();
        let mut state_attributes = None;
        if state.value != live.value || marks_differ(state, live) {
            state_attributes = Some(state.value.members_like(live.value, &live_attributes));
        }
        let mut planned_attributes = None;
        if has_unknowns || planned_marks_differ || planned.value != live.value {
            planned_attributes = Some(planned.value.members_like(live.value, &live_attributes));
        }

        // An attribute can differ in its text, by being unknown, or in its sensitivity.
        let mut names = Vec::new();
        for attributes in [&state_attributes, &planned_attributes]
            .into_iter()
            .flatten()
        {
            push_unshared(&live_attributes, attributes, &mut names);
        }
        if has_unknowns {
            for (name, mask) in self.unknown.members() {
                if mask.may_mark() {
                    names.push(name);
                }
            }
        }
        if planned_marks_differ {
            push_unshared(
                &live.sensitive.members(),
                &planned.sensitive.members(),
                &mut names,
            );
        }

        let mut wanted: FxHashSet<&str> = names.iter().map(|name| &**name).collect();
        for name in &names {
            wanted.extend(companions(name));
        }

        Differing {
            state: state_attributes.map(|attributes| {
                self.masked(parse_only(&wanted, attributes), state, Raw::default())
            }),
            planned: planned_attributes.map(|attributes| {
                self.masked(parse_only(&wanted, attributes), planned, self.unknown)
            }),
            live: self.masked(parse_only(&wanted, live_attributes), live, Raw::default()),
        }
    }

    /// Folds into `value` the `unknown` mask, every other entry's sensitivity mask, and `side`'s.
    fn masked(&self, mut value: Value<'a>, side: Masked<'a>, unknown: Raw<'a>) -> Value<'a> {
        if unknown.may_mark() {
            apply_unknown(&mut value, &unknown.value());
        }

        for mask in self.other_masks.iter().chain([&side.sensitive]) {
            if mask.may_mark() {
                apply_sensitive(&mut value, &mask.value());
            }
        }
        value
    }
}

/// The attributes of a resource that can differ. A side that is `None` is the same as live.
pub struct Differing<'a> {
    pub state: Option<Value<'a>>,
    pub live: Value<'a>,
    pub planned: Option<Value<'a>>,
}

impl<'a> Differing<'a> {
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

/// Parses the `wanted` attributes into an object.
fn parse_only<'a>(wanted: &FxHashSet<&str>, attributes: Vec<Member<'a>>) -> Value<'a> {
    let members = attributes
        .into_iter()
        .filter(|(name, _)| wanted.contains(&**name))
        .map(|(name, raw)| (name, raw.value()));
    Value::map(members.collect())
}

/// Appends the names of the attributes that two objects do not share to the byte.
///
/// This is a merge of two sorted lists, as Terraform sorts keys. On unsorted ones it would name too
/// many, which is harmless.
fn push_unshared<'a>(left: &[Member<'a>], right: &[Member<'a>], names: &mut Vec<Cow<'a, str>>) {
    let mut left = left.iter().peekable();
    let mut right = right.iter().peekable();

    loop {
        let unshared = match (left.peek(), right.peek()) {
            (Some(a), Some(b)) if is_same_member(a, b) => {
                left.next();
                right.next();
                continue;
            }
            (Some((left_name, _)), Some((right_name, _))) if left_name > right_name => right.next(),
            _ => left.next().or_else(|| right.next()),
        };

        let Some((name, _)) = unshared else { return };
        names.push(name.clone());
    }
}

/// A member that was taken over from its model is the very same slice, which spares a look at its key.
fn is_same_member(a: &Member, b: &Member) -> bool {
    std::ptr::eq(a.1.text(), b.1.text()) || a == b
}
