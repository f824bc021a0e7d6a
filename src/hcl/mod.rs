//! HCL in both of its syntaxes, and the data files that it reads: text to a tree, and edits back
//! into the text. It knows no plan.
//!
//! Reading: `native`, `json` with `json_body`, and `yaml` each turn text into the one tree of
//! [`syntax`], in which every node knows its bytes. [`parse_partly`] and [`parse_data`] choose
//! among them.
//!
//! Writing: a tree is never printed, since that would lose comments. An [`edit::Edit`] says what is
//! to change, [`splice`] replaces those bytes with text from [`write`], and [`align`] lines up the
//! `=` signs around them. [`arguments`] says which parts of a live value are worth writing.

pub mod align;
pub mod arguments;
pub mod edit;
mod json;
mod json_body;
pub mod literal;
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
