//! Evaluating each kind of expression. The value of an expression has that expression's span.

use std::borrow::Cow;

use super::Evaluator;
use super::common_type::{beside, may_become_a_string};
use crate::functions::{self, Failure, Outcome};
use crate::hcl::syntax::{BinaryOperator, Dialect, Expr, ExprKind, Span, UnaryOperator};
use crate::model::Value;
use crate::trace::node::{Conditional, Env, Node, PartialValue, Provenance, Trace, Typing};

impl<'s> Evaluator<'s> {
    pub(super) fn eval_all(&self, exprs: &'s [Expr], env: &Env<'s>) -> Vec<Trace<'s>> {
        exprs.iter().map(|expr| self.eval(expr, env)).collect()
    }

    pub(super) fn expression(&self, expr: &'s Expr, env: &Env<'s>) -> Trace<'s> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Literal(value) => literal(expr, value),
            ExprKind::List(items) => self.list(expr, items, env),
            ExprKind::Object(items) => self.object(expr, items, env),
            ExprKind::Template(pieces) => self.template(span, pieces, env),
            ExprKind::Interpolation(only) => Node::through(span, None, self.eval(only, env)),

            ExprKind::Variable(_) => self.traversal(span, expr, &[], env),
            ExprKind::Traversal(base, accesses) => self.traversal(span, base, accesses, env),
            ExprKind::Call(name, arguments) => {
                self.shared(expr, env, || self.call(expr, name, arguments, env))
            }
            ExprKind::ExpandedCall(name, arguments) => {
                self.shared(expr, env, || self.expanded_call(expr, name, arguments, env))
            }
            ExprKind::Conditional(parts) => self.conditional(span, parts, env),
            ExprKind::Unary(operator, operand) => unary(span, *operator, self.eval(operand, env)),
            ExprKind::Binary(operator, operands) => self.binary(span, *operator, operands, env),
            ExprKind::For(parts) => {
                self.shared(expr, env, || self.for_expression(span, parts, env))
            }

            ExprKind::Opaque(inputs) | ExprKind::Unreadable(inputs) => {
                Node::derived(span, self.eval_all(inputs, env))
            }
            ExprKind::References(references) => {
                only_references(span, self.eval_all(references, env))
            }
        }
    }

    fn list(&self, expr: &'s Expr, items: &'s [Expr], env: &Env<'s>) -> Trace<'s> {
        let elements = self.eval_all(items, env);
        if elements.iter().any(|element| element.is_invalid()) {
            let provenance = Provenance::BrokenList(elements);
            return Node::new(expr.span, PartialValue::Invalid, provenance);
        }

        let shape = PartialValue::List(elements.into());
        Node::new(expr.span, shape, Provenance::Written(expr))
    }

    fn object(&self, expr: &'s Expr, items: &'s [(Expr, Expr)], env: &Env<'s>) -> Trace<'s> {
        let mut members = Vec::with_capacity(items.len());
        // The keys that are not known, and their values.
        let mut undecided = Vec::new();

        for (key, value) in items {
            let value = self.eval(value, env);
            if let Some(name) = key.as_str() {
                members.push((Cow::Borrowed(name), value));
                continue;
            }

            let key = self.eval(key, env);
            match key.text() {
                Some(name) => members.push((Cow::Owned(name.to_owned()), value)),
                None => undecided.extend([key, value]),
            }
        }

        // A member that is an error makes the object one, except in JSON syntax, where it may be a
        // block.
        if let Some((_, failed)) = members.iter().find(|(_, member)| member.is_invalid())
            && !self.is_in_json_syntax(expr)
        {
            return Node::invalid(expr.span, vec![failed.clone()]);
        }

        if !undecided.is_empty() {
            let shape = PartialValue::open_map(members);
            return Node::new(expr.span, shape, Provenance::Derived(undecided));
        }
        Node::new(
            expr.span,
            PartialValue::map(members),
            Provenance::Written(expr),
        )
    }

    fn is_in_json_syntax(&self, expr: &Expr) -> bool {
        let file = self.config.file(expr.span);
        file.is_some_and(|file| file.dialect == Dialect::Json)
    }

    fn conditional(&self, span: Span, parts: &'s [Expr; 3], env: &Env<'s>) -> Trace<'s> {
        let [condition, then, otherwise] = parts;
        let condition = self.eval(condition, env);
        let results = match truth_of(&condition) {
            Ok(true) => vec![self.branch(then, otherwise, env)],
            Ok(false) => vec![self.branch(otherwise, then, env)],
            Err(Failure::NotKnown) => vec![self.eval(then, env), self.eval(otherwise, env)],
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

    /// The branch of a conditional that is `taken`, in the type that it has in common with the
    /// `other`.
    fn branch(&self, taken: &'s Expr, other: &'s Expr, env: &Env<'s>) -> Trace<'s> {
        let value = self.eval(taken, env);

        if other.literal() == Some(&Value::Null) {
            return value;
        }

        // An empty one has nothing to convert, but an edit to the other can break the conditional.
        let is_cheap = matches!(
            other.kind,
            ExprKind::Traversal(..) | ExprKind::List(_) | ExprKind::Object(_)
        );
        let may_break = value.is_collection() && is_cheap && !self.amendments.sites().is_empty();
        if !may_break && !may_become_a_string(&value) {
            return value;
        }

        let other = match other.kind {
            // It is a string even if a part of it fails.
            ExprKind::Template(_) => Node::constant(&Value::string("")),
            _ => self.eval(other, env),
        };
        let may_break = may_break && other.is_collection();

        match beside(&value, other) {
            Some(converted) => converted,
            None if may_break => Node::converted(&value, PartialValue::Invalid),
            // The code as it stands was planned. Terraform lets some such pairs pass for a null in them.
            None => value,
        }
    }

    fn binary(
        &self,
        span: Span,
        operator: BinaryOperator,
        operands: &'s [Expr; 2],
        env: &Env<'s>,
    ) -> Trace<'s> {
        let operands = operands.each_ref().map(|operand| self.eval(operand, env));
        let shape = PartialValue::of_outcome(operate(operator, &operands[0], &operands[1]));
        Node::new(span, shape, Provenance::Binary(operator, operands))
    }
}

fn literal<'s>(expr: &'s Expr, value: &'s Value<'static>) -> Trace<'s> {
    // A string is borrowed from the syntax tree, and not copied.
    let shape = match value {
        Value::String(text) => PartialValue::Scalar(Value::string(&**text)),
        other => PartialValue::of(other),
    };
    Node::new(expr.span, shape, Provenance::Written(expr))
}

/// The value of an expression of which a plan's `configuration` keeps only the references.
fn only_references(span: Span, references: Vec<Trace>) -> Trace {
    match &references[..] {
        // Most likely the variable alone, and so as good as not set.
        [only] if only.is_null() => Node::through(span, None, only.clone()),
        _ => Node::derived(span, references),
    }
}

fn unary(span: Span, operator: UnaryOperator, operand: Trace) -> Trace {
    let outcome = operand_of(&operand).and_then(|value| functions::unary(operator, &value));
    let shape = PartialValue::of_outcome(outcome);
    Node::new(span, shape, Provenance::Unary(operator, operand))
}

/// Whether a condition holds, or why that cannot be said.
pub fn truth_of(condition: &Node) -> Result<bool, Failure> {
    match &condition.shape {
        PartialValue::Scalar(value) => functions::flag(value),
        PartialValue::Opaque => Err(Failure::NotKnown),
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
    match operator {
        BinaryOperator::Eq | BinaryOperator::NotEq => {
            let is_unsure = |operand: &Node| operand.typing == Typing::MaybeString;
            if (is_unsure(left) || is_unsure(right)) && left.text() == right.text() {
                return Err(Failure::NotKnown);
            }
            if let Some(equal) = plainly_equal(left, right) {
                return Ok(Value::Bool(equal == (operator == BinaryOperator::Eq)));
            }
        }
        // Since Terraform 1.12, the deciding side hides an error on the other.
        BinaryOperator::And | BinaryOperator::Or => {
            let deciding = operator == BinaryOperator::Or;
            if truth_of(left) == Ok(deciding) && right.is_invalid() {
                return Ok(Value::Bool(deciding));
            }
        }
        _ => {}
    }
    functions::binary(operator, &operand_of(left)?, &operand_of(right)?)
}

/// Whether two values are equal, where that shows without copying them. No scalar equals a
/// collection, whatever that holds, which answers `var.big == null`.
fn plainly_equal(left: &Node, right: &Node) -> Option<bool> {
    match (left.scalar(), right.scalar()) {
        (Some(Value::String(left)), Some(Value::String(right))) if left.is_ascii() => {
            Some(left == right)
        }
        (Some(_), None) if right.is_collection() => Some(false),
        (None, Some(_)) if left.is_collection() => Some(false),
        _ => None,
    }
}
