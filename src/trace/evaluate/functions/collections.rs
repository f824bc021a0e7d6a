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

use super::choosing::fails;
use super::result;
use crate::functions::{self, Primitive};
use crate::hcl::syntax::Span;
use crate::model::Value;
use crate::trace::evaluate::Evaluator;
use crate::trace::evaluate::conversion::reshaped;
use crate::trace::node::{MOST_VALUES, Node, PartialValue, Trace};

/// The members or elements of a collection, each remembering that it was taken from there.
pub(super) fn children_of<'s>(collection: &Trace<'s>) -> impl Iterator<Item = Trace<'s>> {
    collection
        .keys()
        .map(|key| Node::selected(collection, key, None))
}

impl<'s> Evaluator<'s> {
    /// The children of a collection whose elements must have one type: beside a string, all scalars are strings.
    pub(super) fn unified(&self, collection: &Node<'s>) -> Vec<Trace<'s>> {
        let has_string = collection
            .children()
            .any(|child| matches!(child.scalar(), Some(Value::String(_))));
        let unify = |child: &Trace<'s>| {
            if has_string {
                self.to_primitive(child, Primitive::String)
            } else {
                child.clone()
            }
        };
        collection.children().map(unify).collect()
    }

    /// The result of a function that needs to know only the outline of its collections.
    pub(super) fn rearranged(
        &self,
        name: &str,
        arguments: &[Trace<'s>],
    ) -> Option<PartialValue<'s>> {
        let is_collection = |node: &Node| node.is_known() && node.scalar().is_none();
        let is_map = |node: &Node| matches!(node.shape, PartialValue::Map(_));

        Some(match (name, arguments) {
            ("length", [collection]) if is_collection(collection) => {
                let length = collection
                    .elements()
                    .map(<[_]>::len)
                    .or(collection.members().map(Vec::len))?;
                PartialValue::Scalar(Value::Number(length.to_string().into()))
            }
            ("keys", [map]) if is_map(map) => {
                PartialValue::List(map.keys().map(|key| self.constant(&key.value())).collect())
            }
            ("values", [map]) if is_map(map) => PartialValue::List(children_of(map).collect()),
            ("flatten", [list]) => {
                let mut flat = Vec::new();
                flatten(list, &mut flat)?;
                PartialValue::List(flat.into())
            }
            ("distinct", [list]) => {
                // Which elements are equal can be told only of a list that is wholly known.
                list.elements()?;
                list.value()?;

                let mut seen = FxHashSet::default();
                let elements = children_of(list).filter(|element| seen.insert(identity(element)));
                PartialValue::List(elements.collect())
            }
            ("compact", [list])
                if list
                    .elements()?
                    .iter()
                    .all(|element| element.scalar().is_some()) =>
            {
                let filled = children_of(list).filter(|element| !element.is_empty());
                PartialValue::List(
                    filled
                        .map(|element| self.to_primitive(&element, Primitive::String))
                        .collect(),
                )
            }
            ("zipmap", [keys, values]) if keys.elements()?.len() == values.elements()?.len() => {
                let names = keys
                    .children()
                    .map(|key| Some(key.text()?.to_owned().into()));
                let names: Vec<_> = names.collect::<Option<_>>()?;
                PartialValue::map(names.into_iter().zip(children_of(values)).collect())
            }
            _ => return None,
        })
    }

    pub(in crate::trace::evaluate) fn merge(&self, span: Span, maps: Vec<Trace<'s>>) -> Trace<'s> {
        let mut members = Vec::new();
        for map in &maps {
            let names = map
                .members()
                .into_iter()
                .flatten()
                .map(|(name, _)| name.clone());
            members.extend(names.zip(children_of(map)));
        }

        let is_no_map = |map: &Trace| {
            map.is_known() && !map.is_null() && map.members().is_none() && !map.is_empty()
        };
        let shape = if maps.iter().any(is_no_map) {
            PartialValue::Invalid
        } else if members.len() > MOST_VALUES {
            PartialValue::Opaque
        } else if maps.iter().all(|map| map.is_known()) {
            PartialValue::map(members)
        } else {
            PartialValue::open_map(members)
        };
        result(span, shape, "merge", maps)
    }

    pub(in crate::trace::evaluate) fn concat(
        &self,
        span: Span,
        lists: Vec<Trace<'s>>,
    ) -> Trace<'s> {
        let lengths: Option<Vec<usize>> = lists
            .iter()
            .map(|list| Some(list.elements()?.len()))
            .collect();

        let shape = match lengths {
            Some(lengths) if lengths.iter().sum::<usize>() <= MOST_VALUES => {
                PartialValue::List(lists.iter().flat_map(children_of).collect())
            }
            _ if lists
                .iter()
                .any(|list| list.is_known() && list.elements().is_none()) =>
            {
                PartialValue::Invalid
            }
            _ => PartialValue::Opaque,
        };
        result(span, shape, "concat", lists)
    }

    /// The distinct elements of a list, in the order in which Terraform goes through a set.
    pub(in crate::trace::evaluate) fn set_of(&self, span: Span, list: Trace<'s>) -> Trace<'s> {
        if list.elements().is_none() {
            let shape = if list.is_null() || !list.is_known() {
                list.shape.clone()
            } else {
                PartialValue::Invalid
            };
            return result(span, shape, "toset", vec![list]);
        }

        let unified = reshaped(&list, PartialValue::List(self.unified(&list).into()));
        let mut seen = FxHashSet::default();
        let mut elements: Vec<Trace> = children_of(&unified)
            .filter(|element| seen.insert(element.fingerprint()))
            .collect();

        if let Some(Ok(ordered)) = unified
            .value()
            .map(|value| functions::call("toset", &[value]))
        {
            let fingerprints = ordered
                .elements()
                .iter()
                .map(|element| self.constant(element).fingerprint());
            let places: FxHashMap<u64, usize> = fingerprints.zip(0..).collect();
            elements.sort_by_key(|element| places.get(&element.fingerprint()).copied());
        }
        result(
            span,
            PartialValue::Set(elements.into()),
            "toset",
            vec![list],
        )
    }
}

/// What makes two elements of one list the same. `1` and `"1"` are, since a list has one type.
fn identity(element: &Node) -> Result<String, u64> {
    element
        .text()
        .map(str::to_owned)
        .ok_or_else(|| element.fingerprint())
}

/// Adds the elements of `list`, and of the lists in it, to `flat`.
///
/// It gives up at an unknown element, which may or may not be a list.
fn flatten<'s>(list: &Trace<'s>, flat: &mut Vec<Trace<'s>>) -> Option<()> {
    list.elements()?;

    for element in children_of(list) {
        match element.shape {
            PartialValue::List(_) | PartialValue::Set(_) => flatten(&element, flat)?,
            _ if fails(&element).is_none() || flat.len() > MOST_VALUES => return None,
            _ => flat.push(element),
        }
    }
    Some(())
}
