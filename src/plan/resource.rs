//! One resource's state, live and planned values, which are parsed only when they are asked for.

use super::masks::{apply_sensitive, apply_unknown};
use super::{Action, Change, Masked};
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
    pub(super) sides: Sides<Masked<'a>>,
    /// The mask of the planned values that are known only after apply.
    pub(super) unknown: Raw<'a>,
    /// The sensitivity masks that other entries have for the same resource.
    pub(super) other_masks: Vec<Raw<'a>>,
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

    /// The parts of the plans that its values are read from.
    pub fn texts(&self) -> [&str; 5] {
        let Sides {
            state,
            live,
            planned,
        } = self.sides;
        [
            &*self.change.address,
            live.value.text(),
            live.sensitive.text(),
            state.value.text(),
            planned.value.text(),
        ]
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
        Sides {
            state: self.state(),
            live: self.live(),
            planned: self.planned(),
        }
    }

    pub fn state(&self) -> Value<'a> {
        self.parsed(self.sides.state, Raw::default())
    }

    pub fn live(&self) -> Value<'a> {
        self.parsed(self.sides.live, Raw::default())
    }

    pub fn planned(&self) -> Value<'a> {
        self.parsed(self.sides.planned, self.unknown)
    }

    /// Parses one side, and folds in the `unknown` mask, every other entry's sensitivity mask, and its own.
    fn parsed(&self, side: Masked<'a>, unknown: Raw<'a>) -> Value<'a> {
        let mut value = side.value.value();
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
