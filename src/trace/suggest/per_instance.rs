//! Setting an argument or key for one instance of a block that `for_each` repeats.
//!
//! `ttl = 600` in the block would reach every instance. So the value goes into the instance's own
//! entry, and the block passes it on. If the block calls a module whose `ttl` defaults to 60, the
//! others keep that:
//!
//! ```text
//! the entry    pay = { ttl = 600 }
//! the block    ttl = try(each.value.ttl, 60)
//! ```
//!
//! A set of names has no entries, so there the block gets `ttl = lookup({ pay = 600 }, each.key, 60)`.

use std::rc::Rc;

use super::{Rank, Suggester, Suggestion, Suggestions, no_better_than};
use crate::hcl::syntax::{Block, Span};
use crate::model::{Address, Value, text};
use crate::trace::Key;
use crate::trace::amendment::{Amendment, Holder, OptionalAttribute, Site, ValuesByKey};
use crate::trace::evaluate::scope::Repetition;
use crate::trace::goal::Goal;
use crate::trace::node::{Env, Node, Scope, Trace};

/// One instance of a resource or a module call with `for_each`.
struct RepeatedInstance<'s> {
    block: &'s Block,
    /// Its `each.value`.
    entry: Trace<'s>,
    /// Its `each.key`, and the module that has the block.
    key: Option<Key>,
    scope: Rc<Scope<'s>>,
    /// The module instance that it makes, if it is a call.
    module: Option<Rc<Scope<'s>>>,
}

impl<'s> Suggester<'_, 's> {
    /// For each of `suggestions` that adds a member inside a repeated block, those that add it for
    /// only the instance that holds the resource at `address`.
    pub(super) fn per_instance(
        &mut self,
        address: &Address,
        suggestions: &[Suggestion<'s>],
    ) -> Suggestions<'s> {
        let mut found = Vec::new();
        for instance in self.repeated_instances(address).unwrap_or_default() {
            for suggestion in suggestions {
                if let [only] = &suggestion.amendments[..] {
                    found.extend(self.through_entry(&instance, only).unwrap_or_default());
                }
            }
        }
        no_better_than(found, Rank::NewVariable)
    }

    /// The resource and the calls that lead to it, as far as they have `for_each`, innermost first.
    fn repeated_instances(&self, address: &Address) -> Option<Vec<RepeatedInstance<'s>>> {
        let mut scope = self.evaluator.scope_of(address)?;
        let mut instances = Vec::new();

        let block = scope.module.resource(address.resource.name)?;
        if let Some(key) = &address.resource.key
            && let Repetition::ForEach(map) = self.evaluator.repetition(&scope, block)
        {
            instances.push(RepeatedInstance {
                block,
                entry: Node::selected(&map, Key::of_instance(key)),
                key: Some(Key::of_instance(key)),
                scope: scope.clone(),
                module: None,
            });
        }

        while let Some(caller) = &scope.caller {
            if let Some(each) = caller.env.bound("each") {
                let key = each.member("key").and_then(|key| key.text()).map(Key::name);
                instances.push(RepeatedInstance {
                    block: caller.call,
                    key,
                    scope: caller.env.scope.clone(),
                    entry: Node::selected(each, Key::name("value")),
                    module: Some(scope.clone()),
                });
            }
            scope = caller.env.scope.clone();
        }
        Some(instances)
    }

    fn through_entry(
        &mut self,
        instance: &RepeatedInstance<'s>,
        amendment: &Amendment<'s>,
    ) -> Option<Suggestions<'s>> {
        let Site::Member { holder, name } = &*amendment.site else {
            return None;
        };
        let is_free = instance.entry.member(name).is_none_or(|old| old.is_null());
        if !is_free
            || !text::is_identifier(name)
            || !sees_each(instance.block, holder.span())
            || !self.is_native(holder.span())
        {
            return None;
        }

        let fallback = self.value_when_left_out(instance, *holder, name)?;
        if instance.entry.members().is_none() {
            let site = Site::ByKey {
                holder: *holder,
                name: name.clone(),
            };
            let key = self.name_in_code(instance)?;
            return Some(vec![by_key(site, key, &amendment.goal, fallback)]);
        }

        let forwarding = Amendment {
            site: Rc::new(Site::Forwarded {
                holder: *holder,
                name: name.clone(),
            }),
            goal: Goal::set(fallback.clone()),
        };

        let in_entry = amendment.goal.under(&[Key::Name(name.clone())]);
        let mut suggestions = self.for_goal(&instance.entry, &in_entry);
        for suggestion in &mut suggestions {
            give_new_attributes_a_default(suggestion, &fallback);
            suggestion.amendments.push(forwarding.clone());
        }
        Some(suggestions)
    }

    /// The instance's key, if it is one of a set of names that the code spells out. Outside the root
    /// module, those may be one caller's data.
    fn name_in_code(&self, instance: &RepeatedInstance<'s>) -> Option<Key> {
        let repetition = self.evaluator.repetition(&instance.scope, instance.block);
        let (Repetition::ForEach(set), Some(Key::Name(key))) = (repetition, &instance.key) else {
            return None;
        };

        let names = set.elements()?;
        let position = names.binary_search_by_key(&Some(&**key), |name| name.text());
        let is_written = names[position.ok()?].definition().is_written();
        (is_written && instance.scope.caller.is_none()).then(|| Key::Name(key.clone()))
    }

    /// What the other instances must be given, to stay as they are: an input's default, or else
    /// null.
    fn value_when_left_out(
        &self,
        instance: &RepeatedInstance<'s>,
        holder: Holder<'s>,
        name: &str,
    ) -> Option<Value<'static>> {
        match &instance.module {
            Some(module) if holder == Holder::Block(instance.block) => {
                let default = module.module.variables.get(name)?.body.get("default")?;
                self.copy_of(&self.evaluator.eval(default, &Env::of(module)))
            }
            _ => Some(Value::Null),
        }
    }
}

/// Suggests meeting the goal for one key, in a table of values by `each.key`.
fn by_key<'s>(site: Site<'s>, key: Key, goal: &Goal, fallback: Value<'static>) -> Suggestion<'s> {
    let site = Rc::new(site);
    let goals = [
        goal.under(&[Key::name(ValuesByKey::TABLE), key]),
        Goal::set(fallback).under(&[Key::name(ValuesByKey::FALLBACK)]),
    ];
    let amendments = goals.map(|goal| Amendment {
        site: site.clone(),
        goal,
    });
    Suggestion {
        amendments: amendments.into(),
        rank: Rank::NewVariable,
    }
}

/// Whether `each` may be used at `place`: it is in the block, and not in its `for_each`.
fn sees_each(block: &Block, place: Span) -> bool {
    let for_each = block.body.get("for_each");
    block.span.holds(place) && for_each.is_some_and(|expr| !expr.span.holds(place))
}

/// Under a type, every entry has every attribute, so `try` never falls back.
fn give_new_attributes_a_default(suggestion: &mut Suggestion, default: &Value<'static>) {
    let mut defaults = Vec::new();
    for amendment in &suggestion.amendments {
        if matches!(*amendment.site, Site::TypeAttribute { .. }) {
            defaults.push(Amendment {
                site: amendment.site.clone(),
                goal: OptionalAttribute::goal_for_default(default.clone()),
            });
        }
    }
    suggestion.amendments.extend(defaults);
}
