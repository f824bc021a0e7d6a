//! Terraform's pure functions, operators and conversions, on plain values.
//!
//! A [`Value`] has no type: a list, a set and a tuple look alike, as do a map and an object. Where
//! Terraform's answer depends on which it is, the answer here is [`Failure::NotKnown`]. A set is a
//! list in the order that Terraform iterates it.

mod arguments;
mod cidr;
mod collections;
mod convert;
mod encoding;
mod format;
mod number;
mod numeric;
mod operators;
mod outcome;
mod patterns;
mod sets;
mod strings;
mod table;
mod yaml;

#[cfg(test)]
mod tests;

pub use convert::{Primitive, convert};
pub use encoding::urlencode;
pub use operators::{binary, unary};
pub use outcome::{Failure, Outcome};
pub use table::{call, refuses_sets, returns_set};
