//! Terraform's nouns (values, paths and addresses) and the plain text that they are spelled in.

pub mod address;
mod attribute;
pub mod date;
mod equality;
pub mod json;
mod marks;
pub mod path;
pub mod pattern;
mod sides;
mod spelling;
pub mod text;
pub mod value;
mod words;

pub use address::Address;
pub use attribute::AttributePath;
pub use json::Raw;
pub use marks::GuessedElements;
pub use path::{Path, Slot, Step};
pub use pattern::Pattern;
pub use sides::Sides;
pub use value::{Mark, Value};

pub(crate) use words::words;
