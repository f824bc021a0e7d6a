//! Whether the base commit's code gave the same as the pull request's, at one place in a resource.
//!
//! The row's path has been followed into the pull request's code. The same steps are taken in the
//! base's, where an element may have another position:
//!
//! ```text
//! base           env = [{name: "A", value: 1}, {name: "B", value: 2}]
//! pull request   env = [{name: "N", value: 0}, {name: "A", value: 1}, {name: "B", value: 3}]
//! ```
//!
//! `A` is paired by its content, and then `B` by its name. So a row in `A` is the same at the base,
//! a row on `B`'s value differs, and so does one on `N`, for which the base has no element left.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::diff::respelling;
use crate::model::Value;
use crate::provider::IDENTIFYING_FIELDS;
use crate::trace::Key;
use crate::trace::node::{Node, Provenance, Trace};
use crate::trace::{agrees, match_elements};

/// What the base commit's code says of a planned value. The parts of a value add up to their greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AtBase {
    Same,
    /// It cannot be worked out, which is evidence of nothing.
    Unknown,
    Differs,
}

/// What the base has where the pull request's code has some value.
pub enum Counterpart<'s> {
    Found(Trace<'s>),
    /// It leaves an argument or a key out.
    Unset,
    /// It lacks an element on the way.
    NewElement,
    Unknown,
}

/// The elements of one list in the two commits.
struct Pairing {
    /// For each of the pull request's elements, the position of the base's.
    partners: Vec<Option<usize>>,
    /// The positions of the base's elements that have no partner.
    removed: Vec<usize>,
    /// For each live element, which of the removed ones it is. It is worked out when a row needs it.
    live: Option<Vec<Option<usize>>>,
}

/// Remembers its pairings, so that many rows in one list cost one. Use one for each resource.
pub struct Comparer<'c, 's> {
    /// The tops of the snapshot and of the work tree. A value may hold either, through `abspath`.
    tops: [&'c str; 2],
    pairings: FxHashMap<*const Node<'s>, Pairing>,
}

impl<'c, 's> Comparer<'c, 's> {
    pub fn new(tops: [&'c str; 2]) -> Self {
        Comparer {
            tops,
            pairings: FxHashMap::default(),
        }
    }

    /// Takes the steps `keys` in both bodies.
    pub fn follow(&mut self, base: &Trace<'s>, head: &Trace<'s>, keys: &[Key]) -> Counterpart<'s> {
        let (mut base, mut head) = (base.clone(), head.clone());

        for key in keys {
            let next = match key {
                _ if base.is_null() => return Counterpart::Unset,
                Key::Name(name) => match base.member(name) {
                    Some(member) => member.clone(),
                    None if base.is_known() => return Counterpart::Unset,
                    None => return Counterpart::Unknown,
                },
                Key::Index(position) => {
                    let Some(elements) = base.elements() else {
                        return Counterpart::Unknown;
                    };
                    let pairing = self.pairing(&base, &head);
                    match pairing.partners.get(*position) {
                        Some(Some(partner)) => elements[*partner].clone(),
                        _ if is_open(&base) => return Counterpart::Unknown,
                        _ => return Counterpart::NewElement,
                    }
                }
            };
            let Some(child) = head.child(key).cloned() else {
                return Counterpart::Unknown;
            };
            (base, head) = (next, child);
        }
        Counterpart::Found(base)
    }

    /// Compares two values throughout. To leave something out is the same as to leave it empty.
    pub fn values(&self, base: Option<&Node<'s>>, head: Option<&Node<'s>>) -> AtBase {
        let (base, head) = match (base, head) {
            (Some(base), Some(head)) => (base, head),
            (Some(only), None) | (None, Some(only)) => return against_nothing(only),
            (None, None) => return AtBase::Same,
        };

        if is_open(base) || is_open(head) {
            return AtBase::Unknown;
        }
        if base.is_empty() && head.is_empty() {
            return AtBase::Same;
        }
        if let (Some(before), Some(now)) = (base.text(), head.text()) {
            let is_same =
                before == now || self.as_in_work_tree(before) == now.replace("\r\n", "\n");
            return same_if(is_same);
        }

        let mut found = AtBase::Same;
        match (base.elements(), head.elements()) {
            (Some(before), Some(now)) if before.len() == now.len() => {
                for (before, now) in before.iter().zip(now) {
                    found = found.max(self.values(Some(before), Some(now)));
                }
            }
            _ if base.members().is_some() && head.members().is_some() => {
                let added = head.keys().filter(|key| base.child(key).is_none());
                for key in base.keys().chain(added) {
                    let [before, now] = [base, head].map(|map| map.child(&key).map(Rc::as_ref));
                    found = found.max(self.values(before, now));
                }
            }
            _ => found = AtBase::Differs,
        }
        found
    }

    /// Git keeps line ends as `\n`, whatever the checkout has.
    fn as_in_work_tree(&self, text: &str) -> String {
        let [snapshot, work_tree] = self.tops;
        text.replace(snapshot, work_tree).replace("\r\n", "\n")
    }

    /// Whether the base's list too lacked the element at `position` of the `live` one.
    pub fn dropped_element(
        &mut self,
        base: &Trace<'s>,
        head: &Trace<'s>,
        live: &[Value],
        position: usize,
    ) -> AtBase {
        let (Some(elements), Some(dropped)) = (base.elements(), live.get(position)) else {
            return against_nothing(base).min(AtBase::Unknown);
        };
        if is_open(base) {
            return AtBase::Unknown;
        }

        let pairing = self.pairing(base, head);
        let removed = &pairing.removed;
        let nodes = || removed.iter().map(|&position| &*elements[position]);
        let matched = pairing
            .live
            .get_or_insert_with(|| match_elements(&Vec::from_iter(nodes()), &Vec::from_iter(live)));

        let its_own = matched[position].map(|number| &*elements[removed[number]]);
        if let Some(element) = its_own.or_else(|| nodes().find(|element| agrees(element, dropped)))
        {
            return if element.is_known() {
                AtBase::Differs
            } else {
                AtBase::Unknown
            };
        }

        // One that is no live element either may be this one, as the provider spells it.
        if matched.iter().flatten().count() == removed.len() {
            AtBase::Same
        } else {
            AtBase::Unknown
        }
    }

    fn pairing(&mut self, base: &Trace<'s>, head: &Trace<'s>) -> &mut Pairing {
        self.pairings.entry(Rc::as_ptr(head)).or_insert_with(|| {
            let [base, head] = [base, head].map(|list| list.elements().unwrap_or_default());
            Pairing::of(base, head)
        })
    }
}

impl Pairing {
    fn of(base: &[Trace], head: &[Trace]) -> Pairing {
        let mut pairing = Pairing {
            partners: vec![None; head.len()],
            removed: (0..base.len()).collect(),
            live: None,
        };
        pairing.pair_by(base, head, |element| Some(element.fingerprint()));
        pairing.pair_by(base, head, name_of);

        // Elements that have no name, and were edited in place, keep their order.
        let is_nameless =
            |element: &Trace| element.scalar().is_none() && name_of(element).is_none();
        let is_left = |position: &usize| pairing.partners[*position].is_none();
        let left = Vec::from_iter((0..head.len()).filter(is_left));
        let are_in_place = left.len() == pairing.removed.len()
            && (head.len() == 1 || left.iter().all(|&position| is_nameless(&head[position])))
            && left
                .iter()
                .all(|&position| head[position].scalar().is_none());
        if are_in_place {
            for (position, partner) in left.into_iter().zip(pairing.removed.drain(..)) {
                pairing.partners[position] = Some(partner);
            }
        }
        pairing
    }

    fn pair_by(&mut self, base: &[Trace], head: &[Trace], key_of: fn(&Trace) -> Option<u64>) {
        let mut free: FxHashMap<Option<u64>, Vec<usize>> = FxHashMap::default();
        for &position in self.removed.iter().rev() {
            free.entry(key_of(&base[position]))
                .or_default()
                .push(position);
        }

        for (element, partner) in head.iter().zip(&mut self.partners) {
            if let (None, Some(key)) = (*partner, key_of(element)) {
                *partner = free.get_mut(&Some(key)).and_then(Vec::pop);
            }
        }
        self.removed = free.into_values().flatten().collect();
        self.removed.sort_unstable();
    }
}

/// The fingerprint of the field that tells an element from its neighbours.
fn name_of(element: &Trace) -> Option<u64> {
    let mut fields = IDENTIFYING_FIELDS
        .iter()
        .filter_map(|field| element.member(field));
    fields
        .find(|name| name.text().is_some())
        .map(|name| name.fingerprint())
}

/// Whether it is not known, or may have more elements than are known.
pub fn is_open(node: &Node) -> bool {
    let has_unknown_blocks = match &node.provenance {
        Provenance::Blocks(dynamics) => dynamics.iter().any(|dynamic| dynamic.pattern.is_some()),
        _ => false,
    };
    !node.is_known() || has_unknown_blocks
}

fn against_nothing(node: &Node) -> AtBase {
    if is_open(node) {
        return AtBase::Unknown;
    }
    same_if(node.is_empty())
}

fn same_if(is_same: bool) -> AtBase {
    if is_same {
        AtBase::Same
    } else {
        AtBase::Differs
    }
}

/// Whether a scalar of the code is this value of the plan, however it is spelled.
pub fn gives(written: &Node, value: &Value) -> bool {
    written
        .scalar()
        .is_some_and(|scalar| scalar == value.plain() || respelling::how(scalar, value).is_some())
}
