//! What an expression or a block gives once it is amended.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Evaluator;
use crate::hcl::edit::Anchor;
use crate::hcl::syntax::{Expr, Span};
use crate::model::Value;
use crate::trace::Key;
use crate::trace::amendment::{Amended, Holder, OptionalAttribute, Site};
use crate::trace::node::{ChosenValue, Env, Members, Node, PartialValue, Provenance, Trace};

impl<'s> Evaluator<'s> {
    pub(super) fn amend_expression(
        &self,
        expr: &'s Expr,
        env: &Env<'s>,
        value: Trace<'s>,
    ) -> Trace<'s> {
        let span = expr.span;
        if let Some(replacement) = self.amendments.get(&Site::Expression(span)) {
            return self.amended_value(span, replacement);
        }

        let value = match (&value.provenance, &value.shape) {
            (Provenance::Written(_), PartialValue::List(elements)) => {
                let mut elements = elements.to_vec();
                self.amend_elements(span, None, &mut elements);
                Node::new(
                    span,
                    PartialValue::List(elements.into()),
                    Provenance::Written(expr),
                )
            }
            (Provenance::Written(_), PartialValue::Map(members)) => {
                let mut members = members.to_vec();
                self.amend_members(span, &mut members);
                members.extend(self.forwarded_members(span, env));
                Node::new(span, PartialValue::map(members), Provenance::Written(expr))
            }
            (Provenance::Template { holes, .. }, _) => {
                match self
                    .amendments
                    .at(span)
                    .last()
                    .map(|amended| &*amended.site)
                {
                    Some(Site::Texts { texts, .. }) => {
                        self.interpolated(span, texts.clone(), holes.clone())
                    }
                    _ => value,
                }
            }
            _ => value,
        };

        match self.amendments.get(&Site::Merged(span)) {
            Some(added) => self.merge(span, vec![value, self.amended_value(Span::NOWHERE, added)]),
            None => value,
        }
    }

    pub(super) fn amend_members(&self, holder: Span, members: &mut Members<'s>) {
        let removed = self.removed_from(holder);
        members.retain(|(_, member)| !removed.contains(&member.span));

        for amended in self.amendments.at(holder) {
            if let Site::Member { name, .. } = &*amended.site {
                members.push((
                    name.to_string().into(),
                    self.amended_value(Span::NOWHERE, amended),
                ));
            }
        }
    }

    /// The new members of `holder` that come from `each.value`.
    fn forwarded_members(&self, holder: Span, env: &Env<'s>) -> Members<'s> {
        let mut members = Vec::new();
        for amended in self.amendments.at(holder) {
            if let Site::Forwarded { name, .. } = &*amended.site {
                members.push((name.to_string().into(), self.forwarded(name, amended, env)));
            }
        }
        members
    }

    /// What `try(each.value.NAME, FALLBACK)` gives.
    fn forwarded(&self, name: &Rc<str>, fallback: &Amended<'s>, env: &Env<'s>) -> Trace<'s> {
        let Some(entry) = env.bound("each").and_then(|each| each.member("value")) else {
            return self.assembled(PartialValue::Invalid);
        };
        let given = self.select(entry, Key::Name(name.clone()), None);
        if !given.is_invalid() {
            return given;
        }

        let taken = self.amended_value(Span::NOWHERE, fallback);
        let shape = taken.shape.clone();
        let choice = ChosenValue {
            taken,
            passed_over: vec![given],
            is_fallback: true,
        };
        Node::new(Span::NOWHERE, shape, Provenance::Chosen(choice))
    }

    /// The value that amendments give an input which a call or a variable file leaves out.
    pub(super) fn added_input(
        &self,
        holder: Holder<'s>,
        name: &Rc<str>,
        env: &Env<'s>,
    ) -> Option<Trace<'s>> {
        let forwarded = Site::Forwarded {
            holder,
            name: name.clone(),
        };
        if let Some(fallback) = self.amendments.get(&forwarded) {
            return Some(self.forwarded(name, fallback, env));
        }

        let member = Site::Member {
            holder,
            name: name.clone(),
        };
        let given = self.amendments.get(&member)?;
        Some(self.amended_value(Span::NOWHERE, given))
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
                _ if attribute.default.is_null_or_absent() => self.constant(&Value::Null),
                _ => self.constant(attribute.default),
            };
            if !value.value().is_some_and(|value| attribute.admits(&value)) {
                value = self.assembled(PartialValue::Invalid);
            }
            members.push((name.to_string().into(), value));
        }
        members
    }

    /// Adds the arguments and blocks that a block takes from `each.value` or from new variables.
    pub(super) fn add_parameters(&self, resource: Span, env: &Env<'s>, members: &mut Members<'s>) {
        // An argument that is null is as good as none.
        let forwarded = self.forwarded_members(resource, env).into_iter();
        members.extend(forwarded.filter(|(_, value)| !value.is_null()));

        for amended in self.amendments.at(resource) {
            if let Site::Parameter(parameter) = &*amended.site
                && let Some(value) = self.new_variable(&parameter.variable, env)
            {
                let is_block = amended.value.is_map();
                let value = if is_block {
                    self.assembled(PartialValue::List([value].into()))
                } else {
                    value
                };
                members.push((parameter.argument.to_string().into(), value));
            }
        }
    }

    fn new_variable(&self, name: &Rc<str>, env: &Env<'s>) -> Option<Trace<'s>> {
        let caller = env.scope.caller.as_ref()?;
        let value = self.added_input(Holder::Block(caller.call), name, &caller.env)?;
        (!value.is_null()).then_some(value)
    }

    /// Reorders, adds and removes the elements of the list at `holder`, as the amendments ask.
    /// Where the elements are blocks, `kind` is their kind.
    pub(super) fn amend_elements(
        &self,
        holder: Span,
        kind: Option<&str>,
        elements: &mut Vec<Trace<'s>>,
    ) {
        let removed = self.removed_from(holder);

        for amended in self.amendments.at(holder) {
            if let Site::Reordered { items, .. } = &*amended.site {
                reorder(elements, items);
            }
        }

        // Each new element goes before one of the old ones, or before the end.
        let mut inserted: Vec<Vec<Trace>> = vec![Vec::new(); elements.len() + 1];
        for amended in self.amendments.at(holder) {
            if let Site::Element { block_kind, at, .. } = &*amended.site
                && block_kind.as_deref() == kind
            {
                inserted[position_for(*at, elements)]
                    .push(self.amended_value(Span::NOWHERE, amended));
            }
        }

        let mut old = std::mem::take(elements).into_iter();
        for new in inserted {
            elements.extend(new);
            elements.extend(
                old.next()
                    .filter(|element| !removed.contains(&element.span)),
            );
        }
    }

    fn removed_from(&self, holder: Span) -> FxHashSet<Span> {
        let items = self
            .amendments
            .at(holder)
            .filter_map(|amended| match &*amended.site {
                Site::Removed { item, .. } => Some(*item),
                _ => None,
            });
        items.collect()
    }

    pub(super) fn amended_value(&self, span: Span, amended: &Amended<'s>) -> Trace<'s> {
        part_of(amended, span, &amended.value, Vec::new())
    }
}

fn part_of<'s>(
    amended: &Amended<'s>,
    span: Span,
    value: &Value<'static>,
    path: Vec<Key>,
) -> Trace<'s> {
    let child =
        |key: Key, value| part_of(amended, Span::NOWHERE, value, [&path[..], &[key]].concat());

    let shape = match value {
        Value::List(elements) => {
            let elements = elements.iter().enumerate();
            PartialValue::List(
                elements
                    .map(|(index, element)| child(Key::Index(index), element))
                    .collect(),
            )
        }
        Value::Map(members) => {
            let members = members.iter();
            PartialValue::map(
                members
                    .map(|(name, member)| (name.clone(), child(Key::name(name), member)))
                    .collect(),
            )
        }
        scalar => PartialValue::Scalar(scalar.clone()),
    };
    Node::new(span, shape, Provenance::Amended(amended.site.clone(), path))
}

fn position_for(anchor: Anchor, elements: &[Trace]) -> usize {
    let position = match anchor {
        Anchor::Usual => None,
        Anchor::Before(span) => elements.iter().position(|element| element.span == span),
        Anchor::After(span) => elements
            .iter()
            .rposition(|element| element.span == span)
            .map(|last| last + 1),
    };
    position.unwrap_or(elements.len())
}

fn reorder(elements: &mut [Trace], items: &[Span]) {
    let places: FxHashMap<Span, usize> = items.iter().copied().zip(0..).collect();
    if elements
        .iter()
        .all(|element| places.contains_key(&element.span))
    {
        elements.sort_by_key(|element| places[&element.span]);
    }
}
