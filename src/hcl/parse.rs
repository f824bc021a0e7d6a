//! Choosing the front end for a file.

use super::syntax::{Body, DataFormat, Dialect, Expr, ExprKind, Span, SyntaxError};
use super::{json, json_body, literal, native, yaml};

/// A file of code, or its first error. `is_tfvars` says that a JSON file holds plain values.
pub fn parse(
    text: &str,
    dialect: Dialect,
    is_tfvars: bool,
    file: u32,
) -> Result<Body, SyntaxError> {
    let (body, unreadable) = parse_partly(text, dialect, is_tfvars, file)?;
    match unreadable.into_iter().next() {
        Some(error) => Err(error),
        None => Ok(body),
    }
}

/// The same, but a mistake within one argument's value makes only that value `Unreadable`, and
/// comes back beside the body. No argument or block is ever left out.
pub fn parse_partly(
    text: &str,
    dialect: Dialect,
    is_tfvars: bool,
    file: u32,
) -> Result<(Body, Vec<SyntaxError>), SyntaxError> {
    match dialect {
        Dialect::Native => native::body(text, file),
        Dialect::Json => {
            let root = json::parse(text, file)?;
            let body = if is_tfvars {
                json_body::variables(root)
            } else {
                json_body::code(root)
            };
            Ok((body, Vec::new()))
        }
        Dialect::Data(_) => Err(SyntaxError::at(
            text,
            0,
            "a data file holds a value, not blocks",
        )),
    }
}

/// The one value that a data file holds.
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
