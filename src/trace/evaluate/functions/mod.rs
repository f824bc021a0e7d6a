//! Function calls. Most go to the table of pure functions. Those here choose among their arguments or rearrange
//! them, so they work on values that are partly unknown, and each part keeps its history.

mod choosing;
mod collections;

use super::Evaluator;
use super::conversion::reshaped;
use crate::functions::{self, Failure, Primitive};
use crate::hcl::syntax::{Expr, Span};
use crate::model::Value;
use crate::trace::Key;
use crate::trace::node::{Env, Node, PartialValue, Provenance, Trace};
use choosing::{choose, fails};
use collections::children_of;

/// The value of a call. An argument that is an error makes the call one too.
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
                arguments.extend(children_of(&last));
                self.apply(expr, name, arguments)
            }
            None => result(expr.span, PartialValue::Opaque, "...", arguments),
        }
    }

    fn apply(&self, expr: &'s Expr, name: &'s str, arguments: Vec<Trace<'s>>) -> Trace<'s> {
        let span = expr.span;
        let name = name.strip_prefix("core::").unwrap_or(name);

        // `can` is the one function here that takes an error for an argument.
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

    /// What the table of pure functions gives. It is unknown unless every argument is wholly known.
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
                // An index past the end wraps around.
                let index: usize = index.text()?.parse().ok()?;
                let position = index.checked_rem(list.elements()?.len())?;
                Node::selected(list, Key::Index(position), None)
            }
            _ => return None,
        })
    }
}
