//! What to add to a collection so that a `for` expression or a `dynamic` block yields one more value.
//!
//! The body is evaluated for a placeholder element, and each part of the wanted value is carried back through it.
//! What arrives at the placeholder makes up the new element. For a block with `days = 30`, from
//! `content { days = try(rule.value.after, null) }`, that is `{ after = 30 }`.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::{Rank, Suggester, Suggestion, Suggestions, gives, ranked, together};
use crate::hcl::syntax::Span;
use crate::model::Value;
use crate::provider::IDENTIFYING_FIELDS;
use crate::trace::Key;
use crate::trace::agrees;
use crate::trace::amendment::Site;
use crate::trace::evaluate::for_expression::bind;
use crate::trace::goal::{Goal, Insertion, ValueChange};
use crate::trace::node::{Comprehension, Dynamic, Node, PartialValue, Provenance, Trace};

/// A key and a value that do not exist yet.
struct Placeholders<'s> {
    key: Trace<'s>,
    value: Trace<'s>,
}

/// What an entry must be for a body to yield the wanted value. What the body does not use is absent.
struct WantedEntry<'s> {
    key: Value<'static>,
    value: Value<'static>,
    /// For the parts of the body that do not come from the entry.
    elsewhere: Suggestion<'s>,
}

impl<'s> Placeholders<'s> {
    fn resolve(&self, suggestion: Suggestion<'s>) -> WantedEntry<'s> {
        let mut entry = WantedEntry {
            key: Value::Absent,
            value: Value::Absent,
            elsewhere: Suggestion::nothing(),
        };
        let is = |site: &Site, node: &Node| matches!((site, &node.provenance), (Site::Placeholder(a), Provenance::Placeholder(b)) if a == b);

        for amendment in suggestion.amendments {
            if is(&amendment.site, &self.key) {
                amendment.goal.apply(&mut entry.key);
            } else if is(&amendment.site, &self.value) {
                amendment.goal.apply(&mut entry.value);
            } else {
                entry.elsewhere.amendments.push(amendment);
                entry.elsewhere.rank = suggestion.rank;
            }
        }
        entry
    }
}

impl<'s> Suggester<'_, 's> {
    fn placeholders(&mut self) -> Placeholders<'s> {
        let placeholder = |id| {
            Node::new(
                Span::NOWHERE,
                PartialValue::Opaque,
                Provenance::Placeholder(id),
            )
        };
        self.placeholders += 2;
        Placeholders {
            key: placeholder(self.placeholders),
            value: placeholder(self.placeholders + 1),
        }
    }

    pub(super) fn part_by_part(
        &mut self,
        node: &Trace<'s>,
        wanted: &Value<'static>,
    ) -> Suggestions<'s> {
        let all = self.all_parts(node, wanted).into_iter();
        all.filter(|all| !all.amendments.is_empty()).collect()
    }

    /// The best suggestion for each part of `wanted`, all in one. A part that has none is left out, since it may follow
    /// from the others, unless it is a literal that says otherwise.
    fn all_parts(&mut self, node: &Trace<'s>, wanted: &Value<'static>) -> Option<Suggestion<'s>> {
        let mut goals = Vec::new();
        parts(Some(node), wanted, &mut Vec::new(), &mut goals);

        let mut all = Suggestion::nothing();
        for goal in goals {
            match (
                self.best(node, &goal),
                node.descendant(&goal.path),
                &goal.change,
            ) {
                (Some(best), ..) => all = all.and(&best),
                (None, Some(part), ValueChange::Set(value))
                    if matches!(part.provenance, Provenance::Written(_))
                        && !agrees(part, value) =>
                {
                    return None;
                }
                (None, ..) => {}
            }
        }
        Some(all)
    }

    /// The best suggestion for a goal. One that amends only placeholders comes first, as it can
    /// disturb nothing.
    fn best(&mut self, node: &Trace<'s>, goal: &Goal) -> Option<Suggestion<'s>> {
        let is_placeholder = |suggestion: &Suggestion| {
            suggestion
                .amendments
                .iter()
                .all(|amendment| matches!(*amendment.site, Site::Placeholder(_)))
        };

        let suggestions = self.reach(node, goal).into_iter();
        suggestions.min_by_key(|suggestion| (!is_placeholder(suggestion), suggestion.rank))
    }

    /// What makes `body`, which was evaluated for placeholders, give `wanted`.
    fn yielding(&mut self, body: &Trace<'s>, wanted: &Value<'static>) -> Option<Suggestion<'s>> {
        if body.members().is_some() {
            self.all_parts(body, wanted)
        } else {
            self.best(body, &Goal::set(wanted.clone()))
        }
    }

    pub(super) fn dynamic_blocks(
        &mut self,
        node: &Node<'s>,
        dynamics: &[Dynamic<'s>],
        goal: &Goal,
    ) -> Suggestions<'s> {
        let new = match (&goal.change, dynamics) {
            _ if !goal.path.is_empty() => return self.descend(node, goal),
            (ValueChange::Insert(new), _) => new,
            (ValueChange::Reorder(_), [only]) => return self.reach(&only.collection, goal),
            _ => return Vec::new(),
        };

        let mut suggestions = Vec::new();
        for dynamic in dynamics {
            let placeholders = self.placeholders();
            let body = self.evaluator.yielded(
                dynamic,
                placeholders.key.clone(),
                placeholders.value.clone(),
            );
            let Some(needed) = self.yielding(&body, &new.element) else {
                continue;
            };
            let entry = placeholders.resolve(needed);

            // Positions carry over only if this collection gives all the blocks.
            let gives_all = dynamic.collection.children().count() == node.children().count();
            let before = if gives_all { new.before } else { None };
            let mut found = self.new_entry(
                &dynamic.collection,
                &entry,
                Insertion {
                    before,
                    ..new.clone()
                },
            );

            // Another block of the same kind may be the one that has these arguments.
            if !new
                .element
                .members()
                .iter()
                .all(|(name, _)| body.member(name).is_some())
            {
                found = ranked(found, Rank::Fallback);
            }
            suggestions.extend(found);
        }
        suggestions
    }

    fn new_entry(
        &mut self,
        collection: &Trace<'s>,
        entry: &WantedEntry<'s>,
        place: Insertion,
    ) -> Suggestions<'s> {
        let is_set = matches!(collection.shape, PartialValue::Set(_));
        let value = if is_set && entry.value == Value::Absent {
            &entry.key
        } else {
            &entry.value
        };

        let key = match &entry.key {
            Value::String(key) if !is_set => Some(key.to_string()),
            // Where the body ignores the key, a map still needs one.
            _ if collection.members().is_some() && *value != Value::Absent => {
                Some(key_for(value, collection))
            }
            _ => None,
        };
        let goal = match key {
            Some(key) if collection.member(&key).is_some() || *value == Value::Absent => {
                return Vec::new();
            }
            Some(key) => Goal::set(value.clone()).under(&[Key::name(&key)]),
            None => Goal::here(ValueChange::Insert(Insertion {
                element: Rc::new(value.clone()),
                ..place
            })),
        };

        let elsewhere = std::slice::from_ref(&entry.elsewhere);
        let added = self.reach(collection, &goal);
        let mut suggestions = together(&added, elsewhere);

        // An argument that the body leaves out may be the provider's default.
        if !entry.elsewhere.amendments.is_empty() {
            suggestions.extend(ranked(added, entry.elsewhere.rank));
        }

        // A block such as `for_each = var.days > 0 ? [1] : []` appears once its arguments are set.
        if *value == Value::Absent && !entry.elsewhere.amendments.is_empty() {
            suggestions.push(entry.elsewhere.clone());
        }
        suggestions
    }

    pub(super) fn comprehension(
        &mut self,
        node: &Trace<'s>,
        made: &Comprehension<'s>,
        goal: &Goal,
    ) -> Suggestions<'s> {
        let position = goal.path.first().and_then(|key| node.position_of(key));

        match (position, goal.path.first(), &goal.change) {
            (Some(position), _, ValueChange::Remove) if goal.path.len() == 1 => {
                match made.sources.get(position) {
                    Some(source) => self.reach(
                        &made.collection,
                        &goal.below(1).under(std::slice::from_ref(source)),
                    ),
                    None => Vec::new(),
                }
            }
            (Some(_), ..) => self.descend(node, goal),
            (None, _, ValueChange::Remove) | (None, Some(Key::Index(_)), _) => Vec::new(),
            (None, Some(key), _) => {
                let entry = self.entry_for(made, Some(key), &goal.below(1).applied_to(Value::Null));
                let place = Insertion {
                    element: Rc::default(),
                    before: None,
                    is_alone: false,
                };
                self.new_entry(&made.collection, &entry, place)
            }
            (None, None, ValueChange::Insert(new)) => {
                let before = match new.before.and_then(|position| made.sources.get(position)) {
                    Some(Key::Index(source)) => Some(*source),
                    _ => None,
                };
                let entry = self.entry_for(made, None, &new.element);
                self.new_entry(
                    &made.collection,
                    &entry,
                    Insertion {
                        before,
                        ..new.clone()
                    },
                )
            }
            (None, None, ValueChange::Reorder(_)) => self.reach(&made.collection, goal),
            (None, None, ValueChange::Set(wanted)) if wanted.is_list() => {
                self.all_elements(made, wanted.elements())
            }
            (None, None, ValueChange::Set(wanted)) if wanted.is_map() => {
                self.part_by_part(node, wanted)
            }
            (None, None, ValueChange::Set(_)) => self.reach(&made.collection, goal),
        }
    }

    fn entry_for(
        &mut self,
        made: &Comprehension<'s>,
        key: Option<&Key>,
        wanted: &Value<'static>,
    ) -> WantedEntry<'s> {
        let placeholders = self.placeholders();
        let env = bind(
            made.parts,
            &made.env,
            placeholders.key.clone(),
            placeholders.value.clone(),
        );

        let mut all = Suggestion::nothing();
        if *wanted != Value::Absent {
            all = self
                .yielding(&self.evaluator.eval(&made.parts.value, &env), wanted)
                .unwrap_or(all);
        }
        if let (Some(key), Some(key_expr)) = (key, &made.parts.key)
            && let Some(named) = self.best(
                &self.evaluator.eval(key_expr, &env),
                &Goal::set(key.value()),
            )
        {
            // The key is often made from the value's fields, which then say it better.
            all = named.and(&all);
        }
        placeholders.resolve(all)
    }

    fn all_elements(
        &mut self,
        made: &Comprehension<'s>,
        wanted: &[Value<'static>],
    ) -> Suggestions<'s> {
        let elements: Vec<Value> = wanted
            .iter()
            .map(|element| self.entry_for(made, None, element).value)
            .collect();

        if elements.contains(&Value::Absent) {
            return Vec::new();
        }
        self.reach(&made.collection, &Goal::set(Value::List(elements)))
    }
}

/// One goal for each part of `wanted` that `node` does not give.
fn parts(
    node: Option<&Trace>,
    wanted: &Value<'static>,
    path: &mut Vec<Key>,
    goals: &mut Vec<Goal>,
) {
    if node.is_some_and(|node| gives(node, wanted) || has_in_another_order(node, wanted)) {
        return;
    }
    let mut descend = |key: Key, wanted| {
        let child = node.and_then(|node| node.child(&key));
        path.push(key);
        parts(child, wanted, path, goals);
        path.pop();
    };

    let is_blocks = node.is_some_and(|node| matches!(node.provenance, Provenance::Blocks(_)));
    let written = node.and_then(|node| node.elements()).map_or(0, <[_]>::len);
    let has_members = node.is_some_and(|node| {
        node.members().is_some() || matches!(node.provenance, Provenance::Comprehension(_))
    });

    match wanted {
        Value::Map(members) if has_members => {
            for (name, member) in members {
                descend(Key::name(name), member);
            }
        }
        Value::List(elements) if is_blocks || (written > 0 && written == elements.len()) => {
            for (index, element) in elements.iter().enumerate().take(written) {
                descend(Key::Index(index), element);
            }
            for element in elements.iter().skip(written) {
                let new = Insertion {
                    element: Rc::new(element.clone()),
                    before: None,
                    is_alone: elements.len() == 1,
                };
                goals.push(Goal::here(ValueChange::Insert(new)).under(path));
            }
        }
        // A whole that cannot be taken apart was asked for already.
        _ if path.is_empty() && node.is_some_and(|node| node.provenance.handed_on().is_none()) => {}
        _ => goals.push(Goal::set(wanted.clone()).under(path)),
    }
}

/// The list may be a set, which the plan has in an order of its own.
fn has_in_another_order(list: &Node, wanted: &Value) -> bool {
    let written: Option<BTreeSet<&str>> = list.children().map(|element| element.text()).collect();
    let wanted: Option<BTreeSet<&str>> = wanted.elements().iter().map(Value::scalar).collect();
    list.elements().is_some_and(|elements| !elements.is_empty())
        && written.is_some()
        && written == wanted
}

/// A key that the map does not have yet, made from what names the value.
fn key_for(value: &Value, map: &Node) -> String {
    let mut names = IDENTIFYING_FIELDS
        .iter()
        .map(|field| value.get(&field.to_lowercase()));
    let name = names.find_map(Value::scalar).unwrap_or("entry");

    let numbered = (2..).map(|number| format!("{name}_{number}"));
    let mut keys = std::iter::once(name.to_owned()).chain(numbered);
    keys.find(|key| map.member(key).is_none())
        .unwrap_or_default()
}
