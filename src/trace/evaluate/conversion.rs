//! Converting a value to a variable's type.

use std::rc::Rc;

use super::Evaluator;
use crate::functions::{self, Failure, Primitive};
use crate::hcl::syntax::{Expr, ExprKind, Span};
use crate::model::Value;
use crate::trace::node::{ChosenValue, Env, Members, Node, PartialValue, Provenance, Trace};

impl<'s> Evaluator<'s> {
    /// `value` as a variable of this type receives it. It is the same node if nothing changes.
    pub(super) fn converted(
        &self,
        value: &Trace<'s>,
        constraint: &'s Expr,
        env: &Env<'s>,
    ) -> Trace<'s> {
        match &constraint.kind {
            ExprKind::Variable(name) => self.to_named_type(value, name),
            // JSON syntax, and Terraform before 0.12, quote the type.
            ExprKind::Literal(Value::String(name)) => self.to_named_type(value, name),
            ExprKind::Call(constructor, arguments) if !arguments.is_empty() => {
                self.to_constructed_type(value, constructor, arguments, env)
            }
            _ => value.clone(),
        }
    }

    fn to_named_type(&self, value: &Trace<'s>, name: &str) -> Trace<'s> {
        match name {
            "string" => self.to_primitive(value, Primitive::String),
            "number" => self.to_primitive(value, Primitive::Number),
            "bool" => self.to_primitive(value, Primitive::Bool),
            _ => value.clone(),
        }
    }

    pub(super) fn to_primitive(&self, value: &Trace<'s>, primitive: Primitive) -> Trace<'s> {
        let shape = match (&value.shape, primitive) {
            (
                PartialValue::Opaque | PartialValue::Invalid | PartialValue::Scalar(Value::Null),
                _,
            )
            | (PartialValue::Scalar(Value::String(_)), Primitive::String)
            | (PartialValue::Scalar(Value::Number(_)), Primitive::Number)
            | (PartialValue::Scalar(Value::Bool(_)), Primitive::Bool) => return value.clone(),
            (PartialValue::Scalar(scalar), _) => match functions::convert(scalar, primitive) {
                Ok(converted) => PartialValue::Scalar(converted),
                Err(Failure::Invalid) => PartialValue::Invalid,
                Err(Failure::NotKnown) => PartialValue::Opaque,
            },
            _ => PartialValue::Invalid,
        };
        reshaped(value, shape)
    }

    fn to_constructed_type(
        &self,
        value: &Trace<'s>,
        constructor: &str,
        arguments: &'s [Expr],
        env: &Env<'s>,
    ) -> Trace<'s> {
        let inner = &arguments[0];
        if constructor == "optional" {
            return match arguments.get(1) {
                Some(default) if value.is_null() => {
                    self.converted(&fallback(self.eval(default, env)), inner, env)
                }
                _ => self.converted(value, inner, env),
            };
        }
        if value.is_null() || !value.is_known() {
            return value.clone();
        }

        let convert = |child: &Trace<'s>| self.converted(child, inner, env);
        let shape = match (constructor, value.elements(), value.members(), &inner.kind) {
            ("list" | "set" | "map", _, _, ExprKind::Variable(name))
                if name == "any" && has_no_common_type(value) =>
            {
                PartialValue::Invalid
            }
            ("list" | "set", Some(elements), ..) => {
                PartialValue::List(elements.iter().map(convert).collect())
            }
            ("tuple", Some(elements), _, ExprKind::List(types))
                if types.len() == elements.len() =>
            {
                let typed = elements.iter().zip(types);
                PartialValue::List(
                    typed
                        .map(|(element, own)| self.converted(element, own, env))
                        .collect(),
                )
            }
            ("map", _, Some(members), _) => PartialValue::map(
                members
                    .iter()
                    .map(|(key, child)| (key.clone(), convert(child)))
                    .collect(),
            ),
            ("object", _, Some(_), ExprKind::Object(attributes)) => {
                match self.attributes_of(value, attributes, env) {
                    Some(mut members) => {
                        members.extend(self.added_attributes(inner.span, value));
                        PartialValue::map(members)
                    }
                    None => PartialValue::Invalid,
                }
            }
            _ => PartialValue::Invalid,
        };

        let converted = reshaped(value, shape);
        if converted.children().any(|child| child.is_invalid()) {
            reshaped(value, PartialValue::Invalid)
        } else if constructor == "set" {
            self.set_of(Span::NOWHERE, converted)
        } else {
            converted
        }
    }

    /// The members that `object` has under an `object({…})` type with these attributes. It gives
    /// nothing if a required one is missing.
    fn attributes_of(
        &self,
        object: &Node<'s>,
        attributes: &'s [(Expr, Expr)],
        env: &Env<'s>,
    ) -> Option<Members<'s>> {
        let null = self.constant(&Value::Null);
        let mut members = Vec::with_capacity(attributes.len());

        for (name, constraint) in attributes {
            let name = name.as_str()?;
            let is_optional = matches!(&constraint.kind, ExprKind::Call(constructor, _) if constructor == "optional");
            let given = match object.member(name) {
                Some(given) => given,
                None if is_optional => &null,
                None => return None,
            };
            members.push((name.into(), self.converted(given, constraint, env)));
        }
        Some(members)
    }
}

/// Whether a collection's objects surely cannot be brought to one type, as `map(any)` needs.
///
/// Objects with different keys can only all become maps, and no map holds both a scalar and a collection.
fn has_no_common_type(collection: &Node) -> bool {
    let is_object = |child: &&Trace| matches!(child.shape, PartialValue::Map(_));
    let objects = Vec::from_iter(collection.children().filter(is_object));
    if objects
        .windows(2)
        .all(|pair| pair[0].keys().eq(pair[1].keys()))
    {
        return false;
    }

    let values = || objects.iter().flat_map(|object| object.children());
    values().any(|value| value.text().is_some())
        && values().any(|value| value.is_known() && value.scalar().is_none())
}

fn fallback(default: Trace) -> Trace {
    let shape = default.shape.clone();
    let choice = ChosenValue {
        taken: default,
        passed_over: Vec::new(),
        is_fallback: true,
    };
    Node::new(Span::NOWHERE, shape, Provenance::Chosen(choice))
}

pub(super) fn reshaped<'s>(value: &Trace<'s>, shape: PartialValue<'s>) -> Trace<'s> {
    let is_same = match (&value.shape, &shape) {
        (PartialValue::List(old), PartialValue::List(new)) => {
            old.iter().zip(&**new).all(|(a, b)| Rc::ptr_eq(a, b))
        }
        (PartialValue::Map(old), PartialValue::Map(new)) => {
            old.len() == new.len() && old.iter().zip(&**new).all(|(a, b)| Rc::ptr_eq(&a.1, &b.1))
        }
        _ => false,
    };

    if is_same {
        value.clone()
    } else {
        Node::new(Span::NOWHERE, shape, Provenance::Converted(value.clone()))
    }
}
