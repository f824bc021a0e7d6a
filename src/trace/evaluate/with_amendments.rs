//! Making amendments show in the values of expressions and blocks.
//!
//! The syntax tree is never changed. An expression or a block is evaluated as it is written, and
//! then its value is corrected here. What an amendment writes remembers its site, so that a later
//! goal can change it again.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Evaluator;
use super::functions::merge;
use super::template::interpolated;
use crate::hcl::edit::Anchor;
use crate::hcl::syntax::{Expr, Span};
use crate::model::Value;
use crate::trace::Key;
use crate::trace::amendment::{Amended, Site};
use crate::trace::node::{Env, Members, Node, PartialValue, Provenance, Trace};

impl<'s> Evaluator<'s> {
    /// The value of an amended expression, given its `value` as it is written.
    pub(super) fn amend_expression(
        &self,
        expr: &'s Expr,
        env: &Env<'s>,
        value: Trace<'s>,
    ) -> Trace<'s> {
        let span = expr.span;
        if let Some(replacement) = self.amendments.get(&Site::Expression(span)) {
            return amended_value(span, replacement);
        }

        let value = self.amend_parts(expr, env, &value).unwrap_or(value);
        match self.amendments.get(&Site::Merged(span)) {
            Some(added) => merge(span, vec![value, amended_value(Span::NOWHERE, added)]),
            None => value,
        }
    }

    /// A list or an object with its items amended, or a template with its texts.
    fn amend_parts(&self, expr: &'s Expr, env: &Env<'s>, value: &Node<'s>) -> Option<Trace<'s>> {
        let span = expr.span;
        let shape = match (&value.provenance, &value.shape) {
            (Provenance::Written(_), PartialValue::List(elements)) => {
                let mut elements = elements.to_vec();
                self.amend_elements(span, None, &mut elements);
                PartialValue::List(elements.into())
            }
            (Provenance::Written(_), PartialValue::Map(members)) => {
                let mut members = members.to_vec();
                self.amend_members(span, &mut members);
                members.extend(self.forwarded_members(span, env));
                PartialValue::map(members)
            }
            (Provenance::Template { holes, .. }, _) => {
                let Site::Texts { texts, .. } = &*self.amendments.at(span).last()?.site else {
                    return None;
                };
                return Some(interpolated(span, texts.clone(), holes.clone()));
            }
            _ => return None,
        };
        Some(Node::new(span, shape, Provenance::Written(expr)))
    }

    /// Removes and adds the members of the object or block at `holder`, as the amendments ask.
    pub(super) fn amend_members(&self, holder: Span, members: &mut Members<'s>) {
        let removed = self.removed_from(holder);
        members.retain(|(_, member)| !removed.contains(&member.span));

        for amended in self.amendments.at(holder) {
            if let Site::Member { name, .. } = &*amended.site {
                let value = amended_value(Span::NOWHERE, amended);
                members.push((name.to_string().into(), value));
            }
        }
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
                let position = position_for(*at, elements);
                inserted[position].push(amended_value(Span::NOWHERE, amended));
            }
        }

        let mut old = std::mem::take(elements).into_iter();
        for new in inserted {
            elements.extend(new);
            if let Some(element) = old.next()
                && !removed.contains(&element.span)
            {
                elements.push(element);
            }
        }
    }

    fn removed_from(&self, holder: Span) -> FxHashSet<Span> {
        let mut removed = FxHashSet::default();
        for amended in self.amendments.at(holder) {
            if let Site::Removed { item, .. } = &*amended.site {
                removed.insert(*item);
            }
        }
        removed
    }
}

/// The value that is written at a site.
pub(super) fn amended_value<'s>(span: Span, amended: &Amended<'s>) -> Trace<'s> {
    part_of(&amended.site, span, &amended.value, Vec::new())
}

/// The member at this path of what is written at a site. It is invalid if there is none yet.
pub(super) fn amended_member<'s>(amended: &Amended<'s>, names: &[&str]) -> Trace<'s> {
    let value = names.iter().fold(&amended.value, |map, name| map.get(name));
    let path = names.iter().map(|name| Key::name(name)).collect();

    if *value == Value::Absent {
        let provenance = Provenance::Amended(amended.site.clone(), path);
        return Node::new(Span::NOWHERE, PartialValue::Invalid, provenance);
    }
    part_of(&amended.site, Span::NOWHERE, value, path)
}

/// The node for `value`, which is at `path` in what is written at `site`.
fn part_of<'s>(
    site: &Rc<Site<'s>>,
    span: Span,
    value: &Value<'static>,
    path: Vec<Key>,
) -> Trace<'s> {
    let child = |key: Key, value| part_of(site, Span::NOWHERE, value, [&path[..], &[key]].concat());

    let shape = match value {
        Value::List(elements) => {
            let elements = elements.iter().enumerate();
            let elements = elements.map(|(index, element)| child(Key::Index(index), element));
            PartialValue::List(elements.collect())
        }
        Value::Map(members) => {
            let members = members.iter();
            let members =
                members.map(|(name, member)| (name.clone(), child(Key::name(name), member)));
            PartialValue::map(members.collect())
        }
        scalar => PartialValue::Scalar(scalar.clone()),
    };
    Node::new(span, shape, Provenance::Amended(site.clone(), path))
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

/// Puts the elements in the order of the spans `items`, if each has one of those.
fn reorder(elements: &mut [Trace], items: &[Span]) {
    let places: FxHashMap<Span, usize> = items.iter().copied().zip(0..).collect();
    if elements
        .iter()
        .all(|element| places.contains_key(&element.span))
    {
        elements.sort_by_key(|element| places[&element.span]);
    }
}
