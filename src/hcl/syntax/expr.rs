//! Expressions.

use super::span::Span;
use crate::model::Value;

#[derive(Clone, Debug)]
pub struct Expr {
    pub span: Span,
    /// The span with any parentheses around it. In YAML, with its anchor and tag.
    pub outer: Span,
    pub kind: ExprKind,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// A scalar, or a template of text alone. A number is spelled as a plan would: `1.50e2` is
    /// `150`.
    Literal(Value<'static>),
    List(Vec<Expr>),
    /// Keys and values. A bare name as a key is a literal string. Of equal keys, the last counts.
    Object(Vec<(Expr, Expr)>),
    /// A string with interpolations or directives. Escapes, strip markers and a heredoc's
    /// indentation are already applied.
    Template(Vec<Piece>),
    /// `"${x}"`, with nothing around it, is `x` itself and need not be a string.
    Interpolation(Box<Expr>),
    /// A name alone, such as the `var` of `var.size`.
    Variable(String),
    Traversal(Box<Expr>, Vec<Access>),
    /// A function's whole name, as in `provider::aws::arn_parse`, and its arguments.
    Call(String, Vec<Expr>),
    /// `f(a, b...)`: each element of the last argument is an argument of its own.
    ExpandedCall(String, Vec<Expr>),
    /// The condition, the result if it holds, and the result if not.
    Conditional(Box<[Expr; 3]>),
    Unary(UnaryOperator, Box<Expr>),
    Binary(BinaryOperator, Box<[Expr; 2]>),
    For(Box<For>),
    /// A value that cannot be worked out, and the expressions that it depends on.
    Opaque(Vec<Expr>),
    /// Text that does not parse, and all in it that looks like a reference. Its value may be
    /// anything.
    Unreadable(Vec<Expr>),
    /// All that a plan's `configuration` keeps of an expression: what it refers to.
    References(Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    Neg,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    Or,
    And,
    Eq,
    NotEq,
    Less,
    LessEq,
    Greater,
    GreaterEq,
    Plus,
    Minus,
    Mul,
    Div,
    Mod,
}

/// One part of a template.
#[derive(Clone, Debug)]
pub enum Piece {
    Text(String),
    /// An interpolation: `${…}`.
    Hole(Expr),
    If(Box<IfDirective>),
    For(Box<ForDirective>),
}

/// `%{ if condition }then%{ else }otherwise%{ endif }`
#[derive(Clone, Debug)]
pub struct IfDirective {
    pub condition: Expr,
    pub then: Vec<Piece>,
    pub otherwise: Vec<Piece>,
}

/// `%{ for key_name, value_name in collection }body%{ endfor }`
#[derive(Clone, Debug)]
pub struct ForDirective {
    pub key_name: Option<String>,
    pub value_name: String,
    pub collection: Expr,
    pub body: Vec<Piece>,
}

impl Piece {
    /// The expressions in it, at any depth of directives, in the order of the text.
    pub fn expressions(&self) -> Vec<&Expr> {
        match self {
            Piece::Text(_) => Vec::new(),
            Piece::Hole(hole) => vec![hole],
            Piece::If(directive) => {
                let branches = directive.then.iter().chain(&directive.otherwise);
                let mut all = vec![&directive.condition];
                all.extend(branches.flat_map(Piece::expressions));
                all
            }
            Piece::For(directive) => {
                let mut all = vec![&directive.collection];
                all.extend(directive.body.iter().flat_map(Piece::expressions));
                all
            }
        }
    }
}

/// One step of a traversal.
#[derive(Clone, Debug)]
pub enum Access {
    Name(String),
    /// `[key]`, or the older `.0`.
    Index(Expr),
    /// `[*]`: all the accesses after it apply to each element.
    Splat,
    /// `.*`: only this many of the accesses after it apply to each element, and the rest to the
    /// list of results. It is 1 in `a.*.b[0]`, which is the first of all the `b`s.
    AttributeSplat(usize),
}

/// `[for key_name, value_name in collection : value if condition]`, or with braces and
/// `key => value`.
#[derive(Clone, Debug)]
pub struct For {
    pub key_name: Option<String>,
    pub value_name: String,
    pub collection: Expr,
    pub key: Option<Expr>,
    pub value: Expr,
    pub condition: Option<Expr>,
    /// Whether `...` follows the value, which gathers the values of one key in a list.
    pub groups: bool,
}

impl Expr {
    pub fn new(span: Span, kind: ExprKind) -> Expr {
        Expr {
            span,
            outer: span,
            kind,
        }
    }

    pub fn literal(&self) -> Option<&Value<'static>> {
        match &self.kind {
            ExprKind::Literal(value) => Some(value),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        self.literal()?.as_str()
    }

    /// The value of an object's member with this literal key.
    pub fn member(&self, name: &str) -> Option<&Expr> {
        let ExprKind::Object(items) = &self.kind else {
            return None;
        };
        items
            .iter()
            .rev()
            .find(|(key, _)| key.as_str() == Some(name))
            .map(|(_, value)| value)
    }

    /// The expressions directly inside it.
    pub fn children(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Literal(_) | ExprKind::Variable(_) => Vec::new(),
            ExprKind::List(items)
            | ExprKind::Call(_, items)
            | ExprKind::ExpandedCall(_, items)
            | ExprKind::Opaque(items)
            | ExprKind::Unreadable(items)
            | ExprKind::References(items) => items.iter().collect(),

            ExprKind::Object(items) => items.iter().flat_map(|(key, value)| [key, value]).collect(),
            ExprKind::Template(pieces) => pieces.iter().flat_map(Piece::expressions).collect(),
            ExprKind::Traversal(base, accesses) => {
                let indexes = accesses.iter().filter_map(|access| match access {
                    Access::Index(index) => Some(index),
                    _ => None,
                });
                indexes.chain([&**base]).collect()
            }

            ExprKind::Conditional(parts) => parts.iter().collect(),
            ExprKind::Binary(_, operands) => operands.iter().collect(),
            ExprKind::Unary(_, operand) | ExprKind::Interpolation(operand) => vec![operand],
            ExprKind::For(parts) => [&parts.collection, &parts.value]
                .into_iter()
                .chain(&parts.key)
                .chain(&parts.condition)
                .collect(),
        }
    }

    /// Its value, if it is made of literals alone.
    pub fn constant(&self) -> Option<Value<'static>> {
        match &self.kind {
            ExprKind::List(items) => items
                .iter()
                .map(Expr::constant)
                .collect::<Option<_>>()
                .map(Value::List),
            ExprKind::Object(items) => {
                let members = items
                    .iter()
                    .map(|(key, value)| Some((key.as_str()?.to_owned().into(), value.constant()?)));
                members.collect::<Option<_>>().map(Value::map)
            }
            _ => self.literal().cloned(),
        }
    }

    /// Whether it refers to nothing.
    pub fn is_constant(&self) -> bool {
        !matches!(self.kind, ExprKind::Variable(_) | ExprKind::Unreadable(..))
            && self.children().into_iter().all(Expr::is_constant)
    }
}
