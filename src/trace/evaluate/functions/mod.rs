//! Function calls.
//!
//! Most go to the table of pure functions, which needs every argument wholly known and gives a
//! value with no history inside it. Those that choose among their arguments (`choosing`) or
//! rearrange them (`collections`) are done here instead, so they work on values that are partly
//! unknown, and each part keeps its history.

mod choosing;
mod collections;

pub(super) use collections::{concat, merge, set_of};

use super::Evaluator;
use super::common_type::{in_common_type, with_common_type};
use crate::functions::{self, Failure, Primitive};
use crate::hcl::syntax::{Expr, Span};
use crate::model::Value;
use crate::trace::Key;
use crate::trace::node::{Env, Node, PartialValue, Provenance, Trace};
use choosing::{choose, fails, is_blank, is_empty_list};
use collections::{as_list, rearranged};

/// The functions that give `1` another result than `"1"`.
const TELLING_TYPES: [&str; 4] = ["contains", "index", "jsonencode", "yamlencode"];

impl<'s> Evaluator<'s> {
    pub(super) fn call(
        &self,
        expr: &'s Expr,
        name: &'s str,
        arguments: &'s [Expr],
        env: &Env<'s>,
    ) -> Trace<'s> {
        let name = functions::short_name(name);

        // `try` evaluates no argument past the first that has a value.
        if name == "try" {
            let options = arguments.iter().map(|argument| self.eval(argument, env));
            return choose(expr.span, name, options, fails);
        }

        let arguments = self.eval_all(arguments, env);
        let terragrunt = env.scope.terragrunt.as_ref();
        terragrunt
            .and_then(|context| self.terragrunt_call(expr.span, name, &arguments, context))
            .or_else(|| self.file_call(expr.span, name, &arguments, env))
            .unwrap_or_else(|| self.apply(expr, name, arguments))
    }

    /// A call whose last argument is spread out, as in `merge(var.maps...)`.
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
                arguments.extend(Node::selected_children(&last));
                self.apply(expr, functions::short_name(name), arguments)
            }
            None => call_result(expr.span, PartialValue::Opaque, "...", arguments),
        }
    }

    /// Calls a function that reads nothing but its arguments.
    fn apply(&self, expr: &'s Expr, name: &'s str, arguments: Vec<Trace<'s>>) -> Trace<'s> {
        let span = expr.span;

        // `can` is the one function here that takes an error for an argument.
        if let ("can", [value]) = (name, &arguments[..]) {
            let shape = match fails(value) {
                Some(fails) => PartialValue::Scalar(Value::Bool(!fails)),
                None => PartialValue::Opaque,
            };
            return Node::new(span, shape, Provenance::Call(name, arguments));
        }

        let has_set = arguments.iter().any(|argument| argument.is_set());
        let has_error = arguments.iter().any(|argument| argument.is_invalid());
        if has_error || (has_set && functions::refuses_sets(name)) {
            return call_result(span, PartialValue::Invalid, name, arguments);
        }

        if let Some(value) = self.handed_on(name, &arguments) {
            return Node::through(span, None, value);
        }
        if let Some(shape) = rearranged(name, &arguments) {
            return call_result(span, shape, name, arguments);
        }

        match (name, &arguments[..]) {
            ("merge", _) => merge(span, arguments),
            ("concat", _) => concat(span, arguments),
            ("toset", [list]) => set_of(span, list.clone()),
            ("jsonencode", [document]) => {
                let provenance = Provenance::Encoded(Some(expr), document.clone());
                Node::new(span, json_of(document), provenance)
            }
            ("lookup", [map, key, default]) if !map.is_null() => {
                let options = [self.index(map, key.clone()), default.clone()];
                choose(span, name, options.into_iter(), fails)
            }
            ("coalesce", _) => choose(span, name, in_common_type(arguments).into_iter(), is_blank),
            ("coalescelist", _) => choose(span, name, arguments.into_iter(), is_empty_list),
            _ if functions::returns_set(name, has_set) => {
                set_of(span, pure_call(Span::NOWHERE, name, arguments))
            }
            _ => pure_call(span, name, arguments),
        }
    }

    /// The result of a function that gives its argument, or one part of it.
    fn handed_on(&self, name: &str, arguments: &[Trace<'s>]) -> Option<Trace<'s>> {
        Some(match (name, arguments) {
            ("sensitive" | "nonsensitive" | "ephemeralasnull", [value]) => value.clone(),
            ("tostring", [value]) => Node::to_primitive(value, Primitive::String),
            ("tonumber", [value]) => Node::to_primitive(value, Primitive::Number),
            ("tobool", [value]) => Node::to_primitive(value, Primitive::Bool),
            ("tolist", [value]) if value.elements().is_some() => as_list(value),
            ("tomap", [value]) if matches!(value.shape, PartialValue::Map(_)) => {
                with_common_type(value)
            }

            ("jsondecode", [text]) => match &text.definition().provenance {
                Provenance::Encoded(Some(_), document) => document.clone(),
                _ => return None,
            },

            ("lookup", [map, key]) => self.index(map, key.clone()),
            ("one", [list]) if list.elements()?.len() == 1 => Node::selected(list, Key::Index(0)),
            ("element", [list, index]) => {
                // An index past the end wraps around.
                let index: usize = index.text()?.parse().ok()?;
                let position = index.checked_rem(list.elements()?.len())?;
                Node::selected(list, Key::Index(position))
            }
            _ => return None,
        })
    }
}

/// The node of a call. An argument that is an error makes the call one too.
fn call_result<'s>(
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

fn pure_call<'s>(span: Span, name: &'s str, arguments: Vec<Trace<'s>>) -> Trace<'s> {
    call_result(span, pure_result(name, &arguments), name, arguments)
}

/// What the table of pure functions gives. It is unknown unless every argument is wholly known.
fn pure_result<'s>(name: &str, arguments: &[Trace<'s>]) -> PartialValue<'s> {
    if TELLING_TYPES.contains(&name) && arguments.iter().any(|one| one.has_unsure_type()) {
        return PartialValue::Opaque;
    }

    let values: Option<Vec<Value>> = arguments.iter().map(|argument| argument.value()).collect();
    let outcome = values
        .ok_or(Failure::NotKnown)
        .and_then(|values| functions::call(name, &values));
    PartialValue::of_outcome(outcome)
}

/// What `jsonencode` gives for a document.
pub(super) fn json_of<'s>(document: &Trace<'s>) -> PartialValue<'s> {
    pure_result("jsonencode", std::slice::from_ref(document))
}
