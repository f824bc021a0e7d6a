//! Blocks and arguments.

use super::expr::{Expr, ExprKind};
use super::span::Span;
use crate::model::Value;

#[derive(Clone, Debug, Default)]
pub struct Body {
    pub attributes: Vec<Attribute>,
    pub blocks: Vec<Block>,
}

impl Body {
    /// The value of the argument of this name.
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
    /// The attribute that it adds an element to: `rule`, for both `rule {…}` and
    /// `dynamic "rule" {…}`.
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

    /// Whether a variable or output is marked `sensitive`. Anything but a plain `false` counts, so
    /// that a flag which cannot be read leaks nothing.
    pub fn is_sensitive(&self) -> bool {
        let flag = self.body.get("sensitive");
        flag.is_some_and(|flag| flag.literal().and_then(Value::scalar) != Some("false"))
    }

    /// An argument of its `lifecycle` block.
    pub fn lifecycle(&self, argument: &str) -> Option<&Expr> {
        self.body
            .blocks_named("lifecycle")
            .find_map(|lifecycle| lifecycle.body.get(argument))
    }

    /// Its `count` or `for_each`.
    pub fn repetition(&self) -> Option<&Expr> {
        self.body.get("count").or(self.body.get("for_each"))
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
