//! The functions that rearrange a collection without looking into its elements.
//!
//! So they work where some elements are unknown, and each element keeps its history:
//!
//! ```text
//! merge(var.tags, { Name = aws_vpc.main.id })
//!   Team = "data"    still leads to the line that sets var.tags
//!   Name = unknown   still refers to aws_vpc.main
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::call_result;
use super::choosing::fails;
use crate::functions::{self, Primitive};
use crate::hcl::syntax::Span;
use crate::model::Value;
use crate::trace::evaluate::common_type::with_common_type;
use crate::trace::node::{MOST_VALUES, Node, PartialValue, Trace};

/// The result of a function that needs to know only the outline of its collections. It gives
/// nothing for any other function, or if too little is known.
pub(super) fn rearranged<'s>(name: &str, arguments: &[Trace<'s>]) -> Option<PartialValue<'s>> {
    let is_map = |node: &Node| matches!(node.shape, PartialValue::Map(_));

    let elements: Vec<Trace> = match (name, arguments) {
        ("length", [collection]) => return length(collection),
        ("zipmap", [keys, values]) => return zipmap(keys, values),

        ("keys", [map]) if is_map(map) => {
            map.keys().map(|key| Node::constant(&key.value())).collect()
        }
        ("values", [map]) if is_map(map) => Node::selected_children(map).collect(),
        ("distinct", [list]) => distinct(list)?,
        ("compact", [list]) => compact(list)?,
        ("flatten", [list]) => {
            let mut flat = Vec::new();
            flatten(list, &mut flat)?;
            flat
        }
        _ => return None,
    };
    Some(PartialValue::List(elements.into()))
}

fn length<'s>(collection: &Node) -> Option<PartialValue<'s>> {
    let length = match &collection.shape {
        PartialValue::List(elements) | PartialValue::Set(elements) => elements.len(),
        PartialValue::Map(members) => members.len(),
        _ => return None,
    };
    Some(PartialValue::Scalar(Value::Number(
        length.to_string().into(),
    )))
}

fn zipmap<'s>(keys: &Node, values: &Trace<'s>) -> Option<PartialValue<'s>> {
    if keys.elements()?.len() != values.elements()?.len() {
        return None;
    }

    let mut members = Vec::new();
    for (key, value) in keys.children().zip(Node::selected_children(values)) {
        members.push((key.text()?.to_owned().into(), value));
    }
    Some(PartialValue::map(members))
}

fn distinct<'s>(list: &Trace<'s>) -> Option<Vec<Trace<'s>>> {
    // Which elements are equal can be told only of a list that is wholly known.
    list.elements()?;
    list.value()?;

    let typed = with_common_type(list);
    typed.elements()?;

    let mut seen = FxHashSet::default();
    let mut elements: Vec<Trace> = Node::selected_children(&typed).collect();
    elements.retain(|element| seen.insert(element.fingerprint()));
    Some(elements)
}

fn compact<'s>(list: &Trace<'s>) -> Option<Vec<Trace<'s>>> {
    list.elements()?;

    let mut filled = Vec::new();
    for element in Node::selected_children(list) {
        if !element.scalar()?.is_empty() {
            filled.push(Node::to_primitive(&element, Primitive::String));
        }
    }
    Some(filled)
}

/// Adds the elements of `list`, and of the lists in it, to `flat`.
///
/// It gives up at an unknown element, which may or may not be a list.
fn flatten<'s>(list: &Trace<'s>, flat: &mut Vec<Trace<'s>>) -> Option<()> {
    list.elements()?;

    for element in Node::selected_children(list) {
        match element.shape {
            PartialValue::List(_) | PartialValue::Set(_) => flatten(&element, flat)?,
            _ if fails(&element).is_none() || flat.len() > MOST_VALUES => return None,
            _ => flat.push(element),
        }
    }
    Some(())
}

pub fn merge(span: Span, maps: Vec<Trace>) -> Trace {
    let mut members = Vec::new();
    for map in &maps {
        let names = map
            .members()
            .into_iter()
            .flatten()
            .map(|(name, _)| name.clone());
        members.extend(names.zip(Node::selected_children(map)));
    }

    let is_no_map = |map: &Trace| map.is_known() && map.members().is_none() && !map.is_empty();
    let shape = if maps.iter().any(is_no_map) {
        PartialValue::Invalid
    } else if members.len() > MOST_VALUES {
        PartialValue::Opaque
    } else if maps.iter().all(|map| map.is_known()) {
        PartialValue::map(members)
    } else {
        PartialValue::open_map(members)
    };
    call_result(span, shape, "merge", maps)
}

pub fn concat(span: Span, lists: Vec<Trace>) -> Trace {
    let length: Option<usize> = lists.iter().map(|list| Some(list.elements()?.len())).sum();
    let is_no_list = |list: &Trace| list.is_known() && list.elements().is_none();

    let shape = if length.is_some_and(|length| length <= MOST_VALUES) {
        PartialValue::List(lists.iter().flat_map(Node::selected_children).collect())
    } else if lists.iter().any(is_no_list) {
        PartialValue::Invalid
    } else {
        PartialValue::Opaque
    };
    call_result(span, shape, "concat", lists)
}

/// `tolist(collection)`, of a list or a set.
pub(super) fn as_list<'s>(collection: &Trace<'s>) -> Trace<'s> {
    let elements = collection.children().cloned().collect();
    with_common_type(&Node::converted(collection, PartialValue::List(elements)))
}

/// `toset(list)`.
pub fn set_of(span: Span, list: Trace) -> Trace {
    let shape = if list.elements().is_some() {
        match as_list(&list) {
            typed if typed.is_invalid() => PartialValue::Invalid,
            typed => PartialValue::Set(set_elements(&typed).into()),
        }
    } else if list.is_null() || !list.is_known() {
        list.shape.clone()
    } else {
        PartialValue::Invalid
    };
    call_result(span, shape, "toset", vec![list])
}

/// The distinct elements of a list. If all are known, they are in the order in which Terraform goes
/// through a set.
fn set_elements<'s>(list: &Trace<'s>) -> Vec<Trace<'s>> {
    let mut seen = FxHashSet::default();
    let mut elements: Vec<Trace> = Node::selected_children(list).collect();
    elements.retain(|element| seen.insert(element.fingerprint()));

    if let Some(value) = list.value()
        && let Ok(ordered) = functions::call("toset", &[value])
    {
        let ordered = ordered.elements().iter();
        let fingerprints = ordered.map(|element| Node::constant(element).fingerprint());
        let places: FxHashMap<u64, usize> = fingerprints.zip(0..).collect();
        elements.sort_by_key(|element| places.get(&element.fingerprint()).copied());
    }
    elements
}
