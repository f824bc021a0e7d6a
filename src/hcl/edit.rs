//! Edits as data. They hold values, not text, until the place's layout is known.

use super::syntax::{Attribute, Block, Expr, ExprKind, Span};
use crate::model::Value;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Edit {
    /// Replaces an expression with a value.
    ///
    /// In YAML, an alias's `span` is that of its anchor, and its `outer` is the alias alone. In a
    /// template file, the span may be any stretch of its text.
    Set { span: Span, value: Value<'static> },
    /// Replaces a span with source text. In code that is indented from the line that the span
    /// starts on, unless it is `verbatim`.
    Rewrite {
        span: Span,
        text: String,
        verbatim: bool,
    },
    /// Wraps a map in `merge`, to add to it or override it.
    Merge { span: Span, members: Value<'static> },
    /// Adds an item to the [`Container`] at `into`.
    Insert { into: Span, at: Anchor, item: Item },
    /// Takes the item that holds the span `item` out of the [`Container`] at `from`.
    Remove { from: Span, item: Span },
}

impl Edit {
    /// The span of what it replaces, or of the container that it changes.
    pub fn span(&self) -> Span {
        let (Edit::Set { span, .. }
        | Edit::Rewrite { span, .. }
        | Edit::Merge { span, .. }
        | Edit::Insert { into: span, .. }
        | Edit::Remove { from: span, .. }) = self;
        *span
    }
}

/// Where among a container's items a new one goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Anchor {
    /// After the leading arguments for an argument, and last for anything else.
    Usual,
    /// Next to the item that holds this span.
    Before(Span),
    After(Span),
}

/// Something new for a container.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    /// An argument of a block, or a member of an object.
    Member(String, Value<'static>),
    Element(Value<'static>),
    /// A block's kind and its body.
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

/// A block's body, an object or a list: something with items between brackets.
#[derive(Clone, Debug)]
pub struct Container {
    pub brackets: Brackets,
    pub span: Span,
    /// The span of each item, in the order of the file.
    pub items: Vec<Span>,
    /// How many of the first items are arguments.
    pub leading_arguments: usize,
}

impl Container {
    pub fn of_block(block: &Block) -> Container {
        let mut arguments: Vec<Span> = block.body.attributes.iter().map(Attribute::span).collect();
        let mut blocks: Vec<Span> = block.body.blocks.iter().map(|nested| nested.span).collect();

        // Override files add items that are not between these braces.
        arguments.retain(|argument| block.braces.holds(*argument));
        blocks.retain(|nested| block.braces.holds(*nested));

        let first_block = blocks.first().map_or(usize::MAX, |first| first.start);
        let leading_arguments = arguments
            .iter()
            .filter(|argument| argument.start < first_block)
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
        let (brackets, items) = match &expr.kind {
            ExprKind::List(elements) => {
                let spans = elements.iter().map(|element| element.outer);
                (Brackets::List, spans.collect())
            }
            ExprKind::Object(members) => (Brackets::Object, written_members(members, expr.span)),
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
        let after = self.items.partition_point(|item| item.start <= span.start);
        let position = after.checked_sub(1)?;
        self.items[position].holds(span).then_some(position)
    }

    /// The position of the member with this key. One that YAML's `<<` brought in has none.
    pub fn position_of_key(&self, key: &Expr) -> Option<usize> {
        self.items
            .binary_search_by_key(&key.outer.start, |item| item.start)
            .ok()
    }
}

/// The spans of an object's members, but for those that YAML's `<<` brought in, which are written
/// somewhere above.
fn written_members(members: &[(Expr, Expr)], object: Span) -> Vec<Span> {
    let mut items = Vec::new();
    let mut end = object.start;

    for (key, value) in members {
        if key.outer.start >= end {
            items.push(key.outer.through(value.outer));
            end = value.outer.end;
        }
    }
    items
}
