//! Bringing values to one type, as `tomap` and `map(any)` do to a map's entries, `coalesce` to its
//! arguments, and a conditional to its branches.
//!
//! Objects with the same keys agree key by key. Any others can only become maps, so that all their
//! values must have one type. Lists go the same way, by their lengths. So a new key in one entry
//! can change the others, or break the plan:
//!
//! ```text
//! the entries                              with `ttl = 9` in the first
//! { n = 1 }, { n = 2 }                     nothing else changes
//! { n = 1, s = "a" }, { n = 2, s = "b" }   n is "1" and "2"
//! { on = true }, { on = false }            an error: no type holds numbers and booleans
//! { l = [1] }, { l = [2] }                 an error
//! ```

use crate::functions::Primitive;
use crate::hcl::syntax::BinaryOperator;
use crate::model::Value;
use crate::trace::node::{MOST_VALUES, Node, PartialValue, Provenance, Trace, Typing};

/// The collection with children of one type. It is invalid if they surely have none in common.
pub(super) fn with_common_type<'s>(collection: &Trace<'s>) -> Trace<'s> {
    let mut children = Vec::from_iter(collection.children().cloned());
    match unify(&mut children) {
        Some(()) => with_children(collection, &mut children.into_iter()),
        None => Node::converted(collection, PartialValue::Invalid),
    }
}

/// `value` in the type that it has in common with `other`. Nothing, if there is none.
pub(super) fn beside<'s>(value: &Trace<'s>, other: Trace<'s>) -> Option<Trace<'s>> {
    let mut both = [value.clone(), other];
    unify(&mut both)?;
    Some(both[0].clone())
}

/// The values in the type that they have in common. They stay as they are if there seems to be none.
pub(super) fn in_common_type(values: Vec<Trace>) -> Vec<Trace> {
    let mut converted = values.clone();
    match unify(&mut converted) {
        Some(()) => converted,
        None => values,
    }
}

/// Whether it is, or holds, a number or a boolean. No other value changes with its type.
pub(super) fn may_become_a_string(value: &Node) -> bool {
    let mut parts = value.parts();
    parts.any(|part| matches!(part.scalar(), Some(Value::Number(_) | Value::Bool(_))))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    String,
    Number,
    Bool,
    List,
    Map,
}

impl Kind {
    /// Nothing for a null or an unknown that may be of any type.
    fn of(value: &Node) -> Option<Kind> {
        match &value.shape {
            PartialValue::Scalar(Value::String(_)) => Some(Kind::String),
            PartialValue::Scalar(Value::Number(_)) => Some(Kind::Number),
            PartialValue::Scalar(Value::Bool(_)) => Some(Kind::Bool),
            PartialValue::List(_) | PartialValue::Set(_) => Some(Kind::List),
            PartialValue::Map(_) => Some(Kind::Map),
            _ if value.typing == Typing::NullString => Some(Kind::String),
            PartialValue::Opaque => Kind::of_unknown(value),
            _ => None,
        }
    }

    /// The kind of an unknown, where the way that it is made tells.
    fn of_unknown(value: &Node) -> Option<Kind> {
        use BinaryOperator::{Div, Minus, Mod, Mul, Plus};

        match value.definition().provenance {
            Provenance::Template { .. } | Provenance::Encoded(..) => Some(Kind::String),
            Provenance::Call("length", _)
            | Provenance::Binary(Plus | Minus | Mul | Div | Mod, _) => Some(Kind::Number),
            Provenance::Binary(..) => Some(Kind::Bool),
            _ => None,
        }
    }

    fn is_scalar(self) -> bool {
        !matches!(self, Kind::List | Kind::Map)
    }
}

/// Converts the values to one type, or gives nothing if there is none.
fn unify(values: &mut [Trace]) -> Option<()> {
    unify_known(values)?;

    let may_be_a_string = |value: &Trace| {
        value.typing == Typing::MaybeString || (value.is_opaque() && Kind::of(value).is_none())
    };
    if values.iter().any(may_be_a_string) {
        for value in values {
            if value.parts().count() < MOST_VALUES {
                *value = with_unsure_type(value);
            }
        }
    }
    Some(())
}

/// The value, with each number and boolean in it marked as one that may be a string.
fn with_unsure_type<'s>(value: &Trace<'s>) -> Trace<'s> {
    match Kind::of(value) {
        Some(Kind::Number | Kind::Bool) if value.is_known() => {
            Node::retyped(value, Typing::MaybeString)
        }
        Some(Kind::List | Kind::Map) => {
            with_children(value, &mut value.children().map(with_unsure_type))
        }
        _ => value.clone(),
    }
}

/// Converts those values whose kind is known.
fn unify_known(values: &mut [Trace]) -> Option<()> {
    let kinds = Vec::from_iter(values.iter().filter_map(|value| Kind::of(value)));
    let [first, _, ..] = kinds[..] else {
        return Some(());
    };

    if kinds.iter().all(|&kind| kind == first) {
        if !first.is_scalar() {
            unify_collections(values)?;
        }
        return Some(());
    }

    if !kinds.contains(&Kind::String) || !kinds.iter().all(|kind| kind.is_scalar()) {
        return None;
    }
    for value in values {
        *value = Node::to_primitive(value, Primitive::String);
    }
    Some(())
}

/// Converts the children of those values that are collections, which are all lists or all maps.
fn unify_collections(values: &mut [Trace]) -> Option<()> {
    let mut collections = Vec::from_iter(values.iter_mut());
    collections.retain(|value| Kind::of(value).is_some());

    let first = collections.first()?;
    let have_same_keys = collections.iter().all(|one| one.keys().eq(first.keys()));
    let columns = if have_same_keys {
        first.children().count()
    } else {
        1
    };

    // The children of all, one collection after another. So a column is every so many of them.
    let mut children = Vec::from_iter(collections.iter().flat_map(|one| one.children().cloned()));
    for start in 0..columns {
        let mut column = Vec::from_iter(children.iter().skip(start).step_by(columns).cloned());
        unify(&mut column)?;

        let places = children.iter_mut().skip(start).step_by(columns);
        for (place, converted) in places.zip(column) {
            *place = converted;
        }
    }

    let mut children = children.into_iter();
    for collection in collections {
        *collection = with_children(collection, &mut children);
    }
    Some(())
}

/// The collection with the next of `children` in place of its own.
fn with_children<'s>(
    collection: &Trace<'s>,
    children: &mut impl Iterator<Item = Trace<'s>>,
) -> Trace<'s> {
    let own = Vec::from_iter(children.take(collection.children().count()));

    let shape = match &collection.shape {
        PartialValue::List(_) => PartialValue::List(own.into()),
        PartialValue::Map(members) => {
            let names = members.iter().map(|(name, _)| name.clone());
            PartialValue::map(names.zip(own).collect())
        }
        // A set has one type already.
        _ => return collection.clone(),
    };
    Node::converted(collection, shape)
}
