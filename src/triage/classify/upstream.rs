//! Naming the change that makes a value unknown.

use std::borrow::Cow;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::model::Address;
use crate::model::path::Segment;
use crate::plan::{Action, Change, Plan};
use crate::trace::node::{Node, Provenance, Reference};

/// The most causes that one value names. Past that, the list is only a guess at the whole.
const CAUSES: usize = 32;

pub struct Upstream<'a> {
    plan: &'a Plan<'a>,
    /// The changing resources, by their address, that address without its key, and their block.
    changing: OnceLock<FxHashMap<Cow<'a, str>, Vec<&'a Change<'a>>>>,
    relevant: OnceLock<Vec<&'a Change<'a>>>,
}

pub struct Causes<'a> {
    pub addresses: Vec<&'a str>,
    /// What happens to them, as the end of a sentence.
    pub fate: &'static str,
    pub guess: bool,
}

impl<'a> Upstream<'a> {
    pub fn new(plan: &'a Plan<'a>) -> Upstream<'a> {
        Upstream {
            plan,
            changing: OnceLock::new(),
            relevant: OnceLock::new(),
        }
    }

    fn changing(&self, name: &str) -> &[&'a Change<'a>] {
        let by_name = self.changing.get_or_init(|| {
            let mut by_name: FxHashMap<Cow<str>, Vec<_>> = FxHashMap::default();
            let gives_values = |change: &&Change| {
                matches!(
                    change.action,
                    Action::Create | Action::Replace | Action::Update | Action::Read
                )
            };
            for change in self.plan.changes.iter().filter(gives_values) {
                let mut names: Vec<Cow<str>> = vec![(&*change.address).into()];
                if change.address.contains('[') {
                    let address = Address::parse(&change.address);
                    names.extend([address.unkeyed.into(), address.block().into()]);
                    names.dedup();
                }
                names
                    .into_iter()
                    .for_each(|name| by_name.entry(name).or_default().push(change));
            }
            by_name
        });
        by_name.get(name).map_or(&[], Vec::as_slice)
    }

    fn instances(&self, reference: &Reference, own: Option<&Address>) -> &[&'a Change<'a>] {
        let keyed = |key: &Segment| self.changing(&format!("{}{key}", reference.resource));
        match (
            reference.rest.first(),
            own.and_then(|own| own.resource.key.as_ref()),
        ) {
            (Some(key @ (Segment::Key(_) | Segment::Index(_))), _)
                if !keyed(key).is_empty() || matches!(key, Segment::Index(_)) =>
            {
                keyed(key)
            }
            // The configuration drops `[each.key]`.
            (_, Some(key)) if !keyed(key).is_empty() => keyed(key),
            _ => self.changing(&reference.resource),
        }
    }

    /// The changing resources that `value` refers to.
    pub fn causes_of(&self, value: &Node, own: Option<&Address>) -> Option<Causes<'a>> {
        let (mut unknown, mut others, mut cut) = (Vec::new(), Vec::new(), false);
        value.visit(&mut |node| {
            let Provenance::Refers(reference) = &node.provenance else {
                return;
            };
            let attribute = reference.rest.iter().find_map(|part| {
                if let Segment::Name(name) = part {
                    Some(name)
                } else {
                    None
                }
            });
            let instances = self.instances(reference, own);
            cut |= instances.len() > CAUSES;
            for &change in instances
                .iter()
                .take(CAUSES)
                .filter(|change| own.is_none_or(|own| own.resource.address != change.address))
            {
                let mask =
                    attribute.map_or(change.after_unknown, |name| change.after_unknown.get(name));
                if mask.may_mark() {
                    unknown.push(change)
                } else {
                    others.push(change)
                }
            }
        });
        let guess = cut || unknown.is_empty();
        causes(if unknown.is_empty() { others } else { unknown }, guess)
    }

    /// Where the trail ends at something that cannot be seen, such as a local without the source, the
    /// plan's `relevant_attributes` say what the pending changes refer to.
    pub fn likely_causes(&self, value: &Node, own: &Address) -> Option<Causes<'a>> {
        let mut ends_unseen = false;
        value.visit(&mut |node| ends_unseen |= node.hops().any(|name| name.starts_with("local.")));
        let relevant = self.relevant.get_or_init(|| {
            let listed = self.plan.relevant_attributes.value();
            let unknown = listed.elements().iter().flat_map(|item| {
                let attribute = item.get("attribute").at(Some(0)).as_str();
                let instances = self
                    .changing(item.get("resource").as_str().unwrap_or_default())
                    .iter()
                    .take(CAUSES)
                    .copied();
                instances.filter(move |change| {
                    attribute
                        .map_or(change.after_unknown, |name| change.after_unknown.get(name))
                        .may_mark()
                })
            });
            unknown.take(CAUSES).collect()
        });
        let others = relevant
            .iter()
            .copied()
            .filter(|change| ends_unseen && change.address != own.resource.address);
        causes(others.collect(), true)
    }
}

fn causes<'a>(mut changes: Vec<&'a Change<'a>>, guess: bool) -> Option<Causes<'a>> {
    changes.sort_by_key(|change| &change.address);
    changes.dedup_by_key(|change| &change.address);
    let fate = match &changes[..] {
        [] => return None,
        [only] if only.action == Action::Replace => "which is replaced",
        [only] if only.action == Action::Create => "which is yet to be created",
        [only] if only.action == Action::Read => "which is read only during apply",
        [_] => "which changes",
        _ => "which change",
    };
    Some(Causes {
        addresses: changes.iter().map(|change| &*change.address).collect(),
        fate,
        guess,
    })
}
