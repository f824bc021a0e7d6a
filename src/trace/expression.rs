//! Evaluating each kind of expression.

use std::borrow::Cow;

use super::Evaluator;
use super::env::Env;
use super::node::{PartialValue, Provenance, Reference, Trace};
use crate::hcl::syntax::{Access, Expr, ExprKind, For, Piece, Span};
use crate::model::Value;
use crate::model::path::Segment;

/// Strings that grow longer than this are left opaque.
const TEXT_LENGTH: usize = 1 << 20;

impl<'s> Evaluator<'s> {
    fn eval_all(&self, exprs: impl IntoIterator<Item = &'s Expr>, env: &Env<'s>) -> Vec<Trace<'s>> {
        exprs.into_iter().map(|expr| self.eval(expr, env)).collect()
    }

    pub(super) fn eval_kind(&self, expr: &'s Expr, env: &Env<'s>) -> Trace<'s> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Literal(value @ (Value::List(_) | Value::Map(_))) => {
                self.constant(span, value)
            }
            ExprKind::Literal(Value::String(text)) => self.node(
                span,
                PartialValue::Scalar(Value::string(&**text)),
                Provenance::Written(expr),
            ),
            ExprKind::Literal(scalar) => self.node(
                span,
                PartialValue::Scalar(scalar.clone()),
                Provenance::Written(expr),
            ),
            ExprKind::List(items) => self.node(
                span,
                PartialValue::List(self.eval_all(items, env).into()),
                Provenance::Written(expr),
            ),
            ExprKind::Object(items) => self.object(expr, items, env),
            ExprKind::Template(pieces) if pieces.iter().any(Piece::is_directive) => {
                self.derived(span, self.eval_all(expr.children(), env))
            }
            ExprKind::Interpolation(only) => self.through(span, Vec::new(), self.eval(only, env)),
            ExprKind::Template(pieces) => self.template(expr, pieces, env),
            ExprKind::Variable(name) => self.traversal(span, name, &[], env),
            ExprKind::Traversal(base, accesses) => match &base.kind {
                ExprKind::Variable(name) => self.traversal(span, name, accesses, env),
                _ => self.through(
                    span,
                    Vec::new(),
                    self.follow(self.eval(base, env), accesses, env),
                ),
            },
            ExprKind::Call(name, arguments) => self.call(expr, name, self.eval_all(arguments, env)),
            ExprKind::Conditional(parts) => {
                let condition = self.eval(&parts[0], env);
                self.pin(&condition);
                match condition.text() {
                    Some(flag) => self.through(
                        span,
                        Vec::new(),
                        self.eval(&parts[if flag == "true" { 1 } else { 2 }], env),
                    ),
                    None => self.derived(
                        span,
                        [vec![condition], self.eval_all(&parts[1..], env)].concat(),
                    ),
                }
            }
            ExprKind::Unary(operator, operand) => {
                self.unary(span, *operator, self.eval(operand, env))
            }
            ExprKind::Binary(operator, operands) => self.binary(
                span,
                *operator,
                operands.each_ref().map(|operand| self.eval(operand, env)),
            ),
            ExprKind::For(parts) => self.comprehension(span, parts, env),
            ExprKind::Opaque(inputs)
            | ExprKind::ExpandedCall(_, inputs)
            | ExprKind::Unreadable(_, inputs) => self.derived(span, self.eval_all(inputs, env)),
            ExprKind::References(references) => match &self.eval_all(references, env)[..] {
                // Most likely the variable alone, and so as good as not set.
                [only] if only.is_null() => self.through(span, Vec::new(), only.clone()),
                inputs => self.node(
                    span,
                    PartialValue::Opaque,
                    Provenance::Derived(inputs.to_vec()),
                ),
            },
        }
    }

    fn object(&self, expr: &'s Expr, items: &'s [(Expr, Expr)], env: &Env<'s>) -> Trace<'s> {
        let (mut members, mut open) = (Vec::with_capacity(items.len()), false);
        for (key, value) in items {
            let value = self.eval(value, env);
            match key
                .as_str()
                .map(Cow::Borrowed)
                .or_else(|| self.key(key, env))
            {
                Some(key) => members.push((key, value.clone())),
                None => open = true,
            }
            if open {
                self.pin(&value);
            }
        }
        self.node(
            expr.span,
            PartialValue::map(members, open),
            Provenance::Written(expr),
        )
    }

    fn key(&self, expr: &'s Expr, env: &Env<'s>) -> Option<Cow<'s, str>> {
        let key = self.eval(expr, env);
        self.pin(&key);
        key.text().map(|text| text.to_owned().into())
    }

    fn template(&self, expr: &'s Expr, pieces: &'s [Piece], env: &Env<'s>) -> Trace<'s> {
        let holes = self.eval_all(expr.children(), env);
        if let ([_], [only]) = (pieces, &holes[..]) {
            return self.through(expr.span, Vec::new(), only.clone());
        }
        let mut values = holes.iter();
        let text: Option<String> = pieces
            .iter()
            .map(|piece| {
                if let Piece::Text(text) = piece {
                    Some(&**text)
                } else {
                    values.next()?.text()
                }
            })
            .collect();
        let text = text.filter(|text| text.len() <= TEXT_LENGTH);
        self.node(
            expr.span,
            text.map_or(PartialValue::Opaque, |text| {
                PartialValue::Scalar(Value::string(text))
            }),
            Provenance::Template(pieces, holes),
        )
    }

    fn comprehension(&self, span: Span, parts: &'s For, env: &Env<'s>) -> Trace<'s> {
        let collection = self.eval(&parts.collection, env);
        self.pin_keys(&collection);
        let entries = self.entries(&collection);
        let mut known = entries.is_some() && !parts.groups;
        let any = || self.derived(Span::NOWHERE, vec![collection.clone()]);
        let mut members = Vec::new();
        for (key, value) in entries.unwrap_or_else(|| vec![(any(), any())]) {
            let mut env = env.with(&parts.value_name, value);
            env.bindings
                .extend(parts.key_name.as_deref().map(|name| (name, key)));
            let kept = parts
                .condition
                .as_ref()
                .map_or(Some("true".into()), |condition| self.key(condition, &env));
            if kept.as_deref() != Some("false") {
                let key = parts
                    .key
                    .as_ref()
                    .map_or(Some("".into()), |key| self.key(key, &env));
                known &= kept.is_some() && key.is_some();
                members.push((key.unwrap_or_default(), self.eval(&parts.value, &env)));
            }
        }
        let values = members.iter().map(|(_, value)| value.clone());
        match (known, &parts.key) {
            (false, _) => self.derived(span, values.collect()),
            (true, None) => self.worked_out(span, PartialValue::List(values.collect()), Vec::new()),
            (true, Some(_)) => self.worked_out(span, PartialValue::map(members, false), Vec::new()),
        }
    }

    fn traversal(
        &self,
        span: Span,
        root: &str,
        accesses: &'s [Access],
        env: &Env<'s>,
    ) -> Trace<'s> {
        let name_at = |index: usize| {
            if let Some(Access::Name(name)) = accesses.get(index) {
                &**name
            } else {
                ""
            }
        };
        let (scope, name) = (&env.scope, name_at(0));
        let refers = |resource: String| {
            let reference = Reference {
                resource: format!("{}{resource}", scope.prefix),
                rest: Vec::new(),
            };
            Some(self.node(span, PartialValue::Opaque, Provenance::Refers(reference)))
        };
        let bound = env.bindings.iter().rev().find(|(bound, _)| *bound == root);
        let (value, used, hop) = match root {
            _ if bound.is_some() => (
                bound.map(|(_, value)| value.clone()),
                0,
                root == "each" && name == "value",
            ),
            "var" => (self.variable(scope, name), 1, true),
            "local" => (self.local(scope, name), 1, true),
            "module" => {
                let (value, used) =
                    self.module_output(name, accesses.get(1..).unwrap_or_default(), env);
                (value, used + 1, true)
            }
            "data" => (refers(format!("data.{name}.{}", name_at(1))), 2, false),
            "path" | "terraform" | "tofu" | "self" | "each" | "count" => (None, 0, false),
            _ => (refers(format!("{root}.{name}")), 1, false),
        };
        let value = value.unwrap_or_else(|| self.outside(Span::NOWHERE));
        let names = Vec::from_iter(hop.then(|| format!("{root}.{name}")));
        self.through(
            span,
            names,
            self.follow(value, accesses.get(used..).unwrap_or_default(), env),
        )
    }

    /// The output that `accesses` name in a call, and how many of them that took.
    fn module_output(
        &self,
        call: &str,
        accesses: &'s [Access],
        env: &Env<'s>,
    ) -> (Option<Trace<'s>>, usize) {
        let (key, used) = match accesses.first() {
            Some(Access::Index(index)) => (self.part(index, env), 1),
            Some(Access::Splat | Access::AttributeSplat(_)) => (None, 1),
            _ => (None, 0),
        };
        let Some(scope) = self.child_scope(&env.scope, call, key.as_ref()) else {
            return (None, used);
        };
        let of_every_instance =
            |outputs: Vec<Trace<'s>>| Some(self.derived(Span::NOWHERE, outputs));
        match accesses.get(used) {
            Some(Access::Name(name)) if used == 0 || key.is_some() => {
                (self.output(&scope, name), used + 1)
            }
            Some(Access::Name(name)) => (
                of_every_instance(Vec::from_iter(self.output(&scope, name))),
                used + 1,
            ),
            _ => (
                of_every_instance(
                    scope
                        .module
                        .outputs
                        .keys()
                        .filter_map(|name| self.output(&scope, name))
                        .collect(),
                ),
                used,
            ),
        }
    }

    fn part(&self, index: &'s Expr, env: &Env<'s>) -> Option<Segment<'static>> {
        let index = self.eval(index, env);
        self.pin(&index);
        match index.scalar()? {
            Value::Number(digits) => digits.parse().ok().map(Segment::Index),
            other => Some(Segment::Key(other.scalar()?.to_owned().into())),
        }
    }

    fn follow(&self, start: Trace<'s>, accesses: &'s [Access], env: &Env<'s>) -> Trace<'s> {
        accesses.iter().fold(start, |value, access| {
            let part = match access {
                Access::Name(name) => Some(Segment::Name(name.clone().into())),
                Access::Index(index) => self.part(index, env),
                Access::Splat | Access::AttributeSplat(_) => None,
            };
            match part {
                Some(part) => self.select(&value, &part),
                None if matches!(value.definition().provenance, Provenance::Refers(_)) => value,
                None => self.derived(value.span, vec![value]),
            }
        })
    }
}
