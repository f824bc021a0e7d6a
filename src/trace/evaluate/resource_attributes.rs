//! The attributes of resources and data sources: what the plan says, unless an amendment changes them.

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

impl<'s> Evaluator<'s> {
    /// What the name of a resource or data source stands for.
    pub(super) fn referred(&self, scope: &Rc<Scope<'s>>, name: &str) -> Trace<'s> {
        let block = scope.module.resource(name);
        let repeated = block.filter(|block| {
            block
                .body
                .get("count")
                .or(block.body.get("for_each"))
                .is_some()
        });
        let reference = Reference {
            resource: format!("{}{name}", scope.prefix),
            rest: Vec::new(),
            is_repeated: repeated.is_some(),
        };

        let (Some(block), Some(_)) = (repeated, self.plan) else {
            return refers(reference, PartialValue::Opaque);
        };
        self.remembered(scope, block, || {
            self.instances(&self.repetition(scope, block), |key| {
                self.inside(&reference, key)
            })
            .unwrap_or_else(|| refers(reference.clone(), PartialValue::Opaque))
        })
    }

    /// An instance of which the key is not known.
    pub(super) fn any_instance(&self, reference: &Reference) -> Trace<'s> {
        let is_repeated = reference.is_repeated && !reference.rest.is_empty();
        refers(
            Reference {
                is_repeated,
                ..reference.clone()
            },
            PartialValue::Opaque,
        )
    }

    /// An instance of a resource, an attribute of an instance, or a part of an attribute that is not known.
    pub(super) fn inside(&self, parent: &Reference, key: &Key) -> Trace<'s> {
        let mut reference = parent.clone();
        let instance_steps = usize::from(parent.is_repeated);

        let (Key::Name(name), true) = (key, parent.rest.len() >= instance_steps) else {
            reference.rest.push(key.segment());
            return refers(reference, PartialValue::Opaque);
        };
        reference.rest.push(Segment::Name(name.to_string().into()));
        if self.plan.is_none() || parent.rest.len() > instance_steps {
            return refers(reference, PartialValue::Opaque);
        }

        if let Some(known) = self.attributes.borrow().get(&reference) {
            return known.clone();
        }
        let instance_key = parent
            .rest
            .first()
            .map(Segment::to_string)
            .unwrap_or_default();
        let address = format!("{}{instance_key}", parent.resource);

        // An attribute that needs itself is not known.
        let unknown = refers(reference.clone(), PartialValue::Opaque);
        self.attributes
            .borrow_mut()
            .insert(reference.clone(), unknown);
        let value = self.attribute(&reference, &address, name);
        self.attributes
            .borrow_mut()
            .insert(reference, value.clone());
        value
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
            return match self.changed(&address, &|_| true) {
                Some(_) => self.policy_text(&body, None),
                None => self.policy_text(&body, planned.as_str()),
            };
        }

        // Any argument of a data source can change any of its attributes.
        if address.resource.name.starts_with("data.") {
            if self.is_of_earlier_commit() && FILE_READING_TYPES.contains(&address.resource_type())
            {
                return self.unknown(Span::NOWHERE);
            }
            if let Some(body) = self.changed(&address, &|_| true) {
                return self.derived(Span::NOWHERE, vec![body]);
            }
        } else if let Some(body) = self.changed(&address, &|argument| argument == name) {
            return match body.member(name) {
                Some(argument) if !argument.is_null() => argument.clone(),
                _ => self.derived(Span::NOWHERE, vec![body]),
            };
        }
        refers(reference.clone(), self.shape_of(&planned))
    }

    /// The wanted arguments of a resource, if the amendments change them.
    fn changed(&self, address: &Address, wanted: &dyn Fn(&str) -> bool) -> Option<Trace<'s>> {
        let before = self.unamended.as_ref()?.resource(address, wanted)?;
        let after = self.resource(address, wanted)?;

        let of_wanted = |body: &Node| -> Vec<u64> {
            let members = body
                .members()
                .into_iter()
                .flatten()
                .filter(|(name, _)| wanted(name));
            members.map(|(_, member)| member.fingerprint()).collect()
        };
        (of_wanted(&before) != of_wanted(&after)).then_some(after)
    }
}
