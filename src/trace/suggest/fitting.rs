//! Comparing a value with a goal: whether it meets it, and how little must change.

use crate::model::Value;
use crate::trace::Key;
use crate::trace::goal::{Goal, Insertion, ValueChange};
use crate::trace::node::{Node, Trace};

/// Whether the value is as the goal wants it.
pub(super) fn meets(node: &Node, goal: &Goal) -> bool {
    let Some(part) = node.descendant(&goal.path) else {
        return node.is_known() && goal.at_its_place().clears();
    };

    match &goal.change {
        ValueChange::Set(value) => gives(part, value),
        ValueChange::Remove => part.is_empty(),
        ValueChange::Insert(new) => part
            .children()
            .any(|old| new.takes_any_element() || gives(old, &new.element)),
        ValueChange::Reorder(_) => false,
    }
}

/// Whether the node has this value, give or take the types of scalars, and members that are null.
pub(super) fn gives(node: &Node, value: &Value) -> bool {
    match (value, node.elements(), node.members()) {
        (Value::List(wanted), Some(own), _) => {
            own.len() == wanted.len()
                && own
                    .iter()
                    .zip(wanted)
                    .all(|(own, wanted)| gives(own, wanted))
        }
        (Value::Map(wanted), _, Some(own)) => {
            let has_no_other = own
                .iter()
                .all(|(name, own)| own.is_null() || *value.get(name) != Value::Absent);
            has_no_other
                && wanted
                    .iter()
                    .all(|(name, wanted)| node.member(name).is_some_and(|own| gives(own, wanted)))
        }
        (Value::Null, ..) => node.is_null(),
        (other, ..) => node.text().is_some() && node.text() == other.scalar(),
    }
}

/// A goal that replaces a list, as one that changes a single element, if that is all the
/// difference. To set `[a, c]` to `[a, b, c]` is to insert `b`, which leaves the other two as they
/// are written.
pub(super) fn narrowed(node: &Node, goal: &Goal) -> Option<Goal> {
    let (Some(Value::List(new)), Some(old)) = (goal.replacement(), node.elements()) else {
        return None;
    };
    if old.is_empty() {
        return None;
    }

    let is_same = |(old, new): &(&Trace, &Value)| gives(old, new);
    let start = old.iter().zip(new).take_while(is_same).count();
    let end = old[start..]
        .iter()
        .rev()
        .zip(new[start..].iter().rev())
        .take_while(is_same)
        .count();
    let at = [Key::Index(start)];

    match (old.len() - start - end, &new[start..new.len() - end]) {
        (1, [changed]) => Some(Goal::set(changed.clone()).under(&at)),
        (1, []) => Some(Goal::remove().under(&at)),
        (0, [added]) => Some(Goal::insert(Insertion {
            before: (start < old.len()).then_some(start),
            ..Insertion::at_end(added.clone())
        })),
        _ => None,
    }
}

/// `value` in the type that the author wrote, where Terraform converts between the two anyway.
pub fn typed_like(written: &Node, value: &Value) -> Value<'static> {
    let is_integer = |text: &str| {
        text.parse::<i128>()
            .is_ok_and(|number| number.to_string() == text)
    };

    match (written.scalar(), value.scalar()) {
        (Some(Value::Number(_)), Some(text)) if is_integer(text) => {
            Value::Number(text.to_owned().into())
        }
        (Some(Value::Bool(_)), Some(text @ ("true" | "false"))) => Value::Bool(text == "true"),
        (Some(Value::String(_)), Some(text)) => Value::string(text.to_owned()),
        _ => value.clone().into_owned(),
    }
}
