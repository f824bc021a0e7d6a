//! What is between brackets or braces: lists, objects and `for` expressions.

use super::lexer::{Delimiters, TokenKind};
use super::parser::{Newlines, Parsed, Parser};
use crate::hcl::literal;
use crate::hcl::syntax::{Expr, ExprKind, For};

/// `key_name, value_name in collection`
pub struct ForHeader {
    pub key_name: Option<String>,
    pub value_name: String,
    pub collection: Expr,
}

impl Parser<'_> {
    pub fn collection(&mut self, pair: Delimiters) -> Parsed<Expr> {
        let (kind, span) = self.enclosed(pair, |parser| {
            if parser.take("for") {
                parser.for_expression(pair)
            } else if pair == Delimiters::Braces {
                parser.members()
            } else {
                parser.comma_separated(pair).map(ExprKind::List)
            }
        })?;
        Ok(Expr::new(span, kind))
    }

    pub fn comma_separated(&mut self, pair: Delimiters) -> Parsed<Vec<Expr>> {
        let mut items = Vec::new();
        while !self.sees_close(pair) {
            items.push(self.expression()?);
            if !self.take(",") {
                break;
            }
        }
        Ok(items)
    }

    fn members(&mut self) -> Parsed<ExprKind> {
        self.newlines = Newlines::EndItems;
        let mut members = Vec::new();

        while !self.sees_close(Delimiters::Braces) {
            if self.peek().kind == TokenKind::Newline {
                self.advance();
                continue;
            }

            let key = self.key()?;
            if !self.take(":") {
                self.expect("=", "expected = after the key")?;
            }
            members.push((key, self.expression()?));

            if !self.take(",") && self.peek().kind != TokenKind::Newline {
                break;
            }
        }
        Ok(ExprKind::Object(members))
    }

    /// Reads an object's key. A name alone stands for itself, even `null`.
    fn key(&mut self) -> Parsed<Expr> {
        let first = self.peek();
        let after_first = self.next + 1;

        let mut key = self.expression()?;
        if first.kind == TokenKind::Name && self.next == after_first {
            key.kind = ExprKind::Literal(literal::string(self.written(first).to_owned()));
        }
        Ok(key)
    }

    pub fn for_header(&mut self) -> Parsed<ForHeader> {
        let mut key_name = None;
        let mut value_name = self.name()?.to_owned();
        if self.take(",") {
            key_name = Some(value_name);
            value_name = self.name()?.to_owned();
        }

        self.expect("in", "expected in after the names of a for")?;
        Ok(ForHeader {
            key_name,
            value_name,
            collection: self.expression()?,
        })
    }

    fn for_expression(&mut self, pair: Delimiters) -> Parsed<ExprKind> {
        let header = self.for_header()?;
        self.expect(":", "expected : after the collection of a for")?;

        let mut key = None;
        if pair == Delimiters::Braces {
            key = Some(self.expression()?);
            self.expect("=>", "expected => between the key and the value")?;
        }
        let value = self.expression()?;
        let groups = key.is_some() && self.take("...");
        let condition = if self.take("if") {
            Some(self.expression()?)
        } else {
            None
        };

        Ok(ExprKind::For(Box::new(For {
            key_name: header.key_name,
            value_name: header.value_name,
            collection: header.collection,
            key,
            value,
            condition,
            groups,
        })))
    }
}
