//! Terraform's nouns (values, paths and addresses) and the plain text that they are spelled in.

pub mod address;
mod attribute;
pub mod date;
pub mod json;
pub mod path;
pub mod pattern;
pub mod text;
pub mod value;
mod words;

pub use address::Address;
pub use attribute::AttributePath;
pub use json::Raw;
pub use path::{Path, Slot, Step};
pub use pattern::Pattern;
pub use value::{Mark, Sides, Value};

pub(crate) use words::words;
