//! Choosing the front end for a file.

use super::syntax::{Body, DataFormat, Expr, ExprKind, Span, Syntax, SyntaxError};
use super::{json, json_body, literal, native, yaml};

/// Parses code that is not one of the stack's files, and fails at its first mistake.
pub fn parse(text: &str, syntax: Syntax) -> Result<Body, SyntaxError> {
    let (body, unreadable) = parse_partly(text, syntax, 0)?;
    match unreadable.into_iter().next() {
        Some(error) => Err(error),
        None => Ok(body),
    }
}

/// Parses the code of the file with this number.
///
/// A mistake within one argument's value makes only that value `Unreadable`, and comes back beside
/// the body. No argument or block is ever left out.
pub fn parse_partly(
    text: &str,
    syntax: Syntax,
    file: u32,
) -> Result<(Body, Vec<SyntaxError>), SyntaxError> {
    let body = match syntax {
        Syntax::Native => return native::body(text, file),
        Syntax::Json => json_body::code(json::parse(text, file)?),
        Syntax::JsonVariables => json_body::variables(json::parse(text, file)?),
    };
    Ok((body, Vec::new()))
}

/// Parses the one value that a data file holds.
pub fn parse_data(text: &str, format: DataFormat, file: u32) -> Result<Expr, SyntaxError> {
    match format {
        DataFormat::Json => json::parse(text, file),
        DataFormat::Yaml => yaml::parse(text, file),
        DataFormat::Template => native::template_file(text, file),
        DataFormat::Text => {
            let whole = ExprKind::Literal(literal::string(text.to_owned()));
            Ok(Expr::new(Span::of(file, 0..text.len()), whole))
        }
    }
}
