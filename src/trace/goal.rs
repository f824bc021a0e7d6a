//! A goal is one change that is wanted of a value: a path into the value, and what is to happen
//! there.
//!
//! ```text
//! value                  goal                  gives
//! { tags = { a = 1 } }   tags.a: Set(2)        { tags = { a = 2 } }
//! { tags = { a = 1 } }   tags.a: Remove        { tags = {} }
//! { ports = [80] }       ports: Insert(443)    { ports = [80, 443] }
//! ```
//!
//! It says nothing of where the value is written. Finding that is the job of `suggest`.

use std::rc::Rc;

use super::Key;
use crate::model::Value;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ValueChange {
    Set(Rc<Value<'static>>),
    /// Take it out of the list, map or block that holds it.
    Remove,
    Insert(Insertion),
    /// Put the elements that are now at these positions in this order.
    Reorder(Vec<usize>),
}

/// One more element for a list.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Insertion {
    /// The new element. It is absent if any will do, as for a `dynamic` block that ignores its
    /// iterator.
    pub element: Rc<Value<'static>>,
    /// The position of the element that it goes before, or nothing for the end.
    pub before: Option<usize>,
    /// Whether it is to be the list's only element.
    pub is_alone: bool,
}

impl Insertion {
    pub fn at_end(element: Value<'static>) -> Insertion {
        Insertion {
            element: Rc::new(element),
            before: None,
            is_alone: false,
        }
    }

    /// The same element, before another position or at the end.
    pub fn moved(&self, before: Option<usize>) -> Insertion {
        Insertion {
            before,
            ..self.clone()
        }
    }

    pub fn takes_any_element(&self) -> bool {
        *self.element == Value::Absent
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Goal {
    pub path: Vec<Key>,
    pub change: ValueChange,
}

impl Goal {
    /// A goal for the value itself, and not for a part of it.
    pub fn here(change: ValueChange) -> Goal {
        let path = Vec::new();
        Goal { path, change }
    }

    pub fn set(value: Value<'static>) -> Goal {
        Goal::here(ValueChange::Set(Rc::new(value)))
    }

    pub fn remove() -> Goal {
        Goal::here(ValueChange::Remove)
    }

    pub fn insert(insertion: Insertion) -> Goal {
        Goal::here(ValueChange::Insert(insertion))
    }

    /// The same goal, as the collection that holds the value at `path` sees it.
    pub fn under(&self, path: &[Key]) -> Goal {
        Goal {
            path: [path, &self.path].concat(),
            change: self.change.clone(),
        }
    }

    /// The same goal, as the value that many steps down its path sees it.
    pub fn below(&self, steps: usize) -> Goal {
        Goal {
            path: self.path[steps..].to_vec(),
            change: self.change.clone(),
        }
    }

    /// The same goal, as the value at the end of its path sees it.
    pub fn at_its_place(&self) -> Goal {
        Goal::here(self.change.clone())
    }

    /// The new value, if the goal is to replace all of the old one.
    pub fn replacement(&self) -> Option<&Value<'static>> {
        match &self.change {
            ValueChange::Set(value) if self.path.is_empty() => Some(value),
            _ => None,
        }
    }

    /// Whether all of the value is to go, or to be null.
    pub fn clears(&self) -> bool {
        let removes = self.path.is_empty() && self.change == ValueChange::Remove;
        removes || self.replacement() == Some(&Value::Null)
    }

    /// Whether the two can be applied to one value in either order.
    pub fn commutes_with(&self, other: &Goal) -> bool {
        if self == other && matches!(self.change, ValueChange::Set(_)) {
            return true;
        }

        let fork = self.path.iter().zip(&other.path).find(|(a, b)| a != b);
        match fork {
            Some((Key::Name(_), _)) => true,
            // A removal moves the elements after it.
            Some((Key::Index(_), _)) => {
                self.change != ValueChange::Remove && other.change != ValueChange::Remove
            }
            None => self.path == other.path && self.appends() && other.appends(),
        }
    }

    fn appends(&self) -> bool {
        matches!(&self.change, ValueChange::Insert(new) if new.before.is_none())
    }

    pub fn applied_to(&self, mut value: Value<'static>) -> Value<'static> {
        self.apply(&mut value);
        value
    }

    /// The least value that meets the goal: for `tags.a: Set(2)`, that is `{ tags = { a = 2 } }`.
    pub fn least_value(&self) -> Value<'static> {
        self.applied_to(Value::Null)
    }

    /// Changes `value` as the goal asks, and makes any maps and lists that the path needs.
    pub fn apply(&self, value: &mut Value<'static>) {
        apply(&self.path, &self.change, value);
    }
}

fn apply(path: &[Key], change: &ValueChange, value: &mut Value<'static>) {
    let Some((key, rest)) = path.split_first() else {
        return apply_here(change, value);
    };
    let removes_child = rest.is_empty() && *change == ValueChange::Remove;

    match key {
        Key::Index(index) => {
            let mut elements = take_elements(value);
            let index = elements.len().min(*index);
            if index == elements.len() {
                elements.push(Value::Null);
            }

            if removes_child {
                elements.remove(index);
            } else {
                apply(rest, change, &mut elements[index]);
            }
            *value = Value::List(elements);
        }
        Key::Name(name) => {
            let mut members = match std::mem::take(value) {
                Value::Map(members) => members,
                _ => Vec::new(),
            };
            let found = members.binary_search_by(|(key, _)| (**key).cmp(name));
            let index = found.unwrap_or_else(|index| {
                members.insert(index, (name.to_string().into(), Value::Null));
                index
            });

            if removes_child {
                members.remove(index);
            } else {
                apply(rest, change, &mut members[index].1);
            }
            *value = Value::Map(members);
        }
    }
}

fn apply_here(change: &ValueChange, value: &mut Value<'static>) {
    match change {
        ValueChange::Set(new) => *value = (**new).clone(),
        ValueChange::Remove => *value = Value::Null,
        ValueChange::Insert(insertion) => {
            let mut elements = take_elements(value);
            let position = insertion.before.unwrap_or(usize::MAX).min(elements.len());
            elements.insert(position, (*insertion.element).clone());
            *value = Value::List(elements);
        }
        ValueChange::Reorder(order) => {
            let reordered = order.iter().filter_map(|&old| value.elements().get(old));
            *value = Value::List(reordered.cloned().collect());
        }
    }
}

fn take_elements(value: &mut Value<'static>) -> Vec<Value<'static>> {
    match std::mem::take(value) {
        Value::List(elements) => elements,
        _ => Vec::new(),
    }
}
