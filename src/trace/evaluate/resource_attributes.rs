//! The attributes of resources and data sources.
//!
//! `aws_vpc.main[0].id` is built up step by step as a [`Reference`], and is looked up in the plan
//! once it names an attribute. In a variant of the code, the plan's value holds only if the variant
//! gives the resource the same arguments as the baseline does.

use std::rc::Rc;

use super::Evaluator;
use super::iam_policy;
use crate::hcl::syntax::Span;
use crate::model::path::Segment;
use crate::model::{Address, Value};
use crate::provider::FILE_READING_TYPES;
use crate::trace::Key;
use crate::trace::node::{Node, PartialValue, Provenance, Reference, Scope, Trace};

fn refers<'s>(reference: Reference, shape: PartialValue<'s>) -> Trace<'s> {
    Node::new(Span::NOWHERE, shape, Provenance::Refers(reference))
}

/// A reference whose value is not known.
fn unresolved<'s>(reference: Reference) -> Trace<'s> {
    refers(reference, PartialValue::Opaque)
}

/// What a splat over `reference` goes through: an instance or an element whose key is not known.
pub(super) fn any_instance<'s>(reference: &Reference) -> Trace<'s> {
    unresolved(Reference {
        is_repeated: reference.is_repeated && !reference.rest.is_empty(),
        ..reference.clone()
    })
}

impl<'s> Evaluator<'s> {
    /// What the name of a resource or data source stands for.
    pub(super) fn referred(&self, scope: &Rc<Scope<'s>>, name: &str) -> Trace<'s> {
        let block = scope.module.resource(name);
        let repeated = block.filter(|block| block.repetition().is_some());
        let reference = Reference {
            resource: format!("{}{name}", scope.prefix),
            rest: Vec::new(),
            is_repeated: repeated.is_some(),
        };

        // Without a plan, nothing would be known of the instances.
        let (Some(block), Some(_)) = (repeated, self.plan) else {
            return unresolved(reference);
        };
        self.remembered(scope, block, || {
            let repetition = self.repetition(scope, block);
            let instances = repetition.instances(|key| self.inside(&reference, key));
            instances.unwrap_or_else(|| unresolved(reference.clone()))
        })
    }

    /// One step into a reference: to an instance, to an attribute of an instance, or to a part of
    /// an attribute that is not known.
    pub(super) fn inside(&self, parent: &Reference, key: &Key) -> Trace<'s> {
        let mut reference = parent.clone();
        let instance_steps = usize::from(parent.is_repeated);

        let name = match key {
            Key::Name(name) if parent.rest.len() >= instance_steps => name,
            _ => {
                reference.rest.push(key.segment());
                return unresolved(reference);
            }
        };
        reference.rest.push(Segment::Name(name.to_string().into()));
        if self.plan.is_none() || parent.rest.len() > instance_steps {
            return unresolved(reference);
        }

        if let Some(known) = self.attributes.borrow().get(&reference) {
            return known.clone();
        }
        let instance_key = parent.rest.first().map(Segment::to_string);
        let address = format!("{}{}", parent.resource, instance_key.unwrap_or_default());

        // An attribute that needs itself is not known.
        self.remember_attribute(&reference, unresolved(reference.clone()));
        let value = self.attribute(&reference, &address, name);
        self.remember_attribute(&reference, value.clone());
        value
    }

    fn remember_attribute(&self, reference: &Reference, value: Trace<'s>) {
        self.attributes
            .borrow_mut()
            .insert(reference.clone(), value);
    }

    fn attribute(&self, reference: &Reference, address: &str, name: &str) -> Trace<'s> {
        let planned = self
            .plan
            .map(|plan| plan.attribute(address, name))
            .unwrap_or_default();
        let address = Address::parse(address);

        if iam_policy::is_document(&address, name)
            && (planned != Value::Unknown || self.reads_ahead)
            && let Some(body) = self.resource(&address, &|_| true)
        {
            return match self.changed_body(&address, &|_| true) {
                Some(_) => iam_policy::json(&body, None),
                None => iam_policy::json(&body, planned.as_str()),
            };
        }

        // Any argument of a data source can change any of its attributes. A resource's attribute
        // follows only the argument of its own name.
        if address.resource.name.starts_with("data.") {
            if self.is_of_earlier_commit() && FILE_READING_TYPES.contains(&address.resource_type())
            {
                return Node::unknown(Span::NOWHERE);
            }
            if let Some(body) = self.changed_body(&address, &|_| true) {
                return Node::derived(Span::NOWHERE, vec![body]);
            }
        } else if let Some(body) = self.changed_body(&address, &|argument| argument == name) {
            return match body.member(name) {
                Some(argument) if !argument.is_null() => argument.clone(),
                _ => Node::derived(Span::NOWHERE, vec![body]),
            };
        }
        refers(reference.clone(), PartialValue::of(&planned))
    }

    /// The `wanted` arguments of a resource, if they are not what they are in the baseline.
    fn changed_body(&self, address: &Address, wanted: &dyn Fn(&str) -> bool) -> Option<Trace<'s>> {
        let before = self.baseline.as_ref()?.resource(address, wanted)?;
        let after = self.resource(address, wanted)?;
        (fingerprints(&before, wanted) != fingerprints(&after, wanted)).then_some(after)
    }
}

/// The fingerprints of a body's `wanted` members. Amendments may have added others.
fn fingerprints(body: &Node, wanted: &dyn Fn(&str) -> bool) -> Vec<u64> {
    let members = body.members().into_iter().flatten();
    members
        .filter(|(name, _)| wanted(name))
        .map(|(_, member)| member.fingerprint())
        .collect()
}
