//! Arguments and blocks.

use rustc_hash::FxHashSet;

use super::lexer::{Delimiters, Token, TokenKind};
use super::parser::{Mistake, Newlines, Parsed, Parser};
use crate::hcl::syntax::{Attribute, Block, Body, Expr};

const EXPECTED_ITEM: &str = "expected an argument or a block";

impl Parser<'_> {
    /// Reads items until a token of this kind is next.
    pub fn body(&mut self, end: TokenKind) -> Parsed<Body> {
        let mut body = Body::default();
        let mut argument_names = FxHashSet::default();

        while self.peek().kind != end {
            if self.peek().kind == TokenKind::Newline {
                self.advance();
                continue;
            }

            let name = self.expect_kind(TokenKind::Name, EXPECTED_ITEM)?;
            if !self.take("=") {
                body.blocks.push(self.block(name)?);
                continue;
            }

            if !argument_names.insert(self.written(name)) {
                return Err(Mistake {
                    offset: name.start,
                    cause: "this argument is already set",
                });
            }
            let value = self.value_or_unreadable()?;
            body.attributes.push(self.attribute(name, value));
        }
        Ok(body)
    }

    fn attribute(&self, name: Token, value: Expr) -> Attribute {
        Attribute {
            name: self.written(name).to_owned(),
            key: self.span(name, name),
            value,
        }
    }

    fn value_or_unreadable(&mut self) -> Parsed<Expr> {
        let first = self.next;
        let depth = self.depth;

        let value = self.expression().and_then(|value| {
            self.expect_line_end("an argument must end its line")?;
            Ok(value)
        });
        self.depth = depth;
        value.or_else(|mistake| self.pass_over(first, mistake))
    }

    fn expect_line_end(&mut self, cause: &'static str) -> Parsed<()> {
        match self.peek().kind {
            TokenKind::Newline | TokenKind::End => Ok(()),
            _ => Err(self.unexpected(cause)),
        }
    }

    fn block(&mut self, kind: Token) -> Parsed<Block> {
        let labels = self.labels()?;

        self.descend()?;
        let (body, braces) = self.enclosed(Delimiters::Braces, Self::block_body)?;
        self.depth -= 1;
        self.expect_line_end("a block must end its line")?;

        Ok(Block {
            kind: self.written(kind).to_owned(),
            labels,
            span: self.span(kind, kind).through(braces),
            braces,
            body,
        })
    }

    fn labels(&mut self) -> Parsed<Vec<String>> {
        let mut labels = Vec::new();
        loop {
            match self.peek().kind {
                TokenKind::Open(Delimiters::Braces) => return Ok(labels),
                TokenKind::Name => labels.push(self.name()?.to_owned()),
                TokenKind::Open(Delimiters::Quotes) => labels.push(self.quoted_label()?),
                _ if labels.is_empty() => {
                    return Err(self.unexpected("expected = for an argument, or { for a block"));
                }
                _ => return Err(self.unexpected("expected { after the block's labels")),
            }
        }
    }

    fn quoted_label(&mut self) -> Parsed<String> {
        let offset = self.peek().start;
        let label = self.string(Delimiters::Quotes)?;
        match label.as_str() {
            Some(text) => Ok(text.to_owned()),
            None => Err(Mistake {
                offset,
                cause: "a label cannot hold ${ or %{",
            }),
        }
    }

    fn block_body(&mut self) -> Parsed<Body> {
        self.newlines = Newlines::EndItems;
        if self.peek().kind != TokenKind::Name {
            if !self.sees_close(Delimiters::Braces) {
                self.expect_line_end(EXPECTED_ITEM)?;
            }
            return self.body(TokenKind::Close(Delimiters::Braces));
        }

        const ONE_ARGUMENT: &str =
            "a block on one line holds one argument, and closes on that line";
        let name = self.advance();
        self.expect("=", ONE_ARGUMENT)?;
        let value = self.expression()?;
        if !self.sees_close(Delimiters::Braces) {
            return Err(self.unexpected(ONE_ARGUMENT));
        }
        Ok(Body {
            attributes: vec![self.attribute(name, value)],
            blocks: Vec::new(),
        })
    }
}
