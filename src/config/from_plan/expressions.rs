//! Turning the expressions of a plan's `configuration` back into code, as far as that goes.
//!
//! A plan keeps an expression's value if it is a constant, and otherwise only what it refers to:
//!
//! ```text
//! size = 3               "size": {"constant_value": 3}
//! name = "${var.a}-x"    "name": {"references": ["var.a"]}
//! vpc  = aws_vpc.m.id    "vpc":  {"references": ["aws_vpc.m.id", "aws_vpc.m"]}
//! rule { port = 80 }     "rule": [{"port": {"constant_value": 80}}]
//! ```

use crate::hcl::syntax::{Access, Attribute, Block, Body, Expr, ExprKind, Span};
use crate::model::Value;
use crate::model::json::Member;
use crate::model::path::{self, Segment};

pub fn block(kind: &str, label: &str, body: Body) -> Block {
    Block {
        kind: kind.to_owned(),
        labels: vec![label.to_owned()],
        span: Span::NOWHERE,
        braces: Span::NOWHERE,
        body,
    }
}

/// The body that these fields of a resource, call, variable or output stand for.
pub fn arguments(fields: &[Member]) -> Body {
    let mut arguments = match fields.iter().find(|(key, _)| key == "expressions") {
        Some((_, expressions)) => body(&expressions.value()),
        None => Body::default(),
    };

    // Terraform's own arguments have fields of their own, such as `count_expression`.
    for (key, raw) in fields {
        let constant = || ExprKind::Literal(raw.value().into_owned());
        let (name, value) = match (&**key, key.strip_suffix("_expression")) {
            ("version_constraint", _) => ("version", constant()),
            (name @ ("default" | "sensitive" | "source"), _) => (name, constant()),
            ("expression", _) => ("value", expression(&raw.value())),
            (_, Some(name)) => (name, expression(&raw.value())),
            _ => continue,
        };
        arguments.attributes.push(attribute(name, value));
    }
    arguments
}

fn body(expressions: &Value) -> Body {
    let mut lowered = Body::default();

    for (name, value) in expressions.members() {
        if let Value::List(blocks) = value {
            for nested in blocks {
                lowered.blocks.push(block(name, "", body(nested)));
            }
        } else if is_expression(value) {
            lowered.attributes.push(attribute(name, expression(value)));
        } else {
            lowered.blocks.push(block(name, "", body(value)));
        }
    }
    lowered
}

/// Tells an expression from a single nested block, which is an object too.
fn is_expression(value: &Value) -> bool {
    let mut members = value.members().iter();
    members.all(|(key, _)| key == "constant_value" || key == "references")
}

fn attribute(name: &str, value: ExprKind) -> Attribute {
    Attribute {
        name: name.to_owned(),
        key: Span::NOWHERE,
        value: placeless(value),
    }
}

fn expression(value: &Value) -> ExprKind {
    let constant = value.get("constant_value");
    let references = value.get("references");

    // A template in JSON syntax has its own text as a constant, beside its references.
    if *constant != Value::Absent && references.is_empty() {
        return ExprKind::Literal(constant.clone().into_owned());
    }

    // Each reference is followed by its own prefixes.
    let mut references = Vec::from_iter(references.elements().iter().filter_map(Value::as_str));
    references.dedup_by(|later, earlier| {
        let rest = earlier.strip_prefix(*later);
        rest.is_some_and(|rest| rest.starts_with(['.', '[']))
    });
    ExprKind::References(references.into_iter().filter_map(reference).collect())
}

fn reference(text: &str) -> Option<Expr> {
    let mut segments = path::split(text).map(|(segment, _)| segment);
    let root = placeless(ExprKind::Variable(segments.next()?.word()?.to_owned()));

    let accesses = segments.map(access).collect();
    Some(placeless(ExprKind::Traversal(Box::new(root), accesses)))
}

fn access(segment: Segment) -> Access {
    let key = match segment {
        Segment::Name(name) => return Access::Name(name.into_owned()),
        Segment::Key(key) => Value::string(key.into_owned()),
        Segment::Index(index) | Segment::Added(index) => Value::Number(index.to_string().into()),
    };
    Access::Index(placeless(ExprKind::Literal(key)))
}

fn placeless(kind: ExprKind) -> Expr {
    Expr::new(Span::NOWHERE, kind)
}
