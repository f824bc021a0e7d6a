//! Text to tokens. It never fails: what is not HCL becomes an `Invalid` token, which the parser
//! reports.

use memchr::memmem;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Name,
    Number,
    Newline,
    /// An operator or a separator.
    Symbol,
    Open(Delimiters),
    Close(Delimiters),
    /// Literal text of a template, as it is written. It never goes past the end of a line.
    Text,
    Invalid(&'static str),
    End,
}

/// What comes as an opening and a closing token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delimiters {
    Braces,
    Brackets,
    Parentheses,
    Quotes,
    Heredoc,
    /// From `${` or `%{` to `}`, with any strip markers.
    Sequence,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub start: usize,
    pub end: usize,
}

/// What the lexer is in the middle of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LexerMode<'t> {
    Code,
    /// Code inside a template, which the next unmatched `}` ends.
    Sequence,
    Quoted,
    /// A heredoc, which a line with this delimiter ends.
    Heredoc(&'t str),
    /// A template that is the whole text.
    Bare,
}

/// The operators and separators. One that starts with another comes before it.
const SYMBOLS: [&str; 22] = [
    "...", "==", "!=", "<=", ">=", "&&", "||", "::", "=>", "=", ".", ",", ":", "?", "!", "<", ">",
    "+", "-", "*", "/", "%",
];

/// The tokens of a text, of which the last is `End`. Spaces and comments give none.
pub fn tokens<'t>(text: &'t str, mode: LexerMode<'t>) -> Vec<Token> {
    let mut lexer = Lexer {
        text,
        at: text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len(),
        mode,
        outer_modes: Vec::new(),
        tokens: Vec::new(),
    };

    while lexer.at < text.len() {
        match lexer.mode {
            LexerMode::Code | LexerMode::Sequence => lexer.code(),
            LexerMode::Quoted | LexerMode::Heredoc(_) | LexerMode::Bare => lexer.template(),
        }
    }
    lexer.emit(TokenKind::End, 0);
    lexer.tokens
}

struct Lexer<'t> {
    text: &'t str,
    at: usize,
    mode: LexerMode<'t>,
    outer_modes: Vec<LexerMode<'t>>,
    tokens: Vec<Token>,
}

impl<'t> Lexer<'t> {
    fn emit(&mut self, kind: TokenKind, length: usize) {
        let start = self.at;
        self.at += length;
        self.tokens.push(Token {
            kind,
            start,
            end: self.at,
        });
    }

    fn open(&mut self, pair: Delimiters, length: usize, mode: LexerMode<'t>) {
        self.emit(TokenKind::Open(pair), length);
        self.outer_modes.push(self.mode);
        self.mode = mode;
    }

    fn close(&mut self, pair: Delimiters, length: usize) {
        self.emit(TokenKind::Close(pair), length);
        self.mode = self.outer_modes.pop().unwrap_or(LexerMode::Code);
    }

    fn code(&mut self) {
        let rest = &self.text[self.at..];
        let is_in_sequence = self.mode == LexerMode::Sequence;

        match rest.as_bytes() {
            [b' ' | b'\t', ..] => self.at += 1,
            [b'\n', ..] => self.emit(TokenKind::Newline, 1),
            [b'\r', b'\n', ..] => self.emit(TokenKind::Newline, 2),
            [b'#', ..] | [b'/', b'/', ..] => self.at += rest.find('\n').unwrap_or(rest.len()),
            [b'/', b'*', inside @ ..] => match memmem::find(inside, b"*/") {
                Some(length) => self.at += length + "/**/".len(),
                None => self.emit(
                    TokenKind::Invalid("this comment has no closing */"),
                    rest.len(),
                ),
            },
            [b'0'..=b'9', ..] => self.emit(TokenKind::Number, number_length(rest)),
            [b'"', ..] => self.open(Delimiters::Quotes, 1, LexerMode::Quoted),
            [b'{', ..] => self.open(Delimiters::Braces, 1, LexerMode::Code),
            [b'}', ..] if is_in_sequence => self.close(Delimiters::Sequence, 1),
            [b'~', b'}', ..] if is_in_sequence => self.close(Delimiters::Sequence, 2),
            [b'}', ..] => self.close(Delimiters::Braces, 1),
            [b'[', ..] => self.emit(TokenKind::Open(Delimiters::Brackets), 1),
            [b']', ..] => self.emit(TokenKind::Close(Delimiters::Brackets), 1),
            [b'(', ..] => self.emit(TokenKind::Open(Delimiters::Parentheses), 1),
            [b')', ..] => self.emit(TokenKind::Close(Delimiters::Parentheses), 1),
            [b'<', b'<', ..] => self.heredoc(rest),
            _ => self.name_or_symbol(rest),
        }
    }

    fn name_or_symbol(&mut self, rest: &str) {
        let name = leading_name(rest);
        if !name.is_empty() {
            return self.emit(TokenKind::Name, name.len());
        }
        if let Some(symbol) = SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) {
            return self.emit(TokenKind::Symbol, symbol.len());
        }

        let cause = if rest.starts_with(['\'', '`', '“', '”']) {
            "a string needs straight double quotes"
        } else {
            "this character means nothing outside a string"
        };
        self.emit(TokenKind::Invalid(cause), rest.ceil_char_boundary(1));
    }

    fn heredoc(&mut self, rest: &'t str) {
        let opener = if rest.starts_with("<<-") { "<<-" } else { "<<" };
        let delimiter = leading_name(&rest[opener.len()..]);
        let length = opener.len() + delimiter.len();

        match newline_length(&rest[length..]) {
            Some(newline) if !delimiter.is_empty() => {
                self.open(
                    Delimiters::Heredoc,
                    length + newline,
                    LexerMode::Heredoc(delimiter),
                );
            }
            _ => self.emit(
                TokenKind::Invalid("a heredoc starts with << and a name that ends the line"),
                length,
            ),
        }
    }

    fn template(&mut self) {
        let rest = &self.text[self.at..];
        if let LexerMode::Heredoc(delimiter) = self.mode
            && self.text[..self.at].ends_with('\n')
            && let Some((line, _)) = rest.split_once('\n')
            && line.trim() == delimiter
        {
            self.close(Delimiters::Heredoc, line.trim_end().len());
            self.at += line.len() - line.trim_end().len();
            return;
        }

        let is_quoted = self.mode == LexerMode::Quoted;
        match rest.as_bytes() {
            [b'$' | b'%', b'{', b'~', ..] => {
                self.open(Delimiters::Sequence, 3, LexerMode::Sequence)
            }
            [b'$' | b'%', b'{', ..] => self.open(Delimiters::Sequence, 2, LexerMode::Sequence),
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => self.emit(TokenKind::Text, 3),
            // Terraform keeps this space with the sign, out of the reach of a strip marker below.
            [b'$' | b'%', b' ' | b'\t', b'\n', ..] => self.emit(TokenKind::Text, 2),
            [b'$' | b'%', ..] => self.emit(TokenKind::Text, 1),
            [b'"', ..] if is_quoted => self.close(Delimiters::Quotes, 1),
            [b'\r' | b'\n', ..] if is_quoted => {
                self.emit(
                    TokenKind::Invalid("a quoted string must close on its own line"),
                    1,
                );
            }
            _ if is_quoted => self.emit(TokenKind::Text, quoted_text_length(rest)),
            _ => self.line_text(rest),
        }
    }

    fn line_text(&mut self, rest: &str) {
        let length = rest.find(['$', '%', '\r', '\n']).unwrap_or(rest.len());
        match length + newline_length(&rest[length..]).unwrap_or(0) {
            0 => self.emit(
                TokenKind::Invalid("a carriage return needs a line feed after it"),
                1,
            ),
            length => self.emit(TokenKind::Text, length),
        }
    }
}

fn newline_length(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'\n', ..] => Some(1),
        [b'\r', b'\n', ..] => Some(2),
        _ => None,
    }
}

/// The name that a text starts with, which is empty if it starts with anything else.
fn leading_name(text: &str) -> &str {
    if !text.starts_with(|first| first == '_' || unicode_ident::is_xid_start(first)) {
        return "";
    }
    let end = text.find(|letter| letter != '-' && !unicode_ident::is_xid_continue(letter));
    &text[..end.unwrap_or(text.len())]
}

/// The length of the number that a text starts with. As in Terraform, `1.2.3` is one token, and so
/// an error. Dots at the end are left, for `a.0.b`.
fn number_length(text: &str) -> usize {
    let mut length = 0;
    loop {
        length += match text.as_bytes()[length..] {
            [b'0'..=b'9' | b'.', ..] => 1,
            [b'e' | b'E', b'0'..=b'9', ..] => 2,
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => 3,
            _ => return text[..length].trim_end_matches('.').len(),
        };
    }
}

fn quoted_text_length(text: &str) -> usize {
    let mut is_escaped = false;
    for (offset, byte) in text.bytes().enumerate() {
        match byte {
            b'\r' | b'\n' => return offset,
            b'$' | b'%' | b'"' if !is_escaped => return offset,
            _ => is_escaped = byte == b'\\' && !is_escaped,
        }
    }
    text.len()
}
