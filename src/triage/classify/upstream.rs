//! Naming the change that makes a value unknown.
//!
//! If `subnet_id = aws_subnet.a.id` is unknown, the cause is whatever happens to `aws_subnet.a`.
//! That is certain when the plan has that resource's `id` as unknown too. When the value only
//! refers to a resource that changes in some other way, naming it is a guess.

use std::borrow::Cow;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::effects::Survivors;
use crate::model::Address;
use crate::model::path::Segment;
use crate::plan::{Action, Change, Plan};
use crate::trace::node::{Node, Provenance, Reference};

/// The most causes that one value names. Past that, the list is only a guess at the whole.
const CAUSES: usize = 32;

type ChangesByName<'a> = FxHashMap<Cow<'a, str>, SmallVec<[&'a Change<'a>; 1]>>;

/// Finds the causes of unknown values in one plan.
pub struct Upstream<'a> {
    plan: &'a Plan<'a>,
    /// The changing resources, by their address, that address without its key, and their block.
    changing: ChangesByName<'a>,
    /// The changing resources with an unknown value that `relevant_attributes` lists.
    relevant: OnceLock<Vec<&'a Change<'a>>>,
    survivors: OnceLock<Survivors<'a>>,
}

/// The resources whose changes make a value unknown.
pub struct Causes<'a> {
    pub addresses: Vec<&'a str>,
    /// What happens to them, as the end of a sentence.
    pub fate: &'static str,
    /// Whether the list may be wrong or incomplete.
    pub guess: bool,
}

impl<'a> Upstream<'a> {
    pub fn new(plan: &'a Plan<'a>) -> Upstream<'a> {
        Upstream {
            plan,
            changing: index_changing(plan),
            relevant: OnceLock::new(),
            survivors: OnceLock::new(),
        }
    }

    pub(super) fn survivors(&self) -> &Survivors<'a> {
        self.survivors.get_or_init(|| Survivors::of(self.plan))
    }

    /// Finds the changing resources that `value` refers to.
    ///
    /// `own` is the resource that has the value, and is `None` for an output.
    pub fn causes_of(&self, value: &Node, own: Option<&Address>) -> Option<Causes<'a>> {
        let mut with_unknown = Vec::new();
        let mut only_changing = Vec::new();
        let mut is_cut_short = false;

        for node in value.history() {
            let Provenance::Refers(reference) = &node.provenance else {
                continue;
            };
            let instances = self.instances(reference, own);
            is_cut_short |= instances.len() > CAUSES;

            for &change in instances.iter().take(CAUSES) {
                if own.is_some_and(|own| own.resource.address == change.address) {
                    continue;
                }

                if has_unknown(change, attribute_of(reference)) {
                    with_unknown.push(change);
                } else {
                    only_changing.push(change);
                }
            }
        }

        if with_unknown.is_empty() {
            return Causes::of(only_changing).map(Causes::guessed);
        }
        let causes = Causes::of(with_unknown)?;
        if is_cut_short {
            return Some(causes.guessed());
        }
        Some(causes)
    }

    /// Guesses the causes of a value that goes through a local, which a plan does not describe.
    ///
    /// The plan's `relevant_attributes` list all that its pending changes refer to, so the cause is
    /// likely among them.
    pub fn likely_causes(&self, value: &Node, own: &Address) -> Option<Causes<'a>> {
        if !value.history().any(is_local) {
            return None;
        }

        let mut others = self.relevant.get_or_init(|| self.find_relevant()).clone();
        others.retain(|change| change.address != own.resource.address);
        Causes::of(others).map(Causes::guessed)
    }

    /// The changing instances that `reference` can mean.
    fn instances(&self, reference: &Reference, own: Option<&Address>) -> &[&'a Change<'a>] {
        match reference.rest.first() {
            Some(index @ Segment::Index(_)) => return self.changing_instance(reference, index),
            // Is `["x"]` an instance's key or an attribute's name? A key, if that instance changes.
            Some(key @ Segment::Key(_)) => {
                let instance = self.changing_instance(reference, key);
                if !instance.is_empty() {
                    return instance;
                }
            }
            _ => {}
        }

        // The plan's configuration drops `[each.key]`, so try the key of the resource that refers.
        if let Some(own_key) = own.and_then(|own| own.resource.key.as_ref()) {
            let instance = self.changing_instance(reference, own_key);
            if !instance.is_empty() {
                return instance;
            }
        }

        self.changing(&reference.resource)
    }

    fn changing_instance(&self, reference: &Reference, key: &Segment) -> &[&'a Change<'a>] {
        self.changing(&format!("{}{key}", reference.resource))
    }

    /// The changing instances that go by `name`.
    fn changing(&self, name: &str) -> &[&'a Change<'a>] {
        self.changing.get(name).map_or(&[], SmallVec::as_slice)
    }

    fn find_relevant(&self) -> Vec<&'a Change<'a>> {
        let mut relevant = Vec::new();

        for item in self.plan.relevant_attributes.value().elements() {
            let resource = item.get("resource").as_str().unwrap_or_default();
            let attribute = item.get("attribute").at(Some(0)).as_str();

            for &change in self.changing(resource).iter().take(CAUSES) {
                if has_unknown(change, attribute) {
                    relevant.push(change);
                }
                if relevant.len() == CAUSES {
                    return relevant;
                }
            }
        }
        relevant
    }
}

impl<'a> Causes<'a> {
    /// Describes `changes` as certain causes, if there are any.
    fn of(mut changes: Vec<&'a Change<'a>>) -> Option<Causes<'a>> {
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
            guess: false,
        })
    }

    fn guessed(self) -> Causes<'a> {
        Causes {
            guess: true,
            ..self
        }
    }
}

/// Files each change that gives a resource new values under every name that can refer to it.
fn index_changing<'a>(plan: &'a Plan<'a>) -> ChangesByName<'a> {
    let gives_values = |change: &&Change| {
        matches!(
            change.action,
            Action::Create | Action::Replace | Action::Update | Action::Read
        )
    };
    let changes = Vec::from_iter(plan.changes.iter().filter(gives_values));
    let mut by_name = ChangesByName::with_capacity_and_hasher(changes.len(), Default::default());

    for change in changes {
        let mut file_under = |name| by_name.entry(name).or_default().push(change);
        let address = &*change.address;
        file_under(address.into());

        let mut unkeyed = address;
        if address.ends_with(']') {
            unkeyed = Address::parse(address).unkeyed;
            file_under(unkeyed.into());
        }
        if unkeyed.contains('[') {
            file_under(Address::block_of(unkeyed).into());
        }
    }
    by_name
}

fn is_local(node: &Node) -> bool {
    matches!(node.provenance, Provenance::Through(Some(hop), _) if hop.root == "local")
}

/// The top-level attribute that a reference reads, unless it takes the whole resource.
fn attribute_of(reference: &Reference) -> Option<&str> {
    reference.rest.iter().find_map(|segment| match segment {
        Segment::Name(name) => Some(&**name),
        _ => None,
    })
}

/// Whether a change leaves some of `attribute` unknown, or some of the resource if none is named.
fn has_unknown(change: &Change, attribute: Option<&str>) -> bool {
    match attribute {
        Some(name) => change.after_unknown.get(name).may_mark(),
        None => change.after_unknown.may_mark(),
    }
}
