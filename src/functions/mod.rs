//! Terraform's pure functions, operators and conversions, on plain values.
//!
//! `table` lists every function, with the file that has it. Each reads its arguments through
//! `arguments`, and says with `require` what Terraform refuses and with `known_if` what is not
//! followed here.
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
mod go_regex;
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

pub use arguments::flag;
pub use convert::{Primitive, convert};
pub use encoding::urlencode;
pub use operators::{binary, unary};
pub use outcome::{Failure, Outcome};
pub use table::{call, refuses_sets, returns_set, short_name};
