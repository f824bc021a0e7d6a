//! Edits as data. They hold values, not text, until the place's layout is known.

use super::syntax::{Block, Expr, ExprKind, Span};
use crate::model::Value;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Edit {
    Set {
        span: Span,
        value: Value<'static>,
    },
    /// The text is indented from the line that the span starts on, unless it is `verbatim`.
    Rewrite {
        span: Span,
        text: String,
        verbatim: bool,
    },
    /// Wraps a map in `merge`, to add to it or override it.
    Merge {
        span: Span,
        members: Value<'static>,
    },
    Insert {
        into: Span,
        at: Anchor,
        item: Item,
    },
    Remove {
        from: Span,
        item: Span,
    },
}

impl Edit {
    pub fn span(&self) -> Span {
        let (Edit::Set { span, .. }
        | Edit::Rewrite { span, .. }
        | Edit::Merge { span, .. }
        | Edit::Insert { into: span, .. }
        | Edit::Remove { from: span, .. }) = self;
        *span
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Anchor {
    /// After the leading arguments for an argument, and last for anything else.
    Usual,
    /// Next to the item that holds this span.
    Before(Span),
    After(Span),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    Member(String, Value<'static>),
    Element(Value<'static>),
    Block(String, Value<'static>),
    /// Source text, and a comment for the end of its line.
    Code(String, Option<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Brackets {
    Body,
    Object,
    List,
}

/// Something with items between brackets.
#[derive(Clone, Debug)]
pub struct Container {
    pub brackets: Brackets,
    pub span: Span,
    /// In the order of the file.
    pub items: Vec<Span>,
    /// How many of the first items are arguments.
    pub leading_arguments: usize,
}

impl Container {
    pub fn of_block(block: &Block) -> Container {
        // Override files add items that are not between these braces.
        let is_inside = |span: &Span| {
            span.file == block.braces.file && block.braces.range().contains(&span.start)
        };
        let arguments: Vec<Span> = block
            .body
            .attributes
            .iter()
            .map(|attribute| attribute.span())
            .filter(is_inside)
            .collect();
        let blocks: Vec<Span> = block
            .body
            .blocks
            .iter()
            .map(|nested| nested.span)
            .filter(is_inside)
            .collect();
        let leading_arguments = arguments
            .iter()
            .filter(|argument| {
                blocks
                    .first()
                    .is_none_or(|first| argument.start < first.start)
            })
            .count();
        let mut items = [arguments, blocks].concat();
        items.sort();
        Container {
            brackets: Brackets::Body,
            span: block.braces,
            items,
            leading_arguments,
        }
    }

    pub fn of_expr(expr: &Expr) -> Option<Container> {
        let (brackets, items): (_, Vec<Span>) = match &expr.kind {
            ExprKind::List(items) => (
                Brackets::List,
                items.iter().map(|item| item.outer).collect(),
            ),
            ExprKind::Object(items) => (
                Brackets::Object,
                items
                    .iter()
                    .map(|(key, value)| key.outer.through(value.outer))
                    .collect(),
            ),
            _ => return None,
        };
        Some(Container {
            brackets,
            span: expr.span,
            leading_arguments: items.len(),
            items,
        })
    }

    /// The position of the item that holds `span`.
    pub fn position_of(&self, span: Span) -> Option<usize> {
        let position = self
            .items
            .partition_point(|item| item.start <= span.start)
            .checked_sub(1)?;
        (span.file == self.span.file && span.end <= self.items[position].end).then_some(position)
    }
}
