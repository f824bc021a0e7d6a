//! Evaluating the amendments that open a new way for a value: an argument of a module call, a new
//! variable, an attribute of a type, or a key of `each.value` that a block passes on.

use std::rc::Rc;

use super::Evaluator;
use super::with_amendments::{amended_member, amended_value};
use crate::hcl::syntax::Span;
use crate::model::Value;
use crate::trace::Key;
use crate::trace::amendment::{Amended, Holder, OptionalAttribute, Site, ValuesByKey};
use crate::trace::node::{ChosenValue, Env, Members, Node, PartialValue, Provenance, Trace};

impl<'s> Evaluator<'s> {
    /// The value that amendments give an input which a call or a variable file leaves out.
    pub(super) fn added_input(
        &self,
        holder: Holder<'s>,
        name: &str,
        env: &Env<'s>,
    ) -> Option<Trace<'s>> {
        if !self.amendments.touches(holder.span()) {
            return None;
        }

        let name: Rc<str> = name.into();
        let forwarded = Site::Forwarded {
            holder,
            name: name.clone(),
        };
        if let Some(fallback) = self.amendments.get(&forwarded) {
            return Some(self.forwarded(&name, fallback, env));
        }

        let by_key = Site::ByKey {
            holder,
            name: name.clone(),
        };
        if let Some(values) = self.amendments.get(&by_key) {
            return Some(self.by_key(values, env));
        }

        let given = self.amendments.get(&Site::Member { holder, name })?;
        Some(amended_value(Span::NOWHERE, given))
    }

    /// Adds the arguments and blocks that a block takes from `each.value` or from new variables.
    pub(super) fn add_parameters(&self, resource: Span, env: &Env<'s>, members: &mut Members<'s>) {
        // An argument that is null is as good as none.
        let forwarded = self.forwarded_members(resource, env).into_iter();
        members.extend(forwarded.filter(|(_, value)| !value.is_null()));

        for amended in self.amendments.at(resource) {
            if let Site::Parameter(parameter) = &*amended.site
                && let Some(mut value) = self.new_variable(&parameter.variable, env)
            {
                let is_block = amended.value.is_map();
                if is_block {
                    value = Node::assembled(PartialValue::List([value].into()));
                }
                members.push((parameter.argument.to_string().into(), value));
            }
        }
    }

    /// The value that a module instance's call gives to a variable that amendments add.
    fn new_variable(&self, name: &str, env: &Env<'s>) -> Option<Trace<'s>> {
        let caller = env.scope.caller.as_ref()?;
        let value = self.added_input(Holder::Block(caller.call), name, &caller.env)?;
        (!value.is_null()).then_some(value)
    }

    /// The new members of `holder` that come from `each`.
    pub(super) fn forwarded_members(&self, holder: Span, env: &Env<'s>) -> Members<'s> {
        let mut members = Vec::new();
        for amended in self.amendments.at(holder) {
            let (name, value) = match &*amended.site {
                Site::Forwarded { name, .. } => (name, self.forwarded(name, amended, env)),
                Site::ByKey { name, .. } => (name, self.by_key(amended, env)),
                _ => continue,
            };
            members.push((name.to_string().into(), value));
        }
        members
    }

    /// What `try(each.value.NAME, FALLBACK)` gives.
    fn forwarded(&self, name: &Rc<str>, fallback: &Amended<'s>, env: &Env<'s>) -> Trace<'s> {
        let Some(entry) = env.bound("each").and_then(|each| each.member("value")) else {
            return Node::assembled(PartialValue::Invalid);
        };
        let given = self.select(entry, Key::Name(name.clone()));
        or_else(given, amended_value(Span::NOWHERE, fallback))
    }

    /// What `lookup(TABLE, each.key, FALLBACK)` gives.
    fn by_key(&self, values: &Amended<'s>, env: &Env<'s>) -> Trace<'s> {
        let Some(key) = env.bound("each").and_then(|each| each.member("key")) else {
            return Node::assembled(PartialValue::Invalid);
        };

        // The instances of another environment may not be known, and the key may be one of theirs.
        let Some(key) = key.text() else {
            let inputs = vec![amended_value(Span::NOWHERE, values), key.clone()];
            return Node::derived(Span::NOWHERE, inputs);
        };
        or_else(
            amended_member(values, &[ValuesByKey::TABLE, key]),
            amended_member(values, &[ValuesByKey::FALLBACK]),
        )
    }

    /// The members that `object` has under the attributes which amendments add to its type.
    pub(super) fn added_attributes(&self, attributes: Span, object: &Node<'s>) -> Members<'s> {
        let mut members = Vec::new();
        for amended in self.amendments.at(attributes) {
            let Site::TypeAttribute { name, .. } = &*amended.site else {
                continue;
            };
            let attribute = OptionalAttribute::of(&amended.value);

            let mut value = match object.member(name) {
                Some(given) if !given.is_null() => given.clone(),
                _ if attribute.default.is_null_or_absent() => {
                    let origin = Provenance::Amended(amended.site.clone(), Vec::new());
                    Node::new(Span::NOWHERE, PartialValue::Scalar(Value::Null), origin)
                }
                _ => Node::constant(attribute.default),
            };
            if !value.value().is_some_and(|value| attribute.admits(&value)) {
                value = Node::assembled(PartialValue::Invalid);
            }
            members.push((name.to_string().into(), value));
        }
        members
    }
}

/// `given`, unless that is an error.
fn or_else<'s>(given: Trace<'s>, fallback: Trace<'s>) -> Trace<'s> {
    if !given.is_invalid() {
        return given;
    }

    let shape = fallback.shape.clone();
    let choice = ChosenValue {
        taken: fallback,
        passed_over: vec![given],
        is_fallback: true,
    };
    Node::new(Span::NOWHERE, shape, Provenance::Chosen(choice))
}
