//! The parser's place among the tokens, and the steps that every rule of the grammar takes.

use super::lexer::{self, Delimiters, LexerMode, Token, TokenKind};
use crate::hcl::syntax::{NESTING_LIMIT, Span, SyntaxError, TOO_DEEP};

/// A syntax error before its line is counted. The cause is a constant, so it can quote no secret.
#[derive(Clone, Copy, Debug)]
pub struct Mistake {
    pub offset: usize,
    pub cause: &'static str,
}

pub type Parsed<T> = Result<T, Mistake>;

/// Where the text is.
#[derive(Clone, Copy)]
pub enum TextSource {
    File(u32),
    /// Inside the string at this span, where escapes make exact positions unknown.
    String(Span),
}

/// What a line end means where the parser is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Newlines {
    /// A line end ends an item, as in a body or an object.
    EndItems,
    Ignored,
}

pub struct Parser<'t> {
    pub text: &'t str,
    source: TextSource,
    pub tokens: Vec<Token>,
    /// The index of the next token.
    pub next: usize,
    pub newlines: Newlines,
    /// How many levels of the tree are open.
    pub depth: usize,
    /// The deepest level that the current expression has reached.
    pub deepest: usize,
    /// The error of each value that was passed over.
    pub unreadable: Vec<SyntaxError>,
}

impl<'t> Parser<'t> {
    pub fn new(text: &'t str, mode: LexerMode<'t>, source: TextSource) -> Parser<'t> {
        Parser {
            text,
            source,
            tokens: lexer::tokens(text, mode),
            next: 0,
            newlines: Newlines::EndItems,
            depth: 0,
            deepest: 0,
            unreadable: Vec::new(),
        }
    }

    pub fn peek(&mut self) -> Token {
        while self.newlines == Newlines::Ignored
            && self.tokens[self.next].kind == TokenKind::Newline
        {
            self.next += 1;
        }
        self.tokens[self.next]
    }

    pub fn advance(&mut self) -> Token {
        let token = self.peek();
        if token.kind != TokenKind::End {
            self.next += 1;
        }
        token
    }

    pub fn written(&self, token: Token) -> &'t str {
        &self.text[token.start..token.end]
    }

    /// Whether this symbol or keyword is next.
    pub fn sees(&mut self, word: &str) -> bool {
        let token = self.peek();
        matches!(token.kind, TokenKind::Symbol | TokenKind::Name) && self.written(token) == word
    }

    pub fn sees_close(&mut self, pair: Delimiters) -> bool {
        self.peek().kind == TokenKind::Close(pair)
    }

    /// Passes this symbol or keyword, if it is next.
    pub fn take(&mut self, word: &str) -> bool {
        let is_next = self.sees(word);
        if is_next {
            self.advance();
        }
        is_next
    }

    pub fn expect(&mut self, word: &str, cause: &'static str) -> Parsed<()> {
        if self.take(word) {
            Ok(())
        } else {
            Err(self.unexpected(cause))
        }
    }

    pub fn expect_kind(&mut self, kind: TokenKind, cause: &'static str) -> Parsed<Token> {
        if self.peek().kind == kind {
            Ok(self.advance())
        } else {
            Err(self.unexpected(cause))
        }
    }

    pub fn name(&mut self) -> Parsed<&'t str> {
        let token = self.expect_kind(TokenKind::Name, "expected a name")?;
        Ok(self.written(token))
    }

    /// A mistake at the next token. An invalid token knows the cause better.
    pub fn unexpected(&mut self, cause: &'static str) -> Mistake {
        let token = self.peek();
        let cause = match token.kind {
            TokenKind::Invalid(own_cause) => own_cause,
            _ => cause,
        };
        Mistake {
            offset: token.start,
            cause,
        }
    }

    pub fn error(&self, mistake: Mistake) -> SyntaxError {
        SyntaxError::at(self.text, mistake.offset, mistake.cause)
    }

    pub fn span(&self, first: Token, last: Token) -> Span {
        match self.source {
            TextSource::File(file) => Span {
                file,
                start: first.start,
                end: last.end,
            },
            TextSource::String(string) => Span {
                end: string.start,
                ..string
            },
        }
    }

    /// Opens one more level of the tree. The caller closes it by lowering `depth`.
    pub fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        self.reach(self.depth)
    }

    /// Notes that the tree goes this deep. Whatever walks it recurses, so the depth has a limit.
    pub fn reach(&mut self, depth: usize) -> Parsed<()> {
        self.deepest = self.deepest.max(depth);
        if depth > NESTING_LIMIT {
            return Err(self.unexpected(TOO_DEEP));
        }
        Ok(())
    }

    /// Reads the opening token that is next, what `inside` reads, and the closing token.
    pub fn enclosed<T>(
        &mut self,
        pair: Delimiters,
        inside: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<(T, Span)> {
        let open = self.advance();
        let outer_newlines = std::mem::replace(&mut self.newlines, Newlines::Ignored);

        let closed = inside(self).and_then(|content| {
            let close = self.expect_kind(TokenKind::Close(pair), expected_close(pair))?;
            Ok((content, self.span(open, close)))
        });
        self.newlines = outer_newlines;

        // The end of the file says nothing of where to look.
        closed.map_err(|mistake| {
            if mistake.offset < self.text.len() {
                return mistake;
            }
            Mistake {
                offset: open.start,
                cause: never_closed(pair),
            }
        })
    }
}

fn expected_close(pair: Delimiters) -> &'static str {
    match pair {
        Delimiters::Braces => "expected }, or a separator before the next item",
        Delimiters::Brackets => "expected ], or a comma before the next element",
        Delimiters::Parentheses => "expected ), or a comma before the next argument",
        Delimiters::Quotes => "expected a closing quote",
        Delimiters::Heredoc => "expected the heredoc's delimiter",
        Delimiters::Sequence => "expected }; to write ${ or %{ as text, double the first character",
    }
}

fn never_closed(pair: Delimiters) -> &'static str {
    match pair {
        Delimiters::Braces | Delimiters::Sequence => "this { is never closed",
        Delimiters::Brackets => "this [ is never closed",
        Delimiters::Parentheses => "this ( is never closed",
        Delimiters::Quotes => "this string is never closed",
        Delimiters::Heredoc => {
            "this heredoc never ends; its delimiter needs a line of its own, and a line end"
        }
    }
}
