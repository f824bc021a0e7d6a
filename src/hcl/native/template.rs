//! Quoted strings, heredocs and template files.
//!
//! Whitespace goes line by line and takes no notice of directives, so a template is first read as
//! a flat run of parts. Strip markers and indentation are applied to that, and then it is nested:
//!
//! ```text
//! written   a %{~ if b }c${d}%{ endif }
//! flat      "a", If(b), "c", d, EndIf
//! nested    "a", If(b, then: "c", d)
//! ```

use super::collection::ForHeader;
use super::lexer::{Delimiters, Token, TokenKind};
use super::parser::{Mistake, Parsed, Parser};
use crate::hcl::literal;
use crate::hcl::syntax::{Expr, ExprKind, ForDirective, IfDirective, Piece};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TemplateForm {
    /// With backslash escapes.
    Quoted,
    /// `<<EOT`, or a file.
    Plain,
    /// `<<-EOT`
    Indented,
}

enum TemplatePart {
    Text(String),
    Hole(Expr),
    /// A directive and its offset.
    Directive(Directive, usize),
}

enum Directive {
    If(Expr),
    Else,
    EndIf,
    For(ForHeader),
    EndFor,
}

impl Parser<'_> {
    pub fn string(&mut self, pair: Delimiters) -> Parsed<Expr> {
        let open = self.peek();
        let form = match pair {
            Delimiters::Quotes => TemplateForm::Quoted,
            _ if self.written(open).starts_with("<<-") => TemplateForm::Indented,
            _ => TemplateForm::Plain,
        };
        let (kind, span) = self.enclosed(pair, |parser| parser.template(form))?;
        Ok(Expr::new(span, kind))
    }

    pub fn template(&mut self, form: TemplateForm) -> Parsed<ExprKind> {
        let mut parts = self.parts(form)?;
        if form == TemplateForm::Indented {
            remove_indentation(&mut parts);
        }
        kind_of(parts)
    }

    /// Reads the flat run of parts. A strip marker takes whitespace from the one token beside it,
    /// so from one line at most.
    fn parts(&mut self, form: TemplateForm) -> Parsed<Vec<TemplatePart>> {
        let mut parts = Vec::new();
        let mut strips_next = false;
        let outer_depth = self.depth;

        loop {
            let token = self.peek();
            match token.kind {
                TokenKind::Text => {
                    self.advance();
                    let mut text = self.unescaped(token, form)?;
                    if strips_next {
                        text = text.trim_start().to_owned();
                    }
                    parts.push(TemplatePart::Text(text));
                    strips_next = false;
                }
                TokenKind::Open(Delimiters::Sequence) => {
                    if self.written(token).ends_with('~')
                        && let Some(TemplatePart::Text(before)) = parts.last_mut()
                    {
                        before.truncate(before.trim_end().len());
                    }

                    let (part, _) =
                        self.enclosed(Delimiters::Sequence, |parser| parser.sequence(token))?;
                    self.count_nesting(&part, outer_depth)?;
                    parts.push(part);

                    let closing = self.tokens[self.next - 1];
                    strips_next = self.written(closing).starts_with('~');
                }
                TokenKind::Invalid(cause) => return Err(self.unexpected(cause)),
                _ => return Ok(parts),
            }
        }
    }

    /// Counts the levels that directives open and close, since the flat run is nested by recursion.
    fn count_nesting(&mut self, part: &TemplatePart, outer_depth: usize) -> Parsed<()> {
        match part {
            TemplatePart::Directive(Directive::If(_) | Directive::For(_), _) => self.descend()?,
            TemplatePart::Directive(Directive::EndIf | Directive::EndFor, _) => {
                self.depth = outer_depth.max(self.depth.saturating_sub(1));
            }
            _ => {}
        }
        Ok(())
    }

    fn sequence(&mut self, open: Token) -> Parsed<TemplatePart> {
        if self.written(open).starts_with('$') {
            return self.expression().map(TemplatePart::Hole);
        }
        Ok(TemplatePart::Directive(self.directive()?, open.start))
    }

    fn directive(&mut self) -> Parsed<Directive> {
        let directive = if self.take("if") {
            Directive::If(self.expression()?)
        } else if self.take("for") {
            Directive::For(self.for_header()?)
        } else if self.take("else") {
            Directive::Else
        } else if self.take("endif") {
            Directive::EndIf
        } else if self.take("endfor") {
            Directive::EndFor
        } else {
            return Err(self
                .unexpected("expected if, else, endif, for or endfor; write %%{ for the text %{"));
        };
        Ok(directive)
    }

    fn unescaped(&self, token: Token, form: TemplateForm) -> Parsed<String> {
        let mut rest = self.written(token);
        if rest == "$${" || rest == "%%{" {
            return Ok(rest[1..].to_owned());
        }

        let mut text = String::with_capacity(rest.len());
        while form == TemplateForm::Quoted
            && let Some((plain, escape)) = rest.split_once('\\')
        {
            let (letter, length) = escaped_letter(escape).ok_or(Mistake {
                offset: token.end - escape.len() - 1,
                cause: "this is not an escape; write \\\\ for a backslash",
            })?;
            text.push_str(plain);
            text.push(letter);
            rest = &escape[length..];
        }
        text.push_str(rest);
        Ok(text)
    }
}

/// What the text after a backslash stands for, and how much of it that takes.
fn escaped_letter(escape: &str) -> Option<(char, usize)> {
    let length = match escape.chars().next()? {
        'n' => return Some(('\n', 1)),
        'r' => return Some(('\r', 1)),
        't' => return Some(('\t', 1)),
        itself @ ('"' | '\\') => return Some((itself, 1)),
        'u' => "u0000".len(),
        'U' => "U00000000".len(),
        _ => return None,
    };

    let digits = escape
        .get(1..length)
        .filter(|digits| !digits.starts_with('+'))?;
    let letter = char::from_u32(u32::from_str_radix(digits, 16).ok()?)?;
    Some((letter, length))
}

/// Takes the least indentation of any line from every line. A blank line neither counts nor
/// changes, and a line that starts with `${` or `%{` has none.
fn remove_indentation(parts: &mut [TemplatePart]) {
    let mut line_starts = Vec::new();
    let mut least = usize::MAX;
    let mut starts_line = true;

    for part in parts {
        let TemplatePart::Text(text) = part else {
            if starts_line {
                return;
            }
            continue;
        };

        let ends_line = text.ends_with('\n');
        let is_blank = ends_line && text.trim().is_empty();
        if starts_line && !is_blank {
            let indentation = text.chars().take_while(|letter| letter.is_whitespace());
            least = least.min(indentation.count());
            line_starts.push(text);
        }
        starts_line = ends_line;
    }

    for text in line_starts {
        let indentation: usize = text.chars().take(least).map(char::len_utf8).sum();
        text.drain(..indentation);
    }
}

/// Nests the parts, and gives the simplest expression that they make.
fn kind_of(parts: Vec<TemplatePart>) -> Parsed<ExprKind> {
    let is_one_part = parts.len() == 1;
    let (mut pieces, stray) = nested(&mut parts.into_iter())?;
    if let Some((_, offset)) = stray {
        return Err(Mistake {
            offset,
            cause: "this directive has no if or for before it",
        });
    }

    Ok(match pieces.pop() {
        None => ExprKind::Literal(literal::string(String::new())),
        Some(Piece::Text(text)) if pieces.is_empty() => ExprKind::Literal(literal::string(text)),
        Some(Piece::Hole(only)) if is_one_part => ExprKind::Interpolation(Box::new(only)),
        Some(last) => {
            pieces.push(last);
            ExprKind::Template(pieces)
        }
    })
}

/// The `else`, `endif` or `endfor` that ended a run of pieces, and its offset.
type Ending = Option<(Directive, usize)>;

/// Takes parts up to the directive that ends their run, or to the last.
fn nested(parts: &mut impl Iterator<Item = TemplatePart>) -> Parsed<(Vec<Piece>, Ending)> {
    let mut pieces = Vec::new();

    while let Some(part) = parts.next() {
        match part {
            TemplatePart::Text(text) => match pieces.last_mut() {
                Some(Piece::Text(before)) => before.push_str(&text),
                _ if text.is_empty() => {}
                _ => pieces.push(Piece::Text(text)),
            },
            TemplatePart::Hole(hole) => pieces.push(Piece::Hole(hole)),
            TemplatePart::Directive(Directive::If(condition), offset) => {
                pieces.push(if_piece(condition, offset, parts)?)
            }
            TemplatePart::Directive(Directive::For(header), offset) => {
                pieces.push(for_piece(header, offset, parts)?)
            }
            TemplatePart::Directive(ending, offset) => return Ok((pieces, Some((ending, offset)))),
        }
    }
    Ok((pieces, None))
}

fn if_piece(
    condition: Expr,
    offset: usize,
    parts: &mut impl Iterator<Item = TemplatePart>,
) -> Parsed<Piece> {
    let (then, mut ending) = nested(parts)?;
    let mut otherwise = Vec::new();
    if matches!(ending, Some((Directive::Else, _))) {
        (otherwise, ending) = nested(parts)?;
    }

    if !matches!(ending, Some((Directive::EndIf, _))) {
        return Err(Mistake {
            offset,
            cause: "this if has no endif",
        });
    }
    Ok(Piece::If(Box::new(IfDirective {
        condition,
        then,
        otherwise,
    })))
}

fn for_piece(
    header: ForHeader,
    offset: usize,
    parts: &mut impl Iterator<Item = TemplatePart>,
) -> Parsed<Piece> {
    let (body, ending) = nested(parts)?;
    if !matches!(ending, Some((Directive::EndFor, _))) {
        return Err(Mistake {
            offset,
            cause: "this for has no endfor",
        });
    }

    Ok(Piece::For(Box::new(ForDirective {
        key_name: header.key_name,
        value_name: header.value_name,
        collection: header.collection,
        body,
    })))
}
