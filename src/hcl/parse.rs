//! Choosing the front end for a file.

use super::syntax::{Body, Dialect, SyntaxError};

/// `is_tfvars` says that a JSON file holds plain values, not blocks and templates.
pub fn parse(
    text: &str,
    dialect: Dialect,
    is_tfvars: bool,
    file: u32,
) -> Result<Body, SyntaxError> {
    match dialect {
        Dialect::Native => super::native::parse(text, file),
        Dialect::Json => super::json::parse(text, file, is_tfvars),
    }
}
