//! Expressions, from the loosest rule to the tightest.

use super::lexer::{Delimiters, Token, TokenKind};
use super::parser::{Mistake, Newlines, Parsed, Parser};
use crate::hcl::literal;
use crate::hcl::syntax::{Access, BinaryOperator, Expr, ExprKind, For, UnaryOperator};
use crate::model::Value;

/// An operator, and how tightly it binds.
fn binary_operator(symbol: &str) -> Option<(BinaryOperator, u8)> {
    Some(match symbol {
        "||" => (BinaryOperator::Or, 1),
        "&&" => (BinaryOperator::And, 2),
        "==" => (BinaryOperator::Eq, 3),
        "!=" => (BinaryOperator::NotEq, 3),
        "<" => (BinaryOperator::Less, 4),
        "<=" => (BinaryOperator::LessEq, 4),
        ">" => (BinaryOperator::Greater, 4),
        ">=" => (BinaryOperator::GreaterEq, 4),
        "+" => (BinaryOperator::Plus, 5),
        "-" => (BinaryOperator::Minus, 5),
        "*" => (BinaryOperator::Mul, 6),
        "/" => (BinaryOperator::Div, 6),
        "%" => (BinaryOperator::Mod, 6),
        _ => return None,
    })
}

/// `key_name, value_name in collection`
pub struct ForHeader {
    pub key_name: Option<String>,
    pub value_name: String,
    pub collection: Expr,
}

impl Parser<'_> {
    pub fn expression(&mut self) -> Parsed<Expr> {
        self.descend()?;
        let mut expr = self.operations(0)?;
        if self.take("?") {
            expr = self.conditional(expr)?;
        }
        self.depth -= 1;
        Ok(expr)
    }

    fn conditional(&mut self, condition: Expr) -> Parsed<Expr> {
        let then = self.expression()?;
        self.expect(":", "expected : and the conditional's second value")?;
        let otherwise = self.expression()?;

        let span = condition.outer.through(otherwise.outer);
        Ok(Expr::new(
            span,
            ExprKind::Conditional(Box::new([condition, then, otherwise])),
        ))
    }

    /// Reads operands, joined by operators that bind more tightly than `floor`.
    ///
    /// In `a - b * c - d`, the right side of the first `-` is read with the floor of `-`. So it
    /// takes `b * c` and leaves the second `-` to this loop, which gives `(a - (b * c)) - d`.
    fn operations(&mut self, floor: u8) -> Parsed<Expr> {
        let deepest_outside = std::mem::replace(&mut self.deepest, self.depth);
        let mut left = self.operand()?;

        loop {
            let token = self.peek();
            match binary_operator(self.written(token)) {
                Some((operator, binding)) if binding > floor => {
                    left = self.operation(left, operator, binding)?;
                }
                _ => break,
            }
        }
        self.deepest = self.deepest.max(deepest_outside);
        Ok(left)
    }

    fn operation(&mut self, left: Expr, operator: BinaryOperator, binding: u8) -> Parsed<Expr> {
        self.advance();
        self.descend()?;
        let right = self.operations(binding)?;
        self.depth -= 1;

        // Each operator of a chain pushes all that came before it one level down.
        self.reach(self.deepest + 1)?;
        let span = left.outer.through(right.outer);
        Ok(Expr::new(
            span,
            ExprKind::Binary(operator, Box::new([left, right])),
        ))
    }

    fn operand(&mut self) -> Parsed<Expr> {
        if self.sees("-") {
            return self.unary(UnaryOperator::Neg);
        }
        if self.sees("!") {
            return self.unary(UnaryOperator::Not);
        }
        let base = self.term()?;
        self.traversal(base)
    }

    fn unary(&mut self, operator: UnaryOperator) -> Parsed<Expr> {
        let sign = self.advance();
        let is_before_digits = self.peek().kind == TokenKind::Number;
        self.descend()?;
        let operand = self.operand()?;
        self.depth -= 1;

        let span = self.span(sign, sign).through(operand.outer);
        let kind = match (operator, operand.literal()) {
            (UnaryOperator::Neg, Some(Value::Number(digits)))
                if is_before_digits && digits != "0" =>
            {
                ExprKind::Literal(Value::Number(format!("-{digits}").into()))
            }
            _ => ExprKind::Unary(operator, Box::new(operand)),
        };
        Ok(Expr::new(span, kind))
    }

    fn traversal(&mut self, base: Expr) -> Parsed<Expr> {
        let mut accesses = Vec::new();
        let mut span = base.outer;

        loop {
            if self.take(".") {
                let last = if self.sees("*") {
                    self.attribute_splat(&mut accesses)?
                } else {
                    self.dotted_access(&mut accesses)?
                };
                span = span.through(self.span(last, last));
            } else if self.peek().kind == TokenKind::Open(Delimiters::Brackets) {
                let (access, brackets) = self.enclosed(Delimiters::Brackets, Self::index)?;
                accesses.push(access);
                span = span.through(brackets);
            } else {
                break;
            }
        }

        if accesses.is_empty() {
            return Ok(base);
        }
        Ok(Expr::new(
            span,
            ExprKind::Traversal(Box::new(base), accesses),
        ))
    }

    fn index(&mut self) -> Parsed<Access> {
        if self.take("*") {
            return Ok(Access::Splat);
        }
        self.expression().map(Access::Index)
    }

    /// Adds the access after a dot, and gives its token.
    fn dotted_access(&mut self, accesses: &mut Vec<Access>) -> Parsed<Token> {
        let token = self.peek();
        let access = match token.kind {
            TokenKind::Name => Access::Name(self.name()?.to_owned()),
            TokenKind::Number if self.written(token).contains('.') => {
                return Err(self.unexpected("two indexes in a row need brackets, as in [0][1]"));
            }
            TokenKind::Number => Access::Index(self.number()?),
            _ => return Err(self.unexpected("expected a name after the dot")),
        };
        accesses.push(access);
        Ok(token)
    }

    /// Adds `*` and the dotted accesses after it, and gives the last token.
    fn attribute_splat(&mut self, accesses: &mut Vec<Access>) -> Parsed<Token> {
        let mut last = self.advance();
        let mut of_each = Vec::new();
        while self.take(".") {
            last = self.dotted_access(&mut of_each)?;
        }

        accesses.push(Access::AttributeSplat(of_each.len()));
        accesses.append(&mut of_each);
        Ok(last)
    }

    fn term(&mut self) -> Parsed<Expr> {
        match self.peek().kind {
            TokenKind::Number => self.number(),
            TokenKind::Name => self.named(),
            TokenKind::Open(pair @ (Delimiters::Quotes | Delimiters::Heredoc)) => self.string(pair),
            TokenKind::Open(Delimiters::Parentheses) => self.parenthesised(),
            TokenKind::Open(pair @ (Delimiters::Brackets | Delimiters::Braces)) => {
                self.collection(pair)
            }
            _ => Err(self.unexpected("expected a value")),
        }
    }

    fn parenthesised(&mut self) -> Parsed<Expr> {
        let (inner, outer) = self.enclosed(Delimiters::Parentheses, Self::expression)?;
        Ok(Expr { outer, ..inner })
    }

    fn number(&mut self) -> Parsed<Expr> {
        let token = self.advance();
        match literal::number(self.written(token)) {
            Some(number) => Ok(Expr::new(
                self.span(token, token),
                ExprKind::Literal(number),
            )),
            None => Err(Mistake {
                offset: token.start,
                cause: "this is not a number",
            }),
        }
    }

    /// A keyword, a variable or a call.
    fn named(&mut self) -> Parsed<Expr> {
        let token = self.advance();
        if self.sees("::") || self.peek().kind == TokenKind::Open(Delimiters::Parentheses) {
            return self.call(token);
        }

        let kind = match self.written(token) {
            "true" => ExprKind::Literal(Value::Bool(true)),
            "false" => ExprKind::Literal(Value::Bool(false)),
            "null" => ExprKind::Literal(Value::Null),
            name => ExprKind::Variable(name.to_owned()),
        };
        Ok(Expr::new(self.span(token, token), kind))
    }

    fn call(&mut self, first: Token) -> Parsed<Expr> {
        let mut name = self.written(first).to_owned();
        while self.take("::") {
            name.push_str("::");
            name.push_str(self.name()?);
        }
        if self.peek().kind != TokenKind::Open(Delimiters::Parentheses) {
            return Err(self.unexpected("expected ( after the function's name"));
        }

        let (kind, parentheses) = self.enclosed(Delimiters::Parentheses, |parser| {
            let arguments = parser.comma_separated(Delimiters::Parentheses)?;
            if parser.take("...") {
                return Ok(ExprKind::ExpandedCall(name, arguments));
            }
            Ok(ExprKind::Call(name, arguments))
        })?;
        Ok(Expr::new(
            self.span(first, first).through(parentheses),
            kind,
        ))
    }

    fn comma_separated(&mut self, pair: Delimiters) -> Parsed<Vec<Expr>> {
        let mut items = Vec::new();
        while !self.sees_close(pair) {
            items.push(self.expression()?);
            if !self.take(",") {
                break;
            }
        }
        Ok(items)
    }

    fn collection(&mut self, pair: Delimiters) -> Parsed<Expr> {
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

    /// A name alone stands for itself, even `null`.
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
