//! One syntax tree for native HCL, JSON, data files and the plan's own `configuration`.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

use crate::model::Value;

/// The most levels of blocks, brackets and operators. It is also the limit of the JSON reader.
pub const NESTING_LIMIT: usize = 200;
pub const TOO_DEEP: &str = "this nests more than 200 levels deep";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Native,
    Json,
    /// A file that the code reads, which holds one value.
    Data(DataFormat),
}

/// Named for how the code reads the file, whatever its name ends in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DataFormat {
    /// `jsondecode(file(…))`
    Json,
    /// `yamldecode(file(…))`
    Yaml,
    /// `templatefile(…)`
    Template,
    /// `file(…)`
    Text,
}

/// Whose file it is, which decides whether it may be edited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ownership {
    Own,
    /// A local module outside the stack's folder, which other stacks may use.
    Shared,
    Downloaded,
    Generated,
}

#[derive(Clone, Debug)]
pub struct File {
    pub path: PathBuf,
    /// Relative to the stack's folder.
    pub name: String,
    pub text: String,
    pub has_bom: bool,
    pub is_tfvars: bool,
    pub dialect: Dialect,
    pub ownership: Ownership,
    pub line_ends: OnceLock<Vec<usize>>,
}

impl File {
    /// The line that holds this byte, from 1.
    pub fn line(&self, offset: usize) -> usize {
        let ends = self
            .line_ends
            .get_or_init(|| memchr::memchr_iter(b'\n', self.text.as_bytes()).collect());
        ends.partition_point(|&end| end < offset) + 1
    }

    pub fn place(&self, offset: usize) -> String {
        format!("{}:{}", self.name, self.line(offset))
    }
}

/// The line around a byte, without its line end.
pub fn line_around(text: &str, offset: usize) -> Range<usize> {
    let start = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
    let end = text[offset..]
        .find('\n')
        .map_or(text.len(), |newline| offset + newline);
    start..start + text[start..end].trim_end_matches('\r').len()
}

/// Where the comment on a line of native HCL starts.
pub fn comment_start(line: &str) -> Option<usize> {
    let (mut quoted, mut escaped) = (false, false);
    line.char_indices().find_map(|(index, letter)| {
        quoted ^= letter == '"' && !escaped;
        escaped = letter == '\\' && !escaped;
        (!quoted
            && ["#", "//", "/*"]
                .iter()
                .any(|opener| line[index..].starts_with(opener)))
        .then_some(index)
    })
}

/// A range of a file. An empty one only says roughly where, as inside a JSON string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: u32,
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub const NOWHERE: Span = Span {
        file: u32::MAX,
        start: 0,
        end: 0,
    };

    pub fn of(file: u32, range: Range<usize>) -> Span {
        Span {
            file,
            start: range.start,
            end: range.end,
        }
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    pub fn is_exact(self) -> bool {
        self.start < self.end
    }

    pub fn holds(self, inner: Span) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }

    pub fn through(self, last: Span) -> Span {
        Span {
            end: last.end,
            ..self
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Body {
    pub attributes: Vec<Attribute>,
    pub blocks: Vec<Block>,
}

impl Body {
    pub fn get(&self, name: &str) -> Option<&Expr> {
        self.attributes
            .iter()
            .find(|attribute| attribute.name == name)
            .map(|attribute| &attribute.value)
    }

    pub fn blocks_named<'b>(&'b self, kind: &'b str) -> impl Iterator<Item = &'b Block> {
        self.blocks.iter().filter(move |block| block.kind == kind)
    }
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: String,
    pub key: Span,
    pub value: Expr,
}

impl Attribute {
    pub fn span(&self) -> Span {
        self.key.through(self.value.outer)
    }
}

#[derive(Clone, Debug)]
pub struct Block {
    pub kind: String,
    pub labels: Vec<String>,
    pub span: Span,
    /// From the opening brace to the closing one.
    pub braces: Span,
    pub body: Body,
}

impl Block {
    /// The name of the attribute that it adds an element to.
    pub fn fills(&self) -> &str {
        match self.labels.first() {
            Some(label) if self.kind == "dynamic" => label,
            _ => &self.kind,
        }
    }

    /// The CDKTF construct that generated it.
    pub fn construct(&self) -> Option<&str> {
        self.body
            .get("//")?
            .member("metadata")?
            .member("path")?
            .as_str()
    }

    /// Anything but a plain `false` counts, so that a flag which cannot be read leaks nothing.
    pub fn is_sensitive(&self) -> bool {
        let flag = self.body.get("sensitive");
        flag.is_some_and(|flag| flag.literal().and_then(Value::scalar) != Some("false"))
    }

    pub fn lifecycle(&self, argument: &str) -> Option<&Expr> {
        self.body
            .blocks_named("lifecycle")
            .find_map(|lifecycle| lifecycle.body.get(argument))
    }

    /// The name by which the content of a `dynamic` block refers to the current element.
    pub fn iterator(&self) -> &str {
        match self.body.get("iterator").map(|iterator| &iterator.kind) {
            Some(ExprKind::Variable(name)) => name,
            Some(ExprKind::Literal(Value::String(name))) => name,
            _ => self.fills(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub span: Span,
    /// With any parentheses around it.
    pub outer: Span,
    pub kind: ExprKind,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// A template of text alone is one too. A number is spelled as a plan would: `1.50e2` is `150`.
    Literal(Value<'static>),
    List(Vec<Expr>),
    /// A bare name as a key is a literal string. Of equal keys, the last counts.
    Object(Vec<(Expr, Expr)>),
    /// Always a string. Escapes, strip markers and a heredoc's indentation are already applied.
    Template(Vec<Piece>),
    /// `"${x}"`, with nothing around it, is `x` itself and need not be a string.
    Interpolation(Box<Expr>),
    Variable(String),
    Traversal(Box<Expr>, Vec<Access>),
    /// The name is in full, as in `provider::aws::arn_parse`.
    Call(String, Vec<Expr>),
    /// `f(a, b...)`: each element of the last argument is an argument of its own.
    ExpandedCall(String, Vec<Expr>),
    Conditional(Box<[Expr; 3]>),
    Unary(UnaryOperator, Box<Expr>),
    Binary(BinaryOperator, Box<[Expr; 2]>),
    For(Box<For>),
    /// Something that is not followed, made from these.
    Opaque(Vec<Expr>),
    /// Text that does not parse, and all in it that looks like a reference. Its value may be anything.
    Unreadable(Box<SyntaxError>, Vec<Expr>),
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

#[derive(Clone, Debug)]
pub enum Piece {
    Text(String),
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
    pub fn is_directive(&self) -> bool {
        matches!(self, Piece::If(_) | Piece::For(_))
    }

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

#[derive(Clone, Debug)]
pub struct For {
    pub key_name: Option<String>,
    pub value_name: String,
    pub collection: Expr,
    pub key: Option<Expr>,
    pub value: Expr,
    pub condition: Option<Expr>,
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

    pub fn children(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Literal(_) | ExprKind::Variable(_) => Vec::new(),
            ExprKind::List(items)
            | ExprKind::Call(_, items)
            | ExprKind::ExpandedCall(_, items)
            | ExprKind::Opaque(items)
            | ExprKind::Unreadable(_, items)
            | ExprKind::References(items) => items.iter().collect(),
            ExprKind::Object(items) => items.iter().flat_map(|(key, value)| [key, value]).collect(),
            ExprKind::Template(pieces) => pieces.iter().flat_map(Piece::expressions).collect(),
            ExprKind::Traversal(base, accesses) => {
                let indexes = accesses.iter().filter_map(|access| {
                    if let Access::Index(index) = access {
                        Some(index)
                    } else {
                        None
                    }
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

#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub line: usize,
    pub column: usize,
    pub cause: String,
}

impl SyntaxError {
    pub fn in_file(&self, name: &str) -> String {
        format!(
            "{name}:{}:{}: cannot parse: {}",
            self.line, self.column, self.cause
        )
    }

    pub fn at(text: &str, offset: usize, cause: impl Into<String>) -> SyntaxError {
        let before = &text[..text.floor_char_boundary(offset)];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        SyntaxError {
            line: before.matches('\n').count() + 1,
            column: before[line_start..].chars().count() + 1,
            cause: cause.into(),
        }
    }
}
