//! Passing over the value of an argument that does not parse, when its end is certain.

use super::lexer::{Delimiters, TokenKind};
use super::parser::{Mistake, Parsed, Parser};
use crate::hcl::syntax::{Access, Expr, ExprKind};

/// The most values that are passed over. A file with more is not worth reading on.
const MOST_UNREADABLE: usize = 20;

impl Parser<'_> {
    /// An `Unreadable` for the value that starts at the token `first`, or else the mistake again.
    pub fn pass_over(&mut self, first: usize, mistake: Mistake) -> Parsed<Expr> {
        let end = self.end_of_value(first).ok_or(mistake)?;
        if end == first || self.unreadable.len() == MOST_UNREADABLE {
            return Err(mistake);
        }

        self.unreadable.push(self.error(mistake));
        self.next = end;

        let span = self.span(self.tokens[first], self.tokens[end - 1]);
        Ok(Expr::new(
            span,
            ExprKind::Unreadable(self.references(first, end)),
        ))
    }

    /// The index of the token that ends the value: the first line end outside all brackets.
    ///
    /// There is none if the brackets do not pair up, or if what they hold looks like an argument or
    /// a block, which would be lost.
    fn end_of_value(&self, first: usize) -> Option<usize> {
        let mut open = Vec::new();

        for (index, token) in self.tokens.iter().enumerate().skip(first) {
            match token.kind {
                TokenKind::Newline | TokenKind::End if open.is_empty() => return Some(index),
                TokenKind::Open(Delimiters::Braces) if self.ends_block_header(index - 1) => {
                    return None;
                }
                TokenKind::Open(pair) => open.push(pair),
                TokenKind::Close(pair) if open.pop() != Some(pair) => return None,
                TokenKind::Symbol
                    if self.written(*token) == "=" && open.last() != Some(&Delimiters::Braces) =>
                {
                    return None;
                }
                TokenKind::Invalid(_) if self.written(*token).contains('\n') => return None,
                _ => {}
            }
        }
        None
    }

    fn ends_block_header(&self, index: usize) -> bool {
        let token = self.tokens[index];
        match token.kind {
            TokenKind::Name => !["in", "if"].contains(&self.written(token)),
            kind => kind == TokenKind::Close(Delimiters::Quotes),
        }
    }

    /// Each run of names and dots among these tokens, such as `var.tags`.
    pub fn references(&self, first: usize, end: usize) -> Vec<Expr> {
        let mut references = Vec::new();
        let mut rest = &self.tokens[first..end];

        while let [root, after @ ..] = rest {
            rest = after;
            if root.kind != TokenKind::Name {
                continue;
            }

            let mut names = Vec::new();
            let mut last = root;
            while let [dot, name, after @ ..] = rest
                && self.written(*dot) == "."
                && name.kind == TokenKind::Name
            {
                names.push(Access::Name(self.written(*name).to_owned()));
                last = name;
                rest = after;
            }

            if !names.is_empty() {
                let variable = ExprKind::Variable(self.written(*root).to_owned());
                let base = Box::new(Expr::new(self.span(*root, *root), variable));
                let span = self.span(*root, *last);
                references.push(Expr::new(span, ExprKind::Traversal(base, names)));
            }
        }
        references
    }
}
