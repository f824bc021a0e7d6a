//! One syntax tree for native HCL, JSON, data files and the plan's own `configuration`.

mod body;
mod error;
mod expr;
mod file;
mod span;

pub use body::{Attribute, Block, Body};
pub use error::{NESTING_LIMIT, SyntaxError, TOO_DEEP};
pub use expr::{
    Access, BinaryOperator, Expr, ExprKind, For, ForDirective, IfDirective, Piece, UnaryOperator,
};
pub use file::{
    DataFormat, Dialect, File, Ownership, Syntax, comment_start, line_around, next_line,
    starts_line,
};
pub use span::Span;
