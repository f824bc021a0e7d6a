//! The vocabulary: values, paths, addresses, patterns and the kinds of row.

pub mod address;
pub mod filter;
pub mod json;
pub mod kinds;
pub mod path;
pub mod pattern;
pub mod text;
pub mod value;

pub use address::Address;
pub use json::Raw;
pub use kinds::{Class, Decision, Impact, Reason, Status};
pub use path::{Path, Slot, Step};
pub use pattern::Pattern;
pub use value::{Mark, Sides, Value};
