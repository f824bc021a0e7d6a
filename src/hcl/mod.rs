//! HCL in both of its syntaxes, and the data files that it reads: text to a tree, and edits back into the text.
//! It knows no plan.

pub mod align;
pub mod arguments;
pub mod edit;
mod json;
mod json_body;
mod literal;
pub mod native;
mod parse;
mod ranges;
pub mod reorder;
pub mod splice;
pub mod syntax;
#[cfg(test)]
mod tests;
pub mod write;
mod yaml;

pub use parse::{parse, parse_data, parse_partly};
pub use ranges::replaced;
