//! Native HCL: a lexer, and a recursive-descent parser that builds the common tree.
//!
//! `parser` has the steps that every rule takes. The rules are in `body`, `expression`,
//! `collection` and `template`, and `recovery` reads on after a value that does not parse.

mod body;
mod collection;
mod expression;
mod lexer;
mod parser;
mod recovery;
mod template;
#[cfg(test)]
mod tests;

use self::lexer::{LexerMode, TokenKind};
use self::parser::{Newlines, Parser, TextSource};
use self::template::TemplateForm;
use crate::hcl::syntax::{Body, Expr, ExprKind, Span, SyntaxError};

/// Parses a file of code. It gives the body, and an error for each `Unreadable` in it.
pub fn body(text: &str, file: u32) -> Result<(Body, Vec<SyntaxError>), SyntaxError> {
    let mut parser = Parser::new(text, LexerMode::Code, TextSource::File(file));
    match parser.body(TokenKind::End) {
        Ok(body) => Ok((body, parser.unreadable)),
        Err(mistake) => {
            // A later mistake is often only an effect of the first.
            let first = parser.unreadable.first().cloned();
            Err(first.unwrap_or_else(|| parser.error(mistake)))
        }
    }
}

/// Parses a file that `templatefile` reads.
pub fn template_file(text: &str, file: u32) -> Result<Expr, SyntaxError> {
    let mut parser = Parser::new(text, LexerMode::Bare, TextSource::File(file));
    match parser.template(TemplateForm::Plain) {
        Ok(kind) => Ok(Expr::new(Span::of(file, 0..text.len()), kind)),
        Err(mistake) => Err(parser.error(mistake)),
    }
}

/// An expression that is written inside a string at `span`.
pub fn embedded_expression(text: &str, span: Span) -> Option<Expr> {
    let mut parser = Parser::new(text, LexerMode::Code, TextSource::String(span));
    parser.newlines = Newlines::Ignored;

    let expr = parser.expression().ok()?;
    (parser.peek().kind == TokenKind::End).then_some(expr)
}

/// The template that a JSON string at `span` holds.
pub fn embedded_template(text: &str, span: Span) -> ExprKind {
    let mut parser = Parser::new(text, LexerMode::Bare, TextSource::String(span));
    match parser.template(TemplateForm::Plain) {
        Ok(kind) => kind,
        Err(_) => ExprKind::Unreadable(parser.references(0, parser.tokens.len())),
    }
}
