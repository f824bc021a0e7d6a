//! Evaluating each kind of expression. The value of an expression has that expression's span.

use std::borrow::Cow;

use super::Evaluator;
use crate::functions::{self, Failure, Outcome};
use crate::hcl::syntax::{BinaryOperator, Dialect, Expr, ExprKind, Span, UnaryOperator};
use crate::model::Value;
use crate::trace::node::{Conditional, Env, Node, PartialValue, Provenance, Trace};

impl<'s> Evaluator<'s> {
    pub(super) fn eval_all(&self, exprs: &'s [Expr], env: &Env<'s>) -> Vec<Trace<'s>> {
        exprs.iter().map(|expr| self.eval(expr, env)).collect()
    }

    pub(super) fn expression(&self, expr: &'s Expr, env: &Env<'s>) -> Trace<'s> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Literal(value) => self.literal(expr, value),
            ExprKind::List(items) => self.list(expr, items, env),
            ExprKind::Object(items) => self.object(expr, items, env),
            ExprKind::Template(pieces) => self.template(span, pieces, env),
            ExprKind::Interpolation(only) => self.through(span, None, self.eval(only, env)),

            ExprKind::Variable(_) => self.traversal(span, expr, &[], env),
            ExprKind::Traversal(base, accesses) => self.traversal(span, base, accesses, env),
            ExprKind::Call(name, arguments) => self.call(expr, name, arguments, env),
            ExprKind::ExpandedCall(name, arguments) => {
                self.expanded_call(expr, name, arguments, env)
            }
            ExprKind::Conditional(parts) => self.conditional(span, parts, env),
            ExprKind::Unary(operator, operand) => {
                self.unary(span, *operator, self.eval(operand, env))
            }
            ExprKind::Binary(operator, operands) => self.binary(span, *operator, operands, env),
            ExprKind::For(parts) => self.comprehension(span, parts, env),

            ExprKind::Opaque(inputs) | ExprKind::Unreadable(inputs) => {
                self.derived(span, self.eval_all(inputs, env))
            }
            ExprKind::References(references) => {
                self.references(span, self.eval_all(references, env))
            }
        }
    }

    fn literal(&self, expr: &'s Expr, value: &'s Value<'static>) -> Trace<'s> {
        let shape = match value {
            Value::String(text) => PartialValue::Scalar(Value::string(&**text)),
            other => self.shape_of(other),
        };
        Node::new(expr.span, shape, Provenance::Written(expr))
    }

    /// The value of an expression of which a plan's `configuration` keeps only the references.
    fn references(&self, span: Span, references: Vec<Trace<'s>>) -> Trace<'s> {
        match &references[..] {
            // Most likely the variable alone, and so as good as not set.
            [only] if only.is_null() => self.through(span, None, only.clone()),
            _ => self.derived(span, references),
        }
    }

    fn list(&self, expr: &'s Expr, items: &'s [Expr], env: &Env<'s>) -> Trace<'s> {
        let elements = self.eval_all(items, env);

        if elements.iter().any(|element| element.is_invalid()) {
            Node::new(
                expr.span,
                PartialValue::Invalid,
                Provenance::BrokenList(elements),
            )
        } else {
            Node::new(
                expr.span,
                PartialValue::List(elements.into()),
                Provenance::Written(expr),
            )
        }
    }

    fn object(&self, expr: &'s Expr, items: &'s [(Expr, Expr)], env: &Env<'s>) -> Trace<'s> {
        let mut members = Vec::with_capacity(items.len());
        // The keys that are not known, and their values.
        let mut hidden = Vec::new();

        for (key, value) in items {
            let value = self.eval(value, env);
            let name = match key.as_str() {
                Some(name) => Cow::Borrowed(name),
                None => {
                    let key = self.eval(key, env);
                    let Some(name) = key.text() else {
                        hidden.extend([key, value]);
                        continue;
                    };
                    Cow::Owned(name.to_owned())
                }
            };

            members.push((name, value));
        }

        // A member that is an error makes the object one, except in JSON syntax, where it may be a block.
        let failed = members
            .iter()
            .map(|(_, member)| member)
            .find(|member| member.is_invalid());
        if let Some(failed) = failed
            && !self.is_in_json_syntax(expr)
        {
            return Node::new(
                expr.span,
                PartialValue::Invalid,
                Provenance::Derived(vec![failed.clone()]),
            );
        }

        if hidden.is_empty() {
            Node::new(
                expr.span,
                PartialValue::map(members),
                Provenance::Written(expr),
            )
        } else {
            Node::new(
                expr.span,
                PartialValue::open_map(members),
                Provenance::Derived(hidden),
            )
        }
    }

    fn is_in_json_syntax(&self, expr: &Expr) -> bool {
        let file = self.config.file(expr.span);
        file.is_some_and(|file| file.dialect == Dialect::Json)
    }

    fn conditional(&self, span: Span, parts: &'s [Expr; 3], env: &Env<'s>) -> Trace<'s> {
        let condition = self.eval(&parts[0], env);
        let results = match flag(&condition) {
            Ok(true) => vec![self.eval(&parts[1], env)],
            Ok(false) => vec![self.eval(&parts[2], env)],
            Err(Failure::NotKnown) => self.eval_all(&parts[1..], env),
            Err(Failure::Invalid) => Vec::new(),
        };

        let shape = match &results[..] {
            [] => PartialValue::Invalid,
            [taken] => taken.shape.clone(),
            _ => PartialValue::Opaque,
        };
        let env = env.clone();
        let conditional = Conditional {
            condition,
            parts,
            env,
            results,
        };
        Node::new(span, shape, Provenance::Conditional(Box::new(conditional)))
    }

    pub(super) fn shape_of_outcome(&self, outcome: Outcome) -> PartialValue<'s> {
        match outcome {
            Ok(value) => self.shape_of(&value),
            Err(Failure::Invalid) => PartialValue::Invalid,
            Err(Failure::NotKnown) => PartialValue::Opaque,
        }
    }

    fn unary(&self, span: Span, operator: UnaryOperator, operand: Trace<'s>) -> Trace<'s> {
        let outcome = operand_of(&operand).and_then(|value| functions::unary(operator, &value));
        Node::new(
            span,
            self.shape_of_outcome(outcome),
            Provenance::Unary(operator, operand),
        )
    }

    fn binary(
        &self,
        span: Span,
        operator: BinaryOperator,
        operands: &'s [Expr; 2],
        env: &Env<'s>,
    ) -> Trace<'s> {
        let operands = operands.each_ref().map(|operand| self.eval(operand, env));
        let shape = self.shape_of_outcome(operate(operator, &operands[0], &operands[1]));
        Node::new(span, shape, Provenance::Binary(operator, operands))
    }
}

/// What a condition says.
pub fn flag(condition: &Node) -> Result<bool, Failure> {
    match (condition.text(), &condition.shape) {
        (Some("true"), _) => Ok(true),
        (Some("false"), _) => Ok(false),
        (_, PartialValue::Opaque) => Err(Failure::NotKnown),
        _ => Err(Failure::Invalid),
    }
}

fn operand_of(node: &Node) -> Outcome<'static> {
    if node.is_invalid() {
        return Err(Failure::Invalid);
    }
    Ok(node.value().unwrap_or(Value::Unknown))
}

fn operate(operator: BinaryOperator, left: &Node, right: &Node) -> Outcome<'static> {
    let is_collection = |node: &Node| node.elements().is_some() || node.members().is_some();

    match operator {
        // No scalar equals a collection, whatever that holds. This spares copying it for `var.big == null`.
        BinaryOperator::Eq | BinaryOperator::NotEq => {
            let equal = match (left.scalar(), right.scalar()) {
                (Some(Value::String(left)), Some(Value::String(right))) if left.is_ascii() => {
                    Some(left == right)
                }
                (Some(_), None) if is_collection(right) => Some(false),
                (None, Some(_)) if is_collection(left) => Some(false),
                _ => None,
            };
            if let Some(equal) = equal {
                return Ok(Value::Bool(equal == (operator == BinaryOperator::Eq)));
            }
        }
        // Since Terraform 1.12, the deciding side hides an error on the other.
        BinaryOperator::And | BinaryOperator::Or => {
            let deciding = operator == BinaryOperator::Or;
            if flag(left) == Ok(deciding) && right.is_invalid() {
                return Ok(Value::Bool(deciding));
            }
        }
        _ => {}
    }
    functions::binary(operator, &operand_of(left)?, &operand_of(right)?)
}
