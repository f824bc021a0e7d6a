//! Expressions, from the loosest rule to the tightest.

use super::lexer::{Delimiters, Token, TokenKind};
use super::parser::{Mistake, Parsed, Parser};
use crate::hcl::literal;
use crate::hcl::syntax::{Access, BinaryOperator, Expr, ExprKind, UnaryOperator};
use crate::model::Value;

/// The operator that a symbol stands for, and how tightly it binds.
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
        let parts = Box::new([condition, then, otherwise]);
        Ok(Expr::new(span, ExprKind::Conditional(parts)))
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
        let operands = Box::new([left, right]);
        Ok(Expr::new(span, ExprKind::Binary(operator, operands)))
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
        // `-5` is one literal, so that an edit replaces the sign with the digits.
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
        let kind = ExprKind::Traversal(Box::new(base), accesses);
        Ok(Expr::new(span, kind))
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
        let number = literal::number(self.written(token)).ok_or(Mistake {
            offset: token.start,
            cause: "this is not a number",
        })?;
        Ok(Expr::new(
            self.span(token, token),
            ExprKind::Literal(number),
        ))
    }

    /// Reads what starts with a name: a keyword, a variable or a call.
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

        let span = self.span(first, first).through(parentheses);
        Ok(Expr::new(span, kind))
    }
}
