//! Following a row's path from a resource's body into the code.
//!
//! The path `rule[0].port` is in the plan's order, which for a set is not the author's. So the
//! first `rule` of the plan is looked for among the code's by its content.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Key;
use super::matching::match_for_rows;
use super::node::{Node, PartialValue, Provenance, Trace};
use crate::model::{Step, Value};

/// How far the code has a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// The code has something at the path.
    Found,
    /// The code has the path's parent, and leaves the next step out.
    Missing,
    /// The code gives the parent in a way that cannot be seen into.
    Unclear,
}

/// Where a path leads in the code.
#[derive(Clone)]
pub struct Located<'s> {
    /// The root, and then one node for each step that was followed.
    pub trail: Vec<Trace<'s>>,
    /// The code's keys for those steps, unless one led to a block that is only a pattern.
    pub keys: Option<Vec<Key>>,
    pub end: Presence,
}

impl<'s> Located<'s> {
    pub fn last(&self) -> &Trace<'s> {
        self.trail.last().expect("a trail starts at its root")
    }

    /// How many steps were followed.
    pub fn steps(&self) -> usize {
        self.trail.len() - 1
    }

    fn note(&mut self, key: Key) {
        if let Some(keys) = &mut self.keys {
            keys.push(key);
        }
    }
}

/// Follows paths. It remembers the lists that it has matched, so that many rows in one list cost
/// one matching. Use one for each root.
#[derive(Default)]
pub struct Locator<'s> {
    /// The result of [`match_for_rows`], by the addresses of the code's list and the plan's.
    matched: FxHashMap<(*const Node<'s>, *const ()), Vec<Option<usize>>>,
}

impl<'s> Locator<'s> {
    /// Follows `path` from `root`, whose value in the plan is `planned`.
    pub fn locate(&mut self, root: &Trace<'s>, mut planned: &Value, path: &[Step]) -> Located<'s> {
        let mut located = Located {
            trail: Vec::with_capacity(path.len() + 1),
            keys: Some(Vec::new()),
            end: Presence::Found,
        };
        located.trail.push(root.clone());

        for step in path {
            let next = match step {
                _ if located.last().is_null() => Err(Presence::Missing),
                Step::Key(key) => member(&mut located, key),
                Step::Index(slot) => self.element(&mut located, planned, slot.planned),
            };
            match next {
                Ok(node) => located.trail.push(node),
                Err(end) => return Located { end, ..located },
            }
            planned = step.planned_in(planned);
        }
        located
    }

    /// Takes the step to the element that is at `position` in the planned list.
    fn element(
        &mut self,
        located: &mut Located<'s>,
        planned: &Value,
        position: Option<u32>,
    ) -> Result<Trace<'s>, Presence> {
        let list = located.last().clone();
        if !list.is_known() || list.scalar().is_some() {
            return Err(Presence::Unclear);
        }
        let position = position.ok_or(Presence::Missing)? as usize;

        // JSON may write a single block without its array.
        let written = list.elements().unwrap_or(std::slice::from_ref(&list));
        let matched = self
            .matched
            .entry((Rc::as_ptr(&list), std::ptr::from_ref(planned).cast()))
            .or_insert_with(|| match_for_rows(written, planned.elements()));

        if let Some(&Some(index)) = matched.get(position) {
            if list.elements().is_some() {
                located.note(Key::Index(index));
            }
            return Ok(written[index].clone());
        }

        // It may come from a `dynamic` block over a collection that is not known.
        let Provenance::Blocks(dynamics) = &list.provenance else {
            return Err(Presence::Unclear);
        };
        let mut patterns = dynamics
            .iter()
            .filter_map(|dynamic| dynamic.pattern.as_ref());
        match (patterns.next(), patterns.next()) {
            (Some(only), None) => {
                located.keys = None;
                Ok(only.clone())
            }
            _ => Err(Presence::Unclear),
        }
    }
}

/// Takes the step to a member.
fn member<'s>(located: &mut Located<'s>, key: &str) -> Result<Trace<'s>, Presence> {
    // A block that cannot repeat is an object in the plan.
    if let (Provenance::Blocks(_), Some([only])) =
        (&located.last().provenance, located.last().elements())
    {
        let last = located.steps();
        located.trail[last] = only.clone();
        located.note(Key::Index(0));
    }

    let parent = located.last();
    match (parent.member(key).cloned(), &parent.shape) {
        (Some(member), _) => {
            located.note(Key::name(key));
            Ok(member)
        }
        (None, PartialValue::Map(_)) => Err(Presence::Missing),
        (None, _) => Err(Presence::Unclear),
    }
}
