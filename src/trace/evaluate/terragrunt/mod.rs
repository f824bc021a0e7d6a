//! Terragrunt's files, evaluated as code. Each reading of a file has a scope of its own, as a module instance does.

mod inputs;
mod names;
mod resolve;
mod settings;

pub use resolve::resolve;
