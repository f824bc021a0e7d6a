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

use super::snapshot::Snapshot;
use crate::diff::respelling::{self, Respelling};
use crate::model::Value;
use crate::provider::IDENTIFYING_FIELDS;
use crate::trace::Key;
use crate::trace::node::{Node, Provenance, Trace};
use crate::trace::{agrees, match_elements};

/// What the base commit's code says of a planned value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtBase {
    Same,
    /// It cannot be worked out, which is evidence of nothing.
    Unknown,
    Differs,
}

impl AtBase {
    /// The answer for a value with these two parts.
    pub fn and(self, other: AtBase) -> AtBase {
        match (self, other) {
            (AtBase::Differs, _) | (_, AtBase::Differs) => AtBase::Differs,
            (AtBase::Unknown, _) | (_, AtBase::Unknown) => AtBase::Unknown,
            (AtBase::Same, AtBase::Same) => AtBase::Same,
        }
    }

    /// The answer for something that may or may not follow from the value that was compared.
    pub fn same_or_unknown(self) -> AtBase {
        match self {
            AtBase::Same => AtBase::Same,
            AtBase::Unknown | AtBase::Differs => AtBase::Unknown,
        }
    }
}

/// What the base has where the pull request's code has some value.
pub enum BaseValue<'s> {
    Found(Trace<'s>),
    /// It leaves an argument or a key out.
    Unset,
    /// It lacks an element on the way.
    NewElement,
    Unknown,
}

/// The elements of one list in the two commits.
struct ElementPartners {
    /// For each of the pull request's elements, the position of the base's.
    partners: Vec<Option<usize>>,
    /// The positions of the base's elements that have no partner.
    removed: Vec<usize>,
    /// For each live element, which of the removed ones it is. It is worked out when a row needs it.
    live: Option<Vec<Option<usize>>>,
}

/// Compares values of the two commits. It remembers how it paired each list, so that many rows in
/// one list cost one pairing. Use one for each resource.
pub struct Comparer<'s> {
    snapshot: &'s Snapshot,
    pairings: FxHashMap<*const Node<'s>, ElementPartners>,
}

impl<'s> Comparer<'s> {
    pub fn new(snapshot: &'s Snapshot) -> Self {
        Comparer {
            snapshot,
            pairings: FxHashMap::default(),
        }
    }

    /// Takes the steps `keys` in both bodies, and gives what the base has at their end.
    pub fn follow(&mut self, base: &Trace<'s>, head: &Trace<'s>, keys: &[Key]) -> BaseValue<'s> {
        let mut base = base.clone();
        let mut head = head.clone();

        for key in keys {
            let next = match key {
                _ if base.is_null() => return BaseValue::Unset,
                Key::Name(name) => match base.member(name) {
                    Some(member) => member.clone(),
                    None if base.is_known() => return BaseValue::Unset,
                    None => return BaseValue::Unknown,
                },
                Key::Index(position) => {
                    let Some(elements) = base.elements() else {
                        return BaseValue::Unknown;
                    };
                    let pairing = self.pairing(&base, &head);
                    match pairing.partners.get(*position) {
                        Some(Some(partner)) => elements[*partner].clone(),
                        _ if is_open(&base) => return BaseValue::Unknown,
                        _ => return BaseValue::NewElement,
                    }
                }
            };
            let Some(child) = head.child(key).cloned() else {
                return BaseValue::Unknown;
            };
            base = next;
            head = child;
        }
        BaseValue::Found(base)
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
                    found = found.and(self.values(Some(before), Some(now)));
                }
            }
            _ if base.members().is_some() && head.members().is_some() => {
                let added = head.keys().filter(|key| base.child(key).is_none());
                for key in base.keys().chain(added) {
                    let [before, now] = [base, head].map(|map| map.child(&key).map(Rc::as_ref));
                    found = found.and(self.values(before, now));
                }
            }
            _ => found = AtBase::Differs,
        }
        found
    }

    /// A text of the base's, as it would be if the base were checked out in the work tree. It may
    /// hold a path through `abspath`, and git keeps line ends as `\n` whatever the checkout has.
    fn as_in_work_tree(&self, text: &str) -> String {
        let top = self.snapshot.top.to_string_lossy();
        let work_tree = self.snapshot.work_tree.to_string_lossy();
        text.replace(&*top, &work_tree).replace("\r\n", "\n")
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
            return against_nothing(base).same_or_unknown();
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

    fn pairing(&mut self, base: &Trace<'s>, head: &Trace<'s>) -> &mut ElementPartners {
        self.pairings.entry(Rc::as_ptr(head)).or_insert_with(|| {
            let [base, head] = [base, head].map(|list| list.elements().unwrap_or_default());
            ElementPartners::of(base, head)
        })
    }
}

impl ElementPartners {
    fn of(base: &[Trace], head: &[Trace]) -> ElementPartners {
        let mut pairing = ElementPartners {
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
            if partner.is_none()
                && let Some(key) = key_of(element)
            {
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

/// Whether a value is not known, or may have more elements than are known.
pub fn is_open(node: &Node) -> bool {
    let has_unknown_blocks = match &node.provenance {
        Provenance::Blocks(dynamics) => dynamics.iter().any(|dynamic| dynamic.pattern.is_some()),
        _ => false,
    };
    !node.is_known() || has_unknown_blocks
}

/// Compares a value with one that is left out.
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

/// Whether one value is only another spelling of the other. Letter case and order do not count as
/// that, since they can be a hand edit that matters.
pub fn is_harmless_respelling(a: &Value, b: &Value) -> bool {
    respelling::how(a, b).is_some_and(|how| !matches!(how, Respelling::Case | Respelling::Order))
}
