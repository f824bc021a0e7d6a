//! Where a goal becomes an amendment: literals, lists, objects, blocks and the arguments of calls.

use std::rc::Rc;

use super::{Rank, Suggester, Suggestions, no_better_than};
use crate::hcl::edit::Anchor;
use crate::hcl::reorder;
use crate::hcl::syntax::{Block, Expr, ExprKind, Span};
use crate::model::Value;
use crate::trace::Key;
use crate::trace::amendment::{Holder, Site};
use crate::trace::goal::{Goal, Insertion, ValueChange};
use crate::trace::node::{Node, Provenance, Trace};

impl<'s> Suggester<'_, 's> {
    /// Suggestions for a literal, or for a list or an object that is written out.
    pub(super) fn written(
        &mut self,
        node: &Trace<'s>,
        expr: &'s Expr,
        goal: &Goal,
    ) -> Suggestions<'s> {
        let holder = Holder::Collection(expr);

        match (&expr.kind, goal.path.first(), &goal.change) {
            (_, None, ValueChange::Remove) => Vec::new(),
            // Replacing all of it would lose its references.
            (_, None, ValueChange::Set(value)) if !expr.is_constant() => {
                self.part_by_part(node, value)
            }
            (_, None, ValueChange::Set(_)) => {
                self.amend(Site::Expression(expr.span), goal.clone(), Rank::InPlace)
            }
            _ if node.is_null() && goal.change != ValueChange::Remove => {
                self.amend(Site::Expression(expr.span), goal.clone(), Rank::InPlace)
            }

            (ExprKind::List(_), None, ValueChange::Insert(new)) => {
                let mut suggestions = self.only_element(node.elements().unwrap_or_default(), goal);
                suggestions.extend(self.new_element(holder, None, node, new));
                suggestions
            }
            (ExprKind::List(_), None, ValueChange::Reorder(order)) => {
                self.reordered(holder, node, order)
            }
            // An element that was looked for just past the end.
            (ExprKind::List(items), Some(Key::Index(index)), ValueChange::Set(_))
                if *index == items.len() =>
            {
                let new = Insertion::at_end(goal.below(1).least_value());
                self.new_element(holder, None, node, &new)
            }
            (ExprKind::List(_), Some(Key::Index(_)), _)
            | (ExprKind::Object(_), Some(Key::Name(_)), _) => self.item(holder, node, goal),
            _ => Vec::new(),
        }
    }

    /// Suggestions for the list `[var.x]`, which modules write for "one block, if `x` is set". A
    /// new element there is a value for `x`.
    pub(super) fn only_element(&mut self, elements: &[Trace<'s>], goal: &Goal) -> Suggestions<'s> {
        match (elements, &goal.change) {
            ([only], ValueChange::Insert(new))
                if goal.path.is_empty() && (!only.is_known() || only.is_empty()) =>
            {
                match *new.element {
                    Value::Absent => self.for_goal(only, &Goal::set(Value::Map(Vec::new()))),
                    _ => self.for_goal(only, &Goal::here(ValueChange::Set(new.element.clone()))),
                }
            }
            ([only], _) if goal.path.first() == Some(&Key::Index(0)) => {
                self.for_goal(only, &goal.below(1))
            }
            _ => Vec::new(),
        }
    }

    /// Suggestions for the item of a block, list or object that the goal's path starts with.
    fn item(&mut self, holder: Holder<'s>, node: &Node<'s>, goal: &Goal) -> Suggestions<'s> {
        let own_goal = goal.below(1);

        match (node.child(&goal.path[0]), &goal.path[0]) {
            // What `<<` brings into a YAML mapping is a default, which a key of its own overrides.
            // Between braces, no key can be written beside a `<<`.
            (Some(child), Key::Name(name))
                if own_goal
                    .replacement()
                    .is_some_and(|new| new.scalar().is_some())
                    && child.span.start < holder.span().start
                    && is_merged_in(holder, name)
                    && !self.evaluator.config.text(holder.span()).starts_with('{') =>
            {
                let at_anchor = no_better_than(self.for_goal(child, &own_goal), Rank::NewInput);
                let name = name.clone();
                let mut suggestions =
                    self.amend(Site::Member { holder, name }, own_goal, Rank::InPlace);
                suggestions.extend(at_anchor);
                suggestions
            }
            (Some(child), key) => {
                let mut suggestions = Vec::new();
                let is_argument = matches!(key, Key::Name(_))
                    && !matches!(child.provenance, Provenance::Blocks(_));
                if own_goal.clears()
                    && (is_argument || goal.change == ValueChange::Remove)
                    && !is_repeated(holder, key)
                {
                    suggestions = self.removed(holder, child);
                }
                suggestions.extend(self.for_goal(child, &own_goal));
                suggestions
            }
            (None, Key::Name(name)) if goal.change != ValueChange::Remove => {
                let name = name.clone();
                self.amend(Site::Member { holder, name }, own_goal, Rank::InPlace)
            }
            (None, _) => Vec::new(),
        }
    }

    /// Suggests taking an item out.
    fn removed(&self, holder: Holder<'s>, item: &Node<'s>) -> Suggestions<'s> {
        // Override files add items that are not between the holder's braces.
        if item.span.file != holder.span().file {
            return Vec::new();
        }

        // An item that only passes a value on stays, if that value can go where it is written.
        let is_passed_on = item.provenance.handed_on().is_some();
        let rank = if is_passed_on {
            Rank::NewInput
        } else {
            Rank::InPlace
        };
        let item = item.span;
        self.amend(Site::Removed { holder, item }, Goal::remove(), rank)
    }

    /// Suggestions for the variable `name` in a call or a variable file, which has the value
    /// `given` there, if any.
    pub(super) fn input(
        &mut self,
        holder: Holder<'s>,
        name: &str,
        given: Option<&Trace<'s>>,
        goal: &Goal,
    ) -> Suggestions<'s> {
        let Some(given) = given else {
            if goal.change == ValueChange::Remove {
                return Vec::new();
            }
            let name = name.into();
            return self.amend(Site::Member { holder, name }, goal.clone(), Rank::NewInput);
        };

        let mut suggestions = Vec::new();
        if goal.clears() && matches!(holder, Holder::Block(_)) {
            suggestions = self.removed(holder, given);
        }
        if goal.clears() {
            suggestions.extend(self.for_goal(given, &Goal::set(Value::Null)));
        }
        suggestions.extend(self.for_goal(given, goal));
        suggestions
    }

    /// Suggestions for a block's body.
    pub(super) fn body(
        &mut self,
        node: &Trace<'s>,
        block: &'s Block,
        goal: &Goal,
    ) -> Suggestions<'s> {
        let holder = Holder::Block(block);
        let Some((Key::Name(name), below)) = goal.path.split_first() else {
            // A block that `dynamic` yields goes when its element does.
            return match &node.provenance {
                Provenance::Body(_, Some(element)) if goal.clears() => {
                    self.for_goal(element, &Goal::remove())
                }
                _ => Vec::new(),
            };
        };

        let child = node.member(name);
        let dynamics = match child.map(|child| &child.provenance) {
            Some(Provenance::Blocks(dynamics)) => &dynamics[..],
            None if self.hints.uses_blocks && self.is_native(block.span) => &[],
            _ => return self.item(holder, node, goal),
        };

        match (child, below, &goal.change) {
            (_, [], ValueChange::Insert(new)) if new.element.is_map() => {
                let mut suggestions = self.descend(node, goal);

                // Beside a `dynamic` block, a module takes these blocks from its caller.
                let is_input = dynamics
                    .iter()
                    .any(|dynamic| dynamic.env.scope.caller.is_some());
                if !is_input && self.is_native(block.span) {
                    let siblings = child.unwrap_or(node);
                    suggestions.extend(self.new_element(holder, Some(name.clone()), siblings, new));
                }
                suggestions
            }
            (Some(blocks), [], ValueChange::Reorder(order)) if dynamics.is_empty() => {
                self.reordered(holder, blocks, order)
            }
            (Some(blocks), [key], ValueChange::Remove) => match blocks.child(key) {
                Some(nested) if matches!(nested.provenance, Provenance::Body(_, None)) => {
                    self.removed(holder, nested)
                }
                _ => self.descend(node, goal),
            },
            _ => self.item(holder, node, goal),
        }
    }

    /// Suggests adding an element to `list`, or a block of `block_kind` to the blocks in `list`.
    fn new_element(
        &self,
        holder: Holder<'s>,
        block_kind: Option<Rc<str>>,
        list: &Node<'s>,
        new: &Insertion,
    ) -> Suggestions<'s> {
        if new.takes_any_element() {
            return Vec::new();
        }

        let site = Site::Element {
            holder,
            block_kind,
            at: anchor_in(holder, list, new.before),
            first_value: new.element.clone(),
        };
        let goal = Goal::here(ValueChange::Set(new.element.clone()));
        self.amend(site, goal, Rank::InPlace)
    }

    fn reordered(&self, holder: Holder<'s>, list: &Node<'s>, order: &[usize]) -> Suggestions<'s> {
        let elements = list.elements().unwrap_or_default();
        let items: Vec<Span> = order
            .iter()
            .filter_map(|&old| Some(elements.get(old)?.span))
            .collect();

        let is_in_place = |item: &Span| item.is_exact() && item.file == holder.span().file;
        if items.len() != elements.len() || !items.iter().all(is_in_place) {
            return Vec::new();
        }

        // A comment among the items can keep them from moving.
        let file = self.evaluator.config.file(holder.span());
        if file.is_none_or(|file| reorder::edits(&file.text, &items).is_none()) {
            return Vec::new();
        }
        self.amend(
            Site::Reordered { holder, items },
            Goal::remove(),
            Rank::InPlace,
        )
    }
}

/// Where in the text an element goes that is to come `before` a position of `list`: beside its
/// nearest neighbour that is written in the holder's file.
fn anchor_in(holder: Holder, list: &Node, before: Option<usize>) -> Anchor {
    let elements = list.elements().unwrap_or_default();
    let (earlier, later) = elements.split_at(before.unwrap_or(usize::MAX).min(elements.len()));
    let is_written = |element: &&Trace| element.span.file == holder.span().file;

    if let Some(previous) = earlier.iter().rfind(is_written) {
        Anchor::After(previous.span)
    } else if let Some(next) = later.iter().find(is_written) {
        Anchor::Before(next.span)
    } else {
        Anchor::Usual
    }
}

/// Whether an object has this key twice, so that taking it out would bring the first one back.
fn is_repeated(holder: Holder, key: &Key) -> bool {
    if let (Holder::Collection(object), Key::Name(name)) = (holder, key)
        && let ExprKind::Object(items) = &object.kind
    {
        let same = items.iter().filter(|(key, _)| key.as_str() == Some(name));
        return same.count() > 1;
    }
    false
}

/// Whether an object has this key from another place, as YAML's `<<` gives it.
fn is_merged_in(holder: Holder, name: &str) -> bool {
    if let Holder::Collection(object) = holder
        && let ExprKind::Object(items) = &object.kind
    {
        // An anchor comes before its aliases.
        let mut keys = items.iter().map(|(key, _)| key);
        return keys.any(|key| key.span.start < object.span.start && key.as_str() == Some(name));
    }
    false
}
