//! Terragrunt's files, evaluated as code.

mod reader;
mod unit;

pub use unit::resolve;
