//! Text to tokens. It never fails: what is not HCL becomes an `Invalid` token, which the parser reports.

use memchr::memmem;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    Number,
    Newline,
    /// An operator or a separator.
    Symbol,
    Open(Pair),
    Close(Pair),
    /// Literal text of a template, as it is written. It never goes past the end of a line.
    Text,
    Invalid(&'static str),
    End,
}

/// What comes as an opening and a closing token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pair {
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
    pub kind: Kind,
    pub start: usize,
    pub end: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode<'t> {
    Code,
    /// Code inside a template, which the next unmatched `}` ends.
    Sequence,
    Quoted,
    /// With its delimiter.
    Heredoc(&'t str),
    /// A template that is the whole text.
    Bare,
}

/// Those that start with another come first.
const SYMBOLS: [&str; 22] = [
    "...", "==", "!=", "<=", ">=", "&&", "||", "::", "=>", "=", ".", ",", ":", "?", "!", "<", ">",
    "+", "-", "*", "/", "%",
];

/// The last token is `End`. Spaces and comments give none.
pub fn tokens<'t>(text: &'t str, mode: Mode<'t>) -> Vec<Token> {
    let mut lexer = Lexer {
        text,
        at: text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len(),
        mode,
        outer_modes: Vec::new(),
        tokens: Vec::new(),
    };

    while lexer.at < text.len() {
        match lexer.mode {
            Mode::Code | Mode::Sequence => lexer.code(),
            Mode::Quoted | Mode::Heredoc(_) | Mode::Bare => lexer.template(),
        }
    }
    lexer.emit(Kind::End, 0);
    lexer.tokens
}

struct Lexer<'t> {
    text: &'t str,
    at: usize,
    mode: Mode<'t>,
    outer_modes: Vec<Mode<'t>>,
    tokens: Vec<Token>,
}

impl<'t> Lexer<'t> {
    fn emit(&mut self, kind: Kind, length: usize) {
        let start = self.at;
        self.at += length;
        self.tokens.push(Token {
            kind,
            start,
            end: self.at,
        });
    }

    fn open(&mut self, pair: Pair, length: usize, mode: Mode<'t>) {
        self.emit(Kind::Open(pair), length);
        self.outer_modes.push(self.mode);
        self.mode = mode;
    }

    fn close(&mut self, pair: Pair, length: usize) {
        self.emit(Kind::Close(pair), length);
        self.mode = self.outer_modes.pop().unwrap_or(Mode::Code);
    }

    fn code(&mut self) {
        let rest = &self.text[self.at..];
        let is_in_sequence = self.mode == Mode::Sequence;

        match rest.as_bytes() {
            [b' ' | b'\t', ..] => self.at += 1,
            [b'\n', ..] => self.emit(Kind::Newline, 1),
            [b'\r', b'\n', ..] => self.emit(Kind::Newline, 2),
            [b'#', ..] | [b'/', b'/', ..] => self.at += rest.find('\n').unwrap_or(rest.len()),
            [b'/', b'*', inside @ ..] => match memmem::find(inside, b"*/") {
                Some(length) => self.at += length + "/**/".len(),
                None => self.emit(Kind::Invalid("this comment has no closing */"), rest.len()),
            },
            [b'0'..=b'9', ..] => self.emit(Kind::Number, number_length(rest)),
            [b'"', ..] => self.open(Pair::Quotes, 1, Mode::Quoted),
            [b'{', ..] => self.open(Pair::Braces, 1, Mode::Code),
            [b'}', ..] if is_in_sequence => self.close(Pair::Sequence, 1),
            [b'~', b'}', ..] if is_in_sequence => self.close(Pair::Sequence, 2),
            [b'}', ..] => self.close(Pair::Braces, 1),
            [b'[', ..] => self.emit(Kind::Open(Pair::Brackets), 1),
            [b']', ..] => self.emit(Kind::Close(Pair::Brackets), 1),
            [b'(', ..] => self.emit(Kind::Open(Pair::Parentheses), 1),
            [b')', ..] => self.emit(Kind::Close(Pair::Parentheses), 1),
            [b'<', b'<', ..] => self.heredoc(rest),
            _ => self.name_or_symbol(rest),
        }
    }

    fn name_or_symbol(&mut self, rest: &str) {
        let name = leading_name(rest);
        if !name.is_empty() {
            return self.emit(Kind::Name, name.len());
        }
        if let Some(symbol) = SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) {
            return self.emit(Kind::Symbol, symbol.len());
        }

        let cause = if rest.starts_with(['\'', '`', '“', '”']) {
            "a string needs straight double quotes"
        } else {
            "this character means nothing outside a string"
        };
        self.emit(Kind::Invalid(cause), rest.ceil_char_boundary(1));
    }

    fn heredoc(&mut self, rest: &'t str) {
        let opener = if rest.starts_with("<<-") { "<<-" } else { "<<" };
        let delimiter = leading_name(&rest[opener.len()..]);
        let length = opener.len() + delimiter.len();

        match newline_length(&rest[length..]) {
            Some(newline) if !delimiter.is_empty() => {
                self.open(Pair::Heredoc, length + newline, Mode::Heredoc(delimiter));
            }
            _ => self.emit(
                Kind::Invalid("a heredoc starts with << and a name that ends the line"),
                length,
            ),
        }
    }

    fn template(&mut self) {
        let rest = &self.text[self.at..];
        if let Mode::Heredoc(delimiter) = self.mode
            && self.text[..self.at].ends_with('\n')
            && let Some((line, _)) = rest.split_once('\n')
            && line.trim() == delimiter
        {
            self.close(Pair::Heredoc, line.trim_end().len());
            self.at += line.len() - line.trim_end().len();
            return;
        }

        let is_quoted = self.mode == Mode::Quoted;
        match rest.as_bytes() {
            [b'$' | b'%', b'{', b'~', ..] => self.open(Pair::Sequence, 3, Mode::Sequence),
            [b'$' | b'%', b'{', ..] => self.open(Pair::Sequence, 2, Mode::Sequence),
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => self.emit(Kind::Text, 3),
            // Terraform keeps this space with the sign, out of the reach of a strip marker below.
            [b'$' | b'%', b' ' | b'\t', b'\n', ..] => self.emit(Kind::Text, 2),
            [b'$' | b'%', ..] => self.emit(Kind::Text, 1),
            [b'"', ..] if is_quoted => self.close(Pair::Quotes, 1),
            [b'\r' | b'\n', ..] if is_quoted => {
                self.emit(
                    Kind::Invalid("a quoted string must close on its own line"),
                    1,
                );
            }
            _ if is_quoted => self.emit(Kind::Text, quoted_text_length(rest)),
            _ => self.line_text(rest),
        }
    }

    fn line_text(&mut self, rest: &str) {
        let length = rest.find(['$', '%', '\r', '\n']).unwrap_or(rest.len());
        match length + newline_length(&rest[length..]).unwrap_or(0) {
            0 => self.emit(
                Kind::Invalid("a carriage return needs a line feed after it"),
                1,
            ),
            length => self.emit(Kind::Text, length),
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

/// Empty, if the text starts with anything else.
fn leading_name(text: &str) -> &str {
    if !text.starts_with(|first| first == '_' || unicode_ident::is_xid_start(first)) {
        return "";
    }
    let end = text.find(|letter| letter != '-' && !unicode_ident::is_xid_continue(letter));
    &text[..end.unwrap_or(text.len())]
}

/// As in Terraform, `1.2.3` is one token, and so an error. Dots at the end are left, for `a.0.b`.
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
