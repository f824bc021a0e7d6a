//! JSON as plain data, the way `jsondecode` reads it.

use jiter::{JiterError, JiterResult};

use super::literal;
use super::syntax::{Expr, ExprKind, Span, SyntaxError};
use crate::model::Value;
use crate::model::json::Reader;

pub fn parse(text: &str, file: u32) -> Result<Expr, SyntaxError> {
    let located =
        |error: JiterError| SyntaxError::at(text, error.index, error.error_type.to_string());

    // Passing over it first checks its depth, which makes the recursion below safe.
    let mut check = Reader::new(text);
    check
        .skip()
        .and_then(|()| check.finish())
        .map_err(located)?;

    JsonFile { text, file }
        .expr(&mut Reader::new(text))
        .map_err(located)
}

struct JsonFile<'t> {
    text: &'t str,
    file: u32,
}

impl JsonFile<'_> {
    fn expr(&self, reader: &mut Reader) -> JiterResult<Expr> {
        let rest = reader.rest().trim_start();
        let start = self.text.len() - rest.len();

        let kind = if rest.starts_with('{') {
            self.object(reader)?
        } else if rest.starts_with('[') {
            let mut elements = Vec::new();
            reader.array(|reader| self.expr(reader).map(|element| elements.push(element)))?;
            ExprKind::List(elements)
        } else if rest.starts_with('"') {
            ExprKind::Literal(literal::string(reader.string()?.into_owned()))
        } else {
            let scalar = reader.raw()?;
            let number = literal::number(scalar.text());
            ExprKind::Literal(number.unwrap_or_else(|| Value::into_owned(scalar.value())))
        };

        let span = Span::of(self.file, start..reader.position());
        Ok(Expr::new(span, kind))
    }

    fn object(&self, reader: &mut Reader) -> JiterResult<ExprKind> {
        let mut members = Vec::new();
        let mut previous_end = reader.position();

        reader.object(|reader, name| {
            // The reader is past the colon, and all that it passed besides the key is punctuation.
            let passed = &self.text[previous_end..reader.position()];
            let start = previous_end + passed.find('"').unwrap_or(0);
            let end = previous_end + passed.rfind('"').unwrap_or(0) + 1;
            let name = ExprKind::Literal(literal::string(name.into_owned()));

            let key = Expr::new(Span::of(self.file, start..end), name);
            members.push((key, self.expr(reader)?));
            previous_end = reader.position();
            Ok(())
        })?;
        Ok(ExprKind::Object(members))
    }
}
