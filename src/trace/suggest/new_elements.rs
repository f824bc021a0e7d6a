//! What to add to a collection so that a `for` expression or a `dynamic` block yields one more
//! value.
//!
//! The body is evaluated for a *placeholder*, an entry that does not exist yet, and each part of
//! the wanted value is carried back through it. What arrives at the placeholder makes up the new
//! entry:
//!
//! ```text
//! the wanted block    { days = 30 }
//! the content         { days = try(rule.value.after, null) }
//! the new entry       { after = 30 }, to be added to the block's for_each
//! ```

use std::rc::Rc;

use super::{Rank, Suggester, Suggestion, Suggestions, no_better_than, together};
use crate::hcl::syntax::Span;
use crate::model::Value;
use crate::provider::IDENTIFYING_FIELDS;
use crate::trace::Key;
use crate::trace::amendment::Site;
use crate::trace::evaluate::for_expression::bind;
use crate::trace::goal::{Goal, Insertion, ValueChange};
use crate::trace::node::{
    Comprehension, Dynamic, KeyedChild, Node, PartialValue, Provenance, Trace,
};

/// The numbers of the placeholders for a new entry's key and value.
struct Placeholders {
    key: usize,
    value: usize,
}

/// What an entry must be for a body to yield the wanted value. What the body does not use is
/// absent.
struct WantedEntry<'s> {
    key: Value<'static>,
    value: Value<'static>,
    /// The amendments for the parts of the body that do not come from the entry.
    elsewhere: Suggestion<'s>,
}

impl Placeholders {
    fn entry<'s>(&self) -> KeyedChild<'s> {
        let placeholder = |number| {
            Node::new(
                Span::NOWHERE,
                PartialValue::Opaque,
                Provenance::Placeholder(number),
            )
        };
        KeyedChild {
            key: placeholder(self.key),
            value: placeholder(self.value),
        }
    }

    /// Sorts a suggestion's amendments into those that make up the entry, and the rest.
    fn resolve<'s>(&self, suggestion: Suggestion<'s>) -> WantedEntry<'s> {
        let mut entry = WantedEntry {
            key: Value::Absent,
            value: Value::Absent,
            elsewhere: Suggestion::nothing(),
        };

        for amendment in suggestion.amendments {
            if *amendment.site == Site::Placeholder(self.key) {
                amendment.goal.apply(&mut entry.key);
            } else if *amendment.site == Site::Placeholder(self.value) {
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
    /// Suggestions for the nested blocks of one kind, as far as `dynamic` blocks give them.
    pub(super) fn dynamic_blocks(
        &mut self,
        blocks: &Node<'s>,
        dynamics: &[Dynamic<'s>],
        goal: &Goal,
    ) -> Suggestions<'s> {
        match (&goal.change, dynamics) {
            _ if !goal.path.is_empty() => self.descend(blocks, goal),
            (ValueChange::Insert(new), _) => {
                let dynamics = dynamics.iter();
                dynamics
                    .flat_map(|dynamic| self.new_block(blocks, dynamic, new))
                    .collect()
            }
            (ValueChange::Reorder(_), [only]) => self.for_goal(&only.collection, goal),
            _ => Vec::new(),
        }
    }

    /// Suggests an entry for which `dynamic` yields the `new` one among `blocks`.
    fn new_block(
        &mut self,
        blocks: &Node<'s>,
        dynamic: &Dynamic<'s>,
        new: &Insertion,
    ) -> Suggestions<'s> {
        let placeholders = self.placeholders();
        let content = self
            .evaluator
            .dynamic_content(dynamic, placeholders.entry());
        let Some(needed) = self.yielding(&content, &new.element) else {
            return Vec::new();
        };
        let entry = placeholders.resolve(needed);

        // Positions carry over only if this collection gives all the blocks.
        let gives_all = dynamic.collection.children().count() == blocks.children().count();
        let before = if gives_all { new.before } else { None };
        let suggestions = self.new_entry(&dynamic.collection, &entry, new.moved(before));

        // Another block of the same kind may be the one that has these arguments.
        let mut arguments = new.element.members().iter();
        if arguments.any(|(name, _)| content.member(name).is_none()) {
            return no_better_than(suggestions, Rank::Fallback);
        }
        suggestions
    }

    /// Suggestions for the result of a `for` expression.
    pub(super) fn for_expression(
        &mut self,
        node: &Trace<'s>,
        made: &Comprehension<'s>,
        goal: &Goal,
    ) -> Suggestions<'s> {
        let Some(key) = goal.path.first() else {
            return self.whole_result(node, made, goal);
        };
        let removes = goal.change == ValueChange::Remove;

        match (node.position_of(key), key) {
            // A child goes when the entry that gave it does.
            (Some(position), _) if removes && goal.path.len() == 1 => {
                match made.sources.get(position) {
                    Some(source) => {
                        let removal = Goal::remove().under(std::slice::from_ref(source));
                        self.for_goal(&made.collection, &removal)
                    }
                    None => Vec::new(),
                }
            }
            (Some(_), _) => self.descend(node, goal),
            (None, Key::Name(_)) if !removes => {
                let entry = self.entry_for(made, Some(key), &goal.below(1).least_value());
                self.new_entry(&made.collection, &entry, Insertion::at_end(Value::Absent))
            }
            (None, _) => Vec::new(),
        }
    }

    fn whole_result(
        &mut self,
        node: &Trace<'s>,
        made: &Comprehension<'s>,
        goal: &Goal,
    ) -> Suggestions<'s> {
        match &goal.change {
            ValueChange::Insert(new) => {
                let before = match new.before.and_then(|position| made.sources.get(position)) {
                    Some(Key::Index(source)) => Some(*source),
                    _ => None,
                };
                let entry = self.entry_for(made, None, &new.element);
                self.new_entry(&made.collection, &entry, new.moved(before))
            }
            ValueChange::Set(wanted) if wanted.is_list() => {
                self.all_elements(made, wanted.elements())
            }
            ValueChange::Set(wanted) if wanted.is_map() => self.part_by_part(node, wanted),
            ValueChange::Set(_) | ValueChange::Reorder(_) => self.for_goal(&made.collection, goal),
            ValueChange::Remove => Vec::new(),
        }
    }

    /// Suggests a whole new collection, with one entry for each wanted element.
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
        self.for_goal(&made.collection, &Goal::set(Value::List(elements)))
    }

    /// The entry for which a `for` expression yields `wanted`, under `key` if it makes a map.
    fn entry_for(
        &mut self,
        made: &Comprehension<'s>,
        key: Option<&Key>,
        wanted: &Value<'static>,
    ) -> WantedEntry<'s> {
        let placeholders = self.placeholders();
        let env = bind(made.parts, &made.env, placeholders.entry());

        let mut all = Suggestion::nothing();
        if *wanted != Value::Absent {
            let value = self.evaluator.eval(&made.parts.value, &env);
            all = self.yielding(&value, wanted).unwrap_or(all);
        }

        // The key is often made from the value's fields, which then say it better, so they go last.
        if let (Some(key), Some(key_expr)) = (key, &made.parts.key) {
            let own_key = self.evaluator.eval(key_expr, &env);
            if let Some(named) = self.best(&own_key, &Goal::set(key.value())) {
                all = named.and(&all);
            }
        }
        placeholders.resolve(all)
    }

    fn placeholders(&mut self) -> Placeholders {
        self.placeholders += 2;
        Placeholders {
            key: self.placeholders - 1,
            value: self.placeholders,
        }
    }

    /// What makes `body`, which was evaluated for placeholders, give `wanted`.
    fn yielding(&mut self, body: &Trace<'s>, wanted: &Value<'static>) -> Option<Suggestion<'s>> {
        if body.members().is_some() {
            self.all_parts(body, wanted)
        } else {
            self.best(body, &Goal::set(wanted.clone()))
        }
    }

    /// Suggests adding `entry` to a collection. If that is a list, the entry goes where `place`
    /// says.
    fn new_entry(
        &mut self,
        collection: &Trace<'s>,
        entry: &WantedEntry<'s>,
        place: Insertion,
    ) -> Suggestions<'s> {
        let Some(goal) = entry.goal_for(collection, place) else {
            return Vec::new();
        };
        let added = self.for_goal(collection, &goal);

        let elsewhere = &entry.elsewhere;
        let mut suggestions = together(&added, std::slice::from_ref(elsewhere));
        if elsewhere.amendments.is_empty() {
            return suggestions;
        }

        // An argument that the body leaves out may be the provider's default.
        suggestions.extend(no_better_than(added, elsewhere.rank));

        // A block such as `for_each = var.days > 0 ? [1] : []` appears once its arguments are set.
        if *entry.element_in(collection) == Value::Absent {
            suggestions.push(elsewhere.clone());
        }
        suggestions
    }
}

impl WantedEntry<'_> {
    /// What the collection is to hold. In a set, a key is an element too.
    fn element_in(&self, collection: &Node) -> &Value<'static> {
        if collection.is_set() && self.value == Value::Absent {
            &self.key
        } else {
            &self.value
        }
    }

    /// The goal that adds the entry to a collection, if that can be done.
    fn goal_for(&self, collection: &Node, place: Insertion) -> Option<Goal> {
        let value = self.element_in(collection);

        let key = match &self.key {
            Value::String(key) if !collection.is_set() => key.to_string(),
            // Where the body ignores the key, a map still needs one.
            _ if collection.members().is_some() && *value != Value::Absent => {
                key_for(value, collection)
            }
            _ => {
                let element = Rc::new(value.clone());
                return Some(Goal::insert(Insertion { element, ..place }));
            }
        };

        if collection.member(&key).is_some() || *value == Value::Absent {
            return None;
        }
        Some(Goal::set(value.clone()).under(&[Key::name(&key)]))
    }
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
