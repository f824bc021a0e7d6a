//! Function calls. Most go to the table of pure functions. Those here choose among their arguments or rearrange
//! them, so they work on values that are partly unknown, and each part keeps its history.

use rustc_hash::FxHashSet;

use super::conversion::reshaped;
use super::evaluate::Evaluator;
use super::goal::Key;
use super::node::{Choice, Env, MOST_VALUES, Node, PartialValue, Provenance, Trace};
use crate::functions::{self, Failure, Primitive};
use crate::hcl::syntax::{Expr, Span};
use crate::model::Value;

/// Whether a value is an error, if that can be told.
fn fails(value: &Node) -> Option<bool> {
    match (&value.shape, &value.definition().provenance) {
        (PartialValue::Invalid, _) => Some(true),
        (PartialValue::Opaque, Provenance::Template { .. } | Provenance::Encoded(..)) => {
            Some(false)
        }
        (PartialValue::Opaque, _) => None,
        _ => Some(false),
    }
}

fn children_of<'s>(collection: &Trace<'s>) -> impl Iterator<Item = Trace<'s>> {
    collection
        .keys()
        .map(|key| Node::selected(collection, key, None))
}

fn result<'s>(
    span: Span,
    shape: PartialValue<'s>,
    name: &'s str,
    arguments: Vec<Trace<'s>>,
) -> Trace<'s> {
    let has_failed = arguments.iter().any(|argument| argument.is_invalid());
    let shape = if has_failed {
        PartialValue::Invalid
    } else {
        shape
    };
    Node::new(span, shape, Provenance::Call(name, arguments))
}

/// The first of `options` that `is_skipped` lets pass. If it cannot tell of one, neither is the result known.
fn choose<'s>(
    span: Span,
    name: &'s str,
    mut options: impl Iterator<Item = Trace<'s>>,
    is_skipped: impl Fn(&Node) -> Option<bool>,
) -> Trace<'s> {
    let mut passed_over = Vec::new();

    while let Some(option) = options.next() {
        match is_skipped(&option) {
            Some(true) => passed_over.push(option),
            Some(false) => {
                let shape = option.shape.clone();
                let is_fallback =
                    !passed_over.is_empty() && matches!(option.provenance, Provenance::Written(_));
                let choice = Choice {
                    taken: option,
                    passed_over,
                    is_fallback,
                };
                return Node::new(span, shape, Provenance::Chosen(choice));
            }
            None => {
                passed_over.push(option);
                passed_over.extend(options);
                return Node::new(
                    span,
                    PartialValue::Opaque,
                    Provenance::Call(name, passed_over),
                );
            }
        }
    }
    Node::new(
        span,
        PartialValue::Invalid,
        Provenance::Call(name, passed_over),
    )
}

impl<'s> Evaluator<'s> {
    pub(super) fn call(
        &self,
        expr: &'s Expr,
        name: &'s str,
        arguments: &'s [Expr],
        env: &Env<'s>,
    ) -> Trace<'s> {
        if name == "try" {
            let options = arguments.iter().map(|argument| self.eval(argument, env));
            return choose(expr.span, name, options, fails);
        }

        let arguments = self.eval_all(arguments, env);
        let terragrunt = env.scope.terragrunt.as_ref();
        terragrunt
            .and_then(|context| self.terragrunt_call(expr.span, name, &arguments, context))
            .or_else(|| self.reading_call(expr.span, name, &arguments, env))
            .unwrap_or_else(|| self.apply(expr, name, arguments))
    }

    pub(super) fn expanded_call(
        &self,
        expr: &'s Expr,
        name: &'s str,
        arguments: &'s [Expr],
        env: &Env<'s>,
    ) -> Trace<'s> {
        let mut arguments = self.eval_all(arguments, env);

        match arguments.pop_if(|last| last.elements().is_some()) {
            Some(last) => {
                arguments.extend(children_of(&last));
                self.apply(expr, name, arguments)
            }
            None => result(expr.span, PartialValue::Opaque, "...", arguments),
        }
    }

    fn apply(&self, expr: &'s Expr, name: &'s str, arguments: Vec<Trace<'s>>) -> Trace<'s> {
        let span = expr.span;
        let name = name.strip_prefix("core::").unwrap_or(name);
        if let ("can", [value]) = (name, &arguments[..]) {
            let shape = fails(value).map_or(PartialValue::Opaque, |fails| {
                PartialValue::Scalar(Value::Bool(!fails))
            });
            return Node::new(span, shape, Provenance::Call(name, arguments));
        }

        let has_set = arguments
            .iter()
            .any(|argument| matches!(argument.shape, PartialValue::Set(_)));
        if arguments.iter().any(|argument| argument.is_invalid())
            || (has_set && functions::refuses_sets(name))
        {
            return result(span, PartialValue::Invalid, name, arguments);
        }

        if let Some(value) = self.handed_on(name, &arguments) {
            return self.through(span, None, value);
        }
        if let Some(shape) = self.rearranged(name, &arguments) {
            return result(span, shape, name, arguments);
        }
        match (name, &arguments[..]) {
            ("merge", _) => self.merge(span, arguments),
            ("concat", _) => self.concat(span, arguments),
            ("toset", [list]) => self.set_of(span, list.clone()),
            ("jsonencode", [document]) => {
                let shape = self.pure_result(name, &arguments);
                Node::new(
                    span,
                    shape,
                    Provenance::Encoded(Some(expr), document.clone()),
                )
            }
            ("lookup", [map, key, default]) if !map.is_null() => {
                let options = [self.index(map, key.clone()), default.clone()];
                choose(span, name, options.into_iter(), fails)
            }
            ("coalesce", _) => choose(span, name, arguments.into_iter(), |option| {
                fails(option).map(|_| option.scalar().is_some_and(Value::is_empty))
            }),
            ("coalescelist", _) => choose(span, name, arguments.into_iter(), |option| {
                option.is_known().then(|| option.is_empty())
            }),
            _ if functions::returns_set(name, has_set) => {
                let list = result(
                    Span::NOWHERE,
                    self.pure_result(name, &arguments),
                    name,
                    arguments,
                );
                self.set_of(span, list)
            }
            _ => result(span, self.pure_result(name, &arguments), name, arguments),
        }
    }

    pub(super) fn pure_result(&self, name: &str, arguments: &[Trace<'s>]) -> PartialValue<'s> {
        let values: Option<Vec<Value>> =
            arguments.iter().map(|argument| argument.value()).collect();
        let outcome = values
            .ok_or(Failure::NotKnown)
            .and_then(|values| functions::call(name, &values));
        self.shape_of_outcome(outcome)
    }

    /// The result of a function that gives its argument, or one part of it.
    fn handed_on(&self, name: &str, arguments: &[Trace<'s>]) -> Option<Trace<'s>> {
        Some(match (name, arguments) {
            ("sensitive" | "nonsensitive" | "ephemeralasnull", [value]) => value.clone(),
            ("tostring", [value]) => self.to_primitive(value, Primitive::String),
            ("tonumber", [value]) => self.to_primitive(value, Primitive::Number),
            ("tobool", [value]) => self.to_primitive(value, Primitive::Bool),
            ("tolist", [value]) if value.elements().is_some() => {
                reshaped(value, PartialValue::List(self.unified(value).into()))
            }
            ("tomap", [value]) if value.is_known() => {
                let names = value.members()?.iter().map(|(name, _)| name.clone());
                reshaped(
                    value,
                    PartialValue::map(names.zip(self.unified(value)).collect()),
                )
            }
            ("jsondecode", [text]) => match &text.definition().provenance {
                Provenance::Encoded(Some(_), document) => document.clone(),
                _ => return None,
            },
            ("lookup", [map, key]) => self.index(map, key.clone()),
            ("one", [list]) if list.elements()?.len() == 1 => {
                Node::selected(list, Key::Index(0), None)
            }
            ("element", [list, index]) => {
                let position = index
                    .text()?
                    .parse::<usize>()
                    .ok()?
                    .checked_rem(list.elements()?.len())?;
                Node::selected(list, Key::Index(position), None)
            }
            _ => return None,
        })
    }

    /// The children of a collection whose elements must have one type: beside a string, all scalars are strings.
    fn unified(&self, collection: &Node<'s>) -> Vec<Trace<'s>> {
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
    fn rearranged(&self, name: &str, arguments: &[Trace<'s>]) -> Option<PartialValue<'s>> {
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

    pub(super) fn merge(&self, span: Span, maps: Vec<Trace<'s>>) -> Trace<'s> {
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

    pub(super) fn concat(&self, span: Span, lists: Vec<Trace<'s>>) -> Trace<'s> {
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
    pub(super) fn set_of(&self, span: Span, list: Trace<'s>) -> Trace<'s> {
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
            let places: rustc_hash::FxHashMap<u64, usize> = fingerprints.zip(0..).collect();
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

/// Gives nothing if an element may or may not be a list.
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
