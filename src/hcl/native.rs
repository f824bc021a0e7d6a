//! Native HCL, parsed by hcl-edit and lowered to the common tree.

use std::ops::Range;

use hcl_edit::Span as _;
use hcl_edit::expr::{Expression, ObjectKey, TraversalOperator};
use hcl_edit::structure::{self, Structure};
use hcl_edit::template::{Directive, Element, Strip, Template};

use super::syntax::{
    Access, Attribute, Block, Body, Expr, ExprKind, For, Piece, Span, SyntaxError,
};
use crate::model::Value;

pub fn parse(text: &str, file: u32) -> Result<Body, SyntaxError> {
    let (body, parsed) = super::leniency::parse(text)?;
    Ok(Lowering {
        text,
        parsed: &parsed,
        file,
        fixed: None,
    }
    .body(&body))
}

/// An expression that is written inside a string at `span`.
pub fn embedded_expression(text: &str, span: Span) -> Option<Expr> {
    Some(Lowering::within(text, span).expr(&hcl_edit::parser::parse_expr(text).ok()?))
}

/// The template that a JSON string at `span` holds.
pub fn embedded_template(text: &str, span: Span) -> ExprKind {
    match hcl_edit::parser::parse_template(text) {
        Ok(template) => Lowering::within(text, span).template(&template),
        Err(_) => ExprKind::Opaque(Vec::new()),
    }
}

struct Lowering<'t> {
    text: &'t str,
    /// What the parser was given, which can differ from `text` in a few bytes.
    parsed: &'t str,
    file: u32,
    /// The one position to give everything, when `text` is not the file's own.
    fixed: Option<usize>,
}

impl<'t> Lowering<'t> {
    fn within(text: &'t str, span: Span) -> Lowering<'t> {
        Lowering {
            text,
            parsed: text,
            file: span.file,
            fixed: Some(span.start),
        }
    }

    fn span(&self, range: Option<Range<usize>>) -> Span {
        let range = self.fixed.map(|at| at..at).or(range).unwrap_or_default();
        Span {
            file: self.file,
            start: range.start,
            end: range.end,
        }
    }

    fn written(&self, range: Option<Range<usize>>) -> &'t str {
        range
            .and_then(|range| self.text.get(range))
            .unwrap_or_default()
    }

    fn body(&self, body: &structure::Body) -> Body {
        let mut lowered = Body::default();
        for structure in body.iter() {
            match structure {
                Structure::Attribute(attribute) => lowered.attributes.push(Attribute {
                    name: attribute.key.as_str().to_owned(),
                    key: self.span(attribute.key.span()),
                    value: self.expr(&attribute.value),
                }),
                Structure::Block(block) => lowered.blocks.push(self.block(block)),
            }
        }
        lowered
    }

    fn block(&self, block: &structure::Block) -> Block {
        let span = self.span(block.span());
        let header = self
            .span(
                block
                    .labels
                    .last()
                    .map_or(block.ident.span(), |label| label.span()),
            )
            .end;
        let open = header + self.text[header..].find('{').unwrap_or(0);
        Block {
            kind: block.ident.as_str().to_owned(),
            labels: block
                .labels
                .iter()
                .map(|label| label.as_str().to_owned())
                .collect(),
            span,
            braces: Span {
                start: open,
                ..span
            },
            body: self.body(&block.body),
        }
    }

    fn expr(&self, expression: &Expression) -> Expr {
        let span = self.span(expression.span());
        let kind = match expression {
            Expression::Parenthesis(inner) => {
                return Expr {
                    outer: span,
                    ..self.expr(inner.inner())
                };
            }
            Expression::Null(_) => ExprKind::Literal(Value::Null),
            Expression::Bool(flag) => ExprKind::Literal(Value::Bool(*flag.value())),
            Expression::Number(number) => {
                // The parser rounds; the text does not.
                let digits = self.written(expression.span());
                let exact = !digits.is_empty()
                    && digits
                        .bytes()
                        .all(|byte| byte.is_ascii_digit() || b"-.".contains(&byte));
                let digits = if digits.contains('.') {
                    digits.trim_end_matches('0').trim_end_matches('.')
                } else {
                    digits
                };
                ExprKind::Literal(Value::Number(
                    if exact {
                        digits.to_owned()
                    } else {
                        number.value().to_string()
                    }
                    .into(),
                ))
            }
            Expression::String(text) => ExprKind::Literal(Value::string(text.value().clone())),
            Expression::Array(items) => {
                ExprKind::List(items.iter().map(|item| self.expr(item)).collect())
            }
            Expression::Object(items) => ExprKind::Object(
                items
                    .iter()
                    .map(|(key, value)| (self.key(key), self.expr(value.expr())))
                    .collect(),
            ),
            Expression::StringTemplate(template) => self.template(template),
            Expression::HeredocTemplate(heredoc) => match self.template(&heredoc.template) {
                kind if self.text.get(span.range()) == self.parsed.get(span.range()) => kind,
                kind => ExprKind::Opaque(vec![Expr::new(self.span(None), kind)]),
            },
            Expression::Variable(name) => ExprKind::Variable(name.as_str().to_owned()),
            Expression::Conditional(parts) => ExprKind::Conditional(Box::new(
                [&parts.cond_expr, &parts.true_expr, &parts.false_expr].map(|part| self.expr(part)),
            )),
            Expression::FuncCall(call) => {
                let arguments = call
                    .args
                    .iter()
                    .map(|argument| self.expr(argument))
                    .collect();
                let plain = !call.name.is_namespaced() && !call.args.expand_final();
                if plain {
                    ExprKind::Call(call.name.name.as_str().to_owned(), arguments)
                } else {
                    ExprKind::Opaque(arguments)
                }
            }
            Expression::Traversal(traversal) => {
                let accesses = traversal
                    .operators
                    .iter()
                    .map(|operator| self.access(operator.value(), span));
                ExprKind::Traversal(Box::new(self.expr(&traversal.expr)), accesses.collect())
            }
            Expression::UnaryOp(unary) => {
                ExprKind::Unary(*unary.operator.value(), Box::new(self.expr(&unary.expr)))
            }
            Expression::BinaryOp(binary) => {
                let operands = [self.expr(&binary.lhs_expr), self.expr(&binary.rhs_expr)];
                let span = operands[0].outer.through(operands[1].outer);
                return Expr::new(
                    span,
                    ExprKind::Binary(*binary.operator.value(), Box::new(operands)),
                );
            }
            Expression::ForExpr(parts) => ExprKind::For(Box::new(For {
                key_name: parts
                    .intro
                    .key_var
                    .as_ref()
                    .map(|name| name.as_str().to_owned()),
                value_name: parts.intro.value_var.as_str().to_owned(),
                collection: self.expr(&parts.intro.collection_expr),
                key: parts.key_expr.as_ref().map(|key| self.expr(key)),
                value: self.expr(&parts.value_expr),
                condition: parts
                    .cond
                    .as_ref()
                    .map(|condition| self.expr(&condition.expr)),
                groups: parts.grouping,
            })),
        };
        Expr::new(span, kind)
    }

    fn key(&self, key: &ObjectKey) -> Expr {
        let written = self.written(key.span());
        let name = match key {
            ObjectKey::Ident(_) => written,
            ObjectKey::Expression(Expression::String(_)) if !written.contains(['\\', '$', '%']) => {
                written.trim_matches('"')
            }
            ObjectKey::Expression(expression) => return self.expr(expression),
        };
        Expr::new(
            self.span(key.span()),
            ExprKind::Literal(Value::string(name.to_owned())),
        )
    }

    fn access(&self, operator: &TraversalOperator, near: Span) -> Access {
        match operator {
            TraversalOperator::GetAttr(name) => Access::Name(name.as_str().to_owned()),
            TraversalOperator::Index(index) => Access::Index(self.expr(index)),
            TraversalOperator::LegacyIndex(index) => {
                let digits = Value::Number(index.value().to_string().into());
                Access::Index(Expr::new(
                    Span {
                        end: near.start,
                        ..near
                    },
                    ExprKind::Literal(digits),
                ))
            }
            TraversalOperator::AttrSplat(_) | TraversalOperator::FullSplat(_) => Access::Splat,
        }
    }

    fn template(&self, template: &Template) -> ExprKind {
        let mut pieces = Vec::new();
        let mut followed = true;
        for element in template.iter() {
            match element {
                Element::Literal(text) => pieces.push(Piece::Text(text.value().clone())),
                Element::Interpolation(hole) => {
                    followed &= hole.strip == Strip::None;
                    pieces.push(Piece::Hole(self.expr(&hole.expr)));
                }
                Element::Directive(directive) => {
                    followed = false;
                    pieces.extend(self.directive(directive).into_iter().map(Piece::Hole));
                }
            }
        }
        match &pieces[..] {
            [] => ExprKind::Literal(Value::string("")),
            [Piece::Text(text)] if followed => ExprKind::Literal(Value::string(text.clone())),
            _ if followed => ExprKind::Template(pieces),
            _ => ExprKind::Opaque(vec![Expr::new(self.span(None), ExprKind::Template(pieces))]),
        }
    }

    fn directive(&self, directive: &Directive) -> Vec<Expr> {
        let (head, templates) = match directive {
            Directive::If(parts) => {
                let otherwise = parts.else_expr.as_ref().map(|part| &part.template);
                (
                    &parts.if_expr.cond_expr,
                    [Some(&parts.if_expr.template), otherwise],
                )
            }
            Directive::For(parts) => (
                &parts.for_expr.collection_expr,
                [Some(&parts.for_expr.template), None],
            ),
        };
        let bodies = templates
            .into_iter()
            .flatten()
            .map(|template| Expr::new(self.span(None), self.template(template)));
        bodies.chain([self.expr(head)]).collect()
    }
}
