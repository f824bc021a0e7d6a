//! What counts as harm: a value that amendments changed, and that no row asks to have changed.

use rustc_hash::FxHashSet;

use super::gaps::{Gap, GapKind, Gaps};
use super::target::RowNumber;
use crate::trace::node::{PartialValue, Trace};

/// A value that changed and should not have.
pub struct Harm<'s> {
    /// An address, or words for what else it is part of.
    pub what: String,
    /// Whether all of it comes or goes, as under a `count` that the edit changes.
    pub comes_or_goes: bool,
    /// The other environment that it is in.
    pub environment: Option<String>,
    /// The position of its resource among those to fix, if it is one of them.
    pub subject: Option<usize>,
    /// The values that changed.
    pub changed: Vec<Trace<'s>>,
    /// What holds them, before and after.
    pub wholes: Vec<Trace<'s>>,
}

impl<'s> Harm<'s> {
    /// The harm to a resource, found by comparing its gaps before and after some amendments.
    ///
    /// A gap that is new, or has another wrong value, is harm, unless it is a step on the way to what
    /// a row asks for. So adding the block that a row wants is none, though it still lacks a field.
    pub fn between(address: &str, before: &Gaps<'s>, after: &Gaps<'s>) -> Option<Harm<'s>> {
        let closed = ClosedGaps::between(before, after);
        let old_states = states(before);
        let new_states = states(after);

        let opened = after
            .open
            .iter()
            .filter(|gap| !old_states.contains(&gap.state) && !closed.lead_to(gap));

        // The plan does not show an argument such as `timeouts`, so one that goes would open no gap.
        let lost = before.open.iter().filter(|gap| {
            gap.kind == GapKind::Extra && gap.request.is_none() && !new_states.contains(&gap.state)
        });

        let harmed = Vec::from_iter(opened.chain(lost));
        if harmed.is_empty() {
            return None;
        }

        let with_own_value = harmed
            .into_iter()
            .filter(|gap| !matches!(gap.kind, GapKind::Unset | GapKind::Missing));
        Some(Harm {
            what: address.to_owned(),
            comes_or_goes: false,
            environment: None,
            subject: None,
            changed: with_own_value.map(|gap| gap.node.clone()).collect(),
            wholes: vec![before.body.clone(), after.body.clone()],
        })
    }

    /// The harm of a value that may not change at all, and has changed, come or gone.
    pub fn of_any_change(name: &str, old: Option<&Trace<'s>>, new: Option<&Trace<'s>>) -> Harm<'s> {
        let mut changed = Vec::new();
        if let Some(new) = new {
            changed_parts(old, new, &mut changed);
        }

        Harm {
            what: name.to_owned(),
            comes_or_goes: old.is_none() || new.is_none(),
            environment: None,
            subject: None,
            changed,
            wholes: old.into_iter().chain(new).cloned().collect(),
        }
    }
}

fn states(gaps: &Gaps) -> FxHashSet<u64> {
    gaps.open.iter().map(|gap| gap.state).collect()
}

/// The gaps that rows asked to have closed, and that the amendments have closed.
struct ClosedGaps<'g, 's> {
    gaps: Vec<&'g Gap<'s>>,
    /// The rows that asked.
    rows: FxHashSet<RowNumber>,
    /// One of them was the lack of the whole instance.
    instance_is_back: bool,
}

impl<'g, 's> ClosedGaps<'g, 's> {
    fn between(before: &'g Gaps<'s>, after: &Gaps<'s>) -> ClosedGaps<'g, 's> {
        let still_open: FxHashSet<u64> = after.open.iter().map(|gap| gap.place).collect();
        let mut closed = ClosedGaps {
            gaps: Vec::new(),
            rows: FxHashSet::default(),
            instance_is_back: false,
        };

        for gap in &before.open {
            if let Some(request) = &gap.request
                && !still_open.contains(&gap.place)
            {
                closed.gaps.push(gap);
                closed.rows.extend(&request.rows);
                closed.instance_is_back |= gap.kind == GapKind::NoInstance;
            }
        }
        closed
    }

    /// Whether a new gap is only the next step after closing these.
    fn lead_to(&self, new: &Gap) -> bool {
        if new.kind
            == (GapKind::Order {
                is_rearranged: true,
            })
        {
            return true;
        }
        if new.node.is_invalid() {
            return false;
        }
        // An instance that comes back must give its live values as far as it gives any.
        if self.instance_is_back {
            return new.kind != GapKind::Differs || matches!(new.node.shape, PartialValue::Opaque);
        }

        match (&new.request, new.kind) {
            (Some(request), _) => request.rows.iter().all(|row| self.rows.contains(row)),
            (None, GapKind::Unset | GapKind::Missing) => self.added_the_element_of(new),
            (None, _) => false,
        }
    }

    fn added_the_element_of(&self, new: &Gap) -> bool {
        let mut added = self.gaps.iter().filter(|old| old.kind == GapKind::Missing);
        added.any(|old| old.numbers.contains(&new.numbers.start))
    }
}

/// Collects the narrowest parts of `new` that differ from `old`.
fn changed_parts<'s>(old: Option<&Trace<'s>>, new: &Trace<'s>, changed: &mut Vec<Trace<'s>>) {
    if old.is_some_and(|old| old.fingerprint() == new.fingerprint()) {
        return;
    }

    match old {
        Some(old) if new.is_known() && new.scalar().is_none() => {
            for (key, child) in new.keys().zip(new.children()) {
                changed_parts(old.child(&key), child, changed);
            }
        }
        _ => changed.push(new.clone()),
    }
}
