//! HCL in both of its syntaxes: text to a tree, and edits back into the text. It knows no plan.

pub mod align;
pub mod edit;
mod json;
mod leniency;
pub mod native;
mod parse;
mod ranges;
pub mod splice;
#[allow(dead_code)]
pub mod syntax;
pub mod write;

pub use parse::parse;
pub use ranges::replaced;
