//! Comparing three documents key by key.
//!
//! This is the walk of `diff`, for things that only documents do. A lone value may stand for a list
//! of one, a string may hold another document, and the elements on the way are named:
//!
//! ```text
//! live      {"Statement": {"Sid": "Read", "Effect": "Allow", "Action": "s3:Get*"}}
//! planned   {"Statement": [{"Sid": "Read", "Effect": "Allow", "Action": ["s3:Get*", "s3:Put*"]}]}
//!
//! statement "Read" (Allow), Action    (absent) → "s3:Put*"
//! ```

use super::hunks::{HunkSearch, Weight};
use super::trail::{self, ListKind};
use crate::diff::alignment::{self, Alignment};
use crate::diff::respelling::{self, Respelling};
use crate::document::{self, CHILD_ORDER};
use crate::model::{Sides, Value};

/// Adds the hunks of the strings that are found in a document.
type OpenStrings = fn(&mut HunkSearch, Sides<&str>);

/// Adds the hunks of three documents to `search`.
pub fn compare(
    search: &mut HunkSearch,
    roots: Sides<&Value>,
    is_xml: bool,
    open_strings: OpenStrings,
) {
    let mut walk = DocumentWalk {
        search,
        is_xml,
        open_strings,
    };
    walk.compare(roots, "");
}

/// How much it matters that two values differ.
pub fn weigh(a: &Value, b: &Value) -> Weight {
    match respelling::how(a, b) {
        Some(Respelling::Empty) => Weight::Empty,
        Some(Respelling::Json | Respelling::Layout | Respelling::Packing | Respelling::Newline) => {
            Weight::Spacing
        }
        Some(Respelling::Order) => Weight::Order,
        None if as_list(a) == as_list(b) => Weight::Spelling,
        // Whoever reads a document may well tell `debug` from `DEBUG`.
        Some(Respelling::Case) | None => Weight::Change,
        Some(_) => Weight::Spelling,
    }
}

struct DocumentWalk<'s> {
    search: &'s mut HunkSearch,
    is_xml: bool,
    open_strings: OpenStrings,
}

impl DocumentWalk<'_> {
    /// `key` is the one under which the values stand, if they are members of a map.
    fn compare(&mut self, values: Sides<&Value>, key: &str) {
        if values.state == values.live && values.planned == values.live {
            return;
        }

        let earlier = self.search.found.len();
        let sides = values.each();
        if sides
            .iter()
            .all(|value| value.is_map() || value.is_null_or_absent())
        {
            self.search.trail.push_lone_element(key, values.live);
            self.compare_members(values);
            self.search.trail.pop();
        } else if sides.iter().any(|value| value.is_list()) {
            self.compare_elements(values.map(as_list), key);
        } else if let Some(texts) = values.try_map(text_of) {
            (self.open_strings)(self.search, texts);
        }

        // The values differ, so if nothing inside them accounts for it, the hunk is here.
        if self.search.found.len() == earlier && self.search.trail.is_started() {
            let weight = Weight::of(values, weigh);
            self.search.add(values.map(owned), weight);
        }
    }

    fn compare_members(&mut self, maps: Sides<&Value>) {
        for (key, members) in maps.members() {
            if self.is_xml && key == CHILD_ORDER {
                let names = members.map(Value::elements);
                self.add_order(&alignment::align(names), names, key);
            } else {
                self.search.trail.push_key(key, self.is_xml);
                self.compare(members, key);
                self.search.trail.pop();
            }
        }
    }

    fn compare_elements(&mut self, lists: Sides<&[Value]>, key: &str) {
        let alignment = align(lists);
        self.add_order(&alignment, lists, key);

        let list = ListKind {
            key,
            has_several: lists.each().iter().any(|list| list.len() > 1),
            is_xml: self.is_xml,
        };

        for aligned in &alignment.elements {
            let elements = Sides {
                state: element_at(lists.state, aligned.state),
                live: element_at(lists.live, aligned.slot.live),
                planned: element_at(lists.planned, aligned.slot.planned),
            };
            if elements.state == elements.live && elements.planned == elements.live {
                continue;
            }

            let known = [elements.live, elements.planned]
                .into_iter()
                .find(|element| **element != Value::Absent)
                .unwrap_or(elements.state);
            self.search.trail.push_element(&list, aligned, known);

            if elements.each().contains(&&&Value::Absent) {
                let weight = Weight::of(elements, weigh_elements);
                let shown = elements.map(|element| self.whole_element(element, key));
                self.search.add(shown, weight);
            } else {
                self.compare(elements, "");
            }
            self.search.trail.pop();
        }
    }

    /// Adds a hunk if the lists are in different orders. It shows the elements' names, where they have any.
    fn add_order(&mut self, alignment: &Alignment, lists: Sides<&[Value]>, key: &str) {
        if !alignment.state_reordered && !alignment.planned_reordered {
            return;
        }

        let brief = |element: &Value| match trail::name_of(element) {
            Some(name) => Value::string(name.to_owned()),
            None => self.whole_element(element, key),
        };
        let values = lists.map(|list| Value::List(list.iter().map(brief).collect()));

        self.search.trail.push_remark("order");
        self.search.add(values, Weight::Order);
        self.search.trail.pop();
    }

    fn whole_element(&self, element: &Value, key: &str) -> Value<'static> {
        if self.is_xml && element.is_map() {
            Value::string(document::as_xml(key, element))
        } else {
            owned(element)
        }
    }
}

/// Weighs two elements. One that comes or goes is a change even if it is empty, as `<base/>` is.
fn weigh_elements(a: &Value, b: &Value) -> Weight {
    if *a == Value::Absent || *b == Value::Absent {
        Weight::Change
    } else {
        weigh(a, b)
    }
}

/// Lines up three lists by the likenesses of their elements.
fn align(lists: Sides<&[Value]>) -> Alignment {
    let likenesses = lists.map(|list| list.iter().map(likeness).collect::<Vec<_>>());
    alignment::align(likenesses.as_ref().map(Vec::as_slice))
}

/// An element in the form by which its partner in another list is best found.
fn likeness<'a>(element: &Value<'a>) -> Value<'a> {
    if !element.is_map() {
        return element.clone();
    }

    // Kubernetes objects are alike in most fields, so they go by kind and name alone.
    if let Some((kind, name)) = trail::kind_and_name(element) {
        let namespace = element.get("metadata").get("namespace");
        return Value::string(format!("{kind} {name} {namespace}"));
    }

    let mut members = Vec::new();
    for (key, member) in element.members() {
        match member.elements() {
            [only] => members.push((key.clone(), only.clone())),
            _ => members.push((key.clone(), member.clone())),
        }
    }

    // Pairing knows an `id`, but not every field that can name an element.
    if let Some(name) = trail::name_of(element) {
        members.push(("id".into(), Value::string(name.to_owned())));
    }
    Value::map(members)
}

/// A list's elements. Any other value is a list of itself, or of nothing.
fn as_list<'v, 'a>(value: &'v Value<'a>) -> &'v [Value<'a>] {
    if value.is_list() || value.is_empty() {
        value.elements()
    } else {
        std::slice::from_ref(value)
    }
}

fn element_at<'v, 'a>(list: &'v [Value<'a>], position: Option<u32>) -> &'v Value<'a> {
    position.map_or(&Value::Absent, |position| &list[position as usize])
}

fn owned(value: &Value) -> Value<'static> {
    value.clone().into_owned()
}

/// A string that has something in it.
pub fn text_of<'v>(value: &'v Value) -> Option<&'v str> {
    value.as_str().filter(|text| !text.is_empty())
}
