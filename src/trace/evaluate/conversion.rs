//! Converting a value to a variable's type.
//!
//! For `object({ port = number, tls = optional(bool, true) })`, the value `{ port = "80", x = 1 }`
//! becomes `{ port = 80, tls = true }`. A part that does not change stays the same node, and one
//! that does remembers what it was.

use std::rc::Rc;

use super::Evaluator;
use super::common_type::with_common_type;
use super::functions::set_of;
use crate::functions::Primitive;
use crate::hcl::syntax::{Expr, ExprKind, Span};
use crate::model::Value;
use crate::trace::node::{ChosenValue, Env, Node, PartialValue, Provenance, Trace};

impl<'s> Evaluator<'s> {
    /// `value` as a variable of this type receives it.
    pub(super) fn converted(
        &self,
        value: &Trace<'s>,
        constraint: &'s Expr,
        env: &Env<'s>,
    ) -> Trace<'s> {
        match &constraint.kind {
            ExprKind::Variable(name) => to_named_type(value, name),
            // JSON syntax, and Terraform before 0.12, quote the type.
            ExprKind::Literal(Value::String(name)) => to_named_type(value, name),
            ExprKind::Call(constructor, arguments) => match (&**constructor, &arguments[..]) {
                ("optional", [inner, default, ..]) if value.is_null() => {
                    self.converted(&fallback(self.eval(default, env)), inner, env)
                }
                ("optional", [inner, ..]) => self.converted(value, inner, env),
                (_, [inner, ..]) if value.is_known() && !value.is_null() => {
                    self.to_collection_type(value, constructor, inner, env)
                }
                _ => value.clone(),
            },
            _ => value.clone(),
        }
    }

    /// `value` as the type `constructor(inner)`, such as `list(string)`.
    fn to_collection_type(
        &self,
        value: &Trace<'s>,
        constructor: &str,
        inner: &'s Expr,
        env: &Env<'s>,
    ) -> Trace<'s> {
        let shape = match (constructor, &inner.kind) {
            ("list" | "set", _) => self.to_list(value, inner, env),
            ("map", _) => self.to_map(value, inner, env),
            ("tuple", ExprKind::List(types)) => self.to_tuple(value, types, env),
            ("object", ExprKind::Object(attributes)) => {
                self.to_object(value, inner.span, attributes, env)
            }
            _ => None,
        };

        let mut converted = Node::converted(value, shape.unwrap_or(PartialValue::Invalid));
        if matches!(constructor, "list" | "set" | "map") && has_any(inner) {
            converted = with_common_type(&converted);
        }

        if converted.children().any(|child| child.is_invalid()) {
            Node::converted(value, PartialValue::Invalid)
        } else if constructor == "set" {
            set_of(Span::NOWHERE, converted)
        } else {
            converted
        }
    }

    fn to_list(
        &self,
        value: &Node<'s>,
        element_type: &'s Expr,
        env: &Env<'s>,
    ) -> Option<PartialValue<'s>> {
        let elements = value.elements()?.iter();
        let converted = elements.map(|element| self.converted(element, element_type, env));
        Some(PartialValue::List(converted.collect()))
    }

    fn to_map(
        &self,
        value: &Node<'s>,
        member_type: &'s Expr,
        env: &Env<'s>,
    ) -> Option<PartialValue<'s>> {
        let members = value.members()?.iter();
        let converted =
            members.map(|(key, member)| (key.clone(), self.converted(member, member_type, env)));
        Some(PartialValue::map(converted.collect()))
    }

    fn to_tuple(
        &self,
        value: &Node<'s>,
        types: &'s [Expr],
        env: &Env<'s>,
    ) -> Option<PartialValue<'s>> {
        let elements = value.elements()?;
        if elements.len() != types.len() {
            return None;
        }

        let typed = elements.iter().zip(types);
        let converted: Rc<[Trace]> = typed
            .map(|(element, own)| self.converted(element, own, env))
            .collect();
        Some(PartialValue::List(converted))
    }

    /// `value` with just these `attributes`, which are written at `braces`. It gives nothing if a
    /// required one is missing.
    fn to_object(
        &self,
        value: &Node<'s>,
        braces: Span,
        attributes: &'s [(Expr, Expr)],
        env: &Env<'s>,
    ) -> Option<PartialValue<'s>> {
        value.members()?;
        let null = Node::constant(&Value::Null);
        let mut members = Vec::with_capacity(attributes.len());

        for (name, constraint) in attributes {
            let name = name.as_str()?;
            let given = match value.member(name) {
                Some(given) => given,
                None if is_optional(constraint) => &null,
                None => return None,
            };
            members.push((name.into(), self.converted(given, constraint, env)));
        }
        members.extend(self.added_attributes(braces, value));
        Some(PartialValue::map(members))
    }
}

fn to_named_type<'s>(value: &Trace<'s>, name: &str) -> Trace<'s> {
    match name {
        "string" => Node::to_primitive(value, Primitive::String),
        "number" => Node::to_primitive(value, Primitive::Number),
        "bool" => Node::to_primitive(value, Primitive::Bool),
        _ => value.clone(),
    }
}

/// Whether a type leaves some part open, as `any` and `object({ rules = list(any) })` do.
fn has_any(constraint: &Expr) -> bool {
    match &constraint.kind {
        ExprKind::Variable(name) => name == "any",
        ExprKind::Call(_, arguments) => arguments.first().is_some_and(has_any),
        ExprKind::List(types) => types.iter().any(has_any),
        ExprKind::Object(attributes) => attributes.iter().any(|(_, own)| has_any(own)),
        _ => false,
    }
}

fn is_optional(constraint: &Expr) -> bool {
    matches!(&constraint.kind, ExprKind::Call(constructor, _) if constructor == "optional")
}

/// The default of an optional attribute, marked as one that every caller shares.
fn fallback(default: Trace) -> Trace {
    let shape = default.shape.clone();
    let choice = ChosenValue {
        taken: default,
        passed_over: Vec::new(),
        is_fallback: true,
    };
    Node::new(Span::NOWHERE, shape, Provenance::Chosen(choice))
}
