//! One change that is wanted of a value.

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
    /// Absent if any element will do, as for a `dynamic` block that ignores its iterator.
    pub element: Rc<Value<'static>>,
    /// The position of the element that it goes before, or nothing for the end.
    pub before: Option<usize>,
    /// Whether it is to be the list's only element.
    pub is_alone: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Goal {
    pub path: Vec<Key>,
    pub change: ValueChange,
}

impl Goal {
    pub fn here(change: ValueChange) -> Goal {
        let path = Vec::new();
        Goal { path, change }
    }

    pub fn set(value: Value<'static>) -> Goal {
        Goal::here(ValueChange::Set(Rc::new(value)))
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

        let parting = self.path.iter().zip(&other.path).find(|(a, b)| a != b);
        match (parting, &self.change, &other.change) {
            (Some((Key::Name(_), _)), ..) => true,
            (Some(_), ours, theirs) => {
                *ours != ValueChange::Remove && *theirs != ValueChange::Remove
            }
            (None, ValueChange::Insert(ours), ValueChange::Insert(theirs)) => {
                self.path == other.path && ours.before.is_none() && theirs.before.is_none()
            }
            (None, ..) => false,
        }
    }

    pub fn applied_to(&self, mut value: Value<'static>) -> Value<'static> {
        self.apply(&mut value);
        value
    }

    /// Makes any maps and lists that the path needs.
    pub fn apply(&self, value: &mut Value<'static>) {
        apply(&self.path, &self.change, value);
    }
}

fn apply(path: &[Key], change: &ValueChange, value: &mut Value<'static>) {
    let removes_child = path.len() == 1 && *change == ValueChange::Remove;

    match (path.first(), change) {
        (None, ValueChange::Set(new)) => *value = (**new).clone(),
        (None, ValueChange::Remove) => *value = Value::Null,
        (None, ValueChange::Insert(insertion)) => {
            let mut elements = take_elements(value);
            let position = insertion.before.unwrap_or(usize::MAX).min(elements.len());
            elements.insert(position, (*insertion.element).clone());
            *value = Value::List(elements);
        }
        (None, ValueChange::Reorder(order)) => {
            let reordered = order.iter().filter_map(|&old| value.elements().get(old));
            *value = Value::List(reordered.cloned().collect());
        }
        (Some(Key::Index(index)), _) => {
            let mut elements = take_elements(value);
            let index = elements.len().min(*index);
            if index == elements.len() {
                elements.push(Value::Null);
            }

            if removes_child {
                elements.remove(index);
            } else {
                apply(&path[1..], change, &mut elements[index]);
            }
            *value = Value::List(elements);
        }
        (Some(Key::Name(name)), _) => {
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
                apply(&path[1..], change, &mut members[index].1);
            }
            *value = Value::Map(members);
        }
    }
}

fn take_elements(value: &mut Value<'static>) -> Vec<Value<'static>> {
    match std::mem::take(value) {
        Value::List(elements) => elements,
        _ => Vec::new(),
    }
}
